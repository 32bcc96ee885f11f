//! Paints the visible part of a code view on a grid of character cells.

use std::ops::Range;

use eframe::egui::{Color32, Pos2, Rect, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::cell_text::CellText;
use super::highlight::{Kind, Token};
use super::text;
use super::{CodeText, Decorations, Language};
use crate::app::look::{Icon, Palette, cell_width};

const ROW_HEIGHT: f32 = 18.0;
const MARK_WIDTH: f32 = 20.0;

/// Where lines and columns fall on the screen.
pub struct Cells<'a> {
    pub code: &'a CodeText,
    pub size: Vec2,
    pub gutter: f32,
    /// The visible area, gutter included.
    pub view: Rect,
    pub scroll: Vec2,
}

impl<'a> Cells<'a> {
    pub fn new(ui: &Ui, code: &'a CodeText, view: Rect, scroll: Vec2) -> Self {
        let size = vec2(cell_width(ui.ctx()), ROW_HEIGHT);
        let digits = match code.language() {
            Language::Outline => 0.0,
            _ => code.highest_number().max(100).ilog10() as f32 + 2.0,
        };
        Self { code, size, gutter: (MARK_WIDTH + digits * size.x + 4.0).round(), view, scroll }
    }

    pub fn content_size(&self) -> Vec2 {
        let cells = vec2(self.code.widest() as f32 + 3.0, self.code.line_count() as f32 + 1.0);
        cells * self.size + vec2(self.gutter, 0.0)
    }

    fn origin(&self) -> Pos2 {
        self.view.min + vec2(self.gutter, 3.0) - self.scroll
    }

    fn corner(&self, line: usize, column: usize) -> Pos2 {
        self.origin() + vec2(column as f32, line as f32) * self.size
    }

    /// The line and the fractional column under a point.
    pub fn locate(&self, point: Pos2) -> (usize, f32) {
        let cell = (point - self.origin()) / self.size;
        (cell.y as usize, cell.x)
    }

    pub fn visible_lines(&self) -> Range<usize> {
        let end = self.code.line_count().min(self.locate(self.view.max).0 + 1);
        self.locate(self.view.min).0.min(end)..end
    }

    /// How many lines a page key moves by.
    pub fn page(&self) -> isize {
        ((self.view.height() / self.size.y) as isize - 1).max(1)
    }

    pub fn top_line(scroll: Vec2) -> usize {
        (scroll.y / ROW_HEIGHT).round() as usize
    }

    pub fn scroll_to_line(line: usize) -> Vec2 {
        vec2(0.0, line as f32 * ROW_HEIGHT)
    }

    /// As it is, if the start of `span` is well in sight.
    pub fn scroll_showing(&self, span: &Range<usize>) -> Vec2 {
        let (rect, mut scroll) = (self.rect(self.code.line_of(span.start), span), self.scroll);
        let view = self.view.with_min_x(self.view.left() + self.gutter);
        if rect.top() < view.top() || rect.bottom() > view.bottom() - 2.0 * self.size.y {
            scroll.y += rect.top() - view.top() - view.height() / 3.0;
        }
        let wanted_right = rect.right().min(rect.left() + view.width() / 3.0);
        if rect.left() < view.left() || wanted_right > view.right() {
            let fits_unscrolled = wanted_right + scroll.x <= view.right();
            let centered = scroll.x + rect.left() - view.left() - view.width() / 3.0;
            scroll.x = if fits_unscrolled { 0.0 } else { centered };
        }
        scroll
    }

    pub fn row(&self, line: usize) -> Rect {
        let top = self.corner(line, 0).y;
        Rect::from_x_y_ranges(self.view.x_range(), top..=top + self.size.y)
    }

    /// The part of `span` that lies on a line.
    pub fn rect(&self, line: usize, span: &Range<usize>) -> Rect {
        let [start, end] = [span.start, span.end].map(|offset| self.code.column(line, offset));
        Rect::from_min_max(self.corner(line, start), self.corner(line + 1, end))
    }
}

/// What the view itself lays over the text.
pub struct Overlay<'a> {
    pub cursor_line: Option<usize>,
    pub chosen: Range<usize>,
    pub matches: &'a [Range<usize>],
    pub current_match: Option<Range<usize>>,
    pub hovered: Option<Range<usize>>,
}

