//! Keeps a discarded pixel running for as long as its quad needs it, and tells helper lanes apart.
//!
//! naga's `discard` ends the invocation, which spoils the derivatives of its neighbours. Where one
//! may follow, the discard only sets a flag; later writes test it, and each return discards.
//!
//! Needs: the stage set; buffers and textures lowered, but local variables not yet.

use rustc_hash::FxHashMap;

use crate::dxil::{DxOp, Family, Stage};
use crate::finding::{Code, Site};
use crate::ir::*;
use crate::profile::Dialect;
use crate::wgsl::Context;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    if module[Module::ENTRY].holds(&[Kind::Discard], |inst| inst.op == Op::Discard) {
        let needs_quad = QuadUse::of(module, cx);
        module.with_function(Module::ENTRY, |module, function| {
            let deferred = discards_before_quad_use(module, function, &needs_quad);
            if !deferred.is_empty() {
                cx.discard_flag = Some(defer(module, function, &deferred));
            }
        });
    }
    if !module.may_hold(Kind::Dx(DxOp::IsHelperLane.family())) {
        return;
    }
    module.rewrite_if(
        |inst| inst.op == Op::Dx(DxOp::IsHelperLane) && inst.ty == Type::BOOL,
        |b, _| Some(is_helper_lane(b, cx)),
    );
}

pub fn is_helper_lane(b: &mut Builder<'_>, cx: &mut Context<'_>) -> Value {
    if cx.entry.stage != Stage::Pixel {
        return b.bool(false);
    }
    let message = "helper lanes are recognised by their empty coverage";
    cx.findings.report(Code::AssumedHelperLanes, Site::Module, message);
    let coverage = BuiltInValue::SampleMask.read(b, cx);
    let is_uncovered = b.math_with(Math::IEq, coverage, 0);
    let Some(flag) = cx.discard_flag else { return is_uncovered };
    let is_discarded = read_flag(b, flag);
    b.math(Math::Or, &[is_uncovered, is_discarded])
}

fn read_flag(b: &mut Builder<'_>, flag: VariableId) -> Value {
    let cell = b.u32(0);
    b.emit(Op::VariableLoad(flag), Type::BOOL, &[cell])
}

/// Tells which instructions a discarded pixel still takes part in.
struct QuadUse {
    counts_waves: bool,
    /// Indexed by function.
    functions: Vec<bool>,
}

impl QuadUse {
    fn of(module: &Module, cx: &Context<'_>) -> Self {
        // A browser's `discard` may leave the lane in its wave, so the flag must mask it there.
        let counts_waves =
            cx.entry.waves_include_helper_lanes || cx.options.dialect() == Dialect::Standard;
        let mut known = Self { counts_waves, functions: Vec::new() };
        // A function is added after those that it calls.
        for function in &module.functions {
            let uses_quad = function.insts().any(|inst| known.by(module, inst));
            known.functions.push(uses_quad);
        }
        known
    }

    fn by(&self, module: &Module, inst: &Inst) -> bool {
        match inst.op {
            Op::Dx(op) if op.family() == Family::Wave && !self.counts_waves => false,
            Op::Call(id) if let CalleeBody::Function(called) = module[id].body => {
                self.functions.get(called.index()) == Some(&true)
            }
            op => module.effect(op) == Effect::Convergent,
        }
    }
}

/// Marks every block that `next` leads to from `pending`, and those of `pending` too.
fn flood<I: IntoIterator<Item = BlockId>>(
    function: &Function,
    mut pending: Vec<BlockId>,
    next: impl Fn(BlockId) -> I,
) -> Vec<bool> {
    let mut is_reached = vec![false; function.blocks.len()];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block.index()], true) {
            pending.extend(next(block));
        }
    }
    is_reached
}

fn successors(function: &Function, block: BlockId) -> impl Iterator<Item = BlockId> {
    function[block].terminator.edges().map(|edge| edge.target)
}

fn discards_before_quad_use(
    module: &Module,
    function: &Function,
    quad_use: &QuadUse,
) -> FxHashMap<Value, BlockId> {
    let uses_quad = |&value: &Value| quad_use.by(module, &function[value]);
    let users = function.block_ids().filter(|&block| function[block].insts.iter().any(uses_quad));
    let predecessors = function.predecessors();
    let leads_to_use =
        flood(function, users.collect(), |block| predecessors[block.index()].iter().copied());
    let mut found = FxHashMap::default();
    for block in function.block_ids() {
        let mut is_followed = successors(function, block).any(|next| leads_to_use[next.index()]);
        for value in function[block].insts.iter().rev() {
            is_followed |= uses_quad(value);
            if is_followed && function[*value].op == Op::Discard {
                found.insert(*value, block);
            }
        }
    }
    found
}

