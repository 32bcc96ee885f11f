//! Spells operators, arithmetic built-ins and conditions.

use super::expression::{BodyPrinter, Operand};
use super::literal::{self, Typing};
use super::operator::{self, Form, Position};
use crate::ir::{Inst, Math, Op, Scalar, Type, Value};
use crate::plan::Test;
use crate::wgsl::spelling::Spelling;

/// The right side of an infix operator.
#[derive(Clone, Copy)]
pub enum RightSide {
    Operand(Operand),
    /// The magnitude of a negative constant, whose sign went into the operator.
    Magnitude(Scalar, u64),
}

impl BodyPrinter<'_, '_> {
    /// An operand of `inst`, which is spelled as `math` in this form, with a result of type `ty`.
    #[inline(always)]
    pub fn math_operand(
        &self,
        math: Math,
        form: Form,
        inst: &Inst,
        ty: Type,
        at: usize,
    ) -> Operand {
        let value = inst.arg(at);
        let mut wanted = self.function[value].ty;
        if wanted.is_integer() {
            wanted = self.integer_operand(math, inst, ty, at);
        }
        if let Type::Scalar(scalar) = wanted
            && !form.is_arithmetic()
        {
            wanted = Type::of(scalar, ty.lanes());
        }
        let is_literal = |&arg: &Value| self.function.const_bits(arg).is_some();
        let typing = match at {
            0 if form == Form::Shift || inst.args.iter().all(is_literal) => Typing::Explicit,
            _ if form.is_bitwise() => Typing::Mask,
            _ => Typing::Inferred,
        };
        Operand { value, ty: wanted, typing }
    }

    fn integer_operand(&self, math: Math, inst: &Inst, ty: Type, at: usize) -> Type {
        let wanted = self.signed_as(inst.arg(at), math.want(at), ty);
        if !matches!(math, Math::IEq | Math::INe) {
            return wanted;
        }
        let varying = inst.args.iter().find(|&&arg| !self.is_constant(arg));
        wanted.with_sign(varying.is_some_and(|&arg| self.function[arg].ty.is_signed()))
    }

    /// The operator and right side of an infix instruction: `a + -1` reads `a - 1`.
    #[inline(always)]
    pub fn right_side(&self, symbol: &'static str, right: Operand) -> (&'static str, RightSide) {
        if let ("+", Some(bits), Type::Scalar(scalar)) =
            (symbol, self.function.const_bits(right.value), right.ty)
            && !literal::is_non_finite(scalar, bits)
        {
            let signed = scalar.sign_extend(bits);
            let reach = 1 << (scalar.bits() - if scalar.is_signed() { 2 } else { 8 });
            if scalar.is_float() && signed < 0 {
                return ("-", RightSide::Magnitude(scalar, bits & scalar.mask() >> 1));
            } else if scalar.is_integer() && (-reach..0).contains(&signed) {
                return ("-", RightSide::Magnitude(scalar, signed.unsigned_abs()));
            }
        }
        (symbol, RightSide::Operand(right))
    }

    #[inline(always)]
    pub fn right(&mut self, side: RightSide, position: Position) {
        match side {
            RightSide::Operand(operand) => self.operand(operand, position),
            RightSide::Magnitude(scalar, bits) => {
                self.printer.literal(scalar, bits, Typing::Inferred)
            }
        }
    }

    #[inline]
    fn infix(&mut self, symbol: &str) {
        self.printer.out.gap();
        self.printer.out.push_short(symbol);
        self.push(" ");
    }

    pub fn math(&mut self, math: Math, inst: &Inst, ty: Type) {
        let argument = |code: &Self, at| code.math_operand(math, Form::Primary, inst, ty, at);
        let only_argument = |code: &mut Self| code.operand(argument(code, 0), Position::Free);
        match operator::spelling(math, ty) {
            Spelling::Infix(symbol) => {
                let form = Form::of(symbol);
                self.operand(self.math_operand(math, form, inst, ty, 0), Position::Left(form));
                let right = self.math_operand(math, form, inst, ty, 1);
                let (symbol, right) = self.right_side(symbol, right);
                self.infix(symbol);
                self.right(right, Position::Right(form));
            }
            Spelling::Prefix("!") => self.negation(inst.arg(0), Position::Free),
            Spelling::Prefix(symbol) => {
                self.push(symbol);
                self.operand(argument(self, 0), Position::Tight);
            }
            Spelling::Function(name) => {
                self.push(name);
                self.arguments(&inst.args, |code, at, _| argument(code, at));
            }
            Spelling::Construct => self.construct(ty, only_argument),
            Spelling::Bitcast => {
                self.push("bitcast<");
                self.printer.type_name(ty);
                self.push(">");
                self.parenthesised(true, only_argument);
            }
            Spelling::Guarded => self.unprintable(inst),
        }
    }

    fn negation(&mut self, value: Value, position: Position) {
        let Some(opposite) = self.opposite(value) else {
            self.push("!");
            return self.operand(self.as_is(value, Typing::Inferred), Position::Tight);
        };
        self.comparison(opposite, value, position);
    }

    /// Spells the operands of the comparison `value` around another operator.
    fn comparison(&mut self, math: Math, value: Value, position: Position) {
        let inst = &self.function[value];
        self.parenthesised(Form::Comparison.needs_parentheses(position), |code| {
            let span = code.printer.out.open(inst.origin);
            code.math(math, inst, inst.ty);
            code.printer.out.close(span);
        });
    }

    pub fn test(&mut self, test: &Test, position: Position) {
        match *test {
            Test::Always(holds) => self.printer.out.show(holds),
            Test::Compare { value, math, negated } => {
                let math = math.opposite().filter(|_| negated).unwrap_or(math);
                self.comparison(math, value, position);
            }
            Test::Branch { block, mut negated } => {
                let origin = self.function[block].origin;
                let mut value = self.function[block].terminator.operand();
                while let Some(inst) = self.inlined(value).filter(|i| i.op == Op::Math(Math::Not)) {
                    (value, negated) = (inst.arg(0), !negated);
                }
                let span = self.printer.out.open(origin);
                if negated {
                    self.negation(value, position);
                } else {
                    self.operand(self.as_is(value, Typing::Inferred), position);
                }
                self.printer.out.close(span);
            }
            Test::Equals { local, number, negated } => {
                let (out, name) = (&mut self.printer.out, &self.names[local]);
                if self.locals.list[local.index()].ty == Type::BOOL {
                    out.push(if negated == (number == 1) { "!" } else { "" });
                    out.push(name);
                } else {
                    out.show(format_args!("{name} {} {number}", if negated { "!=" } else { "==" }));
                }
            }
            Test::All(ref terms) | Test::Any(ref terms) => {
                let symbol = if matches!(test, Test::All(_)) { "&&" } else { "||" };
                self.parenthesised(Form::of(symbol).needs_parentheses(position), |code| {
                    for (at, term) in terms.iter().enumerate() {
                        if at > 0 {
                            code.infix(symbol);
                        }
                        code.test(term, Position::Left(Form::of(symbol)));
                    }
                });
            }
        }
    }
}
