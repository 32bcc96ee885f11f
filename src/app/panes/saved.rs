//! The arrangement of the panes, as the settings file has it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::kinds::{KINDS, Kind, PaneKey, Place};
use super::layouts::Layout;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedPanes {
    pub(super) layout: Layout,
    /// Only those that the user has changed. The others follow the window's size.
    pub(super) arranged: BTreeMap<Layout, Node>,
    /// The choices made in each pane, by its name.
    pub(super) states: BTreeMap<String, String>,
}

/// A tree of panes. The numbers of a row or a column are its children's shares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Node {
    Pane {
        name: String,
        /// In points, for a pane that keeps its height when the window grows.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        height: Option<f32>,
    },
    Tabs {
        front: usize,
        tabs: Vec<Node>,
    },
    Row(Vec<(f32, Node)>),
    Column(Vec<(f32, Node)>),
}

impl Node {
    pub(super) fn pane(key: PaneKey) -> Self {
        Self::Pane { name: key.name(), height: None }
    }

    pub(super) fn tabs(tabs: impl IntoIterator<Item = Self>) -> Self {
        Self::Tabs { front: 0, tabs: tabs.into_iter().collect() }
    }
}

/// A pane in version 1 of the settings, which had a row of columns over a row of tabs.
#[derive(Deserialize)]
pub struct PaneV1 {
    kind: String,
    /// A column's share, or a tab's height.
    size: f32,
    #[serde(default)]
    state: String,
}

impl SavedPanes {
    pub fn from_version_1(panes: Vec<PaneV1>) -> Self {
        let mut saved = Self::default();
        let mut sizes: Vec<(PaneKey, f32)> = Vec::new();
        for PaneV1 { kind, size, state } in panes {
            let is_free = |key: &PaneKey| sizes.iter().all(|(taken, _)| taken != key);
            let Some(key) = Kind::named(&kind).and_then(|kind| kind.keys().find(is_free)) else {
                continue;
            };
            let usual = key.kind.place.size();
            sizes.push((key, size.clamp(usual / 10.0, usual * 10.0)));
            saved.states.extend((!state.is_empty()).then(|| (key.name(), state)));
        }
        let has_column = sizes.iter().any(|(key, _)| !key.kind.is_docked());
        for kind in KINDS.iter().filter(|it| it.is_docked() || it.at_start && !has_column) {
            if sizes.iter().all(|(key, _)| *key != kind.first()) {
                sizes.push((kind.first(), kind.place.size()));
            }
        }
        // Version 1 saved its first layout too, which is no choice of the user's.
        let is_usual = |&(key, size): &(PaneKey, f32)| {
            key == key.kind.first() && key.kind.at_start && size == key.kind.place.size()
        };
        let is_open = |name| sizes.iter().any(|(key, _)| key.kind.key == name);
        if sizes.iter().all(is_usual) && ["hlsl", "dxil", "flow", "target"].into_iter().all(is_open)
        {
            return saved;
        }
        let (mut columns, mut tabs) = (Vec::new(), Vec::new());
        for (key, size) in sizes {
            match key.kind.place {
                Place::Column(_) => columns.push((size, Node::tabs([Node::pane(key)]))),
                Place::Dock(_) => tabs.push(Node::Pane { name: key.name(), height: Some(size) }),
            }
        }
        let whole = Node::Column(vec![(1.0, Node::Row(columns)), (1.0, Node::tabs(tabs))]);
        saved.arranged.insert(Layout::Reading, whole);
        saved
    }
}
