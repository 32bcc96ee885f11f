//! The bitstream's layer of blocks, abbreviations and records.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bits::Bits;
use super::fault::{Read, bail, ensure, need};

const MAX_ABBREVIATIONS: usize = 256;
const MAX_ABBREVIATION_FIELDS: u64 = 64;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u8),
    Variable(u8),
    Char6,
    /// The last encoding of the abbreviation is that of the elements.
    Array,
    Blob,
}

/// Each is a range of [`Stream::encodings`].
type Abbreviations = SmallVec<[Range<u32>; 12]>;

/// A block that has been entered.
pub struct Scope {
    pub id: u64,
    width: u8,
    end: u64,
    abbreviations: Abbreviations,
}

pub enum Entry {
    /// Its code; its fields are in [`Stream::fields`].
    Record(u32),
    Block(Scope),
    End,
}

pub struct Stream<'a> {
    bits: Bits<'a>,
    /// Where the latest entry starts.
    pub entry_bit: u64,
    fields: Vec<u64>,
    encodings: Vec<Encoding>,
    /// What BLOCKINFO defines for each block id.
    shared: FxHashMap<u64, Abbreviations>,
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Stream {
            bits: Bits::new(bytes),
            entry_bit: 0,
            fields: Vec::with_capacity(256),
            encodings: Vec::with_capacity(128),
            shared: FxHashMap::default(),
        }
    }

    /// Checks the magic number and returns the scope that holds the outermost blocks.
    pub fn open(&mut self) -> Read<Scope> {
        ensure!(self.bits.fixed(32) == 0xDEC0_4342, "the bitcode's magic number is missing");
        Ok(Scope { id: u64::MAX, width: 2, end: self.bits.end(), abbreviations: SmallVec::new() })
    }

    pub fn bits_left(&self, scope: &Scope) -> u64 {
        scope.end.saturating_sub(self.bits.position)
    }

    pub fn fields(&self) -> &[u64] {
        &self.fields
    }

    #[inline]
    pub fn next(&mut self, scope: &mut Scope) -> Read<Entry> {
        match self.record(scope)? {
            Some(code) => Ok(Entry::Record(code)),
            None => self.any_entry(scope),
        }
    }

    /// Reads the next entry if it is a record, as nearly all are.
    fn record(&mut self, scope: &Scope) -> Read<Option<u32>> {
        self.entry_bit = self.bits.position;
        let code = match self.bits.fixed(scope.width) {
            0..3 => {
                self.bits.position = self.entry_bit;
                return Ok(None);
            }
            3 => self.plain_record(scope)?,
            id => self.abbreviated_record(scope, id)?,
        };
        ensure!(self.bits.position <= scope.end, "a record runs past the end of its block");
        Ok(Some(code))
    }

    #[cold]
    fn any_entry(&mut self, scope: &mut Scope) -> Read<Entry> {
        loop {
            if let Some(code) = self.record(scope)? {
                return Ok(Entry::Record(code));
            }
            let entry = match self.bits.fixed(scope.width) {
                0 => {
                    self.bits.align_to_word();
                    ensure!(self.bits.position == scope.end, "a block does not end where it says");
                    Entry::End
                }
                1 => Entry::Block(self.enter(scope)?),
                _ => {
                    self.define_abbreviation(&mut scope.abbreviations)?;
                    continue;
                }
            };
            ensure!(self.bits.position <= scope.end, "a record runs past the end of its block");
            return Ok(entry);
        }
    }

    /// The code of the next record, skipping inner blocks, or `None` at the block's end.
    #[inline]
    pub fn next_record(&mut self, scope: &mut Scope) -> Read<Option<u32>> {
        loop {
            match self.next(scope)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(inner) => self.skip(&inner),
                Entry::End => return Ok(None),
            }
        }
    }

    /// Leaves a block that was just entered.
    pub fn skip(&mut self, scope: &Scope) {
        self.bits.position = scope.end;
    }

    /// Reads a BLOCKINFO block, which defines abbreviations for other blocks.
    pub fn read_block_info(&mut self, mut scope: Scope) -> Read<()> {
        const SET_BLOCK_ID: u32 = 1;
        let mut target = None;
        loop {
            let code = self.next_record(&mut scope)?;
            for abbreviation in scope.abbreviations.drain(..) {
                let target = need!(target, "a shared abbreviation is for no block");
                let shared = self.shared.entry(target).or_default();
                ensure!(shared.len() < MAX_ABBREVIATIONS, "a block has too many abbreviations");
                shared.push(abbreviation);
            }
            match code {
                Some(SET_BLOCK_ID) => target = self.fields.first().copied(),
                Some(_) => {}
                None => return Ok(()),
            }
        }
    }

    fn enter(&mut self, outer: &Scope) -> Read<Scope> {
        let id = self.bits.variable(8)?;
        let width = self.bits.variable(4)?;
        self.bits.align_to_word();
        let words = self.bits.fixed(32);
        let end = self.bits.position + words * 32;
        ensure!(end <= outer.end, "a block of {words} words runs past the end of what holds it");
        ensure!((2..=32).contains(&width), "a block's entries have an id of {width} bits");
        let abbreviations = self.shared.get(&id).cloned().unwrap_or_default();
        Ok(Scope { id, width: width as u8, end, abbreviations })
    }

    fn define_abbreviation(&mut self, defined: &mut Abbreviations) -> Read<()> {
        let count = self.bits.variable(5)?;
        ensure!(
            (1..=MAX_ABBREVIATION_FIELDS).contains(&count),
            "an abbreviation has {count} fields"
        );
        ensure!(defined.len() < MAX_ABBREVIATIONS, "a block has too many abbreviations");
        let start = self.encodings.len();
        for _ in 0..count {
            let encoding = self.encoding()?;
            self.encodings.push(encoding);
        }
        let scalars = match &self.encodings[start..] {
            // An element must take up bits, or a short file could hold a vast array.
            [
                scalars @ ..,
                Encoding::Array,
                Encoding::Fixed(_) | Encoding::Variable(_) | Encoding::Char6,
            ]
            | [scalars @ .., Encoding::Blob]
            | scalars => scalars,
        };
        let misplaced = scalars.iter().any(|e| matches!(e, Encoding::Array | Encoding::Blob));
        ensure!(!scalars.is_empty() && !misplaced, "an abbreviation has a misplaced array");
        defined.push(start as u32..self.encodings.len() as u32);
        Ok(())
    }

    fn encoding(&mut self) -> Read<Encoding> {
        if self.bits.fixed(1) == 1 {
            return Ok(Encoding::Literal(self.bits.variable(8)?));
        }
        Ok(match self.bits.fixed(3) {
            kind @ (1 | 2) => match (kind, self.bits.variable(5)?) {
                (_, 0) => Encoding::Literal(0),
                (1, width @ 1..=32) => Encoding::Fixed(width as u8),
                (2, width @ 2..=32) => Encoding::Variable(width as u8),
                (_, width) => bail!("an abbreviation has a field of {width} bits"),
            },
            3 => Encoding::Array,
            4 => Encoding::Char6,
            5 => Encoding::Blob,
            kind => bail!("an abbreviation uses the unknown encoding {kind}"),
        })
    }

    fn plain_record(&mut self, scope: &Scope) -> Read<u32> {
        self.fields.clear();
        let code = self.bits.variable(6)?;
        let count = field_count(&mut self.bits, scope)?;
        self.bits.variable_run(count, &mut self.fields)?;
        Ok(u32::try_from(code).unwrap_or(u32::MAX))
    }

    fn abbreviated_record(&mut self, scope: &Scope, id: u64) -> Read<u32> {
        let range = scope.abbreviations.get(id as usize - 4);
        let range = need!(range, "a record uses the undefined abbreviation {id}");
        let encodings = &self.encodings[range.start as usize..range.end as usize];
        // A copy can stay in registers.
        let (bits, fields) = (&mut self.bits.clone(), &mut self.fields);
        fields.clear();
        let code = scalar(bits, encodings[0])?;
        for &encoding in &encodings[1..] {
            match encoding {
                Encoding::Array => {
                    let (count, start) = (field_count(bits, scope)?, fields.len());
                    match encodings[encodings.len() - 1] {
                        Encoding::Fixed(width) => bits.fixed_run(width, count, fields),
                        Encoding::Variable(6) => bits.variable_run(count, fields)?,
                        Encoding::Char6 => {
                            bits.fixed_run(6, count, fields);
                            let spell = |it: &mut u64| *it = CHAR6[*it as usize % 64].into();
                            fields[start..].iter_mut().for_each(spell);
                        }
                        element => {
                            for _ in 0..count {
                                fields.push(scalar(bits, element)?);
                            }
                        }
                    }
                    break;
                }
                Encoding::Blob => {
                    let count = field_count(bits, scope)?;
                    bits.align_to_word();
                    bits.fixed_run(8, count, fields);
                    bits.align_to_word();
                }
                _ => fields.push(scalar(bits, encoding)?),
            }
        }
        self.bits.position = bits.position;
        Ok(u32::try_from(code).unwrap_or(u32::MAX))
    }
}

#[inline(always)]
fn field_count(bits: &mut Bits, scope: &Scope) -> Read<usize> {
    let count = bits.variable(6)?;
    let left = scope.end.saturating_sub(bits.position);
    ensure!(count <= left, "a record of {count} fields runs past the end of its block");
    Ok(count as usize)
}

#[inline(always)]
fn scalar(bits: &mut Bits, encoding: Encoding) -> Read<u64> {
    match encoding {
        Encoding::Literal(value) => Ok(value),
        Encoding::Fixed(width) => Ok(bits.fixed(width)),
        Encoding::Variable(width) => bits.variable(width),
        Encoding::Char6 => Ok(CHAR6[bits.fixed(6) as usize].into()),
        Encoding::Array | Encoding::Blob => bail!("an abbreviation has a misplaced array"),
    }
}
