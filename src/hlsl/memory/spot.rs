//! Finds the member, element and lane that a byte offset names, and reads or writes it there.
//!
//! An index outside its array still means the address that it comes to, as it does to DXC. Most
//! matrices it copies before it indexes them, so there that does not hold.

use super::super::types::held;
use super::Packing;
use crate::dxil::{self, Layout};
use crate::ir::{Builder, Math, Op, Scalar, Type, Value};
use crate::opt::members::Linear;

#[derive(Clone, Debug)]
enum Step {
    Member(u32),
    Element(Linear),
}

/// The way to one scalar.
#[derive(Clone, Debug)]
pub struct Spot {
    steps: Vec<Step>,
    /// Where the steps lead to a vector.
    lane: Option<Linear>,
    scalar: dxil::Scalar,
    /// How far into the scalar the offset points.
    byte: u32,
    /// Where a computed index picks from a matrix: whether that is row-major.
    indexed_matrix: Option<bool>,
}

/// Moves whole elements out of `offset`, into an index.
fn take_element(offset: &mut Linear, stride: u32, count: u32) -> Option<Linear> {
    let mut index = Linear::default();
    offset.terms.retain(|&mut (value, scale)| {
        let is_whole = stride > 0 && scale.is_multiple_of(stride);
        index.terms.extend(is_whole.then(|| (value, scale / stride)));
        !is_whole
    });
    let (constant, stride) = (i64::from(offset.constant as i32), i64::from(stride));
    index.constant = constant.checked_div_euclid(stride)? as u32;
    offset.constant = constant.rem_euclid(stride) as u32;
    (!index.terms.is_empty() || index.constant < count).then_some(index)
}

impl Spot {
    pub fn find(layout: &Layout, offset: &Linear) -> Option<Self> {
        Self::within(layout, offset.clone(), Vec::new(), true)
    }

    /// Whether an access of that type can be spelled.
    pub fn exists(layout: &Layout, offset: &Linear, scalar: Scalar) -> bool {
        Self::find(layout, offset).is_some_and(|spot| match spot.scalar.size {
            size if size >= scalar.bytes() => spot.byte + scalar.bytes() <= size,
            _ => halves(offset, scalar).is_some_and(|(half, offsets)| {
                offsets.iter().all(|it| Self::exists(layout, it, half))
            }),
        })
    }

    /// With `may_stray`, the constant part may lie beside its array, as that of `a[i - 1]` does.
    fn within(
        layout: &Layout,
        mut offset: Linear,
        mut steps: Vec<Step>,
        may_stray: bool,
    ) -> Option<Self> {
        let mut indexed_matrix = None;
        let (scalar, lanes) = match *layout {
            Layout::Scalar(scalar) => (scalar, 1),
            Layout::Vector(scalar, lanes @ ..=4) => (scalar, lanes),
            Layout::Vector(scalar, count) => {
                steps.push(Step::Element(take_element(&mut offset, scalar.size, count)?));
                (scalar, 1)
            }
            Layout::Matrix { scalar, rows, columns, row_major, stride } => {
                let (count, length) = if row_major { (rows, columns) } else { (columns, rows) };
                steps.extend((!row_major).then_some(Step::Member(0)));
                let index = take_element(&mut offset, stride, count)?;
                indexed_matrix = Some(row_major).filter(|_| !index.terms.is_empty());
                steps.push(Step::Element(index));
                (scalar, length)
            }
            Layout::Array { ref element, count, stride } => {
                steps.push(Step::Element(take_element(&mut offset, stride, count)?));
                return Self::within(element, offset, steps, may_stray);
            }
            Layout::Struct { ref members, .. } => {
                let constant = i64::from(offset.constant as i32);
                let numbered = || (0..).zip(members);
                let enter = |(position, member): (u32, &dxil::Member), may_stray| {
                    let offset = Linear {
                        constant: offset.constant.wrapping_sub(member.offset),
                        ..offset.clone()
                    };
                    let steps = steps.iter().cloned().chain([Step::Member(position)]).collect();
                    Self::within(&member.layout, offset, steps, may_stray)
                };
                let before = numbered()
                    .filter(|it| i64::from(it.1.offset) <= constant)
                    .max_by_key(|it| it.1.offset);
                let after = || {
                    numbered()
                        .filter(|it| {
                            i64::from(it.1.offset) > constant
                                && matches!(it.1.layout, Layout::Array { .. })
                        })
                        .min_by_key(|it| it.1.offset)
                };
                return before.and_then(|it| enter(it, may_stray)).or_else(|| {
                    enter(after().filter(|_| may_stray && !offset.terms.is_empty())?, false)
                });
            }
        };
        let is_by_lanes = offset.terms.iter().all(|term| lanes > 1 && term.1 == scalar.size);
        let lane = take_element(&mut offset, scalar.size, lanes)
            .filter(|it| is_by_lanes && it.constant < lanes)?;
        Some(Self {
            steps,
            lane: (lanes > 1).then_some(lane),
            scalar,
            byte: offset.constant,
            indexed_matrix,
        })
    }

