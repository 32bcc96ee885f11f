//! The shader on show against another profile, an earlier build, other arguments or another file.

use std::sync::Arc;

use eframe::egui::{Button, Frame, Label, Margin, RichText, Ui};

use super::lines::LineView;
use super::pickers::{profile_picker, small_picker};
use super::variant::Variant;
use super::{Contents, Pane, Scene};
use crate::app::command::Command;
use crate::app::job::Job;
use crate::app::look::{Icon, Palette, icon, placeholder};
use crate::app::model::{Comparison, Peer, Preset, Source, Step, Subject};
use crate::cost::CAVEAT;
use crate::diff::Side;
use crate::profile::Profile;
use crate::targets::Target;

/// What the shader on show is compared with.
#[derive(Clone, PartialEq)]
enum Against {
    Itself,
    /// What was on show before the last compilation, or the last change on disk.
    Previous,
    /// The file's own shader, while its HLSL is edited.
    Unedited,
    Arguments,
    File(Source),
}

impl Against {
    fn name(&self) -> String {
        match self {
            Self::Itself => "the same shader".to_owned(),
            Self::Previous => "the previous compile".to_owned(),
            Self::Unedited => "the unedited shader".to_owned(),
            Self::Arguments => "other arguments".to_owned(),
            Self::File(source) => source.name(),
        }
    }

    /// The side of the shader on show.
    fn shown_side(&self) -> Side {
        if matches!(self, Self::Previous | Self::Unedited) { Side::New } else { Side::Old }
    }

    /// Why it cannot be chosen now.
    fn obstacle(&self, scene: &Scene) -> Option<&'static str> {
        let (is_possible, obstacle) = match self {
            Self::Itself => return None,
            Self::Previous => (
                own(scene).is_some_and(|it| it.previous.is_some()),
                "The shader has not changed since it was opened",
            ),
            Self::Unedited => (
                scene.original.is_some_and(|it| !Arc::ptr_eq(it, scene.shader)),
                "The HLSL is not being edited",
            ),
            Self::Arguments => (
                !scene.shader.document.debug_info().lines.files.is_empty(),
                "It needs HLSL: a source file, or a shader compiled with -Zi",
            ),
            Self::File(source) => {
                (source != scene.source && peer(scene, source).is_some(), "It is not open")
            }
        };
        (!is_possible).then_some(obstacle)
    }
}

fn peer<'a>(scene: &Scene<'a>, source: &Source) -> Option<&'a Peer> {
    scene.peers.iter().find(|peer| peer.source == *source)
}

fn own<'a>(scene: &Scene<'a>) -> Option<&'a Peer> {
    peer(scene, scene.source)
}

#[derive(Clone, PartialEq)]
struct Sides {
    subjects: [Subject; 2],
    shown: Side,
    names: [String; 2],
    target: Option<Target>,
}

pub struct DiffPane {
    /// `None` compares the DXIL.
    target: Option<Target>,
    /// Of the shader on show, and of the other.
    profiles: [Option<Preset>; 2],
    /// Until then, the second profile differs from the first only if the shader does not.
    is_second_picked: bool,
    /// Until the user chooses, the previous compile if there is one.
    chosen: Option<Against>,
    variant: Variant,
    comparison: Job<Sides, Comparison>,
    lines: LineView,
}

impl Default for DiffPane {
    fn default() -> Self {
        Self {
            target: Some(Target::Wgsl),
            profiles: [None, Some(Preset::BrowserCore)],
            is_second_picked: false,
            chosen: None,
            variant: Variant::default(),
            comparison: Job::default(),
            lines: LineView::default(),
        }
    }
}

fn title_of(target: Option<Target>) -> &'static str {
    target.map_or("DXIL", super::target_title)
}

impl DiffPane {
    fn against(&self, scene: &Scene) -> Against {
        let wanted = self.chosen.clone().unwrap_or(Against::Previous);
        if wanted.obstacle(scene).is_none() { wanted } else { Against::Itself }
    }

