//! Folds arithmetic on constant scalars and vectors, and mends constant operands that WGSL rejects.

use smallvec::{SmallVec, smallvec};

use super::evaluate::evaluate;
use crate::ir::{Args, Builder, Function, Inst, Math, Op, Scalar, Type, Value};

pub type LaneBits = SmallVec<[u64; 4]>;

impl Function {
    /// The bits of each lane of a constant scalar or vector.
    pub fn const_lanes(&self, value: Value) -> Option<LaneBits> {
        let inst = &self[value];
        match (inst.op, inst.ty, &inst.args[..]) {
            (Op::Const(bits), ..) => Some(smallvec![bits]),
            (Op::Compose, Type::Vector(..), []) => Some(smallvec![0; inst.ty.lanes()]),
            (Op::Compose, Type::Vector(..), &[only]) => {
                Some(smallvec![self.const_bits(only)?; inst.ty.lanes()])
            }
            (Op::Compose, Type::Vector(..), parts) => {
                parts.iter().map(|&part| self.const_bits(part)).collect()
            }
            _ => None,
        }
    }

    /// The bits of a constant scalar, or of a constant vector whose lanes are equal.
    #[inline]
    pub fn splat_bits(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Const(bits) => Some(bits),
            Op::Compose => self.bits_of_each_lane(&self[value]),
            _ => None,
        }
    }

    fn bits_of_each_lane(&self, composed: &Inst) -> Option<u64> {
        let Type::Vector(..) = composed.ty else { return None };
        let Some((&first, others)) = composed.args.split_first() else { return Some(0) };
        let bits = self.const_bits(first)?;
        others.iter().all(|&other| self.const_bits(other) == Some(bits)).then_some(bits)
    }
}

impl Builder<'_> {
    /// A constant scalar or vector with `bits` in every lane.
    pub fn splat_constant(&mut self, ty: Type, bits: u64) -> Value {
        self.constant_lanes(ty.scalar().unwrap_or(Scalar::U32), &[bits; 4][..ty.lanes()])
    }

    pub fn constant_lanes(&mut self, scalar: Scalar, lanes: &[u64]) -> Value {
        let parts: Args = lanes.iter().map(|&bits| self.constant(scalar, bits)).collect();
        self.compose(&parts)
    }
}

#[inline]
pub fn fold(b: &mut Builder<'_>, math: Math, inst: &Inst) -> Option<Value> {
    if !b[inst.arg(0)].op.may_be_constant() {
        return None;
    }
    let mut scalars = [0; 4];
    for (bits, &arg) in scalars.iter_mut().zip(&inst.args) {
        match b[arg].op {
            Op::Const(given) if !matches!(math, Math::Dot | Math::All | Math::Any) => *bits = given,
            op if op.may_be_constant() => return fold_lanes(b, math, inst),
            _ => return None,
        }
    }
    let (from, to) = (b.ty(inst.arg(0)).scalar()?, inst.ty.scalar()?);
    Some(b.constant(to, evaluate(math, from, to, scalars)))
}

fn fold_lanes(b: &mut Builder<'_>, math: Math, inst: &Inst) -> Option<Value> {
    let is_constant = |part: Value| b.const_bits(part).is_some();
    if !inst
        .args
        .iter()
        .all(|&arg| is_constant(arg) || b[arg].args.iter().copied().all(is_constant))
    {
        return None;
    }
    let operands: SmallVec<[LaneBits; 4]> =
        inst.args.iter().map(|&arg| b.function.const_lanes(arg)).collect::<Option<_>>()?;
    let (from, to) = (b.ty(inst.arg(0)).scalar()?, inst.ty.scalar()?);
    let lane_count = operands.iter().map(|lanes| lanes.len()).max()?;
    let (each, combine) = match math {
        Math::Dot => (Math::FMul, Some(Math::FAdd)),
        Math::All => (Math::Bitcast, Some(Math::And)),
        Math::Any => (Math::Bitcast, Some(Math::Or)),
        _ => (math, None),
    };
    let results = (0..lane_count).map(|lane| {
        let mut args = [0; 4];
        for (arg, lanes) in args.iter_mut().zip(&operands) {
            *arg = lanes[lane.min(lanes.len() - 1)];
        }
        evaluate(each, from, to, args)
    });
    let results: LaneBits = match combine {
        Some(combine) => {
            smallvec![results.reduce(|x, y| evaluate(combine, to, to, [x, y, 0, 0]))?]
        }
        None => results.collect(),
    };
    inst.args.iter().for_each(|&arg| b.absorb(arg));
    Some(b.constant_lanes(to, &results))
}

/// Replaces a constant shift count or divisor by one that WGSL accepts and that gives the same result.
pub fn make_legal(b: &mut Builder<'_>, math: Math, inst: &Inst) -> Option<Value> {
    use Math::*;
    let is_shift = matches!(math, Shl | LShr | AShr);
    if !is_shift && !matches!(math, SDiv | SRem | UDivNonzero | URemNonzero | UDiv | URem) {
        return None;
    }
    let is_legal = |bits| {
        let width = inst.ty.scalar().map_or(0, Scalar::bits);
        if is_shift { bits < u64::from(width) } else { bits != 0 }
    };
    if !b[inst.arg(1)].op.may_be_constant() || b.const_bits(inst.arg(1)).is_some_and(is_legal) {
        return None;
    }
    let lanes = b.function.const_lanes(inst.arg(1))?;
    if matches!(math, UDiv | URem) {
        return lanes.iter().all(|&lane| lane == 0).then(|| b.splat_constant(inst.ty, u64::MAX));
    }
    let width = u64::from(inst.ty.scalar()?.bits());
    let legal: LaneBits =
        lanes.iter().map(|&lane| if is_shift { lane % width } else { lane.max(1) }).collect();
    if legal == lanes {
        return None;
    }
    let operand = b.constant_lanes(b.ty(inst.arg(1)).scalar()?, &legal);
    Some(b.emit(inst.op, inst.ty, &[inst.arg(0), operand]))
}
