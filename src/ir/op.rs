//! Operations. Each one's operands are listed in parentheses.

use super::{CalleeId, GlobalId, Math, ResourceId, VariableId};
use crate::dxil::DxOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Only [`super::Value::ABSENT`].
    Absent,
    /// A scalar's bits, zero-extended. Constants belong to no block.
    Const(u64),
    /// A block's parameter. Those of the entry block are the function's.
    Param,
    /// Takes the place of something refused, and keeps its operands alive. No pass folds it.
    StandIn,
    Math(Math),
    /// (condition, if true, if false)
    Select,
    /// (parts...): a vector from scalars and vectors, or from one scalar repeated; a matrix, a struct
    /// or an array from its members; the type's zero from none.
    Compose,
    /// (vector)
    Swizzle(Lanes),
    /// (condition?)
    Discard,
    /// True, but unknown until control flow is structured: it holds a block inside its loop.
    KeepInLoop,

    // Direct3D's side, which the lowering to WGSL replaces.
    /// (element): counted from the start of the resource's range, and absent where it has only one.
    Handle(ResourceId),
    /// (index) of a resource, which may differ between the lanes of a wave.
    NonUniform,
    /// (load or sample): whether it touched only tiles that are resident.
    Mapped,
    /// (handle, row, byte in the row): a scalar, 0 past the bound size.
    ConstantLoad,
    /// (handle, element, byte offset): a scalar, 0 out of bounds. For a raw buffer, `element` is a
    /// byte address too.
    BufferLoad,
    /// (handle, element, byte offset, values...): consecutive scalars or vectors, dropped out of bounds.
    BufferStore,
    /// (handle, element, byte offset, value, comparand?): yields the old value.
    BufferAtomic(Atomic),
    /// (handle): the bytes of a raw buffer, or the elements of a structured one.
    BufferSize,
    /// (handle): all that a constant buffer or a structured buffer holds, as a place.
    Contents,
    /// (cell)
    VariableLoad(VariableId),
    /// (cell, value)
    VariableStore(VariableId),
    /// (cell, value, comparand?): yields the old value.
    VariableAtomic(VariableId, Atomic),
    /// (cell): a pointer, as the operand of a `Dx` op.
    VariableAddress(VariableId),
    /// A DXIL op as it stands, without its opcode. Unused operands are absent, vector operands are
    /// spread out, and a struct result is a vector of its first four members.
    Dx(DxOp),

    // Typed memory. A global, or a chain of members and indices from one, is a place.
    /// Belongs to no block.
    Global(GlobalId),
    /// (struct)
    Member(u32),
    /// (array, matrix or vector; index)
    Index,
    /// (place) that can change. A place that cannot is used directly as a value.
    Load,
    /// (place, value, only if?)
    Store,
    /// (place)
    AddressOf,
    /// (arguments...)
    Call(CalleeId),
}

impl Op {
    /// Whether it is a scalar constant, or may be a vector of them.
    pub fn may_be_constant(self) -> bool {
        matches!(self, Self::Const(_) | Self::Compose)
    }

    /// Whether it belongs to no block.
    pub fn is_floating(self) -> bool {
        matches!(self, Self::Absent | Self::Const(_) | Self::Global(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Add,
    Sub,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    Exchange,
    /// Strong: it never fails while the values match.
    CompareExchange,
}

impl Atomic {
    #[cfg(test)]
    pub const ALL: [Self; 11] = {
        use Atomic::*;
        [Add, Sub, And, Or, Xor, SMin, SMax, UMin, UMax, Exchange, CompareExchange]
    };

    /// From the operand of DXIL's `AtomicBinOp`.
    pub fn from_code(code: u64) -> Option<Self> {
        use Atomic::*;
        [Add, And, Or, Xor, SMin, SMax, UMin, UMax, Exchange]
            .get(usize::try_from(code).ok()?)
            .copied()
    }
}

/// One to four lane numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lanes {
    lanes: [u8; 4],
    count: u8,
}

impl Lanes {
    pub fn new(picked: &[u8]) -> Self {
        let mut lanes = [0; 4];
        lanes.iter_mut().zip(picked).for_each(|(slot, &lane)| *slot = lane);
        Self { lanes, count: picked.len().min(4) as u8 }
    }

    pub fn as_slice(&self) -> &[u8] {
        &self.lanes[..self.count.into()]
    }
}
