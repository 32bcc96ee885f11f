//! The loops and branches of a function, as nested runs of blocks that can each be folded.

use std::collections::{BTreeSet, BinaryHeap};
use std::ops::{Index, Range};

use super::outline::{Part as RowPart, Row};

/// A function of no more blocks opens whole.
const SMALL: usize = 40;
/// A larger one is unfolded for as long as it has no more nodes than this.
const OPENING_NODES: usize = 22;
/// In a large function, a longer run of statements is cut into regions of its own.
const MAX_PARTS: usize = 12;
const MIN_RUN: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RegionId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Loop,
    If,
    Switch,
    /// Some statements of a long body.
    Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Block(usize),
    Region(RegionId),
}

pub struct Region {
    pub construct: Construct,
    pub parent: Option<RegionId>,
    /// Of [`Regions::order`]. An `if` or a `switch` starts with the block that branches.
    span: Range<usize>,
    parts: Vec<Part>,
}

/// The regions that are folded.
pub type Folds = BTreeSet<RegionId>;

pub struct Regions {
    /// The blocks as the tree has them, and then those that are never reached.
    order: Vec<usize>,
    list: Vec<Region>,
    outermost: Vec<Part>,
    /// For each block, the innermost region that has it.
    homes: Vec<Option<RegionId>>,
}

impl Index<RegionId> for Regions {
    type Output = Region;

    fn index(&self, id: RegionId) -> &Region {
        &self.list[id.0]
    }
}

/// For each place in the order, the constructs that start there with their ends, innermost first.
type Starts = Vec<Vec<(Construct, usize)>>;

fn constructs(rows: &[Row], count: usize) -> (Vec<usize>, Starts) {
    let (mut order, mut starts) = (Vec::new(), vec![Vec::new(); count]);
    let mut open = Vec::<(usize, Construct, usize)>::new();
    for index in 0..=rows.len() {
        let (depth, part) =
            rows.get(index).map_or((0, RowPart::Other), |row| (row.depth, row.part));
        let inside = depth + usize::from(part == RowPart::Else);
        while let Some((_, construct, start)) = open.pop_if(|it| it.0 >= inside) {
            if let Some(found) = starts.get_mut(start).filter(|_| order.len() > start + 1) {
                // A loop that is one `if` and nothing else folds as the loop.
                found.retain(|it: &(Construct, usize)| it.1 != order.len());
                found.push((construct, order.len()));
            }
        }
        match part {
            RowPart::Block(block) => order.push(block),
            RowPart::Opening(construct) => {
                let above = index.checked_sub(1).map(|above| &rows[above]);
                let has_head = construct != Construct::Loop
                    && above.is_some_and(|it| {
                        it.depth == depth && matches!(it.part, RowPart::Block(_))
                    });
                open.push((depth, construct, order.len() - usize::from(has_head)));
            }
            RowPart::Else | RowPart::Other => {}
        }
    }
    let mut is_placed = vec![false; count];
    order.iter().for_each(|&block| is_placed[block] = true);
    order.extend((0..count).filter(|&block| !is_placed[block]));
    (order, starts)
}

impl Regions {
    pub fn new(rows: &[Row], count: usize) -> Self {
        let (order, mut starts) = constructs(rows, count);
        let mut all =
            Self { order, list: Vec::new(), outermost: Vec::new(), homes: vec![None; count] };
        let mut pending = vec![(None, 0..count)];
        while let Some((parent, span)) = pending.pop() {
            let (mut statements, mut at) = (Vec::new(), span.start);
            while at < span.end {
                let end = starts[at].last().map_or(at + 1, |it| it.1);
                statements.push(at..end);
                at = end;
            }
            let is_long = count > SMALL && statements.len() > MAX_PARTS;
            let length =
                if is_long { statements.len().div_ceil(MAX_PARTS).max(MIN_RUN) } else { 1 };
            let mut parts = Vec::new();
            for run in statements.chunks(length) {
                let span = run[0].start..run[run.len() - 1].end;
                let construct = if run.len() > 1 {
                    Some(Construct::Run)
                } else {
                    starts[span.start].pop().map(|it| it.0)
                };
                let Some(construct) = construct else {
                    all.homes[all.order[span.start]] = parent;
                    parts.push(Part::Block(all.order[span.start]));
                    continue;
                };
                let id = RegionId(all.list.len());
                all.list.push(Region { construct, parent, span: span.clone(), parts: Vec::new() });
                parts.push(Part::Region(id));
                pending.push((Some(id), span));
            }
            *parent.map_or(&mut all.outermost, |id| &mut all.list[id.0].parts) = parts;
        }
        all
    }

    pub fn all(&self) -> Folds {
        (0..self.list.len()).map(RegionId).collect()
    }

    /// Never empty. The first is where it is entered.
    pub fn blocks(&self, id: RegionId) -> &[usize] {
        &self.order[self[id].span.clone()]
    }

    /// From the innermost out.
    pub fn around(&self, part: Part) -> impl Iterator<Item = RegionId> {
        let innermost = match part {
            Part::Block(block) => self.homes[block],
            Part::Region(id) => self[id].parent,
        };
        std::iter::successors(innermost, |&id| self[id].parent)
    }

    /// The folded regions and the blocks that no fold hides.
    pub fn visible(&self, folds: &Folds) -> Vec<Part> {
        let (mut found, mut pending) = (Vec::new(), self.outermost.clone());
        while let Some(part) = pending.pop() {
            match part {
                Part::Region(id) if !folds.contains(&id) => pending.extend(&self[id].parts),
                _ => found.push(part),
            }
        }
        found
    }

    /// What makes a large function readable at once: all is folded but for the largest regions.
    pub fn opening_folds(&self) -> Folds {
        if self.order.len() <= SMALL {
            return Folds::new();
        }
        let sized = |part: &Part| match *part {
            Part::Region(id) => Some((self[id].span.len(), id)),
            Part::Block(_) => None,
        };
        let (mut folds, mut nodes) = (self.all(), self.outermost.len());
        let mut candidates: BinaryHeap<_> = self.outermost.iter().filter_map(sized).collect();
        while let Some((_, id)) = candidates.pop() {
            if nodes + self[id].parts.len() - 1 <= OPENING_NODES {
                nodes += self[id].parts.len() - 1;
                folds.remove(&id);
                candidates.extend(self[id].parts.iter().filter_map(sized));
            }
        }
        folds
    }
}
