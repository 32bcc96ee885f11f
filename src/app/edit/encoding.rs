//! How a file spells its text, so that saving changes no byte that the user did not.

use encoding_rs::WINDOWS_1252;

const MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Units {
    #[default]
    Utf8,
    Utf16 {
        is_big_endian: bool,
    },
    /// It gives every byte a character, so any other code page passes through it unharmed.
    Windows1252,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    units: Units,
    has_mark: bool,
    /// Whether lines end in a lone CR.
    ends_in_return: bool,
}

impl Encoding {
    pub fn read(bytes: &[u8]) -> (Self, String) {
        let wide = |is_big_endian| {
            let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
            let (pairs, []) = bytes.as_chunks() else { return None };
            let units: Vec<_> = pairs.iter().copied().map(unit).collect();
            Some((Units::Utf16 { is_big_endian }, String::from_utf16(&units).ok()?))
        };
        let decoded = match bytes {
            [0xff, 0xfe, ..] | [1..=255, 0, ..] => wide(false),
            [0xfe, 0xff, ..] | [0, 1..=255, ..] => wide(true),
            _ => str::from_utf8(bytes).ok().map(|text| (Units::Utf8, text.to_owned())),
        };
        let (units, text) = decoded.unwrap_or_else(|| {
            (Units::Windows1252, WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned())
        });
        let ends_in_return = text.contains('\r') && !text.contains('\n');
        let plain = text.strip_prefix(MARK).unwrap_or(&text);
        let plain = if ends_in_return { plain.replace('\r', "\n") } else { plain.to_owned() };
        (Self { units, has_mark: text.starts_with(MARK), ends_in_return }, plain)
    }

    pub fn write(self, text: &str) -> Result<Vec<u8>, String> {
        let mut text = if self.ends_in_return { text.replace('\n', "\r") } else { text.to_owned() };
        if self.has_mark {
            text.insert(0, MARK);
        }
        match self.units {
            Units::Utf8 => Ok(text.into_bytes()),
            Units::Utf16 { is_big_endian } => {
                let bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Ok(text.encode_utf16().flat_map(bytes).collect())
            }
            Units::Windows1252 => match WINDOWS_1252.encode(&text) {
                (bytes, _, false) => Ok(bytes.into_owned()),
                _ => Err("the file is in a code page that lacks a character of the text".into()),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_is_read_and_written_back() {
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(bytes).collect()
        };
        for (bytes, text) in [
            ("a é\r\nb\n".into(), "a é\r\nb\n"),
            ("\u{feff}a é\rb".into(), "a é\nb"),
            (b"a \xe9\x81\n".to_vec(), "a é\u{81}\n"),
            (wide("\u{feff}a é\n", u16::to_le_bytes), "a é\n"),
            (wide("a é\n", u16::to_be_bytes), "a é\n"),
        ] {
            let (encoding, read) = Encoding::read(&bytes);
            assert_eq!((&*read, encoding.write(&read).unwrap()), (text, bytes));
        }
        assert!(Encoding::read(b"\xe9").0.write("→").is_err());
    }
}
