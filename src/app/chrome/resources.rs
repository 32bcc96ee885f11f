//! The side bar's resources, each with its WGSL bindings and what the user can say about it.

use eframe::egui::{ComboBox, DragValue, RichText, Ui};

use super::details::{MAX_ROWS, pair, rows};
use super::sidebar::section;
use crate::app::look::{Palette, right_aligned};
use crate::app::model::{OpenFile, Overrides, Shader};
use crate::dxil::{Register, Resource, ResourceId, ResourceKind, Resources};
use crate::interface::{Binding, BindingKind, Contents, Lookup, Slot, Source};
use crate::profile::Format;

/// Direct3D's largest constant buffer.
const MAX_BOUND_BYTES: u32 = 65_536;
const ROW_BYTES: u32 = 16;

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
    let count = resources.len() + others.len();
    section(ui, "Resources", Some(count), true, |ui| {
        rows(ui, resources.iter(), |ui, (id, resource)| {
            let name =
                shader.document.shown_reflection()[id].name.as_deref().unwrap_or(&resource.name);
            ui.push_id(id, |ui| {
                let register = resources.linked_register(id);
                declared(ui, name, resource, register, &owned[id.index()], &mut file.overrides)
            });
        });
        rows(ui, others, |ui, binding| {
            let origin = match binding.source {
                Source::Register(register) => register.to_string(),
                Source::ResourceHeap(_) => "resource heap".to_owned(),
                Source::SamplerHeap(_) => "sampler heap".to_owned(),
                Source::Host => "added".to_owned(),
            };
            pair(ui, RichText::new(&binding.name).monospace(), RichText::new(origin).small());
            pair(ui, "", slot(binding));
            if let BindingKind::Storage { contents: Contents::Records(records), .. } = binding.kind
                && let Some(buffer) = harness.and_then(|harness| harness.buffer(records))
            {
                ui.label(RichText::new(buffer.to_string()).small());
                for (offset, field) in buffer.placed_fields() {
                    let place = RichText::new(format!("byte {offset}")).small().weak();
                    pair(ui, RichText::new(field.to_string()).small().monospace(), place);
                }
            }
        });
    });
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
    bindings: &[&Binding],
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
    pair(ui, RichText::new(format!("{name}{length}")).monospace(), register_text);
    let ty = RichText::new(resource.shape.to_string()).small().color(palette.type_name);
    pair(ui, ty, bindings.first().map_or(RichText::default(), |binding| slot(binding)));
    rows(ui, bindings.iter().skip(1), |ui, binding| {
        pair(ui, RichText::new(&binding.name).small().weak(), slot(binding));
    });
    let format = bindings.iter().find_map(|binding| match binding.kind {
        BindingKind::StorageTexture { format, .. }
        | BindingKind::Storage {
            contents: Contents::Typed(format) | Contents::Texture { format, .. },
            ..
        } => Some(format),
        _ => None,
    });
    if resource.shape.kind == ResourceKind::CBuffer {
        bound_size(ui, register, resource.shape.size.unwrap_or(0), overrides);
    } else if format.is_some() || overrides.formats.contains_key(&register) {
        format_picker(ui, register, format, overrides);
    }
    ui.add_space(5.0);
}

fn setting(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.label(RichText::new(label).small().weak());
        ui.spacing_mut().button_padding.y = 1.0;
        ui.style_mut().override_text_style = Some(eframe::egui::TextStyle::Small);
        right_aligned(ui, control);
    });
}

fn bound_size(ui: &mut Ui, register: Register, declared: u32, overrides: &mut Overrides) {
    let mut size = overrides.bound.get(&register).copied().unwrap_or(declared);
    setting(ui, "bound size", |ui| {
        let field = DragValue::new(&mut size).suffix(" bytes").speed(ROW_BYTES / 4);
        let field =
            field.range(declared..=MAX_BOUND_BYTES.max(declared)).update_while_editing(false);
        let response = ui.add(field.clamp_existing_to_range(false));
        let response = response.accessible_name(format!("Bound size of {register}"));
        if response.on_hover_text("For a buffer that is bound larger than it is declared").changed()
        {
            match size > declared {
                true => overrides.bound.insert(register, size.next_multiple_of(ROW_BYTES)),
                false => overrides.bound.remove(&register),
            };
        }
    });
}

fn format_picker(ui: &mut Ui, register: Register, used: Option<Format>, overrides: &mut Overrides) {
    let mut chosen = overrides.formats.get(&register).copied();
    let text = match (chosen, used) {
        (Some(format), _) => format.name().to_owned(),
        (None, used) => format!("{} (assumed)", used.map_or("", Format::name)),
    };
    setting(ui, "format", |ui| {
        let picker = ComboBox::from_id_salt("format").height(360.0).selected_text(text);
        let list = |ui: &mut Ui| {
            ui.selectable_value(&mut chosen, None, "assume one");
            for &format in Format::ALL {
                ui.selectable_value(&mut chosen, Some(format), format.name());
            }
        };
        picker.show_ui(ui, list).response.accessible_name(format!("Format of {register}"));
    });
    match chosen {
        Some(format) => overrides.formats.insert(register, format),
        None => overrides.formats.remove(&register),
    };
}
