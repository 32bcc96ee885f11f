//! A buffer after a run, one record to a row.

use eframe::egui::{
    Align2, FontId, Id, Rect, Role, ScrollArea, Sense, StrokeKind, Ui, Vec2, pos2, vec2,
};

use super::picture::{INFINITY_COLOUR, NAN_COLOUR, brief};
use super::{above_footer, footer};
use crate::app::look::{Palette, describe, paint_elided};
use crate::run::{Notation, Schema};

const ROW_HEIGHT: f32 = 18.0;
const INDEX_WIDTH: f32 = 52.0;
const CELL_WIDTH: f32 = 96.0;
const MAX_COLUMNS: usize = 256;

pub struct Table<'a> {
    pub schema: &'a Schema,
    pub before: &'a [u8],
    pub after: &'a [u8],
    /// The bytes at which the engines differ, in order.
    pub differing: &'a [usize],
    pub picked: Option<usize>,
    pub scroll_to: Option<usize>,
}

impl Table<'_> {
    /// Gives the row that was clicked. Tables side by side share an `offset`.
    pub fn ui(&self, ui: &mut Ui, offset: Option<&mut Vec2>) -> Option<usize> {
        let Self { schema, before, after, .. } = *self;
        let (palette, font) = (Palette::of(ui), FontId::monospace(12.0));
        let columns: Vec<_> = schema.numbers().take(MAX_COLUMNS).collect();
        let count = after.len().div_ceil(schema.stride);
        let ((area, bottom), scope) = (above_footer(ui), ui.scope_id());
        let mut scroll = ScrollArea::both()
            .id_salt(("table", &schema.name))
            .auto_shrink(false)
            .max_height(area.height());
        if let Some(offset) = &offset {
            scroll = scroll.scroll_offset(**offset);
        }
        if let Some(row) = self.scroll_to {
            scroll = scroll.vertical_scroll_offset(row.saturating_sub(2) as f32 * ROW_HEIGHT);
        }
        let (mut clicked, mut reading) = (None, format!("{count} rows; unchanged numbers are dim"));
        let shown = scroll.show_viewport(ui, |ui, viewport| {
            let width = (INDEX_WIDTH + columns.len() as f32 * CELL_WIDTH).max(viewport.width());
            let origin = ui.allocate_space(vec2(width, (count + 1) as f32 * ROW_HEIGHT)).1.min;
            let line =
                |top: f32| Rect::from_min_size(origin + vec2(0.0, top), vec2(width, ROW_HEIGHT));
            let cell = |line: Rect, column: usize| {
                Rect::from_min_size(
                    line.min + vec2(INDEX_WIDTH + column as f32 * CELL_WIDTH, 0.0),
                    vec2(CELL_WIDTH, ROW_HEIGHT),
                )
            };
            let shown = || {
                columns
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| cell(line(0.0), *at).x_range().intersects(area.x_range()))
            };
            let first = (viewport.top() / ROW_HEIGHT) as usize;
            for row in first..count.min((viewport.bottom() / ROW_HEIGHT) as usize + 1) {
                let rect = line((row + 1) as f32 * ROW_HEIGHT);
                let response = ui.interact(
                    rect,
                    Id::unique(("record", scope, &schema.name, row)),
                    Sense::click(),
                );
                clicked = clicked.or(response.clicked().then_some(row));
                if self.picked == Some(row) || response.hovered() {
                    ui.painter().rect_filled(
                        rect,
                        0.0,
                        if self.picked == Some(row) { palette.linked } else { palette.raised },
                    );
                }
                let right = |x: f32, text: &str, colour| {
                    ui.painter().text(
                        pos2(x - 6.0, rect.center().y),
                        Align2::RIGHT_CENTER,
                        text,
                        font.clone(),
                        colour,
                    )
                };
                right(rect.left() + INDEX_WIDTH, &row.to_string(), palette.weak);
                let mut label = format!("{}[{row}]:", schema.name);
                for (at, &(within, field, _)) in shown() {
                    let (offset, format, cell) =
                        (row * schema.stride + within, field.format, cell(rect, at));
                    let Some(bits) = format.read(after, offset) else { continue };
                    let (value, is_changed) =
                        (format.number(bits), format.read(before, offset) != Some(bits));
                    let text = match format.notation {
                        _ if !is_changed && format.is_unwritten(bits) => "·".to_owned(),
                        Notation::Float => brief(value),
                        _ => format.text(bits),
                    };
                    let mut colour = if is_changed { palette.strong } else { palette.weak };
                    if !value.is_finite() {
                        ui.painter().rect_filled(
                            cell.shrink(1.0),
                            2.0,
                            if value.is_nan() { NAN_COLOUR } else { INFINITY_COLOUR },
                        );
                        colour = eframe::egui::Color32::BLACK;
                    }
                    if self.differing.binary_search(&offset).is_ok() {
                        ui.painter().rect_stroke(
                            cell,
                            2.0,
                            (1.5, palette.error),
                            StrokeKind::Inside,
                        );
                    }
                    right(cell.right(), &format!("{text:.12}"), colour);
                    label += &format!(" {text}");
                    if response.hover_pos().is_some_and(|pointer| cell.contains(pointer)) {
                        reading = format!("{}: {}", schema.number_name(offset), format.show(bits));
                    }
                }
                describe(&response, Role::Row, &label);
            }
            let head = line(viewport.top());
            ui.painter().rect_filled(head, 0.0, palette.panel);
            for (at, &(_, field, (row, column))) in shown() {
                let (name, cell) =
                    (field.name_of(row, column), cell(head, at).shrink2(vec2(6.0, 0.0)));
                let (name, small) =
                    (if name.is_empty() { "value" } else { &name }, FontId::proportional(12.0));
                let width = ui
                    .painter()
                    .layout_no_wrap(name.to_owned(), small.clone(), palette.weak)
                    .size()
                    .x;
                paint_elided(
                    ui,
                    cell.with_min_x((cell.right() - width - 1.0).max(cell.left() - 4.0)),
                    name,
                    small,
                    palette.text,
                );
            }
        });
        offset.into_iter().for_each(|offset| *offset = shown.state.clamped_offset());
        footer(ui, bottom, &schema.name, &reading);
        clicked
    }
}
