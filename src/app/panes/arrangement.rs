//! Which layout is on show, which panes it has, and which one has the keys.

use eframe::egui::{Id, Ui, UiBuilder, Vec2};
use egui_tiles::{EditAction, LinearDir};

use super::frame::{Frames, Request};
use super::kinds::{DEBUG, DIFF, Kind, PaneKey, TARGET};
use super::layouts::Layout;
use super::saved::{Node, SavedPanes};
use super::slots::{Slot, Slots};
use super::tiles::PaneTree;
use super::{Scene, TargetChoice};
use crate::app::command::Command;
use crate::app::dialog::{Export, FileRequest};
use crate::app::look::placeholder;

/// A pane that is opened gets a column if that leaves each this wide on average, and else a tab.
const MIN_MEAN_WIDTH: f32 = 320.0;

struct Arranged {
    tree: PaneTree,
    /// What it was made from. `None` once the user has changed it, and it no longer follows the
    /// window's size.
    fitted: Option<Node>,
}

impl Arranged {
    fn new(layout: Layout, node: &Node) -> Self {
        Self { tree: PaneTree::new(Id::unique(layout.title()), node), fitted: None }
    }

    fn fitted(layout: Layout, room: Vec2) -> Self {
        let node = layout.fitted(room);
        Self { tree: Self::new(layout, &node).tree, fitted: Some(node) }
    }
}

pub struct Panes {
    slots: Slots,
    /// In the order of [`Layout::ALL`].
    layouts: [Arranged; 3],
    layout: Layout,
    /// Of the last frame.
    room: Vec2,
    active: Option<PaneKey>,
    /// Whether the active pane's group of tabs has all the room.
    is_maximised: bool,
    pub shows_dock: bool,
    /// Those that have given up their room.
    idle: Vec<PaneKey>,
    wants_export: bool,
}

impl Panes {
    pub fn restored(saved: &SavedPanes, shows_dock: bool) -> Self {
        let layouts = Layout::ALL.map(|layout| match saved.arranged.get(&layout) {
            Some(node) => Arranged::new(layout, node),
            None => Arranged::fitted(layout, Vec2::ZERO),
        });
        let mut slots = Slots::default();
        for (name, state) in &saved.states {
            PaneKey::named(name).into_iter().for_each(|it| slots.get_mut(it).pane.restore(state));
        }
        Self {
            slots,
            layouts,
            layout: saved.layout,
            room: Vec2::ZERO,
            active: None,
            is_maximised: false,
            shows_dock,
            idle: Vec::new(),
            wants_export: false,
        }
    }

    pub fn saved(&self) -> SavedPanes {
        let arranged = Layout::ALL.into_iter().zip(&self.layouts);
        let arranged = arranged.filter(|(_, it)| it.fitted.is_none());
        let states = self.slots.0.iter().map(|slot| (slot.key.name(), slot.pane.state()));
        SavedPanes {
            layout: self.layout,
            arranged: arranged.map(|(layout, it)| (layout, it.tree.saved())).collect(),
            states: states.filter(|(_, state)| !state.is_empty()).collect(),
        }
    }

