//! Holds a GPU's results against the interpreter's, and looks for what explains a difference.

use std::fmt;

use crate::finding::Code;
use crate::interp::{self, Report, Run, Settings, Shader};
use crate::run::{Agreement, Outputs, Schema, Setup, Tolerance, Verdict};

/// A tie may fall the same way by chance, so rounding gets several tries.
const NUDGES: u32 = 3;

pub struct Comparison {
    pub agreement: Agreement,
    /// The interpreter's.
    pub run: Run,
    /// Why two correct engines might differ here; none if they agree.
    pub causes: Vec<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Each buffer that differs also changes with the order of the threads, in so many numbers.
    Order(usize),
    /// Or with the last bit of the floats that the shader is given.
    Rounding(usize),
    /// The engines agree once the interpreter takes coarse derivatives for fine ones.
    Derivatives,
    /// The numbers that differ also change with the smaller mip levels of a cube.
    CubeLevel(usize),
    /// So many instructions use an undefined value.
    Undefined(usize),
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Order(_) => "order",
            Self::Rounding(_) => "rounding",
            Self::Derivatives => "derivatives",
            Self::CubeLevel(_) => "cube-level",
            Self::Undefined(_) => "undefined",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Order(count) => write!(
                f,
                "the result depends on the order of the threads: reversing it changes {}",
                numbers(count)
            ),
            Self::Rounding(count) => write!(
                f,
                "the result depends on rounding: changing the last bits of the inputs changes {}",
                numbers(count)
            ),
            Self::Derivatives => write!(
                f,
                "the adapter computes coarse derivatives as fine ones: the engines agree on those"
            ),
            Self::CubeLevel(count) => write!(
                f,
                "the result depends on a cube's mip level, which each device estimates in its own \
                 way: blanking its smaller levels changes {}",
                numbers(count)
            ),
            Self::Undefined(1) => write!(f, "an instruction uses an undefined value"),
            Self::Undefined(count) => write!(f, "{count} instructions use undefined values"),
        }
    }
}

fn numbers(count: usize) -> String {
    format!("{count} number{}", if count == 1 { "" } else { "s" })
}

impl Comparison {
    /// The adapter's, unless a shader rules it out.
    pub fn wave_size(shaders: &[Shader], of_adapter: u32) -> Option<u32> {
        let mut demands = shaders.iter().filter_map(|it| it.entry.wave_size);
        let is_allowed = demands.all(|it| (it.min..=it.max).contains(&of_adapter));
        Some(of_adapter).filter(|it| is_allowed && it.is_power_of_two() && (4..=128).contains(it))
    }

    pub fn new(
        shaders: &[Shader],
        (setup, schemas): (&Setup, &[Schema]),
        gpu: &Outputs,
        settings: &Settings,
        tolerance: Tolerance,
    ) -> Result<Self, Report> {
        let run = interp::run(shaders, setup, settings)?;
        let against =
            |other: &Outputs| Agreement::new(setup, schemas, [&run.outputs, other], tolerance);
        let (agreement, mut causes) = (against(gpu), Vec::new());
        if agreement.verdict() == Verdict::Differ {
            let moved = |setup: &Setup, settings: &Settings| {
                let moved = against(&interp::run(shaders, setup, settings).ok()?.outputs);
                agreement.is_covered_by(&moved).then(|| moved.differing())
            };
            causes.extend(
                moved(setup, &Settings { reverse: true, ..settings.clone() }).map(Cause::Order),
            );
            let nudged =
                (0..NUDGES).find_map(|attempt| moved(&setup.nudged(schemas, attempt), settings));
            causes.extend(nudged.map(Cause::Rounding));
            let fine = interp::run(
                shaders,
                setup,
                &Settings { has_fine_derivatives: true, ..settings.clone() },
            );
            let fine = fine
                .map(|it| Agreement::new(setup, schemas, [&it.outputs, gpu], tolerance).verdict());
            causes.extend((fine == Ok(Verdict::Agree)).then_some(Cause::Derivatives));
            let blanked = setup.with_other_cube_levels().filter(|_| causes.is_empty());
            causes.extend(blanked.and_then(|it| moved(&it, settings)).map(Cause::CubeLevel));
            let undefined =
                run.reports.iter().filter(|it| it.finding.code == Code::UndefinedValue).count();
            causes.extend((undefined > 0).then_some(Cause::Undefined(undefined)));
        }
        Ok(Self { agreement, run, causes })
    }

    pub fn summary(&self) -> String {
        let written = numbers(self.agreement.written());
        match self.agreement.verdict() {
            Verdict::Agree => format!("the engines agree on the {written} written"),
            Verdict::Differ => format!(
                "the engines differ in {} of the {written} written",
                self.agreement.differing()
            ),
            Verdict::Inconclusive if self.agreement.written() == 0 => {
                "inconclusive: the run changed nothing".into()
            }
            Verdict::Inconclusive => "inconclusive: the run wrote only NaNs".into(),
        }
    }
}
