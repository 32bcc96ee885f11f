//! Finds the loops of a reducible graph, and decides which vertices are written inside each.
//!
//! A loop holds its cycle and no more, because lanes that leave in different iterations meet again
//! only after it. The one exception is a short exit path that does not care, as in
//! `if (c) { work; break; }`, where moving it inside saves a selector.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::ancestry::Ancestry;
use super::flow::{Flow, PerVertex, Survey, VertexId};

/// A longer exit path reads better after its loop.
const MAX_EXIT_PATH: usize = 16;
/// How many of a loop's exit targets the loop around it takes into account.
const MAX_INHERITED_TARGETS: usize = 4;

/// Loops are numbered outer before inner; number 0 is the function itself.
pub struct Nest {
    pub tree: Ancestry,
    pub headers: Vec<VertexId>,
    pub innermost: PerVertex<usize>,
}

/// Vertices that only one exit of a loop leads to.
struct ExitPath {
    vertices: Vec<VertexId>,
    /// Where the path goes on, unless it leaves the function.
    follow: Option<VertexId>,
}

impl Nest {
    /// `None` if there is no loop.
    pub fn find(flow: &Flow, survey: &Survey) -> Option<Self> {
        survey.retreating_links(flow).next()?;
        let mut sources = flow.default_table::<SmallVec<[VertexId; 4]>>();
        for &vertex in &survey.order {
            flow[vertex].successors().for_each(|next| sources[next].push(vertex));
        }

        let mut is_header = flow.table(false);
        let mut enclosing_header = flow.table(VertexId::START);
        let mut merged_into = flow.table(None);
        let mut stack = Vec::new();
        for &header in survey.order.iter().rev() {
            stack
                .extend(sources[header].iter().filter(|&&source| survey.dominates(header, source)));
            is_header[header] = !stack.is_empty();
            while let Some(vertex) = stack.pop() {
                let member = representative(&mut merged_into, vertex);
                if member != header {
                    merged_into[member] = Some(header);
                    enclosing_header[member] = header;
                    stack.extend(sources[member].iter().copied());
                }
            }
        }

        let mut nest = Self {
            tree: Ancestry::with_root(),
            headers: vec![VertexId::START],
            innermost: flow.table(0),
        };
        for &vertex in &survey.order {
            nest.innermost[vertex] = nest.innermost[enclosing_header[vertex]];
            if is_header[vertex] {
                nest.innermost[vertex] = nest.tree.add_child(nest.innermost[vertex]);
                nest.headers.push(vertex);
            }
        }
        nest.take_in_exit_paths(flow, survey);
        Some(nest)
    }

    pub fn is_header(&self, vertex: VertexId) -> bool {
        self.headers[self.innermost[vertex]] == vertex
    }

    fn take_in_exit_paths(&mut self, flow: &Flow, survey: &Survey) {
        let mut members = vec![Vec::new(); self.headers.len()];
        for &vertex in &survey.order {
            members[self.innermost[vertex]].push(vertex);
        }
        let mut inherited: Vec<Vec<VertexId>> = vec![Vec::new(); self.headers.len()];
        for current in (1..self.headers.len()).rev() {
            let is_outside =
                |target: &VertexId| !self.tree.contains(current, self.innermost[*target]);
            let mut targets: Vec<_> =
                inherited[current].iter().copied().filter(is_outside).collect();
            let mut paths = Vec::new();
            for &member in
                members[current].iter().filter(|&&member| self.innermost[member] == current)
            {
                for target in flow[member].successors().filter(is_outside) {
                    match self.exit_path(flow, survey, target) {
                        Some(path) => paths.push(path),
                        None => targets.push(target),
                    }
                }
            }

            if targets.is_empty() && paths.iter().all(|path| path.follow.is_none()) {
                // Something should come after the loop, and the longest path is the likeliest.
                let longest = (0..paths.len()).max_by_key(|&index| paths[index].vertices.len());
                targets.extend(longest.map(|index| paths.swap_remove(index).vertices[0]));
            }
            let mut arrivals: FxHashMap<VertexId, u32> = FxHashMap::default();
            for target in targets.iter().copied().chain(paths.iter().filter_map(|path| path.follow))
            {
                *arrivals.entry(target).or_default() += 1;
            }
            for path in paths {
                if path.follow.is_none_or(|follow| arrivals[&follow] > 1) {
                    path.vertices.iter().for_each(|&vertex| self.innermost[vertex] = current);
                    targets.extend(path.follow);
                } else {
                    targets.push(path.vertices[0]);
                }
            }
            let mut seen = FxHashSet::default();
            let distinct = targets.into_iter().filter(|&target| seen.insert(target));
            inherited[self.tree.parent(current)].extend(distinct.take(MAX_INHERITED_TARGETS));
        }
    }

    /// The longest short, movable and loop-free path from `first` that goes on to at most one vertex.
    fn exit_path(&self, flow: &Flow, survey: &Survey, first: VertexId) -> Option<ExitPath> {
        let mut vertices = Vec::new();
        let mut best = None;
        // Each vertex just beyond the path, with the number of links that the path has to it.
        let mut frontier = vec![(first, 1)];
        while vertices.len() < MAX_EXIT_PATH {
            let can_join = |&(vertex, links): &(VertexId, u32)| {
                links == survey.incoming[vertex]
                    && flow[vertex].movable
                    && flow[vertex].links.len() <= MAX_EXIT_PATH
                    && !self.is_header(vertex)
            };
            let Some(index) = frontier.iter().position(can_join) else { break };
            let (vertex, _) = frontier.swap_remove(index);
            vertices.push(vertex);
            for next in flow[vertex].successors() {
                match frontier.iter_mut().find(|(known, _)| *known == next) {
                    Some((_, links)) => *links += 1,
                    None => frontier.push((next, 1)),
                }
            }
            if frontier.len() <= 1 {
                best = Some((vertices.len(), frontier.first().map(|&(follow, _)| follow)));
            }
        }
        let (length, follow) = best?;
        vertices.truncate(length);
        Some(ExitPath { vertices, follow })
    }
}

/// Union-find, with path halving.
fn representative(merged_into: &mut PerVertex<Option<VertexId>>, mut vertex: VertexId) -> VertexId {
    while let Some(parent) = merged_into[vertex] {
        let above = merged_into[parent].unwrap_or(parent);
        merged_into[vertex] = Some(above);
        vertex = above;
    }
    vertex
}
