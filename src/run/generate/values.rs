//! The numbers of constant buffers and other buffers.

use std::cmp::Reverse;

use half::f16;

use super::names::{Hint, hint, words};
use super::random::{Random, rounded};
use crate::run::survey::{Cells, FAR_INDEX, INDEXED_ELEMENTS, Number, Role};
use crate::run::{DataFormat, Field, Notation};

/// The most rounds of a loop that an input ends.
const MAX_COUNT: u32 = 4;

/// What the numbers must fit.
#[derive(Clone, Copy)]
pub struct Values {
    /// The width of textures and targets.
    pub side: u32,
    pub height: u32,
    /// The threads of a dispatch along x, or else `side`.
    pub length: u32,
    /// Constants steer the shader, so their integers are smaller than those of data.
    pub is_constant: bool,
    /// Which element of its buffer a number is in.
    pub ordinal: u32,
}

impl Values {
    /// The bits of a number of which only the code tells.
    pub fn number(self, Number { format, role }: Number, random: Random) -> u64 {
        let value = match role {
            Role::Halves => {
                let half =
                    |at: u32| u64::from(f16::from_f64(random.at(at).between(0.25, 1.0)).to_bits());
                return half(0) | half(1) << 16;
            }
            Role::HighWord => return random.between(0.25, 1.0).to_bits() >> 32,
            Role::Matrix { is_diagonal } if format.notation == Notation::Float => {
                rounded(f64::from(is_diagonal) + random.between(-0.04, 0.04))
            }
            Role::TexelStep | Role::ReciprocalSize if format.notation == Notation::Float => {
                1.0 / f64::from(self.side)
            }
            // An integer that scales a position is one.
            Role::ReciprocalSize | Role::Unit => 1.0,
            Role::Size if self.is_constant => self.length.into(),
            Role::Size => (self.length - random.below(self.length / 4)).into(),
            Role::Count | Role::RangeLength => (MAX_COUNT - 1 + random.below(2)).into(),
            Role::ShortIndex(Reverse(count)) => random.below(count).into(),
            Role::RangeStart { level, is_outermost } => {
                let nth = if is_outermost { self.ordinal } else { self.ordinal % MAX_COUNT };
                f64::from(nth) * f64::from(MAX_COUNT.pow(level.into()))
            }
            Role::Area => self.area().into(),
            Role::LastElement => (self.area() - 1).into(),
            Role::Parent => (self.ordinal.saturating_sub(1) / 2).into(),
            Role::SortedKey => 4.0 * f64::from(self.ordinal) + f64::from(random.below(4)),
            Role::Index => random.below(INDEXED_ELEMENTS).into(),
            Role::Choice(count) if self.is_constant => random.below(count).into(),
            Role::Choice(count) => (self.ordinal % count).into(),
            Role::Place { first_bits, scale } if !self.is_constant => {
                return self.place(first_bits, scale, random);
            }
            Role::FarIndex(count) => (FAR_INDEX + random.below(count)).into(),
            Role::Zero => 0.0,
            Role::HeapSlot(slot) => slot.into(),
            _ if format.notation == Notation::Float && self.is_constant => {
                random.between(0.25, 1.0)
            }
            _ if format.notation == Notation::Float => random.between(0.05, 1.0),
            _ if self.is_constant => (1 + random.below(3)).into(),
            _ => (1 + random.below(self.side - 1)).into(),
        };
        format.bits_of(value)
    }

    /// How many threads or pixels there are.
    fn area(self) -> u32 {
        if self.length > self.side { self.length } else { self.side * self.height.max(2) }
    }

    /// Elements that follow each other name different places, so that their threads do not race.
    fn place(self, first_bits: [Option<u8>; 2], scale: u8, random: Random) -> u64 {
        /// A prime above any side, which scatters the places.
        const STEP: u64 = 4099;
        let [columns, rows] = [self.side, self.height].map(|it| u64::from(it >> scale).max(1));
        let ordinal = u64::from(self.ordinal);
        // The bits below may hold a count.
        let below = |bit: u8| u64::from(1 + random.below(3)) & ((1 << bit) - 1);
        match first_bits {
            [Some(x), Some(y)] if x != y => {
                let cell = ordinal * STEP % (columns * rows);
                (cell % columns) << x | (cell / columns) << y | below(x.min(y))
            }
            [Some(x), None] => ordinal << x | below(x),
            [_, y] => (ordinal % rows) << y.unwrap_or(0),
        }
    }

