//! Which lines of a view are folded, whether they wrap, and the rows that come of it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Context, Id};

use super::CodeText;
use super::rows::Rows;
use super::symbols::Symbols;
use crate::app::job::{Job, Same, Workers};

/// A longer text is wrapped off the window's thread, since each frame of a resize asks for it.
const MAX_WRAPPED_AT_ONCE: usize = 200_000;

/// It holds for all views.
pub fn wraps_lines(context: &Context) -> bool {
    context.data(|data| data.get_temp(Id::unique("wraps lines"))).unwrap_or(false)
}

pub fn set_wraps_lines(context: &Context, wraps: bool) {
    context.data_mut(|data| _ = data.insert_temp(Id::unique("wraps lines"), wraps));
}

/// The text, the revision of the folds, and the columns to wrap at.
type Key = (Same<CodeText>, u64, Option<usize>);

#[derive(Default)]
pub struct Folding {
    /// From the line that stays to the one after those that it hides.
    folded: BTreeMap<usize, usize>,
    revision: u64,
    rows: Arc<Rows>,
    key: Option<Key>,
    wrapping: Job<Key, Rows>,
    is_current: bool,
}

impl Folding {
    pub fn is_folded(&self, line: usize) -> bool {
        self.folded.contains_key(&line)
    }

    fn change(&mut self) -> &mut BTreeMap<usize, usize> {
        (self.revision, self.is_current) = (self.revision + 1, false);
        &mut self.folded
    }

    pub fn toggle(&mut self, fold: &Range<usize>) {
        if self.change().remove(&fold.start).is_none() {
            self.folded.insert(fold.start, fold.end);
        }
    }

    /// Folds the innermost that is still open around a line, and gives the line that stays.
    pub fn fold_around(&mut self, symbols: &Symbols, line: usize) -> Option<usize> {
        let started = &symbols.folds()[..symbols.folds().partition_point(|it| it.start <= line)];
        let fold = started.iter().rfind(|it| it.contains(&line) && !self.is_folded(it.start))?;
        self.toggle(fold);
        Some(fold.start)
    }

    pub fn unfold(&mut self, line: usize) {
        self.change().remove(&line);
    }

    /// Unfolds all if any is folded. Else it folds all but a function that is the whole text.
    pub fn toggle_all(&mut self, symbols: &Symbols) {
        if std::mem::take(self.change()).is_empty() {
            let folds = match symbols.folds() {
                [whole, inner @ ..] if inner.last().is_some_and(|it| it.end <= whole.end) => inner,
                all => all,
            };
            self.folded = folds.iter().map(|fold| (fold.start, fold.end)).collect();
        }
    }

    /// Opens the folds that hide a line.
    pub fn show(&mut self, line: usize) {
        if self.folded.range(..line).any(|(_, &end)| line < end) {
            self.change().retain(|&start, &mut end| line <= start || end <= line);
        }
    }

    /// Those of the last [`Self::update`].
    pub fn rows(&self) -> &Arc<Rows> {
        &self.rows
    }

    /// Whether the rows show every change so far.
    pub fn is_current(&self) -> bool {
        self.is_current
    }

    /// Gives the new place of the row that was at `top`, if the rows changed.
    pub fn update(
        &mut self,
        workers: &Workers,
        code: &Arc<CodeText>,
        columns: Option<usize>,
        top: usize,
    ) -> Option<usize> {
        let before = self.key.as_ref().map_or(code, |key| &key.0.0).clone();
        let is_same_text = Arc::ptr_eq(&before, code);
        // A rename or a typed letter leaves the lines where they are.
        if before.line_count() != code.line_count() && !self.folded.is_empty() {
            self.change().clear();
        }
        let key = (Same(Arc::clone(code)), self.revision, columns);
        self.is_current = self.key.as_ref() == Some(&key);
        if self.is_current {
            return None;
        }
        let old = self.rows.get(&before, top);
        let folds: Vec<_> = self.folded.iter().map(|(&start, &end)| start..end).collect();
        let is_long = code.as_str().len() > MAX_WRAPPED_AT_ONCE && !code.is_editable();
        if columns.is_some() && is_long {
            self.wrapping
                .want(workers, &key, move |(code, _, columns)| Rows::new(&code.0, &folds, columns));
            match self.wrapping.current() {
                Some(rows) => {
                    (self.rows, self.is_current) = (rows.cloned().unwrap_or_default(), true)
                }
                None if is_same_text && self.key.is_some() => return None,
                None => self.rows = Arc::default(),
            }
        } else {
            (self.rows, self.is_current) = (Arc::new(Rows::new(code, &folds, columns)), true);
        }
        self.key = Some((key.0, key.1, columns.filter(|_| self.is_current)));
        let within = old.span.start - before.span(old.line).start;
        let line = code.span(old.line);
        Some(self.rows.at(code, (line.start + within).min(line.end)).index)
    }
}
