//! What a view and an editor share for getting about a text: definitions, uses, lines and folds.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Button, Pos2, Rect, Ui, Vec2};

use super::bars::{self, GoToLine, Outcome};
use super::folding::{Folding, set_wraps_lines, wraps_lines};
use super::paint::Cells;
use super::rows::Rows;
use super::symbols::{Name, SymbolKind, Symbols};
use super::{CodeText, Decorations};
use crate::app::command::Command;
use crate::app::job::{Same, Task, Workers};

const JUMPS: [Command; 5] = [
    Command::GoToDefinition,
    Command::ListUses,
    Command::NextUse,
    Command::PreviousUse,
    Command::GoToLine,
];
const FOLDS: [Command; 3] = [Command::Fold, Command::Unfold, Command::FoldAll];

/// The name at the caret, for a command that the pane carries out.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: String,
    /// Empty, and at the caret, if no name is there.
    pub span: Range<usize>,
    pub kind: Option<SymbolKind>,
    pub definition: Option<Range<usize>>,
}

impl Word {
    pub fn local_definition(&self) -> Option<Range<usize>> {
        self.definition.clone().filter(|_| self.kind == Some(SymbolKind::Local))
    }
}

#[derive(Default)]
pub struct Navigator {
    pub folding: Folding,
    reading: Option<Task<()>>,
    has_failed: bool,
    /// They wait for the symbols.
    commands: Vec<Command>,
    /// Those of the pane, as it last gave them.
    offered: &'static [Command],
    go_to_line: Option<GoToLine>,
    /// A byte of the name whose uses are listed.
    listed: Option<(Same<CodeText>, usize)>,
    has_stepped: bool,
    /// Why the last command did nothing.
    pub notice: Option<String>,
    pub asked: Option<(Command, Word)>,
}

impl Navigator {
    pub fn knows(command: Command) -> bool {
        JUMPS.contains(&command) || FOLDS.contains(&command)
    }

    /// Whether it will act on the command, or hand it to the pane.
    pub fn command(&mut self, command: Command) -> bool {
        let is_known = Self::knows(command) || self.offered.contains(&command);
        self.commands.extend(is_known.then_some(command));
        is_known
    }

    /// Whether a bar was open.
    pub fn close(&mut self) -> bool {
        self.go_to_line.take().is_some() || self.listed.take().is_some()
    }

