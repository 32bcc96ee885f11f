//! The translated text, linked expression by expression to the DXIL.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Id, RichText, Ui};

use super::links::Links;
use super::navigation::{self, Lit};
use super::{Change, Follower, Marks, Scene, tooltip};
use crate::app::code::{CodeView, Decorations};
use crate::app::command::Command;
use crate::app::look::{Icon, placeholder};
use crate::app::model::{Output, Source, Step};
use crate::document::Entry;

#[derive(Default)]
pub struct WgslPane {
    view: CodeView,
    follower: Follower<Output>,
    shown: Option<(Source, Option<Entry>)>,
    links: Links,
    hovered: Option<Range<usize>>,
    marks: Marks,
    lit: Lit,
}

impl WgslPane {
    fn follow(&mut self, output: &Arc<Output>, scene: &mut Scene) {
        self.links.update();
        let Some(change) = self.follower.change(output, scene) else { return };
        let (map, selection) = (output.translation.source_map(), &scene.selection);
        let (shared, size) = (Arc::clone(output), output.shader.document.instruction_count());
        match selection.wgsl(&output.code) {
            Some(exact) => self.links.set(vec![exact]),
            None => self.links.find(scene, change, size, move |selected| {
                let map = shared.translation.source_map();
                match navigation::has_blocks(&shared.shader, selected) {
                    true => map.own_spans_of(selected, &[]),
                    false => map.spans_of(selected),
                }
            }),
        }
        if change != Change::Own {
            let shown = Some((scene.source.clone(), scene.entry.cloned()));
            let is_new_file = std::mem::replace(&mut self.shown, shown.clone()) != shown;
            let ids = selection.main().into_iter().chain(selection.instructions().iter().copied());
            let mut homes = ids.filter_map(|id| output.home(id));
            let code = homes.clone().find(|it| !map.is_declaration(it.start));
            let target = selection.wgsl(&output.code).or(code).or_else(|| homes.next());
            match target {
                None if is_new_file => self.view.open_at(output.entry_start()),
                target => self.view.follow(target),
            }
        }
    }

    pub fn header(&self, ui: &mut Ui, scene: &Scene) {
        if scene.selection.main().is_some()
            && self.links.is_current()
            && self.links.spans().is_empty()
        {
            ui.add_space(8.0);
            ui.label(RichText::new("no code for the selection").small().weak())
                .on_hover_text("It was folded into other code, or its result is not used.");
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let output = match (scene.entry, scene.build.translated(), scene.build.output()) {
            (None, ..) => {
                return placeholder(
                    ui,
                    None,
                    "Nothing to translate",
                    "This file has no entry point.",
                );
            }
            (_, Step::Unavailable(message), _) => {
                return placeholder(ui, Some(Icon::Error), "The translation failed", &message);
            }
            (.., None) => return placeholder(ui, None, "Translating…", ""),
            (.., Some(output)) => output,
        };
        self.follow(output, scene);
        let map = output.translation.source_map();
        let marks = self.marks.get(&output.code, scene.build.notices(), |notice| {
            notice.wgsl.clone().or_else(|| output.home(notice.instruction()?))
        });
        let (id, shared) = (Id::unique(("wgsl", output.entry())), Arc::clone(output));
        navigation::returned(scene, id).into_iter().for_each(|it| self.view.go_to(it));
        let lit = self.lit.get(scene, &output.code, move |shader, all, roots| {
            let mut spans =
                shared.translation.source_map().own_spans_of(all, &shader.computing(all));
            spans.extend(roots.iter().filter_map(|&id| shared.home(id)));
            spans
        });
        let (linked, hovered, commands) =
            (self.links.spans(), self.hovered.clone(), navigation::COMMANDS);
        let decorations =
            Decorations { linked, marks, hovered, lit, commands, ..Default::default() };
        let shown = self.view.ui(ui, scene.workers, &output.code, &decorations, scene.has_keys);
        let line_of = |id| output.home(id).map(|span| output.code.line_of(span.start));
        // A line also mentions its operands, whose breakpoints would show on the lines above.
        let on = |line| {
            let ids = output.instructions_in(output.code.content(line));
            ids.filter(move |&id| line_of(id) == Some(line))
        };
        scene.stepping.mark_rows(ui, &shown, line_of, on);
        match shown.picked.clone() {
            Some(click) if click.is_empty() => {
                let content = output.code.content(output.code.line_of(click.start));
                // A click beside the text means the statement on that line.
                let offset =
                    if content.contains(&click.start) { click.start } else { content.start };
                let (span, instructions) = map.at(offset).unzip();
                scene.selection.set(instructions.unwrap_or_default(), Some(scene.pane));
                scene.selection.set_wgsl(&output.code, span);
            }
            Some(range) => scene.selection.set(output.instructions_in(range), Some(scene.pane)),
            None => {}
        }
        navigation::serve(scene, &shown, id, |word| {
            let found = map.at(word.span.start).filter(|_| !map.is_declaration(word.span.start));
            output.shader.value_among(found.map(|(_, ids)| ids).unwrap_or_default())
        });
        let (hovered, instructions) = shown.hovered.and_then(|offset| map.at(offset)).unzip();
        if std::mem::replace(&mut self.hovered, hovered.clone()) != hovered {
            ui.ctx().request_repaint();
        }
        if let Some(instructions) = instructions.filter(|ids| !ids.is_empty()) {
            let list = |ui: &mut Ui| {
                scene.stepping.explain(ui, &instructions);
                tooltip::list(ui, &output.shader, instructions.into_iter());
            };
            shown.response.on_hover_ui_at_pointer(list);
        }
    }

    pub fn top_line(&self) -> usize {
        self.view.top_line()
    }

    pub fn command(&mut self, command: Command) -> bool {
        self.view.command(command)
    }
}
