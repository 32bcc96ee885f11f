//! Arithmetic, comparisons and conversions: LLVM's own, and DXIL's.

use super::operands::{Extend, Lanes};
use super::{Lifted, Lifter, Outcome, malformed};
use crate::bitcode::{BinaryOp, CastOp, InstKind, Operand, Predicate, TypeId};
use crate::dxil::DxOp;
use crate::ir::{Builder, Math, Op, Scalar, Type, Value};

impl Lifter<'_> {
    /// The operands' scalar type, which must be a float or must not.
    fn operand_kind(&self, operand: Operand, is_float: bool) -> Outcome<Scalar> {
        let scalar = self.scalar(self.type_of(operand))?;
        let wanted = if is_float { "a float is expected" } else { "an integer is expected" };
        if scalar.is_float() == is_float { Ok(scalar) } else { Err(malformed(wanted)) }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, operands: [Operand; 2], ty: TypeId) -> Outcome {
        use {BinaryOp as B, Extend::*};
        let is_float = matches!(op, B::FAdd | B::FSub | B::FMul | B::FDiv | B::FRem);
        let is_bool = self.operand_kind(operands[0], is_float)? == Scalar::Bool;
        let (math, extend) = match op {
            B::And => (Math::And, No),
            B::Or => (Math::Or, No),
            B::Xor => (Math::Xor, No),
            B::Add | B::Sub if is_bool => (Math::Xor, No),
            B::Mul if is_bool => (Math::And, No),
            _ if is_bool => return Err(malformed("a boolean cannot be divided or shifted")),
            B::Add => (Math::IAdd, No),
            B::Sub => (Math::ISub, No),
            B::Mul => (Math::IMul, No),
            B::UDiv => (Math::UDiv, Zero),
            B::URem => (Math::URem, Zero),
            B::SDiv => (Math::SDiv, Sign),
            B::SRem => (Math::SRem, Sign),
            B::Shl => (Math::Shl, No),
            B::LShr => (Math::LShr, Zero),
            B::AShr => (Math::AShr, Sign),
            B::FAdd => (Math::FAdd, No),
            B::FSub => (Math::FSub, No),
            B::FMul => (Math::FMul, No),
            B::FDiv => (Math::FDiv, No),
            B::FRem => (Math::FRem, No),
        };
        let is_shift = matches!(op, B::Shl | B::LShr | B::AShr);
        self.lane_wise(ty, &operands, extend, |this, args| {
            let second = if is_shift {
                this.b.convert(Math::UResize, Scalar::U32, args[1])
            } else {
                args[1]
            };
            Ok(this.b.math(math, &[args[0], second]))
        })
    }

    pub(super) fn compare(
        &mut self,
        predicate: Predicate,
        operands: [Operand; 2],
        ty: TypeId,
    ) -> Outcome {
        use {Extend::*, Predicate as P};
        if predicate == P::Eq && self.reads_break_condition(operands[0]) {
            return Ok(Lifted::Scalar(self.b.emit(Op::KeepInLoop, Type::BOOL, &[])));
        }
        let scalar = self.operand_kind(operands[0], predicate.is_float())?;
        let (math, extend) = match predicate {
            P::Eq => (Math::IEq, Zero),
            P::Ne => (Math::INe, Zero),
            P::Ugt => (Math::UGt, Zero),
            P::Uge => (Math::UGe, Zero),
            P::Ult => (Math::ULt, Zero),
            P::Ule => (Math::ULe, Zero),
            P::Sgt => (Math::SGt, Sign),
            P::Sge => (Math::SGe, Sign),
            P::Slt => (Math::SLt, Sign),
            P::Sle => (Math::SLe, Sign),
            _ => {
                return self.lane_wise(ty, &operands, No, |this, args| {
                    Ok(compare_floats(&mut this.b, predicate, args))
                });
            }
        };
        self.lane_wise(ty, &operands, extend, |this, args| {
            let mut args = [args[0], args[1]];
            if scalar == Scalar::Bool && !matches!(math, Math::IEq | Math::INe) {
                args = args.map(|arg| resize(&mut this.b, arg, Scalar::U32, extend));
            }
            Ok(this.b.math(math, &args))
        })
    }

    /// DXC tests a global that is always zero to keep a wave op inside its loop.
    fn reads_break_condition(&self, operand: Operand) -> bool {
        let Operand::Inst(id) = operand else { return false };
        let InstKind::Load { pointer, .. } = self.frame.body[id].kind else { return false };
        let base = match self.source.constant(pointer).map(|constant| &constant.kind) {
            Some(crate::bitcode::ConstKind::Expr(expression)) => expression.operands().next(),
            _ => Some(pointer),
        };
        matches!(base, Some(Operand::Global(global)) if self.source[global].name == "dx.break.cond")
    }

    pub(super) fn cast(&mut self, op: CastOp, value: Operand, ty: TypeId) -> Outcome {
        use CastOp as C;
        let (from, to) = (self.scalar(self.type_of(value))?, self.scalar(ty)?);
        let (from_bits, to_bits) =
            (self.declared_bits(self.type_of(value)), self.declared_bits(ty));
        let (kinds, extend) = match op {
            C::Trunc => ((false, false), Extend::No),
            C::ZExt => ((false, false), Extend::Zero),
            C::SExt => ((false, false), Extend::Sign),
            C::UiToFp => ((false, true), Extend::Zero),
            C::SiToFp => ((false, true), Extend::Sign),
            C::FpToUi | C::FpToSi => ((true, false), Extend::No),
            C::FpTrunc | C::FpExt => ((true, true), Extend::No),
            C::Bitcast if from_bits == to_bits => ((from.is_float(), to.is_float()), Extend::No),
            _ => return Err(malformed(format!("DXIL has no such {}", op.keyword()))),
        };
        if kinds != (from.is_float(), to.is_float()) {
            return Err(malformed(format!("{} cannot convert between these types", op.keyword())));
        }
        let is_widened = from_bits != from.bits();
        self.lane_wise(ty, &[value], extend, |this, args| {
            let (b, value) = (&mut this.b, args[0]);
            Ok(match op {
                C::Trunc | C::ZExt | C::SExt => resize(b, value, to, extend),
                C::SiToFp if from == Scalar::Bool => {
                    let choices = [-1.0, 0.0].map(|choice| b.float(to, choice));
                    b.select(value, choices[0], choices[1])
                }
                C::UiToFp => b.convert(Math::UToF, to, value),
                C::SiToFp => b.convert(Math::SToF, to, value),
                C::FpToUi | C::FpToSi => {
                    let math = if op == C::FpToUi { Math::FToU } else { Math::FToS };
                    let integer = b.convert(math, to.as_bits(), value);
                    resize(b, integer, to, Extend::No)
                }
                C::FpTrunc | C::FpExt => b.convert(Math::FResize, to, value),
                _ if is_widened && kinds == (true, false) => b.convert(Math::F32ToF16, to, value),
                _ if is_widened && kinds == (false, true) => b.convert(Math::F16ToF32, to, value),
                _ => b.bitcast(to, value),
            })
        })
    }

    /// The ops of the arithmetic family.
    pub(super) fn arithmetic(&mut self, op: DxOp, operands: &[Operand], ty: TypeId) -> Outcome {
        use DxOp as D;
        if let Some((math, extend, is_float)) = lane_wise_math(op) {
            let scalar = self.operand_kind(operands[0], is_float)?;
            let is_word_only = matches!(math, Math::Msad | Math::Ibfe | Math::Ubfe | Math::Bfi);
            if scalar == Scalar::Bool || is_word_only && scalar != Scalar::U32 {
                return Err(malformed(format!("{op} has no overload for {}", scalar.name())));
            }
            return self.lane_wise(ty, operands, extend, |this, args| Ok(this.b.math(math, args)));
        }
        match op {
            // A GPU may fuse it, and must then do so in every shader alike.
            D::FMad
                if self.shared.is_for_direct3d
                    && self.b.is_precise
                    && self.operand_kind(operands[0], true)? != Scalar::F64 =>
            {
                self.lane_wise(ty, operands, Extend::No, |this, args| {
                    Ok(this.b.math(Math::Fma, args))
                })
            }
            D::FMad | D::IMad | D::UMad => {
                self.operand_kind(operands[0], op == D::FMad)?;
                let (mul, add) =
                    if op == D::FMad { (Math::FMul, Math::FAdd) } else { (Math::IMul, Math::IAdd) };
                self.lane_wise(ty, operands, Extend::No, |this, args| {
                    let product = this.b.math(mul, &args[..2]);
                    Ok(this.b.math(add, &[product, args[2]]))
                })
            }
            D::Bfrev | D::Countbits | D::FirstbitLo | D::FirstbitHi | D::FirstbitSHi => {
                self.operand_kind(operands[0], false)?;
                let bits = self.declared_bits(self.type_of(operands[0]));
                self.lane_wise(ty, operands, Extend::Zero, |this, args| {
                    Ok(count_bits(&mut this.b, op, args[0], bits))
                })
            }
            D::BitcastI16toF16
            | D::BitcastF16toI16
            | D::BitcastI32toF32
            | D::BitcastF32toI32
            | D::BitcastI64toF64
            | D::BitcastF64toI64 => self.cast(CastOp::Bitcast, operands[0], ty),
            D::LegacyDoubleToFloat => self.cast(CastOp::FpTrunc, operands[0], ty),
            D::LegacyDoubleToSInt32 => self.cast(CastOp::FpToSi, operands[0], ty),
            D::LegacyDoubleToUInt32 => self.cast(CastOp::FpToUi, operands[0], ty),
            _ => {
                let results = self.mixed_arithmetic(op, operands, ty)?;
                self.assemble(ty, &results)
            }
        }
    }

    fn all_typed(&mut self, operands: &[Operand], scalar: Scalar) -> Outcome<Lanes> {
        operands.iter().map(|&operand| self.typed(operand, scalar)).collect()
    }

    /// Ops whose operands and results differ in type or in number.
    fn mixed_arithmetic(&mut self, op: DxOp, operands: &[Operand], ty: TypeId) -> Outcome<Lanes> {
        use DxOp as D;
        let one = |value: Value| Ok(Lanes::from_slice(&[value]));
        match op {
            D::Dot2 | D::Dot3 | D::Dot4 | D::FDot => {
                self.operand_kind(operands[0], true)?;
                let mut lanes = Lanes::new();
                for &operand in operands {
                    if self.type_of(operand) != self.type_of(operands[0]) {
                        return Err(malformed("the operands differ in type"));
                    }
                    lanes.extend(self.lanes(operand)?);
                }
                let (left, right) = lanes.split_at(lanes.len() / 2);
                one(dot(&mut self.b, left, right)
                    .ok_or_else(|| malformed("the vectors are empty"))?)
            }
            D::Dot2AddHalf => {
                let half = self.operand_kind(operands[1], true)?;
                let (sum, mut lanes) =
                    (self.typed(operands[0], Scalar::F32)?, self.all_typed(&operands[1..], half)?);
                lanes
                    .iter_mut()
                    .for_each(|lane| *lane = self.b.convert(Math::FResize, Scalar::F32, *lane));
                let product = dot(&mut self.b, &lanes[..2], &lanes[2..]).unwrap_or(sum);
                one(self.b.math(Math::FAdd, &[sum, product]))
            }
            D::VectorReduceAnd | D::VectorReduceOr => {
                self.operand_kind(operands[0], false)?;
                let math = if op == D::VectorReduceAnd { Math::And } else { Math::Or };
                let reduced =
                    self.lanes(operands[0])?.into_iter().reduce(|a, b| self.b.math(math, &[a, b]));
                one(reduced.ok_or_else(|| malformed("the vector is empty"))?)
            }
            D::LegacyF32ToF16 => {
                let value = self.typed(operands[0], Scalar::F32)?;
                one(self.b.convert(Math::F32ToF16, Scalar::U32, value))
            }
            D::SplitDouble => {
                let value = self.typed(operands[0], Scalar::F64)?;
                Ok(self.b.split_words(value)[..].into())
            }
            D::Pack4x8 => self.pack(operands).and_then(one),
            D::Unpack4x8 => {
                let (is_signed, packed) =
                    (self.immediate(operands[0])? == 1, self.typed(operands[1], Scalar::U32)?);
                let to = self.leaves(ty)?.first().map_or(Scalar::U32, |scalar| scalar.as_bits());
                let bytes = [0, 8, 16, 24].map(|offset| {
                    let shifted = self.b.math_with(Math::LShr, packed, offset);
                    let byte = self.extend(
                        shifted,
                        8,
                        if is_signed { Extend::Sign } else { Extend::Zero },
                    );
                    self.b.convert(Math::UResize, to, byte)
                });
                Ok(bytes[..].into())
            }
            _ => {
                let words = self.all_typed(operands, Scalar::U32)?;
                word_arithmetic(&mut self.b, op, &words)
                    .ok_or_else(|| malformed(format!("{op} is no arithmetic")))
            }
        }
    }

    fn pack(&mut self, operands: &[Operand]) -> Outcome<Value> {
        let range = match self.immediate(operands[0])? {
            0 => None,
            1 => Some((0, 255)),
            _ => Some((-128i64, 127)),
        };
        let mut packed = None;
        for (offset, &operand) in (0..).step_by(8).zip(&operands[1..]) {
            let mut value = self.index(operand)?;
            if let Some((low, high)) = range {
                value = self.b.math_with(Math::SMax, value, low as u64);
                value = self.b.math_with(Math::SMin, value, high);
            }
            let byte = self.b.math_with(Math::And, value, 0xff);
            let placed = self.b.math_with(Math::Shl, byte, offset);
            packed = Some(packed.map_or(placed, |packed| self.b.math(Math::Or, &[packed, placed])));
        }
        packed.ok_or_else(|| malformed("there is nothing to pack"))
    }
}

