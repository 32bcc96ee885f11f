//! Replaces each operation that WGSL lacks by a small helper, or by WGSL's own operation where the
//! operands provably stay clear of the difference.
//!
//! Needs: no emulated number type. Leaves: no `Spelling::Guarded` operation.

mod helpers;
mod precise;

use crate::finding::{Code, Site};
use crate::ir::*;
use crate::opt::ranges::Ranges;
use crate::opt::splats;
use crate::wgsl::Context;
use crate::wgsl::library::Library;
use crate::wgsl::spelling::Spelling;
use helpers::Guard;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let is_relaxed = cx.options.relaxed;
    if is_relaxed {
        let message =
            "results may differ where a value is NaN, and halves are more precise than in Direct3D";
        cx.findings.report(Code::Relaxed, Site::Module, message);
    }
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
        let ranges = Ranges::default();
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
                let unguarded = is_relaxed.then(|| without_nan_guard(b, math, inst)).flatten();
                let value = unguarded.unwrap_or_else(|| replace(b, &ranges, math, inst));
                ranges.record(b.function, value, range);
                Some(value)
            },
        );
    });
}

fn without_nan_guard(b: &mut Builder<'_>, math: Math, inst: &Inst) -> Option<Value> {
    use Math::*;
    let to = inst.ty.scalar()?;
    Some(match math {
        FMin => b.math(MinOfNumbers, &inst.args),
        FMax => b.math(MaxOfNumbers, &inst.args),
        Saturate => b.math(SaturateNumber, &inst.args),
        FClamp => {
            let raised = b.math(MaxOfNumbers, &inst.args[..2]);
            b.math(MinOfNumbers, &[raised, inst.arg(2)])
        }
        FToU if to.bits() == 32 => b.convert(FToUInRange, to, inst.arg(0)),
        FToS if to.bits() == 32 => b.convert(FToSInRange, to, inst.arg(0)),
        _ => return None,
    })
}

fn replace(b: &mut Builder<'_>, ranges: &Ranges, math: Math, inst: &Inst) -> Value {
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
        UDiv => Guard::Divide.call(b, inst.ty, args),
        URem => Guard::Remainder.call(b, inst.ty, args),
        FMin if are_numbers => b.math(MinOfNumbers, args),
        FMax if are_numbers => b.math(MaxOfNumbers, args),
        FMin => Guard::Min.call(b, inst.ty, args),
        FMax => Guard::Max.call(b, inst.ty, args),
        Saturate if range.is_some() => b.math(SaturateNumber, args),
        Saturate => Guard::Saturate.call(b, inst.ty, args),
        FClamp => {
            let high = ranges.of(b.function, inst.arg(2));
            let is_ordered = second.zip(high).is_some_and(|(low, high)| low.high <= high.low);
            match range {
                Some(_) if is_ordered => built_in(b, BuiltIn::Clamp, inst),
                None if is_ordered => Guard::Clamp.call(b, inst.ty, args),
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
        FMod => Guard::Modulo.call(b, inst.ty, args),
        Smoothstep => Guard::Smoothstep.call(b, inst.ty, args),
        Fract if range.is_some_and(|range| range.low >= 0.0) => built_in(b, BuiltIn::Fract, inst),
        Fract => Guard::Fract.call(b, inst.ty, args),
        FRem => in_single_precision(b, args, |b, args| {
            lane_by_lane(b, inst.ty.lanes(), args, |b, lane| {
                b.call_library(Library::RemainderF32, lane)
            })
        }),
        Sin | Cos | Tan => {
            let name = if math == Sin {
                BuiltIn::Sin
            } else if math == Cos {
                BuiltIn::Cos
            } else {
                BuiltIn::Tan
            };
            if range.is_some_and(|range| range.magnitude() <= std::f64::consts::PI) {
                return built_in(b, name, inst);
            }
            in_single_precision(b, args, |b, args| {
                let angle = Guard::WrapAngle.call(b, b.ty(args[0]), args);
                b.built_in(name, b.ty(angle), &[angle])
            })
        }
        Tanh => Guard::Tanh.call(b, inst.ty, args),
        Fma => built_in(b, BuiltIn::Fma, inst),
        IsNan if range.is_some() => b.splat_constant(inst.ty, 0),
        IsNan => Guard::IsNan.call(b, b.ty(x), args),
        IsInf => Guard::IsInf.call(b, b.ty(x), args),
        IsFinite => Guard::IsFinite.call(b, b.ty(x), args),
        IsNormal => Guard::IsNormal.call(b, b.ty(x), args),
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

fn lerp(b: &mut Builder<'_>, ranges: &Ranges, inst: &Inst) -> Value {
    let (from, to, mut amount) = (inst.arg(0), inst.arg(1), inst.arg(2));
    // Ranges allow for rounding, so they overshoot a little.
    let is_between = ranges.of(b.function, amount).is_some_and(|it| it.low > -0.1 && it.high < 1.1);
    let is_splat = inst.ty.lanes() == 1 || splats::is_splat(b.function, amount);
    if is_splat {
        b.absorb(amount);
        amount = b.lane(amount, 0);
    }
    if is_between {
        return b.built_in(BuiltIn::Mix, inst.ty, &[from, to, amount]);
    }
    let helper = if is_splat { Guard::Lerp } else { Guard::LerpEach };
    let callee = helper.declare(b.module, inst.ty, b.origin);
    b.call(callee, &[from, to, amount])
}

fn built_in(b: &mut Builder<'_>, built_in: BuiltIn, inst: &Inst) -> Value {
    b.built_in(built_in, inst.ty, &inst.args)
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
    Guard::ToInteger(to).call(b, b.ty(x), &[x])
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
    if matches!(math, Ubfe | Ibfe | Bfi)
        && let Some(value) = constant_field(b, math, args)
    {
        return value;
    }
    let name = match math {
        Dot4U8 => return b.built_in(BuiltIn::Dot4U8Packed, Type::U32, args),
        Dot4I8 => return b.built_in(BuiltIn::Dot4I8Packed, Type::I32, args),

        Ubfe => Library::ExtractU32,
        Ibfe => Library::ExtractI32,
        Bfi => Library::InsertU32,
        UMulHigh => Library::MulHighU32,
        SMulHigh => Library::MulHighI32,
        UFirstBitHigh => Library::FirstBitHighU32,
        SFirstBitHigh => Library::FirstBitHighI32,
        Msad => Library::Msad,
        F32ToF16 => Library::F32tof16,
        F16ToF32 => Library::F16tof32,
        _ => unreachable!("{math:?} has no guard"),
    };
    b.call_library(name, args)
}

fn constant_field(b: &mut Builder<'_>, math: Math, args: &[Value]) -> Option<Value> {
    let offset = b.const_bits(args[1])? as u32 & 31;
    let width = (b.const_bits(args[0])? as u32 & 31).min(32 - offset);
    let [offset, width] = [offset, width].map(|bits| b.u32(bits));
    let ty = Type::U32.with_sign(math == Math::Ibfe);
    Some(match args.get(3) {
        Some(&replaced) => b.built_in(BuiltIn::InsertBits, ty, &[replaced, args[2], offset, width]),
        None => b.built_in(BuiltIn::ExtractBits, ty, &[args[2], offset, width]),
    })
}
