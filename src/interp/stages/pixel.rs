//! Runs a pixel shader on the quads that primitives touch, and merges its outputs.
//!
//! The state is that of every run: no culling, no blending, and a depth test that passes what is
//! nearer. A wave holds quads of one primitive, from one small tile.

use super::raster::{Layout, Primitive, Weights};
use super::runner::{Runner, Watch};
use crate::dxil::{DxOp, Interpolation, SystemValue};
use crate::interp::code::Code;
use crate::interp::machine::{Place, Ports, Wave};
use crate::interp::resources::encode;
use crate::interp::{Invocation, Mask, Report};
use crate::pipeline::Cell;
use crate::pipeline::Mesh;
use crate::pipeline::Table;
use crate::profile::Format;
use crate::run::{BufferId, Bytes, Capture, Setup};

const DEPTHS: [SystemValue; 3] =
    [SystemValue::Depth, SystemValue::DepthLessEqual, SystemValue::DepthGreaterEqual];

struct Target {
    id: BufferId,
    format: Format,
    bytes: Vec<u8>,
    /// The places in an output record of its channels.
    offsets: Vec<usize>,
}

struct Frame {
    size: [u32; 2],
    depths: Vec<f32>,
    targets: Vec<Target>,
}

/// One of a wave's pixels.
#[derive(Clone, Copy)]
struct Fragment {
    pixel: [u32; 2],
    weights: Weights,
}

/// What stays the same for a whole draw.
struct Shading<'s, 'a> {
    code: &'s Code<'a>,
    wave: Wave,
    inputs: Table,
    links: Vec<Option<usize>>,
    outputs: Table,
    depth_offset: Option<usize>,
    coverage_offset: Option<usize>,
}

struct Quads<'q, 'm> {
    primitive: &'q Primitive<'m>,
    primitive_id: u32,
    fragments: &'q [Fragment],
    covered: Mask,
    inputs: &'q Table,
    links: &'q [Option<usize>],
    outputs: &'q mut Table,
}

fn centre(pixel: [u32; 2]) -> [f64; 2] {
    pixel.map(|it| f64::from(it) + 0.5)
}

impl Ports for Quads<'_, '_> {
    fn system_value(&self, op: DxOp, _: usize, lane: usize) -> Option<u32> {
        match op {
            DxOp::Coverage => Some(self.covered.has(lane).into()),
            DxOp::PrimitiveID => Some(self.primitive_id),
            DxOp::InnerCoverage => Some(0),
            _ => None,
        }
    }

    fn input(&self, cell: Cell, place: Place, lane: usize) -> Option<u32> {
        use Interpolation as I;
        let (element, link) =
            (&self.inputs.elements[cell.element], self.links[self.inputs.offset(cell)]);
        let Fragment { pixel, mut weights } = self.fragments[lane];
        let [mut x, mut y] = centre(pixel);
        if let Place::Offset([right, down]) = place {
            (x, y) = (x + right, y + down);
            weights = self.primitive.weights([x, y]);
        }
        let is_linear = matches!(
            element.interpolation,
            I::NoPerspective | I::NoPerspectiveCentroid | I::NoPerspectiveSample
        );
        let blend = if is_linear { weights.linear } else { weights.perspective };
        let component =
            |values: &[f64]| Some((*values.get(cell.column).unwrap_or(&0.0) as f32).to_bits());
        match (element.system_value, link, place) {
            (_, Some(offset), Place::Corner(at)) => {
                Some(self.primitive.corners.get(at as usize)?[offset])
            }
            (Some(SystemValue::Position), ..) => component(&[x, y, weights.z, weights.w]),
            (Some(SystemValue::Barycentrics), ..) => component(&blend),
            (Some(SystemValue::IsFrontFace), ..) => {
                Some(if self.primitive.is_front { !0 } else { 0 })
            }
            (Some(SystemValue::PrimitiveId), None, _) => Some(self.primitive_id),
            (Some(SystemValue::Coverage), ..) => Some(self.covered.has(lane).into()),
            (_, None, _) => Some(0),
            (_, Some(offset), _)
                if element.interpolation == I::Constant || !element.component.is_float() =>
            {
                Some(self.primitive.corners[0][offset])
            }
            (_, Some(offset), _) => Some(self.primitive.blend(blend, offset).to_bits()),
        }
    }

    fn output(&mut self, cell: Cell, lane: usize, word: u32) {
        self.outputs.set(lane, cell, word);
    }
}

