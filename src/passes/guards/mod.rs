//! Replaces each operation that WGSL lacks by a small helper, or by WGSL's own operation where the
//! operands provably stay clear of the difference.
//!
//! Needs: no emulated number type. Leaves: no `Spelling::Guarded` operation.

mod helpers;
mod precise;
mod ranges;

use super::{Context, splats};
use crate::ir::{
    Args, Builder, Effect, Inst, Math, Module, Op, Scalar, Spelling, Type, Value, Want,
};
use helpers::Helper;
use ranges::Ranges;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let keeps_precise = cx.options.emulation;
    if !keeps_precise {
        precise::report(module, cx);
    }
    let guarded = |inst: &Inst| match inst.op {
        Op::Math(math) if math.spelling() == Spelling::Guarded => Some(math),
        Op::Math(math) if keeps_precise && precise::is_at_risk(inst) => Some(math),
        _ => None,
    };
    module.for_each_function(|module, function| {
        if !function.insts().any(|inst| guarded(inst).is_some()) {
            return;
        }
        let mut ranges = Ranges::default();
        function.rewrite_if(
            module,
            |inst| guarded(inst).is_some(),
            |b, inst| {
                let math = guarded(inst)?;
                let is_constant = |&arg: &Value| {
                    matches!(b[arg].op, Op::Const(_) | Op::Compose)
                        && b.function.const_lanes(arg).is_some()
                };
                if inst.args.iter().all(is_constant) {
                    return None;
                }
                let range = ranges.of_result(b.function, inst);
                let value = replace(b, &mut ranges, math, inst);
                ranges.record(b.function, value, range);
                Some(value)
            },
        );
    });
}

fn replace(b: &mut Builder<'_>, ranges: &mut Ranges, math: Math, inst: &Inst) -> Value {
    use Math::*;
    let (args, x) = (&inst.args[..], inst.arg(0));
    let to = inst.ty.scalar().unwrap_or(Scalar::U32);
    let range = match math {
        FMin | FMax | Saturate | FClamp | Fract | IsNan | FToU | FToS | Sin | Cos | Tan => {
            ranges.of(b.function, x)
        }
        _ => None,
    };
    let second = match math {
        UDiv | URem | FMin | FMax | FClamp => ranges.of(b.function, inst.arg(1)),
        _ => None,
    };
    let is_nonzero = second.is_some_and(|divisor| divisor.low > 0.0);
    let are_numbers = range.is_some() && second.is_some();
    match math {
        _ if precise::is_at_risk(inst) => precise::keep(b, math, inst),
        UDiv if is_nonzero => b.emit(Op::Math(UDivNonzero), inst.ty, args),
        URem if is_nonzero => b.emit(Op::Math(URemNonzero), inst.ty, args),
        UDiv => Helper::Divide.call(b, inst.ty, args),
        URem => Helper::Remainder.call(b, inst.ty, args),
        FMin if are_numbers => b.math(MinOfNumbers, args),
        FMax if are_numbers => b.math(MaxOfNumbers, args),
        FMin => Helper::Min.call(b, inst.ty, args),
        FMax => Helper::Max.call(b, inst.ty, args),
        Saturate if range.is_some() => b.math(SaturateNumber, args),
        Saturate => Helper::Saturate.call(b, inst.ty, args),
        FClamp => {
            let high = ranges.of(b.function, inst.arg(2));
            let is_ordered = second.zip(high).is_some_and(|(low, high)| low.high <= high.low);
            match range {
                Some(_) if is_ordered => built_in(b, "clamp", inst),
                None if is_ordered => Helper::Clamp.call(b, inst.ty, args),
                _ => {
                    let max = Inst::new(Op::Math(FMax), inst.ty, &args[..2], inst.origin);
                    let (bounds, raised) =
                        (ranges.of_result(b.function, &max), replace(b, ranges, FMax, &max));
                    ranges.record(b.function, raised, bounds);
                    replace(
                        b,
                        ranges,
                        FMin,
                        &Inst::new(Op::Math(FMin), inst.ty, &[raised, args[2]], inst.origin),
                    )
                }
            }
        }
        Lerp => lerp(b, ranges, inst),
        FMod => Helper::Modulo.call(b, inst.ty, args),
        Smoothstep => Helper::Smoothstep.call(b, inst.ty, args),
        Fract if range.is_some_and(|range| range.low >= 0.0) => built_in(b, "fract", inst),
        Fract => Helper::Fract.call(b, inst.ty, args),
        FRem => in_single_precision(b, args, |b, args| {
            lane_by_lane(b, inst.ty.lanes(), args, |b, lane| b.call_library("remainder_f32", lane))
        }),
        Sin | Cos | Tan => {
            let name = if math == Sin {
                "sin"
            } else if math == Cos {
                "cos"
            } else {
                "tan"
            };
            if range.is_some_and(|range| range.magnitude() <= std::f64::consts::PI) {
                return built_in(b, name, inst);
            }
            in_single_precision(b, args, |b, args| {
                let angle = Helper::WrapAngle.call(b, b.ty(args[0]), args);
                b.built_in(name, Effect::Pure, b.ty(angle), &[(angle, Want::Any)])
            })
        }
        Tanh => Helper::Tanh.call(b, inst.ty, args),
        Fma => built_in(b, "fma", inst),
        IsNan if range.is_some() => b.splat_constant(inst.ty, 0),
        IsNan => Helper::IsNan.call(b, b.ty(x), args),
        IsInf => Helper::IsInf.call(b, b.ty(x), args),
        IsFinite => Helper::IsFinite.call(b, b.ty(x), args),
        IsNormal => Helper::IsNormal.call(b, b.ty(x), args),
        FToU | FToS => to_integer(b, x, to.with_sign(math == FToS), range.map(|range| range.high)),
        LowWord => b.convert(UResize, to, x),
        HighWord => {
            let high = b.math_with(LShr, x, 32);
            b.convert(UResize, to, high)
        }
        JoinWords => {
            let [low, high] = [x, inst.arg(1)].map(|word| b.convert(UResize, Scalar::U64, word));
            let high = b.math_with(Shl, high, 32);
            b.math(Or, &[low, high])
        }
        _ => lane_by_lane(b, inst.ty.lanes(), args, |b, args| on_words(b, math, args)),
    }
}

