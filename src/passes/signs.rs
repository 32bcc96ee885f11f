//! Gives each integer the sign that its neighbours want, so that the printer converts least.
//!
//! Additions, bitwise operations, selects and parameters mean the same with either sign. Those that
//! feed each other form a group, and the group follows the majority of what it touches.

use super::Context;
use crate::ir::*;

pub fn infer(module: &mut Module, _: &mut Context<'_>) {
    module.for_each_function(|module, function| {
        let mut poll = Poll::new(function);
        for block in &function.blocks {
            block.insts.iter().for_each(|&value| poll.instruction(module, value));
            for edge in block.terminator.edges() {
                function[edge.target]
                    .params
                    .iter()
                    .zip(&edge.args)
                    .for_each(|(&param, &arg)| poll.link(param, arg));
            }
            if let (Terminator::Return(value), Some((ty, _))) =
                (&block.terminator, &function.result)
            {
                poll.wanted(*value, Want::of(*ty));
            }
        }
        for (value, is_signed) in poll.outcome() {
            function[value].ty = function[value].ty.with_sign(is_signed);
        }
        // WGSL negates only signed integers.
        for value in (0..function.values.len() as u32).map(Value) {
            let inst = &function[value];
            if matches!(inst.op, Op::Math(Math::INeg)) && function[inst.arg(0)].ty == Type::U32 {
                let args = [inst.arg(0), function.constant(Scalar::U32, 0)];
                let inst = &mut function[value];
                (inst.op, inst.ty, inst.args) =
                    (Op::Math(Math::ISub), Type::U32, [args[1], args[0]][..].into());
            }
        }
    });
}

struct Poll<'a> {
    function: &'a Function,
    is_free: Vec<bool>,
    groups: Replacements,
    /// Positive for signed.
    votes: Vec<i32>,
}

impl<'a> Poll<'a> {
    fn new(function: &'a Function) -> Self {
        let mut is_free = vec![false; function.values.len()];
        for (id, block) in function.block_ids().zip(&function.blocks) {
            for &value in block.params.iter().chain(&block.insts) {
                let inst = &function[value];
                is_free[value.index()] = inst.ty.is_integer()
                    && match inst.op {
                        Op::Param => id != BlockId::ENTRY,
                        Op::Select | Op::Compose | Op::Swizzle(_) | Op::Math(Math::Bitcast) => true,
                        Op::Math(math) => {
                            math.want(0) == Want::Result && math.result_is_signed().is_none()
                        }
                        _ => false,
                    };
            }
        }
        Self {
            function,
            is_free,
            groups: Replacements::default(),
            votes: vec![0; function.values.len()],
        }
    }

    fn instruction(&mut self, module: &Module, value: Value) {
        let inst = &self.function[value];
        match inst.op {
            Op::Math(Math::FAdd | Math::FSub | Math::FMul) => {}
            Op::Compose | Op::Swizzle(_) if inst.ty.is_float() => {}
            Op::Math(Math::IEq | Math::INe) => self.link(inst.arg(0), inst.arg(1)),
            Op::Store => self.link(inst.arg(0), inst.arg(1)),
            Op::Compose if inst.ty.scalar().is_none() => {
                for (member, &arg) in (0..).zip(&inst.args) {
                    self.wanted(arg, Want::of(module.part_type(inst.ty, member)));
                }
            }
            _ => {
                for (position, &arg) in inst.args.iter().enumerate() {
                    let want = match inst.op {
                        Op::Math(math) => math.want(position),
                        Op::Call(callee) => {
                            module[callee].wants.get(position).copied().unwrap_or(Want::Any)
                        }
                        Op::Select | Op::Compose | Op::Swizzle(_) => Want::Result,
                        _ => Want::Any,
                    };
                    if want == Want::Result {
                        self.link(value, arg)
                    } else {
                        self.wanted(arg, want)
                    }
                }
            }
        }
    }

    /// The two had best have one sign.
    fn link(&mut self, a: Value, b: Value) {
        // A constant is spelled with whichever sign is wanted.
        let counts = |value: Value| {
            self.function[value].ty.is_integer() && self.function.const_lanes(value).is_none()
        };
        if !counts(a) || !counts(b) {
            return;
        }
        match (self.is_free[a.index()], self.is_free[b.index()]) {
            (true, true) => {
                let (a, b) = (self.groups.resolve(a), self.groups.resolve(b));
                self.groups.set(a, b);
            }
            (true, false) => self.wanted(a, Want::of(self.function[b].ty)),
            (false, true) => self.wanted(b, Want::of(self.function[a].ty)),
            (false, false) => {}
        }
    }

    fn wanted(&mut self, value: Value, want: Want) {
        self.votes[value.index()] +=
            i32::from(want == Want::Signed) - i32::from(want == Want::Unsigned);
    }

    fn outcome(mut self) -> Vec<(Value, bool)> {
        let free: Vec<Value> =
            (0..).map(Value).zip(&self.is_free).filter(|pair| *pair.1).map(|pair| pair.0).collect();
        let mut totals = vec![0; self.votes.len()];
        for &value in &free {
            totals[self.groups.resolve(value).index()] += self.votes[value.index()];
        }
        free.into_iter()
            .map(|value| (value, totals[self.groups.resolve(value).index()] > 0))
            .collect()
    }
}
