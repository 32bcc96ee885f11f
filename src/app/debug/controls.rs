//! The debugger's title bar: where the inputs come from, the engine, and the invocation.

use std::path::PathBuf;

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, ComboBox, DragValue, Label, Popup, PopupCloseBehavior, RichText, Ui};

use super::Wish;
use super::preview::invocation_at;
use super::session::{Origin, Session};
use super::work::Engine;
use crate::app::look::{Icon, icon, icon_button, tabs};
use crate::app::pane::Scene;
use crate::dxil::Stage;
use crate::interp::Invocation;
use crate::run::{Export, Size, Work};

const SIDES: [u32; 6] = [16, 32, 64, 128, 256, 512];
const FRAMES: [[u32; 2]; 4] = [[1280, 720], [1920, 1080], [2560, 1440], [3840, 2160]];

/// Gives the file that the user wants to choose.
pub fn inputs(ui: &mut Ui, scene: &Scene, session: &mut Session) -> Option<Wish> {
    let before = session.recipe;
    let label = ui.label(RichText::new("Seed").small().weak());
    let seed = DragValue::new(&mut session.recipe.seed)
        .range(0..=u32::MAX)
        .speed(0.05)
        .update_while_editing(false);
    ui.add(seed).labelled_by(label.id).on_hover_text("Generates new inputs");
    let label = ui.label(RichText::new("Size").small().weak());
    let sizes = ComboBox::from_id_salt("size")
        .width(48.0)
        .height(f32::INFINITY)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .selected_text(session.recipe.size.to_string());
    let list = |ui: &mut Ui| {
        let size = &mut session.recipe.size;
        let frames = FRAMES.map(|[width, height]| Size { width, height });
        for choice in SIDES.map(Size::square).into_iter().chain(frames) {
            if ui.selectable_value(size, choice, choice.to_string()).clicked() {
                ui.close();
            }
        }
        ui.horizontal(|ui| {
            for (side, name) in [(&mut size.width, "Width"), (&mut size.height, "Height")] {
                let number =
                    DragValue::new(side).range(1..=Size::MAX_SIDE).update_while_editing(false);
                let id = ui.add(number).on_hover_text(name).id;
                ui.ctx().accesskit_node_builder(id, |node| node.set_label(name));
            }
        });
    };
    sizes
        .show_ui(ui, list)
        .response
        .labelled_by(label.id)
        .on_hover_text("Of generated textures and targets");
    let mut button = |is_enabled: bool, text: &str, hint: &str| {
        ui.add_enabled(is_enabled, Button::new(text)).on_hover_text(hint).clicked()
    };
    let origin = session.inputs.as_ref().map(|it| (&it.origin, it.is_edited));
    let is_plain = matches!(origin, Some((Origin::Generated(_), false)));
    let path: PathBuf = match origin {
        Some((Origin::File { path, .. }, _)) => path.clone(),
        _ => scene.source.export_path("yaml"),
    };
    if button(!is_plain, "Reset", "Generate the inputs again") {
        session.reset();
    } else if session.recipe != before {
        session.generate();
    }
    if button(session.can_undo(), "Undo", "Take back the last change to the inputs") {
        session.undo();
    }
    let loads = button(true, "Load…", "Read inputs from a pipeline YAML");
    let saves = button(
        session.inputs.is_some(),
        "Save…",
        "Write the inputs as a pipeline YAML, for `dxlens run --inputs`",
    );
    let export = export(ui, scene, session);
    loads.then_some(Wish::Load).or(saves.then_some(Wish::Save(path))).or(export)
}

fn export(ui: &mut Ui, scene: &Scene, session: &Session) -> Option<Wish> {
    let (results, mut wish) = (session.results.value(), None);
    let schemas = results.iter().flat_map(|it| &it.bound.schemas);
    let button = ui.add_enabled(results.is_some(), Button::new("Output…"));
    Popup::menu(&button).show(|ui| {
        for schema in schemas.filter(|it| it.is_output()) {
            for extension in
                Export::ALL.iter().filter(|it| it.suits(schema)).map(|it| it.extension())
            {
                if ui.button(format!("{} as {}", schema.name, extension.to_uppercase())).clicked() {
                    let path = scene.source.export_path(extension);
                    wish = Some(Wish::Export(Box::new(schema.clone()), path));
                }
            }
        }
    });
    button.on_hover_text("Save an output as an image or a table");
    wish
}

