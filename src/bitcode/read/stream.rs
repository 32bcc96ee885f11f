//! The bitstream's layer of blocks and records.

use super::abbreviation::{Abbreviation, Encoding, Tail};
use super::bits::{Bits, load};
use super::block;
use super::fault::{Read, ensure, need};
use super::record::Record;

const MAX_ABBREVIATIONS: usize = 256;

// The ids of entries. Higher ones name abbreviations.
const END: u64 = 0;
const ENTER: u64 = 1;
const DEFINE: u64 = 2;
const PLAIN_RECORD: u64 = 3;

/// A block that has been entered.
pub struct Scope {
    pub id: u64,
    width: u8,
    end: u64,
    /// Where its own start in [`Stream::abbreviations`].
    first_abbreviation: usize,
    /// Sets of codes: the records that end in text, and those of them that start with a number.
    texts: u64,
    numbered_texts: u64,
}

impl Scope {
    /// Records of this code, below 64, will have their fields in [`Stream::text`].
    pub fn expect_text(&mut self, code: u32) {
        self.texts |= 1 << code;
    }

    /// As [`Self::expect_text`], but the first field stays a number.
    pub fn expect_number_and_text(&mut self, code: u32) {
        self.expect_text(code);
        self.numbered_texts |= 1 << code;
    }

    #[inline(always)]
    fn has_text(&self, code: u64) -> bool {
        code < 64 && self.texts >> code & 1 != 0
    }

    #[inline(always)]
    fn is_numbered(&self, text_code: u64) -> bool {
        self.numbered_texts >> text_code & 1 != 0
    }
}

pub enum Entry {
    /// Its code; its fields are in [`Stream::fields`].
    Record(u32),
    Block(Scope),
    End,
}

