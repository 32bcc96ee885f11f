//! Decodes the parts that describe a shader, and sums each up for a reader.
//!
//! Translation needs none of them, so a damaged one costs only its summary.

mod features;
mod pipeline_state;
pub mod root_signature;
mod root_signature_text;
mod runtime_data;
mod signature;
pub mod subobjects;

use super::{Part, Program, ReadError};

/// One line of a part's summary. Control characters in names from the file are escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub label: String,
    pub value: String,
}

fn row(label: impl ToString, value: impl ToString) -> Row {
    Row { label: printable(label.to_string()), value: printable(value.to_string()) }
}

fn printable(text: String) -> String {
    if !text.contains(char::is_control) {
        return text;
    }
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() })
        .collect()
}

impl Part<'_> {
    /// What the part says; nothing for a part that is not decoded.
    pub fn summary(&self) -> Result<Vec<Row>, ReadError> {
        Ok(match &self.fourcc.0 {
            b"DXIL" | b"STAT" | b"ILDB" => program_rows(&Program::parse(self)?),
            b"ISG1" | b"OSG1" | b"PSG1" => {
                signature::parse(self)?.iter().map(|e| e.row()).collect()
            }
            b"PSV0" => pipeline_state::PipelineState::parse(self)?.rows(),
            b"RDAT" => runtime_data::RuntimeData::parse(self)?.rows(),
            b"RTS0" => root_signature::RootSignature::parse(self)?.rows(),
            b"SFI0" => {
                vec![row("features", features::Features(self.reader("the feature flags").u64()?))]
            }
            b"HASH" => hash_rows(self)?,
            b"ILDN" => debug_name_rows(self)?,
            _ => Vec::new(),
        })
    }
}

fn program_rows(program: &Program) -> Vec<Row> {
    vec![
        row("kind", program.kind.name()),
        row("shader model", program.shader_model),
        row("DXIL version", program.dxil_version),
        row("bitcode", format!("{} bytes at {:#x}", program.bitcode.len(), program.bitcode_offset)),
    ]
}

fn hash_rows(part: &Part) -> Result<Vec<Row>, ReadError> {
    let mut reader = part.reader("the shader hash");
    let covers = if reader.u32()? & 1 != 0 { "the code and its source" } else { "the code" };
    let digest = u128::from_be_bytes(reader.array()?);
    Ok(vec![row("hash", format!("{digest:032x}")), row("covers", covers)])
}

fn debug_name_rows(part: &Part) -> Result<Vec<Row>, ReadError> {
    let mut reader = part.reader("the debug name");
    let (_flags, length) = (reader.u16()?, reader.u16()?);
    Ok(vec![row("debug file", String::from_utf8_lossy(reader.bytes(length.into())?))])
}

/// The name of a code, from a list that starts at code 0 and leaves gaps empty.
fn name_of(code: u32, names: &[&str]) -> String {
    match names.get(code as usize) {
        Some(name) if !name.is_empty() => (*name).to_owned(),
        _ => format!("unknown ({code})"),
    }
}

/// The names of the bits that are set, from a list that starts at bit 0 and leaves gaps empty.
fn flag_names(bits: u64, names: &[&str]) -> String {
    let name = |bit: usize| match names.get(bit) {
        Some(name) if !name.is_empty() => (*name).to_owned(),
        _ => format!("bit {bit}"),
    };
    match bits {
        0 => "none".to_owned(),
        _ => (0..64).filter(|bit| bits >> bit & 1 != 0).map(name).collect::<Vec<_>>().join(", "),
    }
}

/// A range of registers, such as `t0 to t3, space1`.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub letter: char,
    pub space: u32,
    pub first: u32,
    /// All ones for an unbounded range.
    pub last: u32,
}

impl std::fmt::Display for Registers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Registers { letter, space, first, last } = *self;
        write!(f, "{letter}{first}")?;
        match last {
            _ if last == first => {}
            u32::MAX => f.write_str(" and up")?,
            _ => write!(f, " to {letter}{last}")?,
        }
        if space != 0 {
            write!(f, ", space{space}")?;
        }
        Ok(())
    }
}

/// Runtime data and root signatures number the four classes of resource alike.
fn class_letter(class: u32) -> char {
    ['t', 'u', 'b', 's'].get(class as usize).copied().unwrap_or('?')
}

#[rustfmt::skip]
const RESOURCE_KINDS: &[&str] = &[
    "", "Texture1D", "Texture2D", "Texture2DMS", "Texture3D", "TextureCube", "Texture1DArray",
    "Texture2DArray", "Texture2DMSArray", "TextureCubeArray", "typed buffer", "raw buffer",
    "structured buffer", "constant buffer", "sampler", "texture buffer", "acceleration structure",
    "FeedbackTexture2D", "FeedbackTexture2DArray",
];
