//! Declares each local in the narrowest scope that holds all its mentions.
//!
//! A declaration inside a loop resets its variable on each pass. That is safe, since whatever lives
//! across a back edge is also assigned before the loop. Only a dispatch between a loop's entries
//! breaks that rule, by adding back edges of its own.

use super::{Binding, Local, Locals, Set, Source, Statement};
use crate::ir::Function;

/// A statement's place in a walk of the whole tree.
type Time = u32;

#[derive(Clone, Copy)]
struct Mentions {
    first: Time,
    /// The innermost scope around all of them.
    scope: usize,
    /// The latest statement of that scope that holds one.
    last_statement: usize,
    assignments: u32,
    /// The first is an assignment that does not read the local.
    starts_assigned: bool,
    /// The last is in the `continuing` of the loop whose body is `scope`.
    is_in_continuing: bool,
}

#[derive(Default)]
struct Scope {
    /// When each of its statements begins.
    starts: Vec<Time>,
    /// For a loop's body: its first statement that may `continue`.
    first_continue: Option<usize>,
    has_reached_continuing: bool,
    /// Each local that it declares, after the position of the statement that it must precede.
    declared: Vec<(usize, Time, Local)>,
}

struct Declarer<'a> {
    function: &'a Function,
    locals: &'a Locals,
    mentions: Vec<Option<Mentions>>,
    scopes: Vec<Scope>,
    open: Vec<usize>,
    now: Time,
}

pub fn declare(
    function: &Function,
    locals: &Locals,
    has_dispatch: bool,
    body: &mut Vec<Statement>,
) {
    let mentions = vec![None; locals.list.len()];
    let mut declarer =
        Declarer { function, locals, mentions, scopes: Vec::new(), open: Vec::new(), now: 0 };
    declarer.survey_scope(body);
    let parameters = function.blocks.first().map_or(0, |entry| entry.params.len());
    for (local, mentions) in (0..).map(Local).zip(&mut declarer.mentions).skip(parameters) {
        let Some(mentions) = mentions else { continue };
        let is_set_on_entry = mentions.starts_assigned
            && declarer.scopes[mentions.scope].starts.binary_search(&mentions.first).is_ok();
        if has_dispatch && !is_set_on_entry {
            mentions.scope = 0;
        }
        let scope = &mut declarer.scopes[mentions.scope];
        let position = scope.starts.partition_point(|&start| start <= mentions.first) - 1;
        let limit = scope.first_continue.filter(|_| mentions.is_in_continuing);
        scope.declared.push((position.min(limit.unwrap_or(position)), mentions.first, local));
    }
    declarer.insert(body, &mut 0);
}

