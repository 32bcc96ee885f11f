//! One draw, in the state that the offload suite sets on Direct3D 12: no culling, front faces
//! counter-clockwise, no blending, and a depth test that passes what is nearer.

use wgpu::{TextureUsages, VertexFormat as V};

use super::transfer::Image;
use crate::gpu::Failure;
use crate::gpu::device::Device;
use crate::gpu::device::formats::texture_format;
use crate::gpu::device::layout::Layout;
use crate::gpu::device::trial::{DEPTH_FORMAT, begin_drawing, depth_state};
use crate::gpu::protocol::Shader;
use crate::inputs::{Attribute, BufferId, Bytes, Capture, Draw, Extent, Notation, Setup, Topology};
use crate::interface::{NumberKind, Varying};

/// The end of a pipeline.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    pub pixel: Option<&'a Shader>,
    pub setup: &'a Setup,
}

/// The formats of the colour targets, by location.
pub type Colours<'a> = &'a [Option<wgpu::TextureFormat>];

/// The bytes of what a draw drew into.
pub type Drawn = Vec<(BufferId, Bytes)>;

impl Device {
    pub(super) fn draw(
        &self,
        draw: &Draw,
        vertices: &[u8],
        vertex: &Shader,
        output: Output<'_>,
        layout: &Layout,
        groups: &[wgpu::BindGroup],
    ) -> Result<Drawn, Failure> {
        let pipeline =
            |colours: Colours| self.draw_pipeline(draw, (vertex, output.pixel), layout, colours);
        self.render(output, groups, pipeline, |pass| {
            if !vertex.interface.inputs.is_empty() {
                // Direct3D reads zeros past the end, where wgpu refuses the draw.
                let size = u64::from(draw.vertex_count.max(1)) * u64::from(draw.stride);
                self.check_limit("the vertex buffer", "maxBufferSize", size)?;
                let buffer = self.upload(vertices, size as usize, wgpu::BufferUsages::VERTEX);
                pass.set_vertex_buffer(0, buffer.slice(..));
            }
            pass.draw(0..draw.vertex_count, 0..1);
            Ok(())
        })
    }

    /// One pass, with the pipeline that is made for its colour formats.
    pub(super) fn render(
        &self,
        Output { pixel, setup }: Output<'_>,
        groups: &[wgpu::BindGroup],
        pipeline: impl FnOnce(Colours) -> Result<wgpu::RenderPipeline, Failure>,
        record: impl FnOnce(&mut wgpu::RenderPass<'_>) -> Result<(), Failure>,
    ) -> Result<Drawn, Failure> {
        let one_pixel = Extent { width: 1, height: 1, depth: 1, mip_levels: 1 };
        let extent = setup.target_extent().unwrap_or(one_pixel);
        let attachment = |name, format| {
            let image = Image { name, format, extent, is_volume: false };
            self.create_texture(&image, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC)
        };
        let depth = attachment("the depth target", DEPTH_FORMAT)?;
        let (mut colours, mut kept) = (Vec::new(), Vec::new());
        for (capture, id) in setup.attachments() {
            let buffer = &setup.buffers[id.0];
            match (capture, buffer.format.view_format(buffer.channels)) {
                (Capture::Target(index), Some(format)) => {
                    let texture = attachment(&buffer.name, texture_format(format)?)?;
                    if pixel.is_some() {
                        colours.resize(colours.len().max(index as usize + 1), None);
                        colours[index as usize] = Some(texture.clone());
                    }
                    kept.push((id, texture));
                }
                _ => kept.push((id, depth.clone())),
            }
        }

        let formats: Vec<_> =
            colours.iter().map(|it| it.as_ref().map(wgpu::Texture::format)).collect();
        let pipeline = self.checked(|| pipeline(&formats))?;
        let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());
        let colours: Vec<_> = colours.iter().map(|it| it.as_ref().map(view)).collect();
        let mut encoder = self.encoder();
        let mut pass =
            begin_drawing(&mut encoder, &colours, Some(&view(&depth)), &pipeline, groups);
        record(&mut pass)?;
        drop(pass);
        self.submit(encoder)?;
        kept.into_iter().map(|(id, texture)| Ok((id, self.download_texture(&texture)?))).collect()
    }

