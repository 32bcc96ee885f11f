//! The hull shader, the tessellator and the domain shader of a draw.

use super::Job;
use super::geometry::{Assembled, Harnessed, Words};
use super::records::Table;
use crate::dxil::TessellatorDomain;
use crate::gpu::Failure;
use crate::inputs::Outputs;
use crate::inputs::tessellator::{self, ONE};
use crate::interface::{Records, Tessellation};

/// Of all patches together.
const MAX_POINTS: usize = 1 << 21;

impl Job<'_> {
    pub(super) fn tessellate<'a>(
        &self,
        patches: &Assembled<'_>,
        [first @ (_, hull), second @ (_, domain)]: [Harnessed<'a>; 2],
        outputs: &mut Outputs,
    ) -> Result<Assembled<'a>, Failure> {
        let settings =
            hull.tessellation.ok_or_else(|| Failure::failed("the hull shader names no domain"))?;
        let count = patches.ids.len();
        self.check_sizes(hull, count as u32)?;
        let made =
            self.dispatch_harness(first, count as u32, patches.inputs_for(hull)?, outputs)?;
        let constants = Table::of(hull, &made, Records::PatchData);

        let (mut locations, mut owners) = (Vec::new(), Vec::new());
        let (mut indices, mut ids) = (Vec::new(), Vec::new());
        let corners = tessellator::corners(settings.output);
        for (patch, factors) in (0..).zip(factors(&constants, settings, count)?) {
            let mesh = tessellator::tessellate(settings, &factors);
            if owners.len() + mesh.points.len() > MAX_POINTS {
                let message = format!("the patches have over {MAX_POINTS} domain points");
                return Err(Failure::unsupported(message));
            }
            indices.extend(mesh.indices.iter().map(|index| owners.len() + index));
            ids.resize(indices.len() / corners as usize, patch);
            for [u, v] in mesh.points {
                let w =
                    if settings.domain == TessellatorDomain::Triangle { ONE - u - v } else { 0 };
                locations.extend([u, v, w].map(|it| (it as f32 / ONE as f32).to_bits()));
                owners.push(patch);
            }
        }
        let note =
            "the tessellator joins Direct3D's points in its own order, with its own diagonals";
        outputs.notes.push(note.into());

        let points = owners.len() as u32;
        let stride = domain.buffer(Records::OutputVertices).map_or(0, |it| it.stride());
        let size = u64::from(points) * u64::from(stride);
        self.queue.adapter.check_limit("output_vertices", "maxStorageBufferBindingSize", size)?;
        let patch_data =
            domain.buffer(Records::PatchData).map(|it| constants.pick(it.rows(), 0..count));
        let mut given = Words::from([
            (Records::DomainLocations, locations),
            (Records::DomainPatches, owners),
            (Records::PatchData, patch_data.transpose()?.unwrap_or_default()),
        ]);
        let records = Records::OutputVertices;
        let each = hull.buffer(records).map_or(0, |it| it.count);
        let control_points = Assembled {
            harness: hull,
            written: made,
            records,
            indices: (0..count * each as usize).collect(),
            corners: each,
            ids: patches.ids.clone(),
        };
        given.extend(control_points.inputs_for(domain)?);
        let written = self.dispatch_harness(second, points, given, outputs)?;
        Ok(Assembled { harness: domain, written, records, indices, corners, ids })
    }
}

/// By patch: the factors of its edges, and then those of its inside.
fn factors(
    constants: &Table<'_>,
    settings: Tessellation,
    count: usize,
) -> Result<Vec<Vec<f32>>, Failure> {
    let (edges, insides) = tessellator::factor_counts(settings.domain);
    let rows = |semantic, count: usize| (0..count as u32).map(move |index| (semantic, index, 1));
    let rows = rows("SV_TessFactor", edges).chain(rows("SV_InsideTessFactor", insides));
    let words = constants.pick(rows, 0..count)?;
    let patches = words.chunks(edges + insides);
    Ok(patches.map(|words| words.iter().copied().map(f32::from_bits).collect()).collect())
}
