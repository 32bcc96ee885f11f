//! What the run made and, beside it, the selected DXIL value across all invocations.

use std::sync::Arc;

use eframe::egui::{ComboBox, DragValue, Label, Rect, RichText, Ui, UiBuilder, Vec2};

use super::beside::{Beside, Lead};
use super::image::{Camera, ImageView, Marks, special_buttons};
use super::listing::Listing;
use super::mesh::MeshView;
use super::paint::Paint;
use super::picture::{Picture, Position, Tone};
use super::session::Session;
use super::table::Table;
use super::work::{Painted, Results};
use super::writers::Writers;
use super::{Shown, column, picker, plot, progress, strip, wrapping_bar};
use crate::app::look::{Icon, Palette, placeholder, tabs};
use crate::app::pane::Scene;
use crate::app::stepping::Subject;
use crate::dxil::{Stage, StageState};
use crate::interface::Records;
use crate::interp::{Invocation, Kind};
use crate::run::{Capture, Purpose, Schema, Work};

#[derive(Default)]
pub struct Preview {
    /// The name of the output on show.
    output: String,
    shows_vertex_table: bool,
    scroll_to: Option<usize>,
    camera: Camera,
    output_image: ImageView,
    value_image: ImageView,
    mesh: MeshView,
    listing: Option<Listing>,
    /// Whether a value is painted on the mesh; `None` until the user chooses.
    paints_mesh: Option<bool>,
    /// The invocation that the table last showed.
    followed: Option<Invocation>,
    beside: Beside,
    /// Of the tables that are side by side.
    scroll: Vec2,
}

/// Where a record lies: in its texture, or else along x.
pub fn position_of(schema: &Schema, record: usize) -> Position {
    let (record, extent) = (record as u32, schema.extent);
    extent.map_or([record, 0, 0], |it| {
        [record % it.width, record / it.width % it.height, record / it.width / it.height]
    })
}

pub fn record_at(schema: &Schema, position: Position) -> usize {
    let [x, y, z] = position.map(|it| it as usize);
    schema.extent.map_or(x, |it| (z * it.height as usize + y) * it.width as usize + x)
}

/// The invocation that has this place in a target, or in a painted value.
pub fn invocation_at(stage: Stage, position @ [x, y, _]: Position) -> Invocation {
    match stage {
        Stage::Pixel => Invocation::Pixel([x, y]),
        Stage::Vertex => Invocation::Vertex(x),
        Stage::Hull => Invocation::ControlPoint { patch: x, point: y },
        Stage::Domain => Invocation::DomainPoint(x),
        Stage::Geometry => Invocation::Primitive { primitive: x, instance: y },
        Stage::Mesh => Invocation::MeshThread { thread: x, group: y },
        _ if stage.is_ray_tracing() => Invocation::Ray(position, 0),
        _ => Invocation::Thread(position),
    }
}

impl Preview {
    pub fn reveal(&mut self, schema: &Schema, record: Option<usize>) {
        (self.output, self.scroll_to) = (schema.name.clone(), record);
    }

    pub fn ui(&mut self, ui: &mut Ui, scene: &Scene, session: &mut Session) {
        let stage = scene.entry.map_or(Stage::Compute, |it| it.stage());
        let mut area = ui.available_rect_before_wrap();
        let blank =
            scene.selection.main().and(session.painted.value()).and_then(|it| why_blank(it));
        let has_value = scene.selection.main().is_some() && blank.is_none();
        // A value without a picture leaves the room to the output.
        if let Some(reason) = blank {
            let line;
            (area, line) = area.split_top_bottom_at_y(area.bottom() - super::STRIP_HEIGHT);
            let label = Label::new(RichText::new(reason).small().weak()).truncate();
            strip(&mut column(ui, "blank value", line), |ui| ui.add(label));
        }
        let (left, right) = area.split_left_right_at_fraction(if has_value { 0.5 } else { 1.0 });
        let output = &mut column(ui, "output", left);
        match session.results.latest().map(|it| it.cloned()) {
            None if session.results.effort.is_cancelled() => {}
            None => placeholder(output, None, "Running…", ""),
            Some(Err(reason)) => {
                placeholder(output, Some(Icon::Error), "It does not run on these inputs", &reason)
            }
            Some(Ok(results)) => self.output(output, session, &results),
        }
        if session.results.latest().is_some() && session.is_stale(&session.results.effort) {
            progress::mark_stale(output, "Output");
        }
        if has_value {
            ui.painter().vline(right.left(), right.y_range(), (1.0, Palette::of(ui).border));
            self.value(ui, right, (scene, stage), session);
            if session.painted.latest().is_some() && session.is_stale(&session.painted.effort) {
                progress::mark_stale(&column(ui, "stale value", right), "Value");
            }
        }
    }

