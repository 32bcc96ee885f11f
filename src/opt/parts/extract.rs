//! Moves a stretch into a function, and leaves a call in its first block.

use rustc_hash::FxHashMap;

use super::crossing::{Crossing, defined};
use super::is_collective;
use super::stretch::Stretch;
use crate::ir::*;

struct Copier<'a> {
    source: &'a Function,
    part: Function,
    values: FxHashMap<Value, Value>,
}

impl Copier<'_> {
    fn value(&mut self, value: Value) -> Value {
        match (self.source[value].op, self.source[value].ty) {
            (Op::Const(bits), Type::Scalar(scalar)) => self.part.constant(scalar, bits),
            (Op::Global(id), ty) => self.part.global(id, ty),
            _ => self.values.get(&value).copied().unwrap_or(Value::ABSENT),
        }
    }

    fn param_like(&mut self, block: BlockId, model: Value) -> Value {
        self.part.add_param(block, self.source[model].ty, self.source[model].origin)
    }

    fn stand_for(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
        self.part.names.extend(self.source.names.get(&old).map(|it| (new, it.clone())));
        self.part.spare_names.extend(self.source.spare_names.get(&old).map(|it| (new, it.clone())));
    }

    fn params(&mut self, block: BlockId, old: &[Value]) {
        for &value in old {
            let param = self.param_like(block, value);
            self.stand_for(value, param);
        }
    }

    fn insts(&mut self, block: BlockId, old: &[Value]) {
        for &value in old {
            let args = self.source[value].args.iter().map(|&it| self.value(it)).collect();
            let copy = self.part.add_value(Inst { args, ..self.source[value].clone() });
            self.part[block].insts.push(copy);
            self.stand_for(value, copy);
        }
    }

    /// It takes the first block's parameters and what goes in. Gives the block that stands for each
    /// exit, which has that one's parameters and no terminator yet.
    fn copy(&mut self, stretch: &Stretch, crossing: &Crossing) -> Vec<BlockId> {
        let source = self.source;
        let blocks: FxHashMap<_, _> = stretch
            .blocks
            .iter()
            .chain(&stretch.exits)
            .map(|&it| (it, self.part.add_block()))
            .collect();
        let first = stretch.blocks[0];
        let args = source[first].params.iter().map(|&it| self.param_like(BlockId::ENTRY, it));
        self.part[BlockId::ENTRY].terminator =
            Terminator::Jump(Edge { args: args.collect(), target: blocks[&first] });
        self.params(BlockId::ENTRY, &crossing.inward.passed);
        self.insts(BlockId::ENTRY, &crossing.inward.repeated);
        for &old in &stretch.blocks {
            let new = blocks[&old];
            self.params(new, &source[old].params);
            self.insts(new, &source[old].insts);
            let mut terminator = source[old].terminator.clone();
            terminator.map_values(|it| self.value(it));
            terminator.edges_mut().for_each(|edge| edge.target = blocks[&edge.target]);
            (self.part[new].terminator, self.part[new].origin) = (terminator, source[old].origin);
        }
        for exit in &stretch.exits {
            source[*exit].params.iter().for_each(|&it| _ = self.param_like(blocks[exit], it));
        }
        stretch.exits.iter().map(|exit| blocks[exit]).collect()
    }
}

fn append(function: &mut Function, block: BlockId, op: Op, ty: Type, args: &[Value]) -> Value {
    let value = function.add_value(Inst::new(op, ty, args, Origin::NONE));
    function[block].insts.push(value);
    value
}

/// The new function. Its result has the exits' parameters, then what comes out, and then, if there
/// are two exits, whether it took the second.
fn build(
    module: &mut Module,
    source: &Function,
    stretch: &Stretch,
    crossing: &Crossing,
) -> Function {
    let name = module.names.claim(&format!("{}_part", source.name));
    let mut copier = Copier { source, part: Function::new(name), values: FxHashMap::default() };
    let exits = copier.copy(stretch, crossing);
    let outward: Vec<_> = crossing.outward.passed.iter().map(|&it| copier.value(it)).collect();
    let mut part = copier.part;
    part.comment = format!("A part of {}, which is too long to compile quickly.", source.name);
    part.keeps_blocks_in_place = source.keeps_blocks_in_place;

    let params = exits.iter().flat_map(|&exit| &part[exit].params);
    let results: Vec<_> = params.chain(&outward).copied().collect();
    let member = |(at, &it): (usize, &Value)| Member::new(format!("value{at}"), part[it].ty);
    let mut members: Vec<_> = results.iter().enumerate().map(member).collect();
    members.extend((exits.len() > 1).then(|| Member::new("has_left", Type::BOOL)));
    part.result = (!members.is_empty()).then(|| module.declare_struct("PartResult", members));
    let homes: FxHashMap<_, _> = part
        .block_ids()
        .flat_map(|block| defined(&part, block).map(move |it| (it, block)))
        .collect();
    let dominators = part.dominators();
    for (position, &exit) in exits.iter().enumerate() {
        // Nothing after an exit reads what is not computed on every way to it.
        let known_or_zero = |&value: &Value| match dominators.dominates(homes[&value], exit) {
            true => value,
            false => {
                let ty = part[value].ty;
                Builder::new(module, &mut part, exit).zero(ty)
            }
        };
        let mut values: Vec<_> = results.iter().map(known_or_zero).collect();
        values.extend((exits.len() > 1).then(|| part.constant(Scalar::Bool, position as u64)));
        let result = part.result.map(|ty| append(&mut part, exit, Op::Compose, ty, &values));
        part[exit].terminator = Terminator::Return(result.unwrap_or(Value::ABSENT));
    }
    part
}

pub fn part(module: &mut Module, function: &mut Function, stretch: &Stretch, crossing: &Crossing) {
    crossing
        .variables
        .iter()
        .for_each(|id| module.globals[id.index()].space = AddressSpace::Private);
    let part = build(module, function, stretch, crossing);
    let result = part.result.unwrap_or(Type::Void);
    let is_collective = part.insts().any(|it| is_collective(module, it));
    let id = module.add_function(part);
    let callee = module.callee_for(id, if is_collective { Effect::Barrier } else { Effect::Write });

    // The old parameters may be needed later, with the values that they had on leaving.
    let (first, old) = (stretch.blocks[0], std::mem::take(&mut function[stretch.blocks[0]]));
    let mut args: Vec<_> = (old.params.iter())
        .map(|&it| function.add_param(first, function[it].ty, function[it].origin))
        .collect();
    args.extend(&crossing.inward.passed);
    let call = append(function, first, Op::Call(callee), result, &args);
    let mut members = (0..).map(Op::Member);
    let mut edges = Vec::new();
    for &target in &stretch.exits {
        let types: Vec<_> = function[target].params.iter().map(|&it| function[it].ty).collect();
        let args = types.into_iter().zip(&mut members);
        let args = args.map(|(ty, member)| append(function, first, member, ty, &[call])).collect();
        edges.push(Edge { target, args });
    }
    for (&value, member) in crossing.outward.passed.iter().zip(&mut members) {
        function[value] = Inst::new(member, function[value].ty, &[call], function[value].origin);
    }
    function[first].insts.extend(crossing.outward.passed.iter().chain(&crossing.outward.repeated));
    function[first].terminator = match (edges.pop(), edges.pop(), members.next()) {
        (Some(then), Some(otherwise), Some(has_left)) => {
            let condition = append(function, first, has_left, Type::BOOL, &[call]);
            Terminator::Branch { condition, then, otherwise }
        }
        (only, ..) => only.map_or(Terminator::Unreachable, Terminator::Jump),
    };
}
