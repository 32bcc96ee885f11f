//! Findings against all profiles and targets together.

use std::cmp::Reverse;
use std::sync::Arc;

use eframe::egui::{
    Align2, FontId, Rect, Response, RichText, Role, ScrollArea, Sense, Stroke, Ui, Vec2, vec2,
};

use super::TargetChoice;
use super::{Contents, Pane, Scene};
use crate::app::command::Command;
use crate::app::job::Job;
use crate::app::look::{Icon, Palette, counted, describe, paint_elided};
use crate::app::model::{Preset, Subject, TargetVerdict, judge_targets};
use crate::finding::{Allowed, Code};
use crate::targets::Target;

const ROW_HEIGHT: f32 = 22.0;
const NAME_WIDTH: f32 = 210.0;
const CELL_WIDTHS: std::ops::RangeInclusive<f32> = 44.0..=72.0;
/// The profiles, the targets and the verdicts.
const HEAD_ROWS: usize = 3;

#[derive(Default)]
pub struct MatrixPane {
    /// In the order of [`Preset::ALL`].
    profiles: [Job<Subject, Vec<TargetVerdict>>; Preset::ALL.len()],
    codes: Vec<Code>,
    wanted: Option<TargetChoice>,
}

struct Grid {
    area: Rect,
    cell_width: f32,
}

impl Grid {
    fn name(&self, row: usize) -> Rect {
        let corner = self.area.min + vec2(0.0, row as f32 * ROW_HEIGHT);
        Rect::from_min_size(corner, vec2(NAME_WIDTH, ROW_HEIGHT))
    }

    fn cell(&self, row: usize, profile: usize, target: usize) -> Rect {
        let column = (profile * Target::ALL.len() + target) as f32;
        let corner = self.name(row).right_top() + vec2(column * self.cell_width, 0.0);
        Rect::from_min_size(corner, vec2(self.cell_width, ROW_HEIGHT))
    }

    fn band(&self, row: usize, profile: usize) -> Rect {
        self.cell(row, profile, 0).union(self.cell(row, profile, Target::ALL.len() - 1))
    }
}

fn cell(ui: &Ui, rect: Rect, sense: Sense, label: &str) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(label), sense);
    if response.hovered() && sense.senses_click() {
        ui.painter().rect_filled(rect.shrink(1.0), 4.0, Palette::of(ui).hovered);
    }
    describe(&response, if sense.senses_click() { Role::Button } else { Role::Label }, label);
    response
}

fn centered(ui: &Ui, rect: Rect, text: &str, size: f32, is_strong: bool) {
    let color = if is_strong { Palette::of(ui).strong } else { Palette::of(ui).weak };
    let font = FontId::proportional(size);
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, text, font, color);
}

impl MatrixPane {
    fn update(&mut self, scene: &Scene) {
        for (job, preset) in self.profiles.iter_mut().zip(Preset::ALL) {
            match scene.subject(Some(preset)) {
                Some(subject) => job.want(scene.workers, &subject, judge_targets),
                None => job.hold(),
            }
        }
        let verdicts = self.profiles.iter().filter_map(|job| job.current()?.ok());
        let codes = verdicts.flat_map(|targets| targets.iter()).flat_map(|it| it.findings.keys());
        self.codes = codes.copied().collect();
        self.codes
            .sort_by_key(|code| (Reverse(scene.options.allow.severity_of(*code)), code.name()));
        self.codes.dedup();
    }

    fn names(&self, ui: &Ui, grid: &Grid, allowed: &Allowed) {
        let palette = Palette::of(ui);
        let text_area = |row| grid.name(row).with_min_x(grid.area.left() + 30.0);
        let head = Rect::from_min_max(grid.area.min, grid.name(HEAD_ROWS - 2).max);
        ui.painter().rect_filled(head.with_max_x(grid.area.right()), 0.0, palette.panel);
        let font = FontId::proportional(13.5);
        paint_elided(ui, text_area(HEAD_ROWS - 1), "Verdict", font, palette.strong);
        for (row, code) in (HEAD_ROWS..).zip(&self.codes) {
            let (rect, status) = (grid.name(row), Icon::from(allowed.severity_of(*code)));
            ui.painter().hline(grid.area.x_range(), rect.top(), Stroke::new(1.0, palette.raised));
            status.paint(ui.painter(), rect.left_center() + vec2(15.0, 0.0), status.color(palette));
            let font = FontId::monospace(12.0);
            paint_elided(ui, text_area(row), code.name(), font, status.color(palette));
            cell(ui, rect, Sense::hover(), code.name()).on_hover_text(code.meaning());
        }
    }

