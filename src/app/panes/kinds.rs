//! Every kind of pane. A row here gives it a place in the window, the menu and the saved layout.

use eframe::egui::Id;

use super::Pane;
use super::cost::CostPane;
use super::diff::DiffPane;
use super::dxil::DxilPane;
use super::findings::FindingsPane;
use super::flow::FlowPane;
use super::hlsl::HlslPane;
use super::matrix::MatrixPane;
use super::passes::PassesPane;
use super::target::TargetPane;
use crate::app::debug::Debugger;

#[derive(Clone, Copy)]
pub enum Place {
    /// In the middle, with its width in proportion to the others'.
    Column(f32),
    /// A tab along the bottom, with its height in points.
    Dock(f32),
}

impl Place {
    pub fn size(self) -> f32 {
        let (Self::Column(size) | Self::Dock(size)) = self;
        size
    }
}

pub struct Kind {
    /// Its name in the settings file.
    pub key: &'static str,
    pub title: &'static str,
    pub hint: &'static str,
    pub place: Place,
    /// Whether the layouts have this column at first. They have all tabs of the dock.
    pub at_start: bool,
    pub make: fn() -> Box<dyn Pane>,
}

/// The one kind that can be open several times.
pub const TARGET: &str = "target";
const MAX_TARGETS: u8 = 64;
pub const DIFF: &str = "diff";
pub const DEBUG: &str = "debug";

/// From left to right.
pub static KINDS: &[Kind] = &[
    Kind {
        key: "hlsl",
        title: "Source or decompiled HLSL",
        hint: "The original files, or HLSL made from the DXIL. Either can be edited",
        place: Place::Column(0.36),
        at_start: true,
        make: make::<HlslPane>,
    },
    Kind {
        key: "dxil",
        title: "DXIL",
        hint: "The listing, block by block",
        place: Place::Column(0.29),
        at_start: true,
        make: make::<DxilPane>,
    },
    Kind {
        key: "flow",
        title: "Control flow",
        hint: "The blocks as a graph or a tree",
        place: Place::Column(0.22),
        at_start: true,
        make: make::<FlowPane>,
    },
    Kind {
        key: TARGET,
        title: "Target",
        hint: "The translation in one language, under one profile",
        place: Place::Column(0.43),
        at_start: true,
        make: make::<TargetPane>,
    },
    Kind {
        key: DIFF,
        title: "Diff",
        hint: "What differs between two builds, two profiles or two shaders",
        place: Place::Column(0.43),
        at_start: false,
        make: make::<DiffPane>,
    },
    Kind {
        key: "findings",
        title: "Findings",
        hint: "What was refused, approximated or assumed",
        place: Place::Dock(190.0),
        at_start: true,
        make: make::<FindingsPane>,
    },
    Kind {
        key: "matrix",
        title: "Matrix",
        hint: "Findings against all profiles and targets",
        place: Place::Dock(300.0),
        at_start: true,
        make: make::<MatrixPane>,
    },
    Kind {
        key: DEBUG,
        title: "Debug",
        hint: "Run the shader on inputs that you can edit, and step through it",
        place: Place::Dock(400.0),
        at_start: true,
        make: make::<Debugger>,
    },
    Kind {
        key: "cost",
        title: "Cost",
        hint: "Instructions by kind, live registers and divergence, also as heat",
        place: Place::Dock(270.0),
        at_start: true,
        make: make::<CostPane>,
    },
    Kind {
        key: "passes",
        title: "Passes",
        hint: "What each pass does to the IR",
        place: Place::Dock(340.0),
        at_start: true,
        make: make::<PassesPane>,
    },
];

fn make<P: Pane + Default + 'static>() -> Box<dyn Pane> {
    Box::<P>::default()
}

impl Kind {
    pub fn named(key: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.key == key)
    }

    pub fn is_docked(&self) -> bool {
        matches!(self.place, Place::Dock(_))
    }

    pub fn first(&'static self) -> PaneKey {
        PaneKey { kind: self, number: 1 }
    }

    /// Of all the panes that it can have.
    pub(super) fn keys(&'static self) -> impl Iterator<Item = PaneKey> {
        let count = if self.key == TARGET { MAX_TARGETS } else { 1 };
        (1..=count).map(move |number| PaneKey { kind: self, number })
    }

    pub(super) fn rank(&self) -> usize {
        KINDS.iter().take_while(|kind| kind.key != self.key).count()
    }
}

/// One pane, which is the same in every layout.
#[derive(Clone, Copy)]
pub struct PaneKey {
    pub kind: &'static Kind,
    /// Among those of its kind, from 1.
    number: u8,
}

impl PartialEq for PaneKey {
    fn eq(&self, other: &Self) -> bool {
        (self.kind.key, self.number) == (other.kind.key, other.number)
    }
}

impl PaneKey {
    /// As the settings file has it: `target`, `target 2`.
    pub(super) fn name(self) -> String {
        match self.number {
            1 => self.kind.key.to_owned(),
            number => format!("{} {number}", self.kind.key),
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Kind::named(name.split(' ').next()?)?.keys().find(|key| key.name() == name)
    }

    pub(super) fn id(self) -> Id {
        Id::unique(("pane", self.kind.key, self.number))
    }
}
