//! The primitives that a vertex shader's positions make, inside the clip volume.

use eframe::egui::{
    Color32, Id, Mesh, Pos2, Rect, RichText, Role, Sense, Shape, Stroke, Ui, Vec2, vec2,
};

use super::image::{Marks, crosshair, ring};
use super::picture::brief_list;
use super::{above_footer, footer};
use crate::app::look::{Palette, describe};
use crate::run::{Schema, Topology};

const MAX_VERTICES: usize = 30_000;
/// Of more triangles, the edges would hide the faces.
const MAX_OUTLINED: usize = 2000;
const PICK_DISTANCE: f32 = 24.0;

#[derive(Default)]
pub struct MeshView {
    /// Around the vertical and the horizontal axis, from the screen's own view.
    turn: Vec2,
    /// The logarithm of the scale.
    zoom: f32,
}

/// The clip-space position of each vertex, if the shader writes one.
pub fn positions(schema: &Schema, bytes: &[u8]) -> Option<Vec<[f64; 4]>> {
    let field = schema.fields.iter().find(|it| it.name.eq_ignore_ascii_case("SV_Position"))?;
    let number = |record, column| field.format.read(record, field.offset_of(0, column) as usize);
    let position = |record| {
        [0, 1, 2, 3].map(|column| number(record, column).map_or(0.0, |it| field.format.number(it)))
    };
    Some(bytes.chunks_exact(schema.stride).take(MAX_VERTICES).map(position).collect())
}

impl MeshView {
    /// Gives the vertex that was clicked.
    pub fn ui(
        &mut self,
        (ui, bar): (&mut Ui, &mut Ui),
        positions: &[[f64; 4]],
        topology: Topology,
        marks: Marks,
    ) -> Option<u32> {
        if self.turn == Vec2::ZERO && self.zoom == 0.0 {
            bar.label(RichText::new("Drag to turn").small().weak());
        } else if bar.button(RichText::new("Screen view").small()).clicked() {
            *self = Self::default();
        }
        let (area, bottom) = above_footer(ui);
        let response = ui.interact(area, Id::unique("mesh"), Sense::click_and_drag());
        describe(&response, Role::Image, "Mesh");
        self.turn += response.drag_delta() * 0.01;
        if response.hovered() {
            self.zoom = (self.zoom + ui.input(|input| input.smooth_scroll_delta.y) * 0.004)
                .clamp(-6.0, 4.0);
        }
        let (painter, palette) = (ui.painter_at(area), Palette::of(ui));
        let scale = area.size().min_elem() * 0.46 * self.zoom.exp();
        let on_screen = |[x, y, _]: [f32; 3]| area.center() + vec2(x, -y) * scale;
        let corner = |bits: u32| {
            self.turned([
                (bits & 1) as f32 * 2.0 - 1.0,
                (bits & 2) as f32 - 1.0,
                (bits >> 2) as f32,
            ])
        };
        for (from, axis) in (0..8)
            .flat_map(|from| [1, 2, 4].map(|axis| (from, axis)))
            .filter(|(from, axis)| from & axis == 0)
        {
            painter.line_segment(
                [from, from | axis].map(corner).map(on_screen),
                Stroke::new(1.0, palette.weak.gamma_multiply(0.6)),
            );
        }
        let divided = |&[x, y, z, w]: &[f64; 4]| {
            Some([x, y, z].map(|it| (it / w) as f32))
                .filter(|it| w > 0.0 && it.iter().all(|it| it.abs() < 1e4))
        };
        let points: Vec<_> = positions.iter().map(|it| Some(self.turned(divided(it)?))).collect();
        let stroke = Stroke::new(1.0, palette.accent);
        match topology {
            Topology::Triangles => painter.extend(triangles(&points, on_screen, palette)),
            Topology::Lines => {
                let lines =
                    points.as_chunks().0.iter().filter_map(|&[a, b]| Some([a?, b?].map(on_screen)));
                painter.extend(lines.map(|line| Shape::line_segment(line, stroke)));
            }
            _ => painter.extend(
                points
                    .iter()
                    .flatten()
                    .map(|&it| Shape::circle_filled(on_screen(it), 2.0, palette.accent)),
            ),
        }
        let place = |index: u32| points.get(index as usize).copied().flatten().map(on_screen);
        marks
            .differing
            .iter()
            .filter_map(|it| place(it[0]))
            .for_each(|at| ring(&painter, at, 4.0, palette.error));
        let nearest = |pointer: Pos2| {
            let distances = (0..points.len() as u32)
                .filter_map(|index| Some((place(index)?.distance(pointer), index)));
            distances
                .filter(|it| it.0 < PICK_DISTANCE)
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map(|it| it.1)
        };
        let (hovered, picked) =
            (response.hover_pos().and_then(nearest), marks.picked.map(|it| it[0]));
        hovered.and_then(place).into_iter().for_each(|at| ring(&painter, at, 4.0, Color32::WHITE));
        picked
            .and_then(place)
            .into_iter()
            .for_each(|at| crosshair(&painter, Rect::from_center_size(at, Vec2::splat(3.0))));
        let text = match (
            hovered.or(picked).and_then(|it| Some((it, positions.get(it as usize)?))),
            points.iter().filter(|it| it.is_none()).count(),
        ) {
            (Some((index, position)), _) => format!("vertex {index}: {}", brief_list(position)),
            (None, 0) => format!("{} vertices", points.len()),
            (None, hidden) => {
                format!("{} vertices, {hidden} behind the eye or not finite", points.len())
            }
        };
        footer(ui, bottom, "Mesh", &text);
        response.interact_pointer_pos().and_then(nearest).filter(|_| response.clicked())
    }

    /// About the middle of the clip volume.
    fn turned(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let ((sin_x, cos_x), (sin_y, cos_y), z) =
            (self.turn.x.sin_cos(), self.turn.y.sin_cos(), z - 0.5);
        let (x, z) = (x * cos_x - z * sin_x, x * sin_x + z * cos_x);
        [x, y * cos_y + z * sin_y, z * cos_y - y * sin_y]
    }
}

/// From far to near, each lit by how squarely it faces the viewer.
fn triangles(
    points: &[Option<[f32; 3]>],
    on_screen: impl Fn([f32; 3]) -> Pos2,
    palette: &Palette,
) -> Vec<Shape> {
    let mut faces: Vec<_> =
        points.as_chunks().0.iter().filter_map(|&[a, b, c]| Some([a?, b?, c?])).collect();
    let depth = |face: &[[f32; 3]; 3]| face.iter().map(|it| it[2]).sum::<f32>();
    faces.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    let mut shapes = Vec::new();
    for &face @ [a, b, c] in &faces {
        let [u, v] = [b, c].map(|it| [0, 1, 2].map(|axis| it[axis] - a[axis]));
        let normal =
            [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        let facing = normal[2].abs()
            / normal.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        let (corners, mut mesh) = (face.map(&on_screen), Mesh::default());
        corners.iter().for_each(|&at| {
            mesh.colored_vertex(
                at,
                palette.canvas.lerp_to_gamma(palette.accent, 0.12 + 0.5 * facing),
            )
        });
        mesh.add_triangle(0, 1, 2);
        shapes.push(Shape::mesh(mesh));
        let edges = (0..3).map(|at| {
            Shape::line_segment(
                [corners[at], corners[(at + 1) % 3]],
                Stroke::new(0.7, palette.accent),
            )
        });
        shapes.extend(edges.filter(|_| faces.len() <= MAX_OUTLINED));
    }
    shapes
}
