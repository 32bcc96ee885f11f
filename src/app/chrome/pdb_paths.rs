//! The menu of folders in which PDBs are looked for.

use std::path::PathBuf;

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, Id, Key, Label, PopupCloseBehavior, RichText, TextEdit, Ui};

use crate::app::look::{Icon, icon, icon_button};
use crate::app::model::OpenFile;
use crate::files::paths;

const WIDTH: f32 = 420.0;

pub fn menu(ui: &mut Ui, folders: &mut Vec<PathBuf>, file: Option<&OpenFile>) {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (button, _) = MenuButton::new("PDBs").config(config).ui(ui, |ui| {
        ui.set_width(WIDTH);
        state(ui, file);
        ui.label(RichText::new("Also look for PDBs in").weak());
        folders.retain(|folder| {
            let row = ui.horizontal(|ui| {
                let name = folder.display().to_string();
                let is_removed =
                    icon_button(ui, Icon::Close, &format!("Remove {name}"), None).clicked();
                ui.add(Label::new(name).truncate());
                is_removed
            });
            !row.inner
        });
        let new = field(ui).filter(|it| !folders.contains(it));
        folders.extend(new);
    });
    button.on_hover_text("Folders with the debug info of shaders");
}

fn state(ui: &mut Ui, file: Option<&OpenFile>) {
    let Some(shader) = file.and_then(|it| it.shader().done()) else { return };
    let document = &shader.document;
    let (mark, text) = match (document.pdb_name(), document.container().debug_name()) {
        (Some(name), _) => (Icon::Good, format!("This shader uses {name}")),
        _ if !document.wants_pdb() => (Icon::Good, "This shader holds its debug info".to_owned()),
        (_, Some(name)) => {
            (Icon::Warning, format!("No PDB was found for this shader, which names {name:.200}"))
        }
        _ => (Icon::Note, "This shader names no PDB; compile it with -Zi".to_owned()),
    };
    ui.horizontal(|ui| {
        icon(ui, mark);
        ui.add(Label::new(text).wrap());
    });
    ui.separator();
}

/// Gives the folder that was entered. What names no folder stays in the field.
fn field(ui: &mut Ui) -> Option<PathBuf> {
    let id = Id::unique("new PDB folder");
    let (mut text, mut is_wrong): (String, bool) =
        ui.data(|it| it.get_temp(id)).unwrap_or_default();
    let row = ui.horizontal(|ui| {
        let edit = TextEdit::singleline(&mut text).hint_text("The path of a folder");
        let edit = ui.add(edit.desired_width(WIDTH - 60.0));
        ui.ctx().accesskit_node_builder(edit.id, |node| node.set_label("PDB folder"));
        is_wrong &= !edit.changed();
        let is_entered = edit.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        ui.add_enabled(!text.trim().is_empty(), Button::new("Add")).clicked() || is_entered
    });
    // Explorer copies a path with quotes. The settings can hold only Unicode.
    let typed = text.trim().trim_matches('"');
    let entered = (row.inner && !typed.is_empty()).then(|| paths::normal(typed.as_ref()));
    let folder = entered.clone().filter(|it| it.is_dir() && it.to_str().is_some());
    if entered.is_some() {
        is_wrong = folder.is_none();
        text.retain(|_| is_wrong);
    }
    if is_wrong {
        ui.horizontal(|ui| {
            icon(ui, Icon::Error);
            ui.label("There is no such folder");
        });
    }
    ui.data_mut(|it| it.insert_temp(id, (text, is_wrong)));
    folder
}