/// The op that applies to each lane, how it reads narrow integers, and whether it takes floats.
fn lane_wise_math(op: DxOp) -> Option<(Math, Extend, bool)> {
    use DxOp as D;
    let float = match op {
        D::IMax => return Some((Math::SMax, Extend::Sign, false)),
        D::IMin => return Some((Math::SMin, Extend::Sign, false)),
        D::UMax => return Some((Math::UMax, Extend::Zero, false)),
        D::UMin => return Some((Math::UMin, Extend::Zero, false)),
        D::Msad => return Some((Math::Msad, Extend::Zero, false)),
        D::Ibfe => return Some((Math::Ibfe, Extend::Zero, false)),
        D::Ubfe => return Some((Math::Ubfe, Extend::Zero, false)),
        D::Bfi => return Some((Math::Bfi, Extend::Zero, false)),
        D::FAbs => Math::FAbs,
        D::Saturate => Math::Saturate,
        D::IsNaN => Math::IsNan,
        D::IsInf => Math::IsInf,
        D::IsFinite => Math::IsFinite,
        D::IsNormal => Math::IsNormal,
        D::Cos => Math::Cos,
        D::Sin => Math::Sin,
        D::Tan => Math::Tan,
        D::Acos => Math::Acos,
        D::Asin => Math::Asin,
        D::Atan => Math::Atan,
        D::Hcos => Math::Cosh,
        D::Hsin => Math::Sinh,
        D::Htan => Math::Tanh,
        D::Exp => Math::Exp2,
        D::Frc => Math::Fract,
        D::Log => Math::Log2,
        D::Sqrt => Math::Sqrt,
        D::Rsqrt => Math::Rsqrt,
        D::Round_ne => Math::Round,
        D::Round_ni => Math::Floor,
        D::Round_pi => Math::Ceil,
        D::Round_z => Math::Trunc,
        D::FMax => Math::FMax,
        D::FMin => Math::FMin,
        D::Fma => Math::Fma,
        _ => return None,
    };
    Some((float, Extend::No, true))
}

