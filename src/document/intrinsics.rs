//! Which HLSL intrinsic each instruction helps to spell.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Document, Entry, contained};
use crate::bitcode::InstKind;
use crate::dxil::{Family, dx_call, spelled};
use crate::finding::{Findings, InstructionId};
use crate::ir::Names;
use crate::opt;

pub type Intrinsics = FxHashMap<InstructionId, &'static str>;

impl Document {
    /// It describes the DXIL, so no option changes it. Costs most of a translation.
    pub(crate) fn intrinsics(&self, entry: Option<&Entry>) -> Intrinsics {
        let mut names = Intrinsics::default();
        for (function, declared) in (0..).zip(&self.module.functions) {
            let Some(body) = &declared.body else { continue };
            for (name, ids) in spelled::intrinsics_in(&self.module, body) {
                names.extend(ids.iter().map(|id| (InstructionId { function, index: id.0 }, name)));
            }
        }
        // The translation reports the same panic.
        let matched = entry.and_then(|entry| contained(|| self.matched_idioms(entry)).ok());
        for (name, ids) in matched.unwrap_or_default() {
            for id in ids.into_iter().filter(|&id| self.is_arithmetic(id)) {
                names.entry(id).or_insert(name);
            }
        }
        names
    }

    /// What the passes recognise, rewritten or not, the longest match first.
    fn matched_idioms(&self, entry: &Entry) -> Vec<(&'static str, Vec<InstructionId>)> {
        let mut module = self.lift(entry, &Names::default(), false, &mut Findings::default());
        opt::TO_SOURCE.iter().for_each(|pass| (pass.run)(&mut module));
        let matches = module.intrinsics.iter();
        let mut matches: Vec<_> =
            matches.map(|&(name, origin)| (name, module.origins.instructions(origin))).collect();
        matches.sort_by_key(|(_, ids)| Reverse(ids.len()));
        matches
    }

    /// A match also stands for the loads, stores and phis that were folded into it.
    fn is_arithmetic(&self, id: InstructionId) -> bool {
        use InstKind::*;
        let body = self.module.functions.get(id.function as usize).and_then(|it| it.body.as_ref());
        body.and_then(|body| body.insts.get(id.index as usize)).is_some_and(|inst| {
            matches!(inst.kind, Binary { .. } | Cast { .. } | Compare { .. } | Select { .. })
                || matches!(dx_call(&self.module, &inst.kind),
                    Some(Ok((op, _))) if op.family() == Family::Arithmetic)
        })
    }
}
