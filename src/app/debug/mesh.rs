//! The primitives that a stage's positions make, inside the clip volume.

use eframe::egui::{
    Color32, Id, Mesh, Pos2, Rect, RichText, Role, Sense, Shape, Stroke, Ui, Vec2, vec2,
};

use eframe::epaint::Hsva;

use super::image::{Marks, crosshair, ring};
use super::paint::Paint;
use super::picture::{brief, brief_list};
use super::{above_footer, footer};
use crate::app::look::{Palette, describe};
use crate::interp::Invocation;
use crate::pipeline;

const MAX_VERTICES: usize = 30_000;
/// Of more triangles, the edges would hide the faces.
const MAX_OUTLINED: usize = 5000;
const PICK_DISTANCE: f32 = 24.0;

#[derive(Default)]
pub struct MeshView {
    /// Around the vertical and the horizontal axis, from the screen's own view.
    turn: Vec2,
    /// The logarithm of the scale.
    zoom: f32,
}

impl MeshView {
    /// Gives the vertex that was clicked.
    pub fn ui(
        &mut self,
        (ui, bar): (&mut Ui, &mut Ui),
        name: &str,
        (shape, makers): (&pipeline::Shape, &[Option<Invocation>]),
        paint: Option<Paint>,
        marks: Marks,
    ) -> Option<u32> {
        if let Some(Paint { range: [low, high], .. }) = paint {
            bar.label(RichText::new(format!("{} to {}", brief(low), brief(high))).small().weak());
        } else if self.turn == Vec2::ZERO && self.zoom == 0.0 {
            bar.label(RichText::new("Drag to turn").small().weak());
        } else if bar.button(RichText::new("Screen view").small()).clicked() {
            *self = Self::default();
        }
        let (area, bottom) = above_footer(ui);
        let response = ui.interact(area, Id::unique(("mesh", name)), Sense::click_and_drag());
        describe(&response, Role::Image, name);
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
        let positions = &shape.positions[..shape.positions.len().min(MAX_VERTICES)];
        let points: Vec<_> =
            positions.iter().map(|it| Some(self.turned(divided(it.as_ref()?)?))).collect();
        let point = |index: usize| points.get(index).copied().flatten();
        let maker = |index: usize| makers.get(index).copied().flatten();
        let own = marks.picked.and_then(|it| maker(it[0] as usize));
        let mut faces = Vec::new();
        for corners in shape.primitives.iter().take(MAX_VERTICES) {
            let is_own = own.is_some() && corners.iter().all(|&it| maker(it) == own);
            let colour = |index: usize| match paint {
                Some(paint) => {
                    maker(index).and_then(|it| paint.colour(it)).unwrap_or(palette.canvas)
                }
                None if is_own => palette.strong,
                None => tint(maker(index), palette),
            };
            let placed: Option<Vec<_>> = corners.iter().map(|&it| Some((it, point(it)?))).collect();
            match placed.as_deref() {
                Some(&[(at, a)]) => drop(painter.circle_filled(on_screen(a), 2.0, colour(at))),
                Some(&[(at, a), (_, b)]) => {
                    painter.line_segment([a, b].map(on_screen), (1.0, colour(at)));
                }
                Some(&[a, b, c]) => {
                    let vertices = [a.0, b.0, c.0];
                    faces.push(Face {
                        vertices,
                        points: [a.1, b.1, c.1],
                        colours: vertices.map(colour),
                    });
                }
                _ => {}
            }
        }
        faces.sort_by(|a, b| a.depth().total_cmp(&b.depth()));
        let has_edges = faces.len() <= MAX_OUTLINED;
        for face in faces.iter().rev() {
            let (fill, edge) = match paint {
                Some(_) => (face.colours, palette.weak.gamma_multiply(0.25)),
                None => (face.lit(palette), face.colours[0]),
            };
            let (corners, mut mesh) = (face.points.map(on_screen), Mesh::default());
            corners.into_iter().zip(fill).for_each(|(at, colour)| mesh.colored_vertex(at, colour));
            mesh.add_triangle(0, 1, 2);
            painter.add(mesh);
            let edges = (0..3)
                .map(|at| Shape::line_segment([corners[at], corners[(at + 1) % 3]], (0.7, edge)));
            painter.extend(edges.filter(|_| has_edges));
        }
        for corners in shape.culled.iter().take(MAX_OUTLINED) {
            let outline = corners.iter().chain(corners.first()).map(|&it| point(it).map(on_screen));
            // The dashes of a line that leaves the view could be countless.
            let outline = outline.map(|it| it.filter(|it| area.expand(area.width()).contains(*it)));
            let outline: Vec<_> = outline.collect::<Option<_>>().unwrap_or_default();
            painter.extend(Shape::dashed_line(&outline, (1.0, palette.weak), 4.0, 4.0));
        }
        let place = |index: u32| points.get(index as usize).copied().flatten().map(on_screen);
        marks
            .differing
            .iter()
            .filter_map(|it| place(it[0]))
            .for_each(|at| ring(&painter, at, 4.0, palette.error));
        // A corner of the face in front, or else any vertex that is near.
        let nearest = |pointer: Pos2| {
            let face = faces.iter().find(|it| covers(it.points.map(on_screen), pointer));
            let (candidates, reach): (Vec<_>, _) = match face {
                Some(face) => (face.vertices.into(), f32::INFINITY),
                None => ((0..points.len()).collect(), PICK_DISTANCE),
            };
            let distances = candidates
                .into_iter()
                .map(|it| it as u32)
                .filter_map(|index| Some((place(index)?.distance(pointer), index)));
            distances.filter(|it| it.0 < reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
        };
        let (hovered, picked) =
            (response.hover_pos().and_then(nearest), marks.picked.map(|it| it[0]));
        hovered.and_then(place).into_iter().for_each(|at| ring(&painter, at, 4.0, Color32::WHITE));
        picked
            .and_then(place)
            .into_iter()
            .for_each(|at| crosshair(&painter, Rect::from_center_size(at, Vec2::splat(3.0))));
        let chosen = hovered.or(picked).map(|it| it as usize);
        let text = match chosen.and_then(|it| Some((it, (*positions.get(it)?)?))) {
            Some((index, _)) if let Some((paint, maker)) = paint.zip(maker(index)) => {
                let value = paint.value(maker).as_deref().map_or("did not run".into(), brief_list);
                format!("{}: {value}", paint.owner(maker))
            }
            Some((index, position)) => {
                let by = maker(index).filter(|it| !matches!(it, Invocation::Vertex(_)));
                let by = by.map(|it| format!(", by {it}")).unwrap_or_default();
                format!("vertex {index}: {}{by}", brief_list(&position))
            }
            None => {
                let mut text = shape.summary();
                let hidden = positions.iter().flatten().count() - points.iter().flatten().count();
                if hidden > 0 {
                    text += &format!(", {hidden} behind the eye or not finite");
                }
                if shape.positions.len() > MAX_VERTICES {
                    text += &format!("; the first {MAX_VERTICES} rows are drawn");
                }
                text
            }
        };
        footer(ui, bottom, name, &text);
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

/// Each group of a mesh shader has a hue of its own.
fn tint(maker: Option<Invocation>, palette: &Palette) -> Color32 {
    let Some(Invocation::MeshThread { group, .. }) = maker else { return palette.accent };
    let accent = Hsva::from(palette.accent);
    Hsva { h: (accent.h + group as f32 * 0.618).fract(), ..accent }.into()
}

struct Face {
    vertices: [usize; 3],
    points: [[f32; 3]; 3],
    colours: [Color32; 3],
}

impl Face {
    fn depth(&self) -> f32 {
        self.points.iter().map(|it| it[2]).sum()
    }

    /// By how squarely it faces the viewer.
    fn lit(&self, palette: &Palette) -> [Color32; 3] {
        let [a, b, c] = self.points;
        let [u, v] = [b, c].map(|it| [0, 1, 2].map(|axis| it[axis] - a[axis]));
        let normal =
            [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        let facing = normal[2].abs()
            / normal.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        self.colours.map(|it| palette.canvas.lerp_to_gamma(it, 0.12 + 0.5 * facing))
    }
}

fn covers([a, b, c]: [Pos2; 3], point: Pos2) -> bool {
    let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).rot90().dot(point - from));
    sides.iter().all(|&it| it > 0.0) || sides.iter().all(|&it| it < 0.0)
}
