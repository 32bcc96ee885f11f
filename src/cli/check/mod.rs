//! `dxlens check`

mod examine;
mod link;
mod names;
mod progress;
mod record;
mod tally;

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use self::examine::{Examiner, Report};
use self::progress::Bar;
use self::tally::Tally;
use super::arguments::Check;
use super::{Exit, Failure, registers, terminal};
use crate::dxil::Register;
use crate::files::{self, Batch, Event, Origin, Query};
use crate::profile::Options;
use crate::workflow::Gpu;

pub use self::names::EmittedNames;
pub use self::record::{FindingRecord, OriginRecord, RequirementRecord};

pub fn run(arguments: &Check, options: &Options, entry: Option<&str>) -> Result<Exit, Failure> {
    let options = &Options { validate: !arguments.no_validate, ..options.clone() };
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
    if let Some(folder) = &arguments.emit {
        fs::create_dir_all(folder).map_err(|error| Failure::writing(folder.display(), &error))?;
    }

    let (query, gpu) = (query.as_ref(), gpu.as_ref());
    let examiner = Examiner { arguments, options, entry, query, gpu };
    let mut reporter = Reporter::new(arguments);
    let taken = if arguments.link {
        examiner.examine_linked()?.into_iter().try_for_each(|report| reporter.take(report))
    } else {
        examine_all(&examiner, &mut reporter)
    };
    match taken {
        Ok(()) => reporter.finish(options, entry),
        Err(Failure::ClosedPipe) => Ok(reporter.tally.exit()),
        Err(failure) => Err(failure),
    }
}

fn examine_all(examiner: &Examiner<'_>, reporter: &mut Reporter<'_>) -> Result<(), Failure> {
    let Check { paths, reading, jobs, .. } = examiner.arguments;
    let (choices, cancel) = (&reading.choices(examiner.entry), &AtomicBool::new(false));
    let mut taken = Ok(());
    let take = |event, progress| {
        match event {
            Event::Examined(report) => taken = reporter.take(report),
            Event::PassedOver(kind) => reporter.tally.passed_over.add(kind),
        }
        cancel.store(taken.is_err(), Ordering::Relaxed);
        reporter.bar.show(progress);
    };
    let batch = Batch { paths, choices, jobs: *jobs, cancel };
    (batch.run(|origin, opened| examiner.examine(origin, opened), take))
        .map_err(|error| Failure::new(format!("cannot start the threads: {error}")))?;
    taken
}

/// Takes reports in the order of the files, so output and emitted names never depend on timing.
struct Reporter<'a> {
    arguments: &'a Check,
    names: EmittedNames,
    tally: Tally,
    used_registers: BTreeSet<Register>,
    bar: Bar,
    prints_to_terminal: bool,
}

impl<'a> Reporter<'a> {
    fn new(arguments: &'a Check) -> Self {
        Self {
            arguments,
            names: EmittedNames::default(),
            tally: Tally::new(arguments.pipeline),
            used_registers: BTreeSet::new(),
            bar: Bar::new(),
            prints_to_terminal: io::stdout().is_terminal(),
        }
    }

    fn take(&mut self, report: Report) -> Result<(), Failure> {
        self.tally.count_report(&report);
        self.used_registers.extend(report.used_registers);
        self.bar.around(!report.messages.is_empty(), || report.messages.show());
        for mut checked in report.entries {
            if let (Some(folder), Some(code)) = (&self.arguments.emit, &checked.code) {
                let entry = checked.record.entry.as_deref().unwrap_or_default();
                checked.record.emitted = Some(self.emit(folder, &report.origin, entry, code)?);
            }
            self.tally.count(&checked);
            let record = &checked.record;
            let line =
                if self.arguments.json { terminal::json_line(record)? } else { record.line() };
            self.bar.around(self.prints_to_terminal || !checked.messages.is_empty(), || {
                checked.messages.show();
                terminal::print(&line)
            })?;
        }
        Ok(())
    }

    fn emit(
        &mut self,
        folder: &Path,
        origin: &Origin,
        entry: &str,
        code: &[u8],
    ) -> Result<String, Failure> {
        let (file, pick) = origin.file_and_pick();
        let path = folder.join(self.names.claim(file, pick, entry, self.arguments.target));
        files::write_atomically(&path, code)
            .map_err(|error| Failure::writing(path.display(), &error))?;
        Ok(path.display().to_string())
    }

    fn finish(self, options: &Options, entry: Option<&str>) -> Result<Exit, Failure> {
        drop(self.bar);
        if self.tally.is_empty() {
            return Err(match entry.filter(|_| self.tally.has_files()) {
                Some(name) => Failure::with_help(
                    format!("no file has an entry point named `{name}`"),
                    "`dxlens info` lists a file's entry points",
                ),
                None => Failure::with_help(
                    format!("found no DXIL shader ({})", self.tally.passed_over),
                    "name one of the files to learn what it is; --shader-model compiles a folder's HLSL",
                ),
            });
        }
        registers::warn_for_batch(&self.used_registers, options);
        self.tally.ranking().iter().for_each(|line| terminal::tell(line));
        terminal::tell(&self.tally.to_string());
        Ok(self.tally.exit())
    }
}
