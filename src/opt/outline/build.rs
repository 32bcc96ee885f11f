//! Builds one function from equal copies, and puts a call in the place of each.

use rustc_hash::{FxHashMap, FxHashSet};

use super::region::{Region, is_path};
use crate::ir::*;

const MIN_WORK: usize = 3;
const MAX_PARAMS: usize = 8;
/// How deep an expression of constants and globals is compared.
const MAX_CLOSED_DEPTH: u32 = 6;

/// One value of each copy.
type Column = Vec<Value>;

struct Outliner<'a> {
    module: &'a Module,
    copies: &'a [Region],
    parameters: &'a FxHashSet<GlobalId>,
    /// The function that holds the first copy, which is the model.
    source: &'a Function,
    body: Function,
    /// By the model's value.
    copied: FxHashMap<Value, Value>,
    resolved: FxHashMap<Column, Value>,
    /// How many different leaves are picked from each vector or are that vector.
    picks: FxHashMap<Column, usize>,
    /// What each copy passes for each parameter.
    arguments: Vec<Column>,
}

/// Whether it was worth it.
pub fn function(module: &mut Module, copies: &[Region], parameters: &FxHashSet<GlobalId>) -> bool {
    let (model, body) = (&copies[0], Function::new(String::new()));
    let (copied, resolved, picks, arguments) = Default::default();
    let source = &module[model.function];
    let mut outliner =
        Outliner { module, copies, parameters, source, body, copied, resolved, picks, arguments };
    outliner.fill();
    let (params, saved) = (outliner.arguments.len(), (copies.len() - 1) * model.work);
    if model.work < MIN_WORK || params > MAX_PARAMS || 2 * saved <= copies.len() * params + 4 {
        return false;
    }
    outliner.copy_labels();
    outliner.sort_params();
    let Outliner { mut body, copied, arguments, .. } = outliner;
    for (at, node) in model.nodes.iter().enumerate() {
        let value = copied[node];
        for copy in copies.iter().filter(|_| !body[value].op.is_floating()).collect::<Vec<_>>() {
            let origin = module[copy.function][copy.nodes[at]].origin;
            body[value].origin = module.origins.join(body[value].origin, origin);
        }
    }
    let effects: Vec<_> = body.insts().map(|inst| module.effect(inst.op)).collect();
    let effect = [Effect::Convergent, Effect::Read].into_iter().find(|it| effects.contains(it));
    body.name = name_for(module, model);
    body.comment = format!("Inlined {} times in the DXIL.", copies.len());
    let id = module.add_function(body);
    let callee = module.callee_for(id, effect.unwrap_or(Effect::Pure));
    for (at, copy) in copies.iter().enumerate() {
        if let Some(&root) = copy.nodes.last() {
            let inst = &mut module.functions[copy.function.index()][root];
            let args: Args = arguments.iter().map(|column| column[at]).collect();
            *inst = Inst::new(Op::Call(callee), inst.ty, &args, inst.origin);
        }
    }
    true
}

/// A parameter of the entry point has told its name to the interface, and must keep it.
fn name_for(module: &mut Module, model: &Region) -> String {
    let name = module.inlined.get(model.call).name().to_owned();
    let is_taken = module.functions.iter().flat_map(|it| it.names.values()).any(|it| *it == name);
    module.names.claim(&if is_taken { format!("{name} of") } else { name })
}

