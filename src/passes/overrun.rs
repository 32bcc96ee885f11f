//! What an index past a constant buffer's array reads: the members that follow it.

use super::layout::{Field, Shape};
use crate::ir::{Module, Scalar};

/// With more after the array, spelling it out would read worse than plain rows do.
const MAX_ELEMENTS: u32 = 4;
const MAX_WORDS: u32 = 48;
const WORD_BYTES: u32 = 4;
/// An element wider than this takes a line for each of its parts.
const MAX_COLUMNS: usize = 70;

/// The elements past the end of one array, up to the end of its buffer.
pub struct Overrun<'a> {
    fields: &'a [Field],
    element: &'a Shape,
    /// Each one's index and offset.
    places: Vec<(u32, u32)>,
    /// Direct3D does not say what lies beyond the last member.
    declared_bytes: u32,
}

impl<'a> Overrun<'a> {
    /// `None` unless those elements are few, and every word of them belongs to a member.
    pub fn of(fields: &'a [Field], member: usize, declared_bytes: u32) -> Option<Self> {
        let array = fields.get(member)?;
        let Shape::Array { element, count } = &array.shape else { return None };
        let start = array.offset.checked_add(array.shape.size())?;
        let rest = declared_bytes.saturating_sub(start);
        let extra = rest.div_ceil(element.stride().max(1));
        let words = extra.saturating_mul(element.stride() / WORD_BYTES);
        (extra <= MAX_ELEMENTS && (extra == 0 || words <= MAX_WORDS)).then_some(())?;
        let places = (0..extra).map(|at| (count + at, start + at * element.stride())).collect();
        let overrun = Self { fields, element, places, declared_bytes };
        overrun.statements(&mut |_| String::new(), "").map(|_| overrun)
    }

    /// One `if` for each element, which reads from the buffer named `buffer`.
    pub fn text(&self, module: &mut Module, buffer: &str) -> String {
        let mut type_name = |shape: &Shape| {
            let ty = shape.declare(module);
            module.type_name(ty).to_string()
        };
        self.statements(&mut type_name, buffer).unwrap_or_default()
    }

    fn statements(
        &self,
        name_of: &mut dyn FnMut(&Shape) -> String,
        buffer: &str,
    ) -> Option<String> {
        let mut text = String::new();
        for &(index, offset) in &self.places {
            let parts = self.parts(self.element, offset, name_of, buffer)?;
            let name = name_of(self.element);
            let mut value = format!("{name}({})", parts.join(", "));
            if value.len() > MAX_COLUMNS {
                value =
                    format!("{name}(\n            {},\n        )", parts.join(",\n            "));
            }
            text += &format!("    if index == {index} {{\n        return {value};\n    }}\n");
        }
        Some(text)
    }

    /// The arguments that construct a `shape` from the words at `offset`.
    fn parts(
        &self,
        shape: &Shape,
        offset: u32,
        name_of: &mut dyn FnMut(&Shape) -> String,
        buffer: &str,
    ) -> Option<Vec<String>> {
        let row = |part: Shape, count: u32| -> Vec<_> {
            (0..count).map(|at| (part.clone(), at * part.stride())).collect()
        };
        let parts = match shape {
            &Shape::Number(scalar, lanes) => row(Shape::Number(scalar, 1), lanes),
            &Shape::Matrix { columns, rows } => row(Shape::Number(Scalar::F32, rows), columns),
            Shape::Array { element, count } => row(*element.clone(), *count),
            Shape::Struct { fields, .. } => {
                fields.iter().map(|field| (field.shape.clone(), field.offset)).collect()
            }
        };
        let spell = |(part, start): (Shape, u32)| match part {
            Shape::Number(scalar, 1) => self.word(scalar, offset + start, buffer),
            _ => {
                let inner = self.parts(&part, offset + start, name_of, buffer)?;
                Some(format!("{}({})", name_of(&part), inner.join(", ")))
            }
        };
        parts.into_iter().map(spell).collect()
    }

    fn word(&self, wanted: Scalar, offset: u32, buffer: &str) -> Option<String> {
        (wanted.bytes() == WORD_BYTES).then_some(())?;
        if offset >= self.declared_bytes {
            return Some("0".to_owned());
        }
        let (path, held) = member_at(self.fields, offset)?;
        match held {
            _ if held == wanted => Some(format!("{buffer}{path}")),
            // A float cannot carry every integer.
            _ if held.is_float() || held.bytes() != WORD_BYTES => None,
            _ => Some(format!("bitcast<{}>({buffer}{path})", wanted.name())),
        }
    }
}

/// The way to the scalar that starts at `offset`, such as `.lights[2].x`, and its type.
fn member_at(fields: &[Field], offset: u32) -> Option<(String, Scalar)> {
    let field = fields.iter().rfind(|field| field.offset <= offset)?;
    let (path, scalar) = scalar_at(&field.shape, offset - field.offset)?;
    Some((format!(".{}{path}", field.name), scalar))
}

fn scalar_at(shape: &Shape, offset: u32) -> Option<(String, Scalar)> {
    let indexed = |element: &Shape, count: u32| {
        let index = offset.checked_div(element.stride()).filter(|&index| index < count)?;
        let (path, scalar) = scalar_at(element, offset % element.stride())?;
        Some((format!("[{index}]{path}"), scalar))
    };
    match shape {
        &Shape::Number(scalar, lanes) => {
            let lane = Some(offset / scalar.bytes()).filter(|&lane| lane < lanes)?;
            let path = if lanes == 1 { "" } else { [".x", ".y", ".z", ".w"].get(lane as usize)? };
            Some((path.to_owned(), scalar))
        }
        &Shape::Matrix { columns, rows } => indexed(&Shape::Number(Scalar::F32, rows), columns),
        Shape::Array { element, count } => indexed(element, *count),
        Shape::Struct { fields, .. } => member_at(fields, offset),
    }
}
