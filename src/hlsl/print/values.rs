//! Turns values into expressions. Inlining bounds the depth of every recursion here.

use super::BodyPrinter;
use super::expression::{Expr, Kind};
use super::literal::Style;
use crate::finding::Code;
use crate::hlsl::lower::Reference;
use crate::hlsl::types::Types;
use crate::ir::{
    CalleeBody, CalleeId, Inst, Intrinsic, Op, ResourceId, Scalar, Type, TypeDecl, Value, Want,
};
use crate::plan::{Local, Test};

impl<'p, 'a> BodyPrinter<'p, 'a> {
    pub(super) fn types(&self) -> &'a Types {
        &self.printer.declarations.types
    }

    pub(super) fn type_name(&self, ty: Type) -> String {
        let spelled = self.types().spell(self.printer.module, ty);
        spelled.base + &spelled.extents
    }

    /// The instruction that a use of `value` spells out, unless it reads a local.
    pub(super) fn inlined(&self, value: Value) -> Option<&'p Inst> {
        self.locals.home(value).is_none().then(|| &self.function[value])
    }

    pub(super) fn local(&self, local: Local) -> Expr {
        Expr::name(&self.names[local], self.locals.list[local.index()].ty)
    }

    pub(super) fn value(&mut self, value: Value) -> Expr {
        match self.locals.home(value).filter(|_| !self.tested.contains(&value)) {
            Some(local) => Expr { origin: self.function[value].origin, ..self.local(local) },
            None => self.compute(value),
        }
    }

    /// With all its lanes.
    pub(super) fn whole(&mut self, value: Value) -> Expr {
        self.value(value).widened(self.function[value].ty.lanes())
    }

    /// Spells the value's instruction, whether or not it has a local.
    pub(super) fn compute(&mut self, value: Value) -> Expr {
        let (module, inst) = (self.printer.module, &self.function[value]);
        let expr = match inst.op {
            Op::Const(bits) => Expr::constant(inst.ty.scalar().unwrap_or(Scalar::U32), bits),
            Op::KeepInLoop => Expr::constant(Scalar::Bool, 1),
            Op::Global(id) => Expr::name(&module[id].name, inst.ty),
            Op::Math(math) => self.math(math, inst),
            Op::Select => self.select(inst),
            Op::Compose => self.compose(inst),
            Op::Swizzle(lanes) => self.swizzle(inst.arg(0), lanes.as_slice()),
            Op::Load => self.value(inst.arg(0)),
            Op::Handle(id) => self.handle(id, inst),
            Op::NonUniform => {
                Expr::call("NonUniformResourceIndex", vec![self.value(inst.arg(0))], inst.ty)
            }
            Op::Contents => self.object(inst.arg(0)),
            Op::Member(member) => self.member(inst, member),
            Op::Index => {
                let (base, index) = (self.whole(inst.arg(0)), self.whole(inst.arg(1)));
                let ty = if base.ty.lanes() > 1 { Type::Scalar(base.scalar()) } else { inst.ty };
                base.indexed(index, ty)
            }
            Op::Call(id) => self.call(id, inst, Vec::new()),
            _ => self.unprintable(inst),
        };
        if expr.origin == crate::ir::Origin::NONE {
            Expr { origin: inst.origin, ..expr }
        } else {
            expr
        }
    }

    pub(super) fn unprintable(&mut self, inst: &Inst) -> Expr {
        let (site, message) = (
            self.printer.module.origins.site(inst.origin),
            format!("{:?} reached the printer, which cannot spell it", inst.op),
        );
        self.printer.findings.report(Code::Internal, site, message);
        Expr::name("unprintable", inst.ty)
    }

    /// One scalar will do for a lane that is repeated.
    fn swizzle(&mut self, vector: Value, lanes: &[u8]) -> Expr {
        let is_splat = lanes.windows(2).all(|it| it[0] == it[1]);
        self.whole(vector).swizzled(if is_splat { &lanes[..1] } else { lanes })
    }

    fn handle(&mut self, id: ResourceId, inst: &Inst) -> Expr {
        let name = match self.printer.declarations.bindings.get(id.index()).map(|it| &it.reference)
        {
            Some(Reference::Variable(name)) => name.as_str(),
            Some(Reference::Heap(name)) => name,
            Some(Reference::Block) | None => "",
        };
        match inst.arg(0) {
            Value::ABSENT => Expr::name(name, inst.ty),
            element => Expr::name(name, Type::Void).indexed(self.value(element), inst.ty),
        }
    }

    /// A resource with its type, which one that comes straight from a heap lacks.
    fn object(&mut self, value: Value) -> Expr {
        let (expr, ty) = (self.whole(value), self.function[value].ty);
        let is_from_heap = self
            .inlined(value)
            .is_some_and(|it| matches!(it.op, Op::Handle(_)) && ty != Type::Handle);
        if is_from_heap { Expr::new(Kind::Cast(self.type_name(ty), expr.into()), ty) } else { expr }
    }

    fn member(&mut self, inst: &Inst, member: u32) -> Expr {
        let (base, ty) = (self.value(inst.arg(0)), self.function[inst.arg(0)].ty);
        if self.types().is_column_major(ty) {
            return Expr { ty: inst.ty, ..base.transposed() };
        }
        match ty {
            Type::Declared(id)
                if let TypeDecl::Struct { members, .. } = &self.printer.module[id]
                    && let Some(member) = members.get(member as usize) =>
            {
                match &base.kind {
                    Kind::Name(block) if block.is_empty() => Expr::name(&member.name, member.ty),
                    _ => Expr::new(Kind::Field(base.into(), member.name.clone()), member.ty),
                }
            }
            _ => base.indexed(Expr::constant(Scalar::U32, member.into()), inst.ty),
        }
    }

    fn select(&mut self, inst: &Inst) -> Expr {
        let mut condition = self.value(inst.arg(0));
        let mut arms = [1, 2].map(|at| self.object_or_value(inst.arg(at)));
        let (ty, is_sign_known) = self.common_type(&arms, inst.ty);
        arms = arms.map(|arm| arm.read_as(ty));
        if arms.iter().all(Expr::is_constant) {
            arms = [arms[0].clone().typed(), arms[1].clone()];
        }
        let ty = if ty.scalar().is_some() {
            Type::of(arms[0].scalar(), ty.lanes().max(condition.ty.lanes()))
                .with_sign(ty.is_signed())
        } else {
            ty
        };
        if condition.is_constant() {
            condition = condition.typed();
        }
        let [yes, no] = arms;
        let kind = match condition.ty.lanes() {
            1 => Kind::Ternary([condition, yes, no].into()),
            _ => Kind::Call("select".to_owned(), vec![condition, yes, no]),
        };
        Expr { is_sign_known, ..Expr::new(kind, ty) }
    }

    fn object_or_value(&mut self, value: Value) -> Expr {
        if self.function[value].ty.scalar().is_some() {
            self.value(value)
        } else {
            self.object(value)
        }
    }

    /// What HLSL brings these operands to, and whether its sign is sure. `own` decides among constants.
    pub(super) fn common_type(&self, operands: &[Expr], own: Type) -> (Type, bool) {
        let Some(scalar) = operands.first().and_then(|it| it.ty.scalar()) else {
            return (own, true);
        };
        let lanes = operands.iter().map(|it| it.ty.lanes()).max().unwrap_or(1);
        let varying = || operands.iter().filter(|it| !it.is_constant());
        let is_unsigned = varying().any(|it| it.is_sign_known && !it.ty.is_signed());
        let is_signed = if varying().next().is_some() { !is_unsigned } else { own.is_signed() };
        (
            Type::of(scalar.with_sign(is_signed), lanes),
            is_unsigned || varying().all(|it| it.is_sign_known),
        )
    }

    fn compose(&mut self, inst: &Inst) -> Expr {
        let Type::Vector(scalar, lanes) = inst.ty else { return self.aggregate(inst) };
        match inst.args[..] {
            [] => return Expr::constant(scalar, 0),
            [first, ref rest @ ..]
                if self.function[first].ty.lanes() == 1 && rest.iter().all(|&it| it == first) =>
            {
                return self.value(first);
            }
            _ => {}
        }
        let parts: Vec<_> = inst.args.iter().map(|&it| self.whole(it)).collect();
        if let Some(bits) = parts.iter().map(Expr::bits).collect() {
            return Expr::new(Kind::Constant(bits, Style::Plain), inst.ty);
        }
        let ty = Type::Vector(scalar, lanes);
        let parts = parts.into_iter().map(|it| it.read_as(ty)).collect();
        Expr::new(Kind::Construct(self.type_name(ty), parts), ty)
    }

    fn aggregate(&mut self, inst: &Inst) -> Expr {
        let name = self.type_name(inst.ty);
        if inst.args.is_empty() {
            return Expr::new(Kind::Cast(name, Expr::constant(Scalar::U32, 0).into()), inst.ty);
        }
        if let (Type::Matrix { columns, rows }, Some(matrix)) = (inst.ty, self.cornered(inst)) {
            let matrix = self.value(matrix);
            let cast = |name, matrix: Expr| Expr::new(Kind::Cast(name, matrix.into()), inst.ty);
            return match matrix.kind {
                Kind::Transposed(inner) => Expr {
                    ty: inst.ty,
                    ..cast(format!("float{rows}x{columns}"), *inner).transposed()
                },
                _ => cast(name, matrix),
            };
        }
        let parts = inst.args.iter().map(|&it| self.whole(it)).collect();
        Expr::new(
            if matches!(inst.ty, Type::Matrix { .. }) {
                Kind::Call(name, parts)
            } else {
                Kind::Braces(parts)
            },
            inst.ty,
        )
    }

    /// The matrix whose first columns and rows `inst` is made of.
    fn cornered(&self, inst: &Inst) -> Option<Value> {
        let source = |(position, &part): (u64, &Value)| {
            let mut column = self.inlined(part)?;
            if let Op::Swizzle(lanes) = column.op {
                (0..).zip(lanes.as_slice()).all(|(at, &lane)| at == lane).then_some(())?;
                column = self.inlined(column.arg(0))?;
            }
            (column.op == Op::Index && self.function.const_bits(column.arg(1)) == Some(position))
                .then_some(column.arg(0))
        };
        let mut sources = (0..).zip(inst.args.iter()).map(source);
        let first = sources.next()??;
        (matches!(self.function[first].ty, Type::Matrix { .. })
            && sources.all(|it| it == Some(first)))
        .then_some(first)
    }

    /// `outs` follow the operands.
    pub(super) fn call(&mut self, id: CalleeId, inst: &Inst, outs: Vec<Expr>) -> Expr {
        let (callee, types) = (&self.printer.module[id], self.types());
        let mut args = Vec::new();
        for (&value, want) in inst.args.iter().zip(&callee.wants) {
            let arg = self.object(value);
            args.push(match want {
                Want::Any => arg,
                Want::Signed => arg.signed(true, types).typed(),
                Want::Unsigned => arg.signed(false, types).typed(),
                Want::Result => arg.signed(inst.ty.is_signed(), types).typed(),
            });
        }
        args.extend(outs);
        let kind = match callee.body {
            CalleeBody::Intrinsic(Intrinsic::Method | Intrinsic::MethodWithOut)
                if !args.is_empty() =>
            {
                Kind::Method(args.remove(0).into(), callee.name.clone(), args)
            }
            _ => Kind::Call(callee.name.clone(), args),
        };
        Expr {
            origin: inst.origin,
            ..Expr::new(kind, self.printer.module.result_of(id).unwrap_or(inst.ty))
        }
    }

    pub(super) fn test(&mut self, test: &Test) -> Expr {
        let unless = |expr: Expr, negated| if negated { expr.negated() } else { expr };
        match *test {
            Test::Always(holds) => Expr::constant(Scalar::Bool, holds.into()),
            Test::Compare { value, math, negated } => {
                let inst = &self.function[value];
                unless(Expr { origin: inst.origin, ..self.math(math, inst) }, negated)
            }
            Test::Branch { block, negated } => {
                unless(self.value(self.function[block].terminator.operand()), negated)
            }
            Test::Equals { local, number, negated } => match self.local(local) {
                flag if flag.ty == Type::BOOL => unless(flag, negated == (number == 1)),
                path => unless(
                    Expr::infix(
                        "==",
                        [path, Expr::constant(Scalar::I32, number.into())],
                        Type::BOOL,
                    ),
                    negated,
                ),
            },
            Test::All(ref terms) | Test::Any(ref terms) => {
                let (is_all, terms): (_, Vec<_>) =
                    (matches!(test, Test::All(_)), terms.iter().map(|it| self.test(it)).collect());
                let join = |left, right| {
                    Expr::infix(if is_all { "&&" } else { "||" }, [left, right], Type::BOOL)
                };
                terms
                    .into_iter()
                    .reduce(join)
                    .unwrap_or_else(|| Expr::constant(Scalar::Bool, is_all.into()))
            }
        }
    }
}
