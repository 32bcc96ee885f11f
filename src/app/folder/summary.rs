//! The side bar of a folder: how many shaders each profile takes, and what blocks the most.

use eframe::egui::{Align2, FontId, Label, Rect, Response, RichText, Ui, vec2};

use super::Folder;
use crate::app::chrome::sidebar::section;
use crate::app::look::{Palette, counted, list_row, paint_elided};

const ROW_HEIGHT: f32 = 28.0;

struct Bar<'a> {
    name: &'a str,
    figure: String,
    share: f32,
    is_good: bool,
    is_chosen: bool,
}

impl Bar<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        let (palette, label) = (Palette::of(ui), format!("{}: {}", self.name, self.figure));
        let response = list_row(ui, ROW_HEIGHT, self.is_chosen, &label);
        let inner = response.rect.shrink2(vec2(6.0, 3.0));
        let (text, track) = inner.split_top_bottom_at_y(inner.bottom() - 3.0);
        let (corner, small) = (text.right_center(), FontId::proportional(12.0));
        let figure =
            ui.painter().text(corner, Align2::RIGHT_CENTER, self.figure, small, palette.weak);
        let (font, color) = match self.is_good {
            true => (FontId::proportional(13.5), palette.good),
            false => (FontId::monospace(12.0), palette.error),
        };
        paint_elided(ui, text.with_max_x(figure.left() - 6.0), self.name, font, palette.text);
        let filled = Rect::from_min_size(track.min, track.size() * vec2(self.share, 1.0));
        ui.painter().rect_filled(track, 1.5, palette.border);
        ui.painter().rect_filled(filled, 1.5, color);
        response
    }
}

impl Folder {
    pub fn summary(&mut self, ui: &mut Ui) {
        let (presets, total) = (self.presets().to_vec(), self.listing.total);
        if total == 0 {
            return;
        }
        let (listing, order) = (&self.listing, &mut self.order);
        section(ui, "Shaders that translate", None, true, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (&preset, &count) in presets.iter().zip(&listing.translating) {
                let bar = Bar {
                    name: preset.name(),
                    figure: format!("{count} of {total}"),
                    share: count as f32 / total as f32,
                    is_good: true,
                    is_chosen: order.profile == preset,
                };
                if bar.ui(ui).on_hover_text(preset.hint()).clicked() {
                    order.profile = preset;
                }
            }
        });
        section(ui, "What blocks the most", None, true, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let hint = match listing.blockers.is_empty() {
                true => format!("Nothing is refused under {}.", listing.order.profile.name()),
                false => format!("Under {}. Click to list them.", listing.order.profile.name()),
            };
            ui.add(Label::new(RichText::new(hint).small().weak()).wrap());
            let most = listing.blockers.first().map_or(1, |blocker| blocker.shaders);
            for blocker in &listing.blockers {
                let name = blocker.cause.to_string();
                let query = format!("finding:{}", name.replace(' ', ""));
                let is_chosen = order.query == query;
                let bar = Bar {
                    name: &name,
                    figure: counted(blocker.shaders, "shader"),
                    share: blocker.shaders as f32 / most as f32,
                    is_good: false,
                    is_chosen,
                };
                let explain = |ui: &mut Ui| {
                    ui.monospace(&name);
                    ui.label(blocker.cause.code.meaning());
                    ui.weak(format!("It alone blocks {}.", counted(blocker.alone, "shader")));
                };
                if bar.ui(ui).on_hover_ui(explain).clicked() {
                    order.query = if is_chosen { String::new() } else { query };
                    (order.only_blocked, self.scroll) = (!is_chosen, 0.0);
                }
            }
        });
    }
}
