//! Runs a pixel shader on the quads that primitives touch, and merges its outputs.
//!
//! The state is that of every run: no culling, no blending, and a depth test that passes what is
//! nearer. A wave holds quads of one primitive, from one small tile.

use super::frame::{Band, Frame};
use super::parts::parts_in_a_round;
use super::raster::{Layout, Primitive, Weights};
use super::runner::{Runner, Watch};
use crate::dxil::{DxOp, Interpolation, SystemValue};
use crate::interp::code::Code;
use crate::interp::machine::{Place, Ports, Wave};
use crate::interp::{Invocation, Mask, Report};
use crate::pipeline::{Cell, Mesh, Table};

/// A multiple of the height of every tile.
const BAND_ROWS: u32 = 16;
/// How many primitives are set up at once.
const BATCH: usize = 16_384;

const DEPTHS: [SystemValue; 3] =
    [SystemValue::Depth, SystemValue::DepthLessEqual, SystemValue::DepthGreaterEqual];

/// One of a wave's pixels.
#[derive(Clone, Copy)]
struct Fragment {
    pixel: [u32; 2],
    weights: Weights,
}

struct Batch<'b, 'm> {
    /// Each with its `SV_PrimitiveID`.
    primitives: &'b [(u32, Primitive<'m>)],
    size: [u32; 2],
    /// The one pixel whose tile is drawn.
    only: Option<[u32; 2]>,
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

    #[inline(always)]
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

impl<'a> Runner<'a> {
    pub(super) fn rasterise(&mut self, code: Option<&Code<'a>>, mesh: &Mesh) -> Result<(), Report> {
        let mut shading = code.map(|code| self.shading(code, mesh)).transpose()?;
        // On a target of zeros, a discard looks like a black pixel.
        let clear = if self.world.settings.system_value_shift == 0 { 0 } else { 0x3e };
        let mut frame = Frame::new(self.setup, shading.as_ref().map(|it| &it.outputs), clear);
        let (layout, size) = (Layout::of(&mesh.vertices), frame.size);
        let is_pure = code.is_some_and(|it| !it.writes_resources);
        // Unless the shader writes to resources, one pixel's trace depends on no other wave.
        let only = match (&self.watch, self.world.focus.as_deref()) {
            (_, Some(&[first @ Invocation::Pixel(pixel), ref rest @ ..]))
                if rest.iter().all(|&it| it == first) =>
            {
                Some(pixel)
            }
            (&Watch::Wave { invocation: Invocation::Pixel(pixel), .. }, _) if is_pure => {
                Some(pixel)
            }
            _ => None,
        };
        // A band could race with what an earlier stage wrote, and could not be taken back.
        let is_first_to_write = self.world.records.as_ref().is_some_and(|it| !it.has_views());
        let splits = is_pure && only.is_none() && is_first_to_write && self.can_fork();

        for first in (0..mesh.primitives.len()).step_by(BATCH) {
            let indices = (first..mesh.primitives.len()).take(BATCH);
            let set_up =
                |index| Some((mesh.ids[index], Primitive::new(mesh, &layout, index, size)?));
            let primitives: Vec<_> = indices.filter_map(set_up).collect();
            let batch = Batch { primitives: &primitives, size, only };
            match code.filter(|_| splits) {
                Some(code) => self.draw_at_once(code, mesh, &batch, frame.bands(BAND_ROWS))?,
                None => {
                    for mut whole in frame.bands(size[1]) {
                        self.draw_band(shading.as_mut(), &batch, &mut whole)?;
                    }
                }
            }
        }
        let outputs = std::mem::take(&mut self.world.run.outputs);
        self.world.run.outputs = outputs.with_drawn(self.setup, frame.into_buffers(self.setup));
        Ok(())
    }

    /// On all cores.
    fn draw_at_once(
        &mut self,
        code: &Code<'a>,
        mesh: &Mesh,
        batch: &Batch,
        mut bands: Vec<Band>,
    ) -> Result<(), Report> {
        while !bands.is_empty() {
            let round = bands.drain(..bands.len().min(parts_in_a_round())).collect();
            let parts = self.run_parts(round, |part, mut band| {
                // Reads alone cannot race.
                part.world.records = None;
                let mut shading = part.shading(code, mesh)?;
                part.draw_band(Some(&mut shading), batch, &mut band)
            });
            for part in parts {
                self.join_reader(part?);
            }
        }
        Ok(())
    }

    fn draw_band(
        &mut self,
        mut shading: Option<&mut Shading<'_, 'a>>,
        batch: &Batch,
        band: &mut Band,
    ) -> Result<(), Report> {
        let quads = shading.as_ref().map_or(1, |it| it.wave.size() as u32 / 4);
        let tile = [2 << quads.ilog2().div_ceil(2), 2 << (quads.ilog2() / 2)];
        let within = [0..batch.size[0], band.rows.clone()];
        let mut fragments = Vec::new();
        for (id, primitive) in batch.primitives {
            let [columns, rows] = [0, 1].map(|axis| {
                let bounds = batch.only.map_or(primitive.bounds[axis].clone(), |it| {
                    it[axis]..it[axis].saturating_add(1)
                });
                let (start, end) =
                    (bounds.start.max(within[axis].start), bounds.end.min(within[axis].end));
                if start < end { start / tile[axis]..end.div_ceil(tile[axis]) } else { 0..0 }
            });
            if let Some(Shading { code, .. }) = shading.as_deref().filter(|_| !rows.is_empty()) {
                self.world
                    .check_clock()
                    .map_err(|it| Report::general(code.stage(), it.code, it.message))?;
            }
            for at in self.world.in_order(columns.len() * rows.len()) {
                let corner = [
                    (columns.start + (at % columns.len()) as u32) * tile[0],
                    (rows.start + (at / columns.len()) as u32) * tile[1],
                ];
                if at % columns.len() == 0 {
                    self.world.show_progress(corner[1] as usize, batch.size[1] as usize);
                }
                let covered = find_fragments(primitive, corner, tile, batch.size, &mut fragments);
                match &mut shading {
                    Some(shading) => {
                        self.shade(shading, primitive, *id, &fragments, covered, band)?
                    }
                    None => {
                        for Fragment { pixel, weights } in covered.lanes().map(|it| fragments[it]) {
                            if band.is_nearer(pixel, weights.z as f32) {
                                band.set_depth(pixel, weights.z as f32);
                                self.world.run.writes += 1;
                            }
                        }
                    }
                }
            }
        }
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
        frame: &mut Band,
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
fn find_fragments(
    primitive: &Primitive,
    corner: [u32; 2],
    tile: [u32; 2],
    size: [u32; 2],
    fragments: &mut Vec<Fragment>,
) -> Mask {
    let mut covered = Mask::NONE;
    fragments.clear();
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
    covered
}
