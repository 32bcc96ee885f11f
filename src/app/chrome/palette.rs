//! The command palette: every action with its key, found by typing words of its name.

use eframe::egui::{
    Align2, Context, FontId, Frame, Id, Key, Modal, Modifiers, ScrollArea, TextEdit, Ui, vec2,
};

use crate::app::command::Command;
use crate::app::look::{Palette, list_row, paint_elided};
use crate::app::model::Preset;
use crate::app::panes::kinds::{KINDS, Kind};
use crate::app::panes::target_title;
use crate::targets::Target;

const ROW_HEIGHT: f32 = 24.0;
const ROWS_IN_VIEW: usize = 14;
const WIDTH: f32 = 560.0;

#[derive(Clone, Copy)]
pub enum Action {
    Command(Command),
    Show(&'static Kind),
    AddTarget(Target),
    Profile(Preset),
}

impl Action {
    fn all() -> impl Iterator<Item = Self> {
        let commands = Command::ALL.iter().copied().filter(|&it| it != Command::Palette);
        (commands.map(Self::Command))
            .chain(KINDS.iter().map(Self::Show))
            .chain(Target::ALL.iter().copied().map(Self::AddTarget))
            .chain(Preset::ALL.map(Self::Profile))
    }

    fn label(self) -> String {
        match self {
            Self::Command(command) => command.label().to_owned(),
            Self::Show(kind) => format!("Pane: {}", kind.title),
            Self::AddTarget(target) => format!("Add a target: {}", target_title(target)),
            Self::Profile(preset) => format!("Profile: {}", preset.name()),
        }
    }

    fn keys(self, context: &Context) -> String {
        match self {
            Self::Command(command) => command.keys(context),
            _ => String::new(),
        }
    }
}

#[derive(Default)]
pub struct CommandPalette {
    query: String,
    /// The row that Enter chooses.
    cursor: usize,
    is_drawn: bool,
}

impl CommandPalette {
    /// Draws it if it is open. It closes once it gives an action.
    pub fn show(open: &mut Option<Self>, context: &Context) -> Option<Action> {
        let (palette, id) = (open.as_mut()?, Id::unique("command palette"));
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 44.0));
        let modal = Modal::new(id)
            .area(area)
            .show(context, |ui| Frame::new().inner_margin(4).show(ui, |ui| palette.list(ui)).inner);
        if modal.should_close() || modal.inner.is_some() {
            *open = None;
            context.request_repaint();
        }
        modal.inner
    }

    fn list(&mut self, ui: &mut Ui) -> Option<Action> {
        ui.set_width(WIDTH);
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let by = isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp));
        let is_accepted = pressed(Key::Enter);
        let field = TextEdit::singleline(&mut self.query).hint_text("Type a command or a key");
        let field = ui.add(field.desired_width(f32::INFINITY)).accessible_name("Command");
        field.request_focus();

        let query = self.query.to_lowercase();
        let mut matching: Vec<_> = Action::all().map(|it| (it, it.label(), it.keys(ui))).collect();
        matching.retain(|(_, label, keys)| {
            let text = format!("{label} {keys}").to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        });
        matching.sort_by_key(|(_, label, _)| !label.to_lowercase().starts_with(query.trim()));
        let cursor = if field.changed() { 0 } else { self.cursor.saturating_add_signed(by) };
        self.cursor = cursor.min(matching.len().saturating_sub(1));
        let mut chosen = matching.get(self.cursor).filter(|_| is_accepted).map(|it| it.0);
        if matching.is_empty() {
            ui.weak("No command matches");
            return None;
        }

        let height = ROWS_IN_VIEW.min(matching.len()) as f32 * ROW_HEIGHT;
        let mut area = ScrollArea::vertical().min_scrolled_height(height).max_height(height);
        if field.changed() || by != 0 || !std::mem::replace(&mut self.is_drawn, true) {
            let top = self.cursor.saturating_sub(ROWS_IN_VIEW / 2);
            let top = top.min(matching.len().saturating_sub(ROWS_IN_VIEW));
            area = area.vertical_scroll_offset(top as f32 * ROW_HEIGHT);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.auto_shrink(false).show_rows(ui, ROW_HEIGHT, matching.len(), |ui, rows| {
            for place in rows {
                let Some((action, label, keys)) = matching.get(place) else { continue };
                chosen = row(ui, label, keys, place == self.cursor).then_some(*action).or(chosen);
            }
        });
        chosen
    }
}

fn row(ui: &mut Ui, label: &str, keys: &str, is_chosen: bool) -> bool {
    let response = list_row(ui, ROW_HEIGHT, is_chosen, format!("{label}  {keys}").trim_end());
    let (palette, rect) = (Palette::of(ui), response.rect.shrink2(vec2(8.0, 0.0)));
    let (corner, font) = (rect.right_center(), FontId::monospace(12.0));
    let keys = ui.painter().text(corner, Align2::RIGHT_CENTER, keys, font, palette.value);
    let room = rect.with_max_x(keys.left() - 8.0);
    paint_elided(ui, room, label, FontId::proportional(13.5), palette.text);
    response.clicked()
}
