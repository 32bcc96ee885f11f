//! Marks where the code of each inlined function begins and ends. It needs debug info.

use rustc_hash::FxHashMap;

use super::Statement;
use crate::dxil::debug::{CallIndex, InlinedCalls};
use crate::ir::{Function, Module, Origin};

/// A call that comes to less needs no heading.
const MIN_STATEMENTS: usize = 2;
/// This many statements in a row may come from elsewhere, as the compiler has moved them.
const MAX_STRAYS: usize = 1;

/// For a printer to call last: no other step expects a comment.
pub fn mark_inlined_calls(module: &Module, function: &Function, body: &mut Vec<Statement>) {
    if module.inlined.calls.is_empty() {
        return;
    }
    let marker = Marker { module, function, calls: &module.inlined };
    // A call that is all of the function is what the function's own name stands for.
    let mut chains = body.iter().filter_map(|it| marker.chain(it));
    let mut whole = chains.next().unwrap_or_default();
    chains.for_each(|chain| whole.retain(|call| chain.contains(call)));
    marker.mark(body, &whole);
}

struct Marker<'a> {
    module: &'a Module,
    function: &'a Function,
    calls: &'a InlinedCalls,
}

/// Statements of one list that belong to one call.
struct Run {
    call: CallIndex,
    first: usize,
    last: usize,
    /// With those inside them.
    statements: usize,
}

/// How many statements each call has.
type Counts = FxHashMap<CallIndex, usize>;

impl Marker<'_> {
    /// From the outermost call inwards. `None` for a statement that could be anyone's.
    fn chain(&self, statement: &Statement) -> Option<Vec<CallIndex>> {
        let origin: Origin = match statement {
            Statement::Set(set) => set.origin,
            Statement::Effect(value) => self.function[*value].origin,
            Statement::If { origin, .. }
            | Statement::Switch { origin, .. }
            | Statement::Loop { origin, .. }
            | Statement::For { origin, .. } => *origin,
            _ => return None,
        };
        let place = self.calls.places.get(&self.module.origins.main(origin)?);
        let mut chain: Vec<_> = self.calls.chain(place.map(|it| it.0)).collect();
        chain.reverse();
        Some(chain)
    }

    /// `open` are the calls that the list lies in.
    fn mark(&self, body: &mut Vec<Statement>, open: &[CallIndex]) -> Counts {
        let mut all = Counts::default();
        let (mut runs, mut current) = (Vec::<Run>::new(), Vec::<(usize, usize)>::new());
        for (at, statement) in body.iter_mut().enumerate() {
            let Some(chain) = self.chain(statement) else { continue };
            let mut own: Counts = chain.iter().map(|&call| (call, 1)).collect();
            for inner in statement.bodies_mut() {
                for (call, count) in self.mark(inner, &[open, &chain].concat()) {
                    *own.entry(call).or_default() += count;
                }
            }
            own.iter().for_each(|(&call, count)| *all.entry(call).or_default() += count);
            // Each is a run, and how many statements have come since its last.
            current.retain_mut(|(run, strays)| {
                *strays = if chain.contains(&runs[*run].call) { 0 } else { *strays + 1 };
                *strays <= MAX_STRAYS
            });
            for &call in chain.iter().filter(|call| !open.contains(call)) {
                let run = current.iter().map(|it| it.0).find(|&run| runs[run].call == call);
                let run = run.unwrap_or_else(|| {
                    runs.push(Run { call, first: at, last: at, statements: 0 });
                    current.push((runs.len() - 1, 0));
                    runs.len() - 1
                });
                runs[run].last = at;
                runs[run].statements += own[&call];
            }
        }
        runs.retain(|run| run.statements >= MIN_STATEMENTS);
        // A comment would part an `else` from its `if`.
        if !runs.is_empty() && body.len() > 1 {
            self.insert(body, &runs);
        }
        all
    }

    fn insert(&self, body: &mut Vec<Statement>, runs: &[Run]) {
        let mut comments = vec![None; body.len()];
        for run in runs.iter().rev() {
            if let Some(after) = comments.get_mut(run.last + 1) {
                *after = Some(format!("end of {}", self.calls.get(run.call).name()));
            }
        }
        for starting in runs.chunk_by(|a, b| a.first == b.first) {
            let mut names: Vec<_> =
                starting.iter().map(|it| self.calls.get(it.call).name()).collect();
            // An overload often only calls another.
            names.dedup();
            let site = self.calls.get(starting[0].call).site.as_ref();
            let site = site.map(|it| format!(", called at {it}")).unwrap_or_default();
            comments[starting[0].first] = Some(names.join(" > ") + &site);
        }
        for (statement, comment) in std::mem::take(body).into_iter().zip(comments) {
            body.extend(comment.map(|text| Statement::Comment(one_line(&text))));
            body.push(statement);
        }
    }
}

/// Names come from the file. No language ends a comment at these letters, or carries it on.
fn one_line(text: &str) -> String {
    let is_safe = |it: char| it.is_ascii_alphanumeric() || " _.,:<>-~()[]+=*".contains(it);
    text.chars().map(|it| if is_safe(it) { it } else { '_' }).collect()
}
