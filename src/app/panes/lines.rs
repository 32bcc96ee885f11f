//! A code view that follows the shared selection line by line.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::Ui;

use super::links::Links;
use super::{Change, Follower, Marks, Scene, tooltip};
use crate::app::code::{CodeView, Decorations};
use crate::app::model::{LinkedText, Notice};
use crate::finding::InstructionId;

#[derive(Default)]
pub struct LineView {
    pub view: CodeView,
    follower: Follower<LinkedText>,
    links: Links,
    marks: Marks,
}

impl LineView {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        scene: &mut Scene,
        text: &Arc<LinkedText>,
        headings: &[usize],
        notices: Option<&Arc<Vec<Notice>>>,
    ) {
        let code = &text.code;
        let first_span = |id| text.lines_of(&[id]).first().map(|&line| code.content(line));
        self.links.update();
        if let Some(change) = self.follower.change(text, scene) {
            let (shared, selected) = (Arc::clone(text), scene.selection.instructions());
            self.links.find(scene, change, selected.len(), move |ids| spans_of(&shared, ids));
            if change != Change::Own {
                let mut ids = scene.selection.main().into_iter().chain(selected.iter().copied());
                let top = (change == Change::Data).then_some(0..0);
                self.view.follow(ids.find_map(first_span).or(top));
            }
        }
        let marks = notices.map_or(&[][..], |notices| {
            self.marks.get(code, notices, |notice| first_span(notice.instruction()?))
        });
        let decorations =
            Decorations { linked: self.links.spans(), marks, headings, ..Decorations::default() };
        let shown = self.view.ui(ui, scene.workers, code, &decorations, scene.has_keys);
        let line_of = |id| text.lines_of(&[id]).first().copied();
        scene.stepping.mark_rows(ui, &shown, line_of, |line| text.instructions_in(line..line + 1));
        if let Some(picked) = shown.picked {
            scene.selection.set(text.instructions_in(code.lines_of(&picked)), Some(scene.pane));
        }
        let hovered = shown.hovered.map(|offset| code.line_of(offset));
        let instructions = hovered.map(|line| text.instructions_in(line..line + 1));
        if let Some(instructions) = instructions.filter(|ids| ids.len() > 0) {
            let instructions: Vec<_> = instructions.collect();
            let list = |ui: &mut Ui| {
                scene.stepping.explain(ui, &instructions);
                tooltip::list(ui, scene.shader, instructions.into_iter());
            };
            shown.response.on_hover_ui_at_pointer(list);
        }
    }
}

/// One for each run of lines.
fn spans_of(text: &LinkedText, sorted: &[InstructionId]) -> Vec<Range<usize>> {
    let (code, lines) = (&text.code, text.lines_of(sorted));
    let span = |run: &[usize]| code.content(run[0]).start..code.span(run[run.len() - 1]).end;
    lines.chunk_by(|line, next| line + 1 == *next).map(span).collect()
}