    fn profile(&mut self, ui: &Ui, scene: &mut Scene, grid: &Grid, profile: usize) {
        let (preset, head) = (Preset::ALL[profile], grid.band(0, profile));
        ui.painter().vline(head.left(), grid.area.y_range(), (1.0, Palette::of(ui).border));
        centered(ui, head, preset.name(), 13.5, true);
        cell(ui, head, Sense::hover(), preset.name()).on_hover_text(preset.hint());
        for (column, target) in Target::ALL.iter().enumerate() {
            centered(ui, grid.cell(1, profile, column), target.title(), 12.0, false);
        }
        let verdicts = match self.profiles[profile].current() {
            Some(Ok(verdicts)) => Arc::clone(verdicts),
            other => {
                let (word, hint) = match other {
                    Some(Err(crash)) => ("failed", crash.to_string()),
                    _ if scene.subject(Some(preset)).is_some() => ("pending", "Under way".into()),
                    _ => ("no adapter", preset.hint().to_owned()),
                };
                let (band, label) = (grid.band(2, profile), format!("{}: {word}", preset.name()));
                centered(ui, band, word, 12.0, false);
                cell(ui, band, Sense::hover(), &label).on_hover_text(hint);
                return;
            }
        };
        for (column, (&target, verdict)) in Target::ALL.iter().zip(verdicts.iter()).enumerate() {
            let place = format!("{} under {}", target.title(), preset.name());
            let (rect, status) = (grid.cell(2, profile, column), Icon::from(verdict.status));
            let label = format!("{place}: {}", verdict.status.name());
            let response = cell(ui, rect, Sense::click(), &label);
            status.paint(ui.painter(), rect.center(), status.color(Palette::of(ui)));
            if response.on_hover_text(format!("{label}\n{}", verdict.detail)).clicked() {
                self.wanted = Some(TargetChoice { target, profile: Some(preset) });
            }
            for (row, code) in (HEAD_ROWS..).zip(&self.codes) {
                let Some(tally) = verdict.findings.get(code) else { continue };
                let rect = grid.cell(row, profile, column);
                let label =
                    format!("{place}: {} of {}", counted(tally.count, "finding"), code.name());
                let response = cell(ui, rect, Sense::click(), &label);
                let color =
                    Icon::from(scene.options.allow.severity_of(*code)).color(Palette::of(ui));
                ui.painter().rect_filled(rect.shrink(2.0), 3.0, color.gamma_multiply(0.16));
                centered(ui, rect, &tally.count.to_string(), 12.5, true);
                if response.on_hover_text(&tally.example).clicked() {
                    scene.selection.set(tally.instructions.iter().copied(), None);
                }
            }
        }
    }
}

impl Pane for MatrixPane {
    fn title(&self) -> &'static str {
        "Matrix"
    }

    fn applies(&self, scene: &Scene) -> bool {
        scene.entry.is_some()
    }

    fn needed_height(&self, _: &Scene) -> Option<f32> {
        Some((HEAD_ROWS + self.codes.len()) as f32 * ROW_HEIGHT + 10.0)
    }

    fn header(&mut self, ui: &mut Ui, _: &Scene) {
        let hint = "Click a verdict to open it in a pane, or a count to select its instructions";
        ui.label(RichText::new(hint).small().weak());
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let rows_before = self.codes.len();
        self.update(scene);
        if rows_before != self.codes.len() {
            ui.ctx().request_repaint();
        }
        let columns = (Preset::ALL.len() * Target::ALL.len()) as f32;
        let width = ui.available_width() - 8.0;
        let cell_width = ((width - NAME_WIDTH) / columns).floor();
        let cell_width = cell_width.clamp(*CELL_WIDTHS.start(), *CELL_WIDTHS.end());
        let height = (HEAD_ROWS + self.codes.len()) as f32 * ROW_HEIGHT;
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let size = Vec2::new(width.max(NAME_WIDTH + columns * cell_width), height);
            let grid = Grid { area: ui.allocate_space(size).1, cell_width };
            self.names(ui, &grid, &scene.options.allow);
            (0..Preset::ALL.len()).for_each(|profile| self.profile(ui, scene, &grid, profile));
        });
    }

    fn command(&mut self, _: Command) -> bool {
        false
    }

    fn contents(&self, _: &Scene) -> Option<Contents> {
        None
    }

    fn wanted_target(&mut self) -> Option<TargetChoice> {
        self.wanted.take()
    }
}
