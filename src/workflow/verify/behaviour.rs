//! Runs an entry point of two containers on the same inputs, and varies those to reach more code.

use std::sync::atomic::Ordering;
use std::time::Instant;

use serde::Serialize;

use super::reach::{Coverage, Reach};
use super::trial::{Excuse, Outcome, Trial, suspicion};
use super::{Verdict, VerifyError, VerifyOptions, has_same_code};
use crate::document::{Document, Entry, Prepared, survey};
use crate::dxil::SystemValue;
use crate::interp::{self, Settings, Shader};
use crate::profile::Options;
use crate::run::{Recipe, Schema, Size, Survey, Tolerance, Variation};
use crate::workflow::{Comparison, Inputs, InputsError};

/// One for each seed, in turn. One is not square, so that x and y cannot be swapped unseen.
const SIZES: [Size; 3] = [Size::square(32), Size { width: 24, height: 16 }, Size::square(16)];
/// Variations that are compared even if they reach nothing new: selects and clamps have no branch.
/// There are more of them while the first shader's threads have taken few steps.
const MIN_VARIATIONS: u32 = 6;
const MIN_CHEAP_VARIATIONS: u32 = 24;
const CHEAP_STEPS: u64 = 1_000_000;
const MAX_VARIATIONS: u32 = 400;
/// Varying ends after so many rounds without news, or so many steps of the first shader's threads.
const PATIENCE: u32 = 100;
const MAX_VARIED_STEPS: u64 = 300_000_000;
/// For one wave. A varied number may be the end of a loop.
const MAX_STEPS: u64 = 1_000_000;
const MAX_STEPS_VARIED: u64 = 200_000;
/// Tried now and then, where the shader allows them.
const OTHER_WAVE_SIZES: [u32; 2] = [64, 16];

/// How one entry point behaves in the two containers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EntryVerification {
    pub name: String,
    pub stage: &'static str,
    pub verdict: Verdict,
    /// How many sets of inputs both were compared on.
    pub runs: u32,
    /// How many written numbers were compared.
    pub numbers: usize,
    /// Of the first and of the second, by those runs.
    pub coverage: [Coverage; 2],
    /// How they differ, or why that stays open.
    pub reasons: Vec<String>,
    /// Differences that are no fault of either.
    pub notes: Vec<String>,
}

type Stages<'a> = Vec<(&'a Document, &'a Entry)>;

pub fn compare(
    documents: [&Document; 2],
    options: &VerifyOptions,
) -> Result<Vec<EntryVerification>, VerifyError> {
    let first = documents[0];
    let named = |name: &String| first.entry(name).ok_or_else(|| VerifyError::NoEntry(name.clone()));
    let chosen = options.entry.as_ref().map(named).transpose()?;
    let described = options.inputs.as_ref().map(|it| described(first, it, chosen)).transpose()?;
    let entries = first.entries().iter().filter(|&it| {
        chosen.is_none_or(|own| own == it) && described.as_ref().is_none_or(|all| all.contains(&it))
    });
    let mut all = Vec::new();
    for entry in entries.filter(|it| counterpart(documents, it).is_some()) {
        let cast = described.clone().unwrap_or_else(|| first.stages_around(entry));
        all.extend(Session::new(documents, entry, &cast, options).map(Session::run).transpose()?);
    }
    Ok(all)
}

/// The shaders that a description names.
fn described<'a>(
    document: &'a Document,
    inputs: &Inputs,
    chosen: Option<&'a Entry>,
) -> Result<Vec<&'a Entry>, InputsError> {
    let mut entries = Vec::new();
    for shader in &inputs.0.shaders {
        let mut fitting = document.entries().iter().filter(|it| it.stage() == shader.stage);
        let only = fitting.next().filter(|_| fitting.next().is_none());
        let mut choices = [chosen, document.entry(&shader.entry), only].into_iter().flatten();
        entries.push(choices.find(|it| it.stage() == shader.stage).ok_or_else(|| {
            let message =
                format!("the container has no {} shader `{}`", shader.stage, shader.entry);
            shader.line.error(message)
        })?);
    }
    Ok(entries)
}

