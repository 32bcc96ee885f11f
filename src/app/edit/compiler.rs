//! The control that names the compiler.

use std::path::{Path, PathBuf};

use eframe::egui::{Id, Key, Label, RichText, TextEdit, Ui};

use crate::app::look::{Icon, icon, right_aligned};
use crate::files::paths;

/// Gives what was entered: `Some(None)` for an empty field, which leaves dxc to be looked for.
pub fn dxc_field(ui: &mut Ui, chosen: Option<&Path>) -> Option<Option<PathBuf>> {
    let hint = "dxc is looked for in the variable DXC, on the PATH, and in the Windows and Vulkan \
        SDKs. To use another, give its path:";
    ui.add(Label::new(RichText::new(hint).small().weak()).wrap());
    let id = Id::unique(("dxc path", chosen));
    let typed = ui.data(|data| data.get_temp::<(String, bool)>(id));
    let first = || (chosen.map(|it| it.display().to_string()).unwrap_or_default(), false);
    let (mut text, mut is_wrong) = typed.unwrap_or_else(first);
    let row = |ui: &mut Ui| {
        let is_clicked = ui.button("Use").clicked();
        let field = TextEdit::singleline(&mut text).hint_text("The path of dxc");
        let field = ui.add(field.desired_width(ui.available_width()));
        ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Path of dxc"));
        is_wrong &= !field.changed();
        is_clicked || field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    };
    let is_entered = ui.horizontal(|ui| right_aligned(ui, row)).inner;
    // Explorer copies a path with quotes. The settings can hold only Unicode.
    let typed = text.trim().trim_matches('"');
    let path = (is_entered && !typed.is_empty()).then(|| paths::normal(typed.as_ref()));
    is_wrong |= path.as_ref().is_some_and(|it| !it.is_file() || it.to_str().is_none());
    if is_wrong {
        ui.horizontal(|ui| {
            icon(ui, Icon::Error);
            ui.label("There is no such file");
        });
    }
    ui.data_mut(|data| data.insert_temp(id, (text, is_wrong)));
    (is_entered && !is_wrong).then_some(path)
}
