//! The window's state, and how its parts are arranged.

use std::sync::Arc;

use eframe::egui::{
    Align2, CentralPanel, Context, FontId, Frame, Id, Key, LayerId, Margin, Order, Panel, Popup,
    Theme, ThemePreference, Ui, ViewportCommand,
};

use super::chrome::entry_picker::EntryPicker;
use super::chrome::palette::{Action, CommandPalette};
use super::chrome::status::Message;
use super::chrome::toolbar::Toolbar;
use super::chrome::{compile, help, sidebar, status};
use super::code::{set_wraps_lines, wraps_lines};
use super::command::Command;
use super::dialog::{Dialogs, Pick, Purpose};
use super::edit::{Departure, Leaving, Requests, Which};
use super::folder::Folder;
use super::job::{Job, Workers};
use super::look::{self, Icon, Palette, placeholder};
use super::markup::{MarkupStore, MarkupWork};
use super::model::{Item, OpenFile, OpenFiles, Preset, Setup, Source, Step};
use super::panes::{Layout, Panes, Scene, TargetChoice, WIDE};
use super::project::ProjectWork;
use super::settings::{Settings, SettingsFile, ThemeChoice};
use crate::files::{Choices, Projects};
use crate::gpu::{Adapter, Gpu, GpuError};
use crate::profile::{Features, Options};

pub struct Inspector {
    workers: Workers,
    gpu: Arc<Gpu>,
    adapter: Job<(), Result<Adapter, GpuError>>,
    setup: Setup,
    project_work: ProjectWork,
    markup_work: MarkupWork,
    files: OpenFiles,
    panes: Panes,
    entries: EntryPicker,
    settings: Settings,
    settings_file: SettingsFile,
    dialogs: Dialogs,
    leaving: Leaving,
    /// The user has been asked about every edit.
    may_close: bool,
    message: Option<Message>,
    title: String,
    shows_help: bool,
    palette: Option<CommandPalette>,
    is_settled: bool,
}

impl Inspector {
    pub fn new(
        context: &Context,
        options: Options,
        gpu: Gpu,
        picker: impl Pick,
        settings_file: SettingsFile,
    ) -> Self {
        super::memory::avoid_huge_pages();
        look::install(context);
        let settings = settings_file.saved.clone();
        context.set_theme(match settings.theme {
            ThemeChoice::System => ThemePreference::System,
            ThemeChoice::Light => ThemePreference::Light,
            ThemeChoice::Dark => ThemePreference::Dark,
        });
        set_wraps_lines(context, settings.wraps_lines);
        let markup = MarkupStore::in_folder(settings_file.markup_folder.clone());
        let panes = Panes::restored(&settings.panes, settings.shows_dock);
        Self {
            workers: Workers::new(context.clone()),
            gpu: Arc::new(gpu),
            adapter: Job::default(),
            setup: Setup { base: options, dxc: settings.dxc.clone(), markup, ..Setup::default() },
            project_work: ProjectWork::default(),
            markup_work: MarkupWork::default(),
            files: OpenFiles::default(),
            panes,
            entries: EntryPicker::default(),
            settings,
            settings_file,
            dialogs: Dialogs::new(picker),
            leaving: Leaving::default(),
            may_close: false,
            message: None,
            title: String::new(),
            shows_help: false,
            palette: None,
            is_settled: false,
        }
    }

    /// Call it before any file is opened.
    pub fn use_projects(&mut self, projects: Projects) {
        self.setup.projects = projects;
    }

    /// Adds the files and shows the first. One that is open already is read again.
    pub fn open(&mut self, sources: impl IntoIterator<Item = Source>, choices: &Choices) {
        let sources: Vec<_> = sources.into_iter().collect();
        for path in sources.iter().rev().filter_map(Source::path) {
            self.settings.note_opened(path);
        }
        self.setup.dxc = choices.dxc.clone().or(self.setup.dxc.take());
        self.files.open(sources, &self.setup.base, choices);
    }

