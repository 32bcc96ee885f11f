//! One set of inputs on both shaders, and what explains a difference.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::bitcode::{FunctionId, InstId, InstKind};
use crate::finding::{Code, Site};
use crate::interp::{self, Disturbance, Report, Run, Settings, Shader};
use crate::run::{self, Agreement, DataFormat, Outputs, Schema, Setup, Tolerance};

/// Pairs of runs with other roundings: at least, and at most while they still explain more.
const MIN_ROUNDINGS: u32 = 3;
const MAX_ROUNDINGS: u32 = 12;
/// How many times the first shader's steps the second may take.
const STEP_ALLOWANCE: u64 = 16;
const MAX_LISTED: usize = 4;

/// A schema, and the byte at which a number starts; `None` is its counter.
type Place = (usize, Option<usize>);

/// The same inputs, joined with each shader.
#[derive(Clone)]
pub struct Trial {
    /// Such as `seed 2`.
    pub name: String,
    pub setups: [Setup; 2],
    /// Of the first.
    pub schemas: Arc<[Schema]>,
    pub settings: Settings,
}

/// Why two correct compilers' outputs may differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excuse {
    Rounding,
    NotFinite,
    Order,
    Race,
    Undefined,
}

impl Excuse {
    /// Completes "the results differ where".
    pub fn clause(self) -> &'static str {
        match self {
            Self::Rounding => "they depend on how arithmetic that is not precise rounds",
            Self::NotFinite => {
                "they depend on a NaN or an infinity in arithmetic that is not precise"
            }
            Self::Order => "they depend on the order of the threads",
            Self::Race => "the first shader has a data race",
            Self::Undefined => "the first shader uses an undefined value",
        }
    }

    /// Whether it was shown for each number, and is not only a suspicion about the whole run.
    pub fn is_shown(self) -> bool {
        self <= Self::Order
    }
}

pub enum Outcome {
    /// In all numbers but those excused.
    Agree { second: Box<Run>, written: usize, nans: usize, excused: usize, excuses: Vec<Excuse> },
    /// With lines that say how.
    Differ { second: Option<Box<Run>>, lines: Vec<String> },
    /// The second could not run, for a reason that proves nothing.
    Stopped(Report),
}

impl Trial {
    pub fn run_first(&self, shaders: &[Shader]) -> Result<Run, Report> {
        interp::run(shaders, &self.setups[0], &self.settings)
    }

    pub fn judge(&self, shaders: &[Vec<Shader>; 2], first: &Run, tolerance: Tolerance) -> Outcome {
        let max_steps = self.settings.max_steps.saturating_mul(STEP_ALLOWANCE);
        let settings = Settings { max_steps, ..self.settings.clone() };
        let suspicion = suspicion(&shaders[0], first);
        let second = match interp::run(&shaders[1], &self.setups[1], &settings) {
            Ok(run) => Box::new(run),
            Err(it)
                if it.finding.code == Code::StepBudget
                    && suspicion.is_none()
                    && !self.is_late() =>
            {
                let line = format!("the second shader does not end: {}", it.finding.message);
                return Outcome::Differ { second: None, lines: vec![line] };
            }
            Err(report) => return Outcome::Stopped(report),
        };
        let sides = [(&self.setups[0], &first.outputs), (&self.setups[1], &second.outputs)];
        let agreement = Agreement::between(&self.schemas, sides, tolerance);
        let mut left = places(&agreement);
        let excused = left.len();
        let mut excuses = self.explain(&shaders[0], first, &mut left, tolerance);
        if !left.is_empty() {
            match suspicion {
                Some(excuse) => excuses.push(excuse),
                None => {
                    let lines = self.describe(&left, agreement.written(), sides);
                    return Outcome::Differ { second: Some(second), lines };
                }
            }
        }
        let is_race = |it: &&Report| matches!(it.finding.code, Code::DataRace | Code::WaveRace);
        if let Some(race) = second.reports.iter().find(is_race).filter(|_| suspicion.is_none()) {
            let lines =
                vec![format!("only the second shader has a race: {}", race.finding.message)];
            return Outcome::Differ { second: Some(second), lines };
        }
        let nans = agreement.0.iter().map(|it| it.nans).sum();
        Outcome::Agree { second, written: agreement.written(), nans, excused, excuses }
    }

    pub fn is_late(&self) -> bool {
        self.settings.deadline.is_some_and(|it| std::time::Instant::now() > it)
    }

