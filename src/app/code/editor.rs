//! A scrolling view of a [`Buffer`], which the pointer and the keyboard change.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::output::IMEOutput;
use eframe::egui::{
    Button, CursorIcon, EventFilter, FontId, IMEPurpose, Id, Key, Modifiers, PointerButton, Pos2,
    Response, Role, ScrollArea, Sense, Shape, Stroke, Ui, Vec2, vec2,
};

use super::buffer::Buffer;
use super::find::Find;
use super::navigator::Navigator;
use super::paint::{Cells, Overlay, paint};
use super::rows::Rows;
use super::view::{Highlighter, describe_rows, respond};
use super::{CodeResponse, Decorations, Mark, Move, Position, keys};
use crate::app::command::Command;
use crate::app::job::Workers;
use crate::app::look::{Palette, describe, paint_elided};

/// Keeps the caret away from the edges, in cells.
const MARGIN: Vec2 = vec2(4.0, 1.0);

#[derive(Default)]
pub struct CodeEditor {
    scroll: Vec2,
    reveal: Option<Range<usize>>,
    /// Where to put the caret in the next frame.
    wanted: Option<Position>,
    find: Find,
    navigator: Navigator,
    highlighter: Highlighter,
}

impl CodeEditor {
    /// Scrolls there in the next frame.
    pub fn reveal(&mut self, span: Range<usize>) {
        self.reveal = Some(span);
    }

    /// Puts this line at the top.
    pub fn scroll_to_line(&mut self, line: usize) {
        self.scroll = Cells::scroll_to_row(line);
    }

    pub fn go_to(&mut self, position: Position) {
        (self.wanted, self.navigator.notice) = (Some(position), None);
    }

    /// Whether the command was one of an editor's.
    pub fn command(&mut self, command: Command) -> bool {
        self.find.command(command) || self.navigator.command(command)
    }

    /// `faults` are underlined. A plain click only moves the caret; one with Ctrl also picks.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        workers: &Workers,
        buffer: &mut Buffer,
        (decorations, faults): (&Decorations, &[(Range<usize>, &Mark)]),
        has_keys: bool,
    ) -> CodeResponse {
        let id = ui.scope_id().with("editor");
        let is_escaped = has_keys && ui.input(|input| input.key_pressed(Key::Escape));
        if is_escaped && (self.navigator.close() || self.find.close()) {
            ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        }
        if let Some(found) = self.find.ui(ui, workers, buffer.code(), buffer.chosen().start) {
            buffer.select(found.start, found.end);
            self.reveal = Some(found);
        }
        let (typed_in, from) = (Arc::clone(buffer.code()), buffer.head());
        let jump = self.navigator.ui(ui, workers, &typed_in, decorations, from);
        let mut moved = jump.as_ref().map(|_| Move::Jump { from: typed_in.position(from) });
        let wanted = self.wanted.take().map(|it| typed_in.offset(it.line, it.column));
        if let Some(span) = jump.or(wanted.map(|at| at..at)) {
            buffer.select(span.start, span.start);
            self.reveal = Some(span);
        }
        let view = ui.available_rect_before_wrap();
        let page =
            Cells::new(ui, &typed_in, &Rows::default(), decorations, view, self.scroll).page();
        let has_focus = keep_focus(ui, id, has_keys);
        let mut has_moved = false;
        for event in ui.input(|input| input.events.clone()).iter().filter(|_| has_focus) {
            has_moved |= keys::apply(ui.ctx(), buffer, event, page);
        }

        let code = Arc::clone(buffer.code());
        // What the pane lays over the text is by the bytes that it had.
        let faults = if Arc::ptr_eq(&code, &typed_in) { faults } else { &[] };
        let shown = self.reveal.as_ref().map(|span| span.start);
        if let Some(offset) = shown.or(has_moved.then(|| buffer.head())) {
            self.navigator.folding.show(code.line_of(offset));
            self.navigator.notice = None;
        }
        let rows = self.navigator.rows(ui, workers, (&code, decorations), view, &mut self.scroll);
        let mut cells = Cells::new(ui, &code, &rows, decorations, view, self.scroll);
        if let Some(span) = self.reveal.take() {
            self.scroll = cells.scroll_showing(&span);
        } else if has_moved {
            let caret = cells.caret(buffer.head()).expand2(MARGIN * cells.size);
            let view = view.with_min_x(view.left() + cells.gutter);
            self.scroll += (caret.max - view.max).max(Vec2::ZERO);
            self.scroll -= (view.min - caret.min).max(Vec2::ZERO);
        }
        let size = cells.content_size(decorations.spare_columns + MARGIN.x as usize);
        let limit = (size - view.size() + Vec2::splat(12.0)).max(Vec2::ZERO);
        let area = ScrollArea::both().id_salt("code").auto_shrink(false);
        let area = area.scroll_offset(self.scroll.clamp(Vec2::ZERO, limit));
        let output = area.show_viewport(ui, |ui, viewport| {
            cells.scroll = viewport.min.to_vec2();
            cells.view = viewport.translate(ui.max_rect().min.to_vec2());
            ui.set_min_size(size);
            describe_rows(ui, &cells);
            let response = ui.interact(cells.view, id, Sense::click_and_drag());
            describe(&response, Role::TextInput, "Editor");
            let point = response.interact_pointer_pos();
            let fold = point.and_then(|point| self.navigator.fold_under(&cells, point));
            let picked = fold.is_none().then(|| pointer(ui, &cells, &response, buffer)).flatten();
            match fold.filter(|_| response.clicked()) {
                Some(fold) => self.navigator.folding.toggle(fold),
                None if response.clicked() => {
                    (moved, self.navigator.notice) = (Some(Move::Click), None)
                }
                None => {}
            }
            self.paint(ui, &cells, buffer, (decorations, faults), has_focus);
            response.context_menu(|ui| {
                self.navigator.menu(ui);
                menu(ui, buffer);
            });
            respond(&cells, decorations, response.on_hover_cursor(CursorIcon::Text), picked)
        });
        self.scroll = output.state.clamped_offset();
        self.highlighter.update(workers, &code, cells.visible_lines());
        if has_moved || !Arc::ptr_eq(buffer.code(), &code) || !self.navigator.folding.is_current() {
            ui.ctx().request_repaint();
        }
        let moved = moved.or(has_moved.then_some(Move::Step));
        let moved = moved.map(|how| (how, buffer.code().position(buffer.head())));
        CodeResponse { moved, asked: self.navigator.asked.take(), ..output.inner }
    }

    fn paint(
        &self,
        ui: &Ui,
        cells: &Cells,
        buffer: &Buffer,
        (decorations, faults): (&Decorations, &[(Range<usize>, &Mark)]),
        has_focus: bool,
    ) {
        let overlay = Overlay {
            caret: Some(buffer.head()),
            chosen: buffer.chosen(),
            matches: self.find.matches(),
            current_match: self.find.current(),
            hovered: None,
            navigator: &self.navigator,
        };
        paint(ui, cells, decorations, &overlay);
        let (palette, lines) = (Palette::of(ui), cells.visible_lines());
        let area = cells.view.with_min_x(cells.view.left() + cells.gutter - 2.0);
        let painter = ui.painter().with_clip_rect(area);
        for (span, mark) in faults.iter().filter(|(_, mark)| lines.contains(&mark.line)) {
            let rect = cells.rect(&cells.row_at(span.start), span);
            let steps = (rect.width().clamp(cells.size.x, 4096.0) / 2.0) as usize;
            let point =
                |step| rect.left_bottom() + vec2(2.0 * step as f32, (step % 2) as f32 * -2.0);
            let stroke = Stroke::new(1.0, mark.icon.color(palette));
            painter.add(Shape::line((0..=steps).map(point).collect(), stroke));
        }
        for line in lines {
            let Some(mark) = decorations.marks_on(line).first() else { continue };
            let end = cells.code.span(line).end;
            let left = (cells.caret(end).right() + 3.0 * cells.size.x).max(area.left());
            let room = cells.band(&cells.row_at(end)).with_min_x(left).shrink2(vec2(8.0, 0.0));
            if room.width() > 80.0 {
                let color = mark.icon.color(palette).gamma_multiply(0.85);
                paint_elided(ui, room, &mark.text, FontId::proportional(12.0), color);
            }
        }
        if has_focus {
            let caret = cells.caret(buffer.head());
            painter.vline(caret.left(), caret.y_range(), Stroke::new(1.5, palette.strong));
            let ime = IMEOutput {
                purpose: IMEPurpose::Normal,
                rect: caret,
                cursor_rect: caret,
                should_interrupt_composition: false,
            };
            ui.output_mut(|output| output.ime = Some(ime));
        }
    }
}

