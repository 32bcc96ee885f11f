//! What the text panes share beyond the selection: history, slices and the request for a name.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{FontId, Id, Rect, Role, Sense, Ui, vec2};

use super::Scene;
use super::links::merged;
use crate::app::code::{CodeResponse, CodeText, Position, ShownRow, Word};
use crate::app::command::Command;
use crate::app::history::Spot;
use crate::app::job::{Job, Same};
use crate::app::look::{Palette, describe, paint_elided};
use crate::app::markup::Request;
use crate::app::model::{Direction, Shader};
use crate::finding::InstructionId;

/// What a pane that calls [`serve`] offers.
pub const COMMANDS: &[Command] = &[
    Command::GoBack,
    Command::GoForward,
    Command::SliceBackward,
    Command::SliceForward,
    Command::Rename,
    Command::AddNote,
];

/// Where the user has gone back to, if that is in this text of this pane.
pub fn returned(scene: &mut Scene, text: Id) -> Option<Position> {
    let spot = scene.selection.returning.take_if(|it| (it.pane, it.text) == (scene.pane, text))?;
    Some(spot.position)
}

/// Call it after the pane has acted on what was picked. `subject` gives the instructions that the
/// word at the caret stands for, the main one first.
pub fn serve(
    scene: &mut Scene,
    shown: &CodeResponse,
    text: Id,
    subject: impl FnOnce(&Word) -> Vec<InstructionId>,
) {
    let selection = &mut *scene.selection;
    if let Some((how, position)) = shown.moved {
        selection
            .history
            .visit(Spot { pane: scene.pane, text, position, main: selection.main() }, how);
    }
    let Some((command, word)) = &shown.asked else { return };
    // Without a caret of its own, the pane shows what was chosen elsewhere.
    let is_own = selection.came_from(scene.pane) && !shown.has_chosen_text;
    let mut instructions = if is_own { subject(word) } else { Vec::new() };
    if instructions.is_empty() {
        instructions.extend(selection.main().iter().chain(selection.instructions()));
    }
    match command {
        Command::GoBack => _ = selection.go_back(),
        Command::GoForward => selection.go_forward(),
        Command::SliceBackward => selection.set_slice(instructions, Direction::Backward),
        Command::SliceForward => selection.set_slice(instructions, Direction::Forward),
        Command::Rename | Command::AddNote => {
            let word = if is_own { word.clone() } else { Word::default() };
            selection.to_mark =
                Some(Request { word, instructions, is_note: *command == Command::AddNote });
        }
        _ => {}
    }
    shown.response.ctx.request_repaint();
}

/// The instructions on the line that defines a local name, or else on the word's own line.
pub fn on_defining_line(
    code: &CodeText,
    word: &Word,
    on_line: impl Fn(usize) -> Vec<InstructionId>,
) -> Vec<InstructionId> {
    let defined = word.local_definition().map(|span| on_line(code.line_of(span.start)));
    defined.filter(|ids| !ids.is_empty()).unwrap_or_else(|| on_line(code.line_of(word.span.start)))
}

/// Whether the instructions are whole blocks, and not just a value. A block is shown without the
/// places that only read what it computes.
pub fn has_blocks(shader: &Shader, ids: &[InstructionId]) -> bool {
    ids.len() > 1
        && ids.iter().any(|&id| shader.instruction(id).is_some_and(|it| it.kind.is_terminator()))
}

/// The spans of a pane's text that a slice leaves undimmed.
#[derive(Default)]
pub struct Lit(Job<Sliced, Found>);

type Sliced = (Same<CodeText>, Same<Vec<InstructionId>>);

/// With the text that they are of.
type Found = (Same<CodeText>, Vec<Range<usize>>);

impl Lit {
    /// `search` gets the slice and its roots, both sorted.
    pub fn get(
        &mut self,
        scene: &Scene,
        code: &Arc<CodeText>,
        search: impl FnOnce(&Shader, &[InstructionId], &[InstructionId]) -> Vec<Range<usize>>
        + Send
        + 'static,
    ) -> Option<&[Range<usize>]> {
        let slice = scene.selection.slice.as_ref()?;
        let shader = Arc::clone(scene.shader);
        let (key, roots) =
            ((Same(Arc::clone(code)), Same(slice.instructions.clone()?)), slice.roots.clone());
        self.0.want(scene.workers, &key, move |(code, all)| {
            (code, merged(search(&shader, &all.0, &roots.0)))
        });
        let (own, spans) = &**self.0.latest()?.ok()?;
        (*own == key.0).then_some(spans)
    }
}

/// The user's names and notes, after a line of a text that cannot take them in. They cover the end
/// of a line that leaves no room, until it is pointed at.
pub fn paint_remark(ui: &Ui, row: &ShownRow, text: &str) {
    const GAP: f32 = 14.0;
    let (palette, font, right) =
        (Palette::of(ui), FontId::proportional(12.0), row.last.right() - GAP);
    let galley =
        ui.painter().layout_no_wrap(text.chars().take(200).collect(), font.clone(), palette.good);
    let (width, after) = (galley.size().x + 1.0, row.text_end.max(row.text_area_left) + GAP);
    let left = after.min(right - width.min(row.last.width() * 0.3));
    if left < after && ui.rect_contains_pointer(row.last) {
        return;
    }
    let room = Rect::from_x_y_ranges(left..=right.min(left + width), row.last.y_range());
    ui.painter().rect_filled(room.expand2(vec2(4.0, -1.0)), 3.0, palette.raised);
    paint_elided(ui, room, text, font, palette.good);
    describe(
        &ui.interact(room, ui.scope_id().with(("remark", row.line)), Sense::hover()),
        Role::Label,
        text,
    );
}