impl Declarer<'_> {
    fn survey_scope(&mut self, body: &[Statement]) {
        self.enter(body);
        self.open.pop();
    }

    /// Surveys a scope and leaves it open.
    fn enter(&mut self, body: &[Statement]) -> usize {
        let scope = self.scopes.len();
        self.scopes.push(Scope::default());
        self.open.push(scope);
        for statement in body {
            self.begin_statement(scope);
            self.survey(statement);
        }
        scope
    }

    fn begin_statement(&mut self, scope: usize) {
        self.now += 1;
        self.scopes[scope].starts.push(self.now);
    }

    fn survey(&mut self, statement: &Statement) {
        let (function, locals) = (self.function, self.locals);
        let mut read = |local| self.mention(local, false);
        match statement {
            Statement::Set(set) => self.survey_set(set),
            Statement::Effect(value) => locals.read_by_operands(function, *value, &mut read),
            Statement::If { test, .. } => locals.read_by_test(function, test, &mut read),
            Statement::Switch { selector: value, .. } | Statement::Return(value, _) => {
                locals.read_by(function, *value, &mut read)
            }
            Statement::For { test, step, .. } => {
                locals.read_by_test(function, test, &mut read);
                step.iter().for_each(|step| self.survey_set(step));
            }
            Statement::Loop { body, continuing, break_if, .. } => {
                // `continuing` sees the body's declarations, as if it were its last statement.
                let outer = self.enter(body);
                self.scopes[outer].first_continue = body.iter().position(Statement::may_continue);
                self.scopes[outer].has_reached_continuing = true;
                self.begin_statement(outer);
                let inner = self.enter(continuing);
                self.begin_statement(inner);
                if let Some(test) = break_if {
                    locals.read_by_test(function, test, &mut |local| self.mention(local, false));
                }
                return self.open.truncate(self.open.len() - 2);
            }
            Statement::Declare(_) | Statement::Break(_) | Statement::Continue(_) => {}
        }
        statement.bodies().for_each(|body| self.survey_scope(body));
    }

    fn survey_set(&mut self, set: &Set) {
        let (function, locals) = (self.function, self.locals);
        locals.read_by_source(function, &set.source, &mut |local| self.mention(local, false));
        self.mention(set.local, true);
    }

    fn mention(&mut self, local: Local, is_assignment: bool) {
        let mentions = self.mentions[local.index()].get_or_insert(Mentions {
            first: self.now,
            scope: 0,
            last_statement: 0,
            assignments: 0,
            starts_assigned: is_assignment,
            is_in_continuing: false,
        });
        let around =
            self.open.partition_point(|&open| self.scopes[open].starts[0] <= mentions.first);
        mentions.scope = self.open[around - 1];
        let scope = &self.scopes[mentions.scope];
        mentions.last_statement = scope.starts.len() - 1;
        mentions.is_in_continuing = scope.has_reached_continuing;
        mentions.assignments += u32::from(is_assignment);
    }

    /// Meets the scopes in the order of the survey.
    fn insert(&mut self, body: &mut Vec<Statement>, next_scope: &mut usize) {
        let mut scope = std::mem::take(&mut self.scopes[*next_scope]);
        *next_scope += 1;
        scope.declared.sort_unstable();
        let mut declared = scope.declared.into_iter().peekable();
        let statements = std::mem::replace(body, Vec::with_capacity(scope.starts.len()));
        for (position, mut statement) in statements.into_iter().enumerate() {
            statement.bodies_mut().for_each(|inner| self.insert(inner, next_scope));
            if let Statement::For { start, step: Some(step), .. } = &mut statement {
                *start = self.take_start(body, step.local, position);
            }
            while let Some((_, _, local)) = declared.next_if(|next| next.0 == position) {
                match (&mut statement, self.mentions[local.index()]) {
                    (Statement::Set(set), Some(mentions))
                        if set.local == local && mentions.starts_assigned =>
                    {
                        // naga evaluates through a `let`, and would reject what then overflows.
                        let is_variable = mentions.assignments > 1 || self.is_constant(&set.source);
                        set.binding = if is_variable { Binding::Var } else { Binding::Let };
                    }
                    _ => body.push(Statement::Declare(local)),
                }
            }
            body.push(statement);
        }
        body.extend(declared.map(|(_, _, local)| Statement::Declare(local)));
    }

    fn is_constant(&self, source: &Source) -> bool {
        let mut reads_a_local = false;
        self.locals.read_by_source(self.function, source, &mut |_| reads_a_local = true);
        !reads_a_local && !matches!(source, Source::Compute(_))
    }

    /// Takes the counter's declaration into the `for` at `position`, if nothing later needs it.
    fn take_start(
        &self,
        before: &mut Vec<Statement>,
        counter: Local,
        position: usize,
    ) -> Option<Set> {
        let mentions = self.mentions[counter.index()]?;
        let is_start = |last: &mut Statement| {
            matches!(last, Statement::Set(set) if set.local == counter && set.binding == Binding::Var)
                && mentions.last_statement == position
        };
        match before.pop_if(is_start)? {
            Statement::Set(set) => Some(set),
            _ => None,
        }
    }
}
