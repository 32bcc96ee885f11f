//! Lays a control-flow graph out in layers, in Sugiyama's manner, and routes its edges.
//!
//! An edge that crosses a layer takes a slot in it, so no edge passes through a block. A back edge
//! also takes a slot beside each of its ends, and so climbs along its loop. An edge longer than
//! [`MAX_SPAN`] layers is cut to two stubs, which keeps the work linear in the graph.
//! General layout crates know nothing of loops or of true and false, and give no routes.

use eframe::egui::{Pos2, Rangef, Rect, Vec2, pos2, vec2};

pub const NODE_SIZE: Vec2 = vec2(116.0, 38.0);
const LAYER_GAP: f32 = 38.0;
const LANE_WIDTH: f32 = 2.0;
const SLOT_GAP: f32 = 14.0;
const MAX_SPAN: usize = 48;
/// How far a node may move to line up with one above it.
const SNAP: f32 = 36.0;
const SWEEPS: usize = 12;

pub struct Layout {
    pub nodes: Vec<Rect>,
    /// The nodes of each layer, from the top.
    layers: Vec<Vec<usize>>,
    pub routes: Vec<Route>,
    pub bounds: Rect,
}

pub struct Route {
    pub from: usize,
    /// The edge's position among its node's successors.
    pub port: usize,
    pub to: usize,
    pub is_back: bool,
    /// Only the two stubs `points[..2]` and `points[2..]` are to be drawn.
    pub is_cut: bool,
    pub points: Vec<Pos2>,
    pub bounds: Rect,
}

impl Layout {
    /// Node 0 is the entry. Every successor must be a node.
    pub fn new(successors: &[Vec<usize>]) -> Self {
        let mut grid = Grid::new(successors);
        grid.order();
        grid.place();
        let nodes: Vec<_> = (0..successors.len()).map(|node| grid.rect(node)).collect();
        let mut arrivals = vec![Vec::new(); nodes.len()];
        for (index, edge) in grid.edges.iter().enumerate() {
            let last = edge.lane.last().copied().unwrap_or(edge.from);
            arrivals[edge.to].push((grid.slots[last].x, index));
        }
        let mut entries = vec![0.0; grid.edges.len()];
        for list in &mut arrivals {
            list.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (place, &(_, edge)) in list.iter().enumerate() {
                entries[edge] = spread(place, list.len()) * 0.7;
            }
        }
        let routes: Vec<_> =
            grid.edges.iter().zip(entries).map(|(edge, entry)| grid.route(edge, entry)).collect();
        let rects = nodes.iter().copied().chain(routes.iter().map(|route| route.bounds));
        let bounds = rects.fold(Rect::NOTHING, Rect::union);
        grid.layers.iter_mut().for_each(|layer| layer.retain(|&slot| slot < nodes.len()));
        Self { nodes, layers: grid.layers, routes, bounds }
    }

    pub fn nodes_in(&self, area: Rect) -> impl Iterator<Item = usize> + '_ {
        let layer = |y: f32| (y / (NODE_SIZE.y + LAYER_GAP)) as usize;
        let layers = self.layers.iter().take(layer(area.bottom()) + 1).skip(layer(area.top()));
        layers.flatten().copied().filter(move |&node| self.nodes[node].intersects(area))
    }
}

/// The `place`th of `count` points spread between -0.5 and 0.5.
fn spread(place: usize, count: usize) -> f32 {
    (place as f32 + 0.5) / count as f32 - 0.5
}

/// A node, or an edge's passage through a layer. The nodes come first.
#[derive(Default)]
struct Slot {
    layer: usize,
    width: f32,
    x: f32,
    /// Neighbours in the layer above, each with the side of it that the edge leaves from.
    above: Vec<(usize, f32)>,
    below: Vec<usize>,
    /// The loop header that a back edge's top slot stays beside.
    beside: Option<usize>,
}

struct Edge {
    from: usize,
    port: usize,
    to: usize,
    /// Where it leaves its node, between -0.5 and 0.5.
    side: f32,
    is_back: bool,
    is_cut: bool,
    /// Its slots, in the order that it passes them.
    lane: Vec<usize>,
}

struct Grid {
    slots: Vec<Slot>,
    layers: Vec<Vec<usize>>,
    edges: Vec<Edge>,
}

/// Each node's layer: its longest distance from a root, back edges aside.
fn rank(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    let mut finished = vec![0; successors.len()];
    let mut postorder = Vec::with_capacity(successors.len());
    for root in 0..successors.len() {
        let mut stack = Vec::new();
        if !std::mem::replace(&mut seen[root], true) {
            stack.push((root, successors[root].iter()));
        }
        while let Some((node, rest)) = stack.last_mut() {
            if let Some(&next) = rest.find(|&&next| !seen[next]) {
                seen[next] = true;
                stack.push((next, successors[next].iter()));
            } else {
                finished[*node] = postorder.len();
                postorder.push(*node);
                stack.pop();
            }
        }
    }
    let mut layers = vec![0; successors.len()];
    for &node in postorder.iter().rev() {
        for &next in successors[node].iter().filter(|&&next| finished[next] < finished[node]) {
            layers[next] = layers[next].max(layers[node] + 1);
        }
    }
    layers
}

