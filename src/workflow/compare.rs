//! Holds a GPU's results against the interpreter's, and looks for what explains a difference.

use std::fmt;

use crate::finding::Code;
use crate::interp::{self, Disturbance, Report, Run, Settings, Shader};
use crate::run::{Agreement, Outputs, Schema, Setup, Tolerance, Verdict};

/// A tie may fall the same way by chance, so rounding gets several tries.
const NUDGES: u32 = 3;
const DISTURBANCES: u32 = 2;
/// A little more than a logarithm that is linear between the powers of two is off by.
const MIP_LEVEL_ERROR: f64 = 0.1;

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
    /// Or with the last bits of the floats that the shader is given, or computes.
    Rounding(usize),
    /// The engines agree once the interpreter takes coarse derivatives for fine ones.
    Derivatives,
    /// The numbers that differ also change with the smaller mip levels of a cube.
    CubeLevel(usize),
    /// Or with a slight error in estimating mip levels.
    MipLevel(usize),
    /// So many instructions use an undefined value.
    Undefined(usize),
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Order(_) => "order",
            Self::Rounding(_) => "rounding",
            Self::Derivatives => "derivatives",
            Self::MipLevel(_) => "mip-level",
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
                "the result depends on rounding: changing the last bits of floats changes {}",
                numbers(count)
            ),
            Self::Derivatives => write!(
                f,
                "the adapter computes coarse derivatives as fine ones: the engines agree on those"
            ),
            Self::MipLevel(count) => write!(
                f,
                "the result depends on a mip level, which each device estimates in its own way: \
                 moving it by {MIP_LEVEL_ERROR} changes {}",
                numbers(count)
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
        let agreement = Agreement::new(setup, schemas, [&run.outputs, gpu], tolerance);
        let causes = match agreement.verdict() {
            Verdict::Differ => {
                let (run, agreement) = (&run, &agreement);
                Inquiry { shaders, setup, schemas, settings, tolerance, run, gpu, agreement }
                    .causes()
            }
            _ => Vec::new(),
        };
        Ok(Self { agreement, run, causes })
    }

    /// Whether the engines agree, or differ by no more than a slight cause accounts for.
    pub fn is_close(&self) -> bool {
        let is_slight =
            |it: &Cause| matches!(it, Cause::Rounding(_) | Cause::Derivatives | Cause::MipLevel(_));
        self.agreement.verdict() != Verdict::Differ || self.causes.iter().any(is_slight)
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

/// Reruns the interpreter as another correct device might have run, to see what that changes.
struct Inquiry<'a> {
    shaders: &'a [Shader<'a>],
    setup: &'a Setup,
    schemas: &'a [Schema],
    settings: &'a Settings,
    tolerance: Tolerance,
    run: &'a Run,
    gpu: &'a Outputs,
    agreement: &'a Agreement,
}

impl Inquiry<'_> {
    fn causes(&self) -> Vec<Cause> {
        let Self { setup, schemas, settings, .. } = *self;
        let mut causes = Vec::new();
        let reversed = self.rerun_with(|it| it.reverse = true);
        causes.extend(reversed.and_then(|it| self.changes(&it)).map(Cause::Order));

        let nudged = (0..NUDGES).filter_map(|at| self.rerun(&setup.nudged(schemas, at), settings));
        let disturbed = (0..DISTURBANCES).filter_map(|at| {
            self.rerun_with(|it| it.disturbance = Some(Disturbance::Rounding(at)))
        });
        causes.extend(
            nudged.chain(disturbed).find_map(|it| self.changes_enough(&it)).map(Cause::Rounding),
        );

        let fine = self.rerun_with(|it| it.has_fine_derivatives = true);
        let agrees = |it: &Outputs| self.between([it, self.gpu], 1.0).verdict() == Verdict::Agree;
        causes.extend(fine.filter(agrees).map(|_| Cause::Derivatives));

        if causes.is_empty() {
            let blanked = setup.with_other_cube_levels().and_then(|it| self.rerun(&it, settings));
            causes.extend(blanked.and_then(|it| self.changes(&it)).map(Cause::CubeLevel));
        }
        if causes.is_empty() {
            let mut estimated = [MIP_LEVEL_ERROR, -MIP_LEVEL_ERROR]
                .into_iter()
                .filter_map(|error| self.rerun_with(|it| it.mip_level_error = error));
            causes.extend(estimated.find_map(|it| self.changes_enough(&it)).map(Cause::MipLevel));
        }
        let reports = self.run.reports.iter();
        let undefined = reports.filter(|it| it.finding.code == Code::UndefinedValue).count();
        causes.extend((undefined > 0).then_some(Cause::Undefined(undefined)));
        causes
    }

    fn rerun(&self, setup: &Setup, settings: &Settings) -> Option<Outputs> {
        interp::run(self.shaders, setup, settings).ok().map(|it| it.outputs)
    }

    fn rerun_with(&self, change: impl FnOnce(&mut Settings)) -> Option<Outputs> {
        let mut settings = self.settings.clone();
        change(&mut settings);
        self.rerun(self.setup, &settings)
    }

    fn between(&self, sides: [&Outputs; 2], slack: f64) -> Agreement {
        Agreement::new(self.setup, self.schemas, sides, Tolerance(self.tolerance.0 * slack))
    }

    /// How many numbers a rerun changed, if it changed each buffer in which the GPU differs.
    fn changes(&self, rerun: &Outputs) -> Option<usize> {
        let moved = self.between([&self.run.outputs, rerun], 1.0);
        self.agreement.is_covered_by(&moved).then(|| moved.differing())
    }

    /// The same, unless the GPU is much further off: a slight cause must not excuse a gross fault.
    fn changes_enough(&self, rerun: &Outputs) -> Option<usize> {
        let differs =
            |other, slack| self.between([&self.run.outputs, other], slack).differing() > 0;
        let is_as_far = |&slack: &f64| differs(rerun, slack) || !differs(self.gpu, 4.0 * slack);
        self.changes(rerun).filter(|_| [4.0, 16.0, 64.0].iter().all(is_as_far))
    }
}
