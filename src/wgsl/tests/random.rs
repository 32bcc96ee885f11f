//! Random control flow with block parameters computes the same before and after printing.

use super::*;
use crate::ir::{Inst, Math, Op};
use crate::structure::Dominators;

const SEEDS: u64 = 500;
const VARIABLES: usize = 4;
const MAX_BLOCKS_RUN: usize = 200;
const COMPARISONS: [Math; 8] = {
    use Math::*;
    [IEq, INe, INe, ULt, SLt, UGt, SGe, ULe]
};

/// The values that a made-up program holds at one point.
type State = [Value; VARIABLES];

struct Generator<'a, 'b> {
    b: &'a mut Builder<'b>,
    seed: u64,
    memory: Value,
    /// The function's parameter that loops count to.
    limit: Value,
}

impl Generator<'_, '_> {
    fn below(&mut self, bound: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.seed >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn integer_type(&mut self) -> Type {
        self.pick(&[Type::U32, Type::U32, Type::U32, Type::I32])
    }

    /// Bypasses the builder's folding.
    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.b.function.add_value(Inst::new(op, ty, args, Origin::NONE));
        self.b.function[self.b.block].insts.push(value);
        value
    }

    fn operand(&mut self, state: &State) -> Value {
        let number = self.pick(&[0, 1, 2, 3, u32::MAX]);
        if self.below(3) == 0 { self.b.u32(number) } else { self.pick(state) }
    }

    fn condition(&mut self, state: &State) -> Value {
        let (math, args) = (self.pick(&COMPARISONS), [self.pick(state), self.operand(state)]);
        let first = self.emit(Op::Math(math), Type::BOOL, &args);
        if self.below(5) > 0 {
            return first;
        }
        let (math, second) = (self.pick(&[Math::And, Math::Or, Math::Xor]), self.condition(state));
        self.emit(Op::Math(math), Type::BOOL, &[first, second])
    }

    fn work(&mut self, state: &mut State) {
        use Math::*;
        for _ in 0..self.pick(&[0, 0, 1, 2, 5]) {
            let (target, ty) = (self.below(VARIABLES), self.integer_type());
            let (first, second) = (self.pick(state), self.operand(state));
            state[target] = match self.below(10) {
                0 => first,
                1 => self.emit(Op::Load, ty, &[self.memory]),
                2 => {
                    let guard =
                        if self.below(2) == 0 { self.condition(state) } else { Value::ABSENT };
                    self.emit(Op::Store, Type::Void, &[self.memory, second, guard]);
                    continue;
                }
                3 => {
                    let condition = self.condition(state);
                    self.emit(Op::Select, ty, &[condition, first, second])
                }
                4 => {
                    let (math, count) = (self.pick(&[Shl, LShr, AShr]), self.b.u32(1));
                    self.emit(Op::Math(math), ty, &[first, count])
                }
                _ => {
                    let math = self.pick(&[IAdd, IAdd, ISub, IMul, And, Or, Xor]);
                    self.emit(Op::Math(math), ty, &[state[target], second])
                }
            };
        }
    }

    /// Gives some variables a parameter of `block`.
    fn add_params(&mut self, block: BlockId) -> Vec<usize> {
        let merged: Vec<_> = (0..VARIABLES).filter(|_| self.below(2) == 0).collect();
        for _ in &merged {
            let ty = self.integer_type();
            self.b.function.add_param(block, ty, Origin::NONE);
        }
        merged
    }

    fn enter(&mut self, block: BlockId, merged: &[usize], state: &mut State) {
        self.b.block = block;
        merged
            .iter()
            .zip(&self.b.function[block].params)
            .for_each(|(&at, &param)| state[at] = param);
    }

    fn pass(&mut self, target: BlockId, merged: &[usize], state: &State) -> Edge {
        let arg = |&at: &usize| if self.below(4) == 0 { self.operand(state) } else { state[at] };
        Edge { target, args: merged.iter().map(arg).collect() }
    }

