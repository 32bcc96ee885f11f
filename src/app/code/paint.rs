//! Paints the visible part of a code view on a grid of character cells.

use std::ops::Range;

use eframe::egui::{
    Color32, FontId, Pos2, Rect, Role, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, pos2, vec2,
};

use super::cell_text::CellText;
use super::highlight::{Kind, Token};
use super::navigator::Navigator;
use super::rows::{Row, Rows};
use super::text;
use super::{CodeText, Decorations, Language};
use crate::app::look::{Icon, Palette, cell_width, describe};

const ROW_HEIGHT: f32 = 18.0;
const MARK_WIDTH: f32 = 20.0;
/// Between the line numbers and the text.
const ARROW_WIDTH: f32 = 13.0;
/// How much is left of the text outside a slice.
const DIMMED: f32 = 0.3;

/// Where lines and columns fall on the screen.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub code: &'a CodeText,
    pub rows: &'a Rows,
    pub size: Vec2,
    pub gutter: f32,
    /// The visible area, gutter included.
    pub view: Rect,
    pub scroll: Vec2,
}

impl<'a> Cells<'a> {
    pub fn new(
        ui: &Ui,
        code: &'a CodeText,
        rows: &'a Rows,
        decorations: &Decorations,
        view: Rect,
        scroll: Vec2,
    ) -> Self {
        let size = vec2(cell_width(ui.ctx()), ROW_HEIGHT);
        let digits = match code.language() {
            Language::Outline => 0.0,
            _ => code.highest_number().max(100).ilog10() as f32 + 1.0,
        };
        let gutter = MARK_WIDTH + decorations.spare_margin + digits * size.x + ARROW_WIDTH;
        Self { code, rows, size, gutter: gutter.round(), view, scroll }
    }

    /// How many fit between the gutter and the scroll bar.
    pub fn columns(&self) -> usize {
        (((self.view.width() - self.gutter - 12.0) / self.size.x) as usize).max(16)
    }

    /// With `spare` columns after the longest line, unless lines wrap.
    pub fn content_size(&self, spare: usize) -> Vec2 {
        let columns = if self.rows.is_wrapped { 0 } else { self.code.widest() + 3 + spare };
        let cells = vec2(columns as f32, self.rows.count(self.code) as f32 + 1.0);
        cells * self.size + vec2(self.gutter, 0.0)
    }

    fn origin(&self) -> Pos2 {
        self.view.min + vec2(self.gutter, 3.0) - self.scroll
    }

    fn corner(&self, row: usize, column: usize) -> Pos2 {
        self.origin() + vec2(column as f32, row as f32) * self.size
    }

    /// The row and the column under a point.
    fn locate(&self, point: Pos2) -> (usize, usize) {
        let cell = (point - self.origin()) / self.size;
        (cell.y as usize, cell.x as usize)
    }

    pub fn row_under(&self, point: Pos2) -> Option<Row> {
        let (index, _) = self.locate(point);
        Some(self.rows.get(self.code, index)).filter(|row| row.index == index)
    }

    /// The byte under a point, or the nearest.
    pub fn offset_under(&self, point: Pos2) -> usize {
        let (index, column) = self.locate(point);
        let Row { span, indent, .. } = self.rows.get(self.code, index);
        let cell =
            text::cells(&self.code.as_str()[span.clone()]).nth(column.saturating_sub(indent));
        cell.map_or(span.end, |(at, _)| span.start + at)
    }

    pub fn row_at(&self, offset: usize) -> Row {
        self.rows.at(self.code, offset)
    }

    pub fn visible_rows(&self) -> impl Iterator<Item = Row> {
        let end = self.rows.count(self.code).min(self.locate(self.view.max).0 + 1);
        (self.locate(self.view.min).0..end).map(|index| self.rows.get(self.code, index))
    }

    pub fn visible_lines(&self) -> Vec<usize> {
        let mut lines: Vec<_> = self.visible_rows().map(|row| row.line).collect();
        lines.dedup();
        lines
    }

    /// How many rows a page key moves by.
    pub fn page(&self) -> isize {
        ((self.view.height() / self.size.y) as isize - 1).max(1)
    }

    pub fn top_row(scroll: Vec2) -> usize {
        (scroll.y / ROW_HEIGHT).round() as usize
    }

    pub fn scroll_to_row(row: usize) -> Vec2 {
        vec2(0.0, row as f32 * ROW_HEIGHT)
    }

