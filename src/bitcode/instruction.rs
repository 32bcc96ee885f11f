//! Instructions and their operands.

use smallvec::SmallVec;

use super::{AttributesId, BlockId, FunctionId, MetadataId, Operand, TypeId};

pub type Operands = SmallVec<[Operand; 5]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub kind: InstKind,
    /// The type of the result; `void` where there is none.
    pub ty: TypeId,
    /// Where its record starts, counted from the start of the bitcode.
    pub bit: u64,
}

/// An alignment is in bytes, and 0 where the file gives none.
#[derive(Clone, Debug, PartialEq)]
pub enum InstKind {
    Binary {
        op: BinaryOp,
        lhs: Operand,
        rhs: Operand,
        flags: Flags,
    },
    Cast {
        op: CastOp,
        value: Operand,
    },
    Compare {
        predicate: Predicate,
        lhs: Operand,
        rhs: Operand,
        flags: Flags,
    },
    Select {
        condition: Operand,
        if_true: Operand,
        if_false: Operand,
    },
    /// Not checked to list exactly the block's predecessors.
    Phi {
        incoming: SmallVec<[(Operand, BlockId); 3]>,
    },
    /// There is one argument for each parameter of the callee, of the parameter's type.
    Call {
        callee: FunctionId,
        args: Operands,
        info: CallInfo,
    },

    ExtractValue {
        aggregate: Operand,
        indices: SmallVec<[u32; 4]>,
    },
    InsertValue {
        aggregate: Operand,
        value: Operand,
        indices: SmallVec<[u32; 4]>,
    },
    ExtractElement {
        vector: Operand,
        index: Operand,
    },
    InsertElement {
        vector: Operand,
        value: Operand,
        index: Operand,
    },
    ShuffleVector {
        first: Operand,
        second: Operand,
        mask: Operand,
    },

    Alloca {
        allocated: TypeId,
        count: Operand,
        align: u32,
    },
    /// `source` is the type that `base` points to.
    GetElementPtr {
        source: TypeId,
        base: Operand,
        indices: SmallVec<[Operand; 3]>,
        inbounds: bool,
    },
    Load {
        pointer: Operand,
        access: Access,
    },
    Store {
        pointer: Operand,
        value: Operand,
        access: Access,
    },
    AtomicRmw {
        op: AtomicOp,
        pointer: Operand,
        value: Operand,
        access: Access,
    },
    /// Yields `{ old value, i1 }`.
    CmpXchg {
        pointer: Operand,
        expected: Operand,
        replacement: Operand,
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    Fence {
        access: Access,
    },

    Return {
        value: Option<Operand>,
    },
    Branch {
        target: BlockId,
    },
    CondBranch {
        condition: Operand,
        if_true: BlockId,
        if_false: BlockId,
    },
    /// Case values are zero-extended from the selector's width.
    Switch {
        selector: Operand,
        default: BlockId,
        cases: Vec<(u64, BlockId)>,
    },
    Unreachable,
}

/// Lists an instruction's operands, by shared or by mutable reference.
macro_rules! each_operand {
    ($kind:expr, $visit:ident) => {
        match $kind {
            InstKind::Cast { value: a, .. }
            | InstKind::ExtractValue { aggregate: a, .. }
            | InstKind::Alloca { count: a, .. }
            | InstKind::Load { pointer: a, .. }
            | InstKind::Return { value: Some(a) }
            | InstKind::CondBranch { condition: a, .. }
            | InstKind::Switch { selector: a, .. } => $visit(a),
            InstKind::Binary { lhs: a, rhs: b, .. }
            | InstKind::Compare { lhs: a, rhs: b, .. }
            | InstKind::InsertValue { aggregate: a, value: b, .. }
            | InstKind::ExtractElement { vector: a, index: b }
            | InstKind::Store { pointer: a, value: b, .. }
            | InstKind::AtomicRmw { pointer: a, value: b, .. } => {
                $visit(a);
                $visit(b);
            }
            InstKind::Select { condition: a, if_true: b, if_false: c }
            | InstKind::InsertElement { vector: a, value: b, index: c }
            | InstKind::ShuffleVector { first: a, second: b, mask: c }
            | InstKind::CmpXchg { pointer: a, expected: b, replacement: c, .. } => {
                $visit(a);
                $visit(b);
                $visit(c);
            }
            InstKind::Phi { incoming } => incoming.into_iter().for_each(|(a, _)| $visit(a)),
            InstKind::Call { args, .. } => args.into_iter().for_each($visit),
            InstKind::GetElementPtr { base, indices, .. } => {
                $visit(base);
                indices.into_iter().for_each($visit);
            }
            InstKind::Fence { .. }
            | InstKind::Return { value: None }
            | InstKind::Branch { .. }
            | InstKind::Unreachable => {}
        }
    };
}

impl InstKind {
    /// Visits each value that the instruction reads. A call's callee is not among them.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
        let mut visit = |operand: &Operand| visit(*operand);
        let visit = &mut visit;
        each_operand!(self, visit);
    }

