//! Files that are dropped on the window while the inputs are on show.

use std::path::{Path, PathBuf};

use eframe::egui::{Context, Frame, Id, Rect, StrokeKind, Ui};

use crate::app::look::Palette;
use crate::run::{FileKind, Purpose, Schema};

/// When and where the inputs were last drawn.
#[derive(Clone, Copy)]
struct Zone {
    frame: u64,
    rect: Rect,
}

fn zone_id() -> Id {
    Id::unique("drop zone")
}

/// Raw bytes may as well be a shader, so those count only over the inputs.
fn is_claimed(context: &Context, path: &Path) -> bool {
    let zone = context.data(|data| data.get_temp::<Zone>(zone_id()));
    let Some(zone) = zone.filter(|it| context.cumulative_frame_nr() <= it.frame + 1) else {
        return false;
    };
    match kind_of(path) {
        Some(FileKind::Raw) => {
            context.pointer_latest_pos().is_some_and(|it| zone.rect.contains(it))
        }
        other => other.is_some(),
    }
}

fn kind_of(path: &Path) -> Option<FileKind> {
    FileKind::by_extension(path.extension()?.to_str()?)
}

fn dropped(context: &Context) -> Vec<PathBuf> {
    context.input(|input| input.raw.dropped_files.iter().map(|it| it.path().to_owned()).collect())
}

/// The dropped files that are to be opened as shaders.
pub fn unclaimed(context: &Context) -> impl Iterator<Item = PathBuf> {
    dropped(context).into_iter().filter(|path| !is_claimed(context, path))
}

/// Whether a file for an input is being dragged over the window.
pub fn is_hovering(context: &Context) -> bool {
    let hovered = context.input(|input| input.raw.hovered_files.clone());
    hovered.iter().filter_map(|it| it.path.as_deref()).any(|path| is_claimed(context, path))
}

/// Makes `ui` the place of the inputs, and gives the files that were dropped for them.
pub(super) fn claim(ui: &Ui) -> Vec<PathBuf> {
    let context = ui.ctx();
    let claimed = dropped(context).into_iter().filter(|path| is_claimed(context, path)).collect();
    let zone = Zone { frame: context.cumulative_frame_nr(), rect: ui.max_rect() };
    context.data_mut(|data| data.insert_temp(zone_id(), zone));
    claimed
}

/// Whether a file is over this row, which is then outlined.
pub(super) fn is_over(ui: &Ui, row: Rect, is_dropped: bool) -> bool {
    let area = row.intersect(ui.clip_rect());
    let is_over = ui.ctx().pointer_latest_pos().is_some_and(|it| area.contains(it))
        && (is_dropped || is_hovering(ui.ctx()));
    if is_over {
        let stroke = (1.5, Palette::of(ui).accent);
        ui.ctx().debug_painter().rect_stroke(area, 2.0, stroke, StrokeKind::Inside);
    }
    is_over
}

/// Asks which input the first of these files is for, since some systems do not tell where a file
/// was dropped. Gives the answer.
pub(super) fn ask(
    ui: &mut Ui,
    files: &mut Vec<PathBuf>,
    schemas: &[Schema],
) -> Option<(String, PathBuf)> {
    let path = files.first()?;
    let suits = |it: &&Schema| match (kind_of(path), it.purpose) {
        (_, Purpose::Drawn(_)) => false,
        (Some(FileKind::Obj | FileKind::Gltf), purpose) => purpose == Purpose::Attributes,
        (Some(FileKind::Csv), _) => it.extent.is_none(),
        (Some(FileKind::Raw) | None, _) => true,
        _ => it.extent.is_some(),
    };
    let (name, mut answer) = (path.file_name().unwrap_or_default().to_string_lossy(), None);
    Frame::new().inner_margin(8).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            match schemas.iter().any(|it| suits(&it)) {
                true => ui.label(format!("Load {name} into")),
                false => ui.label(format!("No input takes a file like {name}")),
            };
            for schema in schemas.iter().filter(suits) {
                if ui.button(&schema.name).clicked() {
                    answer = Some(Some(schema.name.clone()));
                }
            }
            if ui.button("Cancel").clicked() {
                answer = Some(None);
            }
        });
    });
    let (answer, path) = (answer?, files.remove(0));
    Some((answer?, path))
}