/// The editor of the active pane has the keys, unless a field or a button has taken them.
fn keep_focus(ui: &Ui, id: Id, has_keys: bool) -> bool {
    let filter =
        EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
    let (had, has) = ui.memory_mut(|memory| {
        let had = memory.has_focus(id);
        match has_keys {
            true if memory.focused().is_none() => memory.request_focus(id),
            true => memory.set_focus_lock_filter(id, filter),
            false => memory.surrender_focus(id),
        }
        (had, memory.has_focus(id))
    });
    if had != has {
        ui.ctx().request_repaint();
    }
    // The key that ended a dialog or a search is not for the text.
    has && (had || !ui.input(|input| input.key_pressed(Key::Enter)))
}

/// Gives what was picked.
fn pointer(
    ui: &Ui,
    cells: &Cells,
    response: &Response,
    buffer: &mut Buffer,
) -> Option<Range<usize>> {
    let pointer = response.interact_pointer_pos()?;
    let offset = |point: Pos2| match cells.row_under(point) {
        Some(_) => cells.offset_under(point + vec2(cells.size.x / 2.0, 0.0)),
        None => cells.code.as_str().len(),
    };
    let (is_pressed, modifiers) = ui.input(|it| (it.pointer.primary_pressed(), it.modifiers));
    let head = offset(pointer);
    if response.triple_clicked() {
        buffer.select_line(head);
    } else if response.double_clicked() {
        buffer.select_word(head);
    } else if is_pressed {
        let start = offset(ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer));
        buffer.select(if modifiers.shift { buffer.anchor() } else { start }, head);
        response.request_focus();
    } else if response.secondary_clicked() && !buffer.chosen().contains(&head) {
        buffer.select(head, head);
    } else if response.dragged_by(PointerButton::Primary) {
        buffer.select(buffer.anchor(), head);
        if !cells.view.contains(pointer) {
            ui.scroll_with_delta((cells.view.clamp(pointer) - pointer) * 0.3);
        }
    }
    (response.clicked() && modifiers.command).then_some(head..head)
}

fn menu(ui: &mut Ui, buffer: &mut Buffer) {
    let mut item = |is_enabled, text: &str| ui.add_enabled(is_enabled, Button::new(text)).clicked();
    if item(buffer.can_undo(), "Undo") {
        buffer.undo();
    }
    if item(buffer.can_redo(), "Redo") {
        buffer.redo();
    }
    let copied = [
        item(!buffer.chosen().is_empty(), "Copy").then(|| buffer.chosen()),
        item(true, "Copy all").then(|| 0..buffer.text().len()),
    ];
    for range in copied.into_iter().flatten() {
        ui.ctx().copy_text(buffer.text()[range].to_owned());
    }
}
