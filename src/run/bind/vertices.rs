//! A draw's vertices from a mesh, a table or raw bytes.

use super::{listed, whole_records, wrong_kind};
use crate::run::data::{Data, Result, check_size, error};
use crate::run::{Bytes, Capture, Description, Field, Schema, Work};

pub fn bytes(schema: &Schema, data: &Data, notes: &mut Vec<String>) -> Result<Vec<u8>> {
    let (fields, stride) = (&schema.fields, schema.stride);
    match data {
        Data::Raw(bytes) => whole_records(bytes, stride, "vertex"),
        Data::Table(table) if !table.has_headings() => table.records(fields, stride),
        Data::Table(table) => {
            let has = |it: &Field| table.column(&it.name, 0).is_some();
            let mut bytes = blank(schema, table.row_count(), has, notes)?;
            table.write_columns(fields, stride, &mut bytes)?;
            Ok(bytes)
        }
        Data::Mesh(mesh) => {
            let has = |it: &Field| mesh.attribute(&it.name).is_some();
            let mut bytes = blank(schema, mesh.vertex_count, has, notes)?;
            for field in fields {
                let values = mesh.attribute(&field.name).unwrap_or_default();
                for (vertex, value) in bytes.chunks_exact_mut(stride).zip(values) {
                    write(field, *value, vertex);
                }
            }
            Ok(bytes)
        }
        other => Err(wrong_kind(other, "vertices come from OBJ, glTF, a CSV table or raw bytes")),
    }
}

fn write(field: &Field, value: [f32; 4], vertex: &mut [u8]) {
    for (column, number) in (0..field.columns).zip(value) {
        let bits = field.format.bits_of(number.into());
        field.format.write(vertex, field.offset_of(0, column) as usize, bits);
    }
}

/// Vertices as Direct3D fills the components that a buffer lacks.
fn blank(
    schema: &Schema,
    count: usize,
    has: impl Fn(&Field) -> bool,
    notes: &mut Vec<String>,
) -> Result<Vec<u8>> {
    let lacking: Vec<_> = schema.fields.iter().filter(|it| !has(it)).map(|it| &it.name).collect();
    if lacking.len() == schema.fields.len() {
        return Err(error(format!("it has none of the attributes {}", listed(&lacking))));
    } else if !lacking.is_empty() {
        notes.push(format!("it lacks {}, so the shader reads (0, 0, 0, 1)", listed(&lacking)));
    }
    check_size(count as u64 * schema.stride as u64)?;
    let mut vertex = vec![0; schema.stride];
    schema.fields.iter().for_each(|field| write(field, [0.0, 0.0, 0.0, 1.0], &mut vertex));
    Ok(vertex.repeat(count))
}

impl Description {
    /// The draw takes them all, and a buffer of vertex outputs gets room for as many.
    pub(super) fn set_vertices(&mut self, bytes: Vec<u8>) -> Result<()> {
        let Work::Draw(draw) = &mut self.work else { return Err(error("nothing is drawn")) };
        let id = draw.vertices.ok_or_else(|| error("the draw has no vertex buffer"))?;
        let count = bytes.len() / draw.stride.max(1) as usize;
        if let Some(outputs) = draw.capture(Capture::Vertices) {
            let buffer = &mut self.buffers[outputs.0];
            let each = (buffer.size() as u64).div_ceil(draw.vertex_count.max(1).into());
            let size = check_size(buffer.stride.map_or(each, u64::from) * count as u64)?;
            if size != buffer.size() && self.checks.iter().any(|it| it.actual == outputs) {
                return Err(error("it has another number of vertices than the Results compare"));
            }
            buffer.data = vec![Bytes(vec![0; size])].into();
        }
        draw.vertex_count = count as u32;
        self.buffers[id.0].data = vec![Bytes(bytes)].into();
        self.files.retain(|it| it.buffer != id);
        Ok(())
    }
}
