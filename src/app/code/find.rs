//! The find bar of a code view.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Frame, Key, Margin, Modifiers, TextEdit, Ui};

use super::CodeText;
use crate::app::command::Command;
use crate::app::job::{Job, Same, Workers};
use crate::app::look::{Icon, Palette, icon_button, right_aligned};

#[derive(Default)]
pub struct Find {
    is_open: bool,
    wants_focus: bool,
    query: String,
    search: Job<(Same<CodeText>, String), Vec<Range<usize>>>,
    matches: Arc<Vec<Range<usize>>>,
    current: usize,
    has_moved: bool,
    /// What the view last scrolled to a match of.
    shown_query: String,
}

impl Find {
    /// Whether the command was one of the find bar's.
    pub fn command(&mut self, command: Command) -> bool {
        match command {
            Command::Find => (self.is_open, self.wants_focus) = (true, true),
            Command::NextMatch => self.step(1),
            Command::PreviousMatch => self.step(-1),
            _ => return false,
        }
        true
    }

    /// Whether it was open.
    pub fn close(&mut self) -> bool {
        (self.matches, self.shown_query) = Default::default();
        std::mem::take(&mut self.is_open)
    }

    fn step(&mut self, by: isize) {
        if !self.matches.is_empty() {
            let count = self.matches.len() as isize;
            self.current = (self.current as isize + by).rem_euclid(count) as usize;
            self.has_moved = true;
        }
    }

    pub fn matches(&self) -> &[Range<usize>] {
        &self.matches
    }

    pub fn current(&self) -> Option<Range<usize>> {
        self.matches.get(self.current).cloned()
    }

    /// Gives the match to scroll to, if it changed. A new search starts at byte `from`.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        workers: &Workers,
        code: &Arc<CodeText>,
        from: usize,
    ) -> Option<Range<usize>> {
        if !self.is_open {
            return None;
        }
        let frame = Frame::new().fill(Palette::of(ui).panel).inner_margin(Margin::symmetric(6, 4));
        frame.show(ui, |ui| ui.horizontal(|ui| right_aligned(ui, |ui| self.bar(ui))));

        let key = (Same(Arc::clone(code)), self.query.clone());
        self.search.want(workers, &key, |(code, query)| search(code.0.as_str(), &query));
        if let Some(Ok(matches)) = self.search.current()
            && self.is_open
            && !Arc::ptr_eq(matches, &self.matches)
        {
            self.matches = Arc::clone(matches);
            self.current = matches.partition_point(|found| found.start < from);
            self.step(0);
            // Typing changes the matches, and must not pull the caret to one.
            let is_new = std::mem::replace(&mut self.shown_query, key.1) != self.query;
            self.has_moved &= is_new || !code.is_editable();
        }
        std::mem::take(&mut self.has_moved).then(|| self.current()).flatten()
    }

    fn bar(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 2.0;
        if icon_button(ui, Icon::Close, "Close find", None).clicked() {
            self.close();
        }
        for (icon, command, by) in
            [(Icon::Down, Command::NextMatch, 1), (Icon::Up, Command::PreviousMatch, -1)]
        {
            if icon_button(ui, icon, command.label(), Some(command)).clicked() {
                self.step(by);
            }
        }
        ui.spacing_mut().item_spacing.x = 6.0;
        ui.weak(match self.matches.len() {
            0 if self.query.is_empty() || self.search.current().is_none() => String::new(),
            0 => "no match".to_owned(),
            count => format!("{} of {count}", self.current + 1),
        });

        let id = ui.scope_id().with("query");
        if ui.memory(|memory| memory.has_focus(id)) {
            for (modifiers, by) in [(Modifiers::SHIFT, -1), (Modifiers::NONE, 1)] {
                if ui.input_mut(|input| input.consume_key(modifiers, Key::Enter)) {
                    self.step(by);
                }
            }
        }
        let edit = TextEdit::singleline(&mut self.query).id(id).hint_text("Find");
        let response = ui.add(edit.desired_width(ui.available_width()));
        if std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
    }
}

/// Ignores case unless the query has a capital letter.
fn search(text: &str, query: &str) -> Vec<Range<usize>> {
    let spans =
        |text: &str| text.match_indices(query).map(|(at, _)| at..at + query.len()).collect();
    match query {
        "" => Vec::new(),
        _ if query.contains(char::is_uppercase) => spans(text),
        _ => spans(&text.to_ascii_lowercase()),
    }
}

#[cfg(test)]
mod tests {
    use super::search;

    #[test]
    fn a_capital_letter_makes_case_matter() {
        assert_eq!(search("é Sample sample", "sample"), [3..9, 10..16]);
        assert_eq!(search("é Sample sample Sample", "Sample"), [3..9, 17..23]);
        assert!(search("text", "").is_empty());
    }
}
