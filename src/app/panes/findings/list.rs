//! Which findings pass the filter, and the rows that they make.

use std::collections::BTreeSet;

use crate::app::model::{Notice, Shader};
use crate::finding::Severity;

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    /// Words that must all be in a finding's code, site or message.
    pub query: String,
    pub hidden: BTreeSet<Severity>,
    pub is_grouped: bool,
    /// The codes whose groups are folded.
    pub folded: BTreeSet<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Row {
    /// Before the findings of one code, of which this is the first.
    Group {
        first: usize,
        count: usize,
    },
    Notice(usize),
}

#[derive(Default)]
pub struct List {
    /// The findings that pass, in the order shown.
    pub order: Vec<usize>,
    pub rows: Vec<Row>,
}

impl List {
    pub fn new(notices: &[Notice], filter: &Filter, shader: &Shader) -> Self {
        let query = filter.query.to_lowercase();
        let matches = |notice: &Notice| {
            let text = format!("{} {} {}", notice.code, notice.place(shader), notice.message);
            let text = text.to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        };
        let passes = |&index: &usize| {
            let notice = &notices[index];
            !filter.hidden.contains(&notice.severity) && (query.is_empty() || matches(notice))
        };
        let mut order: Vec<_> = (0..notices.len()).filter(passes).collect();
        if !filter.is_grouped {
            return Self { rows: order.iter().copied().map(Row::Notice).collect(), order };
        }
        order.sort_by_key(|&it| (std::cmp::Reverse(notices[it].severity), notices[it].code));
        let mut rows = Vec::new();
        for group in order.chunk_by(|&a, &b| notices[a].code == notices[b].code) {
            rows.push(Row::Group { first: group[0], count: group.len() });
            if !filter.folded.contains(notices[group[0]].code) {
                rows.extend(group.iter().copied().map(Row::Notice));
            }
        }
        Self { order, rows }
    }
}
