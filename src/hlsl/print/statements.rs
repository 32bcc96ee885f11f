//! Spells statements.

use super::BodyPrinter;
use super::expression::{Expr, Kind};
use super::syntax::Form;
use crate::ir::{Inst, Intrinsic, Op, Origin, Scalar, Type, Value};
use crate::plan::{Binding, Case, Local, Set, Source, Statement, Test, ends_in_exit};

impl<'p> BodyPrinter<'p, '_> {
    pub(super) fn push(&mut self, text: &str) {
        self.printer.out.push(text);
    }

    /// One line, or the first of a compound statement.
    pub(super) fn line(&mut self, origin: Origin, inside: impl FnOnce(&mut Self)) {
        self.printer.out.indent();
        self.spanned(origin, inside);
        self.printer.out.end_line();
    }

    pub(super) fn spanned(&mut self, origin: Origin, inside: impl FnOnce(&mut Self)) {
        let span = self.printer.out.open(origin);
        inside(self);
        self.printer.out.close(span);
    }

    /// From the opening brace, on the current line, to the closing one.
    pub(super) fn block_of(&mut self, inside: impl FnOnce(&mut Self)) {
        self.push(" {");
        self.printer.out.end_line();
        self.printer.out.depth += 1;
        inside(self);
        self.printer.out.depth -= 1;
        self.printer.out.indent();
        self.push("}");
    }

    pub(super) fn statements(&mut self, body: &[Statement]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Declare(local) if self.hoisted.contains(local) => {}
            Statement::Declare(local) => self.declare(*local),
            Statement::Set(set) => self.set(set),
            Statement::Effect(value) => self.effect(*value),
            Statement::If { test, then, otherwise, origin } => {
                self.branch(test, [then, otherwise], *origin)
            }
            Statement::Switch { selector, cases, origin } => self.switch(*selector, cases, *origin),
            Statement::Loop { body, continuing, break_if, origin } => {
                self.any_loop([body, continuing], break_if.as_ref(), *origin)
            }
            Statement::For { start, test, step, body, origin } => {
                self.for_loop([start.as_deref(), step.as_deref()], test, body, *origin)
            }
            Statement::Comment(text) => {
                self.line(Origin::NONE, |code| code.push(&format!("// {text}")))
            }
            Statement::Break(origin) => self.line(*origin, |code| code.push("break;")),
            Statement::Continue(origin) => self.line(*origin, |code| code.push("continue;")),
            &Statement::Return(value, origin) => self.line(origin, |code| code.leave(value)),
        }
    }

    fn leave(&mut self, value: Value) {
        self.push("return");
        if let Some(ty) = self.function.result {
            let result = match value {
                Value::ABSENT => Expr::new(
                    Kind::Cast(self.type_name(ty), Expr::constant(Scalar::U32, 0).into()),
                    ty,
                ),
                _ => self.value(value).read_as(ty),
            };
            self.push(" ");
            self.printer.write(&result);
        }
        self.push(";");
    }

    fn declaration(&self, local: Local) -> String {
        let spelled = self.types().spell(self.printer.module, self.locals.list[local.index()].ty);
        let qualifier = if self.precise.contains(&local) { "precise " } else { "" };
        format!("{qualifier}{}", spelled.declare(&self.names[local]))
    }

    pub(super) fn declare(&mut self, local: Local) {
        let (origin, text) =
            (self.function[self.locals.list[local.index()].value].origin, self.declaration(local));
        self.line(origin, |code| code.push(&(text + ";")));
    }

    /// The call that gives the value through `out` arguments, if one does.
    fn out_call(&self, source: &Source) -> Option<&'p Inst> {
        let inst = &self.function[self.locals.computed(source)?];
        self.printer.module.intrinsic_of(inst.op)?.has_out().then_some(inst)
    }

    /// Whether it can stand in the head of a loop.
    pub(super) fn is_expression(&self, set: &Set) -> bool {
        let is_struct = matches!(self.locals.list[set.local.index()].ty, Type::Declared(_));
        !is_struct && self.out_call(&set.source).is_none()
    }

    fn declares(&self, set: &Set) -> bool {
        set.binding != Binding::Assign && !self.hoisted.contains(&set.local)
    }

    pub(super) fn set(&mut self, set: &Set) {
        if let Some(inst) = self.out_call(&set.source) {
            if self.declares(set) {
                self.declare(set.local);
            }
            return self.call_into(inst, self.local(set.local));
        }
        self.line(set.origin, |code| {
            code.assignment(set);
            code.push(";");
        });
    }

    fn call_into(&mut self, inst: &Inst, target: Expr) {
        let Op::Call(id) = inst.op else { return };
        let outs = match target.ty.lanes() as u8 {
            1 => vec![target],
            lanes => (0..lanes).map(|lane| target.clone().swizzled(&[lane])).collect(),
        };
        let call = self.call(id, inst, outs);
        self.expression_line(&call);
    }

    fn expression_line(&mut self, expr: &Expr) {
        self.line(expr.origin, |code| {
            code.printer.write(expr);
            code.push(";");
        });
    }

    /// Without its semicolon.
    pub(super) fn assignment(&mut self, set: &Set) {
        let target = self.local(set.local);
        let source = match set.source {
            Source::Compute(value) => self.compute(value),
            Source::Use(Value::ABSENT) => target.clone(),
            Source::Use(value) => self.value(value),
            Source::Local(local) => self.local(local),
            Source::Number(number) => Expr::constant(target.scalar(), number.into()),
            Source::Test(ref test) => self.test(test),
        };
        if self.declares(set) {
            self.push(&(self.declaration(set.local) + " = "));
            return self.printer.write(&source.read_as(target.ty));
        }
        let (target, source) = changed_lanes(&target, &source).unwrap_or((target, source));
        let updated = updated_operand(&source, |it| it.is_same_place(&target));
        self.assign(&target, source, updated);
    }

    /// `updated` is the operand of `source` that is the target's old value.
    fn assign(&mut self, target: &Expr, source: Expr, updated: Option<usize>) {
        self.printer.write(target);
        match (&source.kind, updated) {
            (Kind::Infix(symbol, pair), Some(own)) => {
                let other = &pair[1 - own];
                let is_step = matches!(*symbol, "+" | "-")
                    && other.bits() == Some(1)
                    && source.ty == target.ty
                    && target.ty.is_integer();
                self.spanned(source.origin, |code| {
                    if is_step {
                        return code.push(&symbol.repeat(2));
                    }
                    code.push(&format!(" {symbol}= "));
                    code.printer.write(other);
                });
            }
            _ => {
                self.push(" = ");
                self.printer.write(&source.read_as(target.ty));
            }
        }
    }

    fn effect(&mut self, value: Value) {
        let inst = &self.function[value];
        match (inst.op, self.printer.module.intrinsic_of(inst.op)) {
            (Op::Discard, _) => self.line(inst.origin, |code| {
                if inst.arg(0) != Value::ABSENT {
                    let condition = code.value(inst.arg(0));
                    code.condition("if", &condition);
                    code.push(" ");
                }
                code.push("discard;");
            }),
            (Op::Store, _) => self.store(inst, None),
            (_, Some(Intrinsic::Assign(mask))) => self.store(inst, Some(mask)),
            (_, Some(intrinsic)) if intrinsic.has_out() => {
                let name = self.scope.claim("unused");
                let text = self.types().spell(self.printer.module, inst.ty).declare(&name);
                self.line(inst.origin, |code| code.push(&(text + ";")));
                self.call_into(inst, Expr::name(name, inst.ty));
            }
            _ => {
                let call = self.compute(value);
                self.expression_line(&call);
            }
        }
    }

    /// `mask` has a bit for each lane that is stored, unless all are.
    fn store(&mut self, inst: &Inst, mask: Option<u8>) {
        let (mut target, source) = (self.value(inst.arg(0)), self.value(inst.arg(1)));
        if let Some(mask) = mask {
            target =
                target.swizzled(&(0..4).filter(|lane| mask >> lane & 1 != 0).collect::<Vec<_>>());
        }
        let updated = updated_operand(&source, |it| it.is_same_place(&target));
        self.line(inst.origin, |code| {
            code.assign(&target, source, updated);
            code.push(";");
        });
    }

    pub(super) fn condition(&mut self, keyword: &str, test: &Expr) {
        self.push(keyword);
        self.push(" (");
        self.printer.write(test);
        self.push(")");
    }

    fn hint(&mut self, origin: Origin) {
        let hints = &self.printer.hints;
        let hint = if (hints.is_branch)(origin) {
            "[branch] "
        } else if (hints.is_flatten)(origin) {
            "[flatten] "
        } else {
            ""
        };
        self.push(hint);
    }

    fn head(&mut self, test: &Test, origin: Origin) {
        let test = self.test(test);
        self.spanned(origin, |code| {
            code.hint(origin);
            code.condition("if", &test);
        });
    }

    pub(super) fn branch(
        &mut self,
        test: &Test,
        [then, mut otherwise]: [&[Statement]; 2],
        origin: Origin,
    ) {
        self.printer.out.indent();
        self.head(test, origin);
        let jump = match (then, otherwise) {
            ([Statement::Break(_)], []) => " break;",
            ([Statement::Continue(_)], []) => " continue;",
            ([Statement::Return(..)], []) if self.function.result.is_none() => " return;",
            _ => "",
        };
        if jump.is_empty() {
            self.block_of(|code| code.statements(then))
        } else {
            self.spanned(origin, |code| code.push(jump))
        }
        while let [Statement::If { test, then, otherwise: rest, origin }] = otherwise {
            self.push(" else ");
            self.head(test, *origin);
            self.block_of(|code| code.statements(then));
            otherwise = rest;
        }
        if !otherwise.is_empty() {
            self.push(" else");
            self.block_of(|code| code.statements(otherwise));
        }
        self.printer.out.end_line();
    }

    fn switch(&mut self, selector: Value, cases: &[Case], origin: Origin) {
        let selector = self.value(selector).typed();
        let selector =
            if selector.is_sign_known { selector } else { selector.signed(false, self.types()) };
        self.printer.out.indent();
        self.spanned(origin, |code| {
            code.hint(origin);
            code.condition("switch", &selector);
        });
        self.block_of(|code| {
            for case in cases.iter().filter(|it| !it.is_default || !it.body.is_empty()) {
                code.printer.out.indent();
                code.spanned(origin, |code| code.labels(case, selector.scalar()));
                code.block_of(|code| {
                    code.statements(&case.body);
                    if !ends_in_exit(&case.body) {
                        code.line(origin, |code| code.push("break;"));
                    }
                });
                code.printer.out.end_line();
            }
        });
        self.printer.out.end_line();
    }

    fn labels(&mut self, case: &Case, scalar: Scalar) {
        if case.is_default {
            return self.push("default:");
        }
        for (position, &value) in case.values.iter().enumerate() {
            if position > 0 {
                self.printer.out.gap();
            }
            self.push("case ");
            self.printer.write(&Expr::constant(scalar, value.into()));
            self.push(":");
        }
    }
}

/// Which operand of an arithmetic `source` lets it be written as `+=` or the like.
fn updated_operand(source: &Expr, is_target: impl Fn(&Expr) -> bool) -> Option<usize> {
    let Kind::Infix(symbol, pair) = &source.kind else { return None };
    let commutes = matches!(*symbol, "+" | "*" | "&" | "|" | "^");
    let is_arithmetic = !matches!(source.form(), Form::Comparison | Form::Logical);
    (0..=usize::from(commutes)).find(|&at| is_arithmetic && is_target(&pair[at]))
}

/// `v.y` and `e`, for `v = float3(v.x, e, v.z)`.
fn changed_lanes(target: &Expr, source: &Expr) -> Option<(Expr, Expr)> {
    let (Kind::Construct(_, parts), true) = (&source.kind, source.ty.matches(target.ty)) else {
        return None;
    };
    let mut next = 0;
    let mut changed = parts.iter().filter_map(|part| {
        let start = next;
        next += part.ty.lanes() as u8;
        let own = target.clone().swizzled(&(start..next).collect::<Vec<_>>());
        (!own.is_same_place(part)).then(|| (own, part.clone()))
    });
    changed.next().filter(|_| parts.len() > 1 && changed.next().is_none())
}
