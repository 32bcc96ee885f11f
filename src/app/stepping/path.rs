//! One lane's way through a trace, indexed so that any moment of it can be shown at once.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::activity::Activity;
use super::constants::Constants;
use super::variables::Variables;
use crate::app::model::Shader;
use crate::bitcode::{ConstKind, InstId, InstKind, Operand};
use crate::document::Entry;
use crate::dxil::{Family, dx_call};
use crate::finding::InstructionId;
use crate::interp::{Event, Invocation, Scalar, Step, Trace};

/// A wave's trace, with the shader that it is of.
pub struct Recording {
    pub shader: Arc<Shader>,
    pub entry: Entry,
    pub trace: Trace,
    pub activity: Activity,
    pub constants: Constants,
}

/// A place among the steps in which one lane is active.
pub type Turn = usize;

pub type Value = SmallVec<[Scalar; 4]>;

pub struct Path {
    pub recording: Arc<Recording>,
    pub lane: usize,
    pub variables: Variables,
    /// The trace's step for each turn. There is at least one.
    steps: Vec<usize>,
    /// In order.
    visits: FxHashMap<InstructionId, Vec<Turn>>,
}

/// Whether it is a load of `dx.nothing`, with which unoptimised code marks a line that does nothing.
fn is_marker(shader: &Shader, id: InstructionId) -> bool {
    let module = shader.document.module();
    let Some(&InstKind::Load { mut pointer, .. }) = shader.instruction(id).map(|it| &it.kind)
    else {
        return false;
    };
    if let Operand::Const(constant) = pointer
        && let ConstKind::Expr(expression) = &module[constant].kind
        && let InstKind::GetElementPtr { base, .. } = **expression
    {
        pointer = base;
    }
    matches!(pointer, Operand::Global(global) if module[global].name.starts_with("dx.nothing"))
}

impl Path {
    /// `None` for a lane that ran nothing.
    pub fn new(recording: Arc<Recording>, lane: usize) -> Option<Self> {
        let all = &recording.trace.steps;
        let is_turn =
            |step: &Step| step.active.has(lane) && !is_marker(&recording.shader, step.instruction);
        let steps: Vec<_> = (0..all.len()).filter(|&step| is_turn(&all[step])).collect();
        let mut visits = FxHashMap::<_, Vec<_>>::default();
        for (turn, &step) in steps.iter().enumerate() {
            visits.entry(all[step].instruction).or_default().push(turn);
        }
        let mut path = Self { recording, lane, variables: Variables::default(), steps, visits };
        path.variables = Variables::along(&path);
        (path.len() > 0).then_some(path)
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn shader(&self) -> &Shader {
        &self.recording.shader
    }

    pub fn trace(&self) -> &Trace {
        &self.recording.trace
    }

    pub fn invocation(&self) -> Option<Invocation> {
        *self.trace().lanes.get(self.lane)?
    }

    /// Its place among the steps of the whole wave.
    pub fn wave_step(&self, turn: Turn) -> usize {
        self.steps[turn]
    }

    /// The last turn that is not after a step of the wave.
    pub fn turn_at(&self, wave_step: usize) -> Turn {
        self.steps.partition_point(|&step| step <= wave_step).saturating_sub(1)
    }

    pub fn step(&self, turn: Turn) -> &Step {
        &self.trace().steps[self.steps[turn]]
    }

    pub fn instruction(&self, turn: Turn) -> InstructionId {
        self.step(turn).instruction
    }

    pub fn value(&self, turn: Turn) -> Value {
        self.trace().value(self.steps[turn], self.lane).collect()
    }

    pub fn visits(&self, id: InstructionId) -> &[Turn] {
        self.visits.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Up to and including `turn`.
    pub fn visits_until(&self, id: InstructionId, turn: Turn) -> &[Turn] {
        let visits = self.visits(id);
        &visits[..visits.partition_point(|&visit| visit <= turn)]
    }

    /// The instructions whose results a turn reads, each with the turn that made its value.
    pub fn operands(&self, turn: Turn) -> Vec<(InstructionId, Turn)> {
        let id = self.instruction(turn);
        let Some(instruction) = self.shader().instruction(id) else { return Vec::new() };
        let mut operands: Vec<_> = instruction.kind.operands().collect();
        let mut before = turn;
        if let InstKind::Phi { incoming } = &instruction.kind {
            // A phi reads only along the edge that was taken, and as things stood then.
            let is_phi = |turn: &Turn| {
                let kind = self.shader().instruction(self.instruction(*turn)).map(|it| &it.kind);
                matches!(kind, Some(InstKind::Phi { .. }))
            };
            let Some(branch) = (0..turn).rfind(|turn| !is_phi(turn)) else { return Vec::new() };
            let body =
                self.shader().document.module().functions[id.function as usize].body.as_ref();
            let from = body.map(|it| it.block_of(InstId(self.instruction(branch).index)));
            operands = incoming.iter().filter(|it| Some(it.1) == from).map(|it| it.0).collect();
            before = branch;
        }
        let mut found = Vec::new();
        for operand in operands {
            let Operand::Inst(inst) = operand else { continue };
            let id = InstructionId { index: inst.0, ..id };
            let made = self.visits_until(id, before.saturating_sub(1)).last();
            found.extend(made.map(|&made| (id, made)).filter(|it| !found.contains(it)));
        }
        found
    }

    /// Whether a turn makes a NaN or an infinity, and does not merely pass one on.
    pub fn makes_special(&self, turn: Turn) -> bool {
        let value = self.value(turn);
        let is_new = |test: fn(Scalar) -> bool| {
            let has = |value: &Value| value.iter().any(|&it| test(it));
            has(&value) && !self.operands(turn).iter().any(|&(_, made)| has(&self.value(made)))
        };
        is_new(Scalar::is_nan) || is_new(Scalar::is_infinite)
    }

    pub fn discards(&self, turn: Turn) -> bool {
        self.step(turn).discarded.has(self.lane)
    }

    /// What was flagged of this lane at a turn.
    pub fn event(&self, turn: Turn) -> Option<&Event> {
        let (events, step) = (&self.trace().events, self.steps[turn]);
        let from = events.partition_point(|event| event.step < step);
        events[from..].iter().take_while(|it| it.step == step).find(|it| it.lane == self.lane)
    }

    /// Of the instructions of a line or a selection, the one to stop at: the last of those that
    /// run most often, since the compiler moves the others out of loops.
    pub fn representative(
        &self,
        ids: impl IntoIterator<Item = InstructionId>,
    ) -> Option<InstructionId> {
        let is_handle = |id| {
            let call = self
                .shader()
                .instruction(id)
                .and_then(|it| dx_call(self.shader().document.module(), &it.kind));
            matches!(call, Some(Ok((op, _))) if op.family() == Family::Handle)
        };
        ids.into_iter().max_by_key(|&id| (self.visits(id).len(), !is_handle(id), id))
    }
}
