//! Turns findings into messages that quote the DXIL listing and the WGSL.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;

use codespan_reporting::diagnostic::{self, Diagnostic, Label};
use codespan_reporting::files::{Error, Files, SimpleFile};

use super::diagnostics::Messages;
use super::terminal::printable;
use crate::bitcode::{FunctionId, InstId};
use crate::document::{Document, SourceLocation};
use crate::finding::{Finding, InstructionId, Severity, Site, merge_repeats};

/// A text with its lines indexed.
type Text<'a> = SimpleFile<String, &'a str>;

/// Serves all the entry points of one document. Its listing is built only if a finding needs it.
pub struct Locator<'a> {
    pub path: &'a Path,
    pub document: &'a Document,
    listing: OnceCell<Text<'a>>,
}

impl<'a> Locator<'a> {
    pub fn new(path: &'a Path, document: &'a Document) -> Self {
        Self { path, document, listing: OnceCell::new() }
    }

    /// `wgsl` is the text that the findings' spans refer to.
    pub fn render(&self, findings: &[Finding], wgsl: &str, messages: &mut Messages) {
        let sources = Sources { locator: self, wgsl: Text::new(self.title("WGSL"), wgsl) };
        for (finding, repeats) in merge_repeats(findings) {
            messages.add(&sources, &self.diagnostic(finding, &repeats, wgsl));
        }
    }

    /// One line for each error and warning, which starts at the HLSL where that is known.
    pub fn render_briefly(&self, findings: &[Finding], entry: &str, messages: &mut Messages) {
        for (finding, repeats) in merge_repeats(findings) {
            if finding.severity() == Severity::Note {
                continue;
            }
            let shader = match &finding.site {
                Site::Resource(name) | Site::Signature(name) => format!("{entry}, {name}"),
                Site::Module | Site::Instruction(_) => entry.to_owned(),
            };
            let (place, shader) = match self.document.source_location(&finding.site) {
                Some(source) => (position(&source), format!("{}: {shader}", self.path.display())),
                None => (self.path.display().to_string(), shader),
            };
            let (severity, code) = (finding.severity().name(), finding.code.name());
            let (message, times) = (&finding.message, times(&repeats));
            messages.quote(&printable(format_args!(
                "{place}: {severity}[{code}]: {message}{times} [{shader}]"
            )));
        }
    }

    fn title(&self, text: &str) -> String {
        printable(format_args!("{} ({text})", self.path.display()))
    }

    fn listing(&self) -> &Text<'a> {
        self.listing.get_or_init(|| Text::new(self.title("listing"), self.document.disassembly()))
    }

    fn diagnostic(&self, finding: &Finding, repeats: &[&Site], wgsl: &str) -> Diagnostic<Source> {
        let severity = match finding.severity() {
            Severity::Error => diagnostic::Severity::Error,
            Severity::Warning => diagnostic::Severity::Warning,
            Severity::Note => diagnostic::Severity::Note,
        };
        let (mut labels, mut notes) = (Vec::new(), Vec::new());
        match self.span_of(&finding.site) {
            Some(span) => {
                let bit = finding.bit.map(|bit| format!("at bit {bit}")).unwrap_or_default();
                labels.push(Label::primary(Source::Listing, span).with_message(bit));
            }
            None => notes.push(format!("in {}", self.place(&finding.site))),
        }
        let source = self.document.source_location(&finding.site);
        notes.extend(source.map(|source| printable(format_args!("from {}", position(&source)))));
        if let Some(span) = finding.wgsl.clone().filter(|span| wgsl.get(span.clone()).is_some()) {
            labels.push(Label::primary(Source::Wgsl, span));
        }
        for (site, message) in &finding.related {
            let message = printable(message);
            match self.span_of(site) {
                Some(span) => {
                    labels.push(Label::secondary(Source::Listing, span).with_message(message))
                }
                None => notes.push(format!("{}: {message}", self.place(site))),
            }
        }
        notes.extend(self.other_lines(repeats));
        notes.extend(finding.remedy().map(|remedy| format!("help: {remedy}")));
        if finding.severity() == Severity::Error && finding.code.is_allowable() {
            notes.push(format!("help: --allow {} accepts the difference", finding.code.name()));
        }
        Diagnostic::new(severity)
            .with_code(finding.code.name())
            .with_message(printable(&finding.message) + &times(repeats))
            .with_labels(labels)
            .with_notes(notes)
    }

    fn other_lines(&self, sites: &[&Site]) -> Option<String> {
        const MAX_LISTED: usize = 12;
        let line_of = |site: &&Site| self.listing().line_index((), self.span_of(site)?.start).ok();
        let lines = sites.iter().filter_map(line_of).take(MAX_LISTED);
        let lines: Vec<_> = lines.map(|line| (line + 1).to_string()).collect();
        let more = if sites.len() > MAX_LISTED { " and more" } else { "" };
        let noun = if lines.len() == 1 { "line" } else { "lines" };
        (!lines.is_empty()).then(|| format!("also at {noun} {}{more}", lines.join(", ")))
    }

    fn place(&self, site: &Site) -> String {
        let path = self.path.display();
        printable(match site {
            Site::Resource(name) => format!("{path}, resource {name}"),
            Site::Signature(name) => format!("{path}, signature element {name}"),
            Site::Module | Site::Instruction(_) => path.to_string(),
        })
    }

    /// The first line of an instruction, without its indent and its comment.
    fn span_of(&self, site: &Site) -> Option<Range<usize>> {
        let &Site::Instruction(InstructionId { function, index }) = site else { return None };
        let lines =
            self.document.listing().instruction_lines(FunctionId(function), InstId(index))?;
        let line = self.listing().line_range((), lines.start).ok()?;
        let text = self.document.disassembly().get(line.clone())?;
        let code = text.rsplit_once("  ; ").map_or(text, |(code, _)| code).trim_end();
        Some(line.start + code.len() - code.trim_start().len()..line.start + code.len())
    }
}

