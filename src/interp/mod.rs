//! Executes the DXIL itself, by Direct3D's rules.
//!
//! It shares no arithmetic with the translator, so each can judge the other. A shader is decoded
//! once (`code`), and `machine` runs it a wave at a time, in lock step, for one of the `stages`.

mod code;
mod counts;
mod invocation;
mod machine;
mod mask;
mod math;
mod probe;
mod progress;
mod records;
mod report;
mod resources;
mod scalar;
mod snapshot;
mod stages;
mod trace;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use crate::bitcode::Module;
use crate::dxil::{EntryPoint, Program, Stage};
use crate::finding::{Code, InstructionId};
use crate::run::{Outputs, Setup};

pub use counts::Executed;
pub use invocation::Invocation;
pub use mask::Mask;
pub use probe::{Probe, Tap};
pub use progress::Progress;
pub use records::{Authors, History, Inquiry, Place, Write};
pub use report::{Flagged, Report};
pub use scalar::{Kind, Scalar};
pub use snapshot::{SharedVariable, Snapshot};
pub use stages::Sighting;
pub use trace::{Event, Step, Trace};

use records::Log;
use stages::{Pipeline, Watch};

/// One stage of a pipeline.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub module: &'a Module,
    pub program: &'a Program,
    pub entry: &'a EntryPoint,
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// A power of two from 4 to 128. `None` is 32, or the nearest that the shader allows.
    pub wave_size: Option<u32>,
    /// The most instructions that one wave may run.
    pub max_steps: u64,
    /// Runs groups, waves and the writes of lanes in the opposite order, to show whether a result
    /// depends on it.
    pub reverse: bool,
    /// Makes coarse derivatives fine ones, as some devices do.
    pub has_fine_derivatives: bool,
    /// Added to each mip level that comes from derivatives, which devices only estimate.
    pub mip_level_error: f64,
    /// Computes as another compiler might have, to show which results depend on that.
    pub disturbance: Option<Disturbance>,
    /// Changes what is the same in every generated draw: its ids, its facing, a pixel's `w` and
    /// the colour that its targets start with.
    pub system_value_shift: u32,
    /// Fills [`Run::reached`].
    pub notes_reach: bool,
    /// The stage for which [`Run::executed`] is filled.
    pub counted: Option<Stage>,
    /// The step of a traced wave after which a [`Snapshot`] is taken.
    pub snapshot_step: Option<usize>,
    /// From a finished run of the same pipeline, so that a trace or a history reruns only its part.
    pub authors: Option<Arc<Authors>>,
    pub deadline: Option<Instant>,
    pub cancel: Option<Arc<AtomicBool>>,
    pub progress: Option<Arc<Progress>>,
}

/// A change to the results of float arithmetic that is not `precise`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disturbance {
    /// Moves them by a few steps, differently for each of these attempts.
    Rounding(u32),
    /// Replaces NaNs and infinities.
    Finite,
}

impl Settings {
    pub const DEFAULT_MAX_STEPS: u64 = 10_000_000;

    fn focus_on(&self, invocation: Invocation) -> Option<Vec<Invocation>> {
        // A snapshot shows what the earlier groups have written too.
        let authors = self.authors.as_ref().filter(|_| self.snapshot_step.is_none())?;
        authors.stands_alone(invocation).then(|| vec![invocation])
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            wave_size: None,
            max_steps: Self::DEFAULT_MAX_STEPS,
            reverse: false,
            has_fine_derivatives: false,
            mip_level_error: 0.0,
            disturbance: None,
            system_value_shift: 0,
            notes_reach: false,
            counted: None,
            snapshot_step: None,
            authors: None,
            deadline: None,
            cancel: None,
            progress: None,
        }
    }
}

/// One run of an instruction by one invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub stage: Stage,
    pub invocation: Invocation,
    pub instruction: InstructionId,
    /// Its place in the [`Trace`] of that invocation.
    pub step: usize,
}

/// A run that finished.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub outputs: Outputs,
    /// Undefined values and accesses out of bounds: the first of each instruction. Races: the
    /// first of each pair of instructions.
    pub reports: Vec<Report>,
    /// For each report.
    pub flagged: Vec<Flagged>,
    /// Instructions run, summed over the threads.
    pub steps: u64,
    /// An instruction of each block that a thread entered, helper lanes aside.
    pub reached: rustc_hash::FxHashSet<InstructionId>,
    /// Phis are not among them, since branches do their work.
    pub executed: rustc_hash::FxHashMap<InstructionId, Executed>,
    /// Of the last stage that ran.
    pub wave_size: u32,
    /// Stores, atomics and pixels that landed.
    pub writes: u64,
    /// Whether the old value of an atomic or a counter was used, so that order matters.
    pub uses_atomic_results: bool,
    /// `None` if the records of accesses ran full.
    pub authors: Option<Arc<Authors>>,
}

