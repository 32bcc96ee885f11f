//! A vertex or a pixel shader that runs without the other.

use super::Job;
use super::geometry::{Harnessed, feeder};
use super::resources::bytes_of;
use crate::gpu::Failure;
use crate::gpu::host::Shader;
use crate::inputs::{Attribute, Bytes, Capture, Draw, Outputs};
use crate::interface::Records;

impl Job<'_> {
    /// WebGPU has no stream output, so a compute harness calls the shader for each vertex.
    pub(super) fn capture_vertices(
        &self,
        draw: &Draw,
        vertex: Harnessed<'_>,
    ) -> Result<Outputs, Failure> {
        let mut outputs = Outputs::default();
        let mut written = self.shade_vertices(draw, vertex, draw.vertex_count, &mut outputs)?;
        let bytes = bytes_of(&written.remove(&Records::OutputVertices).unwrap_or_default());
        let captured = draw.capture(Capture::Vertices).map(|id| (id, Bytes(bytes)));
        Ok(outputs.with_drawn(self.setup, captured.into_iter().collect()))
    }

    /// The attributes are the pixel shader's inputs, which a made-up vertex stage hands on.
    pub(super) fn draw_lone_pixel(&self, draw: &Draw, pixel: &Shader) -> Result<Outputs, Failure> {
        let varyings = &pixel.interface.inputs;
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
        self.draw(&fed, self.setup.vertex_bytes(draw), &feeder, Some(pixel), &Outputs::default())
    }
}
