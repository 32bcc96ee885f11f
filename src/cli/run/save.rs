//! `--save` and `--save-as`

use std::fs;
use std::path::Path;

use crate::cli::Failure;
use crate::cli::check::EmittedNames;
use crate::files;
use crate::run::Export;
use crate::workflow::{Results, Run};

/// The elements of a resource array follow each other in one raw file. Gives notes.
pub fn write(
    folder: &Path,
    run: &Run,
    results @ Results { buffers, counters, .. }: &Results,
    exports: &[Export],
) -> Result<Vec<String>, Failure> {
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
    let schemas = if exports.is_empty() { Vec::new() } else { run.schemas() };
    let mut notes = Vec::new();
    for &export in exports {
        let (mut names, extension) = (EmittedNames::default(), export.extension());
        let shape =
            |it| (export == Export::Png).then(|| run.shape(&schemas, it, results)).flatten();
        let outputs = schemas.iter().filter(|it| it.is_output()).map(|it| (it, shape(it)));
        let outputs: Vec<_> =
            outputs.filter(|(it, shape)| export.suits(it) || shape.is_some()).collect();
        notes.extend(outputs.is_empty().then(|| format!("no output can be saved as {extension}")));
        for (schema, shape) in outputs {
            let path = folder.join(names.claim_for_buffer(&schema.name)).with_extension(extension);
            let bytes = match shape {
                Some(shape) => shape.to_png().map_err(std::io::Error::other),
                None => export.encode(schema, buffers).map_err(std::io::Error::other),
            };
            bytes
                .and_then(|bytes| files::write_atomically(&path, &bytes))
                .map_err(|error| Failure::writing(path.display(), &error))?;
        }
    }
    Ok(notes)
}
