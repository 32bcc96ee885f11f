//! Opening a shader in any form of file.

use std::path::Path;

use crate::document::Document;
use crate::files::{self, Choices, OpenError};

/// Why a file gives no shader.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FileError(String);

impl From<OpenError> for FileError {
    fn from(error: OpenError) -> Self {
        Self(error.to_string())
    }
}

/// How `dxc` is to compile a file of HLSL. What is left out follows from the source.
#[derive(Clone, Debug, Default)]
pub struct Hlsl {
    /// Such as `ps_6_0`.
    pub shader_model: Option<String>,
    pub entry: Option<String>,
    pub dxc_arguments: Vec<String>,
}

impl Document {
    /// Opens a container, raw bitcode, a C header, a PDB, HLSL, or any file with one container
    /// inside. `FILE@PLACE` picks one of several.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Ok(files::open(path.as_ref(), &Choices::default())?.document)
    }

    /// Opens every shader in a file, such as a pipeline cache or a header with several arrays.
    pub fn open_all(path: impl AsRef<Path>) -> Result<Vec<Result<Self, FileError>>, FileError> {
        let choices = Choices::default();
        let each = files::open_each(path.as_ref(), &choices)?;
        Ok(each
            .map(|it| it.map(|opened| opened.document).map_err(|failure| failure.1.into()))
            .collect())
    }

    /// Compiles HLSL with the `dxc` that is installed.
    pub fn compile(path: impl AsRef<Path>, hlsl: Hlsl) -> Result<Self, FileError> {
        let model = hlsl.shader_model.map(|name| name.parse::<files::Model>()).transpose();
        let model = model.map_err(|error| FileError(error.to_string()))?;
        let choices = Choices {
            container: None,
            model,
            entry: hlsl.entry,
            dxc_arguments: hlsl.dxc_arguments,
            dxc: None,
        };
        Ok(files::open(path.as_ref(), &choices)?.document)
    }
}
