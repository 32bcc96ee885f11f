//! Turns each cell of a local variable into SSA values, if every access names its cell by a constant.
//!
//! Values are looked up backwards on demand, after Braun et al., "Simple and Efficient Construction
//! of Static Single Assignment Form". Leaves: redundant parameters, which dead-code removal drops.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::dead_code::{Incoming, incoming_edges};
use crate::ir::*;

type Cell = (VariableId, u64);

/// Past this many blocks times cells, the variables stay as they are.
const MAX_WORK: usize = 4_000_000;

pub fn promote(module: &mut Module) {
    let mut is_promotable: Vec<bool> =
        module.variables.iter().map(|variable| variable.kind == VariableKind::Local).collect();
    if !is_promotable.contains(&true) {
        return;
    }
    let mut is_used = vec![false; is_promotable.len()];
    for (function, inst) in module.insts() {
        match inst.op {
            Op::VariableLoad(id) | Op::VariableStore(id)
                if function.const_bits(inst.arg(0)).is_some() =>
            {
                is_used[id.index()] = true
            }
            Op::VariableLoad(id) | Op::VariableStore(id) | Op::VariableAddress(id) => {
                is_promotable[id.index()] = false
            }
            _ => {}
        }
    }
    let promoted =
        module.variables.iter().enumerate().filter(|&(id, _)| is_promotable[id] && is_used[id]);
    let cells: usize = promoted.map(|(_, variable)| variable.cells as usize).sum();
    module.for_each_function(|module, function| {
        if cells > 0 && cells.saturating_mul(function.blocks.len()) <= MAX_WORK {
            let incoming = incoming_edges(function);
            let (at_entry, unfilled) = Default::default();
            let at_exit = FxHashMap::with_capacity_and_hasher(cells.min(256), Default::default());
            Promoter { module, function, incoming, at_exit, at_entry, unfilled }
                .run(&is_promotable);
        }
    });
}

struct Promoter<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    incoming: Vec<Incoming>,
    /// The last value that a block stores in a cell.
    at_exit: FxHashMap<(BlockId, Cell), Value>,
    at_entry: FxHashMap<(BlockId, Cell), Value>,
    /// New parameters, in order, that the edges do not pass yet.
    unfilled: VecDeque<(BlockId, Cell)>,
}

impl Promoter<'_> {
    fn run(mut self, is_promotable: &[bool]) {
        let mut replacements = Replacements::default();
        let mut loads = Vec::new();
        for &block in self.function.dominators().reverse_postorder() {
            let mut insts = std::mem::take(&mut self.function[block].insts);
            insts.retain(|&value| {
                let inst = &self.function[value];
                let (Op::VariableLoad(id) | Op::VariableStore(id)) = inst.op else { return true };
                let Some(cell) =
                    self.function.const_bits(inst.arg(0)).filter(|_| is_promotable[id.index()])
                else {
                    return true;
                };
                if matches!(inst.op, Op::VariableLoad(_)) {
                    loads.push((
                        value,
                        block,
                        (id, cell),
                        self.at_exit.get(&(block, (id, cell))).copied(),
                    ));
                } else {
                    let (stored, origin) = (inst.arg(1), inst.origin);
                    self.at_exit.insert((block, (id, cell)), stored);
                    self.credit(stored, origin);
                    let labels = self.module.cell_labels.get(&id);
                    if let Some(part) = labels.and_then(|labels| labels.get(cell as usize)) {
                        self.function.label(stored, part);
                    }
                }
                false
            });
            self.function[block].insts = insts;
        }
        for (load, block, cell, stored) in loads {
            let value = stored.unwrap_or_else(|| self.value_at_entry(block, cell));
            let value = replacements.resolve(value);
            self.credit(value, self.function[load].origin);
            replacements.set(load, value);
        }
        while let Some((block, cell)) = self.unfilled.pop_front() {
            for position in 0..self.incoming[block.index()].len() {
                let (from, slot) = self.incoming[block.index()][position];
                let value = self
                    .at_exit
                    .get(&(from, cell))
                    .copied()
                    .unwrap_or_else(|| self.value_at_entry(from, cell));
                if let Some(edge) = self.function[from].terminator.edge_mut(slot) {
                    edge.args.push(value);
                }
            }
        }
        replacements.apply(self.function);
    }

    fn credit(&mut self, value: Value, origin: Origin) {
        Builder::new(self.module, self.function, BlockId::ENTRY).credit(value, origin);
    }

    fn value_at_entry(&mut self, start: BlockId, cell: Cell) -> Value {
        let variable = &self.module[cell.0];
        let mut walked = Vec::new();
        let mut block = start;
        let value = loop {
            if let Some(&known) = self.at_entry.get(&(block, cell)) {
                break known;
            }
            walked.push(block);
            match self.incoming[block.index()][..] {
                [] => {
                    let initial =
                        variable.initializer.as_ref().and_then(|cells| cells.get(cell.1 as usize));
                    break self.function.constant(variable.cell, initial.copied().unwrap_or(0));
                }
                [(from, _)] => match self.at_exit.get(&(from, cell)) {
                    Some(&stored) => break stored,
                    None => block = from,
                },
                _ => {
                    self.unfilled.push_back((block, cell));
                    break self.function.add_param(
                        block,
                        Type::Scalar(variable.cell),
                        variable.origin,
                    );
                }
            }
        };
        self.at_entry.extend(walked.into_iter().map(|block| ((block, cell), value)));
        value
    }
}
