//! Looks for a shader's PDB: beside it, by the path that it records, and on search paths.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use crate::document::Document;
use crate::files::{open_input, paths};

const MAX_PDB_BYTES: u64 = super::Limit::Shader.value();
/// A recorded path with more parts is known by its last ones.
const MAX_PARTS: usize = 24;
/// How many folders above the shader a moved build tree may start.
const MAX_CLIMB: usize = 4;
const MAX_LISTINGS: usize = 256;

/// The path that the compiler was given, in the spelling of any platform.
struct Recorded {
    /// Where it starts, if it is absolute on this platform. A network share is never one: the path
    /// comes from the file, and opening a share would send the user's credentials there.
    root: Option<PathBuf>,
    parts: Vec<String>,
}

impl Recorded {
    fn of(document: &Document) -> Option<Self> {
        Some(Self::new(&document.container().debug_name()?))
    }

    fn new(text: &str) -> Self {
        let root = match text.as_bytes() {
            [drive, b':', b'/' | b'\\', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => {
                Some(PathBuf::from(&text[..3]))
            }
            [b'/', next, ..] if !cfg!(windows) && *next != b'/' => Some(PathBuf::from("/")),
            _ => None,
        };
        let parts = text.rsplit(':').next().unwrap_or(text).split(['/', '\\']);
        let mut parts: Vec<_> =
            parts.filter(|it| !matches!(*it, "" | ".")).map(str::to_owned).collect();
        // Only what is named as a PDB may lead to another folder.
        let kept = if super::has_extension(text.as_ref(), &["pdb"]) { MAX_PARTS } else { 1 };
        let dropped = parts.drain(..parts.len().saturating_sub(kept)).count();
        Self { root: root.filter(|_| dropped == 0), parts }
    }

    /// The files below `folder` that the path ends with, by at least `least` parts; the longest first.
    fn below(&self, folder: &Path, least: usize) -> impl Iterator<Item = PathBuf> {
        let starts = 0..(self.parts.len() + 1).saturating_sub(least);
        starts.filter_map(move |start| find(folder, &self.parts[start..]))
    }
}

/// Tries the recorded path in and above the shader's folder and as it is, then the file's own name
/// with `.pdb` if the file is all shader.
pub fn attach(document: &mut Document, shader: &Path, is_whole_file: bool) {
    if !document.wants_pdb() {
        return;
    }
    let (recorded, folder) = (Recorded::of(document), paths::folder_of(shader));
    let by_record = recorded.iter().flat_map(|it| {
        let above = folder.ancestors().skip(1).take(MAX_CLIMB).flat_map(|above| it.below(above, 2));
        let itself = it.root.iter().filter_map(|root| find(root, &it.parts));
        it.below(&folder, 1).chain(itself).chain(above)
    });
    let own = shader.with_extension("pdb");
    let own = own.file_name().filter(|_| is_whole_file);
    let by_own_name = own.and_then(|own| {
        let exact = Some(folder.join(own)).filter(|it| it.is_file());
        exact.or_else(|| {
            recorded.as_ref().and(own.to_str()).and_then(|it| find(&folder, &[it.to_owned()]))
        })
    });
    let shader = paths::real(shader);
    offer(document, by_record.chain(by_own_name).filter(|it| *it != shader));
}

/// Tries the recorded path below each folder, then the name that `dxc -Fd FOLDER/` gives a PDB.
pub fn search(document: &mut Document, folders: &[PathBuf]) {
    if folders.is_empty() || !document.wants_pdb() {
        return;
    }
    let by_hash =
        document.container().shader_hash().map(|it| Recorded::new(&(hex::encode(it) + ".pdb")));
    let names: Vec<_> = Recorded::of(document).into_iter().chain(by_hash).collect();
    offer(
        document,
        folders.iter().flat_map(|folder| names.iter().flat_map(|it| it.below(folder, 1))),
    );
}

/// Stops at the first that is the shader's.
fn offer(document: &mut Document, candidates: impl Iterator<Item = PathBuf>) {
    let (current, mut tried) = (std::env::current_dir().unwrap_or_default(), Vec::new());
    for path in candidates.map(|it| paths::real(&it)) {
        if document.wants_pdb() && !tried.contains(&path) {
            let name = path.strip_prefix(&current).unwrap_or(&path).to_string_lossy();
            document.offer_pdb(&name, read(&path));
            tried.push(path);
        }
        if !document.wants_pdb() {
            return;
        }
    }
}

/// The file at the end of `parts`, each in any letter case.
fn find(folder: &Path, parts: &[String]) -> Option<PathBuf> {
    let step = |folder: PathBuf, part: &String| match folder.join(part) {
        exact if exact.exists() => Some(exact),
        _ => Some(folder.join(spelling(&folder, part)?)),
    };
    parts.iter().try_fold(folder.to_owned(), step).filter(|it| it.is_file())
}

/// How a folder spells a name. Its listing is kept until it changes, since each of thousands of
/// shaders may ask.
fn spelling(folder: &Path, name: &str) -> Option<OsString> {
    type Listing = (SystemTime, BTreeMap<String, OsString>);
    static LISTINGS: Mutex<BTreeMap<PathBuf, Listing>> = Mutex::new(BTreeMap::new());
    let changed = folder.metadata().ok()?.modified().ok()?;
    let mut listings = LISTINGS.lock().unwrap_or_else(PoisonError::into_inner);
    if listings.get(folder).is_none_or(|it| it.0 != changed) {
        if listings.len() >= MAX_LISTINGS {
            listings.clear();
        }
        let names = folder.read_dir().ok()?.flatten().map(|it| it.file_name());
        let names = names.map(|it| (it.to_string_lossy().to_lowercase(), it));
        listings.insert(folder.to_owned(), (changed, names.collect()));
    }
    listings.get(folder)?.1.get(&name.to_lowercase()).cloned()
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let file = open_input(path).map_err(|error| error.to_string())?;
    file.take(MAX_PDB_BYTES + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > MAX_PDB_BYTES {
        return Err(format!("it is larger than the limit of {MAX_PDB_BYTES} bytes"));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::Recorded;

    #[test]
    fn a_network_path_is_known_only_by_its_parts() {
        for text in [r"\\host\share\a.pdb", "//host/share/a.pdb", r"\\?\C:\host\share\a.pdb"] {
            let Recorded { root, parts } = Recorded::new(text);
            assert_eq!((root, parts.join("/")), (None, "host/share/a.pdb".into()), "{text}");
        }
    }
}
