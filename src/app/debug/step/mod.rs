//! Stepping through one pixel, vertex or thread.
//!
//! The interpreter records its whole wave once, so every command is a search in either direction.
//! The [`Stepper`] is the debugger's column; the file's `Stepping` is what all panes mark.

mod controls;
mod lanes;
mod memory;
mod stack;
mod values;
mod watches;

use std::sync::Arc;

use eframe::egui::Ui;

use super::live::{Effort, Live};
use super::session::Session;
use super::strip;
use super::work::Bound;
use super::writers::Writers;
use crate::app::job::Same;
use crate::app::look::{Icon, placeholder, tabs};
use crate::app::pane::Scene;
use crate::app::stepping::Walk;
use crate::app::stepping::activity::Activity;
use crate::app::stepping::constants::Constants;
use crate::app::stepping::path::{Path, Recording};
use crate::interp::{Invocation, Moment, Settings};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum View {
    #[default]
    Values,
    Stack,
    Watch,
    Lanes,
    Memory,
}

#[derive(Default)]
pub struct Stepper {
    view: View,
    memory: memory::Memory,
    /// What the wave was recorded for.
    anchor: Option<Invocation>,
    /// The session's pick, as it was last seen or set.
    picked: Option<Invocation>,
    /// A lane that was chosen within the wave, and the step to go to in it.
    chosen: Option<(Invocation, Option<usize>)>,
    recording: Live<(Same<Bound>, Invocation), Recording>,
    path: Live<(Same<Recording>, usize), Path>,
}

fn record(bound: &Bound, invocation: Invocation, settings: &Settings) -> Result<Recording, String> {
    let trace = bound.trace(invocation, settings)?;
    let mut stages = bound.question.stages.0.iter();
    let (shader, entry) =
        stages.find(|(_, entry)| entry.stage() == trace.stage).ok_or("there is no shader")?;
    Ok(Recording {
        shader: Arc::clone(&shader.0),
        entry: entry.clone(),
        activity: Activity::of(&trace),
        constants: Constants::new(&bound.schemas, &bound.setup.buffers, trace.stage),
        trace,
    })
}

impl Stepper {
    pub fn effort(&mut self) -> &mut Effort {
        &mut self.recording.effort
    }

    /// Starts its work, and gives the other panes the walk once that is done.
    pub fn update(&mut self, ui: &Ui, scene: &mut Scene, session: &mut Session) {
        let shown = |scene: &Scene| scene.stepping.walk().map(|it| Same(Arc::clone(&it.path)));
        let before = shown(scene);
        let wants_store = std::mem::take(&mut scene.stepping.wants_store);
        if let Some(Walk { path, turn, .. }) = scene.stepping.walk().filter(|_| wants_store) {
            session.writers =
                path.invocation().map(|it| Writers::of_load(it, path.wave_step(*turn)));
        }
        self.follow(scene, session);
        // The other panes have been drawn already.
        if before != shown(scene) {
            ui.ctx().request_repaint();
        }
    }

