//! A layout from the accesses alone, for a buffer in a heap or one whose type is lost.

use std::collections::BTreeMap;

use super::{Access, Packing, ROW_BYTES};
use crate::dxil::{self, Layout, Member};
use crate::hlsl::types::component_of;
use crate::ir::Scalar;

type Slots<'a> = BTreeMap<u32, &'a Access>;

fn scalar(scalar: Scalar) -> dxil::Scalar {
    dxil::Scalar { component: component_of(scalar), size: scalar.bytes() }
}

/// Members without names, and with gaps where nothing is used. All from the first address that is
/// computed is one array.
pub fn guess(name: &str, accesses: &[Access], size: u32, packing: Packing) -> Layout {
    let computed = accesses.iter().filter(|it| it.fixed_offset().is_none());
    let unit = if packing == Packing::Rows { ROW_BYTES } else { 4 };
    let start = computed
        .map(|it| it.offset.constant)
        .map(|it| if it < size { it / unit * unit } else { 0 })
        .min();
    let end = start.unwrap_or(size);
    let mut slots = Slots::new();
    for access in accesses {
        let fits = |it: &u32| {
            it.saturating_add(access.scalar.bytes()) <= end
                && it.is_multiple_of(access.scalar.bytes())
        };
        if let Some(offset) = access.fixed_offset().filter(fits) {
            let slot = slots.entry(offset).or_insert(access);
            // An integer can carry any bits, and a store to a narrow member touches no other.
            let rank =
                |it: &Access| (it.scalar.bits(), it.scalar.is_float(), !it.scalar.is_signed());
            *slot = std::cmp::min_by_key(*slot, access, |it| rank(it));
        }
    }
    let (mut members, mut next) = (Vec::new(), 0);
    while let Some((&offset, _)) = slots.range(next..).next() {
        let layout = matrix(&slots, offset).unwrap_or_else(|| vector(&slots, offset, packing));
        next = offset + layout.size();
        members.push(Member { name: String::new(), offset, layout });
    }
    if let Some(start) = start {
        let inside = accesses.iter().filter(|it| it.fixed_offset().is_none_or(|it| it >= start));
        members.extend(words(inside, start, size, packing));
    }
    Layout::Struct { name: name.to_owned(), members, size }
}

/// One array, in which any address can be found.
pub fn flat(name: &str, accesses: &[Access], size: u32, packing: Packing) -> Layout {
    Layout::Struct {
        name: name.to_owned(),
        members: words(accesses.iter(), 0, size, packing),
        size,
    }
}

fn words<'a>(
    accesses: impl Iterator<Item = &'a Access> + Clone,
    start: u32,
    end: u32,
    packing: Packing,
) -> Vec<Member> {
    let is_any = |test: fn(Scalar) -> bool| accesses.clone().any(|it| test(it.scalar));
    let word = scalar(match () {
        () if packing != Packing::Rows
            && (is_any(|it| it.bits() == 16) || !end.is_multiple_of(4)) =>
        {
            Scalar::U16
        }
        () if !is_any(|it| it != Scalar::F32) => Scalar::F32,
        () => Scalar::U32.with_sign(is_any(Scalar::is_signed)),
    });
    let element =
        if packing == Packing::Rows { Layout::Vector(word, 4) } else { Layout::Scalar(word) };
    let (stride, mut members) = (element.size(), Vec::new());
    let (count, rest) = ((end - start) / stride, (end - start) % stride / word.size);
    let whole = Layout::Array { element: element.into(), count, stride };
    members.extend((count > 0).then(|| Member {
        name: "data".to_owned(),
        offset: start,
        layout: whole,
    }));
    let (offset, layout) = (start + count * stride, Layout::Vector(word, rest));
    members.extend((rest > 0).then(|| Member { name: String::new(), offset, layout }));
    members
}

/// The neighbours that have the same type and the same use.
fn vector(slots: &Slots<'_>, offset: u32, packing: Packing) -> Layout {
    let Some(first) = slots.get(&offset) else { return Layout::Scalar(scalar(Scalar::U32)) };
    let is_alike = |lane: &u32| {
        let at = offset.saturating_add(lane * first.scalar.bytes());
        (packing != Packing::Rows || !at.is_multiple_of(ROW_BYTES))
            && slots.get(&at).is_some_and(|it| {
                it.scalar == first.scalar && it.role == first.role && it.role.suits_a_vector()
            })
    };
    match 1 + (1..4).take_while(is_alike).count() as u32 {
        1 => Layout::Scalar(scalar(first.scalar)),
        lanes => Layout::Vector(scalar(first.scalar), lanes),
    }
}

/// Rows of floats that are multiplied as `mul` does it: each row by one factor, or each by the
/// same three.
fn matrix(slots: &Slots<'_>, offset: u32) -> Option<Layout> {
    let at = |row: u32, lane: u32| {
        let slot = slots.get(&offset.checked_add(row * ROW_BYTES + lane * 4)?)?;
        (slot.scalar == Scalar::F32).then_some(*slot)
    };
    let share = |cells: [(u32, u32); 3]| {
        let [first, rest @ ..] =
            cells.map(|(row, lane)| at(row, lane).map_or(&[][..], |it| &it.factors));
        first.iter().copied().find(|factor| rest.iter().all(|it| it.contains(factor)))
    };
    let by_row = [0, 1, 2].map(|row| share([(row, 0), (row, 1), (row, 2)]));
    let by_lane = [0, 1, 2].map(|lane| share([(0, lane), (1, lane), (2, lane)]));
    let is_product = |[a, b, c]: [Option<u64>; 3]| a.and(b).and(c).is_some() && a != b && b != c;
    if !offset.is_multiple_of(ROW_BYTES) || !is_product(by_row) && !is_product(by_lane) {
        return None;
    }
    let is_full = |row| (0..4).all(|lane| at(row, lane).is_some());
    let has_fourth =
        is_full(3) && (is_product(by_row) || share([(0, 0), (1, 0), (3, 0)]).is_some());
    // Only vectors of four lie the same under both packings.
    (0..3).all(is_full).then(|| Layout::Matrix {
        scalar: scalar(Scalar::F32),
        rows: 4,
        columns: if has_fourth { 4 } else { 3 },
        row_major: false,
        stride: ROW_BYTES,
    })
}
