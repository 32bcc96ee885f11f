//! Draws the columns and the dock: their title bars, and the splitters between them.

use eframe::egui::{
    Align, Button, CursorIcon, Id, Layout, Rect, Response, RichText, Role, Sense, Stroke, Ui,
    UiBuilder, vec2,
};

use super::{Panes, Scene};
use crate::app::command::Command;
use crate::app::look::{Icon, Palette, describe, icon_button, placeholder, right_aligned};

const HEADER_HEIGHT: f32 = 30.0;
const BUTTON_WIDTH: f32 = 22.0;
const MIN_WIDTH: f32 = 120.0;
/// Of the columns, however large the dock is.
const MIN_HEIGHT: f32 = 120.0;

impl Panes {
    pub(super) fn row(&mut self, ui: &mut Ui, scene: &mut Scene, columns: &[usize], area: Rect) {
        if columns.is_empty() {
            let ui = &mut ui.new_child(UiBuilder::new().max_rect(area));
            return placeholder(ui, None, "No pane is open", "The Panes menu opens them.");
        }
        let scale = area.width() / columns.iter().map(|&at| self.slots[at].size).sum::<f32>();
        let (mut edges, mut exact) = (vec![area.left()], area.left());
        for (place, &index) in columns.iter().enumerate() {
            exact += self.slots[index].size * scale;
            edges.push(exact.round());
            let rect = Rect::from_x_y_ranges(edges[place]..=exact.round(), area.y_range());
            self.frame(ui, scene, index, rect, &[]);
        }
        for (pair, &x) in columns.windows(2).zip(&edges[1..]) {
            let handle = Rect::from_x_y_ranges(x - 1.0..=x + 5.0, area.y_range());
            let response = ui.interact(handle, self.slots[pair[1]].id.with("edge"), Sense::DRAG);
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
                let (left, right) = (self.slots[pair[0]].size, self.slots[pair[1]].size);
                let least = (MIN_WIDTH / scale).min((left + right) / 2.0);
                let moved = ((pointer.x - x) / scale).max(least - left).min(right - least);
                self.slots[pair[0]].size += moved;
                self.slots[pair[1]].size -= moved;
            }
            ui.painter().vline(x + 0.5, area.y_range(), edge_stroke(ui, &response));
            response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        }
    }

    pub(super) fn dock_height(&self, scene: &Scene, tab: usize, area: Rect) -> f32 {
        let slot = &self.slots[tab];
        let needed = slot.pane.needed_height(scene).map_or(f32::MAX, |body| body + HEADER_HEIGHT);
        slot.size.min(needed).min(area.height() - MIN_HEIGHT).max(HEADER_HEIGHT).round()
    }

    pub(super) fn dock(
        &mut self,
        ui: &mut Ui,
        scene: &mut Scene,
        tabs: &[usize],
        tab: usize,
        area: Rect,
    ) {
        self.frame(ui, scene, tab, area, tabs);
        let handle = Rect::from_x_y_ranges(area.x_range(), area.top() - 1.0..=area.top() + 4.0);
        let response = ui.interact(handle, Id::unique("dock edge"), Sense::DRAG);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            self.slots[tab].size = (area.bottom() - pointer.y).max(2.0 * HEADER_HEIGHT);
        }
        ui.painter().hline(area.x_range(), area.top() + 0.5, edge_stroke(ui, &response));
        response.on_hover_and_drag_cursor(CursorIcon::ResizeVertical);
    }

    /// One pane under its title bar, which in the dock starts with `tabs`.
    fn frame(&mut self, ui: &mut Ui, scene: &mut Scene, index: usize, rect: Rect, tabs: &[usize]) {
        let id = self.slots[index].id;
        if ui.input(|input| input.pointer.any_pressed()) && ui.rect_contains_pointer(rect) {
            self.active = id;
        }
        let (palette, is_active) = (Palette::of(ui), id == self.active);
        let scene = &mut Scene {
            selection: &mut *scene.selection,
            stepping: &mut *scene.stepping,
            edits: &mut *scene.edits,
            pane: id,
            has_keys: scene.has_keys && is_active,
            ..*scene
        };
        let (header, body) = rect.split_top_bottom_at_y(rect.top() + HEADER_HEIGHT);
        ui.painter().rect_filled(header, 0.0, palette.panel);
        let underline = if is_active { palette.accent } else { palette.border };
        ui.painter().hline(header.x_range(), header.bottom() - 0.5, Stroke::new(1.0, underline));

        let (controls, corner) = header.split_left_right_at_x(header.right() - BUTTON_WIDTH - 4.0);
        let controls = controls.with_min_x(controls.left() + 8.0);
        let layout = Layout::left_to_right(Align::Center);
        let builder = UiBuilder::new().id_salt((id, "header")).max_rect(controls).layout(layout);
        let mut bar = ui.new_child(builder);
        bar.set_clip_rect(controls);
        if !tabs.is_empty() {
            self.tabs(&mut bar, tabs, index);
        } else if !self.slots[index].pane.draws_title() {
            let color = if is_active { palette.strong } else { palette.weak };
            bar.label(RichText::new(self.slots[index].pane.title()).color(color));
        }
        self.slots[index].pane.header(&mut bar, scene);
        // In a narrow pane the keys and the context menu remain.
        if bar.available_width() >= 3.0 * BUTTON_WIDTH {
            right_aligned(&mut bar, |ui| self.text_buttons(ui, scene, index));
        }

        let title = self.slots[index].pane.title();
        let builder = UiBuilder::new().id_salt((id, "corner")).max_rect(corner).layout(layout);
        let corner = &mut ui.new_child(builder);
        if tabs.is_empty() {
            if icon_button(corner, Icon::Close, &format!("Close {title}"), None).clicked() {
                self.closed = Some(id);
            }
        } else if icon_button(corner, Icon::Down, "Hide", Some(Command::ToggleDock)).clicked() {
            self.shows_dock = false;
        }

        let mut inner = ui.new_child(UiBuilder::new().id_salt(id).max_rect(body));
        inner.set_clip_rect(body);
        describe(&inner.interact(body, id, Sense::hover()), Role::Pane, &format!("{title} pane"));
        self.slots[index].pane.ui(&mut inner, scene);
    }

    fn tabs(&mut self, ui: &mut Ui, tabs: &[usize], shown: usize) {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.spacing_mut().button_padding = vec2(8.0, 2.0);
            for &index in tabs {
                let slot = &self.slots[index];
                let tab = Button::selectable(index == shown, slot.pane.title());
                if ui.add(tab).on_hover_text(slot.kind.hint).clicked() {
                    self.activate(index);
                    ui.ctx().request_repaint();
                }
            }
        });
        ui.separator();
    }

    fn text_buttons(&mut self, ui: &mut Ui, scene: &Scene, index: usize) {
        let slot = &mut self.slots[index];
        let Some(contents) = slot.pane.contents(scene) else { return };
        let (id, title) = (slot.id, slot.pane.title());
        ui.spacing_mut().item_spacing.x = 0.0;
        let mut button = |icon, verb: &str, command| {
            let clicked = icon_button(ui, icon, &format!("{verb} {title}"), command).clicked();
            if clicked {
                self.active = id;
            }
            clicked
        };
        self.wants_export |= button(Icon::Export, "Export", Some(Command::Export));
        let wants_copy = button(Icon::Copy, "Copy all", None);
        if button(Icon::Find, "Find in", Some(Command::Find)) {
            slot.pane.command(Command::Find);
        }
        if wants_copy {
            ui.ctx().copy_text(contents.code.as_str().to_owned());
        }
    }
}

fn edge_stroke(ui: &Ui, response: &Response) -> Stroke {
    let (palette, is_lit) = (Palette::of(ui), response.hovered() || response.dragged());
    Stroke::new(1.0, if is_lit { palette.accent } else { palette.border })
}
