//! Wave and quad ops, as WGSL's subgroup built-ins.
//!
//! Needs: the stage set, and discards lowered. Leaves: no emulated type in a call of a built-in.

mod exchange;
mod reduce;

use super::discard::is_helper_lane;
use super::stage::in_entry_block;
use crate::dxil::{DxOp, Family, Stage};
use crate::finding::Code;
use crate::interface::PipelineStage;
use crate::ir::*;
use crate::profile::{Dialect, Feature};
use crate::wgsl::Context;
use crate::wgsl::library::Library;
use exchange::{exchange, words_of};
use reduce::Reduction;

/// One bit for each lane.
const MASK: Type = Type::Vector(Scalar::U32, 4);
const MAX_LANES: u64 = 128;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let is_wave_op = |inst: &Inst| matches!(inst.op, Op::Dx(op) if matches!(op.family(), Family::Wave | Family::Quad));
    if !module.holds(&[Family::Wave, Family::Quad].map(Kind::Dx), is_wave_op) {
        return;
    }
    let mut folds = reduce::Folds::default();
    module.rewrite_if(is_wave_op, |b, inst| {
        let Op::Dx(op) = inst.op else { return None };
        cx.require(Feature::Subgroups, b.site(), "a wave operation");
        if cx.interface.stage == PipelineStage::Vertex {
            cx.require(Feature::VertexSubgroups, b.site(), "a wave operation in a vertex shader");
            if op == DxOp::WaveGetLaneCount {
                let message = "a vertex shader cannot read the wave's size in WGSL";
                return Some(cx.refuse(b, inst, Code::NoSystemValue, message));
            }
        }
        let counts_helpers = cx.entry.waves_include_helper_lanes;
        if counts_helpers && meets_helpers(cx, op) {
            let message = "WGSL cannot ask that helper lanes take part in this wave operation";
            cx.report(b, Code::HelperLanes, message);
        }
        let is_masked = !counts_helpers && meets_helpers(cx, op) && op != DxOp::WaveReadLaneAt;
        let is_helper = is_masked.then(|| is_helper_lane(b, cx));
        let built = Wave { b, cx, is_helper, folds: &mut folds }.build(op, inst);
        Some(built.filter(|&value| b.ty(value).matches(inst.ty)).unwrap_or_else(|| {
            let message = format!("{op} does not take these operands");
            cx.refuse(b, inst, Code::MalformedInstruction, message)
        }))
    });
    if cx.options.dialect() == Dialect::Standard {
        module.enable(Extension::Subgroups);
    }
}

/// Whether what replaces `op`, with a result of type `ty`, reads the lane's index.
pub fn needs_lane_index(cx: &Context<'_>, op: DxOp, ty: Type) -> bool {
    match op {
        DxOp::WaveGetLaneIndex | DxOp::WaveMultiPrefixOp | DxOp::WaveMultiPrefixBitCount => true,
        DxOp::WavePrefixOp => ty.scalar().is_some_and(|scalar| reduce::needs_loop(cx, scalar)),
        _ => false,
    }
}

/// Whether the result depends on whether helper lanes take part.
fn meets_helpers(cx: &Context<'_>, op: DxOp) -> bool {
    cx.entry.stage == Stage::Pixel
        && op.family() == Family::Wave
        && op.effect() == Effect::Convergent
}

/// Builds one op.
struct Wave<'w, 'b, 'c> {
    b: &'w mut Builder<'b>,
    cx: &'w mut Context<'c>,
    /// Present where helper lanes must be left out.
    is_helper: Option<Value>,
    folds: &'w mut reduce::Folds,
}

