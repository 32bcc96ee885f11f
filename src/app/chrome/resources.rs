//! The side bar's resources, each with its WGSL bindings and what the user can say about it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use eframe::egui::{CollapsingHeader, ComboBox, DragValue, Label, RichText, TextStyle, Ui};

use super::details::{MAX_ROWS, pair, rows};
use super::sidebar::section;
use crate::app::look::{Palette, counted, right_aligned, text_width, unless_zero};
use crate::app::model::{OpenFile, Overrides, Shader};
use crate::dxil::{Register, Resource, ResourceId, ResourceKind, Resources};
use crate::finding::Code;
use crate::interface::{Binding, BindingKind, Contents, Lookup, Slot, Source};
use crate::profile::Format;

/// Direct3D's largest constant buffer.
const MAX_BOUND_BYTES: u32 = 65_536;
const ROW_BYTES: u32 = 16;
const MAX_UNFOLDED: usize = 3;

pub fn show(ui: &mut Ui, shader: &Shader, file: &mut OpenFile) {
    let resources = &shader.document.program().resources;
    let output = file.build.output();
    let bindings = output.map_or(&[][..], |output| &output.translation.interface().bindings);
    let harness = output.and_then(|output| output.translation.interface().harness.as_ref());
    let mut owned = vec![Vec::new(); resources.len()];
    let mut others = Vec::new();
    let assumed = assumed_registers(resources);
    let owner = |register: Register| {
        resources.by_register(register).or_else(|| {
            let &(first, id) = assumed.iter().rfind(|(first, _)| *first <= register)?;
            let is_within = (first.class, first.space) == (register.class, register.space)
                && resources[id].count.is_none_or(|count| register.index - first.index < count);
            is_within.then_some(id)
        })
    };
    // An array's first slot stands for them all.
    for binding in
        bindings.iter().filter(|it| !matches!(it.lookup, Lookup::Slot { position: 1.., .. }))
    {
        match binding.source {
            Source::Register(register) if let Some(id) = owner(register) => {
                owned[id.index()].push(binding);
            }
            _ => others.push(binding),
        }
    }
    // A sampled texture has no format in WGSL, but a finding may ask for it.
    let asking = file.build.notices().iter().filter(|it| it.code == Code::AssumedFormat.name());
    let asking: BTreeSet<_> = asking.map(|it| it.place(shader)).collect();
    let count = resources.len() + others.len();
    section(ui, "Resources", Some(count), true, |ui| {
        rows(ui, resources.iter(), |ui, (id, resource)| {
            let name =
                shader.document.shown_reflection()[id].name.as_deref().unwrap_or(&resource.name);
            ui.push_id(id, |ui| {
                let register = resources.linked_register(id);
                let bindings = (&*owned[id.index()], &asking);
                declared(ui, name, resource, register, bindings, &mut file.overrides)
            });
        });
        others.sort_by_key(|it| origin(it));
        for alike in others.chunk_by(|a, b| origin(a) == origin(b)) {
            let title = alike.first().map(|it| origin(it)).unwrap_or_default();
            list(ui, &title, alike, |ui, binding| {
                let place = RichText::new(origin(binding)).small();
                heading(ui, (&binding.name, place), (RichText::default(), slot(binding)));
                settings(ui, binding, &asking, &mut file.overrides);
                if let BindingKind::Storage { contents: Contents::Records(records), .. } =
                    binding.kind
                    && let Some(buffer) = harness.and_then(|harness| harness.buffer(records))
                {
                    ui.label(RichText::new(buffer.to_string()).small());
                    for (offset, field) in buffer.placed_fields() {
                        let place = RichText::new(format!("byte {offset}")).small().weak();
                        pair(ui, RichText::new(field.to_string()).small().monospace(), place);
                    }
                }
            });
        }
    });
}

fn origin(binding: &Binding) -> String {
    match binding.source {
        Source::Register(register) => register.to_string(),
        Source::ResourceHeap(_) => "resource heap".to_owned(),
        Source::SamplerHeap(_) => "sampler heap".to_owned(),
        Source::Host => "added".to_owned(),
    }
}

