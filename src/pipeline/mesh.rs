//! Primitives, as one stage hands them to the next.

use smallvec::SmallVec;

use super::{Emitted, Fault, Table};
use crate::dxil::{SignatureElement, Stage};

pub type Corners = SmallVec<[usize; 3]>;

/// `SV_PrimitiveID` and `SV_ViewID` of each primitive.
pub type PrimitiveIds = [[u32; 2]];

pub struct Mesh {
    pub vertices: Table,
    /// The vertices of each primitive.
    pub corners: u32,
    /// The first corner gives the values that are not interpolated.
    pub primitives: Vec<Corners>,
    /// The `SV_PrimitiveID` of each.
    pub ids: Vec<u32>,
}

impl Mesh {
    /// Vertices that fill no whole primitive are left out.
    pub fn listed(vertices: Table, corners: u32) -> Self {
        let (each, count) = (corners as usize, vertices.count / corners as usize);
        let primitives = (0..count).map(|it| (it * each..(it + 1) * each).collect()).collect();
        Self { vertices, corners, primitives, ids: (0..count as u32).collect() }
    }

    /// The whole primitives in the strips of a geometry shader's stream 0.
    pub fn of_strips(Emitted { vertices, slots }: Emitted, corners: u32) -> Self {
        let primitives = cut_strips(&slots, 0, corners as usize);
        Self { vertices, corners, ids: (0..primitives.len() as u32).collect(), primitives }
    }

    /// The corners of each primitive in turn, as the next stage declares them.
    pub fn inputs_for(
        &self,
        stage: Stage,
        elements: &[SignatureElement],
        corners: u32,
    ) -> Result<Table, Fault> {
        if corners != self.corners {
            let message = format!(
                "the {stage} shader takes {corners} vertices, and the Topology or the stage before it gives {}",
                self.corners
            );
            return Err(Fault::invalid(stage, message));
        }
        self.vertices.linked(stage, elements, &self.primitives.concat())
    }

    pub fn identities(&self) -> Vec<[u32; 2]> {
        self.ids.iter().map(|&id| [id, 0]).collect()
    }
}

/// Every other triangle of a strip is turned to face as the first does, and keeps its leading vertex.
pub(super) fn cut_strips(slots: &[[u32; 2]], stream: u32, corners: usize) -> Vec<Corners> {
    let own = slots.iter().enumerate().filter(|(_, [own, length])| *own == stream && *length > 0);
    let own: Vec<_> = own.map(|(slot, [_, length])| (slot, *length as usize)).collect();
    let whole = own.windows(corners).filter_map(|window| {
        let length = window.last().map(|last| last.1).filter(|&length| length >= corners)?;
        let mut vertices: Corners = window.iter().map(|it| it.0).collect();
        if corners == 3 && length.is_multiple_of(2) {
            vertices.swap(1, 2);
        }
        Some(vertices)
    });
    whole.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_and_unused_slots_make_no_primitives() {
        let slots = [1, 2, 3, 4, 1, 2, 0, 1].map(|length| [0, length]);
        assert_eq!(cut_strips(&slots, 0, 3).concat(), [0, 1, 2, 1, 3, 2]);
        assert_eq!(cut_strips(&slots, 0, 2).concat(), [0, 1, 1, 2, 2, 3, 4, 5]);
    }

    #[test]
    fn another_stream_does_not_break_a_strip() {
        assert_eq!(cut_strips(&[[0, 1], [2, 1], [0, 2], [2, 2], [0, 3]], 0, 3).concat(), [0, 2, 4]);
    }
}
