//! A draw with a geometry shader: two harnesses run in turn, and what they emit is then drawn.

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

type Words = BTreeMap<Records, Vec<u32>>;

/// What only the rasteriser would act on, and the stage that feeds it here does not pass on.
const UNDRAWN_OUTPUTS: [&str; 4] =
    ["SV_ClipDistance", "SV_CullDistance", "SV_RenderTargetArrayIndex", "SV_ViewportArrayIndex"];

impl Device {
    pub(super) fn draw_through_geometry(
        &self,
        setup: &Setup,
        draw: &Draw,
        [(vertex, first), (geometry, second)]: [(&Shader, &Harness); 2],
        output: Output<'_>,
        resources: &mut Resources<'_>,
    ) -> Result<Drawn, Failure> {
        let corners = match draw.topology {
            Topology::Points => 1,
            Topology::Lines => 2,
            Topology::Triangles => 3,
            Topology::Patches { control_points } => control_points,
        };
        let wanted = second.buffer(Records::InputVertices);
        if let Some(count) = wanted.map(|it| it.count).filter(|&count| count != corners) {
            return Err(Failure::failed(format!(
                "the geometry shader takes {count} vertices, and the Topology gives {corners}"
            )));
        }
        let primitives = draw.vertex_count / corners;
        let vertex_count = primitives * corners;
        self.check_sizes(first, vertex_count)?;
        self.check_sizes(second, primitives)?;

        let fetched = first
            .buffer(Records::InputVertices)
            .map(|it| fetch_vertices(setup, draw, it, vertex_count));
        let shaded =
            self.run_harness((vertex, first), vertex_count, fetched.transpose()?, resources)?;
        let shaded = Table::of(first, &shaded, Records::OutputVertices);
        let inputs = wanted.map(|it| shaded.pick(it.rows(), 0..vertex_count as usize));
        let made =
            self.run_harness((geometry, second), primitives, inputs.transpose()?, resources)?;

        let stream = Table::of(second, &made, Records::Stream(0));
        let reads_id = output
            .pixel
            .is_some_and(|it| it.interface.features().any(|it| it == Feature::PrimitiveIndex));
        let mut undrawn = UNDRAWN_OUTPUTS.into_iter().chain(reads_id.then_some("SV_PrimitiveID"));
        if let Some(semantic) = undrawn.find(|semantic| stream.has(semantic)) {
            return Err(Failure::unsupported(format!(
                "a run cannot draw with a geometry shader's {semantic}"
            )));
        }
        let varyings = output.pixel.map_or(&[][..], |it| &it.interface.inputs);
        let slots =
            strips_to_list(made.get(&Records::Emitted).map_or(&[], Vec::as_slice), second.corners);
        let rows = varyings
            .iter()
            .map(|it| (it.semantic.as_str(), it.semantic_index, it.components.into()));
        // A stream without a position is not rasterised.
        let slots = if stream.has("SV_Position") { slots } else { Vec::new() };
        let vertices =
            stream.pick([("SV_Position", 0, 4)].into_iter().chain(rows), slots.iter().copied())?;

        let (feeder, attributes) = feeder(varyings);
        let list = Draw {
            topology: [Topology::Points, Topology::Lines, Topology::Triangles]
                [second.corners.clamp(1, 3) as usize - 1],
            vertex_count: slots.len() as u32,
            stride: attributes.iter().map(|it| 4 * it.channels).sum(),
            attributes,
            ..draw.clone()
        };
        let (layout, groups) =
            self.bind_stage(output.pixel.unwrap_or(&feeder), &BTreeMap::new(), resources)?;
        self.draw(&list, &bytes_of(&vertices), &feeder, output, &layout, &groups)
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
        (shader, harness): (&Shader, &Harness),
        units: u32,
        inputs: Option<Vec<u32>>,
        resources: &mut Resources<'_>,
    ) -> Result<Words, Failure> {
        if units == 0 {
            return Ok(Words::new());
        }
        let ids: Vec<_> = (0..units).flat_map(|id| [id, 0]).collect();
        let buffers = harness.buffers.iter().map(|buffer| {
            let words = match buffer.records {
                Records::Primitives => &ids[..],
                Records::InputVertices => inputs.as_deref().unwrap_or_default(),
                _ => &[],
            };
            let size = units as usize * buffer.count as usize * buffer.stride() as usize;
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
