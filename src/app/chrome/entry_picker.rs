//! Chooses an entry point, by typing part of its name or stage where there are many.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{
    Align2, FontId, Key, Modifiers, PopupCloseBehavior, ScrollArea, TextEdit, Ui, vec2,
};

use crate::app::look::{Icon, Palette, icon, list_row, paint_elided};
use crate::app::model::OpenFile;
use crate::document::Entry;

const ROW_HEIGHT: f32 = 22.0;
const ROWS_IN_VIEW: usize = 16;
const WIDTH: f32 = 380.0;

#[derive(Default)]
pub struct EntryPicker {
    query: String,
    /// The entry points that match it; `None` while the list is closed.
    matching: Option<Vec<usize>>,
    /// The row that Enter chooses.
    cursor: usize,
}

fn describe(entry: &Entry) -> String {
    format!("{:.48} ({})", entry.name(), entry.stage())
}

impl EntryPicker {
    pub fn ui(&mut self, ui: &mut Ui, file: &mut OpenFile) {
        let (Some(shader), Some(current)) = (file.shader().done(), file.entry()) else { return };
        let entries = shader.document.entries();
        ui.weak("Entry");
        let mut chosen = None;
        if entries.len() == 1 {
            ui.label(describe(current));
        } else {
            let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            let text = format!("{}, {} of {}", describe(current), current.index + 1, entries.len());
            let list = |ui: &mut Ui| self.list(ui, entries, current);
            match MenuButton::new(text).config(config).ui(ui, list).1 {
                Some(open) => chosen = open.inner,
                None => *self = Self::default(),
            }
        }
        if let Some(name) = file.missing_entry() {
            icon(ui, Icon::Warning);
            ui.label(format!("no entry point `{name}`"));
        }
        if let Some(name) = chosen.map(|it| shader.document.entry_point(it).raw_name.clone()) {
            file.choose_entry(name);
        }
        ui.add_space(4.0);
    }

    fn list<'a>(
        &mut self,
        ui: &mut Ui,
        entries: &'a [Entry],
        current: &Entry,
    ) -> Option<&'a Entry> {
        ui.set_width(WIDTH);
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let by = isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp));
        let is_accepted = pressed(Key::Enter);
        let field = TextEdit::singleline(&mut self.query).hint_text("Filter by name or stage");
        let field = ui.add(field.desired_width(f32::INFINITY));
        field.request_focus();
        let is_new = field.changed() || self.matching.is_none();
        if is_new {
            let query = self.query.to_lowercase();
            let matches = entries.iter().filter(|entry| {
                let text = format!("{} {}", entry.name(), entry.stage()).to_lowercase();
                query.split_whitespace().all(|word| text.contains(word))
            });
            self.matching = Some(matches.map(|entry| entry.index).collect());
            self.cursor = if query.is_empty() { current.index } else { 0 };
        }
        let matching = self.matching.as_deref().unwrap_or_default();
        self.cursor = self.cursor.saturating_add_signed(by).min(matching.len().saturating_sub(1));
        let mut chosen = matching.get(self.cursor).filter(|_| is_accepted);

        let height = ROWS_IN_VIEW.min(entries.len()) as f32 * ROW_HEIGHT;
        let mut area = ScrollArea::vertical().min_scrolled_height(height).max_height(height);
        if is_new || by != 0 {
            let top = self.cursor.saturating_sub(ROWS_IN_VIEW / 2);
            let top = top.min(matching.len().saturating_sub(ROWS_IN_VIEW));
            area = area.vertical_scroll_offset(top as f32 * ROW_HEIGHT);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.auto_shrink(false).show_rows(ui, ROW_HEIGHT, matching.len(), |ui, rows| {
            for (place, index) in matching.iter().enumerate().take(rows.end).skip(rows.start) {
                if entries.get(*index).is_some_and(|entry| row(ui, entry, place == self.cursor)) {
                    chosen = Some(index);
                }
            }
        });
        ui.add_space(4.0);
        ui.weak(format!("{} of {} entry points", matching.len(), entries.len()));
        let chosen = entries.get(*chosen?);
        ui.close();
        chosen
    }
}

fn row(ui: &mut Ui, entry: &Entry, is_chosen: bool) -> bool {
    let (palette, response) =
        (Palette::of(ui), list_row(ui, ROW_HEIGHT, is_chosen, &describe(entry)));
    let (rect, font) = (response.rect.shrink2(vec2(6.0, 0.0)), FontId::proportional(12.0));
    let corner = rect.right_center();
    let stage = ui.painter().text(corner, Align2::RIGHT_CENTER, entry.stage(), font, palette.weak);
    let name = rect.with_max_x(stage.left() - 8.0);
    paint_elided(ui, name, entry.name(), FontId::monospace(12.5), palette.text);
    response.clicked()
}
