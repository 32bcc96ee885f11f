//! `--engine cpu`

use std::time::{Duration, Instant};

use super::inputs::Inputs;
use super::record::{Record, Standing};
use crate::cli::Failure;
use crate::cli::arguments::Run;
use crate::cli::diagnostics::Messages;
use crate::cli::locate::Locator;
use crate::finding::Code;
use crate::inputs::Setup;
use crate::interp::{self, Report, Settings};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);

/// An input that is missing is the description's fault, not the run's.
pub fn run(
    arguments: &Run,
    inputs: &Inputs,
    setup: &Setup,
    record: &mut Record,
) -> Result<Vec<Report>, Failure> {
    let shaders: Vec<_> =
        inputs.stages.iter().map(|it| it.document.for_interpreter(it.entry)).collect();
    match interp::run(&shaders, setup, &settings(arguments)) {
        Ok(run) => {
            record.adapter = Some(format!("interpreter, waves of {}", run.wave_size));
            super::conclude(arguments, inputs, setup, &run.outputs, record)?;
            Ok(run.reports)
        }
        Err(report) if report.finding.code == Code::MissingInput => {
            Err(inputs.locate(&inputs.description.sets_line.error(report.finding.message)))
        }
        Err(report) => {
            (record.status, record.adapter) = (Standing::Failed, Some("interpreter".into()));
            Ok(vec![report])
        }
    }
}

pub fn settings(arguments: &Run) -> Settings {
    Settings {
        wave_size: arguments.wave_size,
        max_steps: arguments.max_steps,
        deadline: Instant::now().checked_add(arguments.time_limit.unwrap_or(DEFAULT_TIME_LIMIT)),
        ..Settings::default()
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
