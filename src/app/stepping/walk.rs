//! Where the user stands in a trace, and the commands that move them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Subject;
use super::expression::evaluate;
use super::path::{Path, Turn};
use super::variables::Reading;
use crate::app::command::Command;
use crate::app::heat::Heat;
use crate::app::model::Shader;
use crate::app::selection::Selection;
use crate::document::Entry;
use crate::dxil::debug::Stack;
use crate::finding::InstructionId;

/// One file's, which all its panes show.
#[derive(Default)]
pub struct Stepping {
    /// Each with its condition, which may be empty.
    pub breakpoints: BTreeMap<InstructionId, String>,
    pub watches: Vec<String>,
    /// The variable to paint, for as long as the selection has this revision.
    pub(super) variable: Option<(u64, Subject)>,
    /// Whether the user has asked for the store that the latest load read.
    pub wants_store: bool,
    /// Another entry point of the library, in which the walk is to go on.
    pub wanted_entry: Option<String>,
    pub walk: Option<Walk>,
    pub heat: Heat,
    /// Why the last command did not get where it was meant to.
    pub notice: Option<&'static str>,
}

/// The instruction of `turn` has just run.
#[derive(Clone)]
pub struct Walk {
    pub path: Arc<Path>,
    pub turn: Turn,
    /// Of the call that the user is in, from the entry point. `None` is the innermost.
    pub depth: Option<usize>,
}

impl Walk {
    pub fn instruction(&self) -> InstructionId {
        self.path.instruction(self.turn)
    }

    /// How often an instruction has run so far.
    pub fn count(&self, id: InstructionId) -> usize {
        self.path.visits_until(id, self.turn).len()
    }

    /// When an instruction last ran.
    pub fn latest(&self, id: InstructionId) -> Option<Turn> {
        self.path.visits_until(id, self.turn).last().copied()
    }

    fn next(&self, is_wanted: impl Fn(Turn) -> bool) -> Option<Turn> {
        (self.turn + 1..self.path.len()).find(|&turn| is_wanted(turn))
    }

    fn previous(&self, is_wanted: impl Fn(Turn) -> bool) -> Option<Turn> {
        (0..self.turn).rfind(|&turn| is_wanted(turn))
    }

    /// The calls from the entry point to the one that the user is in.
    pub fn calls(&self) -> Stack {
        let mut stack = self.path.stack(self.turn);
        stack.truncate(self.depth.map_or(usize::MAX, |depth| depth + 1));
        stack
    }

    /// Those in scope, the latest to be assigned first.
    pub fn variables(&self) -> Vec<Reading<'_>> {
        let lines = &self.path.shader().document.debug_info().lines;
        self.path.variables.in_scope(self.turn, lines, &self.calls())
    }

    /// The end of a line of the user's call or of one around it, with the depth of that call.
    fn step_over(&self, command: Command) -> Option<(Turn, usize)> {
        let mut calls = self.calls();
        if command == Command::StepOut {
            calls.pop().filter(|_| !calls.is_empty())?;
        }
        let end = |turn| Some((turn, self.path.ends_line_within(turn, &calls)?));
        match command {
            Command::StepOverBack => (0..self.turn).rev().find_map(end),
            Command::StepOut => (self.turn..self.path.len()).find_map(end),
            _ => (self.turn + 1..self.path.len()).find_map(end),
        }
    }

    /// The same moment of another path, as nearly as it has one.
    fn counterpart(&self, path: &Path) -> Turn {
        if Arc::ptr_eq(&self.path.recording, &path.recording) {
            return path.turn_at(self.path.wave_step(self.turn));
        }
        let same = |turn: Turn| {
            let id = self.path.instruction(turn);
            let count = self.path.visits_until(id, turn).len();
            path.visits(id).iter().take(count).next_back().copied()
        };
        (0..=self.turn).rev().find_map(same).unwrap_or(0)
    }
}

impl Stepping {
    pub fn walk(&self) -> Option<&Walk> {
        self.walk.as_ref()
    }

