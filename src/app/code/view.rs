//! A scrolling view of a [`CodeText`]: pointer, keyboard, find and copy.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{
    Context, Event, Key, Modifiers, PointerButton, Pos2, Rect, Response, Role, ScrollArea, Sense,
    Ui, Vec2, vec2,
};

use super::find::Find;
use super::navigator::{Navigator, Word};
use super::paint::{Cells, Overlay, paint};
use super::{CodeText, Position};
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
    /// The same before the line numbers, in points.
    pub spare_margin: f32,
    /// With these, all other text is dimmed.
    pub lit: Option<&'a [Range<usize>]>,
    /// What the pane adds to the context menu. They come back as [`CodeResponse::asked`].
    pub commands: &'static [Command],
}

impl Decorations<'_> {
    pub(super) fn marks_on(&self, line: usize) -> &[Mark] {
        let rest = &self.marks[self.marks.partition_point(|mark| mark.line < line)..];
        &rest[..rest.partition_point(|mark| mark.line == line)]
    }
}

/// How the caret got to its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// By a key or a drag.
    Step,
    Click,
    /// To a definition, a use or a line.
    Jump {
        from: Position,
    },
}

pub struct CodeResponse {
    pub response: Response,
    /// The bytes that the user chose in this frame; an empty range for a click.
    pub picked: Option<Range<usize>>,
    /// The byte under the pointer.
    pub hovered: Option<usize>,
    pub rows: Vec<ShownRow>,
    pub has_chosen_text: bool,
    pub moved: Option<(Move, Position)>,
    /// One of the pane's own commands, or a definition that this text lacks.
    pub asked: Option<(Command, Word)>,
}

/// A line in view, for a pane to paint on.
pub struct ShownRow {
    pub line: usize,
    pub rect: Rect,
    /// Its last row, which is another than `rect` only if it wraps.
    pub last: Rect,
    /// Where its text ends in that row, which may be out of view.
    pub text_end: f32,
    /// Where the gutter ends.
    pub text_area_left: f32,
}

#[derive(Default)]
pub struct CodeView {
    code: Option<Same<CodeText>>,
    scroll: Vec2,
    /// Of all that could be scrolled to in the last frame.
    size: Vec2,
    /// The fixed and the moving end of the text selection.
    cursor: Option<(usize, usize)>,
    reveal: Option<Range<usize>>,
    reveals_at_top: bool,
    /// Where to put the cursor in the next frame.
    wanted: Option<Position>,
    find: Find,
    navigator: Navigator,
    highlighter: Highlighter,
}

impl CodeView {
    /// Follows a choice made elsewhere: drops the cursor, and scrolls to `span`.
    pub fn follow(&mut self, span: Option<Range<usize>>) {
        self.cursor = None;
        (self.reveal, self.reveals_at_top, self.navigator.notice) = (span, false, None);
    }

    /// As [`Self::follow`], with the line of a byte at the top.
    pub fn open_at(&mut self, offset: usize) {
        self.follow(Some(offset..offset));
        self.reveals_at_top = true;
    }

    /// As a click there would, in the text of the next frame.
    pub fn go_to(&mut self, position: Position) {
        (self.wanted, self.navigator.notice) = (Some(position), None);
    }

    pub fn top_line(&self) -> usize {
        let (rows, top) = (self.navigator.folding.rows(), Cells::top_row(self.scroll));
        self.code.as_ref().map_or(0, |code| rows.get(&code.0, top).line)
    }

