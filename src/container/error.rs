//! Why a file cannot be read.

/// A file is truncated, damaged or of another kind.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at byte {offset} ({offset:#x}): {cause}")]
#[non_exhaustive]
pub struct ReadError {
    /// Where the fault was found, counted from the start of the container.
    pub offset: usize,
    /// One lower-case sentence.
    pub cause: String,
}

impl ReadError {
    pub(crate) fn new(offset: usize, cause: impl Into<String>) -> Self {
        ReadError { offset, cause: cause.into() }
    }
}
