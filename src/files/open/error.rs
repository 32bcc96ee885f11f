//! Why a file gives no shader, and what to do about it.

use std::io;

use super::hlsl::CompileError;
use super::{OtherKind, Pick, Place};
use crate::container::ReadError;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("this is a folder, not a file")]
    Folder,
    #[error("{0}")]
    Limit(Limit),
    #[error("{0}")]
    Damaged(#[from] ReadError),
    /// Nothing suggests that the file was ever a DXIL shader, so a folder's walk passes over it.
    #[error("{0}")]
    OtherKind(OtherKind),
    #[error("the file holds {} containers, {}", .0.len(), listed(.0))]
    Several(Vec<Place>),
    #[error("no container is at {0}{others}", others = alternatives(.1))]
    NotThere(Pick, Vec<Place>),
    #[error("{0}")]
    Hlsl(#[from] CompileError),
}

impl OpenError {
    /// Whether another shader model or entry point may help.
    #[cfg(feature = "gui")]
    pub fn is_hlsl(&self) -> bool {
        matches!(self, Self::Hlsl(_))
    }
}

impl From<OtherKind> for OpenError {
    fn from(kind: OtherKind) -> Self {
        Self::OtherKind(kind)
    }
}

fn listed(places: &[Place]) -> String {
    const MAX_LISTED: usize = 12;
    let names: Vec<_> = places.iter().take(MAX_LISTED).map(|it| it.pick().to_string()).collect();
    format!("at {}{}", names.join(", "), if places.len() > MAX_LISTED { " and more" } else { "" })
}

fn alternatives(places: &[Place]) -> String {
    match places {
        [] => "; the file is one shader".to_owned(),
        [_] => format!("; the file has one {}", listed(places)),
        _ => format!("; the file has them {}", listed(places)),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Limit {
    #[error("the file is larger than the limit of {} GiB", self.value() >> 30)]
    File,
    #[error("the text is larger than the limit of {} MiB", self.value() >> 20)]
    Text,
    #[error("the shader, PDB or pipe is larger than the limit of {} MiB", self.value() >> 20)]
    Shader,
    #[error("the file holds more than the limit of {} containers", self.value())]
    Containers,
}

impl Limit {
    pub const fn value(self) -> u64 {
        match self {
            Self::File => 4 << 30,
            Self::Text => 64 << 20,
            Self::Shader => 256 << 20,
            Self::Containers => 1 << 18,
        }
    }

    pub(in crate::files) fn check(self, amount: u64) -> Result<(), OpenError> {
        if amount > self.value() { Err(OpenError::Limit(self)) } else { Ok(()) }
    }
}
