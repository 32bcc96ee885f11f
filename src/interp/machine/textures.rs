//! Textures and typed buffers, texel by texel.

use super::Machine;
use super::buffers::misfit;
use crate::dxil::{DxOp, ResourceKind, ResourceShape};
use crate::interp::code::Op;
use crate::interp::records::Deed;
use crate::interp::report::Outcome;
use crate::interp::resources::{Bound, Texel, Topology};

impl Machine<'_, '_> {
    pub(super) fn access_texels(
        &mut self,
        op: &Op,
        dx: DxOp,
        lane: usize,
        bound: Bound,
        shape: ResourceShape,
    ) -> Outcome {
        use DxOp as D;
        match dx {
            D::GetDimensions => {
                let dimensions = self.dimensions(bound, shape, self.word(op, 1, lane));
                self.put_words(op, lane, &dimensions);
            }
            D::Texture2DMSGetSamplePosition => {
                let (image, index) = (self.world.resources.image(bound), self.word(op, 1, lane));
                let position = image.map_or([0; 2], |it| it.sample_position(index));
                self.put_words(op, lane, &position.map(|it| (f32::from(it) / 16.0).to_bits()));
            }
            D::BufferLoad | D::TextureLoad => {
                let (mut texel, mut level) = (self.texel(op, 1, lane, shape), 0);
                if dx == D::TextureLoad {
                    (texel, level) = (self.texel(op, 2, lane, shape), self.word(op, 1, lane));
                    for (axis, at) in
                        texel.iter_mut().enumerate().take(Topology::of(shape.kind).axes)
                    {
                        *at = at.wrapping_add(self.word(op, 5 + axis, lane));
                    }
                }
                let start = self.locate(op, lane, "reads", bound, texel, level);
                let resources = &self.world.resources;
                let ([x, y, z, w], is_mapped) = (
                    resources.read_texel(bound, start),
                    resources.is_mapped(bound, start.unwrap_or(0)),
                );
                self.put_words(op, lane, &[x, y, z, w, is_mapped.into()]);
                if let Some(start) = start {
                    self.touch_view((op, lane), bound, start..start + 1, Deed::Read, false);
                }
            }
            D::BufferStore | D::TextureStore | D::TextureStoreSample => {
                let (texel, sample) = (self.texel(op, 1, lane, shape), self.word(op, 9, lane));
                let first = if dx == D::BufferStore { 3 } else { 4 };
                let is_signed = shape.element.is_some_and(|it| it.component.is_signed_integer());
                let value: Texel = [0, 1, 2, 3].map(|channel| {
                    let slot = op.arg(first + channel);
                    self.code.kind(slot).widen(self.bits(slot, lane), is_signed)
                });
                if let Some(start) = self.locate(op, lane, "writes", bound, texel, sample) {
                    let is_silent = !self.world.resources.write_texel(bound, start, value);
                    self.touch_view((op, lane), bound, start..start + 1, Deed::Write, is_silent);
                    self.world.run.writes += 1;
                }
            }
            D::AtomicBinOp | D::AtomicCompareExchange => {
                let texel = self.texel(op, if dx == D::AtomicBinOp { 2 } else { 1 }, lane, shape);
                self.put(op, 0, lane, 0);
                if let Some(start) = self.locate(op, lane, "updates", bound, texel, 0) {
                    self.update_resource(op, dx, lane, bound, start)?;
                }
            }
            _ => return Err(misfit(dx, shape)),
        }
        Ok(())
    }

    /// Column, row, and slice or layer, from the operands that start at `first`.
    fn texel(&self, op: &Op, first: usize, lane: usize, shape: ResourceShape) -> [u32; 3] {
        let Topology { axes, is_array, .. } = Topology::of(shape.kind);
        let given = |index: usize| self.word(op, first + index, lane);
        let mut texel = [0, 1, 2].map(|axis| if axis < axes { given(axis) } else { 0 });
        if is_array {
            texel[2] = given(axes);
        }
        texel
    }

    /// A texel's first byte; `None`, with a report, out of bounds.
    fn locate(
        &mut self,
        op: &Op,
        lane: usize,
        verb: &str,
        bound: Bound,
        texel: [u32; 3],
        level: u32,
    ) -> Option<u64> {
        let image = self.world.resources.image(bound)?;
        let (start, size) = (image.start_of_either(texel, level), image.size_of_either(level));
        if start.is_none() {
            let ([x, y, z], source) = (texel.map(u32::cast_signed), bound.handle.source);
            self.out_of_bounds(op, lane, || match size {
                [0, 0, 0] => format!("{verb} level or sample {level} of {source}, which lacks it"),
                [width, 1, 1] if y == 0 && z == 0 => {
                    format!("{verb} texel {x} of {source}, which has {width}")
                }
                [width, height, 1] if z == 0 => {
                    format!("{verb} texel ({x}, {y}) of {source}, which is {width} by {height}")
                }
                [width, height, depth] => format!(
                    "{verb} texel ({x}, {y}, {z}) of {source}, which is {width} by {height} by {depth}"
                ),
            });
        }
        start
    }

    fn dimensions(&self, bound: Bound, shape: ResourceShape, level: u32) -> [u32; 4] {
        let Some(image) = self.world.resources.image(bound) else { return [0; 4] };
        let ([width, height, depth], levels) = match shape.kind.is_multisampled() {
            true => (image.size_of_either(0), image.samples),
            false => (image.size(level), image.level_count()),
        };
        match shape.kind {
            ResourceKind::Texture1DArray => [width, depth, 0, levels],
            ResourceKind::TextureCubeArray => [width, height, depth / 6, levels],
            _ => [width, height, depth, levels],
        }
    }
}
