//! The inputs of one shader, with their history, and all that is computed from them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::edits::{Before, Tuned, carry_inputs};
use super::live::{Effort, Live, PATIENCE};
use super::work::{Bound, Compared, Engine, Painted, Question, Results, Stages, Warnings};
use super::writers::Writers;
use crate::app::chrome::status::Message;
use crate::app::job::{Same, Task, Workers};
use crate::app::look::Icon;
use crate::app::pane::Scene;
use crate::app::stepping::Subject;
use crate::dxil::Stage;
use crate::interp::{Invocation, Moment};
use crate::profile::Options;
use crate::run::{Description, Export, Recipe, Schema, Size, Slot};
use crate::workflow::{DataFile, InputsError};
use crate::{document, files, workflow};

const MAX_UNDO: usize = 32;
/// Each step has its own copy of every buffer.
const MAX_UNDO_BYTES: usize = 1 << 30;

#[derive(Clone)]
pub enum Origin {
    Generated(Recipe),
    File { path: PathBuf, text: Arc<str> },
}

#[derive(Clone)]
pub struct Inputs {
    pub description: Arc<Description>,
    pub origin: Origin,
    pub is_edited: bool,
    /// They are bound again after a change of seed or size.
    files: Vec<(Slot, PathBuf)>,
}

/// What background work on the inputs ends with.
enum Change {
    Inputs(Inputs),
    /// With notes on the file.
    Bound(Inputs, Vec<String>),
    /// With what the offload suite lacks for the file.
    Saved(PathBuf, Option<String>),
}

#[derive(PartialEq, Eq)]
enum Edited {
    /// By its buffer and offset.
    Number(usize, usize),
    State,
}

type Comparing = Live<Same<Bound>, Compared>;

pub struct Session {
    pub stages: Stages,
    /// What inputs are generated for: the original of an edit, as long as its inputs serve.
    basis: Stages,
    /// Whether the next inputs take over what the present ones hold.
    carries_inputs: bool,
    /// While the shader is edited.
    pub before: Option<Before>,
    pub inputs: Option<Inputs>,
    /// What the user last asked for; it is generated when no other change is under way.
    pub recipe: Recipe,
    pub max_steps: u64,
    wants_generating: bool,
    generating_since: Option<Instant>,
    drops_files: bool,
    history: Vec<Inputs>,
    /// What is being edited, so that one drag is one step of the history.
    edited: Option<Edited>,
    changing: Option<Task<Result<Change, String>>>,
    pub message: Option<Message>,
    pub picked: Option<Invocation>,
    /// Where the stepper is to go next.
    pub goal: Option<Moment>,
    pub writers: Option<Writers>,
    pub bound: Live<Question, Bound>,
    /// The last inputs that fitted their shaders.
    fitting: Option<Arc<Bound>>,
    pub results: Live<(Same<Bound>, Engine), Results>,
    /// The interpreter's run of inputs that the GPU has run.
    checked: Live<Same<Bound>, Warnings>,
    pub painted: Live<(Same<Bound>, Subject), Painted>,
    /// It ends with the inputs that it is for.
    pub compared: Option<(Same<Bound>, Comparing)>,
}

pub fn usual_recipe(stages: &Stages) -> Recipe {
    let draws = stages.0.iter().any(|(_, entry)| entry.stage() == Stage::Pixel);
    Recipe { size: Size::square(if draws { 128 } else { 64 }), ..Recipe::default() }
}

impl Session {
    pub fn new(stages: Stages) -> Self {
        Self {
            recipe: usual_recipe(&stages),
            basis: stages.clone(),
            carries_inputs: false,
            max_steps: crate::interp::Settings::DEFAULT_MAX_STEPS,
            before: None,
            stages,
            inputs: None,
            wants_generating: true,
            generating_since: None,
            drops_files: false,
            history: Vec::new(),
            edited: None,
            changing: None,
            message: None,
            picked: None,
            goal: None,
            writers: None,
            bound: Live::default(),
            fitting: None,
            results: Live::default(),
            checked: Live::default(),
            painted: Live::default(),
            compared: None,
        }
    }

