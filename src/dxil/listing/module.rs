//! Lays out the module: types, globals, functions, attribute sets and metadata.

use std::fmt::{Display, from_fn};

use super::instruction::convention;
use super::lines::{LineKind, Lines};
use super::names::{LocalNames, quoted};
use super::value::{address_space, alignment, attributes, commas, when};
use super::{FunctionIndex, Printer};
use crate::bitcode::*;

/// Where the comment on a block's predecessors starts.
const COMMENT_COLUMN: usize = 50;

impl Printer<'_> {
    pub fn print_module(self, lines: &mut Lines) -> Vec<FunctionIndex> {
        lines.other(format_args!(
            "target datalayout = {}",
            quoted(&self.module[self.module.data_layout])
        ));
        lines.other(format_args!("target triple = {}", quoted(&self.module[self.module.triple])));
        lines.gap();
        for (id, name) in (0..).map(TypeId).zip(&self.names.types) {
            if let Some(name) = name {
                lines.other(format_args!(
                    "{name} = type {}",
                    from_fn(|f| self.write_type_definition(f, id))
                ));
            }
        }
        lines.gap();
        for (global, name) in self.module.globals.iter().zip(&self.names.globals) {
            lines.other(format_args!("{name} ={}", self.global(global)));
        }
        let functions =
            self.module.function_ids().map(|id| self.print_function(lines, id)).collect();
        lines.gap();
        for (number, &id) in self.slots.attribute_sets.iter().enumerate() {
            lines.other(format_args!(
                "attributes #{number} = {{{} }}",
                attributes(&self.module[id].function)
            ));
        }
        self.print_metadata(lines);
        functions
    }

    fn global(self, global: &Global) -> impl Display {
        from_fn(move |f| {
            if global.linkage != Linkage::External || global.initializer.is_none() {
                write!(f, " {}", global.linkage.keyword())?;
            }
            write!(
                f,
                "{}{}",
                when(global.unnamed_addr, " unnamed_addr"),
                address_space(global.address_space)
            )?;
            when(global.externally_initialized, " externally_initialized").fmt(f)?;
            write!(
                f,
                " {} {}",
                if global.constant { "constant" } else { "global" },
                self.ty(global.value_type)
            )?;
            if let Some(initializer) = global.initializer {
                write!(f, " {}", self.value(initializer))?;
            }
            alignment(global.align).fmt(f)
        })
    }

    fn print_function(self, lines: &mut Lines, id: FunctionId) -> FunctionIndex {
        lines.gap();
        let Some(body) = &self.module[id].body else {
            let header = lines
                .push(LineKind::Function(id), format_args!("declare{}", self.header(id)))
                .start;
            return FunctionIndex { header, insts: Vec::new(), names: LocalNames::default() };
        };
        let mut names = LocalNames::new(body);
        names.rename(id, self.markup);
        let printer = Printer { function: Some(id), body, locals: &names, ..self };
        let header = lines
            .push(LineKind::Function(id), format_args!("define{} {{", printer.header(id)))
            .start;

        let mut insts = Vec::new();
        for (block, predecessors) in body.block_ids().zip(body.predecessors()) {
            let is_entry = block == BlockId(0);
            if !is_entry {
                lines.gap();
            }
            if !is_entry || body[block].name.is_some() {
                lines.push(LineKind::Block(id, block), printer.block_label(block, &predecessors));
            }
            for inst in body[block].insts() {
                insts.push(lines.push(LineKind::Instruction(id, inst), printer.instruction(inst)));
            }
        }
        lines.other("}");
        FunctionIndex { header, insts, names }
    }

    /// What follows `define` or `declare`.
    fn header(self, id: FunctionId) -> impl Display {
        let function = &self.module[id];
        let param = move |(position, &ty): (u32, &TypeId)| {
            from_fn(move |f| {
                write!(
                    f,
                    "{}{}",
                    self.ty(ty),
                    self.param_attributes(function.attributes, position)
                )?;
                // LLVM 3.7 writes no number for a parameter.
                let arg = Operand::Arg(position);
                self.body.name(arg).map_or(Ok(()), |_| write!(f, " {}", self.value(arg)))
            })
        };
        from_fn(move |f| {
            if function.linkage != Linkage::External {
                write!(f, " {}", function.linkage.keyword())?;
            }
            write!(
                f,
                "{}{}",
                convention(function.convention),
                self.result_attributes(function.attributes)
            )?;
            let params = commas((0..).zip(&function.params).map(param));
            write!(
                f,
                " {} {}({params})",
                self.ty(function.result),
                self.names.functions[id.index()]
            )?;
            write!(
                f,
                "{}{}",
                when(function.unnamed_addr, " unnamed_addr"),
                self.attribute_set(function.attributes)
            )?;
            when(function.align != 0, format!(" align {}", function.align)).fmt(f)
        })
    }

    fn block_label(self, block: BlockId, predecessors: &[BlockId]) -> impl Display {
        from_fn(move |f| {
            let name = self.locals.blocks[block.index()].trim_start_matches('%');
            let label = match self.body[block].name {
                Some(_) => format!("{name}:"),
                None => format!("; <label>:{name}"),
            };
            let width = COMMENT_COLUMN - 1;
            let names =
                commas(predecessors.iter().rev().map(|from| &self.locals.blocks[from.index()]));
            match predecessors {
                _ if block == BlockId(0) => f.write_str(&label),
                [] => write!(f, "{label:width$} ; No predecessors!"),
                _ => write!(f, "{label:width$} ; preds = {names}"),
            }
        })
    }
}