/// The many bindings of one array or heap are folded into a line.
fn list(ui: &mut Ui, title: &str, bindings: &[&Binding], mut row: impl FnMut(&mut Ui, &Binding)) {
    let mut all = |ui: &mut Ui| {
        rows(ui, bindings, |ui, &binding| {
            let drawn = ui.push_id(&binding.name, |ui| row(ui, binding)).response;
            if let Lookup::Computed(index) = &binding.lookup {
                drawn.on_hover_text(format!("{}\nIts index is {index}.", binding.name));
            }
        });
    };
    if bindings.len() <= MAX_UNFOLDED || bindings.iter().all(|it| it.source == Source::Host) {
        return all(ui);
    }
    let text = RichText::new(format!("{title}: {}", counted(bindings.len(), "binding"))).small();
    CollapsingHeader::new(text).id_salt(title).show(ui, all);
}

/// Names often differ only at their ends, so a long one gets its line to itself.
fn heading(ui: &mut Ui, (name, place): (&str, RichText), (kind, slot): (RichText, RichText)) {
    let width = |text| text_width(ui, text, TextStyle::Monospace);
    let (is_short, name) =
        (width(name) + width(place.text()) + 8.0 <= ui.available_width(), RichText::new(name));
    if is_short {
        pair(ui, name.monospace(), place);
        return pair(ui, kind, slot);
    }
    ui.add(Label::new(name.monospace()).wrap());
    pair(ui, kind, place);
    if !slot.is_empty() {
        pair(ui, "", slot);
    }
}

/// Where the translation puts the listed resources that a library leaves to the linker, sorted.
fn assumed_registers(resources: &Resources) -> Vec<(Register, ResourceId)> {
    let open = resources.iter().take(MAX_ROWS).filter(|(_, it)| it.register().is_none());
    let mut assumed: Vec<_> = open.map(|(id, _)| (resources.linked_register(id), id)).collect();
    assumed.sort_unstable();
    assumed
}

fn slot(binding: &Binding) -> RichText {
    let Slot { group, binding: number } = binding.slot;
    let text = match binding.lookup {
        Lookup::Slot { count: count @ 2.., .. } => {
            format!("group {group}, {count} slots from {number}")
        }
        _ => format!("group {group}, binding {number}"),
    };
    RichText::new(text).small().weak()
}

fn declared(
    ui: &mut Ui,
    name: &str,
    resource: &Resource,
    register: Register,
    (bindings, asking): (&[&Binding], &BTreeSet<&str>),
    overrides: &mut Overrides,
) {
    let palette = Palette::of(ui);
    let place = match resource.register() {
        Some(_) => register.to_string(),
        None => format!("{register} (assumed)"),
    };
    let length = match resource.count {
        Some(1) => String::new(),
        Some(count) => format!("[{count}]"),
        None => "[]".to_owned(),
    };
    let name = Some(name).filter(|name| !name.is_empty()).unwrap_or(&place);
    let register_text = RichText::new(&place).monospace().color(palette.value);
    let ty = RichText::new(resource.shape.to_string()).small().color(palette.type_name);
    let title = (&*format!("{name}{length}"), register_text);
    match bindings {
        [only] => heading(ui, title, (ty, slot(only))),
        _ => {
            heading(ui, title, (ty, RichText::default()));
            list(ui, &register.to_string(), bindings, |ui, binding| {
                let own = binding.name.strip_prefix(name).and_then(|it| it.strip_prefix('_'));
                let own = own.map_or(binding.name.clone(), |own| format!("…{own}"));
                ui.add(Label::new(RichText::new(own).small()).truncate());
                pair(ui, "", slot(binding));
            });
        }
    }
    let format = bindings.iter().find_map(|binding| format_of(binding));
    let is_asked_for = bindings.iter().any(|it| asking.contains(&*it.source.to_string()));
    if resource.shape.kind == ResourceKind::CBuffer {
        bound_size(ui, register, resource.shape.size.unwrap_or(0), &mut overrides.bound);
    } else if format.is_some() || is_asked_for || overrides.formats.contains_key(&register) {
        format_picker(ui, register, format, &mut overrides.formats);
    }
    // To the options, the bound of a constant buffer is its size.
    let is_unbounded = resource.count.is_none() && resource.shape.kind != ResourceKind::CBuffer;
    if is_unbounded && bindings.iter().any(|it| !matches!(it.lookup, Lookup::Computed(_))) {
        array_length(ui, &register.to_string(), &mut overrides.bounds_by_name);
    }
    ui.add_space(5.0);
}

