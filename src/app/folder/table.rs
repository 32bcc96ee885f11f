//! Draws the rows in view, under headings that sort them.

use std::sync::Arc;

use eframe::egui::{Align2, FontId, Key, Rangef, Rect, Role, ScrollArea, Sense, Ui, pos2, vec2};

use super::Folder;
use super::listing::{Column, verdict};
use crate::app::look::{Icon, Palette, describe, list_row, paint_elided, placeholder};
use crate::cost::{CAVEAT, Figure, Kind};
use crate::files::Row;

const ROW_HEIGHT: f32 = 22.0;
const HEAD_HEIGHT: f32 = 26.0;
const PADDING: f32 = 8.0;
/// What the columns of names need at the least, together.
const MIN_NAMES_WIDTH: f32 = 300.0;

fn title(column: Column) -> &'static str {
    match column {
        Column::Shader => "Shader",
        Column::Entry => "Entry",
        Column::Stage => "Stage",
        Column::Model => "SM",
        Column::Bytes => "Bytes",
        Column::Instructions => "Instructions in file",
        Column::Cost(figure) => figure.title(),
        Column::Verdict(preset) => preset.name(),
        Column::Errors => "Blocked by",
    }
}

fn is_number(column: Column) -> bool {
    matches!(column, Column::Bytes | Column::Instructions | Column::Cost(_))
}

/// Each with its width, which leaves a heading room for its arrow.
fn cost_columns(width: f32) -> Vec<(Column, f32)> {
    let figures = Figure::all().filter(|&it| it != Figure::Count(Kind::Other));
    let figures = figures.map(|it| (Column::Cost(it), 34.0 + 6.0 * it.title().len().max(4) as f32));
    let fixed: Vec<_> = [(Column::Stage, 96.0)].into_iter().chain(figures).collect();
    let rest = (width - fixed.iter().map(|it| it.1).sum::<f32>()).max(MIN_NAMES_WIDTH * 0.7);
    [(Column::Shader, rest * 0.77), (Column::Entry, rest * 0.23)].into_iter().chain(fixed).collect()
}

impl Folder {
    /// Each with its extent from the table's left edge.
    fn columns(&self, width: f32) -> Vec<(Column, Rangef)> {
        let sized = if self.shows_cost { cost_columns(width) } else { self.verdict_columns(width) };
        let mut left = 0.0;
        let place = |(column, width): (Column, f32)| {
            left += width;
            (column, Rangef::new(left - width, left))
        };
        sized.into_iter().map(place).collect()
    }

    fn verdict_columns(&self, width: f32) -> Vec<(Column, f32)> {
        let verdicts = self.presets().iter().map(|&preset| (Column::Verdict(preset), 100.0));
        let facts = [
            (Column::Stage, 96.0),
            (Column::Model, 50.0),
            (Column::Bytes, 70.0),
            (Column::Instructions, 144.0),
        ];
        let fixed: Vec<_> = facts.into_iter().chain(verdicts).collect();
        let rest = (width - fixed.iter().map(|it| it.1).sum::<f32>()).max(MIN_NAMES_WIDTH);
        let names = [(Column::Shader, rest * 0.54), (Column::Entry, rest * 0.16)];
        names.into_iter().chain(fixed).chain([(Column::Errors, rest * 0.3)]).collect()
    }

    pub(super) fn table(&mut self, ui: &mut Ui, has_keys: bool) -> Option<Arc<Row>> {
        let columns = self.columns(ui.available_width() - 10.0);
        let width = columns.last().map_or(0.0, |(_, extent)| extent.max);
        let area = ScrollArea::horizontal().id_salt("columns").auto_shrink(false);
        let table = |ui: &mut Ui| {
            ui.set_width(width + 8.0);
            self.headings(ui, &columns);
            if self.listing.rows.is_empty() {
                placeholder(
                    ui,
                    None,
                    "No shader matches",
                    self.listing.mistake.as_deref().unwrap_or(""),
                );
                return None;
            }
            let typed = has_keys.then(|| self.keyboard(ui)).flatten();
            self.rows(ui, &columns).or(typed)
        };
        area.show(ui, table).inner
    }