pub struct Stream<'a> {
    bytes: &'a [u8],
    position: u64,
    /// Where the latest entry starts.
    pub entry_bit: u64,
    record: Record,
    encodings: Vec<Encoding>,
    /// Those of every open block, the innermost last.
    abbreviations: Vec<Abbreviation>,
    /// What BLOCKINFO defines, by block id. Blocks with higher ids are only ever skipped.
    shared: [Vec<Abbreviation>; block::TYPES as usize + 1],
    /// The id of the block that BLOCKINFO is speaking of.
    described: Option<u64>,
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Stream {
            bytes,
            position: 0,
            entry_bit: 0,
            record: Record::new(bytes.len() as u64 * 8),
            encodings: Vec::with_capacity(64),
            abbreviations: Vec::with_capacity(20),
            shared: Default::default(),
            described: None,
        }
    }

    /// Checks the magic number and returns the scope that holds the outermost blocks.
    pub fn open(&mut self) -> Read<Scope> {
        ensure!(self.bytes.starts_with(b"BC\xC0\xDE"), "the bitcode's magic number is missing");
        self.position = 32;
        Ok(self.begin(u64::MAX, 2, self.bytes.len() as u64 * 8))
    }

    pub fn bits_left(&self, scope: &Scope) -> u64 {
        scope.end.saturating_sub(self.position)
    }

    #[inline]
    pub fn fields(&self) -> &[u64] {
        self.record.fields()
    }

    /// One byte a field, for a record that its [`Scope`] expects to hold text.
    pub fn text(&self) -> &[u8] {
        self.record.text()
    }

    #[inline(always)]
    pub fn next(&mut self, scope: &Scope) -> Read<Entry> {
        self.entry_bit = self.position;
        let word = load(self.bytes, self.position);
        Ok(Entry::Record(match word & !(u64::MAX << scope.width) {
            PLAIN_RECORD => self.plain_record(scope, word)?,
            id @ ..PLAIN_RECORD => return self.other_entry(scope, id, word),
            id => self.abbreviated_record(scope, id, word)?,
        }))
    }

    /// The code of the next record, skipping inner blocks, or `None` at the block's end.
    #[inline(always)]
    pub fn next_record(&mut self, scope: &Scope) -> Read<Option<u32>> {
        loop {
            match self.next(scope)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(inner) => self.skip(&inner),
                Entry::End => return Ok(None),
            }
        }
    }

    /// Leaves the innermost open block.
    pub fn skip(&mut self, scope: &Scope) {
        self.position = scope.end;
        self.abbreviations.truncate(scope.first_abbreviation);
    }

    /// Reads a BLOCKINFO block, which defines abbreviations for other blocks.
    pub fn read_block_info(&mut self, scope: Scope) -> Read<()> {
        const SET_BLOCK_ID: u32 = 1;
        self.described = None;
        while let Some(code) = self.next_record(&scope)? {
            if code == SET_BLOCK_ID {
                self.described = self.fields().first().copied();
            }
        }
        Ok(())
    }

    /// `word` has the bits that the entry starts with.
    #[inline(always)]
    fn bits_after_id(&self, scope: &Scope, word: u64) -> Bits<'a> {
        let mut bits = Bits::loaded(self.bytes, self.position, word);
        bits.advance(scope.width.into());
        bits
    }

    #[inline(never)]
    fn plain_record(&mut self, scope: &Scope, word: u64) -> Read<u32> {
        let bits = &mut self.bits_after_id(scope, word);
        let code = bits.variable6()?;
        if scope.has_text(code) {
            self.record.read_plain_text(bits, scope.is_numbered(code))?;
        } else {
            self.record.read_plain(bits)?;
        }
        self.finish_record(scope, code, bits.position())
    }

    #[inline(never)]
    fn abbreviated_record(&mut self, scope: &Scope, id: u64, word: u64) -> Read<u32> {
        let bits = &mut self.bits_after_id(scope, word);
        let at = scope.first_abbreviation + (id - PLAIN_RECORD - 1) as usize;
        let abbreviation =
            need!(self.abbreviations.get(at), "a record uses the undefined abbreviation {id}");
        let code = match abbreviation.code {
            Encoding::Literal(code) => code,
            other => other.read(bits)?,
        };
        self.record.read_singles(bits, abbreviation, &self.encodings)?;
        let end = match (&abbreviation.tail, bits.position()) {
            (tail, position) if scope.has_text(code) => {
                self.record.read_text_tail(self.bytes, position, tail, scope.is_numbered(code))?
            }
            (Tail::Nothing, end) => end,
            (tail, position) => self.record.read_tail(self.bytes, position, tail)?,
        };
        self.finish_record(scope, code, end)
    }

    #[inline(always)]
    fn finish_record(&mut self, scope: &Scope, code: u64, end: u64) -> Read<u32> {
        self.position = end;
        ensure!(end <= scope.end, "a record runs past the end of its block");
        Ok(u32::try_from(code).unwrap_or(u32::MAX))
    }

    #[inline(never)]
    fn other_entry(&mut self, scope: &Scope, id: u64, word: u64) -> Read<Entry> {
        match id {
            END => {
                let end = (self.position + u64::from(scope.width)).next_multiple_of(32);
                ensure!(end == scope.end, "a block does not end where it says");
                self.skip(scope);
                Ok(Entry::End)
            }
            ENTER => self.enter(scope, word).map(Entry::Block),
            _ => {
                self.read_abbreviations(scope)?;
                self.next(scope)
            }
        }
    }

    /// All that come in a row.
    #[inline(never)]
    fn read_abbreviations(&mut self, scope: &Scope) -> Read<()> {
        let (mut ignored, mut first) = (Vec::new(), 0);
        let list = if scope.id == block::BLOCK_INFO {
            let id = need!(self.described, "a shared abbreviation is for no block");
            usize::try_from(id).ok().and_then(|id| self.shared.get_mut(id)).unwrap_or(&mut ignored)
        } else {
            first = scope.first_abbreviation;
            &mut self.abbreviations
        };
        list.reserve(8);
        loop {
            let mut bits = Bits::at(self.bytes, self.position);
            if bits.fixed(scope.width) != DEFINE {
                return Ok(());
            }
            self.entry_bit = self.position;
            ensure!(list.len() - first < MAX_ABBREVIATIONS, "a block has too many abbreviations");
            list.push(Abbreviation::read(&mut bits, &mut self.encodings)?);
            self.position = bits.position();
        }
    }

    fn enter(&mut self, outer: &Scope, word: u64) -> Read<Scope> {
        let mut bits = self.bits_after_id(outer, word);
        let id = bits.variable(8)?;
        let width = bits.variable(4)?;
        bits.align_to_word();
        let words = bits.fixed(32);
        self.position = bits.position();
        let end = self.position + words * 32;
        ensure!(end <= outer.end, "a block of {words} words runs past the end of what holds it");
        ensure!((2..=32).contains(&width), "a block's entries have an id of {width} bits");
        Ok(self.begin(id, width as u8, end))
    }

    fn begin(&mut self, id: u64, width: u8, end: u64) -> Scope {
        let first_abbreviation = self.abbreviations.len();
        if let Some(shared) = super::lookup(&self.shared, id) {
            self.abbreviations.extend_from_slice(shared);
        }
        Scope { id, width, end, first_abbreviation, texts: 0, numbered_texts: 0 }
    }
}
