//! Spells operators, arithmetic built-ins and conditions.

use super::expression::{BodyPrinter, Operand};
use super::literal::{self, Typing};
use super::operator::{self, Form, Position};
use crate::emit::plan::Test;
use crate::ir::{Inst, Math, Op, Scalar, Spelling, Type, Value};

/// The right side of an infix operator.
#[derive(Clone, Copy)]
pub enum RightSide {
    Operand(Operand),
    /// The magnitude of a negative constant, whose sign went into the operator.
    Magnitude(Scalar, u64),
}

impl BodyPrinter<'_, '_> {
    /// An operand of `inst`, which is spelled as `math` with a result of type `ty`.
    pub fn math_operand(&self, math: Math, inst: &Inst, ty: Type, at: usize) -> Operand {
        let value = inst.arg(at);
        let mut wanted = self.signed_as(value, math.want(at), ty);
        if matches!(math, Math::IEq | Math::INe) {
            let varying = inst.args.iter().find(|&&arg| !self.is_constant(arg));
            wanted =
                wanted.with_sign(varying.is_some_and(|&arg| self.function[arg].ty.is_signed()));
        }
        let form = match math.spelling() {
            Spelling::Infix(symbol) => Form::of(symbol),
            _ => Form::Primary,
        };
        if let Type::Scalar(scalar) = wanted
            && !form.is_arithmetic()
        {
            wanted = Type::of(scalar, ty.lanes());
        }
        let is_literal = |&arg: &Value| self.function.const_bits(arg).is_some();
        let leads = if form == Form::Shift { true } else { inst.args.iter().all(is_literal) };
        let typing = match at {
            0 if leads => Typing::Explicit,
            _ if form.is_bitwise() => Typing::Mask,
            _ => Typing::Inferred,
        };
        Operand { value, ty: wanted, typing }
    }

    /// The operator and right side of an infix instruction: `a + -1` reads `a - 1`.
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

    pub fn right(&mut self, side: RightSide, position: Position) {
        match side {
            RightSide::Operand(operand) => self.operand(operand, position),
            RightSide::Magnitude(scalar, bits) => {
                self.printer.literal(scalar, bits, Typing::Inferred)
            }
        }
    }

    fn infix(&mut self, symbol: &str) {
        self.printer.out.gap();
        self.push(symbol);
        self.push(" ");
    }

    pub fn math(&mut self, math: Math, inst: &Inst, ty: Type) {
        let first = self.math_operand(math, inst, ty, 0);
        match operator::spelling(math, ty) {
            Spelling::Infix(symbol) => {
                let (symbol, right) = self.right_side(symbol, self.math_operand(math, inst, ty, 1));
                self.operand(first, Position::Left(Form::of(symbol)));
                self.infix(symbol);
                self.right(right, Position::Right(Form::of(symbol)));
            }
            Spelling::Prefix("!") => self.negation(first.value, Position::Free),
            Spelling::Prefix(symbol) => {
                self.push(symbol);
                self.operand(first, Position::Tight);
            }
            Spelling::Function(name) => {
                self.push(name);
                self.arguments(&inst.args, |code, at, _| code.math_operand(math, inst, ty, at));
            }
            Spelling::Construct => self.construct(ty, |code| code.operand(first, Position::Free)),
            Spelling::Bitcast => {
                self.printer.out.show(format_args!("bitcast<{ty}>"));
                self.parenthesised(true, |code| code.operand(first, Position::Free));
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
            code.printer.out.open(inst.origin);
            code.math(math, inst, inst.ty);
            code.printer.out.close();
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
                self.printer.out.open(origin);
                if negated {
                    self.negation(value, position);
                } else {
                    self.operand(self.as_is(value, Typing::Inferred), position);
                }
                self.printer.out.close();
            }
            Test::Equals { local, number, negated } => {
                let (out, name) = (&mut self.printer.out, &self.names[local.index()]);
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
