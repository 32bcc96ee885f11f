//! A code view that follows the shared selection line by line.

use std::sync::Arc;

use eframe::egui::{Id, Ui};

use super::links::Links;
use super::navigation::{self, Lit};
use super::{Change, Follower, Marks, Scene, tooltip};
use crate::app::code::{CodeView, Decorations};
use crate::app::model::{LinkedText, Notice, Source};
use crate::document::Entry;

#[derive(Default)]
pub struct LineView {
    pub view: CodeView,
    follower: Follower<LinkedText>,
    links: Links,
    marks: Marks,
    lit: Lit,
    /// While it stays the same, a new text leaves the view where it is.
    shown: Option<(Source, Option<Entry>, Id)>,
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
        let id = Id::unique((code.language(), text.has_spans()));
        self.links.update();
        if let Some(change) = self.follower.change(text, scene) {
            let (shared, selected) = (Arc::clone(text), scene.selection.instructions());
            let shader = Arc::clone(scene.shader);
            // Telling a block's own code from the rest goes through all of the text.
            let size = if selected.len() > 1 { shader.document.instruction_count() } else { 1 };
            self.links.find(scene, change, size, move |ids| {
                match navigation::has_blocks(&shader, ids) {
                    true => shared.own_spans_of(ids, &[]),
                    false => shared.spans_of(ids),
                }
            });
            if change != Change::Own {
                let mut ids = scene.selection.main().into_iter().chain(selected.iter().copied());
                let shown = Some((scene.source.clone(), scene.entry.cloned(), id));
                let is_new = std::mem::replace(&mut self.shown, shown.clone()) != shown;
                let top = (change == Change::Data && (is_new || code.is_diff())).then_some(0..0);
                self.view.follow(ids.find_map(first_span).or(top));
            }
        }
        let marks = notices.map_or(&[][..], |notices| {
            self.marks.get(code, notices, |notice| first_span(notice.instruction()?))
        });
        navigation::returned(scene, id).into_iter().for_each(|it| self.view.go_to(it));
        let shared = Arc::clone(text);
        let lit = self.lit.get(scene, code, move |shader, all, roots| {
            let mut spans = shared.own_spans_of(all, &shader.computing(all));
            // A root may be only a part of a line.
            spans.extend(shared.lines_of(roots).first().map(|&line| shared.code.content(line)));
            spans
        });
        let (linked, commands) = (self.links.spans(), navigation::COMMANDS);
        let decorations =
            Decorations { linked, marks, headings, lit, commands, ..Default::default() };
        let shown = self.view.ui(ui, scene.workers, code, &decorations, scene.has_keys);
        let line_of = |id| text.lines_of(&[id]).first().copied();
        scene.stepping.mark_rows(ui, &shown, line_of, |line| text.instructions_in(line..line + 1));
        if let Some(picked) = &shown.picked {
            scene.selection.set(text.instructions_in(code.lines_of(picked)), Some(scene.pane));
        }
        let shader = scene.shader;
        navigation::serve(scene, &shown, id, |word| {
            let on_line = |line| text.owners_at(code.span(line).start);
            shader.value_among(match text.has_spans() {
                true => text.owners_at(word.span.start),
                false => navigation::on_defining_line(code, word, on_line),
            })
        });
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