/// Ops whose operands are all 32-bit integers.
fn word_arithmetic(b: &mut Builder<'_>, op: DxOp, words: &[Value]) -> Option<Lanes> {
    use DxOp as D;
    let results: &[Value] = match op {
        D::IMul => &[b.math(Math::SMulHigh, words), b.math(Math::IMul, words)],
        D::UMul => &[b.math(Math::UMulHigh, words), b.math(Math::IMul, words)],
        D::UDiv => &[b.math(Math::UDiv, words), b.math(Math::URem, words)],
        D::UAddc => {
            let sum = b.math(Math::IAdd, words);
            &[sum, b.math(Math::ULt, &[sum, words[0]])]
        }
        D::USubb => &[b.math(Math::ISub, words), b.math(Math::ULt, words)],
        D::MakeDouble => &[b.join_words(Scalar::F64, [words[0], words[1]])],
        D::LegacyF16ToF32 => &[b.convert(Math::F16ToF32, Scalar::F32, words[0])],
        D::Dot4AddI8Packed | D::Dot4AddU8Packed => {
            let math = if op == D::Dot4AddI8Packed { Math::Dot4I8 } else { Math::Dot4U8 };
            let product = b.math(math, &words[1..]);
            &[b.math(Math::IAdd, &[words[0], product])]
        }
        _ => return None,
    };
    Some(results.into())
}

