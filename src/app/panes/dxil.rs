//! The DXIL listing, block by block.

use std::sync::Arc;

use eframe::egui::{Id, Ui};

use super::annotations::Annotations;
use super::links::Links;
use super::navigation::{self, Lit};
use super::{Change, Contents, Follower, Marks, Pane, Scene, tooltip};
use crate::app::code::{CodeView, Decorations};
use crate::app::command::Command;
use crate::app::look::tabs;
use crate::app::model::{DxilText, Source};
use crate::app::selection::Run;
use crate::bitcode::FunctionId;
use crate::finding::InstructionId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Spelling {
    #[default]
    Compact,
    Llvm,
}

#[derive(Default)]
pub struct DxilPane {
    spelling: Spelling,
    view: CodeView,
    follower: Follower<DxilText>,
    /// While these stay the same, a reload leaves the view where it is.
    shown: Option<(Source, Option<FunctionId>, Spelling)>,
    links: Links,
    marks: Marks,
    lit: Lit,
    annotations: Annotations,
}

impl DxilPane {
    fn text<'a>(&self, scene: &Scene<'a>) -> &'a Arc<DxilText> {
        match self.spelling {
            Spelling::Compact => &scene.shader.compact,
            Spelling::Llvm => &scene.shader.full,
        }
    }

    fn follow(&mut self, text: &Arc<DxilText>, scene: &Scene) {
        self.links.update();
        let entry = scene.entry.and_then(|entry| scene.shader.document.entry_point(entry).function);
        let shown = Some((scene.source.clone(), entry, self.spelling));
        let is_new = std::mem::replace(&mut self.shown, shown.clone()) != shown;
        let change = self.follower.change(text, scene);
        let Some(change) = is_new.then_some(Change::Data).or(change) else { return };
        let (shared, count) = (Arc::clone(text), scene.selection.instructions().len());
        self.links.find(scene, change, count, move |selected| {
            selected.iter().filter_map(|&id| shared.span_of(id)).collect()
        });
        let main = scene.selection.main().and_then(|id| text.span_of(id));
        match change {
            Change::Own => {}
            Change::Other => self.view.follow(main),
            Change::Data if !is_new => self.view.follow(main),
            Change::Data => {
                let first = entry.map(|function| InstructionId { function: function.0, index: 0 });
                self.view.follow(main.or(first.and_then(|id| text.span_of(id))).or(Some(0..0)));
            }
        }
    }
}

impl Pane for DxilPane {
    fn title(&self) -> &'static str {
        "DXIL"
    }

    fn header(&mut self, ui: &mut Ui, _: &Scene) {
        let choices = [
            (Spelling::Compact, "Compact", "Function bodies, with ops by name and without types"),
            (Spelling::Llvm, "LLVM", "The whole module, as `dxlens dis` prints it"),
        ];
        tabs(ui, &mut self.spelling, &choices);
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let text = self.text(scene);
        self.follow(text, scene);
        let (id, shared) = (Id::unique(self.spelling), Arc::clone(text));
        navigation::returned(scene, id).into_iter().for_each(|it| self.view.go_to(it));
        let notices = scene.build.notices();
        let decorations = Decorations {
            linked: self.links.spans(),
            marks: self.marks.get(&text.code, notices, |it| text.span_of(it.instruction()?)),
            headings: &text.headings,
            lit: self.lit.get(scene, &text.code, move |_, all, _| shared.spans_with_labels(all)),
            commands: navigation::COMMANDS,
            spare_columns: scene.stepping.spare_columns(),
            ..Decorations::default()
        };
        let shown = self.view.ui(ui, scene.workers, &text.code, &decorations, scene.has_keys);
        let on = |line| text.run_at(line).filter(|_| text.headings.binary_search(&line).is_err());
        match scene.stepping.walk() {
            Some(walk) => walk.paint_values(ui, &shown, |line| on(line)?.ids().next()),
            None => self.annotations.paint(
                ui,
                scene,
                text,
                &shown.rows,
                self.spelling == Spelling::Llvm,
            ),
        }
        let line_of = |id| text.span_of(id).map(|span| text.code.line_of(span.start));
        scene
            .stepping
            .mark_rows(ui, &shown, line_of, |line| on(line).into_iter().flat_map(Run::ids));
        if let Some(picked) = &shown.picked {
            let lines = text.code.lines_of(picked);
            // Dragging across a label must not take in the rest of its block.
            let is_wanted =
                |line: &usize| lines.len() == 1 || text.headings.binary_search(line).is_err();
            let runs = lines.clone().filter(is_wanted).filter_map(|line| text.run_at(line));
            scene.selection.set(runs.flat_map(Run::ids), Some(scene.pane));
        }
        navigation::serve(scene, &shown, id, |word| {
            let ids = |line| text.run_at(line).into_iter().flat_map(Run::ids).collect();
            navigation::on_defining_line(&text.code, word, ids)
        });
        if let Some(line) = shown.hovered.map(|offset| text.code.line_of(offset))
            && text.headings.binary_search(&line).is_err()
            && let Some(id) = text.run_at(line).and_then(|run| run.ids().next())
        {
            shown.response.on_hover_ui_at_pointer(|ui| {
                scene.stepping.explain(ui, &[id]);
                tooltip::explain(ui, scene.shader, id);
                self.annotations.explain(ui, scene, id);
            });
        }
    }

    fn command(&mut self, command: Command) -> bool {
        self.view.command(command)
    }

    fn contents(&self, scene: &Scene) -> Option<Contents> {
        let extension = if self.spelling == Spelling::Llvm { "ll" } else { "txt" };
        Some(Contents { code: Arc::clone(&self.text(scene).code), extension })
    }
}
