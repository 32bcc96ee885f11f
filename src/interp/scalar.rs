//! The values that registers hold.

use std::fmt;

use half::f16;

/// A minimum-precision half is a `Float`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    /// Of this many bits.
    Int(u32),
    Half,
    Float,
    Double,
    Pointer,
    Handle,
}

impl Kind {
    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int(bits) => bits,
            Self::Half => 16,
            Self::Float => 32,
            Self::Double | Self::Pointer | Self::Handle => 64,
        }
    }

    /// In local and groupshared memory.
    pub fn bytes(self) -> u32 {
        if self == Self::Bool { 4 } else { self.bits().div_ceil(8).next_power_of_two() }
    }

    /// Whether a register needs more than 32 bits for it.
    pub(super) fn is_wide(self) -> bool {
        self.bits() > 32 && self != Self::Handle
    }

    #[inline]
    pub(super) fn all_ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub(super) fn signed(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        (bits << spare).cast_signed() >> spare
    }

    /// A value as the 32 bits that textures and signatures deal in.
    #[inline]
    pub(super) fn widen(self, bits: u64, is_signed: bool) -> u32 {
        match self {
            Self::Half => f16::from_bits(bits as u16).to_f32().to_bits(),
            Self::Int(_) if is_signed => self.signed(bits) as u32,
            _ => bits as u32,
        }
    }

    #[inline]
    pub(super) fn narrow(self, word: u32) -> u64 {
        match self {
            Self::Half => f16::from_f32(f32::from_bits(word)).to_bits().into(),
            Self::Bool => (word != 0).into(),
            _ => u64::from(word) & self.all_ones(),
        }
    }
}

/// One component of a value, in one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub kind: Kind,
    /// Zero-extended.
    pub bits: u64,
    /// Whether a device may have any other bits here.
    pub is_undefined: bool,
}

impl Scalar {
    /// DXIL's integers have no sign; this takes them as signed.
    pub fn to_f64(self) -> f64 {
        match self.kind {
            Kind::Half => f16::from_bits(self.bits as u16).to_f64(),
            Kind::Float => f32::from_bits(self.bits as u32).into(),
            Kind::Double => f64::from_bits(self.bits),
            Kind::Int(_) => self.kind.signed(self.bits) as f64,
            Kind::Bool | Kind::Handle => self.bits as f64,
            Kind::Pointer => (self.bits as i32).into(),
        }
    }

    pub fn is_nan(self) -> bool {
        self.to_f64().is_nan()
    }

    pub fn is_infinite(self) -> bool {
        self.to_f64().is_infinite()
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Further from zero than this, an integer is more likely a pattern of bits.
        const LARGEST_DECIMAL: u64 = 1 << 24;
        match self.kind {
            _ if self.is_undefined => f.write_str("undefined"),
            Kind::Bool => write!(f, "{}", self.bits != 0),
            Kind::Int(_) if self.kind.signed(self.bits).unsigned_abs() > LARGEST_DECIMAL => {
                write!(f, "{:#x}", self.bits)
            }
            Kind::Int(_) => write!(f, "{}", self.kind.signed(self.bits)),
            Kind::Half | Kind::Float => write!(f, "{:?}", self.to_f64() as f32),
            Kind::Double => write!(f, "{:?}", self.to_f64()),
            Kind::Pointer => write!(f, "byte {}", self.bits as i32),
            Kind::Handle => f.write_str("handle"),
        }
    }
}
