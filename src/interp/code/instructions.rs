//! Decodes a function's LLVM instructions.

use rustc_hash::FxHashMap;

use super::order::Order;
use super::{Action, Decoder, Definedness, Edge, Function, Op, Slot, Span};
use crate::bitcode::{
    BinaryOp, BlockId, Body, CastOp, FunctionId, InstId, InstKind, Operand, TypeId,
};
use crate::dxil::DxOp;
use crate::finding::{Code, InstructionId};
use crate::interp::report::{Fault, Outcome};
use crate::interp::{Kind, math};

/// The most components that a debugger is shown of one value.
const MAX_SHOWN: usize = 16;

/// One function, with slots for all its values.
pub struct Frame<'a> {
    pub body: &'a Body,
    order: Order,
    parameters: Box<[Span]>,
    results: Vec<Span>,
    /// Where the edges into a block leave the value of each phi.
    arrivals: FxHashMap<InstId, Span>,
    /// For each edge, the phis of its target with their values.
    incoming: FxHashMap<(BlockId, BlockId), Vec<(InstId, Operand)>>,
    /// The first op of each block.
    starts: Vec<usize>,
}

impl Decoder<'_> {
    pub(super) fn function(&mut self, id: FunctionId) -> Outcome {
        let module = self.code.shader.module;
        let body = module[id].body.as_ref().ok_or_else(|| Fault::malformed("there is no code"))?;
        let is_kept = |inst: &InstId| match body[*inst].kind {
            InstKind::Call { callee, .. } => !module[callee].name.starts_with("llvm."),
            _ => true,
        };
        let mut frame = self.frame(body)?;
        let mut next = self.code.ops.len();
        for block in &body.blocks {
            frame.starts.push(next);
            next += block.insts().filter(is_kept).count();
        }
        let used = used_members(body);
        let start = self.code.ops.len();
        self.code.functions.push(Function { start, parameters: frame.parameters.clone() });
        for inst in (0..body.insts.len() as u32).map(InstId).filter(is_kept) {
            let (action, args) = self
                .instruction(&frame, inst)
                .unwrap_or_else(|fault| (Action::Fail(fault), Vec::new()));
            let mut op = Op {
                id: InstructionId { function: id.0, index: inst.0 },
                action,
                result: frame.results[inst.index()],
                leading: [0, 1, 2].map(|it| args.get(it).map_or(Slot::ABSENT, |it| it.slot(0))),
                args: args.into(),
                used: used[inst.index()],
                shown: Box::default(),
                is_plain: false,
            };
            let is_narrow = |slot| !self.code.kind(slot).is_wide();
            op.is_plain = op.result.len == 1
                && op.leading.into_iter().chain(op.result.slots()).all(is_narrow)
                && !matches!(op.action, Action::Map(_, Definedness::SignedDivision));
            op.shown = shown(&op).into_iter().take(MAX_SHOWN).collect();
            self.code.ops.push(op);
        }
        Ok(())
    }

    fn frame<'b>(&mut self, body: &'b Body) -> Outcome<Frame<'b>> {
        let mut frame = Frame {
            body,
            order: Order::new(body),
            parameters: body
                .arg_types
                .iter()
                .map(|&ty| self.allocate_for(ty))
                .collect::<Outcome<_>>()?,
            results: Vec::with_capacity(body.insts.len()),
            arrivals: FxHashMap::default(),
            incoming: FxHashMap::default(),
            starts: Vec::new(),
        };
        for (id, inst) in (0..).map(InstId).zip(&body.insts) {
            frame.results.push(match inst.kind {
                InstKind::Load { pointer, .. } if self.is_resource(body, pointer) => {
                    self.allocate([Kind::Handle])?
                }
                _ => match self.member_of(&frame, &inst.kind) {
                    Some(slot) => Span { first: slot.0, len: 1 },
                    None => self.allocate_for(inst.ty)?,
                },
            });
            if let InstKind::Phi { incoming } = &inst.kind {
                frame.arrivals.insert(id, self.allocate_for(inst.ty)?);
                for &(value, from) in incoming {
                    frame.incoming.entry((from, body.block_of(id))).or_default().push((id, value));
                }
            }
        }
        Ok(frame)
    }

    /// A scalar member of an earlier result needs no slot of its own, and so no copy.
    fn member_of(&mut self, frame: &Frame, kind: &InstKind) -> Option<Slot> {
        let InstKind::ExtractValue { aggregate: Operand::Inst(whole), indices } = kind else {
            return None;
        };
        let (span, ty) = (*frame.results.get(whole.index())?, frame.body[*whole].ty);
        let member =
            self.member(ty, (*indices.first()?).into()).ok().filter(|_| indices.len() == 1)?;
        let is_scalar =
            self.code.shader.module[member.ty].scalar_bits().is_some_and(|bits| bits <= 64);
        span.slots().nth(member.scalar).filter(|_| is_scalar)
    }

    pub(super) fn operand(&mut self, frame: &Frame, operand: Operand) -> Outcome<Span> {
        match operand {
            Operand::Inst(id) => Ok(frame.results[id.index()]),
            Operand::Arg(index) => Ok(frame.parameters[index as usize]),
            _ => self.constant(operand),
        }
    }

    fn instruction(&mut self, frame: &Frame, id: InstId) -> Outcome<(Action, Vec<Span>)> {
        let (module, body, inst) = (self.code.shader.module, frame.body, &frame.body[id]);
        let result = frame.results[id.index()];
        match &inst.kind {
            InstKind::Call { callee, args, .. } => {
                return self.call(frame, &inst.kind, *callee, args, result);
            }
            InstKind::Phi { .. } => {
                return Ok((Action::Copy(frame.arrivals[&id].slots().collect()), Vec::new()));
            }
            InstKind::GetElementPtr { source, base, indices, .. } => {
                let (constant, terms) =
                    self.distance(*source, indices, self.is_resource(body, *base))?;
                let operands = [*base].into_iter().chain(terms.iter().map(|term| term.0));
                let args = operands.map(|it| self.operand(frame, it)).collect::<Outcome<_>>()?;
                let strides = terms.iter().map(|term| term.1).collect();
                return Ok((Action::Offset { constant, strides }, args));
            }
            _ => {}
        }
        let args: Vec<_> =
            inst.kind.operands().map(|it| self.operand(frame, it)).collect::<Outcome<_>>()?;
        let first = args.first().copied().unwrap_or_default();
        let [given, wanted] =
            [first, result].map(|it| self.code.number(self.code.kind(it.slot(0))));
        let map = |kernel: Option<_>, rule| {
            let kernel = kernel.ok_or_else(|| Fault::malformed("the operands have the wrong type"));
            kernel.map(|kernel| Action::Map(kernel, rule))
        };
        let types = inst.kind.operands().map(|it| module.type_of(body, it)).chain([inst.ty]);
        let widest = types.filter_map(|ty| module.scalar_type(ty).scalar_bits()).max();
        let action = match &inst.kind {
            kind if let Some(bits @ 65..) = widest => {
                let compound = math::wide(kind, bits, wanted.kind).filter(|_| first.len <= 2);
                let cause = "this operation on integers of over 64 bits is not interpreted";
                Action::Compound(compound.ok_or_else(|| Fault::new(Code::NotRun, cause))?)
            }
            InstKind::Binary { op, .. } => {
                let rule = match op {
                    BinaryOp::And | BinaryOp::Mul => Definedness::Absorbing(0),
                    BinaryOp::Or => Definedness::Absorbing(given.kind.all_ones()),
                    BinaryOp::SDiv | BinaryOp::SRem => Definedness::SignedDivision,
                    _ => Definedness::Plain,
                };
                map(math::binary(*op, given), rule)?
            }
            InstKind::Cast { op: CastOp::Bitcast, .. } if first.len != result.len => {
                Action::Compound(math::repack(given.kind, wanted.kind))
            }
            InstKind::Cast { op, .. } => map(math::cast(*op, given, wanted), Definedness::Plain)?,
            InstKind::Compare { predicate, .. } => {
                map(math::compare(*predicate, given), Definedness::Plain)?
            }
            InstKind::Select { .. } => Action::Select(math::select()),
            InstKind::ExtractValue { .. } if first.slots().any(|it| it == result.slot(0)) => {
                Action::Nothing
            }
            InstKind::ExtractValue { aggregate, indices } => {
                let start = self.member_start(module.type_of(body, *aggregate), indices)?;
                Action::Copy(first.slots().skip(start).take(result.len).collect())
            }
            InstKind::InsertValue { indices, .. } => {
                let start = self.member_start(inst.ty, indices)?;
                let rest = first.slots().skip(start + args[1].len);
                Action::Copy(first.slots().take(start).chain(args[1].slots()).chain(rest).collect())
            }
            InstKind::ExtractElement { .. } => Action::ExtractElement,
            InstKind::InsertElement { .. } => Action::InsertElement,
            InstKind::ShuffleVector { mask, .. } => {
                let undefined = self.scalar_constant(wanted.kind, None)?.slot(0);
                let sources: Vec<_> = first.slots().chain(args[1].slots()).collect();
                let source =
                    |lane| sources.get(module.const_member(*mask, lane)? as usize).copied();
                Action::Copy((0..result.len).map(|it| source(it).unwrap_or(undefined)).collect())
            }
            InstKind::Alloca { allocated, count, .. } if module.const_int(*count) == Some(1) => {
                Action::Copy([self.local(*allocated)?].into())
            }
            InstKind::Alloca { .. } => {
                return Err(Fault::malformed("an alloca must make one object"));
            }
            InstKind::Load { pointer, .. } if self.is_resource(body, *pointer) => {
                Action::Dx(DxOp::CreateHandleForLib)
            }
            InstKind::Load { .. } => Action::Load(self.offsets(inst.ty)?),
            InstKind::Store { value, .. } => {
                Action::Store(self.offsets(module.type_of(body, *value))?)
            }
            InstKind::AtomicRmw { op, .. } => Action::Atomic(*op),
            InstKind::CmpXchg { .. } => Action::CompareExchange,
            InstKind::Return { .. } => Action::Return,
            InstKind::Branch { target } => self.branch(frame, id, &[], *target)?,
            InstKind::CondBranch { if_true, if_false, .. } => {
                self.branch(frame, id, &[(1, *if_true)], *if_false)?
            }
            InstKind::Switch { default, cases, .. } => self.branch(frame, id, cases, *default)?,
            InstKind::Unreachable => {
                return Err(Fault::new(Code::NotRun, "code that is marked unreachable is reached"));
            }
            InstKind::Fence { .. }
            | InstKind::Call { .. }
            | InstKind::Phi { .. }
            | InstKind::GetElementPtr { .. } => Action::Nothing,
        };
        Ok((action, args))
    }

    fn offsets(&mut self, ty: TypeId) -> Outcome<Box<[u32]>> {
        Ok(self.leaves(ty)?.into_iter().map(|(_, offset)| offset).collect())
    }

    fn member_start(&mut self, mut ty: TypeId, indices: &[u32]) -> Outcome<usize> {
        let mut start = 0;
        for &index in indices {
            let member = self.member(ty, index.into())?;
            (ty, start) = (member.ty, start + member.scalar);
        }
        Ok(start)
    }

    fn branch(
        &mut self,
        frame: &Frame,
        id: InstId,
        cases: &[(u64, BlockId)],
        default: BlockId,
    ) -> Outcome<Action> {
        let from = frame.body.block_of(id);
        let mut edge = |to: BlockId| {
            let mut copies = Vec::new();
            for (phi, value) in frame.incoming.get(&(from, to)).into_iter().flatten() {
                copies
                    .extend(self.operand(frame, *value)?.slots().zip(frame.arrivals[phi].slots()));
            }
            let (rank, target) = (frame.order.rank(from, to), frame.starts[to.index()]);
            Ok(Edge { rank, target, copies: copies.into() })
        };
        let cases =
            cases.iter().map(|&(value, to)| Ok((value, edge(to)?))).collect::<Outcome<_>>()?;
        Ok(Action::Branch { cases, default: edge(default)? })
    }
}

