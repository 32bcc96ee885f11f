//! The IR as text, for tests and the pass view. With its declarations before it, it parses back.

#[cfg(test)]
mod declarations;
#[cfg(test)]
mod parse;

use std::fmt::{self, Write as _};

use rustc_hash::FxHashSet;

use super::*;

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbols = &Symbols::of(self);
        self.functions
            .iter()
            .try_for_each(|function| Text { module: self, symbols, function }.write(out))
    }
}

#[cfg(feature = "gui")]
impl Module {
    /// What each line of the text stands for.
    pub fn line_origins(&self) -> Vec<Origin> {
        let mut origins = Vec::new();
        for function in &self.functions {
            origins.push(Origin::NONE);
            for &id in function.dominators().reverse_postorder() {
                let block = &function[id];
                origins.push(block.params.first().map_or(Origin::NONE, |&it| function[it].origin));
                origins.extend(block.insts.iter().map(|&value| function[value].origin));
                origins.push(block.origin);
            }
        }
        origins
    }
}

/// The word that stands for each declaration, indexed as the module's lists are.
struct Symbols {
    resources: Vec<String>,
    globals: Vec<String>,
    callees: Vec<String>,
}

impl Symbols {
    fn of(module: &Module) -> Self {
        Self {
            resources: distinct(module.resources.iter().map(|it| &it.name)),
            globals: distinct(module.globals.iter().map(|it| &it.name)),
            callees: distinct(module.callees.iter().map(|it| &it.name)),
        }
    }
}

/// Each name as one word. A word that came before is followed by its index.
fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    let symbol = |(index, name): (usize, &String)| {
        let word = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
        if seen.insert(word.clone()) { word } else { format!("{word}#{index}") }
    };
    names.enumerate().map(symbol).collect()
}

struct Text<'a> {
    module: &'a Module,
    symbols: &'a Symbols,
    function: &'a Function,
}

impl Text<'_> {
    fn write(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        let result = self.function.result.map(|ty| format!(" -> {}", self.module.type_name(ty)));
        writeln!(out, "fn {}{}", self.function.name, result.unwrap_or_default())?;
        self.function
            .dominators()
            .reverse_postorder()
            .iter()
            .try_for_each(|&id| self.block(out, id))
    }

    fn block(&self, out: &mut dyn fmt::Write, id: BlockId) -> fmt::Result {
        let block = &self.function[id];
        let params: Vec<_> = block.params.iter().map(|&param| self.definition(param)).collect();
        writeln!(out, "b{}({}):", id.0, params.join(", "))?;
        for &value in &block.insts {
            let inst = &self.function[value];
            out.write_str("  ")?;
            if inst.ty != Type::Void {
                write!(out, "{} = ", self.definition(value))?;
            }
            let precise = if inst.is_precise { " precise" } else { "" };
            writeln!(out, "{}({}){precise}", self.op(inst.op), self.values(&inst.args))?;
        }
        let mut line = match &block.terminator {
            Terminator::Return(_) => "return".to_owned(),
            Terminator::Unreachable => "unreachable".to_owned(),
            Terminator::Jump(_) => "jump".to_owned(),
            Terminator::Branch { .. } => "branch".to_owned(),
            Terminator::Switch { cases, .. } => {
                format!("switch {:?}", cases.iter().map(|case| case.0).collect::<Vec<_>>())
            }
        };
        if block.terminator.operand() != Value::ABSENT {
            write!(line, " {}", self.value(block.terminator.operand()))?;
        }
        for edge in block.terminator.edges() {
            write!(line, " b{}({})", edge.target.0, self.values(&edge.args))?;
        }
        writeln!(out, "  {line}")
    }

    fn op(&self, op: Op) -> String {
        match op {
            Op::Math(math) => format!("{math:?}"),
            Op::Dx(op) => format!("dx.{}", op.name()),
            Op::Swizzle(lanes) => {
                let letters =
                    lanes.as_slice().iter().map(|&lane| ['x', 'y', 'z', 'w'][lane as usize & 3]);
                format!("Swizzle.{}", letters.collect::<String>())
            }
            Op::Member(member) => format!("Member.{member}"),
            Op::Handle(id) => format!("Handle.{}", self.symbols.resources[id.index()]),
            Op::Call(id) => format!("call {}", self.symbols.callees[id.index()]),
            Op::VariableLoad(id) => format!("VariableLoad.{}", id.0),
            Op::VariableStore(id) => format!("VariableStore.{}", id.0),
            Op::VariableAddress(id) => format!("VariableAddress.{}", id.0),
            Op::VariableAtomic(id, atomic) => format!("VariableAtomic.{}.{atomic:?}", id.0),
            Op::BufferAtomic(atomic) => format!("BufferAtomic.{atomic:?}"),
            other => format!("{other:?}"),
        }
    }

    fn definition(&self, value: Value) -> String {
        format!("%{}: {}", value.0, self.module.type_name(self.function[value].ty))
    }

    fn values(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn value(&self, value: Value) -> String {
        let inst = &self.function[value];
        match (inst.op, inst.ty.scalar()) {
            (Op::Absent, _) => "_".to_owned(),
            (Op::Global(id), _) => format!("@{}", self.symbols.globals[id.index()]),
            (Op::Const(bits), Some(scalar)) => constant(scalar, bits),
            _ => format!("%{}", value.0),
        }
    }
}

fn constant(scalar: Scalar, bits: u64) -> String {
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::U16 | Scalar::I16 => format!("{}s", scalar.sign_extend(bits)),
        Scalar::U32 | Scalar::I32 => scalar.sign_extend(bits).to_string(),
        Scalar::U64 | Scalar::I64 => format!("{}l", scalar.sign_extend(bits)),
        _ if !float_value(scalar, bits).is_finite() => format!("{}:{bits:#x}", scalar.name()),
        Scalar::F16 => format!("{:?}h", half::f16::from_bits(bits as u16).to_f32()),
        Scalar::F32 => format!("{:?}", f32::from_bits(bits as u32)),
        Scalar::F64 => format!("{:?}lf", f64::from_bits(bits)),
    }
}