    /// With its place among the schemas.
    pub fn shown_output<'a>(&self, schemas: &'a [Schema]) -> Option<(usize, &'a Schema)> {
        let outputs = outputs(schemas);
        outputs.iter().find(|(_, it)| it.name == self.output).or(outputs.first()).copied()
    }

    fn output(&mut self, ui: &mut Ui, session: &mut Session, results: &Arc<Results>) {
        let (schemas, setup) = (&results.bound.schemas, &results.bound.setup);
        let outputs = outputs(schemas);
        let Some((index, schema)) = self.shown_output(schemas) else {
            return placeholder(ui, None, "This shader has no outputs", "");
        };
        let after = schema.bytes(&results.buffers);
        if !self.listing.as_ref().is_some_and(|it| it.is_of(results, index)) {
            self.listing = Listing::new(results, index);
        }
        let listing = self.listing.as_ref();
        let shape = listing.and_then(|it| it.shape.as_ref());
        let bar = &mut wrapping_bar(ui, Shown::Output);
        let picker = ComboBox::from_id_salt("output").selected_text(format!("{:.32}", schema.name));
        let list = |ui: &mut Ui| {
            for (_, it) in &outputs {
                ui.selectable_value(&mut self.output, it.name.clone(), &it.name);
            }
        };
        match outputs.len() {
            1 => drop(bar.label(RichText::new(format!("{:.32}", schema.name)).strong())),
            _ => drop(picker.show_ui(bar, list)),
        }
        let before = session.before.as_ref();
        let mut columns = before.map(|it| self.beside.columns((ui, bar), it, &schema.name));
        if shape.is_some() {
            let choices = [
                (false, "Mesh", "The positions, after division by w"),
                (true, "Table", "Every output"),
            ];
            tabs(bar, &mut self.shows_vertex_table, &choices);
        }
        results.counters[index]
            .into_iter()
            .for_each(|count| drop(bar.label(format!("counter {count}"))));

        let compared = session.compared.as_ref().and_then(|(_, it)| it.value()).cloned();
        let compared =
            compared.iter().flat_map(|it| &it.comparison.agreement.0).find(|it| it.schema == index);
        let offsets = compared.map_or(&[][..], |it| &it.offsets);
        let mut differing: Vec<_> =
            offsets.iter().map(|offset| position_of(schema, offset / schema.stride)).collect();
        differing.dedup();
        // A draw's outputs belong to its last stage, whichever is on show.
        let stage = match setup.work {
            Work::Draw(_) | Work::DrawMeshes(_)
                if session.stages.0.iter().any(|it| it.1.stage() == Stage::Pixel) =>
            {
                Stage::Pixel
            }
            Work::Draw(_) => Stage::Vertex,
            Work::Rays { .. } => Stage::RayGeneration,
            _ => Stage::Compute,
        };
        // Any invocation may write any part of a resource.
        let is_resource =
            schema.purpose == Purpose::Writable && !session.picks_rays_in(schema, setup);
        let record = session.writers.as_ref().and_then(|it| it.record_in(schema));
        let picked = match listing {
            Some(listing) => {
                let row = session.picked.and_then(|it| listing.row_of(it));
                if std::mem::replace(&mut self.followed, session.picked) != session.picked {
                    self.scroll_to = row;
                }
                row.map(|it| [it as u32, 0, 0])
            }
            None if is_resource => record.map(|it| position_of(schema, it)),
            None => picked_in(session, invocation_at(stage, [0; 3])),
        };
        let sought = results.specials[index].as_ref().and_then(|specials| {
            seek_row(bar, specials, record, schema.record_count(&results.buffers))
        });
        self.scroll_to = sought.or(self.scroll_to);
        let marks = Marks { picked, differing: &differing };
        let is_colour =
            matches!(schema.purpose, Purpose::Drawn(Capture::Target(_))) && stage == Stage::Pixel;
        let plain = if schema.name == "hit.t" { Tone::Fitted } else { Tone::Direct };
        // Out of sight, the output still has its controls.
        let mut hidden = ui.new_child(UiBuilder::new().max_rect(Rect::ZERO).invisible());
        let ui = match &mut columns {
            Some(columns) => columns.after.as_mut().unwrap_or(&mut hidden),
            None => ui,
        };
        let mut clicked = match (
            &results.pictures[index],
            listing.zip(shape).filter(|_| !self.shows_vertex_table),
        ) {
            (Some(picture), ..) => self.output_image.ui(
                (ui, bar),
                ("Output", picture, picture.tone(if is_colour { Tone::Srgb } else { plain })),
                &mut self.camera,
                marks,
            ),
            (_, Some((listing, shape))) => self
                .mesh
                .ui((ui, bar), "Mesh", (shape, &listing.makers), None, marks)
                .map(|it| [it, 0, 0]),
            _ => {
                let has_threads = is_resource || stage != Stage::Pixel;
                let table = Table {
                    schema,
                    before: schema.bytes(&setup.buffers),
                    after,
                    differing: before
                        .filter(|it| !it.is_dxil)
                        .map_or(offsets, |it| it.offsets(&schema.name)),
                    picked: marks
                        .picked
                        .filter(|it| has_threads && it[1..] == [0, 0])
                        .map(|it| it[0] as usize),
                    scroll_to: self.scroll_to.take(),
                };
                let scroll = before.filter(|_| ui.is_visible()).map(|_| &mut self.scroll);
                table.ui(ui, scroll).filter(|_| has_threads).map(|row| [row as u32, 0, 0])
            }
        };
        if let Some((columns, before)) = columns.zip(before) {
            let mesh = (shape.is_some() && !self.shows_vertex_table).then_some(&mut self.mesh);
            let (image, camera, scroll) = (&self.output_image, &mut self.camera, &mut self.scroll);
            let lead = Lead { schema, image, camera, mesh, scroll, picked };
            clicked = clicked.or(self.beside.ui(columns, before, lead));
        }
        if after == schema.bytes(&setup.buffers) {
            bar.add(
                Label::new(RichText::new("The run left it unchanged").small().weak()).truncate(),
            );
        }
        match clicked.or(sought.map(|row| [row as u32, 0, 0])) {
            Some(position) if is_resource => {
                session.writers = Some(Writers::of_record(schema, record_at(schema, position)));
            }
            Some([row, ..]) if let Some(listing) = &mut self.listing => {
                session.picked = listing.click(row as usize).or(session.picked);
                self.followed = session.picked;
            }
            Some(position) => session.picked = Some(invocation_at(stage, position)),
            None => {}
        }
    }

    fn value(
        &mut self,
        ui: &mut Ui,
        area: Rect,
        (scene, stage): (&Scene, Stage),
        session: &mut Session,
    ) {
        let ui = &mut column(ui, "value", area);
        let painted: Arc<Painted> = match session.painted.latest() {
            None if session.painted.effort.is_cancelled() => return,
            None => return placeholder(ui, None, "Running…", ""),
            Some(Err(reason)) => {
                return placeholder(ui, Some(Icon::Error), "No value to show", &reason);
            }
            Some(Ok(painted)) => Arc::clone(painted),
        };
        let (Subject { name, taps }, picture) = (&painted.subject, &painted.picture);
        let mut lines: Vec<_> =
            taps.iter().map(|it| scene.shader.compact.text_of(it.instruction).trim()).collect();
        lines.dedup();
        let text = lines.join("\n");
        let bar = &mut wrapping_bar(ui, Shown::Value);
        bar.label(RichText::new(format!("{name:.24}")).monospace().strong()).on_hover_text(text);
        if let Some(visit) = taps.iter().filter_map(|it| it.visit).max().filter(|&it| it > 1) {
            bar.label(RichText::new(format!("at visit {visit}")).small().weak());
        }
        let state = scene.entry.map(|it| scene.shader.document.entry_point(it).state);
        let is_per_patch = matches!(state, Some(StageState::Hull(hull))
            if taps.iter().any(|it| it.instruction.function == hull.patch_constant_function.0));
        let first = if is_per_patch { Invocation::Patch(0) } else { invocation_at(stage, [0; 3]) };
        let picked = picked_in(session, first);
        if stage != Stage::Pixel
            && let Some(listing) = &mut self.listing
            && let Some(shape) = &listing.shape
        {
            // A picture of patches or primitives is a few rows high, and too thin to read.
            let usual = !picture.is_line() && matches!(stage, Stage::Hull | Stage::Geometry);
            let before = self.paints_mesh.unwrap_or(usual);
            let mut paints_mesh = before;
            let other = if picture.is_line() { "Plot" } else { "Grid" };
            let choices = [
                (true, "On mesh", "At each vertex, the value of the invocation that wrote it"),
                (false, other, "The value of each invocation"),
            ];
            tabs(bar, &mut paints_mesh, &choices);
            self.paints_mesh = (paints_mesh != before).then_some(paints_mesh).or(self.paints_mesh);
            if paints_mesh {
                let paint = Paint::new(picture, first);
                let row = session.picked.and_then(|it| listing.row_of(it));
                let marks = Marks { picked: row.map(|it| [it as u32, 0, 0]), differing: &[] };
                let row =
                    self.mesh.ui((ui, bar), "Value", (shape, &listing.makers), Some(paint), marks);
                let maker = row.and_then(|it| listing.click(it as usize));
                session.picked = maker.map(|it| paint.owner(it)).or(session.picked);
                return;
            }
        }
        let clicked = if picture.is_line() {
            plot::show((ui, bar), "Value", picker::noun(first), picture, picked)
        } else {
            self.value_image.ui(
                (ui, bar),
                ("Value", picture, Tone::Fitted),
                &mut self.camera,
                Marks { picked, differing: &[] },
            )
        };
        session.picked = clicked.map(|it| first.moved_to(it)).or(session.picked);
    }
}

