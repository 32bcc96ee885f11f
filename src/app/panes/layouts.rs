//! The layouts for reading, debugging and comparing, each made to suit the room that it has.

use eframe::egui::Vec2;
use serde::{Deserialize, Serialize};

use super::kinds::{DEBUG, DIFF, KINDS, Kind, TARGET};
use super::saved::Node;
use crate::app::command::Command;

/// Sixty columns of code, a gutter with five digits, and a scroll bar.
const CODE_WIDTH: f32 = 530.0;
const GRAPH_WIDTH: f32 = 240.0;
/// From here on, every pane has a column of its own.
pub const WIDE: f32 = 1600.0;
/// From here on, twenty lines of code fit above the debugger.
const TALL: f32 = 830.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    #[default]
    Reading,
    Debugging,
    Comparing,
}

impl Layout {
    pub const ALL: [Self; 3] = [Self::Reading, Self::Debugging, Self::Comparing];

    pub fn title(self) -> &'static str {
        match self {
            Self::Reading => "Reading",
            Self::Debugging => "Debugging",
            Self::Comparing => "Comparing",
        }
    }

    pub fn command(self) -> Command {
        match self {
            Self::Reading => Command::LayOutForReading,
            Self::Debugging => Command::LayOutForDebugging,
            Self::Comparing => Command::LayOutForComparing,
        }
    }

    /// The layout that is built around a pane, which the others leave out.
    pub(super) fn around(kind: &Kind) -> Option<Self> {
        match kind.key {
            DEBUG => Some(Self::Debugging),
            DIFF => Some(Self::Comparing),
            _ => None,
        }
    }

    pub(super) fn fitted(self, room: Vec2) -> Node {
        let code = || KINDS.iter().filter(|kind| kind.at_start && !kind.is_docked());
        let docked = || KINDS.iter().filter(|it| it.is_docked() && Self::around(it).is_none());
        let columns = || Node::Row(code().map(|it| (it.place.size(), tabs([it]))).collect());
        let over = |top, bottom| Node::Column(vec![(1.0, top), (1.0, bottom)]);
        // The named ones come first, and all that no group names come last.
        let last = |first: &[&'static str], elsewhere: &[&str]| {
            let is_named = |it: &Kind| first.contains(&it.key) || elsewhere.contains(&it.key);
            tabs(named(first).chain(code().filter(|it| !is_named(it))))
        };
        let beside = |share: f32, code, other| {
            let share = share.max(CODE_WIDTH / room.x.max(1.0)).min(0.6);
            Node::Row(vec![(share, code), (1.0 - share, other)])
        };
        let (debugger, diff) = (tabs(named(&[DEBUG]).chain(docked())), tabs(named(&[DIFF])));
        let has_two_columns = room.x >= 2.0 * CODE_WIDTH;
        let sources = ["dxil", "hlsl"];
        let top = match self {
            Self::Reading if room.x >= WIDE => columns(),
            Self::Reading if room.x >= 2.0 * CODE_WIDTH + GRAPH_WIDTH => {
                let graph = GRAPH_WIDTH / (2.0 * CODE_WIDTH + GRAPH_WIDTH);
                Node::Row(vec![
                    ((1.0 - graph) / 2.0, tabs(named(&sources))),
                    (graph, tabs(named(&["flow"]))),
                    ((1.0 - graph) / 2.0, last(&[TARGET], &["dxil", "hlsl", "flow"])),
                ])
            }
            Self::Reading if has_two_columns => {
                beside(0.5, tabs(named(&sources)), last(&[TARGET], &sources))
            }
            Self::Reading => last(&["dxil"], &[]),
            Self::Debugging if room.x >= WIDE && room.y >= TALL => {
                return over(columns(), debugger);
            }
            // A low window has no height to share, so the debugger stands beside the code.
            Self::Debugging => return beside(0.45, last(&["hlsl"], &[]), debugger),
            Self::Comparing if has_two_columns => beside(0.36, last(&["dxil"], &[]), diff),
            Self::Comparing => last(&[DIFF], &[]),
        };
        over(top, tabs(docked()))
    }
}

fn named(keys: &[&str]) -> impl Iterator<Item = &'static Kind> {
    keys.iter().filter_map(|key| Kind::named(key))
}

fn tabs(kinds: impl IntoIterator<Item = &'static Kind>) -> Node {
    Node::tabs(kinds.into_iter().map(|kind| Node::pane(kind.first())))
}
