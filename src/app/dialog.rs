//! Choosing files to open or export, and writing them, all off the window's thread.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use eframe::egui::{Context, Frame, Id, Key, Modal, TextEdit};

use super::chrome::status::Message;
use super::code::CodeText;
use super::job::{Task, Workers};
use super::look::Icon;
use crate::files::write_atomically;

/// rfd reports a missing dialog as a cancelled one, but nobody cancels this fast.
const FASTEST_CANCEL: Duration = Duration::from_millis(400);
const REPLACE: &str = "Replace the file";

/// What can be written in several forms, among which a file's name chooses.
pub trait Forms: Send + Sync {
    fn file_contents(&self, name: &Path) -> Cow<'_, [u8]>;
}

#[derive(Clone)]
pub struct Export {
    pub code: Arc<CodeText>,
    pub forms: Option<Arc<dyn Forms>>,
    pub suggested: PathBuf,
}

impl Export {
    fn write(&self, path: &Path) -> std::io::Result<()> {
        match &self.forms {
            Some(forms) => write_atomically(path, &forms.file_contents(path)),
            None => write_atomically(path, self.code.as_str().as_bytes()),
        }
    }
}

/// A pane's wish for a file, which it reads or writes itself.
#[derive(Clone)]
pub struct FileRequest {
    pub title: &'static str,
    /// The path to suggest, for a file that is to be written.
    pub saves_as: Option<PathBuf>,
    pub answer: Sender<PathBuf>,
}

#[derive(Clone)]
pub enum Purpose {
    Open,
    OpenFolder,
    Export(Export),
    Request(FileRequest),
}

pub enum Choice {
    Paths(Vec<PathBuf>),
    NoDialog,
}

/// Blocks until the user has chosen. Tests put their own in place of [`system_picker`].
pub trait Pick: Fn(&Purpose) -> Choice + Send + Sync + 'static {}

impl<T: Fn(&Purpose) -> Choice + Send + Sync + 'static> Pick for T {}

/// Its dialogs belong to the window, and stay in front of it.
pub fn system_picker(window: &eframe::CreationContext) -> impl Pick + use<> {
    // On Windows, only the window's own thread may ask for its handle.
    let dialog = rfd::FileDialog::new().set_parent(window);
    move |purpose: &Purpose| pick(dialog.clone(), purpose)
}

fn pick(dialog: rfd::FileDialog, purpose: &Purpose) -> Choice {
    let start = Instant::now();
    let paths = match purpose {
        Purpose::Open => dialog.set_title("Open compiled shaders").pick_files(),
        Purpose::OpenFolder => dialog.set_title("Open a folder").pick_folder().map(|it| vec![it]),
        Purpose::Export(export) => save_dialog(dialog.set_title("Export"), &export.suggested),
        Purpose::Request(FileRequest { title, saves_as, .. }) => match saves_as {
            Some(suggested) => save_dialog(dialog.set_title(*title), suggested),
            None => dialog.set_title(*title).pick_file().map(|path| vec![path]),
        },
    };
    match paths {
        None if start.elapsed() < FASTEST_CANCEL => Choice::NoDialog,
        paths => Choice::Paths(paths.unwrap_or_default()),
    }
}

fn save_dialog(dialog: rfd::FileDialog, suggested: &Path) -> Option<Vec<PathBuf>> {
    let mut dialog =
        dialog.set_file_name(suggested.file_name().unwrap_or_default().to_string_lossy());
    if let Some(folder) = suggested.parent().filter(|folder| folder.is_dir()) {
        dialog = dialog.set_directory(folder);
    }
    dialog.save_file().map(|path| vec![path])
}

pub struct Dialogs {
    picker: Arc<dyn Pick>,
    picking: Option<Task<(Purpose, Choice)>>,
    /// Stands in for the system's dialog, with the path typed so far.
    prompt: Option<(Purpose, String)>,
    writing: Option<Task<Message>>,
}

impl Dialogs {
    pub fn new(picker: impl Pick) -> Self {
        Self { picker: Arc::new(picker), picking: None, prompt: None, writing: None }
    }

