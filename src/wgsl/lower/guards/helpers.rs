//! The guards that are written once for each scalar or vector type that needs them.

use crate::ir::*;

const LINE_WIDTH: usize = 100;

#[derive(Clone, Copy)]
pub enum Guard {
    Divide,
    Remainder,
    Min,
    Max,
    Saturate,
    /// For bounds that are numbers, and in order.
    Clamp,
    /// Indexed by one amount.
    Lerp,
    /// Indexed by an amount for each lane.
    LerpEach,
    Modulo,
    Smoothstep,
    Fract,
    Tanh,
    WrapAngle,
    Precise,
    /// A constant, and any value of its type that is known only at run time.
    PreciseConstant,
    /// Of an unsigned integer.
    HiddenZero,
    IsNan,
    IsInf,
    IsFinite,
    IsNormal,
    /// Of 32 or 64 bits.
    ToInteger(Scalar),
}

/// The first whole number that is too large for an integer type.
pub fn first_beyond(integer: Scalar) -> f64 {
    2f64.powi((integer.bits() - u32::from(integer.is_signed())) as i32)
}

impl Guard {
    /// `ty` is the operands' type; a scalar beside a vector is repeated.
    pub fn call(self, b: &mut Builder<'_>, ty: Type, args: &[Value]) -> Value {
        let mut args = Args::from_slice(args);
        for arg in &mut args {
            *arg = b.swizzle(*arg, &[0, 1, 2, 3][..ty.lanes()]);
        }
        let callee = self.declare(b.module, ty.with_sign(false), b.origin);
        b.call(callee, &args)
    }

    pub fn declare(self, module: &mut Module, ty: Type, origin: Origin) -> CalleeId {
        module.helper(&self.name(ty), Effect::Pure, origin, |w| {
            let body = self.expression(ty, &mut |other, ty| {
                let callee = other.declare(w.module, ty, origin);
                w.helper(callee)
            });
            let mut text = self.signature(w, ty);
            let [before, after] = match text.len() + body.len() + " { return ; }".len() {
                ..=LINE_WIDTH => [" { return ", "; }"],
                _ => [" {\n    return ", ";\n}"],
            };
            text.insert_str(0, self.comment());
            text.extend([before, &body, after]);
            text
        })
    }

