//! The names and notes that a user gives to the parts of a shader.

use std::collections::BTreeMap;

use super::Register;
use crate::finding::InstructionId;

/// What a remark is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Marked {
    Instruction(InstructionId),
    /// By its first register.
    Resource(Register),
    /// By its offset in each struct on the way to it. Arrays are looked through.
    Member(Register, Vec<u32>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remark {
    pub name: Option<String>,
    pub note: Option<String>,
}

pub type Markup = BTreeMap<Marked, Remark>;

impl Remark {
    /// The name and the note, as one line.
    pub fn summary(&self) -> String {
        self.name.clone().into_iter().chain(self.comment()).collect::<Vec<_>>().join(": ")
    }

    /// The note, fit to end a line of any language as a comment.
    pub fn comment(&self) -> Option<String> {
        let is_break = |it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}');
        let line = self.note.as_ref()?.replace(is_break, " ");
        let line = line.trim();
        // C would carry the comment on into the next line.
        let is_continued = line.ends_with('\\') || line.ends_with("??/");
        Some(format!("{line}{}", if is_continued { "." } else { "" }))
    }
}

pub fn given_name(markup: &Markup, id: InstructionId) -> Option<&str> {
    markup.get(&Marked::Instruction(id))?.name.as_deref()
}
