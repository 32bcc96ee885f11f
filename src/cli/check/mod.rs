//! `dxlens check`

mod examine;
mod link;
mod names;
mod ordered;
mod record;
mod tally;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use self::examine::{Examiner, Report};
use self::tally::Tally;
use super::arguments::Check;
use super::pipeline::Pipelines;
use super::{Exit, Failure, registers, terminal};
use crate::dxil::Register;
use crate::files;
use crate::profile::Options;

pub use self::names::EmittedNames;
pub use self::record::{FindingRecord, RequirementRecord};

pub fn run(arguments: &Check, options: &Options, entry: Option<&str>) -> Result<Exit, Failure> {
    let options = &Options { validate: !arguments.no_validate, ..options.clone() };
    let pipelines =
        arguments.pipeline.then(|| Pipelines::open(arguments.time_limit)).transpose()?;
    if let Some(pipelines) = &pipelines {
        terminal::tell(&format!("adapter: {}", pipelines.adapter()));
    }
    if let Some(folder) = &arguments.emit {
        fs::create_dir_all(folder).map_err(|error| Failure::writing(folder.display(), &error))?;
    }

    let examiner = Examiner { arguments, options, entry, pipelines: pipelines.as_ref() };
    let mut batch = Batch::new(arguments);
    let taken = if arguments.link {
        examiner.examine_linked()?.into_iter().try_for_each(|report| batch.take(Some(report)))
    } else {
        let found = files::walk(&arguments.paths);
        ordered::map(found, arguments.jobs, |file| examiner.examine(file), |r| batch.take(r))
    };
    match taken {
        Ok(()) => batch.finish(options, entry),
        Err(Failure::ClosedPipe) => Ok(batch.tally.exit()),
        Err(failure) => Err(failure),
    }
}

/// Takes reports in the order of the files, so output and emitted names never depend on timing.
struct Batch<'a> {
    arguments: &'a Check,
    names: EmittedNames,
    tally: Tally,
    used_registers: BTreeSet<Register>,
}

impl<'a> Batch<'a> {
    fn new(arguments: &'a Check) -> Self {
        Self {
            arguments,
            names: EmittedNames::default(),
            tally: Tally::new(arguments.pipeline),
            used_registers: BTreeSet::new(),
        }
    }

    fn take(&mut self, report: Option<Report>) -> Result<(), Failure> {
        let Some(report) = report else {
            self.tally.count_passed_over();
            return Ok(());
        };
        self.tally.count_file();
        self.used_registers.extend(report.used_registers);
        report.messages.show();
        for mut checked in report.entries {
            if let (Some(folder), Some(code)) = (&self.arguments.emit, &checked.code) {
                let entry = checked.record.entry.as_deref().unwrap_or_default();
                checked.record.emitted = Some(self.emit(folder, &report.path, entry, code)?);
            }
            let record = &checked.record;
            self.tally.count(record);
            checked.messages.show();
            let is_json = self.arguments.json;
            terminal::print(&if is_json { terminal::json_line(record)? } else { record.line() })?;
        }
        Ok(())
    }

    fn emit(
        &mut self,
        folder: &Path,
        file: &Path,
        entry: &str,
        code: &[u8],
    ) -> Result<String, Failure> {
        let path = folder.join(self.names.claim(file, entry, self.arguments.target));
        files::write_atomically(&path, code)
            .map_err(|error| Failure::writing(path.display(), &error))?;
        Ok(path.display().to_string())
    }

    fn finish(self, options: &Options, entry: Option<&str>) -> Result<Exit, Failure> {
        if self.tally.is_empty() {
            return Err(match entry.filter(|_| self.tally.has_files()) {
                Some(name) => Failure::with_help(
                    format!("no file has an entry point named `{name}`"),
                    "`dxlens info` lists a file's entry points",
                ),
                None => Failure::with_help(
                    format!("found no DXIL shader ({})", self.tally.passed_over()),
                    "dxlens reads what `dxc -Fo` writes for Shader Model 6",
                ),
            });
        }
        registers::warn_for_batch(&self.used_registers, options);
        terminal::tell(&self.tally.to_string());
        Ok(self.tally.exit())
    }
}
