//! The bitstream's layer of blocks and records.

use super::abbreviation::{Abbreviation, Encoding, MAX_FIELDS, Tail};
use super::bits::Bits;
use super::block;
use super::fault::{Read, ensure, need};

const MAX_ABBREVIATIONS: usize = 256;

// The ids of entries. Higher ones name abbreviations.
const END: u64 = 0;
const ENTER: u64 = 1;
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
    fn field_count(&self, bits: &mut Bits) -> Read<usize> {
        let count = bits.variable6()?;
        let left = self.end.saturating_sub(bits.position());
        ensure!(count <= left, "a record of {count} fields runs past the end of its block");
        Ok(count as usize)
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
    /// The first `field_count` are the latest record's. It never shrinks.
    fields: Vec<u64>,
    field_count: usize,
    text: Vec<u8>,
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
            fields: vec![0; 2 * MAX_FIELDS],
            field_count: 0,
            text: Vec::with_capacity(256),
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
        &self.fields[..self.field_count]
    }

    /// One byte a field, for a record that its [`Scope`] expects to hold text.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    #[inline(always)]
    pub fn next(&mut self, scope: &Scope) -> Read<Entry> {
        match self.record(scope)? {
            Some(code) => Ok(Entry::Record(code)),
            None => self.other_entry(scope),
        }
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

    /// Reads the next entry if it is a record, as nearly all are.
    #[inline(never)]
    fn record(&mut self, scope: &Scope) -> Read<Option<u32>> {
        self.entry_bit = self.position;
        let bits = &mut Bits::at(self.bytes, self.position);
        let code;
        match bits.fixed(scope.width) {
            ..PLAIN_RECORD => return Ok(None),
            PLAIN_RECORD => {
                code = bits.variable6()?;
                if scope.has_text(code) {
                    return self.text_record(scope, code, bits.position(), None);
                }
                let count = scope.field_count(bits)?;
                for field in self.more_fields(0, count) {
                    *field = bits.variable6()?;
                }
            }
            id => {
                let at = scope.first_abbreviation + (id - PLAIN_RECORD - 1) as usize;
                let abbreviation = self.abbreviations.get(at);
                let abbreviation =
                    *need!(abbreviation, "a record uses the undefined abbreviation {id}");
                code = match abbreviation.code {
                    Encoding::Literal(code) => code,
                    other => other.read(bits)?,
                };
                if scope.has_text(code) {
                    return self.text_record(scope, code, bits.position(), Some(at));
                }
                self.read_singles(bits, &abbreviation)?;
                self.read_tail(bits, scope, abbreviation.tail)?;
            }
        }
        self.finish_record(scope, code, bits.position())
    }

    #[inline(always)]
    fn finish_record(&mut self, scope: &Scope, code: u64, end: u64) -> Read<Option<u32>> {
        self.position = end;
        ensure!(end <= scope.end, "a record runs past the end of its block");
        Ok(Some(u32::try_from(code).unwrap_or(u32::MAX)))
    }

    /// Room for `count` fields after the first `kept`.
    #[inline(always)]
    fn more_fields(&mut self, kept: usize, count: usize) -> &mut [u64] {
        self.field_count = kept + count;
        if self.fields.len() < self.field_count {
            self.grow_fields();
        }
        &mut self.fields[kept..self.field_count]
    }

    #[cold]
    fn grow_fields(&mut self) {
        self.fields.resize(self.field_count, 0);
    }

    #[inline(always)]
    fn read_singles(&mut self, bits: &mut Bits, abbreviation: &Abbreviation) -> Read<()> {
        let (start, end) = abbreviation.singles;
        let encodings = &self.encodings[start as usize..end as usize];
        self.field_count = encodings.len();
        for (field, encoding) in self.fields.iter_mut().zip(encodings) {
            *field = encoding.read(bits)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn read_tail(&mut self, bits: &mut Bits, scope: &Scope, tail: Tail) -> Read<()> {
        if matches!(tail, Tail::Nothing) {
            return Ok(());
        }
        let count = scope.field_count(bits)?;
        let fields = self.more_fields(self.field_count, count);
        match tail {
            Tail::Array(Encoding::Fixed(width)) => {
                fields.iter_mut().for_each(|field| *field = bits.fixed(width));
            }
            Tail::Array(element) => {
                for field in fields {
                    *field = element.read(bits)?;
                }
            }
            _ => {
                bits.align_to_word();
                fields.iter_mut().for_each(|field| *field = bits.fixed(8));
                bits.align_to_word();
            }
        }
        Ok(())
    }

    /// The rest of a record that ends in text, from `position` on.
    #[inline(never)]
    fn text_record(
        &mut self,
        scope: &Scope,
        code: u64,
        position: u64,
        abbreviation: Option<usize>,
    ) -> Read<Option<u32>> {
        let bits = &mut Bits::at(self.bytes, position);
        let numbers = (scope.numbered_texts >> code & 1) as usize;
        self.text.clear();
        let Some(abbreviation) = abbreviation.map(|at| self.abbreviations[at]) else {
            let count = scope.field_count(bits)?;
            for field in self.more_fields(0, numbers.min(count)) {
                *field = bits.variable6()?;
            }
            bits.variable6_text(count.saturating_sub(numbers), &mut self.text)?;
            return self.finish_record(scope, code, bits.position());
        };
        self.read_singles(bits, &abbreviation)?;
        match abbreviation.tail {
            Tail::Array(element @ (Encoding::Char6 | Encoding::Fixed(7 | 8)))
                if self.field_count == numbers =>
            {
                let count = scope.field_count(bits)?;
                match element {
                    Encoding::Fixed(8) => bits.fixed_text::<8, 7>(count, &mut self.text),
                    Encoding::Fixed(_) => bits.fixed_text::<7, 8>(count, &mut self.text),
                    _ => bits.fixed_text::<6, 8>(count, &mut self.text),
                }
            }
            tail => {
                self.read_tail(bits, scope, tail)?;
                let characters = self.fields[..self.field_count].iter().skip(numbers);
                self.text.extend(characters.map(|&field| field as u8));
                self.field_count = self.field_count.min(numbers);
            }
        }
        self.finish_record(scope, code, bits.position())
    }

    #[inline(never)]
    fn other_entry(&mut self, scope: &Scope) -> Read<Entry> {
        let bits = &mut Bits::at(self.bytes, self.position);
        loop {
            self.entry_bit = bits.position();
            match bits.fixed(scope.width) {
                END => {
                    let end = bits.position().next_multiple_of(32);
                    ensure!(end == scope.end, "a block does not end where it says");
                    self.skip(scope);
                    return Ok(Entry::End);
                }
                ENTER => return self.enter(bits.position(), scope).map(Entry::Block),
                PLAIN_RECORD.. => {
                    self.position = self.entry_bit;
                    return self.next(scope);
                }
                _ => {
                    let abbreviation = Abbreviation::read(bits, &mut self.encodings)?;
                    self.define(abbreviation, scope)?;
                }
            }
        }
    }

    fn enter(&mut self, position: u64, outer: &Scope) -> Read<Scope> {
        let mut bits = Bits::at(self.bytes, position);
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

    #[inline(always)]
    fn define(&mut self, abbreviation: Abbreviation, scope: &Scope) -> Read<()> {
        let (list, first) = if scope.id == block::BLOCK_INFO {
            let id = need!(self.described, "a shared abbreviation is for no block");
            let shared = usize::try_from(id).ok().and_then(|id| self.shared.get_mut(id));
            let Some(shared) = shared else { return Ok(()) };
            if shared.is_empty() {
                *shared = Vec::with_capacity(12);
            }
            (shared, 0)
        } else {
            (&mut self.abbreviations, scope.first_abbreviation)
        };
        ensure!(list.len() - first < MAX_ABBREVIATIONS, "a block has too many abbreviations");
        list.push(abbreviation);
        Ok(())
    }
}
