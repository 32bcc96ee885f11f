//! The control-flow graph, with pan and zoom. Only what is in view is drawn.

use std::sync::Arc;

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    Align, Align2, Color32, FontId, Key, Layout as UiLayout, Pos2, Rect, Response, Role, Sense,
    Shape, Stroke, StrokeKind, Ui, UiBuilder, Vec2, vec2,
};

use super::{Change, Follower, Scene, tooltip};
use crate::app::look::{Icon, Palette, counted, describe, icon_button, paint_elided};
use crate::app::model::{Flow, FlowBlock, Layout, Route};

/// Zooming out stops here, which bounds how many blocks can be in view.
const MIN_ZOOM: f32 = 0.08;
const MAX_ZOOM: f32 = 2.0;
/// Below this, blocks are plain boxes.
const LEGIBLE_ZOOM: f32 = 0.45;
/// A graph that would have to shrink further to fit opens at its entry instead.
const OPENING_ZOOM: f32 = 0.8;
const MAX_EDGES_DRAWN: usize = 1500;
const MARGIN: f32 = 20.0;
const TOOLS_HEIGHT: f32 = 28.0;

#[derive(Default)]
pub struct GraphView {
    /// From the layout to the pane, whose top centre is the origin.
    transform: TSTransform,
    follower: Follower<Flow>,
}

impl GraphView {
    pub fn ui(&mut self, ui: &mut Ui, scene: &mut Scene, flow: &Arc<Flow>) {
        let pane = ui.available_rect_before_wrap();
        let (area, tools) = pane.split_top_bottom_at_y(pane.bottom() - TOOLS_HEIGHT);
        let layout = &flow.layout;
        let change = self.follower.change(flow, scene);
        if change == Some(Change::Data) {
            self.fit(layout, area, OPENING_ZOOM);
        }
        let main = scene.selection.main().filter(|id| id.function == flow.function.0);
        let main = main.map(|id| flow.block_of(id.index)).filter(|&at| at < flow.blocks.len());
        if let Some(block) = main.filter(|_| change.is_some_and(|change| change != Change::Own)) {
            self.reveal(layout.nodes[block], area);
        }
        let response = ui.interact(area, ui.scope_id().with("canvas"), Sense::CLICK | Sense::DRAG);
        self.navigate(ui, &response, layout, area);
        if scene.has_keys && ui.memory(|memory| memory.focused().is_none()) {
            self.keyboard(ui, scene, flow, main, area);
        }
        self.tools(ui, flow, area, tools);

        ui.shrink_clip_rect(area);
        let to_screen = self.placed_in(area);
        let visible = to_screen.inverse() * area;
        let is_selected = |block: usize| scene.selection.touches(&flow.blocks[block].run);
        let routes = layout.routes.iter().filter(|route| is_in_view(route, visible));
        let walk = scene.stepping.walk();
        for route in routes.take(MAX_EDGES_DRAWN) {
            let [from, to] = [route.from, route.to].map(|block| &flow.blocks[block].run);
            let (width, opacity) = match walk.map(|walk| walk.has_taken(from, to)) {
                Some(true) => (2.6, 1.0),
                Some(false) => (1.1, 0.45),
                None if is_selected(route.from) || is_selected(route.to) => (1.9, 1.0),
                None => (1.1, 1.0),
            };
            paint_route(ui, flow, route, to_screen, width, opacity);
        }
        let pointer = response.hover_pos().or(response.interact_pointer_pos());
        let mut pointed = None;
        for node in layout.nodes_in(visible) {
            let rect = to_screen * layout.nodes[node];
            let is_pointed = pointer.is_some_and(|pointer| rect.contains(pointer));
            pointed = pointed.or(is_pointed.then_some(&flow.blocks[node]));
            paint_node(
                ui,
                &flow.blocks[node],
                rect,
                to_screen.scaling,
                is_selected(node),
                is_pointed,
            );
            if let Some(walk) = walk {
                walk.paint_block(
                    ui,
                    rect,
                    to_screen.scaling,
                    &flow.blocks[node].name,
                    &flow.blocks[node].run,
                );
            }
        }
        if response.clicked() {
            scene.selection.set(pointed.iter().flat_map(|block| block.run.ids()), Some(scene.pane));
        }
        if let Some(block) = pointed {
            response.on_hover_ui_at_pointer(|ui| {
                ui.label(format!("{}, {}", block.name, block.summary()));
                tooltip::list(ui, scene.shader, block.run.ids());
            });
        }
    }

    fn placed_in(&self, area: Rect) -> TSTransform {
        TSTransform::from_translation(area.center_top().to_vec2()) * self.transform
    }

