//! A row of facts and verdicts for each entry point of a batch.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use super::{Batch, Event, Facts, Progress, Verdict};
use crate::cost::Cost;
use crate::document::{Document, Entry, Status, contained};
use crate::dxil::{ShaderModel, Stage};
use crate::files::{Choices, Layer, OpenError, Opened, Origin, Projects};
use crate::finding::{Code, Finding, Site};
use crate::profile::Options;

#[derive(Clone, Debug)]
pub struct Row {
    pub origin: Origin,
    /// `None` for a file that is unreadable or has no entry points.
    pub entry: Option<String>,
    pub stage: Option<Stage>,
    pub shader_model: Option<ShaderModel>,
    pub bytes: usize,
    pub instructions: usize,
    pub cost: Option<Cost>,
    /// One for each profile, or why the file is unreadable.
    pub verdicts: Result<Vec<Verdict>, String>,
    pub facts: Facts,
}

/// Blocks until all is handed to `take`, or `cancel` is set.
pub fn survey(
    paths: &[PathBuf],
    projects: &Projects,
    profiles: impl Fn(&Layer) -> Vec<Options> + Sync,
    cancel: &AtomicBool,
    take: impl FnMut(Event<Vec<Row>>, Progress),
) -> io::Result<()> {
    let work = |origin: Origin, opened: Result<Opened, OpenError>| {
        let examined = opened.map_err(|error| error.to_string()).and_then(|mut opened| {
            let layer = projects.layer(&[&origin.path]).map_err(|error| error.to_string())?;
            layer.attach(&mut opened.document).map_err(|error| error.to_string())?;
            contained(|| rows(&origin, &opened.document, &profiles(&layer)))
                .map_err(|panic| format!("dxlens failed: {panic}"))
        });
        examined.unwrap_or_else(|cause| vec![Row::unreadable(origin, cause)])
    };
    Batch { paths, choices: &Choices::default(), jobs: None, cancel }.run(work, take)
}

fn rows(origin: &Origin, document: &Document, profiles: &[Options]) -> Vec<Row> {
    let row = |entry: Option<&Entry>| {
        let mut facts = Facts::of_file(origin);
        let mut verdicts = vec![Verdict::new(Status::Ok, &[]); profiles.len()];
        if let Some(entry) = entry {
            facts.add_entry(document, entry);
            for (verdict, options) in verdicts.iter_mut().zip(profiles) {
                let translation = document.translate(entry, options);
                facts.add_findings(translation.findings());
                *verdict = Verdict::new(translation.status(), translation.findings());
            }
        }
        Row {
            origin: origin.clone(),
            entry: entry.map(|entry| entry.name().to_owned()),
            stage: entry.map(Entry::stage),
            shader_model: (!document.is_root_signature()).then(|| document.program().shader_model),
            bytes: document.bytes().len(),
            instructions: document.instruction_count(),
            cost: entry.map(|entry| document.cost(entry)),
            verdicts: Ok(verdicts),
            facts,
        }
    };
    match document.entries() {
        [] => vec![row(None)],
        entries => entries.iter().map(Some).map(row).collect(),
    }
}

impl Row {
    fn unreadable(origin: Origin, cause: String) -> Self {
        let mut facts = Facts::of_file(&origin);
        facts.add_findings(&[Finding::new(Code::Unreadable, Site::Module, "")]);
        Self {
            origin,
            entry: None,
            stage: None,
            shader_model: None,
            bytes: 0,
            instructions: 0,
            cost: None,
            verdicts: Err(cause),
            facts,
        }
    }
}
