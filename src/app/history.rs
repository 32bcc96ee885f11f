//! The places in the code that the user has been to, for going back and forward.

use eframe::egui::Id;

use super::code::{Move, Position};
use crate::finding::InstructionId;

const MAX_SPOTS: usize = 200;
/// A click so near to the last place takes its place.
const NEAR_LINES: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub pane: Id,
    /// Which of the pane's texts, such as a source file or a spelling.
    pub text: Id,
    pub position: Position,
    /// What was selected there, in case the pane no longer shows that text.
    pub main: Option<InstructionId>,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    behind: Vec<Spot>,
    here: Option<Spot>,
    /// The nearest is the last.
    ahead: Vec<Spot>,
}

impl History {
    pub fn visit(&mut self, spot: Spot, how: Move) {
        let is_same_text = |it: &Spot| (it.pane, it.text) == (spot.pane, spot.text);
        let left = match how {
            Move::Jump { from } => {
                let main = self.here.filter(is_same_text).and_then(|here| here.main);
                self.visit(Spot { position: from, main, ..spot }, Move::Step);
                self.here.filter(|here| here.position != spot.position)
            }
            Move::Click => self.here.filter(|here| {
                !is_same_text(here) || here.position.line.abs_diff(spot.position.line) > NEAR_LINES
            }),
            Move::Step => self.here.filter(|here| !is_same_text(here)),
        };
        if let Some(left) = left {
            self.behind.drain(..self.behind.len().saturating_sub(MAX_SPOTS));
            self.behind.push(left);
            self.ahead.clear();
        }
        self.here = Some(spot);
    }

    pub fn back(&mut self) -> Option<Spot> {
        self.ahead.extend(self.here.replace(self.behind.pop()?));
        self.here
    }

    pub fn forward(&mut self) -> Option<Spot> {
        self.behind.extend(self.here.replace(self.ahead.pop()?));
        self.here
    }

    pub fn carry(&mut self, counterpart: impl Fn(InstructionId) -> Option<InstructionId>) {
        for spot in self.behind.iter_mut().chain(&mut self.here).chain(&mut self.ahead) {
            spot.main = spot.main.and_then(&counterpart);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jumps_and_far_clicks_are_remembered_and_small_moves_are_not() {
        let at = |line| Position { line, column: 0 };
        let mut history = History::default();
        let jump = Move::Jump { from: at(90) };
        for (line, how) in
            [(0, Move::Click), (5, Move::Click), (50, Move::Click), (90, Move::Step), (91, jump)]
        {
            history.visit(
                Spot { pane: Id::NULL, text: Id::NULL, position: at(line), main: None },
                how,
            );
        }
        let lines = [history.back(), history.back(), history.back(), history.forward()];
        assert_eq!(lines.map(|it| Some(it?.position.line)), [Some(90), Some(5), None, Some(90)]);
    }
}
