//! Compares two containers: what a game binds to, and what their code computes.

mod behaviour;
pub(super) mod facts;
mod interface;
mod marks;
mod reach;
#[cfg(test)]
mod tests;
mod trial;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::Serialize;

pub use behaviour::EntryVerification;
#[cfg(feature = "gui")]
pub(crate) use facts::attributes;
pub use interface::{ChangeKind, InterfaceChange};
pub use reach::Coverage;

use super::{Dxc, DxcError, DxcInput, Inputs, InputsError, dxc_arguments_in};
use crate::document::Document;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// No difference, in runs that reached enough of both.
    Same,
    /// No difference was shown, but too little was tried.
    Inconclusive,
    Differs,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Inconclusive => "inconclusive",
            Self::Differs => "differs",
        }
    }
}

/// How two containers are run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// The only entry point of a library that is run.
    pub entry: Option<String>,
    /// One run on these, in place of generated inputs.
    pub inputs: Option<Inputs>,
    /// How many sets of inputs are generated. Variations of them follow.
    pub seeds: u32,
    /// The share of their size by which two floats may differ.
    pub tolerance: f64,
    /// The share of each shader's instructions that must be reached for [`Verdict::Same`].
    pub min_coverage: f64,
    /// For each entry point.
    pub time_limit: Duration,
    pub cancel: Option<Arc<AtomicBool>>,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        Self {
            entry: None,
            inputs: None,
            seeds: 3,
            tolerance: 1e-4,
            min_coverage: 0.9,
            time_limit: Duration::from_secs(60),
            cancel: None,
        }
    }
}

/// Why there is no verdict.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    #[error("there is no entry point named `{0}`")]
    NoEntry(String),
    /// The inputs that were given do not fit the first container.
    #[error("{0}")]
    Inputs(#[from] InputsError),
    #[error("the first line is not `// dxc -T TARGET ...`")]
    NoArguments,
    #[error("{0}")]
    Dxc(#[from] DxcError),
    /// With the compiler's messages.
    #[error("dxc cannot compile it\n{0}")]
    Rejected(String),
}

/// How a second container compares with a first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    pub verdict: Verdict,
    pub interface: Vec<InterfaceChange>,
    /// One for each entry point that both have.
    pub entries: Vec<EntryVerification>,
    /// What no run can show, such as a library's exported functions.
    pub untested: Vec<String>,
}

impl Verification {
    /// Compares the interfaces, and runs both containers in the interpreter on the same inputs.
    pub fn new(
        first: &Document,
        second: &Document,
        options: &VerifyOptions,
    ) -> Result<Self, VerifyError> {
        let entries = behaviour::compare([first, second], options)?;
        let is_whole = options.entry.is_none() && options.inputs.is_none();
        let exports = first.program().exports.iter();
        let untested = (exports.filter(|_| is_whole && !has_same_code([first, second])))
            .map(|it| format!("the exported function {} is not run by itself", it.name));
        Ok(Self::of(first.interface_changes(second), entries, untested.collect()))
    }

    /// Compares the interfaces alone, so the verdict says nothing of the code.
    pub fn of_interfaces(first: &Document, second: &Document) -> Self {
        Self::of(first.interface_changes(second), Vec::new(), Vec::new())
    }

    /// Compiles HLSL by its first line, `// dxc ARGUMENTS`, and compares the result with `original`.
    pub fn of_hlsl(
        original: &Document,
        hlsl: &str,
        dxc: &Dxc,
        options: &VerifyOptions,
    ) -> Result<Self, VerifyError> {
        let arguments = dxc_arguments_in(hlsl).ok_or(VerifyError::NoArguments)?;
        let input = DxcInput::Text { text: hlsl, path: None };
        let made = dxc.compile(input, &arguments, options.cancel.as_deref())?;
        let container = made.container.ok_or(VerifyError::Rejected(made.log))?;
        let recompiled =
            Document::from_bytes(container).map_err(|it| DxcError::Output(it.to_string()))?;
        Self::new(original, &recompiled, options)
    }

    fn of(
        interface: Vec<InterfaceChange>,
        entries: Vec<EntryVerification>,
        untested: Vec<String>,
    ) -> Self {
        let verdicts = (entries.iter().map(|it| it.verdict))
            .chain(interface.iter().any(|it| it.matters).then_some(Verdict::Differs))
            .chain((!untested.is_empty()).then_some(Verdict::Inconclusive));
        Self { verdict: verdicts.max().unwrap_or(Verdict::Same), interface, entries, untested }
    }
}

fn has_same_code(documents: [&Document; 2]) -> bool {
    let [first, second] = documents.map(|it| it.container().program().ok().map(|it| it.bitcode));
    first.is_some() && first == second
}
