//! Spells statements.

use super::arithmetic::RightSide;
use super::expression::{BodyPrinter, Operand};
use super::literal::Typing;
use super::operator::{self, Form, Position};
use crate::ir::{Inst, Math, Op, Origin, Property, Scalar, Type, Value};
use crate::plan::{Binding, Case, Local, Set, Source, Statement, Test};
use crate::wgsl::spelling::Spelling;

impl BodyPrinter<'_, '_> {
    pub fn statements(&mut self, body: &[Statement]) {
        for statement in body {
            self.printer.out.indent();
            self.statement(statement);
            self.printer.out.end_line();
        }
    }

    fn block_of(&mut self, inside: impl FnOnce(&mut Self)) {
        self.push(" {");
        self.printer.out.end_line();
        self.printer.out.depth += 1;
        inside(self);
        self.printer.out.depth -= 1;
        self.printer.out.indent();
        self.push("}");
    }

    fn block(&mut self, body: &[Statement]) {
        match body {
            [] => self.push(" {}"),
            _ => self.block_of(|code| code.statements(body)),
        }
    }

    /// One simple statement in braces, on the current line if it fits.
    fn short_block(&mut self, inside: impl Fn(&mut Self)) {
        let mark = self.printer.out.mark();
        self.push(" { ");
        inside(self);
        self.push(" }");
        if !self.printer.out.fits() {
            self.printer.out.undo(mark);
            self.block_of(|code| {
                code.printer.out.indent();
                inside(code);
                code.printer.out.end_line();
            });
        }
    }

    fn compact_block(&mut self, body: &[Statement]) {
        match body {
            [only] if self.is_simple(only) => self.short_block(|code| code.statement(only)),
            _ => self.block(body),
        }
    }

