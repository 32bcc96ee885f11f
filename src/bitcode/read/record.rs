//! Decodes the fields of one record.

use super::abbreviation::{Abbreviation, Encoding, MAX_FIELDS, Tail};
use super::bits::{Bits, TEXT_SLACK};
use super::fault::{Read, ensure};

/// The latest record. Its buffers never shrink.
pub struct Record {
    fields: Vec<u64>,
    field_count: usize,
    text: Vec<u8>,
    text_length: usize,
    /// The size of the bitcode, which no count of fields can exceed: each takes a bit at least.
    total_bits: u64,
}

impl Record {
    pub fn new(total_bits: u64) -> Self {
        let (fields, text) = (vec![0; 2 * MAX_FIELDS], vec![0; 256]);
        Self { fields, field_count: 0, text, text_length: 0, total_bits }
    }

    #[inline]
    pub fn fields(&self) -> &[u64] {
        &self.fields[..self.field_count]
    }

    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.text[..self.text_length]
    }

    #[inline(always)]
    pub fn read_plain(&mut self, bits: &mut Bits) -> Read<()> {
        let count = bits.variable6()?;
        for field in self.room_for_fields(0, count)? {
            *field = bits.variable6()?;
        }
        Ok(())
    }

    /// The first field stays a number if the record `is_numbered`.
    #[inline(always)]
    pub fn read_plain_text(&mut self, bits: &mut Bits, is_numbered: bool) -> Read<()> {
        let count = bits.variable6()?;
        self.field_count = usize::from(is_numbered && count > 0);
        if self.field_count == 1 {
            self.fields[0] = bits.variable6()?;
        }
        let length = self.make_room_for_text(count - self.field_count as u64)?;
        bits.variable6_text(&mut self.text[..length])
    }

    #[inline(always)]
    pub fn read_singles(
        &mut self,
        bits: &mut Bits,
        abbreviation: &Abbreviation,
        encodings: &[Encoding],
    ) -> Read<()> {
        let (start, end) = abbreviation.singles;
        let encodings = &encodings[start as usize..end as usize];
        self.field_count = encodings.len();
        for (field, encoding) in self.fields[..encodings.len()].iter_mut().zip(encodings) {
            *field = encoding.read(bits)?;
        }
        Ok(())
    }

    /// Returns where it ends. Few records have one, so it stays out of the others' way.
    #[inline(never)]
    pub fn read_tail(&mut self, bytes: &[u8], position: u64, tail: &Tail) -> Read<u64> {
        let bits = &mut Bits::at(bytes, position);
        let count = if matches!(tail, Tail::Nothing) { 0 } else { bits.variable6()? };
        let fields = self.room_for_fields(self.field_count, count)?;
        match *tail {
            Tail::Nothing => {}
            Tail::Array(Encoding::Fixed(width)) => {
                for field in fields {
                    *field = bits.fixed(width);
                }
            }
            Tail::Array(element) => {
                for field in fields {
                    *field = element.read(bits)?;
                }
            }
            Tail::Blob => {
                bits.align_to_word();
                for field in fields {
                    *field = bits.fixed(8);
                }
                bits.align_to_word();
            }
        }
        Ok(bits.position())
    }

    /// As [`Self::read_tail`], for a record of text.
    #[inline(never)]
    pub fn read_text_tail(
        &mut self,
        bytes: &[u8],
        position: u64,
        tail: &Tail,
        is_numbered: bool,
    ) -> Read<u64> {
        let numbers = usize::from(is_numbered);
        let (Tail::Array(element @ (Encoding::Char6 | Encoding::Fixed(7 | 8))), true) =
            (tail, self.field_count == numbers)
        else {
            let end = self.read_tail(bytes, position, tail)?;
            return self.turn_into_text(numbers).map(|()| end);
        };
        let bits = &mut Bits::at(bytes, position);
        let length = self.make_room_for_text(bits.variable6()?)?;
        match element {
            Encoding::Fixed(8) => bits.fixed_text::<8, 7>(length, &mut self.text),
            Encoding::Fixed(_) => bits.fixed_text::<7, 8>(length, &mut self.text),
            _ => bits.fixed_text::<6, 8>(length, &mut self.text),
        }
        Ok(bits.position())
    }

    #[cold]
    fn turn_into_text(&mut self, numbers: usize) -> Read<()> {
        let numbers = numbers.min(self.field_count);
        let length = self.make_room_for_text((self.field_count - numbers) as u64)?;
        for (character, &field) in self.text[..length].iter_mut().zip(&self.fields[numbers..]) {
            *character = field as u8;
        }
        self.field_count = numbers;
        Ok(())
    }

    /// For `count` more after the first `kept`.
    #[inline(always)]
    fn room_for_fields(&mut self, kept: usize, count: u64) -> Read<&mut [u64]> {
        if count > (self.fields.len() - kept) as u64 {
            grow(&mut self.fields, kept, count, self.total_bits)?;
        }
        self.field_count = kept + count as usize;
        Ok(&mut self.fields[kept..self.field_count])
    }

    #[inline(always)]
    fn make_room_for_text(&mut self, length: u64) -> Read<usize> {
        if length > (self.text.len() - TEXT_SLACK) as u64 {
            grow(&mut self.text, TEXT_SLACK, length, self.total_bits)?;
        }
        self.text_length = length as usize;
        Ok(self.text_length)
    }
}

#[cold]
fn grow<T: Copy + Default>(buffer: &mut Vec<T>, spare: usize, count: u64, limit: u64) -> Read<()> {
    ensure!(count <= limit, "a record of {count} fields runs past the end of its block");
    buffer.resize(spare + count as usize, T::default());
    Ok(())
}
