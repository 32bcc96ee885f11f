//! Spells types, operands, constants and attributes.

use std::fmt::{self, Display, Formatter, from_fn};

use super::Printer;
use super::names::{escaped, quoted};
use crate::bitcode::*;

/// The items with commas between them.
pub fn commas(items: impl Iterator<Item: Display> + Clone) -> impl Display {
    from_fn(move |f| {
        items
            .clone()
            .enumerate()
            .try_for_each(|(index, item)| write!(f, "{}{item}", when(index > 0, ", ")))
    })
}

pub fn when(condition: bool, text: impl Display) -> impl Display {
    from_fn(move |f| if condition { text.fmt(f) } else { Ok(()) })
}

/// Each attribute with a space before it.
pub fn attributes(list: &[Attribute]) -> impl Display {
    from_fn(move |f| {
        list.iter().try_for_each(|attribute| match attribute {
            Attribute::Keyword { name, value: None } => write!(f, " {name}"),
            Attribute::Keyword { name: "align", value: Some(value) } => write!(f, " align {value}"),
            Attribute::Keyword { name, value: Some(value) } => write!(f, " {name}({value})"),
            Attribute::String { key, value } if value.is_empty() => write!(f, " {}", quoted(key)),
            Attribute::String { key, value } => write!(f, " {}={}", quoted(key), quoted(value)),
        })
    })
}

pub fn alignment(bytes: u32) -> impl Display {
    from_fn(move |f| if bytes == 0 { Ok(()) } else { write!(f, ", align {bytes}") })
}

pub fn address_space(space: u32) -> impl Display {
    from_fn(move |f| if space == 0 { Ok(()) } else { write!(f, " addrspace({space})") })
}

impl Printer<'_> {
    pub fn ty(self, id: TypeId) -> impl Display {
        from_fn(move |f| match &self.names.types[id.index()] {
            Some(name) => f.write_str(name),
            None => self.write_type_definition(f, id),
        })
    }

    pub fn write_type_definition(self, f: &mut Formatter, id: TypeId) -> fmt::Result {
        match &self.module[id] {
            Type::Void => f.write_str("void"),
            Type::Half => f.write_str("half"),
            Type::Float => f.write_str("float"),
            Type::Double => f.write_str("double"),
            Type::Label => f.write_str("label"),
            Type::Metadata => f.write_str("metadata"),
            Type::Opaque { .. } => f.write_str("opaque"),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Pointer { pointee, address_space: space } => {
                write!(f, "{}{}*", self.ty(*pointee), address_space(*space))
            }
            Type::Array { element, len } => write!(f, "[{len} x {}]", self.ty(*element)),
            Type::Vector { element, len } => write!(f, "<{len} x {}>", self.ty(*element)),
            Type::Struct { fields, .. } => write_members(
                f,
                &self.module[id],
                commas(fields.iter().map(|&field| self.ty(field))),
            ),
            Type::Function { result, params, variadic } => {
                let dots = when(*variadic, if params.is_empty() { "..." } else { ", ..." });
                write!(
                    f,
                    "{} ({}{dots})",
                    self.ty(*result),
                    commas(params.iter().map(|&param| self.ty(param)))
                )
            }
        }
    }

    /// An operand after its type.
    pub fn typed(self, operand: Operand) -> impl Display {
        from_fn(move |f| {
            write!(
                f,
                "{} {}",
                self.ty(self.module.type_of(self.body, operand)),
                self.value(operand)
            )
        })
    }

    pub fn value(self, operand: Operand) -> impl Display {
        from_fn(move |f| match operand {
            Operand::Inst(_) | Operand::Arg(_) => {
                f.write_str(self.locals.value(operand).unwrap_or("<badref>"))
            }
            Operand::Global(id) => f.write_str(&self.names.globals[id.index()]),
            Operand::Function(id) => f.write_str(&self.names.functions[id.index()]),
            Operand::Const(id) => self.write_constant(f, &self.module[id]),
            Operand::Metadata(id) => self.write_metadata(f, Some(id)),
        })
    }

    fn write_constant(self, f: &mut Formatter, constant: &Constant) -> fmt::Result {
        let ty = &self.module[constant.ty];
        match &constant.kind {
            ConstKind::Undef => f.write_str("undef"),
            ConstKind::Null if ty.pointee().is_some() => f.write_str("null"),
            ConstKind::Null => f.write_str("zeroinitializer"),
            ConstKind::Int(bits) | ConstKind::Float(bits) => number(ty, *bits).fmt(f),
            ConstKind::Aggregate(members) => {
                write_members(f, ty, commas(members.iter().map(|&member| self.typed(member))))
            }
            ConstKind::Data(elements) => {
                let element = ty.member(0).unwrap_or(constant.ty);
                if matches!((ty, &self.module[element]), (Type::Array { .. }, Type::Int(8))) {
                    return write!(f, "c\"{}\"", escaped(elements.iter().map(|&byte| byte as u8)));
                }
                let typed = |&bits| {
                    from_fn(move |f| {
                        write!(f, "{} {}", self.ty(element), number(&self.module[element], bits))
                    })
                };
                write_members(f, ty, commas(elements.iter().map(typed)))
            }
            ConstKind::Expr(expression) => self.write_expression(f, expression, constant.ty),
        }
    }

    pub fn result_attributes(self, id: Option<AttributesId>) -> impl Display {
        attributes(id.map_or(&[], |id| &self.module[id].result))
    }

    pub fn param_attributes(self, id: Option<AttributesId>, position: u32) -> impl Display {
        let params = id.map_or(&[][..], |id| &self.module[id].params);
        let found = params.binary_search_by_key(&position, |(position, _)| *position);
        attributes(found.map_or(&[], |index| &params[index].1))
    }

    /// The ` #N` of a function or a call.
    pub fn attribute_set(self, id: Option<AttributesId>) -> impl Display {
        from_fn(move |f| self.slots.attributes(id).map_or(Ok(()), |number| write!(f, " #{number}")))
    }
}