    fn is_simple(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Effect(value) => guard(&self.function[*value]) == Value::ABSENT,
            _ => statement.is_simple(),
        }
    }

    /// A span covers only the head of a compound statement, so that highlighting it stays small.
    fn spanned(&mut self, origin: Origin, inside: impl FnOnce(&mut Self)) {
        let span = self.printer.out.open(origin);
        inside(self);
        self.printer.out.close(span);
    }

    fn name(&mut self, local: Local) {
        self.printer.out.push(&self.names[local]);
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Declare(local) => {
                let info = &self.locals.list[local.index()];
                self.spanned(self.function[info.value].origin, |code| {
                    code.push("var ");
                    code.name(*local);
                    code.push(": ");
                    code.printer.type_name(info.ty);
                    code.push(";");
                });
            }
            Statement::Set(set) => {
                self.set(set);
                self.push(";");
            }
            Statement::Effect(value) => self.effect(*value),
            Statement::If { test, then, otherwise, origin } => {
                self.head("if ", test, *origin);
                if otherwise.is_empty() {
                    self.compact_block(then)
                } else {
                    self.block(then)
                }
                self.otherwise(otherwise);
            }
            Statement::Switch { selector, cases, origin } => self.switch(*selector, cases, *origin),
            Statement::Loop { body, continuing, break_if, origin } => {
                self.spanned(*origin, |code| code.push("loop"));
                self.block_of(|code| {
                    code.statements(body);
                    if !continuing.is_empty() || break_if.is_some() {
                        code.continuing(continuing, break_if.as_ref(), *origin);
                    }
                });
            }
            Statement::For { start: None, test, step: None, body, origin } => {
                self.head("while ", test, *origin);
                self.block(body);
            }
            Statement::For { start, test, step, body, origin } => {
                self.spanned(*origin, |code| {
                    code.push("for (");
                    start.iter().for_each(|start| code.set(start));
                    code.push("; ");
                    code.test(test, Position::Free);
                    code.push(";");
                    code.printer.out.gap();
                    step.iter().for_each(|step| code.set(step));
                    code.push(")");
                });
                self.block(body);
            }
            Statement::Comment(text) => {
                self.push("// ");
                self.push(text);
            }
            Statement::Break(origin) => self.spanned(*origin, |code| code.push("break;")),
            Statement::Continue(origin) => self.spanned(*origin, |code| code.push("continue;")),
            &Statement::Return(value, origin) => self.spanned(origin, |code| {
                code.push("return");
                if let Some(ty) = code.function.result {
                    code.push(" ");
                    code.operand(Operand { value, ty, typing: Typing::Inferred }, Position::Free);
                }
                code.push(";");
            }),
        }
    }

    fn head(&mut self, keyword: &str, test: &Test, origin: Origin) {
        self.spanned(origin, |code| {
            code.push(keyword);
            code.test(test, Position::Free);
        });
    }

    fn otherwise(&mut self, mut body: &[Statement]) {
        while let [Statement::If { test, then, otherwise, origin }] = body {
            self.push(" else ");
            self.head("if ", test, *origin);
            self.block(then);
            body = otherwise;
        }
        if !body.is_empty() {
            self.push(" else");
            self.block(body);
        }
    }

    fn continuing(&mut self, body: &[Statement], break_if: Option<&Test>, origin: Origin) {
        self.printer.out.indent();
        self.spanned(origin, |code| code.push("continuing"));
        self.block_of(|code| {
            code.statements(body);
            if let Some(test) = break_if {
                code.printer.out.indent();
                code.head("break if ", test, origin);
                code.push(";");
                code.printer.out.end_line();
            }
        });
        self.printer.out.end_line();
    }

    fn switch(&mut self, selector: Value, cases: &[Case], origin: Origin) {
        let selector = self.as_is(selector, Typing::Explicit);
        let scalar = selector.ty.scalar().unwrap_or(Scalar::U32);
        self.spanned(origin, |code| {
            code.push("switch ");
            code.operand(selector, Position::Free);
        });
        self.block_of(|code| {
            for case in cases {
                code.printer.out.indent();
                let span = code.printer.out.open(origin);
                code.push(if case.is_default { "default" } else { "case " });
                for (at, &value) in case.values.iter().filter(|_| !case.is_default).enumerate() {
                    code.printer.out.separate(at);
                    code.printer.literal(scalar, value.into(), Typing::Inferred);
                }
                code.push(":");
                code.printer.out.close(span);
                code.compact_block(&case.body);
                code.printer.out.end_line();
            }
        });
    }

    fn set(&mut self, set: &Set) {
        let ty = self.locals.list[set.local.index()].ty;
        let span = self.printer.out.open(set.origin);
        match set.binding {
            Binding::Let => self.push("let "),
            Binding::Var => self.push("var "),
            Binding::Assign => {}
        }
        self.name(set.local);
        let is_assignment = set.binding == Binding::Assign;
        let typing = if is_assignment { Typing::Inferred } else { Typing::Defaulted };
        let is_target = |code: &Self, value| code.locals.home(value) == Some(set.local);
        let computed = self.locals.computed(&set.source).filter(|_| is_assignment);
        if !computed.is_some_and(|value| self.update(value, ty, is_target)) {
            self.push(" = ");
            match set.source {
                Source::Compute(value) => {
                    self.compute(Operand { value, ty, typing }, Position::Free)
                }
                Source::Use(value) => self.operand(Operand { value, ty, typing }, Position::Free),
                Source::Local(local) => self.name(local),
                Source::Number(number) if ty == Type::BOOL => self.printer.out.show(number == 1),
                Source::Number(number) => self.printer.out.number(number),
                Source::Test(ref test) => self.test(test, Position::Free),
            }
        }
        self.printer.out.close(span);
    }

    /// Spells `+= x` or `++`, if `value` combines the assignment's target with something.
    fn update(&mut self, value: Value, ty: Type, is_target: impl Fn(&Self, Value) -> bool) -> bool {
        let inst = &self.function[value];
        let Op::Math(math) = inst.op else { return false };
        let Spelling::Infix(symbol) = operator::spelling(math, ty) else { return false };
        let form = Form::of(symbol);
        let commutes = matches!(symbol, "+" | "*" | "&" | "|" | "^")
            && inst.args.iter().all(|&arg| self.function[arg].ty.scalar().is_some());
        let other = match (is_target(self, inst.arg(0)), commutes && is_target(self, inst.arg(1))) {
            (true, _) => 1,
            (_, true) => 0,
            _ => return false,
        };
        if matches!(form, Form::Comparison | Form::And | Form::Or)
            || self.natural_type(inst, ty) != ty
        {
            return false;
        }
        let right = self.math_operand(math, form, inst, ty, other);
        let (symbol, right) = self.right_side(symbol, right);
        let amount = match right {
            RightSide::Operand(operand) => self.function.const_bits(operand.value),
            RightSide::Magnitude(_, bits) => Some(bits),
        };
        let is_step =
            matches!(math, Math::IAdd | Math::ISub) && matches!(ty, Type::I32 | Type::U32);
        self.push(if is_step && amount == Some(1) { "" } else { " " });
        self.spanned(inst.origin, |code| {
            code.push(symbol);
            if is_step && amount == Some(1) {
                code.push(symbol);
            } else {
                code.push("= ");
                code.right(right, Position::Free);
            }
        });
        true
    }

    fn effect(&mut self, value: Value) {
        let inst = &self.function[value];
        self.spanned(inst.origin, |code| match guard(inst) {
            Value::ABSENT => code.action(value),
            guard => {
                code.push("if ");
                code.operand(code.as_is(guard, Typing::Inferred), Position::Free);
                code.short_block(|code| code.action(value));
            }
        });
    }

    fn action(&mut self, value: Value) {
        let inst = &self.function[value];
        match inst.op {
            Op::Discard => self.push("discard"),
            Op::Store => self.store(inst.arg(0), inst.arg(1)),
            op => {
                let built_in = self.printer.module.built_in_of(op);
                if inst.ty != Type::Void && built_in.is_some_and(|it| !it.is(Property::Ignorable)) {
                    self.push("_ = ");
                }
                self.compute(self.as_is(value, Typing::Inferred), Position::Free);
            }
        }
        self.push(";");
    }

    fn store(&mut self, place: Value, value: Value) {
        let ty = self.function[place].ty;
        let is_target = |code: &Self, operand| {
            code.inlined(operand).is_some_and(|load| load.op == Op::Load && load.arg(0) == place)
        };
        // In `place += x`, the place also stands for the load.
        let operands = self.inlined(value).into_iter().flat_map(|inst| &inst.args);
        let load = operands.copied().find(|&operand| is_target(self, operand));
        self.spanned(load.map_or(Origin::NONE, |load| self.function[load].origin), |code| {
            code.operand(code.as_is(place, Typing::Inferred), Position::Free)
        });
        if self.inlined(value).is_none() || !self.update(value, ty, is_target) {
            self.push(" = ");
            self.operand(Operand { value, ty, typing: Typing::Inferred }, Position::Free);
        }
    }
}

/// The condition of a store or a discard.
fn guard(inst: &Inst) -> Value {
    match inst.op {
        Op::Store => inst.arg(2),
        Op::Discard => inst.arg(0),
        _ => Value::ABSENT,
    }
}
