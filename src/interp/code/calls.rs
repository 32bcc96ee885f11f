//! Decodes calls: of DXIL's operations, and of the shader's own functions.

use super::instructions::Frame;
use super::{Action, Barrier, Decoder, Definedness, Scope, Slot, Span};
use crate::bitcode::{BinaryOp, FunctionId, InstKind, Operand};
use crate::dxil::{DxCallError, DxOp, Effect, Family, demangle, dx_call};
use crate::finding::Code;
use crate::interp::math::{self, Number};
use crate::interp::report::{Fault, Outcome};

const ABSENT: Span = Span { first: Slot::ABSENT.0, len: 1 };

impl Decoder<'_> {
    pub(super) fn call(
        &mut self,
        frame: &Frame,
        kind: &InstKind,
        callee: FunctionId,
        args: &[Operand],
        result: Span,
    ) -> Outcome<(Action, Vec<Span>)> {
        let module = self.code.shader.module;
        match dx_call(module, kind) {
            Some(Ok((DxOp::GetMeshPayload, _))) => {
                let ty = module[module[callee].result].pointee();
                let ty = ty.ok_or_else(|| Fault::malformed("the payload is no pointer"))?;
                Ok((Action::Copy([self.payload(ty)?].into()), Vec::new()))
            }
            Some(Ok((op, operands))) => self.operation(frame, op, operands, result),
            Some(Err(error @ DxCallError::UnknownOpcode(_))) => {
                Err(Fault::new(Code::UnknownOp, error.to_string()))
            }
            Some(Err(error)) => Err(Fault::malformed(error.to_string())),
            None if module[callee].body.is_none() => {
                let name = demangle(&module[callee].name).escape_debug().to_string();
                Err(Fault::new(Code::UnlinkedFunction, format!("`{name}` is in another library")))
            }
            None => {
                let index = self.called.iter().position(|&it| it == callee).unwrap_or_else(|| {
                    self.called.push(callee);
                    self.called.len() - 1
                });
                let args =
                    args.iter().map(|&it| self.operand(frame, it)).collect::<Outcome<_>>()?;
                Ok((Action::Call(index), args))
            }
        }
    }

    fn operation(
        &mut self,
        frame: &Frame,
        op: DxOp,
        operands: &[Operand],
        result: Span,
    ) -> Outcome<(Action, Vec<Span>)> {
        use {DxOp as D, Family as F};
        let module = self.code.shader.module;
        // These pass `undef` for the coordinates and components that they do not use.
        let has_spares = matches!(op.family(), F::Resource | F::Sampling | F::Signature);
        let args = operands.iter().map(|&operand| match has_spares && module.is_undef(operand) {
            true => Ok(ABSENT),
            false => self.operand(frame, operand),
        });
        let args: Vec<_> = args.collect::<Outcome<_>>()?;
        let number = |span: Option<&Span>| {
            self.code.number(self.code.kind(span.map_or(Slot::ABSENT, |it| it.slot(0))))
        };
        let (first, last, wanted) =
            (number(args.first()), number(args.last()), number(Some(&result)));
        let immediate = |index: usize| module.const_int(operands[index]).unwrap_or(u64::MAX);
        let wrong_type = || Fault::malformed(format!("{op} has operands of the wrong type"));

        self.code.uses_quads |= op.effect() == Effect::Convergent && op.family() != F::Wave;
        self.code.writes_resources |= op.effect() == Effect::Write && op.family() == F::Resource;
        self.code.updates_resources |=
            matches!(op, D::AtomicBinOp | D::AtomicCompareExchange | D::BufferUpdateCounter);
        if op.effect() == Effect::Convergent {
            let read = if op.family() == F::Sampling { 2..5 } else { 0..1 };
            let spans = args.get(read).into_iter().flatten();
            self.code.exposed.extend(spans.flat_map(|span| span.slots()));
        }
        let action = match op {
            D::Dot2 | D::Dot3 | D::Dot4 | D::FDot => {
                let slots: Vec<_> = args.iter().flat_map(|span| span.slots()).collect();
                let (left, right) = slots.split_at(slots.len() / 2);
                Action::Dot {
                    multiply: math::binary(BinaryOp::FMul, last).ok_or_else(wrong_type)?,
                    multiply_add: math::intrinsic(D::FMad, last, last).ok_or_else(wrong_type)?,
                    pairs: left.iter().zip(right).map(|(&a, &b)| [a, b]).collect(),
                    spare: self.allocate([last.kind])?.slot(0),
                }
            }
            _ if op.family() == F::Arithmetic || op == D::CheckAccessFullyMapped => {
                let count = args.iter().map(|span| span.len).sum();
                match math::compound(op, last, wanted.kind, count) {
                    Some(compound) => Action::Compound(compound),
                    None => Action::Map(
                        math::intrinsic(op, first, wanted).ok_or_else(wrong_type)?,
                        Definedness::Plain,
                    ),
                }
            }
            D::WaveActiveOp | D::WavePrefixOp => {
                let scope = if op == D::WaveActiveOp { Scope::Wave } else { Scope::Prefix };
                let combination = [Sum, Product, Least, Greatest].get(immediate(1) as usize);
                scan(combination, first, immediate(2) == 0, scope).ok_or_else(wrong_type)?
            }
            D::WaveActiveBit => {
                let combination = [And, Or, Xor].get(immediate(1) as usize);
                scan(combination, first, false, Scope::Wave).ok_or_else(wrong_type)?
            }
            D::WaveMultiPrefixOp => {
                let combination = [Sum, And, Or, Xor, Product].get(immediate(5) as usize);
                scan(combination, first, false, Scope::MaskedPrefix).ok_or_else(wrong_type)?
            }
            D::TraceRay
            | D::CallShader
            | D::ReportHit
            | D::IgnoreHit
            | D::AcceptHitAndEndSearch
                if self.code.stage().is_ray_tracing() =>
            {
                let pointee = operands
                    .last()
                    .and_then(|&it| module[module.type_of(frame.body, it)].pointee());
                Action::Ask(
                    op,
                    pointee.map(|ty| self.leaves(ty)).transpose()?.unwrap_or_default().into(),
                )
            }
            D::DispatchMesh => {
                let ty = operands.last().map(|&it| module.type_of(frame.body, it));
                let ty = ty.and_then(|it| module[it].pointee()).ok_or_else(wrong_type)?;
                self.code.payload_bytes = self.shape(ty)?.bytes as usize;
                Action::Dx(op)
            }
            D::CreateHandleForLib => Action::Copy([args[0].slot(0)].into()),
            D::Barrier | D::BarrierByMemoryType | D::BarrierByMemoryHandle => {
                let has = |operand: usize, bits: u64| immediate(operand) & bits != 0;
                let (orders_groupshared, orders_views) = match op {
                    D::Barrier => (has(0, 8), has(0, 6)),
                    D::BarrierByMemoryType => (has(0, 2), has(0, 1)),
                    _ => (false, false),
                };
                Action::Barrier(Barrier {
                    waits: has(operands.len() - 1, 1),
                    orders_groupshared,
                    orders_views,
                    orders_operand: op == D::BarrierByMemoryHandle,
                })
            }
            _ if op.family() == F::SamplerFeedback => {
                return Err(Fault::new(Code::NotRun, "sampler feedback is not interpreted"));
            }
            _ => Action::Dx(op),
        };
        Ok((action, args))
    }
}