    /// Whether the command was one of a code view's.
    pub fn command(&mut self, command: Command) -> bool {
        self.find.command(command) || self.navigator.command(command)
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
        let top = code.span(self.top_line()).start;
        let same = Some(Same(Arc::clone(code)));
        let is_new = self.code != same;
        if is_new {
            (self.code, self.cursor) = (same, None);
        }
        let is_escaped = has_keys && ui.input(|input| input.key_pressed(Key::Escape));
        if is_escaped && (self.navigator.close() || self.find.close()) {
            ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        }
        if let Some(found) = self.find.ui(ui, workers, code, top) {
            self.reveal = Some(found);
        }
        let followed = decorations.linked.first().map_or(top, |span| span.start);
        let caret = self.cursor.map_or(followed, |(_, head)| head).min(code.as_str().len());
        let jump = self.navigator.ui(ui, workers, code, decorations, caret);
        let jump = jump.map(|span| (Move::Jump { from: code.position(caret) }, span));
        let wanted = self.wanted.take().map(|it| code.offset(it.line, it.column));
        let mut moved = jump.or(wanted.map(|at| (Move::Step, at..at))).map(|(how, span)| {
            (self.cursor, self.reveals_at_top) = (Some((span.start, span.start)), false);
            self.reveal = Some(span);
            how
        });
        if let Some(span) = &self.reveal {
            self.navigator.folding.show(code.line_of(span.start));
        }

        let view = ui.available_rect_before_wrap();
        let before = Arc::clone(self.navigator.folding.rows());
        let was_in_view = !is_new && {
            let cells = Cells::new(ui, code, &before, decorations, view, self.scroll);
            view.y_range().contains(cells.band(&cells.row_at(caret)).center().y)
        };
        let rows = self.navigator.rows(ui, workers, (code, decorations), view, &mut self.scroll);
        if was_in_view && rows.is_wrapped != before.is_wrapped && caret != top {
            self.reveal.get_or_insert(caret..caret);
        }
        let mut cells = Cells::new(ui, code, &rows, decorations, view, self.scroll);
        if has_keys && moved.is_none() && self.keyboard(ui, &cells, decorations, caret) {
            moved = Some(Move::Step);
        }
        let size = cells.content_size(decorations.spare_columns);
        if std::mem::replace(&mut self.size, size) != size || is_new {
            // For one frame the area has the bounds of the text before, and would spring back to them.
            ui.ctx().request_repaint();
        } else if let Some(span) = self.reveal.take_if(|_| self.navigator.folding.is_current()) {
            self.scroll = match std::mem::take(&mut self.reveals_at_top) {
                true => Cells::scroll_to_row(cells.row_at(span.start).index),
                false => Cells { scroll: self.scroll, ..cells }.scroll_showing(&span),
            };
        }
        let limit = (size - cells.view.size() + Vec2::splat(12.0)).max(Vec2::ZERO);
        let area = ScrollArea::both().id_salt("code").auto_shrink(false);
        let area = area.scroll_offset(self.scroll.clamp(Vec2::ZERO, limit));
        let output = area.show_viewport(ui, |ui, viewport| {
            cells.scroll = viewport.min.to_vec2();
            cells.view = viewport.translate(ui.max_rect().min.to_vec2());
            ui.set_min_size(size);
            self.contents(ui, &cells, decorations, moved)
        });
        self.scroll = output.state.clamped_offset();
        self.highlighter.update(workers, code, cells.visible_lines());
        output.inner
    }

    fn chosen(&self) -> Range<usize> {
        self.cursor.map_or(0..0, |(anchor, head)| anchor.min(head)..anchor.max(head))
    }

