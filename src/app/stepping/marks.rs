//! What stepping lays over the other panes: arrows, breakpoints, values and counts.

use eframe::egui::{
    Align2, Color32, FontId, Grid, Label, Pos2, Rect, Response, RichText, Role, Sense, Shape,
    Stroke, StrokeKind, Ui, vec2,
};

use super::spelling::{Digits, Spelled, paint_numbers};
use super::variables::{Reading, names};
use super::walk::{Stepping, Walk};
use crate::app::code::{CodeResponse, CodeText, ShownRow};
use crate::app::look::{Palette, code_font, describe};
use crate::app::selection::Run;
use crate::bitcode::{InstId, InstKind, Operand};
use crate::dxil::debug::FileId;
use crate::dxil::given_name;
use crate::finding::InstructionId;

/// The part of the gutter that takes clicks for breakpoints.
const MARGIN_WIDTH: f32 = 22.0;
/// Kept free at the right, for the scroll bar.
const RIGHT_MARGIN: f32 = 14.0;
const MAX_IN_TOOLTIP: usize = 12;

fn row_of(shown: &CodeResponse, line: usize) -> Option<&ShownRow> {
    shown.rows.iter().find(|row| row.line == line)
}

/// Names what is only painted, for screen readers.
fn announce(ui: &Ui, rect: Rect, key: (&str, usize), text: &str) {
    describe(&ui.interact(rect, ui.scope_id().with(key), Sense::hover()), Role::Label, text);
}

fn paint_arrow(ui: &Ui, center: Pos2, scale: f32, is_solid: bool) {
    let palette = Palette::of(ui);
    let points = [vec2(-4.0, -5.0), vec2(5.0, 0.0), vec2(-4.0, 5.0)].map(|it| center + it * scale);
    let fill = if is_solid { palette.warning } else { palette.canvas };
    ui.painter().add(Shape::convex_polygon(points.into(), fill, Stroke::new(1.2, palette.warning)));
}

/// A value after a row's text, never over it: the first of the `texts` that fits, or else the last,
/// cut short. Gives its place, or the whole row if there is no room even for an ellipsis.
fn paint_note(ui: &Ui, row: &ShownRow, texts: &[&str], color: Color32, hugs_text: bool) -> Rect {
    const GAP: f32 = 8.0;
    let start = (row.text_end + GAP).max(row.text_area_left);
    let right = row.rect.right() - RIGHT_MARGIN;
    let width_of = |text: &str| {
        let text = text.chars().take(200).collect();
        ui.painter().layout_no_wrap(text, code_font(), color).size().x + 9.0
    };
    let fits = |text: &str| start + width_of(text) <= right;
    let text = texts.iter().find(|it| fits(it)).or(texts.last().filter(|_| fits("…")));
    let Some(text) = text else { return row.rect };
    let width = width_of(text).min(right - start);
    let left = if hugs_text { start } else { right - width };
    let rect =
        Rect::from_x_y_ranges(left..=left + width, row.last.y_range()).shrink2(vec2(0.0, 1.0));
    ui.painter().rect_filled(rect, 3.0, Palette::of(ui).raised);
    paint_numbers(ui, rect.shrink2(vec2(4.0, 0.0)), text, code_font(), color);
    rect
}

impl Stepping {
    /// How far past its longest line a pane scrolls, so that this line's value can be seen too.
    pub fn spare_columns(&self) -> usize {
        if self.walk.is_some() { 40 } else { 0 }
    }

    /// Heads a tooltip with the values of an expression that is made of these instructions.
    pub fn explain(&self, ui: &mut Ui, ids: &[InstructionId]) {
        if let Some(walk) = &self.walk {
            walk.explain(ui, ids);
            ui.add_space(4.0);
        }
    }

