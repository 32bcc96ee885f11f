//! All the work on one container of a batch, done on a worker thread.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::record::{FindingRecord, Record, RequirementRecord, Standing};
use crate::cli::arguments::Check;
use crate::cli::diagnostics::Messages;
use crate::cli::locate::Locator;
use crate::cli::{input, registers};
use crate::document::{Document, Entry, Status, Translation, contained};
use crate::dxil::Register;
use crate::files::{Facts, OpenError, Opened, Origin, Query, Verdict};
use crate::finding::{Code, Finding, Site};
use crate::profile::Options;
use crate::workflow::{Checked, Gpu, PipelineOutcome};

pub struct Examiner<'a> {
    pub arguments: &'a Check,
    pub options: &'a Options,
    pub entry: Option<&'a str>,
    pub query: Option<&'a Query>,
    pub gpu: Option<&'a Gpu>,
}

pub struct Report {
    pub origin: Origin,
    /// About the container as a whole.
    pub messages: Messages,
    /// Empty for a file that lacks the entry point asked for.
    pub entries: Vec<Examined>,
    /// Entry points that `--find` leaves out.
    pub unmatched: usize,
    pub used_registers: BTreeSet<Register>,
}

pub struct Examined {
    pub record: Record,
    pub errors: Vec<Code>,
    pub messages: Messages,
    /// Kept only if it is to be written.
    pub code: Option<Vec<u8>>,
}

impl Report {
    pub fn new(origin: Origin) -> Self {
        Self {
            origin,
            messages: Messages::new(),
            entries: Vec::new(),
            unmatched: 0,
            used_registers: BTreeSet::new(),
        }
    }
}

impl Examiner<'_> {
    /// A file that cannot be read is reported whatever `--find` says: it might have matched.
    pub fn examine(&self, origin: Origin, opened: Result<Opened, OpenError>) -> Report {
        let mut report = Report::new(origin);
        let (standing, code, message, help) = match opened {
            Ok(opened) => {
                report.messages.quote(&opened.warnings);
                match contained(|| self.examine_document(&opened.document, &mut report)) {
                    Ok(()) => return report,
                    Err(panic) => {
                        (Standing::Bug, Code::Internal, format!("dxlens failed: {panic}"), None)
                    }
                }
            }
            Err(error) => {
                let cause = input::explain(&error, &mut report.messages);
                (Standing::Unreadable, Code::Unreadable, cause, input::help(&error))
            }
        };
        let mut checked = Examined::without_entry(&report.origin, standing);
        let verb = if standing == Standing::Bug { "check" } else { "read" };
        checked.messages.error(&format!("cannot {verb} {}: {message}", report.origin), help);
        let finding = Finding::new(code, Site::Module, message);
        checked.record.findings.push(FindingRecord::new(&finding));
        checked.errors.push(code);
        report.entries.push(checked);
        report
    }

    fn examine_document(&self, document: &Document, report: &mut Report) {
        for damage in input::damage(document) {
            report.messages.warning(&format!("{}: {damage}", report.origin), None);
        }
        report.used_registers = registers::used(document, self.options);
        let Ok(entries) = input::entries(document, self.entry) else { return };
        let origin = &report.origin;
        if entries.is_empty() && self.query.is_none_or(|it| it.matches(&Facts::of_file(origin))) {
            let mut checked = Examined::without_entry(origin, Standing::Ok);
            checked.record.is_root_signature = document.is_root_signature();
            report.entries.push(checked);
            return;
        }
        let label = PathBuf::from(origin.to_string());
        let locator = Locator::new(&label, document);
        let checked = entries.iter().filter_map(|it| self.examine_entry(origin, &locator, it));
        report.entries.extend(checked);
        report.unmatched = entries.len() - report.entries.len();
    }

    /// `None` for an entry point that `--find` leaves out.
    fn examine_entry(
        &self,
        origin: &Origin,
        locator: &Locator<'_>,
        entry: &Entry,
    ) -> Option<Examined> {
        let document = locator.document;
        let mut search = self.query.map(|query| {
            let mut facts = Facts::of_file(origin);
            facts.add_entry(document, entry);
            (query, facts)
        });
        if search.as_ref().is_some_and(|(query, facts)| !query.may_match(facts)) {
            return None;
        }
        let translation = document.translate(entry, self.options);
        let outcome =
            self.gpu.map(|gpu| gpu.try_pipeline(document, &translation)).unwrap_or_default();
        let (checked, findings) = self.record(origin, locator, entry, &translation, outcome);
        let is_wanted = search.as_mut().is_none_or(|(query, facts)| {
            facts.add_findings(&findings);
            query.matches(facts)
        });
        is_wanted.then_some(checked)
    }

    /// With the findings of the translation, the target and the pipeline.
    pub fn record(
        &self,
        origin: &Origin,
        locator: &Locator<'_>,
        entry: &Entry,
        translation: &Translation,
        outcome: PipelineOutcome,
    ) -> (Examined, Vec<Finding>) {
        let document = locator.document;
        let checked =
            Checked::new(document, translation, self.arguments.target).with_pipeline(outcome);
        let is_written = self.arguments.emit.is_some() && checked.status == Status::Ok;
        let code = is_written.then(|| checked.file_contents(Path::new("")).into_owned());
        let Checked { status, findings, pipeline, .. } = checked;

        let mut messages = Messages::new();
        if !self.arguments.json && !findings.is_empty() {
            locator.render(&findings, translation.text(), &mut messages);
        }
        let record = Record {
            entry: Some(entry.name().to_owned()),
            stage: Some(entry.stage().name()),
            pipeline,
            findings: findings.iter().map(FindingRecord::new).collect(),
            requirements: RequirementRecord::all(document, translation),
            ..Record::new(origin, status.into())
        };
        let errors = Verdict::new(status, &findings).errors;
        (Examined { record, errors, messages, code }, findings)
    }
}

impl Examined {
    fn without_entry(origin: &Origin, standing: Standing) -> Self {
        let record = Record::new(origin, standing);
        Self { record, errors: Vec::new(), messages: Messages::new(), code: None }
    }
}
