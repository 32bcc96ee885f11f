//! The debugger: a shader's inputs, what it makes of them, and how.
//!
//! A `session` holds one shader's inputs and has `work` done on them in the background. The
//! `editor` changes them, and the `preview` shows the results as an `image`, `plot`, `mesh` or `table`.

mod areas;
mod beside;
mod compare;
mod contrast;
mod controls;
mod counting;
pub mod drops;
mod editor;
mod edits;
mod image;
mod listing;
mod live;
mod mesh;
mod paint;
mod picker;
mod picture;
mod plot;
mod preview;
mod progress;
mod rays;
mod session;
mod state;
pub mod step;
mod table;
mod warnings;
mod work;
mod writers;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use eframe::egui::{Align, FontId, Id, Label, Layout, Rect, Role, Sense, Ui, UiBuilder, vec2};

pub use self::counting::Counting;
pub use self::work::Bound;

use self::areas::Areas;
use self::editor::Editor;
use self::preview::Preview;
use self::rays::Cast;
use self::session::Session;
use self::step::Stepper;
use self::work::{Engine, Stages};
use super::command::Command;
use super::dialog::FileRequest;
use super::job::Same;
use super::look::{
    Icon, Palette, describe, icon, icon_button, next_group, paint_elided, placeholder, wrapping_row,
};
use super::model::Source;
use super::pane::{Contents, Pane, Scene};
use crate::run::{Export, Schema};

const STRIP_HEIGHT: f32 = 26.0;
const FOOTER_HEIGHT: f32 = 20.0;
/// Of the shaders that were on show, this many keep their inputs.
const MAX_SHADERS: usize = 32;

/// What the user is choosing a file for.
enum Wish {
    Load,
    Save(PathBuf),
    /// For the input of this name.
    Data(String),
    Export(Box<Schema>, PathBuf),
}

/// All that belongs to one entry point, alone or with its partner.
struct Debugged {
    key: Vec<(Source, String)>,
    session: Session,
    editor: Editor,
    preview: Preview,
    stepper: Stepper,
    /// The answer to a file dialog.
    awaited: Option<(Wish, Receiver<PathBuf>)>,
}

#[derive(Default)]
pub struct Debugger {
    /// The one on show is last.
    shaders: Vec<Debugged>,
    engine: Engine,
    cast: Option<Cast>,
    request: Option<FileRequest>,
    /// The output on show is to be saved.
    wants_export: bool,
}

impl Debugger {
    /// Brings the scene's shader to the front, and starts its work.
    fn follow(&mut self, scene: &Scene) -> Option<()> {
        let own = (scene.source, scene.shader, scene.entry?);
        let others = Cast::follow(&mut self.cast, own.1, own.2).others.as_ref().ok()?;
        let all = || {
            let partner = scene.partner.map(|it| (&it.source, &it.shader, &it.entry));
            [own].into_iter().chain(partner).chain(others.iter().map(|it| (own.0, own.1, it)))
        };
        let key: Vec<_> =
            all().map(|(source, _, entry)| (source.clone(), entry.name().to_owned())).collect();
        let stages = Stages(
            all().map(|(_, shader, entry)| (Same(Arc::clone(shader)), entry.clone())).collect(),
        );
        // The two stages of a pair share their inputs.
        let is_same =
            |it: &Debugged| it.key.len() == key.len() && it.key.iter().all(|it| key.contains(it));
        let leads_on = |it: &Debugged| it.key[0].0 == *own.0 && it.session.leads_on_to(own.2);
        let found = self.shaders.iter().rposition(leads_on);
        let mut shown = match found.or_else(|| self.shaders.iter().rposition(is_same)) {
            Some(index) => Debugged { key, ..self.shaders.remove(index) },
            None => {
                let (session, editor, preview) =
                    (Session::new(stages.clone()), Editor::default(), Preview::default());
                Debugged {
                    key,
                    session,
                    editor,
                    preview,
                    stepper: Stepper::default(),
                    awaited: None,
                }
            }
        };
        if let Some(path) = shown.awaited.as_ref().and_then(|(_, answer)| answer.try_recv().ok()) {
            match shown.awaited.take()?.0 {
                Wish::Load => shown.session.load(scene, path),
                Wish::Save(_) => shown.session.save(scene.workers, path),
                Wish::Data(name) => shown.session.bind(scene, name, path),
                Wish::Export(schema, _) => shown.session.export(scene.workers, *schema, path),
            }
        }
        shown.session.update(scene, stages, self.engine);
        self.shaders.push(shown);
        self.shaders.drain(..self.shaders.len().saturating_sub(MAX_SHADERS));
        Some(())
    }

