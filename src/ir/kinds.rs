//! Which kinds of instruction a function has ever had, so that most passes need not search it.

use super::{Op, Scalar, Type};
use crate::dxil::Family;

#[derive(Clone, Copy)]
pub enum Kind {
    Dx(Family),
    ConstantLoad,
    /// Any operation on a raw or structured buffer.
    BufferAccess,
    VariableAtomic,
    Discard,
    /// A value whose scalars have 16 or 64 bits.
    UnusualWidth,
}

impl Kind {
    const fn bit(self) -> u32 {
        1 << match self {
            Self::ConstantLoad => 0,
            Self::BufferAccess => 1,
            Self::VariableAtomic => 2,
            Self::Discard => 3,
            Self::UnusualWidth => 4,
            Self::Dx(family) => 5 + family as u32,
        }
    }
}

const _: () = assert!(Kind::Dx(Family::Reserved).bit() != 0, "the last family has a bit");

#[derive(Clone, Copy, Debug, Default)]
pub struct Kinds(u32);

impl Kinds {
    #[inline]
    pub fn add(&mut self, op: Op, ty: Type) {
        use Scalar::*;
        if matches!(ty.scalar(), Some(U16 | I16 | F16 | U64 | I64 | F64)) {
            self.0 |= Kind::UnusualWidth.bit();
        }
        self.0 |= match op {
            Op::Dx(op) => Kind::Dx(op.family()).bit(),
            Op::ConstantLoad => Kind::ConstantLoad.bit(),
            Op::BufferLoad | Op::BufferStore | Op::BufferAtomic(_) | Op::BufferSize => {
                Kind::BufferAccess.bit()
            }
            Op::VariableAtomic(..) => Kind::VariableAtomic.bit(),
            Op::Discard => Kind::Discard.bit(),
            _ => 0,
        };
    }

    pub fn has(self, kind: Kind) -> bool {
        self.0 & kind.bit() != 0
    }
}
