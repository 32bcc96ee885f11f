//! A shader, decoded once into what the machine runs.
//!
//! Every value is a run of scalar slots. DXIL has no recursion, so each function has slots of its
//! own, and each `alloca` is a variable at a fixed place.

mod calls;
mod instructions;
mod order;
mod types;
mod values;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::math::{Compound, Kernel};
use super::report::{Fault, Outcome};
use super::{Kind, Shader};
use crate::bitcode::{AtomicOp, ConstId, FunctionId, GlobalId, TypeId};
use crate::dxil::{DenormalMode, DxOp, ResourceId, Stage, StageState};
use crate::finding::{Code as FindingCode, InstructionId};

/// A scalar register, with a word for each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub usize);

impl Slot {
    /// A zero that stands for an operand that is left out.
    pub const ABSENT: Self = Self(0);
}

/// The slots of one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    first: usize,
    pub len: usize,
}

impl Span {
    /// A scalar has the same slot for every component.
    pub fn slot(self, component: usize) -> Slot {
        match self.len {
            1 => Slot(self.first),
            len if component < len => Slot(self.first + component),
            _ => Slot::ABSENT,
        }
    }

    pub fn slots(self) -> impl Iterator<Item = Slot> + Clone {
        (self.first..self.first + self.len).map(Slot)
    }
}

/// The kind and the byte offset of each scalar of a type.
pub type Leaves = [(Kind, u32)];

pub struct Op {
    pub id: InstructionId,
    pub action: Action,
    pub result: Span,
    pub args: Box<[Span]>,
    /// The first slots of the first operands, which are all that most ops need.
    pub leading: [Slot; 3],
    /// Whether it maps scalars of at most 32 bits to one, which is defined if they are.
    pub is_plain: bool,
    /// One bit for each of the first members of the result that anything reads.
    pub used: u8,
    /// What a debugger shows for it.
    pub shown: Box<[Slot]>,
}

impl Op {
    /// The first slot of an operand.
    pub fn arg(&self, index: usize) -> Slot {
        self.span(index).slot(0)
    }

    pub fn span(&self, index: usize) -> Span {
        self.args.get(index).copied().unwrap_or_default()
    }

    /// The payload or the attributes that it passes to another shader.
    pub fn passed(&self) -> Option<&Leaves> {
        if let Action::Ask(_, leaves) = &self.action { Some(leaves) } else { None }
    }

    pub fn uses(&self, component: usize) -> bool {
        component >= 8 || self.used >> component & 1 == 1
    }
}

pub enum Action {
    /// Component by component.
    Map(Kernel, Definedness),
    Compound(Compound),
    /// Of the two halves of the operands, rounding at each step. The sum takes turns between the
    /// result and `spare`.
    Dot {
        multiply: Kernel,
        multiply_add: Kernel,
        pairs: Box<[[Slot; 2]]>,
        spare: Slot,
    },
    /// The source of each slot of the result.
    Copy(Box<[Slot]>),
    Select(Kernel),
    ExtractElement,
    InsertElement,
    /// The first operand, moved by a constant and by each other operand times its stride.
    Offset {
        constant: i64,
        strides: Box<[i64]>,
    },
    /// With the offset of each component.
    Load(Box<[u32]>),
    Store(Box<[u32]>),
    Atomic(AtomicOp),
    CompareExchange,
    /// Combines a value across lanes.
    Scan {
        kernel: Kernel,
        identity: u64,
        scope: Scope,
    },
    Dx(DxOp),
    /// Hands over to the ray-tracing pipeline, with what the last operand points to.
    Ask(DxOp, Box<Leaves>),
    Barrier(Barrier),
    Nothing,
    /// An index into [`Code::functions`].
    Call(usize),
    /// The edge of the first case that the operand equals, or else the default.
    Branch {
        cases: Box<[(u64, Edge)]>,
        default: Edge,
    },
    Return,
    Fail(Fault),
}

#[derive(Clone, Copy)]
pub struct Barrier {
    /// For the whole group.
    pub waits: bool,
    pub orders_groupshared: bool,
    pub orders_views: bool,
    /// Only the view that the first operand names.
    pub orders_operand: bool,
}

/// When a result is undefined, besides when an operand is.
#[derive(Clone, Copy)]
pub enum Definedness {
    Plain,
    /// An operand with this value decides the result, whatever the other is.
    Absorbing(u64),
    SignedDivision,
}

/// Which lanes a scan combines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Wave,
    Prefix,
    /// The lanes below, among those that the next four operands name.
    MaskedPrefix,
}

pub struct Edge {
    /// Lanes that wait at a lower rank run first.
    pub rank: u32,
    /// The first op of the block.
    pub target: usize,
    /// From a value to the slot in which a phi will find it.
    pub copies: Box<[(Slot, Slot)]>,
}

pub struct Function {
    pub start: usize,
    pub parameters: Box<[Span]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Private,
    Shared,
    Constant,
    /// A library's resource. Pointers to it count elements.
    Resource(ResourceId),
}

