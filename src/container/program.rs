//! The header of a part that holds a module: DXIL, STAT or ILDB.

use std::fmt;

use super::{Part, ReadError};

/// A shader model or a DXIL version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u8,
    pub minor: u8,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

macro_rules! shader_kinds {
    ($($code:literal $kind:ident $name:literal)*) => {
        /// A stage or a library, as program headers, runtime data and metadata number them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ShaderKind { $($kind,)* Unknown(u32) }

        impl ShaderKind {
            pub fn from_code(code: u32) -> Self {
                match code { $($code => Self::$kind,)* _ => Self::Unknown(code) }
            }

            pub fn code(self) -> u32 {
                match self { $(Self::$kind => $code,)* Self::Unknown(code) => code }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$kind),)* _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* Self::Unknown(_) => "unknown" }
            }
        }
    };
}

shader_kinds! {
    0 Pixel "pixel" 1 Vertex "vertex" 2 Geometry "geometry" 3 Hull "hull" 4 Domain "domain"
    5 Compute "compute" 6 Library "library" 7 RayGeneration "ray-generation"
    8 Intersection "intersection" 9 AnyHit "any-hit" 10 ClosestHit "closest-hit" 11 Miss "miss"
    12 Callable "callable" 13 Mesh "mesh" 14 Amplification "amplification" 15 Node "node"
}

#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    pub kind: ShaderKind,
    pub shader_model: Version,
    pub dxil_version: Version,
    pub bitcode: &'a [u8],
    /// Where `bitcode` starts in the container.
    pub bitcode_offset: usize,
}

impl<'a> Program<'a> {
    pub fn parse(part: &Part<'a>) -> Result<Self, ReadError> {
        let mut header = part.reader("the program");
        let [model, _] = header.array()?;
        let kind = ShaderKind::from_code(header.u16()?.into());
        let _size_in_words = header.u32()?;
        let magic_offset = header.offset();
        if &header.array()? != b"DXIL" {
            let cause =
                format!("the program header of the {} part lacks its `DXIL` mark", part.fourcc);
            return Err(ReadError::new(magic_offset, cause));
        }
        let [minor, major, ..] = header.array::<4>()?;
        let (start, size) = (header.u32()?, header.u32()?);
        // The offset counts from the mark, which is 8 bytes into the part.
        let bitcode = header.at(start.saturating_add(8))?.take(size, "the bitcode")?;
        Ok(Program {
            kind,
            shader_model: Version { major: model >> 4, minor: model & 15 },
            dxil_version: Version { major, minor },
            bitcode: bitcode.rest(),
            bitcode_offset: bitcode.offset(),
        })
    }
}
