//! The refusals that a project knows of, and that therefore do not fail its build.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Coverage, ShaderId, VERSION, load, store};
use crate::files::{Cause, Origin, paths};

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    refusals: Vec<Refusal>,
}

#[derive(Serialize, Deserialize)]
struct Refusal {
    #[serde(flatten)]
    shader: ShaderId,
    errors: BTreeSet<String>,
}

pub struct Baseline {
    pub path: PathBuf,
    folder: PathBuf,
    known: BTreeMap<ShaderId, BTreeSet<String>>,
    /// Of this run, with those that have no errors.
    met: BTreeMap<ShaderId, BTreeSet<String>>,
}

impl Baseline {
    /// A file that is to be updated need not exist.
    pub fn open(path: &Path, is_to_be_updated: bool) -> io::Result<Self> {
        let refusals = match load::<Stored>(path)? {
            Some(stored) => stored.refusals,
            None if is_to_be_updated => Vec::new(),
            None => return Err(io::Error::new(io::ErrorKind::NotFound, "there is no such file")),
        };
        let known = refusals.into_iter().map(|it| (it.shader, it.errors)).collect();
        let (path, folder) = (path.to_owned(), paths::folder_of(path));
        Ok(Self { path, folder, known, met: BTreeMap::new() })
    }

    /// Notes an entry point's errors, and tells whether the baseline has each of them.
    pub fn meet(
        &mut self,
        origin: &Origin,
        entry: &str,
        link: Option<&str>,
        errors: &[Cause],
    ) -> bool {
        let shader = ShaderId::new(&self.folder, origin, entry, link);
        let errors: BTreeSet<_> = errors.iter().map(Cause::to_string).collect();
        let is_known = self.known.get(&shader).is_some_and(|known| errors.is_subset(known));
        self.met.entry(shader).or_default().extend(errors);
        is_known
    }

    /// The known refusals that this run found to translate.
    pub fn mended(&self) -> impl Iterator<Item = &ShaderId> {
        self.known.keys().filter(|&it| self.met.get(it).is_some_and(BTreeSet::is_empty))
    }

    /// What this run did not look at stays. Gives the number of refusals.
    pub fn update(&self, coverage: &Coverage) -> io::Result<usize> {
        let mut all = self.known.clone();
        all.retain(|shader, _| !coverage.covers(&self.folder, shader));
        all.extend(self.met.clone());
        all.retain(|_, errors| !errors.is_empty());
        let count = all.len();
        let refusals = all.into_iter().map(|(shader, errors)| Refusal { shader, errors }).collect();
        store(&self.path, &Stored { version: VERSION, refusals }).map(|()| count)
    }
}
