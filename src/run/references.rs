//! Buffers whose numbers are in a file that the description names.

use std::path::{Path, PathBuf};

use super::data::{Data, DataError, Result, error};
use super::{Buffer, BufferId, Bytes, Description, Extent};

/// With more numbers than this, a description is no longer a text to read or edit.
const MAX_LISTED_BYTES: usize = 4 << 20;
/// What a buffer may list once the description refers to files anyway.
const MAX_SMALL_BYTES: usize = 4 << 10;

/// Finds and reads the file that a description names.
pub type Files<'a> = &'a dyn Fn(&str) -> std::result::Result<(PathBuf, Data), DataError>;

/// The file that one element of a buffer came from. Either may have changed since.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub buffer: BufferId,
    pub array_index: usize,
    pub path: PathBuf,
}

impl Description {
    pub fn file_of(&self, buffer: BufferId, array_index: usize) -> Option<&Path> {
        let found =
            self.files.iter().find(|it| (it.buffer, it.array_index) == (buffer, array_index));
        found.map(|it| it.path.as_path())
    }

    /// Those that are saved as files. There are none while the suite's runner could read it all.
    pub fn large_buffers(&self) -> Vec<BufferId> {
        let size = |it: &Buffer| if it.fill().is_some() { 0 } else { it.size() * it.data.len() };
        let sizes: Vec<_> = self.buffers.iter().map(size).collect();
        if self.files.is_empty() && sizes.iter().sum::<usize>() <= MAX_LISTED_BYTES {
            return Vec::new();
        }
        let is_large = |&id: &BufferId| {
            (sizes[id.0] > MAX_SMALL_BYTES || self.files.iter().any(|it| it.buffer == id))
                && self.push_constants.iter().all(|it| it.1 != id)
        };
        (0..sizes.len()).map(BufferId).filter(is_large).collect()
    }
}

impl Buffer {
    /// The bits of its one number, if all are the same.
    pub(super) fn fill(&self) -> Option<u64> {
        let (first, width) = (&self.data.first()?.0, usize::from(self.format.bytes));
        let repeats = first.get(width..).is_none_or(|rest| first.starts_with(rest));
        let is_uniform = repeats && self.data.iter().skip(1).all(|it| it.0 == *first);
        self.format.values(first).next().filter(|_| is_uniform)
    }

    /// The data that a file gives a buffer of this format and extent.
    pub fn bytes_from(&self, data: Data) -> Result<Bytes> {
        match data {
            Data::Raw(bytes) if bytes.len().is_multiple_of(self.format.bytes.into()) => {
                Ok(Bytes(bytes))
            }
            Data::Raw(bytes) => Err(error(format!(
                "its {} bytes are no whole number of {}-bit numbers",
                bytes.len(),
                self.format.bits()
            ))),
            Data::Texels(texels) => {
                let wanted = self.extent.unwrap_or(texels.extent);
                let mip_levels = wanted.mip_levels.min(texels.extent.mip_levels);
                let given = Extent { mip_levels, samples: wanted.samples, ..texels.extent };
                if wanted != given && (Extent { depth: wanted.layers(), ..wanted }) != given {
                    return Err(error(format!(
                        "it holds {} with {} mip levels, which is not what OutputProps say",
                        texels.describe(),
                        texels.extent.mip_levels
                    )));
                }
                let channels = self.element_size() / u32::from(self.format.bytes);
                texels.fill(wanted, self.format, channels).map(Bytes)
            }
            other => Err(error(format!(
                "it holds {}, and a description refers to images and raw bytes only",
                other.noun()
            ))),
        }
    }
}
