//! A scrolling view of a [`CodeText`]: pointer, keyboard, find and copy.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{
    Context, Event, Key, Modifiers, Pos2, Rect, Response, Role, ScrollArea, Sense, Ui, Vec2, vec2,
};

use super::CodeText;
use super::find::Find;
use super::paint::{Cells, Overlay, paint};
use crate::app::command::Command;
use crate::app::job::{Same, Task, Workers};
use crate::app::look::{Icon, describe};

/// An icon in the gutter, with its tooltip.
#[derive(Clone, Debug)]
pub struct Mark {
    pub line: usize,
    pub icon: Icon,
    pub text: String,
}

/// What a pane lays over its text. Each list is sorted, and the spans are disjoint.
#[derive(Default)]
pub struct Decorations<'a> {
    pub linked: &'a [Range<usize>],
    pub marks: &'a [Mark],
    /// Lines that get a band across the view.
    pub headings: &'a [usize],
    /// What a click in the pane would choose; it is underlined.
    pub hovered: Option<Range<usize>>,
    /// Room after the longest line, for what the pane paints there.
    pub spare_columns: usize,
}

impl Decorations<'_> {
    pub(super) fn marks_on(&self, line: usize) -> &[Mark] {
        let rest = &self.marks[self.marks.partition_point(|mark| mark.line < line)..];
        &rest[..rest.partition_point(|mark| mark.line == line)]
    }
}

pub struct CodeResponse {
    pub response: Response,
    /// The bytes that the user chose in this frame; an empty range for a click.
    pub picked: Option<Range<usize>>,
    /// The byte under the pointer.
    pub hovered: Option<usize>,
    pub rows: Vec<ShownRow>,
}

/// A line in view, for a pane to paint on.
pub struct ShownRow {
    pub line: usize,
    pub rect: Rect,
    /// Where its text ends, which may be out of view.
    pub text_end: f32,
    /// Where the gutter ends.
    pub text_area_left: f32,
}

#[derive(Default)]
pub struct CodeView {
    code: Option<Same<CodeText>>,
    scroll: Vec2,
    /// The fixed and the moving end of the text selection.
    cursor: Option<(usize, usize)>,
    reveal: Option<Range<usize>>,
    find: Find,
    highlighter: Highlighter,
}

impl CodeView {
    /// Follows a choice made elsewhere: drops the cursor, and scrolls to `span`.
    pub fn follow(&mut self, span: Option<Range<usize>>) {
        self.cursor = None;
        self.reveal = span;
    }

    pub fn top_line(&self) -> usize {
        Cells::top_line(self.scroll)
    }

    /// Whether the command was one of a code view's.
    pub fn command(&mut self, command: Command) -> bool {
        self.find.command(command)
    }

