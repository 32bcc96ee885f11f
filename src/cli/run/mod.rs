//! `dxlens run`

mod both;
mod cpu;
mod inputs;
mod record;
mod save;
mod stages;

use self::inputs::Inputs;
use self::record::{Record, Standing};
use super::arguments::{Engine, Run};
use super::check::FindingRecord;
use super::diagnostics::Messages;
use super::locate::Locator;
use super::pipeline::Pipelines;
use super::{Exit, Failure, input, registers, terminal};
use crate::document::{Prepared, Status, Translation};
use crate::finding::{Class, Code, Finding, Severity, Site};
use crate::inputs::{Outputs, Setup};
use crate::interp::Report;
use crate::profile::Options;

pub fn run(arguments: &Run, options: &Options, entry: Option<&str>) -> Result<Exit, Failure> {
    let choices = arguments.reading.choices(entry);
    let documents = arguments
        .files
        .iter()
        .map(|path| input::open(path, &choices))
        .collect::<Result<Vec<_>, _>>()?;
    let used = documents.iter().flat_map(|document| registers::used(document, options));
    registers::warn_for_batch(&used.collect(), options);
    let inputs = Inputs::new(arguments, &documents, entry)?;
    let shaders: Vec<_> = inputs.stages.iter().map(stages::Stage::shader).collect();
    let prepared = match arguments.engine {
        Some(Engine::Cpu) => Prepared::untranslated(&inputs.description, &shaders, options)
            .map(|setup| Prepared { setup, translations: Vec::new() }),
        _ => Prepared::new(&inputs.description, &shaders, options),
    };
    let prepared = prepared.map_err(|it| inputs.locate(&it))?;
    let mut record = Record::new(&prepared.translations);
    record.notes.clone_from(&prepared.setup.notes);
    if let Some(path) = &arguments.save_inputs {
        record.notes.extend(inputs.save(path, &prepared.setup)?);
    }

    let mut remarks = Remarks::default();
    match arguments.engine {
        Some(Engine::Cpu) => {
            remarks.reports = cpu::run(arguments, &inputs, &prepared.setup, &mut record)?
        }
        _ if prepared.status() != Status::Ok => {}
        _ => remarks = on_gpu(arguments, options, &inputs, &prepared, &mut record)?,
    }
    if arguments.json {
        let of_stages = prepared.translations.iter().flat_map(Translation::findings);
        let all = remarks.general.iter().chain(of_stages);
        let all = all.chain(remarks.reports.iter().map(|it| &*it.finding));
        record.findings = all.map(FindingRecord::new).collect();
        terminal::print(&terminal::json_line(&record)?)?;
    } else {
        explain(&inputs, &prepared, &remarks, &record).show();
        terminal::print(&record.text())?;
    }
    Ok(record.exit())
}

/// What the engines have to say.
#[derive(Default)]
struct Remarks {
    /// Of the adapter, and so of no one stage.
    general: Vec<Finding>,
    /// Of the interpreter.
    reports: Vec<Report>,
}

fn on_gpu(
    arguments: &Run,
    options: &Options,
    inputs: &Inputs,
    prepared: &Prepared,
    record: &mut Record,
) -> Result<Remarks, Failure> {
    let (setup, mut remarks) = (&prepared.setup, Remarks::default());
    let pipelines = match Pipelines::open_for_run(options.profile, arguments.time_limit)? {
        Ok(pipelines) => pipelines,
        Err(lack) if arguments.engine.is_some() => return Err(Failure::new(lack)),
        Err(_) => {
            let message = "the only adapter is OpenGL's, so the interpreter ran the DXIL, and the WGSL was not run";
            remarks.general.push(Finding::new(Code::InterpreterStoodIn, Site::Module, message));
            remarks.reports = cpu::run(arguments, inputs, setup, record)?;
            return Ok(remarks);
        }
    };
    record.adapter = Some(pipelines.adapter());
    match pipelines.run(prepared, options.profile)? {
        Ok(outputs) => {
            conclude(arguments, inputs, setup, &outputs, record)?;
            if let Some(Engine::Both) = arguments.engine {
                let results = (&outputs, pipelines.wave_size());
                remarks.reports = both::compare(arguments, (inputs, setup), results, record);
            }
        }
        Err(outcome) => {
            (record.status, remarks.general) = (outcome.verdict.into(), outcome.findings)
        }
    }
    Ok(remarks)
}

/// Judges what an engine made, and saves it.
fn conclude(
    arguments: &Run,
    inputs: &Inputs,
    setup: &Setup,
    outputs: &Outputs,
    record: &mut Record,
) -> Result<(), Failure> {
    let (buffers, counters) = (setup.final_buffers(outputs), setup.final_counters(outputs));
    record.judge(&inputs.description, &buffers, &counters);
    record.notes.extend_from_slice(&outputs.notes);
    arguments.save.as_ref().map_or(Ok(()), |folder| save::write(folder, &buffers, &counters))
}

/// Every error and warning. An assumption is shown only beside a wrong value, which it may explain.
fn explain(inputs: &Inputs, prepared: &Prepared, remarks: &Remarks, record: &Record) -> Messages {
    let is_wrong = matches!(record.status, Standing::Mismatch | Standing::Differ);
    let is_shown = |finding: &&Finding| {
        finding.severity() != Severity::Note
            || is_wrong && matches!(finding.class(), Class::Approximated | Class::Assumed)
    };
    let mut messages = Messages::new();
    for (stage, translation) in inputs.stages.iter().zip(&prepared.translations) {
        let findings: Vec<_> = translation.findings().iter().filter(is_shown).cloned().collect();
        let locator = Locator::new(stage.path, stage.document);
        locator.render(&findings, translation.text(), &mut messages);
    }
    cpu::render(inputs, &remarks.reports, &mut messages);
    for finding in &remarks.general {
        match finding.severity() {
            Severity::Error => messages.error(&finding.message, finding.remedy()),
            _ => messages.warning(&finding.message, finding.remedy()),
        }
    }
    record.notes.iter().for_each(|note| messages.note(note));
    messages
}