pub struct Variable {
    pub name: String,
    pub space: Space,
    /// Within the memory of its space.
    pub bytes: Range<usize>,
    /// In groupshared memory, the scalars of its innermost element with their offsets, and its size.
    pub element: (Vec<(Kind, u32)>, u32),
}

/// Local, groupshared or constant memory.
#[derive(Clone, Default)]
pub struct Memory {
    pub bytes: Vec<u8>,
    pub is_defined: Vec<bool>,
}

/// A pointer is its variable, counted from 1, above a signed offset.
pub fn pointer_to(variable: usize) -> u64 {
    (variable as u64 + 1) << 32
}

/// An offset that overflows stays out of bounds.
pub fn offset_pointer(pointer: u64, distance: i64) -> u64 {
    let offset = i64::from(pointer as i32).saturating_add(distance);
    pointer >> 32 << 32 | u64::from(offset.clamp(i32::MIN.into(), i32::MAX.into()) as u32)
}

pub struct Code<'a> {
    pub shader: Shader<'a>,
    pub ops: Vec<Op>,
    /// The entry point is the first, and a hull shader's patch-constant function the next.
    pub functions: Vec<Function>,
    /// By slot.
    pub kinds: Vec<Kind>,
    /// `None` is `undef`.
    pub constants: Vec<(Slot, Option<u64>)>,
    pub variables: Vec<Variable>,
    /// What each lane starts with.
    pub private: Memory,
    pub shared: Memory,
    pub constant: Memory,
    /// The pointer to each argument of a ray-tracing shader, with its type.
    pub arguments: Vec<(u64, Box<Leaves>)>,
    /// The variable that holds a mesh shader's payload, which lies in the group's memory.
    pub payload: Option<usize>,
    /// Of the payload that an amplification shader passes on.
    pub payload_bytes: usize,
    pub uses_quads: bool,
    pub writes_resources: bool,
    /// With an atomic or a counter.
    pub updates_resources: bool,
    /// The slots that an op may read in a lane that has not set them.
    pub exposed: Vec<Slot>,
    /// The bytes of the smallest scalar that it may keep in memory.
    pub grain: u64,
}

impl<'a> Code<'a> {
    /// An instruction that cannot be decoded fails only when it runs.
    pub fn new(shader: Shader<'a>) -> Outcome<Self> {
        let patch_constants = match shader.entry.state {
            StageState::Hull(state) => Some(state.patch_constant_function),
            _ => None,
        };
        let called: Vec<_> = shader.entry.function.into_iter().chain(patch_constants).collect();
        if called.is_empty() {
            return Err(Fault::malformed("there is no code"));
        }
        let mut decoder = Decoder {
            code: Self {
                shader,
                ops: Vec::new(),
                functions: Vec::new(),
                kinds: vec![Kind::Int(32)],
                constants: vec![(Slot::ABSENT, Some(0))],
                variables: Vec::new(),
                private: Memory::default(),
                shared: Memory::default(),
                constant: Memory::default(),
                arguments: Vec::new(),
                payload: None,
                payload_bytes: 0,
                uses_quads: false,
                writes_resources: false,
                updates_resources: false,
                exposed: Vec::new(),
                grain: 4,
            },
            called,
            shapes: FxHashMap::default(),
            constants: FxHashMap::default(),
            scalars: FxHashMap::default(),
            globals: FxHashMap::default(),
        };
        while let Some(&function) = decoder.called.get(decoder.code.functions.len()) {
            decoder.function(function)?;
        }
        decoder.place_arguments()?;
        let constants: FxHashSet<_> = decoder.code.constants.iter().map(|it| it.0.0).collect();
        decoder.code.exposed.retain(|slot| !constants.contains(&slot.0));
        if decoder.code.kinds.iter().any(|kind| kind.bytes() == 2) {
            decoder.code.grain = 2;
        }
        Ok(decoder.code)
    }

    pub fn stage(&self) -> Stage {
        self.shader.entry.stage
    }

    pub fn kind(&self, slot: Slot) -> Kind {
        self.kinds[slot.0]
    }

    /// Direct3D flushes 32-bit denormals unless the shader asks to keep them.
    pub fn number(&self, kind: Kind) -> super::math::Number {
        super::math::Number { kind, flushes: self.shader.entry.denormals != DenormalMode::Preserve }
    }

    /// A minimum-precision integer takes a word in a buffer.
    pub fn buffer_bytes(&self, kind: Kind) -> usize {
        let is_native = self.shader.program.flags.native_low_precision();
        if kind == Kind::Int(16) && !is_native { 4 } else { kind.bytes() as usize }
    }
}

struct Decoder<'a> {
    code: Code<'a>,
    /// The functions that were reached, in the order of [`Code::functions`].
    called: Vec<FunctionId>,
    shapes: FxHashMap<TypeId, std::rc::Rc<types::Shape>>,
    constants: FxHashMap<ConstId, Span>,
    scalars: FxHashMap<(Kind, Option<u64>), Span>,
    /// The pointer to each.
    globals: FxHashMap<GlobalId, u64>,
}

fn too_large(what: &str) -> Fault {
    Fault::new(FindingCode::TooLarge, format!("{what} is too large to interpret"))
}
