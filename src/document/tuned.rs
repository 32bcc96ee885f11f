//! WGSL that someone has changed, run in place of the translation that it began as.

use std::ops::Range;
use std::time::Duration;

use similar::{DiffTag, TextDiff};

use super::{Document, Entry, Prepared, Status, Translation};
use crate::dxil::Stage;
use crate::profile::Options;
use crate::run::Description;
use crate::wgsl::Wgsl;

/// After this, the lines that differ are found less exactly.
const TIME_LIMIT: Duration = Duration::from_secs(5);

impl Translation {
    /// With the same interface. No part of `text` leads to an instruction.
    pub(crate) fn with_text(&self, text: String) -> Self {
        Self { wgsl: Wgsl { text, map: Default::default() }, parsed: None, ..self.clone() }
    }
}

impl Prepared {
    /// `tuned` takes the place of `printed`, the translation of the first stage. A run translates
    /// for its inputs, with their formats and sizes, and the lines in which that differs carry over.
    pub(crate) fn tuned(
        description: &Description,
        stages: &[(&Document, &Entry)],
        options: &Options,
        (printed, tuned): (&Translation, &str),
    ) -> Result<Self, String> {
        let alone = |stage| matches!(stages, [(_, entry)] if entry.stage() == stage);
        let is_linked = !(alone(Stage::Pixel) && printed.interface().packs_registers);
        let mut prepared = Self::translated(description, stages, options, is_linked)
            .map_err(|error| error.message)?;
        if let Some(own) = prepared.translations.first_mut().filter(|it| it.status() == Status::Ok)
        {
            let merged = merge(printed.text(), tuned, own.text()).map_err(|line| {
                let remedy = match alone(Stage::Vertex) {
                    true => "Link the shader with a pixel shader, and it runs as it is written",
                    false => "Give each resource the format and size of its input before editing",
                };
                format!("Line {line} is edited, and the run needs its own version of it. {remedy}.")
            })?;
            *own = own.with_text(merged);
        }
        Ok(prepared)
    }
}

/// Lines of a text, and those of another that take their place.
struct Change<'a> {
    old: Range<usize>,
    new: Vec<&'a str>,
    /// In the other text, from 1.
    line: usize,
}

fn changes<'a>(base: &[&'a str], other: &'a str) -> Vec<Change<'a>> {
    let lines: Vec<_> = other.lines().collect();
    let diff = TextDiff::configure().timeout(TIME_LIMIT).diff_slices(base, &lines);
    let (mut all, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    for (tag, old, new) in diff.ops().iter().map(|op| op.as_tag_tuple()) {
        // Lines that are replaced one for one stand alone.
        let (count, [olds, news]) =
            if old.len() == new.len() { (old.len(), [1, 1]) } else { (1, [old.len(), new.len()]) };
        for _ in 0..count {
            if tag != DiffTag::Equal {
                let new = lines[new_at..new_at + news].to_vec();
                all.push(Change { old: old_at..old_at + olds, new, line: new_at + 1 });
            }
            (old_at, new_at) = (old_at + olds, new_at + news);
        }
    }
    all
}

/// Both sets of changes to `base`, or the line of `ours` at which they clash.
fn merge(base: &str, ours: &str, theirs: &str) -> Result<String, usize> {
    if base == theirs {
        return Ok(ours.to_owned());
    }
    let base: Vec<_> = base.lines().collect();
    let (ours, mut theirs) = (changes(&base, ours), changes(&base, theirs));
    theirs.retain(|it| !ours.iter().any(|own| own.old == it.old && own.new == it.new));
    let overlap = |a: &Change, b: &Change| a.old.start < b.old.end && b.old.start < a.old.end;
    if let Some(clash) = ours.iter().find(|own| theirs.iter().any(|it| overlap(own, it))) {
        return Err(clash.line);
    }
    let mut all: Vec<_> = ours.iter().chain(&theirs).collect();
    all.sort_by_key(|change| (change.old.start, change.old.end));
    let (mut merged, mut at) = (Vec::<&str>::new(), 0);
    for change in all {
        merged.extend(base[at..change.old.start].iter().chain(&change.new));
        at = change.old.end;
    }
    merged.extend(&base[at..]);
    Ok(merged.join("\n") + "\n")
}

#[cfg(test)]
mod tests {
    use super::merge;

    #[test]
    fn changes_to_other_lines_are_both_kept_and_those_to_one_line_clash() {
        let base = "a\nb\nc\nd\n";
        assert_eq!(merge(base, "a\nB\nC\nd\ne\n", "A\nb\nc\n").as_deref(), Ok("A\nB\nC\ne\n"));
        assert_eq!(merge(base, "a\nB\nc\nD\n", "a\nB\nc\nd\n").as_deref(), Ok("a\nB\nc\nD\n"));
        assert_eq!(merge(base, "new\na\nb\nC\nd\n", "a\nb\nK\nd\n"), Err(4));
    }
}
