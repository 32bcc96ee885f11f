//! Which part of a graph is in view.

use eframe::egui::emath::TSTransform;
use eframe::egui::{Pos2, Rect, Response, Ui, Vec2, vec2};

use crate::app::model::Layout;

/// Zooming out stops here, which bounds how many blocks can be in view.
pub const MIN_ZOOM: f32 = 0.08;
const MAX_ZOOM: f32 = 2.0;
const MARGIN: f32 = 20.0;

/// From the layout to the pane, whose top centre is the origin.
#[derive(Default)]
pub struct Camera(TSTransform);

impl Camera {
    pub fn placed_in(&self, area: Rect) -> TSTransform {
        TSTransform::from_translation(area.center_top().to_vec2()) * self.0
    }

    /// Whether it has ever been aimed.
    pub fn is_placed(&self) -> bool {
        self.0 != TSTransform::IDENTITY
    }

    pub fn scale(&self) -> f32 {
        self.0.scaling
    }

    /// Shows the whole graph if that needs no less than `least_zoom`, and else its entry.
    pub fn fit(&mut self, layout: &Layout, area: Rect, least_zoom: f32) {
        let room = (area.size() - Vec2::splat(2.0 * MARGIN)) / layout.bounds.size();
        let zoom = room.min_elem().clamp(least_zoom, 1.0);
        let entry = layout.nodes.first().unwrap_or(&layout.bounds);
        let minimap = if zoom > room.min_elem() { super::minimap::LEAST_ROOM } else { 0.0 };
        let slack = (((area.width() - minimap) / zoom - entry.width()) / 2.0 - MARGIN).max(0.0);
        let middle =
            layout.bounds.center().x.clamp(entry.center().x - slack, entry.center().x + slack);
        let top = vec2(middle, layout.bounds.top());
        self.0 = TSTransform::new(vec2(-minimap / 2.0, MARGIN) - top * zoom, zoom);
    }

    /// Brings a point of the layout to a point of the screen.
    pub fn pin(&mut self, point: Pos2, to: Pos2, area: Rect) {
        self.0.translation += to - self.placed_in(area) * point;
    }

    pub fn reveal(&mut self, node: Rect, area: Rect) {
        let node = self.placed_in(area) * node;
        let offset = area.center() - node.center();
        if !area.x_range().contains(node.left()) || !area.x_range().contains(node.right()) {
            self.0.translation.x += offset.x;
        }
        if node.top() < area.top() || node.bottom() > area.bottom() - MARGIN {
            self.0.translation.y += offset.y;
        }
    }

    pub fn zoom(&mut self, factor: f32, around: Pos2, area: Rect) {
        let fixed = self.placed_in(area).inverse() * around;
        self.0.scaling = (self.0.scaling * factor).clamp(MIN_ZOOM, MAX_ZOOM);
        self.pin(fixed, around, area);
    }

    pub fn navigate(&mut self, ui: &Ui, response: &Response, layout: &Layout, area: Rect) {
        self.0.translation += response.drag_delta();
        if let Some(pointer) = response.hover_pos() {
            let (factor, scroll) =
                ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta()));
            self.zoom(factor, pointer, area);
            self.0.translation += scroll;
        }
        // The graph cannot be lost off an edge.
        let bounds = self.placed_in(area) * layout.bounds;
        let kept = area.shrink2(area.size().min(bounds.size()).min(Vec2::splat(120.0)) / 2.0);
        self.0.translation += (kept.min - bounds.max).max(Vec2::ZERO);
        self.0.translation -= (bounds.min - kept.max).max(Vec2::ZERO);
    }
}
