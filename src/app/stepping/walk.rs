//! Where the user stands in a trace, and the commands that move them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::path::{Path, Turn};
use crate::app::command::Command;
use crate::app::model::Shader;
use crate::app::selection::Selection;
use crate::document::Entry;
use crate::finding::InstructionId;

/// One file's, which all its panes show.
#[derive(Default)]
pub struct Stepping {
    pub breakpoints: BTreeSet<InstructionId>,
    pub walk: Option<Walk>,
    /// Why the last command did not get where it was meant to.
    pub notice: Option<&'static str>,
}

/// The instruction of `turn` has just run.
#[derive(Clone)]
pub struct Walk {
    pub path: Arc<Path>,
    pub turn: Turn,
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

    /// Whether the next instruction that has a line is of another one, or starts a loop again.
    fn ends_line(&self, turn: Turn) -> bool {
        let lines = &self.path.shader().document.debug_info().lines;
        let line_of = |turn| lines.locations(self.path.instruction(turn)).next();
        let Some(line) = line_of(turn) else { return false };
        let next = (turn + 1..self.path.len()).find(|&it| line_of(it).is_some());
        next.is_none_or(|it| {
            line_of(it) != Some(line) || self.path.instruction(it) <= self.path.instruction(turn)
        })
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
    }

    /// Moves the breakpoints to a shader that was compiled again.
    pub fn carry(&mut self, counterpart: impl Fn(InstructionId) -> Option<InstructionId>) {
        self.breakpoints = self.breakpoints.iter().copied().filter_map(counterpart).collect();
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
        (self.walk, self.notice) = (Some(Walk { path: Arc::clone(path), turn }), None);
        if before.is_none() && selection.main().is_none()
            || before.is_some() && before == selection.main()
        {
            self.go_to(turn, selection);
        }
    }

    pub fn go_to(&mut self, turn: Turn, selection: &mut Selection) {
        if let Some(walk) = &mut self.walk {
            walk.turn = turn.min(walk.path.len() - 1);
            selection.set([walk.instruction()], None);
            self.notice = None;
        }
    }

    /// Clears the breakpoints among some instructions or, if there is none, sets one.
    pub fn toggle_breakpoint(&mut self, ids: &[InstructionId]) {
        let count = self.breakpoints.len();
        ids.iter().for_each(|id| _ = self.breakpoints.remove(id));
        if self.breakpoints.len() == count {
            let chosen =
                self.walk.as_ref().and_then(|it| it.path.representative(ids.iter().copied()));
            self.breakpoints.extend(chosen.or(ids.last().copied()));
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
        let is_breakpoint = |turn| self.breakpoints.contains(&path.instruction(turn));
        let has_lines = !path.shader().document.debug_info().lines.files.is_empty();
        let (found, otherwise) = match command {
            C::StepLine | C::StepLineBack if !has_lines => {
                (None, "Lines need debug info: compile with -Zi")
            }
            C::Step => (walk.next(|_| true), "This is the last instruction"),
            C::StepBack => (walk.previous(|_| true), "This is the first instruction"),
            C::StepLine => (walk.next(|it| walk.ends_line(it)), "This is the last line"),
            C::StepLineBack => (walk.previous(|it| walk.ends_line(it)), "This is the first line"),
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
                    "This lane uses no undefined value, and stays in bounds",
                    "Nothing else is flagged in this lane",
                ],
            ),
            _ => return false,
        };
        match found {
            Some(turn) => self.go_to(turn, selection),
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
