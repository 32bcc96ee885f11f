//! Looks for a shader's PDB beside it.

use std::io::Read;
use std::path::Path;

use crate::document::Document;
use crate::files::open_input;

const MAX_PDB_BYTES: u64 = super::Limit::Shader.value();

/// Tries the name that the shader gives, then the file's with `.pdb` if the file is all shader.
pub fn attach(document: &mut Document, shader: &Path, is_whole_file: bool) {
    // The name comes from the file, so it may not lead to another folder.
    let given = document.container().debug_name().and_then(|name| {
        let last = name.rsplit(['/', '\\', ':']).next()?;
        Some(shader.with_file_name(last))
    });
    let own = Some(shader.with_extension("pdb"))
        .filter(|own| is_whole_file && Some(own) != given.as_ref());
    for path in given.iter().chain(&own) {
        if document.wants_pdb() && path != shader && path.is_file() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            document.offer_pdb(&name, read(path));
        }
    }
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
