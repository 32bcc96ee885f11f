//! Evaluates the HLSL expressions of watches and conditions, on the variables in scope and the constants.

mod intrinsics;
mod parse;

use super::constants::Constants;
use super::spelling::{Digits, Spelled};
use super::variables::{Reading, root};
use crate::interp::{Kind, Scalar};
use parse::{Expression, parse};

/// In the order in which operands are promoted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Bool,
    Int,
    Float,
}

#[derive(Clone, Debug)]
pub struct Value {
    ty: Type,
    /// `None` for one that is not known.
    components: Vec<Option<f64>>,
}

type Outcome<T = Value> = Result<T, String>;

pub fn evaluate(text: &str, variables: &[Reading], constants: &Constants) -> Outcome {
    Scope(variables, constants).value(&parse(text)?)
}

impl Value {
    fn of(components: &[Option<Scalar>]) -> Self {
        let ty = match components.iter().flatten().next().map(|it| it.kind) {
            Some(Kind::Bool) => Type::Bool,
            Some(kind) if kind.is_float() => Type::Float,
            _ => Type::Int,
        };
        let known = |it: &Option<Scalar>| it.filter(|it| !it.is_undefined).map(Scalar::to_f64);
        Self { ty, components: components.iter().map(known).collect() }
    }

    pub fn is_true(&self) -> Outcome<bool> {
        match self.components[..] {
            [Some(number)] => Ok(number != 0.0),
            [None] => Err("its value is not known here".to_owned()),
            _ => Err("a condition is one value: use any() or all()".to_owned()),
        }
    }

    pub fn spelled(&self) -> Spelled {
        let scalar = |number: f64| {
            let (kind, bits) = match self.ty {
                Type::Bool => (Kind::Bool, (number != 0.0).into()),
                Type::Int => (Kind::Int(32), (number as i64 as u32).into()),
                Type::Float => (Kind::Float, (number as f32).to_bits().into()),
            };
            Scalar { kind, bits, is_undefined: false }
        };
        Spelled::new(self.components.iter().map(|it| it.map(scalar)), Digits::All)
    }

    fn map(&self, ty: Type, map: impl Fn(f64) -> f64) -> Self {
        let components = self.components.iter().map(|it| Some(rounded(ty, map((*it)?))));
        Self { ty, components: components.collect() }
    }

    fn fold(&self, ty: Type, start: f64, step: impl Fn(f64, f64) -> f64) -> Self {
        let all = self.components.iter().try_fold(start, |all, it| Some(step(all, (*it)?)));
        Self { ty, components: vec![all.map(|it| rounded(ty, it))] }
    }

    /// A scalar goes with each component of a vector.
    fn zip(&self, other: &Self, ty: Type, join: impl Fn(f64, f64) -> f64) -> Outcome {
        let [a, b] = [self, other].map(|it| &it.components);
        if a.len() != b.len() && a.len().min(b.len()) != 1 {
            return Err(format!("vectors of {} and of {} do not go together", a.len(), b.len()));
        }
        let pairs = a.iter().cycle().zip(b.iter().cycle()).take(a.len().max(b.len()));
        let components = pairs.map(|(&a, &b)| Some(rounded(ty, join(a?, b?))));
        Ok(Self { ty, components: components.collect() })
    }

    fn pick(&self, indices: impl Iterator<Item = Option<usize>>) -> Option<Self> {
        let components = indices.map(|index| self.components.get(index?).copied());
        Some(Self { ty: self.ty, components: components.collect::<Option<_>>()? })
    }
}

fn rounded(ty: Type, number: f64) -> f64 {
    match ty {
        Type::Bool => (number != 0.0).into(),
        Type::Int => (number as i64 as i32).into(),
        Type::Float => (number as f32).into(),
    }
}

struct Scope<'a>(&'a [Reading<'a>], &'a Constants);

