//! What differs between two builds, in their DXIL or in a translation.

mod code;
mod dxil;
mod members;
mod order;
#[cfg(test)]
mod tests;

use crate::diff::{Diff, Side, Sign, Text};
use crate::document::{Document, Entry, Output};
use crate::finding::InstructionId;
use crate::targets::Target;

/// The text is shown as it was printed, unless rewriting it saves so many lines.
const SHORT: usize = 4;

/// One side of a diff.
#[derive(Default)]
pub struct Compared {
    text: Text,
    is_wgsl: bool,
    /// For each line.
    instructions: Vec<Vec<InstructionId>>,
}

impl Compared {
    /// The compact listing, and then what is declared. With an entry point, only its functions.
    pub fn dxil(document: &Document, entry: Option<&Entry>) -> Self {
        dxil::read(document, entry)
    }

    pub fn output(output: &Output) -> Self {
        let lines = 0..output.text().lines().count();
        let instructions = lines.map(|line| output.instructions_at(line).to_vec()).collect();
        let text = match output.target() {
            Target::Spirv => code::read_assembly(output.text()),
            target => code::read(output.text(), target == Target::Wgsl),
        };
        Self { text, is_wgsl: output.target() == Target::Wgsl, instructions }
    }

    /// Of the old side and the new. Values are spelled as the `base` side spells them.
    pub fn diff(sides: [&Self; 2], base: Side) -> Diff {
        let length = |diff: &Diff| diff.count(Sign::Removed) + diff.count(Sign::Added);
        let diff = |texts: [&Text; 2]| {
            let (own, other) = (base as usize, 1 - base as usize);
            let sorted =
                sides[other].is_wgsl.then(|| order::as_in(texts[other], texts[own])).flatten();
            let mut texts = texts;
            texts[other] = sorted.as_ref().unwrap_or(texts[other]);
            Diff::new(texts, base)
        };
        let plain = diff(sides.map(|side| &side.text));
        let rewrite = |side: &Self| {
            let source =
                (side.is_wgsl && length(&plain) > SHORT).then(|| members::taken_early(&side.text));
            Some(code::read(&source??, true))
        };
        let rewritten = sides.map(rewrite);
        if rewritten.iter().all(Option::is_none) {
            return plain;
        }
        let texts = [0, 1].map(|side| rewritten[side].as_ref().unwrap_or(&sides[side].text));
        Some(diff(texts)).filter(|it| length(it) + SHORT <= length(&plain)).unwrap_or(plain)
    }

    pub fn instructions_at(&self, line: usize) -> &[InstructionId] {
        self.instructions.get(line).map_or(&[], Vec::as_slice)
    }
}
