//! The user's names and notes: asking for them, keeping them and sharing them.
//!
//! `choices` finds what a place in the code could mean, `dialog` asks for its name, and the `store`
//! keeps one `file` for each shader.

mod choices;
mod dialog;
mod file;
mod store;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use eframe::egui::Context;

use super::chrome::status::Message;
use super::command::Command;
use super::dialog::FileRequest;
use super::job::{Same, Workers};
use super::look::{Icon, counted};
use super::model::{OpenFile, Shader};
use dialog::{Answer, Dialog};

pub use choices::Request;
pub use store::MarkupStore;

/// What is under way, for the shader that it was begun on.
#[derive(Default)]
pub struct MarkupWork {
    dialog: Option<(Arc<Shader>, Dialog)>,
    transfer: Option<(Arc<Shader>, Command, Receiver<PathBuf>)>,
}

impl MarkupWork {
    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    /// Begins an export or an import.
    pub fn transfer(&mut self, command: Command, file: &OpenFile) -> Option<FileRequest> {
        let (answer, receiver) = channel();
        self.transfer = Some((file.original.clone()?, command, receiver));
        Some(match command {
            Command::ExportMarkup => FileRequest {
                title: command.label(),
                saves_as: Some(file.source.export_path("names.json")),
                answer,
            },
            _ => FileRequest { title: command.label(), saves_as: None, answer },
        })
    }

    /// Whether it changed anything.
    pub fn ui(
        &mut self,
        context: &Context,
        workers: &Workers,
        store: &MarkupStore,
        file: Option<&mut OpenFile>,
        message: &mut Option<Message>,
    ) -> bool {
        let mut outcome = self.finish_transfer(store);
        if let Some(file) = file
            && let Some(request) = file.selection.to_mark.take()
        {
            match file.original.clone().filter(|_| file.edits.compiled().is_none()) {
                Some(shader) => self.dialog = Some((shader, Dialog::new(request))),
                None => {
                    outcome = Some(Err(
                        "Names belong to the file's own shader: stop editing first".into()
                    ))
                }
            }
        }
        if let Some((shader, dialog)) = &mut self.dialog
            && let Some(answer) = dialog.ui(context, workers, &Same(Arc::clone(shader)))
        {
            outcome = Some(match answer {
                Answer::Cancelled => Ok(None),
                Answer::Nothing => Err("Click a value, a member or a resource first".to_owned()),
                Answer::Given(marked, remark) => {
                    store.set(&shader.hash, marked, remark).map(|()| None)
                }
            });
            self.dialog = None;
        }
        let outcome = store.take_problem().map(Err).or(outcome);
        match outcome.clone() {
            Some(Ok(Some(text))) => *message = Some(Message { icon: Icon::Good, text }),
            Some(Err(text)) => *message = Some(Message { icon: Icon::Warning, text }),
            _ => {}
        }
        outcome.is_some()
    }

    fn finish_transfer(&mut self, store: &MarkupStore) -> Option<Result<Option<String>, String>> {
        let path = self.transfer.as_ref()?.2.try_recv().ok()?;
        let (shader, command, _) = self.transfer.take()?;
        let shown = path.display();
        Some(match command {
            Command::ExportMarkup => {
                store.export(&shader.hash, &path).map(|()| Some(format!("Exported {shown}")))
            }
            _ => store.import(&shader.hash, &path).map(|kept| {
                Some(match kept {
                    0 => format!("Imported {shown}"),
                    _ => format!(
                        "Imported {shown}, and kept your own in {} where it differs",
                        counted(kept, "place")
                    ),
                })
            }),
        })
    }
}
