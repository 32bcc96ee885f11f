//! Constructors, and the intrinsics that operators and the simpler ones make up.

use super::{Outcome, Type, Value, binary, unary};

/// `None` for a function that is not known for these operands.
pub fn apply(name: &str, operands: &[Value]) -> Option<Outcome> {
    let float = |value: &Value, map: fn(f64) -> f64| Some(Ok(value.map(Type::Float, map)));
    match (name, operands) {
        ("ceil", [x]) => float(x, f64::ceil),
        ("round", [x]) => float(x, f64::round_ties_even),
        ("rsqrt", [x]) => float(x, |it| it.sqrt().recip()),
        ("exp", [x]) => float(x, f64::exp),
        ("exp2", [x]) => float(x, f64::exp2),
        ("log", [x]) => float(x, f64::ln),
        ("log2", [x]) => float(x, f64::log2),
        ("sin", [x]) => float(x, f64::sin),
        ("cos", [x]) => float(x, f64::cos),
        ("asfloat", [x]) if x.ty == Type::Int => {
            float(x, |it| f32::from_bits(it as i64 as u32).into())
        }
        ("asint" | "asuint", [x]) if x.ty == Type::Float => {
            Some(Ok(x.map(Type::Int, |it| (it as f32).to_bits().into())))
        }
        ("asfloat" | "asint" | "asuint", [x]) => Some(Ok(x.clone())),
        ("normalize", [x]) => binary("/", x, &unary("length", x)?),
        // As Direct3D computes it, so a negative base gives NaN.
        ("pow", [x, y]) => Some(x.zip(y, Type::Float, |x, y| (y * x.log2()).exp2())),
        ("distance", [a, b]) => {
            Some(binary("-", a, b)?.map(|it| it.fold(Type::Float, 0.0, f64::hypot)))
        }
        ("clamp", [x, low, high]) => {
            binary("max", x, low)?.map_or_else(|it| Some(Err(it)), |it| binary("min", &it, high))
        }
        ("lerp", [a, b, share]) => Some(lerp(a, b, share)),
        ("?", [condition, a, b]) => Some(
            condition
                .is_true()
                .map(|is_true| if is_true { a } else { b }.map(a.ty.max(b.ty), |it| it)),
        ),
        _ => construct(name, operands),
    }
}

fn lerp(a: &Value, b: &Value, share: &Value) -> Outcome {
    let span = b.zip(a, Type::Float, |b, a| b - a)?;
    a.zip(&span.zip(share, Type::Float, |it, share| it * share)?, Type::Float, |a, it| a + it)
}

/// Such as `float3(uv, 1)`.
fn construct(name: &str, operands: &[Value]) -> Option<Outcome> {
    let scalar = name.strip_suffix(['2', '3', '4']).unwrap_or(name);
    let ty = match scalar {
        "bool" => Type::Bool,
        "int" | "uint" => Type::Int,
        "float" => Type::Float,
        _ => return None,
    };
    let count = name[scalar.len()..].parse().unwrap_or(1);
    let components: Vec<_> =
        operands.iter().flat_map(|it| it.map(ty, |it| it).components).collect();
    Some(match components.len() {
        given if given == count => Ok(Value { ty, components }),
        given => Err(format!("`{name}` takes {count} numbers, not {given}")),
    })
}
