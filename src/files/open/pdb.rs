//! Looks for a shader's PDB.

use std::env;
use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;

use crate::document::Document;
use crate::files::open_input;

const MAX_PDB_BYTES: u64 = super::Limit::Shader.value();
const SEARCH_PATH: &str = "DXLENS_PDB_PATH";

/// Tries the name that the shader gives, then the file's with `.pdb` if the file is all shader:
/// beside the shader, at the recorded path, and in each folder of the search path.
pub fn attach(document: &mut Document, shader: &Path, is_whole_file: bool) {
    let recorded = document.container().debug_name().map(|it| it.replace('\\', "/"));
    let given = recorded.as_deref().and_then(|it| it.rsplit(['/', ':']).next());
    let own = Some(shader.with_extension("pdb")).filter(|_| is_whole_file);
    let names = [given.map(OsStr::new), own.as_deref().and_then(Path::file_name)];
    let within = |folder: &Path| names.map(|name| Some(folder.join(name?)));
    let home = shader.parent().unwrap_or(Path::new(""));
    let folders = env::var_os(SEARCH_PATH).unwrap_or_default();
    let folders = env::split_paths(&folders).filter(|it| !it.as_os_str().is_empty());
    let recorded = recorded.as_deref().filter(|it| is_local_pdb(it)).map(|it| home.join(it));
    let paths =
        within(home).into_iter().chain([recorded]).chain(folders.flat_map(|it| within(&it)));
    let mut tried = vec![shader.to_owned()];
    for path in paths.flatten() {
        if document.wants_pdb() && !tried.contains(&path) && path.is_file() {
            document.offer_pdb(
                &path.strip_prefix(home).unwrap_or(&path).to_string_lossy(),
                read(&path),
            );
            tried.push(path);
        }
    }
}

/// The path comes from the shader, so it may name no network share, device or other kind of file.
fn is_local_pdb(path: &str) -> bool {
    !path.starts_with("//")
        && !path.contains('?')
        && Path::new(path).extension().is_some_and(|it| it.eq_ignore_ascii_case("pdb"))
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
    #[test]
    fn a_recorded_path_names_only_a_local_pdb() {
        assert!(["out/a.pdb", "C:/out/a.PDB", "../a.pdb"].into_iter().all(super::is_local_pdb));
        assert!(!["//share/a.pdb", "/??/a.pdb", "out/a.txt"].into_iter().any(super::is_local_pdb));
    }
}
