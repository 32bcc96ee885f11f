//! Evenly spaced points of a patch, for a domain shader that has no hull shader before it.

use crate::dxil::TessellatorDomain;

pub struct DomainGrid {
    pub locations: Vec<[f32; 3]>,
    /// The corners of each line, for isolines, or else of each triangle.
    pub primitives: Vec<Vec<usize>>,
}

impl DomainGrid {
    /// Each edge has `factor` segments.
    pub fn new(domain: TessellatorDomain, factor: u32) -> Self {
        let has = |u: u32, v: u32| match domain {
            TessellatorDomain::Triangle => u + v <= factor,
            TessellatorDomain::Isoline => v < factor,
            TessellatorDomain::Quad => true,
        };
        let all = (0..=factor).flat_map(|v| (0..=factor).map(move |u| [v, u]));
        let points: Vec<_> = all.filter(|&[v, u]| has(u, v)).collect();
        let shapes: &[&[[u32; 2]]] = match domain {
            TessellatorDomain::Isoline => &[&[[0, 0], [0, 1]]],
            _ => &[&[[0, 0], [0, 1], [1, 0]], &[[0, 1], [1, 1], [1, 0]]],
        };
        let placed = |[v, u]: [u32; 2], shape: &[[u32; 2]]| {
            shape
                .iter()
                .map(|[down, right]| points.binary_search(&[v + down, u + right]).ok())
                .collect()
        };
        let location = |&[v, u]: &[u32; 2]| {
            let w = if domain == TessellatorDomain::Triangle { factor - u - v } else { 0 };
            [u, v, w].map(|it| it as f32 / factor as f32)
        };
        Self {
            locations: points.iter().map(location).collect(),
            primitives: (points.iter())
                .flat_map(|&at| shapes.iter().filter_map(move |shape| placed(at, shape)))
                .collect(),
        }
    }
}
