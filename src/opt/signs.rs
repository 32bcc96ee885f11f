//! Gives each integer the sign that its neighbours want, so that the printer converts least.
//!
//! Additions, bitwise operations, selects and parameters mean the same with either sign. Those that
//! feed each other form a group, and the group follows the majority of what it touches.

use crate::ir::*;

pub fn infer(module: &mut Module) {
    module.for_each_function(|module, function| {
        let mut poll = Poll::new(function);
        if !poll.members.is_empty() {
            function.blocks.iter().for_each(|block| poll.block(module, block));
        }
        let Poll { mut members, negations, .. } = poll;
        for at in 0..members.len() {
            let (value, group) = (members[at].value, group_of(&mut members, at));
            function[value].ty = function[value].ty.with_sign(members[group].votes > 0);
        }
        // Not every language can negate an unsigned integer.
        for value in negations {
            let negated = function[value].arg(0);
            if function[negated].ty == Type::U32 {
                let args = Args::from_slice(&[function.constant(Scalar::U32, 0), negated]);
                let inst = &mut function[value];
                (inst.op, inst.ty, inst.args) = (Op::Math(Math::ISub), Type::U32, args);
            }
        }
    });
}

/// A value that is free to take either sign.
struct Member {
    value: Value,
    /// Leads to the member that stands for the group.
    parent: usize,
    /// Positive for signed; those of the whole group.
    votes: i32,
}

fn group_of(members: &mut [Member], mut at: usize) -> usize {
    while members[at].parent != at {
        members[at].parent = members[members[at].parent].parent;
        at = members[at].parent;
    }
    at
}

struct Poll<'a> {
    function: &'a Function,
    members: Vec<Member>,
    /// Among the members.
    places: NumberOfValue,
    negations: Vec<Value>,
}

impl<'a> Poll<'a> {
    fn new(function: &'a Function) -> Self {
        let count = function.values.len();
        let (members, places) =
            (Vec::with_capacity(count / 4), NumberOfValue::with_room_for(count));
        let mut poll = Self { function, members, places, negations: Vec::new() };
        for (id, block) in function.block_ids().zip(&function.blocks) {
            if id != BlockId::ENTRY {
                block.params.iter().for_each(|&value| poll.enrol(value));
            }
            block.insts.iter().for_each(|&value| poll.enrol(value));
        }
        poll
    }

    #[inline(always)]
    fn enrol(&mut self, value: Value) {
        let inst = &self.function[value];
        let is_free = inst.ty.is_integer()
            && match inst.op {
                Op::Param | Op::Select | Op::Compose | Op::Swizzle(_) | Op::Math(Math::Bitcast) => {
                    true
                }
                Op::Math(Math::INeg) => return self.negations.push(value),
                Op::Math(math) => math.want(0) == Want::Result && math.result_is_signed().is_none(),
                _ => false,
            };
        if is_free {
            self.places.set(value, self.members.len() as u32);
            self.members.push(Member { value, parent: self.members.len(), votes: 0 });
        }
    }

    fn is_free(&self, value: Value) -> bool {
        self.places.get(value).is_some()
    }

    fn group(&mut self, value: Value) -> Option<usize> {
        Some(group_of(&mut self.members, self.places.get(value)? as usize))
    }

    fn block(&mut self, module: &Module, block: &Block) {
        let function = self.function;
        for &value in &block.insts {
            let mut touches_a_member = self.is_free(value);
            function[value].args.for_each_padded(|arg| touches_a_member |= self.is_free(arg));
            if touches_a_member {
                self.instruction(module, value);
            }
        }
        for edge in block.terminator.edges() {
            let passed = function[edge.target].params.iter().zip(edge.args.iter());
            passed.for_each(|(&param, &arg)| self.link(param, arg));
        }
        if let (Terminator::Return(value), Some(ty)) = (&block.terminator, &function.result) {
            self.wanted(*value, Want::of(*ty));
        }
    }

    fn instruction(&mut self, module: &Module, value: Value) {
        let inst = &self.function[value];
        match inst.op {
            Op::Math(Math::IEq | Math::INe) | Op::Store => self.link(inst.arg(0), inst.arg(1)),
            Op::Compose if inst.ty.scalar().is_none() => {
                for (member, &arg) in (0..).zip(inst.args.iter()) {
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

    /// Whether it has a sign to go by: a constant is spelled with whichever is wanted.
    #[inline]
    fn has_sign(&self, value: Value) -> bool {
        let inst = &self.function[value];
        let is_literal = |&part: &Value| self.function.const_bits(part).is_some();
        match inst.op {
            Op::Const(_) => false,
            Op::Compose if inst.args.iter().all(is_literal) => false,
            _ => inst.ty.is_integer(),
        }
    }

    /// The two had best have one sign.
    fn link(&mut self, a: Value, b: Value) {
        if !self.has_sign(b) || !self.has_sign(a) {
            return;
        }
        match (self.group(a), self.group(b)) {
            (Some(a), Some(b)) => {
                let (later, earlier) = (a.max(b), a.min(b));
                let votes = std::mem::take(&mut self.members[later].votes);
                self.members[later].parent = earlier;
                self.members[earlier].votes += votes;
            }
            (Some(_), None) => self.wanted(a, Want::of(self.function[b].ty)),
            (None, Some(_)) => self.wanted(b, Want::of(self.function[a].ty)),
            (None, None) => {}
        }
    }

    #[inline]
    fn wanted(&mut self, value: Value, want: Want) {
        if let Some(group) = self.group(value) {
            self.members[group].votes +=
                i32::from(want == Want::Signed) - i32::from(want == Want::Unsigned);
        }
    }
}
