//! Which statements are the same under a pairing of names, and which pairing leaves the fewest.

use rustc_hash::FxHashMap;

use super::alignment::{Alignment, Keys, Pair, subsequence, unique};
use super::coded::{Atom, BLANK, Coded, hash};
use super::pairing::{Pairing, STRONG, Votes, WEAK};
use super::{Mobility, Name};

const MAX_ROUNDS: usize = 8;
/// Of a changed statement, so many names are tried for being its only difference.
const MAX_NAMES_TRIED: usize = 32;
/// So many tokens tell the kind of a statement, as in `%1 = fmul`.
pub const HEAD: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// With its place on the other side.
    Same(usize),
    /// With the place of the statement that it is most like.
    Changed(Option<usize>),
}

pub struct Matching {
    pub pairing: Pairing,
    /// The statements that are the same, but for those that have moved where they may.
    pub kept: Alignment,
    /// For each side.
    pub fates: [Vec<Fate>; 2],
}

impl Matching {
    /// Each pairing's matching votes for the next, for as long as that shortens the diff.
    pub fn best(sides: &[Coded; 2]) -> Self {
        let mut best = Self::new(sides, Pairing::elect(sides, Votes::first(sides)));
        // One that is no better than the best may still lead to a better one.
        let mut detour = None::<Self>;
        for _ in 0..MAX_ROUNDS {
            if best.changes() == 0 {
                break;
            }
            let votes = detour.as_ref().unwrap_or(&best).votes(sides);
            let next = Self::new(sides, Pairing::elect(sides, votes));
            if next.changes() < best.changes() {
                (best, detour) = (next, None);
            } else if detour.replace(next).is_some() {
                break;
            }
        }
        best
    }

    fn new(sides: &[Coded; 2], pairing: Pairing) -> Self {
        // Numbered, not hashed: this alone decides what is hidden.
        let mut numbers = FxHashMap::default();
        let exact = keys(sides, |side, at| {
            let next = numbers.len() as u64;
            let key = sides[side].key(at, |name| pairing.atom(side, name));
            Some(*numbers.entry(key).or_insert(next))
        });
        let mobility = |side: usize, at| sides[side].statement(at).mobility;
        let fixed = keys(sides, |side, at| {
            exact[side][at].filter(|_| mobility(side, at) == Mobility::Fixed)
        });
        let mut kept = Alignment::new(sides.each_ref().map(Coded::len));
        for keys in [&fixed, &exact] {
            kept.add_unique(&[keys]);
            kept.add_common(keys);
        }

        let fates = sides.each_ref().map(|side| vec![Fate::Changed(None); side.len()]);
        let mut matching = Self { pairing, kept, fates };
        matching.kept.pairs.clone().into_iter().for_each(|pair| matching.note(pair, Fate::Same));
        let loose = |side: usize| {
            let place = |at| {
                let block = match mobility(side, at) {
                    Mobility::Fixed => return None,
                    Mobility::Within(block) => matching.pairing.atom(side, block),
                    Mobility::Anywhere => BLANK,
                };
                Some(((exact[side][at], block), at))
            };
            matching.changed(side).filter_map(place).collect::<Vec<_>>()
        };
        let (mut old, new): (FxHashMap<_, _>, _) = (loose(0).into_iter().collect(), loose(1));
        for (key, new) in new {
            old.remove(&key).into_iter().for_each(|old| matching.note([old, new], Fate::Same));
        }
        matching.find_likenesses(sides);
        matching
    }

    fn note(&mut self, [old, new]: Pair, fate: impl Fn(usize) -> Fate) {
        (self.fates[0][old], self.fates[1][new]) = (fate(new), fate(old));
    }

    fn is_changed(&self, side: usize, at: usize) -> bool {
        matches!(self.fates[side][at], Fate::Changed(_))
    }

    fn changed(&self, side: usize) -> impl Iterator<Item = usize> {
        (0..self.fates[side].len()).filter(move |&at| self.is_changed(side, at))
    }

    fn changes(&self) -> usize {
        self.changed(0).count() + self.changed(1).count()
    }

    fn find_likenesses(&mut self, sides: &[Coded; 2]) {
        let by = |key: &dyn Fn(usize, usize) -> Option<Vec<Atom>>| {
            keys(sides, |side, at| Some(hash(&self.is_changed(side, at).then(|| key(side, at))??)))
        };
        let pairing = &self.pairing;
        let defined =
            by(&|side, at| Some(vec![pairing.atom(side, sides[side].statement(at).defines?)]));
        let loose = by(&|side, at| Some(sides[side].key(at, |it| pairing.loose_atom(side, it))));
        let shapes = by(&|side, at| Some(sides[side].atoms(at, |_| BLANK)));
        let heads =
            by(&|side, at| Some(sides[side].atoms(at, |_| BLANK).into_iter().take(HEAD).collect()));
        let any = by(&|_, _| Some(Vec::new()));

        let mut alike = self.kept.clone();
        alike.add_unique(&[&defined, &loose]);
        [&shapes, &heads, &any].into_iter().for_each(|keys| alike.add_common(keys));
        // A definition may have changed and moved.
        let moved = unique(&defined, &sides.each_ref().map(|it| 0..it.len()));
        for pair @ [old, new] in moved.into_iter().chain(alike.pairs) {
            if [self.fates[0][old], self.fates[1][new]] == [Fate::Changed(None); 2] {
                self.note(pair, |other| Fate::Changed(Some(other)));
            }
        }
    }

    fn votes(&self, sides: &[Coded; 2]) -> Votes {
        let (mut votes, pairing) = (Votes::default(), &self.pairing);
        for (old, &fate) in self.fates[0].iter().enumerate() {
            let tokens = &sides[0].statement(old).tokens;
            match fate {
                Fate::Same(_) => {
                    let names = tokens.iter().filter_map(|token| token.name);
                    votes.add(names.filter_map(|it| Some((it, pairing.other(0, it)?))), STRONG);
                }
                Fate::Changed(Some(new)) => {
                    let shapes =
                        [(0, old), (1, new)].map(|(side, at)| sides[side].atoms(at, |_| BLANK));
                    let names =
                        |[a, b]: Pair| tokens[a].name.zip(sides[1].statement(new).tokens[b].name);
                    votes.add(
                        subsequence(&shapes[0], &shapes[1]).into_iter().filter_map(names),
                        WEAK,
                    );
                }
                Fate::Changed(None) => {}
            }
        }
        let [old, new] = [0, 1].map(|side| self.near_misses(&sides[side], side));
        for (key, name) in old {
            votes.add(name.zip(new.get(&key).copied().flatten()), STRONG);
        }
        votes
    }

    /// Each changed statement without one of its names, and that name unless several fit.
    fn near_misses(&self, coded: &Coded, side: usize) -> FxHashMap<u64, Option<Name>> {
        let mut found = FxHashMap::<u64, Option<Name>>::default();
        for at in self.changed(side) {
            let names = coded.statement(at).tokens.iter().filter_map(|token| token.name);
            for left_out in names.take(MAX_NAMES_TRIED) {
                let atom =
                    |name| if name == left_out { BLANK } else { self.pairing.atom(side, name) };
                let known = found.entry(hash(&coded.key(at, atom))).or_insert(Some(left_out));
                known.take_if(|known| *known != left_out);
            }
        }
        found
    }
}

fn keys(sides: &[Coded; 2], mut key: impl FnMut(usize, usize) -> Option<u64>) -> Keys {
    [0, 1].map(|side| (0..sides[side].len()).map(|at| key(side, at)).collect())
}
