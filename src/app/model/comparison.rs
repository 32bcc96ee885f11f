//! What differs between two translations or two listings, as a unified diff.

use std::sync::Arc;

use super::linked_text::language_of;
use super::{LinkedText, Subject};
use crate::app::code::{Changes, CodeText, Language};
use crate::diff::{Line, Side, Sign};
use crate::targets::Target;
use crate::workflow::Compared;

pub struct Comparison {
    pub text: Arc<LinkedText>,
    /// The lines that start a hunk.
    pub headings: Vec<usize>,
    pub removed: usize,
    pub added: usize,
    /// The static figures that differ.
    pub costs: Vec<String>,
    /// For each side, why its text is incomplete or missing.
    pub problems: [Option<String>; 2],
}

/// With why it is incomplete.
fn read(subject: Subject, target: Option<Target>) -> (Compared, Option<String>) {
    let Some(target) = target else {
        return (Compared::dxil(&subject.shader.0.document, None), None);
    };
    let output = subject.translate();
    let written = output.shader.document.output(&output.translation, target);
    (Compared::output(&written), written.reason().map(str::to_owned))
}

impl Comparison {
    /// Without a target, of the DXIL. Names, line numbers and links are those of the `shown` side.
    pub fn new(
        subjects: [Subject; 2],
        shown: Side,
        names: &[String; 2],
        target: Option<Target>,
    ) -> Self {
        let is_one_shader = subjects[0].shader == subjects[1].shader;
        let [before, after] = subjects.each_ref().map(|it| it.shader.0.document.cost(&it.entry));
        let [(old, old_problem), (new, new_problem)] = subjects.map(|it| read(it, target));
        let (diff, sides) = (Compared::diff([&old, &new], shown), [&old, &new]);
        let place = |line: &Line| {
            let own = shown as usize;
            [own, 1 - own].into_iter().find_map(|side| Some((side, line.places[side]?)))
        };

        let (mut text, mut changes, mut headings) = (String::new(), Changes::default(), Vec::new());
        let lines = diff.unified(names);
        for (index, (written, line)) in lines.iter().enumerate() {
            let (start, words) = (text.len() + 1, line.iter().flat_map(|line| &line.words));
            changes.words.extend(words.map(|word| start + word.start..start + word.end));
            changes.numbers.push(line.and_then(place).map(|(_, line)| line + 1));
            headings.extend((line.is_none() && written.starts_with('@')).then_some(index));
            text.extend([written, "\n"]);
        }
        let instructions = |index: usize| match lines.get(index).and_then(|it| place(it.1?)) {
            Some((side, line)) if is_one_shader || side == shown as usize => {
                sides[side].instructions_at(line)
            }
            _ => &[],
        };
        let code = CodeText::new(text, target.map_or(Language::Llvm, language_of));
        Self {
            text: Arc::new(LinkedText::new(code.with_changes(changes), instructions)),
            headings,
            removed: diff.count(Sign::Removed),
            added: diff.count(Sign::Added),
            costs: before.changes_to(&after),
            problems: [old_problem, new_problem],
        }
    }
}
