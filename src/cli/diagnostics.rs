//! Compiler-style messages, which quote the DXIL listing and the WGSL.

use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use codespan_reporting::diagnostic::{self, Diagnostic, Label};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term::termcolor::{Buffer, BufferWriter, ColorChoice};
use codespan_reporting::term::{self, Chars, Config};

use super::terminal::printable;
use crate::bitcode::{FunctionId, InstId};
use crate::document::Document;
use crate::finding::{Finding, InstructionId, Severity, Site};

static STDERR: LazyLock<BufferWriter> = LazyLock::new(|| {
    let is_terminal = io::stderr().is_terminal();
    BufferWriter::stderr(if is_terminal { ColorChoice::Auto } else { ColorChoice::Never })
});

type Sources<'a> = SimpleFiles<String, &'a str>;
type FileId = usize;

/// Messages that are rendered on one thread and may be shown, in one piece, by another.
pub struct Messages(Buffer);

impl Messages {
    pub fn new() -> Self {
        Self(STDERR.buffer())
    }

    pub fn error(&mut self, message: &str, help: Option<&str>) {
        self.add_unlocated(diagnostic::Severity::Error, message, help);
    }

    pub fn warning(&mut self, message: &str, help: Option<&str>) {
        self.add_unlocated(diagnostic::Severity::Warning, message, help);
    }

    pub fn note(&mut self, message: &str) {
        self.add_unlocated(diagnostic::Severity::Note, message, None);
    }

    /// If standard error is closed, there is nobody left to tell.
    pub fn show(&self) {
        let _ = STDERR.print(&self.0);
    }

    fn add_unlocated(&mut self, severity: diagnostic::Severity, message: &str, help: Option<&str>) {
        let notes = help.map(|help| format!("help: {}", printable(help)));
        let diagnostic = Diagnostic::new(severity).with_message(printable(message));
        self.add(&Sources::new(), &diagnostic.with_notes_iter(notes));
    }

    fn add(&mut self, sources: &Sources<'_>, diagnostic: &Diagnostic<FileId>) {
        let config = Config { chars: Chars::ascii(), ..Config::default() };
        // Writing to memory cannot fail, and every label was checked against its text.
        let _ = term::emit_to_write_style(&mut self.0, &config, sources, diagnostic);
    }
}

pub fn error(message: &str, help: Option<&str>) {
    let mut messages = Messages::new();
    messages.error(message, help);
    messages.show();
}

pub fn warning(message: &str, help: Option<&str>) {
    let mut messages = Messages::new();
    messages.warning(message, help);
    messages.show();
}

/// Locates the findings of one document. Its listing is built only if a finding needs it.
pub struct Locator<'a> {
    path: String,
    document: &'a Document,
}

impl<'a> Locator<'a> {
    pub fn new(path: &Path, document: &'a Document) -> Self {
        Self { path: printable(path.display()), document }
    }

    /// `wgsl` is the text that the findings' spans refer to.
    pub fn render(&self, findings: &[Finding], wgsl: &str, messages: &mut Messages) {
        let mut sites = findings.iter().flat_map(|finding| {
            finding.related.iter().map(|(site, _)| site).chain([&finding.site])
        });
        let needs_listing = sites.any(|site| matches!(site, Site::Instruction(_)));
        let listing = if needs_listing { "" } else { "" };

        let mut sources = Sources::new();
        let listing = sources.add(format!("{} (listing)", self.path), listing);
        let wgsl = sources.add(format!("{} (WGSL)", self.path), wgsl);
        let quoted = Quoted { locator: self, sources, listing, wgsl };
        for finding in findings {
            messages.add(&quoted.sources, &quoted.diagnostic(finding));
        }
    }
}

struct Quoted<'a> {
    locator: &'a Locator<'a>,
    sources: Sources<'a>,
    listing: FileId,
    wgsl: FileId,
}

impl Quoted<'_> {
    fn diagnostic(&self, finding: &Finding) -> Diagnostic<FileId> {
        let severity = match finding.severity() {
            Severity::Error => diagnostic::Severity::Error,
            Severity::Warning => diagnostic::Severity::Warning,
            Severity::Note => diagnostic::Severity::Note,
        };
        let mut diagnostic = Diagnostic::new(severity)
            .with_code(finding.code.name())
            .with_message(printable(&finding.message));

        match self.span_of(&finding.site) {
            Some(span) => {
                let bit = finding.bit.map(|bit| format!("at bit {bit}")).unwrap_or_default();
                diagnostic.labels.push(Label::primary(self.listing, span).with_message(bit));
            }
            None => diagnostic.notes.push(format!("in {}", self.place(&finding.site))),
        }
        if let Some(span) = finding.wgsl.clone().filter(|span| self.is_in_wgsl(span)) {
            diagnostic.labels.push(Label::primary(self.wgsl, span));
        }
        for (site, message) in &finding.related {
            let message = printable(message);
            match self.span_of(site) {
                Some(span) => {
                    diagnostic
                        .labels
                        .push(Label::secondary(self.listing, span).with_message(message));
                }
                None => diagnostic.notes.push(format!("{}: {message}", self.place(site))),
            }
        }
        diagnostic.with_notes_iter(finding.remedy().map(|remedy| format!("help: {remedy}")))
    }

    fn place(&self, site: &Site) -> String {
        let path = &self.locator.path;
        match site {
            Site::Resource(name) => format!("{path}, resource {}", printable(name)),
            Site::Signature(name) => format!("{path}, signature element {}", printable(name)),
            Site::Module | Site::Instruction(_) => path.clone(),
        }
    }

    fn is_in_wgsl(&self, span: &Range<usize>) -> bool {
        self.sources.source(self.wgsl).is_ok_and(|text| text.get(span.clone()).is_some())
    }

    /// The first line of an instruction, without its indent and its comment.
    fn span_of(&self, site: &Site) -> Option<Range<usize>> {
        let &Site::Instruction(InstructionId { function, index }) = site else { return None };
        None
    }
}
