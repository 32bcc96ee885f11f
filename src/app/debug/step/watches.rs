//! Expressions that are shown at every step, and the conditions of the breakpoints.

use eframe::egui::{FontId, Label, RichText, Role, ScrollArea, Sense, TextEdit, TextStyle, Ui};

use crate::app::debug::strip;
use crate::app::look::{Icon, Palette, describe, icon_button};
use crate::app::stepping::constants::Constants;
use crate::app::stepping::expression::evaluate;
use crate::app::stepping::spelling::{Spelled, paint_numbers};
use crate::app::stepping::variables::Reading;
use crate::app::stepping::{Stepping, Walk};

pub fn show(ui: &mut Ui, stepping: &mut Stepping, walk: &Walk) {
    let Stepping { watches, breakpoints, .. } = stepping;
    let (variables, shader) = (walk.variables(), walk.path.shader());
    let scope = (&variables[..], &walk.path.recording.constants);
    let lines = &shader.document.debug_info().lines;
    // The last one is empty, for the next watch.
    if watches.last().is_none_or(|it| !it.is_empty()) {
        watches.push(String::new());
    }
    ScrollArea::vertical().id_salt("watches").auto_shrink(false).show(ui, |ui| {
        let (count, mut removed) = (watches.len(), None);
        for (index, text) in watches.iter_mut().enumerate() {
            strip(ui, |ui| {
                field(ui, text, &format!("Watch {}", index + 1), "Add a watch");
                if index + 1 < count
                    && icon_button(ui, Icon::Close, "Remove the watch", None).clicked()
                {
                    removed = Some(index);
                }
                result(ui, text, scope, false);
            });
        }
        removed.into_iter().for_each(|index| drop(watches.remove(index)));
        breakpoints.retain(|&id, condition| {
            let place = lines.locations(id).next().and_then(|it| lines.name(it));
            let place = place.unwrap_or_else(|| shader.instruction_name(id).to_owned());
            let is_cleared = strip(ui, |ui| {
                let is_cleared =
                    icon_button(ui, Icon::Close, "Clear the breakpoint", None).clicked();
                ui.add(Label::new(RichText::new(format!("Stop at {place} if")).small()).truncate());
                is_cleared
            });
            strip(ui, |ui| {
                field(ui, condition, &format!("Condition at {place}"), "always");
                result(ui, condition, scope, true);
            });
            !is_cleared
        });
    });
}

fn field(ui: &mut Ui, text: &mut String, name: &str, hint: &str) {
    let field = TextEdit::singleline(text).font(TextStyle::Monospace).hint_text(hint);
    let response = ui.add(field.desired_width(ui.available_width() * 0.42));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
}

fn result(
    ui: &mut Ui,
    text: &str,
    (variables, constants): (&[Reading], &Constants),
    is_condition: bool,
) {
    if text.trim().is_empty() {
        return;
    }
    let value = evaluate(text, variables, constants);
    let value = value.and_then(|it| if is_condition { it.is_true().map(|_| it) } else { Ok(it) });
    let value = value.map_or_else(|text| Spelled { text, is_suspect: true }, |it| it.spelled());
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    paint_numbers(ui, rect, &value.text, FontId::monospace(12.0), value.color(Palette::of(ui)));
    describe(&response, Role::Label, &format!("{text} → {}", value.text));
    response.on_hover_text(value.text);
}
