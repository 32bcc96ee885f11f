//! A small typed SSA form with block parameters.
//!
//! The lifter writes it with Direct3D's meaning; the passes replace, op by op, whatever WGSL cannot
//! say. An integer type's sign only tells how the value is spelled: meaning belongs to the
//! operation, and the printer converts an operand wherever its user wants the other sign.

mod args;
mod available;
mod builder;
mod callee;
mod compact;
mod declaration;
mod function;
mod kinds;
mod labels;
mod library;
mod math;
mod module;
mod names;
mod numbers;
mod op;
mod origin;
mod rewrite;
mod simplify;
mod text;
mod type_names;
mod types;
pub mod uniformity;
mod verify;
mod wgsl_scan;

pub use args::Args;
pub use builder::Builder;
pub use callee::{Callee, CalleeBody, Want};
pub use declaration::{AddressSpace, Global, Member, Resource, TypeDecl, Variable, VariableKind};
pub use function::{Block, Edge, Function, Inst, Progress, Terminator};
pub use kinds::Kind;
pub use labels::{Holder, Label};
pub use math::{Math, Spelling};
pub use module::Module;
pub use names::Names;
pub use numbers::NumberOfValue;
pub use op::{Atomic, Lanes, Op};
pub use origin::{Origin, Origins};
pub use rewrite::Replacements;
pub use simplify::float_value;
pub use types::{Scalar, Type};
pub use verify::verify;
pub use wgsl_scan::words;

pub use crate::dxil::Effect;
pub use crate::structure::BlockIndex as BlockId;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
