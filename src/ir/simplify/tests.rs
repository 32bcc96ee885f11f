use crate::ir::{
    BlockId, Builder, Function, Math, Math::*, Module, Op, Origin, Scalar, Type, Value,
};
use Scalar::{F16, F32, F64, U16, U32, U64};

const NAN: u64 = 0x7fc0_0000;
const ONES: u64 = 0xffff_ffff;

fn bits(value: f32) -> u64 {
    value.to_bits().into()
}

/// Builds on one parameter of type `ty`, and spells the result as nested calls on `x`.
fn spell(is_plain: bool, ty: Type, build: impl FnOnce(&mut Builder<'_>, Value) -> Value) -> String {
    fn text(function: &Function, value: Value) -> String {
        let inst = &function[value];
        let args: Vec<_> = inst.args.iter().map(|&arg| text(function, arg)).collect();
        let args = args.join(", ");
        match inst.op {
            Op::Param => "x".to_owned(),
            Op::Const(bits) => bits.to_string(),
            Op::Math(math) => format!("{math:?}({args})"),
            Op::Swizzle(lanes) => format!("{args}{:?}", lanes.as_slice()),
            op => format!("{op:?}({args})"),
        }
    }
    let (mut module, mut function) = (Module::default(), Function::new("main".to_owned()));
    module.is_plain = is_plain;
    let x = function.add_param(BlockId::ENTRY, ty, Origin::NONE);
    let result = build(&mut Builder::new(&mut module, &mut function, BlockId::ENTRY), x);
    text(&function, result)
}

/// Applies each operation with its constant in turn.
fn chain(is_plain: bool, steps: &[(Math, u64)]) -> String {
    spell(is_plain, Type::U32, |b, x| {
        steps.iter().fold(x, |value, &(math, constant)| b.math_with(math, value, constant))
    })
}

#[test]
fn constants_fold_with_direct3d_rules() {
    let just_over_a_tie = (1.0 + 2f64.powi(-11) + 2f64.powi(-40)).to_bits();
    let cases: &[(Math, Scalar, &[u64], Scalar, u64)] = &[
        (IAdd, U32, &[ONES, 2], U32, 1),
        (IMul, U16, &[0x100, 0x101], U16, 0x100),
        (UDiv, U32, &[7, 0], U32, ONES),
        (URem, U64, &[7, 0], U64, u64::MAX),
        (SDiv, U32, &[1 << 31, ONES], U32, 1 << 31),
        (SRem, U64, &[1 << 63, u64::MAX], U64, 0),
        (Shl, U32, &[3, 33], U32, 6),
        (AShr, U32, &[1 << 31, 31], U32, ONES),
        (SMulHigh, U32, &[ONES, 2], U32, ONES),
        (UFirstBitHigh, U32, &[0x1000_0000], U32, 3),
        (SFirstBitHigh, U32, &[ONES], U32, ONES),
        (FirstTrailingBit, U32, &[0x50], U32, 4),
        (Ubfe, U32, &[32, 4, 0xff0], U32, 0),
        (Ibfe, U32, &[8, 28, 0x8000_0000], U32, 0xffff_fff8),
        (Bfi, U32, &[4, 8, 0xab, 0xffff], U32, 0xfbff),
        (Msad, U32, &[0x0005_000a, 0x0907_0903, 1], U32, 10),
        (Dot4I8, U32, &[0x02ff, 0x0304], U32, 2),
        (FDiv, F32, &[bits(1.0), 0], F32, bits(f32::INFINITY)),
        (Log2, F32, &[0], F32, bits(f32::NEG_INFINITY)),
        (Sqrt, F32, &[bits(-1.0)], F32, NAN),
        (FMin, F32, &[NAN, bits(2.0)], F32, bits(2.0)),
        (FMax, F32, &[bits(2.0), NAN], F32, bits(2.0)),
        (Saturate, F32, &[NAN], F32, 0),
        (Fract, F32, &[bits(-1e-20)], F32, bits(1.0) - 1),
        (Round, F32, &[bits(2.5)], F32, bits(2.0)),
        (FNeg, F32, &[NAN | 1], F32, 0xffc0_0001),
        (FAdd, F16, &[0x7bff, 0x7bff], F16, 0x7c00),
        (FToU, F32, &[bits(1e20)], U32, ONES),
        (FToS, F32, &[NAN], U32, 0),
        (FToS, F32, &[bits(-1e9)], U16, 0x8000),
        (F32ToF16, F32, &[bits(1e9)], U32, 0x7bff),
        (F32ToF16, F32, &[0xbf80_1fff], U32, 0xbc00),
        (FResize, F64, &[just_over_a_tie], F16, 0x3c01),
        (UToF, U64, &[(1 << 60) + (1 << 36) + 1], F32, 0x5d80_0001),
        (SResize, U16, &[0x8000], U32, 0xffff_8000),
    ];
    for &(math, from, args, to, expected) in cases {
        let folded = spell(true, Type::U32, |b, _| {
            let args: Vec<_> = args.iter().map(|&bits| b.constant(from, bits)).collect();
            b.emit(Op::Math(math), Type::Scalar(to), &args)
        });
        assert_eq!(folded, expected.to_string(), "{math:?} of {args:x?}");
    }
}

#[test]
fn constant_vectors_fold_lane_by_lane() {
    let quotient = spell(true, Type::U32, |b, _| {
        let args = [b.splat_constant(Type::of(U32, 2), 6), b.constant_lanes(U32, &[2, 0])];
        b.math(UDiv, &args)
    });
    assert_eq!(quotient, format!("Compose(3, {ONES})"));
    let dot = spell(true, Type::U32, |b, _| {
        let vector = b.constant_lanes(F32, &[bits(3.0), bits(4.0)]);
        b.math(Dot, &[vector, vector])
    });
    assert_eq!(dot, bits(25.0).to_string());
}

#[test]
fn plain_output_only_mends_what_wgsl_rejects() {
    assert_eq!(chain(true, &[(Shl, 35)]), "Shl(x, 3)");
    assert_eq!(chain(true, &[(SDiv, 0)]), "SDiv(x, 1)");
    assert_eq!(chain(true, &[(UDiv, 0)]), ONES.to_string());
    assert_eq!(chain(true, &[(IAdd, 0)]), "IAdd(x, 0)");
}

#[test]
fn integer_chains_merge() {
    assert_eq!(chain(false, &[(IAdd, 0), (IMul, 1), (And, ONES)]), "x");
    assert_eq!(chain(false, &[(IAdd, 5), (ISub, 2)]), "IAdd(x, 3)");
    assert_eq!(chain(false, &[(IMul, 3), (Shl, 2)]), "IMul(x, 12)");
    assert_eq!(chain(false, &[(Shl, 20), (Shl, 20)]), "0");
    assert_eq!(chain(false, &[(Shl, 24), (LShr, 24)]), "And(x, 255)");
    assert_eq!(chain(false, &[(LShr, 16), (And, 0xffff)]), "LShr(x, 16)");
    assert_eq!(chain(false, &[(AShr, 16), (And, 0xffff)]), "And(AShr(x, 16), 65535)");
    assert_eq!(chain(false, &[(ULt, 9), (Xor, 1)]), "UGe(x, 9)");
}

#[test]
fn float_bits_never_change() {
    let with = |math, constant: f32| {
        spell(false, Type::F32, |b, x| {
            let constant = b.f32(constant);
            b.math(math, &[constant, x])
        })
    };
    assert_eq!(with(FSub, -0.0), "FNeg(x)");
    assert_eq!(with(FSub, 0.0), "FSub(0, x)");
    assert_eq!(with(FAdd, 0.0), "FAdd(x, 0)");
    let not_less = spell(false, Type::F32, |b, x| {
        let is_less = b.math(FLt, &[x, x]);
        b.math(Not, &[is_less])
    });
    assert_eq!(not_less, "Not(FLt(x, x))");
}

#[test]
fn lanes_gather_into_swizzles() {
    let gather = |picked: &[Option<usize>]| {
        spell(true, Type::of(U32, 3), |b, x| {
            let parts = picked.iter().map(|lane| match *lane {
                Some(lane) => b.lane(x, lane),
                None => b.u32(7),
            });
            let parts: Vec<_> = parts.collect();
            b.compose(&parts)
        })
    };
    assert_eq!(gather(&[Some(0), Some(1), Some(2)]), "x");
    assert_eq!(gather(&[Some(2), Some(0)]), "x[2, 0]");
    assert_eq!(gather(&[Some(0), Some(1), None]), "Compose(x[0, 1], 7)");
    assert_eq!(gather(&[None, None]), "Compose(7)");
}

#[test]
fn copied_bits_skip_their_conversions() {
    let copied = spell(true, Type::U32, |b, x| {
        let high = b.u32(5);
        let double = b.join_words(F64, [x, high]);
        let words = b.split_words(double);
        b.compose(&words)
    });
    assert_eq!(copied, "Compose(x, 5)");
}

#[test]
fn dxc_idioms_become_one_operation() {
    let first_bit_high = spell(false, Type::U32, |b, x| {
        let (high, none, top) = (b.math(UFirstBitHigh, &[x]), b.u32(u32::MAX), b.u32(31));
        let (is_none, position) = (b.math(IEq, &[high, none]), b.math(ISub, &[top, high]));
        b.select(is_none, none, position)
    });
    assert_eq!(first_bit_high, "UFirstLeadingBit(x)");
    let abs = spell(false, Type::U32, |b, x| {
        let zero = b.u32(0);
        let negated = b.math(ISub, &[zero, x]);
        b.math(SMax, &[x, negated])
    });
    assert_eq!(abs, "IAbs(x)");
}