    /// Ends a walk through any other shader.
    pub fn keep_to(&mut self, shader: &Arc<Shader>, entry: Option<&Entry>) {
        let is_shown = |walk: &Walk| {
            Arc::ptr_eq(&walk.path.recording.shader, shader)
                && Some(&walk.path.recording.entry) == entry
        };
        self.walk.take_if(|walk| !is_shown(walk));
        self.heat.keep_to(shader);
    }

    /// Moves the breakpoints to a shader that was compiled again.
    pub fn carry(&mut self, counterpart: impl Fn(InstructionId) -> Option<InstructionId>) {
        let all = std::mem::take(&mut self.breakpoints).into_iter();
        self.breakpoints = all.filter_map(|(id, it)| Some((counterpart(id)?, it))).collect();
    }

    /// Changes to another path, and stays at the same instruction if that runs it.
    pub fn follow(&mut self, path: &Arc<Path>, selection: &mut Selection) {
        if self.walk.as_ref().is_some_and(|walk| Arc::ptr_eq(&walk.path, path)) {
            return;
        }
        let before = self.walk.as_ref().map(Walk::instruction);
        // A value that the user has painted is the one that they want to see made.
        let selected = || path.visits(selection.main()?).last().copied();
        let turn =
            self.walk.as_ref().map(|walk| walk.counterpart(path)).or_else(selected).unwrap_or(0);
        (self.walk, self.notice) = (Some(Walk { path: Arc::clone(path), turn, depth: None }), None);
        if before.is_none() && selection.main().is_none()
            || before.is_some() && before == selection.main()
        {
            self.go_to(turn, selection);
        }
    }

    pub fn go_to(&mut self, turn: Turn, selection: &mut Selection) {
        if let Some(walk) = &mut self.walk {
            (walk.turn, walk.depth) = (turn.min(walk.path.len() - 1), None);
            selection.set([walk.instruction()], None);
            self.notice = None;
        }
    }

    /// Goes to a turn, as the call at this depth sees it.
    pub fn go_to_call(&mut self, turn: Turn, depth: usize, selection: &mut Selection) {
        self.go_to(turn, selection);
        self.walk.iter_mut().for_each(|walk| walk.depth = Some(depth));
    }

    /// Goes to where a variable was last assigned, and paints all of it.
    pub fn go_to_variable(&mut self, turn: Turn, subject: Subject, selection: &mut Selection) {
        self.go_to(turn, selection);
        self.variable = Some((selection.revision(), subject));
    }

    /// A line ends with one component of a vector, and all of that is worth seeing.
    fn paint_assigned(&mut self, selection: &Selection) {
        let Some(walk) = &self.walk else { return };
        let assigned = walk.variables().into_iter().find(|it| it.assigned == walk.turn);
        self.variable = assigned.map(|it| (selection.revision(), Subject::of_variable(walk, &it)));
    }

    /// For an instruction, how many of its locations lie in calls deeper than the user's.
    pub fn stepped_over(&self) -> impl Fn(InstructionId) -> usize + Copy + use<> {
        let current = self.walk().and_then(|walk| {
            let stack = walk.path.shader().document.debug_info().lines.stack(walk.instruction());
            let deeper = stack.iter().skip(walk.depth? + 1).filter(|it| it.location.is_some());
            Some((walk.instruction(), deeper.count()))
        });
        move |id| current.filter(|it| it.0 == id).map_or(0, |it| it.1)
    }

    /// Whether a turn is at a breakpoint whose condition holds. One that cannot be evaluated stops
    /// the run, so that a mistake in it shows.
    pub fn breaks_at(&self, path: &Arc<Path>, turn: Turn) -> Result<bool, String> {
        match self.breakpoints.get(&path.instruction(turn)).map(|it| it.trim()) {
            None => Ok(false),
            Some("") => Ok(true),
            Some(condition) => {
                let walk = Walk { path: Arc::clone(path), turn, depth: None };
                evaluate(condition, &walk.variables(), &path.recording.constants)?.is_true()
            }
        }
    }