    fn follow(&mut self, scene: &mut Scene, session: &mut Session) {
        if std::mem::replace(&mut self.picked, session.picked) != session.picked {
            (self.anchor, self.chosen) = (session.picked, None);
        }
        scene.stepping.wanted_entry = session.shader_of_goal(scene);
        if scene.stepping.wanted_entry.is_some() {
            return;
        }
        if let Some(Moment { invocation, step, .. }) = session.goal.take() {
            (self.anchor, self.chosen) = (Some(invocation), Some((invocation, Some(step))));
        }
        let Some((anchor, bound)) = self.anchor.zip(session.bound.value()) else {
            (self.recording, self.path, scene.stepping.walk) =
                (Live::default(), Live::default(), None);
            return;
        };
        self.recording.want_run(
            scene.workers,
            &(Same(Arc::clone(bound)), anchor),
            |(bound, it), settings| record(&bound.0, it, settings),
        );
        let recording = match self.recording.latest() {
            Some(Ok(recording)) => Arc::clone(recording),
            Some(Err(_)) => return (self.path, scene.stepping.walk) = (Live::default(), None),
            None => return,
        };
        let lane_of = |(wanted, _)| recording.trace.lanes.iter().position(|&it| it == Some(wanted));
        let lane = self.chosen.and_then(lane_of).unwrap_or(recording.trace.lane);
        self.path.want(scene.workers, &(Same(recording), lane), |(recording, lane)| {
            Path::new(recording.0, lane)
                .ok_or_else(|| "It stops before its first instruction.".to_owned())
        });
        let is_shown = |path: &&Arc<Path>| {
            Arc::ptr_eq(&path.recording.shader, scene.shader)
                && Some(&path.recording.entry) == scene.entry
        };
        let Some(path) = self.path.value().filter(is_shown) else {
            return scene.stepping.walk = None;
        };
        scene.stepping.follow(path, scene.selection);
        let is_current = path.lane == lane && !self.recording.is_busy() && !self.path.is_busy();
        if let Some(step) = self.chosen.as_mut().filter(|_| is_current).and_then(|it| it.1.take()) {
            scene.stepping.go_to(path.turn_at(step), scene.selection);
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, scene: &mut Scene, session: &mut Session) {
        let Some(walk) = scene.stepping.walk.clone() else {
            return match (self.recording.latest().and_then(Result::err), self.path.latest()) {
                (Some(reason), _) | (_, Some(Err(reason))) => {
                    placeholder(ui, Some(Icon::Note), "Nothing to step through", &reason)
                }
                (_, Some(Ok(path)))
                    if path.recording.entry.stage()
                        != scene.entry.map_or(path.trace().stage, |it| it.stage()) =>
                {
                    let detail =
                        format!("Show the {} shader to step through it.", path.trace().stage);
                    placeholder(ui, None, "This belongs to the other stage", &detail);
                }
                _ if self.recording.effort.is_cancelled() => {}
                _ => placeholder(ui, None, "Recording…", ""),
            };
        };
        controls::buttons(ui, scene, &walk);
        controls::timeline(ui, scene, &walk);
        controls::status(ui, scene.stepping, &walk);
        strip(ui, |ui| {
            let choices = [
                (View::Values, "Values", "The operands, and the variables by their HLSL names"),
                (View::Lanes, "Lanes", "Where the lanes of the wave part and meet"),
                (View::Stack, "Stack", "The inlined calls that led here"),
                (View::Watch, "Watch", "Expressions to watch, and the conditions of breakpoints"),
                (View::Memory, "Memory", "Groupshared memory and writable resources, at this step"),
            ];
            tabs(ui, &mut self.view, &choices);
            controls::lane_summary(ui, &walk, self.recording.is_busy() || self.path.is_busy());
        });
        match self.view {
            View::Values => match values::show(ui, &walk) {
                Some((turn, Some(it))) => scene.stepping.go_to_variable(turn, it, scene.selection),
                Some((turn, None)) => scene.stepping.go_to(turn, scene.selection),
                None => {}
            },
            View::Stack => {
                if let Some(depth) = stack::show(ui, &walk) {
                    scene.stepping.go_to_call(walk.turn, depth, scene.selection);
                }
            }
            View::Watch => watches::show(ui, scene.stepping, &walk),
            View::Memory => {
                let Some((anchor, bound)) = self.anchor.zip(session.bound.value()) else { return };
                let moment = (bound, anchor, walk.path.wave_step(walk.turn));
                if let Some((schema, record)) = self.memory.ui(ui, scene.workers, moment) {
                    session.writers = Some(Writers::of_record(&schema, record));
                }
            }
            View::Lanes => {
                let Some(lanes::Choice { lane, step }) = lanes::show(ui, &walk) else { return };
                let trace = walk.path.trace();
                self.chosen = trace.lanes[lane].map(|invocation| (invocation, Some(step)));
                // A helper's pixel belongs to another primitive, or to none.
                if trace.steps.first().is_some_and(|first| !first.helpers.has(lane)) {
                    (session.picked, self.picked) = (trace.lanes[lane], trace.lanes[lane]);
                }
            }
        }
    }
}