    pub fn update(&mut self, scene: &Scene, stages: Stages, engine: Engine) {
        let original = stages.original(scene);
        let basis = original.as_ref().filter(|it| it.serves(&stages)).unwrap_or(&stages).clone();
        self.stages = stages;
        // A shader that was compiled again keeps the inputs that the user made.
        if std::mem::replace(&mut self.basis, basis) != self.basis {
            let is_generated = |it: &Inputs| matches!(it.origin, Origin::Generated(_));
            self.carries_inputs =
                original.is_some() && self.inputs.as_ref().is_some_and(is_generated);
            self.wants_generating |=
                self.carries_inputs || self.inputs.as_ref().is_none_or(Inputs::can_be_made_again);
        }
        self.finish_change();
        if self.changing.is_none() && std::mem::take(&mut self.wants_generating) {
            let (stages, recipe, options) =
                (self.basis.clone(), self.recipe, scene.options.clone());
            self.generating_since = Some(Instant::now());
            let is_reset = std::mem::take(&mut self.drops_files);
            let kept = self.inputs.as_ref().filter(|_| !is_reset).map(|it| it.files.clone());
            let carries = std::mem::take(&mut self.carries_inputs) && !is_reset;
            let old = self.fitting.clone().filter(|_| carries);
            let was_edited = self.inputs.as_ref().is_some_and(|it| it.is_edited);
            self.change(scene.workers, move || {
                let made = Inputs::generated(&stages, recipe, &options, kept.unwrap_or_default());
                let mut inputs = made.map_err(|it| it.message)?;
                if let Some(old) = old {
                    carry_inputs(&old, &mut inputs.description, &stages, &options);
                    inputs.is_edited |= was_edited;
                }
                Ok(Change::Inputs(inputs))
            });
        }
        // What was last made stays on show while an edit's new inputs, or its translation, are due.
        let is_due = original.is_some() && self.generating_since.is_some();
        let Some(inputs) = self.inputs.as_ref().filter(|_| !is_due) else { return };
        let tuned = match (scene.entry.and_then(|it| scene.edits.tuned(it)), scene.build.output()) {
            (Some(code), Some(printed)) => {
                Some(Tuned { printed: Same(Arc::clone(printed)), code: Same(Arc::clone(code)) })
            }
            (Some(_), None) => return,
            (None, _) => None,
        };
        let description = Same(Arc::clone(&inputs.description));
        let question = Question {
            stages: self.stages.for_description(&description.0),
            description,
            options: scene.options.clone(),
            tuned,
            max_steps: self.max_steps,
        };
        self.bound.want(scene.workers, &question, Question::bind);
        let Some(bound) = self.bound.value().cloned().map(Same) else { return };
        let is_new = self.fitting.replace(Arc::clone(&bound.0)).map(Same).as_ref() != Some(&bound);
        if is_new && bound.0.question.tuned.is_some() {
            self.compare();
        }

        let gpu = Arc::clone(scene.gpu);
        self.results.want_run(
            scene.workers,
            &(bound.clone(), engine),
            move |(it, engine), settings| it.0.run(&gpu, engine, settings),
        );
        if let Some(after) = self.results.value() {
            Before::update(&mut self.before, scene, after, original);
        }
        match self.results.value().filter(|it| it.warnings.is_none()) {
            Some(results) => {
                let ran = Same(Arc::clone(&results.bound));
                self.checked.want_run(scene.workers, &ran, |it, settings| it.0.check(settings));
            }
            None => self.checked = Live::default(),
        }
        if let Some(writer) = self.writers.as_mut().and_then(|it| it.update(scene.workers, &bound))
        {
            self.go_to(writer);
        }
        match scene.stepping.subject(scene.shader, scene.selection) {
            Some(subject) => {
                let key = (bound.clone(), subject);
                self.painted.want_run(scene.workers, &key, |(it, subject), settings| {
                    it.0.paint(subject, settings)
                });
            }
            None => self.painted = Live::default(),
        }
        self.compared.take_if(|(compared, _)| *compared != bound);
        if let Some((_, compared)) = &mut self.compared {
            let gpu = Arc::clone(scene.gpu);
            compared
                .want_run(scene.workers, &bound, move |it, settings| it.0.compare(&gpu, settings));
        }
    }

    /// All that may take long, with what it does.
    pub fn efforts(&mut self) -> Vec<(&'static str, &mut Effort)> {
        let mut all = vec![
            ("Running", &mut self.results.effort),
            ("Painting the value", &mut self.painted.effort),
        ];
        all.extend(self.before.as_mut().map(|it| ("Running the original", &mut it.results.effort)));
        all.extend(self.compared.as_mut().map(|it| ("Comparing", &mut it.1.effort)));
        all.extend(self.writers.as_mut().map(|it| ("Finding the writes", it.effort())));
        all.push(("Checking the run", &mut self.checked.effort));
        all
    }

    /// Whether what this work last gave is outdated, and has been for long enough to say so.
    pub fn is_stale(&self, effort: &Effort) -> bool {
        effort.is_long()
            || effort.is_cancelled()
            || self.bound.effort.is_long()
            || self.is_generating_long()
    }

    fn is_generating_long(&self) -> bool {
        self.generating_since.is_some_and(|it| it.elapsed() > PATIENCE)
    }

    pub fn go_to(&mut self, moment: Moment) {
        (self.picked, self.goal) = (Some(moment.invocation), Some(moment));
    }