/// Those of some sorted, disjoint spans that touch `line`.
fn touching<'a>(spans: &'a [Range<usize>], line: &Range<usize>) -> &'a [Range<usize>] {
    let rest = &spans[spans.partition_point(|span| span.end <= line.start)..];
    &rest[..rest.partition_point(|span| span.start <= line.end)]
}

pub fn paint(ui: &Ui, cells: &Cells, decorations: &Decorations, overlay: &Overlay) {
    for line in cells.visible_lines() {
        paint_gutter(ui, cells, line, decorations, overlay);
        paint_change(ui, cells, line);
        paint_background(ui, cells, line, decorations, overlay);
    }
    if cells.code.language() != Language::Outline {
        paint_numbers(ui, cells, decorations);
    }
    paint_text(ui, cells);
    paint_overview(ui, cells, decorations, overlay);
}

fn text_area(cells: &Cells) -> Rect {
    cells.view.with_min_x(cells.view.left() + cells.gutter - 2.0)
}

fn paint_gutter(ui: &Ui, cells: &Cells, line: usize, decorations: &Decorations, overlay: &Overlay) {
    let (palette, painter, row) = (Palette::of(ui), ui.painter(), cells.row(line));
    if overlay.cursor_line == Some(line) || decorations.headings.binary_search(&line).is_ok() {
        painter.rect_filled(row, 0.0, palette.panel);
    }
    if is_linked(cells, line, decorations) {
        painter.rect_filled(row.with_max_x(row.left() + 3.0), 0.0, palette.accent);
    }
    if let Some(mark) = decorations.marks_on(line).first() {
        let center = row.left_center() + vec2(5.0 + Icon::SIZE / 2.0, 0.0);
        mark.icon.paint(painter, center, mark.icon.color(palette));
    }
}

fn is_linked(cells: &Cells, line: usize, decorations: &Decorations) -> bool {
    !touching(decorations.linked, &cells.code.span(line)).is_empty()
}

fn paint_numbers(ui: &Ui, cells: &Cells, decorations: &Decorations) {
    let (palette, lines) = (Palette::of(ui), cells.visible_lines());
    let room = lines.len() * (cells.gutter / cells.size.x) as usize;
    let (mut text, mut buffer) =
        (CellText::new(ui.painter().clone(), cells.size.x, room), itoa::Buffer::new());
    for line in lines {
        let Some(number) = cells.code.number(line) else { continue };
        let color = match is_linked(cells, line, decorations) {
            true => palette.strong,
            false => palette.weak.gamma_multiply(0.7),
        };
        let digits = buffer.format(number);
        let indent = cells.gutter - 3.0 - (digits.len() + 1) as f32 * cells.size.x;
        let start = cells.row(line).left_center() + vec2(indent, 0.0);
        text.write(start, digits.chars().map(|digit| (digit, color)));
    }
    text.paint();
}

fn paint_change(ui: &Ui, cells: &Cells, line: usize) {
    let (palette, code) = (Palette::of(ui), cells.code);
    let Some(changes) = code.changes().filter(|_| code.number(line).is_some()) else { return };
    let color = match code.line(line).chars().next() {
        Some('-') => palette.error,
        Some('+') => palette.good,
        _ => return,
    };
    let painter = ui.painter().with_clip_rect(text_area(cells));
    painter.rect_filled(cells.row(line), 0.0, color.gamma_multiply(0.11));
    for word in touching(&changes.words, &code.span(line)) {
        painter.rect_filled(cells.rect(line, word), 2.0, color.gamma_multiply(0.2));
    }
}

