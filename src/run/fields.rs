//! The members of a constant buffer or a structure, flattened, for generating, editing and naming.

use super::survey::Surveyed;
use super::{DataFormat, Notation};
use crate::dxil::{Layout, ResourceKind, Scalar, SignatureElement};

/// A constant buffer has at most this many rows.
const MAX_FIELDS: usize = 4096;
const MAX_BYTES: u32 = 65536;
const ROW_BYTES: u32 = 16;

/// A scalar, a vector or a matrix. Distances are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Such as `lights[2].color`, or without reflection `c3.xy`.
    pub name: String,
    pub format: DataFormat,
    pub offset: u32,
    pub rows: u32,
    pub columns: u32,
    row_step: u32,
    column_step: u32,
    pub is_bool: bool,
}

impl Field {
    pub fn vector(name: String, format: DataFormat, offset: u32, columns: u32) -> Self {
        let column_step = format.bytes.into();
        Self { name, format, offset, rows: 1, columns, row_step: 0, column_step, is_bool: false }
    }

    #[must_use]
    pub fn with_column_step(self, column_step: u32) -> Self {
        Self { column_step, ..self }
    }

    pub fn offset_of(&self, row: u32, column: u32) -> u32 {
        let within = row
            .saturating_mul(self.row_step)
            .saturating_add(column.saturating_mul(self.column_step));
        self.offset.saturating_add(within)
    }

    /// The row and the column of each number.
    pub fn places(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let columns = self.columns;
        (0..self.rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
    }

    /// Such as `color.y` or `world[1][3]`.
    pub fn name_of(&self, row: u32, column: u32) -> String {
        match (self.rows, self.columns, ["x", "y", "z", "w"].get(column as usize)) {
            (1, 1, _) => self.name.clone(),
            (1, ..=4, Some(lane)) if self.name.is_empty() => (*lane).to_owned(),
            (1, ..=4, Some(lane)) => format!("{}.{lane}", self.name),
            (1, ..) => format!("{}[{column}]", self.name),
            _ => format!("{}[{row}][{column}]", self.name),
        }
    }
}

/// The rows of a signature, end to end in 32-bit words.
pub fn signature_fields<'a>(
    elements: impl IntoIterator<Item = &'a SignatureElement>,
) -> Vec<Field> {
    let (mut fields, mut offset) = (Vec::new(), 0);
    for element in elements {
        let format = format_of(Scalar { component: element.component, size: 4 });
        for row in 0..element.rows {
            let index = element.semantic_indices.get(row as usize).copied().unwrap_or(row);
            let name = match index {
                0 if element.rows == 1 => element.semantic.clone(),
                _ => format!("{}{index}", element.semantic),
            };
            fields.push(Field::vector(name, format, offset, element.columns));
            offset += 4 * element.columns;
        }
    }
    fields
}

fn format_of(Scalar { component, size }: Scalar) -> DataFormat {
    let notation = match component {
        _ if component.is_float() => Notation::Float,
        _ if component.is_signed_integer() => Notation::Signed,
        _ => Notation::Unsigned,
    };
    DataFormat::new(notation, if matches!(size, 2 | 8) { size as u8 } else { 4 })
}

impl Surveyed {
    /// The bytes of a constant buffer, or of one structure; `None` for other resources.
    pub fn record_size(&self) -> Option<u32> {
        let size = match self.shape.kind {
            ResourceKind::StructuredBuffer => return Some(self.shape.stride?.clamp(1, MAX_BYTES)),
            ResourceKind::CBuffer | ResourceKind::TBuffer => {
                let reflected = self.layout.as_ref().map(Layout::size);
                self.shape.size.max(reflected).unwrap_or(0).max(self.usage.cells.fixed_size())
            }
            _ => return None,
        };
        Some(size.clamp(1, MAX_BYTES).next_multiple_of(ROW_BYTES))
    }

    /// By reflection, or else as the code reads and writes them.
    pub fn fields(&self) -> Vec<Field> {
        let mut fields = Vec::new();
        match (&self.layout, self.record_size()) {
            (Some(layout), Some(_)) => flatten(layout, String::new(), 0, &mut fields),
            (None, Some(size)) => self.guess_fields(size, &mut fields),
            (_, None) => {}
        }
        fields
    }

    fn guess_fields(&self, size: u32, fields: &mut Vec<Field>) {
        let mut offset = 0;
        while offset < size {
            let Some(number) = self.usage.cells.at(offset) else {
                offset += 2;
                continue;
            };
            match fields.last_mut() {
                Some(last)
                    if last.format == number.format
                        && last.offset_of(0, last.columns) == offset
                        && last.columns < 4
                        && !offset.is_multiple_of(ROW_BYTES) =>
                {
                    last.columns += 1;
                }
                _ => fields.push(Field::vector(String::new(), number.format, offset, 1)),
            }
            offset += u32::from(number.format.bytes);
        }
        if matches!(&fields[..], [only] if only.offset == 0) && self.shape.stride.is_some() {
            return;
        }
        for field in fields {
            let (row, lane) = (field.offset / ROW_BYTES, (field.offset % ROW_BYTES / 4) as usize);
            field.name = match "xyzw".get(lane..lane + field.columns as usize) {
                _ if self.shape.stride.is_some() || field.format.bytes != 4 => {
                    format!("+{}", field.offset)
                }
                Some("xyzw") | None => format!("c{row}"),
                Some(lanes) => format!("c{row}.{lanes}"),
            };
        }
    }
}

fn flatten(layout: &Layout, name: String, offset: u32, fields: &mut Vec<Field>) {
    let (scalar, field) = match *layout {
        _ if fields.len() >= MAX_FIELDS || offset >= MAX_BYTES => return,
        Layout::Scalar(scalar) => (scalar, Field::vector(name, format_of(scalar), offset, 1)),
        Layout::Vector(scalar, count) => {
            (scalar, Field::vector(name, format_of(scalar), offset, count.min(MAX_FIELDS as u32)))
        }
        Layout::Matrix { scalar, rows, columns, row_major, stride } => {
            let (row_step, column_step) =
                if row_major { (stride, scalar.size) } else { (scalar.size, stride) };
            let first = Field::vector(name, format_of(scalar), offset, columns.min(4));
            (scalar, Field { rows: rows.min(4), row_step, column_step, ..first })
        }
        Layout::Array { ref element, count, stride } => {
            for index in 0..count.min(MAX_BYTES / stride.max(1)) {
                let offset = offset.saturating_add(index * stride);
                flatten(element, format!("{name}[{index}]"), offset, fields);
                if fields.len() >= MAX_FIELDS || stride == 0 {
                    break;
                }
            }
            return;
        }
        Layout::Struct { ref members, .. } => {
            for member in members {
                let dot = if name.is_empty() || member.name.is_empty() { "" } else { "." };
                let name = format!("{name}{dot}{}", member.name);
                flatten(&member.layout, name, offset.saturating_add(member.offset), fields);
            }
            return;
        }
    };
    fields.push(Field { is_bool: scalar.component == crate::dxil::ComponentType::Bool, ..field });
}