    /// `None` until the interpreter has run.
    pub fn warnings(&self) -> Option<Result<&Arc<Warnings>, String>> {
        self.results.value()?.warnings.as_ref().map(Ok).or_else(|| self.checked.latest())
    }

    /// The mark of a run that finished: a tick only if the interpreter has nothing to say of it.
    pub fn verdict(&self) -> Icon {
        let is_checking =
            self.results.value().is_some_and(|it| it.warnings.is_none()) && self.checked.is_busy();
        match self.warnings().filter(|_| !is_checking) {
            None => Icon::Pending,
            Some(Err(_)) => Icon::Note,
            Some(Ok(warnings)) => match warnings.list.first() {
                Some((report, _)) => report.finding.severity().into(),
                None if warnings.notes.is_empty() => Icon::Good,
                None => Icon::Note,
            },
        }
    }

    fn change(
        &mut self,
        workers: &Workers,
        work: impl FnOnce() -> Result<Change, String> + Send + 'static,
    ) {
        self.changing = Some(workers.spawn(work));
    }

    /// A change that fails leaves the inputs as they were.
    fn finish_change(&mut self) {
        let Some(outcome) = Task::take_finished(&mut self.changing) else { return };
        (self.message, self.generating_since) = (None, None);
        match outcome.unwrap_or_else(|crash| Err(crash.to_string())) {
            Ok(Change::Inputs(inputs)) => {
                let is_reseeded = inputs.can_be_made_again()
                    && self.inputs.as_ref().is_some_and(Inputs::can_be_made_again);
                if !is_reseeded {
                    self.remember();
                }
                self.inputs = Some(inputs);
            }
            Ok(Change::Bound(inputs, notes)) => {
                self.remember();
                self.inputs = Some(inputs);
                self.message = (!notes.is_empty())
                    .then(|| Message { icon: Icon::Note, text: notes.join("; ") });
            }
            Ok(Change::Saved(path, caveat)) => {
                let icon = if caveat.is_some() { Icon::Note } else { Icon::Good };
                let caveat = caveat.map(|it| format!(", but {it}")).unwrap_or_default();
                self.message =
                    Some(Message { icon, text: format!("Saved {}{caveat}", path.display()) });
            }
            Err(text) => self.message = Some(Message { icon: Icon::Error, text }),
        }
    }

    pub fn is_changing(&self) -> bool {
        self.changing.is_some() || self.wants_generating
    }

    fn remember(&mut self) {
        self.history.extend(self.inputs.clone());
        let size = self.inputs.iter().flat_map(|it| &it.description.buffers).map(|it| it.size());
        let kept = (MAX_UNDO_BYTES / size.sum::<usize>().max(1)).clamp(1, MAX_UNDO);
        self.history.drain(..self.history.len().saturating_sub(kept));
        self.edited = None;
    }

    pub fn can_undo(&self) -> bool {
        !self.history.is_empty()
    }

    pub fn undo(&mut self) {
        let Some(inputs) = self.history.pop() else { return };
        if let Origin::Generated(recipe) = inputs.origin {
            self.recipe = recipe;
        }
        (self.inputs, self.edited) = (Some(inputs), None);
    }

    fn edit_description(&mut self) -> Option<&mut Description> {
        let inputs = self.inputs.as_mut()?;
        inputs.is_edited = true;
        Some(Arc::make_mut(&mut inputs.description))
    }

    /// For a change of a sampler or of the dispatch. One drag is one step of the history.
    pub fn edit_state(&mut self, is_dragged: bool) -> Option<&mut Description> {
        if self.edited != Some(Edited::State) || !is_dragged {
            self.remember();
            self.edited = is_dragged.then_some(Edited::State);
        }
        self.edit_description()
    }

    /// The bytes of a schema, for a change to the number at `offset`.
    pub fn edit(&mut self, schema: &Schema, offset: usize) -> Option<&mut [u8]> {
        if self.edited != Some(Edited::Number(schema.buffer.0, offset)) {
            self.remember();
            self.edited = Some(Edited::Number(schema.buffer.0, offset));
        }
        let buffer = self.edit_description()?.buffers.get_mut(schema.buffer.0)?;
        Some(&mut buffer.data.get_mut(schema.array_index)?.0)
    }

    pub fn generate(&mut self) {
        self.wants_generating = true;
    }

    pub fn reset(&mut self) {
        (self.wants_generating, self.drops_files) = (true, true);
    }

    pub fn compare(&mut self) {
        self.compared = self.bound.value().map(|it| (Same(Arc::clone(it)), Live::default()));
    }

