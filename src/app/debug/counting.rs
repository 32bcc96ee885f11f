//! A run that counts instructions, and its picture with a number for each pixel or thread.

use std::sync::Arc;

use eframe::egui::{Label, RichText, Ui};

use super::image::{Camera, ImageView, Marks};
use super::live::Live;
use super::picture::Picture;
use super::preview::invocation_at;
use super::rays::Cast;
use super::session::{Inputs, usual_recipe};
use super::work::{Bound, Question, Stages};
use super::{bar, picker, plot, progress};
use crate::app::heat::Tally;
use crate::app::job::Same;
use crate::app::look::{Icon, placeholder};
use crate::app::pane::Scene;
use crate::interp::Settings;
use crate::profile::Options;

#[derive(Clone, PartialEq)]
enum Basis {
    Debugged(Same<Bound>),
    Generated(Stages, Box<Options>),
}

struct Counted {
    tally: Arc<Tally>,
    /// Of the instructions run, and of the divergence.
    pictures: [Option<Arc<Picture>>; 2],
    wave_size: u32,
    is_generated: bool,
}

#[derive(Default)]
pub struct Counting {
    cast: Option<Cast>,
    obstacle: Option<String>,
    counted: Live<Basis, Counted>,
    image: ImageView,
    camera: Camera,
}

impl Basis {
    fn count(self, settings: &Settings) -> Result<Counted, String> {
        let is_generated = matches!(self, Self::Generated(..));
        let bound = match self {
            Self::Debugged(Same(bound)) => bound,
            Self::Generated(stages, options) => {
                let inputs =
                    Inputs::generated(&stages, usual_recipe(&stages), &options, Vec::new());
                let description = Same(inputs.map_err(|it| it.message)?.description);
                let stages = stages.for_description(&description.0);
                let (options, max_steps) = (*options, settings.max_steps);
                Arc::new(Question { stages, description, options, tuned: None, max_steps }.bind()?)
            }
        };
        let (run, probe) = bound.count(settings)?;
        let (Same(shader), entry) = bound.question.stages.0.first().ok_or("there is no shader")?;
        let functions =
            shader.document.entry_point(entry).reached_functions(shader.document.module());
        let mut executed = run.executed;
        // A library may have other shaders of the same stage.
        executed.retain(|id, _| functions.iter().any(|it| it.0 == id.function));
        let own = executed
            .iter()
            .filter(|it| functions.first().is_some_and(|own| own.0 == it.0.function));
        let threads = own.min_by_key(|it| *it.0).map_or(0, |it| it.1.runs).max(1);
        Ok(Counted {
            tally: Arc::new(Tally { executed, threads }),
            pictures: [0, 1].map(|component| Picture::of_heat(&probe, component).map(Arc::new)),
            wave_size: run.wave_size,
            is_generated,
        })
    }
}

impl Counting {
    /// Runs on the debugger's inputs if it has any for this shader, and else on generated ones.
    pub fn update(&mut self, scene: &Scene) {
        let Some(entry) = scene.entry else { return };
        let others = &Cast::follow(&mut self.cast, scene.shader, entry).others;
        self.obstacle = others.as_ref().err().cloned();
        let Ok(others) = others else { return };
        let own = (Same(Arc::clone(scene.shader)), entry.clone());
        let debugged = scene.stepping.heat.inputs.clone();
        let basis = match debugged.filter(|it| it.question.stages.0.first() == Some(&own)) {
            Some(bound) => Basis::Debugged(Same(bound)),
            None => {
                let partner =
                    scene.partner.map(|it| (Same(Arc::clone(&it.shader)), it.entry.clone()));
                let others = others.iter().map(|it| (own.0.clone(), it.clone()));
                let stages =
                    Stages([own.clone()].into_iter().chain(partner).chain(others).collect());
                Basis::Generated(stages, Box::new(scene.options.clone()))
            }
        };
        self.counted.want_run(scene.workers, &basis, Basis::count);
    }

    fn current(&self) -> Option<&Arc<Counted>> {
        self.counted.value().filter(|_| self.obstacle.is_none() && !self.counted.is_busy())
    }

    pub fn tally(&self) -> Option<&Arc<Tally>> {
        Some(&self.current()?.tally)
    }

    pub fn ui(&mut self, ui: &mut Ui, scene: &Scene, shows_divergence: bool) {
        let area = ui.available_rect_before_wrap();
        let failure =
            self.counted.latest().filter(|_| !self.counted.is_busy()).and_then(Result::err);
        if let Some(reason) = self.obstacle.clone().or(failure) {
            return placeholder(ui, Some(Icon::Note), "No run to count", &reason);
        }
        let Some((counted, entry)) = self.current().cloned().zip(scene.entry) else {
            ui.ctx().request_repaint_after(super::live::PATIENCE);
            return progress::show(ui, area, &mut [("Counting", &mut self.counted.effort)]);
        };
        let (bar, noun) = (&mut bar(ui), picker::noun(invocation_at(entry.stage(), [0; 3])));
        let name = if shows_divergence { "Percent of steps waited" } else { "Instructions run" };
        bar.label(RichText::new(format!("{name}, by {noun}")).small());
        let inputs =
            if counted.is_generated { "generated inputs" } else { "the debugger's inputs" };
        let basis = format!("on {inputs}, in waves of {}", counted.wave_size);
        bar.add(Label::new(RichText::new(basis).small().weak()).truncate());
        match &counted.pictures[usize::from(shows_divergence)] {
            Some(picture) if picture.is_line() => {
                _ = plot::show((ui, bar), name, noun, picture, None)
            }
            Some(picture) => {
                let marks = Marks { picked: None, differing: &[] };
                self.image.picture(ui, (name, picture), &mut self.camera, marks);
            }
            None => placeholder(ui, None, "There are too many to picture", ""),
        }
    }
}