    /// Marks heat, the current instruction and the breakpoints, and takes clicks in the margin.
    /// `lines_of` gives an instruction's own line, and then those that it was called through.
    pub fn mark_rows<L: IntoIterator<Item = usize>, I: IntoIterator<Item = InstructionId>>(
        &mut self,
        ui: &Ui,
        shown: &CodeResponse,
        lines_of: impl Fn(InstructionId) -> L,
        instructions_on: impl Fn(usize) -> I,
    ) {
        let palette = Palette::of(ui);
        self.heat.paint_rows(ui, shown, self.walk.is_none(), &instructions_on);
        let center = |row: &ShownRow| row.rect.left_center() + vec2(12.0, 0.0);
        let margin = |row: &ShownRow| row.rect.with_max_x(row.rect.left() + MARGIN_WIDTH);
        let clear = |row: &ShownRow| {
            ui.painter().rect_filled(
                margin(row).with_min_x(row.rect.left() + 3.0),
                0.0,
                palette.canvas,
            )
        };
        let pointer = shown.response.hover_pos().or(shown.response.interact_pointer_pos());
        let pointed =
            shown.rows.iter().find(|row| pointer.is_some_and(|it| margin(row).contains(it)));
        if let Some(row) = pointed.filter(|_| self.walk.is_some() || !self.breakpoints.is_empty()) {
            let ids: Vec<_> = instructions_on(row.line).into_iter().collect();
            if !ids.is_empty() {
                ui.painter().circle_stroke(center(row), 5.0, Stroke::new(1.0, palette.error));
            }
            if shown.response.clicked() {
                self.toggle_breakpoint(&ids);
            }
        }
        let current: Vec<_> =
            self.walk.iter().flat_map(|walk| lines_of(walk.instruction())).collect();
        current.iter().filter_map(|&line| row_of(shown, line)).for_each(|row| _ = clear(row));
        for row in
            self.breakpoints.keys().flat_map(|&id| lines_of(id)).filter_map(|it| row_of(shown, it))
        {
            clear(row);
            ui.painter().circle_filled(center(row), 5.5, palette.error);
            announce(ui, margin(row), ("breakpoint", row.line), "Breakpoint");
        }
        for (depth, row) in
            current.iter().enumerate().rev().filter_map(|(at, &it)| Some((at, row_of(shown, it)?)))
        {
            if depth == 0 {
                ui.painter().rect_filled(row.rect, 0.0, palette.warning.gamma_multiply(0.14));
                announce(ui, margin(row), ("current", 0), "Current instruction");
            }
            paint_arrow(ui, center(row), 1.0, depth == 0);
        }
    }
}

impl Walk {
    /// Gives each row the value that its instruction last had.
    pub fn paint_values(
        &self,
        ui: &Ui,
        shown: &CodeResponse,
        instruction_on: impl Fn(usize) -> Option<InstructionId>,
    ) {
        let (palette, current) = (Palette::of(ui), self.instruction());
        for row in &shown.rows {
            let Some((id, turn)) =
                instruction_on(row.line).and_then(|id| Some((id, self.latest(id)?)))
            else {
                continue;
            };
            let value = Spelled::of_turn(&self.path, turn, Digits::Few);
            if !value.text.is_empty() {
                // Below the current instruction, a value is from an earlier turn of a loop.
                let is_old = id.function == current.function && id > current;
                let color = if is_old { palette.weak } else { value.color(palette) };
                let place = paint_note(ui, row, &[&value.text], color, false);
                let name = self.path.shader().instruction_name(id);
                announce(ui, place, ("value", row.line), &format!("{name} is {}", value.text));
            }
        }
    }

    /// Gives each line of a source file the variables that it last assigned.
    pub fn paint_variables(&self, ui: &Ui, shown: &CodeResponse, file: FileId, code: &CodeText) {
        let palette = Palette::of(ui);
        for row in &shown.rows {
            let mut readings = self.path.variables.on_line(file, row.line, self.turn);
            // A value that is copied to another variable later on is that one's from the start.
            readings.retain(|it| names(code.line(row.line), it.name));
            let values: Vec<_> = readings
                .iter()
                .map(|it| (it.name, Spelled::of_variable(it, Digits::Few)))
                .collect();
            let Some((_, worst)) = values.iter().max_by_key(|it| it.1.is_suspect) else { continue };
            let parts: Vec<_> =
                values.iter().map(|(name, value)| format!("{name} = {}", value.text)).collect();
            let named = parts.join("  ");
            let short = if let [(_, only)] = &values[..] { &only.text } else { &named };
            let place = paint_note(ui, row, &[&named, short], worst.color(palette), true);
            announce(ui, place, ("variables", row.line), &named);
        }
    }

    /// Gives each row that stands for a block how often that has run.
    pub fn paint_counts(
        &self,
        ui: &Ui,
        shown: &CodeResponse,
        run_on: impl Fn(usize) -> Option<Run>,
    ) {
        for row in &shown.rows {
            let count = run_on(row.line).map_or(0, |run| self.visits(&run));
            if count > 0 {
                paint_note(ui, row, &[&format!("×{count}")], Palette::of(ui).good, false);
            }
        }
    }

    /// The turns at which some instructions were entered. Those that do nothing have none.
    fn entries(&self, run: &Run) -> &[usize] {
        let visits = run.ids().map(|id| self.path.visits_until(id, self.turn));
        visits.take(64).find(|it| !it.is_empty()).unwrap_or_default()
    }

    fn visits(&self, run: &Run) -> usize {
        self.entries(run).len()
    }

    /// Whether the lane has gone from one block straight to another.
    pub fn has_taken(&self, from: &Run, to: &Run) -> bool {
        let (entries, mut exits) = (self.entries(to), from.last().ids());
        let exits = exits.next().map_or(&[][..], |id| self.path.visits_until(id, self.turn));
        match exits.len() < entries.len() {
            true => exits.iter().any(|exit| entries.binary_search(&(exit + 1)).is_ok()),
            false => {
                entries.iter().any(|entry| exits.binary_search(&entry.wrapping_sub(1)).is_ok())
            }
        }
    }

