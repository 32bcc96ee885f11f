//! A text that is being edited: its caret, its history, and what each key does to it.

use std::ops::Range;
use std::sync::Arc;

use super::text::TAB_COLUMNS;
use super::{CodeText, Language};

const MAX_STEPS: usize = 4096;

/// The fixed and the moving end of the selection, as bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Caret {
    anchor: usize,
    head: usize,
}

impl Caret {
    fn at(offset: usize) -> Self {
        Self { anchor: offset, head: offset }
    }
}

/// What one undo takes back.
struct Step {
    at: usize,
    removed: String,
    inserted: String,
    before: Caret,
    after: Caret,
}

/// Keys of one kind in a row are one step.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stroke {
    Typing,
    Erasing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    /// Up, if it is negative.
    Lines(isize),
    /// To the first word, and from there to the margin.
    LineStart,
    LineEnd,
    Start,
    End,
}

pub struct Buffer {
    code: Arc<CodeText>,
    caret: Caret,
    /// The column that the caret returns to after a shorter line.
    goal: Option<usize>,
    done: Vec<Step>,
    undone: Vec<Step>,
    stroke: Option<Stroke>,
    line_end: &'static str,
    indent: &'static str,
}

impl Buffer {
    /// New lines end, and are indented, as most of the text's own.
    pub fn new(text: String, language: Language) -> Self {
        let count = |part: &str| text.matches(part).count();
        let line_end = if 2 * count("\r\n") > count("\n") { "\r\n" } else { "\n" };
        let indent = if count("\n\t") > count("\n  ") { "\t" } else { "    " };
        Self {
            code: Arc::new(CodeText::editable(text, language)),
            caret: Caret::default(),
            goal: None,
            done: Vec::new(),
            undone: Vec::new(),
            stroke: None,
            line_end,
            indent,
        }
    }

    /// Another one after each change.
    pub fn code(&self) -> &Arc<CodeText> {
        &self.code
    }

    pub fn text(&self) -> &str {
        self.code.as_str()
    }

    pub fn head(&self) -> usize {
        self.caret.head
    }

    pub fn anchor(&self) -> usize {
        self.caret.anchor
    }

    pub fn chosen(&self) -> Range<usize> {
        let Caret { anchor, head } = self.caret;
        anchor.min(head)..anchor.max(head)
    }

    /// An end that is inside a character or a line's end moves before it.
    pub fn select(&mut self, anchor: usize, head: usize) {
        let [anchor, head] = [anchor, head].map(|offset| {
            let offset = self.text().floor_char_boundary(offset);
            offset.min(self.line_at(offset).end)
        });
        (self.caret, self.goal, self.stroke) = (Caret { anchor, head }, None, None);
    }

    pub fn select_word(&mut self, offset: usize) {
        let (before, after) = self.text().split_at_checked(offset).unwrap_or_default();
        let rest = after.trim_start_matches(is_letter).len();
        self.select(before.trim_end_matches(is_letter).len(), offset + after.len() - rest);
    }

    pub fn select_line(&mut self, offset: usize) {
        let line = self.line_at(offset);
        self.select(line.start, self.target(line.end, Motion::Right));
    }

    fn line_at(&self, offset: usize) -> Range<usize> {
        self.code.span(self.code.line_of(offset))
    }

    pub fn go(&mut self, motion: Motion, extends: bool) {
        let (chosen, head) = (self.chosen(), self.caret.head);
        let goal = self.goal.unwrap_or_else(|| self.code.column(self.code.line_of(head), head));
        let head = match motion {
            Motion::Left if !extends && !chosen.is_empty() => chosen.start,
            Motion::Right if !extends && !chosen.is_empty() => chosen.end,
            _ => self.target(head, motion),
        };
        self.select(if extends { self.caret.anchor } else { head }, head);
        self.goal = matches!(motion, Motion::Lines(_)).then_some(goal);
    }

