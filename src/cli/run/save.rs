//! `--save`

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::cli::Failure;
use crate::cli::check::EmittedNames;
use crate::files;
use crate::run::{Buffer, BufferId};

/// The elements of a resource array follow each other in one file.
pub fn write(
    folder: &Path,
    buffers: &[Buffer],
    counters: &BTreeMap<BufferId, Vec<u32>>,
) -> Result<(), Failure> {
    fs::create_dir_all(folder).map_err(|error| Failure::writing(folder.display(), &error))?;
    let mut names = EmittedNames::default();
    let mut write = |name: &str, bytes: &[u8]| {
        let path = folder.join(names.claim_for_buffer(name));
        files::write_atomically(&path, bytes)
            .map_err(|error| Failure::writing(path.display(), &error))
    };
    for buffer in buffers {
        write(
            &buffer.name,
            &buffer.data.iter().map(|data| &data.0[..]).collect::<Vec<_>>().concat(),
        )?;
    }
    for (id, values) in counters {
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        write(&format!("{}.counter", buffers[id.0].name), &bytes)?;
    }
    Ok(())
}
