//! The range of an integer, read as unsigned, that arithmetic or a thread's id gives.

use super::Range;
use crate::dxil::DxOp;
use crate::ir::{Math, Scalar};

/// Direct3D's limit on each dimension of a dispatch.
const MAX_GROUPS: f64 = 65535.0;

/// `y` is `None` for an operation with one operand.
pub fn of_integer(math: Math, scalar: Scalar, x: Range, y: Option<Range>) -> Option<Range> {
    use Math::*;
    let (top, up_to) = (scalar.mask() as f64, |high| Range::new(0.0, high));
    let largest_signed = (top / 2.0).floor();
    let is_natural = |range: Range| range.high <= largest_signed;
    // What a shift multiplies or divides by, where its count is known.
    let factor = |y: Range| (y.low == y.high).then(|| (y.low % f64::from(scalar.bits())).exp2());
    let all_ones =
        |high: f64| (u64::MAX.checked_shr((high as u64).leading_zeros())).unwrap_or(0) as f64;
    let range = match (math, y) {
        (UResize, _) => x,
        (CountBits, _) => up_to(64.0),
        (And, Some(y)) => up_to(x.high.min(y.high)),
        (Or, Some(y)) => {
            Range::new(x.low.max(y.low), all_ones(x.high.max(y.high)).min(x.high + y.high))
        }
        (Xor, Some(y)) => up_to(all_ones(x.high.max(y.high))),
        (UMin, Some(y)) => Range::new(x.low.min(y.low), x.high.min(y.high)),
        (UMax, Some(y)) => Range::new(x.low.max(y.low), x.high.max(y.high)),
        (SMin, Some(y)) if is_natural(x) && is_natural(y) => up_to(x.high.min(y.high)),
        (SMax, Some(y)) => {
            let low = [x, y]
                .into_iter()
                .filter(|&it| is_natural(it))
                .map(|it| it.low)
                .reduce(f64::max)?;
            Range::new(low, x.high.max(y.high).min(largest_signed))
        }
        (IAdd, Some(y)) => Range::new(x.low + y.low, x.high + y.high),
        (ISub, Some(y)) if y.high <= x.low => up_to(x.high),
        (IMul, Some(y)) => Range::new(x.low * y.low, x.high * y.high),
        (Shl, Some(y)) if let Some(factor) = factor(y) => {
            Range::new(x.low * factor, x.high * factor)
        }
        (Shl, _) if x == Range::new(1.0, 1.0) => Range::new(1.0, top),
        (LShr | AShr, Some(y)) if math == LShr || is_natural(x) => {
            up_to((x.high / factor(y).unwrap_or(1.0)).floor())
        }
        (UDiv | UDivNonzero, Some(y)) if y.low > 0.0 => up_to((x.high / y.low).floor()),
        (URem | URemNonzero, Some(y)) if y.low > 0.0 => up_to(y.high - 1.0),
        _ => return None,
    };
    // Beyond this a sum may have wrapped, or a bound been rounded.
    let is_exact = |range: Range| range.high <= u32::MAX.into();
    let is_wide_division = matches!(math, LShr | AShr | UDiv | UDivNonzero) && !is_exact(x);
    (range.high <= top && is_exact(range) && !is_wide_division).then_some(range)
}

pub fn of_thread_id(op: DxOp, axis: Option<u64>, thread_group: Option<[u32; 3]>) -> Option<Range> {
    let sizes = thread_group.map(|sizes| sizes.map(f64::from));
    let high = match op {
        DxOp::GroupId => MAX_GROUPS,
        DxOp::ThreadId => sizes?.into_iter().fold(0.0, f64::max) * MAX_GROUPS,
        DxOp::ThreadIdInGroup => sizes?.get(axis? as usize)? - 1.0,
        DxOp::FlattenedThreadIdInGroup => sizes?.into_iter().product::<f64>() - 1.0,
        _ => return None,
    };
    (0.0..=u32::MAX.into()).contains(&high).then(|| Range::new(0.0, high))
}