    fn comment(self) -> &'static str {
        match self {
            Self::WrapAngle => {
                "// WGSL's trigonometry is accurate up to pi, and Direct3D's up to 100 pi.\n"
            }
            Self::HiddenZero => {
                "// No square is 5 modulo 8. A driver does not know that, so it cannot optimise past this.\n"
            }
            _ => "",
        }
    }

    fn signature(self, w: &mut HelperWriter<'_>, ty: Type) -> String {
        let (params, result): (&[(&str, Type)], _) = match self {
            Self::Divide | Self::Remainder | Self::Min | Self::Max | Self::Modulo => {
                (&[("a", ty), ("b", ty)], ty)
            }
            Self::Saturate
            | Self::Fract
            | Self::Tanh
            | Self::WrapAngle
            | Self::Precise
            | Self::HiddenZero => (&[("x", ty)], ty),
            Self::PreciseConstant => (&[("x", ty), ("seed", ty)], ty),
            Self::Clamp => (&[("x", ty), ("low", ty), ("high", ty)], ty),
            Self::Lerp => {
                (&[("a", ty), ("b", ty), ("t", ty.scalar().map_or(ty, Type::Scalar))], ty)
            }
            Self::LerpEach => (&[("a", ty), ("b", ty), ("t", ty)], ty),
            Self::Smoothstep => (&[("low", ty), ("high", ty), ("x", ty)], ty),
            Self::ToInteger(to) => (&[("x", ty)], ty.with_scalar(to)),
            _ => (&[("x", ty)], ty.with_scalar(Scalar::Bool)),
        };
        w.signature(params, result)
    }

    fn name(self, ty: Type) -> String {
        let mut name = String::with_capacity(32);
        let add_word = |name: &mut String, ty: Type| match spelled(ty) {
            word if word.ends_with('>') => name.extend(word.split(['<', '>'])),
            word => name.push_str(word),
        };
        let stem = match self {
            Self::Divide => "div",
            Self::Remainder => "rem",
            Self::Min => "min",
            Self::Max => "max",
            Self::Saturate => "saturate",
            Self::Clamp => "clamp",
            Self::Lerp => "lerp",
            Self::LerpEach => "lerp_each",
            Self::Modulo => "fmod",
            Self::Smoothstep => "smoothstep",
            Self::Fract => "fract",
            Self::Tanh => "tanh",
            Self::WrapAngle => "wrap_angle",
            Self::Precise => "precise",
            Self::PreciseConstant => "precise_constant",
            Self::HiddenZero => "hidden_zero",
            Self::IsNan => "is_nan",
            Self::IsInf => "is_inf",
            Self::IsFinite => "is_finite",
            Self::IsNormal => "is_normal",
            Self::ToInteger(_) if ty.scalar() == Some(Scalar::F32) => "to",
            Self::ToInteger(_) => {
                add_word(&mut name, ty);
                "_to"
            }
        };
        name.push_str(stem);
        if !(stem.starts_with("is_") && ty == Type::F32) {
            name.push('_');
            add_word(
                &mut name,
                if let Self::ToInteger(to) = self { ty.with_scalar(to) } else { ty },
            );
        }
        name
    }

    /// `name_of` declares another helper.
    fn expression(self, ty: Type, name_of: &mut dyn FnMut(Self, Type) -> String) -> String {
        let scalar = ty.scalar().unwrap_or(Scalar::F32);
        match self {
            Self::Divide | Self::Remainder => {
                let operator = if matches!(self, Self::Divide) { '/' } else { '%' };
                let zero = literal(ty, "0");
                format!("select(a {operator} b, ~{zero}, b == {zero})")
            }
            Self::Min | Self::Max => {
                let function = if matches!(self, Self::Min) { "min" } else { "max" };
                let is_nan = name_of(Self::IsNan, ty);
                ["select(select(", function, "(a, b), a, ", &is_nan, "(b)), b, ", &is_nan, "(a))"]
                    .concat()
            }
            Self::Saturate => {
                let is_nan = name_of(Self::IsNan, ty);
                ["select(saturate(x), ", &literal(ty, "0.0"), ", ", &is_nan, "(x))"].concat()
            }
            Self::Clamp => {
                format!("select(clamp(x, low, high), low, {}(x))", name_of(Self::IsNan, ty))
            }
            Self::Lerp | Self::LerpEach => "a + t * (b - a)".to_owned(),
            Self::Modulo => "sign(a / b) * fract(abs(a / b)) * b".to_owned(),
            Self::Smoothstep => {
                let (zero, one) = (literal(ty, "0.0"), literal(ty, "1.0"));
                format!(
                    "smoothstep({zero}, {one}, {}((x - low) / (high - low)))",
                    name_of(Self::Saturate, ty)
                )
            }
            Self::Fract => {
                let below_one = match scalar {
                    Scalar::F16 => "0.9995",
                    Scalar::F64 => "0.9999999999999999",
                    _ => "0.99999994",
                };
                let (below_one, one) = (literal(ty, below_one), literal(ty, "1.0"));
                format!("select(fract(x), {below_one}, fract(x) == {one})")
            }
            Self::Tanh => {
                // The result rounds to 1 from here on, before `exp(2 * x)` overflows.
                let limit = literal(ty, if scalar == Scalar::F16 { "5.0" } else { "20.0" });
                format!("select(tanh(x), sign(x), abs(x) > {limit})")
            }
            Self::WrapAngle => {
                // The first part of 2 pi has few digits, so that its multiples are exact.
                let turns = "round(x * 0.15915494)";
                let wrapped = format!("x - {turns} * 6.28125 - {turns} * 0.0019353072");
                format!(
                    "select(\n        {wrapped},\n        x,\n        abs(x) > {},\n    )",
                    literal(ty, "315.0")
                )
            }
            Self::HiddenZero => {
                let (mask, residue) = (literal(ty, "7"), literal(ty, "5"));
                format!("{}(((x * x) & {mask}) == {residue})", spelled(ty))
            }
            Self::Precise | Self::PreciseConstant => {
                let is_own_seed = matches!(self, Self::Precise);
                if scalar == Scalar::F16 {
                    let wide = ty.with_scalar(Scalar::F32);
                    let seed = if is_own_seed { String::new() } else { format!(", {wide}(seed)") };
                    return format!("{ty}({}({wide}(x){seed}))", name_of(self, wide));
                }
                let bits = ty.with_scalar(scalar.as_bits());
                let (zero, seed) =
                    (name_of(Self::HiddenZero, bits), if is_own_seed { "x" } else { "seed" });
                format!("bitcast<{ty}>(bitcast<{bits}>(x) ^ {zero}(bitcast<{bits}>({seed})))")
            }
            Self::ToInteger(to) => {
                let (result, is_nan) = (ty.with_scalar(to), name_of(Self::IsNan, ty));
                let zero = literal(result, "0");
                let highest = match to.is_signed() {
                    true => literal(
                        result,
                        if to.bits() == 64 { "0x7fffffffffffffff" } else { "0x7fffffff" },
                    ),
                    false => ["~", &zero].concat(),
                };
                let beyond = match (to.bits(), to.is_signed()) {
                    (64, true) => "9223372036854775808.0",
                    (64, false) => "18446744073709551616.0",
                    (_, true) => "2147483648.0",
                    (_, false) => "4294967296.0",
                };
                let (result, beyond) = (spelled(result), literal(ty, beyond));
                let capped =
                    ["select(", result, "(x), ", &highest, ", x >= ", &beyond, ")"].concat();
                ["select(", &capped, ", ", &zero, ", ", &is_nan, "(x))"].concat()
            }
            // A half's bits are out of reach without 16-bit integers, and widening keeps its class.
            Self::IsNormal if scalar == Scalar::F16 => {
                let is_finite = name_of(Self::IsFinite, ty);
                let wide = ty.with_scalar(Scalar::F32);
                format!("{is_finite}(x) & (abs({wide}(x)) >= {})", literal(wide, "0x1p-14"))
            }
            _ if scalar == Scalar::F16 => {
                let wide = ty.with_scalar(Scalar::F32);
                format!("{}({wide}(x))", name_of(self, wide))
            }
            _ => self.bit_test(ty, scalar),
        }
    }

    fn bit_test(self, ty: Type, scalar: Scalar) -> String {
        let bits = ty.with_scalar(scalar.as_bits());
        let [all_but_sign, infinity, smallest_normal, normals] = match scalar {
            Scalar::F64 => [
                "0x7fffffffffffffff",
                "0x7ff0000000000000",
                "0x10000000000000",
                "0x7fe0000000000000",
            ],
            _ => ["0x7fffffff", "0x7f800000", "0x800000", "0x7f000000"],
        };
        let mut text = String::with_capacity(LINE_WIDTH);
        text.extend(["(bitcast<", spelled(bits), ">(x) & ", &literal(bits, all_but_sign), ")"]);
        let (comparison, bound) = match self {
            Self::IsNan => (" > ", infinity),
            Self::IsInf => (" == ", infinity),
            Self::IsFinite => (" < ", infinity),
            _ => {
                text.extend([" - ", &literal(bits, smallest_normal)]);
                (" < ", normals)
            }
        };
        text + comparison + &literal(bits, bound)
    }
}

