//! Declares each local in the narrowest scope that holds all its mentions.
//!
//! A declaration inside a loop resets its variable on each pass. That is safe, since whatever lives
//! across a back edge is also assigned before the loop. Only a dispatch between a loop's entries
//! breaks that rule, by adding back edges of its own.
//!
//! naga's text back ends, and so wgpu on Metal and Direct3D 12, print `continuing` above the loop's
//! body, and Metal's forgets that block's values before `break if`. A `let` that crosses either
//! border is then lost or computed again from variables that have changed, so it becomes a `var`.

use super::{Binding, Local, Locals, Set, Source, Statement};
use crate::ir::Function;

/// A statement's place in a walk of the whole tree.
type Time = u32;

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Place {
    scope: u32,
    position: u32,
    /// The statement around it.
    outer: Time,
}

/// How a local is mentioned.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mention {
    Read,
    Set,
    /// In the head of a `for`.
    Step,
}

#[derive(Clone, Copy)]
struct Mentions {
    first: Time,
    first_kind: Mention,
    /// How many scopes are around the innermost one that holds them all.
    level: u32,
    /// The statement of that scope that holds the first.
    anchor: Time,
    /// The position of the one that holds the last.
    last_position: u32,
    assignments: u32,
    /// The last follows that scope: in the `continuing` of its loop, or in its `break if`.
    is_past_the_end: bool,
    /// The first is a statement that can declare the local, and does not yet.
    is_declared_by_set: bool,
}

/// A scope that the survey is in.
struct Open {
    began: Time,
    /// Its current statement.
    statement: Time,
    place: Place,
    is_past_the_end: bool,
}

/// A declaration of its own, before the statement at `position`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Declaration {
    scope: u32,
    position: u32,
    first: Time,
    local: Local,
}

struct Declarer<'a> {
    function: &'a Function,
    locals: &'a Locals,
    mentions: Vec<Option<Mentions>>,
    /// Indexed by time.
    places: Vec<Place>,
    /// Indexed by scope, for a loop's body: its first statement that may `continue`.
    first_continues: Vec<Option<u32>>,
    open: Vec<Open>,
}

pub fn declare(
    function: &Function,
    locals: &Locals,
    has_dispatch: bool,
    body: &mut Vec<Statement>,
) {
    let mut declarer = Declarer {
        function,
        locals,
        mentions: vec![None; locals.list.len()],
        places: Vec::with_capacity(2 * (locals.list.len() + function.blocks.len())),
        first_continues: Vec::with_capacity(2 * function.blocks.len()),
        open: Vec::with_capacity(8),
    };
    declarer.survey_scope(body);
    let declarations = declarer.choose_places(has_dispatch);
    declarer.insert(body, &mut 0, &mut &declarations[..]);
}

