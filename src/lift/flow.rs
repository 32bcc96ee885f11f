//! Blocks, phis, branches and calls.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::calls::MAX_CALL_DEPTH;
use super::frame::{Definition, Frame, phis};
use super::operands::{Extend, Lanes};
use super::{Handle, Lifted, Lifter, Outcome, Refusal, Target, malformed};
use crate::bitcode::{self, Flags, FunctionId, InstId, InstKind, Operand, TypeId};
use crate::finding::{Code, InstructionId};
use crate::ir::{
    Args, BlockId, Edge, Math, Op, Origin, Scalar, Terminator, Type, Value, VariableKind,
};

/// Inlining and long vectors can multiply a function's size.
const MAX_WORK: usize = 2_000_000;

impl Lifter<'_> {
    #[inline]
    fn define(&mut self, id: InstId, value: Lifted, home: bitcode::BlockId) {
        let is_whole = self.whole_type(self.frame.body[id].ty).is_some();
        self.frame.values[id.index()] = Some(Definition { value, home, is_whole });
    }

    pub(super) fn charge(&mut self, work: usize) -> Outcome<()> {
        self.shared.lifted_instructions += work;
        if self.shared.lifted_instructions > MAX_WORK {
            let message =
                format!("with calls inlined, the shader has over {MAX_WORK} scalar operations");
            return Err(Refusal::New(Code::TooLarge, message));
        }
        Ok(())
    }

    /// Lifts an entry point or a patch-constant function.
    pub(super) fn root(&mut self, id: FunctionId) {
        let mut arguments = Vec::new();
        for (position, &ty) in (0..).zip(&self.source[id].params) {
            let pointee =
                self.source[ty].pointee().ok_or_else(|| malformed("an entry point takes a value"));
            let name = if position == 0 { "payload" } else { "attributes" };
            match pointee.and_then(|ty| self.variable(name, VariableKind::Argument(position), ty)) {
                Ok(variable) => {
                    arguments.push(Lifted::Pointer(Target::Variable(variable), self.b.u32(0)))
                }
                Err(refusal) => {
                    self.report(refusal);
                    arguments.push(Lifted::Nothing);
                }
            }
        }
        if let Err(refusal) = self.function(id, arguments, 0) {
            self.report(refusal);
        }
    }

    pub(super) fn inline(&mut self, id: FunctionId, args: &[Operand], ty: TypeId) -> Outcome {
        let (sizes, depth) = (&mut self.shared.inlined_sizes, self.frame.call_depth);
        let caller = sizes.of(self.source, self.frame.function, depth);
        if depth == MAX_CALL_DEPTH || sizes.of(self.source, id, depth + 1).is_bottomless {
            return Err(Refusal::New(
                Code::TooLarge,
                format!("calls recurse, or nest over {MAX_CALL_DEPTH} deep"),
            ));
        }
        if caller.instructions > MAX_WORK {
            let message =
                format!("with calls inlined, the shader has over {MAX_WORK} instructions");
            return Err(Refusal::New(Code::TooLarge, message));
        }
        let arguments = args.iter().map(|&arg| self.operand(arg)).collect::<Outcome<_>>()?;
        let origin = self.b.origin;
        let continuation = self.function(id, arguments, self.frame.call_depth + 1)?;
        self.b.origin = origin;
        match continuation {
            Some((block, result)) => {
                self.b.block = block;
                Ok(result)
            }
            // The callee never returns, so what follows goes into a block that nothing reaches.
            None => {
                self.b.block = self.b.function.add_block();
                self.filled(ty, |b, scalar| b.constant(scalar, 0))
            }
        }
    }

    fn function(
        &mut self,
        id: FunctionId,
        arguments: Vec<Lifted>,
        call_depth: u32,
    ) -> Outcome<Option<(BlockId, Lifted)>> {
        let Some(body) = &self.source[id].body else {
            let name = crate::dxil::demangle(&self.source[id].name);
            let message = format!("`{}` is not defined in this container", name.escape_debug());
            return Err(Refusal::New(Code::UnlinkedFunction, message));
        };
        self.charge(body.insts.len())?;
        self.b.function.values.reserve(3 * body.insts.len() + 32);
        self.b.function.blocks.reserve(body.blocks.len());
        self.b.module.origins.reserve(3 * body.insts.len() + 32);
        let caller =
            std::mem::replace(&mut self.frame, Frame::new(body, id, arguments, call_depth));
        self.frame.starts[0] = Some(self.b.block);
        let dominators = self.frame.dominators.clone();
        // The caller's dominators say nothing of a callee's blocks.
        match call_depth {
            0 => self.b.start_sharing(dominators.clone(), body.insts.len()),
            _ => self.b.stop_sharing(),
        }
        for &block in dominators.reverse_postorder() {
            self.b.enter_source_block(block);
            self.block(bitcode::BlockId(block.0));
        }
        Ok(std::mem::replace(&mut self.frame, caller).continuation)
    }

    fn origin_of(&mut self, id: InstId) -> Origin {
        self.b.module.origins.of(InstructionId { function: self.frame.function.0, index: id.0 })
    }

    fn block(&mut self, block: bitcode::BlockId) {
        // A refused branch leaves its targets without an edge.
        let start = self.frame.starts[block.index()].unwrap_or_else(|| self.b.function.add_block());
        (self.b.block, self.frame.current) = (start, block);
        let body = self.frame.body;
        let has_labels = self.shader.debug.has_variables();
        self.b.function[start].insts.reserve(body[block].insts().count());
        for id in body[block].insts() {
            let inst = &body[id];
            if let Some(phi) = &self.frame.values[id.index()] {
                if has_labels {
                    self.label(id, &phi.value.clone());
                }
                continue;
            }
            self.b.origin = self.origin_of(id);
            self.b.is_precise = self.is_precise(id);
            let outcome = if inst.kind.is_terminator() {
                self.terminator(&inst.kind).map(|terminator| {
                    self.b.terminate(terminator);
                    Lifted::Nothing
                })
            } else {
                self.instruction(&inst.kind, inst.ty)
            };
            let value = outcome.unwrap_or_else(|refusal| {
                self.report(refusal);
                self.stand_in(inst.ty)
            });
            // An instruction that only picks out or renames a value still links to it.
            if let Lifted::Scalar(value) | Lifted::Pointer(_, value) | Lifted::Handle(_, value) =
                value
            {
                self.b.credit(value, self.b.origin);
            }
            if has_labels {
                self.label(id, &value);
            }
            self.define(id, value, block);
        }
    }

    fn is_precise(&self, id: InstId) -> bool {
        let inst = &self.frame.body[id];
        match inst.kind {
            InstKind::Binary { flags, .. } => {
                !flags.contains(Flags::FAST) && self.source.scalar_type(inst.ty).is_float()
            }
            _ => {
                self.precise_kind.is_some_and(|kind| self.frame.body.attachment(id, kind).is_some())
            }
        }
    }

    fn terminator(&mut self, kind: &InstKind) -> Outcome<Terminator> {
        Ok(match kind {
            InstKind::Return { .. } if self.frame.call_depth == 0 => {
                Terminator::Return(Value::ABSENT)
            }
            InstKind::Return { value } => {
                let value = value.map_or(Ok(Lifted::Nothing), |value| self.operand(value))?;
                let (target, mut result) = match self.frame.continuation.clone() {
                    Some(known) => known,
                    None => {
                        let target = self.b.function.add_block();
                        (target, self.params_like(target, &value, self.b.origin))
                    }
                };
                let mut args = Args::new();
                let passed = self.pass(&mut result, value, &mut args);
                self.frame.continuation = Some((target, result));
                passed.map(|()| Terminator::Jump(Edge { target, args }))?
            }
            InstKind::Branch { target } => Terminator::Jump(self.edge(*target)?),
            InstKind::CondBranch { condition, if_true, if_false } => {
                let mut condition = self.typed(*condition, Scalar::Bool)?;
                if self.b[condition].op == Op::KeepInLoop {
                    condition = self.b.emit(Op::KeepInLoop, Type::BOOL, &[]);
                }
                Terminator::Branch {
                    condition,
                    then: self.edge(*if_true)?,
                    otherwise: self.edge(*if_false)?,
                }
            }
            InstKind::Switch { selector, default, cases } => {
                self.switch(*selector, *default, cases)?
            }
            _ => Terminator::Unreachable,
        })
    }

    fn switch(
        &mut self,
        selector: Operand,
        default: bitcode::BlockId,
        cases: &[(u64, bitcode::BlockId)],
    ) -> Outcome<Terminator> {
        let mut seen = FxHashSet::default();
        if !cases.iter().all(|&(value, _)| seen.insert(value)) {
            return Err(malformed("two cases have one value"));
        }
        let scalar = self.scalar(self.type_of(selector))?;
        let (&[value], false) =
            (&self.extended_lanes(selector, Extend::Zero)?[..], scalar.is_float())
        else {
            return Err(malformed("a switch needs an integer"));
        };
        // WGSL switches on 32 bits, so a wider selector becomes the position of its case.
        let is_wide = scalar == Scalar::U64;
        let mut selector = if is_wide {
            self.b.u32(u32::MAX)
        } else {
            self.b.convert(Math::UResize, Scalar::U32, value)
        };
        let mut edges = Vec::with_capacity(cases.len());
        for (position, &(case, target)) in (0..).zip(cases) {
            if is_wide {
                let (is_case, position) =
                    (self.b.math_with(Math::IEq, value, case), self.b.u32(position));
                selector = self.b.select(is_case, position, selector);
            }
            edges.push((if is_wide { position } else { case as u32 }, self.edge(target)?));
        }
        Ok(Terminator::Switch { selector, cases: edges, default: self.edge(default)? })
    }

    /// The first edge into a block creates it, with parameters shaped like the values on that edge.
    fn edge(&mut self, to: bitcode::BlockId) -> Outcome<Edge> {
        if to.0 == 0 {
            return Err(malformed("a branch leads back to the function's first block"));
        }
        let body = self.frame.body;
        let mut values = SmallVec::<[_; 4]>::new();
        for (phi, pairs) in phis(body, &body[to]) {
            let operand = self.frame.incoming(phi, pairs);
            let operand = operand.filter(|&operand| self.type_of(operand) == body[phi].ty);
            let operand = operand.ok_or_else(|| malformed("a phi has no value for this branch"))?;
            values.push((phi, self.operand(operand)?));
        }
        let target = match self.frame.starts[to.index()] {
            Some(known) => known,
            None => {
                let target = self.b.function.add_block();
                for (phi, value) in &values {
                    let origin = self.origin_of(*phi);
                    let params = self.params_like(target, value, origin);
                    self.define(*phi, params, to);
                }
                *self.frame.starts[to.index()].insert(target)
            }
        };
        let mut args = Args::new();
        for (phi, value) in values {
            let mut params =
                self.frame.values[phi.index()].take().map_or(Lifted::Nothing, |known| known.value);
            let passed = self.pass(&mut params, value, &mut args);
            self.define(phi, params, to);
            passed?;
        }
        Ok(Edge { target, args })
    }

    fn params_like(&mut self, block: BlockId, model: &Lifted, origin: Origin) -> Lifted {
        let function = &mut *self.b.function;
        let mut like =
            |value: Value| function.add_param(block, function[value].ty.with_sign(false), origin);
        match *model {
            Lifted::Scalar(value) => Lifted::Scalar(like(value)),
            Lifted::Parts(ref parts) => {
                Lifted::Parts(parts.iter().map(|&part| like(part)).collect())
            }
            Lifted::Pointer(target, offset) => Lifted::Pointer(target, like(offset)),
            Lifted::Handle(heap @ Handle::Heap { .. }, index) => Lifted::Handle(heap, like(index)),
            Lifted::Handle(handle, _) => {
                Lifted::Handle(handle, function.add_param(block, Type::Handle, origin))
            }
            Lifted::Nothing => Lifted::Nothing,
        }
    }

    /// Appends `value` as the arguments for `params`, which learn what an unknown one refers to.
    fn pass(&mut self, params: &mut Lifted, value: Lifted, args: &mut Args) -> Outcome<()> {
        let passed: Lanes = match (params, value) {
            (Lifted::Scalar(_), Lifted::Scalar(value)) => [value][..].into(),
            (Lifted::Parts(params), Lifted::Parts(parts)) if params.len() == parts.len() => {
                parts[..].into()
            }
            (Lifted::Pointer(known, _), Lifted::Pointer(target, offset)) => {
                *known = self.common_target(*known, target)?;
                [offset][..].into()
            }
            (Lifted::Handle(known, param), Lifted::Handle(handle, value)) => {
                *known = self.common_handle(*known, handle)?;
                if matches!(known, Handle::Heap { .. }) != (self.b.ty(*param) != Type::Handle) {
                    return Err(malformed("a heap handle without a type meets an undefined one"));
                }
                [self.b.or_zero(value, self.b.ty(*param))][..].into()
            }
            (Lifted::Nothing, _) => Lanes::new(),
            _ => return Err(Refusal::Inherited),
        };
        args.extend(passed);
        Ok(())
    }
}
