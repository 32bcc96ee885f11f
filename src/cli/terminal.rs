//! Writes results and messages, keeping names from a file from steering the terminal.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

use super::Failure;

/// Writes a result to standard output.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    (stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
        .map_err(|error| Failure::writing("to standard output", &error))
}

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub fn tell(message: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

/// Control characters, and those that reorder or break the text around them.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, with unprintable characters as escapes.
pub fn printable(text: impl Display) -> String {
    escape(&text.to_string(), |c| c.escape_default().to_string())
}

/// One line of JSON. serde escapes only the controls that JSON forbids.
pub fn json_line(value: &impl Serialize) -> Result<String, Failure> {
    let json = serde_json::to_string(value).map_err(Failure::new)?;
    Ok(escape(&json, |c| format!("\\u{:04x}", u32::from(c))) + "\n")
}

fn escape(text: &str, escaped: impl Fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) { safe.push_str(&escaped(c)) } else { safe.push(c) }
    }
    safe
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "é\x1b[2J\n\x7f\u{9b}\u{202e}";

    #[test]
    fn controls_become_escapes() {
        assert_eq!(printable(HOSTILE), r"é\u{1b}[2J\n\u{7f}\u{9b}\u{202e}");
    }

    #[test]
    fn json_keeps_the_name_but_shows_no_control() {
        let line = json_line(&HOSTILE).unwrap();
        assert!(!line.trim_end().contains(is_unprintable));
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), HOSTILE);
    }
}
