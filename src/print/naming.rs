//! Names the locals of a function.

use std::ops::{Index, Range};

use rustc_hash::FxHashMap;

use crate::finding::InstructionId;
use crate::ir::{Function, Module, Names};
use crate::plan::{Local, Locals, Statement};

/// Gives an instruction's `%` number in the listing, for naming its value.
pub type NumberOf<'a> = &'a dyn Fn(InstructionId) -> Option<u32>;

/// For the counters of `for` loops, from the outermost in.
const COUNTERS: [&str; 3] = ["i", "j", "k"];

/// The name of each local, all in one string.
pub struct LocalNames {
    text: String,
    /// Empty for one that has no name yet.
    ranges: Vec<Range<usize>>,
}

impl Index<Local> for LocalNames {
    type Output = str;

    #[inline]
    fn index(&self, local: Local) -> &str {
        &self.text[self.ranges[local.index()].clone()]
    }
}

impl LocalNames {
    fn has(&self, local: Local) -> bool {
        !self.ranges[local.index()].is_empty()
    }

    fn set(&mut self, local: Local, name: &str) {
        self.ranges[local.index()] = self.text.len()..self.text.len() + name.len();
        self.text.push_str(name);
    }

    /// `v12`, then `v12_1`: what claiming would give, where no other name looks like these.
    fn set_numbered(&mut self, local: Local, number: u32, repeat: u32) {
        let start = self.text.len();
        self.text.push('v');
        self.text.push_str(itoa::Buffer::new().format(number));
        if repeat > 0 {
            self.text.push('_');
            self.text.push_str(itoa::Buffer::new().format(repeat));
        }
        self.ranges[local.index()] = start..self.text.len();
    }

    fn name_counters(&mut self, locals: &Locals, body: &[Statement], free: &[&str]) {
        for statement in body.iter().filter(|statement| !statement.is_simple()) {
            let mut free = free;
            if let Statement::For { start: Some(start), .. } = statement
                && locals.list[start.local.index()].ty.is_integer()
                && !self.has(start.local)
                && let Some(name) = free.split_off_first()
            {
                self.set(start.local, name);
            }
            statement.bodies().for_each(|inner| self.name_counters(locals, inner, free));
        }
    }

    /// A name for each local: the user's, else its hint, else a counter's, else one from its value's number.
    pub fn choose(
        (module, function): (&Module, &Function),
        locals: &Locals,
        body: &[Statement],
        scope: &mut Names,
        number_of: NumberOf<'_>,
    ) -> Self {
        let (count, each) = (locals.list.len(), || (0..).map(Local).zip(&locals.list));
        let mut names =
            LocalNames { text: String::with_capacity(8 * count), ranges: vec![0..0; count] };
        for (value, name) in module.given_names(function) {
            if let Some(local) = locals.home(value).filter(|&local| !names.has(local)) {
                names.set(local, &scope.claim_in_place(name));
            }
        }
        for (local, info) in each() {
            if let Some(hint) = function.names.get(&info.value).filter(|_| !names.has(local)) {
                names.set(local, &scope.claim_in_place(hint));
            }
        }
        for (local, info) in each() {
            // A lane's name is given once: `color_x_3` says less than a number does.
            if let Some(spare) = function.spare_names.get(&info.value)
                && !names.has(local)
                && (!spare.contains(['.', '[']) || scope.can_give(spare))
            {
                names.set(local, &scope.claim_in_place(spare));
            }
        }
        if function.blocks.len() > 1 {
            let free: Vec<_> = COUNTERS.into_iter().filter(|name| scope.is_free(name)).collect();
            names.name_counters(locals, body, &free);
        }
        let has_look_alike = scope.has_numbered(b'v');
        let mut repeats = FxHashMap::with_capacity_and_hasher(count, Default::default());
        for (local, info) in each() {
            if names.has(local) {
                continue;
            }
            let main = module.origins.main(function[info.value].origin);
            match main.and_then(number_of) {
                Some(number) if !has_look_alike => {
                    let repeat = *repeats.entry(number).and_modify(|it| *it += 1).or_default();
                    names.set_numbered(local, number, repeat);
                }
                Some(number) => names.set(local, &scope.claim(&format!("v{number}"))),
                None => names.set(local, &scope.claim_in_place(info.role)),
            }
        }
        names
    }
}
