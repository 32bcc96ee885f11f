//! The inspector, driven through egui_kittest as a user would drive it.

mod builds;
mod controls;
mod debugging;
mod docking;
mod editing;
mod files;
mod findings;
mod folders;
mod graphs;
mod inputs;
mod linking;
mod naming;
mod navigating;
mod passes;
mod pipelines;
mod project;
mod races;
mod rays;
mod saving;
mod scopes;
mod settings;
mod sidebar;
mod source;
mod stages;
mod stepping;
mod targets;
mod tuning;
mod views;

use std::path::{Path, PathBuf};

use eframe::egui::{self, Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, Rect};
use egui_kittest::Harness;
use egui_kittest::kittest::{By, NodeT, Queryable};

use super::dialog::{Choice, Purpose};
use super::inspector::Inspector;
use super::model::{OpenFile, Source};
use super::settings::SettingsFile;
use crate::files::Choices;
use crate::gpu::Gpu;
use crate::profile::Options;

const PARTICLES: &str = "assets/examples/particles-compute.dxil";
const SCALE: &str = "fixtures/cli/scale.dxil";
const WIDE_ATOMICS: &str = "fixtures/cli/wide-atomics.dxil";
const BREAKS: &str = "fixtures/cases/two-hundred-breaks.dxil";

type Picker = fn(&Purpose) -> Choice;

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// It has no adapter, and no file dialog unless it is given one.
struct Window {
    harness: Harness<'static, Option<Inspector>>,
    clipboard: String,
}

impl Window {
    fn open(files: &[&str]) -> Self {
        Self::with(files, Options::default(), |_| Choice::NoDialog)
    }

    fn with(files: &[&str], options: Options, picker: Picker) -> Self {
        Self::start(files, options, picker, SettingsFile::default())
    }

    fn start(files: &[&str], options: Options, picker: Picker, settings: SettingsFile) -> Self {
        Self::build(files, options, picker, settings, Gpu::with_executable(path("no-such-program")))
    }

    fn on(files: &[&str], gpu: Gpu) -> Self {
        Self::build(files, Options::default(), |_| Choice::NoDialog, SettingsFile::default(), gpu)
    }

