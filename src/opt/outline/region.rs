//! Finds the copies of inlined functions, and spells each in a form that equal ones share.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::dxil::debug::{CallIndex, Spot};
use crate::dxil::{Family, ResourceClass};
use crate::ir::*;

/// It also bounds the recursion here.
const MAX_NODES: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand {
    /// An earlier one of [`Region::nodes`].
    Node(usize),
    /// The next of [`Region::leaves`].
    Leaf(Type),
}

#[derive(PartialEq, Eq, Hash)]
pub struct Step {
    op: Op,
    ty: Type,
    is_precise: bool,
    operands: SmallVec<[Operand; 4]>,
}

pub struct Region {
    pub function: FunctionId,
    pub call: CallIndex,
    /// Operands come first, and the result last.
    pub nodes: Vec<Value>,
    /// Each use of a value from outside: the node, the operand's position, and the value.
    pub leaves: Vec<(usize, usize, Value)>,
    /// How many of the nodes compute something.
    pub work: usize,
}

pub struct Finder<'a> {
    module: &'a Module,
    id: FunctionId,
    function: &'a Function,
    parameters: &'a FxHashSet<GlobalId>,
    uses: Vec<u32>,
    /// The call of interest that a value belongs to, and where in the source.
    owners: FxHashMap<Value, (CallIndex, (CallIndex, Spot))>,
}

/// It only picks, gathers or leads to other values.
pub fn is_path(op: Op) -> bool {
    matches!(
        op,
        Op::Swizzle(_)
            | Op::Compose
            | Op::Member(_)
            | Op::Index
            | Op::AddressOf
            | Op::Handle(_)
            | Op::NonUniform
            | Op::Contents
    )
}

/// Whether it names memory that can change, and so is no value.
pub fn is_place(module: &Module, function: &Function, mut value: Value) -> bool {
    while matches!(function[value].op, Op::Member(_) | Op::Index) {
        value = function[value].arg(0);
    }
    match (function[value].op, function[function[value].arg(0)].op) {
        (Op::Global(id), _) => module[id].space.is_mutable(),
        (Op::Contents, Op::Handle(id)) => module[id].class == ResourceClass::Uav,
        (op, _) => op == Op::Contents,
    }
}

impl<'a> Finder<'a> {
    pub fn new(
        module: &'a Module,
        id: FunctionId,
        parameters: &'a FxHashSet<GlobalId>,
        owner: &dyn Fn(CallIndex) -> Option<CallIndex>,
    ) -> Self {
        let (function, mut owners) = (&module[id], FxHashMap::default());
        for &value in function.blocks.iter().flat_map(|block| &block.insts) {
            let inst = &function[value];
            let place =
                module.origins.main(inst.origin).and_then(|it| module.inlined.places.get(&it));
            let own = place.and_then(|&place| Some((owner(place.0)?, place)));
            // The vector of a function's results is gathered where its caller first needs it.
            let of_parts = || {
                let first: (CallIndex, _) = *owners.get(&inst.arg(0))?;
                let is_alike = |arg| owners.get(arg).is_some_and(|it: &(_, _)| it.0 == first.0);
                (inst.op == Op::Compose && inst.args.len() > 1 && inst.args.iter().all(is_alike))
                    .then_some(first)
            };
            if let Some(found) = own.or_else(of_parts) {
                owners.insert(value, found);
            }
        }
        Self { module, id, function, parameters, uses: function.use_counts(), owners }
    }

