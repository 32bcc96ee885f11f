//! Takes reports in the order of the files, so output and emitted names never depend on timing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use super::emit::Emitter;
use super::examine::Report;
use super::progress::Bar;
use super::record::Standing;
use super::sarif::Sarif;
use super::tally::Tally;
use crate::cli::arguments::Check;
use crate::cli::registers::{self, Flag};
use crate::cli::terminal::{self, counted};
use crate::cli::{Exit, Failure};
use crate::files::{self, Baseline, Coverage, Layer, Link};

pub struct Reporter<'a> {
    arguments: &'a Check,
    pub tally: Tally,
    pub bar: Bar,
    /// By project file and line.
    pub wanted_links: BTreeMap<(PathBuf, usize), Arc<Link>>,
    emitter: Option<Emitter>,
    baseline: Option<Baseline>,
    sarif: Option<Sarif>,
    coverage: Coverage,
    used_flags: BTreeSet<Flag>,
    prints_to_terminal: bool,
}

impl<'a> Reporter<'a> {
    pub fn new(arguments: &'a Check, is_narrowed: bool) -> Result<Self, Failure> {
        let baseline = arguments.baseline.as_ref().map(|path| {
            Baseline::open(path, arguments.update_baseline).map_err(|error| {
                let message = format!("cannot read the baseline {}: {error}", path.display());
                let is_missing = error.kind() == io::ErrorKind::NotFound;
                Failure::Unusable {
                    message,
                    help: is_missing.then(|| "--update-baseline makes it".into()),
                }
            })
        });
        let baseline = baseline.transpose()?;
        let emitter = arguments.emit.as_ref().map(|folder| Emitter::new(folder, arguments.target));
        Ok(Self {
            arguments,
            tally: Tally::new(arguments.pipeline),
            bar: Bar::new(),
            wanted_links: BTreeMap::new(),
            emitter: emitter.transpose()?,
            sarif: arguments.sarif.as_ref().map(|_| Sarif::new(baseline.is_some())),
            baseline,
            coverage: if is_narrowed {
                Coverage::default()
            } else {
                Coverage::new(&arguments.paths)
            },
            used_flags: BTreeSet::new(),
            prints_to_terminal: io::stdout().is_terminal(),
        })
    }

    pub fn take(&mut self, mut report: Report) -> Result<(), Failure> {
        self.tally.count_report(&report);
        self.used_flags.append(&mut report.used_flags);
        for link in report.wanted_links.drain(..) {
            self.wanted_links.insert((link.project.clone(), link.line), link);
        }
        // A link's files count as the batch met them, unless the link could not be opened.
        let is_opened = report.entries.iter().any(|it| it.record.entry.is_some());
        if (self.emitter.is_some() || self.baseline.is_some())
            && !(report.link.is_some() && is_opened)
        {
            self.coverage.add(&report.origin, report.is_whole);
        }
        self.bar.around(!report.messages.is_empty(), || report.messages.show());
        self.emitter.iter_mut().try_for_each(|emitter| emitter.emit(&mut report))?;
        for mut checked in report.entries {
            let record = &mut checked.record;
            // A bug or an unreadable file is never accepted.
            if let (Some(baseline), Some(_), Standing::Ok | Standing::Refused) =
                (&mut self.baseline, &record.entry, record.status)
            {
                let link = record.link.as_deref();
                let is_listed = baseline.meet(&report.origin, &checked.key, link, &record.errors);
                record.known =
                    !record.errors.is_empty() && (is_listed || self.arguments.update_baseline);
            }
            self.tally.count(record);
            self.sarif.iter_mut().for_each(|sarif| sarif.add(record));
            let line =
                if self.arguments.json { terminal::json_line(record)? } else { record.line() };
            let is_explained =
                !checked.messages.is_empty() && (self.arguments.verbose || !record.known);
            self.bar.around(self.prints_to_terminal || is_explained, || {
                if is_explained {
                    checked.messages.show();
                }
                terminal::print(&line)
            })?;
        }
        Ok(())
    }

    /// Ends a run that did not get through its inputs. What it wrote stays in the ledger.
    pub fn break_off(self) -> Result<Exit, Failure> {
        drop(self.bar);
        self.emitter.map_or(Ok(()), |emitter| emitter.finish(None))?;
        Ok(self.tally.exit())
    }

    pub fn finish(self, flags: &Layer, entry: Option<&str>) -> Result<Exit, Failure> {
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
        self.emitter.map_or(Ok(()), |emitter| emitter.finish(Some(&self.coverage)))?;
        if let Some(baseline) = &self.baseline {
            conclude(baseline, self.arguments.update_baseline.then_some(&self.coverage))?;
        }
        if let (Some(sarif), Some(path)) = (self.sarif, &self.arguments.sarif) {
            files::write_if_changed(path, sarif.finish().as_bytes())
                .map_err(|error| Failure::writing(path.display(), &error))?;
        }
        registers::warn_for_batch(&self.used_flags, flags);
        self.tally.ranking().iter().for_each(|line| terminal::tell(line));
        terminal::tell(&self.tally.to_string());
        Ok(self.tally.exit())
    }
}

/// Mentions what was mended and, given what the run covered, updates the file.
fn conclude(baseline: &Baseline, coverage: Option<&Coverage>) -> Result<(), Failure> {
    let path = baseline.path.display();
    for shader in baseline.mended() {
        let place = shader.container.as_ref().map(|it| format!("@{it}")).unwrap_or_default();
        terminal::tell(&format!(
            "mended: {}{place}: {} is no longer refused",
            shader.input, shader.entry
        ));
    }
    match (coverage, baseline.mended().count()) {
        (Some(coverage), _) => {
            let count =
                baseline.update(coverage).map_err(|error| Failure::writing(&path, &error))?;
            terminal::tell(&format!("{path} now lists {}", counted(count, "refusal")));
        }
        (None, 0) => {}
        (None, count) => {
            terminal::tell(&format!(
                "--update-baseline drops {} from {path}",
                counted(count, "refusal")
            ));
        }
    }
    Ok(())
}
