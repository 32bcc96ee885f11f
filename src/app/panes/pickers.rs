//! The small drop-down lists of title bars.

use eframe::egui::{Button, ComboBox, RichText, TextStyle, Ui, vec2};

use super::Scene;
use crate::app::look::{make_room, text_width};
use crate::app::model::Preset;

/// `name` is for screen readers and the tooltip.
pub fn small_picker(ui: &mut Ui, name: &str, text: RichText, list: impl FnOnce(&mut Ui)) {
    make_room(ui, text_width(ui, text.text(), TextStyle::Small) + 34.0);
    ui.scope(|ui| {
        ui.spacing_mut().button_padding = vec2(6.0, 2.0);
        let picker = ComboBox::from_id_salt(name).width(0.0).height(420.0).selected_text(text);
        picker.show_ui(ui, list).response.accessible_name(name).on_hover_text(name);
    });
}

/// `None` follows the toolbar.
pub fn profile_picker(ui: &mut Ui, name: &str, chosen: &mut Option<Preset>, scene: &Scene) {
    let text = match chosen {
        Some(preset) => RichText::new(preset.name()),
        None => RichText::new(scene.options.profile.name()).weak(),
    };
    small_picker(ui, name, text.small(), |ui| {
        ui.selectable_value(chosen, None, "as in the toolbar");
        for preset in Preset::ALL {
            let is_offered = preset != Preset::Adapter || scene.adapter.is_some();
            let button = Button::selectable(*chosen == Some(preset), preset.name());
            if ui.add_enabled(is_offered, button).on_hover_text(preset.hint()).clicked() {
                *chosen = Some(preset);
            }
        }
    });
}
