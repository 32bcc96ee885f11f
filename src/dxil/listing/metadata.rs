//! Spells metadata.

use std::fmt::{self, Display, Formatter, from_fn};

use super::Printer;
use super::lines::Lines;
use super::names::{metadata_name, quoted};
use super::slots::Node;
use super::value::{commas, when};
use crate::bitcode::*;

impl Printer<'_> {
    pub fn print_metadata(self, lines: &mut Lines) {
        lines.gap();
        for NamedMetadata { name, operands } in &self.module.named_metadata {
            let operands = commas(operands.iter().map(|&id| self.metadata(Some(id))));
            lines.other(format_args!("{} = !{{{operands}}}", metadata_name(&self.module[*name])));
        }
        lines.gap();
        for (number, &node) in self.slots.nodes.iter().enumerate() {
            lines.other(format_args!("!{number} = {}", from_fn(|f| self.write_node(f, node))));
        }
    }

    fn metadata(self, id: Option<MetadataId>) -> impl Display {
        from_fn(move |f| self.write_metadata(f, id))
    }

    /// A reference: a node by its number, anything else in full.
    pub fn write_metadata(self, f: &mut Formatter, id: Option<MetadataId>) -> fmt::Result {
        let Some(id) = id else { return f.write_str("null") };
        match &self.module[id] {
            Metadata::String(text) => write!(f, "!{}", quoted(&self.module[*text])),
            Metadata::Value(value) => self.typed(*value).fmt(f),
            Metadata::Local { function, value } if self.function == Some(*function) => {
                self.typed(*value).fmt(f)
            }
            _ => match self.slots.node(self.module, Node::Stored(id)) {
                Some(number) => write!(f, "!{number}"),
                None => f.write_str("<badref>"),
            },
        }
    }

    fn write_node(self, f: &mut Formatter, node: Node) -> fmt::Result {
        match node {
            Node::Location(DebugLocation { line, column, scope, inlined_at }) => {
                let numbers = [line, column].map(|number| DebugField::Int(number.into()));
                let fields = [numbers, [scope, inlined_at].map(DebugField::Ref)].concat();
                self.write_debug_node(
                    f,
                    &DebugNode { kind: DebugKind::Location, distinct: false, fields },
                )
            }
            Node::Stored(id) => match &self.module[id] {
                Metadata::Node { operands, distinct } => {
                    let operands =
                        commas(self.module[*operands].iter().map(|&id| self.metadata(id)));
                    write!(f, "{}!{{{operands}}}", when(*distinct, "distinct "))
                }
                Metadata::Debug(node) => self.write_debug_node(f, node),
                _ => self.write_metadata(f, Some(id)),
            },
        }
    }

    /// Named fields that are zero or null are left out, and DWARF's codes stay numbers.
    fn write_debug_node(self, f: &mut Formatter, node: &DebugNode) -> fmt::Result {
        write!(f, "{}!DI{}(", when(node.distinct, "distinct "), node.kind.name())?;
        let (mut names, mut separator) = (node.kind.field_names(), "");
        for &field in &node.fields {
            match (names.next(), field) {
                (Some(_), DebugField::Int(0) | DebugField::Ref(None)) => continue,
                (Some(name), _) => write!(f, "{separator}{name}: ")?,
                (None, _) => f.write_str(separator)?,
            }
            separator = ", ";
            match field {
                DebugField::Int(value) => (value as i64).fmt(f)?,
                DebugField::Ref(id) => match self.module.string(id) {
                    Some(text) => quoted(text).fmt(f)?,
                    None => self.write_metadata(f, id)?,
                },
            }
        }
        f.write_str(")")
    }
}
