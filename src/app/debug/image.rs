//! A picture that can be zoomed, read under the pointer and clicked.

use std::sync::Arc;

use eframe::egui::{
    Button, Color32, DragValue, Id, Painter, Pos2, Rect, RichText, Role, Sense, Stroke, StrokeKind,
    TextureHandle, TextureId, TextureOptions, Ui, Vec2, pos2, vec2,
};

use super::footer;
use super::picture::{
    INFINITY_COLOUR, Look, NAN_COLOUR, Picture, Position, Tone, brief, brief_list,
};
use crate::app::job::Same;
use crate::app::look::{Palette, describe, tabs};

/// More would hide the picture, and so many pixels show by their colour.
const MAX_MARKS: usize = 48;
const MAX_OUTLINES: usize = 4096;
const MAX_ZOOM: f32 = 64.0;

#[derive(Default)]
pub struct Texture(Option<(Same<Picture>, Look, TextureHandle)>);

impl Texture {
    pub fn get(&mut self, ui: &Ui, picture: &Arc<Picture>, look: Look) -> TextureId {
        let picture = Same(Arc::clone(picture));
        self.0.take_if(|(shown, shown_look, _)| *shown != picture || *shown_look != look);
        let load = || {
            let image = picture.0.image(look, ui.input(|input| input.max_texture_side));
            let handle = ui.ctx().load_texture("picture", image, TextureOptions::NEAREST);
            (picture.clone(), look, handle)
        };
        self.0.get_or_insert_with(load).2.id()
    }
}

/// What is marked on a picture, a plot or a mesh.
#[derive(Clone, Copy)]
pub struct Marks<'a> {
    pub picked: Option<Position>,
    /// Where the engines differ.
    pub differing: &'a [Position],
}

/// Shared by the pictures side by side, so that they show the same pixels.
#[derive(Clone, Copy)]
pub struct Camera {
    zoom: f32,
    /// From 0 to 1 across the picture.
    centre: Vec2,
}

impl Default for Camera {
    fn default() -> Self {
        Self { zoom: 1.0, centre: Vec2::splat(0.5) }
    }
}

#[derive(Default)]
pub struct ImageView {
    look: Look,
    /// The user's choice.
    tone: Option<Tone>,
    texture: Texture,
}

impl ImageView {
    /// `name` is for screen readers. Gives the pixel that was clicked.
    pub fn ui(
        &mut self,
        (ui, bar): (&mut Ui, &mut Ui),
        (name, picture, tone): (&str, &Arc<Picture>, Tone),
        camera: &mut Camera,
        marks: Marks,
    ) -> Option<Position> {
        let sought = self.controls(bar, picture, tone);
        sought.or(self.picture(ui, (name, picture), camera, marks))
    }

    /// Shows the channel and the layer that `lead` does and, unless it is given one, its tone.
    pub fn follow(&mut self, lead: &Self, tone: Option<Tone>) {
        self.look = Look { tone: tone.unwrap_or(lead.look.tone), ..lead.look };
    }

