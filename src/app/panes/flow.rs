//! The control flow of one function: the one that holds the selection, or else the entry point.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::Ui;

use super::graph::GraphView;
use super::{Change, Contents, Follower, Pane, Scene};
use crate::app::code::{CodeView, Decorations};
use crate::app::command::Command;
use crate::app::dialog::Forms;
use crate::app::job::{Job, Same};
use crate::app::look::{Icon, placeholder, tabs};
use crate::app::model::{Flow, Shader};
use crate::app::selection::Run;
use crate::bitcode::FunctionId;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum View {
    #[default]
    Graph,
    Tree,
}

#[derive(Default)]
pub struct FlowPane {
    view: View,
    flow: Job<(Same<Shader>, FunctionId), Option<Arc<Flow>>>,
    graph: GraphView,
    tree: TreeView,
}

fn function_to_show(scene: &Scene) -> Option<FunctionId> {
    let (document, module) = (&scene.shader.document, scene.shader.document.module());
    let selected = scene.selection.main().map(|id| FunctionId(id.function));
    let entry = scene.entry.and_then(|entry| document.entry_point(entry).function);
    selected.or(entry).or_else(|| module.function_ids().find(|&id| module[id].body.is_some()))
}

impl Pane for FlowPane {
    fn title(&self) -> &'static str {
        "Control flow"
    }

    fn has_little_to_say(&self, scene: &Scene) -> bool {
        let functions = &scene.shader.document.module().functions;
        functions.iter().filter_map(|it| it.body.as_ref()).all(|body| body.blocks.len() <= 1)
    }

    fn header(&mut self, ui: &mut Ui, _: &Scene) {
        let choices = [
            (View::Graph, "Graph", "Blocks and the branches between them"),
            (View::Tree, "Tree", "The same blocks as ifs, loops and switches"),
        ];
        tabs(ui, &mut self.view, &choices);
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let Some(function) = function_to_show(scene) else {
            self.flow.hold();
            return placeholder(ui, None, "No code", "This container has no function body.");
        };
        let key = (Same(Arc::clone(scene.shader)), function);
        self.flow.want(scene.workers, &key, |(shader, id)| Flow::new(&shader.0, id).map(Arc::new));
        match self.flow.current().map(|result| result.map(|flow| (**flow).as_ref())) {
            None => placeholder(ui, None, "Laying out…", ""),
            Some(Err(crash)) => placeholder(ui, Some(Icon::Error), "No graph", &crash.to_string()),
            Some(Ok(None)) => placeholder(ui, None, "No code", "This function has no body."),
            Some(Ok(Some(flow))) => {
                // To each view, a choice made in the other comes from elsewhere.
                scene.pane = scene.pane.with(self.view == View::Graph);
                match self.view {
                    View::Graph => self.graph.ui(ui, scene, flow),
                    View::Tree => self.tree.ui(ui, scene, flow),
                }
            }
        }
    }

    fn command(&mut self, command: Command) -> bool {
        match (command, self.view) {
            (Command::SwitchView, View::Tree) => self.view = View::Graph,
            (Command::SwitchView, View::Graph) => self.view = View::Tree,
            (Command::Find, _) => {
                self.view = View::Tree;
                self.tree.view.command(command);
            }
            (_, View::Graph) => return self.graph.command(command),
            (_, View::Tree) => return self.tree.view.command(command),
        }
        true
    }

    fn contents(&self, _: &Scene) -> Option<Contents> {
        let flow = (**self.flow.current()?.ok()?).as_ref()?;
        let (code, extension) = match self.view {
            View::Graph => (&self.graph.diagram()?.drawings.svg, "svg"),
            View::Tree => (&flow.outline.code, "tree.txt"),
        };
        Some(Contents { code: Arc::clone(code), extension })
    }

    fn forms(&self) -> Option<Arc<dyn Forms>> {
        Some(self.graph.diagram().filter(|_| self.view == View::Graph)?.drawings.clone())
    }
}

#[derive(Default)]
struct TreeView {
    view: CodeView,
    follower: Follower<Flow>,
    linked: Vec<Range<usize>>,
}

impl TreeView {
    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene, flow: &Arc<Flow>) {
        let (outline, code) = (&flow.outline, &flow.outline.code);
        if let Some(change) = self.follower.change(flow, scene) {
            let rows_with = |test: &dyn Fn(&Run) -> bool| {
                let rows = outline.rows.iter().enumerate();
                let rows = rows.filter(|(_, row)| row.runs.iter().any(test));
                rows.map(|(line, _)| code.content(line)).collect::<Vec<_>>()
            };
            self.linked = rows_with(&|run| scene.selection.touches(run));
            let main =
                scene.selection.main().and_then(|id| rows_with(&|run| run.contains(id)).pop());
            if change != Change::Own {
                self.view.follow(main.or((change == Change::Data).then_some(0..0)));
            }
        }
        let decorations = Decorations { linked: &self.linked, ..Decorations::default() };
        let shown = self.view.ui(ui, scene.workers, code, &decorations, scene.has_keys);
        let runs_on = |line: usize| outline.rows.get(line).into_iter().flat_map(|row| &row.runs);
        if let Some(walk) = scene.stepping.walk() {
            walk.paint_counts(ui, &shown, |line| runs_on(line).next().cloned());
        }
        let line_of =
            |id| outline.rows.iter().rposition(|row| row.runs.iter().any(|it| it.contains(id)));
        scene.stepping.mark_rows(ui, &shown, line_of, |line| runs_on(line).flat_map(Run::ids));
        if let Some(picked) = shown.picked {
            let lines = code.lines_of(&picked);
            let runs = match outline.rows.get(lines.clone()) {
                Some(rows @ [_, _, ..]) => rows.iter().flat_map(|row| &row.runs).collect(),
                _ => outline.runs_of(lines.start),
            };
            scene.selection.set(runs.into_iter().flat_map(Run::ids), Some(scene.pane));
        }
    }
}