/// `lit.hlsl:12:5`, as editors follow it.
fn position(SourceLocation { file, line, column }: &SourceLocation) -> String {
    if *column == 0 { format!("{file}:{line}") } else { format!("{file}:{line}:{column}") }
}

fn times(repeats: &[&Site]) -> String {
    match repeats.len() {
        0 => String::new(),
        more => format!(" ({} times)", more + 1),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Listing,
    Wgsl,
}

struct Sources<'a, 'd> {
    locator: &'a Locator<'d>,
    wgsl: Text<'a>,
}

impl<'a> Sources<'a, '_> {
    fn text(&self, source: Source) -> &Text<'a> {
        match source {
            Source::Listing => self.locator.listing(),
            Source::Wgsl => &self.wgsl,
        }
    }
}

impl<'f> Files<'f> for Sources<'_, '_> {
    type FileId = Source;
    type Name = &'f str;
    type Source = &'f str;

    fn name(&'f self, source: Source) -> Result<&'f str, Error> {
        Ok(self.text(source).name())
    }

    fn source(&'f self, source: Source) -> Result<&'f str, Error> {
        Ok(self.text(source).source())
    }

    fn line_index(&'f self, source: Source, offset: usize) -> Result<usize, Error> {
        self.text(source).line_index((), offset)
    }

    fn line_range(&'f self, source: Source, line: usize) -> Result<Range<usize>, Error> {
        self.text(source).line_range((), line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Code;
    use crate::profile::Options;

    #[test]
    fn an_error_in_the_wgsl_quotes_its_line_and_its_instruction() {
        let bytes = include_bytes!("../../fixtures/cli/scale.dxil");
        let document = Document::from_bytes(bytes).unwrap();
        let translation = document.translate(&document.entries()[0], &Options::default());
        let text = translation.text();
        let sum = translation.source_map().at(text.rfind(" + 1").unwrap() + 1).unwrap().0;
        let finding =
            document.finding_in_wgsl(&translation, Code::InvalidOutput, Some(sum), "wrong".into());

        let mut messages = Messages::uncoloured();
        let locator = Locator::new(Path::new("a.dxil"), &document);
        locator.render(std::slice::from_ref(&finding), text, &mut messages);
        let (shown, bit) = (messages.text(), format!("at bit {}", finding.bit.unwrap()));
        for part in ["error[invalid-output]: wrong", "= add i32 ", &bit, "a.dxil (WGSL):", " + 1"] {
            assert!(shown.contains(part), "no `{part}` in:\n{shown}");
        }
    }
}
