//! What is special to ray tracing in the debugger: the other shaders of the library run too, and
//! one ray may run a shader several times.

use std::sync::Arc;

use eframe::egui::{DragValue, Label, RichText, Ui};

use super::picture::Position;
use super::session::{Origin, Session};
use super::strip;
use super::work::Stages;
use crate::app::job::Same;
use crate::app::look::{Icon, icon_button};
use crate::app::model::Shader;
use crate::app::pane::Scene;
use crate::document::Entry;
use crate::dxil::Stage;
use crate::interp::{Invocation, Moment};
use crate::run::{Description, Schema, Setup, Work};

/// What runs with the entry point on show. It takes a search of the library, so it is kept.
pub struct Cast {
    of: (Same<Shader>, Entry),
    /// The others, or why nothing can run.
    pub others: Result<Vec<Entry>, String>,
}

impl Cast {
    pub fn follow<'a>(kept: &'a mut Option<Self>, shader: &Arc<Shader>, entry: &Entry) -> &'a Self {
        let (of, document) = ((Same(Arc::clone(shader)), entry.clone()), &shader.document);
        kept.take_if(|it| it.of != of);
        kept.get_or_insert_with(|| {
            let others = || document.stages_around(entry).into_iter().skip(1).cloned().collect();
            Self { of, others: document.why_it_cannot_run(entry).map_or_else(|| Ok(others()), Err) }
        })
    }
}

impl Stages {
    /// For a ray-tracing pipeline, the shader on show and all that the description names.
    pub fn for_description(&self, description: &Description) -> Self {
        let (Work::Rays { .. }, Some((shader, own))) = (&description.work, self.0.first()) else {
            return self.clone();
        };
        let entries = shader.0.document.entries().iter().filter(|it| *it != own);
        let others = entries.filter(|it| names(description, it));
        Self([own].into_iter().chain(others).map(|it| (shader.clone(), it.clone())).collect())
    }

    /// Whose instruction it is.
    pub fn owner(&self, moment: &Moment) -> Option<&Entry> {
        let of_stage = || self.0.iter().filter(|(_, entry)| entry.stage() == moment.stage);
        let holder = of_stage().find(|(shader, entry)| {
            let function = shader.0.document.entry_point(entry).function;
            function.is_some_and(|it| it.0 == moment.instruction.function)
        });
        Some(&holder.or(of_stage().next())?.1)
    }
}

fn names(description: &Description, entry: &Entry) -> bool {
    description.shaders.iter().any(|it| (it.stage, &*it.entry) == (entry.stage(), entry.name()))
}

impl Session {
    /// Whether its inputs go on serving when the user turns to this shader of their pipeline.
    pub fn leads_on_to(&self, entry: &Entry) -> bool {
        self.inputs.as_ref().is_some_and(|it| {
            matches!(it.description.work, Work::Rays { .. })
                && names(&it.description, entry)
                && (self.goal.is_some() || matches!(it.origin, Origin::File { .. }))
        })
    }

    /// The other shader of the library that the stepper has to go to.
    pub fn shader_of_goal(&self, scene: &Scene) -> Option<String> {
        let goal = self.goal.filter(|it| it.stage.is_ray_tracing())?;
        let owner = self.bound.value()?.question.stages.owner(&goal)?;
        let is_other = Some(owner.name()) != scene.entry.map(Entry::name);
        is_other.then(|| owner.name().to_owned())
    }

    /// Whether a click on this output picks the ray of that place. A ray-generation shader is
    /// better found by its store.
    pub fn picks_rays_in(&self, schema: &Schema, setup: &Setup) -> bool {
        let Work::Rays { size, .. } = setup.work else { return false };
        let is_called =
            self.stages.0.first().is_some_and(|it| it.1.stage() != Stage::RayGeneration);
        is_called
            && schema
                .extent
                .map_or(size[1..] == [1, 1], |it| [it.width, it.height, it.depth] == size)
    }
}

/// Says what stands in for the application.
pub fn account(ui: &mut Ui, session: &Session) {
    let generated = session.inputs.as_ref().filter(|it| matches!(it.origin, Origin::Generated(_)));
    if let Some(text) = generated.and_then(|it| it.description.account_of_rays()) {
        strip(ui, |ui| ui.add(Label::new(RichText::new(text).small().weak()).truncate()));
    }
}

pub fn picker(ui: &mut Ui, scene: &Scene, session: &mut Session) {
    let Some(&Work::Rays { size, .. }) = session.bound.value().map(|it| &it.setup.work) else {
        return;
    };
    let Some(picked @ Invocation::Ray(before, run)) = session.picked else {
        if ui.button("Pick a ray").on_hover_text("Or click one in the preview").clicked() {
            let is_miss = scene.entry.is_some_and(|it| it.stage() == Stage::Miss);
            let index: Position = size.map(|it| if is_miss { 0 } else { it / 2 });
            session.picked = Some(Invocation::Ray(index, 0));
        }
        return;
    };
    let mut index = before;
    ui.label(RichText::new("ray").small().weak());
    for ((number, count), axis) in index.iter_mut().zip(size).zip(["x", "y", "z"]) {
        let last = count.saturating_sub(1);
        *number = (*number).min(last);
        if count > 1 || axis == "x" {
            let id = ui.add(DragValue::new(number).range(0..=last).speed(0.1)).id;
            ui.ctx().accesskit_node_builder(id, |node| node.set_label(format!("ray {axis}")));
        }
    }
    let runs = scene.stepping.walk().map(|it| it.path.trace().runs);
    let mut number = run.saturating_add(1);
    let last = runs.unwrap_or(1).max(number);
    if last > 1 {
        let label = ui.label(RichText::new("run").small().weak());
        let suffix = runs.map(|it| format!(" of {it}")).unwrap_or_default();
        ui.add(DragValue::new(&mut number).range(1..=last).speed(0.05).suffix(suffix))
            .labelled_by(label.id)
            .on_hover_text("This ray runs the shader more than once");
    }
    let is_dropped = icon_button(ui, Icon::Close, "Drop the ray", None).clicked();
    let moved =
        if index == before { Invocation::Ray(index, number - 1) } else { picked.moved_to(index) };
    session.picked = (!is_dropped).then_some(moved);
}
