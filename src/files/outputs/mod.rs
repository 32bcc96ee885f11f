//! What `check` keeps from one run to the next: the ledger of its outputs, and a baseline.

mod baseline;
mod ledger;

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Origin, locate, open_input, paths, write_back};

pub use baseline::Baseline;
pub use ledger::Ledger;

const VERSION: u64 = 1;

/// One entry point, in words that stay true when its project moves.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ShaderId {
    /// From the folder of the file that stores this.
    pub input: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    pub entry: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

impl ShaderId {
    fn new(folder: &Path, origin: &Origin, entry: &str, link: Option<&str>) -> Self {
        let (file, pick) = origin.file_and_pick();
        Self {
            input: paths::relative(folder, &paths::real(file)),
            container: pick.map(|pick| pick.to_string()),
            entry: entry.to_owned(),
            link: link.map(str::to_owned),
        }
    }
}

/// What a run has looked at in full, so that an entry point that it did not meet there is gone.
#[derive(Default)]
pub struct Coverage {
    folders: Vec<PathBuf>,
    read: HashSet<PathBuf>,
    in_part: HashSet<PathBuf>,
}

impl Coverage {
    pub fn new(inputs: &[PathBuf]) -> Self {
        let folders = inputs.iter().filter(|it| it.is_dir()).map(|it| paths::real(it));
        let picked = inputs.iter().map(|it| locate(it)).filter(|(_, pick)| pick.is_some());
        Self {
            folders: folders.collect(),
            read: HashSet::new(),
            in_part: picked.map(|(file, _)| paths::real(file)).collect(),
        }
    }

    /// `is_whole` if every entry point that the container can give was met.
    pub fn add(&mut self, origin: &Origin, is_whole: bool) {
        let files = if is_whole { &mut self.read } else { &mut self.in_part };
        files.insert(paths::real(origin.file_and_pick().0));
    }

    fn covers(&self, folder: &Path, shader: &ShaderId) -> bool {
        let file = paths::normal(&folder.join(&shader.input));
        let is_gone =
            || file.symlink_metadata().is_err_and(|it| it.kind() == io::ErrorKind::NotFound);
        !self.in_part.contains(&file)
            && (self.read.contains(&file)
                || self.folders.iter().any(|it| file.starts_with(it)) && is_gone())
    }
}

/// `None` if there is no such file.
fn load<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    let mut bytes = Vec::new();
    match open_input(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened?.take(1 << 30).read_to_end(&mut bytes)?,
    };
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let json: serde_json::Value = serde_json::from_str(&text)?;
    match json["version"].as_u64() {
        Some(VERSION) => Ok(Some(serde_json::from_str(&text)?)),
        Some(other) => Err(io::Error::other(format!("it has version {other}, not {VERSION}"))),
        None => Err(io::Error::other("it has no version")),
    }
}

fn store(path: &Path, contents: &impl Serialize) -> io::Result<()> {
    let text = serde_json::to_string_pretty(contents)? + "\n";
    if super::holds(path, text.as_bytes()) {
        Ok(())
    } else {
        write_back(path, path, text.as_bytes())
    }
}