    /// Shows the whole graph if that needs no less than `least_zoom`, and else its entry.
    fn fit(&mut self, layout: &Layout, area: Rect, least_zoom: f32) {
        let room = (area.size() - Vec2::splat(2.0 * MARGIN)) / layout.bounds.size();
        let zoom = room.min_elem().clamp(least_zoom, 1.0);
        let entry = layout.nodes.first().unwrap_or(&layout.bounds);
        let slack = ((area.width() / zoom - entry.width()) / 2.0 - MARGIN).max(0.0);
        let middle =
            layout.bounds.center().x.clamp(entry.center().x - slack, entry.center().x + slack);
        let top = vec2(middle, layout.bounds.top());
        self.transform = TSTransform::new(vec2(0.0, MARGIN) - top * zoom, zoom);
    }

    fn reveal(&mut self, node: Rect, area: Rect) {
        let node = self.placed_in(area) * node;
        let offset = area.center() - node.center();
        if !area.x_range().contains(node.left()) || !area.x_range().contains(node.right()) {
            self.transform.translation.x += offset.x;
        }
        if node.top() < area.top() || node.bottom() > area.bottom() - MARGIN {
            self.transform.translation.y += offset.y;
        }
    }

    fn zoom(&mut self, factor: f32, around: Pos2, area: Rect) {
        let fixed = self.placed_in(area).inverse() * around;
        self.transform.scaling = (self.transform.scaling * factor).clamp(MIN_ZOOM, MAX_ZOOM);
        self.transform.translation += around - self.placed_in(area) * fixed;
    }

    fn navigate(&mut self, ui: &Ui, response: &Response, layout: &Layout, area: Rect) {
        self.transform.translation += response.drag_delta();
        if let Some(pointer) = response.hover_pos() {
            let (factor, scroll) =
                ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta()));
            self.zoom(factor, pointer, area);
            self.transform.translation += scroll;
        }
        // The graph cannot be lost off an edge.
        let bounds = self.placed_in(area) * layout.bounds;
        let kept = area.shrink2(area.size().min(bounds.size()).min(Vec2::splat(120.0)) / 2.0);
        self.transform.translation += (kept.min - bounds.max).max(Vec2::ZERO);
        self.transform.translation -= (bounds.min - kept.max).max(Vec2::ZERO);
    }

    fn keyboard(
        &mut self,
        ui: &Ui,
        scene: &mut Scene,
        flow: &Flow,
        main: Option<usize>,
        area: Rect,
    ) {
        let pressed = |key| ui.input(|input| input.key_pressed(key) && !input.modifiers.command);
        if pressed(Key::F) {
            self.fit(&flow.layout, area, MIN_ZOOM);
        }
        for (key, factor) in [(Key::Plus, 1.25), (Key::Equals, 1.25), (Key::Minus, 0.8)] {
            if pressed(key) {
                self.zoom(factor, area.center(), area);
            }
        }
        let by = isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp));
        let next = main.map_or(0, |block| block.saturating_add_signed(by));
        if let Some(block) = flow.blocks.get(next).filter(|_| by != 0) {
            scene.selection.set(block.run.ids(), None);
        }
    }

    fn tools(&mut self, ui: &mut Ui, flow: &Flow, area: Rect, strip: Rect) {
        let builder = UiBuilder::new().max_rect(strip.shrink2(vec2(8.0, 0.0)));
        let ui = &mut ui.new_child(builder.layout(UiLayout::right_to_left(Align::Center)));
        ui.spacing_mut().item_spacing.x = 0.0;
        if icon_button(ui, Icon::Fit, "Fit the graph", None).clicked() {
            self.fit(&flow.layout, area, MIN_ZOOM);
        }
        for (icon, label, factor) in [(Icon::Plus, "Zoom in", 1.25), (Icon::Minus, "Zoom out", 0.8)]
        {
            if icon_button(ui, icon, label, None).clicked() {
                self.zoom(factor, area.center(), area);
            }
        }
        let percent = self.transform.scaling * 100.0;
        let text = format!("{}, at {percent:.0}%", counted(flow.blocks.len(), "block"));
        let weak = Palette::of(ui).weak;
        paint_elided(ui, ui.available_rect_before_wrap(), &text, FontId::proportional(12.0), weak);
    }
}

fn is_in_view(route: &Route, visible: Rect) -> bool {
    route.bounds.expand(8.0).intersects(visible)
        && (!route.is_cut || route.points.iter().any(|&point| visible.contains(point)))
}

/// Half-point steps keep the glyph atlas from filling up during a zoom.
fn scaled(size: f32, zoom: f32) -> f32 {
    (size * zoom * 2.0).round() / 2.0
}

