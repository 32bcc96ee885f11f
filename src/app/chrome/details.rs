//! The side bar's read-only sections.

use eframe::egui::{CollapsingHeader, Label, RichText, Ui};

use super::sidebar::section;
use crate::app::look::{Icon, Palette, counted, icon, right_aligned};
use crate::app::model::{Build, OpenFile, Shader, Step};
use crate::dxil::{EntryPoint, SignatureElement, Signatures};
use crate::files::Form;
use crate::workflow::attributes;

/// Longer lists are cut short: `dxlens info` has them whole.
pub(super) const MAX_ROWS: usize = 200;

/// A line with `right` at its end, and as much of `left` as then fits.
pub(super) fn pair(ui: &mut Ui, left: impl Into<RichText>, right: impl Into<RichText>) {
    ui.horizontal(|ui| {
        right_aligned(ui, |ui| {
            ui.scope(|ui| {
                ui.set_max_width(ui.available_width() * 0.7);
                ui.add(Label::new(right.into()).truncate());
            });
            let layout = eframe::egui::Layout::left_to_right(eframe::egui::Align::Center);
            ui.with_layout(layout, |ui| ui.add(Label::new(left.into()).truncate()));
        });
    });
}

/// Shows the first [`MAX_ROWS`] items.
pub(super) fn rows<T>(
    ui: &mut Ui,
    items: impl IntoIterator<Item = T>,
    mut row: impl FnMut(&mut Ui, T),
) {
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.spacing_mut().interact_size.y = 16.0;
    let mut items = items.into_iter();
    items.by_ref().take(MAX_ROWS).for_each(|item| row(ui, item));
    if items.next().is_some() {
        ui.weak("`dxlens info` lists the rest");
    }
}

fn wrapped(ui: &mut Ui, text: impl Into<RichText>) {
    ui.add(Label::new(text.into().small()).wrap());
}

pub fn overview(ui: &mut Ui, shader: &Shader, entry: Option<&EntryPoint>) {
    let (document, program) = (&shader.document, shader.document.program());
    let has_code = !document.is_root_signature();
    let stage = entry.map_or("library", |entry| entry.stage.name());
    let in_file = if program.is_library() { "Whole file" } else { "Code" };
    let function = entry.and_then(|entry| entry.function).filter(|_| program.is_library());
    let body = function.and_then(|function| document.module()[function].body.as_ref());
    let facts = [
        Some(match has_code {
            true => ("Stage", format!("{stage}, SM {}", program.shader_model)),
            false => ("Holds", "a root signature".to_owned()),
        }),
        (shader.form != Form::Container).then(|| ("From", shader.form.description().to_owned())),
        shader.origin.place.as_ref().map(|place| ("At", place.pick().to_string())),
        body.map(|body| ("Entry point", counted(body.insts.len(), "instruction"))),
        has_code.then(|| (in_file, counted(document.instruction_count(), "instruction"))),
    ];
    section(ui, "Shader", None, true, |ui| {
        let (mut facts, declared) = (facts.into_iter().flatten(), entry.map(attributes));
        let facts = facts.next().into_iter().chain(declared.into_iter().flatten()).chain(facts);
        rows(ui, facts, |ui, (name, value)| {
            let (initial, rest) = name.split_at(1);
            let name = initial.to_uppercase() + rest;
            pair(ui, RichText::new(name).weak(), value.replace(" x ", " × "));
        });
        if let Some(digest) = shader.digest {
            let row = ui.scope(|ui| pair(ui, RichText::new("Digest").weak(), digest.name()));
            row.response.on_hover_text(digest.consequence());
        }
    });
}

pub fn signatures(ui: &mut Ui, signatures: &Signatures) {
    let Signatures { input, output, patch_constant } = signatures;
    for (title, elements) in
        [("Inputs", input), ("Outputs", output), ("Per patch or primitive", patch_constant)]
    {
        if !elements.is_empty() {
            section(ui, title, Some(elements.len()), true, |ui| rows(ui, elements, element));
        }
    }
}

fn element(ui: &mut Ui, element: &SignatureElement) {
    let shown = |number: u32, hidden: u32| {
        if number == hidden { String::new() } else { number.to_string() }
    };
    let name = format!("{}{}", element.semantic, shown(element.semantic_index(), 0));
    let array = if element.rows > 1 { format!("[{}]", element.rows) } else { String::new() };
    let ty = format!("{}{}{array}", element.component, shown(element.columns, 1));
    let ty = RichText::new(ty).monospace().color(Palette::of(ui).type_name);
    let row = ui.scope(|ui| pair(ui, RichText::new(name).monospace(), ty));
    row.response.on_hover_ui(|ui| {
        let register = element.start_row.map_or("no register".to_owned(), |row| {
            format!("register {row}, component {}", element.start_column.unwrap_or(0))
        });
        ui.label(format!("element {}, {register}  {}", element.id, element.interpolation));
    });
}

pub fn requirements(ui: &mut Ui, file: &mut OpenFile) {
    let Some(output) = file.build.output() else { return };
    let requirements = &output.translation.interface().requirements;
    section(ui, "Requirements", Some(requirements.len()), true, |ui| {
        if requirements.is_empty() {
            wrapped(ui, RichText::new("Nothing beyond core WebGPU.").weak());
        }
        rows(ui, requirements, |ui, requirement| {
            let need = requirement.need.to_string();
            match requirement.instruction {
                Some(id) if ui.link(&need).clicked() => file.selection.set([id], None),
                Some(_) => {}
                None => drop(ui.add(Label::new(need).wrap())),
            }
            wrapped(ui, RichText::new(format!("for {}", requirement.needed_by)).weak());
        });
    });
}

pub fn pipeline(ui: &mut Ui, build: &Build) {
    section(ui, "Pipeline", None, true, |ui| {
        let verdict = super::status::pipeline_verdict(build);
        ui.horizontal(|ui| {
            icon(ui, verdict.icon);
            ui.label(verdict.word);
        });
        match build.pipeline() {
            Step::Done(report) => rows(ui, &report.assumed, |ui, assumption| {
                wrapped(ui, RichText::new(format!("• {assumption}")).weak());
            }),
            _ => wrapped(ui, RichText::new(verdict.hint).weak()),
        }
    });
}

pub fn parts(ui: &mut Ui, shader: &Shader) {
    let is_root_signature = shader.document.is_root_signature();
    section(ui, "Parts", Some(shader.parts.len()), true, |ui| {
        rows(ui, shader.parts.iter().enumerate(), |ui, (index, part)| {
            let title = RichText::new(format!("{}  {}", part.name, part.description)).small();
            let is_open = is_root_signature && part.name == "RTS0";
            CollapsingHeader::new(title).id_salt((index, is_open)).default_open(is_open).show(
                ui,
                |ui| {
                    wrapped(ui, RichText::new(counted(part.size, "byte")).weak());
                    match &part.rows {
                        Ok(summary) => rows(ui, summary, |ui, row| {
                            wrapped(ui, format!("{}: {}", row.label, row.value));
                        }),
                        Err(message) => problem(ui, message),
                    }
                },
            );
        });
        rows(ui, &shader.damage, |ui, it| problem(ui, it));
    });
}

fn problem(ui: &mut Ui, message: &str) {
    ui.horizontal_top(|ui| {
        icon(ui, Icon::Warning);
        wrapped(ui, message);
    });
}