#[derive(Clone, Copy)]
enum Combination {
    Sum,
    Product,
    Least,
    Greatest,
    And,
    Or,
    Xor,
}

use Combination::{And, Greatest, Least, Or, Product, Sum, Xor};

fn scan(
    combination: Option<&Combination>,
    number: Number,
    is_signed: bool,
    scope: Scope,
) -> Option<Action> {
    let real = number.real();
    let binary =
        |integer, float| math::binary(if real.is_some() { float } else { integer }, number);
    let extreme = |float, signed, unsigned| {
        let op = real.map_or(if is_signed { signed } else { unsigned }, |_| float);
        math::intrinsic(op, number, number)
    };
    let (kernel, identity) = match combination? {
        Sum => (binary(BinaryOp::Add, BinaryOp::FAdd), 0),
        Product => (binary(BinaryOp::Mul, BinaryOp::FMul), real.map_or(1, |it| it.write(1.0))),
        // No prefix takes these two, so they need no identity.
        Least => (extreme(DxOp::FMin, DxOp::IMin, DxOp::UMin), 0),
        Greatest => (extreme(DxOp::FMax, DxOp::IMax, DxOp::UMax), 0),
        And => (math::binary(BinaryOp::And, number), number.kind.all_ones()),
        Or => (math::binary(BinaryOp::Or, number), 0),
        Xor => (math::binary(BinaryOp::Xor, number), 0),
    };
    Some(Action::Scan { kernel: kernel?, identity, scope })
}
