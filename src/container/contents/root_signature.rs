//! RTS0: a root signature of version 1.0, 1.1 or 1.2.

use super::{Part, ReadError, Registers, Row, class_letter, flag_names, name_of, row};
use crate::container::Version;
use crate::container::reader::Reader;

/// Tables may share their ranges, so the part's size alone does not bound them.
const MAX_RANGES: usize = 1 << 16;

#[rustfmt::skip]
mod names {
    pub const ROOT_FLAGS: &[&str] = &[
        "input layout", "deny vertex", "deny hull", "deny domain", "deny geometry", "deny pixel",
        "stream output", "local", "deny amplification", "deny mesh", "resource heap indexing",
        "sampler heap indexing",
    ];
    pub const DESCRIPTOR_FLAGS: &[&str] = &[
        "volatile descriptors", "volatile data", "data static while set", "static data",
        "", "", "", "", "", "", "", "", "", "", "", "", "static descriptors with bounds checks",
    ];
    pub const SAMPLER_FLAGS: &[&str] = &["integer border colour", "unnormalised coordinates"];
    pub const VISIBILITIES: &[&str] =
        &["all stages", "vertex", "hull", "domain", "geometry", "pixel", "amplification", "mesh"];
    pub const ADDRESS_MODES: &[&str] = &["", "wrap", "mirror", "clamp", "border", "mirror once"];
    pub const COMPARISONS: &[&str] = &[
        "none", "never", "less", "equal", "less or equal", "greater", "not equal",
        "greater or equal", "always",
    ];
    pub const BORDERS: &[&str] = &["transparent black", "black", "white", "black", "white"];
}

#[derive(Clone, Debug)]
pub struct RootSignature {
    pub version: Version,
    pub(super) flags: u32,
    pub parameters: Vec<Parameter>,
    pub samplers: Vec<StaticSampler>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub visibility: u32,
    pub kind: ParameterKind,
}

#[derive(Clone, Debug)]
pub enum ParameterKind {
    Table(Vec<Range>),
    Constants { register: Registers, count: u32 },
    Descriptor { register: Registers, flags: u32 },
}

#[derive(Clone, Debug)]
pub struct Range {
    pub registers: Registers,
    pub(super) flags: u32,
    /// In descriptors from the table's start; `None` follows the range before.
    pub offset: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct StaticSampler {
    pub filter: u32,
    pub address: [u32; 3],
    pub lod_bias: f32,
    pub anisotropy: u32,
    pub comparison: u32,
    pub border: u32,
    pub lod_range: [f32; 2],
    pub register: Registers,
    pub visibility: u32,
    pub(super) flags: u32,
}

impl RootSignature {
    pub fn parse(part: &Part) -> Result<Self, ReadError> {
        let mut whole = part.reader("the root signature");
        let minor = match whole.u32()? {
            code @ 1..=3 => code as u8 - 1,
            code => {
                return Err(ReadError::new(
                    part.offset,
                    format!("root signature version {code} is unknown"),
                ));
            }
        };
        let (parameter_count, parameters_start) = (whole.u32()?, whole.u32()?);
        let (sampler_count, samplers_start) = (whole.u32()?, whole.u32()?);
        let flags = whole.u32()?;

        let mut ranges = 0;
        let parameters = list(&whole, parameters_start, parameter_count, 12, |record| {
            let parameter = Parameter::parse(record, &whole, minor >= 1)?;
            if let ParameterKind::Table(table) = &parameter.kind {
                ranges += table.len();
            }
            match ranges {
                0..=MAX_RANGES => Ok(parameter),
                _ => Err(record.error(format!("the root signature has over {MAX_RANGES} ranges"))),
            }
        })?;
        let sampler_size = if minor >= 2 { 56 } else { 52 };
        let samplers =
            list(&whole, samplers_start, sampler_count, sampler_size, StaticSampler::parse)?;
        Ok(RootSignature { version: Version { major: 1, minor }, flags, parameters, samplers })
    }

