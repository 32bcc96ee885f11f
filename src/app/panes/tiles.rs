//! One layout's tree of tiles. egui_tiles lays it out, and moves what the user drags.

use std::ops::RangeInclusive;

use eframe::egui::{Context, Id, Ui};
use egui_tiles::{
    Behavior, Container, Linear, LinearDir, SimplificationOptions, Tabs, Tile, TileId, Tiles, Tree,
};

use super::kinds::{PaneKey, Place};
use super::saved::Node;

pub const TAB_BAR_HEIGHT: f32 = 30.0;
pub const GAP: f32 = 1.0;
/// Every pane is under a tab bar, which is its title bar and its handle.
pub const SIMPLIFY: SimplificationOptions = SimplificationOptions {
    prune_empty_tabs: true,
    prune_empty_containers: true,
    prune_single_child_tabs: true,
    prune_single_child_containers: true,
    all_panes_must_have_tabs: true,
    join_nested_linear_containers: true,
    flatten_tabs_in_tabs: true,
};
/// What the panes with a height of their own leave to the others in their column.
const MIN_FLEXIBLE_HEIGHT: f32 = 120.0;
const HEIGHTS: RangeInclusive<f32> = 2.0 * TAB_BAR_HEIGHT..=4000.0;
const SHARES: RangeInclusive<f32> = 0.01..=100.0;

#[derive(Clone, Copy)]
pub struct Placed {
    pub key: PaneKey,
    /// With its tab bar. It holds in a column, among tabs that all have one.
    height: Option<f32>,
}

impl Placed {
    fn new(key: PaneKey, height: Option<f32>) -> Self {
        let height = match key.kind.place {
            Place::Dock(usual) => Some(within(height.unwrap_or(usual), HEIGHTS)),
            Place::Column(_) => None,
        };
        Self { key, height }
    }
}

/// A group of tabs that was given its front pane's height.
pub struct FixedHeight {
    column: TileId,
    group: TileId,
    pane: TileId,
    share: f32,
    points_per_share: f32,
}

pub struct PaneTree(Tree<Placed>);

fn within(value: f32, range: RangeInclusive<f32>) -> f32 {
    value.max(*range.start()).min(*range.end())
}

/// A dropped tile gets a share of 1, so the others' must be near that.
fn normalise(linear: &mut Linear) {
    let sum: f32 = linear.children.iter().map(|&child| linear.shares[child]).sum();
    let mean = sum / linear.children.len() as f32;
    linear.children.iter().for_each(|&child| linear.shares[child] /= mean);
}

impl PaneTree {
    /// `node` may come from a file: panes that are unknown or named twice are left out.
    pub fn new(id: Id, node: &Node) -> Self {
        let mut tree = Self(Tree::empty(id));
        tree.0.root = tree.insert(node);
        tree.0.simplify(&SIMPLIFY);
        tree
    }

    fn insert(&mut self, node: &Node) -> Option<TileId> {
        let (dir, children) = match node {
            Node::Pane { name, height } => {
                let key = PaneKey::named(name).filter(|&key| !self.has(key))?;
                return Some(self.0.tiles.insert_pane(Placed::new(key, *height)));
            }
            Node::Tabs { front, tabs } => {
                let tiles: Vec<_> = tabs.iter().map(|tab| self.insert(tab)).collect();
                let mut tabs = Tabs::new(tiles.iter().flatten().copied().collect());
                tabs.active = tiles.get(*front).copied().flatten().or(tabs.active);
                return tabs.active.map(|_| self.0.tiles.insert_container(tabs));
            }
            Node::Row(children) => (LinearDir::Horizontal, children),
            Node::Column(children) => (LinearDir::Vertical, children),
        };
        let mut linear = Linear::new(dir, Vec::new());
        for (share, child) in children {
            let Some(child) = self.insert(child) else { continue };
            linear.add_child(child);
            linear.shares[child] = within(*share, SHARES);
        }
        normalise(&mut linear);
        (!linear.children.is_empty()).then(|| self.0.tiles.insert_container(linear))
    }

    pub fn saved(&self) -> Node {
        self.0.root.and_then(|root| self.node(root)).unwrap_or(Node::Row(Vec::new()))
    }

    fn node(&self, tile: TileId) -> Option<Node> {
        Some(match self.0.tiles.get(tile)? {
            &Tile::Pane(Placed { key, height }) => Node::Pane { name: key.name(), height },
            Tile::Container(Container::Linear(linear)) => {
                let children = linear.children.iter();
                let children = children.filter_map(|&it| Some((linear.shares[it], self.node(it)?)));
                match linear.dir {
                    LinearDir::Horizontal => Node::Row(children.collect()),
                    LinearDir::Vertical => Node::Column(children.collect()),
                }
            }
            Tile::Container(container) => {
                let front = container.children().position(|&it| Some(it) == self.front_of(tile));
                let tabs = container.children().filter_map(|&it| self.node(it)).collect();
                Node::Tabs { front: front.unwrap_or(0), tabs }
            }
        })
    }

