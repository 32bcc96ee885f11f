//! All the work on one file of a batch, done on a worker thread.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::record::{FindingRecord, Record, RequirementRecord, Standing};
use crate::cli::arguments::Check;
use crate::cli::diagnostics::Messages;
use crate::cli::locate::Locator;
use crate::cli::pipeline::{Outcome, Pipelines};
use crate::cli::{input, registers};
use crate::document::{Document, Entry, Output, Status, Translation, contained};
use crate::dxil::Register;
use crate::files::Found;
use crate::finding::{Code, Finding, Site};
use crate::profile::Options;
use crate::targets::Target;

pub struct Examiner<'a> {
    pub arguments: &'a Check,
    pub options: &'a Options,
    pub entry: Option<&'a str>,
    pub pipelines: Option<&'a Pipelines>,
}

pub struct Report {
    pub path: PathBuf,
    /// About the file as a whole.
    pub messages: Messages,
    /// Empty for a file that lacks the entry point asked for.
    pub entries: Vec<Checked>,
    pub used_registers: BTreeSet<Register>,
}

pub struct Checked {
    pub record: Record,
    pub messages: Messages,
    /// Kept only if it is to be written.
    pub code: Option<Vec<u8>>,
}

impl Examiner<'_> {
    /// `None` for a file that is passed over.
    pub fn examine(&self, mut file: Found) -> Option<Report> {
        let opened = file.open()?;
        let mut report = Report {
            path: file.path,
            messages: Messages::new(),
            entries: Vec::new(),
            used_registers: BTreeSet::new(),
        };
        let (standing, code, message) = match opened {
            Ok(document) => match contained(|| self.examine_document(&document, &mut report)) {
                Ok(()) => return Some(report),
                Err(panic) => (Standing::Bug, Code::Internal, format!("dxlens failed: {panic}")),
            },
            Err(error) => (Standing::Unreadable, Code::Unreadable, error.to_string()),
        };
        let mut checked = Checked::without_entry(&report.path, standing);
        let verb = if standing == Standing::Bug { "check" } else { "read" };
        checked
            .messages
            .error(&format!("cannot {verb} {}: {message}", report.path.display()), None);
        checked.record.findings.push(FindingRecord::new(&Finding::new(
            code,
            Site::Module,
            message,
        )));
        report.entries.push(checked);
        Some(report)
    }

    fn examine_document(&self, document: &Document, report: &mut Report) {
        for damage in input::damage(document) {
            report.messages.warning(&format!("{}: {damage}", report.path.display()), None);
        }
        report.used_registers = registers::used(document, self.options);
        let Ok(entries) = input::entries(document, self.entry) else { return };
        if entries.is_empty() {
            report.entries.push(Checked::without_entry(&report.path, Standing::Ok));
        }
        let locator = Locator::new(&report.path, document);
        let checked = entries.iter().map(|entry| self.examine_entry(&locator, entry));
        report.entries.extend(checked);
    }

    fn examine_entry(&self, locator: &Locator<'_>, entry: &Entry) -> Checked {
        let document = locator.document;
        let translation = document.translate(entry, self.options);
        let pipelines = self.pipelines.filter(|_| translation.status() == Status::Ok);
        let outcome = pipelines.map(|gpu| gpu.create(document, &translation)).unwrap_or_default();
        self.record(locator, entry, &translation, outcome)
    }

    pub fn record(
        &self,
        locator: &Locator<'_>,
        entry: &Entry,
        translation: &Translation,
        outcome: Outcome,
    ) -> Checked {
        let Locator { path, document, .. } = *locator;
        // WGSL needs no output of its own, whose line map would only cost time.
        let target = Some(self.arguments.target).filter(|&target| target != Target::Wgsl);
        let output = target.map(|target| document.output(translation, target));
        let status = output.as_ref().map_or(translation.status(), Output::status);
        let of_target = output.as_ref().map(Output::findings).unwrap_or_default();
        let findings = [translation.findings(), of_target, &outcome.findings].concat();

        let mut messages = Messages::new();
        if !self.arguments.json {
            locator.render(&findings, translation.text(), &mut messages);
        }
        let record = Record {
            entry: Some(entry.name().to_owned()),
            stage: Some(entry.stage().name()),
            pipeline: outcome.verdict,
            findings: findings.iter().map(FindingRecord::new).collect(),
            requirements: RequirementRecord::all(document, translation),
            ..Record::new(path, status.into())
        };
        let code = (self.arguments.emit.is_some() && status == Status::Ok).then(|| match &output {
            Some(output) => output.file_contents(Path::new("")).into_owned(),
            None => translation.text().into(),
        });
        Checked { record, messages, code }
    }
}

impl Checked {
    fn without_entry(path: &Path, standing: Standing) -> Self {
        Self { record: Record::new(path, standing), messages: Messages::new(), code: None }
    }
}
