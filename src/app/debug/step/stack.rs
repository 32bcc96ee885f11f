//! The inlined calls that led to the current instruction.

use eframe::egui::{FontId, ScrollArea, Ui, vec2};

use crate::app::look::{Palette, list_row, paint_elided, placeholder};
use crate::app::stepping::Walk;

const ROW_HEIGHT: f32 = 18.0;

/// Gives the depth of the call that was clicked.
pub fn show(ui: &mut Ui, walk: &Walk) -> Option<usize> {
    let (stack, lines) =
        (walk.path.stack(walk.turn), &walk.path.shader().document.debug_info().lines);
    if stack.is_empty() {
        placeholder(ui, None, "Calls need debug info", "Compile with -Zi -Qembed_debug.");
        return None;
    }
    let (chosen, mut clicked) = (walk.calls().len() - 1, None);
    ScrollArea::vertical().id_salt("stack").auto_shrink(false).show(ui, |ui| {
        for (depth, frame) in stack.iter().enumerate().rev() {
            let place = frame.location.and_then(|it| lines.name(it));
            let place = place.map(|it| format!(" at {it}")).unwrap_or_default();
            let text = format!("{}{place}", lines.function_of(frame));
            let response = list_row(ui, ROW_HEIGHT, depth == chosen, &text);
            let rect = response.rect.shrink2(vec2(8.0, 0.0));
            paint_elided(ui, rect, &text, FontId::monospace(12.0), Palette::of(ui).text);
            clicked = clicked.or(response.clicked().then_some(depth));
        }
    });
    clicked
}