    pub(super) fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        each_operand!(self, visit);
    }

    /// As [`Self::for_each_operand`], which is faster.
    pub fn operands(&self) -> impl Iterator<Item = Operand> + use<> {
        let mut operands = SmallVec::<[Operand; 12]>::new();
        self.for_each_operand(|operand| operands.push(operand));
        operands.into_iter()
    }

    /// Branch targets, repeats included: true before false, a switch's default before its cases.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + '_ {
        let (first, second, cases) = match self {
            InstKind::Branch { target } => (Some(*target), None, &[][..]),
            InstKind::CondBranch { if_true, if_false, .. } => {
                (Some(*if_true), Some(*if_false), &[][..])
            }
            InstKind::Switch { default, cases, .. } => (Some(*default), None, &cases[..]),
            _ => (None, None, &[][..]),
        };
        first.into_iter().chain(second).chain(cases.iter().map(|&(_, target)| target))
    }

    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            InstKind::Return { .. }
                | InstKind::Branch { .. }
                | InstKind::CondBranch { .. }
                | InstKind::Switch { .. }
                | InstKind::Unreachable
        )
    }
}

/// Overflow and fast-math flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub(super) u8);

impl Flags {
    /// `fast`: the result may be reassociated. DXC leaves it off `precise` values.
    pub const FAST: Flags = Flags(1);
    pub const NO_NANS: Flags = Flags(2);
    pub const NO_INFINITIES: Flags = Flags(4);
    pub const NO_SIGNED_ZEROS: Flags = Flags(8);
    pub const ALLOW_RECIPROCAL: Flags = Flags(16);
    pub const NO_UNSIGNED_WRAP: Flags = Flags(32);
    pub const NO_SIGNED_WRAP: Flags = Flags(64);
    pub const EXACT: Flags = Flags(128);

    pub fn contains(self, flags: Flags) -> bool {
        self.0 & flags.0 == flags.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallInfo {
    pub attributes: Option<AttributesId>,
    pub convention: u16,
    pub tail: bool,
    pub flags: Flags,
}

/// How memory is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub align: u32,
    pub volatile: bool,
    pub ordering: Ordering,
    pub single_thread: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugLocation {
    pub line: u32,
    pub column: u32,
    pub scope: Option<MetadataId>,
    /// The `DILocation` of the call that this code was inlined into.
    pub inlined_at: Option<MetadataId>,
}

macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($code:literal $variant:ident $text:literal)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub(super) fn from_code(code: u64) -> Option<Self> {
                match code { $($code => Some(Self::$variant),)* _ => None }
            }

            /// The spelling in LLVM's text.
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }
    )*};
}

keywords! {
    // A float op shares the code of an integer op in the file; here it is that code plus 100.
    BinaryOp {
        0 Add "add" 1 Sub "sub" 2 Mul "mul" 3 UDiv "udiv" 4 SDiv "sdiv" 5 URem "urem" 6 SRem "srem"
        7 Shl "shl" 8 LShr "lshr" 9 AShr "ashr" 10 And "and" 11 Or "or" 12 Xor "xor"
        100 FAdd "fadd" 101 FSub "fsub" 102 FMul "fmul" 104 FDiv "fdiv" 106 FRem "frem"
    }
    CastOp {
        0 Trunc "trunc" 1 ZExt "zext" 2 SExt "sext" 3 FpToUi "fptoui" 4 FpToSi "fptosi"
        5 UiToFp "uitofp" 6 SiToFp "sitofp" 7 FpTrunc "fptrunc" 8 FpExt "fpext"
        9 PtrToInt "ptrtoint" 10 IntToPtr "inttoptr" 11 Bitcast "bitcast"
        12 AddrSpaceCast "addrspacecast"
    }
    /// Those of `fcmp` start with `F`: `FO` is false for a NaN, and `FU` true.
    Predicate {
        0 FFalse "false" 1 FOeq "oeq" 2 FOgt "ogt" 3 FOge "oge" 4 FOlt "olt" 5 FOle "ole"
        6 FOne "one" 7 FOrd "ord" 8 FUno "uno" 9 FUeq "ueq" 10 FUgt "ugt" 11 FUge "uge"
        12 FUlt "ult" 13 FUle "ule" 14 FUne "une" 15 FTrue "true"
        32 Eq "eq" 33 Ne "ne" 34 Ugt "ugt" 35 Uge "uge" 36 Ult "ult" 37 Ule "ule"
        38 Sgt "sgt" 39 Sge "sge" 40 Slt "slt" 41 Sle "sle"
    }
    AtomicOp {
        0 Exchange "xchg" 1 Add "add" 2 Sub "sub" 3 And "and" 4 Nand "nand" 5 Or "or" 6 Xor "xor"
        7 Max "max" 8 Min "min" 9 UMax "umax" 10 UMin "umin"
    }
    Ordering {
        0 NotAtomic "" 1 Unordered "unordered" 2 Monotonic "monotonic" 3 Acquire "acquire"
        4 Release "release" 5 AcquireRelease "acq_rel" 6 SequentiallyConsistent "seq_cst"
    }
    Linkage {
        0 External "external" 2 Appending "appending" 3 Internal "internal"
        7 ExternWeak "extern_weak" 8 Common "common" 9 Private "private"
        12 AvailableExternally "available_externally" 16 Weak "weak" 17 WeakOdr "weak_odr"
        18 LinkOnce "linkonce" 19 LinkOnceOdr "linkonce_odr"
    }
}

impl Predicate {
    pub fn is_float(self) -> bool {
        self as u8 <= Predicate::FTrue as u8
    }
}
