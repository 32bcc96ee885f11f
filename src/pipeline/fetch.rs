//! The input assembler: a draw's vertices as records.

use super::{Fault, FaultKind, Table};
use crate::dxil::{ComponentType, EntryPoint, Interpolation, SignatureElement, Stage, SystemValue};
use crate::run::{Draw, Notation, Setup};

pub fn missing_attribute(stage: Stage, name: &str) -> Fault {
    Fault::new(
        stage,
        FaultKind::MissingInput,
        format!("VertexAttributes: `{name}` is missing, which the shader reads"),
    )
}

/// A vertex shader's inputs, with its ids.
pub fn vertices(setup: &Setup, shader: &EntryPoint, draw: &Draw) -> Result<Table, Fault> {
    let elements = &shader.signatures.input;
    for element in elements.iter().filter(|it| it.system_value.is_none()) {
        let is_missing = |index: &&u32| draw.attribute(&element.semantic, **index).is_none();
        if let Some(index) = element.semantic_indices.iter().find(is_missing) {
            return Err(missing_attribute(
                shader.stage,
                &format!("{}{index}", element.semantic.escape_debug()),
            ));
        }
    }
    let mut table = fetch(setup, shader.stage, draw, elements)?;
    for offset in table.offsets_of(SystemValue::VertexId) {
        (0..)
            .zip(table.words.chunks_mut(table.stride))
            .for_each(|(id, record)| record[offset] = id);
    }
    Ok(table)
}

/// For a lone pixel shader, the attributes are the varyings, with a position among them.
pub fn varyings(setup: &Setup, shader: &EntryPoint, draw: &Draw) -> Result<Table, Fault> {
    let position = SignatureElement {
        id: 0,
        semantic: SystemValue::Position.name().into(),
        semantic_indices: vec![0],
        system_value: Some(SystemValue::Position),
        component: ComponentType::F32,
        interpolation: Interpolation::NoPerspective,
        rows: 1,
        columns: 4,
        start_row: None,
        start_column: None,
        stream: 0,
    };
    let is_given = |it: &&SignatureElement| {
        it.system_value != position.system_value
            && it
                .semantic_indices
                .iter()
                .any(|&index| draw.attribute(&it.semantic, index).is_some())
    };
    // A distance that is only read clips nothing.
    let plain = |it: &SignatureElement| SignatureElement { system_value: None, ..it.clone() };
    let mut elements: Vec<_> = shader.signatures.input.iter().filter(is_given).map(plain).collect();
    elements.push(position);
    fetch(setup, shader.stage, draw, &elements)
}

/// As in Direct3D, missing channels are 0, 0, 0 and 1, and what lies past the buffer's end is 0.
fn fetch(
    setup: &Setup,
    stage: Stage,
    draw: &Draw,
    elements: &[SignatureElement],
) -> Result<Table, Fault> {
    let (mut table, bytes) =
        (Table::new(stage, elements, draw.vertex_count as usize)?, setup.vertex_bytes(draw));
    for cell in table.cells() {
        let element = &elements[cell.element];
        let index = element.semantic_indices.get(cell.row);
        let Some(attribute) = index.and_then(|&it| draw.attribute(&element.semantic, it)) else {
            continue;
        };
        let (size, is_float) = (usize::from(attribute.format.bytes), element.component.is_float());
        for vertex in 0..table.count {
            let start =
                vertex * draw.stride as usize + attribute.offset as usize + cell.column * size;
            let bits = attribute.format.read(bytes, start).unwrap_or(0);
            let word = match (attribute.format.notation, size) {
                _ if cell.column >= attribute.channels as usize => match (cell.column, is_float) {
                    (3, true) => 1f32.to_bits(),
                    (column, _) => (column == 3).into(),
                },
                (Notation::Float, 2 | 8) => (attribute.format.float(bits) as f32).to_bits(),
                (Notation::Signed, _) => attribute.format.number(bits) as i64 as u32,
                _ => bits as u32,
            };
            table.set(vertex, cell, word);
        }
    }
    Ok(table)
}