    /// Whether the compiler turns its spelling back into the same address.
    pub fn is_addressable(&self, packing: Packing) -> bool {
        self.indexed_matrix.is_none_or(|is_row_major| {
            packing != Packing::Rows && (is_row_major || self.scalar.size < 4)
        })
    }

    pub fn scalar(&self) -> Scalar {
        held(self.scalar.component)
    }

    /// The place of the scalar itself.
    pub fn place(&self, b: &mut Builder<'_>, root: Value) -> Value {
        let holder = follow(b, root, &self.steps);
        self.lane.as_ref().map_or(holder, |lane| {
            let lane = lane.build(b);
            b.index(holder, lane)
        })
    }

    /// A vector is read whole, so that its lanes can meet again.
    fn read(&self, b: &mut Builder<'_>, root: Value, is_mutable: bool) -> Value {
        let holder = follow(b, root, &self.steps);
        let value = if is_mutable { b.emit(Op::Load, b.ty(holder), &[holder]) } else { holder };
        match &self.lane {
            None => value,
            Some(lane) if lane.terms.is_empty() => b.lane(value, lane.constant as usize),
            Some(lane) => {
                let lane = lane.build(b);
                b.index(value, lane)
            }
        }
    }

    /// Whether the access takes only some of its bits.
    fn is_wider_than(&self, scalar: Scalar) -> bool {
        self.scalar().bits() > scalar.bits()
    }
}

fn follow(b: &mut Builder<'_>, root: Value, steps: &[Step]) -> Value {
    steps.iter().fold(root, |base, step| match step {
        Step::Member(member) => b.member(base, *member),
        Step::Element(index) => {
            let index = index.build(b);
            b.index(base, index)
        }
    })
}

fn halves(offset: &Linear, scalar: Scalar) -> Option<(Scalar, [Linear; 2])> {
    let half = match scalar.bits() {
        64 => Scalar::U32,
        32 => Scalar::U16,
        _ => return None,
    };
    let high = Linear { constant: offset.constant.wrapping_add(half.bytes()), ..offset.clone() };
    Some((half, [offset.clone(), high]))
}

fn split(b: &mut Builder<'_>, value: Value) -> [Value; 2] {
    if b.ty(value).scalar().is_some_and(|it| it.bits() == 64) {
        return b.split_words(value);
    }
    let word = b.bitcast(Scalar::U32, value);
    [word, b.math_with(Math::LShr, word, 16)].map(|it| b.convert(Math::UResize, Scalar::U16, it))
}

fn join(b: &mut Builder<'_>, to: Scalar, halves: [Value; 2]) -> Value {
    if to.bits() == 64 {
        return b.join_words(to, halves);
    }
    let [low, high] = halves.map(|it| b.convert(Math::UResize, Scalar::U32, it));
    let high = b.math_with(Math::Shl, high, 16);
    let word = b.math(Math::Or, &[low, high]);
    b.bitcast(to, word)
}

