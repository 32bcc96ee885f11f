//! Folds chains of branches that share a target into `&&` and `||`.

use super::flow::{Flow, Kind, PerVertex, Survey, VertexId};
use super::tree::Condition;

/// Longer conditions are unreadable, and the cap keeps folding linear.
const MAX_TERMS: u32 = 16;

/// Returns whether anything changed.
pub fn fold_short_circuits(flow: &mut Flow, survey: &mut Survey) -> bool {
    let mut changed = false;
    for &vertex in survey.order.iter().rev() {
        while (0..2).any(|slot| absorb(flow, &mut survey.incoming, vertex, slot).is_some()) {
            changed = true;
        }
    }
    changed
}

/// Folds the target of `first`'s link `slot` into `first`, if it can.
fn absorb(
    flow: &mut Flow,
    incoming: &mut PerVertex<u32>,
    first: VertexId,
    slot: usize,
) -> Option<()> {
    let Kind::Branch(left) = &flow[first].kind else { return None };
    let (inward, shared) = (&flow[first].links[slot], &flow[first].links[1 - slot]);
    let second = &flow[inward.target];
    let Kind::Branch(right) = &second.kind else { return None };
    if !second.expression_only || incoming[inward.target] != 1 || inward.copies.is_some() {
        return None;
    }
    let twin = second
        .links
        .iter()
        .position(|link| (link.target, link.arguments) == (shared.target, shared.arguments))?;

    let mut terms = Vec::new();
    for side in [left.clone().negated_if(slot == 1), right.clone().negated_if(twin == 0)] {
        match side {
            Condition::All(inner) => terms.extend(inner),
            other => terms.push(other),
        }
    }
    let both = Condition::All(terms);
    if both.depth() > Condition::MAX_DEPTH || both.count_terms(|_| true) > MAX_TERMS {
        return None;
    }
    incoming[shared.target] -= 1;
    flow[first].links = [second.links[1 - twin].clone(), shared.clone()].into();
    flow[first].kind = Kind::Branch(both);
    Some(())
}

impl Condition {
    pub(super) fn negated_if(self, negate: bool) -> Self {
        let negate_all =
            |terms: Vec<Self>| terms.into_iter().map(|term| term.negated_if(true)).collect();
        match self {
            unchanged if !negate => unchanged,
            Self::Branch { block, negated } => Self::Branch { block, negated: !negated },
            Self::Selector { selector, value, negated } => {
                Self::Selector { selector, value, negated: !negated }
            }
            Self::All(terms) => Self::Any(negate_all(terms)),
            Self::Any(terms) => Self::All(negate_all(terms)),
        }
    }

    pub(super) fn is_mostly_negated(&self) -> bool {
        self.count_terms(|negated| negated) > self.count_terms(|negated| !negated)
    }

    fn count_terms(&self, counts: fn(negated: bool) -> bool) -> u32 {
        match self {
            Self::Branch { negated, .. } | Self::Selector { negated, .. } => {
                counts(*negated).into()
            }
            Self::All(terms) | Self::Any(terms) => {
                terms.iter().map(|term| term.count_terms(counts)).sum()
            }
        }
    }

    fn depth(&self) -> u32 {
        match self {
            Self::Branch { .. } | Self::Selector { .. } => 1,
            Self::All(terms) | Self::Any(terms) => {
                1 + terms.iter().map(Self::depth).max().unwrap_or(0)
            }
        }
    }
}