    fn build(
        files: &[&str],
        options: Options,
        picker: Picker,
        settings: SettingsFile,
        gpu: Gpu,
    ) -> Self {
        let draw = |ui: &mut egui::Ui, inspector: &mut Option<Inspector>| {
            // The harness would keep a margin that the real window lacks.
            let whole = ui.ctx().content_rect();
            let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(whole));
            ui.set_clip_rect(whole);
            inspector.iter_mut().for_each(|inspector| inspector.ui(ui));
        };
        let mut harness = Harness::builder().with_size([1920.0, 900.0]).build_ui_state(draw, None);
        let mut inspector = Inspector::new(&harness.ctx, options, gpu, picker, settings);
        inspector.open(files.iter().map(|file| Source::Path(path(file))), &Choices::default());
        *harness.state_mut() = Some(inspector);
        let mut window = Self { harness, clipboard: String::new() };
        window.settle();
        window
    }

    fn inspector(&self) -> &Inspector {
        self.harness.state().as_ref().unwrap()
    }

    fn file(&self) -> &OpenFile {
        self.inspector().file().unwrap()
    }

    fn wgsl(&self) -> &str {
        self.file().build.output().unwrap().code.as_str()
    }

    /// Draws frames until no background work is left.
    fn settle(&mut self) {
        let mut calm = 0;
        while calm < 3 {
            self.harness.step();
            for command in &self.harness.output().platform_output.commands {
                if let OutputCommand::CopyText(text) = command {
                    self.clipboard.clone_from(text);
                }
            }
            calm = if self.inspector().is_settled() { calm + 1 } else { 0 };
            if calm == 0 {
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
        }
    }

    /// For what no worker announces: a change on disk.
    #[track_caller]
    fn wait_for(&mut self, part: &str) {
        for _ in 0..1200 {
            self.settle();
            if self.shows(part) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        panic!("`{part}` never showed");
    }

    fn send(&mut self, event: Event) {
        self.harness.event(event);
        self.settle();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn click_at(&mut self, pos: Pos2) {
        self.click_with(PointerButton::Primary, pos);
    }

    fn click_with(&mut self, button: PointerButton, pos: Pos2) {
        self.harness.hover_at(pos);
        for pressed in [true, false] {
            let modifiers = Modifiers::NONE;
            self.harness.input_mut().events.push(Event::PointerButton {
                pos,
                button,
                pressed,
                modifiers,
            });
        }
        self.settle();
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        self.harness.hover_at(from.lerp(to, 0.5));
        self.harness.hover_at(to);
        self.harness.drop_at(to);
        self.settle();
    }

    /// Clicks the widget with exactly this name.
    #[track_caller]
    fn click(&mut self, label: &str) {
        self.harness.get_all_by_label(label).last().unwrap().click();
        self.settle();
    }

    /// Picks an item of a menu or a drop-down list.
    #[track_caller]
    fn pick(&mut self, list: &str, item: &str) {
        self.click(list);
        self.click(item);
    }

    fn hover(&mut self, pos: Pos2) {
        self.harness.hover_at(pos);
        self.harness.run_steps(8);
    }

    fn has_pane(&self, title: &str) -> bool {
        self.harness.query_all_by_label(&format!("{title} pane")).next().is_some()
    }

    /// The last of that title.
    #[track_caller]
    fn pane(&self, title: &str) -> Rect {
        self.harness.get_all_by_label(&format!("{title} pane")).last().unwrap().rect()
    }

    /// The middle of the last tab of that title.
    #[track_caller]
    fn tab(&self, title: &str) -> Pos2 {
        let tabs = self.harness.get_all(By::new().role(egui::Role::Tab).label(title));
        tabs.last().unwrap().rect().center()
    }

    /// Every text on screen, with its place.
    fn texts(&self) -> Vec<(String, Rect)> {
        let text = |node: egui_kittest::Node| {
            let data = node.accesskit_node();
            data.raw_bounds()?;
            Some((data.label().or(data.value())?, node.rect()))
        };
        self.harness.root().children_recursive().filter_map(text).collect()
    }

    fn shows(&self, part: &str) -> bool {
        self.texts().iter().any(|(text, _)| text.contains(part))
    }

    /// The rows or nodes that a pane has in view.
    fn rows(&self, title: &str) -> Vec<(String, Rect)> {
        let pane = self.pane(title);
        let fields = self.harness.query_all_by_role(egui::accesskit::Role::TextInput);
        let fields: Vec<_> = fields.map(|field| field.rect()).collect();
        let is_typed = |it: &Rect| fields.iter().any(|field| field.shrink(2.0).intersects(*it));
        let is_row =
            |it: &Rect| *it != pane && !is_typed(it) && pane.shrink(2.0).contains(it.center());
        self.texts().into_iter().filter(|(_, it)| is_row(it)).collect()
    }

    #[track_caller]
    fn row(&self, title: &str, part: &str) -> (String, Rect) {
        let rows = self.rows(title);
        let found = rows.iter().find(|(text, _)| text.contains(part)).cloned();
        found.unwrap_or_else(|| panic!("{title} shows no `{part}`: {rows:#?}"))
    }

    #[track_caller]
    fn click_row(&mut self, title: &str, part: &str) {
        self.click_at(self.row(title, part).1.center());
    }

    /// Brings the first match in a pane into view.
    fn find(&mut self, title: &str, query: &str) {
        self.click(&format!("Find in {title}"));
        self.send(Event::Text(query.to_owned()));
    }

    /// The selected instructions, as the DXIL pane spells them.
    fn selected(&self) -> Vec<String> {
        let (file, shader) = (self.file(), self.file().shader().done().unwrap());
        let ids = file.selection.instructions().iter();
        ids.map(|&id| shader.compact.text_of(id).to_owned()).collect()
    }

    /// What a pane highlights: with no text selected, that is what it copies.
    fn highlighted(&mut self, title: &str) -> String {
        self.click_at(self.tab(title));
        self.clipboard.clear();
        self.send(Event::Copy);
        self.clipboard.clone()
    }
}