impl Scope<'_> {
    /// Such as `lights[2].color`, which is how debug info names the parts of a variable.
    fn path(&self, expression: &Expression) -> Option<String> {
        Some(match expression {
            Expression::Name(name) => name.clone(),
            Expression::Member(whole, name) => format!("{}.{name}", self.path(whole)?),
            Expression::Index(both) => {
                format!("{}[{}]", self.path(&both[0])?, self.index(&both[1])?)
            }
            _ => return None,
        })
    }

    /// It may hold no index itself, since `path` and `value` both descend into it.
    fn index(&self, expression: &Expression) -> Option<usize> {
        let value = (!has_index(expression)).then(|| self.value(expression).ok())??;
        usize::try_from((*value.components.first()?)? as i64).ok()
    }

    /// A variable hides the constants of its name.
    fn named(&self, path: &str) -> Option<&[Option<Scalar>]> {
        match self.0.iter().find(|it| it.name == path) {
            Some(reading) => Some(&reading.components),
            None if self.0.iter().any(|it| root(it.name) == root(path)) => None,
            None => self.1.get(path),
        }
    }

    fn value(&self, expression: &Expression) -> Outcome {
        let path = self.path(expression);
        if let Some(components) = path.as_deref().and_then(|it| self.named(it)) {
            return Ok(Value::of(components));
        }
        let missing = |cause: String| match &path {
            Some(path) => format!("`{path}` has no value here"),
            None => cause,
        };
        match expression {
            &Expression::Number(ty, number) => Ok(Value { ty, components: vec![Some(number)] }),
            Expression::Name(_) => Err(missing(String::new())),
            Expression::Member(whole, name) => {
                let indices = name.chars().map(|it| "xyzw".find(it).or("rgba".find(it)));
                let picked = self.value(whole).map_err(missing)?.pick(indices);
                picked.ok_or_else(|| format!("there is no `.{name}`"))
            }
            Expression::Index(both) => {
                let index = self
                    .index(&both[1])
                    .ok_or("an index needs a known value, and may hold no other index")?;
                let picked = self.value(&both[0]).map_err(missing)?.pick([Some(index)].into_iter());
                picked.ok_or_else(|| format!("there is no component {index}"))
            }
            Expression::Apply(name, operands) => {
                let operands: Vec<_> =
                    operands.iter().map(|it| self.value(it)).collect::<Outcome<_>>()?;
                let result = match &operands[..] {
                    [only] => unary(name, only).map(Ok),
                    [a, b] => binary(name, a, b),
                    _ => None,
                };
                let result = result.or_else(|| intrinsics::apply(name, &operands));
                result.ok_or_else(|| format!("`{name}` is not known for these operands"))?
            }
        }
    }
}

fn has_index(expression: &Expression) -> bool {
    match expression {
        Expression::Number(..) | Expression::Name(_) => false,
        Expression::Member(whole, _) => has_index(whole),
        Expression::Index(_) => true,
        Expression::Apply(_, operands) => operands.iter().any(has_index),
    }
}

fn unary(name: &str, value: &Value) -> Option<Value> {
    use Type::{Bool, Float, Int};
    let number = value.ty.max(Int);
    Some(match name {
        "-" => value.map(number, |it| -it),
        "!" => value.map(Bool, |it| (it == 0.0).into()),
        "~" if number == Int => value.map(Int, |it| -it - 1.0),
        "abs" => value.map(number, f64::abs),
        "floor" => value.map(Float, f64::floor),
        "frac" => value.map(Float, |it| it - it.floor()),
        "sqrt" => value.map(Float, f64::sqrt),
        "saturate" => value.map(Float, |it| if it > 0.0 { it.min(1.0) } else { 0.0 }),
        "isnan" => value.map(Bool, |it| it.is_nan().into()),
        "isinf" => value.map(Bool, |it| it.is_infinite().into()),
        "any" => value.fold(Bool, 0.0, |all, it| if it == 0.0 { all } else { 1.0 }),
        "all" => value.fold(Bool, 1.0, |all, it| if it == 0.0 { 0.0 } else { all }),
        "length" => value.fold(Float, 0.0, f64::hypot),
        _ => return None,
    })
}