impl Grid {
    fn new(successors: &[Vec<usize>]) -> Self {
        let ranks = rank(successors);
        let node = |&layer| Slot { layer, width: NODE_SIZE.x, ..Slot::default() };
        let layers = vec![Vec::new(); ranks.iter().max().map_or(0, |last| last + 1)];
        let mut grid = Self { slots: ranks.iter().map(node).collect(), layers, edges: Vec::new() };
        for (from, targets) in successors.iter().enumerate() {
            // Back edges climb on the right, so they leave on the right.
            let mut ports: Vec<_> = targets.iter().copied().enumerate().collect();
            ports.sort_by_key(|&(_, to)| ranks[to] <= ranks[from]);
            for (place, (port, to)) in ports.into_iter().enumerate() {
                let (side, is_back) = (spread(place, targets.len()), ranks[to] <= ranks[from]);
                let is_cut = ranks[from].abs_diff(ranks[to]) > MAX_SPAN;
                grid.add(Edge { from, port, to, side, is_back, is_cut, lane: Vec::new() });
            }
        }
        for (index, slot) in grid.slots.iter().enumerate() {
            grid.layers[slot.layer].push(index);
        }
        grid
    }

    fn add(&mut self, mut edge: Edge) {
        let [from, to] = [edge.from, edge.to].map(|node| self.slots[node].layer);
        if !edge.is_cut {
            let mut previous = (!edge.is_back).then_some((edge.from, edge.side));
            for layer in if edge.is_back { to..from + 1 } else { from + 1..to } {
                let (slot, beside) = (self.slots.len(), previous.is_none().then_some(edge.to));
                self.slots.push(Slot { layer, width: LANE_WIDTH, beside, ..Slot::default() });
                self.link(previous, slot);
                previous = Some((slot, 0.0));
                edge.lane.push(slot);
            }
            if edge.is_back {
                edge.lane.reverse();
            } else {
                self.link(previous, edge.to);
            }
        }
        self.edges.push(edge);
    }

    fn link(&mut self, upper: Option<(usize, f32)>, lower: usize) {
        if let Some((upper, side)) = upper {
            self.slots[upper].below.push(lower);
            self.slots[lower].above.push((upper, side));
        }
    }

    /// Sorts each layer by the mean position of what leads into it.
    fn order(&mut self) {
        let mut keys = vec![0.0_f32; self.slots.len()];
        for layer in &mut self.layers {
            // A header's slot comes before those beside it, so its key is ready for them.
            for &index in layer.iter() {
                let slot = &self.slots[index];
                let sum: f32 = slot.above.iter().map(|&(upper, side)| keys[upper] + side).sum();
                keys[index] = match slot.beside {
                    Some(header) => keys[header],
                    None if slot.above.is_empty() => f32::MAX,
                    None => sum / slot.above.len() as f32,
                };
            }
            layer.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
            layer.iter().enumerate().for_each(|(place, &index)| keys[index] = place as f32);
        }
    }

    fn place(&mut self) {
        let count = self.layers.len();
        (0..count).for_each(|layer| self.relax(layer, false));
        for _ in 0..SWEEPS {
            (0..count).rev().chain(0..count).for_each(|layer| self.relax(layer, true));
        }
        self.straighten();
    }

    fn distance(&self, left: usize, right: usize) -> f32 {
        (self.slots[left].width + self.slots[right].width) / 2.0 + SLOT_GAP
    }

    /// Where a slot's neighbours pull it, and how hard. Lanes pull hardest, to stay straight.
    fn pull(&self, index: usize, with_below: bool) -> (f32, f32) {
        let slot = &self.slots[index];
        let below = slot.below.iter().copied().filter(|_| with_below);
        let (mut sum, mut weight) = (slot.x * 0.01, 0.01);
        for other in slot.above.iter().map(|&(upper, _)| upper).chain(below) {
            let other = &self.slots[other];
            let strength = match [slot.width, other.width].map(|width| width == LANE_WIDTH) {
                [true, true] => 6.0,
                [false, false] => 2.0,
                _ => 0.3,
            };
            sum += other.x * strength;
            weight += strength;
        }
        (sum / weight, weight)
    }

