//! From a path to a document.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::container::{Container, FourCc, ReadError};
use crate::document::Document;

/// Hundreds of times the size of the largest real shaders.
const MAX_FILE_BYTES: u64 = 1 << 30;
const MAGIC: &[u8] = b"DXBC";

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("this is a folder, not a file")]
    Folder,
    #[error("the file is larger than the limit of {MAX_FILE_BYTES} bytes")]
    TooLarge,
    #[error("{0}")]
    Damaged(ReadError),
    /// Nothing suggests that the file was ever a DXIL shader, so a folder's walk passes over it.
    #[error("{0}")]
    OtherKind(ReadError),
}

pub fn open(path: &Path) -> Result<Document, OpenError> {
    if path.is_dir() {
        return Err(OpenError::Folder);
    }
    let bytes = read(path)?;
    let is_other_kind = is_other_kind(path, &bytes);
    let mut document = Document::from_bytes(bytes).map_err(|error| {
        if is_other_kind { OpenError::OtherKind(error) } else { OpenError::Damaged(error) }
    })?;
    super::pdb::attach(&mut document, path);
    Ok(document)
}

/// Of a file that is no container, only the start is read: enough to say what it is.
fn read(path: &Path) -> Result<Vec<u8>, OpenError> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(4096).read_to_end(&mut bytes)?;
    if !bytes.starts_with(MAGIC) {
        return Ok(bytes);
    }
    let declared = file.metadata()?.len();
    if declared <= MAX_FILE_BYTES {
        bytes.reserve(declared as usize);
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    }
    if declared.max(bytes.len() as u64) > MAX_FILE_BYTES {
        return Err(OpenError::TooLarge);
    }
    Ok(bytes)
}

fn is_other_kind(path: &Path, bytes: &[u8]) -> bool {
    if !bytes.starts_with(MAGIC) {
        return !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dxil"));
    }
    Container::parse(bytes).is_ok_and(|container| {
        let is_code = |fourcc| fourcc == FourCc::DXIL || fourcc == FourCc::ILDB;
        container.damage.is_empty() && !container.parts.iter().any(|part| is_code(part.fourcc))
    })
}
