//! A draw with stages that WGSL lacks: harnesses run in turn, and what the last makes is then drawn.

use std::collections::BTreeMap;

use super::Job;
use super::records::{Table, fetch_vertices, strips_to_list};
use super::resources::{Resources, bytes_of};
use crate::gpu::Failure;
use crate::gpu::host::{Shader, made_up};
use crate::inputs::{Attribute, DataFormat, Draw, Notation, Outputs, Topology};
use crate::interface::{Harness, Interface, NumberKind, PipelineStage, Records, Varying};
use crate::profile::Feature;

pub type Words = BTreeMap<Records, Vec<u32>>;

/// What only the rasteriser would act on, and the stage that feeds it here does not pass on.
const UNDRAWN_OUTPUTS: [&str; 4] =
    ["SV_ClipDistance", "SV_CullDistance", "SV_RenderTargetArrayIndex", "SV_ViewportArrayIndex"];

pub type Harnessed<'a> = (&'a Shader, &'a Harness);

/// The stages before the rasteriser.
pub struct Chain<'a> {
    pub vertex: Harnessed<'a>,
    /// The hull shader and the domain shader.
    pub patches: Option<[Harnessed<'a>; 2]>,
    pub geometry: Option<Harnessed<'a>>,
}

/// What one stage hands to the next.
pub struct Assembled<'a> {
    pub harness: &'a Harness,
    pub written: Words,
    /// The buffer that holds the vertices.
    pub records: Records,
    /// The vertices of each primitive in turn.
    pub indices: Vec<usize>,
    pub corners: u32,
    /// Each primitive's `SV_PrimitiveID`.
    pub ids: Vec<u32>,
}

impl Assembled<'_> {
    fn vertices(&self) -> Table<'_> {
        Table::of(self.harness, &self.written, self.records)
    }

    /// The buffers of a stage that takes whole primitives.
    pub fn inputs_for(&self, next: &Harness) -> Result<Words, Failure> {
        let ids = self.ids.iter().flat_map(|&id| [id, 0]).collect();
        let mut inputs = Words::from([(Records::Primitives, ids)]);
        if let Some(wanted) = next.buffer(Records::InputVertices) {
            if wanted.count != self.corners {
                return Err(Failure::failed(format!(
                    "a stage takes {} vertices, and the Topology or the stage before it gives {}",
                    wanted.count, self.corners
                )));
            }
            let words = self.vertices().pick(wanted.rows(), self.indices.iter().copied())?;
            inputs.insert(Records::InputVertices, words);
        }
        Ok(inputs)
    }
}