    fn contents(
        &mut self,
        ui: &mut Ui,
        cells: &Cells,
        decorations: &Decorations,
        moved: Option<Move>,
    ) -> CodeResponse {
        let code = cells.code;
        describe_rows(ui, cells);
        let response =
            ui.interact(cells.view, ui.scope_id().with("text"), Sense::CLICK | Sense::DRAG);
        let moved = self.pointer(ui, cells, &response).or(moved);
        self.navigator.notice.take_if(|_| moved.is_some());
        let caret = self.cursor.map(|(_, head)| head);
        let overlay = Overlay {
            caret,
            chosen: self.chosen(),
            matches: self.find.matches(),
            current_match: self.find.current(),
            hovered: decorations.hovered.clone(),
            navigator: &self.navigator,
        };
        paint(ui, cells, decorations, &overlay);

        response.context_menu(|ui| {
            self.navigator.menu(ui);
            if ui.button("Copy").clicked() {
                self.copy(ui.ctx(), code, decorations);
            }
            if ui.button("Copy all").clicked() {
                ui.ctx().copy_text(code.as_str().to_owned());
            }
        });
        let shown = respond(cells, decorations, response, moved.map(|_| self.chosen()));
        let moved = moved.and_then(|how| Some((how, code.position(caret?))));
        let has_chosen_text = !self.chosen().is_empty();
        CodeResponse { has_chosen_text, moved, asked: self.navigator.asked.take(), ..shown }
    }

    fn pointer(&mut self, ui: &Ui, cells: &Cells, response: &Response) -> Option<Move> {
        let pointer = response.interact_pointer_pos()?;
        let (under, modifiers) = (cells.offset_under(pointer), ui.input(|input| input.modifiers));
        let nearest = |point: Pos2| cells.offset_under(point + vec2(cells.size.x / 2.0, 0.0));
        let before = self.cursor;
        if response.clicked() {
            if let Some(fold) = self.navigator.fold_under(cells, pointer) {
                self.navigator.folding.toggle(fold);
                ui.ctx().request_repaint();
                return None;
            }
            let kept = self.cursor.filter(|_| modifiers.shift);
            self.cursor = Some((kept.map_or(under, |(anchor, _)| anchor), under));
            if modifiers.command && self.navigator.command(Command::GoToDefinition) {
                ui.ctx().request_repaint();
            }
            return Some(Move::Click);
        } else if response.secondary_clicked() && !self.chosen().contains(&under) {
            self.cursor = Some((under, under));
            return Some(Move::Click);
        } else if response.dragged_by(PointerButton::Primary) {
            let pressed = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
            let kept = self.cursor.filter(|_| !response.drag_started());
            let anchor = kept.map_or_else(|| nearest(pressed), |(anchor, _)| anchor);
            self.cursor = Some((anchor, nearest(pointer)));
            if !cells.view.contains(pointer) {
                ui.scroll_with_delta((cells.view.clamp(pointer) - pointer) * 0.3);
            }
        }
        (self.cursor != before).then_some(Move::Step)
    }