    fn comparison(&self) -> Option<&Arc<Comparison>> {
        self.comparison.current()?.ok()
    }

    /// The error says why there is nothing to compare.
    fn update(&mut self, scene: &Scene) -> Result<(), String> {
        const LACK: &str = "Each side needs an entry point, and the adapter profile an adapter.";
        self.comparison.hold();
        let against = self.against(scene);
        if !self.is_second_picked {
            self.profiles[1] = match scene.options.profile {
                _ if against != Against::Itself => self.profiles[0],
                Profile::Native => Some(Preset::BrowserCore),
                _ => Some(Preset::Native),
            };
        }
        let [first, second] = self.profiles.map(|profile| scene.subject(profile).ok_or(LACK));
        let (mut subjects, name) = ([first?, second?], scene.source.name());
        let (rebuilt, other_name) = match &against {
            Against::Itself => (None, name.clone()),
            Against::Previous => {
                (own(scene).and_then(|it| it.previous.clone()), format!("{name}, previous compile"))
            }
            Against::Unedited => (scene.original.cloned(), format!("{name}, unedited")),
            Against::Arguments => match self.variant.update(scene, own(scene).ok_or(LACK)?) {
                Step::Done(shader) => {
                    (Some(shader), format!("{name} {}", self.variant.arguments()))
                }
                Step::Unavailable(cause) => return Err(format!("It does not compile: {cause}")),
                Step::Running | Step::Skipped => return Ok(()),
            },
            Against::File(source) => {
                let peer = peer(scene, source).ok_or(LACK)?;
                let options = peer.overrides.clone().applied_to(&subjects[1].options);
                subjects[0].partner = None;
                subjects[1] = Subject::new(&peer.shader, &peer.entry, options, None);
                (None, source.name())
            }
        };
        if let Some(shader) = rebuilt {
            let (document, shown) = (&shader.document, &subjects[0]);
            let entry =
                document.entry(shown.entry.name()).or(document.entries().first()).ok_or(LACK)?;
            let partner = scene.partner.filter(|_| entry.stage() == shown.entry.stage());
            subjects[1] = Subject::new(&shader, entry, subjects[1].options.clone(), partner);
        }
        let mut names =
            [(name, self.profiles[0]), (other_name, self.profiles[1])].map(|(name, it)| {
                let profile = it.map_or(scene.options.profile.name(), Preset::name);
                if self.target.is_some() { format!("{name} ({profile})") } else { name }
            });
        let shown = against.shown_side();
        if shown == Side::New {
            subjects.reverse();
            names.reverse();
        }
        let sides = Sides { subjects, shown, names, target: self.target };
        self.comparison.want(scene.workers, &sides, |it| {
            Comparison::new(it.subjects, it.shown, &it.names, it.target)
        });
        Ok(())
    }

    fn side(&mut self, ui: &mut Ui, scene: &Scene, side: Side) {
        let (palette, against) = (Palette::of(ui), self.against(scene));
        let (sign, color) = [("-", palette.error), ("+", palette.good)][side as usize];
        ui.label(RichText::new(sign).monospace().color(color));
        let is_shown = side == against.shown_side();
        if is_shown {
            ui.label(RichText::new(format!("{:.32}", scene.source.name())).small());
        } else {
            self.against_picker(ui, scene, &against);
        }
        if self.target.is_some() {
            let (name, second) =
                (["First profile", "Second profile"][side as usize], self.profiles[1]);
            profile_picker(ui, name, &mut self.profiles[usize::from(!is_shown)], scene);
            self.is_second_picked |= self.profiles[1] != second;
        }
        if let Some(problem) = self.comparison().and_then(|it| it.problems[side as usize].as_ref())
        {
            icon(ui, Icon::Error);
            ui.add(Label::new(RichText::new(problem).small()).truncate());
        }
    }