impl Outliner<'_> {
    fn insts(&self, column: &[Value]) -> impl Iterator<Item = &Inst> + Clone {
        self.copies
            .iter()
            .zip(column.to_vec())
            .map(|(copy, value)| &self.module[copy.function][value])
    }

    fn operands(&self, column: &[Value], position: usize) -> Column {
        self.insts(column).map(|inst| inst.arg(position)).collect()
    }

    fn fill(&mut self) {
        let model = &self.copies[0];
        let column =
            |at: usize| -> Column { self.copies.iter().map(|it| it.leaves[at].2).collect() };
        let columns: Vec<_> = (0..model.leaves.len()).map(column).collect();
        let mut distinct = columns.clone();
        distinct.sort_unstable();
        distinct.dedup();
        for column in distinct {
            *self.picks.entry(self.picked_from(&column).unwrap_or(column)).or_default() += 1;
        }
        let mut leaves = FxHashMap::default();
        for (&(node, position, _), column) in model.leaves.iter().zip(columns) {
            leaves.insert((model.nodes[node], position), self.resolve(column));
        }
        // The source's order reads best. What lies outside the block is only a path, and goes first.
        let root = model.nodes.last().copied().unwrap_or(Value::ABSENT);
        let block = self.source.blocks.iter().find(|block| block.insts.contains(&root));
        let order: FxHashMap<_, _> = block.iter().flat_map(|it| &it.insts).zip(0..).collect();
        let mut nodes = model.nodes.clone();
        nodes.sort_by_key(|node| order.get(node).copied().unwrap_or(-1));
        for node in nodes {
            let operand = |(position, arg)| match leaves.get(&(node, position)) {
                Some(&leaf) => leaf,
                None => self.copied[arg],
            };
            let args: Args = self.source[node].args.iter().enumerate().map(operand).collect();
            let value = self.copy(node, &args);
            self.copied.insert(node, value);
        }
        let origin = self.source[root].origin;
        self.body.result = Some(self.source[root].ty);
        let block = &mut self.body[BlockId::ENTRY];
        (block.terminator, block.origin) = (Terminator::Return(self.copied[&root]), origin);
    }

    /// It has no origin yet.
    fn copy(&mut self, value: Value, args: &[Value]) -> Value {
        let Inst { op, ty, is_precise, .. } = self.source[value];
        match (op, ty) {
            (Op::Absent, _) => Value::ABSENT,
            (Op::Const(bits), Type::Scalar(scalar)) => self.body.constant(scalar, bits),
            (Op::Global(id), _) => self.body.global(id, ty),
            _ => {
                let inst = Inst { is_precise, ..Inst::new(op, ty, args, Origin::NONE) };
                let value = self.body.add_value(inst);
                self.body[BlockId::ENTRY].insts.push(value);
                value
            }
        }
    }

    fn is_alike(&self, column: &[Value]) -> bool {
        let first = &self.source[column[0]];
        self.insts(column).all(|it| {
            (it.op, it.args.len(), it.is_precise) == (first.op, first.args.len(), first.is_precise)
                && it.ty.matches(first.ty)
        })
    }

    /// The vectors, if each copy picks the same lanes from one of the same type.
    fn picked_from(&self, column: &[Value]) -> Option<Column> {
        let vectors = self.operands(column, 0);
        let is_pick = matches!(self.source[column[0]].op, Op::Swizzle(_)) && self.is_alike(column);
        let ty = self.source[vectors[0]].ty;
        (is_pick && self.insts(&vectors).all(|it| it.ty.matches(ty))).then_some(vectors)
    }

    /// Whether all copies compute it alike, from constants and memory that never changes.
    fn is_closed(&self, column: &[Value], depth: u32) -> bool {
        let inst = &self.source[column[0]];
        let can_copy = match inst.op {
            Op::Global(id) => !self.module[id].space.is_mutable() && !self.parameters.contains(&id),
            Op::Math(_) => depth < 2,
            op => op.is_floating() || is_path(op),
        };
        can_copy
            && depth < MAX_CLOSED_DEPTH
            && self.is_alike(column)
            && (0..inst.args.len()).all(|at| self.is_closed(&self.operands(column, at), depth + 1))
    }

    fn resolve(&mut self, column: Column) -> Value {
        if let Some(&known) = self.resolved.get(&column) {
            return known;
        }
        let (model, vectors) = (column[0], self.picked_from(&column));
        let is_shared =
            vectors.is_some_and(|it| self.picks.get(&it).is_some_and(|&count| count > 1));
        let value = if is_shared || self.is_closed(&column, 0) {
            let positions = 0..self.source[model].args.len();
            let args: Args = positions.map(|at| self.resolve(self.operands(&column, at))).collect();
            self.copy(model, &args)
        } else {
            self.arguments.push(column.clone());
            self.body.add_param(BlockId::ENTRY, self.source[model].ty, Origin::NONE)
        };
        *self.resolved.entry(column).or_insert(value)
    }

    /// Debug info does not keep their order, but lanes and numbered names should keep theirs.
    fn sort_params(&mut self) {
        let params = std::mem::take(&mut self.body[BlockId::ENTRY].params);
        let mut pairs: Vec<_> =
            params.into_iter().zip(std::mem::take(&mut self.arguments)).collect();
        pairs.sort_by_cached_key(|&(param, _)| {
            let label = self.body.labels.iter().find(|it| it.holder.value == param);
            (
                label.is_none(),
                label.map(|it| (it.part.path.clone(), it.part.lane.map(|lane| lane.index))),
            )
        });
        (self.body[BlockId::ENTRY].params, self.arguments) = pairs.into_iter().unzip();
    }

    /// The function's own variables and parameters, and not those of its callers.
    fn copy_labels(&mut self) {
        let depth = self.module.inlined.chain(Some(self.copies[0].call)).count();
        let mut passed: FxHashMap<Holder, Vec<Holder>> = FxHashMap::default();
        for (column, &param) in self.arguments.iter().zip(&self.body[BlockId::ENTRY].params) {
            let count = self.body[param].ty.lanes() as u8;
            for lane in (0..count).map(|lane| (count > 1).then_some(lane)) {
                let from = self.source.computed_at(Holder { value: column[0], lane }, |it| it);
                passed.entry(from).or_default().push(Holder { value: param, lane });
            }
        }
        for Label { holder, part } in &self.source.labels {
            let holder = self.source.computed_at(*holder, |it| it);
            let inner = self.copied.get(&holder.value).map(|&value| Holder { value, ..holder });
            let inner = inner.filter(|_| usize::from(part.call_depth) >= depth);
            let is_own = part.is_parameter && usize::from(part.call_depth) == depth;
            let params = passed.get(&holder).into_iter().flatten().filter(|_| is_own);
            let holders = inner.into_iter().chain(params.copied());
            self.body.labels.extend(holders.map(|holder| Label { holder, part: part.clone() }));
        }
    }
}
