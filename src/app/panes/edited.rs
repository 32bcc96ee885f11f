//! An edit in the place of a pane's text.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Id, Ui};

use super::links::Links;
use super::{Change, Follower, Scene, navigation};
use crate::app::code::{CodeText, Navigator};
use crate::app::command::Command;
use crate::app::edit::Which;
use crate::app::model::HlslText;
use crate::dxil::debug::FileId;

#[derive(Default)]
pub struct EditView {
    /// A pane is given them without its scene, which has the editor.
    commands: Vec<Command>,
    follower: Follower<HlslText>,
    file: FileId,
    links: Links,
}

impl EditView {
    pub fn command(&mut self, command: Command) -> bool {
        let is_known =
            matches!(command, Command::Find | Command::NextMatch | Command::PreviousMatch)
                || Navigator::knows(command);
        self.commands.extend(is_known.then_some(command));
        is_known
    }

    pub fn ui(&mut self, ui: &mut Ui, scene: &mut Scene, which: &Which) {
        self.commands.drain(..).for_each(|command| _ = scene.edits.command(which, command));
        let is_hlsl = *which == Which::Hlsl;
        if is_hlsl {
            self.follow(scene);
        }
        let draft =
            Id::unique(("edit", scene.edits.hlsl.as_ref().filter(|_| is_hlsl).map(|it| it.shown)));
        navigation::returned(scene, draft).into_iter().for_each(|it| scene.edits.go_to(which, it));
        let linked = compiled(scene).filter(|_| is_hlsl).map_or(&[][..], |_| self.links.spans());
        let Some(shown) = scene.edits.ui(ui, scene.workers, which, linked, scene.has_keys) else {
            return;
        };
        navigation::serve(scene, &shown, draft, |_| Vec::new());
        let Some((text, id, code)) = compiled(scene).filter(|_| is_hlsl) else { return };
        let Some(file) = text.files.get(id.index()) else { return };
        if let Some(walk) = scene.stepping.walk() {
            walk.paint_variables(ui, &shown, id, &code);
        }
        let stepped_over = scene.stepping.stepped_over();
        let lines_of = |instruction| {
            let locations = text.locations(instruction).skip(stepped_over(instruction));
            locations.filter(|it| it.file == id).map(|it| it.line_index())
        };
        scene.stepping.mark_rows(ui, &shown, lines_of, |line| file.instructions(line..line + 1));
        if let Some(picked) = shown.picked {
            scene.selection.set(file.instructions(code.lines_of(&picked)), Some(scene.pane));
        }
    }

    fn follow(&mut self, scene: &mut Scene) {
        self.links.update();
        let Some((text, ..)) = compiled(scene) else { return };
        let change = self.follower.change(&text, scene);
        // A new compilation moves the selection too, but must not scroll from under the caret.
        if change == Some(Change::Other)
            && let Some(id) = scene.selection.main()
            && let Some(at) = text.locations(id).nth(scene.stepping.stepped_over()(id))
            && let Some(edit) = &mut scene.edits.hlsl
        {
            edit.reveal(&text, at.file, at.line_index());
        }
        let Some((text, file, code)) = compiled(scene) else { return };
        let is_new_file = std::mem::replace(&mut self.file, file) != file;
        if let Some(change) = is_new_file.then_some(Change::Data).or(change) {
            let spans = move |selected: &[_]| -> Vec<Range<usize>> {
                let places = selected.iter().flat_map(|&id| text.locations(id));
                places
                    .filter(|at| at.file == file)
                    .map(|at| code.content(at.line_index()))
                    .collect()
            };
            self.links.find(scene, change, scene.selection.instructions().len(), spans);
        }
    }
}

/// The edited HLSL on show, if the shader on show was compiled from just that.
fn compiled(scene: &Scene) -> Option<(Arc<HlslText>, FileId, Arc<CodeText>)> {
    let edit = scene.edits.hlsl.as_ref()?;
    let (text, file) = edit.lines().filter(|(text, _)| Arc::ptr_eq(&text.shader, scene.shader))?;
    Some((Arc::clone(text), file, Arc::clone(edit.code())))
}