    fn headings(&mut self, ui: &mut Ui, columns: &[(Column, Rangef)]) {
        let palette = Palette::of(ui);
        let (_, head) = ui.allocate_space(vec2(ui.available_width(), HEAD_HEIGHT));
        ui.painter().rect_filled(head.expand2(vec2(8.0, 0.0)), 0.0, palette.panel);
        ui.painter().hline(head.x_range(), head.bottom() - 0.5, (1.0, palette.border));
        for &(column, extent) in columns {
            let rect = cell(head, extent);
            let response = ui.interact(
                rect.expand2(vec2(PADDING, 0.0)),
                ui.scope_id().with(column),
                Sense::click(),
            );
            describe(&response, Role::Button, &format!("Sort by {}", title(column)));
            let is_sorted = self.order.column == column;
            let color = if is_sorted || response.hovered() { palette.strong } else { palette.weak };
            let (anchor, side) = match is_number(column) {
                true => (Align2::RIGHT_CENTER, -1.0),
                false => (Align2::LEFT_CENTER, 1.0),
            };
            let font = FontId::proportional(13.0);
            let text =
                ui.painter().text(anchor.pos_in_rect(&rect), anchor, title(column), font, color);
            if is_sorted {
                let arrow = if self.order.is_descending { Icon::Down } else { Icon::Up };
                let x = text.center().x + side * (text.width() / 2.0 + 9.0);
                arrow.paint(ui.painter(), pos2(x, rect.center().y), palette.accent);
            }
            if let Column::Cost(figure) = column {
                response.clone().on_hover_text(format!("Counts {}. {CAVEAT}", figure.meaning()));
            }
            if response.clicked() {
                self.order.is_descending =
                    if is_sorted { !self.order.is_descending } else { is_number(column) };
                self.order.column = column;
            }
        }
    }

    /// The arrows also work while the search has the focus.
    fn keyboard(&mut self, ui: &Ui) -> Option<Arc<Row>> {
        let presses = |key| ui.input(|input| input.num_presses(key)) as isize;
        let along = |forward, back| presses(forward) - presses(back);
        let (rows, height) = (&self.listing.rows, ui.available_height());
        let is_typing = ui.memory(|memory| memory.focused().is_some());
        let ends = if is_typing { 0 } else { along(Key::End, Key::Home) };
        let by = along(Key::ArrowDown, Key::ArrowUp)
            + along(Key::PageDown, Key::PageUp) * (height / ROW_HEIGHT - 1.0) as isize
            + ends * rows.len() as isize;
        if by == 0 && presses(Key::Enter) == 0 {
            return None;
        }
        let place = rows.iter().position(|row| self.is_selected(row));
        if by == 0 {
            return rows.get(place?).cloned();
        }
        let place = (place.map_or(-1, |it| it as isize) + by).clamp(0, rows.len() as isize - 1);
        self.selected = rows.get(place as usize).cloned();
        let top = place as f32 * ROW_HEIGHT;
        self.scroll = self.scroll.max(top + ROW_HEIGHT - height).min(top);
        None
    }

    fn is_selected(&self, row: &Arc<Row>) -> bool {
        self.selected.as_ref().is_some_and(|selected| Arc::ptr_eq(selected, row))
    }

    fn rows(&mut self, ui: &mut Ui, columns: &[(Column, Rangef)]) -> Option<Arc<Row>> {
        let (mut opened, count) = (None, self.listing.rows.len());
        let last = (count as f32 * ROW_HEIGHT - ui.available_height()).max(0.0);
        let area = ScrollArea::vertical().id_salt("rows").auto_shrink(false);
        let area = area.vertical_scroll_offset(self.scroll.clamp(0.0, last));
        let output = area.show_rows(ui, ROW_HEIGHT, count, |ui, places| {
            for place in places {
                let row = Arc::clone(&self.listing.rows[place]);
                let cells: Vec<_> =
                    columns.iter().map(|&(column, _)| self.text(&row, column)).collect();
                let response = list_row(ui, ROW_HEIGHT, self.is_selected(&row), &cells.join(" | "));
                for (&(column, extent), text) in columns.iter().zip(&cells) {
                    self.paint_cell(ui, cell(response.rect, extent), &row, column, text);
                }
                response.context_menu(|ui| {
                    if ui.button("Open").clicked() {
                        opened = Some(Arc::clone(&row));
                    }
                    if ui.button("Copy the path").clicked() {
                        ui.ctx().copy_text(row.origin.to_string());
                    }
                });
                if response.double_clicked() {
                    opened = Some(Arc::clone(&row));
                }
                if response.on_hover_ui_at_pointer(|ui| self.explain(ui, &row)).clicked() {
                    self.selected = Some(row);
                }
            }
        });
        self.scroll = output.state.clamped_offset().y;
        opened
    }

