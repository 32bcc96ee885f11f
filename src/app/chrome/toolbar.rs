//! The bar along the top: files, entry point, profile, panes, adapter and theme.

use std::path::PathBuf;

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{
    self, Align, Button, ComboBox, DragValue, Label, PopupCloseBehavior, Rect, RichText,
    ScrollArea, Ui, UiBuilder,
};

use super::entry_picker::EntryPicker;
use crate::app::command::Command;
use crate::app::look::{Icon, icon_button, make_room, next_group, unless_zero, wrapping_row};
use crate::app::model::{EXAMPLES, OpenFile, Source, Step};
use crate::app::panes::kinds::KINDS;
use crate::app::panes::{Layout, Panes, TargetChoice, target_hint, target_title};
use crate::app::project::Request;
use crate::finding::Allowed;
use crate::gpu::Adapter;
use crate::profile::{Feature, Features, Limits, Options, Profile};
use crate::targets::Target;

const ROW_HEIGHT: f32 = 22.0;
/// For the three buttons at the right end.
const CORNER_WIDTH: f32 = 84.0;
const MIN_ADAPTER_WIDTH: f32 = 90.0;

pub struct Toolbar<'a> {
    pub file: Option<&'a mut OpenFile>,
    /// A folder's table has every profile, and no panes.
    pub shows_table: bool,
    pub entries: &'a mut EntryPicker,
    pub panes: &'a mut Panes,
    pub recent: &'a mut Vec<PathBuf>,
    pub pdb_paths: &'a mut Vec<PathBuf>,
    pub options: &'a mut Options,
    /// Whether the user has chosen any option since the start.
    pub has_choices: bool,
    pub request: &'a mut Option<Request>,
    pub adapter: Step<&'a Adapter>,
    pub commands: &'a mut Vec<Command>,
}

