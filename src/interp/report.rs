//! What a run has to say about a shader.

use super::{Moment, Shader};
use crate::dxil::Stage;
use crate::finding::{Code, Finding, InstructionId, Site};
use crate::pipeline::{self, FaultKind};

/// A finding about one stage of a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub stage: Stage,
    /// Boxed, since every step of the machine may return one.
    pub finding: Box<Finding>,
}

/// Who shows the fault of a report.
#[derive(Clone, Copy, Debug)]
pub struct Flagged {
    pub first: Option<Moment>,
    /// The earlier access of a race.
    pub other: Option<Moment>,
    pub threads: u64,
}

impl Report {
    pub(super) fn general(stage: Stage, code: Code, message: impl Into<String>) -> Self {
        Self { stage, finding: Box::new(Finding::new(code, Site::Module, message)) }
    }

    pub(super) fn at(shader: Shader, id: InstructionId, code: Code, message: String) -> Self {
        let mut finding = Box::new(Finding::new(code, Site::Instruction(id), message));
        finding.bit = bit_of(shader, id);
        Self { stage: shader.entry.stage, finding }
    }

    pub(super) fn relate(&mut self, shader: Shader, id: InstructionId, label: &str) {
        self.finding.related.push((Site::Instruction(id), label.to_owned()));
        self.finding.related_bits.push(bit_of(shader, id));
    }
}

fn bit_of(shader: Shader, id: InstructionId) -> Option<u64> {
    let body = shader.module.functions.get(id.function as usize)?.body.as_ref()?;
    Some(body.insts.get(id.index as usize)?.bit)
}

/// Why an instruction cannot run. Its place is added later.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub code: Code,
    pub message: String,
}

impl Fault {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn malformed(message: impl Into<String>) -> Self {
        Self::new(Code::MalformedInstruction, message)
    }
}

pub(super) type Outcome<T = ()> = Result<T, Fault>;

impl From<pipeline::Fault> for Report {
    fn from(pipeline::Fault { stage, kind, message }: pipeline::Fault) -> Self {
        let code = if kind == FaultKind::MissingInput { Code::MissingInput } else { Code::NotRun };
        Self::general(stage, code, message)
    }
}
