//! Compiler-style messages on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use codespan_reporting::diagnostic::{self, Diagnostic};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term::termcolor::{Buffer, BufferWriter, ColorChoice};
use codespan_reporting::term::{self, Chars, Config};

use super::terminal::printable;

static STDERR: LazyLock<BufferWriter> = LazyLock::new(|| {
    let is_terminal = io::stderr().is_terminal();
    BufferWriter::stderr(if is_terminal { ColorChoice::Auto } else { ColorChoice::Never })
});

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

    /// Another program's lines.
    pub fn quote(&mut self, text: &str) {
        for line in text.lines() {
            let _ = writeln!(self.0, "{}", printable(line.replace('\t', " ")));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// If standard error is closed, there is nobody left to tell.
    pub fn show(&self) {
        let _ = STDERR.print(&self.0);
    }

    fn add_unlocated(&mut self, severity: diagnostic::Severity, message: &str, help: Option<&str>) {
        let notes = help.map(|help| format!("help: {}", printable(help)));
        let diagnostic = Diagnostic::new(severity).with_message(printable(message));
        self.add(&SimpleFiles::<&str, &str>::new(), &diagnostic.with_notes_iter(notes));
    }

    pub fn add<'a, F: Files<'a>>(&mut self, sources: &'a F, diagnostic: &Diagnostic<F::FileId>) {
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

#[cfg(test)]
impl Messages {
    pub fn uncoloured() -> Self {
        Self(Buffer::no_color())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.0.as_slice()).into_owned()
    }
}
