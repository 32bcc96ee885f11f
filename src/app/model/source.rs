//! Where a shader comes from: a file, or the examples in the executable.

use std::path::{Path, PathBuf};

use crate::document::Document;
use crate::files::{self, OpenError};

#[derive(Debug, PartialEq, Eq)]
pub struct Example {
    pub name: &'static str,
    pub about: &'static str,
    bytes: &'static [u8],
}

macro_rules! examples {
    ($($name:literal $about:literal;)*) => {
        pub static EXAMPLES: &[Example] = &[$(Example {
            name: $name,
            about: $about,
            bytes: include_bytes!(concat!("../../../assets/examples/", $name, ".dxil")),
        },)*];
    };
}

examples! {
    "lit-pixel" "A lit surface with a shadow map and a loop over lights";
    "ray-march-pixel" "Nested loops and a switch";
    "skinned-vertex" "Four bones for each vertex";
    "blur-compute" "Groupshared memory and barriers";
    "particles-compute" "Atomics and an append buffer";
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Path(PathBuf),
    Example(&'static Example),
}

impl Source {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Example(_) => None,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.file_name().unwrap_or(path.as_os_str()).display().to_string(),
            Self::Example(example) => example.name.to_owned(),
        }
    }

    /// The whole path, or what the example shows.
    pub fn detail(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Example(example) => example.about.to_owned(),
        }
    }

    /// Where an export with this extension goes by default.
    pub fn export_path(&self, extension: &str) -> PathBuf {
        match self {
            Self::Path(path) => path.with_extension(extension),
            Self::Example(example) => PathBuf::from(example.name).with_extension(extension),
        }
    }

    pub fn open(&self) -> Result<Document, OpenError> {
        match self {
            Self::Path(path) => files::open(path, &Default::default()).map(|it| it.document),
            Self::Example(example) => {
                Document::from_bytes(example.bytes).map_err(OpenError::Damaged)
            }
        }
    }
}
