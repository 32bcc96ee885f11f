//! Values as text.

use eframe::egui::Color32;

use super::path::{Path, Turn};
use super::variables::Reading;
use crate::app::look::Palette;
use crate::interp::Scalar;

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

fn scalar(value: Scalar, digits: Digits) -> String {
    const SIGNIFICANT: usize = 4;
    let (exact, number) = (value.to_string(), value.to_f64());
    if digits == Digits::All
        || !value.kind.is_float()
        || value.is_undefined
        || exact.len() <= SIGNIFICANT + 2
    {
        return exact;
    }
    let rounded = format!("{number:.*e}", SIGNIFICANT - 1);
    rounded
        .parse()
        .ok()
        .filter(|it: &f64| (1e-3..1e5).contains(&it.abs()))
        .map_or(rounded, |it| format!("{it:?}"))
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
}
