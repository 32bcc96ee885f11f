//! Names the locals of a function.

use rustc_hash::FxHashMap;

use super::Printer;
use crate::emit::plan::{Locals, Statement};
use crate::ir::Function;

/// For the counters of `for` loops, from the outermost in.
const COUNTERS: [&str; 3] = ["i", "j", "k"];

impl Printer<'_> {
    /// A name for each local: its hint, else a counter's, else one from its value's number.
    pub(super) fn name_locals(
        &self,
        function: &Function,
        locals: &Locals,
        body: &[Statement],
    ) -> Vec<String> {
        let mut scope = self.names.for_function();
        let hints = locals.list.iter().map(|info| function.names.get(&info.value));
        let mut names: Vec<_> = hints.map(|hint| hint.map(|hint| scope.claim(hint))).collect();
        for (name, info) in names.iter_mut().zip(&locals.list).filter(|(name, _)| name.is_none()) {
            // A lane's name is given once: `color_x_3` says less than a number does.
            let spare = function.spare_names.get(&info.value);
            let is_helpful = |spare: &&String| !spare.contains(['.', '[']) || scope.can_give(spare);
            *name = spare.filter(is_helpful).map(|spare| scope.claim(spare));
        }
        let counters: Vec<_> = COUNTERS.into_iter().filter(|name| scope.is_free(name)).collect();
        name_counters(locals, body, &counters, &mut names);
        let has_look_alike = scope.has_any(|name| {
            name.strip_prefix('v')
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        });
        let mut repeats = FxHashMap::with_capacity_and_hasher(names.len(), Default::default());
        let named = names.into_iter().zip(&locals.list).map(|(name, info)| {
            name.unwrap_or_else(|| {
                let main = self.module.origins.main(function[info.value].origin);
                match main.and_then(self.number_of) {
                    Some(number) if !has_look_alike => numbered(number, &mut repeats),
                    Some(number) => scope.claim(&format!("v{number}")),
                    None => scope.claim(info.role),
                }
            })
        });
        named.collect()
    }
}

/// `v12`, then `v12_1`: what claiming would give, where no other name looks like these.
fn numbered(number: u32, repeats: &mut FxHashMap<u32, u32>) -> String {
    let mut name = String::with_capacity(8);
    name.push('v');
    name.push_str(itoa::Buffer::new().format(number));
    if let repeat @ 1.. = *repeats.entry(number).and_modify(|count| *count += 1).or_default() {
        name.push('_');
        name.push_str(itoa::Buffer::new().format(repeat));
    }
    name
}

fn name_counters(locals: &Locals, body: &[Statement], free: &[&str], names: &mut [Option<String>]) {
    for statement in body {
        let mut free = free;
        if let Statement::For { start: Some(start), .. } = statement
            && locals.list[start.local.index()].ty.is_integer()
            && let name @ None = &mut names[start.local.index()]
        {
            *name = free.split_off_first().map(|&first| first.to_owned());
        }
        statement.bodies().for_each(|inner| name_counters(locals, inner, free, names));
    }
}
