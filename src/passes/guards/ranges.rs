//! Bounds on values, from the instructions that compute them.

use crate::ir::{Function, Inst, Math, NumberOfValue, Op, Scalar, Value, float_value};

/// How many instructions back a question looks, beyond what is already known.
const MAX_DEPTH: u32 = 24;
/// The relative error allowed for one float operation; a half's is 1/1024.
const SLACK: f64 = 1.0 / 256.0;

/// Holds every lane of a value. Integers count as unsigned. A float that may be NaN has no range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    const EMPTY: Self = Self::new(f64::INFINITY, f64::NEG_INFINITY);
    const ANY_NUMBER: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    fn around(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        values.into_iter().try_fold(Self::EMPTY, Self::including)
    }

    fn including(self, value: f64) -> Option<Self> {
        (!value.is_nan()).then(|| Self::new(self.low.min(value), self.high.max(value)))
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    fn finite(self) -> Option<Self> {
        self.magnitude().is_finite().then_some(self)
    }

    /// Allows for rounding to `scalar`: its error, overflow, and small values that become zero.
    fn rounded(self, scalar: Scalar) -> Self {
        let (smallest, largest) = match scalar {
            Scalar::F16 => (1e-4, 65504.0),
            _ => (2e-38, f32::MAX.into()),
        };
        let upward = |value: f64| match value * (1.0 + SLACK * value.signum()) {
            bound if bound > largest => f64::INFINITY,
            bound if bound.abs() < smallest => {
                if bound > 0.0 {
                    smallest
                } else {
                    0.0
                }
            }
            bound => bound.max(-largest),
        };
        Self::new(-upward(-self.low), upward(self.high))
    }
}

#[derive(Default)]
pub struct Ranges {
    /// In `known`.
    places: NumberOfValue,
    known: Vec<Option<Range>>,
    depth: u32,
}

impl Ranges {
    pub fn of(&mut self, function: &Function, value: Value) -> Option<Range> {
        if let Some(place) = self.places.get(value) {
            return self.known[place as usize];
        }
        let inst = &function[value];
        if self.depth == MAX_DEPTH {
            return whole_type(inst.ty.scalar()?);
        }
        self.depth += 1;
        let range = self.of_result(function, inst);
        self.depth -= 1;
        self.record(function, value, range);
        range
    }

    pub fn record(&mut self, function: &Function, value: Value, range: Option<Range>) {
        if self.places.is_untouched() {
            self.places = NumberOfValue::with_room_for(function.values.len());
        }
        self.places.set(value, self.known.len() as u32);
        self.known.push(range);
    }

    pub fn of_result(&mut self, function: &Function, inst: &Inst) -> Option<Range> {
        let scalar = inst.ty.scalar()?;
        let range = match inst.op {
            Op::Const(bits) if scalar.is_float() => Range::around([float_value(scalar, bits)]),
            Op::Const(bits) => Range::around([bits as f64]),
            Op::Compose if inst.args.is_empty() => Range::around([0.0]),
            Op::Compose | Op::Swizzle(_) => self.union(function, &inst.args),
            Op::Select => self.union(function, &[inst.arg(1), inst.arg(2)]),
            Op::Math(Math::FClamp) => self.union(function, &inst.args[1..]),
            Op::Math(Math::Smoothstep) => Some(Range::new(0.0, 1.0).rounded(scalar)),
            Op::Math(math) => {
                let from = function[inst.arg(0)].ty.scalar()?;
                let mut operand = |position| self.of(function, inst.arg(position));
                match (scalar.is_float(), from.is_float()) {
                    (true, _) => of_float(math, from, scalar, operand),
                    (false, true) => None,
                    (false, false) => {
                        operand(0).and_then(|x| of_integer(math, scalar, x, operand(1)))
                    }
                }
            }
            _ => None,
        };
        range.or(whole_type(scalar))
    }

    fn union(&mut self, function: &Function, values: &[Value]) -> Option<Range> {
        values.iter().try_fold(Range::EMPTY, |all, &value| {
            let range = self.of(function, value)?;
            all.including(range.low)?.including(range.high)
        })
    }
}

