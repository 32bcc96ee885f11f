//! The control-flow graph, with pan, zoom and folding. Only what is in view is drawn.

mod camera;
mod minimap;
mod paint;

use std::sync::Arc;

use eframe::egui::{Align, FontId, Key, Layout, Pos2, Rect, Response, Sense, Ui, UiBuilder, vec2};

use self::camera::{Camera, MIN_ZOOM};
use self::paint::{Handle, NodeLook, is_in_view, paint_handle, paint_node, paint_route};
use super::{Change, Follower, Scene, tooltip};
use crate::app::command::Command;
use crate::app::heat::{HeatMap, tint};
use crate::app::job::{Job, Same};
use crate::app::look::{Icon, Palette, counted, icon_button, paint_elided, placeholder};
use crate::app::model::{Diagram, Flow, Folds, Part, RegionId};

/// A graph that would have to shrink further to fit opens at its entry instead.
const OPENING_ZOOM: f32 = 0.8;
const MAX_EDGES_DRAWN: usize = 1500;
const TOOLS_HEIGHT: f32 = 28.0;

/// Where the camera goes once the next diagram is laid out.
#[derive(Clone, Copy)]
enum Aim {
    Entry,
    Block(usize),
    /// The node with this block stays at this point of the screen.
    Pinned(usize, Pos2),
}

#[derive(Default)]
pub struct GraphView {
    camera: Camera,
    follower: Follower<Flow>,
    folds: Folds,
    diagram: Job<(Same<Flow>, Folds), Diagram>,
    aim: Option<Aim>,
    /// `Fold` or `Unfold`, for the selected node.
    asked: Option<Command>,
    heat: Option<NodeHeat>,
}

struct NodeHeat {
    of: (Same<Diagram>, Same<HeatMap>),
    /// For each node, its warmth and its figure, unless that is zero.
    values: Vec<Option<(f32, String)>>,
}

impl NodeHeat {
    fn new(of: (Same<Diagram>, Same<HeatMap>)) -> Self {
        let (diagram, map) = (&of.0.0, &of.1.0);
        let values: Vec<_> =
            (0..diagram.nodes.len()).map(|it| map.value(diagram.instructions(it))).collect();
        let greatest = values.iter().copied().reduce(f64::max);
        let shown =
            |value: f64| (value > 0.0).then(|| (map.warmth(value, greatest), map.label(value)));
        Self { values: values.into_iter().map(shown).collect(), of }
    }
}

impl GraphView {
    pub fn diagram(&self) -> Option<&Arc<Diagram>> {
        self.diagram.latest()?.ok()
    }

    pub fn ui(&mut self, ui: &mut Ui, scene: &mut Scene, flow: &Arc<Flow>) {
        let pane = ui.available_rect_before_wrap();
        let (area, tools) = pane.split_top_bottom_at_y(pane.bottom() - TOOLS_HEIGHT);
        let main = scene.selection.main().filter(|id| id.function == flow.function.0);
        let main = main.map(|id| flow.block_of(id.index)).filter(|&at| at < flow.blocks.len());
        self.follow(scene, flow, main);
        self.lay_out(scene, flow);
        let diagram = match self.diagram.latest() {
            Some(Ok(diagram)) => Arc::clone(diagram),
            Some(Err(crash)) => {
                return placeholder(ui, Some(Icon::Error), "No graph", &crash.to_string());
            }
            None => return placeholder(ui, None, "Laying out…", ""),
        };
        self.take_aim(&diagram, area);
        let of = scene.stepping.heat.map.clone().map(|map| (Same(Arc::clone(&diagram)), Same(map)));
        if self.heat.as_ref().map(|it| &it.of) != of.as_ref() {
            self.heat = of.map(NodeHeat::new);
        }

        let response = ui.interact(area, ui.scope_id().with("canvas"), Sense::CLICK | Sense::DRAG);
        self.camera.navigate(ui, &response, &diagram.layout, area);
        let main = main.map(|block| diagram.node_of(block));
        if scene.has_keys && ui.memory(|memory| memory.focused().is_none()) {
            self.keyboard(ui, scene, &diagram, main, area);
        }
        self.fold_as_asked(&diagram, main, area);
        self.tools(ui, &diagram, area, tools);
        ui.shrink_clip_rect(area);
        self.edges(ui, scene, &diagram, area);
        self.nodes(ui, scene, &diagram, area, response);
        self.minimap(ui, scene, &diagram, area);
        self.lay_out(scene, flow);
    }

    fn lay_out(&mut self, scene: &Scene, flow: &Arc<Flow>) {
        let key = (Same(Arc::clone(flow)), self.folds.clone());
        self.diagram.want(scene.workers, &key, |(Same(flow), folds)| Diagram::new(flow, &folds));
    }