impl Declarer<'_> {
    fn survey_scope(&mut self, body: &[Statement]) {
        self.enter(body);
        self.open.pop();
    }

    /// Surveys a scope and leaves it open.
    fn enter(&mut self, body: &[Statement]) {
        let outer = self.open.last().map_or(0, |outer| outer.statement);
        let place = Place { scope: self.first_continues.len() as u32, position: 0, outer };
        let began = self.places.len() as Time;
        self.first_continues.push(None);
        self.open.push(Open { began, statement: began, place, is_past_the_end: false });
        for (position, statement) in body.iter().enumerate() {
            self.begin_statement(position);
            self.survey(statement);
        }
    }

    fn begin_statement(&mut self, position: usize) {
        if let Some(open) = self.open.last_mut() {
            (open.statement, open.place.position) = (self.places.len() as Time, position as u32);
            self.places.push(open.place);
        }
    }

    fn survey(&mut self, statement: &Statement) {
        let (function, locals) = (self.function, self.locals);
        let mut read = |local| self.mention(local, Mention::Read);
        match statement {
            Statement::Set(set) => return self.survey_set(set, Mention::Set),
            Statement::Effect(value) => {
                return locals.read_by_operands(function, *value, &mut read);
            }
            Statement::If { test, .. } => locals.read_by_test(function, test, &mut read),
            Statement::Switch { selector: value, .. } | Statement::Return(value, _) => {
                locals.read_by(function, *value, &mut read)
            }
            Statement::For { test, step, .. } => {
                locals.read_by_test(function, test, &mut read);
                step.iter().for_each(|step| self.survey_set(step, Mention::Step));
            }
            Statement::Loop { body, continuing, break_if, .. } => {
                // `continuing` sees the body's declarations, as if it were its last statement.
                let (scope, level) = (self.first_continues.len(), self.open.len());
                self.enter(body);
                let first_continue = body.iter().position(Statement::may_continue);
                self.first_continues[scope] = first_continue.map(|at| at as u32);
                self.open[level].is_past_the_end = true;
                self.begin_statement(body.len());
                self.enter(continuing);
                self.open[level + 1].is_past_the_end = true;
                self.begin_statement(continuing.len());
                if let Some(test) = break_if {
                    locals.read_by_test(function, test, &mut |it| self.mention(it, Mention::Read));
                }
                return self.open.truncate(level);
            }
            Statement::Declare(_)
            | Statement::Comment(_)
            | Statement::Break(_)
            | Statement::Continue(_) => return,
        }
        statement.bodies().for_each(|body| self.survey_scope(body));
    }

    fn survey_set(&mut self, set: &Set, kind: Mention) {
        let (function, locals) = (self.function, self.locals);
        locals.read_by_source(function, &set.source, &mut |it| self.mention(it, Mention::Read));
        self.mention(set.local, kind);
    }

    #[inline]
    fn mention(&mut self, local: Local, kind: Mention) {
        let (now, innermost) = (self.places.len() as Time - 1, self.open.len() as u32 - 1);
        let mentions = self.mentions[local.index()].get_or_insert(Mentions {
            first: now,
            first_kind: kind,
            level: innermost,
            anchor: now,
            last_position: 0,
            assignments: 0,
            is_past_the_end: false,
            is_declared_by_set: false,
        });
        let around = loop {
            match self.open.get(mentions.level as usize) {
                Some(open) if open.began <= mentions.first => break open,
                _ => mentions.level -= 1,
            }
            mentions.anchor = self.places[mentions.anchor as usize].outer;
        };
        mentions.last_position = around.place.position;
        mentions.is_past_the_end = around.is_past_the_end;
        mentions.assignments += u32::from(kind != Mention::Read);
    }

    /// Marks the locals that their first assignment declares, and lists the others in order.
    fn choose_places(&mut self, has_dispatch: bool) -> Vec<Declaration> {
        let parameters = self.function.blocks.first().map_or(0, |entry| entry.params.len());
        let mut declarations = Vec::new();
        for (local, mentions) in (0..).map(Local).zip(&mut self.mentions).skip(parameters) {
            let Some(mentions) = mentions else { continue };
            let Mentions { first, first_kind, anchor, .. } = *mentions;
            let mut place = self.places[anchor as usize];
            let is_set_on_entry = first_kind != Mention::Read && anchor == first;
            while has_dispatch && !is_set_on_entry && place.scope != 0 {
                place = self.places[place.outer as usize];
            }
            let limit = self.first_continues[place.scope as usize];
            let limit = limit.filter(|&limit| mentions.is_past_the_end && limit < place.position);
            if is_set_on_entry && first_kind == Mention::Set && limit.is_none() {
                mentions.is_declared_by_set = true;
            } else {
                let position = limit.unwrap_or(place.position);
                declarations.push(Declaration { scope: place.scope, position, first, local });
            }
        }
        declarations.sort_unstable();
        declarations
    }

    /// Meets the scopes in the order of the survey, and takes the `pending` declarations of each.
    fn insert(
        &mut self,
        body: &mut Vec<Statement>,
        next_scope: &mut u32,
        pending: &mut &[Declaration],
    ) {
        let own;
        (own, *pending) =
            pending.split_at(pending.iter().take_while(|it| it.scope == *next_scope).count());
        *next_scope += 1;
        let mut has_counter = false;
        for statement in body.iter_mut() {
            if let Statement::Set(set) = statement {
                self.bind(set);
            } else if !statement.is_simple() {
                has_counter |= matches!(statement, Statement::For { step: Some(_), .. });
                statement.bodies_mut().for_each(|inner| self.insert(inner, next_scope, pending));
            }
        }
        if own.is_empty() && !has_counter {
            return;
        }
        let room = Vec::with_capacity(body.len() + own.len());
        let statements = std::mem::replace(body, room);
        let mut own = own.iter().peekable();
        for (position, mut statement) in (0..).zip(statements) {
            if let Statement::For { start, step: Some(step), .. } = &mut statement {
                *start = self.take_start(body, step.local, position);
            }
            while let Some(next) = own.next_if(|next| next.position == position) {
                body.push(Statement::Declare(next.local));
            }
            body.push(statement);
        }
        body.extend(own.map(|rest| Statement::Declare(rest.local)));
    }

    fn bind(&mut self, set: &mut Set) {
        let Some(mentions) = &mut self.mentions[set.local.index()] else { return };
        if std::mem::take(&mut mentions.is_declared_by_set) {
            // naga evaluates through a `let`, and would reject what then overflows.
            let is_variable = mentions.assignments > 1
                || mentions.is_past_the_end
                || self.is_constant(&set.source);
            set.binding = if is_variable { Binding::Var } else { Binding::Let };
        }
    }

    fn is_constant(&self, source: &Source) -> bool {
        if matches!(source, Source::Compute(_)) {
            return false;
        }
        let mut reads_a_local = false;
        self.locals.read_by_source(self.function, source, &mut |_| reads_a_local = true);
        !reads_a_local
    }

    /// Takes the counter's declaration into the `for` at `position`, if nothing later needs it.
    fn take_start(
        &self,
        before: &mut Vec<Statement>,
        counter: Local,
        position: u32,
    ) -> Option<Box<Set>> {
        let mentions = self.mentions[counter.index()]?;
        let is_start = |last: &mut Statement| {
            matches!(last, Statement::Set(set) if set.local == counter && set.binding == Binding::Var)
                && mentions.last_position == position
        };
        match before.pop_if(is_start)? {
            Statement::Set(set) => Some(set.into()),
            _ => None,
        }
    }
}