    fn tile(&self, key: PaneKey) -> Option<TileId> {
        let is_it = |tile: &Tile<Placed>| matches!(tile, Tile::Pane(it) if it.key == key);
        self.0.tiles.iter().find(|(_, tile)| is_it(tile)).map(|(&id, _)| id)
    }

    fn group(&self, key: PaneKey) -> Option<TileId> {
        self.0.tiles.parent_of(self.tile(key)?)
    }

    fn front_of(&self, group: TileId) -> Option<TileId> {
        match self.0.tiles.get_container(group)? {
            Container::Tabs(tabs) => tabs.next_active(&self.0.tiles).or(tabs.active),
            _ => None,
        }
    }

    fn linear_mut(&mut self, tile: TileId) -> Option<&mut Linear> {
        match self.0.tiles.get_mut(tile)? {
            Tile::Container(Container::Linear(linear)) => Some(linear),
            _ => None,
        }
    }

    pub fn has(&self, key: PaneKey) -> bool {
        self.tile(key).is_some()
    }

    /// From left to right, and from the top.
    pub fn panes(&self) -> Vec<PaneKey> {
        self.0.root.map(|root| panes_in(&self.0.tiles, root)).unwrap_or_default()
    }

    /// Those that are neither hidden nor behind another tab, in the same order.
    pub fn on_show(&self) -> Vec<PaneKey> {
        let tiles = self.0.active_tiles();
        tiles.iter().filter_map(|tile| Some(self.0.tiles.get_pane(tile)?.key)).collect()
    }

    /// Those that are not hidden, in the same order.
    pub fn visible(&self) -> Vec<PaneKey> {
        let is_visible = |key: &PaneKey| self.tile(*key).is_some_and(|it| self.0.is_visible(it));
        self.panes().into_iter().filter(is_visible).collect()
    }

    /// The panes that share its tab bar, with itself.
    pub fn tabs_with(&self, key: PaneKey) -> Vec<PaneKey> {
        self.group(key).map(|group| panes_in(&self.0.tiles, group)).unwrap_or_default()
    }

    pub fn set_visible(&mut self, key: PaneKey, is_visible: bool) {
        self.tile(key).into_iter().for_each(|tile| self.0.set_visible(tile, is_visible));
    }

    pub fn bring_to_front(&mut self, key: PaneKey) {
        self.0.make_active(|_, tile| matches!(tile, Tile::Pane(it) if it.key == key));
    }

    pub fn remove(&mut self, key: PaneKey) {
        self.tile(key).into_iter().for_each(|tile| drop(self.0.remove_recursively(tile)));
        self.0.simplify(&SIMPLIFY);
    }

    pub fn add_tab(&mut self, key: PaneKey, neighbour: PaneKey) {
        let (group, pane) = (self.group(neighbour), Placed::new(key, None));
        let pane = self.0.tiles.insert_pane(pane);
        group.into_iter().for_each(|it| self.0.move_tile_to_container(pane, it, usize::MAX, false));
    }

    /// To the right of `neighbour` or below it. Without one, that holds for the whole tree.
    pub fn add_beside(&mut self, key: PaneKey, neighbour: Option<PaneKey>, dir: LinearDir) {
        let old = neighbour.and_then(|it| self.group(it)).or(self.0.root);
        let parent = old.and_then(|old| self.0.tiles.parent_of(old));
        let pane = self.0.tiles.insert_pane(Placed::new(key, None));
        match (old, parent.and_then(|parent| self.linear_mut(parent))) {
            (None, _) => self.0.root = Some(pane),
            (Some(old), Some(linear)) if linear.dir == dir => {
                normalise(linear);
                let before = linear.children.iter().take_while(|&&child| child != old).count();
                linear.children.insert(before + 1, pane);
            }
            (Some(old), _) => {
                let both = self.0.tiles.insert_container(Linear::new(dir, vec![old, pane]));
                self.replace(parent, old, both);
            }
        }
        self.0.simplify(&SIMPLIFY);
    }

    /// Without a parent, `old` is the root.
    fn replace(&mut self, parent: Option<TileId>, old: TileId, new: TileId) {
        match parent.and_then(|parent| self.0.tiles.get_mut(parent)) {
            Some(Tile::Container(container)) => _ = container.replace_child(old, new),
            _ => self.0.root = Some(new),
        }
    }

    pub fn dragged(&self, context: &Context) -> Option<TileId> {
        self.0.dragged_id(context)
    }

    pub fn ui(&mut self, behavior: &mut dyn Behavior<Placed>, ui: &mut Ui) {
        self.0.ui(behavior, ui);
    }