    /// A block that is chosen elsewhere is unfolded and brought into view.
    fn follow(&mut self, scene: &Scene, flow: &Arc<Flow>, main: Option<usize>) {
        let change = self.follower.change(flow, scene);
        if change == Some(Change::Data) {
            (self.folds, self.diagram) = (flow.regions.opening_folds(), Job::default());
            (self.aim, self.camera) = (Some(Aim::Entry), Camera::default());
        }
        if let Some(block) = main.filter(|_| change.is_some_and(|change| change != Change::Own)) {
            flow.regions.around(Part::Block(block)).for_each(|id| _ = self.folds.remove(&id));
            self.aim = Some(Aim::Block(block));
        }
    }

    fn take_aim(&mut self, diagram: &Diagram, area: Rect) {
        let (layout, is_ready) = (&diagram.layout, self.diagram.current().is_some());
        let Some(aim) = self.aim.take_if(|_| is_ready) else { return };
        if matches!(aim, Aim::Entry) || !self.camera.is_placed() {
            self.camera.fit(layout, area, OPENING_ZOOM);
        }
        let node = |block| layout.nodes[diagram.node_of(block)];
        match aim {
            Aim::Entry => {}
            Aim::Block(block) => self.camera.reveal(node(block), area),
            Aim::Pinned(block, at) => self.camera.pin(node(block).min, at, area),
        }
    }

    /// Folds or unfolds a region, and keeps its start where it is if that is in view.
    fn toggle(&mut self, diagram: &Diagram, id: RegionId, area: Rect) {
        let block = diagram.flow.regions.blocks(id)[0];
        let node = self.camera.placed_in(area) * diagram.layout.nodes[diagram.node_of(block)];
        self.aim = Some(if area.intersects(node) {
            Aim::Pinned(block, node.min)
        } else {
            Aim::Block(block)
        });
        if !self.folds.remove(&id) {
            self.folds.insert(id);
        }
    }

    /// Whether it is one of those that fold.
    pub fn command(&mut self, command: Command) -> bool {
        match command {
            Command::Fold | Command::Unfold => self.asked = Some(command),
            Command::FoldAll => self.fold_all(self.folds.is_empty()),
            _ => return false,
        }
        true
    }

    fn fold_as_asked(&mut self, diagram: &Diagram, main: Option<usize>, area: Rect) {
        let toggled = match (self.asked.take(), main.map(|node| diagram.nodes[node].part)) {
            (Some(Command::Fold), Some(part)) => diagram.flow.regions.around(part).next(),
            (Some(Command::Unfold), Some(Part::Region(id))) => Some(id),
            _ => None,
        };
        toggled.into_iter().for_each(|id| self.toggle(diagram, id, area));
    }

    fn fold_all(&mut self, is_folded: bool) {
        let all = self.diagram().filter(|_| is_folded).map(|it| it.flow.regions.all());
        (self.folds, self.aim) = (all.unwrap_or_default(), Some(Aim::Entry));
    }

    fn edges(&self, ui: &Ui, scene: &Scene, diagram: &Diagram, area: Rect) {
        let to_screen = self.camera.placed_in(area);
        let (visible, blocks) = (to_screen.inverse() * area, &diagram.flow.blocks);
        let routes = diagram.layout.routes.iter().filter(|route| is_in_view(route, visible));
        for route in routes.take(MAX_EDGES_DRAWN) {
            let edges = &diagram.nodes[route.from].exits[route.port].edges;
            let is_taken = scene.stepping.walk().map(|walk| {
                edges.iter().any(|&[from, to]| walk.has_taken(&blocks[from].run, &blocks[to].run))
            });
            let (width, opacity) = match is_taken {
                Some(true) => (2.6, 1.0),
                Some(false) => (1.1, 0.45),
                None if [route.from, route.to]
                    .iter()
                    .any(|&it| is_selected(scene, diagram, it)) =>
                {
                    (1.9, 1.0)
                }
                None => (1.1, 1.0),
            };
            paint_route(ui, diagram, route, to_screen, width, opacity);
        }
    }

