//! Says that WGSL cannot keep `precise` arithmetic from being fused or reordered.

use super::Context;
use crate::finding::Code;
use crate::ir::{Math, Module, Op};

pub fn warn(module: &mut Module, cx: &mut Context<'_>) {
    use Math::*;
    let mut sites = module.insts().map(|(_, inst)| inst).filter(|inst| {
        inst.is_precise && matches!(inst.op, Op::Math(FAdd | FSub | FMul | FDiv | Dot))
    });
    if let Some(first) = sites.next() {
        let message = match sites.count() {
            0 => "the driver may fuse or reorder this precise operation".to_owned(),
            more => {
                format!("the driver may fuse or reorder this precise operation and {more} more")
            }
        };
        cx.findings.report(Code::UnkeptPrecise, module.origins.site(first.origin), message);
    }
}
