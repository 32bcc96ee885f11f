//! Which loop each block lies in.

use std::cell::LazyCell;

use super::dead_code::incoming_edges;
use crate::ir::{BlockId, Function};
use crate::structure::Dominators;

/// The header of the innermost loop around each block; `None` for an irreducible graph.
pub fn innermost_loops(
    function: &Function,
    dominators: &Dominators,
) -> Option<Vec<Option<BlockId>>> {
    let incoming = LazyCell::new(|| incoming_edges(function));
    let mut innermost = vec![None; function.blocks.len()];
    let mut visited_for = vec![None; function.blocks.len()];
    let mut is_later = vec![false; function.blocks.len()];
    // By block: whether an edge leads to it from a block seen so far.
    let mut is_entered = vec![false; function.blocks.len()];
    let mut pending = Vec::new();
    for &header in dominators.reverse_postorder().iter().rev() {
        for edge in function[header].terminator.edges() {
            is_entered[edge.target.index()] = true;
        }
        is_later[header.index()] = true;
        if is_entered[header.index()] {
            let sources = incoming[header.index()].iter().map(|edge| edge.0);
            pending.extend(sources.filter(|from| is_later[from.index()]));
        }
        while let Some(block) = pending.pop() {
            if !dominators.dominates(header, block) {
                return None;
            }
            if visited_for[block.index()].replace(header) != Some(header) {
                innermost[block.index()].get_or_insert(header);
                pending.extend(
                    incoming[block.index()].iter().map(|edge| edge.0).filter(|_| block != header),
                );
            }
        }
    }
    Some(innermost)
}
