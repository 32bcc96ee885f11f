//! The range of a float that arithmetic gives.

use super::Range;
use crate::ir::{Math, Scalar};

/// `operand` is asked only for what the answer depends on.
pub fn of_float(
    math: Math,
    from: Scalar,
    to: Scalar,
    mut operand: impl FnMut(usize) -> Option<Range>,
) -> Option<Range> {
    use Math::*;
    match math {
        Saturate | SaturateNumber => Some(Range::new(0.0, 1.0)),
        FMin | MinOfNumbers | FMax | MaxOfNumbers => {
            let pick = if matches!(math, FMin | MinOfNumbers) { f64::min } else { f64::max };
            let (x, y) = (operand(0), operand(1));
            let (x, y) = (x.or(y)?, x.and(y));
            // Beside a NaN, the result is the other operand.
            let other = y.unwrap_or(Range::ANY_NUMBER);
            Some(Range::new(pick(x.low, other.low), pick(x.high, other.high)))
        }
        FAdd | FSub | FMul | FDiv => {
            let (x, y) = (operand(0)?.finite()?, operand(1)?.finite()?);
            let combine = match math {
                FAdd => |x, y| x + y,
                FSub => |x, y| x - y,
                FMul => |x, y| x * y,
                _ if y.low > 1e-4 || y.high < -1e-4 => |x: f64, y: f64| x / y,
                _ => return None,
            };
            let pairs = [(x.low, y.low), (x.low, y.high), (x.high, y.low), (x.high, y.high)];
            Some(Range::around(pairs.map(|(x, y)| combine(x, y)))?.rounded(to))
        }
        SToF => {
            let (x, half_span) = (operand(0)?, (from.mask() / 2) as f64);
            Some(if x.high > half_span { Range::new(-half_span, half_span) } else { x }.rounded(to))
        }
        UToF | FResize => operand(0).map(|x| x.rounded(to)),
        FNeg => operand(0).map(|x| Range::new(-x.high, -x.low)),
        FAbs => operand(0).map(|x| Range::new(0.0, x.magnitude())),
        Floor | Ceil | Trunc | Round => {
            operand(0).map(|x| Range::new(x.low.floor(), x.high.ceil()))
        }
        Fract => operand(0)?.finite().map(|_| Range::new(0.0, 1.0)),
        Sqrt => {
            let x = operand(0).filter(|x| x.low >= 0.0)?;
            Some(Range::new(0.0, x.high.sqrt()).rounded(to))
        }
        Exp2 => operand(0).map(|x| Range::new(0.0, x.high.exp2()).rounded(to)),
        Sin | Cos => (operand(0)?.magnitude() < 1e4).then(|| Range::new(-1.0, 1.0).rounded(to)),
        _ => None,
    }
}
