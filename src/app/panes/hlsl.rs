//! The HLSL that a shader was compiled from, linked line by line to the DXIL. The decompiled HLSL
//! or an edit may take its place.

use std::sync::Arc;

use eframe::egui::{Align2, FontId, Id, RichText, Ui, vec2};

use super::decompiled::DecompiledView;
use super::edited::EditView;
use super::links::Links;
use super::navigation::{self, Lit};
use super::pickers::small_picker;
use super::{Change, Contents, Follower, Marks, Pane, Scene, tooltip};
use crate::app::code::{CodeView, Decorations, Move, Position, ShownRow, SymbolKind, Word};
use crate::app::command::Command;
use crate::app::edit::{Basis, HlslEdit, Which, edit_button};
use crate::app::history::Spot;
use crate::app::job::{Job, Same};
use crate::app::look::{Icon, Palette, counted, placeholder};
use crate::app::model::{HlslFile, HlslText, Shader, Source};
use crate::bitcode::FunctionId;
use crate::dxil::debug::FileId;
use crate::files::Form;

const DECOMPILED: &str = "Decompiled HLSL";
/// Keeps the counts of instructions apart from the line numbers.
const COUNT_GAP: f32 = 9.0;

#[derive(Default)]
pub struct HlslPane {
    text: Job<Same<Shader>, HlslText>,
    file: FileId,
    /// Picked in the header, and not yet shown.
    wanted_file: Option<FileId>,
    entry: Option<FunctionId>,
    /// The file, and the hash of its shader.
    followed: Option<(Source, String)>,
    view: CodeView,
    follower: Follower<HlslText>,
    links: Links,
    marks: Marks,
    lit: Lit,
    decompiled: DecompiledView,
    /// Even of a shader with source.
    prefers_decompiled: bool,
    is_decompiled: bool,
    edit: EditView,
    wants_edit: bool,
    is_editing: bool,
}

impl HlslPane {
    fn shown(&self) -> Option<(&Arc<HlslText>, &HlslFile)> {
        let text = self.text.current()?.ok()?;
        Some((text, text.files.get(self.file.index())?))
    }

    fn link(&mut self, text: &Arc<HlslText>, scene: &Scene, change: Change) {
        let (text, file) = (Arc::clone(text), self.file);
        self.links.find(scene, change, scene.selection.instructions().len(), move |selected| {
            match navigation::has_blocks(&text.shader, selected) {
                true => text.own_spans_of(selected, file),
                false => selected.iter().flat_map(|&id| text.spans_of(id, file)).collect(),
            }
        });
    }

    fn go_to(&mut self, text: &Arc<HlslText>, scene: &Scene, file: FileId, position: Position) {
        self.file = file;
        self.link(text, scene, Change::Data);
        self.view.go_to(position);
    }

    /// For a name that the file on show does not define.
    fn go_to_other_file(&mut self, text: &Arc<HlslText>, scene: &mut Scene, word: &Word) {
        let is_member = word.kind == Some(SymbolKind::Member);
        let found =
            text.definitions(&word.text).find(|it| (it.2 == SymbolKind::Member) == is_member);
        let position =
            |file: FileId, offset| Some(text.files.get(file.index())?.code.position(offset));
        if let Some((file, offset, _)) = found
            && let (Some(from), Some(to)) =
                (position(self.file, word.span.start), position(file, offset))
        {
            let (pane, main) = (scene.pane, scene.selection.main());
            let spot = Spot { pane, text: Id::unique(self.file), position: from, main };
            scene.selection.history.visit(spot, Move::Step);
            self.go_to(text, scene, file, to);
        }
    }

    fn follow(&mut self, text: &Arc<HlslText>, scene: &Scene) {
        self.links.update();
        if let Some(file) = self.wanted_file.take() {
            self.file = file;
            self.link(text, scene, Change::Data);
            let mut selected = scene.selection.instructions().iter();
            let first = selected.find_map(|&id| text.spans_of(id, file).next());
            self.view.follow(first.or(Some(0..0)));
        }
        let entry = scene.entry.and_then(|entry| scene.shader.document.entry_point(entry).function);
        let is_new_entry = std::mem::replace(&mut self.entry, entry) != entry;
        let change = self.follower.change(text, scene);
        let change = is_new_entry.then_some(Change::Data).or(change);
        // A choice made here keeps its own lines, without those of the functions that they call.
        let Some(change) = change.filter(|&change| change != Change::Own) else { return };
        let selection = &scene.selection;
        let mut ids = selection.main().into_iter().chain(selection.instructions().iter().copied());
        let mut target =
            ids.find_map(|id| text.locations(id).nth(scene.stepping.stepped_over()(id)));
        // A rename leaves the source as it is.
        let followed = Some((scene.source.clone(), text.shader.hash.clone()));
        if std::mem::replace(&mut self.followed, followed.clone()) == followed
            && change == Change::Data
            && !is_new_entry
        {
            return self.link(text, scene, change);
        }
        if change == Change::Data {
            self.file = FileId::default();
            target = target.or_else(|| text.start_of(entry?.0));
        }
        let file = target.map_or(self.file, |at| at.file);
        let is_same_file = std::mem::replace(&mut self.file, file) == file;
        self.link(text, scene, if is_same_file { change } else { Change::Data });
        let span = target.and_then(|at| text.files.get(at.file.index())?.span(at.line_index()));
        self.view.follow(span.or((change == Change::Data).then_some(0..0)));
    }
}

