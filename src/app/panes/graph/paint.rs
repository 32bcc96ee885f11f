//! Draws the nodes and edges of a graph, and the handles that fold it.

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    Align2, Color32, FontId, Pos2, Rect, Role, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, vec2,
};

use crate::app::heat::tint;
use crate::app::look::{Palette, describe, paint_elided};
use crate::app::model::{Diagram, Node, Route};

/// Below this, blocks are plain boxes.
const LEGIBLE_ZOOM: f32 = 0.45;

pub struct NodeLook<'a> {
    pub is_selected: bool,
    pub is_pointed: bool,
    /// Its warmth and its figure.
    pub heat: Option<&'a (f32, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    /// On the first node of an open region.
    Fold,
    Unfold,
}

pub fn is_in_view(route: &Route, visible: Rect) -> bool {
    route.bounds.expand(8.0).intersects(visible)
        && (!route.is_cut || route.points.iter().any(|&point| visible.contains(point)))
}

/// Half-point steps keep the glyph atlas from filling up during a zoom.
fn scaled(size: f32, zoom: f32) -> f32 {
    (size * zoom * 2.0).round() / 2.0
}

pub fn paint_node(ui: &Ui, node: &Node, rect: Rect, zoom: f32, look: NodeLook) {
    let (palette, painter) = (Palette::of(ui), ui.painter());
    let (fill, stroke) = match (look.is_selected, look.is_pointed) {
        (true, _) => (palette.linked, Stroke::new(1.5, palette.accent)),
        (_, true) => (palette.hovered, Stroke::new(1.0, palette.weak)),
        _ if node.is_folded() => (palette.raised, Stroke::new(1.0, palette.weak)),
        _ => (palette.panel, Stroke::new(1.0, palette.weak.gamma_multiply(0.6))),
    };
    let fill = look.heat.map_or(fill, |heat| fill.blend(tint(heat.0)).blend(tint(heat.0 * 0.5)));
    // A folded region is a stack of cards.
    for offset in [3.0, 0.0].into_iter().skip(usize::from(!node.is_folded())) {
        let card = rect.translate(Vec2::splat(offset * zoom));
        painter.rect(card, 5.0 * zoom, fill, stroke, StrokeKind::Inside);
    }
    if zoom < LEGIBLE_ZOOM {
        return;
    }
    let (title, detail) = rect.shrink2(vec2(8.0, 3.0) * zoom).split_top_bottom_at_fraction(0.52);
    let small = FontId::proportional(scaled(12.0, zoom));
    let (text, color, figure) = match look.heat {
        Some(heat) => (&node.size, palette.text, Some((heat.1.as_str(), palette.strong))),
        None if node.notable.is_empty() => (&node.size, palette.weak, None),
        None if node.is_folded() => (&node.summary(), palette.text, None),
        None => (
            &node.notable,
            palette.function,
            node.size.split(' ').next().map(|it| (it, palette.weak)),
        ),
    };
    // A region's title needs the whole line.
    let mut rows = [title, detail];
    if let Some((figure, color)) = figure {
        let row = &mut rows[usize::from(node.is_folded())];
        let drawn =
            painter.text(row.right_center(), Align2::RIGHT_CENTER, figure, small.clone(), color);
        row.max.x = drawn.left();
    }
    let font = FontId::monospace(scaled(if node.is_folded() { 12.0 } else { 13.0 }, zoom));
    let name = if node.is_folded() { palette.keyword } else { palette.value };
    paint_elided(ui, rows[0], &node.title, font, name);
    paint_elided(ui, rows[1], text, small, color);
    let response = ui.interact(rect, ui.scope_id().with(node.blocks[0]), Sense::hover());
    let noun = if node.is_folded() { "Folded" } else { "Block" };
    let heat = look.heat.map(|heat| format!(", heat {}", heat.1)).unwrap_or_default();
    describe(&response, Role::Label, &format!("{noun} {}{heat}", node.title));
}

/// Whether it was clicked.
pub fn paint_handle(ui: &Ui, handle: Handle, region: &str, node: Rect, zoom: f32) -> bool {
    if zoom < LEGIBLE_ZOOM {
        return false;
    }
    let (centre, verb) = match handle {
        Handle::Fold => (node.left_top(), "Fold"),
        Handle::Unfold => (node.right_top(), "Unfold"),
    };
    let (palette, label) = (Palette::of(ui), format!("{verb} {region}"));
    let rect = Rect::from_center_size(centre, Vec2::splat(13.0 * zoom));
    let response =
        ui.interact(rect.expand(2.0), ui.scope_id().with((handle, region)), Sense::CLICK);
    let stroke = Stroke::new(1.0, if response.hovered() { palette.accent } else { palette.weak });
    ui.painter().rect(rect, 3.0 * zoom, palette.canvas, stroke, StrokeKind::Inside);
    for way in [Vec2::X, Vec2::Y].into_iter().take(if handle == Handle::Fold { 1 } else { 2 }) {
        let arm = way * 3.5 * zoom;
        ui.painter().line_segment([centre - arm, centre + arm], (1.2, palette.text));
    }
    describe(&response, Role::Button, &label);
    response.on_hover_text(label).clicked()
}

pub fn paint_route(
    ui: &Ui,
    diagram: &Diagram,
    route: &Route,
    to_screen: TSTransform,
    width: f32,
    opacity: f32,
) {
    let (palette, painter, zoom) = (Palette::of(ui), ui.painter(), to_screen.scaling);
    let exits = &diagram.nodes[route.from].exits;
    let label = exits[route.port].label.as_str();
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
    if exits.len() > 2 && !route.is_cut && !label.is_empty() {
        caption(end + vec2(6.0, -2.0) * zoom, Align2::LEFT_BOTTOM, label.to_owned());
    } else if !label.is_empty() || route.is_cut {
        let is_left = start.x < (to_screen * diagram.layout.nodes[route.from].center()).x;
        let (anchor, side) =
            if is_left { (Align2::RIGHT_TOP, -4.0) } else { (Align2::LEFT_TOP, 4.0) };
        let target = if route.is_cut {
            format!(" → {}", diagram.nodes[route.to].title)
        } else {
            String::new()
        };
        caption(start + vec2(side, 0.5) * zoom, anchor, format!("{label}{target}"));
    }
}