    fn draw_pipeline(
        &self,
        draw: &Draw,
        (vertex, pixel): (&Shader, Option<&Shader>),
        layout: &Layout,
        colours: Colours,
    ) -> Result<wgpu::RenderPipeline, Failure> {
        let topology = match draw.topology {
            Topology::Points => wgpu::PrimitiveTopology::PointList,
            Topology::Lines => wgpu::PrimitiveTopology::LineList,
            Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
            Topology::Patches { .. } => {
                return Err(Failure::unsupported("wgpu cannot draw patches"));
            }
        };
        let attributes: Result<Vec<_>, _> =
            vertex.interface.inputs.iter().map(|it| attribute(draw, it)).collect();
        let attributes = attributes?;
        let buffer = (!attributes.is_empty()).then(|| wgpu::VertexBufferLayout {
            array_stride: draw.stride.into(),
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &attributes,
        });
        let targets = colour_targets(pixel, colours);
        let vertex_module = self.compile(&vertex.wgsl, &vertex.interface.entry)?;
        let pixel_module =
            pixel.map(|it| self.compile(&it.wgsl, &it.interface.entry)).transpose()?;
        self.checked(|| {
            Ok(self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: Some(&layout.pipeline),
                vertex: wgpu::VertexState {
                    module: &vertex_module,
                    entry_point: Some(&vertex.interface.entry),
                    compilation_options: Default::default(),
                    buffers: &[buffer],
                },
                primitive: wgpu::PrimitiveState {
                    topology,
                    front_face: wgpu::FrontFace::Ccw,
                    ..Default::default()
                },
                depth_stencil: Some(depth_state()),
                multisample: Default::default(),
                fragment: pixel.zip(pixel_module.as_ref()).map(|(shader, module)| {
                    wgpu::FragmentState {
                        module,
                        entry_point: Some(&shader.interface.entry),
                        compilation_options: Default::default(),
                        targets: &targets,
                    }
                }),
                multiview_mask: None,
                cache: None,
            }))
        })
    }
}

pub fn colour_targets(
    pixel: Option<&Shader>,
    colours: Colours,
) -> Vec<Option<wgpu::ColorTargetState>> {
    let target = |(location, format): (u32, &Option<wgpu::TextureFormat>)| {
        let is_written =
            pixel.is_some_and(|it| it.interface.outputs.iter().any(|it| it.location == location));
        let write_mask =
            if is_written { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() };
        Some(wgpu::ColorTargetState { format: (*format)?, blend: None, write_mask })
    };
    (0..).zip(colours).map(target).collect()
}

fn attribute(draw: &Draw, input: &Varying) -> Result<wgpu::VertexAttribute, Failure> {
    let given = draw.attribute(&input.semantic, input.semantic_index);
    let attribute = given.and_then(|given| {
        let format = vertex_format(given, input.kind)?;
        Some(wgpu::VertexAttribute {
            format,
            offset: given.offset.into(),
            shader_location: input.location,
        })
    });
    attribute.ok_or_else(|| {
        let (semantic, index, ty) = (&input.semantic, input.semantic_index, input.wgsl_type());
        Failure::unsupported(format!(
            "wgpu has no vertex format that reads {semantic}{index} as {ty}"
        ))
    })
}

/// Direct3D hands over 32 bits as they are, whatever the shader takes them for.
fn vertex_format(given: &Attribute, kind: NumberKind) -> Option<V> {
    let channels = given.channels as usize;
    let (formats, index): (&[V], _) = match (given.format.bytes, given.format.notation, kind) {
        (4, _, NumberKind::Float) => {
            (&[V::Float32, V::Float32x2, V::Float32x3, V::Float32x4], channels - 1)
        }
        (4, _, NumberKind::Sint) => {
            (&[V::Sint32, V::Sint32x2, V::Sint32x3, V::Sint32x4], channels - 1)
        }
        (4, _, NumberKind::Uint) => {
            (&[V::Uint32, V::Uint32x2, V::Uint32x3, V::Uint32x4], channels - 1)
        }
        _ if channels == 3 => return None,
        (2, Notation::Float, NumberKind::Float) => {
            (&[V::Float16, V::Float16x2, V::Float16x4], channels / 2)
        }
        (2, Notation::Signed, NumberKind::Sint) => {
            (&[V::Sint16, V::Sint16x2, V::Sint16x4], channels / 2)
        }
        (2, Notation::Unsigned, NumberKind::Uint) => {
            (&[V::Uint16, V::Uint16x2, V::Uint16x4], channels / 2)
        }
        _ => return None,
    };
    formats.get(index).copied()
}
