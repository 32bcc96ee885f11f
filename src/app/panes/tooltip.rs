//! Tooltips about DXIL instructions.

use eframe::egui::{Grid, Label, RichText, Ui};

use crate::app::look::Palette;
use crate::app::model::{Shader, mnemonic, spell};
use crate::bitcode::FunctionId;
use crate::dxil::{dx_call, explain_llvm};
use crate::finding::InstructionId;

const WIDTH: f32 = 440.0;
const MAX_CHARACTERS: usize = 320;

/// What the op does, and which operand is which.
pub fn explain(ui: &mut Ui, shader: &Shader, id: InstructionId) {
    let Some(instruction) = shader.instruction(id) else { return };
    let (palette, module, full) =
        (Palette::of(ui), shader.document.module(), shader.full.text_of(id));
    let call = dx_call(module, &instruction.kind);
    let (name, explanation) = match &call {
        Some(Ok((op, _))) => (op.name(), op.explanation().to_owned()),
        Some(Err(error)) => ("call", error.to_string()),
        None => (mnemonic(full), explain_llvm(mnemonic(full)).unwrap_or_default().to_owned()),
    };
    ui.set_max_width(WIDTH);
    ui.horizontal(|ui| {
        ui.label(RichText::new(name).monospace().color(palette.function));
        if let Some(Ok((op, _))) = call {
            ui.weak(format!("opcode {},", op.code()));
        }
        ui.weak(format!("at bit {}", instruction.bit));
    });
    ui.label(explanation);
    if let Some(Ok((op, _))) = call
        && !op.overloads().is_empty()
    {
        let names: Vec<_> = op.overloads().iter().map(|overload| overload.name()).collect();
        ui.weak(format!("Defined for {}", names.join(", ")));
    }
    if let Some(Ok((op, operands @ [_, ..]))) = call {
        Grid::new(("operands", id)).min_row_height(14.0).spacing([12.0, 1.0]).show(ui, |ui| {
            for (&name, &operand) in op.operands().iter().zip(operands) {
                let value =
                    spell(module, shader.document.listing(), FunctionId(id.function), operand);
                ui.label(RichText::new(name).monospace().weak());
                ui.monospace(value.as_deref().unwrap_or("a constant"));
                ui.end_row();
            }
        });
    }
    ui.separator();
    ui.label(RichText::new(shortened(full)).monospace().weak());
}

/// The first few of some instructions.
pub fn list(ui: &mut Ui, shader: &Shader, ids: impl ExactSizeIterator<Item = InstructionId>) {
    const SHOWN: usize = 10;
    let more = ids.len().saturating_sub(SHOWN);
    ui.set_max_width(WIDTH);
    ui.spacing_mut().item_spacing.y = 1.0;
    for id in ids.take(SHOWN) {
        let text = RichText::new(shortened(shader.compact.text_of(id))).monospace();
        ui.add(Label::new(text).truncate());
    }
    if more > 0 {
        ui.weak(format!("and {more} more"));
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_CHARACTERS)]
}