pub fn engine(ui: &mut Ui, session: &mut Session, engine: &mut Engine) {
    let choices = [
        (Engine::Gpu, "GPU", "The translation, on the adapter"),
        (Engine::Cpu, "CPU", "The DXIL itself, in the interpreter"),
    ];
    tabs(ui, engine, &choices);
    let button = ui.add_enabled(session.bound.value().is_some(), Button::new("Compare"));
    if button
        .on_hover_text("Run both engines on these inputs, and show where they differ")
        .clicked()
    {
        session.compare();
    }
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (button, _) = MenuButton::new("Limit").config(config).ui(ui, |ui| {
        let label = ui.label("Instructions that one wave may run on the CPU");
        let steps = DragValue::new(&mut session.max_steps).range(1..=u64::MAX).speed(100_000);
        ui.add(steps.update_while_editing(false)).labelled_by(label.id);
    });
    button.on_hover_text("When the interpreter gives up on a shader");
}

pub fn invocation(ui: &mut Ui, stage: Stage, session: &mut Session) {
    let Some(bound) = session.bound.value() else { return };
    let stage = match session.picked {
        Some(Invocation::Pixel(_)) => Stage::Pixel,
        Some(Invocation::Vertex(_)) => Stage::Vertex,
        _ => stage,
    };
    let group = bound
        .question
        .stages
        .0
        .first()
        .and_then(|(shader, entry)| shader.0.document.entry_point(entry).thread_group);
    let (noun, limits) = match (&bound.setup.work, bound.setup.target_extent()) {
        (_, Some(extent)) if stage == Stage::Pixel => ("pixel", vec![extent.width, extent.height]),
        (Work::Draw(draw), _) => ("vertex", vec![draw.vertex_count]),
        (Work::Dispatch(groups), _) => (
            "thread",
            groups
                .iter()
                .zip(group.unwrap_or([1; 3]))
                .map(|(count, size)| count.saturating_mul(size))
                .collect(),
        ),
        _ => return,
    };
    let Some(mut position) = session.picked.map(Invocation::position) else {
        if ui
            .button(format!("Pick a {noun}"))
            .on_hover_text("Or click one in the preview")
            .clicked()
        {
            session.picked = Some(invocation_at(stage, [0; 3]));
        }
        return;
    };
    ui.label(RichText::new(noun).small().weak());
    for ((number, limit), axis) in position.iter_mut().zip(limits).zip(["x", "y", "z"]) {
        *number = (*number).min(limit.saturating_sub(1));
        if limit > 1 || axis == "x" {
            let response =
                ui.add(DragValue::new(number).range(0..=limit.saturating_sub(1)).speed(0.1));
            ui.ctx().accesskit_node_builder(response.id, |node| {
                node.set_label(format!("{noun} {axis}"))
            });
        }
    }
    let is_dropped = icon_button(ui, Icon::Close, &format!("Drop the {noun}"), None).clicked();
    session.picked = (!is_dropped).then(|| invocation_at(stage, position));
}

pub fn status(ui: &mut Ui, session: &Session) {
    let is_busy = session.is_changing() || session.bound.is_busy() || session.results.is_busy();
    let fallback = session.results.value().and_then(|it| it.fallback.as_ref());
    let text = match (session.results.value().map(|it| it.engine), fallback) {
        _ if session.results.effort.is_cancelled() => "Cancelled".to_owned(),
        _ if session.is_stale(&session.results.effort) => "Running…".to_owned(),
        (_, Some(reason)) => format!("Ran on the CPU: {reason}"),
        _ if session.results.value().is_some_and(|it| it.bound.question.tuned.is_some()) => {
            "Ran the edited WGSL on the GPU".to_owned()
        }
        (Some(Engine::Gpu), _) => "Ran on the GPU".to_owned(),
        (Some(Engine::Cpu), _) => "Ran on the CPU".to_owned(),
        (None, _) => return,
    };
    icon(
        ui,
        if is_busy {
            Icon::Pending
        } else if fallback.is_some() && session.verdict() == Icon::Good {
            Icon::Note
        } else {
            session.verdict()
        },
    );
    ui.add(Label::new(RichText::new(text).small().weak()).truncate());
}
