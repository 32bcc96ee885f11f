//! The `%` and `@` names of types and values. What has no name gets the next number.

use std::fmt::{Display, Write, from_fn};

use rustc_hash::FxHashSet;

use crate::bitcode::{Body, FunctionId, Module, Operand};
use crate::dxil::{Marked, Markup};
use crate::finding::InstructionId;

/// Bytes that are not printable ASCII, quotes and backslashes become `\XX`.
pub fn escaped(bytes: impl Iterator<Item = u8> + Clone) -> impl Display {
    from_fn(move |f| {
        bytes.clone().try_for_each(|byte| match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into()),
            _ => write!(f, "\\{byte:02X}"),
        })
    })
}

pub fn quoted(text: &str) -> impl Display {
    from_fn(move |f| write!(f, "\"{}\"", escaped(text.bytes())))
}

/// The name of named metadata or of an attachment, which is never quoted.
pub fn metadata_name(name: &str) -> impl Display {
    from_fn(move |f| {
        f.write_char('!')?;
        name.bytes().enumerate().try_for_each(|(position, byte)| match byte {
            b'0'..=b'9' if position > 0 => f.write_char(byte.into()),
            b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'$' | b'.' | b'_' => f.write_char(byte.into()),
            _ => write!(f, "\\{byte:02X}"),
        })
    })
}

struct Namer {
    sigil: char,
    next: u32,
}

impl Namer {
    fn new(sigil: char) -> Self {
        Namer { sigil, next: 0 }
    }

    fn name(&mut self, name: Option<&str>) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        match name.filter(|name| !name.is_empty()) {
            Some(name)
                if name.chars().all(is_plain)
                    && !name.starts_with(|c: char| c.is_ascii_digit()) =>
            {
                format!("{}{name}", self.sigil)
            }
            Some(name) => format!("{}{}", self.sigil, quoted(name)),
            None => {
                self.next += 1;
                format!("{}{}", self.sigil, self.next - 1)
            }
        }
    }
}

pub struct ModuleNames {
    /// By `TypeId`; only named structs have one.
    pub types: Vec<Option<String>>,
    pub globals: Vec<String>,
    pub functions: Vec<String>,
}

impl ModuleNames {
    pub fn new(module: &Module) -> Self {
        let (mut types, mut values) = (Namer::new('%'), Namer::new('@'));
        ModuleNames {
            types: module
                .types
                .iter()
                .map(|ty| Some(types.name(Some(ty.struct_name()?))))
                .collect(),
            globals: module.globals.iter().map(|global| values.name(Some(&global.name))).collect(),
            functions: module
                .functions
                .iter()
                .map(|function| values.name(Some(&function.name)))
                .collect(),
        }
    }
}

#[derive(Debug, Default)]
pub struct LocalNames {
    args: Vec<String>,
    pub blocks: Vec<String>,
    insts: Vec<Option<String>>,
}

impl LocalNames {
    pub fn new(body: &Body) -> Self {
        let (mut names, mut namer) = (LocalNames::default(), Namer::new('%'));
        for index in 0..body.arg_types.len() as u32 {
            names.args.push(namer.name(body.name(Operand::Arg(index))));
        }
        for block in &body.blocks {
            names.blocks.push(namer.name(block.name.as_deref()));
            for id in block.insts() {
                let has_result = body[id].ty != Module::VOID_TYPE;
                names.insts.push(has_result.then(|| namer.name(body.name(Operand::Inst(id)))));
            }
        }
        names
    }

    pub fn rename(&mut self, function: FunctionId, markup: &Markup) {
        let at = |index| Marked::Instruction(InstructionId { function: function.0, index });
        let mut taken: Option<FxHashSet<String>> = None;
        for (marked, remark) in markup.range(at(0)..=at(u32::MAX)) {
            let (Marked::Instruction(id), Some(name)) = (marked, &remark.name) else { continue };
            let all = self.args.iter().chain(&self.blocks).chain(self.insts.iter().flatten());
            let taken = taken.get_or_insert_with(|| all.cloned().collect());
            let numbered = (1..).map(|number| format!("%{name}.{number}"));
            let free = [format!("%{name}")]
                .into_iter()
                .chain(numbered)
                .find(|it| taken.insert(it.clone()));
            if let Some(own @ Some(_)) = self.insts.get_mut(id.index as usize) {
                *own = free;
            }
        }
    }

    pub fn value(&self, value: Operand) -> Option<&str> {
        match value {
            Operand::Inst(id) => self.insts.get(id.index())?.as_deref(),
            Operand::Arg(index) => self.args.get(index as usize).map(String::as_str),
            _ => None,
        }
    }
}
