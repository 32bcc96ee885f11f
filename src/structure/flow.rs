//! The working graph that every stage rewrites: the input's blocks, plus vertices that only steer.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::dominators::Dominators;
use super::graph::{ArgumentClass, Block, BlockIndex, Edge, EdgeId, Exit, Graph};
use super::tree::{Condition, Selector, SelectorRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VertexId(pub u32);

impl VertexId {
    pub const START: Self = Self(0);

    /// The function's start and end come first.
    fn of(block: BlockIndex) -> Self {
        Self(block.0 + 2)
    }
}

pub struct PerVertex<T>(Vec<T>);

impl<T> Index<VertexId> for PerVertex<T> {
    type Output = T;

    fn index(&self, vertex: VertexId) -> &T {
        &self.0[vertex.0 as usize]
    }
}

impl<T> IndexMut<VertexId> for PerVertex<T> {
    fn index_mut(&mut self, vertex: VertexId) -> &mut T {
        &mut self.0[vertex.0 as usize]
    }
}

/// How a link gets to its target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// The target follows later, and control falls to it.
    Fall,
    /// The target is written in place.
    Inline,
    Break,
    Continue,
}

#[derive(Clone)]
pub struct Link {
    pub target: VertexId,
    pub route: Route,
    pub arguments: ArgumentClass,
    pub copies: Option<EdgeId>,
    pub selects: SmallVec<[(Selector, u32); 2]>,
}

impl Link {
    pub fn to(target: VertexId) -> Self {
        Self {
            target,
            route: Route::Fall,
            arguments: ArgumentClass::NONE,
            copies: None,
            selects: SmallVec::new(),
        }
    }

    pub fn breaking() -> Self {
        Self { route: Route::Break, ..Self::to(VertexId::START) }
    }

    fn along(edge: Edge, id: EdgeId) -> Self {
        let copies = (edge.arguments != ArgumentClass::NONE).then_some(id);
        Self { arguments: edge.arguments, copies, ..Self::to(VertexId::of(edge.target)) }
    }
}

pub enum Kind {
    Leave(BlockIndex),
    Jump,
    /// Takes its first link if the condition holds.
    Branch(Condition),
    /// Has a link for each list of slots.
    Switch(BlockIndex, Vec<Vec<u32>>),
    /// Links to its `Body` and, if it has an exit, to what comes after it.
    Loop(BlockIndex),
    /// The start of a loop's body or of the function's.
    Body {
        end: VertexId,
    },
    /// Where a loop's back edges go.
    End {
        body: VertexId,
    },
}

/// A label is a vertex that links fall to. It is written after the statement of the vertex that owns it.
pub struct Vertex {
    pub block: Option<BlockIndex>,
    pub kind: Kind,
    pub links: SmallVec<[Link; 2]>,
    pub expression_only: bool,
    pub movable: bool,
    /// Selectors to clear before the vertex's statement.
    pub resets: Vec<Selector>,
    /// The last label that this vertex owns; the others hang on its `previous_label`.
    pub last_label: Option<VertexId>,
    pub previous_label: Option<VertexId>,
    /// What keeps out the links that fall past this label.
    pub guard: Option<Condition>,
    /// Where a `continue` goes, if one may stand for a link to this label.
    pub continues_at: Option<VertexId>,
    /// Some `continue` goes here.
    pub continued: bool,
}

impl Vertex {
    pub fn new(kind: Kind, links: impl IntoIterator<Item = Link>) -> Self {
        let mut all = SmallVec::new();
        links.into_iter().for_each(|link| all.push(link));
        Self::with_links(kind, all)
    }

    #[inline]
    fn with_links(kind: Kind, links: SmallVec<[Link; 2]>) -> Self {
        Self {
            block: None,
            kind,
            links,
            expression_only: false,
            movable: true,
            resets: Vec::new(),
            last_label: None,
            previous_label: None,
            guard: None,
            continues_at: None,
            continued: false,
        }
    }

    fn of(from: BlockIndex, block: &Block) -> Self {
        let link = |edge, slot| Link::along(edge, EdgeId { from, slot });
        let (kind, links): (_, SmallVec<[Link; 2]>) = match block.exit {
            Exit::Leave => (Kind::Leave(from), smallvec![]),
            Exit::Branch { then, otherwise } if then != otherwise => (
                Kind::Branch(Condition::Branch { block: from, negated: false }),
                SmallVec::from_buf([link(then, 0), link(otherwise, 1)]),
            ),
            Exit::Jump(edge) | Exit::Branch { then: edge, .. } => {
                (Kind::Jump, smallvec![link(edge, 0)])
            }
            Exit::Switch { default, .. } => {
                let mut slots_of: FxHashMap<Edge, Vec<u32>> = FxHashMap::default();
                for (slot, edge) in (0..).zip(block.exit.edges()) {
                    slots_of.entry(edge).or_default().push(slot);
                }
                let mut arms: Vec<_> = slots_of.into_iter().collect();
                arms.sort_unstable_by_key(|(edge, slots)| (*edge == default, slots[0]));
                let links = arms.iter().map(|(edge, slots)| link(*edge, slots[0])).collect();
                let slots: Vec<_> = arms.into_iter().map(|(_, slots)| slots).collect();
                (if slots.len() == 1 { Kind::Jump } else { Kind::Switch(from, slots) }, links)
            }
        };
        let Block { expression_only, movable, .. } = *block;
        Self { block: Some(from), expression_only, movable, ..Self::with_links(kind, links) }
    }