/// A line's instructions, in the gutter.
fn paint_count(ui: &Ui, row: &ShownRow, count: usize) {
    let text = match count {
        0 => return,
        1..1000 => count.to_string(),
        _ => format!("{}k", count / 1000),
    };
    let (at, color) = (row.rect.left_center() + vec2(21.0, 0.0), Palette::of(ui).accent);
    ui.painter().text(at, Align2::RIGHT_CENTER, text, FontId::proportional(9.5), color);
}

impl HlslPane {
    /// The list of source files, which ends in the decompiled text.
    fn picker(&mut self, ui: &mut Ui) {
        let Some((text, file)) = self.shown() else { return };
        let name = RichText::new(if self.is_decompiled { "decompiled" } else { &file.name });
        let mut wanted = None;
        small_picker(ui, "Source file", name.small(), |ui| {
            for (id, other) in (0..).map(FileId).zip(&text.files) {
                let has_code = other.instructions(0..usize::MAX).len() > 0;
                let label = RichText::new(&other.path);
                let label = if has_code { label.strong() } else { label };
                if ui.selectable_label(id == self.file && !self.is_decompiled, label).clicked() {
                    wanted = Some(Some(id));
                }
            }
            ui.separator();
            let decompiled = ui.selectable_label(self.is_decompiled, DECOMPILED);
            if decompiled.on_hover_text("Made from the DXIL, with the same interface").clicked() {
                wanted = Some(None);
            }
        });
        if !text.has_lines() && !self.is_decompiled {
            ui.label(RichText::new("not linked").small().weak()).on_hover_text(
                "The debug info has the files but no lines. Compile with -Zi instead of -Zs.",
            );
        }
        if let Some(wanted) = wanted {
            (self.prefers_decompiled, self.wanted_file) = (wanted.is_none(), wanted);
            ui.ctx().request_repaint();
        }
    }

    fn start_edit(&self, scene: &mut Scene) {
        let (basis, file, line) = match (self.decompiled.code(), self.shown()) {
            (Some(code), _) if self.is_decompiled => {
                (Basis::Decompiled(Arc::clone(code)), "", self.decompiled.lines.view.top_line())
            }
            (_, Some((_, file))) => {
                let basis =
                    if scene.shader.form == Form::Hlsl { Basis::File } else { Basis::DebugInfo };
                (basis, &*file.path, self.view.top_line())
            }
            _ => return,
        };
        scene.edits.start_hlsl(basis, Some((file.to_owned(), line)));
    }