fn defer(
    module: &mut Module,
    function: &mut Function,
    deferred: &FxHashMap<Value, BlockId>,
) -> VariableId {
    let mut origins: Vec<_> = deferred.keys().copied().collect();
    origins.sort_unstable();
    let origin = origins
        .iter()
        .fold(Origin::NONE, |all, &discard| module.origins.join(all, function[discard].origin));
    let flag = module.add_variable(Variable {
        name: "discarded".to_owned(),
        kind: VariableKind::Local,
        cell: Scalar::Bool,
        cells: 1,
        initializer: Some(vec![0]),
        origin,
    });
    let after = deferred.values().flat_map(|&block| successors(function, block)).collect();
    let may_start_discarded = flood(function, after, |block| successors(function, block));
    let mut replacements = Replacements::default();
    for block in function.block_ids() {
        let Block { insts, terminator, origin: last, .. } = function[block].clone();
        function[block].insts.clear();
        let mut b = Builder::new(module, function, block);
        let mut may_be_discarded = may_start_discarded[block.index()];
        for value in insts {
            b.origin = b[value].origin;
            if deferred.contains_key(&value) {
                set_flag(&mut b, flag, value);
                may_be_discarded = true;
            } else if may_be_discarded && writes_resource(&b, value) {
                guard_write(&mut b, flag, value, &mut replacements);
            } else {
                b.function[b.block].insts.push(value);
            }
        }
        if may_be_discarded && matches!(terminator, Terminator::Return(_)) {
            b.origin = origin;
            let is_discarded = read_flag(&mut b, flag);
            b.emit(Op::Discard, Type::Void, &[is_discarded]);
        }
        b.origin = last;
        b.terminate(terminator);
    }
    replacements.apply(function);
    flag
}

fn set_flag(b: &mut Builder<'_>, flag: VariableId, discard: Value) {
    let is_discarded = match b[discard].arg(0) {
        Value::ABSENT => b.bool(true),
        condition => {
            let earlier = read_flag(b, flag);
            b.math(Math::Or, &[earlier, condition])
        }
    };
    let cell = b.u32(0);
    b.emit(Op::VariableStore(flag), Type::Void, &[cell, is_discarded]);
}

fn writes_resource(b: &Builder<'_>, value: Value) -> bool {
    match b[value].op {
        Op::Store => {
            let mut place = b[value].arg(0);
            while matches!(b[place].op, Op::Member(_) | Op::Index) {
                place = b[place].arg(0);
            }
            matches!(b[place].op, Op::Global(id) if b.module[id].slot.is_some())
        }
        op @ Op::Call(id) => {
            b.module[id].effect == Effect::Write
                && !b.module.built_in_of(op).is_some_and(|it| it.is(Property::Private))
        }
        _ => false,
    }
}

/// Places `write` so that a discarded pixel skips it, and gets a zero for its result.
fn guard_write(
    b: &mut Builder<'_>,
    flag: VariableId,
    write: Value,
    replacements: &mut Replacements,
) {
    let is_discarded = read_flag(b, flag);
    let condition = b.math(Math::Not, &[is_discarded]);
    let inst = b[write].clone();
    if inst.op == Op::Store {
        let only_if = match inst.arg(2) {
            Value::ABSENT => condition,
            own => b.math(Math::And, &[condition, own]),
        };
        b.store(inst.arg(0), inst.arg(1), only_if);
        return;
    }
    let [guarded, rest] = [(); 2].map(|()| b.function.add_block());
    let has_result = inst.ty != Type::Void;
    let to_rest = |result| Edge {
        target: rest,
        args: if has_result { Args::from_slice(&[result]) } else { Args::new() },
    };
    let then = Edge { target: guarded, args: Args::new() };
    let otherwise = to_rest(b.zero(inst.ty));
    b.terminate(Terminator::Branch { condition, then, otherwise });
    b.block = guarded;
    let result = b.emit(inst.op, inst.ty, &inst.args);
    b.terminate(Terminator::Jump(to_rest(result)));
    b.block = rest;
    if has_result {
        replacements.set(write, b.function.add_param(rest, inst.ty, inst.origin));
    }
}
