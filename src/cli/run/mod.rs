//! `dxlens run`

mod both;
mod inputs;
mod outputs;
mod record;
mod save;
mod stages;

use std::time::{Duration, Instant};

use self::inputs::Given;
use self::record::{Record, Standing};
use super::arguments::{self, Engine};
use super::check::FindingRecord;
use super::diagnostics::Messages;
use super::locate::Locator;
use super::setup::Setup;
use super::{Exit, Failure, registers, terminal};
use crate::document::{Prepared, Status, Translation};
use crate::finding::{Class, Code, Finding, Severity, Site};
use crate::interp::{Report, Settings};
use crate::run::Tolerance;
use crate::workflow::{Gpu, Results, Run, RunError};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);

pub fn run(
    arguments: &arguments::Run,
    setup: &Setup,
    entry: Option<&str>,
) -> Result<Exit, Failure> {
    let choices = arguments.reading.choices(entry);
    let documents = arguments
        .files
        .iter()
        .map(|path| setup.open(path, &choices))
        .collect::<Result<Vec<_>, _>>()?;
    let used = documents.iter().flat_map(|document| registers::used(document, setup.flags()));
    registers::warn_for_batch(&used.collect(), setup.flags());
    let paths: Vec<_> = arguments.files.iter().map(|path| path.as_path()).collect();
    let options = &setup.options(&paths)?;
    let given = Given::new(arguments, &documents, entry, options)?;
    let shaders: Vec<_> = given.stages.iter().map(stages::Stage::shader).collect();
    let run = Run::new(&shaders, &given.inputs, options).map_err(|it| given.locate(&it))?;
    let prepared = (!matches!(arguments.engine, Some(Engine::Cpu))).then(|| run.translate());
    let prepared = prepared.transpose().map_err(|it| given.locate(&it))?;
    let translations = prepared.as_ref().map_or(&[][..], |it| &it.translations);

    let mut record = Record::new(translations);
    record.notes = [&given.notes[..], &run.setup.notes].concat();
    if let Some(path) = &arguments.save_inputs {
        record.notes.extend(given.save(path, &run)?);
    }
    let mut runner = Runner { arguments, given: &given, run, record, remarks: Remarks::default() };
    match &prepared {
        None => runner.interpret()?,
        Some(prepared) if prepared.status() == Status::Ok => runner.on_gpu(prepared)?,
        Some(_) => {}
    }
    let Runner { mut record, remarks, .. } = runner;
    if arguments.json {
        record.findings = finding_records(&given, translations, &remarks);
        terminal::print(&terminal::json_line(&record)?)?;
    } else {
        explain(&given, translations, &remarks, &record).show();
        terminal::print(&record.text())?;
    }
    Ok(record.exit())
}

fn finding_records(
    given: &Given,
    translations: &[Translation],
    remarks: &Remarks,
) -> Vec<FindingRecord> {
    let mut all: Vec<_> = remarks.general.iter().map(|it| FindingRecord::new(it, None)).collect();
    for (stage, translation) in given.stages.iter().zip(translations) {
        all.extend(
            translation.findings().iter().map(|it| FindingRecord::new(it, Some(stage.document))),
        );
    }
    for report in &remarks.reports {
        let stage = given.stages.iter().find(|it| it.entry.stage() == report.stage);
        all.push(FindingRecord::new(&report.finding, stage.map(|it| it.document)));
    }
    all
}

/// What the engines have to say.
#[derive(Default)]
struct Remarks {
    /// These are about the adapter, and so about no one stage.
    general: Vec<Finding>,
    reports: Vec<Report>,
}

struct Runner<'a> {
    arguments: &'a arguments::Run,
    given: &'a Given<'a>,
    run: Run<'a>,
    record: Record,
    remarks: Remarks,
}

