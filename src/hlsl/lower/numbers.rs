//! The arithmetic that DXIL has and HLSL has no operator or intrinsic for.

use super::{Context, call};
use crate::ir::*;

/// A function that the output defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Helper {
    name: &'static str,
    result: &'static str,
    /// From the parameters on.
    text: &'static str,
}

impl Helper {
    pub fn text(self, name: &str) -> String {
        format!("{} {name}{}", self.result, self.text)
    }
}

macro_rules! helpers {
    ($($constant:ident $result:literal $name:literal $text:literal;)*) => {
        $(const $constant: Helper = Helper { name: $name, result: $result, text: $text };)*
    };
}

helpers! {
    WORDS "uint2" "wordsOf" "(double x) {\n    uint2 words;\n    asuint(x, words.x, words.y);\n    return words;\n}";
    MUL_HIGH "uint" "mulHigh" "(uint a, uint b) {\n    return uint(uint64_t(a) * b >> 32);\n}";
    SIGNED_MUL_HIGH "int" "signedMulHigh" "(int a, int b) {\n    return int(int64_t(a) * b >> 32);\n}";
    LEADING_ZEROS "uint" "leadingZeros" "(uint x) {\n    return x == 0 ? 0xffffffffu : 31 - firstbithigh(x);\n}";
    EXTRACT "uint" "extractBits" "(uint width, uint offset, uint x) {\n    return x >> offset & (1u << width) - 1;\n}";
    SIGNED_EXTRACT "int" "extractSignedBits" "(uint width, uint offset, int x) {\n    uint spare = 32 - (width & 31);\n    return spare == 32 ? 0 : x >> offset << spare >> spare;\n}";
    INSERT "uint" "insertBits" "(uint width, uint offset, uint x, uint into) {\n    uint mask = (1u << width) - 1 << offset;\n    return x << offset & mask | into & ~mask;\n}";
}

impl Context<'_> {
    /// It runs on scalars, so that no helper needs a form for vectors.
    pub(super) fn lower_numbers(&mut self, module: &mut Module) {
        module.rewrite_if(|inst| matches!(inst.op, Op::Math(_)), |b, inst| self.number_op(b, inst));
    }

    fn helper(&mut self, b: &mut Builder<'_>, helper: Helper, ty: Type, args: &[Value]) -> Value {
        let helpers = &mut self.out.helpers;
        let position = helpers.iter().position(|it| it.0 == helper).unwrap_or_else(|| {
            helpers.push((helper, b.module.names.claim(helper.name)));
            helpers.len() - 1
        });
        call(b, &helpers[position].1, Effect::Pure, ty, args)
    }

    fn number_op(&mut self, b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
        let (Op::Math(math), first) = (inst.op, inst.arg(0)) else { return None };
        let helper = match math {
            // The words of a double are reached without a 64-bit integer, which is a feature of its own.
            Math::Bitcast if b.ty(first) == Type::Scalar(Scalar::F64) => {
                let words = self.helper(b, WORDS, Type::Vector(Scalar::U32, 2), &[first]);
                let words = [b.lane(words, 0), b.lane(words, 1)];
                return Some(b.emit(Op::Math(Math::JoinWords), Type::Scalar(Scalar::U64), &words));
            }
            Math::Bitcast if inst.ty == Type::Scalar(Scalar::F64) => {
                let words = b.split_words(first).map(|it| (it, Want::Unsigned));
                return Some(b.intrinsic(
                    ("asdouble", Intrinsic::LaneWise),
                    Effect::Pure,
                    inst.ty,
                    &words,
                ));
            }
            Math::IsNormal => {
                let scalar = b.ty(first).scalar()?;
                let least = b.float(
                    scalar,
                    if scalar == Scalar::F16 { 2f64.powi(-14) } else { f32::MIN_POSITIVE.into() },
                );
                let size = b.math(Math::FAbs, &[first]);
                let tests = [b.math(Math::IsFinite, &[first]), b.math(Math::FGe, &[size, least])];
                return Some(b.math(Math::And, &tests));
            }
            Math::SFirstBitHigh => {
                let sign = b.math_with(Math::AShr, first, 31);
                let cancelled = b.math(Math::Xor, &[first, sign]);
                return Some(self.helper(b, LEADING_ZEROS, Type::U32, &[cancelled]));
            }
            Math::Msad => {
                let zero = b.u32(0);
                let args = [
                    first,
                    b.compose(&[inst.arg(1), zero]),
                    b.compose(&[inst.arg(2), zero, zero, zero]),
                ];
                let sums = call(b, "msad4", Effect::Pure, Type::Vector(Scalar::U32, 4), &args);
                return Some(b.lane(sums, 0));
            }
            Math::Dot4U8 | Math::Dot4I8 => {
                let name =
                    if math == Math::Dot4U8 { "dot4add_u8packed" } else { "dot4add_i8packed" };
                let args = [
                    (first, Want::Unsigned),
                    (inst.arg(1), Want::Unsigned),
                    (b.u32(0), Want::Result),
                ];
                return Some(b.intrinsic(
                    (name, Intrinsic::Function),
                    Effect::Pure,
                    inst.ty,
                    &args,
                ));
            }
            Math::UFirstBitHigh => LEADING_ZEROS,
            Math::UMulHigh => MUL_HIGH,
            Math::SMulHigh => SIGNED_MUL_HIGH,
            Math::Ubfe => EXTRACT,
            Math::Ibfe => SIGNED_EXTRACT,
            Math::Bfi => INSERT,
            _ => return None,
        };
        Some(self.helper(b, helper, inst.ty, &inst.args))
    }
}
