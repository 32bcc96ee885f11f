//! The layout of buffers and payloads: finding one, and finding an address in it.

mod from_type;
mod from_use;
mod roles;
mod spot;

use crate::dxil::{self, ComponentType, Layout, Member};
use crate::ir::Scalar;
use crate::opt::members::Linear;

pub use from_type::TypeReader;
pub use from_use::{flat, guess};
pub use roles::{Role, Users, name_members};
pub use spot::{Spot, find_struct, load, store};

pub const ROW_BYTES: u32 = 16;

/// The rules by which members follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// Constant buffers.
    Rows,
    /// Structured buffers.
    Natural,
    /// The cells of a variable, with no gaps.
    Cells,
}

/// One scalar that the code reads or writes.
#[derive(Clone, Debug)]
pub struct Access {
    /// In bytes, from the start of the constant buffer or of the element.
    pub offset: Linear,
    /// Signed where the code treats it so.
    pub scalar: Scalar,
    pub role: Role,
    /// Identifies what it is multiplied by. That shows a matrix.
    pub factors: Vec<u64>,
}

impl Access {
    pub fn fixed_offset(&self) -> Option<u32> {
        self.offset.terms.is_empty().then_some(self.offset.constant)
    }
}

fn first_scalar(layout: &Layout) -> Option<dxil::Scalar> {
    match layout {
        Layout::Scalar(scalar) | Layout::Vector(scalar, _) | Layout::Matrix { scalar, .. } => {
            Some(*scalar)
        }
        Layout::Array { element, .. } => first_scalar(element),
        Layout::Struct { members, .. } => first_scalar(&members.first()?.layout),
    }
}

fn alignment(layout: &Layout) -> u32 {
    match layout {
        Layout::Array { element, .. } => alignment(element),
        Layout::Struct { members, .. } => {
            members.iter().map(|it| alignment(&it.layout)).max().unwrap_or(1)
        }
        _ => first_scalar(layout).map_or(1, |it| it.size.max(1)),
    }
}

impl Packing {
    /// The bytes that the compiler sets aside. In rows, a 16-bit matrix ends as a 32-bit one would.
    fn room(self, layout: &Layout) -> u32 {
        let spare = match *layout {
            Layout::Matrix { scalar, rows, columns, row_major, .. } if self == Self::Rows => 4u32
                .saturating_sub(scalar.size)
                .saturating_mul(if row_major { columns } else { rows }),
            Layout::Array { ref element, .. } => self.room(element) - element.size(),
            _ => 0,
        };
        layout.size().saturating_add(spare)
    }

    pub fn end_of(self, members: &[Member]) -> u32 {
        members.iter().map(|it| it.offset.saturating_add(self.room(&it.layout))).max().unwrap_or(0)
    }

    /// Where the compiler puts `layout` after `previous`.
    pub fn place(self, previous: Option<&Member>, layout: &Layout) -> u32 {
        let Some(previous) = previous else { return 0 };
        let end = previous.offset.saturating_add(self.room(&previous.layout));
        let round = |unit: u32| end.checked_next_multiple_of(unit).unwrap_or(u32::MAX);
        let aligned = round(alignment(layout));
        let is_minimum = |it| first_scalar(it).is_some_and(|it| it.size * 8 > it.component.bits());
        let starts_a_row = matches!(layout, Layout::Array { .. } | Layout::Struct { .. })
            || (aligned % ROW_BYTES).saturating_add(self.room(layout)) > ROW_BYTES
            || is_minimum(layout) != is_minimum(&previous.layout);
        match self {
            Self::Cells => end,
            Self::Rows if starts_a_row => round(ROW_BYTES),
            Self::Rows | Self::Natural => aligned,
        }
    }

    /// Whether each member lies where the compiler would put it.
    pub fn is_tight(self, members: &[Member]) -> bool {
        let previous = std::iter::once(None).chain(members.iter().map(Some));
        members
            .iter()
            .zip(previous)
            .all(|(it, previous)| it.offset == self.place(previous, &it.layout))
    }

    fn stride(self, size: u32) -> u32 {
        if self == Self::Rows {
            size.checked_next_multiple_of(ROW_BYTES).unwrap_or(size)
        } else {
            size
        }
    }

    /// Fills every gap in its structs with members, so that it can be declared without offsets.
    pub fn pad(self, layout: &mut Layout) {
        match layout {
            Layout::Array { element, .. } => self.pad(element),
            // DXC addresses the parts of such a matrix as if they had 32 bits.
            &mut Layout::Matrix { scalar, rows, columns, row_major, stride }
                if self == Self::Natural && scalar.size < 4 =>
            {
                let (count, length) = if row_major { (rows, columns) } else { (columns, rows) };
                *layout =
                    Layout::Array { element: Layout::Vector(scalar, length).into(), count, stride };
            }
            Layout::Struct { members, size, .. } => {
                members.sort_by_key(|it| it.offset);
                for mut member in std::mem::take(members) {
                    self.pad(&mut member.layout);
                    self.fill(members, |it| self.place(it.last(), &member.layout), member.offset);
                    members.push(member);
                }
                let unit = members.iter().map(|it| alignment(&it.layout)).max();
                let unit = unit.filter(|_| self == Self::Natural).unwrap_or(1);
                self.fill(
                    members,
                    |it| self.end_of(it).checked_next_multiple_of(unit).unwrap_or(u32::MAX),
                    *size,
                );
            }
            _ => {}
        }
    }

    /// Appends members until `next` says that what follows them starts at `target`.
    fn fill(self, members: &mut Vec<Member>, next: impl Fn(&[Member]) -> u32, target: u32) {
        let word = dxil::Scalar { component: ComponentType::U32, size: 4 };
        while next(members) < target {
            let (offset, array) = (self.end_of(members), |element: Layout, count| Layout::Array {
                stride: element.size(),
                element: element.into(),
                count,
            });
            let room = target - offset;
            let in_row = if self == Self::Rows { ROW_BYTES - offset % ROW_BYTES } else { room };
            let layout = match room.min(in_row) / 4 {
                _ if offset % 4 != 0 || room < 4 => {
                    Layout::Scalar(dxil::Scalar { component: ComponentType::U16, size: 2 })
                }
                4 if self == Self::Rows && room >= 2 * ROW_BYTES => {
                    array(Layout::Vector(word, 4), room / ROW_BYTES)
                }
                ..=1 => Layout::Scalar(word),
                words @ 2..=4 => Layout::Vector(word, words),
                words => array(Layout::Scalar(word), words),
            };
            members.push(Member { name: "unused".to_owned(), offset, layout });
        }
    }
}
