//! What the passes did: the IR after each, and what became of each instruction.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Document, Entry, contained};
use crate::finding::{Findings, InstructionId};
use crate::ir::{BlockId, Function, Module, Op, Origin, Origins, Value};
use crate::profile::Options;
use crate::wgsl;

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

    /// A pass that merges code leaves the old nodes for a later one to sweep up, so merging is
    /// judged by the nodes that are needed, and removal by those that are there.
    fn update_fates(&mut self, module: &Module) {
        let (step, needed) = (self.steps.len(), origins_of(module, needed_values));
        let mains: FxHashSet<_> = needed.iter().filter_map(|&it| module.origins.main(it)).collect();
        let is_needed = module.origins.held_by(needed);
        for (id, is_there) in module.origins.held_by(origins_of(module, all_values)) {
            match (is_there, self.fate(id)) {
                _ if mains.contains(&id) => self.fates.remove(&id),
                (true, Some(Fate::Merged(_))) | (false, Some(Fate::Removed(_))) => None,
                (false, _) => self.fates.insert(id, Fate::Removed(step)),
                _ if is_needed.get(&id) == Some(&true) => self.fates.insert(id, Fate::Merged(step)),
                _ => None,
            };
        }
    }
}

fn all_values(_: &Module, function: &Function, blocks: &[BlockId]) -> Vec<Value> {
    let blocks = blocks.iter().map(|&id| &function[id]);
    blocks.flat_map(|block| block.params.iter().chain(&block.insts)).copied().collect()
}

/// Those that an effect, a branch or a block's parameter depends on.
fn needed_values(module: &Module, function: &Function, blocks: &[BlockId]) -> Vec<Value> {
    let mut pending = all_values(module, function, blocks);
    pending.retain(|&value| {
        let op = function[value].op;
        op == Op::Param || module.effect(op).changes_memory()
    });
    for terminator in blocks.iter().map(|&id| &function[id].terminator) {
        pending.push(terminator.operand());
        pending.extend(terminator.edges().flat_map(|edge| &edge.args));
    }
    let (mut needed, mut is_seen) = (Vec::new(), vec![false; function.values.len()]);
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_seen[value.index()], true)
            && !function[value].op.is_floating()
        {
            needed.push(value);
            pending.extend(&function[value].args);
        }
    }
    needed
}

fn origins_of(
    module: &Module,
    values: fn(&Module, &Function, &[BlockId]) -> Vec<Value>,
) -> Vec<Origin> {
    let mut origins = Vec::new();
    for function in &module.functions {
        let dominators = function.dominators();
        let blocks = dominators.reverse_postorder();
        origins.extend(blocks.iter().map(|&id| function[id].origin));
        for inst in values(module, function, blocks).into_iter().map(|value| &function[value]) {
            origins.push(inst.origin);
            let ops = inst.args.iter().map(|&arg| function[arg].op).chain([inst.op]);
            origins.extend(ops.filter_map(|op| match op {
                Op::Global(id) => Some(module[id].origin),
                Op::VariableLoad(id) | Op::VariableStore(id) => Some(module[id].origin),
                _ => None,
            }));
        }
    }
    origins
}

impl Document {
    /// Runs the passes again, and notes what each leaves. Several times slower than translating.
    pub(crate) fn trace(&self, entry: &Entry, options: &Options, detail: Detail) -> Trace {
        let mut trace = Trace::default();
        let mut observe =
            |name: &'static str, module: &mut Module| trace.record(name, module, detail);
        // The translation reports the same panic, and the steps up to it help to find its cause.
        drop(contained(|| {
            let findings = &mut Findings::allowing(&options.allow);
            let (mut module, _) = self.lower(entry, options, findings, &mut observe);
            wgsl::enforce_uniformity(&mut module, options, findings);
            observe("uniformity", &mut module);
        }));
        trace
    }
}
