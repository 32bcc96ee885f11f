//! What an index outside a constant buffer's array reads: the members around it.

use crate::ir::{HelperWriter, Scalar};
use crate::opt::members::{Field, Shape};

/// With more on one side of the array, spelling it out would read worse than plain rows do.
const MAX_ELEMENTS: u32 = 4;
const MAX_WORDS: u32 = 48;
const WORD_BYTES: u32 = 4;
const ROW_BYTES: u32 = 16;
/// An element wider than this takes a line for each of its parts.
const MAX_COLUMNS: usize = 70;

/// The elements outside one array, as far as its buffer goes.
pub struct Overrun<'a> {
    fields: &'a [Field],
    element: &'a Shape,
    /// Each one's index and offset. An offset before the buffer wraps around.
    places: Vec<(u32, u32)>,
    /// The bits of an index that its row depends on, where it may have others.
    pub index_mask: Option<u32>,
    /// Direct3D does not say what lies beyond the last member.
    declared_bytes: u32,
}

impl<'a> Overrun<'a> {
    /// `None` unless those elements are few, and every word of them belongs to a member. Those
    /// before the array count only if the index `may_wrap`.
    pub fn of(
        fields: &'a [Field],
        member: usize,
        declared_bytes: u32,
        may_wrap: bool,
    ) -> Option<Self> {
        let array = fields.get(member)?;
        let (element, count) = array.shape.elements()?;
        let stride = element.stride().max(ROW_BYTES);
        let elements_in = |bytes: u32| {
            let extra = bytes.div_ceil(stride);
            let words = extra.saturating_mul(stride / WORD_BYTES);
            (extra <= MAX_ELEMENTS && (extra == 0 || words <= MAX_WORDS)).then_some(extra)
        };
        let end = array.offset.checked_add(array.shape.size())?;
        let before = elements_in(if may_wrap { array.offset } else { 0 })?;
        let after = elements_in(declared_bytes.saturating_sub(end))?;
        let mask =
            if may_wrap { u32::MAX >> (stride / ROW_BYTES).trailing_zeros() } else { u32::MAX };
        let indices = (1..=before).rev().map(u32::wrapping_neg).chain(count..count + after);
        let place =
            |index: u32| (index & mask, array.offset.wrapping_add(index.wrapping_mul(stride)));
        let (places, index_mask) =
            (indices.map(place).collect(), (mask != u32::MAX).then_some(mask));
        let overrun = Self { fields, element, places, index_mask, declared_bytes };
        overrun.statements(&mut |_| String::new(), "", "").map(|_| overrun)
    }

    /// One `if` for each element, which tests `index` and reads from the buffer named `buffer`.
    pub fn text(&self, w: &mut HelperWriter<'_>, buffer: &str, index: &str) -> String {
        let mut type_name = |shape: &Shape| {
            let ty = shape.declare(w.module);
            w.ty(ty)
        };
        self.statements(&mut type_name, buffer, index).unwrap_or_default()
    }

    fn statements(
        &self,
        name_of: &mut dyn FnMut(&Shape) -> String,
        buffer: &str,
        tested: &str,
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
            let index =
                if index > u16::MAX.into() { format!("{index:#x}") } else { index.to_string() };
            text += &format!("    if {tested} == {index} {{\n        return {value};\n    }}\n");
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
            Shape::Matrix { .. } | Shape::Array { .. } => {
                shape.elements().map(|(element, count)| row(element.clone(), count))?
            }
            Shape::Struct { fields, .. } => {
                fields.iter().map(|field| (field.shape.clone(), field.offset)).collect()
            }
        };
        let spell = |(part, start): (Shape, u32)| match part {
            Shape::Number(scalar, 1) => self.word(scalar, offset.wrapping_add(start), buffer),
            _ => {
                let inner = self.parts(&part, offset.wrapping_add(start), name_of, buffer)?;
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

/// Gives a member to each word that the packing leaves between two others, since an index can reach
/// it. Tells whether there was any.
pub fn fill_gaps(fields: &mut Vec<Field>) -> bool {
    let mut names = crate::wgsl::names::of_struct();
    fields.iter().for_each(|field| drop(names.claim(&field.name)));
    let mut gaps = Vec::new();
    for [field, next] in fields.array_windows() {
        // WGSL lets nothing share the last row of a struct or an array.
        let align = if matches!(field.shape, Shape::Number(..)) { WORD_BYTES } else { ROW_BYTES };
        let start = (field.offset + field.shape.size()).next_multiple_of(align);
        let end = (next.offset - next.offset % WORD_BYTES).min(start.next_multiple_of(ROW_BYTES));
        for offset in (start..end).step_by(WORD_BYTES as usize) {
            let shape = Shape::Number(Scalar::U32, 1);
            gaps.push(Field { name: names.claim("padding"), offset, shape });
        }
    }
    let has_gaps = !gaps.is_empty();
    fields.extend(gaps);
    fields.sort_by_key(|field| field.offset);
    has_gaps
}

/// The way to the scalar that starts at `offset`, such as `.lights[2].x`, and its type.
fn member_at(fields: &[Field], offset: u32) -> Option<(String, Scalar)> {
    let field = fields.iter().rfind(|field| field.offset <= offset)?;
    let (path, scalar) = scalar_at(&field.shape, offset - field.offset)?;
    Some((format!(".{}{path}", field.name), scalar))
}

fn scalar_at(shape: &Shape, offset: u32) -> Option<(String, Scalar)> {
    match shape {
        &Shape::Number(scalar, lanes) => {
            let lane = Some(offset / scalar.bytes()).filter(|&lane| lane < lanes)?;
            let path = if lanes == 1 { "" } else { [".x", ".y", ".z", ".w"].get(lane as usize)? };
            Some((path.to_owned(), scalar))
        }
        Shape::Matrix { .. } | Shape::Array { .. } => {
            let (element, count) = shape.elements()?;
            let index = offset.checked_div(element.stride()).filter(|&index| index < count)?;
            let (path, scalar) = scalar_at(element, offset % element.stride())?;
            Some((format!("[{index}]{path}"), scalar))
        }
        Shape::Struct { fields, .. } => member_at(fields, offset),
    }
}