    fn target(&self, from: usize, motion: Motion) -> usize {
        let (code, text) = (&self.code, self.text());
        let line = code.line_of(from);
        let span = code.span(line);
        match motion {
            Motion::Left | Motion::WordLeft if from <= span.start => {
                line.checked_sub(1).map_or(0, |above| code.span(above).end)
            }
            Motion::Right | Motion::WordRight if from >= span.end => {
                if line + 1 < code.line_count() { code.span(line + 1).start } else { from }
            }
            Motion::Left => text.floor_char_boundary(from - 1),
            Motion::Right => text.ceil_char_boundary(from + 1),
            Motion::WordLeft => {
                let before = text[span.start..from].trim_end();
                let class = if before.ends_with(is_letter) { is_letter } else { is_sign };
                span.start + before.trim_end_matches(class).len()
            }
            Motion::WordRight => {
                let after = text[from..span.end].trim_start();
                let class = if after.starts_with(is_letter) { is_letter } else { is_sign };
                span.end - after.trim_start_matches(class).len()
            }
            Motion::Lines(by) => match line.checked_add_signed(by) {
                None => 0,
                Some(other) if other >= code.line_count() => text.len(),
                Some(other) => {
                    code.offset(other, self.goal.unwrap_or_else(|| code.column(line, from)))
                }
            },
            Motion::LineStart if from == code.content(line).start => span.start,
            Motion::LineStart => code.content(line).start,
            Motion::LineEnd => span.end,
            Motion::Start => 0,
            Motion::End => text.len(),
        }
    }

    /// The caret ends up after `inserted`, unless `after` places it.
    fn replace(
        &mut self,
        range: Range<usize>,
        inserted: &str,
        after: Option<Caret>,
        stroke: Option<Stroke>,
    ) {
        let (before, removed) = (self.caret, self.text()[range.clone()].to_owned());
        let after = after.unwrap_or(Caret::at(range.start + inserted.len()));
        let goes_on = stroke.is_some() && self.stroke == stroke;
        if removed == inserted {
            return self.select(after.anchor, after.head);
        }
        self.apply(range.clone(), inserted, after);
        self.stroke = stroke;
        self.undone.clear();
        match self.done.last_mut().filter(|_| goes_on) {
            Some(last) if range.start == last.at + last.inserted.len() => {
                last.removed += &removed;
                last.inserted += inserted;
                last.after = after;
            }
            Some(last) if range.end == last.at && inserted.is_empty() => {
                last.removed.insert_str(0, &removed);
                (last.at, last.after) = (range.start, after);
            }
            _ => {
                let inserted = inserted.to_owned();
                self.done.push(Step { at: range.start, removed, inserted, before, after });
                self.done.drain(..self.done.len().saturating_sub(MAX_STEPS));
            }
        }
    }

    fn apply(&mut self, range: Range<usize>, inserted: &str, caret: Caret) {
        self.code = Arc::new(self.code.with_replaced(range, inserted));
        self.select(caret.anchor, caret.head);
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(step) = self.done.pop() {
            self.apply(step.at..step.at + step.inserted.len(), &step.removed, step.before);
            self.undone.push(step);
        }
    }

    pub fn redo(&mut self) {
        if let Some(step) = self.undone.pop() {
            self.apply(step.at..step.at + step.removed.len(), &step.inserted, step.after);
            self.done.push(step);
        }
    }

    /// As one step, which undo takes back.
    pub fn set_text(&mut self, text: &str) {
        self.replace(0..self.text().len(), text, Some(Caret::at(self.caret.head)), None);
    }

    pub fn type_text(&mut self, typed: &str) {
        let (chosen, line) = (self.chosen(), self.line_at(self.chosen().start));
        let before = &self.text()[line.start..chosen.start];
        if typed == "}"
            && before.trim().is_empty()
            && let Some(opener) = opening_brace(&self.text()[..chosen.start])
        {
            let closer = format!("{}}}", self.indentation(self.code.line_of(opener)));
            return self.replace(line.start..chosen.end, &closer, None, None);
        }
        // Each word is a step of its own.
        if typed == " " && !before.ends_with(' ') {
            self.stroke = None;
        }
        self.replace(chosen, typed, None, Some(Stroke::Typing));
    }

    pub fn paste(&mut self, pasted: &str) {
        let pasted = pasted.replace("\r\n", "\n").replace('\r', "\n").replace('\n', self.line_end);
        self.replace(self.chosen(), &pasted, None, None);
    }

    fn indentation(&self, line: usize) -> &str {
        &self.text()[self.code.span(line).start..self.code.content(line).start]
    }

