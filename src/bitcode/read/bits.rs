//! Reads numbers of any width from bytes.

use super::fault::{Read, bail};

/// What one unaligned load is sure to hold.
const LOADED_BITS: u64 = 57;
/// How far past its end a text may be written.
pub const TEXT_SLACK: usize = 8;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// Yields zeros past the end, so that the caller checks its position once a record.
///
/// It is made anew for each record, and its methods are inlined, so that it stays in registers.
pub struct Bits<'a> {
    bytes: &'a [u8],
    /// Its low `left` bits come next, and reach up to `word_end`.
    word: u64,
    left: u64,
    word_end: u64,
}

impl<'a> Bits<'a> {
    #[inline(always)]
    pub fn at(bytes: &'a [u8], position: u64) -> Self {
        Self::loaded(bytes, position, load(bytes, position))
    }

    /// `word` is what [`load`] gave for this position.
    #[inline(always)]
    pub fn loaded(bytes: &'a [u8], position: u64, word: u64) -> Self {
        Bits { bytes, word, left: LOADED_BITS, word_end: position + LOADED_BITS }
    }

    #[inline(always)]
    pub fn position(&self) -> u64 {
        self.word_end - self.left
    }

    #[inline(always)]
    fn seek(&mut self, position: u64) {
        *self = Self::at(self.bytes, position);
    }

    #[inline(always)]
    pub fn align_to_word(&mut self) {
        self.seek(self.position().next_multiple_of(32));
    }

    /// At least the next `width` bits.
    #[inline(always)]
    fn peek(&mut self, width: u64) -> u64 {
        if self.left < width {
            self.seek(self.position());
        }
        self.word
    }

    #[inline(always)]
    pub fn advance(&mut self, width: u64) {
        self.word >>= width;
        self.left -= width;
    }

    /// `width` is at most 57.
    #[inline(always)]
    pub fn fixed(&mut self, width: u8) -> u64 {
        let value = self.peek(width.into()) & !(u64::MAX << width);
        self.advance(width.into());
        value
    }

    #[inline(always)]
    pub fn char6(&mut self) -> u8 {
        CHAR6[self.fixed(6) as usize]
    }

    /// Chunks of `width` bits, from 2 to 32, whose top bit says that another follows.
    #[inline(always)]
    pub fn variable(&mut self, width: u8) -> Read<u64> {
        let first = self.fixed(width);
        let more = 1 << (width - 1);
        if first & more == 0 { Ok(first) } else { self.more_chunks(width, first ^ more, width - 1) }
    }

    /// As [`Self::variable`] with a width of six, which most numbers have.
    #[inline(always)]
    pub fn variable6(&mut self) -> Read<u64> {
        let word = self.peek(12);
        if word & 0x20 == 0 {
            self.advance(6);
            return Ok(word & 0x1f);
        }
        self.advance(12);
        let value = word & 0x1f | word >> 1 & 0x3e0;
        if word & 0x800 == 0 { Ok(value) } else { self.more_chunks(6, value, 10) }
    }

    #[inline(always)]
    fn more_chunks(&mut self, width: u8, mut value: u64, mut shift: u8) -> Read<u64> {
        let more = 1 << (width - 1);
        while shift < 64 {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
            shift += width - 1;
        }
        bail!("a number is longer than 64 bits")
    }

    /// Characters of `WIDTH` bits, `N` from each load; six bits mean char6. `text` has room for
    /// `count` and [`TEXT_SLACK`] more.
    #[inline(always)]
    pub fn fixed_text<const WIDTH: u64, const N: usize>(&mut self, count: usize, text: &mut [u8]) {
        let start = self.position();
        let mut position = start;
        for group in text[..count + N - 1].as_chunks_mut::<N>().0 {
            let mut word = load(self.bytes, position);
            for character in group {
                let code = (word & !(u64::MAX << WIDTH)) as u8;
                *character = if WIDTH == 6 { CHAR6[usize::from(code)] } else { code };
                word >>= WIDTH;
            }
            position += WIDTH * N as u64;
        }
        self.seek(start + WIDTH * count as u64);
    }

    /// The low bytes of numbers in chunks of six bits.
    #[inline(always)]
    pub fn variable6_text(&mut self, mut text: &mut [u8]) -> Read<()> {
        /// The lowest bit of each of four printable characters, which take two chunks each.
        const EACH: u64 = 0x001_001_001_001;
        let mut position = self.position();
        while let Some(group) = text.first_chunk_mut::<4>() {
            let word = load(self.bytes, position);
            if word & (EACH * 0x820) != EACH * 0x20 {
                break;
            }
            let joined = word & (EACH * 0x1f) | word >> 1 & (EACH * 0xe0);
            *group =
                [joined as u8, (joined >> 12) as u8, (joined >> 24) as u8, (joined >> 36) as u8];
            (position, text) = (position + 48, &mut text[4..]);
        }
        self.seek(position);
        for character in text {
            *character = self.variable6()? as u8;
        }
        Ok(())
    }
}

/// The bits from `position` on: at least [`LOADED_BITS`] of them.
#[inline(always)]
pub fn load(bytes: &[u8], position: u64) -> u64 {
    let start = (position / 8) as usize;
    let word = match bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
        Some(&word) => u64::from_le_bytes(word),
        None => last_word(bytes, start),
    };
    word >> (position % 8)
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    let rest = bytes.get(start..).unwrap_or_default();
    rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}