    /// None has its result among `kept`.
    pub fn regions(&self, kept: &FxHashSet<Value>) -> Vec<(Vec<Step>, Region)> {
        let spots_of = |values: &mut dyn Iterator<Item = Value>| {
            let mut spots: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
            for value in values.filter(|&it| !is_path(self.function[it].op)) {
                if let Some(&(call, spot)) = self.owners.get(&value) {
                    spots.entry(call).or_default().insert(spot);
                }
            }
            spots
        };
        let all = spots_of(&mut self.owners.keys().copied());
        let writes =
            self.owners.iter().filter(|it| self.module.changes_memory(&self.function[*it.0]));
        let writers: FxHashSet<_> = writes.map(|(_, owner)| owner.0).collect();
        let mut found = Vec::new();
        for block in &self.function.blocks {
            // No copy reaches across a write.
            let changes_memory = |&it: &Value| self.module.changes_memory(&self.function[it]);
            let mut stretches = FxHashMap::default();
            for (stretch, values) in block.insts.split(changes_memory).enumerate() {
                stretches.extend(values.iter().map(|&value| (value, stretch)));
            }
            let mut taken = FxHashSet::default();
            for &root in block.insts.iter().rev() {
                let Some(&(call, _)) = self.owners.get(&root).filter(|it| !writers.contains(&it.0))
                else {
                    continue;
                };
                if taken.contains(&root)
                    || kept.contains(&root)
                    || !stretches.contains_key(&root)
                    || !self.can_move(root)
                {
                    continue;
                }
                let inside = self.grow(root, call, &stretches);
                taken.extend(inside.iter().copied());
                // A mere part of the function must not get its name.
                let covered =
                    spots_of(&mut inside.iter().copied()).get(&call).map_or(0, |it| it.len());
                if covered > 0 && 4 * covered >= 3 * all[&call].len() {
                    found.extend(self.spell(root, call, inside));
                }
            }
        }
        found.reverse();
        found
    }

    fn can_move(&self, value: Value) -> bool {
        let inst = &self.function[value];
        match inst.op {
            Op::Math(_) | Op::Select | Op::Load | Op::Call(_) => inst.ty != Type::Void,
            Op::ConstantLoad | Op::BufferLoad | Op::BufferSize => true,
            Op::Dx(op) => {
                use Family::*;
                matches!(op.family(), Arithmetic | Resource | Sampling | Derivative | Wave | Quad)
            }
            op => is_path(op),
        }
    }

    /// The values of the call that nothing but `root` needs.
    fn grow(
        &self,
        root: Value,
        call: CallIndex,
        stretches: &FxHashMap<Value, usize>,
    ) -> FxHashSet<Value> {
        let (mut inside, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
        let mut uses = FxHashMap::default();
        while let Some(user) = pending.pop() {
            for &arg in self.function[user].args.iter() {
                let op = self.function[arg].op;
                let count = uses.entry(arg).and_modify(|it| *it += 1).or_insert(1);
                let is_near = stretches.get(&arg).is_some_and(|stretch| {
                    self.module.effect(op) == Effect::Pure || *stretch == stretches[&root]
                });
                let is_owned = is_path(op) || self.owners.get(&arg).is_some_and(|it| it.0 == call);
                if *count == self.uses[arg.index()] && is_near && is_owned && self.can_move(arg) {
                    inside.insert(arg);
                    pending.push(arg);
                }
            }
        }
        inside
    }

    fn spell(
        &self,
        root: Value,
        call: CallIndex,
        inside: FxHashSet<Value>,
    ) -> Option<(Vec<Step>, Region)> {
        let is_number = matches!(self.function[root].ty, Type::Scalar(_) | Type::Vector(..));
        (is_number && !is_place(self.module, self.function, root) && inside.len() <= MAX_NODES)
            .then_some(())?;
        let work = inside.iter().filter(|&&it| !is_path(self.function[it].op)).count();
        let region =
            Region { function: self.id, call, nodes: Vec::new(), leaves: Vec::new(), work };
        let (digests, places, steps) = Default::default();
        let mut speller = Speller {
            module: self.module,
            function: self.function,
            parameters: self.parameters,
            inside,
            digests,
            places,
            steps,
            region,
        };
        speller.node(root, 0)?;
        Some((speller.steps, speller.region))
    }
}

struct Speller<'a> {
    module: &'a Module,
    function: &'a Function,
    parameters: &'a FxHashSet<GlobalId>,
    inside: FxHashSet<Value>,
    /// `None` for what only passes on values from outside.
    digests: FxHashMap<Value, Option<u64>>,
    places: FxHashMap<Value, usize>,
    steps: Vec<Step>,
    region: Region,
}

