//! How a host finds what goes into a binding, where that is more than the view at one register.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Binding, Slot, Source};

/// An index counts elements from the binding's [`Source`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Lookup {
    /// The view at the source, and for a `binding_array` those after it.
    #[default]
    Fixed,
    /// A `binding_array` whose length the layout gives. It is at least `least`.
    Unsized { least: u32 },
    /// The element that the host works out, since it is the same for a whole draw or dispatch.
    Computed(Expression),
    /// One of the `count` slots of an array from which each thread chooses. The host fills them with
    /// the elements that may be chosen, and writes their indices to the slot table.
    Slot { array: u32, position: u32, count: u32, indices: Range<u32> },
    /// The index in each slot, or all ones. Each array has this many, and starts a new row of four.
    SlotTable(Vec<u32>),
    /// A member of a pool that holds every element that may be chosen.
    Every { indices: Range<u32> },
    /// Several buffers in one, after [`POOL_HEADER_WORDS`] for each member. Those of a single buffer
    /// are its offset and its size. Those of [`Self::Every`] are the offset of a directory, its length,
    /// and its first index; the directory has an offset and a size for each element. All count words.
    Pool(Vec<Binding>),
    /// The draw's first or base vertex, and its first instance, which are taken off the ids.
    DrawStart,
    /// The same two words, for a shader that asks for them.
    DrawLocation,
    /// One word, which is 1 if the sampler that this binding is a copy of magnifies linearly.
    Filter(Slot),
    /// A table of constants that is too long for WGSL.
    Data(Vec<u32>),
}

pub const POOL_HEADER_WORDS: u32 = 3;

/// A 32-bit integer that follows from constants and read-only buffers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Expression {
    Constant(u32),
    Load(Box<Load>),
    Apply(Operator, Vec<Expression>),
}

/// The unsigned number of `bytes` bytes at `element * stride + offset`, or 0 outside the view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Load {
    pub source: Source,
    /// Which view, counted from the source.
    pub index: Expression,
    pub element: Expression,
    pub stride: u32,
    pub offset: Expression,
    pub bytes: u32,
}

/// Arithmetic wraps, a shift counts modulo 32, and a comparison gives 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Operator {
    Add,
    Sub,
    Mul,
    /// All ones for a divisor of zero, as is `URem`.
    UDiv,
    URem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    UMin,
    UMax,
    SMin,
    SMax,
    Eq,
    ULt,
    SLt,
    /// (condition, if not 0, if 0)
    Select,
    /// From a float's bits: truncates and saturates, and NaN gives 0.
    FToU,
    FToS,
}

impl Operator {
    fn apply(self, [a, b, c]: [u32; 3]) -> u32 {
        let (x, y) = (a.cast_signed(), b.cast_signed());
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UDiv => a.checked_div(b).unwrap_or(u32::MAX),
            Self::URem => a.checked_rem(b).unwrap_or(u32::MAX),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b),
            Self::LShr => a.wrapping_shr(b),
            Self::AShr => x.wrapping_shr(b).cast_unsigned(),
            Self::UMin => a.min(b),
            Self::UMax => a.max(b),
            Self::SMin => x.min(y).cast_unsigned(),
            Self::SMax => x.max(y).cast_unsigned(),
            Self::Eq => (a == b).into(),
            Self::ULt => (a < b).into(),
            Self::SLt => (x < y).into(),
            Self::Select => {
                if a != 0 {
                    b
                } else {
                    c
                }
            }
            Self::FToU => f32::from_bits(a) as u32,
            Self::FToS => (f32::from_bits(a) as i32).cast_unsigned(),
        }
    }
}

impl Expression {
    /// `bytes_of` gives the contents of a view, which are empty if nothing is bound.
    pub fn evaluate<'a>(&self, bytes_of: &dyn Fn(Source) -> &'a [u8]) -> u32 {
        match self {
            Self::Constant(value) => *value,
            Self::Apply(operator, args) => {
                let arg = |at: usize| args.get(at).map_or(0, |it| it.evaluate(bytes_of));
                operator.apply([0, 1, 2].map(arg))
            }
            Self::Load(load) => {
                let [index, element, offset] =
                    [&load.index, &load.element, &load.offset].map(|it| it.evaluate(bytes_of));
                let start = u64::from(element) * u64::from(load.stride) + u64::from(offset);
                let read = || {
                    let view = bytes_of(load.source.offset(index)?);
                    view.get(usize::try_from(start).ok()?..)?.get(..load.bytes as usize)
                };
                read()
                    .unwrap_or_default()
                    .iter()
                    .rev()
                    .fold(0, |bits, &it| bits << 8 | u32::from(it))
            }
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{}", value.cast_signed()),
            Self::Apply(Operator::Add, args) if let [a, b] = &args[..] => write!(f, "({a} + {b})"),
            Self::Apply(operator, args) => {
                let args: Vec<_> = args.iter().map(ToString::to_string).collect();
                write!(f, "{}({})", format!("{operator:?}").to_lowercase(), args.join(", "))
            }
            Self::Load(load) => {
                write!(f, "the u{} at byte ", 8 * load.bytes)?;
                match (&load.element, &load.offset) {
                    (&Self::Constant(element), &Self::Constant(offset)) => write!(
                        f,
                        "{}",
                        u64::from(element) * u64::from(load.stride) + u64::from(offset)
                    )?,
                    (element, offset) => write!(f, "({} * {element} + {offset})", load.stride)?,
                }
                match load.index {
                    Self::Constant(step) if let Some(source) = load.source.offset(step) => {
                        write!(f, " of {source}")
                    }
                    ref index => write!(f, " of ({} + {index})", load.source),
                }
            }
        }
    }
}
