//! Paints the visible part of a code view on a grid of character cells.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Align2, Color32, Galley, Pos2, Rect, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::highlight::{Kind, Token};
use super::{CodeText, Decorations, Language};
use crate::app::look::{Icon, Palette, code_font};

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
        let sample = ui.painter().layout_no_wrap("0".repeat(100), code_font(), Color32::WHITE);
        let size = vec2(sample.size().x / 100.0, ROW_HEIGHT);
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
        paint_text(ui, cells, line);
    }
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
    let is_linked = !touching(decorations.linked, &cells.code.span(line)).is_empty();
    if is_linked {
        painter.rect_filled(row.with_max_x(row.left() + 3.0), 0.0, palette.accent);
    }
    if let Some(mark) = decorations.marks_on(line).first() {
        let center = row.left_center() + vec2(5.0 + Icon::SIZE / 2.0, 0.0);
        mark.icon.paint(painter, center, mark.icon.color(palette));
    }
    if let Some(number) =
        cells.code.number(line).filter(|_| cells.code.language() != Language::Outline)
    {
        let color = if is_linked { palette.strong } else { palette.weak.gamma_multiply(0.7) };
        let right = row.left_center() + vec2(cells.gutter - cells.size.x - 3.0, 0.0);
        painter.text(right, Align2::RIGHT_CENTER, number, code_font(), color);
    }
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
    for column in (0..content.start - span.start).step_by(indent) {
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

/// Lays out the visible columns only, since a constant table can fill a line with megabytes.
fn paint_text(ui: &Ui, cells: &Cells, line: usize) {
    let (palette, code) = (Palette::of(ui), cells.code);
    // Whole steps, so that egui's layout cache serves most frames of a sideways scroll.
    let first = (cells.scroll.x / cells.size.x) as usize / 32 * 32;
    let last = first + (cells.view.width() / cells.size.x) as usize + 34;
    let [start, end] = [first, last].map(|at| code.offset(line, at) - code.span(line).start);
    let text = &code.line(line)[start..end];
    if text.is_empty() {
        return;
    }
    let painter = ui.painter().with_clip_rect(text_area(cells));
    let shown = text.replace(char::is_control, " ");
    let mut galley = painter.layout_no_wrap(shown, code_font(), Color32::PLACEHOLDER);
    let heading = [Token { end, kind: Kind::Comment }];
    let tokens = code.number(line).map_or(&heading[..], |_| code.tokens(line).unwrap_or_default());
    if !tokens.is_empty() {
        let mut tokens = tokens.iter().peekable();
        let colors = text.char_indices().map(|(at, _)| {
            while tokens.next_if(|token| token.end <= start + at).is_some() {}
            color(tokens.peek().map_or(Kind::Plain, |token| token.kind), palette)
        });
        tint(Arc::make_mut(&mut galley), colors);
    }
    let padding = vec2(0.0, (cells.size.y - galley.size().y) / 2.0);
    painter.galley(cells.corner(line, first) + padding, galley, palette.text);
}

/// Gives each character of a line its colour. egui would shape each coloured token on its own, and
/// all of them again when the highlighting arrives: half of a frame that turns a page.
fn tint(galley: &mut Galley, colors: impl Iterator<Item = Color32>) {
    let Some(row) = galley.rows.first_mut().map(|it| Arc::make_mut(&mut it.row)) else { return };
    for (glyph, color) in row.glyphs.iter().zip(colors).filter(|it| !it.0.uv_rect.is_nothing()) {
        let corners = row.visuals.mesh.vertices.iter_mut().skip(glyph.first_vertex as usize);
        corners.take(4).for_each(|corner| corner.color = color);
    }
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
