//! Reads numbers of any width from bytes.

use super::fault::{Read, bail};

/// Yields zeros past the end, so that the caller checks its position once a record.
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

    /// At least the next 57 bits.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.bytes.get((self.position / 8) as usize..).unwrap_or_default();
        let word = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut word = [0; 8];
            word[..rest.len()].copy_from_slice(rest);
            word
        });
        u64::from_le_bytes(word) >> (self.position % 8)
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
        let (mut value, mut shift) = (0, 0);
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

    pub fn align_to_word(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}
