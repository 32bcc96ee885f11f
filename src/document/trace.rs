//! What the passes did: the IR after each, and what became of each instruction.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Document, Entry, contained};
use crate::emit;
use crate::finding::{Findings, InstructionId};
use crate::ir::{Module, Op, Origin, Origins};
use crate::profile::Options;

/// Of all steps together. Later steps go without.
const MAX_TEXT_BYTES: usize = 256 << 20;

/// How much a trace keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Fates,
    FatesAndText,
}

/// Why an instruction has no node of its own at the end, and since which of [`Trace::steps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Nothing stands for it.
    Removed(usize),
    /// It is part of another instruction's node.
    Merged(usize),
}

impl Fate {
    pub fn step(self) -> usize {
        let (Self::Removed(step) | Self::Merged(step)) = self;
        step
    }
}

#[derive(Debug, Default)]
pub struct Trace {
    /// The first is lifting. They stop early if a pass fails.
    pub steps: Vec<Step>,
    /// Of every step's lines.
    pub origins: Origins,
    fates: FxHashMap<InstructionId, Fate>,
    text_bytes: usize,
}

#[derive(Debug)]
pub struct Step {
    pub name: &'static str,
    /// The IR afterwards, shared with the step before if it is the same.
    pub after: Option<Arc<Snapshot>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub text: String,
    /// One for each line.
    pub origins: Vec<Origin>,
}

impl Trace {
    /// There is none for an instruction that reaches the printer, or that the entry point does not
    /// reach.
    pub fn fate(&self, id: InstructionId) -> Option<Fate> {
        self.fates.get(&id).copied()
    }

    fn record(&mut self, name: &'static str, module: &Module, detail: Detail) {
        self.update_fates(module);
        let is_kept = detail == Detail::FatesAndText && self.text_bytes < MAX_TEXT_BYTES;
        let after = is_kept.then(|| {
            let snapshot = Snapshot { text: module.to_string(), origins: module.line_origins() };
            match self.steps.last().and_then(|last| last.after.as_ref()) {
                Some(before) if before.text == snapshot.text => Arc::clone(before),
                _ => {
                    self.text_bytes += snapshot.text.len();
                    self.origins.clone_from(&module.origins);
                    Arc::new(snapshot)
                }
            }
        });
        self.steps.push(Step { name, after });
    }

    fn update_fates(&mut self, module: &Module) {
        let (step, live) = (self.steps.len(), live_origins(module));
        let mains: FxHashSet<_> = live.iter().filter_map(|&it| module.origins.main(it)).collect();
        for (id, is_held) in module.origins.held_by(live) {
            match (is_held, self.fate(id)) {
                _ if mains.contains(&id) => self.fates.remove(&id),
                (true, Some(Fate::Merged(_))) | (false, Some(Fate::Removed(_))) => None,
                (true, _) => self.fates.insert(id, Fate::Merged(step)),
                (false, _) => self.fates.insert(id, Fate::Removed(step)),
            };
        }
    }
}

fn live_origins(module: &Module) -> Vec<Origin> {
    let mut origins = Vec::new();
    for function in &module.functions {
        for &id in function.dominators().reverse_postorder() {
            let block = &function[id];
            origins.push(block.origin);
            for inst in block.params.iter().chain(&block.insts).map(|&value| &function[value]) {
                origins.push(inst.origin);
                let ops = inst.args.iter().map(|&arg| function[arg].op).chain([inst.op]);
                origins.extend(ops.filter_map(|op| match op {
                    Op::Global(id) => Some(module[id].origin),
                    Op::VariableLoad(id) | Op::VariableStore(id) => Some(module[id].origin),
                    _ => None,
                }));
            }
        }
    }
    origins
}

impl Document {
    /// Runs the passes again, and notes what each leaves. Several times slower than translating.
    pub(crate) fn trace(&self, entry: &Entry, options: &Options, detail: Detail) -> Trace {
        let mut trace = Trace::default();
        let mut observe = |name: &'static str, module: &Module| trace.record(name, module, detail);
        // The translation reports the same panic, and the steps up to it help to find its cause.
        drop(contained(|| {
            let findings = &mut Findings::default();
            let (mut module, _) = self.lower(entry, options, None, findings, &mut observe);
            emit::enforce_uniformity(&mut module, options, findings);
            observe("uniformity", &module);
        }));
        trace
    }
}
