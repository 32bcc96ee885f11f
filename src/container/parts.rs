//! Splits a container into its parts.

use std::fmt;

use super::reader::Reader;
use super::{Program, ReadError};

/// The four characters that name a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FourCc(pub [u8; 4]);

impl FourCc {
    pub const DXIL: FourCc = FourCc(*b"DXIL");
    pub const STAT: FourCc = FourCc(*b"STAT");
    pub const ILDB: FourCc = FourCc(*b"ILDB");
    pub const RTS0: FourCc = FourCc(*b"RTS0");
    pub const RDAT: FourCc = FourCc(*b"RDAT");

    /// What a part of this name holds, if the name is known.
    pub fn description(self) -> Option<&'static str> {
        Some(match &self.0 {
            b"DXIL" => "the shader's code",
            b"STAT" => "reflection data",
            b"ILDB" => "the code with debug info",
            b"ILDN" => "name of the debug file",
            b"ISG1" => "input signature",
            b"OSG1" => "output signature",
            b"PSG1" => "patch-constant or primitive signature",
            b"PSV0" => "pipeline state validation",
            b"RDAT" => "runtime data of a library",
            b"RTS0" => "root signature",
            b"SFI0" => "required features",
            b"HASH" => "shader hash",
            b"SRCI" => "source files",
            b"PDBI" => "compiler arguments and sources",
            b"VERS" => "compiler version",
            b"PRIV" => "private data",
            b"SHDR" | b"SHEX" => "Shader Model 4 or 5 code",
            b"RDEF" => "Shader Model 4 or 5 resource definitions",
            b"ISGN" | b"OSGN" | b"OSG5" | b"PCSG" => "Shader Model 4 or 5 signature",
            _ => return None,
        })
    }
}

impl fmt::Display for FourCc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.escape_ascii().to_string())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    pub fourcc: FourCc,
    /// Where `bytes` start in the container, after the part's 8-byte header.
    pub offset: usize,
    pub bytes: &'a [u8],
}

impl<'a> Part<'a> {
    pub(super) fn reader(&self, what: &'static str) -> Reader<'a> {
        Reader::new(self.bytes, self.offset, what)
    }
}

#[derive(Clone, Debug)]
pub struct Container<'a> {
    /// The size that the header declares.
    pub size: usize,
    pub parts: Vec<Part<'a>>,
    /// Why each entry of the part table that is missing from `parts` could not be read.
    pub damage: Vec<ReadError>,
}

/// What a container is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Dxil,
    RootSignature,
    ShaderModel5,
    /// Reflection data or sources alone.
    NoCode,
    /// It cannot be told.
    Damage,
}

/// Far more than there are kinds of part.
pub(super) const MAX_PARTS: u32 = 1024;

impl<'a> Container<'a> {
    /// Reads the header and the part table. A damaged part is noted in `damage` and left out.
    pub fn parse(file: &'a [u8]) -> Result<Self, ReadError> {
        check_magic(file)?;
        let mut header = Reader::new(file, 0, "the container header");
        header.bytes(4)?;
        // The digest is not checked: unsigned containers are as good here.
        header.array::<16>()?;
        let _version = header.u32()?;
        let size = header.u32()? as usize;
        let count = header.u32()?;
        let bytes = file.get(..size).ok_or_else(|| {
            let cause = format!("the file is cut short: its header declares {size} bytes");
            ReadError::new(file.len(), cause)
        })?;
        if count > MAX_PARTS {
            return Err(ReadError::new(
                28,
                format!("{count} parts are more than the limit of {MAX_PARTS}"),
            ));
        }
        if size < header.offset() + 4 * count as usize {
            return Err(ReadError::new(
                24,
                format!("a size of {size} bytes cannot hold {count} parts"),
            ));
        }

        let parts = Vec::with_capacity(count as usize);
        let mut container = Container { size, parts, damage: Vec::new() };
        for _ in 0..count {
            match read_part(bytes, &mut header) {
                Ok(part) => container.parts.push(part),
                Err(error) => container.damage.push(error),
            }
        }
        Ok(container)
    }

    /// The first part of that name.
    pub fn part(&self, fourcc: FourCc) -> Option<&Part<'a>> {
        self.parts.iter().find(|part| part.fourcc == fourcc)
    }

    pub fn holds(&self) -> Holds {
        let has = |name: &[u8; 4]| self.part(FourCc(*name)).is_some();
        match () {
            () if has(b"DXIL") => Holds::Dxil,
            () if !self.damage.is_empty() => Holds::Damage,
            () if has(b"ILDB") => Holds::Dxil,
            () if has(b"SHEX") || has(b"SHDR") => Holds::ShaderModel5,
            () if has(b"RTS0") => Holds::RootSignature,
            () => Holds::NoCode,
        }
    }

    /// The root signature of a container that has no code.
    pub fn lone_root_signature(&self) -> Option<&Part<'a>> {
        self.part(FourCc::RTS0).filter(|_| self.holds() == Holds::RootSignature)
    }

    /// The shader's code: the DXIL part, or the ILDB part of a container that has only that.
    pub fn program(&self) -> Result<Program<'a>, ReadError> {
        if let Some(part) = self.part(FourCc::DXIL) {
            return Program::parse(part);
        }
        if let Some(error) = self.damage.first() {
            return Err(error.clone());
        }
        if let Some(part) = self.part(FourCc::ILDB) {
            return Program::parse(part);
        }
        if let Some(part) = self.part(FourCc(*b"SHEX")).or(self.part(FourCc(*b"SHDR"))) {
            let cause = "this is a Shader Model 4 or 5 shader, which holds no DXIL; \
                compile it with DXC for Shader Model 6";
            return Err(ReadError::new(part.offset - 8, cause));
        }
        Err(match self.parts.as_slice() {
            [part] if part.fourcc == FourCc::RTS0 => {
                ReadError::new(part.offset - 8, "this is a root signature alone, with no shader")
            }
            _ => ReadError::new(28, "the container has no DXIL part"),
        })
    }
}

fn check_magic(file: &[u8]) -> Result<(), ReadError> {
    let cause = match file {
        [] => "the file is empty",
        [0x03, 0x02, 0x23, 0x07, ..] => "this is SPIR-V, not a DXIL container",
        _ if b"DXBC".starts_with(&file[..file.len().min(4)]) => return Ok(()),
        _ => "this is no DXIL container: it does not start with `DXBC`",
    };
    Err(ReadError::new(0, cause))
}

fn read_part<'a>(bytes: &'a [u8], table: &mut Reader) -> Result<Part<'a>, ReadError> {
    let entry = table.offset();
    let start = table.u32()? as usize;
    let header = bytes.get(start..).filter(|rest| rest.len() >= 8).ok_or_else(|| {
        ReadError::new(
            entry,
            format!("a part is said to start at byte {start}, outside the container"),
        )
    })?;
    let mut part = Reader::new(header, start, "a part");
    let (fourcc, size) = (FourCc(part.array()?), part.u32()? as usize);
    let bytes = part.rest().get(..size).ok_or_else(|| {
        let cause =
            format!("the {fourcc} part declares {size} bytes, which run past the container's end");
        ReadError::new(start + 4, cause)
    })?;
    Ok(Part { fourcc, offset: part.offset(), bytes })
}