impl Speller<'_> {
    /// A summary of a value's shape, whatever the order of operands.
    fn digest(&mut self, value: Value) -> Option<u64> {
        self.inside.contains(&value).then_some(())?;
        if let Some(&known) = self.digests.get(&value) {
            return known;
        }
        let inst = &self.function[value];
        let below = inst.args.iter().filter_map(|&arg| self.digest(arg)).reduce(u64::wrapping_add);
        let digest = (below.is_some() || !is_path(inst.op))
            .then(|| FxBuildHasher.hash_one((inst.op, inst.ty.with_sign(false), below)));
        *self.digests.entry(value).or_insert(digest)
    }

    /// Whether the function must have the operand itself, since no parameter could pass it.
    fn is_fixed(&self, user: &Inst, position: usize) -> bool {
        let inst = &self.function[user.arg(position)];
        let is_constant = |&it: &Value| self.function.const_bits(it).is_some();
        let is_literal = matches!(inst.op, Op::Const(_))
            || inst.op == Op::Compose && inst.args.iter().all(is_constant);
        let is_built_in = match user.op {
            Op::Call(id) => {
                !matches!(self.module[id].body, CalleeBody::Helper(_) | CalleeBody::Function(_))
            }
            _ => user.is_dx(),
        };
        let is_place = is_place(self.module, self.function, user.arg(position))
            || position == 0 && user.op == Op::AddressOf;
        match inst.ty {
            Type::Void | Type::Handle | Type::Declared(_) => true,
            // Such as a texel offset.
            ty => {
                is_place
                    || inst.op == Op::NonUniform
                    || is_literal && (ty.is_integer() && is_built_in || is_path(user.op))
            }
        }
    }

    fn node(&mut self, value: Value, depth: usize) -> Option<usize> {
        if let Some(&known) = self.places.get(&value) {
            return Some(known);
        }
        let inst = &self.function[value];
        let is_own = |id: GlobalId| {
            self.module[id].space == AddressSpace::Function || self.parameters.contains(&id)
        };
        let can_copy = match inst.op {
            Op::Global(id) => !is_own(id),
            op => op.is_floating() || is_path(op) || self.inside.contains(&value),
        };
        (can_copy && depth < MAX_NODES).then_some(())?;
        let mut order: SmallVec<[usize; 4]> = (0..inst.args.len()).collect();
        let is_number = |&arg: &Value| self.function[arg].ty.scalar().is_some();
        if matches!(inst.op, Op::Math(math) if math.is_commutative() && math.arity() == 2)
            && inst.args.iter().all(is_number)
        {
            order.sort_by_cached_key(|&at| {
                let arg = &self.function[inst.arg(at)];
                (self.digest(inst.arg(at)), arg.ty.lanes(), arg.op.may_be_constant())
            });
        }
        let (mut operands, mut leaves) = (SmallVec::new(), SmallVec::<[_; 4]>::new());
        for at in order {
            let arg = inst.arg(at);
            operands.push(if self.digest(arg).is_some() || self.is_fixed(inst, at) {
                Operand::Node(self.node(arg, depth + 1)?)
            } else {
                leaves.push((at, arg));
                Operand::Leaf(self.function[arg].ty.with_sign(false))
            });
        }
        let place = self.steps.len();
        let ty = inst.ty.with_sign(false);
        self.steps.push(Step { op: inst.op, ty, is_precise: inst.is_precise, operands });
        self.region.nodes.push(value);
        self.region.leaves.extend(leaves.into_iter().map(|(at, arg)| (place, at, arg)));
        self.places.insert(value, place);
        Some(place)
    }
}