    /// Keeps the indentation, and deepens it after an opening bracket.
    pub fn break_line(&mut self) {
        let (chosen, end) = (self.chosen(), self.line_end);
        let before = &self.text()[self.line_at(chosen.start).start..chosen.start];
        let after = &self.text()[chosen.end..self.line_at(chosen.end).end];
        // An empty line has no indentation of its own to keep.
        let model = match (before, after) {
            ("", "") => self.text()[..chosen.start].trim_end().rsplit('\n').next().unwrap_or(""),
            _ => before,
        };
        let outer = &model[..model.len() - model.trim_start().len()];
        let (kept, moved) = (before.trim_end(), after.trim_start());
        let inner = if model.trim_end().ends_with(['{', '(', '[']) { self.indent } else { "" };
        let mut inserted = format!("{end}{outer}{inner}");
        let start = chosen.start - (before.len() - kept.len());
        let caret = Caret::at(start + inserted.len());
        if kept.ends_with('{') && moved.starts_with('}') {
            inserted += &format!("{end}{outer}");
        }
        self.replace(start..chosen.end + after.len() - moved.len(), &inserted, Some(caret), None);
    }

    /// Erases the selection or, without one, as far as the motion goes.
    pub fn erase(&mut self, motion: Motion) {
        let (chosen, head) = (self.chosen(), self.caret.head);
        if !chosen.is_empty() {
            return self.replace(chosen, "", None, None);
        }
        let before = &self.text()[self.line_at(head).start..head];
        let is_indentation = !before.is_empty() && before.bytes().all(|byte| byte == b' ');
        let other = match motion {
            Motion::Left if is_indentation => head - 1 - (before.len() - 1) % TAB_COLUMNS,
            _ => self.target(head, motion),
        };
        self.replace(head.min(other)..head.max(other), "", None, Some(Stroke::Erasing));
    }

    /// Goes to the next tab stop, or indents the lines of a selection that spans several.
    pub fn tab(&mut self) {
        let (chosen, indent) = (self.chosen(), self.indent);
        let line = self.code.line_of(chosen.start);
        if line == self.code.line_of(chosen.end) {
            let past = self.code.column(line, chosen.start) % TAB_COLUMNS;
            let padding = if indent == "\t" { indent } else { &indent[past..] };
            return self.replace(chosen, padding, None, None);
        }
        self.rewrite_lines(|line| match line.trim() {
            "" => line.to_owned(),
            _ => format!("{indent}{line}"),
        });
    }

    pub fn outdent(&mut self) {
        self.rewrite_lines(|line| {
            let spaces = line.bytes().take(TAB_COLUMNS).take_while(|&byte| byte == b' ').count();
            line.strip_prefix('\t').unwrap_or(&line[spaces..]).to_owned()
        });
    }

    pub fn toggle_comment(&mut self) {
        let lines = self.code.lines_of(&self.chosen()).map(|line| self.code.line(line));
        let lines: Vec<_> = lines.filter(|line| !line.trim().is_empty()).collect();
        let is_comment = lines.iter().all(|line| line.trim_start().starts_with("//"));
        let depth = |line: &&str| line.bytes().take_while(|byte| b" \t".contains(byte)).count();
        let depth = lines.iter().map(depth).min().unwrap_or(0);
        self.rewrite_lines(|line| match line.split_once("//") {
            _ if line.trim().is_empty() => line.to_owned(),
            Some((before, after)) if is_comment => {
                format!("{before}{}", after.strip_prefix(' ').unwrap_or(after))
            }
            _ => format!("{}// {}", &line[..depth], &line[depth..]),
        });
    }