    pub fn file(&self) -> Option<&OpenFile> {
        self.files.shown()
    }

    pub fn folder(&self) -> Option<&Folder> {
        self.files.folder()
    }

    /// Call it when the window has closed.
    pub fn finish(&mut self) {
        self.settings_file.save_and_wait(&self.settings);
    }

    /// Whether the last frame showed all that background work will bring.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let context = &ui.ctx().clone();
        if context.cumulative_pass_nr() == 0 {
            look::prepare_glyphs(context);
        }
        let finished = self.workers.finished();
        self.guard_edits(context);
        let is_asking =
            self.dialogs.is_prompting() || self.leaving.is_asking() || self.markup_work.is_asking();
        let is_modal = self.shows_help || is_asking || self.palette.is_some();
        let has_keys = !is_modal && !Popup::is_any_open(context);
        let mut commands = if is_asking { Vec::new() } else { Command::pressed(context) };
        self.take_files(context);
        self.start_work();
        let before = self.shown();

        self.bars(ui, &mut commands);
        let canvas = Frame::new().fill(Palette::of(ui).canvas);
        CentralPanel::no_frame().frame(canvas).show(ui, |ui| self.middle(ui, has_keys));
        self.shows_help = self.shows_help && help::show(context);
        match CommandPalette::show(&mut self.palette, context) {
            Some(Action::Command(command)) => commands.push(command),
            Some(Action::Show(kind)) => self.panes.show(kind),
            Some(Action::AddTarget(target)) => {
                self.panes.add_target(TargetChoice { target, profile: None });
            }
            Some(Action::Profile(preset)) => self.choose_preset(preset),
            None => {}
        }
        drop_hint(ui);

