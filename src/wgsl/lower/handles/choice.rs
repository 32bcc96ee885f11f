//! Handles that are chosen at run time become numbers.
//!
//! Handles that meet in a select or a parameter form one group, whose numbers count through the
//! resources that any of them can be.

use rustc_hash::FxHashMap;

use super::dispatch::{Arm, Dispatcher, Operand, Options};
use super::{Arrays, MAX_SEPARATE};
use crate::finding::Code;
use crate::ir::*;
use crate::wgsl::Context;

/// A resource, with the element of it that is meant if that is a constant.
type Member = (ResourceId, Option<u32>);

pub fn resolve(
    module: &mut Module,
    function: &mut Function,
    cx: &mut Context<'_>,
    arrays: &mut Arrays,
    dispatcher: &mut Dispatcher,
) {
    let mut leaders = join_merged_handles(function);
    let mut groups: FxHashMap<Value, Vec<Member>> = FxHashMap::default();
    let mut leader_of = FxHashMap::default();
    let values: Vec<Value> = function
        .blocks
        .iter()
        .flat_map(|block| block.params.iter().chain(&block.insts))
        .copied()
        .collect();
    for &value in &values {
        let inst = &function[value];
        if inst.ty == Type::Handle && !matches!(inst.op, Op::VariableAddress(_)) {
            let leader = *leader_of.entry(value).or_insert(leaders.resolve(value));
            let group = groups.entry(leader).or_default();
            group.extend(member_of(function, inst));
        }
    }

    // Each handle now gives way to its number, and each use remembers the group.
    let mut choices: FxHashMap<Value, (Options, FxHashMap<Member, u32>)> = FxHashMap::default();
    let mut uses: FxHashMap<Value, Vec<(usize, Value)>> = FxHashMap::default();
    let mut handles = Vec::new();
    for &value in &values {
        let is_handle = |value: Value| function[value].ty == Type::Handle;
        if let Some(&leader) = is_handle(value).then(|| leader_of.get(&value)).flatten() {
            handles.push((value, leader));
            choices.entry(leader).or_insert_with(|| number(module, arrays, &groups[&leader]));
        } else if function[value].args.iter().any(|&arg| is_handle(arg)) {
            let args = function[value].args.iter().enumerate();
            let used: Vec<_> =
                args.filter_map(|(position, arg)| Some((position, *leader_of.get(arg)?))).collect();
            uses.extend((!used.is_empty()).then_some((value, used)));
        }
    }
    let zero = function.constant(Scalar::U32, 0);
    for (value, leader) in handles {
        if let Some(member) = member_of(function, &function[value]) {
            let first = function.constant(Scalar::U32, choices[&leader].1[&member].into());
            let element = if member.1.is_some() { zero } else { function[value].arg(0) };
            (function[value].op, function[value].args) =
                (Op::Math(Math::IAdd), [element, first][..].into());
        }
        (function[value].ty, function[value].progress) = (Type::U32, Progress::New);
    }
    for block in &mut function.blocks {
        let undefined = block
            .terminator
            .edges_mut()
            .flat_map(|edge| &mut edge.args)
            .filter(|arg| **arg == Value::ABSENT);
        undefined.for_each(|arg| *arg = zero);
    }

    let may_use_one = |inst: &Inst| !matches!(inst.op, Op::Math(_) | Op::Swizzle(_));
    function.rewrite_if(module, may_use_one, |b, inst| {
        let used = uses.get(&b.visited)?;
        let mut operands: Vec<Operand> = inst.args.iter().map(|&arg| Operand::Plain(arg)).collect();
        for &(position, leader) in used {
            let options = choices[&leader].0.clone();
            if let Options::OneOf(arms) = &options
                && !(1..=MAX_SEPARATE as usize).contains(&arms.len())
            {
                let (code, message) = match arms.len() {
                    0 => (Code::MalformedInstruction, "the handle is undefined".to_owned()),
                    _ => (
                        Code::TooManyResources,
                        format!("the handle may be any of over {MAX_SEPARATE} resources"),
                    ),
                };
                return Some(cx.refuse(b, inst, code, message));
            }
            operands[position] = Operand::Chosen(options, inst.args[position]);
        }
        Some(dispatcher.apply(b, inst.op, inst.ty, operands))
    });
}

fn member_of(function: &Function, inst: &Inst) -> Option<Member> {
    let Op::Handle(resource) = inst.op else { return None };
    let element =
        if inst.arg(0) == Value::ABSENT { Some(0) } else { function.const_bits(inst.arg(0)) };
    Some((resource, element.map(|element| element as u32)))
}

/// Leads each handle to one of its group.
fn join_merged_handles(function: &Function) -> Replacements {
    let mut leaders = Replacements::default();
    let mut join = |a: Value, b: Value| {
        if function[a].ty == Type::Handle && function[b].ty == Type::Handle {
            let (a, b) = (leaders.resolve(a), leaders.resolve(b));
            leaders.set(a, b);
        }
    };
    for block in &function.blocks {
        for &value in block.insts.iter().filter(|&&value| function[value].op == Op::Select) {
            function[value].args[1..].iter().for_each(|&choice| join(value, choice));
        }
        for edge in block.terminator.edges() {
            function[edge.target]
                .params
                .iter()
                .zip(&edge.args)
                .for_each(|(&param, &arg)| join(param, arg));
        }
    }
    leaders
}

/// What the group's numbers stand for, and the first number of each member.
fn number(
    module: &mut Module,
    arrays: &mut Arrays,
    members: &[Member],
) -> (Options, FxHashMap<Member, u32>) {
    let mut firsts = FxHashMap::default();
    if let Some(&(array, _)) = members.first()
        && members.iter().all(|&(id, element)| id == array && arrays.holds(module, id, element))
    {
        firsts.extend(members.iter().map(|&member| (member, member.1.unwrap_or(0))));
        return (Options::ElementOf(array), firsts);
    }
    let mut arms: Vec<Arm> = Vec::new();
    for &(resource, element) in members {
        if firsts.contains_key(&(resource, element)) {
            continue;
        }
        let span = element.map_or(arrays.span(module, resource), |_| 0..1);
        firsts.insert((resource, element), (arms.len() as u32).wrapping_sub(span.start));
        let room = (MAX_SEPARATE + 1).saturating_sub(arms.len() as u32);
        match element {
            Some(element) => arms.push(arrays.element(module, resource, element)),
            None => arms.extend(
                span.take(room as usize).map(|element| arrays.element(module, resource, element)),
            ),
        }
    }
    (Options::OneOf(arms.into()), firsts)
}