    fn source(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let text = match self.text.current() {
            Some(Ok(text)) => Arc::clone(text),
            Some(Err(crash)) => {
                return placeholder(ui, Some(Icon::Error), "No source", &crash.to_string());
            }
            None => return placeholder(ui, None, "Reading…", ""),
        };
        self.follow(&text, scene);
        for id in (0..).map(FileId).take(text.files.len()) {
            if let Some(position) = navigation::returned(scene, Id::unique(id)) {
                self.go_to(&text, scene, id, position);
            }
        }
        let Some(file) = text.files.get(self.file.index()) else { return };
        let marks = self.marks.get(&file.code, scene.build.notices(), |notice| {
            text.spans_of(notice.instruction()?, self.file).next()
        });
        let spare_columns = scene.stepping.spare_columns();
        let (shared, id) = (Arc::clone(&text), self.file);
        let decorations = Decorations {
            linked: self.links.spans(),
            marks,
            spare_columns,
            spare_margin: COUNT_GAP,
            lit: self.lit.get(scene, &file.code, move |_, all, _| shared.own_spans_of(all, id)),
            commands: navigation::COMMANDS,
            ..Default::default()
        };
        let mut shown = self.view.ui(ui, scene.workers, &file.code, &decorations, scene.has_keys);
        let at = |line: usize| file.instructions(line..line + 1);
        for row in &shown.rows {
            if marks.binary_search_by_key(&row.line, |mark| mark.line).is_err() {
                paint_count(ui, row, at(row.line).len());
            }
            if let Some(remarks) =
                file.remarks.get(&row.line).filter(|_| scene.stepping.walk().is_none())
            {
                navigation::paint_remark(ui, row, &remarks.join("; "));
            }
        }
        if let Some(walk) = scene.stepping.walk() {
            walk.paint_variables(ui, &shown, self.file, &file.code);
        }
        let stepped_over = scene.stepping.stepped_over();
        let lines_of = |id| {
            let locations = text.locations(id).skip(stepped_over(id));
            locations.filter(|it| it.file == self.file).map(|it| it.line_index())
        };
        scene.stepping.mark_rows(ui, &shown, lines_of, at);
        let word = shown.hovered.map(|offset| file.code.word_at(offset));
        if scene
            .stepping
            .walk()
            .zip(word)
            .is_some_and(|(walk, word)| walk.explain_word(&shown.response, word))
        {
            shown.hovered = None;
        }
        if let Some(lines) = shown.picked.as_ref().map(|picked| file.code.lines_of(picked)) {
            scene.selection.set(file.instructions(lines.clone()), Some(scene.pane));
            let with_code = lines.filter(|&line| at(line).len() > 0);
            self.links.set(with_code.filter_map(|line| file.span(line)).collect());
        }
        navigation::serve(scene, &shown, Id::unique(id), |word| text.instructions_at(file, word));
        if let Some((Command::GoToDefinition, word)) = &shown.asked {
            self.go_to_other_file(&text, scene, word);
        }
        let hovered = shown.hovered.map(|offset| at(file.code.line_of(offset)));
        if let Some(ids) = hovered.filter(|ids| ids.len() > 0) {
            shown.response.on_hover_ui_at_pointer(|ui| {
                ui.weak(counted(ids.len(), "instruction"));
                tooltip::list(ui, &text.shader, ids);
            });
        }
    }
}

impl Pane for HlslPane {
    fn title(&self) -> &'static str {
        if self.is_decompiled { DECOMPILED } else { "HLSL source" }
    }

    fn applies(&self, scene: &Scene) -> bool {
        let has_code = scene.shader.document.module().functions.iter().any(|it| it.body.is_some());
        has_code || has_source(scene) || scene.edits.hlsl.is_some()
    }

    fn follow_title(&mut self, scene: &Scene) {
        let wanted = self.prefers_decompiled || !has_source(scene);
        self.is_decompiled = scene.edits.hlsl.as_ref().map_or(wanted, HlslEdit::is_decompiled);
    }

    fn header(&mut self, ui: &mut Ui, scene: &Scene) {
        self.is_editing = scene.edits.hlsl.is_some();
        if self.is_editing {
            ui.label(RichText::new("editing").small().weak());
            return;
        }
        ui.spacing_mut().item_spacing.x = 4.0;
        self.text.want(scene.workers, &Same(Arc::clone(scene.shader)), |it| HlslText::new(it.0));
        if self.is_decompiled {
            self.decompiled.update(scene);
        }
        self.picker(ui);
        if self.contents(scene).is_some() {
            let hint = "Change the HLSL, see what that does, and save it or its container";
            self.wants_edit |= edit_button(ui, "Edit the HLSL", hint);
        }
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        if std::mem::take(&mut self.wants_edit) {
            self.start_edit(scene);
            ui.ctx().request_repaint();
        }
        match (self.is_editing, self.is_decompiled) {
            (true, _) => self.edit.ui(ui, scene, &Which::Hlsl),
            (false, true) => self.decompiled.ui(ui, scene),
            (false, false) => self.source(ui, scene),
        }
    }

    fn command(&mut self, command: Command) -> bool {
        match (self.is_editing, self.is_decompiled) {
            (true, _) => self.edit.command(command),
            (false, true) => self.decompiled.lines.view.command(command),
            (false, false) => self.view.command(command),
        }
    }

    fn contents(&self, scene: &Scene) -> Option<Contents> {
        let code = match &scene.edits.hlsl {
            Some(edit) => edit.code(),
            None if self.is_decompiled => self.decompiled.code()?,
            None => &self.shown()?.1.original,
        };
        // Not plain `hlsl`, which would suggest the place of the file that it was compiled from.
        let extension = if self.is_decompiled { "decompiled.hlsl" } else { "source.hlsl" };
        Some(Contents { code: Arc::clone(code), extension })
    }
}

fn has_source(scene: &Scene) -> bool {
    !scene.shader.document.debug_info().lines.files.is_empty()
}
