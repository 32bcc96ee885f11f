//! Paints the rows of the findings list. Each function gives whether its row was clicked.

use eframe::egui::{FontId, Rect, Ui, vec2};

use super::ROW_HEIGHT;
use crate::app::look::{Icon, Palette, counted, list_row, paint_elided};
use crate::app::model::{Notice, Output};

pub fn group(ui: &mut Ui, first: &Notice, count: usize, is_folded: bool) -> bool {
    let (palette, status, count) =
        (Palette::of(ui), Icon::from(first.severity), counted(count, "finding"));
    let response = list_row(ui, ROW_HEIGHT, false, &format!("{}: {count}", first.code));
    let (row, arrow) = (response.rect, if is_folded { Icon::Right } else { Icon::Down });
    arrow.paint(ui.painter(), row.left_center() + vec2(15.0, 0.0), palette.weak);
    status.paint(ui.painter(), row.left_center() + vec2(35.0, 0.0), status.color(palette));
    let (code, prose) = (FontId::monospace(12.0), FontId::proportional(13.5));
    let end = paint_elided(
        ui,
        row.with_min_x(row.left() + 50.0),
        first.code,
        code,
        status.color(palette),
    );
    let end = paint_elided(ui, row.with_min_x(end + 12.0), &count, prose.clone(), palette.strong);
    paint_elided(ui, row.with_min_x(end + 12.0), first.meaning, prose, palette.weak);
    response.on_hover_text_at_pointer(first.meaning).clicked()
}

pub fn notice(
    ui: &mut Ui,
    notice: &Notice,
    output: &Output,
    is_chosen: bool,
    is_grouped: bool,
) -> bool {
    let (palette, site) = (Palette::of(ui), notice.place(&output.shader));
    let line =
        notice.wgsl.as_ref().map(|span| format!(" line {}", output.code.line_of(span.start) + 1));
    let place = format!("{site}{}", line.unwrap_or_default());
    let text = notice.text();
    let response = list_row(ui, ROW_HEIGHT, is_chosen, &text);
    let row = response.rect;
    let status = Icon::from(notice.severity);
    let columns =
        |from: f32, to: f32| Rect::from_x_y_ranges(from..=to.min(row.right()), row.y_range());
    let (mut left, code, prose) = (row.left(), FontId::monospace(12.0), FontId::proportional(13.5));
    if is_grouped {
        // The group's row has the code, so the site starts under it.
        left -= 148.0;
    } else {
        let color = status.color(palette);
        status.paint(ui.painter(), row.left_center() + vec2(15.0, 0.0), color);
        paint_elided(ui, columns(left + 30.0, left + 194.0), notice.code, code.clone(), color);
    }
    paint_elided(ui, columns(left + 198.0, left + 310.0), place.trim(), code, palette.value);
    let message = notice.message.replace('\n', " ");
    let end =
        paint_elided(ui, columns(left + 318.0, f32::MAX), &message, prose.clone(), palette.text);
    if let Some(remedy) = notice.remedy.filter(|_| end + 80.0 < row.right()) {
        paint_elided(ui, columns(end + 14.0, f32::MAX), remedy, prose, palette.weak);
    }
    response.context_menu(|ui| {
        if ui.button("Copy").clicked() {
            ui.ctx().copy_text(text.clone());
        }
    });
    response.on_hover_text_at_pointer(text + &notice.controls()).clicked()
}
