//! The toolbar's work on files: reading a device's limits, and saving to `dxlens.toml`.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};

use super::chrome::status::Message;
use super::dialog::{Dialogs, FileRequest, Purpose};
use super::job::{Task, Workers};
use super::look::Icon;
use super::model::{OpenFile, Setup};
use crate::files::NamedLimits;

#[derive(Clone, Copy)]
pub enum Request {
    LimitsFile,
    Save,
    Forget,
}

enum Done {
    Limits(NamedLimits),
    Saved(PathBuf),
}

#[derive(Default)]
pub struct ProjectWork {
    pub request: Option<Request>,
    limits_file: Option<Receiver<PathBuf>>,
    task: Option<Task<Result<Done, String>>>,
}

impl ProjectWork {
    /// Starts what was asked for, and gives the message of what has ended.
    pub fn update(
        &mut self,
        workers: &Workers,
        dialogs: &mut Dialogs,
        setup: &mut Setup,
        file: Option<&OpenFile>,
    ) -> Option<Message> {
        match self.request.take_if(|_| self.task.is_none()) {
            Some(Request::LimitsFile) => {
                let (answer, receiver) = channel();
                self.limits_file = Some(receiver);
                let request =
                    FileRequest { title: "Open a device's limits", saves_as: None, answer };
                dialogs.ask(workers, Purpose::Request(request));
            }
            Some(Request::Save) => self.task = file.and_then(|file| save(workers, setup, file)),
            Some(Request::Forget) => setup.chosen = Default::default(),
            None => {}
        }
        if let Some(path) = self.limits_file.as_ref().and_then(|it| it.try_recv().ok()) {
            let read = move || NamedLimits::read(&path, Path::new("")).map(Done::Limits);
            self.task = Some(workers.spawn(read));
        }
        match Task::take_finished(&mut self.task)?.unwrap_or_else(|crash| Err(crash.to_string())) {
            Ok(Done::Limits(limits)) => {
                setup.chosen.limits = Some(limits);
                None
            }
            Ok(Done::Saved(path)) => {
                Some(Message { icon: Icon::Good, text: format!("Saved to {}", path.display()) })
            }
            Err(text) => Some(Message { icon: Icon::Error, text }),
        }
    }
}

fn save(workers: &Workers, setup: &Setup, file: &OpenFile) -> Option<Task<Result<Done, String>>> {
    let (path, layer) = (file.source.path()?.to_owned(), file.layer()?);
    let options = file.overrides.clone().applied_to(&setup.options(layer));
    let (named, projects) = (setup.layer(layer), setup.projects.clone());
    Some(workers.spawn(move || {
        let saved = projects.save(&path, &options, &named);
        saved.map(Done::Saved).map_err(|error| format!("Cannot save: {error}"))
    }))
}
