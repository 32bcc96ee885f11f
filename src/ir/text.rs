//! The IR as text, for tests and the pass view.

use std::fmt::{self, Write as _};

use super::*;

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for function in &self.functions {
            writeln!(out, "fn {}", function.name.escape_debug())?;
            for &id in function.dominators().reverse_postorder() {
                Text { module: self, function }.block(out, id)?;
            }
        }
        Ok(())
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

struct Text<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Text<'_> {
    fn block(&self, out: &mut fmt::Formatter<'_>, id: BlockId) -> fmt::Result {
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
            Op::Handle(id) => format!("Handle.{}", self.module[id].name.escape_debug()),
            Op::Call(id) => self.module[id].name.clone(),
            Op::VariableLoad(id) => format!("VariableLoad.{}", id.0),
            Op::VariableStore(id) => format!("VariableStore.{}", id.0),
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
            (Op::Global(id), _) => self.module[id].name.clone(),
            (Op::Const(bits), Some(Scalar::Bool)) => (bits != 0).to_string(),
            (Op::Const(bits), Some(Scalar::F16)) => {
                format!("{}h", half::f16::from_bits(bits as u16))
            }
            (Op::Const(bits), Some(Scalar::F32)) => format!("{:?}", f32::from_bits(bits as u32)),
            (Op::Const(bits), Some(Scalar::F64)) => format!("{:?}lf", f64::from_bits(bits)),
            (Op::Const(bits), Some(scalar)) => scalar.sign_extend(bits).to_string(),
            _ => format!("%{}", value.0),
        }
    }
}
