//! Spells operators and arithmetic intrinsics.
//!
//! HLSL converts between the signs by itself, so a conversion is written only where the sign decides
//! what an operation does.

use super::BodyPrinter;
use super::expression::{Expr, Kind};
use super::literal::Style;
use crate::ir::{Inst, Math, Scalar, Type, Want, float_value};

#[derive(Clone, Copy)]
enum Spelling {
    Infix(&'static str),
    Prefix(&'static str),
    Function(&'static str),
    Conversion,
    /// The lowering has replaced it.
    None,
}

fn spelling(math: Math) -> Spelling {
    use Math::*;
    use Spelling::{Conversion, Function, Infix, Prefix};
    match math {
        IAdd | FAdd => Infix("+"),
        ISub | FSub => Infix("-"),
        IMul | FMul => Infix("*"),
        SDiv | UDiv | UDivNonzero | FDiv => Infix("/"),
        SRem | URem | URemNonzero | FRem => Infix("%"),
        And => Infix("&"),
        Or => Infix("|"),
        Xor => Infix("^"),
        Shl => Infix("<<"),
        LShr | AShr => Infix(">>"),
        IEq | FEq => Infix("=="),
        INe => Infix("!="),
        SLt | ULt | FLt => Infix("<"),
        SLe | ULe | FLe => Infix("<="),
        SGt | UGt | FGt => Infix(">"),
        SGe | UGe | FGe => Infix(">="),
        INeg | FNeg => Prefix("-"),
        Not => Prefix("~"),
        IAbs | FAbs => Function("abs"),
        SMin | UMin | FMin | MinOfNumbers => Function("min"),
        SMax | UMax | FMax | MaxOfNumbers => Function("max"),
        FClamp | SClamp | UClamp => Function("clamp"),
        Saturate | SaturateNumber => Function("saturate"),
        UFirstLeadingBit | SFirstLeadingBit => Function("firstbithigh"),
        FirstTrailingBit => Function("firstbitlow"),
        ReverseBits => Function("reversebits"),
        CountBits => Function("countbits"),
        All => Function("all"),
        Any => Function("any"),
        Fma => Function("fma"),
        Fract => Function("frac"),
        Floor => Function("floor"),
        Ceil => Function("ceil"),
        Trunc => Function("trunc"),
        Round => Function("round"),
        Sqrt => Function("sqrt"),
        Rsqrt => Function("rsqrt"),
        Exp2 => Function("exp2"),
        Log2 => Function("log2"),
        Sin => Function("sin"),
        Cos => Function("cos"),
        Tan => Function("tan"),
        Asin => Function("asin"),
        Acos => Function("acos"),
        Atan => Function("atan"),
        Sinh => Function("sinh"),
        Cosh => Function("cosh"),
        Tanh => Function("tanh"),
        Exp => Function("exp"),
        Log => Function("log"),
        Pow => Function("pow"),
        Lerp => Function("lerp"),
        FMod => Function("fmod"),
        Smoothstep => Function("smoothstep"),
        Dot => Function("dot"),
        IsNan => Function("isnan"),
        IsInf => Function("isinf"),
        IsFinite => Function("isfinite"),
        F32ToF16 => Function("f32tof16"),
        F16ToF32 => Function("f16tof32"),
        UResize | SResize | LowWord | HighWord | JoinWords | UToF | SToF | FResize | FToU
        | FToS | FToUInRange | FToSInRange | Bitcast => Conversion,
        UMulHigh | SMulHigh | UFirstBitHigh | SFirstBitHigh | Ubfe | Ibfe | Bfi | Msad | Dot4U8
        | Dot4I8 | IsNormal => Spelling::None,
    }
}

/// The columns that an operation takes without its operands.
pub fn width(math: Math) -> u32 {
    match spelling(math) {
        Spelling::Infix(_) => 4,
        Spelling::Prefix(_) => 2,
        Spelling::Function(name) => (name.len() + 2 * math.arity()) as u32,
        Spelling::Conversion | Spelling::None => 8,
    }
}

/// The magnitude of a constant that reads better after a minus.
fn magnitude(expr: &Expr) -> Option<u64> {
    let (scalar, bits) = (expr.scalar(), expr.bits()?);
    let signed = scalar.sign_extend(bits);
    if scalar.is_float() {
        return (signed < 0 && float_value(scalar, bits).is_finite())
            .then_some(bits & scalar.mask() >> 1);
    }
    (-(1 << (scalar.bits().max(8) - 8))..0).contains(&signed).then_some(signed.unsigned_abs())
}

impl BodyPrinter<'_, '_> {
    pub(super) fn math(&mut self, math: Math, inst: &Inst) -> Expr {
        let types = self.types();
        let mut args = Vec::new();
        for (position, &value) in inst.args.iter().enumerate() {
            let has_lanes = matches!(math, Math::Dot)
                || inst.args.iter().any(|&it| matches!(self.function[it].ty, Type::Matrix { .. }));
            let arg = if has_lanes { self.whole(value) } else { self.value(value) };
            // Negation and the count of a shift mean the same with either sign.
            let is_free = math == Math::INeg
                || position == 1 && matches!(math, Math::Shl | Math::LShr | Math::AShr);
            args.push(match math.want(position) {
                Want::Signed if !is_free => arg.signed(true, types),
                Want::Unsigned if !is_free && !is_narrowing(math, &arg, inst.ty) => {
                    arg.signed(false, types)
                }
                _ => arg,
            });
        }
        if args.iter().all(Expr::is_constant) && !args.is_empty() {
            args[0] = args[0].clone().typed();
        }
        match (spelling(math), <[Expr; 2]>::try_from(args)) {
            (Spelling::Infix(symbol), Ok(pair)) => self.infix(math, symbol, pair, inst),
            (spelled, args) => {
                let mut args = args.map_or_else(|it| it, Vec::from);
                match spelled {
                    Spelling::Prefix(symbol) if let Some(operand) = args.pop() => {
                        self.prefix(symbol, operand, inst)
                    }
                    Spelling::Function(name) => self.function_of(math, name, args, inst),
                    Spelling::Conversion if !args.is_empty() => self.conversion(math, args, inst),
                    _ => self.unprintable(inst),
                }
            }
        }
    }

    fn prefix(&self, symbol: &'static str, operand: Expr, inst: &Inst) -> Expr {
        if operand.scalar() == Scalar::Bool {
            return operand.negated();
        }
        let wraps = symbol == "-" && (self.printer.hints.wraps)(inst.origin);
        let operand = if wraps { operand.signed(false, self.types()) } else { operand };
        let (ty, is_sign_known) = (operand.ty, operand.is_sign_known);
        Expr { is_sign_known, ..Expr::new(Kind::Prefix(symbol, operand.into()), ty) }
    }

    fn infix(
        &self,
        math: Math,
        symbol: &'static str,
        [left, right]: [Expr; 2],
        inst: &Inst,
    ) -> Expr {
        if [&left, &right].iter().any(|it| matches!(it.ty, Type::Matrix { .. })) {
            return product(left, right, inst.ty);
        }
        let lanes = left.ty.lanes().max(right.ty.lanes());
        if matches!(math, Math::Shl | Math::LShr | Math::AShr) {
            let (ty, is_sign_known) = (Type::of(left.scalar(), lanes), left.is_sign_known);
            return Expr { is_sign_known, ..Expr::infix(symbol, [left.typed(), right], ty) };
        }
        if math == Math::ISub && left.bits() == Some(0) {
            return self.prefix("-", right, inst);
        }
        let operands = [left, right];
        let (mut ty, mut is_sign_known) = self.common_type(&operands, operands[0].ty);
        let [mut left, mut right] = operands.map(|it| it.read_as(ty));
        let mut symbol = symbol;
        match (math, magnitude(&right)) {
            (Math::And | Math::Or, _) if ty.scalar() == Some(Scalar::Bool) => {
                let (operator, function) =
                    if math == Math::And { ("&&", "and") } else { ("||", "or") };
                return if lanes == 1 {
                    Expr::infix(operator, [left, right], ty)
                } else {
                    Expr::call(function, vec![left, right], ty)
                };
            }
            (Math::Xor, _) if ty.scalar() == Some(Scalar::Bool) => symbol = "!=",
            (Math::And | Math::Or | Math::Xor, _) => right = right.styled(Style::Mask),
            (Math::IAdd | Math::FAdd, Some(bits)) => {
                (symbol, right) = ("-", Expr::constant(right.scalar(), bits))
            }
            _ => {}
        }
        let is_arithmetic = matches!(math, Math::IAdd | Math::ISub | Math::IMul);
        if is_arithmetic
            && (ty.is_signed() || !is_sign_known)
            && (self.printer.hints.wraps)(inst.origin)
        {
            // The compiler takes it that signed arithmetic never overflows.
            if right.is_constant() && magnitude(&right).is_none() {
                right = right.signed(false, self.types()).typed();
            } else {
                left = left.signed(false, self.types()).typed();
            }
            (ty, is_sign_known) = (ty.with_sign(false), true);
        }
        if is_arithmetic && !ty.is_signed() && is_small_and_negative(&right) {
            right = right.signed(true, self.types());
        }
        if inst.ty.scalar() == Some(Scalar::Bool) {
            (ty, is_sign_known) = (ty.with_scalar(Scalar::Bool), true);
        }
        Expr { is_sign_known, ..Expr::infix(symbol, [left, right], ty) }
    }

    fn function_of(&self, math: Math, name: &'static str, args: Vec<Expr>, inst: &Inst) -> Expr {
        let lanes = args.iter().map(|it| it.ty.lanes()).max().unwrap_or(1).min(inst.ty.lanes());
        let scalar = inst.ty.scalar().unwrap_or(Scalar::U32);
        let ty = Type::of(math.result_is_signed().map_or(scalar, |it| scalar.with_sign(it)), lanes);
        match (math, &args[..]) {
            // The intrinsic would round its operands to floats.
            (Math::Lerp, [from, to, amount]) if scalar == Scalar::F64 => {
                let span = Expr::infix("-", [to.clone(), from.clone()], ty);
                Expr::infix("+", [from.clone(), Expr::infix("*", [amount.clone(), span], ty)], ty)
            }
            (Math::Fma, _) if scalar != Scalar::F64 => Expr::call("mad", args, ty),
            (Math::CountBits | Math::ReverseBits | Math::FirstTrailingBit, _) => {
                let args = args.into_iter().map(|it| it.signed(false, self.types())).collect();
                Expr::call(name, args, ty.with_sign(false))
            }
            _ => {
                Expr { is_sign_known: math != Math::SFirstLeadingBit, ..Expr::call(name, args, ty) }
            }
        }
    }

    fn conversion(&self, math: Math, mut args: Vec<Expr>, inst: &Inst) -> Expr {
        let (types, first) = (self.types(), args.remove(0));
        let to = inst.ty.scalar().unwrap_or(Scalar::U32);
        let shifted = |symbol, wide: Expr| {
            let ty = wide.ty;
            Expr::infix(symbol, [wide, Expr::constant(Scalar::U32, 32)], ty)
        };
        match (math, args.pop()) {
            (Math::JoinWords, Some(high)) => {
                let ty = Type::of(Scalar::U64, first.ty.lanes().max(high.ty.lanes()));
                Expr::infix("|", [shifted("<<", high.converted(Scalar::U64, types)), first], ty)
            }
            (Math::HighWord, _) => shifted(">>", first).converted(to, types),
            (Math::Bitcast, _) => {
                let ty = first.ty.with_scalar(to);
                let stem = if to.is_float() {
                    "asfloat"
                } else if to.is_signed() {
                    "asint"
                } else {
                    "asuint"
                };
                match (to.bits().min(first.scalar().bits()), types.is_native()) {
                    // Minimum-precision types have no bits of their own.
                    (16, false) if to.is_float() => {
                        let word = first.signed(false, types).converted(Scalar::U32, types);
                        Expr::call("f16tof32", vec![word], ty).converted(to, types)
                    }
                    (16, false) => Expr::call("f32tof16", vec![first], ty).converted(to, types),
                    (bits, _) => Expr::call(
                        format!("{stem}{}", if bits == 16 { "16" } else { "" }),
                        vec![first],
                        ty,
                    ),
                }
            }
            _ => first.converted(math.result_is_signed().map_or(to, |it| to.with_sign(it)), types),
        }
    }
}

/// Cutting bits off means the same with either sign.
fn is_narrowing(math: Math, operand: &Expr, to: Type) -> bool {
    matches!(math, Math::UResize | Math::LowWord)
        && to.scalar().is_some_and(|it| it.bits() < operand.scalar().bits())
}

fn is_small_and_negative(expr: &Expr) -> bool {
    let Kind::Constant(lanes, Style::Plain) = &expr.kind else { return false };
    lanes.iter().any(|&bits| magnitude(&Expr::constant(expr.scalar(), bits)).is_some())
}

/// The IR's columns are HLSL's rows, which swaps the operands; so does a transposed matrix.
fn product(left: Expr, right: Expr, ty: Type) -> Expr {
    let args = match (&left.kind, &right.kind) {
        (Kind::Transposed(_), _) => vec![left.transposed(), right],
        (_, Kind::Transposed(_)) => vec![left, right.transposed()],
        _ => vec![right, left],
    };
    Expr::call("mul", args, ty)
}
