//! Finds the member, element and lane of a [`Shape`] that a byte offset names.

use smallvec::SmallVec;

use super::bounds::Bounds;
use super::layout::Shape;
use crate::ir::{Builder, Function, Math, Op, Scalar, Value};

const MAX_DEPTH: u32 = 6;

/// A constant plus multiples of values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    pub constant: u32,
    pub terms: SmallVec<[(Value, u32); 2]>,
}

impl Linear {
    /// Adds `value` times `scale`, taking apart sums, products and shifts.
    pub fn plus(mut self, function: &Function, value: Value, scale: u32) -> Self {
        self.add(function, value, scale, MAX_DEPTH);
        self
    }

    fn add(&mut self, function: &Function, value: Value, scale: u32, depth: u32) {
        let inst = &function[value];
        let operand = function.const_bits(inst.arg(1)).map(|bits| bits as u32);
        match (inst.op, operand) {
            (Op::Const(bits), _) => {
                self.constant = self.constant.wrapping_add((bits as u32).wrapping_mul(scale))
            }
            _ if depth == 0 => self.terms.push((value, scale)),
            (Op::Math(Math::IAdd), _) => {
                inst.args.iter().for_each(|&arg| self.add(function, arg, scale, depth - 1))
            }
            (Op::Math(Math::IMul), Some(factor))
                if let Some(scale) = scale.checked_mul(factor).filter(|&s| s > 0) =>
            {
                self.add(function, inst.arg(0), scale, depth - 1);
            }
            (Op::Math(Math::Shl), Some(count))
                if let Some(scale) = scale.checked_mul(1 << (count & 31)) =>
            {
                self.add(function, inst.arg(0), scale, depth - 1);
            }
            // LLVM turns an addition into an `or` where no bit can carry.
            (Op::Math(Math::Or), Some(bits))
                if is_multiple_above(function, inst.arg(0), bits, depth - 1) =>
            {
                inst.args.iter().for_each(|&arg| self.add(function, arg, scale, depth - 1));
            }
            _ => self.terms.push((value, scale)),
        }
    }

    pub fn build(&self, b: &mut Builder<'_>) -> Value {
        let mut sum = None;
        for &(value, scale) in &self.terms {
            let term =
                if scale == 1 { value } else { b.math_with(Math::IMul, value, scale.into()) };
            sum = Some(sum.map_or(term, |sum| b.math(Math::IAdd, &[sum, term])));
        }
        match (sum, self.constant) {
            (None, constant) => b.u32(constant),
            (Some(sum), 0) => sum,
            (Some(sum), constant) => b.math_with(Math::IAdd, sum, constant.into()),
        }
    }

    /// The quotient, where every part is a multiple of `divisor`.
    pub fn divided(&self, divisor: u32) -> Option<Self> {
        let divide = |part: u32| part.is_multiple_of(divisor).then_some(part / divisor);
        let terms = self.terms.iter().map(|&(value, scale)| Some((value, divide(scale)?)));
        Some(Self { constant: divide(self.constant)?, terms: terms.collect::<Option<_>>()? })
    }

    pub fn is_below(&self, function: &Function, bounds: &Bounds, limit: u32) -> bool {
        self.most(|value| bounds.of(function, value)) < limit.into()
    }

    /// The most that the sum comes to before it wraps; see [`Bounds::reach`].
    pub fn reach(&self, function: &Function, bounds: &Bounds) -> u64 {
        self.most(|value| bounds.reach(function, value))
    }

    fn most(&self, bound_of: impl Fn(Value) -> u64) -> u64 {
        let terms = self.terms.iter().map(|&(value, scale)| bound_of(value) * u64::from(scale));
        terms.fold(u64::from(self.constant), u64::saturating_add)
    }
}

/// Whether `value` is a multiple of a power of two that is greater than `bits`.
fn is_multiple_above(function: &Function, value: Value, bits: u32, depth: u32) -> bool {
    let mut parts = Linear::default();
    parts.add(function, value, 1, depth);
    let all = parts.terms.iter().fold(parts.constant, |all, term| all | term.1);
    all.trailing_zeros() >= u32::BITS - bits.leading_zeros()
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Member(u32),
    /// An index, and the number of elements.
    Element(Linear, u32),
}

/// The way from a buffer's type to one scalar in it.
#[derive(Clone, Debug)]
pub struct Path {
    pub steps: SmallVec<[Step; 3]>,
    /// The scalar or vector that the steps lead to, and the lane in it.
    pub scalar: Scalar,
    pub lanes: u32,
    pub lane: u32,
}

impl Path {
    pub fn find(mut shape: &Shape, mut offset: Linear) -> Option<Self> {
        let mut steps = SmallVec::new();
        let column;
        let (scalar, lanes) = loop {
            match shape {
                Shape::Number(scalar, lanes) => break (*scalar, *lanes),
                Shape::Struct { fields, .. } => {
                    let position = fields
                        .partition_point(|field| field.offset <= offset.constant)
                        .checked_sub(1)?;
                    offset.constant -= fields[position].offset;
                    shape = &fields[position].shape;
                    steps.push(Step::Member(position as u32));
                }
                Shape::Array { element, count } => {
                    steps.push(take_element(&mut offset, element.stride(), *count)?);
                    shape = element;
                }
                Shape::Matrix { columns, rows } => {
                    column = Shape::Number(Scalar::F32, *rows);
                    steps.push(take_element(&mut offset, column.stride(), *columns)?);
                    break (Scalar::F32, *rows);
                }
            }
        };
        let lane = offset
            .divided(scalar.bytes())
            .filter(|lane| lane.terms.is_empty() && lane.constant < lanes)?;
        Some(Self { steps, scalar, lanes, lane: lane.constant })
    }

    /// Whether a value of type `scalar` may pass through this one. A float cannot carry every integer.
    pub fn can_hold(&self, scalar: Scalar) -> bool {
        self.scalar.bits() == scalar.bits() && (scalar.is_float() || !self.scalar.is_float())
    }

    /// The position of the first step whose index may be out of range.
    pub fn first_unproven(
        &self,
        function: &Function,
        bounds: &Bounds,
        from: usize,
    ) -> Option<usize> {
        let is_unproven = |step: &Step| matches!(step, Step::Element(index, count) if !index.is_below(function, bounds, *count));
        (from..self.steps.len()).find(|&position| is_unproven(&self.steps[position]))
    }

    /// Follows `steps` from `base`, and takes the lane as a `scalar`.
    pub fn read(&self, b: &mut Builder<'_>, base: Value, steps: &[Step], scalar: Scalar) -> Value {
        let vector = follow(b, base, steps);
        let lane = b.lane(vector, self.lane as usize);
        b.bitcast(scalar, lane)
    }
}

pub fn follow(b: &mut Builder<'_>, base: Value, steps: &[Step]) -> Value {
    steps.iter().fold(base, |base, step| match step {
        Step::Member(member) => b.member(base, *member),
        Step::Element(index, _) => {
            let index = index.build(b);
            b.index(base, index)
        }
    })
}

/// Moves whole elements out of `offset`, into an index.
fn take_element(offset: &mut Linear, stride: u32, count: u32) -> Option<Step> {
    let mut index =
        Linear { constant: offset.constant.checked_div(stride)?, terms: SmallVec::new() };
    offset.constant %= stride;
    offset.terms.retain(|&mut (value, scale)| {
        let is_whole = scale.is_multiple_of(stride);
        index.terms.extend(is_whole.then_some((value, scale / stride)));
        !is_whole
    });
    (index.constant < count).then_some(Step::Element(index, count))
}
