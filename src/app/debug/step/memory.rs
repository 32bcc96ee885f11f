//! Groupshared memory and the writable resources, as they are at the current step.

use std::sync::Arc;

use eframe::egui::{ComboBox, DragValue, RichText, Ui};

use crate::app::debug::bar;
use crate::app::debug::image::{Camera, ImageView, Marks};
use crate::app::debug::live::Live;
use crate::app::debug::picture::{Picture, Tone};
use crate::app::debug::table::Table;
use crate::app::debug::work::Bound;
use crate::app::job::{Same, Workers};
use crate::app::look::{Icon, icon, placeholder};
use crate::interp::{Invocation, Settings, SharedVariable};
use crate::run::{DataFormat, Field, Notation, Purpose, Schema};

const MAX_COLUMNS: u32 = 64;

/// The inputs, what the wave was recorded for, its step, and the choice among the memories.
type Key = (Same<Bound>, Invocation, usize, Choice);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Choice {
    index: usize,
    /// How many scalars of a groupshared array go in a row, since the compiler flattens its vectors.
    columns: u32,
}

struct Contents {
    bound: Arc<Bound>,
    names: Vec<String>,
    /// The chosen one.
    schema: Schema,
    bytes: Vec<u8>,
    /// What groupshared memory starts as. A resource's start is among the inputs.
    blank: Option<Vec<u8>>,
    is_flat: bool,
    picture: Option<Arc<Picture>>,
}

#[derive(Default)]
pub struct Memory {
    choice: Choice,
    row: usize,
    contents: Live<Key, Option<Contents>>,
    image: ImageView,
    camera: Camera,
}

fn read(
    (bound, invocation, step, choice): Key,
    settings: &Settings,
) -> Result<Option<Contents>, String> {
    let (bound, settings) = (bound.0, Settings { snapshot_step: Some(step), ..settings.clone() });
    let snapshot = bound.trace(invocation, &settings)?.snapshot.ok_or("It never gets here.")?;
    let shared = &snapshot.groupshared;
    let resources: Vec<_> =
        bound.schemas.iter().filter(|it| it.purpose == Purpose::Writable).collect();
    let names: Vec<_> = (0..shared.len())
        .map(|index| shared_name(shared, index))
        .chain(resources.iter().map(|it| it.name.clone()))
        .collect();
    let Some(last) = names.len().checked_sub(1) else { return Ok(None) };
    let index = choice.index.min(last);
    let (schema, bytes, blank) = match shared.get(index) {
        Some(variable) => {
            let bytes = variable.bytes.iter().map(|it| it.unwrap_or(DataFormat::UNWRITTEN_BYTE));
            let blank = vec![DataFormat::UNWRITTEN_BYTE; variable.bytes.len()];
            (schema_of(variable, &names[index], choice.columns), bytes.collect(), Some(blank))
        }
        None => {
            let schema = resources[index - shared.len()].clone();
            let place = (schema.buffer, schema.array_index);
            let written = snapshot.buffers.iter().find(|it| it.0 == place);
            let bytes = written.map_or(schema.bytes(&bound.setup.buffers), |it| &it.1.0).to_vec();
            (schema, bytes, None)
        }
    };
    let is_flat = shared.get(index).is_some_and(|it| it.cells.len() == 1);
    let picture = Picture::of_bytes(&schema, &bytes).map(Arc::new);
    Ok(Some(Contents { bound, names, schema, bytes, blank, is_flat, picture }))
}

/// The compiler splits an array of structures into one for each member.
fn shared_name(all: &[SharedVariable], index: usize) -> String {
    let name = &all[index].name;
    let count = |some: &[SharedVariable]| some.iter().filter(|it| it.name == *name).count();
    match count(all) {
        1 => format!("groupshared {name}"),
        _ => format!("groupshared {name}, part {}", count(&all[..=index])),
    }
}

fn schema_of(variable: &SharedVariable, name: &str, columns: u32) -> Schema {
    let columns = if variable.cells.len() == 1 { columns.max(1) } else { 1 };
    let fields = variable.cells.iter().map(|&(kind, offset)| {
        let notation = if kind.is_float() { Notation::Float } else { Notation::Signed };
        let name = if variable.cells.len() == 1 { String::new() } else { format!("+{offset}") };
        Field::vector(name, DataFormat::new(notation, kind.bytes() as u8), offset, columns)
    });
    Schema::of_records(name.to_owned(), (variable.stride * columns) as usize, fields.collect())
}

impl Memory {
    /// Gives the record of a resource that was clicked.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        workers: &Workers,
        (bound, invocation, step): (&Arc<Bound>, Invocation, usize),
    ) -> Option<(Schema, usize)> {
        let key = |choice| (Same(Arc::clone(bound)), invocation, step, choice);
        self.contents.want_run(workers, &key(self.choice), read);
        let before = self.choice;
        let clicked = match self.contents.latest().map(|it| it.cloned()) {
            Some(Ok(contents)) => match &*contents {
                Some(contents) => self.show(ui, contents),
                None => {
                    placeholder(ui, None, "No groupshared memory or writable resource", "");
                    None
                }
            },
            other => {
                let reason = other.and_then(Result::err);
                let title = if reason.is_some() { "No memory to show" } else { "Running…" };
                placeholder(ui, None, title, &reason.unwrap_or_default());
                None
            }
        };
        if self.choice != before {
            self.contents.want_run(workers, &key(self.choice), read);
        }
        clicked
    }

    fn show(&mut self, ui: &mut Ui, contents: &Contents) -> Option<(Schema, usize)> {
        let Contents { bound, names, schema, bytes, blank, is_flat, picture } = contents;
        let line = &mut bar(ui);
        let list = ComboBox::from_id_salt("memory").selected_text(format!("{:.28}", schema.name));
        let list = list.show_ui(line, |ui| {
            for (index, name) in names.iter().enumerate() {
                if ui.selectable_value(&mut self.choice.index, index, name).clicked() {
                    ui.close();
                }
            }
        });
        ui.ctx().accesskit_node_builder(list.response.id, |node| node.set_label("Memory on show"));
        let record = match picture {
            Some(picture) => {
                let controls = &mut bar(ui);
                let shown = ("Memory", picture, picture.tone(Tone::Direct));
                let marks = Marks { picked: None, differing: &[] };
                let clicked = self.image.ui((ui, controls), shown, &mut self.camera, marks);
                clicked.map(|it| crate::app::debug::preview::record_at(schema, it))
            }
            None => {
                let last = bytes.len().div_ceil(schema.stride).saturating_sub(1);
                let label = line.label(RichText::new("row").small().weak());
                let row = line.add(DragValue::new(&mut self.row).range(0..=last).speed(0.2));
                let scroll_to = row.labelled_by(label.id).changed().then_some(self.row);
                if *is_flat {
                    let label = line.label(RichText::new("columns").small().weak());
                    let mut columns = self.choice.columns.max(1);
                    let number = DragValue::new(&mut columns).range(1..=MAX_COLUMNS).speed(0.05);
                    if line.add(number).labelled_by(label.id).changed() {
                        self.choice.columns = columns;
                    }
                }
                let before = blank.as_deref().unwrap_or_else(|| schema.bytes(&bound.setup.buffers));
                let picked = Some(self.row).filter(|&it| it > 0);
                Table { schema, before, after: bytes, differing: &[], picked, scroll_to }
                    .ui(ui, None)
            }
        };
        if self.contents.is_busy() {
            icon(line, Icon::Pending);
        }
        record.filter(|_| blank.is_none()).map(|it| (schema.clone(), it))
    }
}
