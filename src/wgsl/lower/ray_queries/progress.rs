//! How far a query's search may have come at each of its ops.
//!
//! Direct3D shows the committed hit at any time; naga, only once `rayQueryProceed` has said false.

use rustc_hash::FxHashMap;

use super::fields::{Hit, field_of};
use crate::dxil::DxOp;
use crate::ir::{BlockId, Function, Terminator, Value};
use crate::opt::dead_code::incoming_edges;

/// What an op has to allow for, where that is anything.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caution {
    /// It reads the hit of a search that may be unfinished, but that nothing takes up again.
    EndSearch,
    /// It reads the hit of a search that may not have begun, or may go on.
    MidSearch,
    /// It aborts a search that may not have begun.
    EarlyAbort,
}

/// The stages before its end that a search may be in.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Progress {
    fresh: bool,
    searching: bool,
}

const FINISHED: Progress = Progress { fresh: false, searching: false };

/// One query's ops, by block.
pub type Uses = FxHashMap<BlockId, Vec<(Value, DxOp)>>;

/// Without `has_candidates`, the first `Proceed` finishes the search.
pub fn cautions(
    function: &Function,
    uses: &Uses,
    has_candidates: bool,
) -> FxHashMap<Value, Caution> {
    let resumed_after = resumed_after(function, uses);
    let mut cautions = FxHashMap::default();
    let mut at_entry = vec![FINISHED; function.blocks.len()];
    let mut pending: Vec<BlockId> = uses.keys().copied().collect();
    while let Some(block) = pending.pop() {
        let (mut now, mut deciding) = (at_entry[block.index()], None);
        for &(value, op) in uses.get(&block).into_iter().flatten() {
            match op {
                DxOp::RayQuery_TraceRayInline => {
                    (now, deciding) = (Progress { fresh: true, ..FINISHED }, None)
                }
                DxOp::RayQuery_Proceed => {
                    now = Progress { fresh: false, searching: has_candidates };
                    deciding = Some(value);
                }
                DxOp::RayQuery_Abort if now.fresh => {
                    cautions.insert(value, Caution::EarlyAbort);
                }
                _ if reads(op, Hit::Committed) && (now.fresh || now.searching) => {
                    let can_end = !now.fresh && !resumed_after[&value];
                    let caution = if can_end { Caution::EndSearch } else { Caution::MidSearch };
                    cautions.insert(value, caution);
                    now.searching &= !can_end;
                }
                _ => {}
            }
        }
        let terminator = &function[block].terminator;
        let is_decided = matches!(terminator, Terminator::Branch { condition, .. } if Some(*condition) == deciding);
        for (slot, edge) in terminator.edges().enumerate() {
            let known = at_entry[edge.target.index()];
            let joined = Progress {
                fresh: known.fresh || now.fresh,
                searching: known.searching || now.searching && !(is_decided && slot == 1),
            };
            if joined != known {
                at_entry[edge.target.index()] = joined;
                pending.push(edge.target);
            }
        }
    }
    cautions
}

fn reads(op: DxOp, wanted: Hit) -> bool {
    field_of(op).is_some_and(|(hit, _)| hit == wanted)
}

/// Indexed by op, whether a later one may need the same search to be still open.
fn resumed_after(function: &Function, uses: &Uses) -> FxHashMap<Value, bool> {
    let incoming = incoming_edges(function);
    let mut resumed_after = FxHashMap::default();
    let mut at_exit = vec![false; function.blocks.len()];
    let mut pending: Vec<BlockId> = uses.keys().copied().collect();
    while let Some(block) = pending.pop() {
        let mut is_resumed = at_exit[block.index()];
        for &(value, op) in uses.get(&block).into_iter().flatten().rev() {
            resumed_after.insert(value, is_resumed);
            is_resumed = match op {
                DxOp::RayQuery_TraceRayInline => false,
                DxOp::RayQuery_Proceed
                | DxOp::RayQuery_CommitNonOpaqueTriangleHit
                | DxOp::RayQuery_CommitProceduralPrimitiveHit => true,
                _ => is_resumed || reads(op, Hit::Candidate),
            };
        }
        for &(from, _) in incoming[block.index()].iter().filter(|_| is_resumed) {
            if !std::mem::replace(&mut at_exit[from.index()], true) {
                pending.push(from);
            }
        }
    }
    resumed_after
}
