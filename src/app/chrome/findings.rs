//! The list of findings. Choosing one selects its site in every pane.

use eframe::egui::{FontId, Rect, RichText, ScrollArea, Ui, vec2};

use crate::app::look::{Icon, Palette, counted, icon, list_row, paint_elided};
use crate::app::model::{Notice, OpenFile, Output};
use crate::finding::{Severity, Site};

const ROW_HEIGHT: f32 = 22.0;
const TITLE_HEIGHT: f32 = 28.0;
const ROWS_IN_VIEW: f32 = 5.5;

#[derive(Default)]
pub struct FindingsList {
    /// The row last chosen, with the selection's revision that it led to.
    chosen: Option<(usize, u64)>,
    wants_scroll: bool,
}

impl FindingsList {
    pub fn step(&mut self, file: &mut OpenFile, by: isize) {
        let count = file.build.notices().len() as isize;
        if count > 0 {
            let from = self.chosen.map_or(if by > 0 { -1 } else { 0 }, |(row, _)| row as isize);
            self.choose(file, (from + by).rem_euclid(count) as usize);
            self.wants_scroll = true;
        }
    }

    fn choose(&mut self, file: &mut OpenFile, row: usize) {
        let Some(notice) = file.build.notices().get(row) else { return };
        let declaration = || declaration(file.build.output()?, &notice.site);
        file.selection.set(notice.instruction(), None);
        file.selection.set_wgsl(notice.wgsl.clone().or_else(declaration));
        self.chosen = Some((row, file.selection.revision()));
    }

    /// What its title and its rows need, up to a few rows.
    pub fn height(file: &OpenFile) -> f32 {
        let rows = ROWS_IN_VIEW.min(file.build.notices().len() as f32);
        TITLE_HEIGHT + if rows > 0.0 { rows * ROW_HEIGHT + 4.0 } else { 0.0 }
    }

    pub fn ui(&mut self, ui: &mut Ui, file: &mut OpenFile) {
        let notices = std::sync::Arc::clone(file.build.notices());
        ui.horizontal(|ui| {
            ui.label(RichText::new("Findings").strong());
            for severity in [Severity::Error, Severity::Warning, Severity::Note] {
                let count = notices.iter().filter(|notice| notice.severity == severity).count();
                if count > 0 {
                    ui.add_space(6.0);
                    icon(ui, severity.into());
                    ui.label(counted(count, severity.name()));
                }
            }
            if notices.is_empty() && file.build.output().is_some() {
                ui.weak("none: nothing was refused, approximated or assumed");
            }
        });
        let Some(output) = file.build.output().cloned().filter(|_| !notices.is_empty()) else {
            return;
        };
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = ROW_HEIGHT * ROWS_IN_VIEW.min(notices.len() as f32);
        let mut area = ScrollArea::vertical().min_scrolled_height(height).max_height(height);
        if let (true, Some((row, _))) = (std::mem::take(&mut self.wants_scroll), self.chosen) {
            area = area.vertical_scroll_offset(row.saturating_sub(2) as f32 * ROW_HEIGHT);
        }
        area.show_rows(ui, ROW_HEIGHT, notices.len(), |ui, rows| {
            for row in rows {
                let is_chosen = self.chosen == Some((row, file.selection.revision()));
                if notice_row(ui, &notices[row], &output, is_chosen) {
                    self.choose(file, row);
                }
            }
        });
    }
}

/// The WGSL line that declares a resource or a varying.
fn declaration(output: &Output, site: &Site) -> Option<std::ops::Range<usize>> {
    let (interface, code) = (output.translation.interface(), &output.code);
    let needle = match site {
        Site::Resource(name) => {
            let mut bindings = output.translation.bindings();
            let found = bindings.find(|binding| {
                binding.name == name || binding.register.is_some_and(|it| it.to_string() == *name)
            })?;
            format!("@group({}) @binding({})", found.group, found.binding)
        }
        Site::Signature(name) => {
            let mut varyings = interface.inputs.iter().chain(&interface.outputs);
            let found = varyings.find(|varying| {
                varying.semantic == *name
                    || format!("{}{}", varying.semantic, varying.semantic_index) == *name
            })?;
            format!(" {}:", found.name)
        }
        _ => return None,
    };
    Some(code.content(code.line_of(code.as_str().find(&needle)?)))
}

fn notice_row(ui: &mut Ui, notice: &Notice, output: &Output, is_chosen: bool) -> bool {
    let palette = Palette::of(ui);
    let site = match &notice.site {
        Site::Module => "",
        Site::Resource(name) | Site::Signature(name) => name,
        Site::Instruction(id) => output.shader.instruction_name(*id),
    };
    let line =
        notice.wgsl.as_ref().map(|span| format!(" line {}", output.code.line_of(span.start) + 1));
    let place = format!("{site}{}", line.unwrap_or_default());
    let text = notice.text();
    let response = list_row(ui, ROW_HEIGHT, is_chosen, &text);
    let row = response.rect;
    let status = Icon::from(notice.severity);
    status.paint(ui.painter(), row.left_center() + vec2(11.0, 0.0), status.color(palette));
    let columns =
        |from: f32, to: f32| Rect::from_x_y_ranges(from..=to.min(row.right()), row.y_range());
    let (left, code, prose) = (row.left(), FontId::monospace(12.0), FontId::proportional(13.5));
    paint_elided(
        ui,
        columns(left + 26.0, left + 190.0),
        notice.code,
        code.clone(),
        status.color(palette),
    );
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
    response.on_hover_text_at_pointer(text).clicked()
}
