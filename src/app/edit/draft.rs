//! One text that is being edited, and the file that it is saved in.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::encoding::Encoding;
use crate::app::code::{Buffer, CodeEditor, CodeText, Language};
use crate::files::open_input;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// A file, as it was when it was last read or written.
#[derive(Clone, PartialEq)]
pub struct Home {
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
}

impl Home {
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        open_input(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(Self { path: path.to_owned(), bytes: bytes.into() })
    }
}

pub struct Draft {
    /// The path by which the compiler knows it.
    pub path: String,
    pub buffer: Buffer,
    pub editor: CodeEditor,
    pub encoding: Encoding,
    pub home: Option<Home>,
    /// What another program has put in its home, while it had changes of its own.
    pub conflict: Option<Home>,
    /// The text that would not be lost: the saved one, or the one that the edit began with.
    pub kept: Arc<CodeText>,
}

impl Draft {
    pub fn new(path: String, bytes: &[u8], language: Language) -> Self {
        let (encoding, text) = Encoding::read(bytes);
        let buffer = Buffer::new(text, language);
        let (kept, editor) = (Arc::clone(buffer.code()), CodeEditor::default());
        Self { path, buffer, editor, encoding, home: None, conflict: None, kept }
    }

    pub fn of_file(home: Home) -> Self {
        let draft = Self::new(home.path.display().to_string(), &home.bytes, Language::Hlsl);
        Self { home: Some(home), ..draft }
    }

    /// Puts this line at the top, with the caret.
    pub fn start_at(&mut self, line: usize) {
        let start = self.buffer.code().span(line).start;
        self.buffer.select(start, start);
        self.editor.scroll_to_line(line);
    }

    /// Without its folders.
    pub fn name(&self) -> String {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, " ")
    }

    pub fn is_unsaved(&self) -> bool {
        !Arc::ptr_eq(self.buffer.code(), &self.kept) && self.buffer.text() != self.kept.as_str()
    }

    /// Follows the file, unless that would drop changes.
    pub fn note_on_disk(&mut self, found: Home) {
        self.conflict = Some(found).filter(|found| self.home.as_ref() != Some(found));
        if !self.is_unsaved() {
            self.take_from_disk();
        }
    }

    /// Undo brings the text back.
    pub fn take_from_disk(&mut self) {
        let Some(found) = self.conflict.take() else { return };
        let (encoding, text) = Encoding::read(&found.bytes);
        self.buffer.set_text(&text);
        (self.encoding, self.home) = (encoding, Some(found));
        self.kept = Arc::clone(self.buffer.code());
    }
}
