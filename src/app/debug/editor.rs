//! The inputs: each buffer with the fields of one record, to be dragged or typed.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{
    Align, Button, Color32, Direction, DragValue, Event, FontId, Key, Layout, Modifiers, Rect,
    Response, RichText, Role, ScrollArea, Sense, TextStyle, Ui, UiBuilder, pos2, vec2,
};
use unicode_width::UnicodeWidthStr;

use super::drops;
use super::image::Texture;
use super::picture::{Look, Picture, Tone, brief};
use super::session::Session;
use super::state::{self, State};
use super::work::Bound;
use crate::app::chrome::status::Message;
use crate::app::look::{Icon, Palette, describe, paint_elided, right_aligned};
use crate::app::pane::Scene;
use crate::run::{DataFormat, Field, Notation, Purpose, Schema, number, numbers_in};

const ROW_HEIGHT: f32 = 22.0;
const COLUMNS: u32 = 4;
/// Room for the seven characters of a shortened number.
const MIN_CELL_WIDTH: f32 = 60.0;
const MAX_CELL_WIDTH: f32 = 84.0;
const PREVIEW_SIDE: f32 = 192.0;

#[derive(Default)]
pub struct Editor {
    /// By the schema's name, so that they outlast new inputs.
    choices: BTreeMap<String, Choices>,
    /// Files that were dropped on no input, until the user says which each is for.
    unplaced: Vec<PathBuf>,
    state: State,
}

#[derive(Default)]
struct Choices {
    /// Whether the user has folded or unfolded it.
    is_toggled: bool,
    record: usize,
    edits_all: bool,
    thumbnail: Texture,
}

#[derive(Clone, Copy)]
enum Line<'a> {
    /// Of the schema at this index.
    Data(usize, Row<'a>),
    State(state::Row<'a>),
}

#[derive(Clone, Copy)]
enum Row<'a> {
    Title,
    Chooser,
    /// Of a field whose name is too long to stand beside its numbers.
    Name(&'a Field),
    /// Up to four numbers of one row of a field.
    Numbers {
        field: &'a Field,
        row: u32,
        first: u32,
    },
}

impl Editor {
    /// Gives the name of the input for which the user wants to choose a file.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        scene: &Scene,
        session: &mut Session,
        bound: &Bound,
    ) -> Option<String> {
        let mut dropped = drops::claim(ui);
        let mut placed = drops::ask(ui, &mut self.unplaced, &bound.schemas);
        let widths = Widths::new(ui);
        let data = self.rows(bound, widths).into_iter().map(|(index, row)| Line::Data(index, row));
        let samplers = self.state.sampler_rows(bound).into_iter().map(Line::State);
        let dispatch = state::dispatch_row(bound).map(Line::State);
        let rows: Vec<_> = dispatch.into_iter().chain(data).chain(samplers).collect();
        if rows.is_empty() {
            ui.add_space(8.0);
            ui.vertical_centered(|ui| ui.weak("This shader has no inputs."));
        }
        let mut wanted = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = ScrollArea::vertical().id_salt("inputs").auto_shrink(false);
        list.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
            for (at, &line) in range.clone().zip(&rows[range]) {
                let rect = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)).1;
                let builder =
                    UiBuilder::new().scope_id(ui.scope_id().with(("input", at))).max_rect(rect);
                let ui = &mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
                ui.spacing_mut().button_padding = vec2(4.0, 1.0);
                let (index, row) = match line {
                    Line::Data(index, row) => (index, row),
                    Line::State(row) => {
                        self.state.ui(ui, row, session, bound);
                        continue;
                    }
                };
                let schema = &bound.schemas[index];
                let choices = self.choices.entry(schema.name.clone()).or_default();
                let count = schema.record_count(&bound.setup.buffers);
                choices.record = choices.record.min(count.saturating_sub(1));
                if drops::is_over(ui, rect, !dropped.is_empty()) && dropped.len() == 1 {
                    placed = dropped.pop().map(|path| (schema.name.clone(), path));
                }
                match row {
                    Row::Title => {
                        if choices.title(ui, schema, count, bound.pictures[index].as_ref()) {
                            wanted = Some(schema.name.clone());
                        }
                    }
                    Row::Chooser => choices.chooser(ui, schema, count),
                    Row::Name(field) => paint_name(ui, rect, &field.name, field),
                    Row::Numbers { field, row, first } => {
                        choices.numbers(ui, session, schema, (field, row, first), widths)
                    }
                }
            }
        });
        self.unplaced.append(&mut dropped);
        if let Some((name, path)) = placed {
            session.bind(scene, name, path);
        }
        wanted
    }

    fn rows<'a>(&self, bound: &'a Bound, widths: Widths) -> Vec<(usize, Row<'a>)> {
        let mut rows = Vec::new();
        for (index, schema) in bound.schemas.iter().enumerate() {
            if matches!(schema.purpose, Purpose::Drawn(_)) {
                continue;
            }
            rows.push((index, Row::Title));
            if !self
                .choices
                .get(&schema.name)
                .map_or(opens_at_first(schema), |it| it.is_open(schema))
            {
                continue;
            }
            rows.extend(
                (schema.record_count(&bound.setup.buffers) > 1).then_some((index, Row::Chooser)),
            );
            for field in &schema.fields {
                rows.extend(
                    widths.cells_for_name(field).is_none().then_some((index, Row::Name(field))),
                );
                for row in 0..field.rows {
                    let firsts = (0..field.columns).step_by(COLUMNS as usize);
                    rows.extend(firsts.map(|first| (index, Row::Numbers { field, row, first })));
                }
            }
        }
        rows
    }
}

