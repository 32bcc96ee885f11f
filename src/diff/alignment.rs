//! Lines up two sequences, with the surest matches first and the others between them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Myers' algorithm is quadratic in the differences, so longer stretches are halved.
const MAX_STRETCH: usize = 3000;
/// How often unique items are sought again between those that were found.
const MAX_DEPTH: usize = 12;

/// For each side, what each item is matched by. `None` matches nothing.
pub type Keys = [Vec<Option<u64>>; 2];
pub type Pair = [usize; 2];
pub type Gap = [Range<usize>; 2];

#[derive(Clone)]
pub struct Alignment {
    /// Ascending on both sides.
    pub pairs: Vec<Pair>,
    lengths: [usize; 2],
}

impl Alignment {
    pub fn new(lengths: [usize; 2]) -> Self {
        Self { pairs: Vec::new(), lengths }
    }

    /// What lies before each pair, and after the last.
    pub fn gaps(&self) -> Vec<Gap> {
        between(&self.lengths.map(|length| 0..length), &self.pairs)
    }

    /// Pairs the items whose key at some level is unique in their gap, as in a patience diff.
    pub fn add_unique(&mut self, levels: &[&Keys]) {
        let mut pending: Vec<_> = self.gaps().into_iter().map(|gap| (gap, 0)).collect();
        while let Some((gap, depth)) = pending.pop() {
            if depth == MAX_DEPTH || gap.iter().any(Range::is_empty) {
                continue;
            }
            let mut found: Vec<_> = levels.iter().flat_map(|keys| unique(keys, &gap)).collect();
            // Stable, so that each old item keeps its surest match.
            found.sort_by_key(|pair| pair[0]);
            found.dedup_by_key(|pair| pair[0]);
            let found = longest_ascent(&found);
            if !found.is_empty() {
                pending.extend(between(&gap, &found).into_iter().map(|gap| (gap, depth + 1)));
                self.pairs.extend(found);
            }
        }
        self.pairs.sort_unstable();
    }

    /// Pairs a longest common subsequence of each gap.
    pub fn add_common(&mut self, keys: &Keys) {
        for gap in self.gaps().iter().filter(|gap| !gap.iter().any(Range::is_empty)) {
            let items =
                |side: usize| gap[side].clone().filter_map(move |at| Some((at, keys[side][at]?)));
            let shared = [0, 1].map(|side| {
                let others: FxHashSet<_> = items(1 - side).map(|it| it.1).collect();
                items(side).filter(|it| others.contains(&it.1)).collect::<Vec<_>>()
            });
            common(&shared[0], &shared[1], &mut self.pairs);
        }
        self.pairs.sort_unstable();
    }
}

/// The pairs whose key each side of the gap has once.
pub fn unique(keys: &Keys, gap: &Gap) -> Vec<Pair> {
    let mut seen = FxHashMap::<u64, ([usize; 2], Pair)>::default();
    for side in 0..2 {
        for at in gap[side].clone() {
            if let Some(key) = keys[side][at] {
                let (counts, pair) = seen.entry(key).or_default();
                (counts[side], pair[side]) = (counts[side] + 1, at);
            }
        }
    }
    seen.into_values().filter(|it| it.0 == [1, 1]).map(|it| it.1).collect()
}

fn between(whole: &Gap, pairs: &[Pair]) -> Vec<Gap> {
    let starts = pairs.iter().map(|pair| pair.map(|at| at + 1));
    let starts = [whole.clone().map(|it| it.start)].into_iter().chain(starts);
    let ends = pairs.iter().copied().chain([whole.clone().map(|it| it.end)]);
    starts.zip(ends).map(|(start, end)| [start[0]..end[0], start[1]..end[1]]).collect()
}

/// The most of `pairs`, which ascend on the old side, that ascend on the new side too.
fn longest_ascent(pairs: &[Pair]) -> Vec<Pair> {
    let (mut tails, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, pair) in pairs.iter().enumerate() {
        let length = tails.partition_point(|&tail| pairs[tail][1] < pair[1]);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let chain = std::iter::successors(tails.last().copied(), |&index| previous[index]);
    let mut found: Vec<_> = chain.map(|index| pairs[index]).collect();
    found.reverse();
    found
}

/// Items are places with their keys.
fn common(mut old: &[(usize, u64)], mut new: &[(usize, u64)], pairs: &mut Vec<Pair>) {
    while let ([a, old_rest @ ..], [b, new_rest @ ..]) = (old, new)
        && a.1 == b.1
    {
        pairs.push([a.0, b.0]);
        (old, new) = (old_rest, new_rest);
    }
    while let ([old_rest @ .., a], [new_rest @ .., b]) = (old, new)
        && a.1 == b.1
    {
        pairs.push([a.0, b.0]);
        (old, new) = (old_rest, new_rest);
    }
    if old.len() + new.len() > MAX_STRETCH {
        let (old, new) = (old.split_at(old.len() / 2), new.split_at(new.len() / 2));
        common(old.0, new.0, pairs);
        return common(old.1, new.1, pairs);
    }
    let keys = [old, new].map(|items| items.iter().map(|it| it.1).collect::<Vec<_>>());
    pairs.extend(subsequence(&keys[0], &keys[1]).into_iter().map(|[a, b]| [old[a].0, new[b].0]));
}

/// The places of a longest common subsequence; of two very long sequences, only their common ends.
pub fn subsequence<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<Pair> {
    if old.len() + new.len() > MAX_STRETCH {
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let ends = (start..old.len()).rev().zip((start..new.len()).rev());
        let ends = ends.take_while(|&(a, b)| old[a] == new[b]).map(|(a, b)| [a, b]);
        return (0..start).map(|at| [at, at]).chain(ends).collect();
    }
    let edits = capture_diff_slices(Algorithm::Myers, old, new);
    let kept = edits.iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 == DiffTag::Equal);
    kept.flat_map(|(_, old, new)| old.zip(new)).map(|(a, b)| [a, b]).collect()
}
