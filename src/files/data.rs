//! Reads textures, tables and meshes.

use std::io::Read;
use std::path::Path;

use crate::document::contained;
use crate::run::{Data, DataError, FileKind, MAX_DATA_BYTES};

/// An error does not name the file.
pub fn read_data(path: &Path) -> Result<Data, DataError> {
    let bytes = read_whole(path)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let kind = FileKind::of(&extension, &bytes);
    let neighbours = |name: &str| {
        let path = path.parent().unwrap_or(Path::new("")).join(name);
        read_whole(&path).map_err(|it| DataError(format!("{}: {it}", path.display())))
    };
    // Some decoders assert what they should check.
    contained(|| Data::decode(kind, bytes, &neighbours))
        .unwrap_or_else(|_| Err(DataError("the file is damaged, and its decoder gave up".into())))
}

fn read_whole(path: &Path) -> Result<Vec<u8>, DataError> {
    let failed = |error: std::io::Error| DataError(error.to_string());
    // Before it is opened, since opening a pipe waits for its other end.
    let metadata = path.metadata().map_err(failed)?;
    if !metadata.is_file() {
        return Err(DataError("it is not a regular file".into()));
    } else if metadata.len() > MAX_DATA_BYTES {
        let (size, limit) = (metadata.len().div_ceil(1 << 20), MAX_DATA_BYTES >> 20);
        return Err(DataError(format!("it has {size} MiB, and the limit is {limit} MiB")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let file = super::open_input(path).map_err(failed)?;
    file.take(MAX_DATA_BYTES).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}