fn paint_background(
    ui: &Ui,
    cells: &Cells,
    line: usize,
    decorations: &Decorations,
    overlay: &Overlay,
) {
    let (palette, painter) = (Palette::of(ui), ui.painter().with_clip_rect(text_area(cells)));
    let (span, content) = (cells.code.span(line), cells.code.content(line));
    let indent = if cells.code.language() == Language::Outline { 2 } else { 4 };
    for column in (0..cells.code.column(line, content.start)).step_by(indent) {
        if !matches!(cells.code.language(), Language::Llvm | Language::Spirv)
            && cells.code.changes().is_none()
        {
            let x = cells.corner(line, column).x + 1.0;
            painter.vline(x, cells.row(line).y_range(), Stroke::new(1.0, palette.raised));
        }
    }
    let rect = |span: &Range<usize>| cells.rect(line, &(span.start.max(content.start)..span.end));
    for linked in touching(decorations.linked, &span) {
        painter.rect_filled(rect(linked).expand2(vec2(2.0, 0.0)), 2.0, palette.linked);
    }
    for found in touching(overlay.matches, &span) {
        let is_current = overlay.current_match.as_ref() == Some(found);
        let stroke = if is_current { Stroke::new(1.5, palette.warning) } else { Stroke::NONE };
        painter.rect(cells.rect(line, found), 2.0, palette.found, stroke, StrokeKind::Outside);
    }
    for chosen in touching(std::slice::from_ref(&overlay.chosen), &span) {
        painter.rect_filled(cells.rect(line, chosen), 0.0, palette.accent.gamma_multiply(0.25));
    }
    for hovered in touching(overlay.hovered.as_slice(), &span) {
        let rect = rect(hovered);
        painter.hline(rect.x_range(), rect.bottom() - 1.0, Stroke::new(1.0, palette.accent));
    }
}

/// The visible columns only, since a constant table can fill a line with megabytes.
fn paint_text(ui: &Ui, cells: &Cells) {
    let (palette, code, area) = (Palette::of(ui), cells.code, text_area(cells));
    let [first, last] = [area.min, area.max].map(|corner| cells.locate(corner).1 as usize);
    // A glyph can reach a little past its cell.
    let (first, last) = (first.saturating_sub(1), last + 1);
    let room = cells.visible_lines().len() * (last + 1).saturating_sub(first);
    let mut text = CellText::new(ui.painter().with_clip_rect(area), cells.size.x, room);
    let heading = [Token { end: usize::MAX, kind: Kind::Comment }];
    for line in cells.visible_lines() {
        let tokens =
            code.number(line).map_or(&heading[..], |_| code.shown_tokens(line).unwrap_or_default());
        let mut tokens = tokens.iter().peekable();
        let characters = text::cells(code.line(line)).take(last + 1).skip(first);
        let colored = characters.map(|(at, character)| {
            while tokens.next_if(|token| token.end <= at).is_some() {}
            (character, color(tokens.peek().map_or(Kind::Plain, |token| token.kind), palette))
        });
        text.write(cells.corner(line, first) + vec2(0.0, cells.size.y / 2.0), colored);
    }
    text.paint();
}

fn color(kind: Kind, palette: &Palette) -> Color32 {
    match kind {
        Kind::Plain => palette.text,
        Kind::Comment => palette.weak,
        Kind::Keyword => palette.keyword,
        Kind::Type => palette.type_name,
        Kind::Function => palette.function,
        Kind::Literal => palette.number,
        Kind::Value => palette.value,
    }
}

/// Ticks along the right edge show where the marks, links and matches out of view are.
fn paint_overview(ui: &Ui, cells: &Cells, decorations: &Decorations, overlay: &Overlay) {
    const MAX_TICKS: usize = 200;
    let (palette, view, height) = (Palette::of(ui), cells.view, cells.content_size().y);
    if height <= view.height() {
        return;
    }
    for mark in decorations.marks.iter().step_by(decorations.marks.len() / MAX_TICKS + 1) {
        let corner = pos2(
            view.right() - 11.0,
            view.top() + mark.line as f32 * cells.size.y / height * view.height(),
        );
        ui.painter().rect_filled(
            Rect::from_min_size(corner, vec2(4.0, 2.0)),
            0.0,
            mark.icon.color(palette),
        );
    }
    for (spans, color) in [(overlay.matches, palette.warning), (decorations.linked, palette.accent)]
    {
        for span in spans.iter().step_by(spans.len() / MAX_TICKS + 1) {
            let share = cells.code.line_of(span.start) as f32 * cells.size.y / height;
            let corner = pos2(view.right() - 6.0, view.top() + share * view.height());
            ui.painter().rect_filled(Rect::from_min_size(corner, vec2(5.0, 2.0)), 0.0, color);
        }
    }
}
