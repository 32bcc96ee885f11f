//! The outcome of a run. Its fields are the JSON that scripts rely on.

use std::collections::BTreeMap;

use serde::Serialize;

use super::both::ComparisonRecord;
use crate::cli::Exit;
use crate::cli::check::FindingRecord;
use crate::cli::terminal::{counted, printable};
use crate::document::{Status, Translation};
use crate::run::{Buffer, BufferId, Description, Mismatch};
use crate::workflow::PipelineStatus;

/// Of each result.
const MAX_LISTED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Passed,
    Mismatch,
    /// The two engines do not agree.
    Differ,
    /// They agree, but on nothing.
    Inconclusive,
    /// The GPU finished, and the interpreter did not.
    Stopped,
    Refused,
    Bug,
    Unsupported,
    Failed,
}

impl From<PipelineStatus> for Standing {
    fn from(verdict: PipelineStatus) -> Self {
        if verdict == PipelineStatus::Unsupported { Self::Unsupported } else { Self::Failed }
    }
}

#[derive(Serialize)]
pub struct Record {
    pub status: Standing,
    pub adapter: Option<String>,
    results: Vec<ResultRecord>,
    counters: BTreeMap<String, Vec<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<ComparisonRecord>,
    pub findings: Vec<FindingRecord>,
    pub notes: Vec<String>,
    /// Lines of text.
    #[serde(skip)]
    pub outputs: Vec<String>,
}

#[derive(Serialize)]
struct ResultRecord {
    name: String,
    /// How many numbers differ.
    differing: usize,
    /// The first of them.
    mismatches: Vec<Mismatch>,
}

impl Record {
    /// A run that has not started.
    pub fn new(translations: &[Translation]) -> Self {
        Self {
            status: match translations.iter().map(Translation::status).max() {
                None | Some(Status::Ok) => Standing::Failed,
                Some(Status::Refused) => Standing::Refused,
                Some(Status::Bug) => Standing::Bug,
            },
            adapter: None,
            results: Vec::new(),
            counters: BTreeMap::new(),
            comparison: None,
            findings: Vec::new(),
            notes: Vec::new(),
            outputs: Vec::new(),
        }
    }

    pub fn judge(
        &mut self,
        description: &Description,
        buffers: &[Buffer],
        counters: &BTreeMap<BufferId, Vec<u32>>,
    ) {
        for check in &description.checks {
            let mut all = check.mismatches(buffers);
            let mismatches: Vec<_> = all.by_ref().take(MAX_LISTED).collect();
            let differing = mismatches.len() + all.count();
            self.results.push(ResultRecord { name: check.name.clone(), differing, mismatches });
        }
        self.counters = counters
            .iter()
            .map(|(id, values)| (buffers[id.0].name.clone(), values.clone()))
            .collect();
        let is_right = self.results.iter().all(|result| result.differing == 0);
        self.status = if is_right { Standing::Passed } else { Standing::Mismatch };
    }

    pub fn exit(&self) -> Exit {
        if self.status == Standing::Passed { Exit::Well } else { Exit::Refused }
    }

    pub fn text(&self) -> String {
        let mut lines = self.outputs.clone();
        for ResultRecord { name, differing, mismatches } in &self.results {
            lines.push(format!(
                "{:<10} {name}",
                if *differing == 0 { "passed" } else { "mismatch" }
            ));
            lines.extend(mismatches.iter().map(|mismatch| format!("  {mismatch}")));
            lines.extend(
                (*differing > mismatches.len())
                    .then(|| format!("  and {} more", differing - mismatches.len())),
            );
        }
        for (name, values) in &self.counters {
            let values: Vec<_> = values.iter().map(u32::to_string).collect();
            lines.push(format!("{:<10} {name} is {}", "counter", values.join(", ")));
        }
        let adapter = self.adapter.as_deref().unwrap_or_default();
        let passed = self.results.iter().filter(|result| result.differing == 0).count();
        lines.extend(self.comparison.iter().flat_map(ComparisonRecord::lines));
        let summary = self.comparison.as_ref().map(|it| it.summary.as_str());
        lines.push(match self.status {
            _ if let Some(summary) = summary => match self.results.len() {
                0 => format!("{summary} ({adapter})"),
                count => format!(
                    "{passed} of {} passed; {summary} ({adapter})",
                    counted(count, "result")
                ),
            },
            Standing::Differ | Standing::Inconclusive | Standing::Stopped => {
                "not compared: the interpreter stopped".into()
            }
            Standing::Passed if self.results.is_empty() => {
                format!("ran, with no Results to check ({adapter})")
            }
            Standing::Passed | Standing::Mismatch => {
                format!("{passed} of {} passed ({adapter})", counted(self.results.len(), "result"))
            }
            Standing::Refused | Standing::Bug => "not run: a shader was not translated".into(),
            Standing::Unsupported => format!("not run: unsupported ({adapter})"),
            Standing::Failed => format!("the run failed ({adapter})"),
        });
        lines.iter().map(|line| printable(line) + "\n").collect()
    }
}
