//! All the work on one container of a batch, done on a worker thread.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::record::{FindingRecord, Record, RequirementRecord, Standing};
use crate::cli::arguments::Check;
use crate::cli::diagnostics::Messages;
use crate::cli::locate::Locator;
use crate::cli::registers::{self, Flag};
use crate::cli::setup::Setup;
use crate::cli::{Failure, input};
use crate::document::{Document, Entry, Status, Translation, contained};
use crate::files::{Facts, Form, Link, LinkedStage, OpenError, Opened, Origin, Query, Verdict};
use crate::finding::{Code, Finding, Site};
use crate::profile::Options;
use crate::workflow::{Checked, Gpu, PipelineOutcome};

pub struct Examiner<'a> {
    pub arguments: &'a Check,
    pub setup: &'a Setup,
    /// The files that the user named, as against those found in folders.
    pub named: HashSet<&'a Path>,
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
    /// The keys of the entry points that get a name for their output, examined or not.
    pub claims: Vec<String>,
    /// Entry points that `--find` leaves out.
    pub unmatched: usize,
    pub used_flags: BTreeSet<Flag>,
    /// Whether the container can give no entry points but those that this run has met.
    pub is_whole: bool,
    /// The `[[link]]` that this is a stage of.
    pub link: Option<Arc<Link>>,
    /// Those that name this container, and are still to be examined.
    pub wanted_links: Vec<Arc<Link>>,
}

pub struct Examined {
    /// Tells it from the container's other entry points, or from the link's other stage.
    pub key: String,
    pub record: Record,
    pub messages: Messages,
    /// These two are kept only if they are to be written.
    pub code: Option<Vec<u8>>,
    pub manifest: Option<String>,
}

impl Report {
    pub fn new(origin: Origin) -> Self {
        Self {
            origin,
            messages: Messages::new(),
            entries: Vec::new(),
            claims: Vec::new(),
            unmatched: 0,
            used_flags: BTreeSet::new(),
            is_whole: false,
            link: None,
            wanted_links: Vec::new(),
        }
    }

    pub fn fail(&mut self, code: Code, message: String, help: Option<&str>) {
        let (standing, verb) = match code {
            Code::Unreadable => (Standing::Unreadable, "read"),
            _ => (Standing::Bug, "check"),
        };
        let mut checked = Examined::without_entry(&self.origin, standing);
        checked.messages.error(&format!("cannot {verb} {}: {message}", self.origin), help);
        let finding = Finding::new(code, Site::Module, message);
        checked.record.findings.push(FindingRecord::new(&finding, None));
        checked.record.errors.push(code.into());
        self.entries.push(checked);
        self.is_whole = false;
    }
}