impl Wave<'_, '_, '_> {
    /// `None` in a stage without thread groups.
    fn in_group(&mut self, built_in: BuiltInValue) -> Option<Value> {
        self.cx.interface.workgroup_size.map(|_| built_in.read(self.b, self.cx))
    }

    /// `None` for operands that DXIL does not allow.
    fn build(&mut self, op: DxOp, inst: &Inst) -> Option<Value> {
        let is_typed_by_operand = matches!(op, DxOp::WaveActiveAllEqual | DxOp::WaveMatch);
        let value =
            self.b.or_zero(inst.arg(0), if is_typed_by_operand { Type::U32 } else { inst.ty });
        let code = |at| self.b.const_bits(inst.arg(at));
        Some(match op {
            DxOp::WaveGetLaneIndex => self.lane_index(),
            DxOp::WaveGetLaneCount => BuiltInValue::LaneCount.read(self.b, self.cx),
            DxOp::GetGroupWaveIndex => self.in_group(BuiltInValue::WaveIndex)?,
            DxOp::GetGroupWaveCount => self.in_group(BuiltInValue::WaveCount)?,
            DxOp::WaveIsFirstLane => self.is_first_lane(),
            DxOp::WaveAnyTrue => {
                let condition = self.vote(inst.arg(0), false)?;
                self.call(BuiltIn::SubgroupAny, condition)
            }
            DxOp::WaveAllTrue => {
                let condition = self.vote(inst.arg(0), true)?;
                self.call(BuiltIn::SubgroupAll, condition)
            }
            DxOp::WaveActiveBallot => self.ballot(inst.arg(0))?,
            DxOp::WaveAllBitCount | DxOp::WavePrefixBitCount => {
                let condition = self.vote(inst.arg(0), false)?;
                let one_or_zero = self.b.convert(Math::UResize, Scalar::U32, condition);
                let is_prefix = op == DxOp::WavePrefixBitCount;
                self.call(
                    if is_prefix { BuiltIn::SubgroupExclusiveAdd } else { BuiltIn::SubgroupAdd },
                    one_or_zero,
                )
            }
            DxOp::WaveReadLaneFirst => self.read_first(value)?,
            DxOp::WaveReadLaneAt => {
                let lane = self.lane_operand(inst.arg(1), MAX_LANES)?;
                exchange(self.b, BuiltIn::SubgroupShuffle, value, lane)?
            }
            DxOp::WaveActiveAllEqual => self.all_equal(value)?,
            DxOp::WaveMatch => self.matching_lanes(value)?,
            DxOp::WaveActiveOp => self.reduce(Reduction::arithmetic(code(1)?, code(2)?)?, value)?,
            DxOp::WaveActiveBit => self.reduce(Reduction::bitwise(code(1)?)?, value)?,
            DxOp::WavePrefixOp => self.prefix(Reduction::arithmetic(code(1)?, 0)?, value)?,
            DxOp::WaveMultiPrefixOp => {
                let reduction = Reduction::multi_prefix(code(5)?)?;
                let lanes = self.named_lanes_below(inst)?;
                self.fold(reduction, value, lanes)?
            }
            DxOp::WaveMultiPrefixBitCount => {
                let masks = [self.ballot(inst.arg(0))?, self.named_lanes_below(inst)?];
                let counted = self.b.math(Math::And, &masks);
                self.b.call_library(Library::WaveCount, &[counted])
            }
            DxOp::QuadOp => {
                let swaps = [BuiltIn::QuadSwapX, BuiltIn::QuadSwapY, BuiltIn::QuadSwapDiagonal];
                exchange(self.b, *swaps.get(code(1)? as usize)?, value, Value::ABSENT)?
            }
            DxOp::QuadReadLaneAt => self.read_in_quad(value, inst.arg(1))?,
            DxOp::QuadVote => {
                let combine = *[Math::Or, Math::And].get(code(1)? as usize)?;
                let mut votes = self.operand(value, Scalar::Bool)?;
                for swap in [BuiltIn::QuadSwapX, BuiltIn::QuadSwapY] {
                    let other = exchange(self.b, swap, votes, Value::ABSENT)?;
                    votes = self.b.math(combine, &[votes, other]);
                }
                votes
            }
            _ => return None,
        })
    }

    fn call(&mut self, built_in: BuiltIn, value: Value) -> Value {
        self.b.built_in(built_in, self.b.ty(value), &[value])
    }

    fn operand(&mut self, value: Value, scalar: Scalar) -> Option<Value> {
        let value = self.b.or_zero(value, Type::Scalar(scalar));
        self.b.ty(value).matches(Type::Scalar(scalar)).then_some(value)
    }

    /// WGSL rejects a constant lane that no wave has.
    fn lane_operand(&mut self, lane: Value, count: u64) -> Option<Value> {
        let lane = self.operand(lane, Scalar::U32)?;
        Some(self.b.const_bits(lane).map_or(lane, |bits| self.b.u32((bits % count) as u32)))
    }

    fn lane_index(&mut self) -> Value {
        if self.cx.interface.stage != PipelineStage::Vertex {
            return BuiltInValue::LaneIndex.read(self.b, self.cx);
        }
        in_entry_block(self.b, |b| b.call_library(Library::WaveLaneIndex, &[]))
    }

    /// `condition`, but `neutral` in a helper lane.
    fn vote(&mut self, condition: Value, neutral: bool) -> Option<Value> {
        let condition = self.operand(condition, Scalar::Bool)?;
        Some(match self.is_helper {
            None => condition,
            Some(is_helper) if neutral => self.b.math(Math::Or, &[condition, is_helper]),
            Some(is_helper) => {
                let takes_part = self.b.math(Math::Not, &[is_helper]);
                self.b.math(Math::And, &[condition, takes_part])
            }
        })
    }

    fn ballot(&mut self, condition: Value) -> Option<Value> {
        let condition = self.vote(condition, false)?;
        Some(self.b.built_in(BuiltIn::SubgroupBallot, MASK, &[condition]))
    }

    fn active_lanes(&mut self) -> Option<Value> {
        let always = self.b.bool(true);
        self.ballot(always)
    }

    fn is_first_lane(&mut self) -> Value {
        let Some(is_helper) = self.is_helper else {
            return self.b.call_library(Library::WaveIsFirst, &[]);
        };
        let lanes = [self.lane_index(), self.b.call_library(Library::WaveLeader, &[is_helper])];
        self.b.math(Math::IEq, &lanes)
    }

    fn read_first(&mut self, value: Value) -> Option<Value> {
        let Some(is_helper) = self.is_helper else {
            return exchange(self.b, BuiltIn::SubgroupBroadcastFirst, value, Value::ABSENT);
        };
        let leader = self.b.call_library(Library::WaveLeader, &[is_helper]);
        exchange(self.b, BuiltIn::SubgroupShuffle, value, leader)
    }

    fn all_equal(&mut self, value: Value) -> Option<Value> {
        let value = match self.b.ty(value) {
            Type::BOOL => self.b.convert(Math::UResize, Scalar::U32, value),
            _ => value,
        };
        let first = self.read_first(value)?;
        let equals = if self.b.ty(value).is_float() { Math::FEq } else { Math::IEq };
        let is_equal = self.b.math(equals, &[value, first]);
        let condition = self.vote(is_equal, true)?;
        Some(self.call(BuiltIn::SubgroupAll, condition))
    }

    fn matching_lanes(&mut self, value: Value) -> Option<Value> {
        let words = words_of(self.b, value)?;
        let mut masks: Vec<_> =
            words.iter().map(|&word| self.b.call_library(Library::WaveMatch, &[word])).collect();
        if self.is_helper.is_some() {
            masks.push(self.active_lanes()?);
        }
        masks.into_iter().reduce(|all, mask| self.b.math(Math::And, &[all, mask]))
    }

    fn lanes_below(&mut self) -> Value {
        let lane = self.lane_index();
        self.b.call_library(Library::WaveLanesBelow, &[lane])
    }

    /// Those of the lanes below this one that a multi-prefix op's mask names.
    fn named_lanes_below(&mut self, inst: &Inst) -> Option<Value> {
        let words = (1..5).map(|at| self.operand(inst.arg(at), Scalar::U32));
        let words = words.collect::<Option<Args>>()?;
        let masks = [self.b.compose(&words), self.lanes_below()];
        Some(self.b.math(Math::And, &masks))
    }

    fn read_in_quad(&mut self, value: Value, lane: Value) -> Option<Value> {
        let lane = self.lane_operand(lane, 4)?;
        if self.b.const_bits(lane).is_some() {
            return exchange(self.b, BuiltIn::QuadBroadcast, value, lane);
        }
        let words = words_of(self.b, value)?;
        let read =
            words.iter().map(|&word| self.b.call_library(Library::WaveQuadRead, &[word, lane]));
        let read: Args = read.collect();
        exchange::from_words(self.b, self.b.ty(value).scalar()?, &read)
    }
}
