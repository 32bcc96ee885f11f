//! Hands the source's variable names on to the IR.

use super::{Lifted, Lifter, Target};
use crate::bitcode::InstId;
use crate::dxil::debug::{VariablePart, VectorLane};
use crate::finding::InstructionId;

impl Lifter<'_> {
    pub(super) fn label(&mut self, id: InstId, lifted: &Lifted) {
        let id = InstructionId { function: self.frame.function.0, index: id.0 };
        let debug = self.shader.debug;
        match lifted {
            Lifted::Scalar(value) => {
                debug.variables_of(id).iter().for_each(|part| self.b.function.label(*value, part))
            }
            Lifted::Parts(lanes) if lanes.len() <= 4 => {
                for whole in debug.variables_of(id) {
                    for (index, &value) in (0..).zip(lanes.iter()) {
                        let lane = Some(VectorLane { index, of: lanes.len() as u8 });
                        self.b.function.label(value, &VariablePart { lane, ..whole.clone() });
                    }
                }
            }
            Lifted::Pointer(Target::Variable(variable), _) if !self.is_merged(*variable) => {
                if let Some(storage) = debug.storage_of(id) {
                    if storage.piece.as_ref().is_none_or(|(member, _)| member.is_empty()) {
                        self.b.module.variables[variable.index()].name = storage.whole.to_string();
                    }
                    self.b.module.cell_labels.insert(*variable, storage.cells.clone());
                }
            }
            _ => {}
        }
    }
}