    pub fn is_prompting(&self) -> bool {
        self.prompt.is_some()
    }

    pub fn ask(&mut self, workers: &Workers, purpose: Purpose) {
        if self.picking.is_none() && self.prompt.is_none() {
            let picker = Arc::clone(&self.picker);
            self.picking = Some(workers.spawn(move || (purpose.clone(), picker(&purpose))));
        }
    }

    /// Gives the files to open.
    pub fn update(
        &mut self,
        context: &Context,
        workers: &Workers,
        message: &mut Option<Message>,
    ) -> Vec<PathBuf> {
        let failure = |text| Message { icon: Icon::Error, text };
        if let Some(written) = Task::take_finished(&mut self.writing) {
            *message = Some(written.unwrap_or_else(|crash| failure(crash.to_string())));
        }
        let mut chosen = self.prompt(context);
        match Task::take_finished(&mut self.picking) {
            Some(Ok((purpose, Choice::Paths(paths)))) => chosen = Some((purpose, paths)),
            Some(Ok((purpose, Choice::NoDialog))) => {
                let typed = match &purpose {
                    Purpose::Open | Purpose::OpenFolder => String::new(),
                    Purpose::Export(export) => export.suggested.display().to_string(),
                    Purpose::Request(request) => {
                        request.saves_as.clone().unwrap_or_default().display().to_string()
                    }
                };
                self.prompt = Some((purpose, typed));
                context.request_repaint();
            }
            Some(Err(crash)) => *message = Some(failure(crash.to_string())),
            None => {}
        }
        match chosen {
            Some((Purpose::Open | Purpose::OpenFolder, paths)) => return paths,
            Some((Purpose::Export(export), paths)) if let Some(path) = paths.first().cloned() => {
                self.writing = Some(workers.spawn(move || match export.write(&path) {
                    Ok(()) => {
                        Message { icon: Icon::Good, text: format!("Exported {}", path.display()) }
                    }
                    Err(error) => failure(format!("Cannot write {}: {error}", path.display())),
                }));
            }
            Some((Purpose::Request(request), paths)) => {
                // Nobody listens if the shader has been closed since.
                paths.into_iter().for_each(|path| drop(request.answer.send(path)));
            }
            _ => {}
        }
        Vec::new()
    }

    fn prompt(&mut self, context: &Context) -> Option<(Purpose, Vec<PathBuf>)> {
        let (purpose, typed) = self.prompt.as_mut()?;
        let (mut is_accepted, mut is_cancelled) = (false, false);
        let modal = Modal::new(Id::unique("path prompt")).show(context, |ui| {
            Frame::new().inner_margin(12).show(ui, |ui| {
                ui.set_width(480.0);
                ui.spacing_mut().item_spacing.y = 8.0;
                ui.heading("No file dialog is available");
                ui.label("It needs an XDG desktop portal or zenity. Type a path instead.");
                let edit =
                    TextEdit::singleline(typed).hint_text("Path").desired_width(f32::INFINITY);
                let edit = ui.add(edit);
                if ui.memory(|memory| memory.focused().is_none()) {
                    edit.request_focus();
                }
                let verb = match purpose {
                    Purpose::Open
                    | Purpose::OpenFolder
                    | Purpose::Request(FileRequest { saves_as: None, .. }) => "Open",
                    _ if Path::new(typed.trim()).exists() => REPLACE,
                    Purpose::Export(_) => "Export",
                    Purpose::Request(_) => "Save",
                };
                ui.horizontal(|ui| {
                    is_accepted = ui.button(verb).clicked();
                    is_cancelled = ui.button("Cancel").clicked();
                });
                // Enter follows a suggested name too easily.
                is_accepted |= verb != REPLACE && ui.input(|input| input.key_pressed(Key::Enter));
            });
        });
        is_cancelled |= modal.should_close();
        is_accepted &= !is_cancelled && !typed.trim().is_empty();
        let (purpose, typed) = self.prompt.take_if(|_| is_accepted || is_cancelled)?;
        is_accepted.then(|| (purpose, vec![typed.trim().into()]))
    }
}
