//! DXC takes naga's `1uL` and `1L` for 32-bit integers, and computes with a bare `1.0` as with a
//! double. naga's own helpers have such literals too, so they are mended in the text.

/// Gives each float and each 64-bit integer the suffix of its type.
pub fn add_suffixes(code: &str) -> String {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (mut text, mut rest) = (String::with_capacity(code.len()), code);
    while let Some(start) = rest.find(in_word) {
        text += &rest[..start];
        rest = &rest[start..];
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
        let mut previous = ' ';
        let end = rest.find(|c| {
            let is_in_number = c == '.' || c == '-' && previous == 'e';
            previous = c;
            !(in_word(c) || is_number && is_in_number)
        });
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        let is_float = token.contains(['.', 'e']) && !token.starts_with("0x");
        match token.strip_suffix('L') {
            Some(digits) if is_number && !is_float => text.extend([digits, "ll"]),
            _ if is_number && is_float && !token.ends_with(['L', 'h', 'f']) => {
                text.extend([token, "f"])
            }
            _ => text += token,
        }
        rest = after;
    }
    text + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bare_floats_and_long_integers_change() {
        assert_eq!(
            add_suffixes("f(4294967297uL, (-7L - 1L), 2.0, -1e-7, (3.4e38).xx)"),
            "f(4294967297ull, (-7ll - 1ll), 2.0f, -1e-7f, (3.4e38f).xx)"
        );
        let right = "_e1-2 + v2L.x * 0.5h + 1e300L + 0xFe + 4u + a[1].e + int(3)";
        assert_eq!(add_suffixes(right), right);
    }
}
