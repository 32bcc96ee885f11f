//! The strip above an HLSL file's panes: how dxc is to compile it.

use eframe::egui::{ComboBox, Frame, Key, Label, Margin, RichText, ScrollArea, TextEdit, Ui, vec2};

use crate::app::edit::{Basis, dxc_field};
use crate::app::look::{Icon, Palette, icon};
use crate::app::model::{OpenFile, Step};
use crate::files::Model;

/// For a stage that is chosen before any version is.
const USUAL_MINOR: u8 = 6;

pub fn strip(ui: &mut Ui, file: &mut OpenFile) {
    let frame = Frame::new().fill(Palette::of(ui).panel).inner_margin(Margin::symmetric(8, 5));
    frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.horizontal(|ui| controls(ui, file));
    });
    let edge = ui.min_rect().bottom();
    ui.painter().hline(ui.max_rect().x_range(), edge - 0.5, (1.0, Palette::of(ui).border));
    ui.add_space(-ui.spacing().item_spacing.y);
}

fn controls(ui: &mut Ui, file: &mut OpenFile) {
    let compiled = file.shader().done().and_then(|it| it.document.program().target.parse().ok());
    let (before, used) = (file.choices.model, file.choices.model.or(compiled));
    let model = &mut file.choices.model;
    ui.label("Compile with dxc");
    ui.add_space(6.0);
    let label = ui.weak("Stage");
    let text = match (before, used) {
        (Some(chosen), _) => chosen.stage.to_owned(),
        (None, Some(guessed)) => format!("{} (guessed)", guessed.stage),
        (None, None) => "guess".to_owned(),
    };
    let stages = |ui: &mut Ui| {
        ui.selectable_value(model, None, "guess from the source");
        for &stage in Model::STAGES {
            let minor = used.map_or(USUAL_MINOR, |it| it.minor);
            ui.selectable_value(model, Some(Model { stage, minor }), stage);
        }
    };
    let picker = ComboBox::from_id_salt("stage").height(400.0).selected_text(text);
    picker.show_ui(ui, stages).response.labelled_by(label.id);
    if let Some(used) = used {
        let label = ui.weak("Shader model");
        let versions = |ui: &mut Ui| {
            for &minor in Model::MINORS {
                if ui.selectable_label(used.minor == minor, format!("6.{minor}")).clicked() {
                    *model = Some(Model { minor, ..used });
                }
            }
        };
        let picker = ComboBox::from_id_salt("minor").width(52.0).height(400.0);
        let picker = picker.selected_text(format!("6.{}", used.minor));
        picker.show_ui(ui, versions).response.labelled_by(label.id);
    }

    let mut is_wanted = *model != before;
    let typed = &mut file.typed;
    for (name, text, hint, width) in [
        ("Entry function", &mut typed.entry, "main", 120.0),
        ("Arguments", &mut typed.arguments, "such as -D NAME=1", 220.0),
    ] {
        let label = ui.weak(name);
        let field = TextEdit::singleline(text).hint_text(hint).desired_width(width);
        let field = ui.add(field).labelled_by(label.id);
        is_wanted |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    }
    if ui.button("Compile").clicked() || is_wanted {
        file.compile();
        ui.ctx().request_repaint();
    }
    if file.is_reading() {
        ui.weak("compiling…");
    } else if let Some(shader) = file.shader().done().filter(|it| !it.warnings.is_empty()) {
        icon(ui, Icon::Warning);
        ui.menu_button("Warnings", |ui| {
            ScrollArea::both().max_height(400.0).show(ui, |ui| log_label(ui, &shader.warnings))
        });
    }
}

pub fn errors(ui: &mut Ui, file: &mut OpenFile) {
    let Step::Unavailable(message) = file.shader() else { return };
    let (title, log) = message.split_once('\n').unwrap_or((&message, ""));
    Frame::new().inner_margin(16).show(ui, |ui| {
        ui.horizontal(|ui| {
            icon(ui, Icon::Error);
            ui.add(Label::new(RichText::new(title).size(15.0)).wrap());
        });
        ui.add_space(6.0);
        if ui.button("Edit the HLSL").clicked() {
            file.edits.start_hlsl(Basis::File, None);
        }
        if log.is_empty() && title.contains("dxc") {
            ui.allocate_ui(vec2(480.0, 0.0), |ui| {
                file.edits.requests.dxc = dxc_field(ui, file.choices.dxc.as_deref());
            });
        }
        ui.add_space(6.0);
        ScrollArea::both().auto_shrink(false).show(ui, |ui| log_label(ui, log));
    });
}

/// dxc's messages point at columns, so they keep their lines and a fixed width.
fn log_label(ui: &mut Ui, log: &str) {
    ui.add(Label::new(RichText::new(log).monospace()).extend().selectable(true));
}
