//! A vertex or a pixel shader that runs without the other.

use super::draw::{Drawn, Output};
use super::geometry::{bytes_of, feeder};
use super::records::fetch_vertices;
use super::resources::Resources;
use crate::gpu::Failure;
use crate::gpu::device::Device;
use crate::gpu::device::layout::Layout;
use crate::gpu::protocol::Shader;
use crate::inputs::{Attribute, Bytes, Capture, Draw, Setup};
use crate::interface::{Harness, Records};

impl Device {
    /// WebGPU has no stream output, so a compute harness calls the shader for each vertex.
    pub(super) fn capture_vertices(
        &self,
        setup: &Setup,
        draw: &Draw,
        (vertex, harness): (&Shader, &Harness),
        resources: &mut Resources<'_>,
    ) -> Result<Drawn, Failure> {
        let count = draw.vertex_count;
        self.check_sizes(harness, count)?;
        let layout = harness.buffer(Records::InputVertices);
        let fetched = layout.map(|it| fetch_vertices(setup, draw, it, count)).transpose()?;
        let mut written = self.run_harness((vertex, harness), count, fetched, resources)?;
        let bytes = bytes_of(&written.remove(&Records::OutputVertices).unwrap_or_default());
        Ok(draw.capture(Capture::Vertices).map(|id| (id, Bytes(bytes))).into_iter().collect())
    }

    /// The attributes are the pixel shader's inputs, which a made-up vertex stage hands on.
    pub(super) fn draw_lone_pixel(
        &self,
        draw: &Draw,
        output: Output<'_>,
        layout: &Layout,
        groups: &[wgpu::BindGroup],
    ) -> Result<Drawn, Failure> {
        let varyings = output.pixel.map_or(&[][..], |it| &it.interface.inputs);
        let (feeder, slots) = feeder(varyings);
        let rows = varyings.iter().map(|it| (it.semantic.as_str(), it.semantic_index));
        let attributes =
            [("SV_Position", 0)].into_iter().chain(rows).zip(slots).map(|(row, slot)| {
                let given = draw.attribute(row.0, row.1).ok_or_else(|| {
                    Failure::failed(format!("VertexAttributes: {}{} is missing", row.0, row.1))
                })?;
                Ok(Attribute { name: slot.name, ..given.clone() })
            });
        let fed = Draw { attributes: attributes.collect::<Result<_, Failure>>()?, ..draw.clone() };
        self.draw(&fed, output.setup.vertex_bytes(draw), &feeder, output, layout, groups)
    }
}
