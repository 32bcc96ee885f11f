//! The whole graph in a corner, with the part that is in view. A click or a drag moves there.

use eframe::egui::emath::RectTransform;
use eframe::egui::{Color32, Pos2, Rect, Role, Sense, StrokeKind, Ui, Vec2, vec2};

use crate::app::look::{Palette, describe};
use crate::app::model::Layout;

/// Of more nodes than this, every few are drawn.
const MAX_NODES: usize = 1200;
const MAX_WIDTH: f32 = 84.0;
/// A graph that is a thread is stretched to this.
const MIN_WIDTH: f32 = 24.0;
const MARGIN: f32 = 6.0;
pub const LEAST_ROOM: f32 = MIN_WIDTH + 3.0 * MARGIN;

/// Gives the point of the layout that the user has chosen.
pub fn show(
    ui: &Ui,
    (area, visible): (Rect, Rect),
    layout: &Layout,
    colour_of: impl Fn(usize) -> Color32,
) -> Option<Pos2> {
    let bounds = layout.bounds;
    if visible.expand(MARGIN).contains_rect(bounds) {
        return None;
    }
    let room = vec2(MAX_WIDTH.min(area.width() * 0.12), area.height() * 0.6);
    let size = (bounds.size() * (room / bounds.size()).min_elem()).max(Vec2::splat(MIN_WIDTH));
    let map =
        Rect::from_min_size(area.right_top() + vec2(-size.x - 2.0 * MARGIN, 2.0 * MARGIN), size);
    let (palette, frame) = (Palette::of(ui), map.expand(MARGIN - 2.0));
    let (painter, to_map) = (ui.painter(), RectTransform::from_to(bounds, map));
    painter.rect(
        frame,
        3.0,
        palette.panel.gamma_multiply(0.92),
        (1.0, palette.border),
        StrokeKind::Inside,
    );
    for (node, &rect) in layout.nodes.iter().enumerate().step_by(layout.nodes.len() / MAX_NODES + 1)
    {
        let rect = to_map.transform_rect(rect);
        let rect = Rect::from_center_size(rect.center(), rect.size().max(vec2(2.0, 1.0)));
        painter.rect_filled(rect, 0.0, colour_of(node));
    }
    let window = to_map.transform_rect(visible).expand(1.0).intersect(frame);
    painter.rect(
        window,
        1.0,
        palette.accent.gamma_multiply(0.12),
        (1.0, palette.accent),
        StrokeKind::Inside,
    );

    let response = ui.interact(frame, ui.scope_id().with("minimap"), Sense::CLICK | Sense::DRAG);
    describe(&response, Role::Image, "Minimap");
    // Most of a thin graph's map is empty, so the nearest node is kept in view.
    let pointer = response.interact_pointer_pos()?;
    let distance = |node: &&Rect| to_map.transform_pos(node.center()).distance_sq(pointer);
    let nearest = layout.nodes.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    let near = Rect::from_center_size(nearest.center(), visible.size() * 0.3);
    Some(near.clamp(to_map.inverse().transform_pos(pointer)))
}
