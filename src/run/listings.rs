//! The schemas of what the stages between the vertex and the pixel shader take and make.

use super::survey::Survey;
use super::{
    Capture, DataFormat, Field, MeshDraw, Notation, Purpose, Schema, Setup, Work, signature_fields,
};
use crate::dxil::{Stage, StageState};
use crate::interface::{NumberKind, RecordBuffer};

/// In the `thread` of a mesh shader's vertex or primitive that no thread wrote.
pub const NO_THREAD: u32 = u32::MAX;

const COUNT: DataFormat = DataFormat::new(Notation::Unsigned, 4);

fn end_of(fields: &[Field]) -> u32 {
    fields.iter().map(|it| it.offset_of(0, it.columns)).max().unwrap_or(0)
}

/// Integers with these names and lengths, and then the `rest`.
fn headed(head: &[(&str, u32)], rest: Vec<Field>) -> Vec<Field> {
    let mut fields = Vec::new();
    for &(name, columns) in head {
        fields.push(Field::vector(name.into(), COUNT, end_of(&fields), columns));
    }
    let start = end_of(&fields);
    fields.extend(rest.into_iter().map(|mut field| {
        field.offset += start;
        field
    }));
    fields
}

fn harness_fields(buffer: &RecordBuffer) -> Vec<Field> {
    let mut fields = Vec::new();
    for (offset, field) in buffer.placed_fields() {
        let notation = match field.kind {
            NumberKind::Float => Notation::Float,
            NumberKind::Sint => Notation::Signed,
            NumberKind::Uint => Notation::Unsigned,
        };
        fields.extend((0..field.rows).map(|row| {
            let name = match field.semantic_index.saturating_add(row) {
                0 if field.rows == 1 => field.semantic.clone(),
                index => format!("{}{index}", field.semantic),
            };
            let offset = offset + 4 * row * field.columns;
            Field::vector(name, DataFormat::new(notation, 4), offset, field.columns)
        }));
    }
    fields
}

impl Schema {
    pub(super) fn listings(setup: &Setup, surveys: &[Survey]) -> Vec<Self> {
        let mut schemas = Vec::new();
        let harness =
            setup.harness.iter().filter(|_| !setup.stages.iter().any(|it| it.is_ray_tracing()));
        for buffer in harness.flat_map(|it| &it.buffers) {
            let view = setup.records(buffer.records).and_then(|(id, _)| setup.buffer_view(id));
            let purpose = match buffer.is_output {
                true => Purpose::Drawn(Capture::Records(buffer.records)),
                false => Purpose::ReadOnly,
            };
            schemas.extend(view.map(|view| {
                Self::plain(&setup.buffers, view.buffer, purpose)
                    .with_records(harness_fields(buffer), buffer.stride())
            }));
        }
        if let Work::DrawMeshes(draw) = &setup.work {
            schemas.extend(surveys.iter().flat_map(|it| Self::of_mesh_stage(setup, draw, it)));
        }
        schemas
    }

    fn of_mesh_stage(setup: &Setup, draw: &MeshDraw, survey: &Survey) -> Vec<Self> {
        let payload = survey.payload.clone().unwrap_or_default();
        let listed = |capture, fields: Vec<Field>, stride: Option<u32>| {
            let stride = stride.unwrap_or(end_of(&fields));
            let plain =
                Self::plain(&setup.buffers, draw.capture(capture)?, Purpose::Drawn(capture));
            Some(plain.with_records(fields, stride))
        };
        let schemas = match (survey.stage, survey.state) {
            (Stage::Amplification, _) => {
                let fields = headed(&[("SV_GroupID", 3), ("groups", 3)], payload.fields);
                vec![listed(
                    Capture::Launches,
                    fields,
                    Some(24 + payload.bytes.next_multiple_of(4)),
                )]
            }
            (_, StageState::Mesh(state)) => {
                let head = [
                    ("group", 1),
                    ("index", 1),
                    ("thread", 1),
                    ("vertices", state.topology.corners()),
                ];
                let vertices = headed(&head[..3], signature_fields(&survey.signatures.output));
                let primitives = headed(&head, signature_fields(&survey.signatures.patch_constant));
                let given = draw.payload.filter(|_| payload.bytes > 0).map(|id| {
                    Self::plain(&setup.buffers, id, Purpose::ReadOnly)
                        .with_records(payload.fields, payload.bytes)
                });
                vec![
                    given,
                    listed(Capture::Vertices, vertices, None),
                    listed(Capture::Primitives, primitives, None),
                ]
            }
            _ => Vec::new(),
        };
        schemas.into_iter().flatten().collect()
    }

    fn with_records(self, fields: Vec<Field>, stride: u32) -> Self {
        Self { fields, stride: stride.max(1) as usize, ..self }
    }

    /// The 32 bits of one component of a field, in one record.
    pub fn word(&self, bytes: &[u8], record: usize, name: &str, column: u32) -> Option<u32> {
        let field = self.fields.iter().find(|it| it.name.eq_ignore_ascii_case(name))?;
        let offset = record * self.stride + field.offset_of(0, column) as usize;
        COUNT.read(bytes, offset).filter(|_| column < field.columns).map(|it| it as u32)
    }
}
