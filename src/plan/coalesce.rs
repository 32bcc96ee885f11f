//! Gives each named value a local. A block parameter shares its local with the values passed to it
//! wherever they are never live together, which turns `next = sum + x; sum = next` into `sum += x`.

use super::lifetimes::{self, Lifetime, Liveness, Tracked};
use super::{Local, Locals, Placement};
use crate::ir::{BlockId, Function, Op, Value};

/// Values that share a local. They form a tree, and only its root's entry is in use.
struct Class {
    parent: usize,
    /// None for a value whose lifetime is not known.
    lifetime: Option<Lifetime>,
    /// The member with the best claim to name the local; less is better.
    namesake: Option<(u8, bool, Value)>,
    local: Option<Local>,
}

pub fn assign_locals(function: &Function, order: &[BlockId], locals: &mut Locals) -> Liveness {
    let pairs = copied_pairs(function, order, locals);
    let params = order.iter().skip(1).flat_map(|&id| &function[id].params).copied();
    let tracked = Tracked::new(function, params.chain(pairs.iter().map(|&(_, arg)| arg)));
    let (mut liveness, lifetimes) = lifetimes::trace(function, order, locals, &tracked);
    let classes = tracked.values.iter().zip(lifetimes).enumerate();
    let mut classes: Vec<_> = classes
        .map(|(parent, (&value, lifetime))| Class {
            parent,
            lifetime,
            namesake: claim_to_name(function, value),
            local: None,
        })
        .collect();
    for (param, arg) in pairs {
        if let (Some(a), Some(b)) = (tracked.number(param), tracked.number(arg)) {
            merge(&mut classes, a, b);
        }
    }
    let mut assign = |value: Value| {
        if locals.placements[value.index()] != Placement::Named || locals.home(value).is_some() {
            return;
        }
        let Some(root) = tracked.number(value).map(|member| root(&classes, member)) else {
            locals.add_home(function, value);
            return;
        };
        let class = &mut classes[root];
        let namesake = class.namesake.map_or(value, |claim| claim.2);
        let local =
            *class.local.get_or_insert_with(|| locals.add(function[value].ty, namesake, "v"));
        locals.set_home(value, local);
        if let Some(lifetime) = class.lifetime.take() {
            liveness.insert(local, lifetime);
        }
    };
    for &id in order {
        function[id].params.iter().for_each(|&value| assign(value));
        function[id].insts.iter().for_each(|&value| assign(value));
    }
    liveness
}

/// A name goes before a spare name, and then a parameter before an instruction.
fn claim_to_name(function: &Function, value: Value) -> Option<(u8, bool, Value)> {
    let kinds = [&function.names, &function.spare_names];
    let kind = kinds.iter().position(|names| names.contains_key(&value))?;
    Some((kind as u8, !matches!(function[value].op, Op::Param), value))
}

/// The smaller class always goes under the larger, so the way up is short.
fn root(classes: &[Class], mut member: usize) -> usize {
    while classes[member].parent != member {
        member = classes[member].parent;
    }
    member
}

/// Joins the classes of two values, unless they are ever live together.
fn merge(classes: &mut [Class], a: usize, b: usize) -> Option<()> {
    let [mut small, mut large] =
        classes.get_disjoint_mut([root(classes, a), root(classes, b)]).ok()?;
    if small.lifetime.as_ref()?.stretches() > large.lifetime.as_ref()?.stretches() {
        (small, large) = (large, small);
    }
    let kept = large.lifetime.as_mut()?;
    kept.add_all(small.lifetime.take_if(|small| !small.meets(kept))?);
    large.namesake = large.namesake.into_iter().chain(small.namesake).min();
    small.parent = large.parent;
    Some(())
}

/// Each parameter with a named value that is passed to it; later edges, so back edges, first.
fn copied_pairs(function: &Function, order: &[BlockId], locals: &Locals) -> Vec<(Value, Value)> {
    let can_share = |&(param, arg): &(Value, Value)| {
        let is_function_parameter = locals.home(arg).is_some();
        locals.placements[arg.index()] == Placement::Named
            && !is_function_parameter
            && function[arg].ty == function[param].ty
    };
    let mut pairs = Vec::new();
    for &id in order.iter().rev() {
        function[id].terminator.edges().for_each(|edge| {
            let passed = function[edge.target].params.iter().zip(edge.args.iter());
            pairs.extend(passed.map(|(&param, &arg)| (param, arg)).filter(can_share));
        });
    }
    pairs
}