    /// As it is, if the start of `span` is well in sight.
    pub fn scroll_showing(&self, span: &Range<usize>) -> Vec2 {
        let (rect, mut scroll) = (self.rect(&self.row_at(span.start), span), self.scroll);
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

    /// A row from one edge of the view to the other.
    pub fn band(&self, row: &Row) -> Rect {
        let top = self.corner(row.index, 0).y;
        Rect::from_x_y_ranges(self.view.x_range(), top..=top + self.size.y)
    }

    /// The band of a line's first row.
    pub fn row(&self, line: usize) -> Rect {
        self.band(&self.row_at(self.code.span(line).start))
    }

    /// The part of `span` that lies on a row.
    pub fn rect(&self, row: &Row, span: &Range<usize>) -> Rect {
        let text = self.code.as_str();
        let [start, end] = [span.start, span.end].map(|offset| {
            let end = text.floor_char_boundary(offset.clamp(row.span.start, row.span.end));
            row.indent + text::width(&text[row.span.start..end])
        });
        Rect::from_min_max(self.corner(row.index, start), self.corner(row.index + 1, end))
    }

    /// The empty place before a byte.
    pub fn caret(&self, offset: usize) -> Rect {
        self.rect(&self.row_at(offset), &(offset..offset))
    }

    /// The place of the arrow that folds from a line.
    pub fn arrow(&self, line: usize) -> Rect {
        let right = self.view.left() + self.gutter;
        self.row(line).with_min_x(right - ARROW_WIDTH).with_max_x(right - 1.0)
    }

    /// The place of the dots after a folded line.
    pub fn dots(&self, line: usize) -> Rect {
        let end = self.caret(self.code.span(line).end).translate(vec2(6.0, 0.0));
        end.with_max_x(end.left() + 20.0).shrink2(vec2(0.0, 3.0))
    }
}

/// What the view itself lays over the text.
pub struct Overlay<'a> {
    pub caret: Option<usize>,
    pub chosen: Range<usize>,
    pub matches: &'a [Range<usize>],
    pub current_match: Option<Range<usize>>,
    pub hovered: Option<Range<usize>>,
    pub navigator: &'a Navigator,
}

/// Those of some sorted, disjoint spans that touch `line`.
fn touching<'a>(spans: &'a [Range<usize>], line: &Range<usize>) -> &'a [Range<usize>] {
    let rest = &spans[spans.partition_point(|span| span.end <= line.start)..];
    &rest[..rest.partition_point(|span| span.start <= line.end)]
}

/// Those with a byte on the row, and not only beside it.
fn within<'a>(spans: &'a [Range<usize>], row: &Row) -> &'a [Range<usize>] {
    touching(spans, &(row.span.start..row.span.end.saturating_sub(1)))
}

pub fn paint(ui: &Ui, cells: &Cells, decorations: &Decorations, overlay: &Overlay) {
    let uses = overlay.navigator.marked(cells.code, overlay.caret);
    for row in cells.visible_rows() {
        paint_gutter(ui, cells, &row, decorations, overlay);
        paint_change(ui, cells, &row);
        paint_background(ui, cells, &row, decorations, overlay);
        paint_uses(ui, cells, &row, uses);
    }
    if cells.code.language() != Language::Outline {
        paint_numbers(ui, cells, decorations);
    }
    paint_text(ui, cells, decorations);
    paint_folds(ui, cells, overlay.navigator);
    paint_overview(ui, cells, decorations, (overlay.matches, uses));
    if let Some(notice) = &overlay.navigator.notice {
        paint_notice(ui, cells, notice, overlay.caret);
    }
}

fn text_area(cells: &Cells) -> Rect {
    cells.view.with_min_x(cells.view.left() + cells.gutter - 2.0)
}

fn paint_gutter(ui: &Ui, cells: &Cells, row: &Row, decorations: &Decorations, overlay: &Overlay) {
    let (palette, painter, line) = (Palette::of(ui), ui.painter(), row.line);
    let (is_first, row) = (row.span.start == cells.code.span(line).start, cells.band(row));
    if overlay.caret.is_some_and(|caret| cells.code.line_of(caret) == line)
        || decorations.headings.binary_search(&line).is_ok()
    {
        painter.rect_filled(row, 0.0, palette.panel);
    }
    if is_linked(cells, line, decorations) {
        painter.rect_filled(row.with_max_x(row.left() + 3.0), 0.0, palette.accent);
    }
    if let Some(mark) = decorations.marks_on(line).first().filter(|_| is_first) {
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
        let indent = cells.gutter - ARROW_WIDTH - digits.len() as f32 * cells.size.x;
        let start = cells.row(line).left_center() + vec2(indent, 0.0);
        text.write(start, digits.chars().map(|digit| (digit, color)));
    }
    text.paint();
}