    /// Without its controls.
    pub fn picture(
        &mut self,
        ui: &mut Ui,
        (name, picture): (&str, &Arc<Picture>),
        camera: &mut Camera,
        marks: Marks,
    ) -> Option<Position> {
        let (area, bottom) = super::above_footer(ui);
        let response = ui.interact(area, Id::unique(("picture", name)), Sense::click_and_drag());
        let [width, height] = picture.shown_size();
        let size = vec2(width as f32, height as f32);
        let fitted = (area.shrink(4.0).size() / size).min_elem().max(0.01);
        let placed = |camera: &Camera| {
            let shown = size * fitted * camera.zoom;
            Rect::from_min_size((area.center() - shown * camera.centre).round(), shown.round())
        };
        if let Some(pointer) = response.hover_pos() {
            let before = placed(camera);
            let factor =
                ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * 0.004).exp());
            camera.zoom = (camera.zoom * factor).clamp(1.0, MAX_ZOOM.max(MAX_ZOOM / fitted));
            let shown = placed(camera).size();
            camera.centre = (pointer - before.min) / before.size()
                - (pointer - area.center() + response.drag_delta()) / shown;
            let margin = Vec2::splat(0.5 / camera.zoom);
            camera.centre = camera.centre.clamp(margin, Vec2::splat(1.0) - margin);
        }
        let (rect, layer) = (placed(camera), self.look.layer);
        let (painter, palette) = (ui.painter_at(area), Palette::of(ui));
        hatch(&painter.with_clip_rect(rect.shrink(1.0).intersect(area)), area, palette.border);
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        painter.image(self.texture.get(ui, picture, self.look), rect, whole, Color32::WHITE);
        painter.rect_stroke(rect, 0.0, (1.0, palette.border), StrokeKind::Outside);
        let label = ui.interact(rect.intersect(area), response.id.with("label"), Sense::hover());
        describe(&label, Role::Image, name);

        let texel = rect.size() / size;
        let cell = |&[x, y, z]: &Position| {
            (z == layer)
                .then(|| Rect::from_min_size(rect.min + vec2(x as f32, y as f32) * texel, texel))
        };
        for (places, colour) in
            [(&picture.nans, NAN_COLOUR), (&picture.infinities, INFINITY_COLOUR)]
        {
            for cell in places.iter().filter(|_| places.len() <= MAX_MARKS).filter_map(cell) {
                ring(&painter, cell.center(), cell.width() * 0.7 + 4.0, colour);
            }
        }
        // Outlines of only the first ones would read as a band across the top.
        let every = marks.differing.len().div_ceil(MAX_OUTLINES) | 1;
        for cell in marks.differing.iter().step_by(every).filter_map(cell) {
            painter.rect_stroke(cell, 0.0, (1.5, palette.error), StrokeKind::Middle);
        }
        if let Some(cell) = marks.picked.as_ref().and_then(cell) {
            crosshair(&painter, cell);
        }

        let under = |pointer: Pos2| {
            let at = (pointer - rect.min) / texel;
            rect.contains(pointer)
                .then(|| [(at.x as u32).min(width - 1), (at.y as u32).min(height - 1), layer])
        };
        let hovered = response.hover_pos().and_then(under);
        let clicked =
            response.interact_pointer_pos().and_then(under).filter(|_| response.clicked());
        let text = match (hovered.or(marks.picked), picture.range(self.look)) {
            (Some(at @ [x, y, _]), _) => {
                format!(
                    "({x}, {y}): {}",
                    picture.at(at).as_deref().map_or("did not run".into(), brief_list)
                )
            }
            (None, Some([low, high])) => {
                format!("{width}×{height}, from {} to {}", brief(low), brief(high))
            }
            (None, None) => format!("{width}×{height}"),
        };
        footer(ui, bottom, name, &text);
        clicked
    }

    fn controls(&mut self, ui: &mut Ui, picture: &Picture, usual: Tone) -> Option<Position> {
        let last = picture.size[2].saturating_sub(1);
        self.look.layer = self.look.layer.min(last);
        if last > 0 {
            let prefix = if picture.samples == last + 1 { "sample " } else { "z " };
            ui.add(DragValue::new(&mut self.look.layer).range(0..=last).speed(0.05).prefix(prefix));
        }
        let first = special_buttons(ui, picture);
        self.look.layer = first.map_or(self.look.layer, |[.., z]| z);
        let names = ["R", "G", "B", "A"].into_iter().enumerate().take(picture.channels);
        let mut choices = vec![(None, "RGB", "The first three channels as a colour")];
        choices.extend(names.map(|(channel, name)| (Some(channel), name, "This channel alone")));
        self.look.channel.take_if(|channel| *channel >= picture.channels);
        if picture.channels > 1 {
            tabs(ui, &mut self.look.channel, &choices);
        }
        self.look.tone = self.tone.unwrap_or(usual);
        let before = self.look.tone;
        let tones = [
            (Tone::Srgb, "sRGB", "As an sRGB target shows linear values"),
            (Tone::Direct, "0–1", "From 0 as black to 1 as white"),
            (Tone::Fitted, "Fit", "From the least value as black to the greatest as white"),
        ];
        ui.add_space(4.0);
        tabs(ui, &mut self.look.tone, &tones);
        self.tone = Some(self.look.tone).filter(|&it| it != before).or(self.tone);
        first
    }
}

/// Counts the NaNs and the infinities. A click gives the first.
pub fn special_buttons(ui: &mut Ui, picture: &Picture) -> Option<Position> {
    let mut chosen = None;
    for (places, name, colour) in
        [(&picture.nans, "NaN", NAN_COLOUR), (&picture.infinities, "inf", INFINITY_COLOUR)]
    {
        if let Some(&first) = places.first() {
            let text =
                RichText::new(format!("{} {name}", places.len())).small().color(Color32::BLACK);
            if ui.add(Button::new(text).fill(colour)).on_hover_text("Pick the first").clicked() {
                chosen = Some(first);
            }
        }
    }
    chosen
}

/// Shows through where nothing ran.
fn hatch(painter: &Painter, area: Rect, colour: Color32) {
    for step in 0..((area.width() + area.height()) / 8.0) as usize {
        let top = pos2(area.left() + 8.0 * step as f32, area.top());
        painter
            .line_segment([top, top + vec2(-1.0, 1.0) * area.height()], Stroke::new(1.0, colour));
    }
}

pub fn ring(painter: &Painter, centre: Pos2, radius: f32, colour: Color32) {
    painter.circle_stroke(centre, radius, (3.0, Color32::BLACK));
    painter.circle_stroke(centre, radius, (1.5, colour));
}

/// White on black, so that it shows on any picture.
pub fn crosshair(painter: &Painter, cell: Rect) {
    for stroke in [Stroke::new(3.0, Color32::BLACK), Stroke::new(1.0, Color32::WHITE)] {
        let frame = cell.expand(1.5);
        painter.rect_stroke(frame, 0.0, stroke, StrokeKind::Middle);
        for way in [Vec2::X, -Vec2::X, Vec2::Y, -Vec2::Y] {
            let start = frame.center() + way * (frame.size() / 2.0 + Vec2::splat(2.0));
            painter.line_segment([start, start + way * 7.0], stroke);
        }
    }
}
