//! Where a shader comes from: a file, or the examples in the executable.

use std::path::{Path, PathBuf};

use crate::document::Document;
use crate::files::{self, Choices, Form, OpenError, Opened, Origin};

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
    "glossy-pixel" "A NaN to find with the debugger";
    "skinned-vertex" "Four bones for each vertex";
    "blur-compute" "Groupshared memory and barriers";
    "particles-compute" "Atomics and an append buffer";
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// As the user gave it, which may be `FILE@PLACE`.
    Path(PathBuf),
    /// One of a file's containers.
    Embedded(Origin),
    Example(&'static Example),
}

impl From<Origin> for Source {
    fn from(origin: Origin) -> Self {
        if origin.place.is_some() { Self::Embedded(origin) } else { Self::Path(origin.path) }
    }
}

impl Source {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Embedded(origin) => Some(&origin.path),
            Self::Example(_) => None,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.file_name().unwrap_or(path.as_os_str()).display().to_string(),
            Self::Embedded(origin) => origin.name(),
            Self::Example(example) => example.name.to_owned(),
        }
    }

    /// The whole path, or what the example shows.
    pub fn detail(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Embedded(origin) => origin.to_string(),
            Self::Example(example) => example.about.to_owned(),
        }
    }

    /// Where an export with this extension goes by default: never onto the source itself.
    pub fn export_path(&self, extension: &str) -> PathBuf {
        let name = self.name();
        let (file, place) = name.rsplit_once('@').unzip();
        let stem = Path::new(file.unwrap_or(&name)).with_extension("").display().to_string();
        let place = place.map(|place| format!("-{place}")).unwrap_or_default();
        let mut export = format!("{stem}{place}.{extension}");
        if export.eq_ignore_ascii_case(&name) {
            export = format!("{stem}.translated.{extension}");
        }
        self.path().unwrap_or(Path::new("")).with_file_name(export)
    }

    /// `before` is where the shader was when it was last read.
    pub fn open(&self, choices: &Choices, before: Option<&Origin>) -> Result<Opened, OpenError> {
        let (opened, known) = match self {
            Self::Path(path) => (files::open(path, choices), before),
            Self::Embedded(origin) => (origin.open(choices), before.or(Some(origin))),
            Self::Example(example) => {
                return Ok(Opened {
                    document: Document::from_bytes(example.bytes)?,
                    origin: PathBuf::from(example.name).into(),
                    form: Form::Container,
                    warnings: String::new(),
                });
            }
        };
        let moved = |error| known.and_then(|it| it.moved(&error)).ok_or(error);
        let (mut opened, known) = match opened {
            Ok(opened) => (opened, known.cloned()),
            Err(error) => {
                let origin = moved(error)?;
                (origin.open(choices)?, Some(origin))
            }
        };
        // A large cache is not searched again for a rank that is known.
        let offset = |origin: &Origin| origin.place.as_ref().map(|place| place.offset);
        let known = known.filter(|known| offset(known) == offset(&opened.origin));
        opened.origin = known.unwrap_or(opened.origin).ranked();
        Ok(opened)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_export_is_named_after_its_source_and_never_replaces_it() {
        for (source, extension, export) in [
            ("in/a.ps.dxil", "wgsl", "in/a.ps.wgsl"),
            ("in/a.hlsl", "hlsl", "in/a.translated.hlsl"),
            ("cache.bin@0x40", "spv", "cache-0x40.spv"),
        ] {
            assert_eq!(Source::Path(source.into()).export_path(extension), Path::new(export));
        }
    }
}
