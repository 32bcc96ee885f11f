//! Text on a grid of character cells, stamped from glyphs that egui has laid out once. Shaping each
//! new line would take half of a frame that turns a page.

use std::sync::Arc;

use eframe::egui::emath::GuiRounding;
use eframe::egui::epaint::{Mesh, Vertex};
use eframe::egui::{Align2, Color32, Galley, Painter, Pos2, vec2};
use unicode_width::UnicodeWidthChar;

use crate::app::look::{AsciiSamples, code_font};

/// Gathers characters, and paints them as one shape.
pub struct CellText {
    painter: Painter,
    samples: AsciiSamples,
    cell_width: f32,
    mesh: Mesh,
}

impl CellText {
    /// `cells` is about how many will be filled.
    pub fn new(painter: Painter, cell_width: f32, cells: usize) -> Self {
        let mut mesh = Mesh::default();
        mesh.reserve_vertices(4 * cells);
        mesh.reserve_triangles(2 * cells);
        Self { samples: AsciiSamples::new(painter.ctx(), code_font()), painter, cell_width, mesh }
    }

    /// Fills the cells from `left_center` on. An accent goes on its letter, and leaves its cell blank.
    pub fn write(&mut self, left_center: Pos2, text: impl Iterator<Item = (char, Color32)>) {
        let scale = self.samples.first().pixels_per_point;
        let top = (left_center.y - self.samples.first().size().y / 2.0).round_to_pixels(scale);
        let is_mark = |character: char| !character.is_ascii() && character.width() == Some(0);
        let mut cells = text.enumerate().peekable();
        while let Some((column, (character, color))) = cells.next() {
            let left = left_center.x + column as f32 * self.cell_width;
            let mut marks = String::new();
            while let Some((_, (mark, _))) = cells.next_if(|(_, (next, _))| is_mark(*next)) {
                marks.push(mark);
            }
            let stamp = self.samples.at(character, left, self.cell_width);
            if let Some((corners, shift)) = stamp.filter(|_| marks.is_empty()) {
                let first = self.mesh.vertices.len() as u32;
                self.mesh.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner));
                let place = |it: Vertex| Vertex { pos: it.pos + vec2(shift, top), color, ..it };
                self.mesh.vertices.extend(corners.map(place));
            } else if character != ' ' && !character.is_control() {
                let (corner, cluster) = (Pos2::new(left, top), format!("{character}{marks}"));
                self.painter.text(corner, Align2::LEFT_TOP, cluster, code_font(), color);
            }
        }
    }

    /// As a galley, since a mesh would need the size that the glyph atlas has when the frame ends.
    pub fn paint(self) {
        let mut galley = Galley::clone(self.samples.first());
        let Some(placed) = galley.rows.first_mut() else { return };
        let (row, bounds) = (Arc::make_mut(&mut placed.row), self.painter.clip_rect());
        (galley.num_vertices, galley.num_indices) =
            (self.mesh.vertices.len(), self.mesh.indices.len());
        (galley.rect, galley.mesh_bounds, row.visuals.mesh_bounds) = (bounds, bounds, bounds);
        row.glyphs.clear();
        row.visuals.glyph_vertex_range = 0..galley.num_vertices;
        row.visuals.mesh = self.mesh;
        self.painter.galley(Pos2::ZERO, Arc::new(galley), Color32::PLACEHOLDER);
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::epaint::Primitive;
    use eframe::egui::{Context, RawInput, pos2};

    use super::*;
    use crate::app::look::cell_width;

    /// The place and the texel of each corner.
    fn corners(scale: f32, paint: impl Fn(&Painter)) -> Vec<Vertex> {
        let context = Context::default();
        context.set_zoom_factor(scale);
        let mut output = context.run_ui(RawInput::default(), |ui| {
            AsciiSamples::new(ui.ctx(), code_font());
            paint(ui.painter());
        });
        output.textures_delta.clear();
        assert_eq!(output.pixels_per_point, scale);
        let meshes = context.tessellate(output.shapes, scale).into_iter();
        let vertices = meshes.flat_map(|it| match it.primitive {
            Primitive::Mesh(mesh) => mesh.vertices,
            _ => Vec::new(),
        });
        vertices.collect()
    }

    fn stamp(painter: &Painter, text: &str) {
        let mut cells = CellText::new(painter.clone(), cell_width(painter.ctx()), 0);
        cells.write(pos2(8.0, 41.0), text.chars().map(|it| (it, Color32::RED)));
        cells.paint();
    }

    #[test]
    fn stamped_text_is_what_egui_would_lay_out() {
        let text = "let v = a[12] * ~b; // {Quick} \"fox\" @0x1f, !yes";
        for scale in [1.0, 1.25, 1.5, 2.0] {
            let stamped = corners(scale, |painter| stamp(painter, text));
            let laid_out = corners(scale, |painter| {
                painter.text(pos2(8.0, 41.0), Align2::LEFT_CENTER, text, code_font(), Color32::RED);
            });
            assert_eq!(stamped.len(), 4 * text.replace(' ', "").len());
            assert_eq!(stamped.len(), laid_out.len());
            for (ours, theirs) in stamped.iter().zip(&laid_out) {
                assert!(ours.pos.distance(theirs.pos) < 0.01, "{ours:?}, {theirs:?} at {scale}");
                assert_eq!((ours.uv, ours.color), (theirs.uv, theirs.color), "at {scale}");
            }
        }
    }

    #[test]
    fn any_character_takes_one_cell() {
        let plain = corners(1.0, |painter| stamp(painter, "   x"));
        let mixed = corners(1.0, |painter| stamp(painter, "é\t\u{85}x"));
        assert_eq!(mixed.len(), 8, "the control characters are blank, and the letter is not");
        assert_eq!(mixed[4].pos, plain[0].pos);
    }

    #[test]
    fn an_accent_joins_its_letter() {
        let composed = corners(1.0, |painter| stamp(painter, "é x"));
        assert_eq!(corners(1.0, |painter| stamp(painter, "e\u{301}x")), composed);
    }
}
