//! Spells constants.

use super::Printer;
use crate::ir::Scalar;
use crate::print::{ROUNDS_TWICE, reads_best_in_hexadecimal, write_shortest};

/// What the context makes of a literal with no suffix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// It gets the right type.
    Inferred,
    /// As `Inferred`, and it reads best in hexadecimal.
    Mask,
    /// It becomes an `i32` or an `f32`.
    Defaulted,
    /// It would stay abstract.
    Explicit,
}

pub fn float_value(scalar: Scalar, bits: u64) -> Option<f64> {
    match scalar {
        Scalar::F16 => Some(half::f16::from_bits(bits as u16).to_f64()),
        Scalar::F32 => Some(f32::from_bits(bits as u32).into()),
        Scalar::F64 => Some(f64::from_bits(bits)),
        _ => None,
    }
}

/// Whether no constant expression can give it.
pub fn is_non_finite(scalar: Scalar, bits: u64) -> bool {
    scalar.is_float() && float_value(scalar, bits).is_some_and(|value| !value.is_finite())
}

pub fn is_negative(scalar: Scalar, bits: u64) -> bool {
    (scalar.is_float() || scalar.is_signed()) && scalar.sign_extend(bits) < 0
}

impl Printer<'_> {
    pub(super) fn literal(&mut self, scalar: Scalar, bits: u64, typing: Typing) {
        let has_suffix = match typing {
            Typing::Inferred | Typing::Mask => false,
            Typing::Defaulted => !matches!(scalar, Scalar::I32 | Scalar::F32),
            Typing::Explicit => true,
        };
        match float_value(scalar, bits) {
            Some(value) if value.is_finite() => self.float(scalar, value, has_suffix),
            Some(value) => self.non_finite(scalar, bits, value),
            None if scalar == Scalar::Bool => {
                self.out.push(if bits != 0 { "true" } else { "false" })
            }
            None => self.integer(scalar, bits, has_suffix, typing == Typing::Mask),
        }
    }

    fn integer(&mut self, scalar: Scalar, bits: u64, has_suffix: bool, is_mask: bool) {
        let signed = scalar.sign_extend(bits);
        let is_lowest = scalar.is_signed() && bits == 1 << (scalar.bits() - 1);
        if is_lowest && scalar == Scalar::I64 {
            return self.out.show(format_args!("i64({} - 1)", signed + 1));
        }
        if scalar.bits() == 16 || is_lowest && has_suffix {
            let value = if scalar.is_signed() { signed } else { bits as i64 };
            return self.out.show(format_args!("{}({value})", scalar.name()));
        }
        if is_negative(scalar, bits) {
            self.out.number(signed);
        } else if reads_best_in_hexadecimal(bits, is_mask) {
            self.out.hexadecimal(bits);
        } else {
            self.out.number(bits);
        }
        match scalar {
            Scalar::U64 if has_suffix || signed < 0 => self.out.push("lu"),
            Scalar::I64 if has_suffix => self.out.push("li"),
            Scalar::U32 if has_suffix => self.out.push("u"),
            Scalar::I32 if has_suffix => self.out.push("i"),
            _ => {}
        }
    }

    /// A half gets an `f32`'s digits, since WGSL may round an inexact one either way.
    fn float(&mut self, scalar: Scalar, value: f64, has_suffix: bool) {
        // The shortest digits of the largest `f32` would count as out of range.
        let single = value as f32;
        if scalar == Scalar::F64 || single.abs().to_bits() == ROUNDS_TWICE {
            self.out.show(format_args!("{value:?}"));
        } else if single.abs() == f32::MAX {
            self.out.push(if single < 0.0 { "-0x1.fffffep127" } else { "0x1.fffffep127" });
        } else {
            write_shortest(&mut self.out, single);
        }
        match scalar {
            Scalar::F16 if has_suffix => self.out.push("h"),
            Scalar::F32 if has_suffix => self.out.push("f"),
            Scalar::F64 if has_suffix => self.out.push("lf"),
            _ => {}
        }
    }

    fn non_finite(&mut self, scalar: Scalar, bits: u64, value: f64) {
        self.from_bits.1 = true;
        let name = &self.from_bits.0;
        if scalar == Scalar::F32 {
            self.out.show(format_args!("{name}({bits:#x})"));
        } else {
            let bits = (value as f32).to_bits();
            self.out.show(format_args!("{}({name}({bits:#x}))", scalar.name()));
        }
    }
}