impl Toolbar<'_> {
    /// Gives the example or the recent file to open, if one was chosen.
    pub fn ui(mut self, ui: &mut Ui) -> Option<Source> {
        let area = ui.available_rect_before_wrap();
        let (mut left, corner) = area.split_left_right_at_x(area.right() - CORNER_WIDTH);
        left.set_height(ROW_HEIGHT);
        let row = &mut wrapping_row(ui, UiBuilder::new().id_salt("controls").max_rect(left));
        row.spacing_mut().interact_size.y = ROW_HEIGHT;
        let chosen = self.file_controls(row);
        if !self.shows_table {
            self.shader_controls(row);
        }
        let used = row.min_rect();
        ui.expand_to_include_rect(used);
        let start = (used.right() + 12.0).min(corner.left());
        let rest = Rect::from_x_y_ranges(start..=corner.right(), left.y_range());
        let builder = UiBuilder::new().id_salt("corner").max_rect(rest);
        let ui = &mut ui.new_child(builder.layout(egui::Layout::right_to_left(Align::Center)));
        self.button(ui, Icon::Keyboard, Command::Help);
        self.button(ui, Icon::Prompt, Command::Palette);
        self.button(ui, Icon::Theme, Command::ToggleTheme);
        if ui.available_width() > MIN_ADAPTER_WIDTH {
            ui.separator();
            self.adapter(ui);
        }
        chosen
    }

    fn file_controls(&mut self, ui: &mut Ui) -> Option<Source> {
        let mut chosen = None;
        self.button(ui, Icon::Sidebar, Command::ToggleSidebar);
        for (text, command) in [("Open…", Command::Open), ("Folder…", Command::OpenFolder)] {
            if ui.button(text).on_hover_text(command.keys(ui.ctx())).clicked() {
                self.commands.push(command);
            }
        }
        ui.add_enabled_ui(!self.recent.is_empty(), |ui| {
            ui.menu_button("Recent", |ui| chosen = recent(ui, self.recent));
        });
        ui.menu_button("Examples", |ui| {
            for choice in EXAMPLES {
                if ui.add(Button::new(choice.name).shortcut_text(choice.about)).clicked() {
                    chosen = Some(Source::Example(choice));
                }
            }
        });
        super::pdb_paths::menu(ui, self.pdb_paths, self.file.as_deref());
        chosen
    }

    fn shader_controls(&mut self, ui: &mut Ui) {
        ui.separator();
        if let Some(file) = &mut self.file {
            self.entries.ui(ui, file);
        }
        make_room(ui, 140.0);
        self.profile_picker(ui);
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let count = self.options.allowed_features().iter().count();
        let mut label = match self.options.profile {
            Profile::Native => "Features: all".to_owned(),
            _ if count == 0 => "Features: none".to_owned(),
            _ => format!("Features: {count}"),
        };
        if !self.options.emulation {
            label += ", no emulation";
        }
        if self.options.plain {
            label += ", plain";
        }
        if self.options.relaxed {
            label += ", relaxed";
        }
        MenuButton::new(label).config(config.clone()).ui(ui, |ui| {
            self.project(ui);
            ui.separator();
            self.limits(ui);
            features(ui, self.options);
        });
        let label = match self.options.allow.iter().count() {
            0 => "Allow".to_owned(),
            count => format!("Allow: {count}"),
        };
        let allow = &mut self.options.allow;
        let (button, _) =
            MenuButton::new(label).config(config).ui(ui, |ui| approximations(ui, allow));
        button.on_hover_text("Accept approximations that would be refused");
        next_group(ui, 400.0);
        self.layouts(ui);
        ui.menu_button("Panes", |ui| panes(ui, self.panes, self.commands));
        ui.menu_button("Add target", |ui| {
            for &target in Target::ALL {
                if ui.button(target_title(target)).on_hover_text(target_hint(target)).clicked() {
                    self.panes.add_target(TargetChoice { target, profile: None });
                }
            }
        });
    }

    fn layouts(&mut self, ui: &mut Ui) {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for layout in Layout::ALL {
                let (command, is_chosen) = (layout.command(), self.panes.layout() == layout);
                let hint = format!("{}   {}", command.label(), command.keys(ui.ctx()));
                if ui.selectable_label(is_chosen, layout.title()).on_hover_text(hint).clicked() {
                    self.commands.push(command);
                }
            }
        });
    }

    fn project(&mut self, ui: &mut Ui) {
        let is_file =
            self.file.as_ref().is_some_and(|it| it.source.path().and(it.layer()).is_some());
        let buttons = [
            (
                Request::Save,
                is_file,
                "Save to dxlens.toml",
                "Keep these options for the file on show",
            ),
            (
                Request::Forget,
                self.has_choices,
                "Forget my choices",
                "Go back to dxlens.toml and the flags",
            ),
        ];
        ui.horizontal(|ui| {
            for (request, is_enabled, text, hint) in buttons {
                if ui.add_enabled(is_enabled, Button::new(text)).on_hover_text(hint).clicked() {
                    *self.request = Some(request);
                    ui.close();
                }
            }
        });
    }

    fn limits(&mut self, ui: &mut Ui) {
        let presets = [
            ("default", Limits::default(), "What every WebGPU device has"),
            ("desktop", Limits::desktop(), "What Chrome offers on a typical desktop GPU"),
        ];
        ui.horizontal(|ui| {
            ui.label("Browser limits");
            let is_from_file = presets.iter().all(|(_, limits, _)| *limits != self.options.limits);
            for (name, limits, hint) in presets {
                ui.selectable_value(&mut self.options.limits, limits, name).on_hover_text(hint);
            }
            let file = ui.selectable_label(is_from_file, "from a file…");
            if file.on_hover_text("A GPUSupportedLimits as JSON").clicked() {
                *self.request = Some(Request::LimitsFile);
                ui.close();
            }
        });
    }

    fn button(&mut self, ui: &mut Ui, icon: Icon, command: Command) {
        if icon_button(ui, icon, command.label(), Some(command)).clicked() {
            self.commands.push(command);
        }
    }

    fn profile_picker(&mut self, ui: &mut Ui) {
        let label = ui.weak("Profile");
        let adapter = match self.adapter {
            Step::Done(adapter) => Some(adapter.features),
            _ => None,
        };
        let choices = [
            (Profile::Native, "wgpu, with all of its extensions", Some(Features::default())),
            (
                Profile::Browser,
                "core WebGPU and the features that you tick",
                Some(Features::default()),
            ),
            (Profile::Adapter, "wgpu, with what this machine's adapter has", adapter),
        ];
        let options = &mut *self.options;
        let picker =
            ComboBox::from_id_salt("profile").width(84.0).selected_text(options.profile.name());
        let list = |ui: &mut Ui| {
            for (profile, hint, features) in choices {
                let is_current = options.profile == profile;
                let button = Button::selectable(is_current, profile.name());
                let response = ui.add_enabled(features.is_some(), button).on_hover_text(hint);
                if let Some(features) = features.filter(|_| response.clicked() && !is_current) {
                    // Ticks made for the browser survive a look at `native`.
                    if [profile, options.profile].contains(&Profile::Adapter) {
                        options.features = features;
                    }
                    options.profile = profile;
                }
            }
        };
        picker.show_ui(ui, list).response.labelled_by(label.id);
    }

    fn adapter(&self, ui: &mut Ui) {
        let (text, hint) = match &self.adapter {
            Step::Done(adapter) => {
                (format!("{} on {}", adapter.name, adapter.backend), adapter.driver.as_str())
            }
            Step::Unavailable(reason) => ("no adapter".to_owned(), reason.as_str()),
            Step::Running | Step::Skipped => ("looking for an adapter…".to_owned(), "Starting"),
        };
        ui.add(Label::new(RichText::new(text).weak()).truncate()).on_hover_text(hint);
    }
}

