//! Fetches vertices and runs a vertex shader on them.

use super::records::{Table, bytes_of};
use super::runner::{Batched, Runner};
use crate::dxil::{ComponentType, DxOp, Interpolation, SignatureElement, SystemValue};
use crate::finding::Code as FindingCode;
use crate::inputs::{Capture, Draw, Notation, Setup};
use crate::interp::code::Code;
use crate::interp::machine::{Cell, Place, Ports};
use crate::interp::resources::read_bits;
use crate::interp::{Kind, Report};

struct Vertices {
    inputs: Table,
    outputs: Table,
    first: usize,
}

impl Batched for Vertices {
    fn start_at(&mut self, first: usize) {
        self.first = first;
    }
}

impl Ports for Vertices {
    fn input(&self, cell: Cell, _: Place, lane: usize) -> Option<u32> {
        match self.inputs.elements[cell.element].system_value {
            Some(SystemValue::VertexId) => Some((self.first + lane) as u32),
            _ => self.inputs.get(self.first + lane, cell),
        }
    }

    fn output(&mut self, cell: Cell, lane: usize, word: u32) {
        self.outputs.set(self.first + lane, cell, word);
    }

    fn system_value(&self, _: DxOp, _: usize, _: usize) -> Option<u32> {
        None
    }
}

impl<'a> Runner<'a> {
    pub(super) fn shade_vertices(&mut self, code: &Code<'a>, draw: &Draw) -> Result<Table, Report> {
        let signatures = &code.shader.entry.signatures;
        for element in signatures.input.iter().filter(|it| it.system_value.is_none()) {
            let is_missing = |index: &&u32| draw.attribute(&element.semantic, **index).is_none();
            if let Some(index) = element.semantic_indices.iter().find(is_missing) {
                let name = element.semantic.escape_debug();
                let message =
                    format!("VertexAttributes: `{name}{index}` is missing, which the shader reads");
                return Err(Report::general(code.stage(), FindingCode::MissingInput, message));
            }
        }
        let inputs = fetch(self.setup, code, draw, &signatures.input)?;
        let outputs = Table::new(code, &signatures.output, inputs.count)?;
        let mut ports = Vertices { inputs, outputs, first: 0 };
        self.each(code, 0, ports.inputs.count, &mut ports)?;

        let (outputs, run) = (ports.outputs, &mut self.world.run);
        if let Some(id) = draw.capture(Capture::Vertices) {
            let mut bytes = bytes_of(&outputs.words);
            bytes.0.resize(self.setup.buffers[id.0].size(), 0);
            run.writes += outputs.words.len() as u64;
            run.outputs.captured.push((id, bytes));
        }
        Ok(outputs)
    }
}

/// For a lone pixel shader, the attributes are the varyings, with a position among them.
pub fn pass_through(setup: &Setup, code: &Code, draw: &Draw) -> Result<Table, Report> {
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
    let mut elements: Vec<_> =
        code.shader.entry.signatures.input.iter().filter(is_given).map(plain).collect();
    elements.push(position);
    fetch(setup, code, draw, &elements)
}

fn fetch(
    setup: &Setup,
    code: &Code,
    draw: &Draw,
    elements: &[SignatureElement],
) -> Result<Table, Report> {
    let (mut table, bytes) =
        (Table::new(code, elements, draw.vertex_count as usize)?, setup.vertex_bytes(draw));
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
            let bits = bytes.get(start..start + size).map_or(0, read_bits);
            let word = match (attribute.format.notation, size) {
                _ if cell.column >= attribute.channels as usize => match (cell.column, is_float) {
                    (3, true) => 1f32.to_bits(),
                    (column, _) => (column == 3).into(),
                },
                (Notation::Float, 2 | 8) => (attribute.format.float(bits) as f32).to_bits(),
                (Notation::Signed, _) => Kind::Int(attribute.format.bits()).widen(bits, true),
                _ => bits as u32,
            };
            table.set(vertex, cell, word);
        }
    }
    Ok(table)
}
