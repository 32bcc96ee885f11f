//! What the name of a variable or a semantic suggests about its value.

use crate::run::{Field, Notation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    None,
    Size,
    ReciprocalSize,
    Count,
    Colour,
    /// A unit vector.
    Direction,
    Camera,
    Position,
    /// A threshold, a bias or the low end of a range.
    Small,
    /// The high end of a range.
    Large,
    Ambient,
    Padding,
}

/// The lower-case words of the last part of a name such as `lights[0].g_RcpBufferDim`.
pub fn words(name: &str) -> Vec<String> {
    let last: Vec<char> = name.rsplit('.').next().unwrap_or(name).chars().collect();
    let mut words = vec![String::new()];
    for (at, &letter) in last.iter().enumerate() {
        let follows_lower = at > 0 && last[at - 1].is_lowercase();
        let leads_lower = last.get(at + 1).is_some_and(|it| it.is_lowercase());
        if !letter.is_alphabetic() || letter.is_uppercase() && (follows_lower || leads_lower) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphabetic()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

pub fn hint(field: &Field) -> Hint {
    let words = words(&field.name);
    let has = |list: &str| list.split(' ').any(|it| words.iter().any(|word| word == it));
    let (is_float, columns) = (field.format.notation == Notation::Float, field.columns);
    let is_extent = has("resolution res width height dim dims dimension dimensions extent pitch")
        && (columns > 1
            || !is_float
            || words.len() == 1
            || has("screen viewport buffer texture image"))
        || has("size") && (columns == 2 || columns == 1 && !is_float);
    match () {
        () if has("pad padding unused reserved") => Hint::Padding,
        () if is_float
            && (has("texel") || is_extent && has("inv inverse rcp recip reciprocal")) =>
        {
            Hint::ReciprocalSize
        }
        () if is_extent => Hint::Size,
        () if !is_float && has("count num iterations") => Hint::Count,
        () if !is_float => Hint::None,
        () if has("color colour tint albedo") && columns > 2 => Hint::Colour,
        () if has("dir direction normal axis forward to") && columns == 3 => Hint::Direction,
        () if has("eye camera cam viewer") && columns > 2 => Hint::Camera,
        () if has("pos position center centre origin") && columns > 2 => Hint::Position,
        () if has("ambient") => Hint::Ambient,
        () if has("threshold cutoff bias epsilon min near dt delta")
            || has("time") && has("step") =>
        {
            Hint::Small
        }
        () if has("max far range lifetime top") && !has("rcp inv") => Hint::Large,
        () => Hint::None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::DataFormat;

    #[test]
    fn names_are_read_word_by_word() {
        assert_eq!(words("lights[0].g_RcpHDRBufferDim2"), ["g", "rcp", "hdr", "buffer", "dim"]);
        for (name, columns, wanted) in [
            ("g_inverseOutputSize", 2, Hint::ReciprocalSize),
            ("resolution", 2, Hint::Size),
            ("floorHeight", 1, Hint::None),
            ("size", 3, Hint::None),
            ("toSun", 3, Hint::Direction),
            ("luminance", 1, Hint::None),
        ] {
            let field = Field::vector(name.into(), DataFormat::new(Notation::Float, 4), 0, columns);
            assert_eq!(hint(&field), wanted, "{name}");
        }
    }
}