/// The members of an aggregate, in the brackets of its type.
fn write_members(f: &mut Formatter, ty: &Type, members: impl Display) -> fmt::Result {
    match ty {
        Type::Struct { fields, packed, .. } => {
            let space = when(!fields.is_empty(), " ");
            write!(f, "{}{{{space}{members}{space}}}{}", when(*packed, "<"), when(*packed, ">"))
        }
        Type::Vector { .. } => write!(f, "<{members}>"),
        _ => write!(f, "[{members}]"),
    }
}

pub fn number(ty: &Type, bits: u64) -> impl Display {
    from_fn(move |f| match *ty {
        Type::Int(1) => (bits != 0).fmt(f),
        Type::Int(65..) => bits.fmt(f),
        Type::Int(width) => ((bits << (64 - width)) as i64 >> (64 - width)).fmt(f),
        Type::Half => write!(f, "0xH{bits:04X}"),
        Type::Float => write_double(f, widen(bits as u32)),
        _ => write_double(f, bits),
    })
}

/// The bits of a float as a double. The processor's conversion may alter a NaN.
fn widen(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        value if value.is_nan() => {
            u64::from(bits >> 31) << 63 | 0x7FF << 52 | u64::from(bits & 0x7F_FFFF) << 29
        }
        value => f64::from(value).to_bits(),
    }
}

/// Seven digits where they are exact, else the bits.
fn write_double(f: &mut Formatter, bits: u64) -> fmt::Result {
    let value = f64::from_bits(bits);
    let decimal = format!("{value:.6e}");
    match decimal.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) if decimal.parse() == Ok(value) => {
            write!(f, "{digits}e{exponent:+03}")
        }
        _ => write!(f, "0x{bits:X}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelled_as_llvm_does() {
        let cases = [
            (Type::Int(1), 1, "true"),
            (Type::Int(16), 0xFFFE, "-2"),
            (Type::Int(64), 1 << 63, "-9223372036854775808"),
            (Type::Half, 0x3C00, "0xH3C00"),
            (Type::Float, 0x8000_0000, "-0.000000e+00"),
            (Type::Float, 0.03125f32.to_bits().into(), "3.125000e-02"),
            (Type::Float, 0.1f32.to_bits().into(), "0x3FB99999A0000000"),
            (Type::Float, 0x7F80_0000, "0x7FF0000000000000"),
            (Type::Float, 0xFF80_0001, "0xFFF0000020000000"),
            (Type::Double, 1e100f64.to_bits(), "1.000000e+100"),
        ];
        for (ty, bits, text) in cases {
            assert_eq!(number(&ty, bits).to_string(), text);
        }
    }

    #[test]
    fn text_from_a_file_cannot_break_a_line_or_a_quote() {
        assert_eq!(quoted("a\n\"b\\\u{1b}é").to_string(), r#""a\0A\22b\5C\1B\C3\A9""#);
    }
}
