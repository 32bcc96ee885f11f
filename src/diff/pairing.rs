//! Guesses which name of the new text is which of the old, by votes of the statements.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Name;
use super::alignment::{Alignment, Keys, Pair, unique};
use super::coded::{Atom, BLANK, Coded, hash};

/// The vote of a statement that is the same on both sides if the two names are one.
pub const STRONG: u32 = 4;
/// The vote of a statement that only looks alike.
pub const WEAK: u32 = 1;
/// With this many, two names are paired even though their definitions differ.
const SURE: u32 = 2 * STRONG;
/// How many steps back the definitions of operands are compared, short of all the way.
const DEPTHS: usize = 3;

/// One-to-one.
pub struct Pairing {
    /// For each side, each name's counterpart.
    others: [Vec<Option<Name>>; 2],
}

#[derive(Default)]
pub struct Votes(FxHashMap<[Name; 2], u32>);

impl Votes {
    /// The votes of one statement.
    pub fn add(&mut self, pairs: impl IntoIterator<Item = (Name, Name)>, weight: u32) {
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs.into_iter().for_each(|(old, new)| *self.0.entry([old, new]).or_default() += weight);
    }

    /// From what the statements compute and where they stand, with no pairing to go by.
    pub fn first(sides: &[Coded; 2]) -> Self {
        let [old, new] = sides.each_ref().map(Fingerprints::new);
        let levels = old.levels.into_iter().zip(new.levels);
        let levels: Vec<Keys> = levels.map(|(old, new)| [old, new]).collect();
        let (whole, shapes) = (&levels[0], &levels[levels.len() - 1]);
        let kinds = [old.kinds, new.kinds];
        let names = |pair: Pair| {
            let kind = |side: usize, name: Name| kinds[side][name.index()];
            // Operands may have traded places, if that makes the statements alike.
            let [old, new] = [0, 1].map(|side| sides[side].key(pair[side], |it| kind(side, it)));
            let [old, new] = [0, 1].map(|side| match old == new {
                true => sides[side].names(pair[side], |it| kind(side, it)),
                false => sides[side]
                    .statement(pair[side])
                    .tokens
                    .iter()
                    .filter_map(|it| it.name)
                    .collect(),
            });
            old.into_iter().zip(new)
        };

        let (mut votes, lengths) = (Self::default(), sides.each_ref().map(Coded::len));
        for [old, new] in unique(whole, &lengths.map(|length| 0..length)) {
            votes.add(sides[0].statement(old).defines.zip(sides[1].statement(new).defines), SURE);
        }
        let mut alignment = Alignment::new(lengths);
        alignment.add_unique(&levels.iter().collect::<Vec<_>>());
        alignment.pairs.iter().for_each(|&pair| votes.add(names(pair), STRONG - WEAK));
        alignment.add_common(shapes);
        for pair @ &[old, new] in &alignment.pairs {
            votes.add(names(*pair), WEAK);
            // A definition outweighs one use.
            votes.add(sides[0].statement(old).defines.zip(sides[1].statement(new).defines), WEAK);
        }
        votes
    }
}

struct Fingerprints {
    /// A hash for each statement, of all that feeds it, then of less and less, then of it alone.
    levels: Vec<Vec<Option<u64>>>,
    /// For each name, the shape of its definition.
    kinds: Vec<Atom>,
}

impl Fingerprints {
    fn new(side: &Coded) -> Self {
        let mut known = vec![BLANK; side.text.spellings.len()];
        let (mut levels, mut kinds) = (Vec::new(), Vec::new());
        for depth in 0..=DEPTHS + 1 {
            let (before, mut hashes) = (known.clone(), Vec::with_capacity(side.len()));
            for at in 0..side.len() {
                // The last pass sees its own results, and so reaches all the way back.
                let operands = if depth > DEPTHS { &known } else { &before };
                let own = hash(&side.key(at, |name| operands[name.index()]));
                if let Some(name) = side.statement(at).defines {
                    known[name.index()] = Atom::Like(own);
                }
                hashes.push(Some(own));
            }
            if depth == 0 {
                kinds.clone_from(&known);
            }
            levels.insert(0, hashes);
        }
        Self { levels, kinds }
    }
}

impl Pairing {
    pub fn elect(sides: &[Coded; 2], votes: Votes) -> Self {
        let others = sides.each_ref().map(|side| vec![None; side.text.spellings.len()]);
        let (mut pairing, mut ranked): (_, Vec<_>) =
            (Self { others }, votes.0.into_iter().collect());
        ranked.sort_unstable_by_key(|&(names, count)| (Reverse(count), names));
        let (sure, unsure) = ranked.split_at(ranked.partition_point(|it| it.1 >= SURE));
        sure.iter().for_each(|it| pairing.join(it.0));
        pairing.number_values(sides);
        unsure.iter().for_each(|it| pairing.join(it.0));
        pairing
    }

    pub fn other(&self, side: usize, name: Name) -> Option<Name> {
        self.others[side][name.index()]
    }

    /// Equal for two names only if they are one, or are paired.
    pub fn atom(&self, side: usize, name: Name) -> Atom {
        match side {
            0 => Atom::Shared(name),
            _ => self.other(side, name).map_or(Atom::Fresh(name), Atom::Shared),
        }
    }

    /// As [`Self::atom`], but equal for all names that have no counterpart.
    pub fn loose_atom(&self, side: usize, name: Name) -> Atom {
        self.other(side, name).map_or(BLANK, |_| self.atom(side, name))
    }

    /// Does nothing if either is taken.
    fn join(&mut self, [old, new]: [Name; 2]) {
        if self.other(0, old).is_none() && self.other(1, new).is_none() {
            (self.others[0][old.index()], self.others[1][new.index()]) = (Some(new), Some(old));
        }
    }

    /// Pairs the names that the same operation makes of paired operands, wherever they stand.
    fn number_values(&mut self, sides: &[Coded; 2]) {
        let definition = |pairing: &Self, side: usize, at: usize| {
            let own = sides[side].statement(at).defines;
            let own = own.filter(|&name| pairing.other(side, name).is_none())?;
            let atom = |name| if name == own { BLANK } else { pairing.atom(side, name) };
            Some((sides[side].key(at, atom), own))
        };
        let mut defined = FxHashMap::<_, Vec<_>>::default();
        for (key, name) in (0..sides[0].len()).filter_map(|at| definition(self, 0, at)) {
            defined.entry(key).or_default().push(name);
        }
        for at in 0..sides[1].len() {
            if let Some((key, new)) = definition(self, 1, at)
                && let Some(&[old]) = defined.get(&key).map(Vec::as_slice)
            {
                self.join([old, new]);
            }
        }
    }
}