fn paint_node(
    ui: &Ui,
    block: &FlowBlock,
    rect: Rect,
    zoom: f32,
    is_selected: bool,
    is_pointed: bool,
) {
    let palette = Palette::of(ui);
    let (fill, stroke) = match (is_selected, is_pointed) {
        (true, _) => (palette.linked, Stroke::new(1.5, palette.accent)),
        (_, true) => (palette.hovered, Stroke::new(1.0, palette.weak)),
        _ => (palette.panel, Stroke::new(1.0, palette.weak.gamma_multiply(0.6))),
    };
    ui.painter().rect(rect, 5.0 * zoom, fill, stroke, StrokeKind::Inside);
    if zoom < LEGIBLE_ZOOM {
        return;
    }
    let (title, detail) = rect.shrink2(vec2(8.0, 3.0) * zoom).split_top_bottom_at_fraction(0.52);
    let small = FontId::proportional(scaled(12.0, zoom));
    let count = block.run.indices.len();
    let (detail_text, detail_color, title_end) = if block.notable.is_empty() {
        (&counted(count, "instruction"), palette.weak, title.right())
    } else {
        let (corner, font) = (title.right_center(), small.clone());
        let drawn = ui.painter().text(corner, Align2::RIGHT_CENTER, count, font, palette.weak);
        (&block.notable, palette.function, drawn.left())
    };
    let font = FontId::monospace(scaled(13.0, zoom));
    paint_elided(ui, title.with_max_x(title_end), &block.name, font, palette.value);
    paint_elided(ui, detail, detail_text, small, detail_color);
    let response = ui.interact(rect, ui.scope_id().with(block.run.indices.start), Sense::hover());
    describe(&response, Role::Label, &format!("Block {}", block.name));
}

fn paint_route(
    ui: &Ui,
    flow: &Flow,
    route: &Route,
    to_screen: TSTransform,
    width: f32,
    opacity: f32,
) {
    let (palette, painter, zoom) = (Palette::of(ui), ui.painter(), to_screen.scaling);
    let labels = &flow.blocks[route.from].labels;
    let label = labels.get(route.port).map_or("", String::as_str);
    let color = match label {
        _ if route.is_back => palette.keyword,
        "true" => palette.good,
        "false" => palette.number,
        _ => palette.weak,
    };
    let color = color.gamma_multiply(opacity);
    let stroke = Stroke::new(width * zoom.clamp(0.6, 1.2), color);
    let points: Vec<_> = route.points.iter().map(|&point| to_screen * point).collect();
    let (Some(&start), Some(&end)) = (points.first(), points.last()) else { return };
    let is_legible = zoom >= LEGIBLE_ZOOM;
    if route.is_cut {
        painter.extend(points.chunks(2).map(|stub| Shape::line(stub.to_vec(), stroke)));
    } else if route.is_back && is_legible {
        let near = ui.clip_rect().expand(120.0 * zoom);
        let shown: Vec<_> = points.into_iter().filter(|p| near.y_range().contains(p.y)).collect();
        painter.extend(Shape::dashed_line(&shown, stroke, 6.0 * zoom, 3.0 * zoom));
    } else {
        painter.add(Shape::line(points, stroke));
    }
    if !is_legible {
        return;
    }
    let head =
        [vec2(0.0, 0.0), vec2(-4.0, -7.0), vec2(4.0, -7.0)].map(|corner| end + corner * zoom);
    painter.add(Shape::convex_polygon(head.into(), color, Stroke::NONE));

    let caption = |at: Pos2, anchor: Align2, text: String| {
        let font = FontId::proportional(scaled(11.5, zoom));
        let galley = painter.layout_no_wrap(text, font, Color32::PLACEHOLDER);
        let rect = anchor.anchor_size(at, galley.size());
        painter.rect_filled(
            rect.expand2(vec2(1.0, -1.5)),
            2.0,
            palette.canvas.gamma_multiply(0.85),
        );
        painter.galley(rect.min, galley, color);
    };
    // A switch's labels would collide where its edges leave, so they sit where the edges arrive.
    if labels.len() > 2 && !route.is_cut {
        caption(end + vec2(6.0, -2.0) * zoom, Align2::LEFT_BOTTOM, label.to_owned());
    } else if !label.is_empty() || route.is_cut {
        let is_left = start.x < (to_screen * flow.layout.nodes[route.from].center()).x;
        let (anchor, side) =
            if is_left { (Align2::RIGHT_TOP, -4.0) } else { (Align2::LEFT_TOP, 4.0) };
        let target = if route.is_cut {
            format!(" → {}", flow.blocks[route.to].name)
        } else {
            String::new()
        };
        caption(start + vec2(side, 0.5) * zoom, anchor, format!("{label}{target}"));
    }
}
