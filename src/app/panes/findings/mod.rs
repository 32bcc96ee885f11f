//! The list of findings. Choosing one selects its site in every pane.

mod list;
mod row;

use std::sync::Arc;

use eframe::egui::{Button, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::{Contents, Pane, Scene};
use crate::app::command::Command;
use crate::app::job::Same;
use crate::app::look::{counted, icon};
use crate::app::model::Notice;
use crate::finding::Severity;
use list::{Filter, List, Row};

const ROW_HEIGHT: f32 = 22.0;

#[derive(Default)]
pub struct FindingsPane {
    filter: Filter,
    list: List,
    listed: Option<(Same<Vec<Notice>>, Filter)>,
    /// The finding last chosen, with the selection's revision that it led to.
    chosen: Option<(Notice, u64)>,
    steps: isize,
    wants_focus: bool,
}

impl FindingsPane {
    fn update(&mut self, scene: &Scene) {
        let notices = scene.build.notices();
        let listed = Some((Same(Arc::clone(notices)), self.filter.clone()));
        if self.listed != listed {
            (self.list, self.listed) = (List::new(notices, &self.filter, scene.shader), listed);
        }
    }

    /// Takes the steps asked for by key, and gives the row that they lead to.
    fn step(&mut self, scene: &mut Scene) -> Option<usize> {
        let (by, order) = (std::mem::take(&mut self.steps), &self.list.order);
        if by == 0 || order.is_empty() {
            return None;
        }
        let notices = scene.build.notices();
        let chosen = self.chosen.as_ref().map(|(notice, _)| notice);
        let from = order.iter().position(|&index| Some(&notices[index]) == chosen);
        let from = from.map_or(if by > 0 { -1 } else { 0 }, |place| place as isize);
        let index = order[(from + by).rem_euclid(order.len() as isize) as usize];
        self.choose(scene, &notices[index]);
        self.filter.folded.remove(notices[index].code);
        self.update(scene);
        self.list.rows.iter().position(|&row| row == Row::Notice(index))
    }

    fn choose(&mut self, scene: &mut Scene, notice: &Notice) {
        let related = notice.related.iter().copied();
        scene.selection.set(notice.instruction().into_iter().chain(related), None);
        if let Some(output) = scene.build.output() {
            let span = notice.wgsl.clone().or_else(|| output.declaration(&notice.site));
            scene.selection.set_wgsl(&output.code, span);
        }
        self.chosen = Some((notice.clone(), scene.selection.revision()));
    }

    fn severity_toggles(&mut self, ui: &mut Ui, notices: &[Notice]) {
        for severity in [Severity::Error, Severity::Warning, Severity::Note] {
            let count = notices.partition_point(|it| it.severity >= severity)
                - notices.partition_point(|it| it.severity > severity);
            if count == 0 {
                continue;
            }
            let mut text = RichText::new(counted(count, severity.name()));
            if self.filter.hidden.contains(&severity) {
                text = text.weak().strikethrough();
            }
            icon(ui, severity.into());
            let button = ui.add(Button::new(text).frame_when_inactive(false));
            if button.on_hover_text("Show or hide these").clicked() {
                toggle(&mut self.filter.hidden, severity);
            }
        }
    }
}

fn toggle<T: Ord>(set: &mut std::collections::BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

impl Pane for FindingsPane {
    fn title(&self) -> &'static str {
        "Findings"
    }

    fn applies(&self, scene: &Scene) -> bool {
        scene.entry.is_some()
    }

    fn needed_height(&self, scene: &Scene) -> Option<f32> {
        // Filtering must not move the field that is being typed in.
        let rows = scene.build.notices().len().max(self.list.rows.len());
        Some(if scene.build.notices().is_empty() { 0.0 } else { rows as f32 * ROW_HEIGHT + 6.0 })
    }

    fn header(&mut self, ui: &mut Ui, scene: &Scene) {
        let notices = scene.build.notices();
        if notices.is_empty() {
            if scene.build.output().is_some() {
                ui.weak("Nothing was refused, approximated or assumed");
            }
            return;
        }
        ui.spacing_mut().button_padding = vec2(4.0, 2.0);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            self.severity_toggles(ui, notices);
        });
        ui.separator();
        let field = TextEdit::singleline(&mut self.filter.query).hint_text("Filter");
        let field = ui.add(field.desired_width(180.0)).accessible_name("Filter the findings");
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        ui.checkbox(&mut self.filter.is_grouped, "Group by code");
        self.update(scene);
        if self.list.order.len() < notices.len() {
            ui.weak(format!("{} of {} shown", self.list.order.len(), notices.len()));
        }
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        self.update(scene);
        let stepped = self.step(scene);
        let (notices, Some(output)) = (scene.build.notices(), scene.build.output()) else { return };
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.add_space(3.0);
        let mut area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        if let Some(row) = stepped {
            let height = ui.available_height();
            let last = (self.list.rows.len() as f32 * ROW_HEIGHT - height).max(0.0);
            let centered = (row as f32 + 0.5) * ROW_HEIGHT - height / 2.0;
            area = area.vertical_scroll_offset(centered.clamp(0.0, last));
        }
        area.show_rows(ui, ROW_HEIGHT, self.list.rows.len(), |ui, rows| {
            for place in rows {
                match self.list.rows[place] {
                    Row::Group { first, count } => {
                        let notice = &notices[first];
                        if row::group(ui, notice, count, self.filter.folded.contains(notice.code)) {
                            toggle(&mut self.filter.folded, notice.code);
                            ui.ctx().request_repaint();
                        }
                    }
                    Row::Notice(index) => {
                        let (notice, revision) = (&notices[index], scene.selection.revision());
                        let is_chosen = |(it, at): &(Notice, u64)| *at == revision && it == notice;
                        let is_chosen = self.chosen.as_ref().is_some_and(is_chosen);
                        if row::notice(ui, notice, output, is_chosen, self.filter.is_grouped) {
                            self.choose(scene, notice);
                        }
                    }
                }
            }
        });
    }

    fn command(&mut self, command: Command) -> bool {
        match command {
            Command::NextFinding => self.steps += 1,
            Command::PreviousFinding => self.steps -= 1,
            Command::Find => self.wants_focus = true,
            _ => return false,
        }
        true
    }

    fn contents(&self, _: &Scene) -> Option<Contents> {
        None
    }

    fn state(&self) -> String {
        if self.filter.is_grouped { "grouped" } else { "" }.to_owned()
    }

    fn restore(&mut self, state: &str) {
        self.filter.is_grouped = state == "grouped";
    }
}
