//! Files that are easily taken for DXIL, and are something else.

use super::Limit;
use crate::container::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum OtherKind {
    #[error(
        "this is Shader Model 4 or 5 bytecode, not DXIL; compile its source with DXC for Shader \
         Model 6, or convert it with Microsoft's dxbc2dxil"
    )]
    ShaderModel5,
    #[error(
        "this is Direct3D 9 bytecode, not DXIL; compile its source with DXC for Shader Model 6"
    )]
    ShaderModel3,
    #[error(
        "this is SPIR-V, not DXIL; compile its source without -spirv, or translate it with naga \
         or Tint"
    )]
    SpirV,
    #[error(
        "this is LLVM text, such as a DXIL listing; open the shader that it was printed from, or \
         assemble it with DXC's `dxa FILE -o shader.dxil`"
    )]
    LlvmText,
    #[error("this is bitcode of a later LLVM than DXIL's 3.7; open what `dxc -Fo` writes")]
    LaterBitcode,
    #[error("this file is compressed ({0}); unpack it, and open what comes out")]
    Compressed(&'static str),
    #[error(
        "this file has the start of a container but no whole one, so it is compressed or cut \
         short; unpack it with the tools of the engine that wrote it"
    )]
    Fragments,
    #[error(
        "this PDB holds no shader code; open the shader beside it, or compile with -Zi in place \
         of -Zs"
    )]
    PdbWithoutCode,
    #[error(
        "this container has no DXIL part, only data about a shader; open what `dxc -Fo` writes"
    )]
    NoCode,
    /// Only in a folder, where most sources are no entry points.
    #[error("this is HLSL source; name the file itself to have it compiled")]
    Source,
    /// Only in a folder.
    #[error("{0}")]
    Outsized(Limit),
    #[error("this is a Git LFS pointer; fetch the file itself with `git lfs pull`")]
    LfsPointer,
    #[error(
        "this is text, with no DXIL container in an array and no sign of HLSL; open what \
         `dxc -Fo` writes"
    )]
    Text,
    #[error("the file is empty")]
    Empty,
    #[error(
        "this is no DXIL container, and none is inside it; if it is a compressed or encrypted \
         cache, unpack it first"
    )]
    Unknown,
}

impl OtherKind {
    pub(super) const ZIP: Self = Self::Compressed("zip");

    /// For counts; `None` where nothing is known.
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::ShaderModel5 => "Shader Model 4 or 5",
            Self::ShaderModel3 => "Direct3D 9",
            Self::SpirV => "SPIR-V",
            Self::LlvmText => "LLVM text",
            Self::LaterBitcode => "later LLVM bitcode",
            Self::Compressed(_) | Self::Fragments => "compressed",
            Self::PdbWithoutCode | Self::NoCode => "without code",
            Self::Source => "HLSL source",
            Self::Outsized(_) => "too large to search",
            Self::LfsPointer => "Git LFS",
            Self::Text | Self::Empty | Self::Unknown => return None,
        })
    }

    /// Whether this is what can become of a shader.
    pub(super) fn may_be_a_lost_shader(self) -> bool {
        matches!(self, Self::LfsPointer | Self::Text | Self::Empty | Self::Unknown)
    }

    /// What a file starts as. Containers may still follow.
    pub(super) fn by_magic(head: &[u8]) -> Option<Self> {
        Some(match head {
            [] => Self::Empty,
            [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => Self::SpirV,
            // Since LLVM 3.8 an identification block comes first.
            [b'B', b'C', 0xC0, 0xDE, 0x35, 0x14, ..] => Self::LaterBitcode,
            [0x1F, 0x8B, 8, ..] => Self::Compressed("gzip"),
            [0x28, 0xB5, 0x2F, 0xFD, ..] => Self::Compressed("Zstandard"),
            [0x04, 0x22, 0x4D, 0x18, ..] => Self::Compressed("LZ4"),
            [0xFD, b'7', b'z', b'X', b'Z', ..] => Self::Compressed("xz"),
            [b'7', b'z', 0xBC, 0xAF, ..] => Self::Compressed("7-Zip"),
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', ..] => Self::Compressed("bzip2"),
            _ if head.starts_with(b"version https://git-lfs.") => Self::LfsPointer,
            _ => return None,
        })
    }

    /// For a binary file in which the search found nothing. A zip may store files as they are,
    /// and zlib's two bytes may be chance.
    pub(super) fn of_binary(head: &[u8]) -> Self {
        match head {
            [b'P', b'K', 3, 4, ..] => Self::ZIP,
            [0..=4, 1..=3, 0xFE | 0xFF, 0xFF, ..] => Self::ShaderModel3,
            [0x78, 0x01 | 0x5E | 0x9C | 0xDA, ..] => Self::Compressed("zlib"),
            _ => Self::Unknown,
        }
    }

    pub(super) fn is_llvm_text(text: &Text) -> bool {
        ["\ntarget triple = \"", "\rtarget triple = \"", "\n!dx.entryPoints = ", "\ndefine void @"]
            .iter()
            .any(|mark| text.contains(mark))
    }
}
