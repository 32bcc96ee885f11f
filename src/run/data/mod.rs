//! Textures, tables and meshes in the formats of other programs. Nothing here knows a shader.

mod constants;
mod dds;
mod dxgi;
mod export;
mod images;
mod mesh;
mod table;
#[cfg(test)]
mod tests;
mod texels;

use std::fmt::Display;

use image::ImageFormat;

pub use constants::Constants;
pub use export::Export;
pub use mesh::Mesh;
pub use table::{Table, number, numbers_in};
pub use texels::{Shape, Texels};

/// The most that one file, or what it unpacks to, may hold.
pub const MAX_DATA_BYTES: u64 = 1 << 30;
/// Numbers as text take many times their size once they are split.
const MAX_TEXT_BYTES: usize = 256 << 20;

/// Why a file cannot be read, or does not fit its resource.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DataError(pub String);

pub type Result<T> = std::result::Result<T, DataError>;

pub fn error(message: impl Display) -> DataError {
    DataError(message.to_string())
}

fn damaged<E: Display>(format: &str) -> impl Fn(E) -> DataError {
    move |cause| error(format!("the {format} file is damaged: {cause}"))
}

/// Reads a file that another one names, by its path from there.
pub type Neighbours<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Dds,
    Exr,
    Image(ImageFormat),
    Csv,
    Obj,
    Gltf,
    Raw,
}

impl FileKind {
    /// `None` for an extension that says nothing of data.
    pub fn by_extension(extension: &str) -> Option<Self> {
        Some(match &*extension.to_ascii_lowercase() {
            "dds" => Self::Dds,
            "exr" => Self::Exr,
            "hdr" => Self::Image(ImageFormat::Hdr),
            "tga" => Self::Image(ImageFormat::Tga),
            "png" => Self::Image(ImageFormat::Png),
            "jpg" | "jpeg" => Self::Image(ImageFormat::Jpeg),
            "csv" => Self::Csv,
            "obj" => Self::Obj,
            "gltf" | "glb" => Self::Gltf,
            "bin" | "raw" => Self::Raw,
            _ => return None,
        })
    }

    /// A signature outranks the extension, except that raw bytes may start with anything.
    pub fn of(extension: &str, bytes: &[u8]) -> Self {
        let signed = match bytes {
            [b'D', b'D', b'S', b' ', ..] => Some(Self::Dds),
            [0x76, 0x2f, 0x31, 0x01, ..] => Some(Self::Exr),
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Image(ImageFormat::Png)),
            [0xff, 0xd8, 0xff, ..] => Some(Self::Image(ImageFormat::Jpeg)),
            [b'#', b'?', b'R', b'A' | b'G', ..] => Some(Self::Image(ImageFormat::Hdr)),
            [b'g', b'l', b'T', b'F', ..] => Some(Self::Gltf),
            _ => None,
        };
        match Self::by_extension(extension) {
            Some(Self::Raw) => Self::Raw,
            named => signed.or(named).unwrap_or(Self::Raw),
        }
    }
}

/// What a file holds.
#[derive(Debug)]
pub enum Data {
    Texels(Texels),
    Constants(Constants),
    Table(Table),
    Mesh(Mesh),
    Raw(Vec<u8>),
}

impl Data {
    pub fn decode(kind: FileKind, bytes: Vec<u8>, neighbours: Neighbours) -> Result<Self> {
        if bytes.is_empty() {
            return Err(error("the file is empty"));
        }
        Ok(match kind {
            FileKind::Dds => Self::Texels(dds::read(&bytes)?),
            FileKind::Exr => Self::Texels(images::read_exr(&bytes)?),
            FileKind::Image(format) => Self::Texels(images::read(&bytes, format)?),
            FileKind::Csv => match Table::read(&text(&bytes)?)? {
                table if Constants::are_in(&table) => Self::Constants(Constants(table)),
                table => Self::Table(table),
            },
            FileKind::Obj => Self::Mesh(Mesh::from_obj(&text(&bytes)?)?),
            FileKind::Gltf if bytes.starts_with(b"glTF") => {
                Self::Mesh(Mesh::from_gltf(&bytes, neighbours)?)
            }
            FileKind::Gltf => Self::Mesh(Mesh::from_gltf(text(&bytes)?.as_bytes(), neighbours)?),
            FileKind::Raw => Self::Raw(bytes),
        })
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Texels(_) => "an image",
            Self::Constants(_) => "a list of constants",
            Self::Table(_) => "a table",
            Self::Mesh(_) => "a mesh",
            Self::Raw(_) => "raw bytes",
        }
    }
}

fn text(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>> {
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(error(format!("the text is over {} MiB long", MAX_TEXT_BYTES >> 20)));
    }
    match encoding_rs::UTF_8.decode(bytes).0 {
        text if text.contains('\0') => {
            Err(error("this is neither UTF-8 text nor UTF-16 with a byte-order mark"))
        }
        text => Ok(text),
    }
}

/// Refuses what would take too much memory, before any is taken.
pub fn check_size(bytes: u64) -> Result<usize> {
    match bytes > MAX_DATA_BYTES {
        true => Err(error(format!(
            "it would take {} MiB, and the limit is {} MiB",
            bytes.div_ceil(1 << 20),
            MAX_DATA_BYTES >> 20
        ))),
        false => Ok(bytes as usize),
    }
}
