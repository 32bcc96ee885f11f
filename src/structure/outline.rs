//! The natural outline of the acyclic graph, measured bottom-up.
//!
//! A vertex with one incoming link is written in place. Any other is a label: it follows the
//! statement of its immediate dominator, with that dominator's other labels in reverse postorder.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::flow::{Flow, Kind, PerVertex, Route, Survey, VertexId};

/// Labels sort from the last written to the first, among those that one place can fall to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lateness {
    owner: u32,
    position: Reverse<u32>,
    label: VertexId,
}

/// Describes a vertex together with all that is written in it, and its labels.
#[derive(Default)]
pub struct Outline {
    pub labels: SmallVec<[VertexId; 2]>,
    /// The last two labels beyond it that it falls to. That is enough to tell none, one and many,
    /// because labels are met, and so drop out, first to last.
    pending: [Option<Lateness>; 2],
    /// How deep it nests.
    pub height: u32,
    /// It is one level deeper than the vertex that it is written in or after.
    pub is_nested: bool,
    /// It breaks out of the loop around it.
    pub breaks: bool,
    /// It has a block that is not movable.
    converges: bool,
}

impl Outline {
    pub fn only_target(&self) -> Option<VertexId> {
        match self.pending {
            [Some(only), None] => Some(only.label),
            _ => None,
        }
    }

    /// In a switch, a break too must fall to the switch's end.
    fn falls(&self, in_switch: bool) -> bool {
        self.pending[0].is_some() || (in_switch && self.breaks)
    }

    fn add_pending(&mut self, new: Lateness) {
        self.pending = match self.pending {
            [Some(first), _] if first == new => return,
            [Some(first), second] if first < new => {
                [Some(first), Some(second.map_or(new, |second| second.min(new)))]
            }
            [first, _] => [Some(new), first],
        };
    }

    fn drop_pending(&mut self, label: VertexId) {
        match self.pending {
            [Some(first), second] if first.label == label => self.pending = [second, None],
            [first, Some(second)] if second.label == label => self.pending = [first, None],
            _ => {}
        }
    }

    fn include(&mut self, part: &Self) {
        part.pending.iter().flatten().for_each(|&pending| self.add_pending(pending));
        self.height = self.height.max(part.height + u32::from(part.is_nested));
        self.breaks |= part.breaks;
        self.converges |= part.converges;
    }
}

/// Also routes the inline links, and marks where `continue` may be used.
pub fn outline(flow: &mut Flow, survey: &Survey) -> PerVertex<Outline> {
    let mut outlines = flow.default_table::<Outline>();
    let mut owners = flow.table(None);
    // Whether a `break` among a vertex's labels, or in one of its arms, would only leave a switch.
    let (mut labels_in_switch, mut arms_in_switch) = (flow.table(false), flow.table(false));
    for &vertex in &survey.order {
        owners[vertex] = match flow[vertex].kind {
            Kind::End { body } => Some(body),
            _ if survey.incoming[vertex] < 2 => None,
            _ => body_of_latch(flow, survey, vertex).or_else(|| survey.immediate_dominator(vertex)),
        };
        if let Some(owner) = owners[vertex] {
            outlines[owner].labels.push(vertex);
            labels_in_switch[vertex] = labels_in_switch[owner];
        } else if let Some(parent) = survey.immediate_dominator(vertex) {
            labels_in_switch[vertex] =
                arms_in_switch[parent] && !matches!(flow[vertex].kind, Kind::Body { .. });
        }
        arms_in_switch[vertex] =
            labels_in_switch[vertex] || matches!(flow[vertex].kind, Kind::Switch(..));
    }

    for &vertex in survey.order.iter().rev() {
        let mut outline = std::mem::take(&mut outlines[vertex]);
        outline.converges = !flow[vertex].movable;
        let mut arms: SmallVec<[(bool, u32); 2]> = SmallVec::new();
        for link in &mut flow[vertex].links {
            let label = link.target;
            arms.push(if link.route == Route::Break {
                outline.breaks = true;
                (arms_in_switch[vertex], 0)
            } else if let Some(owner) = owners[label] {
                let position = Reverse(survey.position[label]);
                outline.add_pending(Lateness { owner: survey.position[owner], position, label });
                (true, 0)
            } else {
                link.route = Route::Inline;
                (outlines[label].falls(arms_in_switch[vertex]), outlines[label].height)
            });
        }
        for (slot, link) in flow[vertex].links.iter().enumerate() {
            let is_nested = nests_arm(&flow[vertex].kind, &arms, slot);
            outline.height = outline.height.max(is_nested.into());
            if link.route == Route::Inline {
                outlines[link.target].is_nested = is_nested;
                outline.include(&outlines[link.target]);
            }
        }
        for at in 0..outline.labels.len() {
            let label = outline.labels[at];
            outline.drop_pending(label);
            outlines[label].is_nested = outline.falls(labels_in_switch[vertex]);
            outline.include(&outlines[label]);
        }
        if let Kind::Body { .. } = flow[vertex].kind {
            outline.breaks = false;
            // For WGSL, one divergent `continue` makes the whole loop non-uniform.
            if let (Some(&latch_or_end), false) = (outline.labels.first(), outline.converges) {
                flow[latch_or_end].continues_at = Some(latch_or_end);
            }
        }
        outlines[vertex] = outline;
    }
    outlines
}

/// `arms` tells whether each arm falls out of its end, and its height.
fn nests_arm(kind: &Kind, arms: &[(bool, u32)], slot: usize) -> bool {
    match (kind, arms) {
        (Kind::Branch(_), [(true, _), (true, _)]) | (Kind::Switch(..), _) => true,
        (Kind::Branch(_), [then, otherwise]) => slot == usize::from(otherwise < then),
        (Kind::Loop(_), _) => slot == 0,
        _ => false,
    }
}

/// If the vertex holds its loop's only back edge and could be a `continuing` block, that loop's body.
fn body_of_latch(flow: &Flow, survey: &Survey, vertex: VertexId) -> Option<VertexId> {
    let latch = &flow[vertex];
    let mut onward = latch.successors();
    let (end, None) = (onward.next()?, onward.next()) else { return None };
    let Kind::End { body } = flow[end].kind else { return None };
    let is_plain = matches!(latch.kind, Kind::Jump | Kind::Branch(_))
        && latch.block.is_some()
        && latch.links.iter().all(|link| link.selects.is_empty());
    (is_plain && survey.incoming[end] == 1).then_some(body)
}
