//! The translated text, linked expression by expression to the DXIL.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{RichText, Ui};

use super::{Change, Contents, Follower, Marks, Pane, Scene, merged, tooltip};
use crate::app::code::{CodeView, Decorations};
use crate::app::command::Command;
use crate::app::job::Same;
use crate::app::look::{Icon, Palette, icon, placeholder};
use crate::app::model::{Output, Shader, Step};
use crate::document::Status;
use crate::emit::SourceMap;
use crate::finding::InstructionId;

/// Bounds the work of dragging over a huge text.
const MAX_PROBES: usize = 20_000;

#[derive(Default)]
pub struct WgslPane {
    view: CodeView,
    follower: Follower<Output>,
    shader: Option<Same<Shader>>,
    linked: Vec<Range<usize>>,
    hovered: Option<Range<usize>>,
    marks: Marks,
}

impl WgslPane {
    fn follow(&mut self, output: &Arc<Output>, scene: &mut Scene) {
        let Some(change) = self.follower.change(output, scene) else { return };
        if change == Change::Data {
            scene.selection.set_wgsl(None);
        }
        let (map, selection) = (output.translation.source_map(), &scene.selection);
        self.linked = match selection.wgsl() {
            Some(exact) => vec![exact],
            None => merged(map.spans_of(selection.instructions())),
        };
        if change != Change::Own {
            let shader = Some(Same(Arc::clone(&output.shader)));
            let is_new_file = std::mem::replace(&mut self.shader, shader.clone()) != shader;
            let main = selection.main().and_then(|id| first_span(map, id));
            let target = selection.wgsl().or(main).or(self.linked.first().cloned());
            self.view.follow(target.or(is_new_file.then_some(0..0)));
        }
    }
}

fn first_span(map: &SourceMap, id: InstructionId) -> Option<Range<usize>> {
    map.spans_of(&[id]).into_iter().next()
}

impl Pane for WgslPane {
    fn title(&self) -> &'static str {
        "WGSL"
    }

    fn header(&mut self, ui: &mut Ui, scene: &Scene) {
        let Some(output) = scene.build.output() else { return };
        if output.translation.status() != Status::Ok {
            icon(ui, Icon::Error);
            ui.label(RichText::new("incomplete").small().color(Palette::of(ui).error))
                .on_hover_text("The findings say what is missing. This text is only for reading.");
        } else if scene.selection.main().is_some() && self.linked.is_empty() {
            ui.label(RichText::new("the selection has no code here").small().weak())
                .on_hover_text("It was folded into other code, or its result is not used.");
        }
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let output = match (scene.entry, scene.build.translated(), scene.build.output()) {
            (None, ..) => {
                return placeholder(
                    ui,
                    None,
                    "Nothing to translate",
                    "This library has no entry point.",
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
            notice.wgsl.clone().or_else(|| first_span(map, notice.instruction()?))
        });
        let hovered = self.hovered.clone();
        let decorations = Decorations { linked: &self.linked, marks, headings: &[], hovered };
        let shown = self.view.ui(ui, scene.workers, &output.code, &decorations, scene.has_keys);
        match shown.picked {
            Some(click) if click.is_empty() => {
                let content = output.code.content(output.code.line_of(click.start));
                // A click beside the text means the statement on that line.
                let offset =
                    if content.contains(&click.start) { click.start } else { content.start };
                let (span, instructions) = map.at(offset).unzip();
                scene.selection.set(instructions.unwrap_or_default(), Some(scene.pane));
                scene.selection.set_wgsl(span);
            }
            Some(range) => {
                let step = range.len() / MAX_PROBES + 1;
                let mut spans: Vec<_> = range.step_by(step).filter_map(|at| map.at(at)).collect();
                spans.dedup_by(|a, b| a.0 == b.0);
                scene.selection.set(spans.into_iter().flat_map(|(_, ids)| ids), Some(scene.pane));
            }
            None => {}
        }
        let (hovered, instructions) = shown.hovered.and_then(|offset| map.at(offset)).unzip();
        if std::mem::replace(&mut self.hovered, hovered.clone()) != hovered {
            ui.ctx().request_repaint();
        }
        if let Some(instructions) = instructions.filter(|ids| !ids.is_empty()) {
            let list = |ui: &mut Ui| tooltip::list(ui, &output.shader, instructions.into_iter());
            shown.response.on_hover_ui_at_pointer(list);
        }
    }

    fn command(&mut self, command: Command) -> bool {
        self.view.command(command)
    }

    fn contents(&self, scene: &Scene) -> Option<Contents> {
        let output = scene.build.output()?;
        Some(Contents { code: Arc::clone(&output.code), extension: "wgsl" })
    }
}