    /// Fills one constant buffer or structure. `hints` has one for each field.
    pub fn fill(
        self,
        record: &mut [u8],
        (fields, hints): (&[Field], &[Hint]),
        cells: &Cells,
        random: Random,
    ) {
        let mut width = None;
        for (field, &hint) in fields.iter().zip(hints) {
            for (row, column) in field.places() {
                let offset = field.offset_of(row, column);
                let mut role = cells.at(offset).map_or(Role::Plain, |it| it.role);
                if field.rows > 1 && field.columns > 1 {
                    role = Role::Matrix { is_diagonal: row == column };
                }
                let own = self.along_axis(field, offset, (hint, role), &mut width);
                let named = own.named(field, hint, column, role, random);
                let bits = match named {
                    _ if field.is_bool => random.at(offset).below(2).into(),
                    Some(value) => field.format.bits_of(value),
                    None => own.number(Number { format: field.format, role }, random.at(offset)),
                };
                field.format.write(record, offset as usize, bits);
            }
        }
    }

    /// These values with the height for their side, if the number is a height: its name says so, or
    /// it follows a width of its kind. `width` keeps the end and the kind of the last width.
    fn along_axis(
        self,
        field: &Field,
        offset: u32,
        meaning: (Hint, Role),
        width: &mut Option<(u32, Hint)>,
    ) -> Self {
        let kind = match meaning {
            _ if self.side == self.height => return self,
            (Hint::Size, Role::Plain | Role::Count | Role::TexelStep) | (_, Role::Size) => {
                Hint::Size
            }
            (Hint::ReciprocalSize, Role::Plain) | (_, Role::TexelStep | Role::ReciprocalSize) => {
                Hint::ReciprocalSize
            }
            _ => return self,
        };
        let words = words(&field.name);
        let is_named = |word: &str| words.iter().any(|it| it == word);
        let is_height = match (is_named("width"), is_named("height")) {
            (has_width, has_height) if has_width != has_height && field.columns == 1 => has_height,
            _ => *width == Some((offset, kind)),
        };
        *width = (!is_height).then_some((offset + u32::from(field.format.bytes), kind));
        if is_height { Self { side: self.height, length: self.height, ..self } } else { self }
    }

    /// A name decides only where the code leaves doubt.
    fn named(
        self,
        field: &Field,
        hint: Hint,
        column: u32,
        role: Role,
        random: Random,
    ) -> Option<f64> {
        let of = |column| random.at(field.offset_of(0, column));
        let own = of(column);
        Some(match (hint, role) {
            (Hint::Size, Role::Plain | Role::Count | Role::TexelStep) => self.side.into(),
            (Hint::ReciprocalSize, Role::Plain) => 1.0 / f64::from(self.side),
            (Hint::Count, Role::Plain) => 4.0,
            (_, Role::Plain | Role::TexelStep) => match hint {
                Hint::Ambient => own.between(0.2, 0.3),
                Hint::Colour if column == 3 => 1.0,
                Hint::Colour => own.between(0.4, 1.0),
                Hint::Direction => {
                    let [x, y, z] = [of(0).between(-0.6, 0.6), of(1).between(0.3, 0.8), -0.7];
                    rounded([x, y, z].get(column as usize)? / (x * x + y * y + z * z).sqrt())
                }
                Hint::Camera => *[0.1, 0.6, -2.5, 1.0].get(column as usize)?,
                Hint::Position if column == 3 => 1.0,
                Hint::Position => own.between(-1.0, 1.0),
                Hint::Small => own.between(0.02, 0.2),
                Hint::Large => own.between(2.0, 4.0),
                Hint::Padding => 0.0,
                _ => return None,
            },
            _ => return None,
        })
    }
}

pub fn hints(fields: &[Field]) -> Vec<Hint> {
    fields.iter().map(hint).collect()
}

/// The format that all these numbers have, or else words of no stated type.
pub fn common_format(mut formats: impl Iterator<Item = DataFormat>) -> DataFormat {
    match formats.next() {
        Some(first) if formats.all(|it| it == first) => first,
        Some(_) => DataFormat::WORD,
        None => DataFormat::new(Notation::Unsigned, 4),
    }
}