impl Examiner<'_> {
    /// A file that cannot be read is reported whatever `--find` says: it might have matched.
    pub fn examine(
        &self,
        origin: Origin,
        opened: Result<Opened, OpenError>,
    ) -> Result<Report, Failure> {
        let mut report = Report::new(origin);
        match opened {
            Ok(mut opened) => {
                report.messages.quote(&opened.warnings);
                self.setup.attach(&report.origin.path, &mut opened.document)?;
                // Another entry point or macro makes another shader of the same source.
                report.is_whole = opened.form != Form::Hlsl && !self.is_narrowed();
                match contained(|| self.examine_document(&opened.document, &mut report)) {
                    Ok(examined) => examined?,
                    Err(panic) => {
                        report.fail(Code::Internal, format!("dxlens failed: {panic}"), None)
                    }
                }
            }
            Err(error) => {
                let cause = input::explain(&error, &mut report.messages);
                report.fail(Code::Unreadable, cause, input::help(&error));
            }
        }
        Ok(report)
    }

    /// Whether flags leave out some of what the paths hold.
    pub fn is_narrowed(&self) -> bool {
        let has_pick = self.arguments.reading.choices(None).container.is_some();
        has_pick || self.entry.is_some() || self.query.is_some()
    }

    pub fn options(&self, shaders: &[&Path]) -> Result<Options, Failure> {
        Ok(Options { validate: !self.arguments.no_validate, ..self.setup.options(shaders)? })
    }

    fn examine_document(&self, document: &Document, report: &mut Report) -> Result<(), Failure> {
        for damage in input::damage(document) {
            report.messages.warning(&format!("{}: {damage}", report.origin), None);
        }
        report.used_flags = registers::used(document, self.setup.flags());
        let origin = &report.origin;
        let project = self.setup.projects.project_of(&origin.path)?;
        let links = project.as_ref().map(|it| it.links_of(origin)).unwrap_or_default();
        let fills = |stage: &LinkedStage, entry: &Entry| {
            entry.stage() == stage.stage
                && stage.entry.as_ref().is_none_or(|name| document.entry(name) == Some(entry))
        };
        let mut alone = keyed(document.entries());
        alone.retain(|(_, entry)| !links.iter().any(|(_, stage)| fills(stage, entry)));
        report.claims = alone.iter().map(|(key, _)| key.clone()).collect();

        let Ok(entries) = input::entries(document, self.entry) else { return Ok(()) };
        let wanted = links.iter().filter(|(_, stage)| {
            self.entry.is_none() || entries.iter().any(|entry| fills(stage, entry))
        });
        report.wanted_links = wanted.map(|(link, _)| Arc::clone(link)).collect();
        if entries.is_empty() && self.query.is_none_or(|it| it.matches(&Facts::of_file(origin))) {
            let mut checked = Examined::without_entry(origin, Standing::Ok);
            checked.record.is_root_signature = document.is_root_signature();
            report.entries.push(checked);
            return Ok(());
        }
        alone.retain(|(_, entry)| self.entry.is_none() || entries.contains(entry));
        let (label, options) = (PathBuf::from(origin.to_string()), self.options(&[&origin.path])?);
        let locator = Locator::new(&label, document);
        for (key, entry) in alone {
            match self.examine_entry(origin, &locator, entry, &options) {
                Some(checked) => report.entries.push(Examined { key, ..checked }),
                None => report.unmatched += 1,
            }
        }
        Ok(())
    }

    /// `None` for an entry point that `--find` leaves out.
    fn examine_entry(
        &self,
        origin: &Origin,
        locator: &Locator<'_>,
        entry: &Entry,
        options: &Options,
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
        let translation = document.translate(entry, options);
        let outcome =
            self.gpu.map(|gpu| gpu.try_pipeline(document, &translation)).unwrap_or_default();
        let (mut checked, findings) = self.record(origin, locator, entry, &translation, outcome);
        if self.arguments.manifest && checked.code.is_some() {
            checked.manifest = Some(document.manifest(&translation));
        }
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
            if self.arguments.verbose || self.named.contains(origin.file_and_pick().0) {
                locator.render(&findings, translation.text(), &mut messages);
            } else {
                locator.render_briefly(&findings, entry.name(), &mut messages);
            }
        }
        let record = Record {
            entry: Some(entry.name().to_owned()),
            stage: Some(entry.stage().name()),
            pipeline,
            findings: findings.iter().map(|it| FindingRecord::new(it, Some(document))).collect(),
            harnessed: translation.interface().harness.is_some(),
            errors: Verdict::new(status, &findings).errors,
            requirements: RequirementRecord::all(document, translation),
            ..Record::new(origin, status.into())
        };
        (
            Examined { key: entry.name().to_owned(), record, messages, code, manifest: None },
            findings,
        )
    }
}

/// Overloads in a library share a name, so the later ones get a number.
fn keyed(entries: &[Entry]) -> Vec<(String, &Entry)> {
    let mut counts = rustc_hash::FxHashMap::default();
    let key = |entry: &Entry| match *counts
        .entry(entry.name().to_owned())
        .and_modify(|it| *it += 1)
        .or_insert(1)
    {
        1 => entry.name().to_owned(),
        number => format!("{}#{number}", entry.name()),
    };
    entries.iter().map(key).zip(entries).collect()
}

impl Examined {
    fn without_entry(origin: &Origin, standing: Standing) -> Self {
        let record = Record::new(origin, standing);
        Self { key: String::new(), record, messages: Messages::new(), code: None, manifest: None }
    }
}