    /// Takes from `left` the numbers that the first shader does not settle by itself.
    fn explain(
        &self,
        shaders: &[Shader],
        first: &Run,
        left: &mut BTreeSet<Place>,
        Tolerance(tolerance): Tolerance,
    ) -> Vec<Excuse> {
        let mut excuses = Vec::new();
        let mut attempt = |left: &mut BTreeSet<Place>, excuse, disturbance, reverse| {
            if left.is_empty() {
                return false;
            }
            let (setup, before) = (&self.setups[0], left.len());
            let settings = Settings { disturbance, reverse, ..self.settings.clone() };
            let Ok(other) = interp::run(shaders, setup, &settings) else { return false };
            let outputs = [&first.outputs, &other.outputs];
            let moved = Agreement::new(setup, &self.schemas, outputs, Tolerance(tolerance / 4.0));
            let moved = places(&moved);
            // Where threads take their places from an atomic, any place of the buffer may move.
            let is_whole = reverse && first.uses_atomic_results;
            let buffers: BTreeSet<_> = moved.iter().filter(|_| is_whole).map(|it| it.0).collect();
            left.retain(|it| !moved.contains(it) && !buffers.contains(&it.0));
            excuses.extend((left.len() < before && !excuses.contains(&excuse)).then_some(excuse));
            left.len() < before
        };
        let mut idle = 0;
        for pair in 0..MAX_ROUNDINGS {
            let helped = [0, 1].map(|side| {
                attempt(left, Excuse::Rounding, Some(Disturbance::Rounding(2 * pair + side)), false)
            });
            idle = if helped.contains(&true) { 0 } else { idle + 1 };
            if idle > MIN_ROUNDINGS {
                break;
            }
        }
        attempt(left, Excuse::NotFinite, Some(Disturbance::Finite), false);
        attempt(left, Excuse::Order, None, true);
        excuses
    }

    fn describe(
        &self,
        left: &BTreeSet<Place>,
        written: usize,
        sides: [(&Setup, &Outputs); 2],
    ) -> Vec<String> {
        let buffers = sides.map(|(setup, outputs)| setup.final_buffers(outputs));
        let counters = sides.map(|(setup, outputs)| setup.final_counters(outputs));
        let line = |&(schema, offset): &Place| {
            let schema = &self.schemas[schema];
            let (name, values) = match offset {
                Some(offset) => {
                    let field = schema.numbers().find(|it| it.0 == offset % schema.stride);
                    let format = field.map_or(DataFormat::WORD, |it| it.1.format);
                    let show = |it: &Vec<run::Buffer>| {
                        format.read(schema.bytes(it), offset).map(|bits| format.show(bits))
                    };
                    (schema.number_name(offset), buffers.each_ref().map(show))
                }
                None => {
                    let values = counters.each_ref().map(|it| {
                        it.get(&schema.buffer)?.get(schema.array_index).map(u32::to_string)
                    });
                    (".counter".to_owned(), values)
                }
            };
            let [first, second] = values.map(|it| it.unwrap_or("nothing".into()));
            format!("{}{name} was {first}; now {second}", schema.name)
        };
        let count = format!("{} of the {written} numbers written differ", left.len());
        [count].into_iter().chain(left.iter().take(MAX_LISTED).map(line)).collect()
    }
}

fn places(agreement: &Agreement) -> BTreeSet<Place> {
    let mut places = BTreeSet::new();
    for it in &agreement.0 {
        places.extend(it.offsets.iter().map(|&offset| (it.schema, Some(offset))));
        places.extend((it.differing > it.offsets.len()).then_some((it.schema, None)));
    }
    places
}

/// What leaves the results of a whole run open.
pub fn suspicion(shaders: &[Shader], run: &Run) -> Option<Excuse> {
    // Direct3D defines what lies beyond a resource, but not beyond a variable.
    let is_in_variable = |report: &Report| {
        let Site::Instruction(at) = report.finding.site else { return false };
        let body = shaders.first().and_then(|it| it.module[FunctionId(at.function)].body.as_ref());
        body.is_some_and(|it| !matches!(it[InstId(at.index)].kind, InstKind::Call { .. }))
    };
    let excuses = run.reports.iter().filter_map(|report| match report.finding.code {
        Code::DataRace | Code::WaveRace => Some(Excuse::Race),
        Code::UndefinedValue => Some(Excuse::Undefined),
        Code::OutOfBounds if is_in_variable(report) => Some(Excuse::Undefined),
        _ => None,
    });
    excuses.min()
}
