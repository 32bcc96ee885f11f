//! Dominators by the semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators and
//! Related Problems"). The simpler iterative one is quadratic on long chains of early exits.

use smallvec::SmallVec;

use super::graph::BlockIndex;

const NONE: u32 = u32::MAX;

/// The dominator tree and reverse postorder of the blocks that block 0 reaches.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    reverse_postorder: Vec<BlockIndex>,
    places: Vec<Place>,
}

/// A block dominates those whose `first` lies in its `first..first + size`.
#[derive(Clone, Copy, Debug)]
struct Place {
    parent: u32,
    first: u32,
    size: u32,
}

/// A block in depth-first preorder; the numbers are preorder positions too.
#[derive(Clone, Copy)]
struct Visit {
    block: BlockIndex,
    parent: u32,
    ancestor: u32,
    semi: u32,
    least_semi: u32,
    /// The latest edge to it, but for the one from its parent.
    last_edge: u32,
}

/// An edge, among those with the same target.
struct Arrival {
    source: u32,
    previous: u32,
}

impl Dominators {
    /// Where the order is free, a block's earlier successors come earlier in reverse postorder.
    /// Successors outside `0..block_count` are ignored.
    pub fn new<I: IntoIterator<Item = BlockIndex>>(
        block_count: usize,
        mut successors: impl FnMut(BlockIndex) -> I,
    ) -> Self {
        let mut numbers = vec![NONE; block_count];
        let mut visits: Vec<Visit> = Vec::with_capacity(block_count);
        let mut order = Vec::with_capacity(block_count);
        let mut edges = Vec::with_capacity(block_count);
        // `None` for a source closes the block.
        let mut stack = Vec::with_capacity(block_count + 2);
        stack.push((BlockIndex::ENTRY, Some(0)));
        while let Some((block, source)) = stack.pop() {
            let Some(parent) = source else {
                order.push(block);
                continue;
            };
            let Some(number) = numbers.get_mut(block.index()) else { continue };
            if *number == NONE {
                let own = visits.len() as u32;
                *number = own;
                let (ancestor, semi) = (parent, parent);
                visits.push(Visit {
                    block,
                    parent,
                    ancestor,
                    semi,
                    least_semi: own,
                    last_edge: NONE,
                });
                stack.push((block, None));
                successors(block).into_iter().for_each(|next| stack.push((next, Some(own))));
            } else {
                let last_edge = &mut visits[*number as usize].last_edge;
                let previous = std::mem::replace(last_edge, edges.len() as u32);
                edges.push(Arrival { source: parent, previous });
            }
        }
        order.reverse();
        find_semidominators(&mut visits, &edges);

        let mut places = vec![Place { parent: NONE, first: NONE, size: 0 }; block_count];
        for index in 1..visits.len() {
            let mut parent = visits[index].parent;
            while parent > visits[index].semi {
                parent = visits[parent as usize].parent;
            }
            visits[index].parent = parent;
            places[visits[index].block.index()].parent = visits[parent as usize].block.0;
        }
        number_subtrees(&mut places, &order);
        Self { reverse_postorder: order, places }
    }

    pub fn reverse_postorder(&self) -> &[BlockIndex] {
        &self.reverse_postorder
    }

    pub fn is_reachable(&self, block: BlockIndex) -> bool {
        self.places.get(block.index()).is_some_and(|place| place.size > 0)
    }

    /// `None` for the entry and for unreachable blocks.
    #[inline]
    pub fn immediate_dominator(&self, block: BlockIndex) -> Option<BlockIndex> {
        let parent = self.places.get(block.index())?.parent;
        (parent != NONE).then_some(BlockIndex(parent))
    }

    /// How many blocks it dominates, itself included.
    pub fn dominated_count(&self, block: BlockIndex) -> u32 {
        self.places.get(block.index()).map_or(0, |place| place.size)
    }

    /// A reachable block dominates itself. False if either is unreachable.
    #[inline]
    pub fn dominates(&self, above: BlockIndex, below: BlockIndex) -> bool {
        match (self.places.get(above.index()), self.places.get(below.index())) {
            (Some(above), Some(below)) => below.first.wrapping_sub(above.first) < above.size,
            _ => false,
        }
    }
}

fn find_semidominators(visits: &mut [Visit], edges: &[Arrival]) {
    let mut path = SmallVec::<[usize; 16]>::new();
    for target in (1..visits.len()).rev() {
        let Visit { mut semi, mut last_edge, .. } = visits[target];
        while let Some(&Arrival { source, previous }) = edges.get(last_edge as usize) {
            let mut top = source as usize;
            while visits[top].ancestor as usize > target {
                path.push(top);
                top = visits[top].ancestor as usize;
            }
            while let Some(below) = path.pop() {
                visits[below].least_semi = visits[below].least_semi.min(visits[top].least_semi);
                visits[below].ancestor = visits[top].ancestor;
                top = below;
            }
            (semi, last_edge) = (semi.min(visits[source as usize].least_semi), previous);
        }
        (visits[target].semi, visits[target].least_semi) = (semi, semi);
    }
}

fn number_subtrees(places: &mut [Place], reverse_postorder: &[BlockIndex]) {
    // First each block's offset within its parent's range, then the sums of those offsets.
    for block in reverse_postorder.iter().rev() {
        let Place { parent, size, .. } = places[block.index()];
        let size = size + 1;
        let first = places.get_mut(parent as usize).map_or(0, |parent| {
            parent.size += size;
            parent.size - size + 1
        });
        places[block.index()] = Place { parent, first, size };
    }
    for block in reverse_postorder {
        let parent = places[block.index()].parent;
        places[block.index()].first += places.get(parent as usize).map_or(0, |parent| parent.first);
    }
}