/// Outside a library, the name of the entry point means nothing to a host.
fn counterpart<'a>([first, second]: [&'a Document; 2], entry: &Entry) -> Option<&'a Entry> {
    let found = match first.program().is_library() && second.program().is_library() {
        true => second.entry(&first.entry_point(entry).raw_name).or(second.entry(entry.name())),
        false => second.entry(entry.name()).or(second.entries().first()),
    };
    found.filter(|it| it.stage() == entry.stage())
}

/// Targets have one sample and no stencil.
fn unseen_output(shaders: &[Shader]) -> Option<String> {
    let outputs = shaders.iter().flat_map(|it| &it.entry.signatures.output);
    let mut meanings = outputs.filter_map(|it| it.system_value);
    let unseen = meanings.find(|it| matches!(it, SystemValue::StencilRef | SystemValue::Coverage));
    unseen.map(|it| format!("the runs do not show the value of {it}"))
}

struct Session<'a> {
    options: &'a VerifyOptions,
    stages: [Stages<'a>; 2],
    shaders: [Vec<Shader<'a>>; 2],
    surveys: Vec<Survey>,
    reach: [Reach<'a>; 2],
    settings: Settings,
    has_same_code: bool,
    result: EntryVerification,
    /// Why some generated or given inputs showed nothing.
    obstacle: Option<String>,
    /// A difference that may or may not be a fault.
    doubt: Option<String>,
    /// Each with how many runs needed it.
    excuses: std::collections::BTreeMap<Excuse, u32>,
}

impl<'a> Session<'a> {
    /// `cast` is the pipeline around `entry`.
    fn new(
        documents: [&'a Document; 2],
        entry: &'a Entry,
        cast: &[&'a Entry],
        options: &'a VerifyOptions,
    ) -> Option<Self> {
        let pair = |it: &&'a Entry| {
            Some(((documents[0], *it), (documents[1], counterpart(documents, it)?)))
        };
        let stages: (Stages, Stages) = cast.iter().filter_map(pair).unzip();
        let stages = [stages.0, stages.1];
        let for_interpreter =
            |all: &Stages<'a>| all.iter().map(|&(it, entry)| it.for_interpreter(entry)).collect();
        Some(Self {
            options,
            shaders: stages.each_ref().map(for_interpreter),
            surveys: survey(&stages[0]),
            stages,
            reach: [
                Reach::new(documents[0], entry),
                Reach::new(documents[1], counterpart(documents, entry)?),
            ],
            settings: Settings {
                max_steps: if options.inputs.is_some() {
                    Settings::DEFAULT_MAX_STEPS
                } else {
                    MAX_STEPS
                },
                notes_reach: true,
                deadline: Instant::now().checked_add(options.time_limit),
                cancel: options.cancel.clone(),
                ..Settings::default()
            },
            has_same_code: has_same_code(documents),
            result: EntryVerification {
                name: entry.name().to_owned(),
                stage: entry.stage().name(),
                verdict: Verdict::Same,
                runs: 0,
                numbers: 0,
                coverage: Default::default(),
                reasons: Vec::new(),
                notes: Vec::new(),
            },
            obstacle: None,
            doubt: None,
            excuses: Default::default(),
        })
    }

    fn run(mut self) -> Result<EntryVerification, InputsError> {
        self.obstacle = self.stages[0].iter().find_map(|(it, entry)| it.why_it_cannot_run(entry));
        match &self.options.inputs {
            _ if self.obstacle.is_some() => {}
            Some(inputs) => {
                Prepared::untranslated(&inputs.0, &self.stages[0], &Options::default())?;
                let trial = self.join("the given inputs".into(), inputs);
                self.attempt(trial);
            }
            None => {
                let seeds = self.run_seeds();
                self.run_variations(seeds);
            }
        }
        Ok(self.conclude())
    }

    fn is_over(&self) -> bool {
        self.result.verdict == Verdict::Differs || self.is_cut_short()
    }

    fn is_cut_short(&self) -> bool {
        self.settings.deadline.is_some_and(|it| Instant::now() > it)
            || self.settings.cancel.as_ref().is_some_and(|it| it.load(Ordering::Relaxed))
    }

    fn join(&self, name: String, inputs: &Inputs) -> Result<Trial, String> {
        let setup = |side: usize, which: &str| {
            Prepared::untranslated(&inputs.0, &self.stages[side], &Options::default())
                .map_err(|it| format!("the inputs do not fit the {which} shader: {}", it.message))
        };
        let setups = [setup(0, "first")?, setup(1, "second")?];
        let schemas = Schema::all(&setups[0], &self.surveys).into();
        Ok(Trial { name, setups, schemas, settings: self.settings.clone() })
    }

    /// Gives the trials that can be varied.
    fn run_seeds(&mut self) -> Vec<Trial> {
        let mut trials = Vec::new();
        for (seed, &size) in (1..=u64::from(self.options.seeds)).zip(SIZES.iter().cycle()) {
            // If the second has more resources, only inputs that are made for it fit both.
            for side in 0..2 {
                if self.is_over() {
                    break;
                }
                let recipe = Recipe { seed, size };
                let inputs =
                    Inputs::from_recipe(&self.stages[side], recipe, &Options::default(), &[]);
                let whose = if side == 0 { "" } else { " of the second" };
                let name = format!("seed {seed}{whose} at size {size}");
                let trial = inputs.map_err(|it| it.message).and_then(|it| self.join(name, &it));
                if let Some(trial) = self.attempt(trial) {
                    trials.push(trial);
                    break;
                }
            }
        }
        trials
    }

    /// Gives the trial back if both ran.
    fn attempt(&mut self, trial: Result<Trial, String>) -> Option<Trial> {
        let ran = trial.and_then(|trial| {
            let first = trial.run_first(&self.shaders[0]);
            let first =
                first.map_err(|it| format!("the first shader stops: {}", it.finding.message))?;
            self.judge(&trial, &first, false).map(|()| trial)
        });
        ran.map_err(|why| self.obstacle.get_or_insert(why)).ok()
    }

    /// Each round changes the inputs of an earlier one. Those that reach new code are kept.
    fn run_variations(&mut self, mut kept: Vec<Trial>) {
        // The largest inputs would cost most and show no more.
        if kept.len() > 1 {
            kept.remove(0);
        }
        let (mut steps, mut last_news) = (0, 0);
        for round in 0..MAX_VARIATIONS {
            let is_whole = self.reach.iter().all(|it| it.coverage().share() >= 1.0);
            let is_spent = is_whole || steps > MAX_VARIED_STEPS || round > last_news + PATIENCE;
            let is_due =
                round < if steps < CHEAP_STEPS { MIN_CHEAP_VARIATIONS } else { MIN_VARIATIONS };
            if kept.is_empty() || self.is_over() || is_spent && !is_due {
                break;
            }
            // Two in three rounds build on the latest find.
            let parent =
                if round % 3 == 0 { round as usize / 3 % kept.len() } else { kept.len() - 1 };
            let trial = self.varied(&kept[parent], round);
            let Ok(first) = trial.run_first(&self.shaders[0]) else {
                steps += MAX_STEPS_VARIED * 8;
                continue;
            };
            steps += first.steps;
            let before = self.reach.each_ref().map(Reach::coverage);
            // Only a run of the second shows whether it has code that the first has not.
            let is_wanted = is_due
                || self.reach[0].would_grow(&first)
                || before[0].share() >= 1.0
                || before[1].share() < before[0].share() && round % 4 == 0;
            if is_wanted
                && self.judge(&trial, &first, true).is_ok()
                && self.reach.each_ref().map(Reach::coverage) != before
            {
                last_news = round;
                kept.push(trial);
            }
        }
    }

    fn varied(&self, parent: &Trial, round: u32) -> Trial {
        let mut trial = parent.clone();
        let landmarks = self.reach[round as usize / 4 % 2].landmarks();
        let variation = Variation { surveys: &self.surveys, landmarks: &landmarks, round };
        trial.setups.iter_mut().for_each(|it| variation.apply(it, &parent.schemas));
        trial.name = format!("variation {}", round + 1);
        trial.settings.max_steps = MAX_STEPS_VARIED;
        trial.settings.system_value_shift = round % 4;
        let other = OTHER_WAVE_SIZES.get(round as usize % 7);
        let allowed = |&size: &u32| {
            Comparison::wave_size(&self.shaders[0], size)?;
            Comparison::wave_size(&self.shaders[1], size)
        };
        trial.settings.wave_size = other.and_then(allowed);
        trial
    }

    /// Varied inputs may break a shader's assumptions, so what the first leaves open on them raises
    /// no doubt.
    fn judge(&mut self, trial: &Trial, first: &interp::Run, is_varied: bool) -> Result<(), String> {
        let (second, numbers) =
            match trial.judge(&self.shaders, first, Tolerance(self.options.tolerance)) {
                Outcome::Stopped(it) => {
                    let why = format!("the second shader stops: {}", it.finding.message);
                    if is_varied
                        && suspicion(&self.shaders[0], first).is_none()
                        && !self.is_cut_short()
                    {
                        self.doubt.get_or_insert(format!("on {}, {why}", trial.name));
                    }
                    return Err(why);
                }
                // The runs that would have explained it were not made.
                Outcome::Differ { .. } if self.is_cut_short() => {
                    self.doubt.get_or_insert(
                        "a difference was found too late to look for its cause".into(),
                    );
                    return Ok(());
                }
                Outcome::Differ { second, mut lines } => {
                    lines
                        .iter_mut()
                        .take(1)
                        .for_each(|it| *it = format!("on {}, {it}", trial.name));
                    (self.result.verdict, self.result.reasons) = (Verdict::Differs, lines);
                    (second, 0)
                }
                Outcome::Agree { second, written, nans, excused, excuses } => {
                    // On ordinary inputs, a NaN that comes or goes is what an edit is about.
                    let is_open =
                        |it: &&Excuse| !it.is_shown() || !is_varied && **it == Excuse::NotFinite;
                    let mut suspected = excuses.iter().filter(is_open);
                    let doubt = match (suspected.next(), suspicion(&self.shaders[0], first)) {
                        (Some(it), _) => Some(format!("the results differ, but {}", it.clause())),
                        (None, None) if suspicion(&self.shaders[1], &second).is_some() => {
                            Some("only the second shader uses an undefined value".to_owned())
                        }
                        _ if 4 * excused > written => excuses
                            .last()
                            .map(|it| format!("many results differ, but {}", it.clause())),
                        _ => None,
                    };
                    excuses.iter().for_each(|&it| *self.excuses.entry(it).or_default() += 1);
                    let is_void = doubt.is_some() || written > 0 && nans == written;
                    if let Some(doubt) = doubt.filter(|_| !is_varied || excuses.is_empty()) {
                        self.doubt.get_or_insert(format!("on {}, {doubt}", trial.name));
                    }
                    if is_void {
                        return Ok(());
                    }
                    (Some(second), written.saturating_sub(nans.max(excused)))
                }
            };
        self.result.runs += 1;
        self.result.numbers += numbers;
        self.reach[0].add(first);
        second.iter().for_each(|it| self.reach[1].add(it));
        Ok(())
    }

    fn conclude(self) -> EntryVerification {
        let is_cut_short = self.is_cut_short();
        let mut result = self.result;
        result.coverage = self.reach.each_ref().map(Reach::coverage);
        result.notes.extend(self.excuses.iter().map(|(excuse, &runs)| {
            let runs = format!("{runs} run{}", if runs == 1 { "" } else { "s" });
            format!("in {runs}, results differ where {}", excuse.clause())
        }));
        if result.verdict == Verdict::Differs {
            return result;
        }
        let least = self.options.min_coverage;
        let lack = match self.obstacle {
            Some(obstacle) if result.runs == 0 => Some(obstacle),
            _ if result.runs == 0 => Some("no run gave results that can be compared".to_owned()),
            _ if result.numbers == 0 => Some("the runs wrote nothing".to_owned()),
            _ if result.coverage.iter().any(|it| it.share() < least) => {
                let percent = (least * 1000.0).round() / 10.0;
                Some(format!("the runs reached less than {percent}% of the instructions"))
            }
            _ => None,
        };
        result
            .reasons
            .extend(self.doubt.into_iter().chain(lack).chain(unseen_output(&self.shaders[0])));
        result.reasons.extend(self.reach[0].marks().lost_in(&self.reach[1].marks()));
        result.notes.extend(is_cut_short.then(|| "the runs ended at the time limit".to_owned()));
        if self.has_same_code {
            result.reasons.clear();
            result.notes.push("the code is the same, byte for byte".into());
        }
        if !result.reasons.is_empty() {
            result.verdict = Verdict::Inconclusive;
        }
        result
    }
}