/// Runs `build` on `f32` operands, and gives its result the type that the operands had.
fn in_single_precision(
    b: &mut Builder<'_>,
    args: &[Value],
    build: impl FnOnce(&mut Builder<'_>, &[Value]) -> Value,
) -> Value {
    let scalar = b.ty(args[0]).scalar().unwrap_or(Scalar::F32);
    let singles: Args = args.iter().map(|&it| b.convert(Math::FResize, Scalar::F32, it)).collect();
    let result = build(b, &singles);
    b.convert(Math::FResize, scalar, result)
}

fn lerp(b: &mut Builder<'_>, ranges: &mut Ranges, inst: &Inst) -> Value {
    let (from, to, mut amount) = (inst.arg(0), inst.arg(1), inst.arg(2));
    // Ranges allow for rounding, so they overshoot a little.
    let is_between = ranges.of(b.function, amount).is_some_and(|it| it.low > -0.1 && it.high < 1.1);
    let is_splat = inst.ty.lanes() == 1 || splats::is_splat(b.function, amount);
    if is_splat {
        b.absorb(amount);
        amount = b.lane(amount, 0);
    }
    if is_between {
        return b.built_in(
            "mix",
            Effect::Pure,
            inst.ty,
            &[from, to, amount].map(|it| (it, Want::Any)),
        );
    }
    let helper = if is_splat { Helper::Lerp } else { Helper::LerpEach };
    let callee = helper.declare(b.module, inst.ty, b.origin);
    b.call(callee, &[from, to, amount])
}

fn built_in(b: &mut Builder<'_>, name: &'static str, inst: &Inst) -> Value {
    let args = [0, 1, 2].map(|position| (inst.arg(position), Want::Any));
    b.built_in(name, Effect::Pure, inst.ty, &args)
}

/// Builds a vector operation from its scalar form.
pub fn lane_by_lane(
    b: &mut Builder<'_>,
    lanes: usize,
    args: &[Value],
    mut scalar: impl FnMut(&mut Builder<'_>, &[Value]) -> Value,
) -> Value {
    if lanes == 1 && args.iter().all(|&arg| b.ty(arg).lanes() == 1) {
        return scalar(b, args);
    }
    let results = (0..lanes).map(|lane| {
        let args: Args = args.iter().map(|&arg| b.lane(arg, lane)).collect();
        scalar(b, &args)
    });
    let results: Args = results.collect();
    b.compose(&results)
}

/// `highest` bounds `x` where it is known to be a number. WGSL itself saturates at the low end.
fn to_integer(b: &mut Builder<'_>, x: Value, to: Scalar, highest: Option<f64>) -> Value {
    let x = match b.ty(x).scalar() {
        Some(Scalar::F16) => b.convert(Math::FResize, Scalar::F32, x),
        _ => x,
    };
    if to.bits() == 16 {
        let wide = to_integer(b, x, Scalar::U32.with_sign(to.is_signed()), highest);
        let clamped = clamp_to_16_bits(b, wide, to.is_signed());
        return b.convert(Math::UResize, to, clamped);
    }
    if highest.is_some_and(|highest| highest < helpers::first_beyond(to)) {
        return b.convert(
            if to.is_signed() { Math::FToSInRange } else { Math::FToUInRange },
            to,
            x,
        );
    }
    Helper::ToInteger(to).call(b, b.ty(x), &[x])
}

pub fn clamp_to_16_bits(b: &mut Builder<'_>, wide: Value, is_signed: bool) -> Value {
    if !is_signed {
        return b.math_with(Math::UMin, wide, 0xffff);
    }
    let capped = b.math_with(Math::SMin, wide, 0x7fff);
    b.math_with(Math::SMax, capped, i64::from(i16::MIN) as u64)
}

/// The operations that exist only on 32-bit scalars.
fn on_words(b: &mut Builder<'_>, math: Math, args: &[Value]) -> Value {
    use Math::*;
    let packed_dot = |b: &mut Builder<'_>, name, ty| {
        b.built_in(name, Effect::Pure, ty, &[(args[0], Want::Unsigned), (args[1], Want::Unsigned)])
    };
    if matches!(math, Ubfe | Ibfe | Bfi)
        && let Some(value) = constant_field(b, math, args)
    {
        return value;
    }
    let name = match math {
        Dot4U8 => return packed_dot(b, "dot4U8Packed", Type::U32),
        Dot4I8 => return packed_dot(b, "dot4I8Packed", Type::I32),

        Ubfe => "extract_u32",
        Ibfe => "extract_i32",
        Bfi => "insert_u32",
        UMulHigh => "mul_high_u32",
        SMulHigh => "mul_high_i32",
        UFirstBitHigh => "first_bit_high_u32",
        SFirstBitHigh => "first_bit_high_i32",
        Msad => "msad",
        F32ToF16 => "f32tof16",
        F16ToF32 => "f16tof32",
        _ => unreachable!("{math:?} has no guard"),
    };
    b.call_library(name, args)
}

fn constant_field(b: &mut Builder<'_>, math: Math, args: &[Value]) -> Option<Value> {
    let offset = b.const_bits(args[1])? as u32 & 31;
    let width = (b.const_bits(args[0])? as u32 & 31).min(32 - offset);
    let [offset, width] = [offset, width].map(|bits| (b.u32(bits), Want::Unsigned));
    let ty = Type::U32.with_sign(math == Math::Ibfe);
    let value = (args[2], Want::of(ty));
    Some(match args.get(3) {
        Some(&replaced) => b.built_in(
            "insertBits",
            Effect::Pure,
            ty,
            &[(replaced, Want::of(ty)), value, offset, width],
        ),
        None => b.built_in("extractBits", Effect::Pure, ty, &[value, offset, width]),
    })
}
