//! A small typed SSA form with block parameters.
//!
//! The lifter writes it with Direct3D's meaning; a target's passes replace, op by op, whatever
//! its language cannot say. An integer type's sign only tells how the value is spelled: meaning belongs to the
//! operation, and the printer converts an operand wherever its user wants the other sign.

mod args;
mod attribute;
mod available;
mod bits;
mod builder;
mod built_in;
mod callee;
mod compact;
mod declaration;
mod function;
mod helper;
mod intrinsic;
mod kinds;
mod labels;
mod math;
mod module;
mod names;
mod numbers;
mod op;
mod origin;
mod piece;
mod rewrite;
mod simplify;
mod text;
mod type_names;
mod types;
pub mod uniformity;
mod verify;

pub use args::Args;
pub use attribute::{BuiltInValue, Directive, EntryAttributes, Extension, Port};
pub use builder::Builder;
pub use built_in::{BuiltIn, OperandSign, Property};
pub use callee::{Callee, CalleeBody, Want};
pub use declaration::{
    AddressSpace, Global, Member, Resource, TextureClass, TextureType, TypeDecl, Variable,
    VariableKind,
};
pub use function::{Block, Edge, Function, Inst, Progress, Terminator};
pub use helper::{Flow, Helper, HelperWriter, Uses};
pub use intrinsic::Intrinsic;
pub use kinds::Kind;
pub use labels::{Holder, Label};
pub use math::Math;
pub use module::Module;
pub use names::{Names, Scope};
pub use numbers::NumberOfValue;
pub use op::{Atomic, Lanes, Op};
pub use origin::{Origin, Origins};
pub use piece::{Leaf, Piece};
pub use rewrite::Replacements;
pub use simplify::float_value;
pub use types::{Scalar, Type};
pub use verify::verify;

pub use crate::dxil::Effect;
pub use crate::structure::BlockIndex as BlockId;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An instruction, a parameter or a constant of one function.
    Value;
    FunctionId;
    ResourceId;
    VariableId;
    GlobalId;
    TypeId;
    CalleeId;
}

impl Value {
    /// Stands for an operand that is left out, and for the result of what has none.
    pub const ABSENT: Self = Self(0);
}