fn paint_change(ui: &Ui, cells: &Cells, row: &Row) {
    let (palette, code, line) = (Palette::of(ui), cells.code, row.line);
    let Some(changes) = code.changes().filter(|_| code.number(line).is_some()) else { return };
    let color = match code.line(line).chars().next() {
        Some('-') => palette.error,
        Some('+') => palette.good,
        _ => return,
    };
    let painter = ui.painter().with_clip_rect(text_area(cells));
    painter.rect_filled(cells.band(row), 0.0, color.gamma_multiply(0.11));
    for word in touching(&changes.words, &row.span) {
        painter.rect_filled(cells.rect(row, word), 2.0, color.gamma_multiply(0.2));
    }
}

fn paint_background(
    ui: &Ui,
    cells: &Cells,
    row: &Row,
    decorations: &Decorations,
    overlay: &Overlay,
) {
    let (palette, painter) = (Palette::of(ui), ui.painter().with_clip_rect(text_area(cells)));
    let (line, span, content) = (row.line, row.span.clone(), cells.code.content(row.line));
    let deepest = if row.indent == 0 { usize::MAX } else { row.indent };
    let indent = if cells.code.language() == Language::Outline { 2 } else { 4 };
    for column in (0..cells.code.column(line, content.start).min(deepest)).step_by(indent) {
        if !matches!(cells.code.language(), Language::Llvm | Language::Spirv)
            && cells.code.changes().is_none()
        {
            let x = cells.corner(row.index, column).x + 1.0;
            painter.vline(x, cells.band(row).y_range(), Stroke::new(1.0, palette.raised));
        }
    }
    let rect = |span: &Range<usize>| cells.rect(row, &(span.start.max(content.start)..span.end));
    for linked in within(decorations.linked, row) {
        painter.rect_filled(rect(linked).expand2(vec2(2.0, 0.0)), 2.0, palette.linked);
    }
    for found in within(overlay.matches, row) {
        let is_current = overlay.current_match.as_ref() == Some(found);
        let stroke = if is_current { Stroke::new(1.5, palette.warning) } else { Stroke::NONE };
        painter.rect(cells.rect(row, found), 2.0, palette.found, stroke, StrokeKind::Outside);
    }
    for chosen in touching(std::slice::from_ref(&overlay.chosen), &span) {
        painter.rect_filled(cells.rect(row, chosen), 0.0, palette.accent.gamma_multiply(0.25));
    }
    for hovered in touching(overlay.hovered.as_slice(), &span) {
        let rect = rect(hovered);
        painter.hline(rect.x_range(), rect.bottom() - 1.0, Stroke::new(1.0, palette.accent));
    }
}

fn paint_uses(ui: &Ui, cells: &Cells, row: &Row, uses: &[Range<usize>]) {
    let painter = ui.painter().with_clip_rect(text_area(cells));
    let (color, right) = (Palette::of(ui).weak, cells.view.right());
    let rects = within(uses, row).iter().map(|span| cells.rect(row, span).expand2(vec2(1.0, -1.0)));
    for rect in rects.take_while(|rect| rect.left() < right) {
        let stroke = Stroke::new(1.0, color.gamma_multiply(0.8));
        painter.rect(rect, 2.0, color.gamma_multiply(0.12), stroke, StrokeKind::Inside);
    }
}

/// The visible columns only, since a constant table can fill a line with megabytes.
fn paint_text(ui: &Ui, cells: &Cells, decorations: &Decorations) {
    let (palette, code, area) = (Palette::of(ui), cells.code, text_area(cells));
    let [first, last] = [area.min, area.max].map(|corner| cells.locate(corner).1);
    // A glyph can reach a little past its cell.
    let (first, last) = (first.saturating_sub(1), last + 1);
    let room = (cells.page() as usize + 3) * (last + 1).saturating_sub(first);
    let mut text = CellText::new(ui.painter().with_clip_rect(area), cells.size.x, room);
    let heading = [Token { end: usize::MAX, kind: Kind::Comment }];
    for row in cells.visible_rows() {
        let (line, start) = (row.line, code.span(row.line).start);
        let tokens =
            code.number(line).map_or(&heading[..], |_| code.shown_tokens(line).unwrap_or_default());
        let mut tokens = tokens.iter().peekable();
        let mut lit = decorations.lit.map(|lit| within(lit, &row).iter().peekable());
        let characters = text::cells(&code.as_str()[row.span.clone()]).take(last + 1).skip(first);
        let colored = characters.map(|(at, character)| {
            let at = row.span.start + at;
            while tokens.next_if(|token| token.end <= at - start).is_some() {}
            let color = color(tokens.peek().map_or(Kind::Plain, |token| token.kind), palette);
            let is_lit = lit.as_mut().is_none_or(|lit| {
                while lit.next_if(|span| span.end <= at).is_some() {}
                lit.peek().is_some_and(|span| span.start <= at)
            });
            (character, if is_lit { color } else { color.gamma_multiply(DIMMED) })
        });
        let left = cells.corner(row.index, row.indent + first);
        text.write(left + vec2(0.0, cells.size.y / 2.0), colored);
    }
    text.paint();
}

