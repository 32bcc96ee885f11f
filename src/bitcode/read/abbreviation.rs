//! Abbreviations, which say how a record's fields are stored.

use super::bits::Bits;
use super::fault::{Read, bail, ensure};

pub const MAX_FIELDS: usize = 64;

/// How one number is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Literal(u64),
    Fixed(u8),
    Variable(u8),
    Variable6,
    Char6,
}

/// What follows a record's single fields.
#[derive(Clone, Copy)]
pub enum Tail {
    Nothing,
    Array(Encoding),
    Blob,
}

#[derive(Clone, Copy)]
pub struct Abbreviation {
    pub code: Encoding,
    /// Where the encodings of its single fields are, among those of all abbreviations.
    pub singles: (u32, u32),
    pub tail: Tail,
}

enum Item {
    Single(Encoding),
    Array,
    Blob,
}

impl Encoding {
    #[inline(always)]
    pub fn read(self, bits: &mut Bits) -> Read<u64> {
        match self {
            Self::Literal(value) => Ok(value),
            Self::Fixed(width) => Ok(bits.fixed(width)),
            Self::Variable(width) => bits.variable(width),
            Self::Variable6 => bits.variable6(),
            Self::Char6 => Ok(bits.char6().into()),
        }
    }
}

impl Abbreviation {
    #[inline(always)]
    pub fn read(bits: &mut Bits, encodings: &mut Vec<Encoding>) -> Read<Self> {
        let count = bits.variable(5)?;
        ensure!((1..=MAX_FIELDS as u64).contains(&count), "an abbreviation has {count} fields");
        let Item::Single(code) = item(bits)? else {
            bail!("an abbreviation has a misplaced array")
        };
        let (start, mut tail, mut left) = (encodings.len() as u32, Tail::Nothing, count - 1);
        while left > 0 {
            match (item(bits)?, left) {
                (Item::Single(single), _) => encodings.push(single),
                (Item::Blob, 1) => tail = Tail::Blob,
                (Item::Array, 2) => {
                    tail = match item(bits)? {
                        // An element must take up bits, or a short file could hold a vast array.
                        Item::Single(Encoding::Literal(_)) | Item::Array | Item::Blob => {
                            bail!("an abbreviation has a misplaced array")
                        }
                        Item::Single(element) => Tail::Array(element),
                    };
                    break;
                }
                _ => bail!("an abbreviation has a misplaced array"),
            }
            left -= 1;
        }
        Ok(Self { code, singles: (start, encodings.len() as u32), tail })
    }
}

#[inline(always)]
fn item(bits: &mut Bits) -> Read<Item> {
    if bits.fixed(1) == 1 {
        return Ok(Item::Single(Encoding::Literal(bits.variable(8)?)));
    }
    Ok(match bits.fixed(3) {
        kind @ (1 | 2) => Item::Single(match (kind, bits.variable(5)?) {
            (_, 0) => Encoding::Literal(0),
            (1, width @ 1..=32) => Encoding::Fixed(width as u8),
            (2, 6) => Encoding::Variable6,
            (2, width @ 2..=32) => Encoding::Variable(width as u8),
            (_, width) => bail!("an abbreviation has a field of {width} bits"),
        }),
        3 => Item::Array,
        4 => Item::Single(Encoding::Char6),
        5 => Item::Blob,
        kind => bail!("an abbreviation uses the unknown encoding {kind}"),
    })
}