    pub fn load(&mut self, scene: &Scene, path: PathBuf) {
        let (stages, options) = (self.stages.clone(), scene.options.clone());
        self.change(scene.workers, move || {
            let (description, text) =
                files::read_description(&path).map_err(|it| it.to_string())?;
            let stages = stages.for_description(&description);
            let stages = stages.borrowed();
            let names = |mut stages: Vec<Stage>| {
                stages.sort_unstable();
                stages.iter().map(|it| it.name()).collect::<Vec<_>>().join(" + ")
            };
            let wanted = names(description.shaders.iter().map(|it| it.stage).collect());
            let shown = names(stages.iter().map(|(_, entry)| entry.stage()).collect());
            if wanted != shown {
                return Err(format!(
                    "{} describes a {wanted} pipeline, and this is a {shown} one",
                    path.display()
                ));
            }
            let fitted = document::Prepared::new(&description, &stages, &options);
            fitted.map_err(|it| format!("{}:{}: {}", path.display(), it.line, it.message))?;
            Ok(Inputs::change(description, Origin::File { path, text: text.into() }))
        });
    }

    pub fn save(&mut self, workers: &Workers, path: PathBuf) {
        let (Some(inputs), bound) = (self.inputs.clone(), self.bound.value().cloned()) else {
            return;
        };
        let stages = self.stages.for_description(&inputs.description);
        self.change(workers, move || {
            let original = match &inputs.origin {
                Origin::File { text, .. } => Some(&**text),
                Origin::Generated(_) => None,
            };
            let schemas = bound.as_ref().map_or(&[][..], |it| &it.schemas);
            let saved = workflow::Saved::new(
                &inputs.description,
                original,
                &stages.borrowed(),
                schemas,
                &path,
            );
            let workflow::Saved { text, caveat } = saved.map_err(|it| it.to_string())?;
            let written = match &inputs.origin {
                Origin::File { path: origin, .. } => {
                    files::write_back(&path, origin, text.as_bytes())
                }
                Origin::Generated(_) => files::write_atomically(&path, text.as_bytes()),
            };
            written.map_err(|error| format!("Cannot write {}: {error}", path.display()))?;
            Ok(Change::Saved(path, caveat))
        });
    }

    /// Gives the input of this name the contents of a file.
    pub fn bind(&mut self, scene: &Scene, name: String, path: PathBuf) {
        let Some(mut inputs) = self.inputs.clone() else { return };
        let (stages, options) =
            (self.stages.for_description(&inputs.description), scene.options.clone());
        self.change(scene.workers, move || {
            let file = DataFile::read(Slot(name), &path).map_err(|it| it.to_string())?;
            let mut bound = workflow::Inputs(inputs.description);
            inputs.files.retain(|it| it.0 != file.slot);
            inputs.files.push((file.slot.clone(), path));
            let notes = bound.bind_files(&stages.borrowed(), &options, &[file]);
            let notes = notes.map_err(|it| it.message)?;
            Ok(Change::Bound(Inputs { description: bound.0, is_edited: true, ..inputs }, notes))
        });
    }

    /// Saves an output in the format that the path's extension names.
    pub fn export(&mut self, workers: &Workers, schema: Schema, path: PathBuf) {
        let Some(results) = self.results.value().cloned() else { return };
        self.change(workers, move || {
            let failed = |cause: String| format!("Cannot write {}: {cause}", path.display());
            let extension = path.extension().unwrap_or_default();
            let export =
                Export::ALL.into_iter().find(|it| extension.eq_ignore_ascii_case(it.extension()));
            let export =
                export.ok_or_else(|| failed("end the name in .png, .exr, .dds or .csv".into()))?;
            let bytes = export.encode(&schema, &results.buffers).map_err(|it| failed(it.0))?;
            files::write_atomically(&path, &bytes).map_err(|it| failed(it.to_string()))?;
            Ok(Change::Saved(path, None))
        });
    }
}

impl Inputs {
    fn change(description: Description, origin: Origin) -> Change {
        Change::Inputs(Self {
            description: Arc::new(description),
            origin,
            is_edited: false,
            files: Vec::new(),
        })
    }

    pub fn generated(
        stages: &Stages,
        recipe: Recipe,
        options: &Options,
        files: Vec<(Slot, PathBuf)>,
    ) -> Result<Self, InputsError> {
        let read = files.iter().map(|(slot, path)| DataFile::read(slot.clone(), path));
        let (read, stages) = (read.collect::<Result<Vec<_>, _>>()?, stages.borrowed());
        let mut inputs = workflow::Inputs::from_recipe(&stages, recipe, options, &read)?;
        inputs.bind_files(&stages, options, &read)?;
        let (origin, is_edited) = (Origin::Generated(recipe), !files.is_empty());
        Ok(Self { description: inputs.0, origin, is_edited, files })
    }

    fn can_be_made_again(&self) -> bool {
        !self.is_edited && matches!(self.origin, Origin::Generated(_))
    }
}
