//! Wave and quad operations, derivatives and barriers.

use super::{Outcome, call, gather, immediate, refuse, unknown};
use crate::dxil::DxOp;
use crate::ir::*;

const SYNC: u64 = 1;
const DEVICE: u64 = 2 | 4;
const GROUPSHARED: u64 = 8;

pub fn lower(b: &mut Builder<'_>, op: DxOp, inst: &Inst) -> Outcome {
    use DxOp::*;
    let chosen = |b: &Builder<'_>, at: usize, names: &[&'static str]| {
        let name = names.get(immediate(b, inst.arg(at))? as usize);
        name.map_or_else(|| refuse(format!("{op} has no such form")), |it| Ok(*it))
    };
    let (name, is_lane_wise) = match op {
        WaveIsFirstLane | WaveGetLaneIndex | WaveGetLaneCount | GetGroupWaveIndex
        | GetGroupWaveCount => {
            return Ok(call(b, op.name(), op.effect(), inst.ty, &[]));
        }
        DerivCoarseX => ("ddx_coarse", true),
        DerivCoarseY => ("ddy_coarse", true),
        DerivFineX => ("ddx_fine", true),
        DerivFineY => ("ddy_fine", true),
        WaveAnyTrue => ("WaveActiveAnyTrue", false),
        WaveAllTrue => ("WaveActiveAllTrue", false),
        WaveAllBitCount => ("WaveActiveCountBits", false),
        WavePrefixBitCount => ("WavePrefixCountBits", false),
        WaveMultiPrefixBitCount => ("WaveMultiPrefixCountBits", false),
        WaveActiveAllEqual | WaveReadLaneFirst => (op.name(), true),
        WaveActiveBallot | WaveMatch | WaveReadLaneAt | QuadReadLaneAt => (op.name(), false),
        WaveActiveOp => (
            chosen(
                b,
                1,
                &["WaveActiveSum", "WaveActiveProduct", "WaveActiveMin", "WaveActiveMax"],
            )?,
            true,
        ),
        WaveActiveBit => {
            (chosen(b, 1, &["WaveActiveBitAnd", "WaveActiveBitOr", "WaveActiveBitXor"])?, true)
        }
        WavePrefixOp => (chosen(b, 1, &["WavePrefixSum", "WavePrefixProduct"])?, true),
        QuadOp => {
            (chosen(b, 1, &["QuadReadAcrossX", "QuadReadAcrossY", "QuadReadAcrossDiagonal"])?, true)
        }
        QuadVote => (chosen(b, 1, &["QuadAny", "QuadAll"])?, false),
        WaveMultiPrefixOp => {
            let names = [
                "WaveMultiPrefixSum",
                "WaveMultiPrefixBitAnd",
                "WaveMultiPrefixBitOr",
                "WaveMultiPrefixBitXor",
                "WaveMultiPrefixProduct",
            ];
            (chosen(b, 5, &names)?, false)
        }
        _ => return unknown(op),
    };
    if inst.arg(0) == Value::ABSENT {
        return Ok(b.zero(inst.ty));
    }
    let is_signed =
        matches!(op, WaveActiveOp | WavePrefixOp) && b.const_bits(inst.arg(2)) == Some(0);
    let want = match Want::of(b.ty(inst.arg(0)).with_sign(is_signed)) {
        Want::Any => Want::Result,
        want => want,
    };
    let mut operands = vec![(inst.arg(0), want)];
    match op {
        WaveReadLaneAt | QuadReadLaneAt => {
            operands.push((b.or_zero(inst.arg(1), Type::U32), Want::Any))
        }
        WaveMultiPrefixOp | WaveMultiPrefixBitCount => {
            operands.push((gather(b, inst, 1, 4, Scalar::U32), Want::Any))
        }
        _ => {}
    }
    let intrinsic = if is_lane_wise { Intrinsic::LaneWise } else { Intrinsic::Function };
    Ok(b.intrinsic((name, intrinsic), op.effect(), inst.ty.with_sign(is_signed), &operands))
}

/// A mode that HLSL has no function for gets the next stronger one.
pub fn barrier(b: &mut Builder<'_>, op: DxOp, inst: &Inst) -> Outcome {
    if op != DxOp::Barrier {
        return Ok(call(b, "Barrier", Effect::Barrier, Type::Void, &inst.args));
    }
    let mode = immediate(b, inst.arg(0))?;
    let memory = match (mode & DEVICE != 0, mode & GROUPSHARED != 0) {
        (true, true) => "All",
        (true, false) => "Device",
        (false, _) => "Group",
    };
    let sync = if mode & SYNC != 0 { "WithGroupSync" } else { "" };
    Ok(call(b, &format!("{memory}MemoryBarrier{sync}"), Effect::Barrier, Type::Void, &[]))
}
