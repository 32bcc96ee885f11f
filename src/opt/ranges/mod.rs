//! Bounds on values, from the instructions that compute them. They show where no guard is needed.

mod floats;
mod integers;
mod loops;

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use crate::ir::{Function, Inst, Math, NumberOfValue, Op, Scalar, Value, float_value};
use floats::of_float;
use integers::{of_integer, of_thread_id};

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

/// Answers for one function. It stays right while a rewrite replaces values by equal ones.
#[derive(Default)]
pub struct Ranges {
    thread_group: Option<[u32; 3]>,
    params: FxHashMap<Value, Range>,
    /// How far each loop counter gets in the time that a device allows.
    counters: FxHashMap<Value, u64>,
    answers: RefCell<Answers>,
    depth: Cell<u32>,
}

/// A sparse set, so that emptying it takes no time.
#[derive(Default)]
struct Answers {
    places: NumberOfValue,
    list: Vec<(Value, Option<Range>)>,
}

impl Answers {
    fn get(&self, value: Value) -> Option<Option<Range>> {
        let &(owner, range) = self.list.get(self.places.get(value)? as usize)?;
        (owner == value).then_some(range)
    }
}

impl Ranges {
    pub fn of(&self, function: &Function, value: Value) -> Option<Range> {
        if let Some(known) = self.answers.borrow().get(value) {
            return known;
        }
        let (inst, depth) = (&function[value], self.depth.get());
        if let Some(&range) = (inst.op == Op::Param).then(|| self.params.get(&value)).flatten() {
            return Some(range);
        }
        if depth == MAX_DEPTH {
            return whole_type(inst.ty.scalar()?);
        }
        self.depth.set(depth + 1);
        let range = self.of_result(function, inst);
        self.depth.set(depth);
        self.record(function, value, range);
        range
    }

    /// The most that a 32-bit integer can be.
    pub fn most(&self, function: &Function, value: Value) -> u64 {
        let known =
            function.const_bits(value).or_else(|| Some(self.of(function, value)?.high as u64));
        known.unwrap_or(u64::MAX).min(u32::MAX.into())
    }

    /// Whether `value` is always less than `limit`.
    pub fn is_below(&self, function: &Function, value: Value, limit: u32) -> bool {
        self.most(function, value) < limit.into()
    }

    pub fn record(&self, function: &Function, value: Value, range: Option<Range>) {
        let Answers { places, list } = &mut *self.answers.borrow_mut();
        if places.is_untouched() {
            *places = NumberOfValue::with_room_for(function.values.len());
        }
        places.set(value, list.len() as u32);
        list.push((value, range));
    }

    fn forget(&mut self) {
        self.answers.get_mut().list.clear();
    }

    pub fn of_result(&self, function: &Function, inst: &Inst) -> Option<Range> {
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
                let operand = |position| self.of(function, inst.arg(position));
                match (scalar.is_float(), from.is_float()) {
                    (true, _) => of_float(math, from, scalar, operand),
                    (false, true) => None,
                    (false, false) => {
                        operand(0).and_then(|x| of_integer(math, scalar, x, operand(1)))
                    }
                }
            }
            Op::Dx(op) if scalar.bits() == 32 => {
                of_thread_id(op, function.const_bits(inst.arg(0)), self.thread_group)
            }
            _ => None,
        };
        range.or(whole_type(scalar))
    }

    fn union(&self, function: &Function, values: &[Value]) -> Option<Range> {
        values.iter().try_fold(Range::EMPTY, |all, &value| {
            let range = self.of(function, value)?;
            all.including(range.low)?.including(range.high)
        })
    }
}

fn whole_type(scalar: Scalar) -> Option<Range> {
    (!scalar.is_float()).then(|| Range::new(0.0, scalar.mask() as f64))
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