    /// `has_keys` is true in the one view that the keyboard goes to.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        workers: &Workers,
        code: &Arc<CodeText>,
        decorations: &Decorations,
        has_keys: bool,
    ) -> CodeResponse {
        let same = Some(Same(Arc::clone(code)));
        let is_new = self.code != same;
        if is_new {
            (self.code, self.cursor) = (same, None);
        }
        if has_keys && ui.input(|input| input.key_pressed(Key::Escape)) && self.find.close() {
            ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        }
        let top = Cells::new(ui, code, ui.max_rect(), self.scroll).visible_lines().start;
        if let Some(found) = self.find.ui(ui, workers, code, code.span(top).start) {
            self.reveal = Some(found);
        }

        let mut cells = Cells::new(ui, code, ui.available_rect_before_wrap(), self.scroll);
        let typed = has_keys.then(|| self.keyboard(ui, &cells, decorations)).flatten();
        if is_new {
            // For one frame the area has the bounds of the text before, and would spring back to them.
            ui.ctx().request_repaint();
        } else if let Some(span) = self.reveal.take() {
            self.scroll = Cells { scroll: self.scroll, ..cells }.scroll_showing(&span);
        }
        let size =
            cells.content_size() + vec2(decorations.spare_columns as f32 * cells.size.x, 0.0);
        let limit = (size - cells.view.size() + Vec2::splat(12.0)).max(Vec2::ZERO);
        let area = ScrollArea::both().auto_shrink(false);
        let area = area.scroll_offset(self.scroll.clamp(Vec2::ZERO, limit));
        let output = area.show_viewport(ui, |ui, viewport| {
            cells.scroll = viewport.min.to_vec2();
            cells.view = viewport.translate(ui.max_rect().min.to_vec2());
            ui.set_min_size(size);
            self.contents(ui, &cells, decorations)
        });
        self.scroll = output.state.clamped_offset();
        self.highlighter.update(workers, code, cells.visible_lines());
        CodeResponse { picked: output.inner.picked.or(typed), ..output.inner }
    }

    fn chosen(&self) -> Range<usize> {
        self.cursor.map_or(0..0, |(anchor, head)| anchor.min(head)..anchor.max(head))
    }

    fn contents(&mut self, ui: &mut Ui, cells: &Cells, decorations: &Decorations) -> CodeResponse {
        let code = cells.code;
        describe_rows(ui, cells);
        let response =
            ui.interact(cells.view, ui.scope_id().with("text"), Sense::CLICK | Sense::DRAG);
        let picked = self.pointer(ui, cells, &response);
        let overlay = Overlay {
            cursor_line: self.cursor.map(|(_, head)| code.line_of(head)),
            chosen: self.chosen(),
            matches: self.find.matches(),
            current_match: self.find.current(),
            hovered: decorations.hovered.clone(),
        };
        paint(ui, cells, decorations, &overlay);

        response.context_menu(|ui| {
            if ui.button("Copy").clicked() {
                self.copy(ui.ctx(), code, decorations);
            }
            if ui.button("Copy all").clicked() {
                ui.ctx().copy_text(code.as_str().to_owned());
            }
        });
        respond(cells, decorations, response, picked)
    }

    fn pointer(&mut self, ui: &Ui, cells: &Cells, response: &Response) -> Option<Range<usize>> {
        let pointer = response.interact_pointer_pos()?;
        let offset = |point: Pos2, bias: f32| {
            let (line, column) = cells.locate(point);
            cells.code.offset(line, (column + bias) as usize)
        };
        let before = self.cursor;
        if response.clicked() {
            let head = offset(pointer, 0.0);
            let kept = self.cursor.filter(|_| ui.input(|input| input.modifiers.shift));
            self.cursor = Some((kept.map_or(head, |(anchor, _)| anchor), head));
        } else if response.dragged_by(eframe::egui::PointerButton::Primary) {
            let pressed = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
            let kept = self.cursor.filter(|_| !response.drag_started());
            let anchor = kept.map_or_else(|| offset(pressed, 0.5), |(anchor, _)| anchor);
            self.cursor = Some((anchor, offset(pointer, 0.5)));
            if !cells.view.contains(pointer) {
                ui.scroll_with_delta((cells.view.clamp(pointer) - pointer) * 0.3);
            }
        }
        (response.clicked() || self.cursor != before).then(|| self.chosen())
    }

    fn keyboard(
        &mut self,
        ui: &Ui,
        cells: &Cells,
        decorations: &Decorations,
    ) -> Option<Range<usize>> {
        if ui.memory(|memory| memory.focused().is_some()) {
            return None;
        }
        let code = cells.code;
        if ui.input(|input| input.events.contains(&Event::Copy)) {
            self.copy(ui.ctx(), code, decorations);
        }
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::A)) {
            self.cursor = Some((0, code.as_str().len()));
        }
        let presses = |key| ui.input(|input| input.num_presses(key)) as isize;
        let along = |forward, back| presses(forward) - presses(back);
        self.scroll.x += along(Key::ArrowRight, Key::ArrowLeft) as f32 * 8.0 * cells.size.x;
        let page = cells.visible_lines().len().saturating_sub(2).max(1) as isize;
        let lines = along(Key::ArrowDown, Key::ArrowUp)
            + along(Key::PageDown, Key::PageUp) * page
            + along(Key::End, Key::Home) * code.line_count() as isize;
        if lines == 0 {
            return None;
        }
        let top = code.span(cells.visible_lines().start).start;
        let start = decorations.linked.first().map_or(top, |span| span.start);
        let (anchor, head) = self.cursor.unwrap_or((start, start));
        let line = code.line_of(head).saturating_add_signed(lines).min(code.line_count() - 1);
        let head = code.content(line).start;
        self.cursor = Some(match ui.input(|input| input.modifiers.shift) {
            true if head > anchor => (anchor, code.span(line).end),
            true => (anchor, head),
            false => (head, head),
        });
        let row = cells.row(line).expand2(vec2(0.0, cells.size.y));
        self.scroll.y += (row.bottom() - cells.view.bottom()).max(0.0);
        self.scroll.y -= (cells.view.top() - row.top()).max(0.0);
        Some(self.chosen())
    }

    /// Copies the selected text or, without any, what the shared selection links to.
    fn copy(&self, context: &Context, code: &CodeText, decorations: &Decorations) {
        let chosen = [self.chosen()];
        let spans = if chosen[0].is_empty() { decorations.linked } else { &chosen };
        let texts: Vec<_> =
            spans.iter().filter_map(|span| code.as_str().get(span.clone())).collect();
        if !texts.is_empty() {
            context.copy_text(texts.join("\n"));
        }
    }
}

