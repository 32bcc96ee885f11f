//! How much of a shader the runs have reached, and which constants guard the rest.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::marks::Marks;
use crate::bitcode::{BinaryOp, BlockId, Body, FunctionId, InstId, InstKind, Module};
use crate::document::{Document, Entry};
use crate::dxil::{DxOp, StageState, dx_call};
use crate::interp;
use crate::run::Landmarks;

/// Of the instructions of an entry point and of all that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Coverage {
    pub reached: usize,
    pub total: usize,
}

impl Coverage {
    /// From 0 to 1.
    pub fn share(self) -> f64 {
        if self.total == 0 { 1.0 } else { self.reached as f64 / self.total as f64 }
    }

    /// Rounded down, so that 100 means all.
    pub fn percent(self) -> usize {
        (100 * self.reached).checked_div(self.total).unwrap_or(100)
    }
}

pub struct Reach<'a> {
    module: &'a Module,
    functions: Vec<(FunctionId, &'a Body)>,
    reached: FxHashSet<(FunctionId, BlockId)>,
}

impl<'a> Reach<'a> {
    pub fn new(document: &'a Document, entry: &Entry) -> Self {
        let (module, entry) = (document.module(), document.entry_point(entry));
        let mut waiting = Vec::from_iter(entry.function);
        if let StageState::Hull(hull) = entry.state {
            waiting.push(hull.patch_constant_function);
        }
        let (mut functions, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(id) = waiting.pop() {
            let Some(body) = module[id].body.as_ref().filter(|_| seen.insert(id)) else { continue };
            functions.push((id, body));
            waiting.extend(body.insts.iter().filter_map(|it| match it.kind {
                InstKind::Call { callee, .. } => Some(callee),
                _ => None,
            }));
        }
        Self { module, functions, reached: FxHashSet::default() }
    }

    fn blocks<'r>(
        &'r self,
        run: &'r interp::Run,
    ) -> impl Iterator<Item = (FunctionId, BlockId)> + 'r {
        run.reached.iter().filter_map(|at| {
            let &(id, body) = self.functions.iter().find(|it| it.0.0 == at.function)?;
            Some((id, body.block_of(InstId(at.index))))
        })
    }

    pub fn marks(&self) -> Marks {
        Marks::of(self.module, self.functions.iter().map(|it| it.1))
    }

    pub fn would_grow(&self, run: &interp::Run) -> bool {
        self.blocks(run).any(|it| !self.reached.contains(&it))
    }

    pub fn add(&mut self, run: &interp::Run) {
        let blocks: Vec<_> = self.blocks(run).collect();
        self.reached.extend(blocks);
    }

    /// Debug info and blocks that only say `unreachable` do not count.
    pub fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::default();
        for &(id, body) in &self.functions {
            for block in body.block_ids() {
                let counts = |inst: &InstId| match body[*inst].kind {
                    InstKind::Call { callee, .. } => !self.module[callee].name.starts_with("llvm."),
                    InstKind::Unreachable => false,
                    _ => true,
                };
                let count = body[block].insts().filter(counts).count();
                coverage.total += count;
                coverage.reached += if self.reached.contains(&(id, block)) { count } else { 0 };
            }
        }
        coverage
    }

    /// Of the blocks that were reached and lead to one that was not; of all, if there is none.
    pub fn landmarks(&self) -> Landmarks {
        let is_frontier = |id, body: &Body, block| {
            self.reached.contains(&(id, block))
                && body.successors(block).any(|next| !self.reached.contains(&(id, next)))
        };
        let near = self.landmarks_in(is_frontier);
        let mut all = self.landmarks_in(|_, _, _| true);
        // Those at the frontier get half of the picks.
        all.integers.extend(near.integers.iter().cycle().take(all.integers.len()));
        all.floats.extend(near.floats.iter().cycle().take(all.floats.len()));
        all
    }

    fn landmarks_in(&self, is_wanted: impl Fn(FunctionId, &Body, BlockId) -> bool) -> Landmarks {
        let (mut integers, mut floats) = (BTreeSet::new(), BTreeSet::new());
        for &(id, body) in &self.functions {
            let blocks = body.block_ids().filter(|&it| is_wanted(id, body, it));
            for kind in blocks.flat_map(|it| body[it].insts()).map(|it| &body[it].kind) {
                match kind {
                    InstKind::Switch { cases, .. } => integers.extend(cases.iter().map(|it| it.0)),
                    InstKind::Compare { .. } | InstKind::Binary { op: BinaryOp::And, .. } => {
                        integers.extend(kind.operands().filter_map(|it| self.module.const_int(it)));
                        let constants =
                            kind.operands().filter_map(|it| self.module.const_float(it));
                        floats.extend(constants.filter(|it| it.abs() < 1e9).map(f64::to_bits));
                    }
                    _ => {
                        use DxOp::*;
                        if let Some(Ok((FMin | FMax | IMin | IMax | UMin | UMax, &[.., a, b]))) =
                            dx_call(self.module, kind)
                        {
                            integers.extend(
                                [a, b].into_iter().filter_map(|it| self.module.const_int(it)),
                            );
                            let limits =
                                [a, b].into_iter().filter_map(|it| self.module.const_float(it));
                            floats.extend(limits.filter(|it| it.abs() < 1e9).map(f64::to_bits));
                        }
                    }
                }
            }
        }
        let floats = floats.into_iter().map(f64::from_bits).collect();
        Landmarks { integers: integers.into_iter().collect(), floats }
    }
}
