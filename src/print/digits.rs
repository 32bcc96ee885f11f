//! The digits of numbers.

use super::Writer;

/// Compilers read literals as doubles, and the shortest digits of this `f32` then round wrongly.
pub const ROUNDS_TWICE: u32 = 0x15ae_43fd;

pub fn reads_best_in_hexadecimal(bits: u64, is_mask: bool) -> bool {
    let is_one_run = (bits >> bits.trailing_zeros().min(63)).wrapping_add(1).count_ones() <= 1;
    is_mask && bits > 15 || bits >= 0xffff && is_one_run || bits >= 1 << 28
}

/// What `{:?}` gives, but sooner.
pub fn write_shortest(out: &mut Writer, value: f32) {
    const WITHOUT_EXPONENT: std::ops::Range<f32> = 1e-4..1e7;
    let whole = value.abs() as u32;
    if whole as f32 == value.abs() && value.abs() < WITHOUT_EXPONENT.end {
        out.push_short(if value.is_sign_negative() { "-" } else { "" });
        out.number(whole);
        return out.push(".0");
    }
    let mut buffer = zmij::Buffer::new();
    match buffer.format_finite(value) {
        // Of a last 25, zmij keeps a 2, where the standard library rounds up.
        digits if WITHOUT_EXPONENT.contains(&value.abs()) && !digits.ends_with('2') => {
            out.push(digits)
        }
        _ => out.show(format_args!("{value:?}")),
    }
}

#[cfg(test)]
mod tests {
    use super::{Writer, write_shortest};

    #[test]
    fn a_float_gets_the_digits_of_the_standard_library() {
        let scattered = (0..u32::MAX).step_by(40_009).map(f32::from_bits);
        // Small multiples of powers of two are where a last digit can be a tie.
        let halved =
            (0..20).flat_map(|shift| (0..600).map(move |n| n as f32 / (1 << shift) as f32));
        let edges = [-0.0, 1e-4, 9.9999e-5, 9_999_999.0, 1e7, 1e16, 2_097_152.0 + 0.25];
        for value in scattered.chain(halved).chain(edges).filter(|value| value.is_finite()) {
            let mut out = Writer::default();
            write_shortest(&mut out, value);
            assert_eq!(out.finish().0, format!("{value:?}"));
        }
    }
}
