//! The types of values.

use std::fmt::{self, Write as _};

use super::TypeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Scalar {
    Bool,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
}

impl Scalar {
    #[cfg(test)]
    pub const ALL: [Self; 10] = {
        use Scalar::*;
        [Bool, U16, I16, U32, I32, U64, I64, F16, F32, F64]
    };

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::U16 | Self::I16 | Self::F16 => 16,
            Self::U32 | Self::I32 | Self::F32 => 32,
            Self::U64 | Self::I64 | Self::F64 => 64,
        }
    }

    /// Its size in a buffer.
    pub fn bytes(self) -> u32 {
        if self == Self::Bool { 4 } else { self.bits() / 8 }
    }

    /// All ones, as wide as the type.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub fn sign_extend(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        (bits << spare) as i64 >> spare
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I16 | Self::I32 | Self::I64)
    }

    /// The same width with the given sign; anything but an integer stays as it is.
    pub fn with_sign(self, is_signed: bool) -> Self {
        use Scalar::*;
        const UNSIGNED: [Scalar; 10] = [Bool, U16, U16, U32, U32, U64, U64, F16, F32, F64];
        const SIGNED: [Scalar; 10] = [Bool, I16, I16, I32, I32, I64, I64, F16, F32, F64];
        (if is_signed { &SIGNED } else { &UNSIGNED })[self as usize]
    }

    /// Equal, apart from an integer's sign.
    #[inline]
    pub fn matches(self, other: Self) -> bool {
        self == other || self.with_sign(false) == other.with_sign(false)
    }

    /// The unsigned integer that holds its bits.
    pub fn as_bits(self) -> Self {
        match self.bits() {
            16 => Self::U16,
            64 => Self::U64,
            _ => Self::U32,
        }
    }

    pub fn name(self) -> &'static str {
        ["bool", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"][self as usize]
    }

    /// The letter in aliases such as `vec4f`.
    fn alias(self) -> Option<char> {
        match self {
            Self::U32 => Some('u'),
            Self::I32 => Some('i'),
            Self::F32 => Some('f'),
            Self::F16 => Some('h'),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Type {
    Void,
    Scalar(Scalar),
    /// Two to four lanes.
    Vector(Scalar, u8),
    /// Of `f32`, in WGSL's terms.
    Matrix {
        columns: u8,
        rows: u8,
    },
    /// A resource or a pointer, which is never stored or given a name.
    Handle,
    Declared(TypeId),
}

impl Type {
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const U32: Self = Self::Scalar(Scalar::U32);
    pub const I32: Self = Self::Scalar(Scalar::I32);
    pub const F32: Self = Self::Scalar(Scalar::F32);

    /// A scalar for one lane, else a vector.
    pub fn of(scalar: Scalar, lanes: usize) -> Self {
        if lanes == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, lanes as u8) }
    }

    /// The type of a scalar, or of a vector's lanes.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Some(scalar),
            _ => None,
        }
    }

    pub fn lanes(self) -> usize {
        match self {
            Self::Vector(_, lanes) => lanes.into(),
            _ => 1,
        }
    }

    /// As many lanes, of another scalar.
    pub fn with_scalar(self, scalar: Scalar) -> Self {
        Self::of(scalar, self.lanes())
    }

    pub fn with_sign(self, is_signed: bool) -> Self {
        match self {
            Self::Scalar(scalar) => Self::Scalar(scalar.with_sign(is_signed)),
            Self::Vector(scalar, lanes) => Self::Vector(scalar.with_sign(is_signed), lanes),
            _ => self,
        }
    }

    pub fn is_signed(self) -> bool {
        self.scalar().is_some_and(Scalar::is_signed)
    }

    pub fn is_integer(self) -> bool {
        self.scalar().is_some_and(Scalar::is_integer)
    }

    pub fn is_float(self) -> bool {
        self.scalar().is_some_and(Scalar::is_float)
    }

    /// Equal, apart from an integer's sign.
    #[inline]
    pub fn matches(self, other: Self) -> bool {
        match (self, other) {
            (Self::Scalar(a), Self::Scalar(b)) => a.matches(b),
            (Self::Vector(a, n), Self::Vector(b, m)) => n == m && a.matches(b),
            _ => self == other,
        }
    }
}

/// WGSL's spelling. For a declared type, see `Module::type_name`.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => out.write_str("void"),
            Self::Scalar(scalar) => out.write_str(scalar.name()),
            Self::Vector(scalar, lanes) => {
                out.write_str("vec")?;
                out.write_char(char::from(b'0' + lanes % 10))?;
                match scalar.alias() {
                    Some(letter) => out.write_char(letter),
                    None => write!(out, "<{}>", scalar.name()),
                }
            }
            Self::Matrix { columns, rows } => write!(out, "mat{columns}x{rows}f"),
            Self::Handle => out.write_str("handle"),
            Self::Declared(id) => write!(out, "type{}", id.0),
        }
    }
}
