//! What a long run shows meanwhile: how far it is, and that the pictures are of earlier inputs.

use std::time::Duration;

use eframe::egui::{
    Align, Align2, FontId, Layout, ProgressBar, Rect, RichText, Role, Sense, StrokeKind, Ui,
    UiBuilder, vec2,
};

use super::live::Effort;
use super::{FOOTER_HEIGHT, STRIP_HEIGHT};
use crate::app::look::{Palette, describe};

const REFRESH: Duration = Duration::from_millis(250);
const WIDTH: f32 = 380.0;

/// Floats over the foot of `area`, so that nothing moves. Each effort comes with what it does.
pub fn show(ui: &mut Ui, area: Rect, efforts: &mut [(&str, &mut Effort)]) {
    if efforts.iter().any(|it| it.1.is_under_way()) {
        ui.ctx().request_repaint_after(REFRESH);
    }
    let long = efforts.iter().find(|it| it.1.is_long());
    let Some((deed, effort)) = long.or(efforts.iter().find(|it| it.1.is_cancelled())) else {
        return;
    };
    let size = vec2(WIDTH.min(area.width() - 8.0), STRIP_HEIGHT + 4.0);
    let foot = area.center_bottom() - vec2(0.0, FOOTER_HEIGHT + 6.0);
    let (rect, palette) = (Align2::CENTER_BOTTOM.anchor_size(foot, size), Palette::of(ui));
    ui.interact(rect, ui.scope_id().with("progress"), Sense::click_and_drag());
    ui.painter().rect(rect, 4.0, palette.panel, (1.0, palette.border), StrokeKind::Inside);
    let builder = UiBuilder::new().id_salt("progress").max_rect(rect.shrink2(vec2(8.0, 0.0)));
    let ui = &mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
    ui.spacing_mut().button_padding = vec2(6.0, 2.0);
    if effort.is_cancelled() {
        ui.label(RichText::new(format!("{deed} was cancelled")).small());
        if ui.button("Run again").clicked() {
            efforts.iter_mut().for_each(|it| it.1.resume());
            ui.ctx().request_repaint();
        }
        return;
    }
    let (fraction, seconds) = (effort.fraction(), effort.elapsed().as_secs());
    ui.label(RichText::new(*deed).small());
    let is_cancelled = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let is_cancelled = ui.button("Cancel").clicked();
        if fraction > 0.0 {
            ui.label(RichText::new(format!("{:3.0}%", fraction * 100.0)).monospace().small());
            ui.add(ProgressBar::new(fraction).desired_height(6.0));
        } else {
            // A spinner would redraw the window without pause, on the cores that the run needs.
            ui.label(RichText::new(format!("{seconds} s")).monospace().small());
        }
        is_cancelled
    });
    if is_cancelled.inner {
        efforts.iter_mut().filter(|it| it.1.is_under_way()).for_each(|it| it.1.cancel());
    }
}

/// Dims a column of results, below its line of controls.
pub fn mark_stale(ui: &Ui, name: &str) {
    let (area, palette) = (ui.max_rect(), Palette::of(ui));
    let area = area.with_min_y(area.top() + STRIP_HEIGHT);
    ui.painter().rect_filled(area, 0.0, palette.panel.gamma_multiply(0.6));
    let label = Rect::from_center_size(area.center_top() + vec2(0.0, 18.0), vec2(84.0, 20.0));
    ui.painter().rect(label, 4.0, palette.panel, (1.0, palette.warning), StrokeKind::Inside);
    let font = FontId::proportional(12.0);
    ui.painter().text(label.center(), Align2::CENTER_CENTER, "Out of date", font, palette.strong);
    let response = ui.interact(label, ui.scope_id().with("stale"), Sense::hover());
    describe(&response, Role::Label, &format!("{name} is out of date"));
}
