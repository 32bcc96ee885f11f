//! Guards the labels that some link falls past, and sets the selectors that steer it.
//!
//! A *region* is a run of guarded labels, nested ones included, that ends at an unguarded one. Each
//! has its own selector, so one region's divergence never makes another's guards non-uniform. Only
//! a region under another's guard may share its flag, since that guard has decided its uniformity.

use super::flow::{Flow, Kind, PerVertex, Route, VertexId};
use super::tree::Selector;

/// A link that falls to `target`, and meets `first` before any other label.
struct Fall {
    from: VertexId,
    slot: usize,
    first: VertexId,
    target: VertexId,
}

struct Label {
    vertex: VertexId,
    owner: VertexId,
    /// The label that comes after this one.
    next: VertexId,
    /// The nearest label in whose code this one is written.
    inside: VertexId,
}

/// Everything is listed outer before inner, and labels last to first.
struct Walk {
    vertices: Vec<VertexId>,
    labels: Vec<Label>,
    falls: Vec<Fall>,
    /// How many labels there are from each label to the end.
    distance: PerVertex<u32>,
}

struct Region {
    owner: VertexId,
    /// The unguarded label at which it ends.
    end: VertexId,
    /// The region under whose guard it is written.
    outer: Option<usize>,
    labels: u32,
    /// Links to one of the labels.
    arrivals: u32,
    /// Links past all the labels that remain.
    skips: u32,
    /// Some link passes one label to get to another.
    has_leaps: bool,
}

/// A guarded label's region, and how many of that region's labels were listed before it.
type Places = PerVertex<Option<(usize, u32)>>;

#[derive(Clone, Copy)]
enum Steering {
    /// A link to a label sets the selector to that label's number.
    Numbered(Selector),
    /// A link past all the labels sets this flag.
    Done(Selector),
}

/// Returns the vertices, each before those that are written in or after it.
pub fn guard_labels(flow: &mut Flow) -> Vec<VertexId> {
    let walk = walk(flow);
    if walk.falls.iter().all(|fall| fall.first == fall.target) {
        return walk.vertices;
    }
    let (regions, places) = find_regions(flow, &walk);
    let steerings = choose_steerings(flow, &regions);
    let number = |(region, later): (usize, u32)| regions[region].labels - later;
    for label in &walk.labels {
        let Some(place) = places[label.vertex] else { continue };
        flow[label.vertex].guard = Some(match steerings[place.0] {
            Steering::Numbered(selector) => flow.holds(selector, number(place)),
            Steering::Done(flag) => flow.holds(flag, 0),
        });
    }
    for fall in &walk.falls {
        let Some((region, _)) = places[fall.first] else { continue };
        let select = match (steerings[region], places[fall.target]) {
            (Steering::Numbered(selector), Some(place)) => (selector, number(place)),
            (Steering::Done(flag), None) => (flag, 1),
            _ => continue,
        };
        flow[fall.from].links[fall.slot].selects.push(select);
    }
    walk.vertices
}

fn find_regions(flow: &Flow, walk: &Walk) -> (Vec<Region>, Places) {
    let mut furthest = flow.table(u32::MAX);
    for fall in &walk.falls {
        furthest[fall.first] = furthest[fall.first].min(walk.distance[fall.target]);
    }
    for label in walk.labels.iter().rev() {
        furthest[label.next] = furthest[label.next].min(furthest[label.vertex]);
    }

    let mut regions = Vec::new();
    let mut places: Places = flow.table(None);
    let mut region_around = flow.table(None);
    // A funnel with nothing to do stands for the label after it.
    let mut stands_for = flow.table(None);
    for &Label { vertex, owner, next, inside } in &walk.labels {
        let end = stands_for[next].unwrap_or(next);
        let outer = region_around[inside];
        region_around[vertex] = outer;
        if furthest[vertex] < walk.distance[vertex] {
            let region = places[next].map_or(regions.len(), |(region, _)| region);
            if region == regions.len() {
                regions.push(Region {
                    owner,
                    end,
                    outer,
                    labels: 0,
                    arrivals: 0,
                    skips: 0,
                    has_leaps: false,
                });
            }
            places[vertex] = Some((region, regions[region].labels));
            regions[region].labels += 1;
            region_around[vertex] = Some(region);
        } else if flow[vertex].block.is_none()
            && flow[vertex].successors().eq([next])
            && places[next].is_none()
        {
            stands_for[vertex] = Some(end);
        }
    }
    for fall in &walk.falls {
        let Some((region, _)) = places[fall.first] else { continue };
        if places[fall.target].is_some() {
            regions[region].arrivals += 1;
            regions[region].has_leaps |= fall.first != fall.target;
        } else {
            regions[region].skips += 1;
        }
    }
    (regions, places)
}

/// Picks whichever needs fewer sets, leaning towards a flag.
fn choose_steerings(flow: &mut Flow, regions: &[Region]) -> Vec<Steering> {
    let mut steerings = Vec::with_capacity(regions.len());
    for region in regions {
        let shared = region
            .outer
            .filter(|&outer| regions[outer].end == region.end)
            .map(|outer| steerings[outer]);
        steerings.push(match shared {
            Some(Steering::Done(flag)) if !region.has_leaps => Steering::Done(flag),
            _ => {
                let is_numbered =
                    region.has_leaps || region.arrivals + region.labels - 1 < region.skips;
                let selector = flow.add_selector(if is_numbered { region.labels + 1 } else { 2 });
                flow[region.owner].resets.push(selector);
                if is_numbered { Steering::Numbered(selector) } else { Steering::Done(selector) }
            }
        });
    }
    steerings
}

/// Also turns a link into a `continue` where that saves falling past a label.
fn walk(flow: &mut Flow) -> Walk {
    let count = flow.vertex_count();
    let mut walk = Walk {
        vertices: Vec::with_capacity(count),
        labels: Vec::with_capacity(count),
        falls: Vec::with_capacity(count),
        distance: flow.table(0),
    };
    let mut stack = Vec::with_capacity(count);
    stack.push((VertexId::START, VertexId::START, VertexId::START));
    while let Some((from, mut next, inside)) = stack.pop() {
        walk.vertices.push(from);
        for label in flow.labels_backwards(from) {
            if !matches!(flow[label].kind, Kind::End { .. }) {
                walk.distance[label] = walk.distance[next] + 1;
                walk.labels.push(Label { vertex: label, owner: from, next, inside });
            }
            stack.push((label, next, label));
            next = label;
        }
        for slot in 0..flow[from].links.len() {
            let target = flow[from].links[slot].target;
            match (flow[from].links[slot].route, flow[target].continues_at) {
                (Route::Inline, _) => stack.push((target, next, inside)),
                (Route::Fall, Some(point)) if target != next => {
                    flow[from].links[slot].route = Route::Continue;
                    flow[point].continued = true;
                }
                (Route::Fall, _) => walk.falls.push(Fall { from, slot, first: next, target }),
                (Route::Break | Route::Continue, _) => {}
            }
        }
    }
    walk
}
