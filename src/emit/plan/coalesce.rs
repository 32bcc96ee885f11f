//! Gives each named value a local. A block parameter shares its local with the values passed to it
//! wherever they are never live together, which turns `next = sum + x; sum = next` into `sum += x`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Local, Locals, Placement};
use crate::ir::{BlockId, Function, Op, Value};

/// Liveness may visit this many blocks for each value and block; then values stop sharing.
const STEPS_PER_NODE: usize = 32;

/// A point in the code. Each statement has two: one where it reads, then one where it writes.
type Point = u32;

/// The stretches in which a variable is live, as start to end, the end excluded.
type Lifetime = BTreeMap<Point, Point>;

#[derive(Default)]
struct Occurrences {
    definition: Option<(BlockId, Point)>,
    reads: Vec<(BlockId, Point)>,
}

struct Class {
    members: Vec<Value>,
    lifetime: Lifetime,
}

/// Where the locals of block parameters are live.
#[derive(Default)]
pub struct Liveness {
    lifetimes: FxHashMap<Local, Lifetime>,
    /// By block: its first point, and the one after its last.
    extents: Vec<(Point, Point)>,
}

impl Liveness {
    /// Whether it is certain that nothing from `block` on reads what `local` holds before it.
    pub fn is_dead_at(&self, local: Local, block: BlockId) -> bool {
        self.lifetimes.get(&local).is_some_and(|lifetime| {
            let start = self.extents[block.index()].0;
            !is_live_in(lifetime, start, start + 1)
        })
    }
}

pub fn assign_locals(function: &Function, order: &[BlockId], locals: &mut Locals) -> Liveness {
    let pairs = copied_pairs(function, order, locals);
    let mut liveness = Liveness::default();
    let mut classes = Vec::new();
    let mut class_of = FxHashMap::default();
    for (value, lifetime) in lifetimes(function, order, locals, &pairs, &mut liveness.extents) {
        class_of.insert(value, classes.len());
        classes.push(Class { members: vec![value], lifetime });
    }
    for (param, arg) in pairs {
        let (Some(&a), Some(&b)) = (class_of.get(&param), class_of.get(&arg)) else { continue };
        let Ok([a_class, b_class]) = classes.get_disjoint_mut([a, b]) else { continue };
        let (small, large, kept) = if a_class.lifetime.len() < b_class.lifetime.len() {
            (a_class, b_class, b)
        } else {
            (b_class, a_class, a)
        };
        if !small.lifetime.iter().any(|(&start, &end)| is_live_in(&large.lifetime, start, end)) {
            large.lifetime.extend(std::mem::take(&mut small.lifetime));
            for member in small.members.drain(..) {
                class_of.insert(member, kept);
                large.members.push(member);
            }
        }
    }
    for &id in order {
        for &value in function[id].params.iter().chain(&function[id].insts) {
            if locals.placements[value.index()] != Placement::Named || locals.home(value).is_some()
            {
                continue;
            }
            let alone = [value];
            let members = class_of.get(&value).map_or(&alone[..], |&at| &classes[at].members);
            let first_in = |names: &FxHashMap<Value, String>| {
                let named = members.iter().copied().filter(|member| names.contains_key(member));
                named.min_by_key(|&member| (function[member].op != Op::Param, member))
            };
            let hinted = first_in(&function.names).or_else(|| first_in(&function.spare_names));
            let local = locals.add(function[value].ty, hinted.unwrap_or(value), "v");
            members.iter().for_each(|member| locals.homes[member.index()] = Some(local));
            if let Some(&at) = class_of.get(&value) {
                liveness.lifetimes.insert(local, std::mem::take(&mut classes[at].lifetime));
            }
        }
    }
    liveness
}

/// Each parameter with a named value that is passed to it; later edges, so back edges, first.
fn copied_pairs(function: &Function, order: &[BlockId], locals: &Locals) -> Vec<(Value, Value)> {
    let edges = order.iter().rev().flat_map(|&id| function[id].terminator.edges());
    let pairs = edges.flat_map(|edge| function[edge.target].params.iter().zip(&edge.args));
    let can_share = |&(param, arg): &(Value, Value)| {
        let is_function_parameter = locals.home(arg).is_some();
        locals.placements[arg.index()] == Placement::Named
            && !is_function_parameter
            && function[arg].ty == function[param].ty
    };
    pairs.map(|(&param, &arg)| (param, arg)).filter(can_share).collect()
}

fn is_live_in(lifetime: &Lifetime, start: Point, end: Point) -> bool {
    lifetime.range(..end).next_back().is_some_and(|(_, &last)| last > start)
}

fn lifetimes(
    function: &Function,
    order: &[BlockId],
    locals: &Locals,
    pairs: &[(Value, Value)],
    extents: &mut Vec<(Point, Point)>,
) -> Vec<(Value, Lifetime)> {
    let params = order.iter().skip(1).flat_map(|&id| &function[id].params).copied();
    let values = params.chain(pairs.iter().map(|&(_, arg)| arg));
    let mut wanted: FxHashMap<_, _> = values.map(|value| (value, Occurrences::default())).collect();
    extents.resize(function.blocks.len(), (0, 0));
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    let mut point = 0;
    for &id in order {
        let block = &function[id];
        let start = point;
        for param in &block.params {
            wanted.entry(*param).and_modify(|found| found.definition = Some((id, start)));
        }
        for &value in &block.insts {
            if matches!(locals.placements[value.index()], Placement::Named | Placement::Effect) {
                point += 2;
                for &arg in &function[value].args {
                    note_reads(function, locals, arg, (id, point), &mut wanted);
                }
                if let Some(found) = wanted.get_mut(&value) {
                    found.definition = Some((id, point + 1));
                }
            }
        }
        point += 2;
        note_reads(function, locals, block.terminator.operand(), (id, point), &mut wanted);
        for edge in block.terminator.edges() {
            predecessors[edge.target.index()].push(id);
            for &arg in &edge.args {
                note_reads(function, locals, arg, (id, point), &mut wanted);
            }
        }
        point += 2;
        extents[id.index()] = (start, point);
    }
    let mut steps = STEPS_PER_NODE * (function.values.len() + function.blocks.len());
    let trace = |(value, found): (Value, Occurrences)| {
        let (home, defined) = found.definition?;
        let mut lifetime = Lifetime::from([(defined, defined + 1)]);
        let mut pending: Vec<_> = found.reads.iter().map(|&(id, read)| (id, read + 1)).collect();
        while let Some((id, end)) = pending.pop() {
            steps = steps.checked_sub(1)?;
            let start = if id == home { defined } else { extents[id.index()].0 };
            let known = lifetime.entry(start).or_insert_with(|| {
                pending.extend(predecessors[id.index()].iter().map(|&p| (p, extents[p.index()].1)));
                end
            });
            *known = end.max(*known);
        }
        Some((value, lifetime))
    };
    let mut wanted: Vec<_> = wanted.into_iter().collect();
    wanted.sort_unstable_by_key(|(value, _)| *value);
    wanted.into_iter().filter_map(trace).collect()
}

/// An inlined expression reads its operands where it is used. Inlining bounds the depth.
fn note_reads(
    function: &Function,
    locals: &Locals,
    value: Value,
    at: (BlockId, Point),
    wanted: &mut FxHashMap<Value, Occurrences>,
) {
    if locals.placements[value.index()] == Placement::Inline {
        function[value].args.iter().for_each(|&arg| note_reads(function, locals, arg, at, wanted));
    } else if let Some(found) = wanted.get_mut(&value) {
        found.reads.push(at);
    }
}
