//! `--engine cpu`

use std::time::{Duration, Instant};

use super::inputs::Inputs;
use super::record::{Record, Standing};
use super::{save, stages};
use crate::cli::arguments::Run;
use crate::cli::check::FindingRecord;
use crate::cli::diagnostics::Messages;
use crate::cli::locate::Locator;
use crate::cli::{Exit, Failure, terminal};
use crate::document::{self, Prepared};
use crate::finding::Code;
use crate::inputs::{Setup, Sheet};
use crate::interp::{self, Report, Settings};
use crate::profile::Options;

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);

pub fn run(arguments: &Run, options: &Options, inputs: &Inputs) -> Result<Exit, Failure> {
    let shaders: Vec<_> = inputs.stages.iter().map(stages::Stage::shader).collect();
    let setup = Prepared::untranslated(&inputs.description, &shaders, options)
        .map_err(|error| inputs.locate(&error))?;
    if let Some(path) = &arguments.save_inputs {
        inputs.save(path, &Sheet::all(&setup, &document::survey(&shaders)))?;
    }

    let mut record = Record::with_status(Standing::Failed);
    record.adapter = Some("interpreter".into());
    let reports = match interpret(inputs, &setup, &settings(arguments))? {
        Ok(run) => {
            let (buffers, counters) =
                (setup.final_buffers(&run.outputs), setup.final_counters(&run.outputs));
            record.judge(&inputs.description, &buffers, &counters);
            record.adapter = Some(format!("interpreter, waves of {}", run.wave_size));
            if let Some(folder) = &arguments.save {
                save::write(folder, &buffers, &counters)?;
            }
            run.reports
        }
        Err(report) => vec![report],
    };
    record.findings = reports.iter().map(|it| FindingRecord::new(&it.finding)).collect();
    if arguments.json {
        terminal::print(&terminal::json_line(&record)?)?;
    } else {
        let mut messages = Messages::new();
        render(inputs, &reports, &mut messages);
        messages.show();
        terminal::print(&record.text())?;
    }
    Ok(record.exit())
}

pub fn settings(arguments: &Run) -> Settings {
    Settings {
        wave_size: arguments.wave_size,
        max_steps: arguments.max_steps,
        deadline: Instant::now().checked_add(arguments.time_limit.unwrap_or(DEFAULT_TIME_LIMIT)),
        ..Settings::default()
    }
}

/// An input that is missing is the description's fault, not the run's.
pub fn interpret(
    inputs: &Inputs,
    setup: &Setup,
    settings: &Settings,
) -> Result<Result<interp::Run, Report>, Failure> {
    let shaders: Vec<_> =
        inputs.stages.iter().map(|it| it.document.for_interpreter(it.entry)).collect();
    match interp::run(&shaders, setup, settings) {
        Err(report) if report.finding.code == Code::MissingInput => {
            Err(inputs.locate(&inputs.description.sets_line.error(report.finding.message)))
        }
        outcome => Ok(outcome),
    }
}

/// Quotes the instruction of each report.
pub fn render(inputs: &Inputs, reports: &[Report], messages: &mut Messages) {
    for (at, stage) in inputs.stages.iter().enumerate() {
        // A ray-tracing library may have several shaders of one stage.
        if inputs.stages[..at].iter().any(|earlier| earlier.entry.stage() == stage.entry.stage()) {
            continue;
        }
        let own = reports.iter().filter(|report| report.stage == stage.entry.stage());
        let findings: Vec<_> = own.map(|report| (*report.finding).clone()).collect();
        Locator::new(stage.path, stage.document).render(&findings, "", messages);
    }
}