    /// Lights a block of the graph that has run, and dims one that has not.
    pub fn paint_block(&self, ui: &Ui, rect: Rect, zoom: f32, name: &str, run: &Run) {
        let (palette, painter, count) = (Palette::of(ui), ui.painter(), self.visits(run));
        if count == 0 {
            painter.rect_filled(rect.expand(1.0), 5.0 * zoom, palette.canvas.gamma_multiply(0.5));
            return;
        }
        let is_current = run.contains(self.instruction());
        let color = if is_current { palette.warning } else { palette.good };
        let stroke = Stroke::new(if is_current { 2.5 } else { 1.5 }, color);
        painter.rect(rect, 5.0 * zoom, color.gamma_multiply(0.1), stroke, StrokeKind::Inside);
        if is_current {
            paint_arrow(ui, rect.left_center() - vec2(10.0, 0.0), 1.2, true);
        }
        if zoom >= 0.3 {
            let galley = painter.layout_no_wrap(
                format!("×{count}"),
                FontId::proportional(11.0),
                palette.canvas,
            );
            let badge = Align2::LEFT_CENTER
                .anchor_size(rect.right_center() + vec2(2.0, 0.0), galley.size());
            painter.rect_filled(badge.expand2(vec2(4.0, 1.0)), 7.0, color);
            painter.galley(badge.min, galley, palette.canvas);
            announce(
                ui,
                rect,
                ("visits", run.indices.start as usize),
                &format!("Block {name} ran ×{count}"),
            );
        }
    }

    fn explain(&self, ui: &mut Ui, ids: &[InstructionId]) {
        let (shader, palette) = (self.path.shader(), Palette::of(ui));
        let mut results = ids[..ids.len().min(256)].to_vec();
        for (id, instruction) in
            ids.iter().take(256).filter_map(|&id| Some((id, shader.instruction(id)?)))
        {
            // A phi's operands come round the loop, and are not its parts.
            if !matches!(instruction.kind, InstKind::Phi { .. }) {
                instruction.kind.for_each_operand(|operand| {
                    results.retain(|it| {
                        it.function != id.function || operand != Operand::Inst(InstId(it.index))
                    });
                });
            }
        }
        results.sort_unstable();
        let value = |&id: &InstructionId| {
            Some((id, Spelled::of_turn(&self.path, self.latest(id)?, Digits::All)))
        };
        let mut values: Vec<_> = results.iter().filter_map(value).collect();
        if values.is_empty() {
            ui.weak("This has not run yet");
        }
        values.retain(|(_, value)| !value.text.is_empty());
        let rows = values.iter().take(MAX_IN_TOOLTIP).map(|(id, value)| {
            let variable = shader.document.debug_info().variables_of(*id).first();
            let variable = variable.filter(|_| given_name(shader.document.markup(), *id).is_none());
            (
                variable
                    .map_or_else(|| shader.instruction_name(*id).to_owned(), ToString::to_string),
                value,
            )
        });
        table(ui, palette, rows);
    }

    /// For a tooltip: the variables or the constant that a word of the source names. False if it names none.
    pub fn explain_word(&self, response: &Response, word: &str) -> bool {
        let is_named = |it: &Reading| it.name.split(['.', '[']).any(|part| part == word);
        let mut readings = self.variables();
        readings.retain(is_named);
        // The word may be in another function.
        if readings.is_empty() {
            readings.extend(self.path.variables.at(self.turn).into_iter().find(is_named));
        }
        let mut values: Vec<_> =
            readings.iter().map(|it| (it.name, Spelled::of_variable(it, Digits::All))).collect();
        if let Some(constant) =
            self.path.recording.constants.get(word).filter(|_| values.is_empty())
        {
            values.push((word, Spelled::new(constant.iter().copied(), Digits::All)));
        }
        if !values.is_empty() {
            response.clone().on_hover_ui_at_pointer(|ui| {
                let rows = values
                    .iter()
                    .take(MAX_IN_TOOLTIP)
                    .map(|(name, value)| ((*name).to_owned(), value));
                table(ui, Palette::of(ui), rows);
            });
        }
        !values.is_empty()
    }
}

fn table<'a>(ui: &mut Ui, palette: &Palette, rows: impl Iterator<Item = (String, &'a Spelled)>) {
    Grid::new("values").min_row_height(14.0).min_col_width(0.0).spacing([8.0, 1.0]).show(
        ui,
        |ui| {
            for (name, value) in rows {
                let text = RichText::new(format!("{name} = {}", value.text)).monospace();
                ui.add(Label::new(text.color(value.color(palette))).extend());
                ui.end_row();
            }
        },
    );
}