    fn text(&self, row: &Row, column: Column) -> String {
        let presets = self.presets();
        match (column, &row.verdicts) {
            (Column::Shader, _) => {
                match row.origin.path.parent().map(|it| it.strip_prefix(&self.path)) {
                    Some(Ok(folder)) => folder.join(row.origin.name()).display().to_string(),
                    _ => row.origin.name(),
                }
            }
            (Column::Errors, Err(reason)) => reason.replace('\n', " "),
            (Column::Verdict(_), Err(_)) => "unreadable".to_owned(),
            (_, Err(_)) => String::new(),
            (Column::Entry, _) => row.entry.clone().unwrap_or_default(),
            (Column::Stage, _) => row.stage.map_or("none", |stage| stage.name()).to_owned(),
            (Column::Model, _) => row.shader_model.map(|it| it.to_string()).unwrap_or_default(),
            (Column::Bytes, _) => row.bytes.to_string(),
            (Column::Instructions, _) => row.instructions.to_string(),
            (Column::Cost(figure), _) => {
                row.cost.map(|it| it.get(figure).to_string()).unwrap_or_default()
            }
            (Column::Verdict(preset), _) => {
                verdict(row, presets, preset).map_or("", |it| it.status.name()).to_owned()
            }
            (Column::Errors, _) => {
                let errors = verdict(row, presets, self.listing.order.profile).into_iter();
                // The column is narrow, and a feature or limit tells more than its code.
                let causes = errors.flat_map(|it| &it.errors);
                let names: Vec<_> = causes.map(|it| it.need.unwrap_or(it.code.name())).collect();
                names.join(", ")
            }
        }
    }

    fn paint_cell(&self, ui: &Ui, mut rect: Rect, row: &Row, column: Column, text: &str) {
        let (palette, code) = (Palette::of(ui), FontId::monospace(12.0));
        let (font, color) = match column {
            Column::Bytes | Column::Instructions | Column::Cost(_) => {
                ui.painter().text(
                    rect.right_center(),
                    Align2::RIGHT_CENTER,
                    text,
                    code,
                    palette.weak,
                );
                return;
            }
            Column::Verdict(preset) => {
                let status = verdict(row, self.presets(), preset)
                    .map_or(Icon::Warning, |it| it.status.into());
                status.paint(
                    ui.painter(),
                    rect.left_center() + vec2(6.0, 0.0),
                    status.color(palette),
                );
                rect.min.x += 18.0;
                (
                    FontId::proportional(13.0),
                    if status == Icon::Good { palette.weak } else { palette.text },
                )
            }
            Column::Errors => (code, palette.error),
            Column::Entry => (code, palette.function),
            Column::Shader => {
                // A path's end tells more than its start.
                let (sample, font) = (FontId::monospace(12.0), code);
                let digit =
                    ui.painter().layout_no_wrap("0".repeat(50), sample, palette.text).size().x
                        / 50.0;
                let excess =
                    (text.chars().count() + 1).saturating_sub((rect.width() / digit) as usize);
                let tail: String = text.chars().skip(excess).collect();
                let text = if excess > 1 { format!("…{tail}") } else { text.to_owned() };
                paint_elided(
                    ui,
                    rect.with_max_x(rect.right() + PADDING),
                    &text,
                    font,
                    palette.text,
                );
                return;
            }
            Column::Stage | Column::Model => (FontId::proportional(13.0), palette.text),
        };
        paint_elided(ui, rect, text, font, color);
    }

    fn explain(&self, ui: &mut Ui, row: &Row) {
        ui.monospace(row.origin.to_string());
        if let Some(place) = &row.origin.place {
            ui.weak(format!("at byte {} of its file", place.offset));
        }
        match &row.verdicts {
            Err(reason) => drop(ui.label(reason)),
            Ok(verdicts) => {
                for (preset, verdict) in self.presets().iter().zip(verdicts) {
                    let errors: Vec<_> = verdict.errors.iter().map(|it| it.to_string()).collect();
                    if !errors.is_empty() {
                        ui.label(format!("{}: {}", preset.name(), errors.join(", ")));
                    }
                }
            }
        }
        ui.weak("Double-click or press Enter to open it");
    }
}

fn cell(row: Rect, extent: Rangef) -> Rect {
    let x = row.left() + extent.min + PADDING..=row.left() + extent.max - PADDING;
    Rect::from_x_y_ranges(x, row.y_range())
}
