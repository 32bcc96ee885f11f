//! Small widgets that several views share.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align, Button, Color32, FontId, Label, Layout, Rect, Response, RichText, Role, Sense,
    TextStyle, Ui, UiBuilder, Vec2, WidgetInfo, pos2, vec2,
};

use super::{Icon, Palette};
use crate::app::command::Command;

/// Names a hand-painted widget for screen readers and tests.
pub fn describe(response: &Response, role: Role, label: &str) {
    response.widget_info(|| WidgetInfo::labeled(role, response.enabled(), label));
}

pub fn icon(ui: &mut Ui, icon: Icon) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(Icon::SIZE, 16.0), Sense::hover());
    icon.paint(ui.painter(), rect.center(), icon.color(Palette::of(ui)));
    response
}

pub fn icon_button(ui: &mut Ui, icon: Icon, label: &str, command: Option<Command>) -> Response {
    let palette = Palette::of(ui);
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(22.0), Sense::click());
    let is_lit = response.hovered() || response.has_focus();
    if is_lit {
        ui.painter().rect_filled(rect, 4.0, palette.hovered);
    }
    icon.paint(ui.painter(), rect.center(), if is_lit { palette.strong } else { palette.weak });
    describe(&response, Role::Button, label);
    response.on_hover_ui(|ui| {
        ui.horizontal(|ui| {
            ui.label(label);
            if let Some(command) = command {
                ui.weak(command.keys(ui.ctx()));
            }
        });
    })
}

/// A row of tabs of which one is chosen.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, chosen: &mut T, choices: &[(T, &str, &str)]) {
    if ui.layout().main_wrap() {
        make_room(ui, choices.iter().map(|it| text_width(ui, it.1, TextStyle::Small) + 14.0).sum());
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding = vec2(6.0, 2.0);
        for &(choice, label, hint) in choices {
            let tab = Button::selectable(*chosen == choice, RichText::new(label).small());
            if ui.add(tab).on_hover_text(hint).clicked() {
                *chosen = choice;
            }
        }
    });
}

/// A row of controls that goes on in further rows, below the builder's rectangle.
pub fn wrapping_row(ui: &mut Ui, builder: UiBuilder) -> Ui {
    let layout = Layout::left_to_right(Align::Center).with_main_wrap(true);
    let mut row = ui.new_child(builder.layout(layout));
    row.spacing_mut().item_spacing.y = 3.0;
    row.spacing_mut().interact_size.y = 20.0;
    row.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Extend);
    row
}

/// In a [`wrapping_row`], starts the next row unless this one has `width` left. egui does so by
/// itself only for single widgets, which a drop-down list is not.
pub fn make_room(ui: &mut Ui, width: f32) -> bool {
    let is_started = ui.cursor().left() > ui.max_rect().left() + 1.0;
    let is_full =
        ui.layout().main_wrap() && is_started && ui.available_size_before_wrap().x < width;
    if is_full {
        ui.end_row();
        ui.set_row_height(ui.spacing().interact_size.y);
    }
    is_full
}

/// Parts what follows, which is about `width` wide, from the controls before it.
pub fn next_group(ui: &mut Ui, width: f32) {
    if !make_room(ui, width + 12.0) {
        ui.separator();
    }
}

pub fn text_width(ui: &Ui, text: &str, style: TextStyle) -> f32 {
    let font = style.resolve(ui.style());
    ui.painter().layout_no_wrap(text.to_owned(), font, Color32::PLACEHOLDER).size().x
}

pub fn right_aligned<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
}

/// Fills an area that has nothing else to show.
pub fn placeholder(ui: &mut Ui, status: Option<Icon>, title: &str, detail: &str) {
    ui.add_space((ui.available_height() * 0.5 - 60.0).max(8.0));
    ui.vertical_centered(|ui| {
        ui.set_max_width((ui.available_width() - 32.0).clamp(40.0, 620.0));
        if let Some(status) = status {
            icon(ui, status);
        }
        ui.label(RichText::new(title).size(15.0));
        ui.add(Label::new(RichText::new(detail).weak()).wrap().selectable(true));
    });
}

/// A clickable line of a list, for the caller to paint into.
pub fn list_row(ui: &mut Ui, height: f32, is_chosen: bool, label: &str) -> Response {
    let palette = Palette::of(ui);
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
    if is_chosen || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(
            rect,
            4.0,
            if is_chosen { palette.linked } else { palette.raised },
        );
    }
    describe(&response, Role::Button, label);
    response
}

/// Paints one line of text into `rect`, cut short with an ellipsis, and gives its right end.
pub fn paint_elided(ui: &Ui, rect: Rect, text: &str, font: FontId, color: Color32) -> f32 {
    let mut job = LayoutJob::simple_singleline(text.chars().take(400).collect(), font, color);
    job.wrap = TextWrapping::truncate_at_width(rect.width().max(1.0));
    let galley = ui.painter().layout_job(job);
    let size = galley.size();
    ui.painter().galley(pos2(rect.left(), rect.center().y - size.y / 2.0), galley, color);
    rect.left() + size.x
}

/// "1 block", "2 blocks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// For a number field in which 0 stands for `word`.
pub fn unless_zero(number: f64, word: &str) -> String {
    if number == 0.0 { word.to_owned() } else { number.round().to_string() }
}