    pub fn successors(&self) -> impl Iterator<Item = VertexId> + '_ {
        self.links.iter().filter(|link| link.route != Route::Break).map(|link| link.target)
    }
}

pub struct Flow {
    vertices: PerVertex<Vertex>,
    pub selectors: Vec<SelectorRange>,
}

impl Flow {
    pub fn new(graph: &Graph) -> Self {
        let vertices = PerVertex(Vec::with_capacity(2 * graph.blocks.len() + 2));
        let mut flow = Self { vertices, selectors: Vec::new() };
        flow.add_body(VertexId::of(BlockIndex::ENTRY));
        for (index, block) in (0..).zip(&graph.blocks) {
            flow.add(Vertex::of(BlockIndex(index), block));
        }
        flow
    }

    #[inline]
    pub fn add(&mut self, vertex: Vertex) -> VertexId {
        self.vertices.0.push(vertex);
        VertexId(self.vertices.0.len() as u32 - 1)
    }

    /// Returns the new `Body` and its `End`.
    pub fn add_body(&mut self, first: VertexId) -> (VertexId, VertexId) {
        let end = VertexId(self.vertices.0.len() as u32 + 1);
        let body = self.add(Vertex::new(Kind::Body { end }, [Link::to(first)]));
        (body, self.add(Vertex::new(Kind::End { body }, [])))
    }

    pub fn add_selector(&mut self, values: u32) -> Selector {
        self.selectors.push(SelectorRange { values });
        Selector(self.selectors.len() as u32 - 1)
    }

    /// `selector == value`; a two-valued selector is always compared with 1.
    pub fn holds(&self, selector: Selector, value: u32) -> Condition {
        let negated = value == 0 && self.selectors[selector.0 as usize].values == 2;
        Condition::Selector { selector, value: if negated { 1 } else { value }, negated }
    }

    /// Adds an else-if ladder that picks a target by the selector's value, and links to its top.
    pub fn add_dispatch(
        &mut self,
        selector: Selector,
        choices: &[(u32, VertexId)],
        otherwise: Link,
    ) -> Link {
        choices.iter().rev().fold(otherwise, |otherwise, &(value, target)| {
            let kind = Kind::Branch(self.holds(selector, value));
            Link::to(self.add(Vertex::new(kind, [Link::to(target), otherwise])))
        })
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices.0.len()
    }

    pub fn table<T: Clone>(&self, initial: T) -> PerVertex<T> {
        PerVertex(vec![initial; self.vertices.0.len()])
    }

    pub fn default_table<T: Default>(&self) -> PerVertex<T> {
        PerVertex(self.vertices.0.iter().map(|_| T::default()).collect())
    }

    pub fn labels_backwards(&self, owner: VertexId) -> impl Iterator<Item = VertexId> + '_ {
        std::iter::successors(self[owner].last_label, |&label| self[label].previous_label)
    }

    pub fn survey(&self) -> Survey {
        let dominators = Dominators::new(self.vertices.0.len(), |vertex| {
            self[VertexId(vertex.0)].successors().map(|next| BlockIndex(next.0))
        });
        let order: Vec<_> =
            dominators.reverse_postorder().iter().map(|vertex| VertexId(vertex.0)).collect();
        let (mut position, mut incoming) = (self.table(0), self.table(0));
        for (index, &vertex) in (0..).zip(&order) {
            position[vertex] = index;
            self[vertex].successors().for_each(|next| incoming[next] += 1);
        }
        Survey { dominators, order, position, incoming }
    }
}

impl Index<VertexId> for Flow {
    type Output = Vertex;

    fn index(&self, vertex: VertexId) -> &Vertex {
        &self.vertices[vertex]
    }
}

impl IndexMut<VertexId> for Flow {
    fn index_mut(&mut self, vertex: VertexId) -> &mut Vertex {
        &mut self.vertices[vertex]
    }
}

/// Facts about the reachable vertices, true until the links change.
pub struct Survey {
    dominators: Dominators,
    /// Reverse postorder.
    pub order: Vec<VertexId>,
    pub position: PerVertex<u32>,
    pub incoming: PerVertex<u32>,
}

impl Survey {
    pub fn immediate_dominator(&self, vertex: VertexId) -> Option<VertexId> {
        self.dominators.immediate_dominator(BlockIndex(vertex.0)).map(|above| VertexId(above.0))
    }

    pub fn dominates(&self, above: VertexId, below: VertexId) -> bool {
        self.dominators.dominates(BlockIndex(above.0), BlockIndex(below.0))
    }

    /// The (source, target) of each link that closes a cycle.
    pub fn retreating_links<'a>(
        &'a self,
        flow: &'a Flow,
    ) -> impl Iterator<Item = (VertexId, VertexId)> + 'a {
        let links =
            self.order.iter().flat_map(|&from| flow[from].successors().map(move |to| (from, to)));
        links.filter(|&(from, to)| self.position[to] <= self.position[from])
    }
}