    fn nodes(
        &mut self,
        ui: &Ui,
        scene: &mut Scene,
        diagram: &Diagram,
        area: Rect,
        response: Response,
    ) {
        let (to_screen, flow) = (self.camera.placed_in(area), &diagram.flow);
        let pointer = response.hover_pos().or(response.interact_pointer_pos());
        let (mut pointed, mut toggled, zoom) = (None, None, to_screen.scaling);
        for index in diagram.layout.nodes_in(to_screen.inverse() * area) {
            let (node, rect) = (&diagram.nodes[index], to_screen * diagram.layout.nodes[index]);
            let is_pointed = pointer.is_some_and(|pointer| rect.contains(pointer));
            pointed = pointed.or(is_pointed.then_some(index));
            let heat = self.heat.as_ref().and_then(|it| it.values[index].as_ref());
            let look =
                NodeLook { is_selected: is_selected(scene, diagram, index), is_pointed, heat };
            paint_node(ui, node, rect, zoom, look);
            if let Some(walk) = scene.stepping.walk() {
                walk.paint_block(ui, rect, zoom, &node.title, &flow.blocks[node.blocks[0]].run);
            }
            let folded = if let Part::Region(id) = node.part { Some(id) } else { None };
            for (handle, id) in [(Handle::Fold, node.heads), (Handle::Unfold, folded)] {
                let is_clicked =
                    |&id: &RegionId| paint_handle(ui, handle, &flow.region_title(id), rect, zoom);
                toggled = toggled.or(id.filter(is_clicked));
            }
            toggled = toggled.or(folded.filter(|_| is_pointed && response.double_clicked()));
        }
        toggled.into_iter().for_each(|id| self.toggle(diagram, id, area));
        if response.clicked() {
            let ids = pointed.into_iter().flat_map(|node| diagram.instructions(node));
            scene.selection.set(ids, Some(scene.pane));
        }
        if let Some(node) = pointed.map(|index| &diagram.nodes[index]) {
            response.on_hover_ui_at_pointer(|ui| {
                ui.label(format!("{}, {}", node.title, node.summary()));
                match node.part {
                    Part::Block(block) => {
                        tooltip::list(ui, scene.shader, flow.blocks[block].run.ids())
                    }
                    Part::Region(_) => drop(ui.weak("Double-click to unfold it")),
                }
            });
        }
    }

    fn minimap(&mut self, ui: &Ui, scene: &Scene, diagram: &Diagram, area: Rect) {
        let (palette, visible) = (Palette::of(ui), self.camera.placed_in(area).inverse() * area);
        let colour_of = |node: usize| match &self.heat {
            _ if is_selected(scene, diagram, node) => palette.accent,
            Some(heat) => {
                let tint = heat.values[node].as_ref().map(|it| tint(it.0)).unwrap_or_default();
                palette.hovered.blend(tint).blend(tint).blend(tint)
            }
            None if diagram.nodes[node].is_folded() => palette.text,
            None => palette.weak.gamma_multiply(0.7),
        };
        if let Some(point) = minimap::show(ui, (area, visible), &diagram.layout, colour_of) {
            self.camera.pin(point, area.center(), area);
            ui.ctx().request_repaint();
        }
    }

    fn keyboard(
        &mut self,
        ui: &Ui,
        scene: &mut Scene,
        diagram: &Diagram,
        main: Option<usize>,
        area: Rect,
    ) {
        let pressed = |key| ui.input(|input| input.key_pressed(key) && !input.modifiers.command);
        if pressed(Key::F) {
            self.camera.fit(&diagram.layout, area, MIN_ZOOM);
        }
        for (key, factor) in [(Key::Plus, 1.25), (Key::Equals, 1.25), (Key::Minus, 0.8)] {
            if pressed(key) {
                self.camera.zoom(factor, area.center(), area);
            }
        }
        let by = isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp));
        let next = main.map_or(0, |node| node.saturating_add_signed(by));
        if by != 0 && next < diagram.nodes.len() {
            scene.selection.set(diagram.instructions(next), Some(scene.pane));
            self.camera.reveal(diagram.layout.nodes[next], area);
        }
        let folding = [(Key::ArrowLeft, Command::Fold), (Key::ArrowRight, Command::Unfold)];
        self.asked = folding.into_iter().find(|it| pressed(it.0)).map(|it| it.1).or(self.asked);
    }

    fn tools(&mut self, ui: &mut Ui, diagram: &Diagram, area: Rect, strip: Rect) {
        let builder = UiBuilder::new().max_rect(strip.shrink2(vec2(8.0, 0.0)));
        let ui = &mut ui.new_child(builder.layout(Layout::right_to_left(Align::Center)));
        ui.spacing_mut().item_spacing.x = 0.0;
        if icon_button(ui, Icon::Fit, "Fit the graph", None).clicked() {
            self.camera.fit(&diagram.layout, area, MIN_ZOOM);
        }
        for (icon, label, factor) in [(Icon::Plus, "Zoom in", 1.25), (Icon::Minus, "Zoom out", 0.8)]
        {
            if icon_button(ui, icon, label, None).clicked() {
                self.camera.zoom(factor, area.center(), area);
            }
        }
        let folds = [
            (Icon::Down, "Unfold the whole graph", false),
            (Icon::Up, "Fold the whole graph", true),
        ];
        for (icon, label, is_folded) in folds {
            if icon_button(ui, icon, label, None).clicked() {
                self.fold_all(is_folded);
            }
        }
        let percent = self.camera.scale() * 100.0;
        let text = format!("{}, at {percent:.0}%", counted(diagram.flow.blocks.len(), "block"));
        let weak = Palette::of(ui).weak;
        paint_elided(ui, ui.available_rect_before_wrap(), &text, FontId::proportional(12.0), weak);
    }
}

fn is_selected(scene: &Scene, diagram: &Diagram, node: usize) -> bool {
    let mut blocks = diagram.nodes[node].blocks.iter();
    scene.selection.main().is_some()
        && blocks.any(|&it| scene.selection.touches(&diagram.flow.blocks[it].run))
}