/// Colours a view's text in the background.
#[derive(Default)]
pub(super) struct Highlighter {
    task: Option<Task<()>>,
    has_failed: bool,
}

impl Highlighter {
    /// Starts on the lines in view and then half a page around them; until then they show plain.
    pub fn update(&mut self, workers: &Workers, code: &Arc<CodeText>, visible: Range<usize>) {
        if let Some(result) = Task::take_finished(&mut self.task) {
            self.has_failed = result.is_err();
        }
        if self.task.is_some() || self.has_failed {
            return;
        }
        let margin = visible.len() / 2;
        let near =
            visible.start.saturating_sub(margin)..code.line_count().min(visible.end + margin);
        if let Some(line) = visible.chain(near).find(|&line| code.tokens(line).is_none()) {
            let code = Arc::clone(code);
            self.task = Some(workers.spawn(move || code.highlight(line..line + 32)));
        }
    }
}

/// Names the lines in view, for screen readers.
pub(super) fn describe_rows(ui: &Ui, cells: &Cells) {
    let code = cells.code;
    for (slot, line) in cells.visible_lines().enumerate() {
        let content = code.content(line);
        let rect = cells.rect(line, &content).intersect(cells.view);
        if rect.is_positive() {
            let row = ui.interact(rect, ui.scope_id().with(slot), Sense::hover());
            let end = content.end.min(code.offset(line, 300)).max(content.start);
            describe(&row, Role::Label, &code.as_str()[content.start..end]);
        }
    }
}

pub(super) fn respond(
    cells: &Cells,
    decorations: &Decorations,
    response: Response,
    picked: Option<Range<usize>>,
) -> CodeResponse {
    let code = cells.code;
    let pointer = response.hover_pos().filter(|_| !response.dragged());
    let hovered = pointer.and_then(|pointer| hover(cells, decorations, &response, pointer));
    let rows = cells.visible_lines().map(|line| {
        let text_end = cells.rect(line, &code.span(line)).right();
        let text_area_left = cells.view.left() + cells.gutter;
        ShownRow { line, rect: cells.row(line), text_end, text_area_left }
    });
    let rows = rows.filter(|row| cells.view.contains(row.rect.center())).collect();
    CodeResponse { response, picked, hovered, rows }
}

/// Explains a gutter mark, or gives the byte under the pointer.
fn hover(
    cells: &Cells,
    decorations: &Decorations,
    response: &Response,
    pointer: Pos2,
) -> Option<usize> {
    let (line, column) = cells.locate(pointer);
    if pointer.x >= cells.view.left() + cells.gutter {
        let offset = cells.code.offset(line, column as usize);
        let is_on_text =
            line < cells.code.line_count() && cells.code.content(line).contains(&offset);
        return is_on_text.then_some(offset);
    }
    if let marks @ [_, ..] = decorations.marks_on(line) {
        response.clone().on_hover_ui_at_pointer(|ui| {
            for mark in marks.iter().take(8) {
                ui.label(&mark.text);
            }
        });
    }
    None
}