        if has_keys && ui.input(|input| input.key_pressed(Key::Escape)) {
            self.files.shown_mut().into_iter().for_each(|file| file.selection.clear());
        }
        commands.iter().for_each(|&command| self.run(context, command));
        let (store, file) = (&self.setup.markup, self.files.shown_mut());
        let has_marked =
            self.markup_work.ui(context, &self.workers, store, file, &mut self.message);
        let has_served = self.serve_edits(context) || has_marked;
        self.set_title(context);
        self.save_settings(context);
        // What was drawn before a change has yet to show it.
        let has_changed = has_served || !commands.is_empty() || before != self.shown();
        if has_changed {
            context.request_repaint();
        }
        self.is_settled = !has_changed && self.workers.started() == finished;
    }

    /// Keeps the window open while an edit would be lost.
    pub fn guard_edits(&mut self, context: &Context) {
        let is_at_stake =
            |it: &OpenFile| it.edits.is_saving() || it.edits.unsaved().next().is_some();
        if context.input(|input| input.viewport().close_requested())
            && !self.may_close
            && self.files.list.iter().any(is_at_stake)
        {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.leaving.want(Departure::Window);
        }
    }

    /// Whether anything was done, or is about to be.
    fn serve_edits(&mut self, context: &Context) -> bool {
        let (mut has_served, mut dxc) = (false, None);
        for file in &mut self.files.list {
            let requests = std::mem::take(&mut file.edits.requests);
            has_served |=
                requests.shows_preview || requests.message.is_some() || file.edits.has_wishes();
            let Requests { file: request, message, shows_preview, end, dxc: named } = requests;
            request
                .into_iter()
                .for_each(|it| self.dialogs.ask(&self.workers, Purpose::Request(it)));
            (self.message, dxc) = (message.or(self.message.take()), named.or(dxc));
            if shows_preview {
                self.panes.show_preview();
            }
            end.into_iter()
                .for_each(|it| self.leaving.want(Departure::Edit(file.source.clone(), it)));
        }
        if let Some(named) = dxc {
            (self.setup.dxc, self.settings.dxc, has_served) = (named.clone(), named, true);
        }
        self.files.closing.take().into_iter().for_each(|it| self.leaving.want(Departure::File(it)));
        let departure = self.leaving.ui(context, &mut self.files.list);
        let place =
            |source: &Source| self.files.list.iter().position(|file| file.source == *source);
        match &departure {
            Some(Departure::Edit(source, which)) if let Some(index) = place(source) => {
                self.files.list[index].edits.end(which);
            }
            Some(Departure::File(source)) if let Some(index) = place(source) => {
                self.files.remove(Item::File(index));
            }
            Some(Departure::Window) => {
                self.may_close = true;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
            _ => {}
        }
        has_served || departure.is_some() || self.leaving.is_under_way()
    }

    fn shown(&self) -> impl PartialEq + use<> {
        let choices = |file: &OpenFile| (file.selection.revision(), file.overrides.clone());
        let files = (self.files.current, self.files.count(), self.file().map(choices));
        (
            files,
            self.setup.chosen.clone(),
            self.settings.pdb_paths.clone(),
            self.project_work.request.is_some(),
            self.panes.shown(),
        )
    }

    fn save_settings(&mut self, context: &Context) {
        self.settings.panes = self.panes.saved();
        self.settings.shows_dock = self.panes.shows_dock;
        self.settings.wraps_lines = wraps_lines(context);
        self.settings.window_size =
            (context.content_rect().size() * context.zoom_factor()).round().into();
        if !context.input(|input| input.pointer.any_down()) {
            self.settings_file.save(&self.workers, &self.settings);
        }
        if let Some(text) = self.settings_file.problem.take() {
            self.message = Some(Message { icon: Icon::Warning, text });
            context.request_repaint();
        }
    }

    fn take_files(&mut self, context: &Context) {
        let mut paths = self.dialogs.update(context, &self.workers, &mut self.message);
        paths.extend(super::debug::drops::unclaimed(context));
        self.open(paths.into_iter().map(Source::Path), &Choices::default());
    }

    fn start_work(&mut self) {
        let (dialogs, file) = (&mut self.dialogs, self.files.shown());
        if let Some(message) =
            self.project_work.update(&self.workers, dialogs, &mut self.setup, file)
        {
            self.message = Some(message);
        }
        let gpu = Arc::clone(&self.gpu);
        self.adapter.want(&self.workers, &(), move |()| gpu.adapter().cloned());
        self.setup.adapter = self.adapter_features();
        if self.setup.projects.pdb_paths != self.settings.pdb_paths {
            self.setup.projects.pdb_paths.clone_from(&self.settings.pdb_paths);
            self.files.reload_those_without_pdb();
        }
        self.files.update(&self.workers, &self.gpu, &self.setup);
        // A table has a column for the adapter, if there is one.
        if self.adapter.current().is_some() {
            for folder in &mut self.files.folders {
                folder.update(&self.workers, &self.setup);
            }
        }
    }

    fn adapter_features(&self) -> Option<Features> {
        Some(self.adapter.current()?.ok()?.as_ref().as_ref().ok()?.features)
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
        let before = self.files.options(&self.setup);
        let mut options = before.clone();
        let toolbar = Toolbar {
            has_choices: self.setup.chosen != Default::default(),
            request: &mut self.project_work.request,
            shows_table: self.files.folder().is_some(),
            file: self.files.shown_mut(),
            entries: &mut self.entries,
            panes: &mut self.panes,
            recent: &mut self.settings.recent,
            pdb_paths: &mut self.settings.pdb_paths,
            options: &mut options,
            adapter,
            commands,
        };
        let chosen = Panel::top("toolbar").frame(frame(6)).show(ui, |ui| toolbar.ui(ui)).inner;
        self.setup.choose(&before, &options);
        self.open(chosen, &Choices::default());

        Panel::bottom("status").frame(frame(3)).show(ui, |ui| {
            status::show(ui, &self.files, &mut self.message);
        });
        if self.shows_sidebar(ui.ctx()) && self.files.count() > 0 {
            let side = Panel::left("sidebar")
                .default_size(self.settings.sidebar_width.clamp(220.0, 560.0));
            let side = side.size_range(220.0..=560.0).frame(frame(2));
            let shown = side.show(ui, |ui| sidebar::show(ui, &mut self.files));
            self.settings.sidebar_width = shown.response.rect.width().round();
        }
    }

    fn is_debugging(&self) -> bool {
        self.panes.layout() == Layout::Debugging && self.file().is_some()
    }

    /// In a small window, the debugger takes its room.
    fn shows_sidebar(&self, context: &Context) -> bool {
        let Settings { shows_sidebar, shows_sidebar_while_debugging, sidebar_width, .. } =
            self.settings;
        let has_room = context.content_rect().width() - sidebar_width >= WIDE;
        match self.is_debugging() {
            true => shows_sidebar_while_debugging.unwrap_or(shows_sidebar && has_room),
            false => shows_sidebar,
        }
    }

    /// As if the user had set the toolbar to it.
    fn choose_preset(&mut self, preset: Preset) {
        let Some(options) = preset.options(&self.setup.base, self.adapter_features()) else {
            let text = "There is no adapter to make that profile from".to_owned();
            return self.message = Some(Message { icon: Icon::Warning, text });
        };
        self.setup.choose_profile(&options);
    }

    fn middle(&mut self, ui: &mut Ui, has_keys: bool) {
        if let Some(folder) = self.files.folder_mut() {
            if let Some(row) = folder.ui(ui, has_keys) {
                let preset = folder.blocked_under();
                let choices = Choices { entry: row.entry.clone(), ..Choices::default() };
                self.files.open(vec![row.origin.clone().into()], &self.setup.base, &choices);
                preset.into_iter().for_each(|preset| self.choose_preset(preset));
            }
            return;
        }
        let adapter = self.adapter_features();
        let (partner, options) = (self.files.partner(), self.files.options(&self.setup));
        let peers: Vec<_> = self.files.peers().collect();
        let Some(file) = self.files.shown_mut() else {
            let keys = Command::Open.keys(ui.ctx());
            let hint = format!("Drop a shader or a folder here, press {keys}, or pick an example.");
            return placeholder(ui, None, "No shader is open", &hint);
        };
        (file.edits.in_focus, file.edits.is_typed_in) = (None, false);
        if file.is_hlsl() {
            compile::strip(ui, file);
        }
        let shader = match file.shader() {
            // Until it first compiles, there is nothing for the panes to show.
            Step::Unavailable(_) | Step::Running if file.edits.hlsl.is_some() => {
                return drop(file.edits.ui(ui, &self.workers, &Which::Hlsl, &[], has_keys));
            }
            Step::Unavailable(_) if file.is_hlsl() => return compile::errors(ui, file),
            Step::Done(shader) => Arc::clone(shader),
            Step::Unavailable(message) => {
                let title = format!("Cannot read {}", file.source.name());
                return placeholder(ui, Some(Icon::Error), &title, &message);
            }
            Step::Running | Step::Skipped => return placeholder(ui, None, "Reading…", ""),
        };
        let entry = file.entry().cloned();
        file.stepping.keep_to(&shader, entry.as_ref());
        let mut scene = Scene {
            workers: &self.workers,
            gpu: &self.gpu,
            adapter,
            source: &file.source,
            shader: &shader,
            original: file.original.as_ref(),
            options: &options,
            partner: partner.as_ref(),
            peers: &peers,
            entry: entry.as_ref(),
            build: &file.build,
            selection: &mut file.selection,
            stepping: &mut file.stepping,
            edits: &mut file.edits,
            pane: Id::NULL,
            has_keys,
        };
        if let Some(export) = self.panes.ui(ui, &mut scene) {
            self.dialogs.ask(&self.workers, Purpose::Export(export));
        }
        if let Some(name) = file.stepping.wanted_entry.take() {
            file.choose_entry(name);
        }
        if let Some(request) = self.panes.wanted_file() {
            self.dialogs.ask(&self.workers, Purpose::Request(request));
        }
    }

    fn run(&mut self, context: &Context, command: Command) {
        if self.panes.layout_command(command) {
            return;
        }
        let (is_debugging, shows_sidebar) = (self.is_debugging(), self.shows_sidebar(context));
        match (command, self.files.folder_mut()) {
            // A table has nothing to step through, so F5 is free.
            (Command::Reload | Command::Continue, Some(folder)) => folder.refresh(),
            (Command::Find, Some(folder)) => folder.focus_search(),
            _ => {}
        }
        match (command, self.files.shown_mut()) {
            (Command::Open, _) => self.dialogs.ask(&self.workers, Purpose::Open),
            (Command::OpenFolder, _) => self.dialogs.ask(&self.workers, Purpose::OpenFolder),
            (Command::Quit, _) => context.send_viewport_cmd(ViewportCommand::Close),
            (Command::Help, _) => self.shows_help ^= true,
            (Command::Palette, _) => {
                self.palette = self.palette.is_none().then(CommandPalette::default);
            }
            (Command::ToggleSidebar, _) if is_debugging => {
                self.settings.shows_sidebar_while_debugging = Some(!shows_sidebar);
            }
            (Command::ToggleSidebar, _) => self.settings.shows_sidebar ^= true,
            (Command::ToggleTheme, _) => {
                let is_dark = context.theme() == Theme::Light;
                context.set_theme(Theme::from_dark_mode(is_dark));
                self.settings.theme = if is_dark { ThemeChoice::Dark } else { ThemeChoice::Light };
            }
            (Command::NextFile, _) => self.files.step(1),
            (Command::PreviousFile, _) => self.files.step(-1),
            (Command::ShowTable, _) => self.files.show_table(),
            // Before the first place in a shader lies the table that it was opened from.
            (Command::GoBack, Some(file)) => {
                if file.selection.go_back() {
                    return;
                }
                self.files.show_table();
            }
            (Command::GoForward, Some(file)) => file.selection.go_forward(),
            (Command::WrapLines, _) => set_wraps_lines(context, !wraps_lines(context)),
            (Command::ExportMarkup | Command::ImportMarkup, Some(file)) => {
                let request = self.markup_work.transfer(command, file);
                request
                    .into_iter()
                    .for_each(|it| self.dialogs.ask(&self.workers, Purpose::Request(it)));
            }
            (Command::Close, _) => self.files.close(self.files.current),
            (Command::Reload, Some(file)) => file.reload(),
            (Command::Export, Some(file)) if let Some(which) = file.edits.in_focus.clone() => {
                file.edits.save(&which);
            }
            (_, Some(file)) if file.shader().done().is_some() => {
                let is_done = file.stepping.command(command, &mut file.selection);
                if !is_done {
                    self.panes.command(command);
                }
            }
            (_, Some(file)) => _ = file.edits.command(&Which::Hlsl, command),
            _ => {}
        }
    }

    fn set_title(&mut self, context: &Context) {
        let name = self.file().map(|file| file.source.name()).or(self.folder().map(Folder::name));
        let mark = self.file().and_then(|file| file.edits.unsaved().next()).map_or("", |_| "*");
        let title = name.map_or("dxlens".to_owned(), |name| format!("{mark}{name} - dxlens"));
        if self.title != title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

fn drop_hint(ui: &Ui) {
    if ui.input(|input| !input.raw.hovered_files.is_empty())
        && !super::debug::drops::is_hovering(ui.ctx())
    {
        let (palette, area) = (Palette::of(ui), ui.ctx().content_rect());
        let painter = ui.ctx().layer_painter(LayerId::new(Order::Foreground, Id::unique("drop")));
        painter.rect_filled(area, 0.0, palette.canvas.gamma_multiply(0.85));
        let font = FontId::proportional(22.0);
        painter.text(area.center(), Align2::CENTER_CENTER, "Drop to open", font, palette.accent);
    }
}
