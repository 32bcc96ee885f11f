//! Runs one function of 32-bit integers in two ways: as our IR, and as naga's reading of its WGSL.

use naga::{BinaryOperator as Binary, Expression, Handle, Literal, ScalarKind, Statement};

use crate::ir::{BlockId, Function, Math, Op, Terminator, Value};

/// What was stored in the one global, in order, and then what was returned.
pub type Trace = Vec<u32>;

/// `None` if it does not return within `blocks` blocks.
pub fn run_ir(function: &Function, arguments: &[u32], blocks: usize) -> Option<Trace> {
    let constants = function.values.iter().map(|inst| match inst.op {
        Op::Const(bits) => bits as u32,
        _ => 0,
    });
    let mut values: Vec<u32> = constants.collect();
    let (mut block, mut passed) = (&function[BlockId::ENTRY], arguments.to_vec());
    let mut trace = Trace::new();
    for _ in 0..blocks {
        block.params.iter().zip(&passed).for_each(|(param, &arg)| values[param.index()] = arg);
        for &value in &block.insts {
            let [a, b, c] = [0, 1, 2].map(|at| values[function[value].arg(at).index()]);
            values[value.index()] = match function[value].op {
                Op::Math(math) => compute(math, a, b),
                Op::Select => {
                    if a != 0 {
                        b
                    } else {
                        c
                    }
                }
                Op::KeepInLoop => 1,
                Op::Load => trace.last().copied().unwrap_or(0),
                Op::Store => {
                    trace.extend((c != 0 || function[value].arg(2) == Value::ABSENT).then_some(b));
                    0
                }
                op => panic!("{op:?}"),
            };
        }
        let operand = values[block.terminator.operand().index()];
        let edge = match &block.terminator {
            Terminator::Return(_) => return Some([trace, vec![operand]].concat()),
            Terminator::Unreachable => return None,
            Terminator::Jump(edge) => edge,
            Terminator::Branch { then, otherwise, .. } => {
                if operand != 0 {
                    then
                } else {
                    otherwise
                }
            }
            Terminator::Switch { cases, default, .. } => {
                cases.iter().find(|case| case.0 == operand).map_or(default, |case| &case.1)
            }
        };
        passed = edge.args.iter().map(|arg| values[arg.index()]).collect();
        block = &function[edge.target];
    }
    None
}

fn compute(math: Math, a: u32, b: u32) -> u32 {
    match math {
        Math::IAdd => a.wrapping_add(b),
        Math::ISub => a.wrapping_sub(b),
        Math::IMul => a.wrapping_mul(b),
        Math::And => a & b,
        Math::Or => a | b,
        Math::Xor => a ^ b,
        Math::Shl => a.wrapping_shl(b),
        Math::LShr => a.wrapping_shr(b),
        Math::AShr => (a as i32).wrapping_shr(b) as u32,
        Math::IEq => (a == b).into(),
        Math::ULt => (a < b).into(),
        Math::SLt => ((a as i32) < b as i32).into(),
        Math::UGt => (a > b).into(),
        Math::SGt => (a as i32 > b as i32).into(),
        _ => 1 - compute(math.opposite().expect("a comparison"), a, b),
    }
}

#[derive(Clone, Copy, Default)]
struct Word {
    bits: u32,
    is_signed: bool,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
    Stop,
}

struct Machine<'a> {
    function: &'a naga::Function,
    arguments: &'a [u32],
    emitted: Vec<Option<Word>>,
    variables: Vec<Word>,
    trace: Trace,
    passes_left: usize,
}

/// Stops early after `passes` passes through loops.
pub fn run_naga(module: &naga::Module, arguments: &[u32], passes: usize) -> Trace {
    let (_, function) = module.functions.iter().next().expect("one function");
    let emitted = vec![None; function.expressions.len()];
    let mut machine = Machine {
        function,
        arguments,
        emitted,
        variables: Vec::new(),
        trace: Vec::new(),
        passes_left: passes,
    };
    let start = |(_, variable): (_, &naga::LocalVariable)| {
        variable.init.map_or_else(Word::default, |init| machine.evaluate(init))
    };
    machine.variables = function.local_variables.iter().map(start).collect();
    machine.run(&function.body);
    machine.trace
}

