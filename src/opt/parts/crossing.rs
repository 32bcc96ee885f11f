//! The values that go into a stretch and come out of it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::stretch::Stretch;
use crate::ir::*;
use crate::opt::outline::{is_path, is_place};

/// Well within WGSL's limits on parameters and members.
const MAX_PASSED: usize = 200;

/// Values that are needed on the other side.
#[derive(Default)]
pub struct Carried {
    pub passed: Vec<Value>,
    /// Places and literals, which are spelled again. Each comes after its operands.
    pub repeated: Vec<Value>,
    seen: FxHashSet<Value>,
}

pub struct Crossing {
    pub inward: Carried,
    pub outward: Carried,
    /// The function's own variables that the stretch uses.
    pub variables: Vec<GlobalId>,
}

pub fn defined(function: &Function, block: BlockId) -> impl Iterator<Item = Value> {
    function[block].params.iter().chain(&function[block].insts).copied()
}

fn used(function: &Function, block: BlockId) -> impl Iterator<Item = Value> {
    let Block { insts, terminator, .. } = &function[block];
    let operands = insts.iter().flat_map(|&it| function[it].args.iter());
    let passed = terminator.edges().flat_map(|edge| edge.args.iter());
    operands.chain(passed).copied().chain([terminator.operand()])
}

/// The values of any stretch that are used outside it.
pub fn escaping(function: &Function, stretches: &[Stretch]) -> FxHashSet<Value> {
    let stretch_of: FxHashMap<_, _> = (stretches.iter().enumerate())
        .flat_map(|(at, stretch)| stretch.blocks.iter().map(move |&block| (block, at)))
        .collect();
    let home: FxHashMap<_, _> = (stretch_of.iter())
        .flat_map(|(&block, at)| defined(function, block).map(move |value| (value, at)))
        .collect();
    let foreign = |block| {
        let (here, home) = (stretch_of.get(&block), &home);
        used(function, block).filter(move |it| home.get(it).is_some_and(|&at| Some(at) != here))
    };
    function.block_ids().flat_map(foreign).collect()
}

impl Carried {
    /// `None` where it can be neither passed nor repeated. The nesting of types bounds the depth.
    fn add(
        &mut self,
        (module, function): (&Module, &Function),
        value: Value,
        is_far: &impl Fn(Value) -> bool,
    ) -> Option<()> {
        let inst = &function[value];
        if inst.op.is_floating() || !is_far(value) || !self.seen.insert(value) {
            return Some(());
        }
        let is_literal =
            inst.op == Op::Compose && inst.args.iter().all(|&it| function.const_bits(it).is_some());
        let is_number = matches!(inst.ty, Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. });
        let is_own_struct = matches!(inst.ty, Type::Declared(id)
            if matches!(module[id], TypeDecl::Struct { is_predeclared: false, .. }));
        if is_literal
            || inst.op == Op::AddressOf
            || is_path(inst.op) && (!is_number || is_place(module, function, value))
        {
            inst.args.iter().try_for_each(|&it| self.add((module, function), it, is_far))?;
            self.repeated.push(value);
        } else {
            (is_number || is_own_struct).then_some(())?;
            self.passed.push(value);
        }
        Some(())
    }
}

impl Crossing {
    /// `None` where the stretch cannot be a function.
    pub fn of(
        module: &Module,
        function: &Function,
        stretch: &Stretch,
        escaping: &FxHashSet<Value>,
    ) -> Option<Self> {
        let own = || stretch.blocks.iter().flat_map(|&it| defined(function, it));
        let needed = || stretch.blocks.iter().flat_map(|&it| used(function, it));
        let inside: FxHashSet<_> = own().collect();
        let (mut inward, mut outward) = (Carried::default(), Carried::default());
        for value in needed() {
            inward.add((module, function), value, &|it| !inside.contains(&it))?;
        }
        for value in own().filter(|it| escaping.contains(it)) {
            outward.add((module, function), value, &|it| inside.contains(&it))?;
        }
        let roots = inward.repeated.iter().map(|&it| function[it].arg(0));
        let variables: Vec<_> = (needed().chain(roots))
            .filter_map(|value| match function[value].op {
                Op::Global(id) if module[id].space == AddressSpace::Function => Some(id),
                _ => None,
            })
            .collect();
        // Only an entry point runs once, so that a private variable is as good as its own.
        let can_share = |&id: &GlobalId| {
            function.entry.is_some()
                && match module[id].ty {
                    Type::Declared(ty) => matches!(module[ty], TypeDecl::Array { .. }),
                    ty => ty.scalar().is_some(),
                }
        };
        let first = &function[stretch.blocks[0]].params;
        let last = || stretch.exits.iter().flat_map(|&it| &function[it].params);
        let fits = first.len() + inward.passed.len() <= MAX_PASSED
            && last().count() + outward.passed.len() <= MAX_PASSED
            && first.iter().chain(last()).all(|&it| function[it].ty.scalar().is_some());
        (fits && variables.iter().all(can_share)).then_some(Self { inward, outward, variables })
    }
}
