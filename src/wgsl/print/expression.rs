//! Spells expressions. Inlining bounds the depth of every recursion here.

use super::Printer;
use super::literal::{self, Typing};
use super::operator::{self, Form, Position};
use crate::finding::Code;
use crate::ir::{CalleeBody, CalleeId, Function, Inst, Math, Op, Type, TypeDecl};
use crate::ir::{Value, Want};
use crate::plan::{Local, Locals};
use crate::print::LocalNames;
use crate::wgsl::spelling::Spelling;

/// Prints the inside of one function.
pub struct BodyPrinter<'p, 'a> {
    pub printer: &'p mut Printer<'a>,
    pub function: &'p Function,
    pub locals: &'p Locals,
    pub names: LocalNames,
}

/// A value as its user wants it.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: Value,
    /// The value's own type, but for its sign; or a vector of it.
    pub ty: Type,
    pub typing: Typing,
}

impl<'p> BodyPrinter<'p, '_> {
    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        self.printer.out.push(text);
    }

    /// The instruction that a use of `value` spells out, unless it reads a local.
    pub fn inlined(&self, value: Value) -> Option<&'p Inst> {
        self.locals.home(value).is_none().then(|| &self.function[value])
    }

    pub fn as_is(&self, value: Value, typing: Typing) -> Operand {
        Operand { value, ty: self.function[value].ty, typing }
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self.inlined(value).is_some_and(|inst| match inst.op {
            Op::Const(_) => true,
            Op::Compose => inst.args.iter().all(|&part| self.is_constant(part)),
            _ => false,
        })
    }

    /// The sign that all of `values` have, constants aside.
    fn shared_sign(&self, values: &[Value]) -> Option<bool> {
        let varying = values.iter().filter(|&&value| !self.is_constant(value));
        let mut signs = varying.map(|&value| self.function[value].ty.is_signed());
        signs.next().filter(|&first| signs.all(|sign| sign == first))
    }

    /// The type that the instruction has when it is spelled with no conversion around it.
    #[inline(always)]
    pub fn natural_type(&self, inst: &Inst, wanted: Type) -> Type {
        if !inst.ty.is_integer() {
            return inst.ty;
        }
        inst.ty.with_sign(self.natural_sign(inst).unwrap_or(wanted.is_signed()))
    }

    /// None where either will do.
    #[inline(never)]
    fn natural_sign(&self, inst: &Inst) -> Option<bool> {
        let module = self.printer.module;
        let first = self.function[inst.arg(0)].ty;
        match inst.op {
            Op::Const(_) | Op::Math(Math::Bitcast) => None,
            Op::Math(Math::UResize) => first.is_integer().then_some(false),
            Op::Math(Math::SResize) => Some(true),
            Op::Math(math) => math.result_is_signed().or(Some(inst.ty.is_signed())),
            Op::Compose => self.shared_sign(&inst.args),
            Op::Select => self.shared_sign(inst.args.get(1..).unwrap_or_default()),
            Op::Swizzle(_) | Op::Load => Some(first.is_signed()),
            Op::Member(member) => Some(module.part_type(first, member).is_signed()),
            Op::Index => Some(module.part_type(first, 0).is_signed()),
            Op::Call(id) => Some(module.result_of(id).unwrap_or(inst.ty).is_signed()),
            _ => Some(inst.ty.is_signed()),
        }
    }

    #[inline]
    fn form(&self, inst: &Inst, ty: Type) -> Form {
        match (inst.op, ty) {
            (Op::Const(bits), Type::Scalar(scalar)) if literal::is_negative(scalar, bits) => {
                Form::Unary
            }
            (Op::AddressOf, _) => Form::Unary,
            (Op::Math(math), _) => match operator::spelling(math, ty) {
                Spelling::Infix(symbol) => Form::of(symbol),
                Spelling::Prefix("!") if self.opposite(inst.arg(0)).is_some() => Form::Comparison,
                Spelling::Prefix(_) => Form::Unary,
                _ => Form::Primary,
            },
            _ => Form::Primary,
        }
    }

    pub fn opposite(&self, value: Value) -> Option<Math> {
        match self.inlined(value)?.op {
            Op::Math(math) => math.opposite(),
            _ => None,
        }
    }

    #[inline(always)]
    fn push_if(&mut self, is_needed: bool, text: &str) {
        if is_needed {
            self.push(text);
        }
    }

    pub fn parenthesised(&mut self, is_needed: bool, inside: impl FnOnce(&mut Self)) {
        self.push_if(is_needed, "(");
        inside(self);
        self.push_if(is_needed, ")");
    }

    pub fn construct(&mut self, ty: Type, inside: impl FnOnce(&mut Self)) {
        self.printer.type_name(ty);
        self.parenthesised(true, inside);
    }

    #[inline(always)]
    pub fn operand(&mut self, operand: Operand, position: Position) {
        let Operand { value, ty, typing } = operand;
        let inst = &self.function[value];
        match (self.locals.home(value), &inst.op) {
            _ if matches!((inst.ty, ty), (Type::Scalar(_), Type::Vector(..))) => {
                self.splat(value, ty)
            }
            (Some(local), _) => self.read(local, inst, ty),
            (_, Op::Const(_) | Op::Global(_) | Op::Absent) => self.leaf(inst, ty, typing, position),
            _ => self.spell(inst, ty, typing, position),
        }
    }

    fn splat(&mut self, value: Value, vector: Type) {
        let ty = vector.scalar().map_or(vector, Type::Scalar);
        self.construct(vector, |code| {
            code.operand(Operand { value, ty, typing: Typing::Inferred }, Position::Free)
        });
    }

    fn read(&mut self, local: Local, inst: &Inst, ty: Type) {
        let converts = inst.ty.is_signed() != ty.is_signed();
        if converts {
            self.printer.type_name(ty);
        }
        self.push_if(converts, "(");
        self.printer.out.push_spanned(inst.origin, &self.names[local]);
        self.push_if(converts, ")");
    }

    /// A value that belongs to no block.
    fn leaf(&mut self, inst: &'p Inst, ty: Type, typing: Typing, position: Position) {
        match (inst.op, inst.ty) {
            (Op::Absent, _) => self.construct(ty, |_| {}),
            (Op::Const(bits), Type::Scalar(own)) => {
                let scalar = own.with_sign(ty.is_signed());
                let is_wrapped = position == Position::Tight && literal::is_negative(scalar, bits);
                self.push_if(is_wrapped, "(");
                let span = self.printer.out.open(inst.origin);
                self.printer.literal(scalar, bits, typing);
                self.printer.out.close(span);
                self.push_if(is_wrapped, ")");
            }
            (Op::Global(id), own) if own.is_signed() == ty.is_signed() => {
                self.printer.out.push_spanned(inst.origin, &self.printer.module[id].name)
            }
            _ => self.spell(inst, ty, typing, position),
        }
    }

    /// Spells the value's instruction, whether or not it has a local.
    #[inline]
    pub fn compute(&mut self, operand: Operand, position: Position) {
        self.spell(&self.function[operand.value], operand.ty, operand.typing, position);
    }

    fn spell(&mut self, inst: &'p Inst, wanted: Type, typing: Typing, position: Position) {
        let natural = self.natural_type(inst, wanted);
        let converts = natural.is_signed() != wanted.is_signed();
        if converts {
            self.printer.type_name(wanted);
        }
        let is_wrapped = converts
            || position != Position::Free && self.form(inst, natural).needs_parentheses(position);
        self.push_if(is_wrapped, "(");
        let span = self.printer.out.open(inst.origin);
        self.instruction(inst, natural, typing);
        self.printer.out.close(span);
        self.push_if(is_wrapped, ")");
    }

    #[inline(always)]
    fn instruction(&mut self, inst: &'p Inst, ty: Type, typing: Typing) {
        let module = self.printer.module;
        let base = |code: &Self| code.as_is(inst.arg(0), Typing::Explicit);
        match (inst.op, ty) {
            (Op::Const(bits), Type::Scalar(scalar)) => self.printer.literal(scalar, bits, typing),
            (Op::KeepInLoop, _) => self.push("true"),
            (Op::Global(id), _) => self.push(&module[id].name),
            (Op::StandIn, _) => self.printer.stand_in(inst.ty),
            (Op::Math(math), _) => self.math(math, inst, ty),
            (Op::Select, _) if ty.scalar().is_some() => self.select(inst, ty),
            (Op::Compose, _) => self.compose(inst, ty, typing),
            (Op::Call(id), _) => self.call(id, inst),
            (Op::Load, _) => self.operand(base(self), Position::Free),
            (Op::AddressOf, _) => {
                self.push("&");
                self.operand(base(self), Position::Tight);
            }
            (Op::Swizzle(lanes), _) => {
                self.operand(base(self), Position::Tight);
                self.push(".");
                lanes.as_slice().iter().for_each(|&lane| self.lane(lane.into()));
            }
            (Op::Member(member), _) => self.member(base(self), member, inst),
            (Op::Index, _) => match self.function.const_bits(inst.arg(1)) {
                Some(lane @ ..4) if base(self).ty.lanes() > 1 => {
                    self.member(base(self), lane as u32, inst)
                }
                _ => {
                    self.operand(base(self), Position::Tight);
                    self.push("[");
                    self.operand(self.as_is(inst.arg(1), Typing::Inferred), Position::Free);
                    self.push("]");
                }
            },
            _ => self.unprintable(inst),
        }
    }

    pub fn unprintable(&mut self, inst: &Inst) {
        let site = self.printer.module.origins.site(inst.origin);
        let message = format!("{:?} reached the printer, which cannot spell it", inst.op);
        self.printer.findings.report(Code::Internal, site, message);
        self.push("unprintable()");
    }

    fn lane(&mut self, lane: usize) {
        self.printer.out.push_short(&"xyzw"[lane & 3..][..1]);
    }

    fn member(&mut self, base: Operand, member: u32, inst: &Inst) {
        self.operand(base, Position::Tight);
        match base.ty {
            Type::Vector(..) => {
                self.push(".");
                self.lane(member as usize);
            }
            Type::Declared(id)
                if let TypeDecl::Struct { members, .. } = &self.printer.module[id] =>
            {
                self.push(".");
                match members.get(member as usize) {
                    Some(member) => self.push(&member.name),
                    None => self.unprintable(inst),
                }
            }
            _ => {
                self.push("[");
                self.printer.out.number(member);
                self.push("]");
            }
        }
    }

    pub fn arguments(
        &mut self,
        values: &[Value],
        operand: impl Fn(&Self, usize, Value) -> Operand,
    ) {
        let has_bracket = |inst: &Inst| {
            matches!(inst.op, Op::Math(_))
                && !inst.ty.is_float()
                && self.form(inst, inst.ty).may_hold_angle_bracket()
        };
        let is_bracket = |&at: &usize| self.inlined(values[at]).is_some_and(has_bracket);
        let last_bracket = (1..values.len()).rfind(is_bracket).unwrap_or(0);
        self.push("(");
        for (at, &value) in values.iter().enumerate() {
            self.printer.out.separate(at);
            let position = if at < last_bracket { Position::BeforeGreater } else { Position::Free };
            self.operand(operand(self, at, value), position);
        }
        self.push(")");
    }

    #[inline]
    pub fn signed_as(&self, value: Value, want: Want, result: Type) -> Type {
        let ty = self.function[value].ty;
        match want {
            Want::Any => ty,
            Want::Signed => ty.with_sign(true),
            Want::Unsigned => ty.with_sign(false),
            Want::Result => ty.with_sign(result.is_signed()),
        }
    }

    fn call(&mut self, id: CalleeId, inst: &Inst) {
        let callee = &self.printer.module[id];
        let is_built_in = matches!(callee.body, CalleeBody::BuiltIn(_));
        let typing = if is_built_in { Typing::Defaulted } else { Typing::Inferred };
        self.push(&callee.name);
        self.arguments(&inst.args, |code, at, value| {
            let want = callee.wants.get(at).copied().unwrap_or(Want::Any);
            Operand { value, ty: code.signed_as(value, want, inst.ty), typing }
        });
    }

    fn select(&mut self, inst: &Inst, ty: Type) {
        self.push("select");
        self.arguments(&[inst.arg(2), inst.arg(1), inst.arg(0)], |code, at, value| match at {
            2 => code.as_is(value, Typing::Inferred),
            _ if code.function.const_bits(inst.arg(1 + at)).is_some() => {
                Operand { value, ty, typing: Typing::Defaulted }
            }
            _ => Operand { value, ty, typing: Typing::Inferred },
        });
    }

    fn compose(&mut self, inst: &Inst, ty: Type, typing: Typing) {
        let module = self.printer.module;
        let is_splat = matches!(ty, Type::Vector(..))
            && self.function[inst.arg(0)].ty.lanes() == 1
            && inst.args.iter().all(|&part| part == inst.arg(0));
        let parts = if is_splat { &inst.args[..inst.args.len().min(1)] } else { &inst.args[..] };
        let typing = if typing == Typing::Mask { typing } else { Typing::Inferred };
        self.printer.type_name(ty);
        self.arguments(parts, |code, at, value| {
            let part = module.part_type(ty, at as u32);
            let ty = if value == Value::ABSENT { part } else { code.function[value].ty };
            Operand { value, ty: ty.with_sign(part.is_signed()), typing }
        });
    }
}