fn format_of(binding: &Binding) -> Option<Format> {
    match binding.kind {
        BindingKind::StorageTexture { format, .. }
        | BindingKind::Storage {
            contents: Contents::Typed(format) | Contents::Texture { format, .. },
            ..
        } => Some(format),
        _ => None,
    }
}

/// For a binding that no declaration stands behind, and that options therefore know by name.
fn settings(ui: &mut Ui, binding: &Binding, asking: &BTreeSet<&str>, overrides: &mut Overrides) {
    let name = binding.resource.clone();
    let is_asked_for = asking.contains(&*name) || overrides.formats_by_name.contains_key(&name);
    match (&binding.kind, format_of(binding)) {
        _ if binding.source == Source::Host => {}
        (_, format) if format.is_some() || is_asked_for => {
            format_picker(ui, name, format, &mut overrides.formats_by_name)
        }
        (BindingKind::Uniform { .. }, _) => bound_size(ui, name, 0, &mut overrides.bounds_by_name),
        _ => {}
    }
}

fn array_length(ui: &mut Ui, key: &str, lengths: &mut BTreeMap<String, u32>) {
    let mut length = lengths.get(key).copied().unwrap_or(0);
    setting(ui, "length", |ui| {
        let field =
            DragValue::new(&mut length).custom_formatter(|it, _| unless_zero(it, "unknown"));
        let response = ui.add(field.update_while_editing(false));
        if response.accessible_name(format!("Length of {key}")).changed() {
            match length {
                0 => lengths.remove(key),
                _ => lengths.insert(key.to_owned(), length),
            };
        }
    });
}

fn setting(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(label).small().weak());
        ui.spacing_mut().button_padding.y = 1.0;
        ui.style_mut().override_text_style = Some(TextStyle::Small);
        right_aligned(ui, control);
    });
}

fn bound_size<K: Ord + Display>(ui: &mut Ui, key: K, declared: u32, sizes: &mut BTreeMap<K, u32>) {
    let mut size = sizes.get(&key).copied().unwrap_or(declared);
    setting(ui, "bound size", |ui| {
        let unit = if size == 0 { "" } else { " bytes" };
        let field = DragValue::new(&mut size).suffix(unit).speed(ROW_BYTES / 4);
        let field = field.custom_formatter(|it, _| unless_zero(it, "as declared"));
        let field =
            field.range(declared..=MAX_BOUND_BYTES.max(declared)).update_while_editing(false);
        let response = ui.add(field.clamp_existing_to_range(false));
        let response = response.accessible_name(format!("Bound size of {key}"));
        if response.on_hover_text("For a buffer that is bound larger than it is declared").changed()
        {
            match size > declared {
                true => sizes.insert(key, size.next_multiple_of(ROW_BYTES)),
                false => sizes.remove(&key),
            };
        }
    });
}

fn format_picker<K: Ord + Display>(
    ui: &mut Ui,
    key: K,
    used: Option<Format>,
    formats: &mut BTreeMap<K, Format>,
) {
    let mut chosen = formats.get(&key).copied();
    let text = match (chosen, used) {
        (Some(format), _) => format.name().to_owned(),
        (None, Some(used)) => format!("{} (assumed)", used.name()),
        (None, None) => "unknown".to_owned(),
    };
    setting(ui, "format", |ui| {
        let picker = ComboBox::from_id_salt("format").height(360.0).selected_text(text);
        let list = |ui: &mut Ui| {
            ui.selectable_value(&mut chosen, None, "assume one");
            for &format in Format::ALL {
                ui.selectable_value(&mut chosen, Some(format), format.name());
            }
        };
        picker.show_ui(ui, list).response.accessible_name(format!("Format of {key}"));
    });
    match chosen {
        Some(format) => formats.insert(key, format),
        None => formats.remove(&key),
    };
}