impl Frame {
    fn new(setup: &Setup, outputs: Option<&Table>) -> Self {
        let size = setup.target_extent().map_or([1, 1], |it| [it.width, it.height]);
        let count = size[0] as usize * size[1] as usize;
        let targets = setup.attachments().into_iter().filter_map(|(capture, id)| {
            let (Capture::Target(index), buffer) = (capture, &setup.buffers[id.0]) else {
                return None;
            };
            let format = buffer.format.view_format(buffer.channels)?;
            let offsets = outputs.map_or(Vec::new(), |table| {
                let is_wanted = |cell: &Cell| {
                    let element = &table.elements[cell.element];
                    element.system_value == Some(SystemValue::Target)
                        && element.semantic_indices.get(cell.row) == Some(&index)
                };
                table.cells().into_iter().filter(is_wanted).map(|cell| table.offset(cell)).collect()
            });
            Some(Target { id, format, bytes: vec![0; count * format.bytes() as usize], offsets })
        });
        Self { size, depths: vec![1.0; count], targets: targets.collect() }
    }

    fn index(&self, [x, y]: [u32; 2]) -> usize {
        y as usize * self.size[0] as usize + x as usize
    }

    fn is_nearer(&self, pixel: [u32; 2], depth: f32) -> bool {
        depth.clamp(0.0, 1.0) < self.depths[self.index(pixel)]
    }

    fn set_depth(&mut self, pixel: [u32; 2], depth: f32) {
        let index = self.index(pixel);
        self.depths[index] = depth.clamp(0.0, 1.0);
    }

    fn set_colours(&mut self, pixel: [u32; 2], outputs: &[u32]) {
        let index = self.index(pixel);
        for target in self.targets.iter_mut().filter(|it| !it.offsets.is_empty()) {
            let size = target.format.bytes() as usize;
            let texel = [0, 1, 2, 3].map(|it| target.offsets.get(it).map_or(0, |&at| outputs[at]));
            encode(target.format, texel, &mut target.bytes[index * size..][..size]);
        }
    }

    fn into_buffers(self, setup: &Setup) -> Vec<(BufferId, Bytes)> {
        let depth = setup.attachments().into_iter().find(|it| it.0 == Capture::Depth);
        let depth =
            depth.map(|(_, id)| (id, self.depths.iter().flat_map(|it| it.to_le_bytes()).collect()));
        let buffers = self.targets.into_iter().map(|it| (it.id, it.bytes)).chain(depth);
        let sized = |(id, mut bytes): (BufferId, Vec<u8>)| {
            bytes.resize(setup.buffers[id.0].size(), 0);
            (id, Bytes(bytes))
        };
        buffers.map(sized).collect()
    }
}

impl<'a> Runner<'a> {
    pub(super) fn rasterise(&mut self, code: Option<&Code<'a>>, mesh: &Mesh) -> Result<(), Report> {
        let mut shading = code.map(|code| self.shading(code, mesh)).transpose()?;
        let mut frame = Frame::new(self.setup, shading.as_ref().map(|it| &it.outputs));
        let layout = Layout::of(&mesh.vertices);
        let quads = shading.as_ref().map_or(1, |it| it.wave.size() as u32 / 4);
        let tile = [2 << quads.ilog2().div_ceil(2), 2 << (quads.ilog2() / 2)];
        // Unless the shader writes to resources, one pixel's trace depends on no other wave.
        let only = match self.watch {
            Watch::Wave { invocation: Invocation::Pixel(pixel), .. } => Some(pixel),
            _ => None,
        };
        let only = only.filter(|_| code.is_some_and(|it| !it.writes_resources));

        for index in 0..mesh.primitives.len() {
            if let Some(code) = code {
                self.world
                    .check_clock()
                    .map_err(|it| Report::general(code.stage(), it.code, it.message))?;
            }
            let Some(primitive) = Primitive::new(mesh, &layout, index, frame.size) else {
                continue;
            };
            let [columns, rows] = [0, 1].map(|axis| {
                let bounds = only.map_or(primitive.bounds[axis].clone(), |it| {
                    it[axis]..it[axis].saturating_add(1)
                });
                bounds.start / tile[axis]..bounds.end.div_ceil(tile[axis])
            });
            for at in self.world.in_order(columns.len() * rows.len()) {
                let corner = [
                    (columns.start + (at % columns.len()) as u32) * tile[0],
                    (rows.start + (at / columns.len()) as u32) * tile[1],
                ];
                let (fragments, covered) = fragments_of(&primitive, corner, tile, frame.size);
                match &mut shading {
                    Some(shading) => self.shade(
                        shading,
                        &primitive,
                        mesh.ids[index],
                        &fragments,
                        covered,
                        &mut frame,
                    )?,
                    None => {
                        for Fragment { pixel, weights } in covered.lanes().map(|it| fragments[it]) {
                            if frame.is_nearer(pixel, weights.z as f32) {
                                frame.set_depth(pixel, weights.z as f32);
                                self.world.run.writes += 1;
                            }
                        }
                    }
                }
            }
        }
        let outputs = std::mem::take(&mut self.world.run.outputs);
        self.world.run.outputs = outputs.with_drawn(self.setup, frame.into_buffers(self.setup));
        Ok(())
    }

