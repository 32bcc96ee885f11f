//! The file of one shader's names and notes.

use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::dxil::{Marked, Markup, Register, Remark};
use crate::finding::InstructionId;

const VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_NAME_BYTES: usize = 63;

// A field that is not understood would be lost at the next write.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u64,
    shader: String,
    entries: Vec<Entry>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instruction: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    register: Option<Register>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    offsets: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

/// Every target language takes such a name as it is, unless it is a keyword there.
pub fn check_name(name: &str) -> Result<(), &'static str> {
    if !name.starts_with(|it: char| it.is_ascii_alphabetic()) {
        Err("a name starts with a letter from A to Z")
    } else if !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
        Err("a name has only the letters A to Z, digits and underscores")
    } else if name.contains("__") || name.ends_with('_') {
        Err("an underscore must have a letter or a digit after it")
    } else if name.len() > MAX_NAME_BYTES {
        Err("a name has at most 63 characters")
    } else {
        Ok(())
    }
}

/// `None` if there is no such file. An error goes after the file's name.
pub fn read(path: &Path, hash: &str) -> Result<Option<Markup>, String> {
    let unreadable = |error: io::Error| format!("cannot be read: {error}");
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Ok(found) if !found.is_file() => return Err("is not a file".to_owned()),
        Ok(found) if found.len() > MAX_FILE_BYTES => return Err("is too large".to_owned()),
        _ => {}
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path).and_then(|mut it| it.read_to_end(&mut bytes)).map_err(unreadable)?;
    parse(&bytes, hash).map(Some)
}

fn parse(bytes: &[u8], hash: &str) -> Result<Markup, String> {
    let damaged =
        |cause: &dyn std::fmt::Display| format!("is damaged, or no file of names: {cause}");
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(damaged(&"it is not UTF-8"));
    }
    let json: serde_json::Value = serde_json::from_str(&text).map_err(|it| damaged(&it))?;
    if let Some(version) = json["version"].as_u64().filter(|&it| it != VERSION) {
        return Err(format!("has version {version}, and this dxlens reads version {VERSION}"));
    }
    let file: File = serde_json::from_str(&text).map_err(|it| damaged(&it))?;
    if !file.shader.eq_ignore_ascii_case(hash) {
        return Err(format!(
            "is for the shader with hash {:.64}, and this one has {hash}",
            file.shader
        ));
    }
    let mut markup = Markup::new();
    for (number, entry) in (1..).zip(file.entries) {
        let wrong = |cause: &str| damaged(&format!("in entry {number}, {cause}"));
        let marked =
            match (entry.function, entry.instruction, entry.register, entry.offsets.is_empty()) {
                (Some(function), Some(index), None, true) => {
                    Marked::Instruction(InstructionId { function, index })
                }
                (None, None, Some(register), true) => Marked::Resource(register),
                (None, None, Some(register), false) => Marked::Member(register, entry.offsets),
                _ => return Err(wrong("give either a function and an instruction, or a register")),
            };
        entry.name.as_deref().map_or(Ok(()), check_name).map_err(wrong)?;
        if markup.insert(marked, Remark { name: entry.name, note: entry.note }).is_some() {
            return Err(wrong("the same thing is named as in an earlier one"));
        }
    }
    Ok(markup)
}

pub fn spell(markup: &Markup, hash: &str) -> io::Result<Vec<u8>> {
    let entry = |(marked, remark): (&Marked, &Remark)| {
        let Remark { name, note } = remark.clone();
        let entry = Entry { name, note, ..Entry::default() };
        match marked.clone() {
            Marked::Instruction(id) => {
                Entry { function: Some(id.function), instruction: Some(id.index), ..entry }
            }
            Marked::Resource(register) => Entry { register: Some(register), ..entry },
            Marked::Member(register, offsets) => {
                Entry { register: Some(register), offsets, ..entry }
            }
        }
    };
    let file = File {
        version: VERSION,
        shader: hash.to_owned(),
        entries: markup.iter().map(entry).collect(),
    };
    Ok((serde_json::to_string_pretty(&file)? + "\n").into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = include_str!("../../../fixtures/debug/slices.names.json");

    fn hash() -> String {
        let bytes = *include_bytes!("../../../fixtures/debug/slices.dxil");
        crate::document::Document::from_bytes(bytes).unwrap().shader_hash()
    }

    #[test]
    fn version_1_reads_alike_however_it_was_saved() {
        let plain = VERSION_1.replace('\r', "");
        let utf16 =
            "\u{feff}".encode_utf16().chain(plain.encode_utf16()).flat_map(u16::to_le_bytes);
        let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
        for bytes in [plain.clone().into_bytes(), windows.into_bytes(), utf16.collect()] {
            let markup = parse(&bytes, &hash()).unwrap();
            assert_eq!(markup.len(), 3);
            assert_eq!(spell(&markup, &hash()).unwrap(), plain.as_bytes());
        }
    }

    #[test]
    fn what_is_wrong_with_a_file_is_named() {
        for (old, new, cause) in [
            ("\"version\": 1", "\"version\": 2, \"more\": 0", "has version 2"),
            ("\"shader\": \"", "\"shader\": \"0", "is for the shader with hash 0"),
            ("\"note\"", "\"colour\"", "unknown field `colour`"),
            ("\"name\": \"", "\"name\": \"1", "in entry 1, a name starts with a letter"),
            ("\"function\": 0,", "", "in entry 1, give either"),
            ("]\n}", "", "EOF while parsing"),
        ] {
            let changed = VERSION_1.replace('\r', "").replace(old, new);
            let message = parse(changed.as_bytes(), &hash()).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }
}
