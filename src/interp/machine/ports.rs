//! A shader's inputs, outputs and system values, which its stage supplies.

use super::{GroupOutput, Machine};
use crate::dxil::{DxOp, SignatureElement};
use crate::finding::Code;
use crate::interp::Mask;
use crate::interp::code::Op;
use crate::interp::report::{Fault, Outcome};
use crate::pipeline::Cell;

/// Where an input is taken.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// As declared; in a stage that is given several vertices, at this one.
    Declared(u32),
    /// This many pixels from the centre.
    Offset([f64; 2]),
    /// At a vertex of a pixel's primitive.
    Corner(u32),
    /// At a control point that the hull shader wrote.
    OutputPoint(u32),
    /// Among the patch constants.
    Patch,
}

/// Values pass as 32 bits, with halves widened.
pub trait Ports {
    /// `None` for one that the stage lacks.
    fn system_value(&self, op: DxOp, component: usize, lane: usize) -> Option<u32>;

    /// `None` for a vertex that does not exist.
    fn input(&self, _: Cell, _: Place, _lane: usize) -> Option<u32> {
        None
    }

    /// The same input for several lanes. `None` if one of them lacks it.
    fn inputs(&self, cell: Cell, place: Place, lanes: Mask, row: &mut [u32]) -> Option<()> {
        lanes.lanes().try_for_each(|lane| self.input(cell, place, lane).map(|it| row[lane] = it))
    }

    fn output(&mut self, _: Cell, _lane: usize, _word: u32) {}

    fn patch_output(&mut self, _: Cell, _lane: usize, _word: u32) {}

    /// Appends a geometry shader's outputs to a stream.
    fn emit(&mut self, _stream: u32, _lane: usize) {}

    fn cut(&mut self, _stream: u32, _lane: usize) {}

    /// Of a mesh or amplification shader.
    fn group_output(&mut self) -> Option<&mut GroupOutput> {
        None
    }
}

impl Machine<'_, '_> {
    pub(super) fn port_op(&mut self, op: &Op, dx: DxOp) -> Outcome {
        use DxOp as D;
        let (entry, active) = (self.code.shader.entry, self.wave.active);
        match dx {
            D::StoreOutput => self.store_output(op, dx, &entry.signatures.output),
            D::StorePatchConstant => self.store_output(op, dx, &entry.signatures.patch_constant),
            D::LoadInput
            | D::EvalCentroid
            | D::EvalSnapped
            | D::EvalSampleIndex
            | D::AttributeAtVertex => self.load_input(op, dx, &entry.signatures.input),
            D::LoadOutputControlPoint => self.load_input(op, dx, &entry.signatures.output),
            D::LoadPatchConstant => self.load_input(op, dx, &entry.signatures.patch_constant),
            D::Discard => {
                self.demand(op, [op.arg(0)], "discards by");
                let discarded = active.filter(|lane| self.word(op, 0, lane) != 0);
                self.wave.helpers |= discarded;
            }
            D::IsHelperLane => {
                active.lanes().for_each(|it| self.put(op, 0, it, self.wave.helpers.has(it).into()));
            }
            D::EmitStream | D::CutStream | D::EmitThenCutStream => {
                for lane in active.lanes() {
                    let stream = self.word(op, 0, lane);
                    if dx != D::CutStream {
                        self.ports.emit(stream, lane);
                    }
                    if dx != D::EmitStream {
                        self.ports.cut(stream, lane);
                    }
                }
            }
            D::CycleCounterLegacy => {
                let time = [self.wave.steps as u32, (self.wave.steps >> 32) as u32];
                active.lanes().for_each(|lane| self.put_words(op, lane, &time));
            }
            // There is one view and one sample, at the pixel's centre, and draws start at 0.
            D::RenderTargetGetSampleCount => active.lanes().for_each(|it| self.put(op, 0, it, 1)),
            D::ViewID if self.ports.system_value(dx, 0, 0).is_none() => {
                active.lanes().for_each(|it| self.put(op, 0, it, 0));
            }
            D::RenderTargetGetSamplePosition
            | D::SampleIndex
            | D::StartVertexLocation
            | D::StartInstanceLocation => {
                active.lanes().for_each(|it| self.put_words(op, it, &[0, 0]))
            }
            _ => {
                for lane in active.lanes() {
                    // An entry of a transform has a row and a column.
                    let indices =
                        (0..op.args.len().min(2)).map(|arg| self.word(op, arg, lane) as usize);
                    let component = indices.fold(0, |component, index| 4 * component + index);
                    let value = self.ports.system_value(dx, component, lane);
                    let message = || format!("{dx} is not interpreted in a {} shader", entry.stage);
                    self.put_words(
                        op,
                        lane,
                        &[value.ok_or_else(|| Fault::new(Code::NotRun, message()))?],
                    );
                }
            }
        }
        if self.world.settings.system_value_shift != 0 {
            self.shift_system_value(op, dx);
        }
        Ok(())
    }

    /// What the first three operands name.
    pub(super) fn cell(
        &mut self,
        op: &Op,
        lane: usize,
        signature: &[SignatureElement],
    ) -> Option<Cell> {
        let [element, row, column] = [0, 1, 2].map(|arg| self.word(op, arg, lane));
        let declared = signature.get(element as usize);
        if declared.is_some_and(|it| row < it.rows && column < it.columns) {
            return Some(Cell {
                element: element as usize,
                row: row as usize,
                column: column as usize,
            });
        }
        self.out_of_bounds(op, lane, || match declared {
            Some(it) => {
                format!("uses row {row} of `{}`, which has {}", it.semantic.escape_debug(), it.rows)
            }
            None => format!("uses element {element} of a signature of {}", signature.len()),
        });
        None
    }

    fn load_input(&mut self, op: &Op, dx: DxOp, signature: &[SignatureElement]) {
        if dx == DxOp::LoadInput && self.load_input_rows(op, signature).is_some() {
            return self.inherit_all(op);
        }
        for lane in self.wave.active.lanes() {
            let vertex = self.word(op, 3, lane);
            let sixteenths = |arg| f64::from((self.word(op, arg, lane) << 28).cast_signed() >> 28);
            let place = match dx {
                DxOp::LoadInput => Place::Declared(vertex),
                DxOp::AttributeAtVertex => Place::Corner(vertex),
                DxOp::LoadOutputControlPoint => Place::OutputPoint(vertex),
                DxOp::LoadPatchConstant => Place::Patch,
                DxOp::EvalSnapped => Place::Offset([sixteenths(3) / 16.0, sixteenths(4) / 16.0]),
                _ => Place::Offset([0.0; 2]),
            };
            let word = self.cell(op, lane, signature).map(|it| self.ports.input(it, place, lane));
            if word == Some(None) {
                self.out_of_bounds(op, lane, || {
                    format!("reads vertex {vertex}, which does not exist")
                });
            }
            self.put_words(op, lane, &[word.flatten().unwrap_or(0)]);
        }
        self.inherit_all(op);
    }

    fn store_output(&mut self, op: &Op, dx: DxOp, signature: &[SignatureElement]) {
        self.demand(op, [op.arg(1), op.arg(3)], "outputs");
        for lane in self.wave.active.lanes() {
            if let Some(cell) = self.cell(op, lane, signature) {
                let is_signed = signature[cell.element].component.is_signed_integer();
                let word = self.code.kind(op.arg(3)).widen(self.bits(op.arg(3), lane), is_signed);
                match dx {
                    DxOp::StoreOutput => self.ports.output(cell, lane, word),
                    _ => self.ports.patch_output(cell, lane, word),
                }
            }
        }
    }
}
