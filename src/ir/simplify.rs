//! What the builder folds as it goes.

use super::{Builder, Inst, Op, Value};

/// A value that equals `inst`, where there is a simpler one.
pub fn simplify(b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
    match inst.op {
        Op::Select => b.const_bits(inst.arg(0)).map(|condition| inst.arg(2 - condition as usize)),
        _ => None,
    }
}
