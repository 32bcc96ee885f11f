//! Which functions an entry point runs.

use rustc_hash::FxHashSet;

use super::{EntryPoint, StageState};
use crate::bitcode::{FunctionId, InstKind, Module};

impl EntryPoint {
    /// Its own function first, then a hull shader's second, then all with a body that they call.
    pub fn reached_functions(&self, module: &Module) -> Vec<FunctionId> {
        let second = match self.state {
            StageState::Hull(hull) => Some(hull.patch_constant_function),
            _ => None,
        };
        let mut seen = FxHashSet::default();
        let mut is_new = |&id: &FunctionId| module[id].body.is_some() && seen.insert(id);
        let mut found: Vec<_> =
            self.function.into_iter().chain(second).filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&caller) = found.get(next) {
            let instructions = module[caller].body.iter().flat_map(|body| &body.insts);
            let callees = instructions.filter_map(|it| match it.kind {
                InstKind::Call { callee, .. } => Some(callee),
                _ => None,
            });
            found.extend(callees.filter(&mut is_new));
            next += 1;
        }
        found
    }
}