fn whole_type(scalar: Scalar) -> Option<Range> {
    (!scalar.is_float()).then(|| Range::new(0.0, scalar.mask() as f64))
}

fn of_integer(math: Math, scalar: Scalar, x: Range, y: Option<Range>) -> Option<Range> {
    use Math::*;
    let top = scalar.mask() as f64;
    let is_exact = |range: Range| range.high < scalar.bits().into() && range.low == range.high;
    let range = match (math, y) {
        (UResize, _) => x,
        (CountBits, _) => Range::new(0.0, 64.0),
        (And, Some(y)) => Range::new(0.0, x.high.min(y.high)),
        (Or, Some(y)) => Range::new(x.low.max(y.low), top.min(x.high + y.high)),
        (UMin, Some(y)) => Range::new(x.low.min(y.low), x.high.min(y.high)),
        (UMax, Some(y)) => Range::new(x.low.max(y.low), x.high.max(y.high)),
        (SMax, Some(y)) if y.high < top / 2.0 => Range::new(y.low, (top / 2.0).floor()),
        (IAdd, Some(y)) => Range::new(x.low + y.low, x.high + y.high),
        (IMul, Some(y)) => Range::new(x.low * y.low, x.high * y.high),
        (Shl, Some(y)) if is_exact(y) => Range::new(x.low * y.low.exp2(), x.high * y.low.exp2()),
        (Shl, _) if x == Range::new(1.0, 1.0) => Range::new(1.0, top),
        (LShr, Some(y)) if is_exact(y) => Range::new(0.0, (x.high / y.low.exp2()).floor()),
        (UDiv | UDivNonzero, Some(y)) if y.low > 0.0 => Range::new(0.0, (x.high / y.low).ceil()),
        (URem | URemNonzero, Some(y)) if y.low > 0.0 => Range::new(0.0, y.high - 1.0),
        _ => return None,
    };
    // Beyond this a sum may have wrapped, or a bound been rounded.
    (range.high <= top.min(u32::MAX.into())).then_some(range)
}

/// `operand` is asked only for what the answer depends on.
fn of_float(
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{BlockId, Builder, Math::*, Module, Origin, Type};

    /// The range after each step in turn, starting from an unknown float.
    fn range_after(steps: &[(Math, f32)]) -> Option<Range> {
        let (mut module, mut function) = (Module::default(), Function::new("main".to_owned()));
        let start = function.add_param(BlockId::ENTRY, Type::F32, Origin::NONE);
        let mut b = Builder::new(&mut module, &mut function, BlockId::ENTRY);
        let end = steps.iter().fold(start, |value, &(math, constant)| {
            let args = [value, b.f32(constant)];
            b.math(math, &args[..math.arity()])
        });
        Ranges::default().of(&function, end)
    }

    #[test]
    fn clamping_rules_out_nan() {
        assert_eq!(range_after(&[(FMax, 0.5)]), Some(Range::new(0.5, f64::INFINITY)));
        assert_eq!(range_after(&[(FMax, 0.5), (FMin, 2.0)]), Some(Range::new(0.5, 2.0)));
        let scaled = range_after(&[(Saturate, 0.0), (FMul, 255.0)]).expect("a range");
        assert!(scaled.low == 0.0 && (255.0..257.0).contains(&scaled.high), "{scaled:?}");
    }

    #[test]
    fn what_may_be_nan_has_no_range() {
        assert_eq!(range_after(&[(FAbs, 0.0)]), None);
        assert_eq!(range_after(&[(FMax, f32::NAN)]), None);
        assert_eq!(range_after(&[(FMax, 1.0), (FMul, 0.0)]), None);
        assert_eq!(range_after(&[(Saturate, 0.0), (FDiv, 0.0)]), None);
        assert_eq!(range_after(&[(Saturate, 0.0), (FSub, 0.5), (Sqrt, 0.0)]), None);
        assert_eq!(range_after(&[(Saturate, 0.0), (FMul, 3e38), (FMul, 2.0), (FMul, 0.0)]), None);
    }
}
