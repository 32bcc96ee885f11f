//! The compiler's messages, with their places.

use crate::finding::Severity;

const LABELS: [(&str, Severity); 4] = [
    ("fatal error: ", Severity::Error),
    ("error: ", Severity::Error),
    ("warning: ", Severity::Warning),
    ("note: ", Severity::Note),
];

/// One message of `dxc`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DxcDiagnostic {
    pub severity: Severity,
    /// The included file that it is about; `None` for the source itself.
    pub file: Option<String>,
    /// From 1; `None` for a message about no place.
    pub line: Option<u32>,
    /// In bytes, from 1.
    pub column: Option<u32>,
    pub message: String,
}

/// `source` is what the log calls the compiled file.
pub fn parse(log: &str, source: &str, has_failed: bool) -> Vec<DxcDiagnostic> {
    let mut all: Vec<_> = log.lines().filter_map(|line| parse_line(line, source)).collect();
    if has_failed && all.iter().all(|it| it.severity != Severity::Error) {
        all.push(unplaced(Severity::Error, log.lines().last().unwrap_or_default()));
    }
    all
}

fn unplaced(severity: Severity, message: &str) -> DxcDiagnostic {
    DxcDiagnostic { severity, file: None, line: None, column: None, message: message.to_owned() }
}

/// `None` for a quoted line of source, which may hold a label too.
fn parse_line(text: &str, source: &str) -> Option<DxcDiagnostic> {
    let found = LABELS.iter().filter_map(|&(label, it)| Some((text.find(label)?, label, it)));
    let (at, label, severity) = found.min_by_key(|it| it.0)?;
    let bare = unplaced(severity, text[at + label.len()..].trim());
    // The validator names a function where it knows no line.
    if at == 0 || text.starts_with("Function: ") {
        return Some(bare);
    }
    let place = text[..at].strip_suffix(": ")?;
    let (file, line, column) = match numbered(place) {
        Some((rest, last)) => match numbered(rest) {
            Some((file, line)) => (file, Some(line), Some(last)),
            None => (rest, Some(last), None),
        },
        None if place == source => (place, None, None),
        None => return None,
    };
    Some(DxcDiagnostic { file: (file != source).then(|| file.to_owned()), line, column, ..bare })
}

fn numbered(place: &str) -> Option<(&str, u32)> {
    let (rest, number) = place.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_keep_their_places() {
        let log = "In file included from C:\\a.hlsl:1:\r\n\
            ./b.hlsli:2:10: fatal error: 'c' file not found\r\n\
            C:\\a.hlsl:3:7: warning: odd: error: very\n\
            \x20 x = 1; // note: quoted\n\
            error: validation errors\n\
            C:\\a.hlsl:9: note: here";
        let found = parse(log, "C:\\a.hlsl", true);
        let found: Vec<_> = (found.iter())
            .map(|it| (it.severity, it.file.as_deref(), it.line, it.column, &*it.message))
            .collect();
        assert_eq!(
            found,
            [
                (Severity::Error, Some("./b.hlsli"), Some(2), Some(10), "'c' file not found"),
                (Severity::Warning, None, Some(3), Some(7), "odd: error: very"),
                (Severity::Error, None, None, None, "validation errors"),
                (Severity::Note, None, Some(9), None, "here"),
            ]
        );
    }

    #[test]
    fn a_failure_always_has_an_error() {
        let log = "dxc failed : Unknown argument: '-x'";
        assert_eq!(parse(log, "a.hlsl", true), [unplaced(Severity::Error, log)]);
    }
}
