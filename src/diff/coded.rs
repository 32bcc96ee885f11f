//! Statements as rows of numbers, which can be compared under any renaming.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Name, Statement, Text};

/// What a token is compared by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Word(u32),
    /// A name of the old text, or one of the new text that is paired with it.
    Shared(Name),
    /// A name that only the new text has.
    Fresh(Name),
    /// Any name, or any with this hash.
    Like(u64),
}

pub const BLANK: Atom = Atom::Like(0);

pub fn hash(atoms: &[Atom]) -> u64 {
    FxBuildHasher.hash_one(atoms)
}

pub struct Coded<'a> {
    pub text: &'a Text,
    /// For each statement, the number of each token's word, and then that of its details.
    words: Vec<Vec<u32>>,
}

impl<'a> Coded<'a> {
    /// Equal words get equal numbers.
    pub fn both(texts: [&'a Text; 2]) -> [Self; 2] {
        let (mut words, mut details) = (FxHashMap::default(), FxHashMap::default());
        let mut code = |statement: &'a Statement| {
            let mut row = Vec::with_capacity(statement.tokens.len() + 1);
            for token in &statement.tokens {
                let next = words.len() as u32;
                row.push(*words.entry(&statement.text[token.span.clone()]).or_insert(next));
            }
            let next = details.len() as u32;
            row.push(*details.entry(&statement.details).or_insert(next));
            row
        };
        texts.map(|text| Self { text, words: text.statements.iter().map(&mut code).collect() })
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn statement(&self, at: usize) -> &'a Statement {
        &self.text.statements[at]
    }

    /// One for each token, as written.
    pub fn atoms(&self, at: usize, atom_of: impl Fn(Name) -> Atom) -> Vec<Atom> {
        let tokens = self.statement(at).tokens.iter().zip(&self.words[at]);
        tokens.map(|(token, &word)| token.name.map_or(Atom::Word(word), &atom_of)).collect()
    }

    /// Equal for statements that mean the same, given what their names stand for.
    pub fn key(&self, at: usize, atom_of: impl Fn(Name) -> Atom) -> Vec<Atom> {
        let mut atoms = self.atoms(at, atom_of);
        if !self.statement(at).commuting.is_empty() {
            atoms = self.order(at, &atoms).into_iter().map(|place| atoms[place]).collect();
        }
        atoms.extend(self.words[at].last().copied().map(Atom::Word));
        atoms
    }

    /// The statement's names, in the order in which its key has them.
    pub fn names(&self, at: usize, atom_of: impl Fn(Name) -> Atom) -> Vec<Name> {
        let (order, tokens) =
            (self.order(at, &self.atoms(at, atom_of)), &self.statement(at).tokens);
        order.into_iter().filter_map(|place| tokens[place].name).collect()
    }

    /// The places of the tokens, with the commuting runs sorted.
    fn order(&self, at: usize, atoms: &[Atom]) -> Vec<usize> {
        let runs = &self.statement(at).commuting;
        let (mut order, mut sorted): (Vec<_>, _) = ((0..atoms.len()).collect(), runs.clone());
        sorted.sort_by_key(|run| &atoms[run.clone()]);
        for (to, from) in runs.iter().cloned().flatten().zip(sorted.into_iter().flatten()) {
            order[to] = from;
        }
        order
    }
}
