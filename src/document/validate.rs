//! Asks naga whether the printed text is valid.

use std::borrow::Cow;
use std::error::Error;
use std::ops::Range;

use naga::front::wgsl;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::profile::Dialect;

/// Why naga rejects a text.
#[derive(Debug)]
pub struct Rejection {
    pub message: String,
    pub span: Option<Range<usize>>,
}

/// Browsers demand what naga rejects about subgroups. Spaces in its place keep every span true.
pub fn text_for_naga(text: &str, dialect: Dialect) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for (start, end) in
        [("enable subgroups", ';'), ("enable subgroup_size_control", ';'), ("@subgroup_size(", ')')]
    {
        if dialect == Dialect::Standard
            && let Some((at, _)) = text.match_indices(start).find(|it| !is_in_comment(&text, it.0))
            && let Some(length) = text[at..].find(end)
        {
            text.to_mut().replace_range(at..=at + length, &" ".repeat(length + 1));
        }
    }
    text
}

fn is_in_comment(text: &str, offset: usize) -> bool {
    text[..offset].rsplit('\n').next().is_some_and(|line| line.contains("//"))
}

/// Call it on a large stack.
pub fn validate(
    text: &str,
    entry: &str,
    capabilities: Capabilities,
) -> Result<naga::Module, Rejection> {
    let module = wgsl::parse_str(text).map_err(|error| {
        let label = error.labels().next();
        let detail = label.map(|(_, text)| text).filter(|text| !error.message().contains(text));
        let parts = [error.message()].into_iter().chain(detail).chain(error.notes());
        Rejection {
            message: parts.collect::<Vec<_>>().join(": "),
            span: label.and_then(|(span, _)| span.to_range()),
        }
    })?;
    match Validator::new(ValidationFlags::all(), capabilities).validate(&module) {
        Ok(_) if module.entry_points.iter().any(|found| found.name == entry) => Ok(module),
        Ok(_) => Err(Rejection { message: format!("it has no entry point `{entry}`"), span: None }),
        Err(error) => {
            let first: &dyn Error = error.as_inner();
            let causes = std::iter::successors(Some(first), |&error| error.source());
            // Spans run from the function down to the expression at fault.
            let spans = error.spans().filter_map(|(span, _)| span.to_range());
            Err(Rejection {
                message: causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
                span: spans.min_by_key(ExactSizeIterator::len),
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rejected(text: &str) -> (&str, String) {
        let rejection = validate(text, "f", Capabilities::empty()).unwrap_err();
        (&text[rejection.span.unwrap()], rejection.message)
    }

    #[test]
    fn a_parse_error_has_its_span() {
        let (quoted, message) = rejected("fn f() -> f32 { return missing; }");
        assert_eq!(quoted, "missing");
        assert!(message.contains("missing"), "{message}");
    }

    #[test]
    fn a_validation_error_points_at_the_expression_and_gives_the_cause() {
        let (quoted, message) = rejected("fn f(a: f32, b: u32) -> f32 { return a * b; }");
        assert_eq!(quoted, "a * b");
        assert!(message.contains("Multiply"), "{message}");
    }

    #[test]
    fn text_without_the_entry_point_is_rejected() {
        for text in ["", "fn f() {}", "@fragment fn g() {}"] {
            assert!(validate(text, "f", Capabilities::empty()).is_err(), "{text}");
        }
    }

    #[test]
    fn the_subgroups_directive_is_blanked_in_place() {
        let text = "enable subgroups;\n@fragment fn f() {}\n";
        let blanked = text_for_naga(text, Dialect::Standard);
        assert_eq!(blanked.find("fn"), text.find("fn"));
        assert!(validate(&blanked, "f", Capabilities::SUBGROUP).is_ok());
    }
}