impl Job<'_> {
    pub(super) fn draw_chain(
        &self,
        draw: &Draw,
        chain: Chain<'_>,
        pixel: Option<&Shader>,
    ) -> Result<Outputs, Failure> {
        let outputs = &mut Outputs::default();
        let mut made = self.assemble(draw, chain.vertex, outputs)?;
        if let Some(stages) = chain.patches {
            made = self.tessellate(&made, stages, outputs)?;
        }
        if let Some(stage @ (_, harness)) = chain.geometry {
            let count = made.ids.len() as u32;
            self.check_sizes(harness, count)?;
            let written =
                self.dispatch_harness(stage, count, made.inputs_for(harness)?, outputs)?;
            let (corners, records) = (harness.corners, Records::Stream(0));
            let emitted = written.get(&Records::Emitted).map_or(&[][..], Vec::as_slice);
            let indices = strips_to_list(emitted, corners);
            made = Assembled { harness, written, records, indices, corners, ids: Vec::new() };
        }

        let table = made.vertices();
        let reads_id =
            pixel.is_some_and(|it| it.interface.features().any(|it| it == Feature::PrimitiveIndex));
        let has_own_id = chain.geometry.is_none() || table.has("SV_PrimitiveID");
        let undrawn = UNDRAWN_OUTPUTS.into_iter().find(|semantic| table.has(semantic));
        if let Some(semantic) = undrawn.or((reads_id && has_own_id).then_some("SV_PrimitiveID")) {
            return Err(Failure::unsupported(format!(
                "a run cannot draw with the {semantic} of a harnessed stage"
            )));
        }
        let varyings = pixel.map_or(&[][..], |it| &it.interface.inputs);
        let rows = varyings
            .iter()
            .map(|it| (it.semantic.as_str(), it.semantic_index, it.components.into()));
        // What has no position is not rasterised.
        let indices = if table.has("SV_Position") { &made.indices[..] } else { &[] };
        let vertices =
            table.pick([("SV_Position", 0, 4)].into_iter().chain(rows), indices.iter().copied())?;

        let (feeder, attributes) = feeder(varyings);
        let list = Draw {
            topology: [Topology::Points, Topology::Lines, Topology::Triangles]
                [made.corners.clamp(1, 3) as usize - 1],
            vertex_count: indices.len() as u32,
            stride: attributes.iter().map(|it| 4 * it.channels).sum(),
            attributes,
            ..draw.clone()
        };
        self.draw(&list, &bytes_of(&vertices), &feeder, pixel, outputs)
    }

    /// The draw's whole primitives, after the vertex shader.
    fn assemble<'a>(
        &self,
        draw: &Draw,
        stage @ (_, harness): Harnessed<'a>,
        outputs: &mut Outputs,
    ) -> Result<Assembled<'a>, Failure> {
        let corners = draw.topology.corners();
        let primitives = draw.vertex_count / corners;
        Ok(Assembled {
            harness,
            written: self.shade_vertices(draw, stage, primitives * corners, outputs)?,
            records: Records::OutputVertices,
            indices: (0..(primitives * corners) as usize).collect(),
            corners,
            ids: (0..primitives).collect(),
        })
    }

    /// Gives what the harness wrote for the first `count` vertices.
    pub(super) fn shade_vertices(
        &self,
        draw: &Draw,
        stage @ (_, harness): Harnessed<'_>,
        count: u32,
        outputs: &mut Outputs,
    ) -> Result<Words, Failure> {
        self.check_sizes(harness, count)?;
        let mut given =
            Words::from([(Records::Primitives, (0..count).flat_map(|id| [id, 0]).collect())]);
        if let Some(layout) = harness.buffer(Records::InputVertices) {
            given.insert(layout.records, fetch_vertices(self.setup, draw, layout, count)?);
        }
        self.dispatch_harness(stage, count, given, outputs)
    }

    pub(super) fn check_sizes(&self, harness: &Harness, units: u32) -> Result<(), Failure> {
        harness.buffers.iter().try_for_each(|buffer| {
            let size = u64::from(units) * u64::from(buffer.count) * u64::from(buffer.stride());
            self.queue.adapter.check_limit(
                &buffer.records.name(),
                "maxStorageBufferBindingSize",
                size,
            )
        })
    }

    /// Runs a harness on the `given` input buffers, and gives its output buffers. `outputs` has
    /// what the views hold, before and after.
    pub(super) fn dispatch_harness(
        &self,
        (shader, harness): Harnessed<'_>,
        units: u32,
        given: Words,
        outputs: &mut Outputs,
    ) -> Result<Words, Failure> {
        if units == 0 {
            return Ok(Words::new());
        }
        let (mut resources, mut written) = (Resources::new(self, outputs), Vec::new());
        for layout in &harness.buffers {
            let words = given.get(&layout.records).map_or(&[][..], Vec::as_slice);
            let units = if layout.is_output { units as usize } else { 1 };
            let buffer = resources.add_records(layout, words, units * layout.count as usize)?;
            written.extend(layout.is_output.then_some((layout.records, buffer)));
        }
        resources.dispatch(shader, shader.interface.harness_groups(units))?;
        let readback;
        (*outputs, readback) = resources.submit()?;
        Ok(written.into_iter().map(|(records, it)| (records, readback.words(it))).collect())
    }
}

/// A vertex stage that hands on a position and then `varyings`, with the attributes that it reads.
pub fn feeder(varyings: &[Varying]) -> (Shader, Vec<Attribute>) {
    let shapes = [(NumberKind::Float, 4)]
        .into_iter()
        .chain(varyings.iter().map(|it| (it.kind, it.components)));
    let (mut inputs, mut attributes, mut offset) = (Vec::new(), Vec::new(), 0);
    for (location, (kind, components)) in (0..).zip(shapes) {
        let (name, channels) = (format!("in{location}_"), u32::from(components));
        inputs.push(Varying {
            name: name.clone(),
            semantic: name.clone(),
            semantic_index: 0,
            location,
            kind,
            components,
            interpolation: Default::default(),
            sampling: Default::default(),
        });
        attributes.push(Attribute {
            name,
            format: DataFormat::new(Notation::Hex, 4),
            channels,
            offset,
        });
        offset += 4 * channels;
    }
    let wgsl = made_up::vertex_stage_passing(&inputs, varyings);
    let interface = Interface {
        stage: PipelineStage::Vertex,
        entry: made_up::ENTRY.to_owned(),
        inputs,
        ..Interface::default()
    };
    (Shader { wgsl, interface, views: Vec::new() }, attributes)
}