fn recent(ui: &mut Ui, paths: &mut Vec<PathBuf>) -> Option<Source> {
    let mut chosen = None;
    for path in paths.iter() {
        let source = Source::Path(path.clone());
        let folder = path.parent().and_then(|it| it.file_name()).unwrap_or_default().display();
        let button =
            Button::new(format!("{:.60}", source.name())).shortcut_text(folder.to_string());
        if ui.add(button).on_hover_text(source.detail()).clicked() {
            chosen = Some(source);
        }
    }
    ui.separator();
    if ui.button("Clear this list").clicked() {
        paths.clear();
    }
    chosen
}

fn panes(ui: &mut Ui, panes: &mut Panes, commands: &mut Vec<Command>) {
    for kind in KINDS {
        let mut is_open = panes.is_open(kind);
        if ui.checkbox(&mut is_open, kind.title).on_hover_text(kind.hint).clicked() {
            if is_open { panes.open(kind.first()) } else { panes.close(kind.first()) }
        }
    }
    ui.separator();
    for command in [Command::ToggleDock, Command::Maximise, Command::ResetLayout] {
        let button = Button::new(command.label()).shortcut_text(command.keys(ui.ctx()));
        if ui.add(button).accessible_name(command.label()).clicked() {
            commands.push(command);
        }
    }
}

fn approximations(ui: &mut Ui, allowed: &mut Allowed) {
    ui.weak("Results may then differ from Direct3D's.");
    let mut codes: Vec<_> = Allowed::all().iter().collect();
    codes.sort_by_key(|code| code.name());
    for code in codes {
        let mut is_allowed = allowed.contains(code);
        ui.checkbox(&mut is_allowed, code.name()).on_hover_text(code.meaning());
        allowed.set(code, is_allowed);
    }
}

fn array_length(ui: &mut Ui, length: &mut Option<u32>) {
    ui.horizontal(|ui| {
        let (label, mut number) = (ui.label("Length of unbounded arrays"), length.unwrap_or(0));
        let spell = |it, _| unless_zero(it, "unknown");
        let field = DragValue::new(&mut number).custom_formatter(spell).update_while_editing(false);
        let hint = "No index into a descriptor heap or an unbounded array reaches it. 0 is unknown";
        if ui.add(field).labelled_by(label.id).on_hover_text(hint).changed() {
            *length = (number > 0).then_some(number);
        }
    });
}

fn features(ui: &mut Ui, options: &mut Options) {
    ui.checkbox(&mut options.emulation, "Emulate missing number types");
    ui.checkbox(&mut options.plain, "Plain: skip the readability passes");
    ui.checkbox(&mut options.relaxed, "Relaxed: no guards for NaN, halves as floats");
    ui.checkbox(&mut options.zero_draw_start, "Draws start at vertex 0 and instance 0");
    ui.checkbox(&mut options.dual_source, "Two targets are a dual-source blend");
    array_length(ui, &mut options.array_length);
    ui.separator();
    if options.profile == Profile::Native {
        ui.weak("The native profile has every feature.");
        return;
    }
    ui.horizontal(|ui| {
        if ui.button("All").clicked() {
            let is_browser = options.profile == Profile::Browser;
            options.features = if is_browser { Features::webgpu() } else { Features::all() };
        }
        if ui.button("None").clicked() {
            options.features = Features::default();
        }
    });
    ScrollArea::vertical()
        .max_height((ui.ctx().content_rect().height() - 330.0).clamp(100.0, 480.0))
        .show(ui, |ui| {
            let is_offered =
                |feature: &Feature| options.profile != Profile::Browser || feature.is_in_webgpu();
            let offered: Vec<_> = Feature::ALL.iter().copied().filter(is_offered).collect();
            for feature in offered {
                let mut is_on = options.features.contains(feature);
                ui.checkbox(&mut is_on, feature.name());
                options.features.set(feature, is_on);
            }
        });
}