fn dot(b: &mut Builder<'_>, left: &[Value], right: &[Value]) -> Option<Value> {
    let mut sum = None;
    for (left, right) in left.chunks(4).zip(right.chunks(4)) {
        let math = if left.len() == 1 { Math::FMul } else { Math::Dot };
        let vectors = [b.compose(left), b.compose(right)];
        let product = b.math(math, &vectors);
        sum = Some(sum.map_or(product, |sum| b.math(Math::FAdd, &[sum, product])));
    }
    sum
}

/// From any integer or boolean to any other.
fn resize(b: &mut Builder<'_>, value: Value, to: Scalar, extend: Extend) -> Value {
    let from = b.ty(value).scalar().unwrap_or(to);
    match (from, to, extend) {
        (Scalar::Bool, Scalar::Bool, _) => value,
        (_, Scalar::Bool, _) => {
            let lowest = b.math_with(Math::And, value, 1);
            b.math_with(Math::INe, lowest, 0)
        }
        (Scalar::Bool, _, Extend::Sign) => {
            let (ones, zero) = (b.constant(to, u64::MAX), b.constant(to, 0));
            b.select(value, ones, zero)
        }
        (.., Extend::Sign) if to.bits() > from.bits() => b.convert(Math::SResize, to, value),
        _ => b.convert(Math::UResize, to, value),
    }
}

