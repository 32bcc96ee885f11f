//! What surrounds the table: the search, the progress and the counts.

use eframe::egui::{Frame, Label, Margin, ProgressBar, RichText, TextEdit, Ui};

use super::{Folder, LISTING_INTERVAL};
use crate::app::look::{Icon, Palette, counted, icon, placeholder, right_aligned, tabs};
use crate::app::model::Preset;
use crate::cost::CAVEAT;
use crate::files::Row;

const SEARCH_HINT: &str = "Search: a word, op:Sample, resource:t0, finding:shader-f16";

impl Folder {
    /// Gives the row to open.
    pub fn ui(&mut self, ui: &mut Ui, has_keys: bool) -> Option<std::sync::Arc<Row>> {
        let (before, palette) = (self.order.clone(), Palette::of(ui));
        let frame = Frame::new().fill(palette.panel).inner_margin(Margin::symmetric(8, 5));
        ui.spacing_mut().item_spacing.y = 0.0;
        frame.show(ui, |ui| ui.horizontal(|ui| self.bar(ui)));
        let is_running = self.scan.as_ref().is_none_or(|scan| scan.is_running());
        let mut opened = None;
        if let Some(error) = self.scan.as_ref().and_then(|scan| scan.error.as_ref()) {
            placeholder(ui, Some(Icon::Error), &format!("Cannot list {}", self.name()), error);
        } else if self.listing.total > 0 {
            opened = self.table(ui, has_keys);
        } else if is_running || self.listing_task.is_some() {
            placeholder(ui, None, "Looking for shaders…", "");
        } else {
            let detail = format!("No DXIL was found in {}.", self.path.display());
            placeholder(ui, None, "No shaders", &detail);
        }
        if self.order != before {
            self.scroll = 0.0;
            ui.ctx().request_repaint();
        } else if is_running {
            ui.ctx().request_repaint_after(LISTING_INTERVAL);
        }
        opened
    }

    /// The profile whose refusals the table lists, if it has been narrowed to those.
    pub fn blocked_under(&self) -> Option<Preset> {
        self.order.only_blocked.then_some(self.order.profile)
    }

    fn bar(&mut self, ui: &mut Ui) {
        let field = TextEdit::singleline(&mut self.order.query).hint_text(SEARCH_HINT);
        let field = field.desired_width((ui.available_width() * 0.36).min(440.0));
        let field = ui.add(field).accessible_name("Search the shaders");
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        let columns =
            [(false, "Verdicts", "Which profiles take each shader"), (true, "Cost", CAVEAT)];
        tabs(ui, &mut self.shows_cost, &columns);
        let label = format!("Only blocked under {}", self.order.profile.name());
        ui.checkbox(&mut self.order.only_blocked, label);
        right_aligned(ui, |ui| {
            let Some(scan) = &self.scan else { return };
            let progress = scan.progress();
            let count = format!("{} of {}", progress.done, progress.total);
            if scan.is_running() && !scan.is_cancelled() {
                if ui.button("Cancel").clicked() {
                    scan.cancel();
                }
                let bar = ProgressBar::new(progress.done as f32 / progress.total.max(1) as f32);
                let bar = bar.desired_width(120.0).desired_height(8.0);
                ui.add(bar.fill(Palette::of(ui).accent));
                ui.weak(count);
            } else {
                if ui.button("Refresh").on_hover_text("Scan again (F5)").clicked() {
                    self.wants_refresh = true;
                    ui.ctx().request_repaint();
                }
                if scan.is_cancelled() {
                    ui.label(format!("cancelled after {count}"));
                    icon(ui, Icon::Warning);
                }
            }
        });
    }

    /// For the status bar.
    pub fn counts(&self, ui: &mut Ui) {
        let listing = &self.listing;
        let mut text = counted(listing.total, "shader");
        if listing.rows.len() < listing.total {
            text = format!("{} of {text} shown", listing.rows.len());
        }
        if listing.unreadable > 0 {
            text += &format!(", {} unreadable", listing.unreadable);
        }
        if listing.passed_over.total() > 0 {
            text += &format!(". {}", listing.passed_over);
        }
        ui.add(Label::new(RichText::new(text).weak()).truncate());
    }
}
