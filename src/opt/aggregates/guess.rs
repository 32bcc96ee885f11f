//! Where the shader does not say what a variable was, its accesses may: cells a stride apart, or
//! arrays that are always used together, are taken for the lanes of vectors.

use std::collections::BTreeMap;

use super::accesses::Accesses;
use crate::ir::*;

/// Each variable whose accesses all fit the piece that it is said or guessed to be.
pub fn pieces(module: &Module, accesses: &Accesses) -> Vec<(VariableId, Piece)> {
    let (mut found, mut loose) = (Vec::new(), Vec::new());
    for &id in accesses.0.keys() {
        let known = module.pieces.get(&id);
        let mut piece = known.cloned().unwrap_or_else(|| alone(module, id));
        if let ([leaf], true) = (&piece.leaves[..], piece.may_be_vector)
            && let Some(lanes) = stride(module, accesses, id)
        {
            piece.leaves = leaf.lanes(lanes);
        } else if known.is_none() {
            loose.push(id);
            continue;
        }
        if accesses.addresses(module, id, piece.leaves.len() as u32).is_some() {
            found.push((id, piece));
        }
    }
    loose.retain(|&id| module[id].cells > 1 && accesses.addresses(module, id, 1).is_some());
    for lanes in used_together(module, accesses, loose) {
        let mut piece = alone(module, lanes[0]);
        // The compiler numbers the lanes, and marks what it has inlined.
        while let Some((stem, suffix)) = piece.name.rsplit_once('_')
            && (suffix == "i" || suffix.parse::<u32>().is_ok())
        {
            piece.name.truncate(stem.len());
        }
        let leaves = piece.leaves[0].lanes(lanes.len() as u32);
        let lane = |(id, leaf)| (id, Piece { leaves: vec![leaf], ..piece.clone() });
        found.extend(lanes.into_iter().zip(leaves).map(lane));
    }
    found
}

fn alone(module: &Module, id: VariableId) -> Piece {
    let leaf = Leaf { member: String::new(), place: Vec::new(), scalar: module[id].cell };
    let (name, identity) = (module[id].name.clone(), id.0.into());
    Piece { name, identity, struct_name: None, leaves: vec![leaf], may_be_vector: true }
}

/// The widest that every access keeps to, where several lanes are used and some index varies.
fn stride(module: &Module, accesses: &Accesses, id: VariableId) -> Option<u32> {
    [4, 3, 2].into_iter().find(|&lanes| {
        accesses.addresses(module, id, lanes).is_some_and(|all| {
            all.iter().any(|it| !it.element.terms.is_empty())
                && all.iter().any(|it| it.cell != all[0].cell)
        })
    })
}

/// Sets of two to four alike arrays, in the order of their first use. Those of a thread must have
/// their stores in common, and tables their loads.
fn used_together(
    module: &Module,
    accesses: &Accesses,
    mut loose: Vec<VariableId>,
) -> Vec<Vec<VariableId>> {
    loose.retain(|&id| module[id].kind != VariableKind::Shared);
    loose.sort_by_key(|id| accesses.0[id][0].order);
    let sets = |ids: Vec<VariableId>, by_stores: bool| {
        let mut sets: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for id in ids {
            let Variable { kind, cell, cells, .. } = module[id];
            let is_table = kind == VariableKind::Table;
            let own = accesses.0[&id].iter().filter(|it| is_table || it.is_store == by_stores);
            let places: Vec<_> = own.map(|it| (it.function, it.block, it.position)).collect();
            sets.entry((is_table, cell, cells, places)).or_default().push(id);
        }
        sets.into_values()
    };
    let mut found = Vec::new();
    for set in sets(loose, true) {
        let parts = if set.len() <= 4 { vec![set] } else { sets(set, false).collect() };
        for part in parts {
            let lanes = [4, 3, 2].into_iter().find(|&lanes| part.len().is_multiple_of(lanes));
            found.extend(lanes.into_iter().flat_map(|lanes| part.chunks(lanes)).map(<[_]>::to_vec));
        }
    }
    found
}