/// How a row shares its width between a field's name and its numbers.
#[derive(Clone, Copy)]
struct Widths {
    cell: f32,
    /// Beside four cells.
    name: f32,
    character: f32,
}

impl Widths {
    fn new(ui: &Ui) -> Self {
        let row = ui.available_width() - ui.spacing().scroll.allocated_width();
        let cell = ((row - 24.0) * 0.16).floor().clamp(MIN_CELL_WIDTH, MAX_CELL_WIDTH);
        let character = ui.fonts_mut(|fonts| fonts.glyph_width(&FontId::monospace(12.0), '0'));
        Self { cell, name: row - cell * COLUMNS as f32 - 34.0, character }
    }

    /// How many cells the name takes. `None` if it needs a row of its own.
    fn cells_for_name(self, field: &Field) -> Option<u32> {
        let excess = field.name.width() as f32 * self.character - self.name;
        Some((excess / self.cell).ceil() as u32)
            .filter(|&it| it <= COLUMNS.saturating_sub(field.columns))
    }
}

fn paint_name(ui: &Ui, area: Rect, name: &str, field: &Field) {
    let area = area.with_min_x(area.left() + 24.0);
    let (font, color) = (FontId::monospace(12.0), Palette::of(ui).text);
    paint_elided(ui, area.shrink2(vec2(2.0, 0.0)), name, font, color);
    let response = ui.interact(area, ui.scope_id().with("name"), Sense::hover());
    describe(&response, Role::Label, name);
    response.on_hover_text(format!("{}\nat byte {}", field.name, field.offset));
}

fn opens_at_first(schema: &Schema) -> bool {
    schema.purpose == Purpose::Constants && schema.fields.len() <= 48
}

impl Choices {
    fn is_open(&self, schema: &Schema) -> bool {
        opens_at_first(schema) != self.is_toggled
    }

