//! Moves results as another compiler might, and system values as another draw would.

use super::Machine;
use crate::bitcode::{BinaryOp, Flags, FunctionId, InstId, InstKind};
use crate::dxil::{DxOp, Stage, SystemValue, dx_call};
use crate::interp::code::Op;
use crate::interp::{Disturbance, Kind, Mask};

impl Machine<'_, '_> {
    /// After an op that these lanes ran.
    pub(super) fn disturb(&mut self, op: &Op, lanes: Mask, how: Disturbance) {
        for slot in op.result.slots() {
            let kind = self.code.kind(slot);
            if !kind.is_float() || !self.is_loose(op, how) {
                return;
            }
            for lane in lanes.lanes() {
                let bits = moved(kind, self.bits(slot, lane), how, op.id.index);
                self.wave.registers.set(slot, lane, bits);
            }
        }
    }

    /// After an op that may have read one.
    pub(super) fn shift_system_value(&mut self, op: &Op, dx: DxOp) {
        use SystemValue::*;
        let (shift, entry) = (self.world.settings.system_value_shift, self.code.shader.entry);
        let Some(slot) = op.result.slots().next() else { return };
        for lane in self.wave.active.lanes() {
            let meaning = match dx {
                DxOp::LoadInput => {
                    let element = entry.signatures.input.get(self.word(op, 0, lane) as usize);
                    element.and_then(|it| it.system_value)
                }
                DxOp::ViewID
                | DxOp::PrimitiveID
                | DxOp::StartVertexLocation
                | DxOp::StartInstanceLocation => Some(InstanceId),
                _ => None,
            };
            let old = self.bits(slot, lane);
            let new = match meaning {
                Some(InstanceId | PrimitiveId | RenderTargetArrayIndex | ViewportArrayIndex) => {
                    u64::from((old as u32).wrapping_add(shift))
                }
                Some(IsFrontFace) if shift % 2 == 1 => u64::from(old == 0),
                Some(Position) if entry.stage == Stage::Pixel && self.word(op, 2, lane) == 3 => {
                    (f32::from_bits(old as u32) * (1 + shift) as f32).to_bits().into()
                }
                _ => return,
            };
            self.wave.registers.set(slot, lane, new);
        }
    }

    /// Whether the compiler was free to compute it in another way.
    fn is_loose(&self, op: &Op, how: Disturbance) -> bool {
        use DxOp::*;
        let (module, id) = (self.code.shader.module, InstId(op.id.index));
        let Some(body) = &module[FunctionId(op.id.function)].body else { return false };
        let is_precise = || {
            module.metadata_kind("dx.precise").is_some_and(|it| body.attachment(id, it).is_some())
        };
        match (&body[id].kind, dx_call(module, &body[id].kind)) {
            (InstKind::Binary { op, flags, .. }, _) => {
                flags.contains(Flags::FAST) && (*op != BinaryOp::FRem || how == Disturbance::Finite)
            }
            (
                _,
                Some(Ok((FMad | Dot2 | Dot3 | Dot4 | Sqrt | Rsqrt | Exp | Log | Sin | Cos, _))),
            ) => !is_precise(),
            _ => false,
        }
    }
}

/// Equal values of one instruction move alike, so what is uniform stays so.
fn moved(kind: Kind, bits: u64, how: Disturbance, place: u32) -> u64 {
    // With none of the `inexact` bits set, a number is most likely exact in any order.
    let (fraction, inexact, most_steps) = match kind {
        Kind::Half => (10, 0x7, 2),
        Kind::Float => (23, 0x3ff, u64::MAX),
        _ => (52, 0xffff, u64::MAX),
    };
    let top = (1 << (kind.bits() - 1 - fraction)) - 1;
    let exponent = bits >> fraction & top;
    match how {
        Disturbance::Finite if exponent == top => (top >> 1) << fraction | 1 << (fraction - 2),
        Disturbance::Rounding(attempt)
            if (2..top - 1).contains(&exponent) && bits & inexact != 0 =>
        {
            // Attempts come in opposite pairs, so that a tie falls both ways.
            let (pair, is_opposite) = (u64::from(attempt / 2), attempt % 2 == 1);
            let seed = bits ^ u64::from(place) << 32 ^ pair << 56;
            let noise = (seed ^ seed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
            let steps = (1 + (noise >> 1 & 0xff) % (2 << pair.min(3))).min(most_steps);
            if (noise >> 23 == 1) == is_opposite { bits + steps } else { bits - steps }
        }
        _ => bits,
    }
}
