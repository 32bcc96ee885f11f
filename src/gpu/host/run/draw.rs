//! One draw, in the state that the offload suite sets on Direct3D 12: no culling, front faces
//! counter-clockwise, no blending, and a depth test that passes what is nearer.

use super::Job;
use super::resources::Resources;
use crate::gpu::Failure;
use crate::gpu::host::Shader;
use crate::gpu::host::encoder::ONE_TEXEL;
use crate::gpu::submission::{
    self, BufferUsage, Geometry, RenderState, Target, VertexAttribute, VertexLayout, Work,
};
use crate::interface::{NumberKind, Varying};
use crate::profile::Format;
use crate::run::{Buffer, Bytes, Capture, Comparison, Draw, Notation, Outputs, Topology};

/// What reaches the rasteriser, and the stages that make it.
pub struct Primitives<'a> {
    pub stages: &'a [&'a Shader],
    pub geometry: Geometry,
    pub topology: submission::Topology,
    pub work: Work,
}

impl Job<'_> {
    pub(super) fn draw(
        &self,
        draw: &Draw,
        vertices: &[u8],
        vertex: &Shader,
        pixel: Option<&Shader>,
        earlier: &Outputs,
    ) -> Result<Outputs, Failure> {
        let topology = match draw.topology {
            Topology::Points => submission::Topology::Points,
            Topology::Lines => submission::Topology::Lines,
            Topology::Triangles => submission::Topology::Triangles,
            _ => return Err(Failure::unsupported("WebGPU cannot draw patches")),
        };
        let mut resources = Resources::new(self, earlier);
        let attributes = vertex.interface.inputs.iter().map(|it| attribute(draw, it));
        let attributes = attributes.collect::<Result<Vec<_>, _>>()?;
        let (buffer, vertices) = if attributes.is_empty() {
            (None, None)
        } else {
            // Direct3D reads zeros past the end, where WebGPU refuses the draw.
            let size = u64::from(draw.vertex_count.max(1)) * u64::from(draw.stride);
            self.queue.adapter.check_limit("the vertex buffer", "maxBufferSize", size)?;
            let vertices = resources.encoder.buffer(vertices, size, BufferUsage::Vertex);
            (Some(VertexLayout { array_stride: draw.stride, attributes }), Some(vertices))
        };
        let primitives = Primitives {
            stages: &[vertex],
            geometry: Geometry::Vertex { module: vertex.module(), buffer },
            topology,
            work: Work::Draw { vertices, count: draw.vertex_count },
        };
        self.render(resources, primitives, pixel)
    }

    pub(super) fn render(
        &self,
        mut resources: Resources<'_>,
        Primitives { stages, geometry, topology, work }: Primitives,
        pixel: Option<&Shader>,
    ) -> Result<Outputs, Failure> {
        let (setup, attachments) = (self.setup, self.setup.attachments());
        if pixel.is_some_and(|it| it.interface.has_two_sources) {
            return Err(Failure::unsupported(
                "a run does not blend, so it cannot draw with two sources",
            ));
        }
        let mut targets = Vec::new();
        for &(capture, id) in &attachments {
            let outputs = pixel.map_or(&[][..], |it| &it.interface.outputs);
            if let Capture::Target(index) = capture
                && let Some(output) = outputs.iter().find(|it| it.location == index)
            {
                targets.resize(targets.len().max(index as usize + 1), None);
                targets[index as usize] = target(&setup.buffers[id.0], output, &mut resources);
            }
        }
        let bindings = resources.bind(&[stages, pixel.as_slice()].concat())?;
        let state = RenderState {
            geometry,
            topology,
            fragment: pixel.map(Shader::module),
            targets,
            depth_compare: Some(Comparison::Less),
            sample_count: 1,
        };
        let extent = setup.target_extent().unwrap_or(ONE_TEXEL);
        let (colours, depth) = resources.encoder.draw(state, bindings, extent, work)?;
        let downloads = attachments.iter().map(|&(capture, _)| {
            let texture = match capture {
                Capture::Target(index) => colours.get(index as usize).copied().flatten(),
                _ => depth,
            };
            texture.map(|it| resources.encoder.download(it)).transpose()
        });
        let downloads = downloads.collect::<Result<Vec<_>, _>>()?;
        let (outputs, readback) = resources.submit()?;
        let drawn = attachments.iter().zip(downloads).map(|(&(_, id), download)| {
            let texels = download.map(|it| it.texels(&readback)).unwrap_or_default();
            (id, widened(&texels, &setup.buffers[id.0]))
        });
        Ok(outputs.with_drawn(setup, drawn.collect()))
    }
}

/// Direct3D lets a target have more channels than its output, and WebGPU does not.
fn target(buffer: &Buffer, output: &Varying, resources: &mut Resources<'_>) -> Option<Target> {
    let mut format = buffer.format.view_format(buffer.channels)?;
    if format.channel_count() > output.components.into() {
        format =
            Format::with(format.encoding(), format.channel_bits()[0], output.components.into())?;
        resources.note(format!(
            "{} is drawn as {}, since WebGPU allows no channel that the shader does not write; \
             the others are 0",
            buffer.name,
            format.name()
        ));
    }
    Some(Target { format, has_two_sources: false })
}

/// The bytes of `target`, with zeros for the channels that `texels` lack.
fn widened(texels: &[u8], target: &Buffer) -> Bytes {
    let (mut bytes, wide) = (vec![0; target.size()], target.element_size() as usize);
    let narrow = texels.len() / (bytes.len() / wide);
    for (to, from) in bytes.chunks_mut(wide).zip(texels.chunks(narrow.max(1))) {
        to[..narrow].copy_from_slice(from);
    }
    Bytes(bytes)
}

/// Direct3D hands over 32 bits as they are, whatever the shader takes them for.
fn attribute(draw: &Draw, input: &Varying) -> Result<VertexAttribute, Failure> {
    let given = draw.attribute(&input.semantic, input.semantic_index).filter(|given| {
        let is_same_kind = matches!(
            (given.format.notation, input.kind),
            (Notation::Float, NumberKind::Float)
                | (Notation::Signed, NumberKind::Sint)
                | (Notation::Unsigned, NumberKind::Uint)
        );
        given.format.bytes == 4 || given.format.bytes == 2 && given.channels != 3 && is_same_kind
    });
    let given = given.ok_or_else(|| {
        let (semantic, index, ty) = (&input.semantic, input.semantic_index, input.wgsl_type());
        Failure::unsupported(format!(
            "WebGPU has no vertex format that reads {semantic}{index} as {ty}"
        ))
    })?;
    Ok(VertexAttribute {
        kind: input.kind,
        bits: given.format.bits(),
        channels: given.channels,
        offset: given.offset,
        shader_location: input.location,
    })
}
