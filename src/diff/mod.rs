//! Compares two programs whose local names mean nothing, such as two builds of a shader.
//!
//! `pairing` guesses which name of one is which of the other, and the texts are compared under that
//! renaming. It is one-to-one, so a bad guess makes the diff longer and never hides a change.

mod alignment;
mod coded;
mod matching;
mod pairing;
mod patch;
#[cfg(test)]
mod tests;
mod text;

pub use patch::{Diff, Line, Sign};
pub use text::{Mobility, Name, Statement, Text, Token, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Old = 0,
    New = 1,
}

impl Diff {
    /// Of the old text and the new. Values are spelled as the `base` side spells them.
    pub fn new(texts: [&Text; 2], base: Side) -> Self {
        let sides = coded::Coded::both(texts);
        patch::write(&sides, &matching::Matching::best(&sides), base)
    }
}
