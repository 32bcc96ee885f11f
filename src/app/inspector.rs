//! The window's state, and how its parts are arranged.

use std::sync::Arc;

use eframe::egui::{
    Align2, CentralPanel, Context, FontId, Frame, Id, Key, LayerId, Margin, Order, Panel, Popup,
    Theme, Ui, ViewportCommand,
};

use super::chrome::findings::FindingsList;
use super::chrome::status::Message;
use super::chrome::toolbar::Toolbar;
use super::chrome::{help, sidebar, status};
use super::command::Command;
use super::dialog::{Dialogs, Picker, Purpose};
use super::job::{Job, Workers};
use super::look::{self, Icon, Palette, placeholder};
use super::model::{OpenFile, Source, Step};
use super::panes::{PaneRow, Scene};
use crate::gpu::{Adapter, Gpu, GpuError};
use crate::profile::Options;

pub struct Inspector {
    workers: Workers,
    gpu: Arc<Gpu>,
    adapter: Job<(), Result<Adapter, GpuError>>,
    options: Options,
    files: Vec<OpenFile>,
    current: usize,
    panes: PaneRow,
    findings: FindingsList,
    dialogs: Dialogs,
    message: Option<Message>,
    title: String,
    shows_sidebar: bool,
    shows_findings: bool,
    shows_help: bool,
    is_settled: bool,
}

impl Inspector {
    pub fn new(context: &Context, options: Options, gpu: Gpu, picker: Picker) -> Self {
        look::install(context);
        Self {
            workers: Workers::new(context.clone()),
            gpu: Arc::new(gpu),
            adapter: Job::default(),
            options,
            files: Vec::new(),
            current: 0,
            panes: PaneRow::default(),
            findings: FindingsList::default(),
            dialogs: Dialogs::new(picker),
            message: None,
            title: String::new(),
            shows_sidebar: true,
            shows_findings: true,
            shows_help: false,
            is_settled: false,
        }
    }

    /// Adds the files and shows the first. One that is open already is read again.
    pub fn open(&mut self, sources: impl IntoIterator<Item = Source>, entry: Option<&str>) {
        let (mut first, known) = (None, self.files.len());
        for source in sources {
            if let Some(index) = self.files[..known].iter().position(|file| file.source == source) {
                self.files[index].reload();
                first.get_or_insert(index);
            } else {
                first.get_or_insert(self.files.len());
                self.files.push(OpenFile::new(source, &self.options, entry.map(str::to_owned)));
            }
        }
        self.current = first.unwrap_or(self.current);
    }

    pub fn file(&self) -> Option<&OpenFile> {
        self.files.get(self.current)
    }

    pub fn report(&mut self, error: String) {
        self.message = Some(Message { icon: Icon::Error, text: error });
    }

    /// Whether the last frame showed all that background work will bring.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        let finished = self.workers.finished();
        let is_modal = self.shows_help || self.dialogs.is_prompting();
        let has_keys = !is_modal && !Popup::is_any_open(context);
        let mut commands =
            if self.dialogs.is_prompting() { Vec::new() } else { Command::pressed(context) };
        self.take_files(context);
        self.start_work();
        let before = self.shown();

        self.bars(ui, &mut commands);
        let canvas = Frame::new().fill(Palette::of(ui).canvas);
        CentralPanel::no_frame().frame(canvas).show(ui, |ui| self.middle(ui, has_keys));
        self.shows_help = self.shows_help && help::show(context);
        drop_hint(ui);