impl Machine<'_> {
    fn get(&self, handle: Handle<Expression>) -> Word {
        let is_timeless = self.function.expressions[handle].needs_pre_emit();
        if is_timeless {
            return self.evaluate(handle);
        }
        self.emitted[handle.index()].expect("no value outlives its block")
    }

    /// naga's text back ends lose the values of a loop's body and of its `continuing` at their ends.
    fn forget(&mut self, block: &naga::Block, except: impl Fn(Handle<Expression>) -> bool) {
        for statement in block {
            if let Statement::Emit(range) = statement {
                let lost = range.clone().filter(|&handle| !except(handle));
                lost.for_each(|handle| self.emitted[handle.index()] = None);
            }
        }
    }

    fn evaluate(&self, handle: Handle<Expression>) -> Word {
        let unsigned = |bits| Word { bits, is_signed: false };
        match self.function.expressions[handle] {
            Expression::Literal(Literal::U32(bits)) => unsigned(bits),
            Expression::Literal(Literal::I32(value)) => {
                Word { bits: value as u32, is_signed: true }
            }
            Expression::Literal(Literal::Bool(value)) => unsigned(value.into()),
            Expression::ZeroValue(_) => unsigned(0),
            Expression::FunctionArgument(at) => unsigned(self.arguments[at as usize]),
            Expression::Load { pointer } => match self.function.expressions[pointer] {
                Expression::LocalVariable(variable) => self.variables[variable.index()],
                _ => unsigned(self.trace.last().copied().unwrap_or(0)),
            },
            Expression::As { expr, kind, .. } => {
                Word { is_signed: kind == ScalarKind::Sint, ..self.get(expr) }
            }
            Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr } => {
                unsigned(1 - self.get(expr).bits)
            }
            Expression::Select { condition, accept, reject } => {
                self.get(if self.get(condition).bits != 0 { accept } else { reject })
            }
            Expression::Binary { op, left, right } => {
                let Word { bits, is_signed } = self.get(left);
                let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
                let math = match op {
                    Binary::Add => Math::IAdd,
                    Binary::Subtract => Math::ISub,
                    Binary::Multiply => Math::IMul,
                    Binary::And | Binary::LogicalAnd => Math::And,
                    Binary::InclusiveOr | Binary::LogicalOr => Math::Or,
                    Binary::ExclusiveOr => Math::Xor,
                    Binary::ShiftLeft => Math::Shl,
                    Binary::ShiftRight => by_sign(Math::AShr, Math::LShr),
                    Binary::Equal => Math::IEq,
                    Binary::NotEqual => Math::INe,
                    Binary::Less => by_sign(Math::SLt, Math::ULt),
                    Binary::LessEqual => by_sign(Math::SLe, Math::ULe),
                    Binary::Greater => by_sign(Math::SGt, Math::UGt),
                    Binary::GreaterEqual => by_sign(Math::SGe, Math::UGe),
                    _ => panic!("{op:?}"),
                };
                Word { bits: compute(math, bits, self.get(right).bits), is_signed }
            }
            ref other => panic!("{other:?}"),
        }
    }

    fn run(&mut self, block: &naga::Block) -> Flow {
        block
            .iter()
            .map(|statement| self.step(statement))
            .find(|flow| *flow != Flow::Next)
            .unwrap_or(Flow::Next)
    }

    fn step(&mut self, statement: &Statement) -> Flow {
        match statement {
            Statement::Emit(range) => range
                .clone()
                .for_each(|handle| self.emitted[handle.index()] = Some(self.evaluate(handle))),
            Statement::Store { pointer, value } => match self.function.expressions[*pointer] {
                Expression::LocalVariable(variable) => {
                    self.variables[variable.index()] = self.get(*value)
                }
                _ => self.trace.push(self.get(*value).bits),
            },
            Statement::Block(block) => return self.run(block),
            Statement::If { condition, accept, reject } => {
                return self.run(if self.get(*condition).bits != 0 { accept } else { reject });
            }
            Statement::Switch { selector, cases } => {
                let bits = self.get(*selector).bits;
                let matches = |case: &naga::SwitchCase| match case.value {
                    naga::SwitchValue::I32(value) => value as u32 == bits,
                    naga::SwitchValue::U32(value) => value == bits,
                    naga::SwitchValue::Default => true,
                };
                let mut from_match = cases.iter().skip_while(|case| !matches(case));
                let flow =
                    self.run(&from_match.find(|case| !case.fall_through).expect("a default").body);
                return if flow == Flow::Break { Flow::Next } else { flow };
            }
            Statement::Loop { body, continuing, break_if } => loop {
                let Some(left) = self.passes_left.checked_sub(1) else { return Flow::Stop };
                self.passes_left = left;
                match self.run(body) {
                    Flow::Break => break,
                    Flow::Stop => return Flow::Stop,
                    Flow::Next | Flow::Continue => self.forget(body, |_| false),
                }
                self.run(continuing);
                // The test of `break if` is emitted in the block too, and may be computed again.
                let named = &self.function.named_expressions;
                self.forget(continuing, |handle| !named.contains_key(&handle));
                if break_if.is_some_and(|test| self.get(test).bits != 0) {
                    break;
                }
            },
            Statement::Break => return Flow::Break,
            Statement::Continue => return Flow::Continue,
            Statement::Return { value } => {
                self.trace.extend(value.map(|value| self.get(value).bits));
                return Flow::Stop;
            }
            other => panic!("{other:?}"),
        }
        Flow::Next
    }
}
