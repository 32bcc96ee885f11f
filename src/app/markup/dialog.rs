//! Asks for the name and the note of a value, a member or a resource.

use eframe::egui::{Button, Context, Frame, Id, Key, Modal, RichText, TextEdit, Ui};

use super::choices::{Choice, Request, choices};
use super::file::check_name;
use crate::app::job::{Job, Same, Workers};
use crate::app::look::Palette;
use crate::app::model::Shader;
use crate::dxil::{Marked, Markup, Remark};

const WIDTH: f32 = 520.0;

pub enum Answer {
    Cancelled,
    /// The place has nothing that takes a name.
    Nothing,
    Given(Marked, Remark),
}

pub struct Dialog {
    request: Request,
    choices: Job<Same<Shader>, Vec<Choice>>,
    chosen: Option<usize>,
    name: String,
    note: String,
}

impl Dialog {
    pub fn new(request: Request) -> Self {
        Self {
            request,
            choices: Job::default(),
            chosen: None,
            name: String::new(),
            note: String::new(),
        }
    }

    /// `None` while it stays open.
    pub fn ui(
        &mut self,
        context: &Context,
        workers: &Workers,
        shader: &Same<Shader>,
    ) -> Option<Answer> {
        let request = self.request.clone();
        self.choices.want(workers, shader, move |shader| choices(&shader.0, &request));
        let choices = match self.choices.current() {
            Some(Ok(choices)) if !choices.is_empty() => Some(choices.clone()),
            Some(_) => return Some(Answer::Nothing),
            None => None,
        };
        let modal = Modal::new(Id::unique("name and note")).show(context, |ui| {
            let contents = |ui: &mut Ui| {
                ui.set_width(WIDTH);
                ui.spacing_mut().item_spacing.y = 8.0;
                ui.heading("Name and note");
                match &choices {
                    Some(choices) => self.form(ui, choices, shader.0.document.markup()),
                    None => {
                        ui.weak("Looking for the members…");
                        None
                    }
                }
            };
            Frame::new().inner_margin(12).show(ui, contents).inner
        });
        let is_cancelled = modal.should_close();
        modal.inner.or(is_cancelled.then_some(Answer::Cancelled))
    }

    fn form(&mut self, ui: &mut Ui, choices: &[Choice], markup: &Markup) -> Option<Answer> {
        let mut chosen = self.chosen.unwrap_or(0);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for (index, choice) in choices.iter().enumerate() {
                ui.radio_value(&mut chosen, index, choice.title.replace(char::is_control, " "));
            }
        });
        let (choice, before) = (choices.get(chosen)?, self.chosen.replace(chosen));
        if before != Some(chosen) {
            // What was typed goes with the user to the thing that they meant.
            let remark_of =
                |choice: &Choice| markup.get(&choice.marked).cloned().unwrap_or_default();
            let (old, new) =
                (before.map(|it| remark_of(&choices[it])).unwrap_or_default(), remark_of(choice));
            for (field, old, new) in
                [(&mut self.name, old.name, new.name), (&mut self.note, old.note, new.note)]
            {
                if *field == old.unwrap_or_default() {
                    *field = new.unwrap_or_default();
                }
            }
        }
        let starts_at_note = self.request.is_note || !choice.takes_name;
        for (label, hint, text, is_note) in [
            ("Name", "Empty for the name that it came with", &mut self.name, false),
            ("Note", "Shown as a comment", &mut self.note, true),
        ] {
            ui.horizontal(|ui| {
                let label = ui.label(label);
                ui.add_space(44.0 - label.rect.width());
                let edit = TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY);
                let field =
                    ui.add_enabled(is_note || choice.takes_name, edit).labelled_by(label.id);
                let is_idle = ui.memory(|memory| memory.focused().is_none());
                if is_note == starts_at_note && (is_idle || before != Some(chosen)) {
                    field.request_focus();
                }
            });
        }
        let filled = |text: &str| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        let remark = Remark {
            name: filled(&self.name).filter(|_| choice.takes_name),
            note: filled(&self.note),
        };
        let fault = remark.name.as_ref().and_then(|name| match choice.taken.contains(name) {
            true => Some("another has that name"),
            false => check_name(name).err(),
        });
        ui.label(match fault {
            Some(fault) => {
                RichText::new(format!("Cannot use it: {fault}.")).color(Palette::of(ui).error)
            }
            None => RichText::new(
                "A name that is a keyword or is taken in some language gets a suffix there.",
            )
            .weak(),
        });
        let buttons = |ui: &mut Ui| {
            (
                ui.add_enabled(fault.is_none(), Button::new("Apply")).clicked(),
                ui.button("Cancel").clicked(),
            )
        };
        match ui.horizontal(buttons).inner {
            (_, true) => Some(Answer::Cancelled),
            (is_applied, _) => {
                let is_applied = is_applied || ui.input(|input| input.key_pressed(Key::Enter));
                (is_applied && fault.is_none())
                    .then(|| Answer::Given(choice.marked.clone(), remark))
            }
        }
    }
}
