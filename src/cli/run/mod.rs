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
use crate::document::{self, Prepared, Status};
use crate::finding::{Class, Finding, Severity};
use crate::inputs::Sheet;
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
    if let Engine::Cpu = arguments.engine {
        return cpu::run(arguments, options, &inputs);
    }
    let Inputs { description, stages, .. } = &inputs;
    let shaders: Vec<_> = stages.iter().map(stages::Stage::shader).collect();
    let prepared =
        Prepared::new(description, &shaders, options).map_err(|it| inputs.locate(&it))?;
    if let Some(path) = &arguments.save_inputs {
        inputs.save(path, &Sheet::all(&prepared.setup, &document::survey(&shaders)))?;
    }

    let mut record = Record::new(&prepared);
    let reports = match prepared.status() {
        Status::Ok => execute(arguments, options, &inputs, &prepared, &mut record)?,
        _ => Vec::new(),
    };
    if arguments.json {
        terminal::print(&terminal::json_line(&record)?)?;
        return Ok(record.exit());
    }

    // What may explain a wrong value is shown beside it, and only then.
    let is_shown = |finding: &&Finding| match finding.class() {
        _ if finding.severity() == Severity::Error => true,
        Class::Approximated | Class::Assumed => {
            matches!(record.status, Standing::Mismatch | Standing::Differ)
        }
        _ => finding.severity() == Severity::Warning,
    };
    let mut messages = Messages::new();
    for (stage, translation) in stages.iter().zip(&prepared.translations) {
        let findings: Vec<_> = translation.findings().iter().filter(is_shown).cloned().collect();
        Locator::new(stage.path, stage.document).render(
            &findings,
            translation.text(),
            &mut messages,
        );
    }
    cpu::render(&inputs, &reports, &mut messages);
    record.problems().for_each(|finding| messages.error(&finding.message, finding.remedy));
    record.notes.iter().for_each(|note| messages.note(note));
    messages.show();
    terminal::print(&record.text())?;
    Ok(record.exit())
}

/// Gives the interpreter's reports, if it ran too.
fn execute(
    arguments: &Run,
    options: &Options,
    inputs: &Inputs,
    prepared: &Prepared,
    record: &mut Record,
) -> Result<Vec<Report>, Failure> {
    let pipelines = Pipelines::open_for_run(options.profile, arguments.time_limit)?;
    record.adapter = Some(pipelines.adapter());
    match pipelines.run(prepared, options.profile)? {
        Ok(outputs) => {
            let buffers = prepared.setup.final_buffers(&outputs);
            let counters = prepared.setup.final_counters(&outputs);
            record.judge(&inputs.description, &buffers, &counters);
            record.notes.clone_from(&outputs.notes);
            if let Some(folder) = &arguments.save {
                save::write(folder, &buffers, &counters)?;
            }
            if let Engine::Both = arguments.engine {
                let results = (&outputs, pipelines.wave_size());
                return Ok(both::compare(arguments, (inputs, &prepared.setup), results, record));
            }
        }
        Err(outcome) => {
            record.status = outcome.verdict.into();
            record.findings.splice(..0, outcome.findings.iter().map(FindingRecord::new));
        }
    }
    Ok(Vec::new())
}
