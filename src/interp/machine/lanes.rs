//! Ops that look at other lanes: of the wave, or of the quad.

use super::Machine;
use crate::dxil::DxOp;
use crate::interp::Mask;
use crate::interp::code::{Op, Scope, Slot};
use crate::interp::math::{self, Kernel};

/// The lane of a quad that is across x, and the one across y.
pub const ACROSS: [usize; 2] = [1, 2];

impl Machine<'_, '_> {
    /// Helpers take part only on request, or where no other lane does, so that their loops end.
    fn voters(&self) -> Mask {
        let others = self.wave.active - self.wave.helpers;
        let are_included = self.code.shader.entry.waves_include_helper_lanes;
        if are_included || others.is_empty() { self.wave.active } else { others }
    }

    /// The lanes that four operands name.
    fn mask_operand(&self, op: &Op, lane: usize) -> Mask {
        Mask((1..=4).rev().fold(0, |mask, arg| mask << 32 | u128::from(self.word(op, arg, lane))))
    }

    fn put_mask(&mut self, op: &Op, lane: usize, mask: Mask) {
        self.put_words(op, lane, &[0, 32, 64, 96].map(|shift| (mask.0 >> shift) as u32));
    }

    /// Makes a component undefined in all lanes if `source` is so in one of `voters`.
    fn inherit_from_all(&mut self, op: &Op, component: usize, source: Slot, voters: Mask) {
        let (lanes, origin) = self.wave.registers.undefined_among([source], voters);
        if component < op.result.len {
            let undefined = if lanes.is_empty() { Mask::NONE } else { Mask::ALL };
            let result = op.result.slot(component);
            self.wave.registers.mark(result, self.wave.active, undefined, origin.or(Some(op.id)));
        }
    }

    pub(super) fn scan(&mut self, op: &Op, kernel: &Kernel, identity: u64, scope: Scope) {
        let voters = self.voters();
        for (component, source) in op.span(0).slots().enumerate() {
            let total = |this: &Self, lanes: Mask| {
                let values = lanes.lanes().map(|lane| this.bits(source, lane));
                values.reduce(|total, value| math::apply(kernel, total, value)).unwrap_or(identity)
            };
            let whole = total(self, voters);
            for lane in self.wave.active.lanes() {
                let below = voters & Mask::below(lane);
                let value = match scope {
                    Scope::Wave => whole,
                    Scope::Prefix => total(self, below),
                    Scope::MaskedPrefix => total(self, below & self.mask_operand(op, lane)),
                };
                self.put(op, component, lane, value);
            }
            self.inherit_from_all(op, component, source, voters);
        }
    }

    pub(super) fn wave_op(&mut self, op: &Op, dx: DxOp) {
        use DxOp as D;
        let (voters, value) = (self.voters(), op.span(0));
        let first = voters.first().unwrap_or(0);
        let holds = voters.filter(|lane| self.bits(op.arg(0), lane) != 0);
        match dx {
            D::WaveReadLaneFirst => return self.read_lanes(op, |_, _| first),
            D::WaveReadLaneAt => {
                return self.read_lanes(op, |this, it| this.word(op, 1, it) as usize);
            }
            D::WaveActiveAllEqual => return self.all_equal(op, voters, first),
            _ => {}
        }
        for lane in self.wave.active.lanes() {
            let below = holds & Mask::below(lane);
            let result = match dx {
                D::WaveIsFirstLane => (lane == first).into(),
                D::WaveGetLaneIndex => lane as u128,
                D::WaveGetLaneCount => self.wave.size() as u128,
                D::WaveAnyTrue => (!holds.is_empty()).into(),
                D::WaveAllTrue => (holds == voters).into(),
                D::WaveAllBitCount => holds.count().into(),
                D::WavePrefixBitCount => below.count().into(),
                D::WaveMultiPrefixBitCount => (below & self.mask_operand(op, lane)).count().into(),
                D::WaveMatch => {
                    let matches =
                        |other| value.slots().all(|it| self.bits(it, other) == self.bits(it, lane));
                    voters.filter(matches).0
                }
                _ => holds.0,
            };
            self.put_mask(op, lane, Mask(result));
        }
        (0..op.result.len).for_each(|it| self.inherit_from_all(op, it, op.arg(0), voters));
    }

    fn all_equal(&mut self, op: &Op, voters: Mask, first: usize) {
        for (component, source) in op.span(0).slots().enumerate() {
            let real = self.code.number(self.code.kind(source)).real();
            let is_equal = voters.lanes().all(|lane| {
                let (a, b) = (self.bits(source, lane), self.bits(source, first));
                real.map_or(a == b, |real| real.read(a) == real.read(b))
            });
            self.wave
                .active
                .lanes()
                .for_each(|lane| self.put(op, component, lane, is_equal.into()));
            self.inherit_from_all(op, component, source, voters);
        }
    }

    /// Gives each lane the first operand as another lane has it.
    fn read_lanes(&mut self, op: &Op, other: impl Fn(&Self, usize) -> usize) {
        let active = self.wave.active;
        for (component, source) in op.span(0).slots().enumerate() {
            let readable = active - self.wave.registers.undefined(source);
            for lane in active.lanes() {
                let other = other(self, lane);
                self.put(op, component, lane, self.bits(source, other % self.wave.size()));
                if !readable.has(other) {
                    self.spoil(op, component, Mask::lane(lane));
                }
            }
        }
    }

    pub(super) fn quad_op(&mut self, op: &Op, dx: DxOp) {
        use DxOp as D;
        match dx {
            D::QuadOp => {
                self.read_lanes(op, |this, it| it ^ (this.word(op, 1, it) as usize % 3 + 1))
            }
            D::QuadReadLaneAt => {
                self.read_lanes(op, |this, it| it & !3 | this.word(op, 1, it) as usize & 3);
            }
            D::QuadVote => {
                let active = self.wave.active;
                let holds = active.filter(|lane| self.bits(op.arg(0), lane) != 0);
                for lane in active.lanes() {
                    let quad = Mask(0xf << (lane & !3)) & active;
                    let wants_all = self.word(op, 1, lane) == 1;
                    let agrees =
                        if wants_all { quad - holds } else { quad & holds }.is_empty() == wants_all;
                    self.put(op, 0, lane, agrees.into());
                }
                self.inherit_all(op);
                let in_partial_quads =
                    active.filter(|lane| !(Mask(0xf << (lane & !3)) - active).is_empty());
                if !in_partial_quads.is_empty() {
                    self.spoil(op, 0, in_partial_quads);
                }
            }
            _ => {
                let across = ACROSS[usize::from(matches!(dx, D::DerivCoarseY | D::DerivFineY))];
                let is_coarse = matches!(dx, D::DerivCoarseX | D::DerivCoarseY)
                    && !self.world.settings.has_fine_derivatives;
                self.derive(op, across, if is_coarse { 3 } else { across });
            }
        }
    }

    /// Clearing the bits of `to_start` in a lane's index gives the lane that is subtracted.
    fn derive(&mut self, op: &Op, across: usize, to_start: usize) {
        for (component, source) in op.span(0).slots().enumerate() {
            let Some(real) = self.code.number(self.code.kind(source)).real() else { return };
            let readable = self.wave.active - self.wave.registers.undefined(source);
            for lane in self.wave.active.lanes() {
                let (start, end) = (lane & !to_start, lane & !to_start | across);
                let change =
                    real.read(self.bits(source, end)) - real.read(self.bits(source, start));
                self.put(op, component, lane, real.write(change));
                if !readable.has(start) || !readable.has(end) {
                    self.spoil(op, component, Mask::lane(lane));
                }
            }
        }
    }
}