    /// Moves a layer's slots as near as their spacing allows to where they are pulled: an isotonic
    /// regression, by pooling adjacent violators.
    fn relax(&mut self, layer: usize, with_below: bool) {
        struct Pool {
            x: f32,
            weight: f32,
            count: usize,
        }
        let slots = &self.layers[layer];
        let mut offsets = Vec::with_capacity(slots.len());
        let mut pools: Vec<Pool> = Vec::new();
        for (place, &slot) in slots.iter().enumerate() {
            let before = place.checked_sub(1);
            offsets
                .push(before.map_or(0.0, |left| offsets[left] + self.distance(slots[left], slot)));
            let (x, weight) = self.pull(slot, with_below);
            let mut pool = Pool { x: x - offsets[place], weight, count: 1 };
            while let Some(left) = pools.pop_if(|left| left.x > pool.x) {
                let weight = left.weight + pool.weight;
                let x = (left.x * left.weight + pool.x * pool.weight) / weight;
                pool = Pool { x, weight, count: left.count + pool.count };
            }
            pools.push(pool);
        }
        let starts = pools.iter().flat_map(|pool| std::iter::repeat_n(pool.x, pool.count));
        for ((&slot, offset), start) in slots.iter().zip(offsets).zip(starts) {
            self.slots[slot].x = start + offset;
        }
    }

    /// The positions that a slot can take without crowding its neighbours.
    fn room(&self, slot: usize, places: &[usize]) -> Rangef {
        let (layer, place) = (&self.layers[self.slots[slot].layer], places[slot]);
        let limit =
            |other: usize, sign: f32| self.slots[other].x + sign * self.distance(slot, other);
        let left = place.checked_sub(1).map_or(f32::MIN, |left| limit(layer[left], 1.0));
        Rangef::new(left, layer.get(place + 1).map_or(f32::MAX, |&right| limit(right, -1.0)))
    }

    /// Lines nodes up under those nearly above them, and makes lanes vertical, where there is room.
    fn straighten(&mut self) {
        let mut places = vec![0; self.slots.len()];
        for (place, &slot) in self.layers.iter().flat_map(|layer| layer.iter().enumerate()) {
            places[slot] = place;
        }
        for &index in self.layers.iter().flatten() {
            let (slot, room) = (&self.slots[index], self.room(index, &places));
            let uppers = slot.above.iter().map(|&(upper, _)| &self.slots[upper]);
            let mut targets = uppers.filter(|upper| upper.width == slot.width).map(|upper| upper.x);
            if let Some(x) = targets.find(|&x| (x - slot.x).abs() < SNAP && room.contains(x)) {
                self.slots[index].x = x;
            }
        }
        for edge in &self.edges {
            let rooms: Vec<_> = edge.lane.iter().map(|&slot| self.room(slot, &places)).collect();
            let left = rooms.iter().map(|room| room.min).fold(f32::MIN, f32::max);
            let right = rooms.iter().map(|room| room.max).fold(f32::MAX, f32::min);
            let sum: f32 = edge.lane.iter().map(|&slot| self.slots[slot].x).sum();
            let x =
                if edge.is_back { left } else { (sum / rooms.len() as f32).max(left).min(right) };
            for (&slot, room) in edge.lane.iter().zip(rooms) {
                self.slots[slot].x = x.max(room.min).min(room.max);
            }
        }
    }

    fn rect(&self, slot: usize) -> Rect {
        let Slot { layer, width, x, .. } = self.slots[slot];
        let top = layer as f32 * (NODE_SIZE.y + LAYER_GAP);
        Rect::from_min_size(pos2(x - width / 2.0, top), vec2(width, NODE_SIZE.y))
    }

    fn route(&self, edge: &Edge, entry: f32) -> Route {
        let start = self.rect(edge.from).center_bottom() + vec2(edge.side * NODE_SIZE.x * 0.8, 0.0);
        let end = self.rect(edge.to).center_top() + vec2(entry * NODE_SIZE.x, 0.0);
        let (down, up) = (vec2(0.0, LAYER_GAP / 2.0), vec2(0.0, -LAYER_GAP / 2.0));
        let mut points = vec![start];
        if edge.is_cut {
            points.extend([start + down, end + up, end]);
        } else {
            let mut leaving = down;
            for rect in edge.lane.iter().map(|&slot| self.rect(slot)) {
                let (top, bottom) = (rect.center_top(), rect.center_bottom());
                let (near, far, heading) =
                    if edge.is_back { (bottom, top, up) } else { (top, bottom, down) };
                curve(&mut points, leaving, near, heading);
                points.push(far);
                leaving = heading;
            }
            // The last stretch is straight, for the arrowhead.
            curve(&mut points, leaving, end - vec2(0.0, 6.0), down);
            points.push(end);
        }
        let &Edge { from, port, to, is_back, is_cut, .. } = edge;
        Route { from, port, to, is_back, is_cut, bounds: Rect::from_points(&points), points }
    }
}

/// Extends `points` by a cubic Bézier curve with these two headings.
fn curve(points: &mut Vec<Pos2>, leaving: Vec2, end: Pos2, arriving: Vec2) {
    const STEPS: usize = 12;
    let Some(&start) = points.last() else { return };
    if (start.x - end.x).abs() > 0.5 {
        let [a, b, c, d] = [start, start + leaving, end - arriving, end];
        points.extend((1..STEPS).map(|step| {
            let t = step as f32 / STEPS as f32;
            let middle = b.lerp(c, t);
            a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
        }));
    }
    points.push(end);
}

#[cfg(test)]
mod tests;
