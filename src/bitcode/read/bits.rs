//! Reads numbers of any width from bytes.

use super::fault::{Read, bail};

/// What one unaligned load is sure to hold.
const PEEKED_BITS: u64 = 57;

/// Yields zeros past the end, so that the caller checks its position once a record.
#[derive(Clone)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    pub position: u64,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Bits { bytes, position: 0 }
    }

    pub fn end(&self) -> u64 {
        self.bytes.len() as u64 * 8
    }

    #[inline]
    fn peek(&self) -> u64 {
        let start = (self.position / 8) as usize;
        let word = self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk).copied();
        u64::from_le_bytes(word.unwrap_or_else(|| padded(self.bytes, start))) >> (self.position % 8)
    }

    /// `width` is at most 32.
    #[inline]
    pub fn fixed(&mut self, width: u8) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += u64::from(width);
        value
    }

    /// Chunks of `width` bits, from 2 to 32, whose top bit says that another follows.
    #[inline]
    pub fn variable(&mut self, width: u8) -> Read<u64> {
        let more = 1 << (width - 1);
        let first = self.fixed(width);
        if first & more == 0 {
            return Ok(first);
        }
        let (mut value, mut shift) = (first & (more - 1), width - 1);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
            shift += width - 1;
            if shift >= 64 {
                bail!("a number is longer than 64 bits");
            }
        }
    }

    /// Appends `count` numbers of `width` bits, from 1 to 32. One load serves several.
    #[inline]
    pub fn fixed_run(&mut self, width: u8, count: usize, numbers: &mut Vec<u64>) {
        let (width, mut word, mut left) = (u64::from(width), 0, 0);
        numbers.extend((0..count).map(|_| {
            if left < width {
                (word, left) = (self.peek(), PEEKED_BITS);
            }
            let number = word & ((1 << width) - 1);
            (word, left) = (word >> width, left - width);
            self.position += width;
            number
        }));
    }

    /// Appends `count` numbers in chunks of six bits, as every unabbreviated record has them.
    #[inline]
    pub fn variable_run(&mut self, count: usize, numbers: &mut Vec<u64>) -> Read<()> {
        let (mut word, mut left, mut outcome) = (0, 0, Ok(()));
        // A copy can stay in registers.
        let mut bits = self.clone();
        numbers.extend((0..count).map(|_| {
            if left < 12 {
                (word, left) = (bits.peek(), PEEKED_BITS);
            }
            let (number, width) = match word & 0x820 {
                0 | 0x800 => (word & 0x1f, 6),
                0x20 => (word & 0x1f | word >> 1 & 0x3e0, 12),
                _ => {
                    left = 0;
                    return bits.variable(6).map_err(|fault| outcome = Err(fault)).unwrap_or(0);
                }
            };
            (word, left) = (word >> width, left - width);
            bits.position += width;
            number
        }));
        self.position = bits.position;
        outcome
    }

    pub fn align_to_word(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
fn padded(bytes: &[u8], start: usize) -> [u8; 8] {
    std::array::from_fn(|offset| bytes.get(start + offset).copied().unwrap_or(0))
}
