//! What the DXIL pane says of an instruction beyond its text: the intrinsic that it spells, the
//! member that it reads, its variable and line in the source, and the pass in which it vanished.

use std::sync::Arc;

use eframe::egui::{Align2, FontId, Rect, RichText, Role, Sense, Ui, pos2, vec2};

use super::Scene;
use crate::app::code::ShownRow;
use crate::app::job::{Job, Same};
use crate::app::look::{Palette, describe};
use crate::app::model::{DxilText, Shader, member_read};
use crate::bitcode::InstId;
use crate::document::{Detail, Entry, Fate, Intrinsics, Trace};
use crate::finding::InstructionId;
use crate::profile::Options;

const MAX_LISTED: usize = 4;
/// Keeps tags clear of the scroll bar.
const TAG_MARGIN: f32 = 14.0;
const ELLIPSIS_WIDTH: f32 = 12.0;

#[derive(Default)]
pub struct Annotations {
    intrinsics: Job<(Same<Shader>, Option<Entry>), Intrinsics>,
    /// Started by the first tooltip.
    fates: Job<(Same<Shader>, Entry, Options), Trace>,
}

impl Annotations {
    /// `names_members` is for a text that does not.
    pub fn paint(
        &mut self,
        ui: &Ui,
        scene: &Scene,
        text: &DxilText,
        rows: &[ShownRow],
        names_members: bool,
    ) {
        let key = (Same(Arc::clone(scene.shader)), scene.entry.cloned());
        self.intrinsics.want(scene.workers, &key, |(Same(shader), entry)| {
            shader.document.intrinsics(entry.as_ref())
        });
        // Heat has its figures where the tags would be.
        let rows = if scene.stepping.heat.map.is_some() { &[] } else { rows };
        for row in rows.iter().filter(|row| text.headings.binary_search(&row.line).is_err()) {
            let id = text.run_at(row.line).and_then(|run| run.ids().next());
            if let Some(id) = id
                && let member = names_members.then(|| member(scene.shader, id)).flatten()
                && let Some(name) = member.as_deref().or(self.intrinsic(id))
            {
                paint_tag(ui, row, name, scene.selection.instructions().binary_search(&id).is_ok());
            }
        }
    }

    fn intrinsic(&self, id: InstructionId) -> Option<&'static str> {
        self.intrinsics.current()?.ok()?.get(&id).copied()
    }

    /// The end of an instruction's tooltip.
    pub fn explain(&mut self, ui: &mut Ui, scene: &Scene, id: InstructionId) {
        let mut lines = source_notes(scene.shader, id);
        lines.extend(member(scene.shader, id).map(|name| format!("Reads {name}")));
        lines.extend(self.intrinsic(id).map(|name| format!("Spells HLSL's {name}")));
        if let Some(entry) = scene.entry {
            let key = (Same(Arc::clone(scene.shader)), entry.clone(), scene.options.clone());
            self.fates.want(scene.workers, &key, |(Same(shader), entry, options)| {
                shader.document.trace(&entry, &options, Detail::Fates)
            });
            if let Some(Ok(trace)) = self.fates.current() {
                lines.extend(trace.fate(id).map(|fate| describe_fate(trace, fate)));
            }
        }
        if !lines.is_empty() {
            ui.separator();
        }
        for line in lines {
            ui.label(RichText::new(line).color(Palette::of(ui).strong));
        }
    }
}

/// At the row's right edge. It cuts a long line short with an ellipsis, unless the row is being
/// read or less than half of it would be left.
fn paint_tag(ui: &Ui, row: &ShownRow, name: &str, is_selected: bool) {
    let (palette, painter) = (Palette::of(ui), ui.painter());
    let galley = painter.layout_no_wrap(name.to_owned(), FontId::monospace(10.5), palette.function);
    let size = galley.size();
    let corner = pos2(row.rect.right() - TAG_MARGIN - size.x, row.last.center().y - size.y / 2.0);
    let rect = Rect::from_min_size(corner, size).expand2(vec2(4.0, 1.0));
    if rect.left() < row.text_end {
        let covered =
            row.last.with_min_x(rect.left() - ELLIPSIS_WIDTH).with_max_x(row.rect.right() - 6.0);
        if is_selected || ui.rect_contains_pointer(row.rect) || covered.left() < row.rect.center().x
        {
            return;
        }
        painter.rect_filled(covered, 0.0, palette.canvas);
        let (at, font) = (covered.left_center(), FontId::monospace(12.5));
        let mark = painter.text(at, Align2::LEFT_CENTER, "…", font, palette.text);
        let id = ui.scope_id().with(("ellipsis", row.line));
        describe(&ui.interact(mark, id, Sense::hover()), Role::Label, "…");
    }
    painter.rect_filled(rect, 3.0, palette.raised);
    painter.galley(corner, galley, palette.function);
    let id = ui.scope_id().with(("tag", row.line));
    describe(&ui.interact(rect, id, Sense::hover()), Role::Label, name);
}

pub fn describe_fate(trace: &Trace, fate: Fate) -> String {
    let name = trace.steps.get(fate.step()).map_or("", |step| step.name);
    match fate {
        Fate::Removed(_) => format!("Removed by the {name} pass"),
        Fate::Merged(_) => format!("Merged into other code by the {name} pass"),
    }
}

fn member(shader: &Shader, id: InstructionId) -> Option<String> {
    let body = shader.document.module().functions.get(id.function as usize)?.body.as_ref()?;
    Some(member_read(&shader.document, body, InstId(id.index))?.replace(char::is_control, " "))
}

fn source_notes(shader: &Shader, id: InstructionId) -> Vec<String> {
    let info = shader.document.debug_info();
    let parts = info.variables_of(id).iter().chain(info.storage_of(id).map(|it| &it.whole));
    let names: Vec<_> = parts.take(MAX_LISTED).map(ToString::to_string).collect();
    let places = info.lines.locations(id).take(MAX_LISTED).filter_map(|at| {
        Some(format!("{}:{}", info.lines.files.get(at.file.index())?.short_name(), at.line))
    });
    let places: Vec<_> = places.collect();
    [("Holds", names.join(", ")), ("From", places.join(", called at "))]
        .into_iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(verb, list)| format!("{verb} {}", list.replace(char::is_control, " ")))
        .collect()
}