/// The part of `whole` that starts at `byte`.
fn extract(b: &mut Builder<'_>, whole: Value, byte: u32, to: Scalar) -> Value {
    let bytes = b.ty(whole).scalar().map_or(0, Scalar::bytes);
    if bytes <= to.bytes() {
        return b.bitcast(to, whole);
    }
    let half = split(b, whole)[usize::from(byte >= bytes / 2)];
    extract(b, half, byte % (bytes / 2), to)
}

fn insert(b: &mut Builder<'_>, whole: Value, byte: u32, part: Value) -> Value {
    let scalar = b.ty(whole).scalar().unwrap_or(Scalar::U32);
    if b.ty(part).scalar().is_none_or(|it| it.bits() >= scalar.bits()) {
        return b.bitcast(scalar, part);
    }
    let (mut halves, size) = (split(b, whole), scalar.bytes() / 2);
    let at = usize::from(byte >= size);
    halves[at] = insert(b, halves[at], byte % size, part);
    join(b, scalar, halves)
}

/// `root` is the place that has `layout`.
pub fn load(
    b: &mut Builder<'_>,
    (root, layout): (Value, &Layout),
    is_mutable: bool,
    offset: &Linear,
    scalar: Scalar,
) -> Option<Value> {
    let spot = Spot::find(layout, offset)?;
    if spot.scalar.size < scalar.bytes() {
        let (half, [low, high]) = halves(offset, scalar)?;
        let low = load(b, (root, layout), is_mutable, &low, half)?;
        let high = load(b, (root, layout), is_mutable, &high, half)?;
        return Some(join(b, scalar, [low, high]));
    }
    let value = spot.read(b, root, is_mutable);
    Some(if spot.is_wider_than(scalar) {
        extract(b, value, spot.byte, scalar)
    } else {
        b.coerce(value, scalar)
    })
}

/// Stores `values` side by side.
pub fn store(
    b: &mut Builder<'_>,
    (root, layout): (Value, &Layout),
    offset: &Linear,
    mut values: &[Value],
) -> Option<()> {
    let mut offset = offset.clone();
    while let Some(&value) = values.split_off_first() {
        let (spot, scalar) = (Spot::find(layout, &offset)?, b.ty(value).scalar()?);
        let mut bytes = scalar.bytes();
        if spot.scalar.size < bytes {
            let halves = split(b, value);
            store(b, (root, layout), &offset, &halves)?;
        } else {
            let is_pair = spot.byte == 0
                && spot.scalar().bits() == 2 * scalar.bits()
                && values.first().is_some_and(|&it| b.ty(it).matches(Type::Scalar(scalar)));
            let stored = if is_pair {
                bytes *= 2;
                let halves =
                    [value, *values.split_off_first()?].map(|it| b.bitcast(scalar.as_bits(), it));
                join(b, spot.scalar(), halves)
            } else if spot.is_wider_than(scalar) {
                let whole = spot.read(b, root, true);
                insert(b, whole, spot.byte, value)
            } else {
                b.coerce(value, spot.scalar())
            };
            let place = spot.place(b, root);
            b.store(place, stored, Value::ABSENT);
        }
        offset.constant = offset.constant.wrapping_add(bytes);
    }
    Some(())
}

/// The place of the struct that starts at `offset`: the outermost that has at most `size` bytes.
pub fn find_struct(
    b: &mut Builder<'_>,
    (root, mut layout): (Value, &Layout),
    mut offset: Linear,
    size: u32,
) -> Option<Value> {
    let mut steps = Vec::new();
    loop {
        match layout {
            Layout::Struct { size: own, .. } if offset == Linear::default() && *own <= size => {
                return Some(follow(b, root, &steps));
            }
            Layout::Struct { members, .. } => {
                let position = members.iter().rposition(|it| it.offset <= offset.constant)?;
                offset.constant -= members[position].offset;
                steps.push(Step::Member(position as u32));
                layout = &members[position].layout;
            }
            Layout::Array { element, count, stride } => {
                steps.push(Step::Element(take_element(&mut offset, *stride, *count)?));
                layout = element;
            }
            _ => return None,
        }
    }
}