/// The most telling first, each with its place among the schemas.
fn outputs(schemas: &[Schema]) -> Vec<(usize, &Schema)> {
    let mut outputs: Vec<_> = schemas.iter().enumerate().filter(|(_, it)| it.is_output()).collect();
    outputs.sort_by_key(|(_, it)| {
        let is_bookkeeping = it.purpose == Purpose::Drawn(Capture::Records(Records::Emitted));
        (it.purpose == Purpose::Writable, it.extent.is_none(), is_bookkeeping)
    });
    outputs
}

fn why_blank(painted: &Painted) -> Option<String> {
    let name = &painted.subject.name;
    if painted.probe.kinds.iter().all(|&kind| kind == Kind::Handle) {
        Some(format!(
            "{name} has no number to show. Select an instruction with a result, or a store."
        ))
    } else {
        let text = || format!("{name} never runs. Nothing reaches it on these inputs.");
        painted.picture.is_blank().then(text)
    }
}

/// Gives the row of a buffer that the user asks for: by its number, or as the first with a NaN.
fn seek_row(ui: &mut Ui, specials: &Picture, picked: Option<usize>, count: usize) -> Option<usize> {
    let first = special_buttons(ui, specials).map(|[row, ..]| row as usize);
    let (label, mut row) = (ui.label(RichText::new("go to").small().weak()), picked.unwrap_or(0));
    let number = DragValue::new(&mut row).range(0..=count.saturating_sub(1)).speed(0.2);
    let number = number.clamp_existing_to_range(false).update_while_editing(false);
    first.or(ui.add(number).labelled_by(label.id).changed().then_some(row))
}

/// Where the picked invocation is, if it is of the same kind as `first`.
fn picked_in(session: &Session, first: Invocation) -> Option<Position> {
    session.picked.filter(|it| first.moved_to(it.position()) == *it).map(Invocation::position)
}