    /// A change in it needs another frame to show.
    pub fn shown(&self) -> impl PartialEq + use<> {
        let widths = self.slots.0.iter().map(|it| (it.controls_width, it.header_height));
        let flags = (self.is_maximised, self.shows_dock);
        (self.saved(), self.tree().on_show(), widths.collect::<Vec<_>>(), flags)
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    fn tree(&self) -> &PaneTree {
        &self.layouts[self.layout as usize].tree
    }

    fn tree_mut(&mut self) -> &mut PaneTree {
        &mut self.layouts[self.layout as usize].tree
    }

    /// For a change that makes the layout the user's own.
    fn arrange(&mut self) -> &mut PaneTree {
        self.layouts[self.layout as usize].fitted = None;
        self.tree_mut()
    }

    fn switch(&mut self, layout: Layout) {
        (self.layout, self.is_maximised) = (layout, false);
        self.fit();
    }

    fn fit(&mut self) {
        let (layout, room) = (self.layout, self.room);
        let arranged = &mut self.layouts[layout as usize];
        if let Some(node) = arranged.fitted.as_ref().filter(|&it| *it != layout.fitted(room)) {
            // The tabs that the user has brought to the front stay there.
            let usual = Arranged::new(layout, node).tree.on_show();
            let mut chosen = arranged.tree.on_show();
            chosen.retain(|key| !usual.contains(key));
            *arranged = Arranged::fitted(layout, room);
            chosen.into_iter().for_each(|key| arranged.tree.bring_to_front(key));
        }
    }

    fn reset(&mut self) {
        self.layouts[self.layout as usize] = Arranged::fitted(self.layout, self.room);
        (self.is_maximised, self.shows_dock) = (false, true);
        for slot in &mut self.slots.0 {
            slot.is_wanted = false;
            if slot.key.name() == TARGET {
                slot.pane.restore("");
            }
        }
        self.drop_closed_targets();
    }

    fn drop_closed_targets(&mut self) {
        let is_open = |key| self.layouts.iter().any(|it| it.tree.has(key));
        self.slots.0.retain(|slot| slot.key == slot.key.kind.first() || is_open(slot.key));
    }

    pub fn is_open(&self, kind: &'static Kind) -> bool {
        self.tree().has(kind.first()) && !self.idle.contains(&kind.first())
    }

    pub fn close(&mut self, key: PaneKey) {
        self.arrange().remove(key);
        self.is_maximised = false;
        self.drop_closed_targets();
    }

    /// Brings a pane to the front, in this layout.
    pub fn open(&mut self, key: PaneKey) {
        if !self.tree().has(key) {
            self.add(key);
        }
        let tabs = self.tree().tabs_with(key);
        self.is_maximised &= self.active.is_some_and(|active| tabs.contains(&active));
        self.shows_dock |= key.kind.is_docked();
        self.slots.get_mut(key).is_wanted |= self.idle.contains(&key);
        self.tree_mut().bring_to_front(key);
        self.active = Some(key);
    }

    /// Brings a pane to the front, in the layout that is built around it if this one lacks it.
    pub fn show(&mut self, kind: &'static Kind) {
        if let Some(layout) = Layout::around(kind).filter(|_| !self.tree().has(kind.first())) {
            self.switch(layout);
        }
        self.open(kind.first());
    }

    /// Shows the debugger, and leaves the keys with the pane that is being edited.
    pub fn show_preview(&mut self) {
        let edited = self.active;
        Kind::named(DEBUG).into_iter().for_each(|kind| self.show(kind));
        edited.into_iter().for_each(|key| self.open(key));
    }

    fn add(&mut self, key: PaneKey) {
        let is_docked = key.kind.is_docked();
        let mut alike = self.tree().panes();
        alike.retain(|it| it.kind.is_docked() == is_docked);
        let columns = self.tree().on_show().iter().filter(|it| !it.kind.is_docked()).count();
        let neighbour = alike.iter().rfind(|it| it.kind.rank() <= key.kind.rank());
        let is_full = self.room.x < MIN_MEAN_WIDTH * (columns + 1) as f32;
        // Beside another tab's group, a column would leave both too narrow.
        let has_tabs = alike.iter().any(|&it| self.tree().tabs_with(it).len() > 1);
        let (tree, neighbour) = (self.arrange(), neighbour.or(alike.first()).copied());
        match neighbour {
            Some(it) if is_docked || is_full || has_tabs => tree.add_tab(key, it),
            Some(_) => tree.add_beside(key, neighbour, LinearDir::Horizontal),
            None if is_docked => tree.add_beside(key, None, LinearDir::Vertical),
            None => tree.add_beside(key, None, LinearDir::Horizontal),
        }
    }

    pub fn add_target(&mut self, choice: TargetChoice) {
        let is_free = |key: &PaneKey| self.layouts.iter().all(|it| !it.tree.has(*key));
        // The first belongs to the layouts as they come.
        if let Some(key) = Kind::named(TARGET).and_then(|it| it.keys().skip(1).find(is_free)) {
            self.slots.get_mut(key).pane.restore(&choice.saved());
            self.open(key);
        }
    }

    /// Whether it is about the layouts, which need no shader.
    pub fn layout_command(&mut self, command: Command) -> bool {
        let diff = Kind::named(DIFF).map(Kind::first);
        match command {
            _ if let Some(it) = Layout::ALL.into_iter().find(|it| it.command() == command) => {
                self.shows_dock |= it == Layout::Debugging;
                self.switch(it);
            }
            Command::ResetLayout => self.reset(),
            Command::Maximise => self.is_maximised ^= true,
            Command::ClosePane => self.active.into_iter().for_each(|key| self.close(key)),
            Command::ToggleDock => self.shows_dock ^= true,
            Command::ToggleDiff => match diff.filter(|it| self.tree().on_show().contains(it)) {
                Some(_) if self.layout == Layout::Comparing => self.switch(Layout::Reading),
                Some(diff) => self.close(diff),
                None => diff.into_iter().for_each(|diff| self.show(diff.kind)),
            },
            Command::ShowMatrix => Kind::named("matrix").into_iter().for_each(|it| self.show(it)),
            Command::NextPane => {
                let mut panes = self.tree().visible();
                panes.retain(|it| !it.kind.is_docked() || self.tree().on_show().contains(it));
                let mut after = panes.iter().skip_while(|&&it| Some(it) != self.active).skip(1);
                after.next().or(panes.first()).into_iter().for_each(|&key| self.open(key));
            }
            _ => return false,
        }
        true
    }

    /// Goes to the active pane or, failing that, to the first that can act on it.
    pub fn command(&mut self, command: Command) {
        if command == Command::Export {
            let active = self.active.map(|key| self.slots.get_mut(key));
            self.wants_export = active.is_some_and(|slot| !slot.pane.command(command));
            return;
        }
        let docked = super::kinds::KINDS.iter().filter(|it| it.is_docked()).map(Kind::first);
        let (on_show, open) = (self.tree().on_show(), self.tree().panes());
        let mut order = self.active.into_iter().chain(on_show).chain(open).chain(docked);
        let Some(taker) = order.find(|&key| self.slots.get_mut(key).pane.command(command)) else {
            return;
        };
        let active = self.active;
        match taker == taker.kind.first() {
            true => self.show(taker.kind),
            false => self.open(taker),
        }
        // Stepping through findings leaves the arrow keys with the code.
        if taker.kind.is_docked() && command != Command::Find && !self.is_maximised {
            self.active = active;
        }
    }

    pub fn wanted_file(&mut self) -> Option<FileRequest> {
        self.slots.0.iter_mut().find_map(|slot| slot.pane.wanted_file())
    }

    /// Hides the panes that are to take no room, and gives the keys to one that is on show.
    fn choose_visible(&mut self, scene: &Scene) {
        let panes = self.tree().panes();
        let maximised = self.active.filter(|it| self.is_maximised && panes.contains(it));
        let maximised = maximised.map(|key| self.tree().tabs_with(key));
        self.idle.clear();
        for &key in &panes {
            let is_alone = self.tree().tabs_with(key).len() == 1;
            let slot = self.slots.get_mut(key);
            slot.pane.follow_title(scene);
            let is_idle = is_alone && !slot.is_wanted && slot.pane.has_little_to_say(scene);
            let is_visible = slot.pane.applies(scene)
                && !is_idle
                && (self.shows_dock || !key.kind.is_docked())
                && maximised.as_ref().is_none_or(|tabs| tabs.contains(&key));
            self.idle.extend(is_idle.then_some(key));
            self.tree_mut().set_visible(key, is_visible);
        }
        let on_show = self.tree().on_show();
        if on_show.is_empty() && std::mem::take(&mut self.is_maximised) {
            return self.choose_visible(scene);
        }
        if self.active.is_none_or(|key| !on_show.contains(&key)) {
            let tabs = self.active.map(|key| self.tree().tabs_with(key)).unwrap_or_default();
            let in_its_place = on_show.iter().find(|key| tabs.contains(key));
            let listing = on_show.iter().find(|key| key.kind.key == "dxil");
            self.active = in_its_place.or(listing).or(on_show.first()).copied();
        }
    }

    /// Gives what the user asked to export.
    pub fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) -> Option<Export> {
        if let Some(id) = scene.selection.wanted_pane.take() {
            let key = self.tree().panes().into_iter().find(|key| key.id() == id);
            key.into_iter().for_each(|key| self.open(key));
        }
        let area = ui.available_rect_before_wrap();
        self.room = area.size();
        self.fit();
        self.choose_visible(scene);
        if self.active.is_none() {
            let ui = &mut ui.new_child(UiBuilder::new().max_rect(area));
            placeholder(ui, None, "No pane is open", "The Panes menu opens them.");
        }
        for request in self.tiles(ui, scene) {
            match request {
                Request::Activate(key) => self.active = Some(key),
                Request::Close(key) => self.close(key),
                Request::Maximise(key) => {
                    (self.active, self.is_maximised) = (Some(key), !self.is_maximised);
                }
                Request::Export(key) => (self.active, self.wants_export) = (Some(key), true),
                Request::HideDock => self.shows_dock = false,
            }
        }
        let slots = self.slots.0.iter_mut();
        let asked: Vec<_> = slots.filter_map(|it| it.pane.wanted_target()).collect();
        asked.into_iter().for_each(|choice| self.add_target(choice));

        let wants_export = std::mem::take(&mut self.wants_export);
        let active = self.slots.get(self.active.filter(|_| wants_export)?)?;
        let contents = active.pane.contents(scene)?;
        let suggested = scene.source.export_path(contents.extension);
        Some(Export { code: contents.code, forms: active.pane.forms(), suggested })
    }

    fn tiles(&mut self, ui: &mut Ui, scene: &mut Scene) -> Vec<Request> {
        let Arranged { tree, fitted } = &mut self.layouts[self.layout as usize];
        let needed = |slot: &Slot| Some(slot.pane.needed_height(scene)? + slot.header_height);
        let needed = |key| self.slots.get(key).and_then(needed).unwrap_or(f32::MAX);
        let heights = tree.fit_heights(self.room.y, &needed);
        let dragged = tree.dragged(ui.ctx());
        let mut frames = Frames::new(ui, &mut self.slots, scene, self.active, self.is_maximised);
        tree.ui(&mut frames, ui);
        if frames.edits.contains(&EditAction::TileResized) {
            tree.keep_heights(&heights);
            *fitted = None;
        }
        if let Some(dropped) = dragged.filter(|_| frames.edits.contains(&EditAction::TileDropped)) {
            tree.tidy_after_drop(dropped);
            *fitted = None;
        }
        frames.requests
    }
}
