//! Which panes are open, how large they are, and which one has the keys.

use eframe::egui::{Id, Ui};
use serde::{Deserialize, Serialize};

use super::TargetChoice;
use super::kinds::{KINDS, Kind, Place, TARGET};
use super::{Pane, Scene};
use crate::app::command::Command;
use crate::app::dialog::{Export, FileRequest};

/// Bounds what a settings file can ask for.
const MAX_SAVED_PANES: usize = 64;

pub(super) struct Slot {
    pub id: Id,
    pub kind: &'static Kind,
    pub pane: Box<dyn Pane>,
    /// As in [`Place`].
    pub size: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedPane {
    kind: String,
    size: f32,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    state: String,
}

pub struct Panes {
    /// In the order of [`KINDS`].
    pub(super) slots: Vec<Slot>,
    pub(super) active: Id,
    /// The dock's tab on show.
    pub(super) tab: Id,
    pub shows_dock: bool,
    /// Those drawn in the last frame.
    pub(super) visible: Vec<Id>,
    pub(super) wants_export: bool,
    pub(super) closed: Option<Id>,
    opened: u64,
}

impl Default for Panes {
    fn default() -> Self {
        Self::restored(&[])
    }
}

impl Panes {
    /// Unknown kinds are left out. Without any column, it is the first layout.
    pub fn restored(saved: &[SavedPane]) -> Self {
        let mut panes = Self {
            slots: Vec::new(),
            active: Id::NULL,
            tab: Id::NULL,
            shows_dock: true,
            visible: Vec::new(),
            wants_export: false,
            closed: None,
            opened: 0,
        };
        for saved in saved.iter().take(MAX_SAVED_PANES) {
            let Some(kind) = Kind::named(&saved.kind) else { continue };
            if kind.key == TARGET || !panes.is_open(kind) {
                let slot = panes.add(kind);
                slot.pane.restore(&saved.state);
                slot.size = saved.size.clamp(slot.size / 10.0, slot.size * 10.0);
            }
        }
        let has_column = panes.slots.iter().any(|slot| !slot.kind.is_docked());
        for kind in KINDS {
            if (kind.is_docked() || kind.at_start && !has_column) && !panes.is_open(kind) {
                panes.add(kind);
            }
        }
        panes.active = Id::NULL;
        panes
    }

    pub fn saved(&self) -> Vec<SavedPane> {
        let save = |slot: &Slot| SavedPane {
            kind: slot.kind.key.to_owned(),
            size: slot.size,
            state: slot.pane.state(),
        };
        self.slots.iter().map(save).collect()
    }

    fn add(&mut self, kind: &'static Kind) -> &mut Slot {
        self.opened += 1;
        let (Place::Column(size) | Place::Dock(size)) = kind.place;
        let slot = Slot { id: Id::unique(("pane", self.opened)), kind, pane: (kind.make)(), size };
        let index = self.slots.partition_point(|slot| slot.kind.rank() <= kind.rank());
        self.active = slot.id;
        self.slots.insert(index, slot);
        &mut self.slots[index]
    }

    pub fn add_target(&mut self, choice: TargetChoice) {
        if let Some(kind) = Kind::named(TARGET) {
            self.add(kind).pane.restore(&choice.saved());
        }
    }

    pub fn is_open(&self, kind: &Kind) -> bool {
        self.slots.iter().any(|slot| slot.kind.key == kind.key)
    }

    /// Opens or closes a column, or brings a tab to the front.
    pub fn toggle(&mut self, kind: &'static Kind) {
        match self.slots.iter().position(|slot| slot.kind.key == kind.key) {
            Some(index) if kind.is_docked() => self.activate(index),
            Some(index) => drop(self.slots.remove(index)),
            None => drop(self.add(kind)),
        }
    }

    pub(super) fn activate(&mut self, index: usize) {
        let slot = &self.slots[index];
        self.active = slot.id;
        if slot.kind.is_docked() {
            (self.tab, self.shows_dock) = (slot.id, true);
        }
    }

    /// Goes to the active pane or, failing that, to the first that can act on it.
    pub fn command(&mut self, command: Command) {
        match command {
            Command::NextPane => {
                let mut after = self.visible.iter().skip_while(|&&id| id != self.active).skip(1);
                self.active = *after.next().or(self.visible.first()).unwrap_or(&self.active);
            }
            Command::Export => self.wants_export = true,
            Command::ToggleDiff | Command::ShowMatrix => {
                let key = if command == Command::ToggleDiff { "diff" } else { "matrix" };
                Kind::named(key).into_iter().for_each(|kind| self.toggle(kind));
            }
            _ => {
                let mut order: Vec<_> = (0..self.slots.len()).collect();
                order.sort_by_key(|&index| {
                    let id = self.slots[index].id;
                    (id != self.active, !self.visible.contains(&id))
                });
                let mut order = order.into_iter();
                if let Some(taker) = order.find(|&index| self.slots[index].pane.command(command)) {
                    // Stepping through findings leaves the arrow keys with the code.
                    let (active, is_docked) = (self.active, self.slots[taker].kind.is_docked());
                    self.activate(taker);
                    if is_docked && command != Command::Find {
                        self.active = active;
                    }
                }
            }
        }
    }

    pub fn wanted_file(&mut self) -> Option<FileRequest> {
        self.slots.iter_mut().find_map(|slot| slot.pane.wanted_file())
    }

    /// Gives what the user asked to export.
    pub fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) -> Option<Export> {
        let applying = (0..self.slots.len()).filter(|&at| self.slots[at].pane.applies(scene));
        let (tabs, columns): (Vec<_>, Vec<_>) =
            applying.partition(|&index| self.slots[index].kind.is_docked());
        let tab = tabs.iter().find(|&&index| self.slots[index].id == self.tab).or(tabs.first());
        let tab = tab.copied().filter(|_| self.shows_dock);
        self.visible = columns.iter().chain(&tab).map(|&index| self.slots[index].id).collect();
        if !self.visible.contains(&self.active) {
            let listing = columns.iter().find(|&&index| self.slots[index].kind.key == "dxil");
            let first = listing.or(columns.first()).or(tab.as_ref());
            self.active = first.map_or(Id::NULL, |&index| self.slots[index].id);
        }

        let area = ui.available_rect_before_wrap();
        let height = tab.map_or(0.0, |tab| self.dock_height(scene, tab, area));
        let (above, below) = area.split_top_bottom_at_y(area.bottom() - height);
        self.row(ui, scene, &columns, above);
        if let Some(tab) = tab {
            self.dock(ui, scene, &tabs, tab, below);
        }

        let asked: Vec<_> =
            self.slots.iter_mut().filter_map(|it| it.pane.wanted_target()).collect();
        if !asked.is_empty() || self.closed.is_some() {
            ui.ctx().request_repaint();
        }
        asked.into_iter().for_each(|choice| self.add_target(choice));
        if let Some(id) = self.closed.take() {
            self.slots.retain(|slot| slot.id != id);
        }
        let wants_export = std::mem::take(&mut self.wants_export);
        let active = self.slots.iter().find(|slot| wants_export && slot.id == self.active)?;
        let contents = active.pane.contents(scene)?;
        let suggested = scene.source.export_path(contents.extension);
        Some(Export { code: contents.code, target: active.pane.target_text(), suggested })
    }
}
