//! Which input each name in an output folder belongs to, and what was written under it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Coverage, ShaderId, VERSION, load, store};
use crate::files::protected::input_at;
use crate::files::{Origin, paths, write_if_changed};

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    outputs: Vec<Claim>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Claim {
    /// Without an extension.
    name: String,
    #[serde(flatten)]
    shader: ShaderId,
    /// Of each file, by its extension. A refused entry point has none.
    sha256: BTreeMap<String, String>,
}

/// A link keeps its name when it is given another file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Shader(ShaderId),
    Link { name: String, stage: String },
}

impl From<&ShaderId> for Owner {
    fn from(shader: &ShaderId) -> Self {
        match &shader.link {
            Some(name) => Self::Link { name: name.clone(), stage: shader.entry.clone() },
            None => Self::Shader(shader.clone()),
        }
    }
}

pub struct Ledger {
    /// As the user spelled it, and as [`paths::real`] does.
    folder: PathBuf,
    real_folder: PathBuf,
    claims: BTreeMap<String, Claim>,
    names: BTreeMap<Owner, String>,
    met: BTreeSet<String>,
    pub removed: usize,
    /// Stale files that stay, because they are not as they were written.
    pub edited: Vec<PathBuf>,
    /// Parallel steps of a build take turns at one folder.
    _lock: File,
}

impl Ledger {
    pub const FILE_NAME: &str = ".dxlens-ledger";

    pub fn open(folder: &Path) -> io::Result<Self> {
        // Windows cannot open a folder as a file.
        let lock = File::open(folder).or_else(|_| File::create(folder.join(".dxlens-lock")))?;
        // Some file systems have no locks, and one run at a time needs none.
        lock.lock().ok();
        let stored = load::<Stored>(&folder.join(Self::FILE_NAME))?;
        let outputs = stored.map(|it| it.outputs).unwrap_or_default();
        let is_unsafe = |part: &&String| part.is_empty() || part.contains(['/', '\\', ':']);
        let unsafe_part =
            outputs.iter().flat_map(|it| it.sha256.keys().chain([&it.name])).find(is_unsafe);
        if let Some(part) = unsafe_part {
            return Err(io::Error::other(format!("`{part}` is no name of a file in this folder")));
        }
        Ok(Self {
            folder: folder.to_owned(),
            real_folder: paths::real(folder),
            names: outputs.iter().map(|it| ((&it.shader).into(), it.name.clone())).collect(),
            claims: outputs.into_iter().map(|it| (it.name.clone(), it)).collect(),
            met: BTreeSet::new(),
            removed: 0,
            edited: Vec::new(),
            _lock: lock,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.claims.keys().map(String::as_str)
    }

    /// The name that the entry point has had, or else a new one. For a link, `entry` is the stage.
    pub fn claim(
        &mut self,
        origin: &Origin,
        entry: &str,
        link: Option<&str>,
        new_name: impl FnOnce() -> String,
    ) -> String {
        let shader = ShaderId::new(&self.real_folder, origin, entry, link);
        let name = self.names.entry((&shader).into()).or_insert_with(new_name).clone();
        let sha256 = self.claims.remove(&name).map(|it| it.sha256).unwrap_or_default();
        self.claims.insert(name.clone(), Claim { name: name.clone(), shader, sha256 });
        self.met.insert(name.clone());
        name
    }

    pub fn path(&self, name: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{name}.{extension}"))
    }

    pub fn write(&mut self, name: &str, extension: &str, bytes: &[u8]) -> io::Result<()> {
        write_if_changed(&self.path(name, extension), bytes)?;
        if let Some(claim) = self.claims.get_mut(name) {
            claim.sha256.insert(extension.to_owned(), hash(bytes));
        }
        Ok(())
    }

    /// Removes a file that the ledger has, if it is as it was written.
    pub fn withdraw(&mut self, name: &str, extension: &str) -> io::Result<()> {
        let path = self.path(name, extension);
        let Some(claim) = self.claims.get_mut(name) else { return Ok(()) };
        let Some(written) = claim.sha256.get(extension) else { return Ok(()) };
        match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
            Ok(found)
                if found.is_file()
                    && input_at(&path).is_none()
                    && hash(&fs::read(&path)?) == *written =>
            {
                fs::remove_file(&path)?;
                self.removed += 1;
            }
            Ok(_) => {
                self.edited.push(path);
                return Ok(());
            }
        }
        claim.sha256.remove(extension);
        Ok(())
    }

    /// Withdraws the outputs of entry points that are gone. An edited file keeps its name taken.
    pub fn prune(&mut self, coverage: &Coverage) -> io::Result<()> {
        let is_gone = |it: &&Claim| {
            !self.met.contains(&it.name) && coverage.covers(&self.real_folder, &it.shader)
        };
        for claim in self.claims.values().filter(is_gone).cloned().collect::<Vec<_>>() {
            claim.sha256.keys().try_for_each(|extension| self.withdraw(&claim.name, extension))?;
            if self.claims.get(&claim.name).is_some_and(|it| it.sha256.is_empty()) {
                self.claims.remove(&claim.name);
            }
        }
        Ok(())
    }

    pub fn save(&self) -> io::Result<()> {
        let outputs = self.claims.values().cloned().collect();
        store(&self.folder.join(Self::FILE_NAME), &Stored { version: VERSION, outputs })
    }
}

fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
