//! `check --emit`: names each entry point's files, writes them, and takes back the stale ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::examine::{Examined, Report};
use super::names::EmittedNames;
use crate::cli::terminal::{self, counted};
use crate::cli::{Failure, diagnostics};
use crate::files::{Coverage, Ledger};
use crate::targets::Target;

const MANIFEST: &str = "json";

pub struct Emitter {
    ledger: Ledger,
    ledger_path: PathBuf,
    names: EmittedNames,
    target: Target,
}

impl Emitter {
    pub fn new(folder: &Path, target: Target) -> Result<Self, Failure> {
        fs::create_dir_all(folder).map_err(|error| Failure::writing(folder.display(), &error))?;
        let ledger_path = folder.join(Ledger::FILE_NAME);
        let ledger = Ledger::open(folder).map_err(|error| {
            Failure::with_help(
                format!("cannot read {}: {error}", ledger_path.display()),
                "it tells whose each output is; without it, names are given out anew",
            )
        })?;
        let mut names = EmittedNames::default();
        ledger.names().for_each(|name| names.reserve(name));
        Ok(Self { ledger, ledger_path, names, target })
    }

    /// An entry point that is refused or left out gets its name too, so that no other takes it.
    pub fn emit(&mut self, report: &mut Report) -> Result<(), Failure> {
        let (origin, link) = (&report.origin, report.link.as_ref().map(|it| it.name.as_str()));
        let mut names = BTreeMap::new();
        for key in &report.claims {
            let new_name = || match (link, origin.file_and_pick()) {
                (Some(link), _) => self.names.claim_for_link(link, key),
                (None, (file, pick)) => {
                    self.names.claim(file, pick, key.rsplit_once('#').map_or(key, |it| it.0))
                }
            };
            names.insert(key, self.ledger.claim(origin, key, link, new_name));
        }
        for Examined { key, record, code, manifest, .. } in &mut report.entries {
            // An input that cannot be read just now keeps its outputs.
            let Some(name) = names.get(key).filter(|_| record.entry.is_some()) else { continue };
            record.emitted = self.put(name, self.target.extension(), code.as_deref())?;
            if self.target == Target::Wgsl {
                let manifest = manifest.as_ref().filter(|_| code.is_some());
                record.manifest = self.put(name, MANIFEST, manifest.map(String::as_bytes))?;
            }
        }
        Ok(())
    }

    fn put(
        &mut self,
        name: &str,
        extension: &str,
        bytes: Option<&[u8]>,
    ) -> Result<Option<String>, Failure> {
        let path = self.ledger.path(name, extension).display().to_string();
        let done = match bytes {
            Some(bytes) => self.ledger.write(name, extension, bytes),
            None => self.ledger.withdraw(name, extension),
        };
        done.map_err(|error| Failure::writing(&path, &error))?;
        Ok(bytes.map(|_| path))
    }

    /// After a run that was broken off there is no `coverage`, since nothing is known to be gone.
    pub fn finish(mut self, coverage: Option<&Coverage>) -> Result<(), Failure> {
        let pruned: io::Result<()> = coverage.map_or(Ok(()), |it| self.ledger.prune(it));
        self.ledger.save().map_err(|it| Failure::writing(self.ledger_path.display(), &it))?;
        for path in &self.ledger.edited {
            let message = format!("{} is stale, but was edited, so it stays", path.display());
            diagnostics::warning(&message, None);
        }
        if self.ledger.removed > 0 {
            terminal::tell(&format!("removed {}", counted(self.ledger.removed, "stale output")));
        }
        pruned.map_err(|error| Failure::new(format!("cannot remove a stale output: {error}")))
    }
}
