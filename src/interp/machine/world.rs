//! What all the waves of a run share, and how a part of the run splits off and joins again.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::watch::Subject;
use crate::finding::{Code, Severity};
use crate::interp::records::{Entangled, Log, Records, SiteId};
use crate::interp::report::{Fault, Outcome};
use crate::interp::resources::{Changes, Resources};
use crate::interp::{Invocation, Run, Settings};

pub struct World<'a> {
    pub settings: &'a Settings,
    pub resources: Resources<'a>,
    /// The counts and reports so far.
    pub run: Run,
    /// `None` if races are not looked for.
    pub records: Option<Records>,
    pub entangled: Entangled,
    pub log: Log,
    /// If known, the invocations whose groups are all that the watch or the log depends on.
    pub focus: Option<Vec<Invocation>>,
    /// The place of each among the reports.
    pub(super) reported: FxHashMap<(Subject, Code), usize>,
    /// Steps since the clock was last looked at.
    pub(super) unchecked_steps: u32,
}

/// All that a part of a run did.
pub struct Draft {
    changes: Changes,
    run: Run,
    records: Records,
    entangled: Entangled,
    reported: FxHashMap<(Subject, Code), usize>,
}

impl<'a> World<'a> {
    pub fn new(settings: &'a Settings, resources: Resources<'a>) -> Self {
        Self {
            settings,
            resources,
            run: Run::default(),
            records: Some(Records::default()),
            entangled: Entangled::default(),
            log: Log::Nothing,
            focus: None,
            reported: FxHashMap::default(),
            unchecked_steps: 0,
        }
    }

    pub fn fork(&self) -> World<'_> {
        World {
            records: Some(Records::of_a_part()),
            ..World::new(self.settings, self.resources.fork())
        }
    }

    pub fn into_draft(self) -> Draft {
        let Self { resources, run, records, entangled, reported, .. } = self;
        let (changes, records) = (resources.into_changes(), records.unwrap_or_default());
        Draft { changes, run, records, entangled, reported }
    }

    /// False, with no write or report added, if the part would have gone otherwise here.
    pub fn join(&mut self, Draft { changes, run, records, entangled, reported }: Draft) -> bool {
        let Some(views) = self.resources.open_as(&changes) else { return false };
        let Some(sites) = self.records.as_mut().and_then(|it| it.join(records, &views)) else {
            return false;
        };
        self.resources.apply(&changes, &views);
        self.entangled.is_any |= entangled.is_any;
        self.entangled.groups.extend(entangled.groups);
        self.add_reports(run, reported, |site| sites.of(site));
        true
    }

    /// For a part that has written no view, and so has no races.
    pub fn join_reader(&mut self, Draft { changes, run, reported, .. }: Draft) {
        self.resources.open_as(&changes);
        self.add_reports(run, reported, |site| site);
    }

    fn add_reports(
        &mut self,
        run: Run,
        reported: FxHashMap<(Subject, Code), usize>,
        site: impl Fn(SiteId) -> SiteId,
    ) {
        self.run.steps += run.steps;
        self.run.reached.extend(run.reached);
        for (id, executed) in run.executed {
            *self.run.executed.entry(id).or_default() += executed;
        }
        self.run.writes += run.writes;
        self.run.uses_atomic_results |= run.uses_atomic_results;

        let mut keys: Vec<_> = reported.into_iter().collect();
        keys.sort_unstable_by_key(|&(_, index)| index);
        for ((((subject, code), _), report), flagged) in
            keys.into_iter().zip(run.reports).zip(run.flagged)
        {
            let subject = match subject {
                Subject::Race(pair) => Subject::race(pair.map(&site)),
                other => other,
            };
            let next = self.run.reports.len();
            match *self.reported.entry((subject, code)).or_insert(next) {
                index if index < next => self.run.flagged[index].threads += flagged.threads,
                _ => {
                    self.run.reports.push(report);
                    self.run.flagged.push(flagged);
                }
            }
        }
    }

    /// Before the waves of a thread group, or a wave that is in none.
    pub fn start_group(&mut self) {
        self.records.iter_mut().for_each(Records::start_group);
        self.log.start_group();
    }

    pub fn finish(mut self) -> Run {
        self.drop_milder_races();
        let mut run = self.run;
        match self.records {
            Some(records) if records.is_full() => {
                let note = "the records of accesses are full, so races in the rest of the run may be missed";
                run.outputs.notes.push(note.to_owned());
            }
            Some(records) => {
                let authors = records.into_authors(self.resources.buffers(), self.entangled);
                run.authors = Some(Arc::new(authors));
            }
            None => {}
        }
        self.resources.finish(&mut run.outputs);
        run
    }

    /// Leaves out the milder races of two instructions that also have a worse one.
    fn drop_milder_races(&mut self) {
        let mut is_kept = vec![true; self.run.reports.len()];
        for (&(subject, code), &index) in &self.reported {
            is_kept[index] = code.severity() > Severity::Note
                || !self.reported.contains_key(&(subject, Code::DataRace));
        }
        let all = std::mem::take(&mut self.run.reports).into_iter().zip(self.run.flagged.drain(..));
        let kept = all.zip(is_kept).filter_map(|(both, is_kept)| is_kept.then_some(both));
        (self.run.reports, self.run.flagged) = kept.unzip();
    }

    pub fn check_clock(&self) -> Outcome {
        if self.settings.cancel.as_ref().is_some_and(|cancel| cancel.load(Ordering::Relaxed)) {
            return Err(Fault::new(Code::NotRun, "the run was cancelled"));
        }
        if self.records.as_ref().is_some_and(Records::is_void) {
            return Err(Fault::new(Code::NotRun, "this part of the run needs its own writes"));
        }
        match self.settings.deadline {
            Some(deadline) if Instant::now() > deadline => {
                Err(Fault::new(Code::StepBudget, "the run passed its time limit"))
            }
            _ => Ok(()),
        }
    }

    pub fn show_progress(&self, done: usize, total: usize) {
        self.settings.progress.iter().for_each(|it| it.set(done, total));
    }

    /// The `turn`th of `0..count`, counted from the end in a reversed run.
    pub fn nth(&self, turn: usize, count: usize) -> usize {
        if self.settings.reverse { count - 1 - turn } else { turn }
    }

    /// `0..count`, or the other way round in a reversed run.
    pub fn in_order(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let is_reversed = self.settings.reverse;
        (0..count).map(move |index| if is_reversed { count - 1 - index } else { index })
    }
}