    /// Whether it moved the cursor, which without one starts from `caret`.
    fn keyboard(
        &mut self,
        ui: &Ui,
        cells: &Cells,
        decorations: &Decorations,
        caret: usize,
    ) -> bool {
        if ui.memory(|memory| memory.focused().is_some()) {
            return false;
        }
        let (code, modifiers) = (cells.code, ui.input(|input| input.modifiers));
        if ui.input(|input| input.events.contains(&Event::Copy)) {
            self.copy(ui.ctx(), code, decorations);
        }
        let take = |key| ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, key));
        if take(Key::A) {
            self.cursor = Some((0, code.as_str().len()));
        }
        let name = match (take(Key::ArrowLeft), take(Key::ArrowRight), code.known_symbols()) {
            (true, _, Some(symbols)) => symbols.before(caret),
            (_, true, Some(symbols)) => symbols.after(caret),
            _ => None,
        };
        if let Some(span) = name.map(|name| name.span) {
            (self.cursor, self.reveal) = (Some((span.start, span.start)), Some(span));
            self.navigator.folding.show(code.line_of(self.chosen().start));
            return true;
        }
        let presses = |key| ui.input(|input| input.num_presses(key)) as isize;
        let along = |forward, back| presses(forward) - presses(back);
        self.scroll.x += along(Key::ArrowRight, Key::ArrowLeft) as f32 * 8.0 * cells.size.x;
        let by = along(Key::ArrowDown, Key::ArrowUp)
            + along(Key::PageDown, Key::PageUp) * cells.page()
            + along(Key::End, Key::Home) * cells.rows.count(code) as isize;
        if by == 0 {
            return false;
        }
        // A step leaves the line, however many rows that has.
        let own = code.span(code.line_of(caret));
        let from = cells.row_at(if by > 0 { own.end } else { own.start });
        let line = cells.rows.get(code, from.index.saturating_add_signed(by)).line;
        let (anchor, head) = (self.cursor.map_or(caret, |it| it.0), code.content(line).start);
        self.cursor = Some(match modifiers.shift {
            true if head > anchor => (anchor, code.span(line).end),
            true => (anchor, head),
            false => (head, head),
        });
        let row = cells.row(line).expand2(vec2(0.0, cells.size.y));
        self.scroll.y += (row.bottom() - cells.view.bottom()).max(0.0);
        self.scroll.y -= (cells.view.top() - row.top()).max(0.0);
        true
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
    pub fn update(&mut self, workers: &Workers, code: &Arc<CodeText>, visible: Vec<usize>) {
        if let Some(result) = Task::take_finished(&mut self.task) {
            self.has_failed = result.is_err();
        }
        if self.task.is_some() || self.has_failed {
            return;
        }
        let margin = visible.len() / 2;
        let (Some(&first), Some(&last)) = (visible.first(), visible.last()) else { return };
        let near =
            (first.saturating_sub(margin)..first).chain(last..code.line_count().min(last + margin));
        if let Some(line) =
            visible.into_iter().chain(near).find(|&line| code.tokens(line).is_none())
        {
            let code = Arc::clone(code);
            self.task = Some(workers.spawn(move || code.highlight(line..line + 32)));
        }
    }
}

/// Names the rows in view, for screen readers.
pub(super) fn describe_rows(ui: &Ui, cells: &Cells) {
    const MAX_BYTES: usize = 300;
    let text = cells.code.as_str();
    for (slot, row) in cells.visible_rows().enumerate() {
        let start = row.span.end - text[row.span.clone()].trim_start().len();
        let rect = cells.rect(&row, &(start..row.span.end)).intersect(cells.view);
        if rect.is_positive() {
            let widget = ui.interact(rect, ui.scope_id().with(slot), Sense::hover());
            let end = row.span.end.min(text.floor_char_boundary(start + MAX_BYTES));
            describe(&widget, Role::Label, &text[start..end]);
        }
    }
}

pub(super) fn respond(
    cells: &Cells,
    decorations: &Decorations,
    response: Response,
    picked: Option<Range<usize>>,
) -> CodeResponse {
    let pointer = response.hover_pos().filter(|_| !response.dragged());
    let pointer = pointer.filter(|_| !response.context_menu_opened());
    let hovered = pointer.and_then(|pointer| hover(cells, decorations, &response, pointer));
    let rows = cells.visible_lines().into_iter().map(|line| {
        let end = cells.code.span(line).end;
        let (last, text_end) = (cells.band(&cells.row_at(end)), cells.caret(end).right());
        let text_area_left = cells.view.left() + cells.gutter;
        ShownRow { line, rect: cells.row(line), last, text_end, text_area_left }
    });
    let rows = rows.filter(|row| cells.view.contains(row.rect.center())).collect();
    CodeResponse {
        response,
        picked,
        hovered,
        rows,
        has_chosen_text: false,
        moved: None,
        asked: None,
    }
}

/// Explains a gutter mark, or gives the byte under the pointer.
fn hover(
    cells: &Cells,
    decorations: &Decorations,
    response: &Response,
    pointer: Pos2,
) -> Option<usize> {
    let row = cells.row_under(pointer)?;
    let line = row.line;
    if pointer.x >= cells.view.left() + cells.gutter {
        let offset = cells.offset_under(pointer);
        return (offset < row.span.end && cells.code.content(line).contains(&offset))
            .then_some(offset);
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