/// Runs the stages of one pipeline, once.
pub fn run(shaders: &[Shader], setup: &Setup, settings: &Settings) -> Result<Run, Report> {
    let mut pipeline = Pipeline::new(shaders, setup, settings, Watch::Nothing)?;
    pipeline.execute()?;
    Ok(pipeline.finish().0)
}

/// Runs the pipeline, and keeps some scalars for every invocation of a stage.
pub fn probe(
    shaders: &[Shader],
    setup: &Setup,
    settings: &Settings,
    stage: Stage,
    taps: &[Tap],
) -> Result<Probe, Report> {
    Ok(watch_value(shaders, setup, settings, stage, taps)?.1)
}

/// Runs the pipeline and counts one stage. For each invocation, the probe has how many instructions
/// it ran, and the percentage of its wave's steps that it sat out.
pub fn count(
    shaders: &[Shader],
    setup: &Setup,
    settings: &Settings,
    stage: Stage,
) -> Result<(Run, Probe), Report> {
    let settings = Settings { counted: Some(stage), ..settings.clone() };
    watch_value(shaders, setup, &settings, stage, &[])
}

fn watch_value(
    shaders: &[Shader],
    setup: &Setup,
    settings: &Settings,
    stage: Stage,
    taps: &[Tap],
) -> Result<(Run, Probe), Report> {
    let watch = Watch::Value { stage, taps: taps.to_vec(), probe: Probe::default() };
    let mut pipeline = Pipeline::new(shaders, setup, settings, watch)?;
    pipeline.execute()?;
    Ok(match pipeline.finish() {
        (run, Watch::Value { probe, .. }) => (run, probe),
        (run, _) => (run, Probe::default()),
    })
}

/// What a ray-tracing pipeline does, as far as it runs.
pub fn sight(shaders: &[Shader], setup: &Setup, settings: &Settings) -> Sighting {
    Pipeline::new(shaders, setup, settings, Watch::Nothing).map(Pipeline::sight).unwrap_or_default()
}

/// Finds who wrote a place. A load's history has no `load` if the invocation has read no memory
/// that threads share.
pub fn history(
    shaders: &[Shader],
    setup: &Setup,
    settings: &Settings,
    inquiry: Inquiry,
) -> Result<History, Report> {
    let focus = match &inquiry {
        Inquiry::Place(place) => settings.authors.as_ref().and_then(|it| it.of(place)),
        &Inquiry::Load(invocation, _) => settings.focus_on(invocation),
    };
    let gather = |log| {
        Pipeline::new(shaders, setup, settings, Watch::Nothing)?.focused(focus.clone()).gather(log)
    };
    let (place, load) = match inquiry {
        Inquiry::Place(place) => (place, None),
        Inquiry::Load(invocation, step) => {
            match gather(Log::Load { invocation, step, found: None })? {
                Log::Load { found: Some((load, name, place)), .. } => (place, Some((load, name))),
                _ => return Ok(History::default()),
            }
        }
    };
    let history = History { load, ..History::default() };
    match gather(Log::Writes { place, history, is_closed: false })? {
        Log::Writes { history, .. } => Ok(history),
        _ => Ok(History::default()),
    }
}

/// Records all that the wave of one invocation does. Of several primitives that cover a pixel,
/// the one that shows is chosen. A wave that fails is traced up to its failure.
pub fn trace(
    shaders: &[Shader],
    setup: &Setup,
    settings: &Settings,
    invocation: Invocation,
) -> Result<Trace, Report> {
    let watch = Watch::Wave { invocation, trace: None };
    let mut pipeline =
        Pipeline::new(shaders, setup, settings, watch)?.focused(settings.focus_on(invocation));
    let (outcome, stage) = (pipeline.execute(), pipeline.last_stage());
    match (pipeline.finish().1, outcome) {
        (Watch::Wave { trace: Some(trace), .. }, outcome) => {
            Ok(Trace { failure: outcome.err(), ..*trace })
        }
        (_, Err(report)) => Err(report),
        _ => Err(Report::general(stage, Code::NotRun, format!("nothing runs for {invocation}"))),
    }
}
