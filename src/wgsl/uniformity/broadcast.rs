//! Makes a condition provably uniform by passing it through `workgroupUniformLoad`.

use super::Plan;
use crate::ir::uniformity::{Rule, Traits};
use crate::ir::*;
use crate::plan::{Binding, Set, Source, Statement, Test};

const PURPOSE: &str = "// All threads pass the same value, but WGSL cannot prove it.";

/// The helper that hands a `u32`, or else a `bool`, to the whole group.
fn helper(module: &mut Module, ty: Type) -> CalleeId {
    let of_words = module.helper("uniform_u32", Effect::Barrier, Origin::NONE, |w| {
        // Atomic, since every thread writes it. The barrier keeps the next write from this read.
        let (name, ty) = (w.module.names.claim("broadcast"), TypeDecl::Atomic(Scalar::U32));
        let ty = w.module.declare(ty);
        let cell =
            w.module.add_global(Global::new(name, ty, AddressSpace::Workgroup, Origin::NONE));
        let (cell, signature) = (w.global(cell), w.signature(&[("value", Type::U32)], Type::U32));
        let [store, load, barrier] =
            [BuiltIn::AtomicStore, BuiltIn::WorkgroupUniformLoad, BuiltIn::WorkgroupBarrier]
                .map(|it| w.built_in(it));
        w.set_flow(Flow::Broadcasts);
        format!(
            "{PURPOSE}\n{signature} {{\n    {store}(&{cell}, value);\n    \
             let word = {load}(&{cell});\n    {barrier}();\n    return word;\n}}"
        )
    });
    if ty != Type::BOOL {
        return of_words;
    }
    module.helper("uniform_bool", Effect::Barrier, Origin::NONE, |w| {
        let (inner, signature) = (w.helper(of_words), w.signature(&[("value", ty)], ty));
        w.set_flow(Flow::Broadcasts);
        format!("{PURPOSE}\n{signature} {{ return {inner}(u32(value)) != 0; }}")
    })
}

/// Broadcasts what the block's branch or switch decides on.
pub fn broadcast_condition(module: &mut Module, id: FunctionId, block: BlockId) {
    module.with_function(id, |module, function| {
        let (condition, origin) = (function[block].terminator.operand(), function[block].origin);
        let callee = helper(module, function[condition].ty);
        let mut b = Builder::new(module, function, block);
        b.origin = origin;
        let uniform = b.call(callee, &[condition]);
        let name = if function[uniform].ty == Type::BOOL { "agreed" } else { "agreed_case" };
        function.names.insert(uniform, name.to_owned());
        if let Terminator::Branch { condition: operand, .. }
        | Terminator::Switch { selector: operand, .. } = &mut function[block].terminator
        {
            *operand = uniform;
        }
    });
}

/// Broadcasts each test of a selector that stands around a barrier, or around the `break` of a loop
/// with one, and gives their origins.
///
/// A selector may also steer threads that have split, but such a test has one answer for them all.
pub fn broadcast_selectors(
    module: &mut Module,
    traits: &[Traits],
    id: FunctionId,
    plan: &mut Plan,
) -> Vec<Origin> {
    module.with_function(id, |module, function| {
        let mut body = std::mem::take(&mut plan.body);
        let mut selectors = Selectors { module, function, traits, plan, origins: Vec::new() };
        selectors.visit(&mut body, false);
        selectors.plan.body = body;
        selectors.origins
    })
}

struct Selectors<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    traits: &'a [Traits],
    plan: &'a mut Plan,
    origins: Vec<Origin>,
}

impl Selectors<'_> {
    /// `is_break_shared`: a `break` here would leave a loop that holds a barrier.
    fn visit(&mut self, body: &mut Vec<Statement>, is_break_shared: bool) {
        for mut statement in std::mem::take(body) {
            let is_shared =
                self.holds_barrier(&statement) || is_break_shared && statement.may_break();
            let inside = match &mut statement {
                Statement::If { test, origin, .. } => {
                    if is_shared && tests_selector(test) {
                        self.broadcast(test, *origin, body);
                    }
                    is_break_shared
                }
                other => matches!(other, Statement::Loop { .. } | Statement::For { .. }),
            };
            if is_shared {
                statement.bodies_mut().for_each(|inner| self.visit(inner, inside));
            }
            body.push(statement);
        }
    }

    fn holds_barrier(&self, statement: &Statement) -> bool {
        let is_barrier = |traits: &Traits| traits.is_under(Rule::Barrier);
        match statement {
            Statement::Effect(value)
            | Statement::Set(Set { source: Source::Compute(value), .. }) => {
                matches!(self.function[*value].op, Op::Call(id) if self.traits.get(id.index()).is_some_and(is_barrier))
            }
            _ => statement.bodies().flatten().any(|inner| self.holds_barrier(inner)),
        }
    }

    fn broadcast(&mut self, test: &mut Test, origin: Origin, before: &mut Vec<Statement>) {
        let callee = helper(self.module, Type::BOOL);
        let locals = &mut self.plan.locals;
        let mut define = |op, args: &[Value], role| {
            let value = self.function.add_value(Inst::new(op, Type::BOOL, args, origin));
            let local = locals.add(Type::BOOL, Value::ABSENT, role);
            locals.push_named(local);
            (value, local)
        };
        let (answer, own) = define(Op::Param, &[], "is_taken");
        let (call, shared) = define(Op::Call(callee), &[answer], "all_take");
        let test =
            std::mem::replace(test, Test::Equals { local: shared, number: 1, negated: false });
        for (local, source) in [(own, Source::Test(test.into())), (shared, Source::Compute(call))] {
            before.push(Statement::Set(Set { local, source, binding: Binding::Let, origin }));
        }
        self.origins.push(origin);
    }
}

fn tests_selector(test: &Test) -> bool {
    match test {
        Test::All(terms) | Test::Any(terms) => terms.iter().any(tests_selector),
        _ => matches!(test, Test::Equals { .. }),
    }
}