/// Guards deal in scalars and vectors, which all have a name.
fn spelled(ty: Type) -> &'static str {
    ty.name().unwrap_or_default()
}

fn literal(ty: Type, number: &str) -> String {
    match ty {
        Type::U32 => [number, "u"].concat(),
        Type::I32 | Type::F32 => number.to_owned(),
        _ => [spelled(ty), "(", number, ")"].concat(),
    }
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::{Guard::*, *};

    #[test]
    fn every_guard_is_valid_for_every_type() {
        use Scalar::*;
        let of_floats = [Min, Max, Saturate, Clamp, Fract, Tanh, IsNan, IsInf, IsFinite, IsNormal];
        let groups: [(&[Guard], &[Scalar]); 5] = [
            (&[Precise, PreciseConstant], &[F16, F32, F64]),
            (&[WrapAngle], &[F32]),
            (&[Divide, Remainder], &[U16, U32, U64]),
            (&of_floats, &[F16, F32, F64]),
            (&[U32, I32, U64, I64].map(ToInteger), &[F32, F64]),
        ];
        let mut module = Module::default();
        for (helpers, scalars) in groups {
            for ty in scalars.iter().flat_map(|&scalar| [1, 3].map(|n| Type::of(scalar, n))) {
                for helper in helpers {
                    helper.declare(&mut module, ty, Origin::NONE);
                }
            }
        }
        let mut text = "enable f16;\nenable wgpu_int16;\n".to_owned();
        for callee in &module.callees {
            if let Some(helper) = callee.helper() {
                text += &format!("{}\n", helper.source);
            }
        }
        let parsed = naga::front::wgsl::parse_str(&text)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
        Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&parsed)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    }
}
