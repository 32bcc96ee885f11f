//! Values as text.

use eframe::egui::{Color32, FontId, Rect, Ui};

use super::path::{Path, Turn};
use super::variables::Reading;
use crate::app::look::{Palette, paint_elided};
use crate::interp::Scalar;

const SIGNIFICANT: usize = 4;

/// A value, ready to be drawn.
pub struct Spelled {
    pub text: String,
    /// Whether it holds a NaN, an infinity or something undefined.
    pub is_suspect: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Digits {
    /// As many as tell the value from every other.
    All,
    Few,
}

impl Spelled {
    pub fn new(components: impl IntoIterator<Item = Option<Scalar>>, digits: Digits) -> Self {
        let components: Vec<_> = components.into_iter().collect();
        let spell = |it: &Option<Scalar>| it.map_or("?".to_owned(), |it| scalar(it, digits));
        let list = components.iter().map(spell).collect::<Vec<_>>().join(", ");
        Self {
            text: if components.len() > 1 { format!("({list})") } else { list },
            is_suspect: components
                .iter()
                .flatten()
                .any(|it| it.is_undefined || !it.to_f64().is_finite()),
        }
    }

    pub fn of_turn(path: &Path, turn: Turn, digits: Digits) -> Self {
        let value = path.value(turn);
        match value.first().and_then(|&it| path.trace().source_of(it)) {
            Some(source) => Self { text: source.to_string(), is_suspect: false },
            None => Self::new(value.into_iter().map(Some), digits),
        }
    }

    pub fn of_variable(reading: &Reading, digits: Digits) -> Self {
        Self::new(reading.components.iter().copied(), digits)
    }

    pub fn color(&self, palette: &Palette) -> Color32 {
        if self.is_suspect { palette.error } else { palette.good }
    }
}

/// As `paint_elided` in a monospace font, but a float loses digits and never its exponent.
pub fn paint_numbers(ui: &Ui, rect: Rect, text: &str, font: FontId, color: Color32) -> f32 {
    const SAMPLE: &str = "0000000000";
    let sample = ui.painter().layout_no_wrap(SAMPLE.to_owned(), font.clone(), color).size().x;
    let room = (rect.width() * SAMPLE.len() as f32 / sample + 0.01) as usize;
    paint_elided(ui, rect.with_max_x(rect.right() + 1.0), &shortened(text, room), font, color)
}

/// Rounds the floats of a text until it has at most `room` characters, or else leaves out its end.
fn shortened(text: &str, room: usize) -> String {
    const SEPARATORS: [char; 5] = [' ', ',', '(', ')', '~'];
    let fits = |text: &String| text.chars().count() <= room;
    let float = |piece: &str| {
        let word = piece.trim_end_matches(SEPARATORS);
        let number = word.parse::<f64>().ok().filter(|_| word.contains(['.', 'e']))?;
        Some((number, word.len()))
    };
    let with = |digits: usize| -> String {
        let piece = |piece: &str| match float(piece) {
            Some((number, length)) => {
                let plain = rounded(number, digits);
                let scientific = plain.parse().map_or(String::new(), |it: f64| format!("{it:e}"));
                let is_shorter = digits < SIGNIFICANT && scientific.len() < plain.len();
                (if is_shorter { scientific } else { plain }) + &piece[length..]
            }
            None => piece.to_owned(),
        };
        text.split_inclusive(SEPARATORS).map(piece).collect()
    };
    let mut tries = [text.to_owned()].into_iter().chain((2..=SIGNIFICANT).rev().map(with));
    tries.find(fits).unwrap_or_else(|| {
        // A vector keeps its first components readable.
        let whole = with(if text.contains(',') { SIGNIFICANT - 1 } else { 1 });
        if fits(&whole) {
            return whole;
        }
        let mut kept = String::new();
        for piece in whole.split_inclusive(SEPARATORS) {
            let left = room.saturating_sub(kept.chars().count() + 1);
            if piece.chars().count() > left {
                kept.extend(piece.chars().take(if float(piece).is_some() { 0 } else { left }));
                break;
            }
            kept += piece;
        }
        kept + "…"
    })
}

fn rounded(number: f64, digits: usize) -> String {
    let number: f64 = format!("{number:.*e}", digits - 1).parse().unwrap_or(number);
    match number == 0.0 || (1e-3..1e5).contains(&number.abs()) {
        true => format!("{number:?}"),
        false => format!("{number:e}"),
    }
}

fn scalar(value: Scalar, digits: Digits) -> String {
    let (exact, number) = (value.to_string(), value.to_f64());
    if digits == Digits::All
        || !value.kind.is_float()
        || value.is_undefined
        || exact.len() <= SIGNIFICANT + 2
    {
        return exact;
    }
    rounded(number, SIGNIFICANT)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interp::Kind;

    #[test]
    fn few_digits_keep_the_size_of_a_number() {
        let few = |number: f32| {
            let value =
                Scalar { kind: Kind::Float, bits: number.to_bits().into(), is_undefined: false };
            scalar(value, Digits::Few)
        };
        let spelled = [0.5, -0.123_456_78, 1_234.567_7, 1.234_567e-7, f32::NAN].map(few);
        assert_eq!(spelled, ["0.5", "-0.1235", "1235.0", "1.235e-7", "NaN"]);
    }

    #[test]
    fn a_number_without_room_loses_digits_and_keeps_its_exponent() {
        for (text, room, expected) in [
            ("6.204e-5", 8, "6.204e-5"),
            ("6.204e-5", 6, "6.2e-5"),
            ("~-6.204e-5", 6, "~-6e-5"),
            ("-6.204e-15", 4, "…"),
            ("0.001234", 6, "0.0012"),
            ("12350.0", 6, "1.24e4"),
            ("(0.5, 6.204e-5, 1.0)", 12, "(0.5, …"),
            ("0x3f800000", 6, "0x3f8…"),
        ] {
            assert_eq!(shortened(text, room), expected);
        }
    }
}
