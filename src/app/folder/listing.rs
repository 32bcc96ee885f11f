//! The rows that pass the search, in the order chosen, and the totals of all rows.

use std::cmp::Ordering;
use std::sync::{Arc, Weak};

use super::scan::Gathered;
use crate::app::model::Preset;
use crate::cost::Figure;
use crate::document::Status;
use crate::files::{Blocker, Blockers, PassedOver, Query, Row, Verdict};
use crate::finding::Code;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Column {
    #[default]
    Shader,
    Entry,
    Stage,
    Model,
    Bytes,
    Instructions,
    Cost(Figure),
    Verdict(Preset),
    /// Under the profile that the summary is of.
    Errors,
}

#[derive(Clone, PartialEq)]
pub struct Order {
    pub query: String,
    pub column: Column,
    pub is_descending: bool,
    /// Whose errors are listed and ranked.
    pub profile: Preset,
    pub only_blocked: bool,
}

impl Default for Order {
    fn default() -> Self {
        Self {
            query: String::new(),
            column: Column::Shader,
            is_descending: false,
            profile: Preset::BrowserCore,
            only_blocked: false,
        }
    }
}

#[derive(Default)]
pub struct Listing {
    pub source: Weak<Gathered>,
    pub order: Order,
    pub rows: Vec<Arc<Row>>,
    files_seen: usize,
    pub total: usize,
    pub unreadable: usize,
    /// For each profile, how many shaders translate.
    pub translating: Vec<usize>,
    pub blockers: Vec<Blocker>,
    pub passed_over: PassedOver,
    /// A term of the search that no shader can match.
    pub mistake: Option<String>,
}

/// `None` for a file that cannot be read.
pub fn verdict<'a>(row: &'a Row, presets: &[Preset], preset: Preset) -> Option<&'a Verdict> {
    row.verdicts.as_ref().ok()?.get(presets.iter().position(|&it| it == preset)?)
}

impl Listing {
    pub fn new(gathered: &Arc<Gathered>, presets: &[Preset], order: Order) -> Self {
        let results = gathered.so_far();
        let mut rows = results.rows;
        let is_ok = |row: &Row, preset| {
            verdict(row, presets, preset).is_some_and(|it| it.status == Status::Ok)
        };
        let count_ok = |&preset: &Preset| rows.iter().filter(|row| is_ok(row, preset)).count();
        let translating = presets.iter().map(count_ok).collect();
        let mut blockers = Blockers::default();
        for row in &rows {
            match verdict(row, presets, order.profile) {
                Some(verdict) => blockers.add(&verdict.errors),
                None if row.verdicts.is_err() => blockers.add(&[Code::Unreadable.into()]),
                None => {}
            }
        }
        let (total, unreadable) =
            (rows.len(), rows.iter().filter(|it| it.verdicts.is_err()).count());

        let query = Query::parse(&order.query);
        rows.retain(|row| {
            !(order.only_blocked && is_ok(row, order.profile)) && query.matches(&row.facts)
        });
        if order.column != Column::Shader {
            // Ties stay in the order of their paths, whichever way the column runs.
            rows.sort_by(|a, b| {
                let (a, b) = if order.is_descending { (b, a) } else { (a, b) };
                compare(a, b, &order, presets)
            });
        } else if order.is_descending {
            rows.reverse();
        }
        Self {
            source: Arc::downgrade(gathered),
            order,
            rows,
            files_seen: results.files_seen,
            total,
            unreadable,
            translating,
            blockers: blockers.ranked(),
            mistake: query.mistake(),
            passed_over: results.passed_over,
        }
    }

    /// Whether it lacks some of these results.
    pub fn lags(&self, gathered: &Arc<Gathered>) -> bool {
        self.source.as_ptr() != Arc::as_ptr(gathered) || self.files_seen != gathered.progress().done
    }

    /// The row of the same shader as one of another scan.
    pub fn counterpart(&self, row: &Row) -> Option<Arc<Row>> {
        self.rows.iter().find(|it| it.entry == row.entry && it.origin == row.origin).cloned()
    }
}

fn compare(a: &Row, b: &Row, order: &Order, presets: &[Preset]) -> Ordering {
    match order.column {
        Column::Shader => Ordering::Equal,
        Column::Entry => a.entry.cmp(&b.entry),
        Column::Stage => a.stage.map(|it| it.name()).cmp(&b.stage.map(|it| it.name())),
        Column::Model => a.shader_model.cmp(&b.shader_model),
        Column::Bytes => a.bytes.cmp(&b.bytes),
        Column::Instructions => a.instructions.cmp(&b.instructions),
        Column::Cost(figure) => {
            let [a, b] = [a, b].map(|row| row.cost.map(|cost| cost.get(figure)));
            a.cmp(&b)
        }
        // The worst come first.
        Column::Verdict(preset) => {
            let [a, b] = [a, b].map(|row| verdict(row, presets, preset).map(|it| it.status));
            (b.is_none(), b).cmp(&(a.is_none(), a))
        }
        Column::Errors => {
            let first =
                |row| Some(verdict(row, presets, order.profile)?.errors.first()?.to_string());
            let (a, b) = (first(a), first(b));
            (a.is_none(), a).cmp(&(b.is_none(), b))
        }
    }
}