    /// Carries out the commands and shows the bars. Gives where the caret is to jump to.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        workers: &Workers,
        code: &Arc<CodeText>,
        decorations: &Decorations,
        caret: usize,
    ) -> Option<Range<usize>> {
        self.offered = decorations.commands;
        let mut jump = None;
        if let Some(symbols) = self.symbols(workers, code) {
            for command in std::mem::take(&mut self.commands) {
                self.notice = None;
                jump = self.run(command, code, symbols, caret).or(jump);
                ui.ctx().request_repaint();
            }
        }
        match self.go_to_line.as_mut().map(|bar| bar.ui(ui, code)) {
            Some(Outcome::Chosen(span)) => (jump, self.go_to_line) = (Some(span), None),
            Some(Outcome::Closed) => self.go_to_line = None,
            Some(Outcome::Open) | None => {}
        }
        self.listed.take_if(|(own, _)| !Arc::ptr_eq(&own.0, code));
        if let Some(name) = self.listed(code) {
            let caret = jump.as_ref().map_or(caret, |span| span.start);
            match bars::uses(ui, code, &name, caret, std::mem::take(&mut self.has_stepped)) {
                Outcome::Chosen(span) => jump = Some(span),
                Outcome::Closed => self.listed = None,
                Outcome::Open => {}
            }
        }
        jump
    }

    fn symbols<'a>(&mut self, workers: &Workers, code: &'a Arc<CodeText>) -> Option<&'a Symbols> {
        if let Some(result) = Task::take_finished(&mut self.reading) {
            self.has_failed = result.is_err();
        }
        if code.known_symbols().is_none() && self.reading.is_none() && !self.has_failed {
            let code = Arc::clone(code);
            self.reading = Some(workers.spawn(move || _ = code.symbols()));
        }
        code.known_symbols()
    }

    fn listed<'a>(&self, code: &'a CodeText) -> Option<Name<'a>> {
        let (_, offset) = self.listed.as_ref().filter(|it| std::ptr::eq(&*it.0.0, code))?;
        code.known_symbols()?.at(*offset)
    }

    /// The uses to outline: those listed, or else those of the name at the caret.
    pub fn marked<'a>(&self, code: &'a CodeText, caret: Option<usize>) -> &'a [Range<usize>] {
        let at_caret = || code.known_symbols()?.at(caret?).filter(|it| it.definition.is_some());
        self.listed(code).or_else(at_caret).map_or(&[], |name| name.mentions)
    }

    fn run(
        &mut self,
        command: Command,
        code: &Arc<CodeText>,
        symbols: &Symbols,
        caret: usize,
    ) -> Option<Range<usize>> {
        let (line, name) = (code.line_of(caret), symbols.at(caret));
        let word =
            name.as_ref().map_or(Word { span: caret..caret, ..Word::default() }, |it| Word {
                text: code.as_str()[it.span.clone()].to_owned(),
                span: it.span.clone(),
                kind: Some(it.kind),
                definition: it.definition.clone(),
            });
        match command {
            Command::GoToLine => self.go_to_line = Some(GoToLine::default()),
            Command::Fold => {
                let head = self.folding.fold_around(symbols, line).filter(|&head| head != line)?;
                return Some(code.content(head).start..code.content(head).start);
            }
            Command::Unfold => self.folding.unfold(line),
            Command::FoldAll => self.folding.toggle_all(symbols),
            Command::NextUse | Command::PreviousUse => {
                let all = self.listed(code).or(name)?.mentions;
                let index = match command {
                    Command::NextUse => all.partition_point(|span| span.start <= caret),
                    _ => all.partition_point(|span| span.end < caret) + all.len() - 1,
                };
                self.has_stepped = true;
                return Some(all[index % all.len()].clone());
            }
            Command::GoToDefinition | Command::ListUses if name.is_none() => {
                self.notice = Some("Click a name first".to_owned());
            }
            Command::GoToDefinition if word.definition.is_none() => {
                self.notice = Some(format!("{:.40} is not defined here", word.text));
                self.asked = Some((command, word));
            }
            Command::GoToDefinition if word.definition.as_ref() != Some(&word.span) => {
                return word.definition;
            }
            // On the definition itself, the uses are what is left to go to.
            Command::GoToDefinition | Command::ListUses => {
                (self.listed, self.has_stepped) = (Some((Same(Arc::clone(code)), caret)), true);
                // The list may cover the caret.
                return Some(caret..caret);
            }
            _ => self.asked = Some((command, word)),
        }
        None
    }

    /// The rows for a view of this size. `scroll` follows the line at the top.
    pub fn rows(
        &mut self,
        ui: &Ui,
        workers: &Workers,
        (code, decorations): (&Arc<CodeText>, &Decorations),
        view: Rect,
        scroll: &mut Vec2,
    ) -> Arc<Rows> {
        let plain = Rows::default();
        let cells = Cells::new(ui, code, &plain, decorations, view, *scroll);
        let (columns, top) =
            (wraps_lines(ui.ctx()).then(|| cells.columns()), Cells::top_row(*scroll));
        if let Some(moved) = self.folding.update(workers, code, columns, top) {
            *scroll += Cells::scroll_to_row(moved) - Cells::scroll_to_row(top);
        }
        Arc::clone(self.folding.rows())
    }

    /// Whether a click there is for a fold's arrow, or for the dots that stand for its lines.
    pub fn fold_under<'a>(&self, cells: &Cells<'a>, point: Pos2) -> Option<&'a Range<usize>> {
        let row = cells.row_under(point)?;
        let fold = cells.code.known_symbols()?.fold_at(row.line)?;
        let is_on_dots = self.folding.is_folded(row.line) && cells.dots(row.line).contains(point);
        (is_on_dots || cells.arrow(row.line).contains(point)).then_some(fold)
    }

    pub fn menu(&mut self, ui: &mut Ui) {
        ui.set_min_width(240.0);
        for group in [&JUMPS[..], self.offered, &FOLDS].into_iter().filter(|it| !it.is_empty()) {
            for &command in group {
                if ui
                    .add(Button::new(command.label()).shortcut_text(command.keys(ui.ctx())))
                    .clicked()
                {
                    self.commands.push(command);
                    ui.ctx().request_repaint();
                }
            }
            ui.separator();
        }
        let (wrap, wraps) = (Command::WrapLines, wraps_lines(ui.ctx()));
        let button = Button::new(wrap.label()).shortcut_text(wrap.keys(ui.ctx()));
        if ui.add(button.selected(wraps)).clicked() {
            set_wraps_lines(ui.ctx(), !wraps);
        }
    }
}
