//! Refuses each Direct3D operation that no earlier pass has replaced.

use super::Context;
use crate::finding::Code;
use crate::ir::{Module, Op};

pub fn refuse(module: &mut Module, cx: &mut Context<'_>) {
    module.rewrite_if(
        |inst| matches!(inst.op, Op::Dx(_)),
        |b, inst| {
            let Op::Dx(op) = inst.op else { return None };
            Some(cx.refuse(b, inst, Code::NotImplemented, format!("{op} is not translated")))
        },
    );
}
