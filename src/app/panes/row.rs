//! Any number of panes side by side, with their title bars and the splitters between them.

use eframe::egui::{
    Align, CursorIcon, Id, Layout, Rect, RichText, Role, Sense, Stroke, Ui, UiBuilder, vec2,
};

use super::dxil::DxilPane;
use super::flow::FlowPane;
use super::wgsl::WgslPane;
use super::{Contents, Pane, Scene};
use crate::app::command::Command;
use crate::app::look::{Icon, Palette, describe, icon_button, right_aligned};

const HEADER_HEIGHT: f32 = 30.0;
const MIN_WIDTH: f32 = 120.0;

struct Column {
    id: Id,
    pane: Box<dyn Pane>,
    /// Its part of the width; the shares add up to 1.
    share: f32,
}

pub struct PaneRow {
    columns: Vec<Column>,
    active: usize,
    wants_export: bool,
}

impl Default for PaneRow {
    fn default() -> Self {
        let panes: [(Box<dyn Pane>, f32); 3] = [
            (Box::<DxilPane>::default(), 0.29),
            (Box::<FlowPane>::default(), 0.28),
            (Box::<WgslPane>::default(), 0.43),
        ];
        let column = |(pane, share): (Box<dyn Pane>, f32)| Column {
            id: Id::unique(pane.title()),
            pane,
            share,
        };
        Self { columns: panes.map(column).into(), active: 0, wants_export: false }
    }
}

impl PaneRow {
    /// Goes to the active pane or, failing that, to the first that can act on it.
    pub fn command(&mut self, command: Command) {
        match command {
            Command::NextPane => self.active = (self.active + 1) % self.columns.len(),
            Command::Export => self.wants_export = true,
            _ => {
                let mut order = [self.active].into_iter().chain(0..self.columns.len());
                let taker = order.find(|&index| self.columns[index].pane.command(command));
                self.active = taker.unwrap_or(self.active);
            }
        }
    }

    /// Gives what the user asked to export.
    pub fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) -> Option<Contents> {
        let (area, has_keys) = (ui.available_rect_before_wrap(), scene.has_keys);
        let mut edges = vec![area.left()];
        for index in 0..self.columns.len() {
            let (left, width) = (edges[index], self.columns[index].share * area.width());
            edges.push((left + width).round());
            let rect = Rect::from_x_y_ranges(left..=edges[index + 1], area.y_range());
            if ui.input(|input| input.pointer.any_pressed()) && ui.rect_contains_pointer(rect) {
                self.active = index;
            }
            (scene.pane, scene.has_keys) =
                (self.columns[index].id, has_keys && index == self.active);
            self.column(ui, scene, index, rect);
        }
        for (index, &x) in edges.iter().enumerate().take(self.columns.len()).skip(1) {
            self.splitter(ui, area, index, x);
        }
        let wants_export = std::mem::take(&mut self.wants_export);
        self.columns[self.active].pane.contents(scene).filter(|_| wants_export)
    }

    fn column(&mut self, ui: &mut Ui, scene: &mut Scene, index: usize, rect: Rect) {
        let (palette, is_active) = (Palette::of(ui), index == self.active);
        let Column { id, pane, .. } = &mut self.columns[index];
        let (header, body) = rect.split_top_bottom_at_y(rect.top() + HEADER_HEIGHT);
        ui.painter().rect_filled(header, 0.0, palette.panel);
        let underline = if is_active { palette.accent } else { palette.border };
        ui.painter().hline(header.x_range(), header.bottom() - 0.5, Stroke::new(1.0, underline));

        let builder =
            UiBuilder::new().id_salt((*id, "header")).max_rect(header.shrink2(vec2(8.0, 0.0)));
        let mut bar = ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
        bar.set_clip_rect(header);
        let title = pane.title();
        bar.label(RichText::new(title).color(if is_active {
            palette.strong
        } else {
            palette.weak
        }));
        pane.header(&mut bar, scene);
        // In a narrow pane the keys and the context menu remain.
        if let Some(contents) = pane.contents(scene).filter(|_| bar.available_width() >= 66.0) {
            right_aligned(&mut bar, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let mut button = |icon, verb: &str, command| {
                    let clicked =
                        icon_button(ui, icon, &format!("{verb} {title}"), command).clicked();
                    if clicked {
                        self.active = index;
                    }
                    clicked
                };
                self.wants_export |= button(Icon::Export, "Export", Some(Command::Export));
                let wants_copy = button(Icon::Copy, "Copy all", None);
                if button(Icon::Find, "Find in", Some(Command::Find)) {
                    pane.command(Command::Find);
                }
                if wants_copy {
                    ui.ctx().copy_text(contents.code.as_str().to_owned());
                }
            });
        }

        let mut inner = ui.new_child(UiBuilder::new().id_salt(*id).max_rect(body));
        inner.set_clip_rect(body);
        describe(&inner.interact(body, *id, Sense::hover()), Role::Pane, &format!("{title} pane"));
        pane.ui(&mut inner, scene);
    }

    /// The splitter on the left of a column.
    fn splitter(&mut self, ui: &mut Ui, area: Rect, index: usize, x: f32) {
        let handle = Rect::from_x_y_ranges(x - 1.0..=x + 5.0, area.y_range());
        let response = ui.interact(handle, self.columns[index].id.with("splitter"), Sense::DRAG);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
            let (left, right) = (self.columns[index - 1].share, self.columns[index].share);
            let least = (MIN_WIDTH / area.width()).min((left + right) / 2.0);
            let moved = ((pointer.x - x) / area.width()).max(least - left).min(right - least);
            self.columns[index - 1].share += moved;
            self.columns[index].share -= moved;
        }
        let palette = Palette::of(ui);
        let is_lit = response.hovered() || response.dragged();
        let color = if is_lit { palette.accent } else { palette.border };
        ui.painter().vline(x + 0.5, area.y_range(), Stroke::new(1.0, color));
        response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    }
}