    fn shading<'s>(&mut self, code: &'s Code<'a>, mesh: &Mesh) -> Result<Shading<'s, 'a>, Report> {
        let extent = self.setup.target_extent().map_or([1; 3], |it| [it.width, it.height, 1]);
        let (wave, signatures) = (self.wave(code, extent)?, &code.shader.entry.signatures);
        let inputs = Table::new(code.stage(), &signatures.input, 0)?;
        let outputs = Table::new(code.stage(), &signatures.output, wave.size())?;
        let offset_of = |value| outputs.offsets_of(value).first().copied();
        Ok(Shading {
            code,
            wave,
            links: inputs.links_to(&mesh.vertices),
            inputs,
            depth_offset: DEPTHS.into_iter().find_map(offset_of),
            coverage_offset: offset_of(SystemValue::Coverage),
            outputs,
        })
    }

    fn shade(
        &mut self,
        shading: &mut Shading<'_, 'a>,
        primitive: &Primitive,
        primitive_id: u32,
        fragments: &[Fragment],
        covered: Mask,
        frame: &mut Frame,
    ) -> Result<(), Report> {
        let Shading { code, wave, inputs, links, outputs, depth_offset, coverage_offset } = shading;
        let is_forced_early = code.shader.entry.early_depth_stencil;
        let is_early = is_forced_early || !code.writes_resources && depth_offset.is_none();
        let live = covered.filter(|it| {
            !is_early || frame.is_nearer(fragments[it].pixel, fragments[it].weights.z as f32)
        });
        if live.is_empty() {
            return Ok(());
        }
        wave.start(code, 0, fragments.iter().map(|it| Invocation::Pixel(it.pixel)));
        wave.helpers = Mask::below(fragments.len()) - live;
        outputs.words.fill(0);
        self.complete(
            code,
            wave,
            &mut Quads { primitive, primitive_id, fragments, covered, inputs, links, outputs },
        )?;

        let mut shown = Mask::NONE;
        for lane in live.lanes() {
            let (Fragment { pixel, weights }, record) = (fragments[lane], outputs.record(lane));
            let written =
                depth_offset.filter(|_| !is_forced_early).map(|it| f32::from_bits(record[it]));
            let depth = written.unwrap_or(weights.z as f32);
            let is_kept =
                !wave.helpers.has(lane) && coverage_offset.is_none_or(|it| record[it] & 1 == 1);
            if !frame.is_nearer(pixel, depth) {
                continue;
            }
            if is_kept || is_forced_early {
                frame.set_depth(pixel, depth);
            }
            if is_kept {
                frame.set_colours(pixel, record);
                shown |= Mask::lane(lane);
            }
        }
        self.world.run.writes += u64::from(shown.count());
        self.collect(wave, live, shown);
        Ok(())
    }
}

/// The quads of a tile that a primitive touches, and which of their pixels it covers.
fn fragments_of(
    primitive: &Primitive,
    corner: [u32; 2],
    tile: [u32; 2],
    size: [u32; 2],
) -> (Vec<Fragment>, Mask) {
    let (mut fragments, mut covered) = (Vec::new(), Mask::NONE);
    for y in (corner[1]..size[1]).take(tile[1] as usize).step_by(2) {
        for x in (corner[0]..size[0]).take(tile[0] as usize).step_by(2) {
            let pixels = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]];
            let is_covered =
                |[x, y]: [u32; 2]| x < size[0] && y < size[1] && primitive.covers([x, y]);
            let quad = Mask::below(4).filter(|it| is_covered(pixels[it]));
            if !quad.is_empty() {
                covered |= Mask(quad.0 << fragments.len());
                fragments.extend(
                    pixels
                        .map(|pixel| Fragment { pixel, weights: primitive.weights(centre(pixel)) }),
                );
            }
        }
    }
    (fragments, covered)
}
