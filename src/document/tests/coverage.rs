//! Each op of the table is translated in some fixture, or refused for a stated reason.

use std::collections::HashSet;

use super::{FIXTURES, unvalidated};
use crate::dxil::{DxOp, Family, dx_call};
use crate::wgsl::standing_refusal;
use crate::{Class, Severity, Site, Status};

#[test]
fn every_op_is_translated_or_refused_with_a_reason() {
    let mut settled = HashSet::new();
    for (_, document) in FIXTURES.iter() {
        let module = document.module();
        let op_of = |inst: &crate::bitcode::Instruction| Some(dx_call(module, &inst.kind)?.ok()?.0);
        let translations: Vec<_> = document
            .entries()
            .iter()
            .map(|entry| document.translate(entry, &unvalidated()))
            .collect();
        if !translations.is_empty() && translations.iter().all(|one| one.status() == Status::Ok) {
            let bodies = module.functions.iter().flat_map(|function| &function.body);
            settled.extend(bodies.flat_map(|body| &body.insts).filter_map(op_of));
        }
        for finding in translations.iter().flat_map(|one| one.findings()) {
            if let (Site::Instruction(id), Severity::Error, Class::TargetLimit) =
                (&finding.site, finding.severity(), finding.class())
            {
                let body = module.functions[id.function as usize].body.as_ref().unwrap();
                settled.extend(op_of(&body.insts[id.index as usize]));
            }
        }
    }
    let open: Vec<_> = DxOp::ALL
        .iter()
        .filter(|op| op.family() != Family::Preview)
        .filter(|&&op| !settled.contains(&op) && standing_refusal(op).is_none())
        .collect();
    assert!(open.is_empty(), "no fixture translates or refuses {open:?}");
}