    /// Gives whether a file was asked for.
    fn title(
        &mut self,
        ui: &mut Ui,
        schema: &Schema,
        count: usize,
        picture: Option<&Arc<Picture>>,
    ) -> bool {
        let (palette, rect) = (Palette::of(ui), ui.max_rect());
        let response = ui.interact(rect, ui.scope_id().with("fold"), Sense::click());
        describe(&response, Role::Button, &format!("Input {}", schema.name));
        let is_lit = response.hovered() || response.has_focus();
        ui.painter().rect_filled(
            rect.shrink2(vec2(0.0, 0.5)),
            0.0,
            if is_lit { palette.raised } else { palette.panel },
        );
        self.is_toggled ^= response.clicked();
        let arrow = if self.is_open(schema) { Icon::Down } else { Icon::Right };
        arrow.paint(ui.painter(), rect.left_center() + vec2(12.0, 0.0), palette.weak);
        let (wants_file, right) = right_aligned(ui, |ui| {
            ui.add_space(4.0);
            let button = |ui: &mut Ui, text: &str, noun: &str, hint: &str| {
                let button = ui.add(Button::new(RichText::new(text).small()));
                describe(&button, Role::Button, &format!("Load {noun} into {}", schema.name));
                let button = button.on_hover_text(format!("Load {hint}, or drop it here"));
                (button.clicked(), ui.min_rect().left())
            };
            let Some(picture) = picture else {
                let hint = match schema.purpose {
                    Purpose::Attributes => "an OBJ, glTF, CSV or raw file",
                    _ => "a CSV or raw file",
                };
                return button(ui, "File…", "a file", hint);
            };
            let texture = self.thumbnail.get(
                ui,
                picture,
                Look { tone: picture.tone(Tone::Direct), ..Look::default() },
            );
            let (small, hovered) = ui.allocate_exact_size(vec2(18.0, 18.0), Sense::hover());
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(texture, small, whole, Color32::WHITE);
            hovered.on_hover_ui(|ui| {
                let size = vec2(picture.size[0] as f32, picture.size[1] as f32);
                let large = ui.allocate_space(size * (PREVIEW_SIDE / size.max_elem())).1;
                ui.painter().image(texture, large, whole, Color32::WHITE);
            });
            button(ui, "Image…", "an image", "a DDS, EXR, HDR, TGA, PNG, JPEG or raw file")
        });
        let area = Rect::from_x_y_ranges(rect.left() + 24.0..=right - 4.0, rect.y_range());
        let end = paint_elided(ui, area, &schema.name, FontId::proportional(13.5), palette.strong);
        let shape = match (schema.extent, schema.purpose) {
            (Some(it), _) if it.samples > 1 => {
                let layers =
                    if it.layers() > 1 { format!("×{}", it.layers()) } else { String::new() };
                format!("{}×{}{layers}, {} samples", it.width, it.height, it.samples)
            }
            (Some(it), _) if it.depth > 1 => format!("{}×{}×{}", it.width, it.height, it.depth),
            (Some(it), _) => format!("{}×{}", it.width, it.height),
            (None, Purpose::Constants) => String::new(),
            (None, Purpose::Attributes) => format!("{count} vertices"),
            (None, _) => format!("{count} × {} bytes", schema.stride),
        };
        let place = schema.source.map(|it| it.to_string()).filter(|it| *it != schema.name);
        let stage = schema.stage.map(|it| format!("{it} ")).unwrap_or_default();
        let detail = format!("{stage}{}  {shape}", place.unwrap_or_default());
        paint_elided(
            ui,
            area.with_min_x(end + 8.0),
            detail.trim(),
            FontId::proportional(12.0),
            palette.weak,
        );
        wants_file
    }

    fn chooser(&mut self, ui: &mut Ui, schema: &Schema, count: usize) {
        let noun = match schema.purpose {
            Purpose::Attributes => "vertex",
            _ if schema.extent.is_some() => "texel",
            _ => "element",
        };
        ui.add_space(24.0);
        let label = ui.label(RichText::new(noun).small().weak());
        ui.add(DragValue::new(&mut self.record).range(0..=count - 1).speed(0.1))
            .labelled_by(label.id);
        if schema.extent.is_some() {
            ui.label(RichText::new(schema.record_name(self.record)).small().weak());
        }
        ui.checkbox(&mut self.edits_all, RichText::new("edit all").small())
            .on_hover_text(format!("An edit sets that number of every {noun}"));
    }

    fn numbers(
        &self,
        ui: &mut Ui,
        session: &mut Session,
        schema: &Schema,
        (field, row, first): (&Field, u32, u32),
        widths: Widths,
    ) {
        let rect = ui.max_rect();
        let (cell_width, taken) = (widths.cell, widths.cells_for_name(field));
        let free = COLUMNS - taken.unwrap_or(0);
        let (names, cells) =
            rect.split_left_right_at_x(rect.right() - 4.0 - cell_width * free as f32);
        let name = match (row, first) {
            (0, 0) if field.name.is_empty() => "value".to_owned(),
            (0, 0) if taken.is_some() => field.name.clone(),
            (_, 0) => String::new(),
            _ => field.name_of(row, first),
        };
        paint_name(ui, names, &name, field);
        for column in first..field.columns.min(first + COLUMNS) {
            let within = field.offset_of(row, column) as usize;
            let offset = self.record * schema.stride + within;
            let bytes = session.inputs.as_ref().map(|it| schema.bytes(&it.description.buffers));
            let Some(old) = bytes.and_then(|it| field.format.read(it, offset)) else { continue };
            let corner = cells.min + vec2((column - first) as f32 * cell_width, 1.0);
            let cell = Rect::from_min_size(corner, vec2(cell_width - 2.0, ROW_HEIGHT - 2.0));
            let (response, new, list) = number_box(ui, cell, field.format, old);
            let name = field.name_of(row, column);
            let label = if name.is_empty() {
                schema.name.clone()
            } else {
                format!("{}.{name}", schema.name)
            };
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(label));
            let changes = match list.map(|text| spread(&text, field, (row, column))) {
                Some(Ok(changes)) => changes,
                Some(Err(text)) => {
                    session.message = Some(Message { icon: Icon::Error, text });
                    ui.ctx().request_repaint();
                    continue;
                }
                None if new != old => vec![(within, new)],
                None => continue,
            };
            let Some(bytes) = session.edit(schema, offset) else { continue };
            for (within, new) in changes {
                let offset = self.record * schema.stride + within;
                let offsets = if self.edits_all { within..bytes.len() } else { offset..offset + 1 };
                offsets.step_by(schema.stride).for_each(|at| field.format.write(bytes, at, new));
            }
            ui.ctx().request_repaint();
        }
    }
}