    /// Those that the selection touches, which it then covers. Each is given with its end.
    fn rewrite_lines(&mut self, rewrite: impl Fn(&str) -> String) {
        let (chosen, lines) = (self.chosen(), self.code.lines_of(&self.chosen()));
        let range = self.code.span(lines.start).start..self.code.span(lines.end - 1).end;
        let text: String = self.text()[range.clone()].split_inclusive('\n').map(rewrite).collect();
        let end = range.start + text.len();
        let caret = match chosen.is_empty() {
            true => Caret::at(end.saturating_sub(range.end - chosen.end).max(range.start)),
            false => Caret { anchor: range.start, head: end },
        };
        self.replace(range, &text, Some(caret), None);
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_sign(character: char) -> bool {
    !is_letter(character) && !character.is_whitespace()
}

/// The last `{` that is still open.
fn opening_brace(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.bytes().rposition(|byte| {
        depth += i32::from(byte == b'}') - i32::from(byte == b'{');
        depth == 0
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// `|` is the caret, and a second one the other end of the selection.
    fn buffer(marked: &str) -> Buffer {
        let mut buffer = Buffer::new(marked.replace('|', ""), Language::Hlsl);
        let (first, last) = (marked.find('|').unwrap(), marked.rfind('|').unwrap());
        buffer.select(first, last - usize::from(last > first));
        buffer
    }

    fn marked(buffer: &Buffer) -> String {
        let (mut text, chosen) = (buffer.text().to_owned(), buffer.chosen());
        text.insert(chosen.end, '|');
        if !chosen.is_empty() {
            text.insert(chosen.start, '|');
        }
        text
    }

    #[track_caller]
    fn check(before: &str, action: impl Fn(&mut Buffer), after: &str) {
        let mut buffer = buffer(before);
        action(&mut buffer);
        assert_eq!(marked(&buffer), after);
    }

    #[test]
    fn new_lines_are_indented_and_end_as_the_others_do() {
        check("  a;| b", Buffer::break_line, "  a;\n  |b");
        check("f() {|}", Buffer::break_line, "f() {\n    |\n}");
        check("a\r\n\tif {|\r\n", Buffer::break_line, "a\r\n\tif {\r\n\t\t|\r\n");
        check("  a;\n|\n", Buffer::break_line, "  a;\n\n  |\n");
        check("a\n    |", Buffer::break_line, "a\n\n    |");
        check("  {\n   { }\n      |", |it| it.type_text("}"), "  {\n   { }\n  }|");
        check("a\r\n|", |it| it.paste("b\nc\r\n"), "a\r\nb\r\nc\r\n|");
    }

    #[test]
    fn whole_lines_are_indented_and_commented() {
        check("a|b\n\nc\n|d", Buffer::tab, "|    ab\n\n    c|\nd");
        check("ab|c", Buffer::tab, "ab  |c");
        check("      a|b", Buffer::outdent, "  a|b");
        check("  |a\n\n    b|", Buffer::toggle_comment, "|  // a\n\n  //   b|");
        check("  // a|b // c", Buffer::toggle_comment, "  a|b // c");
    }

    #[test]
    fn motions_and_erasing_keep_characters_and_line_ends_whole() {
        check("é\r\n|b", |it| it.erase(Motion::Left), "é|b");
        check("a|\r\nb", |it| it.go(Motion::Right, true), "a|\r\n|b");
        check("aé|", |it| it.erase(Motion::Left), "a|");
        check("      |a", |it| it.erase(Motion::Left), "    |a");
        check("a += b_c |", |it| it.erase(Motion::WordLeft), "a += |");
        check("a| += b", |it| it.go(Motion::WordRight, false), "a +=| b");
        let down_twice = |it: &mut Buffer| (0..2).for_each(|_| it.go(Motion::Lines(1), false));
        check("abcde|\n\n\txy", down_twice, "abcde\n\n\tx|y");
    }

    #[test]
    fn undo_goes_by_words() {
        let mut buffer = buffer("|x|");
        "ab cd".chars().for_each(|typed| buffer.type_text(&typed.to_string()));
        (0..2).for_each(|_| buffer.erase(Motion::Left));
        for expected in ["ab cd|", "ab|", "|x|"] {
            buffer.undo();
            assert_eq!(marked(&buffer), expected);
        }
        buffer.redo();
        buffer.type_text("!");
        assert_eq!((&*marked(&buffer), buffer.can_redo()), ("ab!|", false));
    }

    fn act(buffer: &mut Buffer, action: usize, number: usize) {
        use Motion::*;
        let motions = [Left, Right, WordLeft, WordRight, Lines(1), Lines(-1), LineStart, LineEnd];
        let motion = motions[number % motions.len()];
        match action {
            0 | 1 => buffer.go(motion, action == 1),
            2 => buffer.erase(motion),
            3 => buffer.type_text(["é", " ", "{", "}", "\u{a0}"][number % 5]),
            4 => buffer.paste("\t//\r\n"),
            5 => buffer.select(number, number / 2),
            6 => buffer.select_word(number),
            7 => buffer.break_line(),
            8 => buffer.tab(),
            9 => buffer.outdent(),
            10 => buffer.toggle_comment(),
            _ => buffer.undo(),
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_keys_can_be_undone_and_redone(
            start in "[aé{}/ \t\r\n]{0,24}",
            actions in prop::collection::vec((0..12usize, 0..40usize), 0..30),
        ) {
            let mut buffer = Buffer::new(start.clone(), Language::Hlsl);
            actions.into_iter().for_each(|(action, number)| act(&mut buffer, action, number));
            let (end, steps) = (buffer.text().to_owned(), buffer.done.len());
            (0..steps).for_each(|_| buffer.undo());
            prop_assert_eq!(buffer.text(), start);
            (0..steps).for_each(|_| buffer.redo());
            prop_assert_eq!(buffer.text(), end);
        }
    }
}
