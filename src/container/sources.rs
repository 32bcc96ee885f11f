//! The parts that lead to a shader's source: SRCI, ILDN and HASH.

use super::reader::Reader;
use super::{Container, FourCc, ReadError};

/// Of all source files together, once inflated.
const MAX_SOURCE_BYTES: usize = 64 << 20;
const CONTENTS_SECTION: u16 = 0;
const NAMES_SECTION: u16 = 1;
#[cfg(feature = "gui")]
const ARGUMENTS_SECTION: u16 = 2;

impl Container<'_> {
    /// The name of the PDB, as the compiler was given it.
    pub fn debug_name(&self) -> Option<String> {
        let mut reader = self.part(FourCc(*b"ILDN"))?.reader("the debug name");
        let (_flags, length) = (reader.u16().ok()?, reader.u16().ok()?);
        Some(String::from_utf8_lossy(reader.bytes(length.into()).ok()?).into_owned())
    }

    /// What a shader and its PDB have in common.
    pub fn shader_hash(&self) -> Option<&[u8]> {
        self.part(FourCc(*b"HASH"))?.bytes.get(4..20)
    }

    /// The name and text of each file in the SRCI part, the main file first.
    pub fn source_files(&self) -> Result<Vec<(String, String)>, ReadError> {
        let Some(part) = self.part(FourCc(*b"SRCI")) else { return Ok(Vec::new()) };
        let mut reader = part.reader("the source files");
        let (_size, _flags, sections) = (reader.u32()?, reader.u16()?, reader.u16()?);
        let (mut names, mut texts) = (None, None);
        for _ in 0..sections {
            let mut section = sized(&mut reader)?;
            match (section.u16()?, section.u16()?) {
                (_, NAMES_SECTION) if names.is_none() => names = Some(read_names(section)?),
                (_, CONTENTS_SECTION) if texts.is_none() => texts = Some(read_texts(section)?),
                _ => {}
            }
        }
        Ok(names.into_iter().flatten().zip(texts.into_iter().flatten()).collect())
    }

    /// The compiler's command line in the SRCI part, which has each option beside its value.
    #[cfg(feature = "gui")]
    pub fn source_arguments(&self) -> Result<Vec<String>, ReadError> {
        let Some(part) = self.part(FourCc(*b"SRCI")) else { return Ok(Vec::new()) };
        let mut reader = part.reader("the source files");
        let (_size, _flags, sections) = (reader.u32()?, reader.u16()?, reader.u16()?);
        for _ in 0..sections {
            let mut section = sized(&mut reader)?;
            if let (_, ARGUMENTS_SECTION) = (section.u16()?, section.u16()?) {
                let (_flags, size, _count) = (section.u32()?, section.u32()?, section.u32()?);
                let pairs = text(&mut section, size)?;
                let words = pairs.split('\0').enumerate().filter(|(_, word)| !word.is_empty());
                let dash = |place: usize| if place.is_multiple_of(2) { "-" } else { "" };
                return Ok(words.map(|(place, word)| format!("{}{word}", dash(place))).collect());
            }
        }
        Ok(Vec::new())
    }
}

/// The rest of a record that starts with its whole size.
fn sized<'a>(reader: &mut Reader<'a>) -> Result<Reader<'a>, ReadError> {
    let size = reader.u32()?;
    reader.take(size.saturating_sub(4), "a record of the source files")
}

fn text(reader: &mut Reader<'_>, size: u32) -> Result<String, ReadError> {
    Ok(String::from_utf8_lossy(reader.bytes(size as usize)?).trim_end_matches('\0').to_owned())
}

fn read_names(mut section: Reader<'_>) -> Result<Vec<String>, ReadError> {
    let (_flags, count, _size) = (section.u32()?, section.u32()?, section.u16()?);
    let mut next = || {
        let mut entry = sized(&mut section)?;
        let (_flags, size, _text_size) = (entry.u32()?, entry.u32()?, entry.u32()?);
        text(&mut entry, size)
    };
    (0..count).map(|_| next()).collect()
}

fn read_texts(mut section: Reader<'_>) -> Result<Vec<String>, ReadError> {
    let (_size, _flags, is_deflated) = (section.u32()?, section.u16()?, section.u16()? != 0);
    let (stored_size, _full_size, count) = (section.u32()?, section.u32()?, section.u32()?);
    let start = section.offset();
    let mut entries = section.take(stored_size, "the sources' text")?;
    let inflated;
    if is_deflated {
        inflated = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(
            entries.rest(),
            MAX_SOURCE_BYTES,
        )
        .map_err(|_| {
            entries.error(format!(
                "the sources are damaged, or over the limit of {MAX_SOURCE_BYTES} bytes"
            ))
        })?;
        entries = Reader::new(&inflated, start, "the sources' text");
    }
    let mut next = || {
        let mut entry = sized(&mut entries)?;
        let (_flags, size) = (entry.u32()?, entry.u32()?);
        text(&mut entry, size)
    };
    (0..count).map(|_| next()).collect()
}
