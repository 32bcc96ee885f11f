//! Source text that holds or makes a container: C headers and HLSL.

mod arrays;
mod declaration;
mod elements;
mod tokens;

pub use arrays::{Array, arrays};
pub use tokens::{Token, Tokens};

/// A text with one byte for each code unit. Only its ASCII means anything.
pub struct Text {
    units: Vec<u8>,
    unit_bytes: usize,
}

impl Text {
    /// ASCII, UTF-8, a code page, or UTF-16 of either order, with or without a byte-order mark.
    pub fn new(mut file: Vec<u8>) -> Self {
        let Some(low) = utf16_low_byte(&file) else { return Self { units: file, unit_bytes: 1 } };
        let count = file.len() / 2;
        for unit in 0..count {
            let is_narrow = file[unit * 2 + 1 - low] == 0;
            file[unit] = if is_narrow { file[unit * 2 + low] } else { 0xFF };
        }
        file.truncate(count);
        Self { units: file, unit_bytes: 2 }
    }

    /// Whether a file that starts like this is text.
    pub fn starts(head: &[u8]) -> bool {
        let is_binary = |&unit: &u8| unit < 8 || (14..26).contains(&unit);
        !head.is_empty() && !Self::new(head.to_vec()).units.iter().any(is_binary)
    }

    pub fn contains(&self, word: &str) -> bool {
        memchr::memmem::find(&self.units, word.as_bytes()).is_some()
    }

    /// Without a byte-order mark.
    pub fn first_line(&self) -> String {
        let line = self.units.split(|it| b"\r\n".contains(it)).next().unwrap_or_default();
        let line = line.strip_prefix(&[0xFF]).unwrap_or(line);
        String::from_utf8_lossy(line).trim_start_matches('\u{feff}').to_owned()
    }

    pub fn tokens(&self) -> Tokens<'_> {
        Tokens::new(&self.units)
    }

    /// Tells the line that a byte of the file is on. Ask in rising order.
    pub fn line_counter(&self) -> impl FnMut(usize) -> usize {
        let line_end = if self.contains("\n") { b'\n' } else { b'\r' };
        let (mut counted, mut line) = (0, 1);
        move |offset| {
            let more = self.units.get(counted..offset / self.unit_bytes).unwrap_or_default();
            counted += more.len();
            line += memchr::memchr_iter(line_end, more).count();
            line
        }
    }

    fn file_offset(&self, position: usize) -> usize {
        position * self.unit_bytes
    }
}

/// Which byte of each pair is the low one.
fn utf16_low_byte(file: &[u8]) -> Option<usize> {
    match file {
        [0xFF, 0xFE, ..] | [1..=127, 0, 1..=127, 0, ..] => Some(0),
        [0xFE, 0xFF, ..] | [0, 1..=127, 0, 1..=127, ..] => Some(1),
        _ => None,
    }
}
