//! The bar along the top: files, entry point, profile, adapter and theme.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, ComboBox, Label, PopupCloseBehavior, RichText, ScrollArea, Ui};

use crate::app::command::Command;
use crate::app::look::{Icon, icon, icon_button, right_aligned};
use crate::app::model::{EXAMPLES, OpenFile, Source, Step};
use crate::document::Entry;
use crate::gpu::Adapter;
use crate::profile::{Feature, Features, Options, Profile};

pub struct Toolbar<'a> {
    pub file: Option<&'a mut OpenFile>,
    pub options: &'a mut Options,
    pub adapter: Step<&'a Adapter>,
    pub commands: &'a mut Vec<Command>,
}

impl Toolbar<'_> {
    /// Gives the example to open, if one was chosen.
    pub fn ui(mut self, ui: &mut Ui) -> Option<Source> {
        let mut example = None;
        ui.horizontal(|ui| {
            self.button(ui, Icon::Sidebar, Command::ToggleSidebar);
            if ui.button("Open…").on_hover_text(Command::Open.keys(ui.ctx())).clicked() {
                self.commands.push(Command::Open);
            }
            ui.menu_button("Examples", |ui| {
                for choice in EXAMPLES {
                    if ui.add(Button::new(choice.name).shortcut_text(choice.about)).clicked() {
                        example = Some(Source::Example(choice));
                    }
                }
            });
            ui.separator();
            self.entry_picker(ui);
            self.profile_picker(ui);
            let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            let count = self.options.allowed_features().iter().count();
            let label = match self.options.profile {
                Profile::Native => "Features: all".to_owned(),
                _ if count == 0 => "Features: none".to_owned(),
                _ => format!("Features: {count}"),
            };
            MenuButton::new(label).config(config).ui(ui, |ui| features(ui, self.options));
            right_aligned(ui, |ui| {
                self.button(ui, Icon::Keyboard, Command::Help);
                self.button(ui, Icon::Theme, Command::ToggleTheme);
                ui.separator();
                self.adapter(ui);
            });
        });
        example
    }

    fn button(&mut self, ui: &mut Ui, icon: Icon, command: Command) {
        if icon_button(ui, icon, command.label(), Some(command)).clicked() {
            self.commands.push(command);
        }
    }

    fn entry_picker(&mut self, ui: &mut Ui) {
        let Some(file) = &mut self.file else { return };
        let (Some(shader), Some(current)) = (file.shader().done(), file.entry()) else { return };
        let describe = |entry: &Entry| format!("{:.48} ({})", entry.name(), entry.stage());
        let label = ui.weak("Entry");
        let mut chosen = None;
        let picker = ComboBox::from_id_salt("entry").height(420.0).selected_text(describe(current));
        let list = |ui: &mut Ui| {
            for entry in shader.document.entries() {
                if ui.selectable_label(entry == current, describe(entry)).clicked() {
                    chosen = Some(shader.document.entry_point(entry).raw_name.clone());
                }
            }
        };
        picker.show_ui(ui, list).response.labelled_by(label.id);
        if let Some(name) = file.missing_entry() {
            icon(ui, Icon::Warning);
            ui.label(format!("no entry point `{name}`"));
        }
        if let Some(name) = chosen {
            file.choose_entry(name);
        }
        ui.add_space(4.0);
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

fn features(ui: &mut Ui, options: &mut Options) {
    ui.checkbox(&mut options.emulation, "Emulate missing number types");
    ui.checkbox(&mut options.plain, "Plain: skip the readability passes");
    ui.separator();
    if options.profile == Profile::Native {
        ui.weak("The native profile has every feature.");
        return;
    }
    ScrollArea::vertical().max_height(480.0).show(ui, |ui| {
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
