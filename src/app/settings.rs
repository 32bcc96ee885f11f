//! What persists between runs. No state of the file stops the start, and none is overwritten
//! unless it was understood.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::job::{Task, Workers};
use super::panes::SavedPanes;
use crate::files::write_atomically;

const VERSION: u64 = 2;
const MAX_RECENT: usize = 12;
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ThemeChoice {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u64,
    pub theme: ThemeChoice,
    /// The newest first.
    pub recent: Vec<PathBuf>,
    /// Where PDBs are looked for, after the folders of the flags and the project.
    pub pdb_paths: Vec<PathBuf>,
    /// The compiler, if it is not to be looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dxc: Option<PathBuf>,
    pub window_size: [f32; 2],
    pub sidebar_width: f32,
    pub shows_sidebar: bool,
    /// `None` leaves it to the window's width.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shows_sidebar_while_debugging: Option<bool>,
    pub shows_dock: bool,
    pub wraps_lines: bool,
    pub panes: SavedPanes,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            theme: ThemeChoice::System,
            recent: Vec::new(),
            pdb_paths: Vec::new(),
            dxc: None,
            window_size: [1600.0, 940.0],
            sidebar_width: 290.0,
            shows_sidebar: true,
            shows_dock: true,
            wraps_lines: false,
            shows_sidebar_while_debugging: None,
            panes: SavedPanes::default(),
        }
    }
}

impl Settings {
    pub fn note_opened(&mut self, path: &Path) {
        // JSON cannot hold a path that is not Unicode.
        if let Some(path) = std::path::absolute(path).ok().filter(|it| it.to_str().is_some()) {
            self.recent.retain(|known| *known != path);
            self.recent.insert(0, path);
            self.recent.truncate(MAX_RECENT);
        }
    }
}

/// By default it has no file, and saves nothing.
#[derive(Default)]
pub struct SettingsFile {
    path: Option<PathBuf>,
    /// Where the user's names and notes are kept: beside the file, whatever its state.
    pub markup_folder: Option<PathBuf>,
    pub saved: Settings,
    /// For the user, about reading or writing it.
    pub problem: Option<String>,
    writing: Option<Task<io::Result<()>>>,
}

enum Unusable {
    Damaged(String),
    LeftAlone(String),
}

impl SettingsFile {
    pub fn of_user() -> Self {
        let named = std::env::var_os("DXLENS_SETTINGS").map(PathBuf::from);
        let usual = || Some(dirs::config_dir()?.join("dxlens").join("settings.json"));
        named.or_else(usual).map(Self::load).unwrap_or_default()
    }

    pub fn load(path: PathBuf) -> Self {
        let (shown, markup_folder) =
            (path.display().to_string(), Some(path.with_file_name("names")));
        let (path, problem) = match read(&path) {
            Ok(saved) => return Self { path: Some(path), markup_folder, saved, ..Self::default() },
            Err(Unusable::LeftAlone(why)) => {
                (None, format!("Settings will not be saved: {shown} {why}"))
            }
            Err(Unusable::Damaged(why)) => match set_aside(&path) {
                Ok(kept) => {
                    let kept = kept.display();
                    (
                        Some(path),
                        format!("The settings were damaged ({why}), and are kept as {kept}"),
                    )
                }
                Err(_) => (None, format!("Settings will not be saved: {shown} is damaged ({why})")),
            },
        };
        Self { path, markup_folder, problem: Some(problem), ..Self::default() }
    }

    /// Writes in the background, if anything has changed.
    pub fn save(&mut self, workers: &Workers, settings: &Settings) {
        if let Some(Ok(Err(error))) = Task::take_finished(&mut self.writing)
            && let Some(path) = self.path.take()
        {
            self.problem = Some(format!("Cannot save the settings as {}: {error}", path.display()));
        }
        if let Some(path) = &self.path
            && self.writing.is_none()
            && self.saved != *settings
        {
            self.saved = settings.clone();
            let (path, settings) = (path.clone(), settings.clone());
            self.writing = Some(workers.spawn(move || write(&path, &settings)));
        }
    }

    /// For when the window has closed, and a failure has nowhere to show.
    pub fn save_and_wait(&mut self, settings: &Settings) {
        self.writing.take().into_iter().for_each(Task::wait);
        if let Some(path) = self.path.as_ref().filter(|_| self.saved != *settings) {
            write(path, settings).ok();
        }
    }
}

fn read(path: &Path) -> Result<Settings, Unusable> {
    let unreadable = |error: io::Error| Unusable::LeftAlone(format!("cannot be read: {error}"));
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Settings::default()),
        Err(error) => return Err(unreadable(error)),
        Ok(found) if !found.is_file() => return Err(Unusable::LeftAlone("is not a file".into())),
        Ok(found) if found.len() > MAX_FILE_BYTES => {
            return Err(Unusable::Damaged("too large".into()));
        }
        Ok(_) => {}
    }
    let damaged = |error: serde_json::Error| Unusable::Damaged(error.to_string());
    let bytes = fs::read(path).map_err(unreadable)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(Unusable::Damaged("not Unicode text".into()));
    }
    let json: serde_json::Value = serde_json::from_str(&text).map_err(damaged)?;
    match json["version"].as_u64() {
        Some(VERSION) => serde_json::from_value(json).map_err(damaged),
        Some(1) => from_version_1(json).map_err(damaged),
        Some(_) => Err(Unusable::LeftAlone("is from another version of dxlens".into())),
        None => Err(Unusable::Damaged("no version".into())),
    }
}

/// Only its panes differ.
fn from_version_1(mut json: serde_json::Value) -> serde_json::Result<Settings> {
    let panes = json.as_object_mut().and_then(|fields| fields.remove("panes"));
    let panes = panes.map(serde_json::from_value).transpose()?.unwrap_or_default();
    let panes = SavedPanes::from_version_1(panes);
    Ok(Settings { version: VERSION, panes, ..serde_json::from_value(json)? })
}

/// Under a name that no earlier damaged file has.
fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..1000).map(|number| path.with_extension(format!("damaged-{number}.json")));
    let free = names.find(|name| name.symlink_metadata().is_err());
    let free = free.ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(path, &free).map(|()| free)
}

fn write(path: &Path, settings: &Settings) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    write_atomically(path, &serde_json::to_vec_pretty(settings)?)
}