    fn against_picker(&mut self, ui: &mut Ui, scene: &Scene, now: &Against) {
        let builds = [Against::Itself, Against::Previous, Against::Unedited, Against::Arguments];
        let others = scene.peers.iter().filter(|peer| peer.source != *scene.source);
        let all = builds.into_iter().chain(others.map(|peer| Against::File(peer.source.clone())));
        let text = RichText::new(format!("{:.32}", now.name())).small();
        small_picker(ui, "Shader to compare with", text, |ui| {
            for choice in all {
                let (button, obstacle) =
                    (Button::selectable(choice == *now, choice.name()), choice.obstacle(scene));
                let button = ui.add_enabled(obstacle.is_none(), button);
                if button.on_disabled_hover_text(obstacle.unwrap_or_default()).clicked() {
                    self.is_second_picked &=
                        (*now == Against::Itself) == (choice == Against::Itself);
                    self.chosen = Some(choice);
                }
            }
        });
    }

    fn controls(&mut self, ui: &mut Ui, scene: &Scene) {
        for side in [Side::Old, Side::New] {
            ui.horizontal(|ui| self.side(ui, scene, side));
        }
        if self.against(scene) == Against::Arguments {
            self.variant.field(ui);
        }
        if let Some(comparison) = self.comparison().filter(|it| !it.costs.is_empty()) {
            // A line breaks only between figures.
            let costs = comparison.costs.iter().map(|it| it.replace(' ', "\u{a0}"));
            let text = format!("DXIL cost: {}", costs.collect::<Vec<_>>().join(", "));
            ui.add(Label::new(RichText::new(text).small()).wrap()).on_hover_text(CAVEAT);
        }
    }
}

impl Pane for DiffPane {
    fn title(&self) -> &'static str {
        "Diff"
    }

    fn header(&mut self, ui: &mut Ui, scene: &Scene) {
        let text = RichText::new(title_of(self.target)).small();
        small_picker(ui, "Language to compare", text, |ui| {
            for target in [None].into_iter().chain(Target::ALL.iter().copied().map(Some)) {
                ui.selectable_value(&mut self.target, target, title_of(target));
            }
        });
        if self.update(scene).is_ok()
            && let Some(comparison) = self.comparison().filter(|it| !it.headings.is_empty())
        {
            let text = format!("{} removed, {} added", comparison.removed, comparison.added);
            ui.label(RichText::new(text).small().weak());
        }
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let frame = Frame::new().fill(Palette::of(ui).panel).inner_margin(Margin::symmetric(8, 5));
        frame.show(ui, |ui| {
            ui.set_width(ui.available_width());
            self.controls(ui, scene);
        });
        if let Err(reason) = self.update(scene) {
            return placeholder(ui, None, "Nothing to compare", &reason);
        }
        match self.comparison.current() {
            None => placeholder(ui, None, "Comparing…", ""),
            Some(Err(crash)) => placeholder(ui, Some(Icon::Error), "No diff", &crash.to_string()),
            Some(Ok(it)) if it.headings.is_empty() && it.problems.iter().all(Option::is_some) => {
                placeholder(ui, None, "No difference", "Neither side is complete.");
            }
            Some(Ok(it)) if it.headings.is_empty() => {
                let language = title_of(self.target);
                let detail = format!("Both sides have the same {language}, but for local names.");
                placeholder(ui, None, "No difference", &detail);
            }
            Some(Ok(it)) => self.lines.ui(ui, scene, &it.text, &it.headings, None),
        }
    }

    fn command(&mut self, command: Command) -> bool {
        self.lines.view.command(command)
    }

    fn contents(&self, _: &Scene) -> Option<Contents> {
        let comparison = self.comparison().filter(|it| !it.headings.is_empty())?;
        Some(Contents { code: Arc::clone(&comparison.text.code), extension: "diff" })
    }

    fn state(&self) -> String {
        serde_json::to_string(&(self.target, self.profiles, self.is_second_picked))
            .unwrap_or_default()
    }

    fn restore(&mut self, state: &str) {
        if let Ok(state) = serde_json::from_str(state) {
            (self.target, self.profiles, self.is_second_picked) = state;
        }
    }
}