/// The offsets and bits of a list of numbers. One that is as long as the field fills it, and a
/// shorter one starts at `place`.
fn spread(text: &str, field: &Field, place: (u32, u32)) -> Result<Vec<(usize, u64)>, String> {
    let texts: Vec<_> = numbers_in(text).collect();
    let is_whole = texts.len() == field.places().count();
    let places: Vec<_> = field.places().skip_while(|&it| !is_whole && it != place).collect();
    if texts.len() > places.len() {
        return Err(format!(
            "{} numbers do not fit, since there is room for {}",
            texts.len(),
            places.len()
        ));
    }
    let change = |((row, column), text): (_, &str)| match number(field.format, text) {
        Some(bits) => Ok((field.offset_of(row, column) as usize, bits)),
        None => Err(format!("`{text:.40}` is not a number of this type")),
    };
    places.into_iter().zip(texts).map(change).collect()
}

fn is_list(text: &str) -> bool {
    numbers_in(text).nth(1).is_some()
}

/// A pasted list takes effect at once, in place of what the box held.
fn enter_pasted_list(ui: &Ui) {
    let press = |key, modifiers| Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers,
    };
    ui.input_mut(|input| {
        let is_pasted = |it: &Event| matches!(it, Event::Paste(text) if is_list(text));
        if let Some(at) = input.events.iter().position(is_pasted) {
            if let Event::Paste(text) = &mut input.events[at] {
                *text = text.replace(['\r', '\n'], " ");
            }
            input.events.insert(at + 1, press(Key::Enter, Modifiers::NONE));
            input.events.insert(at, press(Key::A, Modifiers::COMMAND));
        }
    });
}

/// Seven characters fit a box.
fn shortened(value: f64) -> String {
    match brief(value) {
        text if text.len() <= 7 => text,
        text if text.contains('e') || value.abs() >= 1e5 => format!("{value:.1e}"),
        text => text[..7].trim_end_matches('.').to_owned(),
    }
}

/// Text is parsed into bits directly, since egui's doubles hold neither a NaN nor 64-bit integers.
/// A list of numbers comes back as its text.
fn number_box(
    ui: &mut Ui,
    rect: Rect,
    format: DataFormat,
    bits: u64,
) -> (Response, u64, Option<String>) {
    let is_float = format.notation == Notation::Float;
    let start = Some(format.number(bits)).filter(|it| it.is_finite()).unwrap_or(0.0);
    let (mut value, typed) = (start, Cell::new(None));
    let layout = Layout::centered_and_justified(Direction::TopDown);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
    let is_typing = ui.memory(|memory| memory.has_focus(ui.next_auto_id()));
    let list = Cell::new(None);
    if is_typing {
        enter_pasted_list(ui);
    }
    let text = Some(format.text(bits)).filter(|it| is_typing || !is_float || it.len() < 8);
    let text = text.unwrap_or_else(|| shortened(format.number(bits)));
    let widget = DragValue::new(&mut value)
        .speed(if is_float { (start.abs() * 0.005).max(0.005) } else { 0.1 })
        .update_while_editing(false)
        .clip_text(true)
        .custom_formatter(|_, _| text.clone())
        .custom_parser(|written| {
            // Leaving a shortened number as it is must not round it.
            typed.set(format.parse(written.trim()).filter(|_| written != text));
            list.set(is_list(written).then(|| written.to_owned()));
            None
        });
    ui.style_mut().drag_value_text_style = TextStyle::Monospace;
    let response = ui.add(widget);
    let dragged =
        (value != start).then(|| format.bits_of(if is_float { value } else { value.round() }));
    (response, typed.get().or(dragged).unwrap_or(bits), list.take())
}