    pub fn rows(&self) -> Vec<Row> {
        let mut rows = vec![
            row("version", self.version),
            row("flags", flag_names(self.flags.into(), names::ROOT_FLAGS)),
        ];
        for (index, Parameter { visibility, kind }) in self.parameters.iter().enumerate() {
            let what = match kind {
                ParameterKind::Table(ranges) => {
                    format!(
                        "table of {}",
                        ranges.iter().map(Range::describe).collect::<Vec<_>>().join("; ")
                    )
                }
                ParameterKind::Constants { register, count } => {
                    format!("{count} constants at {register}")
                }
                ParameterKind::Descriptor { register, flags } => {
                    format!(
                        "descriptor at {register}{}",
                        flag_suffix(*flags, names::DESCRIPTOR_FLAGS)
                    )
                }
            };
            rows.push(row(
                format!("parameter {index} ({})", name_of(*visibility, names::VISIBILITIES)),
                what,
            ));
        }
        rows.extend(self.samplers.iter().map(StaticSampler::row));
        rows
    }
}

/// The start of an empty list may be anything.
fn list<'a, T>(
    whole: &Reader<'a>,
    start: u32,
    count: u32,
    stride: u32,
    decode: impl FnMut(&mut Reader<'a>) -> Result<T, ReadError>,
) -> Result<Vec<T>, ReadError> {
    whole.at(if count == 0 { 0 } else { start })?.records(count, stride, decode)
}

fn one_register(letter: char, reader: &mut Reader) -> Result<Registers, ReadError> {
    let (first, space) = (reader.u32()?, reader.u32()?);
    Ok(Registers { letter, space, first, last: first })
}

fn flag_suffix(flags: u32, names: &[&str]) -> String {
    if flags == 0 { String::new() } else { format!(" ({})", flag_names(flags.into(), names)) }
}

impl Parameter {
    fn parse(record: &mut Reader, whole: &Reader, has_flags: bool) -> Result<Self, ReadError> {
        let offset = record.offset();
        let (code, visibility) = (record.u32()?, record.u32()?);
        let mut payload = whole.at(record.u32()?)?;
        let kind = match code {
            0 => {
                let (count, start) = (payload.u32()?, payload.u32()?);
                let stride = if has_flags { 24 } else { 20 };
                ParameterKind::Table(list(whole, start, count, stride, |record| {
                    Range::parse(record, has_flags)
                })?)
            }
            1 => ParameterKind::Constants {
                register: one_register('b', &mut payload)?,
                count: payload.u32()?,
            },
            2..=4 => ParameterKind::Descriptor {
                register: one_register(['b', 't', 'u'][code as usize - 2], &mut payload)?,
                flags: if has_flags { payload.u32()? } else { 0 },
            },
            _ => {
                return Err(ReadError::new(
                    offset,
                    format!("root parameter type {code} is unknown"),
                ));
            }
        };
        Ok(Parameter { visibility, kind })
    }
}

impl Range {
    fn parse(record: &mut Reader, has_flags: bool) -> Result<Self, ReadError> {
        let (letter, count) = (class_letter(record.u32()?), record.u32()?);
        let mut registers = one_register(letter, record)?;
        registers.last = if count == u32::MAX {
            count
        } else {
            registers.first.saturating_add(count.saturating_sub(1))
        };
        let flags = if has_flags { record.u32()? } else { 0 };
        Ok(Range {
            registers,
            flags,
            offset: Some(record.u32()?).filter(|&offset| offset != u32::MAX),
        })
    }

    fn describe(&self) -> String {
        let offset = self.offset.map(|offset| format!(" at offset {offset}")).unwrap_or_default();
        format!("{}{offset}{}", self.registers, flag_suffix(self.flags, names::DESCRIPTOR_FLAGS))
    }
}

impl StaticSampler {
    fn parse(record: &mut Reader) -> Result<Self, ReadError> {
        Ok(StaticSampler {
            filter: record.u32()?,
            address: [record.u32()?, record.u32()?, record.u32()?],
            lod_bias: record.f32()?,
            anisotropy: record.u32()?,
            comparison: record.u32()?,
            border: record.u32()?,
            lod_range: [record.f32()?, record.f32()?],
            register: one_register('s', record)?,
            visibility: record.u32()?,
            // Before version 1.2 the record ends here.
            flags: record.u32().unwrap_or(0),
        })
    }

    fn row(&self) -> Row {
        const ANISOTROPIC: u32 = 0x40;
        const BORDER: u32 = 4;
        let mode = |bit: u32| if self.filter >> bit & 1 != 0 { "linear" } else { "point" };
        let notes = [
            Some(match self.filter & ANISOTROPIC {
                0 => format!("min {}, mag {}, mip {}", mode(4), mode(2), mode(0)),
                _ => format!("anisotropic x{}", self.anisotropy),
            }),
            match self.filter >> 7 & 3 {
                0 => None,
                1 => Some(format!("compare {}", name_of(self.comparison, names::COMPARISONS))),
                2 => Some("minimum".to_owned()),
                _ => Some("maximum".to_owned()),
            },
            Some(self.address.map(|mode| name_of(mode, names::ADDRESS_MODES)).join("/")),
            self.address
                .contains(&BORDER)
                .then(|| format!("{} border", name_of(self.border, names::BORDERS))),
            (self.lod_bias != 0.0).then(|| format!("bias {}", self.lod_bias)),
            (self.lod_range[0] != 0.0).then(|| format!("from level {}", self.lod_range[0])),
            (self.lod_range[1] < f32::MAX).then(|| format!("up to level {}", self.lod_range[1])),
            (self.flags != 0).then(|| flag_names(self.flags.into(), names::SAMPLER_FLAGS)),
        ];
        let label = format!(
            "static sampler {} ({})",
            self.register,
            name_of(self.visibility, names::VISIBILITIES)
        );
        row(label, notes.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
