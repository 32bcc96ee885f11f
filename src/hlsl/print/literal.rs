//! Spells constants.

use crate::hlsl::types::Types;
use crate::ir::{Scalar, float_value};
use crate::print::{ROUNDS_TWICE, Writer, reads_best_in_hexadecimal, write_shortest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// What stands beside it gives it a type.
    Plain,
    /// As `Plain`, and it reads best in hexadecimal.
    Mask,
    /// Nothing does, and DXC would compute with 64 bits.
    Typed,
}

pub fn is_negative(scalar: Scalar, bits: u64) -> bool {
    (scalar.is_float() || scalar.is_signed()) && scalar.sign_extend(bits) < 0
}

pub fn write(out: &mut Writer, types: &Types, scalar: Scalar, bits: u64, style: Style) {
    let needs_cast = style == Style::Typed && (scalar.bits() == 16 || scalar == Scalar::I32);
    if needs_cast {
        out.show(format_args!("{}(", types.scalar(scalar)));
    }
    match scalar {
        Scalar::Bool => out.show(bits != 0),
        _ if scalar.is_float() => float(out, types, scalar, bits, style),
        _ => integer(out, scalar, bits, style),
    }
    out.push(if needs_cast { ")" } else { "" });
}

fn integer(out: &mut Writer, scalar: Scalar, bits: u64, style: Style) {
    match scalar.sign_extend(bits) {
        i64::MIN if scalar.is_signed() => return out.push("int64_t(1ull << 63)"),
        signed if is_negative(scalar, bits) => out.number(signed),
        _ if reads_best_in_hexadecimal(bits, style == Style::Mask) => out.hexadecimal(bits),
        _ => out.number(bits),
    }
    let is_large = i32::try_from(scalar.sign_extend(bits)).is_err()
        || !scalar.is_signed() && bits > i32::MAX as u64;
    out.push(match scalar {
        Scalar::U64 if style == Style::Typed || is_large => "ull",
        Scalar::I64 if style == Style::Typed || is_large => "ll",
        Scalar::U32 if style == Style::Typed => "u",
        _ => "",
    });
}

fn float(out: &mut Writer, types: &Types, scalar: Scalar, bits: u64, style: Style) {
    let value = float_value(scalar, bits);
    let single = value as f32;
    match scalar {
        Scalar::F64 if !value.is_finite() => {
            out.show(format_args!("asdouble({:#x}u, {:#x}u)", bits as u32, bits >> 32))
        }
        Scalar::F16 if !value.is_finite() && types.is_native() => {
            out.show(format_args!("asfloat16(uint16_t({bits:#x}))"))
        }
        Scalar::F16 if !value.is_finite() => {
            out.show(format_args!("min16float(asfloat({:#x}u))", single.to_bits()))
        }
        _ if !value.is_finite() => out.show(format_args!("asfloat({bits:#x}u)")),
        Scalar::F64 => out.show(format_args!("{value:?}L")),
        Scalar::F16 => write_shortest(out, shortest_half(value, bits as u16)),
        _ => {
            if single.abs().to_bits() == ROUNDS_TWICE {
                out.show(format_args!("{value:?}"))
            } else {
                write_shortest(out, single)
            }
            out.push(if style == Style::Typed { "f" } else { "" });
        }
    }
}

/// The number of fewest digits that rounds to the same half, such as 0.1 for 0.099975586.
fn shortest_half(value: f64, bits: u16) -> f32 {
    let rounded = (0..5).filter_map(|digits| format!("{value:.digits$e}").parse::<f64>().ok());
    let mut same = rounded.filter(|&it| {
        half::f16::from_f64(it).to_bits() == bits && (it == value || value.fract() != 0.0)
    });
    same.next().unwrap_or(value) as f32
}
