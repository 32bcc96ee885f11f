//! The operands of sampling and gathering.

use super::Machine;
use super::buffers::misfit;
use super::lanes::ACROSS;
use super::registers::MAX_LANES;
use crate::dxil::{DxOp, Effect};
use crate::interp::code::{Op, Slot};
use crate::interp::report::Outcome;
use crate::interp::resources::{Lookup, Sampling};
use crate::interp::{Kind, Mask};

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
        self.inherit_all(op);
        let (at, mut rest) = (Positions::of(dx), self.wave.active);
        while let Some(lane) = rest.first() {
            let alike = self.alike([op.arg(0), op.arg(1)], lane, rest);
            rest = rest - alike;
            let ((texture, shape), (sampler, _)) =
                (self.bound(op, 0, lane)?, self.bound(op, 1, lane)?);
            if !shape.kind.is_texture() {
                return Err(misfit(dx, shape));
            }
            let Some(sampling) = self.world.resources.sampling(texture, sampler) else {
                for lane in alike.lanes() {
                    self.bound(op, 0, lane).and(self.bound(op, 1, lane))?;
                    self.put_words(op, lane, &[0; 5]);
                }
                continue;
            };
            let mut texels = [[0; 4]; MAX_LANES];
            let unsettled = self.look_up(op, dx, &at, &sampling, alike, &mut texels);
            for (component, slot) in op.result.slots().take(4).enumerate() {
                let (kind, registers) = (self.code.kind(slot), &mut self.wave.registers);
                for lane in alike.lanes() {
                    let bits = texels[lane][component];
                    let is_raw = dx == DxOp::TextureGatherRaw;
                    registers.set(
                        slot,
                        lane,
                        if is_raw { bits & kind.all_ones() } else { kind.narrow(bits as u32) },
                    );
                }
            }
            op.result.slots().skip(4).for_each(|status| self.wave.registers.fill(status, alike, 1));
            // Without its neighbours, a lane has no derivatives to choose a level by.
            (0..4).for_each(|component| self.spoil(op, component, unsettled));
        }
        Ok(())
    }

    /// Gives the lanes that needed a neighbour that is not active.
    fn look_up(
        &self,
        op: &Op,
        dx: DxOp,
        at: &Positions,
        sampling: &Sampling,
        lanes: Mask,
        texels: &mut [[u64; 4]],
    ) -> Mask {
        use DxOp as D;
        let gathers = matches!(dx, D::TextureGather | D::TextureGatherCmp | D::TextureGatherRaw);
        let is_convergent = dx.effect() == Effect::Convergent;
        let level_matters = dx == D::CalculateLOD || sampling.depends_on_level();
        let (active, mut unsettled) = (self.wave.active, Mask::NONE);
        // A quad has one level, except on a cube, where it depends on each lane's face.
        let mut quad_level = None;
        let coordinates = [2, 3, 4, 5].map(|arg| self.floats(op, arg));
        let [reference, level, bias, clamp] = [at.reference, at.level, at.bias, at.clamp]
            .map(|arg| arg.map(|it| self.floats(op, it)));
        // A gather's offsets have six bits, and the others' four.
        let spare = if gathers { 26 } else { 28 };
        let offsets = [0, 1, 2].map(|axis| {
            let first = at.offset.filter(|_| axis < 2 || !gathers);
            self.wave.registers.row(first.map_or(Slot::ABSENT, |first| op.arg(first + axis)))
        });
        let error = self.world.settings.mip_level_error;
        for lane in lanes.lanes() {
            let float = |arg: usize| f64::from(self.float(op, arg, lane));
            let three = |first: usize| [0, 1, 2].map(|axis| float(first + axis));
            let given = |row: Option<Floats>| row.map_or(0.0, |it| f64::from(it.at(lane)));
            let offset =
                |axis: usize| i64::from((offsets[axis][lane] << spare).cast_signed() >> spare);
            let coordinate = |axis: usize| f64::from(coordinates[axis].at(lane));
            let lookup = Lookup {
                point: [coordinate(0), coordinate(1), coordinate(2), coordinate(3)],
                offset: [offset(0), offset(1), offset(2)],
                reference: reference.map(|it| it.at(lane)),
            };
            if dx == D::TextureGatherRaw {
                texels[lane] = sampling.gather_raw(&lookup);
                continue;
            }

            let level = if !level_matters {
                0.0
            } else if is_convergent {
                let corner = lane & !3;
                if !(Mask(0b111 << corner) - active).is_empty() {
                    unsettled |= Mask::lane(lane);
                }
                let change = |axis: usize, across| {
                    coordinates[axis].at(corner + across) - coordinates[axis].at(corner)
                };
                let changes = || ACROSS.map(|it| [0, 1, 2].map(|axis| change(axis, it).into()));
                let known = quad_level.filter(|&(quad, _)| quad == corner && !sampling.is_cube());
                quad_level
                    .insert(known.unwrap_or_else(|| (corner, sampling.level(&lookup, changes()))))
                    .1
                    + error
            } else if let Some(first) = at.gradients {
                sampling.level(&lookup, [three(first), three(first + 3)]) + error
            } else {
                given(level)
            };
            let (biased, least) = (level + given(bias), given(clamp));
            let texel = match dx {
                D::CalculateLOD => {
                    [(sampling.reported_level(level, self.word(op, 5, lane) != 0) as f32).to_bits();
                        4]
                }
                _ if gathers => {
                    sampling.gather(&lookup, at.channel.map_or(0, |it| self.word(op, it, lane)))
                }
                _ => sampling.sample(&lookup, biased, least),
            };
            texels[lane].iter_mut().zip(texel).for_each(|(bits, word)| *bits = word.into());
        }
        unsettled
    }

    fn floats(&self, op: &Op, arg: usize) -> Floats<'_> {
        Floats { kind: self.code.kind(op.arg(arg)), row: self.wave.registers.row(op.arg(arg)) }
    }
}

/// An operand in every lane.
#[derive(Clone, Copy)]
struct Floats<'r> {
    kind: Kind,
    row: &'r [u32],
}

impl Floats<'_> {
    #[inline(always)]
    fn at(self, lane: usize) -> f32 {
        f32::from_bits(self.kind.widen(self.row[lane].into(), false))
    }
}