impl Runner<'_> {
    /// The time limit counts from now.
    fn ready_interpreter(&mut self) {
        let arguments::Run { wave_size, max_steps, time_limit, .. } = *self.arguments;
        let deadline = Instant::now().checked_add(time_limit.unwrap_or(DEFAULT_TIME_LIMIT));
        self.run.settings = Settings { wave_size, max_steps, deadline, ..Settings::default() };
    }

    fn interpret(&mut self) -> Result<(), Failure> {
        self.ready_interpreter();
        let results = self.run.interpret();
        let waves =
            results.as_ref().ok().and_then(|it| it.wave_size).map(|it| format!(", waves of {it}"));
        self.record.adapter = Some(format!("interpreter{}", waves.unwrap_or_default()));
        self.conclude(results).map(drop)
    }

    fn on_gpu(&mut self, prepared: &Prepared) -> Result<(), Failure> {
        let gpu = match Gpu::open_apart(Some(self.run.options.profile), self.arguments.time_limit) {
            Err(error) if error.is_only_opengl() && self.arguments.engine.is_none() => {
                let message = "the only adapter is OpenGL's, so the interpreter ran the DXIL, and the WGSL was not run";
                self.remarks.general.push(Finding::new(
                    Code::InterpreterStoodIn,
                    Site::Module,
                    message,
                ));
                return self.interpret();
            }
            other => other.map_err(Failure::new)?,
        };
        self.record.adapter = gpu.description().ok();
        let results = self.conclude(self.run.execute(&gpu, prepared))?;
        if let (Some(results), Some(Engine::Both)) = (results, self.arguments.engine) {
            self.ready_interpreter();
            let comparison = self.run.compare(&gpu, &results, Tolerance(self.arguments.tolerance));
            self.remarks.reports = both::record(comparison, &mut self.record);
        }
        Ok(())
    }

    /// Judges what an engine made and saves it, or records why it made nothing.
    fn conclude(&mut self, results: Result<Results, RunError>) -> Result<Option<Results>, Failure> {
        match results {
            Ok(results) => {
                self.record.judge(&self.run.description, &results.buffers, &results.counters);
                self.record.notes.extend_from_slice(&results.outputs.notes);
                if self.run.description.checks.is_empty() && !self.arguments.json {
                    self.record.outputs = outputs::lines(&self.run, &results);
                }
                self.remarks.reports.clone_from(&results.reports);
                if let Some(folder) = &self.arguments.save {
                    let notes = save::write(folder, &self.run, &results, &self.arguments.save_as)?;
                    self.record.notes.extend(notes);
                }
                return Ok(Some(results));
            }
            Err(RunError::Inputs(error)) => return Err(self.given.locate(&error)),
            Err(RunError::Stopped(stage, finding)) => {
                (self.record.status, self.remarks.reports) =
                    (Standing::Failed, vec![Report { stage, finding }]);
            }
            Err(RunError::Gpu(outcome)) => {
                (self.record.status, self.remarks.general) =
                    (outcome.status.into(), outcome.findings);
            }
            Err(other) => return Err(Failure::new(other)),
        }
        Ok(None)
    }
}

/// Every error and warning. An assumption is shown only beside a wrong value, which it may explain.
fn explain(
    given: &Given,
    translations: &[Translation],
    remarks: &Remarks,
    record: &Record,
) -> Messages {
    let is_wrong = matches!(record.status, Standing::Mismatch | Standing::Differ);
    let is_shown = |finding: &&Finding| {
        finding.severity() != Severity::Note
            || is_wrong && matches!(finding.class(), Class::Approximated | Class::Assumed)
    };
    let mut messages = Messages::new();
    for (stage, translation) in given.stages.iter().zip(translations) {
        let findings: Vec<_> = translation.findings().iter().filter(is_shown).cloned().collect();
        Locator::new(stage.path, stage.document).render(
            &findings,
            translation.text(),
            &mut messages,
        );
    }
    for (at, stage) in given.stages.iter().enumerate() {
        // A ray-tracing library may have several shaders of one stage.
        if given.stages[..at].iter().all(|earlier| earlier.entry.stage() != stage.entry.stage()) {
            let own = remarks.reports.iter().filter(|report| report.stage == stage.entry.stage());
            let findings: Vec<_> = own.map(|report| (*report.finding).clone()).collect();
            Locator::new(stage.path, stage.document).render(&findings, "", &mut messages);
        }
    }
    for finding in &remarks.general {
        match finding.severity() {
            Severity::Error => messages.error(&finding.message, finding.remedy()),
            _ => messages.warning(&finding.message, finding.remedy()),
        }
    }
    record.notes.iter().for_each(|note| messages.note(note));
    messages
}
