//! A cursor over one record's fields, and the encodings that many records share.

use super::fault::{Read, bail, need};
use crate::bitcode::{BinaryOp, CastOp, Flags, Predicate};

pub struct Fields<'a>(pub &'a [u64]);

impl Fields<'_> {
    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub fn next(&mut self) -> Read<u64> {
        Ok(need!(self.optional(), "a record has too few fields"))
    }

    #[inline]
    pub fn u32(&mut self) -> Read<u32> {
        let value = self.next()?;
        Ok(need!(u32::try_from(value).ok(), "the field {value} does not fit in 32 bits"))
    }

    #[inline]
    pub fn flag(&mut self) -> Read<bool> {
        Ok(self.next()? != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Text that ends at a zero.
    pub fn terminated_text(&mut self) -> Read<String> {
        let length = need!(self.0.iter().position(|&c| c == 0), "a string has no end");
        let text = string(self.0[..length].iter().map(|&field| field as u8).collect());
        self.0 = &self.0[length + 1..];
        Ok(text)
    }

    /// An opcode and the optional flags after it.
    #[inline]
    pub fn binary_op(&mut self, code: u64, is_float: bool) -> Read<(BinaryOp, Flags)> {
        let op = (code < 100).then(|| BinaryOp::from_code(code + 100 * u64::from(is_float)));
        let op = need!(op.flatten(), "binary op {code} does not exist for its operands' type");
        let bits = self.optional().unwrap_or(0);
        let flags = match op {
            _ if is_float => fast_math(bits),
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => {
                Flags((bits as u8 & 3) * Flags::NO_UNSIGNED_WRAP.0)
            }
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::LShr | BinaryOp::AShr if bits & 1 != 0 => {
                Flags::EXACT
            }
            _ => Flags::default(),
        };
        Ok((op, flags))
    }

    pub fn cast_op(&mut self) -> Read<CastOp> {
        let code = self.next()?;
        Ok(need!(CastOp::from_code(code), "cast {code} does not exist"))
    }

    pub fn predicate(&mut self) -> Read<Predicate> {
        let code = self.next()?;
        Ok(need!(Predicate::from_code(code), "comparison {code} does not exist"))
    }
}

/// `fast` implies the other four flags.
pub fn fast_math(bits: u64) -> Flags {
    Flags(if bits & 1 != 0 { 31 } else { bits as u8 & 31 })
}

/// Bytes that are no UTF-8 are replaced.
pub fn string(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The sign is in the low bit, and negative zero is the least number.
pub fn signed(field: u64) -> u64 {
    match field {
        1 => 1 << 63,
        _ if field & 1 == 0 => field >> 1,
        _ => (field >> 1).wrapping_neg(),
    }
}

/// Bytes, from a logarithm plus one.
pub fn alignment(field: u64) -> Read<u32> {
    match field {
        0..=30 => Ok((1 << field) >> 1),
        _ => bail!("an alignment of 2^{} bytes is too large", field - 1),
    }
}

pub fn truncate(value: u64, bits: u32) -> u64 {
    value & (u64::MAX >> 64u32.saturating_sub(bits))
}
