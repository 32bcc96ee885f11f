//! A draw with stages that WGSL lacks: harnesses run in turn, and what the last makes is then drawn.

use std::collections::BTreeMap;

use super::draw::{Drawn, Output};
use super::records::{Table, fetch_vertices, strips_to_list};
use super::resources::Resources;
use crate::gpu::Failure;
use crate::gpu::device::bind::Bound;
use crate::gpu::device::layout::Layout;
use crate::gpu::device::trial::dispatch;
use crate::gpu::device::{Device, made_up};
use crate::gpu::protocol::Shader;
use crate::inputs::{Attribute, DataFormat, Draw, Notation, Setup, Topology};
use crate::interface::{
    BindingKind, Contents, Harness, Interface, NumberKind, PipelineStage, Records, Varying,
};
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

impl Device {
    pub(super) fn draw_chain(
        &self,
        draw: &Draw,
        chain: Chain<'_>,
        output: Output<'_>,
        resources: &mut Resources<'_>,
    ) -> Result<Drawn, Failure> {
        let mut made = self.shade_vertices(output.setup, draw, chain.vertex, resources)?;
        if let Some(stages) = chain.patches {
            made = self.tessellate(&made, stages, resources)?;
        }
        if let Some(stage @ (_, harness)) = chain.geometry {
            let count = made.ids.len() as u32;
            self.check_sizes(harness, count)?;
            let written =
                self.dispatch_harness(stage, count, made.inputs_for(harness)?, resources)?;
            let (corners, records) = (harness.corners, Records::Stream(0));
            let emitted = written.get(&Records::Emitted).map_or(&[][..], Vec::as_slice);
            let indices = strips_to_list(emitted, corners);
            made = Assembled { harness, written, records, indices, corners, ids: Vec::new() };
        }

        let table = made.vertices();
        let reads_id = output
            .pixel
            .is_some_and(|it| it.interface.features().any(|it| it == Feature::PrimitiveIndex));
        let has_own_id = chain.geometry.is_none() || table.has("SV_PrimitiveID");
        let undrawn = UNDRAWN_OUTPUTS.into_iter().find(|semantic| table.has(semantic));
        if let Some(semantic) = undrawn.or((reads_id && has_own_id).then_some("SV_PrimitiveID")) {
            return Err(Failure::unsupported(format!(
                "a run cannot draw with the {semantic} of a harnessed stage"
            )));
        }
        let varyings = output.pixel.map_or(&[][..], |it| &it.interface.inputs);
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
        let (layout, groups) =
            self.bind_stage(output.pixel.unwrap_or(&feeder), &BTreeMap::new(), resources)?;
        self.draw(&list, &bytes_of(&vertices), &feeder, output, &layout, &groups)
    }

    fn shade_vertices<'a>(
        &self,
        setup: &Setup,
        draw: &Draw,
        stage @ (_, harness): Harnessed<'a>,
        resources: &mut Resources<'_>,
    ) -> Result<Assembled<'a>, Failure> {
        let corners = match draw.topology {
            Topology::Points => 1,
            Topology::Lines => 2,
            Topology::Triangles => 3,
            Topology::Patches { control_points } => control_points,
        };
        let primitives = draw.vertex_count / corners;
        let count = primitives * corners;
        self.check_sizes(harness, count)?;
        let fetched =
            harness.buffer(Records::InputVertices).map(|it| fetch_vertices(setup, draw, it, count));
        Ok(Assembled {
            harness,
            written: self.run_harness(stage, count, fetched.transpose()?, resources)?,
            records: Records::OutputVertices,
            indices: (0..count as usize).collect(),
            corners,
            ids: (0..primitives).collect(),
        })
    }

    pub(super) fn check_sizes(&self, harness: &Harness, units: u32) -> Result<(), Failure> {
        harness.buffers.iter().try_for_each(|buffer| {
            let size = u64::from(units) * u64::from(buffer.count) * u64::from(buffer.stride());
            self.check_limit(&buffer.records.name(), "maxStorageBufferBindingSize", size)
        })
    }

    /// Gives what the harness wrote for `units` vertices or primitives, numbered in order.
    pub(super) fn run_harness(
        &self,
        stage: Harnessed<'_>,
        units: u32,
        inputs: Option<Vec<u32>>,
        resources: &mut Resources<'_>,
    ) -> Result<Words, Failure> {
        let mut given = Words::from([(Records::InputVertices, inputs.unwrap_or_default())]);
        given.insert(Records::Primitives, (0..units).flat_map(|id| [id, 0]).collect());
        self.dispatch_harness(stage, units, given, resources)
    }

    /// Runs a harness on the `given` input buffers, and gives its output buffers.
    pub(super) fn dispatch_harness(
        &self,
        (shader, harness): Harnessed<'_>,
        units: u32,
        given: Words,
        resources: &mut Resources<'_>,
    ) -> Result<Words, Failure> {
        if units == 0 {
            return Ok(Words::new());
        }
        let buffers = harness.buffers.iter().map(|buffer| {
            let words = given.get(&buffer.records).map_or(&[][..], Vec::as_slice);
            let units = if buffer.is_output { units as usize } else { 1 };
            let size = units * buffer.count as usize * buffer.stride() as usize;
            let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
            (buffer.records, self.upload(&bytes_of(words), size, usage))
        });
        let buffers: BTreeMap<_, _> = buffers.collect();
        let (layout, groups) = self.bind_stage(shader, &buffers, resources)?;
        let (pipeline, mut encoder) = (self.compute_pipeline(shader, &layout)?, self.encoder());
        dispatch(&mut encoder, &pipeline, &groups, shader.interface.harness_groups(units));
        self.submit(encoder)?;
        let written = harness.buffers.iter().filter(|it| it.is_output).map(|it| {
            let buffer = &buffers[&it.records];
            let bytes = self.download(buffer, buffer.size() as usize)?;
            Ok((it.records, bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()))
        });
        written.collect()
    }

    fn bind_stage(
        &self,
        shader: &Shader,
        buffers: &BTreeMap<Records, wgpu::Buffer>,
        resources: &mut Resources<'_>,
    ) -> Result<(Layout, Vec<wgpu::BindGroup>), Failure> {
        let layout = self.layout(&[&shader.interface], &resources.unfilterable()?)?;
        let groups = self.bind_groups(&layout, |binding, element| match binding.kind {
            BindingKind::Storage { contents: Contents::Records(records), .. } => {
                Ok(buffers.get(&records).cloned().map(Bound::Buffer))
            }
            _ => resources.get(binding, element, layout.entries[&binding.slot].filters),
        })?;
        Ok((layout, groups))
    }
}

pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().copied().flat_map(u32::to_le_bytes).collect()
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
    (Shader { wgsl, interface }, attributes)
}