    fn ask(&mut self, wish: Option<Wish>) {
        let (Some(wish), Some(shown)) = (wish, self.shaders.last_mut()) else { return };
        let (title, saves_as) = match &wish {
            Wish::Load => ("Load inputs", None),
            Wish::Save(path) => ("Save the inputs", Some(path.clone())),
            Wish::Data(_) => ("Load a texture, table, mesh or raw file", None),
            Wish::Export(_, path) => ("Save the output", Some(path.clone())),
        };
        let (answer, receiver) = channel();
        self.request = Some(FileRequest { title, saves_as, answer });
        shown.awaited = Some((wish, receiver));
    }
}

impl Debugged {
    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) -> Option<Wish> {
        let Self { session, editor, preview, stepper, .. } = self;
        stepper.update(ui, scene, session);
        if let Some(message) = session.message.as_ref().filter(|_| session.inputs.is_some()) {
            let is_dismissed = strip(ui, |ui| {
                let is_dismissed = icon_button(ui, Icon::Close, "Dismiss", None).clicked();
                icon(ui, message.icon);
                ui.add(Label::new(&message.text).truncate());
                is_dismissed
            });
            session.message.take_if(|_| is_dismissed);
        }
        let bound = match (session.bound.latest(), &session.message) {
            (Some(Ok(bound)), _) => Arc::clone(bound),
            (other, message) => {
                match other.and_then(Result::err).or(message.as_ref().map(|it| it.text.clone())) {
                    Some(reason) => placeholder(
                        ui,
                        Some(Icon::Error),
                        "This shader has no inputs to run on",
                        &reason,
                    ),
                    None => placeholder(ui, None, "Generating inputs…", ""),
                }
                return None;
            }
        };
        let whole = ui.available_rect_before_wrap();
        let Areas { inputs, results: rest, steps } = Areas::new(whole, session.picked.is_some());
        if let Some(steps) = steps {
            stepper.ui(&mut column(ui, "steps", steps), scene, session);
        }
        scene.stepping.heat.inputs = Some(Arc::clone(&bound));
        let wanted = editor.ui(&mut column(ui, "inputs", inputs), scene, session, &bound);
        [inputs, rest].into_iter().chain(steps).for_each(|it| areas::divide(ui, it, whole));
        let results = &mut column(ui, "results", rest);
        rays::account(results, session);
        let is_stale = scene.entry.is_some_and(|it| scene.edits.has_invalid_wgsl(it));
        compare::show(results, session, preview, is_stale);
        warnings::show(results, session);
        writers::show(results, session);
        preview.ui(results, scene, session);
        stepper.update(ui, scene, session);
        if session.is_changing() || session.bound.is_busy() {
            ui.ctx().request_repaint_after(live::PATIENCE);
        }
        let mut efforts = session.efforts();
        efforts.insert(1, ("Recording", stepper.effort()));
        progress::show(results, rest, &mut efforts);
        wanted.map(Wish::Data)
    }
}