    pub fn tidy_after_drop(&mut self, dropped: TileId) {
        self.split_whole_group(dropped);
        self.0.simplify(&SIMPLIFY);
        // A group that needed no height may now hold a pane that does.
        for tile in self.0.tiles.tiles_mut() {
            if let Tile::Container(Container::Linear(linear)) = tile {
                let most = linear.children.iter().map(|&it| linear.shares[it]).fold(0.0, f32::max);
                for &child in &linear.children {
                    linear.shares[child] = linear.shares[child].max(most / 3.0);
                }
                normalise(linear);
            }
        }
    }

    /// egui_tiles puts a tile that is dropped beside a pane inside that pane's tab. The user means
    /// it to stand beside all the tabs.
    fn split_whole_group(&mut self, dropped: TileId) -> Option<()> {
        let split = self.0.tiles.parent_of(dropped)?;
        let group = self.0.tiles.parent_of(split)?;
        let other = *self.linear_mut(split)?.children.iter().find(|&&child| child != dropped)?;
        // Until the tree is simplified, only a new split holds a pane without tabs.
        self.0.tiles.get_pane(&other).and(self.front_of(group))?;
        let outer = self.0.tiles.parent_of(group);
        self.replace(Some(group), split, other);
        self.replace(Some(split), other, group);
        self.replace(outer, group, split);
        Some(())
    }

    /// Turns heights into shares. `needed` is the most that a pane has a use for.
    pub fn fit_heights(
        &mut self,
        height: f32,
        needed: &dyn Fn(PaneKey) -> f32,
    ) -> Vec<FixedHeight> {
        let mut sized = Vec::new();
        let mut pending: Vec<_> = self.0.root.map(|root| (root, height)).into_iter().collect();
        while let Some((tile, height)) = pending.pop() {
            let tiles = &self.0.tiles;
            let Some(container) = tiles.get_container(tile) else { continue };
            let children: Vec<_> = container.active_children(tiles).collect();
            let children: Vec<_> =
                children.into_iter().filter(|&it| tiles.is_visible_in_layout(it)).collect();
            let heights = match container {
                Container::Linear(Linear { dir: LinearDir::Vertical, .. }) => {
                    let room = height - GAP * children.len().saturating_sub(1) as f32;
                    self.fit_column((tile, &children), room, needed, &mut sized)
                }
                Container::Tabs(_) => vec![height - TAB_BAR_HEIGHT],
                _ => vec![height; children.len()],
            };
            pending.extend(children.into_iter().zip(heights));
        }
        sized
    }

    /// Gives the height of each child.
    fn fit_column(
        &mut self,
        (column, children): (TileId, &[TileId]),
        room: f32,
        needed: &dyn Fn(PaneKey) -> f32,
        sized: &mut Vec<FixedHeight>,
    ) -> Vec<f32> {
        let tiles = &self.0.tiles;
        let wish = |group: TileId| {
            let mut tabs = tiles.get_container(group)?.children();
            let has_height = |tab| tiles.get_pane(tab).is_some_and(|it| it.height.is_some());
            let pane = self.front_of(group).filter(|_| tabs.all(has_height))?;
            let Placed { key, height } = *tiles.get_pane(&pane)?;
            Some((group, pane, height?.min(needed(key))))
        };
        let wishes: Vec<_> = children.iter().filter_map(|&child| wish(child)).collect();
        let Some(linear) = self.linear_mut(column) else { return Vec::new() };
        let flexible = children.iter().filter(|&&child| wishes.iter().all(|it| it.0 != child));
        let flexible: f32 = flexible.map(|&child| linear.shares[child]).sum();
        let wished: f32 = wishes.iter().map(|it| it.2).sum();
        let granted = wished.min(room - MIN_FLEXIBLE_HEIGHT);
        if flexible > 0.0 && granted > 0.0 {
            let points_per_share = (room - granted) / flexible;
            for (group, pane, height) in wishes {
                let share = height * granted / wished / points_per_share;
                linear.shares[group] = share;
                sized.push(FixedHeight { column, group, pane, share, points_per_share });
            }
        }
        linear.shares.split(children, room)
    }

    /// Turns the shares that the user has dragged back into heights.
    pub fn keep_heights(&mut self, sized: &[FixedHeight]) {
        for &FixedHeight { column, group, pane, share, points_per_share } in sized {
            let now = self.linear_mut(column).map_or(share, |linear| linear.shares[group]);
            if let Some(Tile::Pane(placed)) = self.0.tiles.get_mut(pane).filter(|_| now != share) {
                *placed = Placed::new(placed.key, Some((now * points_per_share).round()));
            }
        }
    }
}

pub fn panes_in(tiles: &Tiles<Placed>, tile: TileId) -> Vec<PaneKey> {
    match tiles.get(tile) {
        Some(Tile::Pane(placed)) => vec![placed.key],
        Some(Tile::Container(it)) => it.children().flat_map(|&it| panes_in(tiles, it)).collect(),
        None => Vec::new(),
    }
}