fn binary(name: &str, a: &Value, b: &Value) -> Option<Outcome> {
    let number = a.ty.max(b.ty).max(Type::Int);
    let test = |test: fn(f64, f64) -> bool| a.zip(b, Type::Bool, |a, b| test(a, b).into());
    let bits = |join: fn(i32, i32) -> i32| {
        (number == Type::Int).then(|| a.zip(b, number, |a, b| join(a as i32, b as i32).into()))
    };
    Some(match name {
        "*" if number == Type::Int => bits(i32::wrapping_mul)?,
        "/" | "%" if number == Type::Int && b.components.contains(&Some(0.0)) => {
            Err("an integer is divided by zero".to_owned())
        }
        "+" => a.zip(b, number, |a, b| a + b),
        "-" => a.zip(b, number, |a, b| a - b),
        "*" => a.zip(b, number, |a, b| a * b),
        "/" => a.zip(b, number, |a, b| a / b),
        "%" => a.zip(b, number, |a, b| a % b),
        "min" => a.zip(b, number, f64::min),
        "max" => a.zip(b, number, f64::max),
        "dot" => a.zip(b, number, |a, b| a * b).map(|it| it.fold(number, 0.0, |all, it| all + it)),
        "==" => test(|a, b| a == b),
        "!=" => test(|a, b| a != b),
        "<" => test(|a, b| a < b),
        "<=" => test(|a, b| a <= b),
        ">" => test(|a, b| a > b),
        ">=" => test(|a, b| a >= b),
        "&&" => test(|a, b| a != 0.0 && b != 0.0),
        "||" => test(|a, b| a != 0.0 || b != 0.0),
        "&" => bits(|a, b| a & b)?,
        "|" => bits(|a, b| a | b)?,
        "^" => bits(|a, b| a ^ b)?,
        "<<" => bits(|a, b| a.wrapping_shl(b.cast_unsigned()))?,
        ">>" => bits(|a, b| a.wrapping_shr(b.cast_unsigned()))?,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_follow_hlsl_and_mistakes_are_named() {
        let float = |it: f32| {
            Some(Scalar { kind: Kind::Float, bits: it.to_bits().into(), is_undefined: false })
        };
        let components = vec![float(3.0), float(4.0), None];
        let variables =
            [Reading { name: "lamps[1].color", components, origins: Vec::new(), assigned: 0 }];
        for (text, expected) in [
            ("1 + 2 * 3 - 7 / 2", "4"),
            ("1 << 2 < 5 && !false", "true"),
            ("0xffffffff == -1 | 2", "3"),
            ("2.5e-1f * -2", "-0.5"),
            ("length(lamps[1].color.rg)", "5.0"),
            ("lamps[1].color * 2", "(6.0, 8.0, ?)"),
            ("lamps[1].color[1] > 3", "true"),
            ("lamps[3 - 2].color.x", "3.0"),
            ("1 > 2 ? 1 : 2 > 1 ? 2 : 0.5", "2.0"),
            ("lerp(float2(1, 2), lamps[1].color.xy, 0.5)", "(2.0, 3.0)"),
            ("clamp(int(distance(lamps[1].color.xy, 0)), 0, 4)", "4"),
            ("normalize(int2(0, 2))", "(0.0, 1.0)"),
            ("isnan(pow(-1, 2))", "true"),
            ("asfloat(asuint(-1.5) & 0x7fffffff)", "1.5"),
            ("float3(1, 2)", "`float3` takes 3 numbers, not 2"),
            ("lamps[0].color", "`lamps[0].color` has no value here"),
            ("lamps[1].color.w", "there is no `.w`"),
            ("1.5 & 1", "`&` is not known for these operands"),
            ("1 / 0", "an integer is divided by zero"),
            ("(1 +", "expected a name or a number at the end"),
            ("1 = 2", "expected an operator at `= 2`"),
        ] {
            let found = evaluate(text, &variables, &Constants::default())
                .map_or_else(|it| it, |it| it.spelled().text);
            assert_eq!(found, expected, "{text}");
        }
    }
}