impl Pane for Debugger {
    fn title(&self) -> &'static str {
        "Debug"
    }

    fn header(&mut self, ui: &mut Ui, scene: &Scene) {
        let entry = self.follow(scene).and(scene.entry);
        let (Some(Debugged { session, preview, .. }), Some(entry)) =
            (self.shaders.last_mut(), entry)
        else {
            return;
        };
        ui.spacing_mut().button_padding = vec2(6.0, 2.0);
        let wish = controls::inputs(ui, scene, session);
        next_group(ui, 215.0);
        controls::engine(ui, session, &mut self.engine);
        next_group(ui, 260.0);
        match picker::serves(entry.stage()) {
            true => picker::show(ui, scene.shader.document.entry_point(entry), session),
            false if entry.stage().is_ray_tracing() => rays::picker(ui, scene, session),
            false => controls::invocation(ui, entry.stage(), session),
        }
        next_group(ui, 120.0);
        controls::status(ui, session);
        let export = std::mem::take(&mut self.wants_export).then(|| {
            let schema = preview.shown_output(&session.results.value()?.bound.schemas)?.1;
            let extension = Export::ALL.iter().find(|it| it.suits(schema))?.extension();
            Some(Wish::Export(Box::new(schema.clone()), scene.source.export_path(extension)))
        });
        self.ask(wish.or(export.flatten()));
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let Some(entry) = scene.entry else {
            let detail = "It has no entry point. A function of a library runs only once a shader that calls it is linked with it.";
            let has_code =
                scene.shader.document.module().functions.iter().any(|it| it.body.is_some());
            let detail = if has_code { detail } else { "It holds no code." };
            return placeholder(ui, Some(Icon::Note), "This file has nothing to run", detail);
        };
        if let Err(reason) = &Cast::follow(&mut self.cast, scene.shader, entry).others {
            return placeholder(
                ui,
                Some(Icon::Note),
                "This shader cannot be run",
                &format!("{reason}."),
            );
        }
        let wish = self.shaders.last_mut().and_then(|it| it.ui(ui, scene));
        self.ask(wish);
        // What the user did in this frame starts its work now.
        self.follow(scene);
    }

    fn command(&mut self, command: Command) -> bool {
        self.wants_export |= command == Command::Export;
        matches!(command, Command::ShowDebugger | Command::Export) || command.steps()
    }

    fn contents(&self, _: &Scene) -> Option<Contents> {
        None
    }

    fn wanted_file(&mut self) -> Option<FileRequest> {
        self.request.take()
    }
}

/// A part of the pane that draws nothing outside `area`.
fn column(ui: &mut Ui, name: &str, area: Rect) -> Ui {
    let mut column = ui.new_child(UiBuilder::new().id_salt(name).max_rect(area));
    column.set_clip_rect(area.intersect(ui.clip_rect()));
    column.spacing_mut().item_spacing.y = 0.0;
    column
}

fn strip<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    contents(&mut bar(ui))
}

/// One line for controls.
fn bar(ui: &mut Ui) -> Ui {
    let (id, rect) = ui.allocate_space(vec2(ui.available_width(), STRIP_HEIGHT));
    let builder = UiBuilder::new().id_salt(id).max_rect(rect.shrink2(vec2(8.0, 0.0)));
    let mut line = ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
    line.spacing_mut().button_padding = vec2(6.0, 2.0);
    line
}

#[derive(Clone, Copy, Debug, Hash)]
enum Shown {
    Output,
    Value,
}

/// As [`bar`], but with as many lines as the controls of either picture take, so that the two
/// stay level.
fn wrapping_bar(ui: &mut Ui, of: Shown) -> Ui {
    let (margin, id) = (vec2(8.0, 3.0), |of: Shown| Id::unique(("preview bar", of)));
    let drawn = [Shown::Output, Shown::Value].map(|it| ui.ctx().read_response(id(it)));
    let heights = drawn.iter().flatten().map(|it| it.rect.height() + 2.0 * margin.y);
    let size = vec2(ui.available_width(), heights.fold(STRIP_HEIGHT, f32::max));
    let (_, mut line) = ui.allocate_space(size);
    line.set_height(STRIP_HEIGHT);
    let mut bar =
        wrapping_row(ui, UiBuilder::new().scope_id(id(of)).max_rect(line.shrink2(margin)));
    bar.spacing_mut().button_padding = vec2(6.0, 2.0);
    bar
}

/// The room that is left, and the line at its foot.
fn above_footer(ui: &Ui) -> (Rect, Rect) {
    let area = ui.available_rect_before_wrap();
    area.split_top_bottom_at_y((area.bottom() - FOOTER_HEIGHT).max(area.top()))
}

/// What is under the pointer, or else a summary.
fn footer(ui: &Ui, rect: Rect, name: &str, text: &str) {
    paint_elided(
        ui,
        rect.shrink2(vec2(8.0, 0.0)),
        text,
        FontId::monospace(12.0),
        Palette::of(ui).text,
    );
    let response = ui.interact(rect, Id::unique(("footer", ui.scope_id(), name)), Sense::hover());
    describe(&response, Role::Label, &format!("{name}: {text}"));
}
