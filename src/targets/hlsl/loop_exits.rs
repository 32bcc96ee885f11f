//! A wave operation just before a `break` sees only the lanes that leave in that iteration. In a
//! control-flow graph its block lies after the loop, where all lanes meet, and DXC holds it back
//! only where its result is used in the very block that breaks. So each exit after a wave
//! operation gets a condition that is always true, and that DXC cannot fold.

use naga::{Block, Constant, Expression, Function, Literal, Module, Span, Statement};

use crate::targets::edit::blocks::{self, Callees};
use crate::targets::edit::{self, Value};

/// No name from a file starts like this; see `names`.
const ALWAYS: &str = "dxlens_always";

/// The functions that hold a wave operation, or call one that does.
pub struct WaveUsers(Callees<fn(&Function, &Statement) -> bool>);

/// What surrounds a statement.
#[derive(Clone, Copy, Default)]
struct Nesting {
    is_in_loop: bool,
    /// Or else a `break` ends a `switch`.
    breaks_loop: bool,
}

/// Where a wave operation has been passed.
#[derive(Default)]
struct Passed {
    in_this_loop: bool,
    in_any_loop: bool,
}

impl WaveUsers {
    pub fn new(module: &Module) -> Self {
        Self(Callees::new(module, |_, statement| is_wave_operation(statement)))
    }

    pub fn includes(&self, statement: &Statement) -> bool {
        is_wave_operation(statement) || self.0.is_call(statement)
    }

    /// Shows `visit` each statement that leaves a loop after a wave operation in it.
    fn for_each_exit(
        &self,
        block: &mut Block,
        nesting: Nesting,
        passed: &mut Passed,
        visit: &mut impl FnMut(&mut Statement),
    ) {
        for statement in block.iter_mut() {
            let mut inner = nesting;
            match statement {
                Statement::Break if nesting.breaks_loop && passed.in_this_loop => visit(statement),
                Statement::Return { .. } if nesting.is_in_loop && passed.in_any_loop => {
                    visit(statement)
                }
                Statement::Loop { body, .. } => {
                    let mut within =
                        Passed { in_this_loop: false, in_any_loop: passed.in_any_loop };
                    inner = Nesting { is_in_loop: true, breaks_loop: true };
                    self.for_each_exit(body, inner, &mut within, visit);
                    passed.note(within.in_this_loop && nesting.is_in_loop);
                }
                _ => {
                    passed.note(self.includes(statement) && nesting.is_in_loop);
                    inner.breaks_loop &= !matches!(statement, Statement::Switch { .. });
                    for child in blocks::children_mut(statement) {
                        self.for_each_exit(child, inner, passed, visit);
                    }
                }
            }
        }
    }
}

fn is_wave_operation(statement: &Statement) -> bool {
    matches!(
        statement,
        Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { .. }
            | Statement::SubgroupCollectiveOperation { .. }
    )
}

impl Passed {
    fn note(&mut self, has_passed: bool) {
        self.in_this_loop |= has_passed;
        self.in_any_loop |= has_passed;
    }
}

pub fn guard(module: &mut Module) {
    let users = WaveUsers::new(module);
    let ty = edit::unnamed(&mut module.types, naga::TypeInner::Scalar(naga::Scalar::BOOL));
    let mut count = 0;
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    for function in helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        let mut condition = || -> Value {
            count += 1;
            let init = module
                .global_expressions
                .append(Expression::Literal(Literal::Bool(true)), Span::UNDEFINED);
            let name = Some(format!("{ALWAYS}{count}_exit"));
            let constant = module.constants.append(Constant { name, ty, init }, Span::UNDEFINED);
            function.expressions.append(Expression::Constant(constant), Span::UNDEFINED)
        };
        users.for_each_exit(
            &mut function.body,
            Nesting::default(),
            &mut Passed::default(),
            &mut |exit| {
                let accept = Block::from_vec(vec![exit.clone()]);
                *exit = Statement::If { condition: condition(), accept, reject: Block::new() };
            },
        );
    }
}

/// Hides the conditions' values from the compiler. Each is another test, or passing one would settle
/// the next, as in nested loops. No wave has an odd number of lanes.
pub fn make_opaque(code: &str) -> String {
    let mut odd = (1..).step_by(2);
    let line = |line: &str| match line.strip_suffix(" = true;\n").filter(|it| it.contains(ALWAYS)) {
        Some(declared) => {
            format!("{declared} = WaveGetLaneCount() != {};\n", odd.next().unwrap_or(1))
        }
        None => line.to_owned(),
    };
    code.split_inclusive('\n').map(line).collect()
}
