//! The operands of sampling and gathering.

use super::Machine;
use super::buffers::misfit;
use super::lanes::ACROSS;
use crate::dxil::{DxOp, Effect};
use crate::interp::Mask;
use crate::interp::code::Op;
use crate::interp::report::Outcome;
use crate::interp::resources::Lookup;

/// Where an op has each optional operand.
struct Positions {
    offset: Option<usize>,
    reference: Option<usize>,
    bias: Option<usize>,
    level: Option<usize>,
    gradients: Option<usize>,
    clamp: Option<usize>,
    channel: Option<usize>,
}

impl Positions {
    fn of(dx: DxOp) -> Self {
        let find = |name: &str| dx.operands().iter().position(|it| *it == name);
        Self {
            offset: find("offset0"),
            reference: find("compare_value"),
            bias: find("bias"),
            level: find("lod"),
            gradients: find("ddx0"),
            clamp: find("clamp"),
            channel: find("channel"),
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn sample(&mut self, op: &Op, dx: DxOp) -> Outcome {
        use DxOp as D;
        self.inherit_all(op);
        let (at, active) = (Positions::of(dx), self.wave.active);
        let gathers = matches!(dx, D::TextureGather | D::TextureGatherCmp | D::TextureGatherRaw);
        let mut unsettled = Mask::NONE;
        for lane in active.lanes() {
            let ((texture, shape), (sampler, _)) =
                (self.bound(op, 0, lane)?, self.bound(op, 1, lane)?);
            if !shape.kind.is_texture() {
                return Err(misfit(dx, shape));
            }
            let Some(sampling) = self.world.resources.sampling(texture, sampler) else {
                self.put_words(op, lane, &[0; 5]);
                continue;
            };
            let float = |arg: usize| f64::from(self.float(op, arg, lane));
            let three = |first: usize| [0, 1, 2].map(|axis| float(first + axis));
            // A gather's offsets have six bits, and the others' four.
            let spare = if gathers { 26 } else { 28 };
            let offset = |axis: usize| match at.offset {
                Some(first) if axis < 2 || !gathers => {
                    i64::from((self.word(op, first + axis, lane) << spare).cast_signed() >> spare)
                }
                _ => 0,
            };
            let lookup = Lookup {
                point: [0, 1, 2, 3].map(|axis| float(2 + axis)),
                offset: [0, 1, 2].map(offset),
                reference: at.reference.map(|arg| self.float(op, arg, lane)),
            };
            if dx == D::TextureGatherRaw {
                let texels = sampling.gather_raw(&lookup);
                (0..).zip(texels).for_each(|(index, bits)| self.put(op, index, lane, bits));
                self.put(op, 4, lane, 1);
                continue;
            }

            let level = if dx.effect() == Effect::Convergent {
                let corner = lane & !3;
                let matters = dx == D::CalculateLOD || sampling.depends_on_level();
                if matters && !(0..3).all(|neighbour| active.has(corner + neighbour)) {
                    unsettled |= Mask::lane(lane);
                }
                let change = |arg, across| {
                    self.float(op, arg, corner + across) - self.float(op, arg, corner)
                };
                sampling
                    .level(&lookup, ACROSS.map(|it| [2, 3, 4].map(|arg| change(arg, it).into())))
            } else if let Some(first) = at.gradients {
                sampling.level(&lookup, [three(first), three(first + 3)])
            } else {
                at.level.map_or(0.0, float)
            };
            let (biased, least) = (level + at.bias.map_or(0.0, float), at.clamp.map_or(0.0, float));
            let [x, y, z, w] = match dx {
                D::CalculateLOD => {
                    [(sampling.reported_level(level, self.word(op, 5, lane) != 0) as f32).to_bits();
                        4]
                }
                _ if gathers => {
                    sampling.gather(&lookup, at.channel.map_or(0, |it| self.word(op, it, lane)))
                }
                _ => sampling.sample(&lookup, biased, least),
            };
            self.put_words(op, lane, &[x, y, z, w, 1]);
        }
        // Without its neighbours, a lane has no derivatives to choose a level by.
        (0..4).for_each(|component| self.spoil(op, component, unsettled));
        Ok(())
    }
}
