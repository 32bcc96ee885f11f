//! The scalar types of signature elements, typed resources and reflected members.

use super::coded::coded_enum;

coded_enum! {
    /// A scalar with the signedness that LLVM's types lack. The 16-bit ones are minimum-precision
    /// types unless [`ShaderFlags::native_low_precision`](super::ShaderFlags) is set.
    #[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
    ComponentType {
        1 Bool "bool",
        2 I16 "int16_t",
        3 U16 "uint16_t",
        4 I32 "int",
        5 U32 "uint",
        6 I64 "int64_t",
        7 U64 "uint64_t",
        8 F16 "half",
        9 F32 "float",
        10 F64 "double",
        11 SnormF16 "snorm half",
        12 UnormF16 "unorm half",
        13 SnormF32 "snorm float",
        14 UnormF32 "unorm float",
        15 SnormF64 "snorm double",
        16 UnormF64 "unorm double",
        17 PackedI8x4 "int8_t4_packed",
        18 PackedU8x4 "uint8_t4_packed",
    }
}

impl ComponentType {
    /// The declared width. A `bool` takes 32 bits in memory and between stages.
    pub fn bits(self) -> u32 {
        match self {
            Self::I16 | Self::U16 | Self::F16 | Self::SnormF16 | Self::UnormF16 => 16,
            Self::I64 | Self::U64 | Self::F64 | Self::SnormF64 | Self::UnormF64 => 64,
            _ => 32,
        }
    }

    /// Includes the `snorm` and `unorm` types.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64) || self.is_snorm() || self.is_unorm()
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_snorm(self) -> bool {
        matches!(self, Self::SnormF16 | Self::SnormF32 | Self::SnormF64)
    }

    pub fn is_unorm(self) -> bool {
        matches!(self, Self::UnormF16 | Self::UnormF32 | Self::UnormF64)
    }
}
