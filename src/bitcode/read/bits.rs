//! Reads numbers of any width from bytes.

use super::fault::{Read, bail};

/// What one unaligned load is sure to hold.
const LOADED_BITS: u64 = 57;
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
        let start = (position / 8) as usize;
        let word = match bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_word(bytes, start),
        };
        let word = word >> (position % 8);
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
    fn advance(&mut self, width: u64) {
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

    /// Appends `count` characters of `WIDTH` bits, `N` from each load. Six bits mean char6.
    #[inline(always)]
    pub fn fixed_text<const WIDTH: u8, const N: usize>(
        &mut self,
        count: usize,
        text: &mut Vec<u8>,
    ) {
        let (start, length) = (self.position(), text.len() + count);
        let (width, mut position) = (u64::from(WIDTH), start);
        while text.len() < length {
            let word = Self::at(self.bytes, position).word;
            position += width * N as u64;
            text.extend_from_slice(&std::array::from_fn::<_, N, _>(|at| {
                let code = (word >> (at as u64 * width) & !(u64::MAX << width)) as u8;
                if WIDTH == 6 { CHAR6[usize::from(code)] } else { code }
            }));
        }
        text.truncate(length);
        self.seek(start + width * count as u64);
    }

    /// Appends the low bytes of `count` numbers in chunks of six bits.
    #[inline(always)]
    pub fn variable6_text(&mut self, mut count: usize, text: &mut Vec<u8>) -> Read<()> {
        /// The lowest bit of each of four printable characters, which take two chunks each.
        const EACH: u64 = 0x001_001_001_001;
        while count > 0 {
            let word = self.peek(48);
            if count >= 4 && word & (EACH * 0x820) == EACH * 0x20 {
                let joined = word & (EACH * 0x1f) | word >> 1 & (EACH * 0xe0);
                text.extend_from_slice(&[0, 12, 24, 36].map(|shift| (joined >> shift) as u8));
                self.advance(48);
                count -= 4;
            } else {
                text.push(self.variable6()? as u8);
                count -= 1;
            }
        }
        Ok(())
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    let rest = bytes.get(start..).unwrap_or_default();
    rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}