/// An open fold shows its arrow only while the pointer is on the gutter.
fn paint_folds(ui: &Ui, cells: &Cells, navigator: &Navigator) {
    let (palette, symbols) = (Palette::of(ui), cells.code.known_symbols());
    let is_pointed_at = ui.rect_contains_pointer(cells.view.with_max_x(text_area(cells).left()));
    for line in cells.visible_lines() {
        let arrow = |corners: [Vec2; 3], color| {
            let points = corners.map(|corner| cells.arrow(line).center() + corner);
            ui.painter().add(Shape::line(points.into(), Stroke::new(1.3, color)));
        };
        if navigator.folding.is_folded(line) {
            arrow([vec2(-1.5, -3.5), vec2(2.0, 0.0), vec2(-1.5, 3.5)], palette.accent);
            let (painter, dots) = (ui.painter().with_clip_rect(text_area(cells)), cells.dots(line));
            painter.rect_filled(dots, 3.0, palette.raised);
            Icon::Pending.paint(&painter, dots.center(), palette.text);
        } else if is_pointed_at && symbols.is_some_and(|it| it.fold_at(line).is_some()) {
            arrow([vec2(-3.5, -1.5), vec2(0.0, 2.0), vec2(3.5, -1.5)], palette.weak);
        }
    }
}

/// Under the caret, as far as the view allows.
fn paint_notice(ui: &Ui, cells: &Cells, notice: &str, caret: Option<usize>) {
    let (palette, painter) = (Palette::of(ui), ui.painter());
    let galley =
        painter.layout_no_wrap(notice.to_owned(), FontId::proportional(12.0), palette.strong);
    let (size, area) = (galley.size(), text_area(cells).shrink(8.0));
    let wanted = caret.map_or(area.min, |caret| cells.caret(caret).left_bottom() + vec2(0.0, 6.0));
    let rect = Rect::from_min_size(wanted.min(area.max - size).max(area.min), size);
    let stroke = Stroke::new(1.0, palette.accent);
    painter.rect(rect.expand2(vec2(6.0, 3.0)), 4.0, palette.raised, stroke, StrokeKind::Inside);
    painter.galley(rect.min, galley, palette.strong);
    describe(&ui.interact(rect, ui.scope_id().with("notice"), Sense::hover()), Role::Label, notice);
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

/// Ticks along the right edge show where the marks, links, matches and uses out of view are.
fn paint_overview(
    ui: &Ui,
    cells: &Cells,
    decorations: &Decorations,
    (matches, uses): (&[Range<usize>], &[Range<usize>]),
) {
    const MAX_TICKS: usize = 200;
    let (palette, view, height) = (Palette::of(ui), cells.view, cells.content_size(0).y);
    if height <= view.height() {
        return;
    }
    let tick = |offset: usize, (inset, width): (f32, f32), color: Color32| {
        let share = cells.row_at(offset).index as f32 * cells.size.y / height;
        let corner = pos2(view.right() - inset, view.top() + share * view.height());
        ui.painter().rect_filled(Rect::from_min_size(corner, vec2(width, 2.0)), 0.0, color);
    };
    for mark in decorations.marks.iter().step_by(decorations.marks.len() / MAX_TICKS + 1) {
        tick(cells.code.span(mark.line).start, (11.0, 4.0), mark.icon.color(palette));
    }
    for (spans, color) in [
        (decorations.lit.unwrap_or_default(), palette.good),
        (uses, palette.weak),
        (matches, palette.warning),
        (decorations.linked, palette.accent),
    ] {
        for span in spans.iter().step_by(spans.len() / MAX_TICKS + 1) {
            tick(span.start, (6.0, 5.0), color);
        }
    }
}