    /// Clears the breakpoints among some instructions or, if there is none, sets one.
    pub fn toggle_breakpoint(&mut self, ids: &[InstructionId]) {
        let count = self.breakpoints.len();
        ids.iter().for_each(|id| _ = self.breakpoints.remove(id));
        if self.breakpoints.len() == count {
            let chosen =
                self.walk.as_ref().and_then(|it| it.path.representative(ids.iter().copied()));
            self.breakpoints.extend(chosen.or(ids.last().copied()).map(|id| (id, String::new())));
        }
    }

    /// Whether it acted on the command.
    pub fn command(&mut self, command: Command, selection: &mut Selection) -> bool {
        use Command as C;
        if command == C::ToggleBreakpoint {
            self.toggle_breakpoint(selection.instructions());
            return true;
        }
        let Some(walk) = &self.walk else { return false };
        let (path, last) = (&*walk.path, walk.path.len() - 1);
        let is_breakpoint = |turn| self.breaks_at(&walk.path, turn) != Ok(false);
        // Without lines, a step is one instruction.
        let command = match command {
            C::StepOver | C::StepInto if !path.has_lines() => C::Step,
            C::StepOverBack | C::StepIntoBack if !path.has_lines() => C::StepBack,
            other => other,
        };
        let (found, otherwise) = match command {
            C::GoToStore => {
                self.wants_store = true;
                return true;
            }
            C::StepOver | C::StepOverBack | C::StepOut => {
                if let Some((turn, depth)) = walk.step_over(command) {
                    self.go_to_call(turn, depth, selection);
                    self.paint_assigned(selection);
                    return true;
                }
                let notice = match command {
                    C::StepOver => "This is the last line",
                    C::StepOverBack => "This is the first line",
                    _ if path.has_lines() => "This is the entry point",
                    _ => "Calls need debug info: compile with -Zi",
                };
                (None, notice)
            }
            C::Step => (walk.next(|_| true), "This is the last instruction"),
            C::StepBack => (walk.previous(|_| true), "This is the first instruction"),
            C::StepInto => (walk.next(|it| path.ends_line(it)), "This is the last line"),
            C::StepIntoBack => (walk.previous(|it| path.ends_line(it)), "This is the first line"),
            C::Continue => {
                (walk.next(|it| it == last || is_breakpoint(it)), "This is the last instruction")
            }
            C::ContinueBack => {
                (walk.previous(|it| it == 0 || is_breakpoint(it)), "This is the first instruction")
            }
            C::RunToCursor => {
                // It may lie behind, since the whole run is known.
                let wanted = path.representative(selection.instructions().iter().copied());
                let is_wanted = |turn| Some(path.instruction(turn)) == wanted;
                let found = walk.next(is_wanted).or_else(|| walk.latest(wanted?));
                (
                    found,
                    if wanted.is_some() {
                        "This lane never runs the selection"
                    } else {
                        "Select an instruction first"
                    },
                )
            }
            C::RunToNan => search(
                walk,
                |it| path.makes_special(it),
                [
                    "No NaN or infinity arises in this lane",
                    "No other NaN or infinity arises in this lane",
                ],
            ),
            C::RunToDiscard => search(
                walk,
                |it| path.discards(it),
                ["This lane is not discarded", "This is where it is discarded"],
            ),
            C::RunToFlag => search(
                walk,
                |it| path.event(it).is_some(),
                [
                    "This lane uses no undefined value, stays in bounds, and meets no race",
                    "Nothing else is flagged in this lane",
                ],
            ),
            _ => return false,
        };
        match found {
            Some(turn) => {
                self.go_to(turn, selection);
                if matches!(command, C::StepInto | C::StepIntoBack) {
                    self.paint_assigned(selection);
                }
            }
            None => self.notice = Some(otherwise),
        }
        true
    }
}

/// Goes on from the start once it has passed the end. The notices are for none, and for no other.
fn search(
    walk: &Walk,
    is_wanted: impl Fn(Turn) -> bool,
    notices: [&'static str; 2],
) -> (Option<Turn>, &'static str) {
    let found = walk.next(&is_wanted).or_else(|| (0..walk.turn).find(|&turn| is_wanted(turn)));
    (found, notices[usize::from(is_wanted(walk.turn))])
}