    /// A rotated loop as compilers leave it, or nearly so: its guard may not match its test.
    fn counted_loop(&mut self, state: &mut State) {
        let [body, exit] = [(); 2].map(|()| self.b.function.add_block());
        let (carried, merged) = (self.add_params(body), self.add_params(exit));
        let ty = self.integer_type();
        let counter = self.b.function.add_param(body, ty, Origin::NONE);
        let [zero, one, three] = [0, 1, 3].map(|number| self.b.u32(number));
        let (start, limit) = (
            self.pick(&[zero, zero, one, three, state[2]]),
            self.pick(&[self.limit, self.limit, three]),
        );
        let mut enter = self.pass(body, &carried, state);
        enter.args.push(start);
        let tests = [Math::INe, Math::ULt, Math::SLt, Math::ULe];
        let usual = self.pick(&tests);
        let tests = [tests, [usual; 4]].concat();
        if self.below(4) == 0 {
            self.b.terminate(Terminator::Jump(enter));
        } else {
            let math = self.pick(&tests);
            let tested = self.pick(&[start, start, start, zero]);
            let guard = self.emit(Op::Math(math), Type::BOOL, &[tested, limit]);
            let skip = self.pass(exit, &merged, state);
            branch(self.b, guard, enter, skip);
        }
        let mut inside = *state;
        self.enter(body, &carried, &mut inside);
        inside[0] = self.emit(Op::Math(Math::IAdd), Type::U32, &[inside[0], counter]);
        self.work(&mut inside);
        let step = self.pick(&[one, one, three]);
        let next = self.emit(Op::Math(Math::IAdd), ty, &[counter, step]);
        inside[1] = self.pick(&[inside[1], inside[1], inside[1], counter, next]);
        let math = self.pick(&tests);
        let again = self.emit(Op::Math(math), Type::BOOL, &[next, limit]);
        let (mut repeat, leave) =
            (self.pass(body, &carried, &inside), self.pass(exit, &merged, &inside));
        repeat.args.push(next);
        branch(self.b, again, repeat, leave);
        self.enter(exit, &merged, state);
    }

    fn graph(&mut self, start: State) {
        let count = 2 + self.below(12);
        let mut successors = vec![Vec::new(); count];
        for (from, targets) in successors.iter_mut().enumerate().take(count - 1) {
            for _ in 0..self.pick(&[1, 1, 2, 2, 2, 2, 2, 4]) {
                let near = (from + 1 + self.below(3)).min(count - 1);
                let target = if self.below(5) == 0 { 1 + self.below(count - 1) } else { near };
                targets.push(BlockId(target as u32));
            }
        }
        let dominators = Dominators::new(count, |block| successors[block.index()].clone());
        let mut merged = vec![Vec::new()];
        for _ in 1..count {
            let block = self.b.function.add_block();
            merged.push(if self.below(3) == 0 { Vec::new() } else { self.add_params(block) });
        }
        let mut states = vec![start; count];
        for &block in dominators.reverse_postorder() {
            let mut state =
                dominators.immediate_dominator(block).map_or(start, |above| states[above.index()]);
            self.enter(block, &merged[block.index()], &mut state);
            self.work(&mut state);
            if self.below(5) == 0 {
                self.counted_loop(&mut state);
            }
            let pass = |&target: &BlockId| self.pass(target, &merged[target.index()], &state);
            let edges = successors[block.index()].iter().map(pass).collect();
            self.terminate(edges, &state);
            states[block.index()] = state;
        }
    }

    fn terminate(&mut self, mut edges: Vec<Edge>, state: &State) {
        let terminator = match (edges.pop(), edges.len()) {
            (None, _) => {
                for &value in &state[1..] {
                    self.emit(Op::Store, Type::Void, &[self.memory, value]);
                }
                Terminator::Return(state[0])
            }
            (Some(edge), 0) => Terminator::Jump(edge),
            (Some(otherwise), 1) => {
                let condition = match self.below(16) {
                    0 => self.emit(Op::KeepInLoop, Type::BOOL, &[]),
                    _ => self.condition(state),
                };
                Terminator::Branch { condition, then: edges.remove(0), otherwise }
            }
            (Some(default), _) => Terminator::Switch {
                selector: self.pick(state),
                cases: (0..).zip(edges).collect(),
                default,
            },
        };
        self.b.terminate(terminator);
    }
}

fn random_module(seed: u64) -> Module {
    module(Type::U32, |b| {
        let start = ["a", "b", "c", "n"].map(|name| param(b, BlockId::ENTRY, name, Type::U32));
        let memory = private(b, "memory", Type::U32);
        Generator { b, seed, memory, limit: start[3] }.graph(start);
    })
}

#[test]
fn random_graphs_compute_the_same_once_printed() {
    let (mut compared, mut with_for) = (0, 0);
    for seed in 0..SEEDS {
        let module = random_module(seed);
        let (wgsl, parsed) = print_valid(module.clone());
        with_for += u64::from(wgsl.text.contains("for ("));
        for arguments in
            [[0, 0, 0, 0], [1, 2, 3, 4], [3, 0, u32::MAX, 1], [2, 7, 1, u32::MAX], [9, 1, 0, 3]]
        {
            let ran = evaluate::run_ir(&module.functions[0], &arguments, MAX_BLOCKS_RUN);
            let Some(expected) = ran else { continue };
            let found = evaluate::run_naga(&parsed, &arguments, 16 * MAX_BLOCKS_RUN);
            assert_eq!(found, expected, "seed {seed}, {arguments:?}\n{module}\n{}", wgsl.text);
            compared += 1;
        }
    }
    assert!(
        compared > 2 * SEEDS && with_for > SEEDS / 25,
        "{compared} runs, {with_for} with `for`"
    );
}
