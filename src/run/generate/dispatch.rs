//! How many groups are dispatched.

use crate::dxil::ResourceClass;
use crate::run::survey::{Role, Survey};

/// Enough groups to cover the textures, and no more, since those would write the same places again.
/// For that reason, an axis that the shader ignores gets one.
pub fn groups(survey: &Survey, side: u32, height: u32) -> [u32; 3] {
    let lengths = [if survey.uses_axis[1] { side } else { 2 * side }, height, 2];
    let mut groups = [0, 1, 2].map(|axis| {
        let threads = survey.thread_group[axis].max(1);
        let covered = match survey.tile.get(axis) {
            Some(&tile) if survey.counts_threads[axis] => tile.max(threads),
            Some(&tile @ 1..) => tile,
            _ => threads,
        };
        if survey.uses_axis[axis] { lengths[axis].div_ceil(covered) } else { 1 }
    });
    if let Some(tiles) = queued_tiles(survey, side, height).filter(|_| !survey.uses_axis[1]) {
        let each = if survey.counts_threads[0] { survey.thread_group[0].max(1) } else { 1 };
        groups[0] = groups[0].min(tiles / each).max(1);
    }
    groups
}

/// How many different tiles a queue can name, if the shader takes its work from one.
fn queued_tiles(survey: &Survey, side: u32, height: u32) -> Option<u32> {
    let buffers = survey.resources.iter().filter(|it| it.shape.class != ResourceClass::Cbv);
    let tiles = buffers.flat_map(|it| it.usage.cells.numbers()).filter_map(|it| match it.role {
        Role::Place { first_bits: [Some(_), Some(_)], scale } => {
            Some((side >> scale).max(1) * (height >> scale).max(1))
        }
        _ => None,
    });
    tiles.min()
}