        if has_keys && ui.input(|input| input.key_pressed(Key::Escape)) {
            self.files.get_mut(self.current).into_iter().for_each(|file| file.selection.clear());
        }
        commands.iter().for_each(|&command| self.run(context, command));
        self.set_title(context);
        // What was drawn before a change has yet to show it.
        let has_changed = !commands.is_empty() || before != self.shown();
        if has_changed {
            context.request_repaint();
        }
        self.is_settled = !has_changed && self.workers.started() == finished;
    }

    fn shown(&self) -> impl PartialEq + use<> {
        let file = self.file().map(|file| (file.selection.revision(), file.overrides.clone()));
        (self.current, self.files.len(), file, self.options.clone())
    }

    fn take_files(&mut self, context: &Context) {
        let mut paths = self.dialogs.update(context, &self.workers, &mut self.message);
        context.input(|input| {
            paths.extend(input.raw.dropped_files.iter().map(|file| file.path().to_owned()));
        });
        self.open(paths.into_iter().map(Source::Path), None);
    }

    fn start_work(&mut self) {
        if let Some(file) = self.files.get_mut(self.current) {
            file.update(&self.workers, &self.gpu, &self.options);
        }
        let gpu = Arc::clone(&self.gpu);
        self.adapter.want(&self.workers, &(), move |()| gpu.adapter().cloned());
    }

    fn bars(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let panel = Palette::of(ui).panel;
        let frame = |y| Frame::new().fill(panel).inner_margin(Margin::symmetric(8, y));
        let adapter = match self.adapter.current().map(|result| result.map(|found| &**found)) {
            None => Step::Running,
            Some(Ok(Ok(adapter))) => Step::Done(adapter),
            Some(Ok(Err(error))) => Step::Unavailable(error.to_string()),
            Some(Err(crash)) => Step::Unavailable(crash.to_string()),
        };
        let file = self.files.get_mut(self.current);
        let toolbar = Toolbar { file, options: &mut self.options, adapter, commands };
        let example = Panel::top("toolbar").frame(frame(6)).show(ui, |ui| toolbar.ui(ui)).inner;
        self.open(example, None);

        Panel::bottom("status").frame(frame(3)).show(ui, |ui| {
            status::show(ui, self.files.get(self.current), &mut self.message);
        });
        if self.shows_sidebar && !self.files.is_empty() {
            let side = Panel::left("sidebar").default_size(290.0).size_range(220.0..=560.0);
            let show = |ui: &mut Ui| sidebar::show(ui, &mut self.files, &mut self.current);
            if let Some(index) = side.frame(frame(2)).show(ui, show).inner {
                self.close(index);
            }
        }
        let file = self.files.get_mut(self.current).filter(|file| file.entry().is_some());
        if let Some(file) = file.filter(|_| self.shows_findings) {
            let bottom = Panel::bottom("findings").frame(frame(4));
            bottom.exact_size(FindingsList::height(file)).show(ui, |ui| self.findings.ui(ui, file));
        }
    }

    fn middle(&mut self, ui: &mut Ui, has_keys: bool) {
        let Some(file) = self.files.get_mut(self.current) else {
            let keys = Command::Open.keys(ui.ctx());
            let hint = format!("Drop a compiled shader here, press {keys}, or pick an example.");
            return placeholder(ui, None, "No shader is open", &hint);
        };
        let shader = match file.shader() {
            Step::Done(shader) => Arc::clone(shader),
            Step::Unavailable(message) => {
                let title = format!("Cannot read {}", file.source.name());
                return placeholder(ui, Some(Icon::Error), &title, &message);
            }
            Step::Running | Step::Skipped => return placeholder(ui, None, "Reading…", ""),
        };
        let entry = file.entry().cloned();
        let mut scene = Scene {
            workers: &self.workers,
            shader: &shader,
            entry: entry.as_ref(),
            build: &file.build,
            selection: &mut file.selection,
            pane: Id::NULL,
            has_keys,
        };
        if let Some(contents) = self.panes.ui(ui, &mut scene) {
            let suggested = file.source.export_path(contents.extension);
            self.dialogs.ask(&self.workers, Purpose::Export { code: contents.code, suggested });
        }
    }

    fn run(&mut self, context: &Context, command: Command) {
        let count = self.files.len().max(1);
        match (command, self.files.get_mut(self.current)) {
            (Command::Open, _) => self.dialogs.ask(&self.workers, Purpose::Open),
            (Command::Quit, _) => context.send_viewport_cmd(ViewportCommand::Close),
            (Command::Help, _) => self.shows_help ^= true,
            (Command::ToggleSidebar, _) => self.shows_sidebar ^= true,
            (Command::ToggleFindings, _) => self.shows_findings ^= true,
            (Command::ToggleTheme, _) => {
                context.set_theme(Theme::from_dark_mode(context.theme() == Theme::Light));
            }
            (_, None) => {}
            (Command::NextFile, _) => self.current = (self.current + 1) % count,
            (Command::PreviousFile, _) => self.current = (self.current + count - 1) % count,
            (Command::Close, _) => self.close(self.current),
            (Command::Reload, Some(file)) => file.reload(),
            (Command::NextFinding, Some(file)) => self.findings.step(file, 1),
            (Command::PreviousFinding, Some(file)) => self.findings.step(file, -1),
            (_, Some(file)) if file.shader().done().is_some() => self.panes.command(command),
            _ => {}
        }
    }

    fn close(&mut self, index: usize) {
        self.files.remove(index);
        if index < self.current || self.current == self.files.len() {
            self.current = self.current.saturating_sub(1);
        }
    }

    fn set_title(&mut self, context: &Context) {
        let name = self.file().map(|file| format!("{} - ", file.source.name()));
        let title = name.unwrap_or_default() + "dxlens";
        if self.title != title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

fn drop_hint(ui: &Ui) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let (palette, area) = (Palette::of(ui), ui.ctx().content_rect());
        let painter = ui.ctx().layer_painter(LayerId::new(Order::Foreground, Id::unique("drop")));
        painter.rect_filled(area, 0.0, palette.canvas.gamma_multiply(0.85));
        let font = FontId::proportional(22.0);
        painter.text(area.center(), Align2::CENTER_CENTER, "Drop to open", font, palette.accent);
    }
}