/// For each instruction, [`Op::used`].
fn used_members(body: &Body) -> Vec<u8> {
    let mut used = vec![0; body.insts.len()];
    for inst in &body.insts {
        let members = match &inst.kind {
            InstKind::ExtractValue { indices, .. } => {
                indices.first().and_then(|&it| 1u8.checked_shl(it)).unwrap_or(u8::MAX)
            }
            _ => u8::MAX,
        };
        inst.kind.for_each_operand(|operand| {
            if let Operand::Inst(id) = operand {
                used[id.index()] |= members;
            }
        });
    }
    used
}

fn shown(op: &Op) -> Vec<Slot> {
    use DxOp as D;
    let stored = |first: usize, count: usize| {
        let slots = (first..first + count).flat_map(|index| op.span(index).slots());
        slots.filter(|&slot| slot != Slot::ABSENT).collect()
    };
    match op.action {
        Action::Store(_) | Action::Dx(D::TempRegStore) => stored(1, 1),
        Action::Branch { .. } | Action::Return | Action::Dx(D::Discard) => stored(0, 1),
        Action::Dx(D::StoreOutput | D::RawBufferVectorStore) => stored(3, 1),
        Action::Dx(D::BufferStore | D::RawBufferStore) => stored(3, 4),
        Action::Dx(D::TextureStore | D::TextureStoreSample) => stored(4, 4),
        Action::Dx(D::RawBufferVectorLoad) => {
            op.result.slots().take(op.result.len.saturating_sub(1)).collect()
        }
        // Its value is ready only after the callee's steps.
        Action::Call(_) => Vec::new(),
        Action::Dx(_) if op.used != 0 => {
            op.result.slots().zip(0..).filter(|&(_, at)| op.uses(at)).map(|it| it.0).collect()
        }
        _ => op.result.slots().collect(),
    }
}
