//! Finds the member, element and lane of a [`Shape`] that a byte offset names.

use smallvec::SmallVec;

use super::{Linear, Shape};
use crate::ir::{Builder, Function, Scalar, Value};
use crate::opt::ranges::Ranges;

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
                Shape::Array { element, count, stride } => {
                    steps.push(take_element(&mut offset, *stride, *count)?);
                    shape = element;
                }
                Shape::Matrix { columns, rows, stride } => {
                    steps.push(take_element(&mut offset, *stride, *columns)?);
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
        ranges: &Ranges,
        from: usize,
    ) -> Option<usize> {
        let is_unproven = |step: &Step| matches!(step, Step::Element(index, count) if !index.is_below(function, ranges, *count));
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
