//! `dxlens check`

mod emit;
mod examine;
mod link;
mod names;
mod progress;
mod record;
mod reporter;
mod sarif;
mod tally;

use std::sync::atomic::{AtomicBool, Ordering};

use self::examine::Examiner;
use self::reporter::Reporter;
use super::arguments::Check;
use super::setup::{self, Setup};
use super::{Exit, Failure, terminal};
use crate::files::{Batch, Event, Query, locate};
use crate::workflow::Gpu;

pub use self::names::EmittedNames;
pub use self::record::{FindingRecord, OriginRecord, RequirementRecord};

pub fn run(arguments: &Check, setup: &Setup, entry: Option<&str>) -> Result<Exit, Failure> {
    if arguments.manifest {
        setup::demand_wgsl_for_manifest(arguments.target)?;
    }
    setup.try_paths(&arguments.paths)?;
    let query = (!arguments.find.is_empty()).then(|| Query::parse(&arguments.find.join(" ")));
    if let Some(mistake) = query.as_ref().and_then(Query::mistake) {
        let help = "ops are named as in the comments of `dxlens dis`, and codes as in error[CODE]";
        return Err(Failure::with_help(mistake, help));
    }
    let gpu = arguments.pipeline.then(|| Gpu::open_apart(None, arguments.time_limit));
    let gpu = gpu.transpose().map_err(Failure::new)?;
    if let Some(gpu) = &gpu {
        terminal::tell(&format!("adapter: {}", gpu.description().map_err(Failure::new)?));
    }

    let (query, gpu) = (query.as_ref(), gpu.as_ref());
    let named = arguments.paths.iter().map(|path| locate(path).0).collect();
    let examiner = Examiner { arguments, setup, named, entry, query, gpu };
    let mut reporter = Reporter::new(arguments, examiner.is_narrowed())?;
    let taken = if arguments.link {
        examiner.examine_linked()?.into_iter().try_for_each(|report| reporter.take(report))
    } else {
        examine_all(&examiner, &mut reporter)
    };
    match taken {
        Ok(()) => reporter.finish(setup.flags(), entry),
        Err(Failure::ClosedPipe) => reporter.break_off(),
        Err(failure) => reporter.break_off().and(Err(failure)),
    }
}

fn examine_all(examiner: &Examiner<'_>, reporter: &mut Reporter<'_>) -> Result<(), Failure> {
    let Check { paths, reading, jobs, .. } = examiner.arguments;
    let (choices, cancel) = (&reading.choices(examiner.entry), &AtomicBool::new(false));
    let mut taken = Ok(());
    let take = |event: Event<Result<_, _>>, progress| {
        match event {
            Event::Examined(report) => taken = report.and_then(|report| reporter.take(report)),
            Event::PassedOver(kind) => reporter.tally.passed_over.add(kind),
        }
        cancel.store(taken.is_err(), Ordering::Relaxed);
        reporter.bar.show(progress);
    };
    let batch = Batch { paths, choices, jobs: *jobs, cancel };
    (batch.run(|origin, opened| examiner.examine(origin, opened), take))
        .map_err(|error| Failure::new(format!("cannot start the threads: {error}")))?;
    taken?;
    for link in std::mem::take(&mut reporter.wanted_links).into_values() {
        examiner.examine_link(&link)?.into_iter().try_for_each(|report| reporter.take(report))?;
    }
    Ok(())
}
