//! Moves a stretch into a function, and leaves a call in its first block.

use rustc_hash::FxHashMap;

use super::crossing::Crossing;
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

    /// It takes the first block's parameters and what goes in. It gives the exit's, and what comes out.
    fn copy(&mut self, stretch: &Stretch, crossing: &Crossing) -> (BlockId, Vec<Value>) {
        let source = self.source;
        let mut blocks: FxHashMap<_, _> =
            stretch.blocks.iter().map(|&it| (it, self.part.add_block())).collect();
        let (first, last) = (stretch.blocks[0], self.part.add_block());
        blocks.insert(stretch.exit, last);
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
        let mut results: Vec<_> =
            source[stretch.exit].params.iter().map(|&it| self.param_like(last, it)).collect();
        results.extend(crossing.outward.passed.iter().map(|&it| self.value(it)));
        (last, results)
    }
}

fn append(function: &mut Function, block: BlockId, op: Op, ty: Type, args: &[Value]) -> Value {
    let value = function.add_value(Inst::new(op, ty, args, Origin::NONE));
    function[block].insts.push(value);
    value
}

/// The new function, whose result is a struct unless it gives nothing.
fn build(
    module: &mut Module,
    source: &Function,
    stretch: &Stretch,
    crossing: &Crossing,
) -> Function {
    let name = module.names.claim(&format!("{}_part", source.name));
    let mut copier = Copier { source, part: Function::new(name), values: FxHashMap::default() };
    let (last, results) = copier.copy(stretch, crossing);
    let mut part = copier.part;
    part.comment = format!("A part of {}, which is too long to compile quickly.", source.name);
    part.keeps_blocks_in_place = source.keeps_blocks_in_place;
    let mut result = Value::ABSENT;
    if !results.is_empty() {
        let member = |(at, &it): (usize, &Value)| Member::new(format!("value{at}"), part[it].ty);
        let ty =
            module.declare_struct("PartResult", results.iter().enumerate().map(member).collect());
        (result, part.result) = (append(&mut part, last, Op::Compose, ty, &results), Some(ty));
    }
    part[last].terminator = Terminator::Return(result);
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
    let exit_types: Vec<_> =
        function[stretch.exit].params.iter().map(|&it| function[it].ty).collect();
    let args: Args = ((0..).zip(&exit_types))
        .map(|(at, &ty)| append(function, first, Op::Member(at), ty, &[call]))
        .collect();
    for (at, &value) in (exit_types.len() as u32..).zip(&crossing.outward.passed) {
        function[value] =
            Inst::new(Op::Member(at), function[value].ty, &[call], function[value].origin);
    }
    function[first].insts.extend(crossing.outward.passed.iter().chain(&crossing.outward.repeated));
    function[first].terminator = Terminator::Jump(Edge { target: stretch.exit, args });
}