fn compare_floats(b: &mut Builder<'_>, predicate: Predicate, args: &[Value]) -> Value {
    use Predicate as P;
    let either = |b: &mut Builder<'_>, pair: [Value; 2]| b.math(Math::Or, &pair);
    let positive = match predicate {
        P::FOeq | P::FUne => b.math(Math::FEq, args),
        P::FOgt | P::FUle => b.math(Math::FGt, args),
        P::FOge | P::FUlt => b.math(Math::FGe, args),
        P::FOlt | P::FUge => b.math(Math::FLt, args),
        P::FOle | P::FUgt => b.math(Math::FLe, args),
        P::FOne | P::FUeq => {
            let pair = [b.math(Math::FLt, args), b.math(Math::FGt, args)];
            either(b, pair)
        }
        P::FUno | P::FOrd => {
            let pair = [b.math(Math::IsNan, &args[..1]), b.math(Math::IsNan, &args[1..])];
            either(b, pair)
        }
        _ => b.bool(false),
    };
    let is_negated = matches!(
        predicate,
        P::FUne | P::FUle | P::FUlt | P::FUge | P::FUgt | P::FUeq | P::FOrd | P::FTrue
    );
    if is_negated { b.math(Math::Not, &[positive]) } else { positive }
}

/// Bit counts, searches and reversal of a zero-extended `bits`-wide value, in 32-bit steps.
fn count_bits(b: &mut Builder<'_>, op: DxOp, value: Value, bits: u32) -> Value {
    let held = b.ty(value).scalar().unwrap_or(Scalar::U32);
    let math = match op {
        DxOp::Bfrev => Math::ReverseBits,
        DxOp::Countbits => Math::CountBits,
        DxOp::FirstbitLo => Math::FirstTrailingBit,
        DxOp::FirstbitSHi if bits == 32 => Math::SFirstBitHigh,
        _ => Math::UFirstBitHigh,
    };
    // The first bit that differs from the sign is the first set bit once the sign is cancelled.
    let cancel_sign = |b: &mut Builder<'_>, word: Value, top: Value| {
        let sign = b.math_with(Math::AShr, top, 31);
        b.math(Math::Xor, &[word, sign])
    };
    if held.bits() == 64 {
        let mut words = b.split_words(value);
        if op == DxOp::FirstbitSHi {
            words = words.map(|word| cancel_sign(b, word, words[1]));
        }
        let [low, high] = words.map(|word| b.math(math, &[word]));
        let [near, far] = if op == DxOp::FirstbitLo { [low, high] } else { [high, low] };
        return match op {
            DxOp::Bfrev => b.join_words(held, [high, low]),
            DxOp::Countbits => b.math(Math::IAdd, &[low, high]),
            _ => {
                // No match is all ones, which stays so and loses the comparison.
                let far = b.math_with(Math::Or, far, 32);
                b.math(Math::UMin, &[near, far])
            }
        };
    }
    let mut word = b.convert(Math::UResize, Scalar::U32, value);
    if bits < 32 && !matches!(op, DxOp::Countbits | DxOp::FirstbitLo) {
        word = b.math_with(Math::Shl, word, (32 - bits).into());
        if op == DxOp::FirstbitSHi {
            word = cancel_sign(b, word, word);
            word = b.math_with(Math::And, word, u64::MAX << (32 - bits));
        }
    }
    let result = b.math(math, &[word]);
    if op == DxOp::Bfrev { resize(b, result, held, Extend::No) } else { result }
}
