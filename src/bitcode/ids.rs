//! Typed indices into a module's arenas.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// Equal types have equal ids.
    TypeId;
    /// Equal constants of different functions have different ids.
    ConstId;
    GlobalId;
    FunctionId;
    MetadataId;
    AttributesId;
    /// An instruction's place in its function, in file order, void instructions included.
    InstId;
    /// A block's place in its function; block 0 is the entry.
    BlockId;
}

/// A string in [`Module::text`](super::Module::text). Index the module by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub start: u32,
    pub end: u32,
}

/// A tuple's run of [`Module::tuple_operands`](super::Module::tuple_operands). Index the module by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TupleOperands {
    pub start: u32,
    pub end: u32,
}

/// A value, as an instruction, a constant or metadata refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operand {
    Inst(InstId),
    Arg(u32),
    Const(ConstId),
    Global(GlobalId),
    Function(FunctionId),
    /// Only as the argument of a call, such as `llvm.dbg.value`.
    Metadata(MetadataId),
}
