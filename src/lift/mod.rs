//! DXIL to IR, with Direct3D's meaning and no thought of a target.
//!
//! Vectors and structs fall apart into scalars, calls are inlined, and each pointer becomes a
//! variable and an offset. What cannot be lifted is a finding and a stand-in, and the rest goes on.

mod aliases;
mod arithmetic;
mod buffers;
mod calls;
mod flow;
mod frame;
mod handles;
mod instructions;
mod intrinsics;
mod labels;
mod memory;
mod operands;
mod pieces;
mod types;
mod whole;
mod wide;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::finding::{Code, Findings};
use crate::ir::{self, BlockId, Builder, Function, Terminator, Value, VariableId};
use crate::{bitcode, dxil};

use aliases::Aliases;
use frame::Frame;
pub use whole::{Root, Whole, lift_whole};

/// What the lifter reads.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub module: &'a bitcode::Module,
    pub program: &'a dxil::Program,
    pub reflection: &'a dxil::Reflection,
    pub debug: &'a dxil::debug::DebugInfo,
    pub entry: &'a dxil::EntryPoint,
}

/// `names` is the empty scope of a module in the language that it will be printed in.
pub fn lift(
    shader: Shader<'_>,
    names: &ir::Names,
    is_plain: bool,
    findings: &mut Findings,
) -> ir::Module {
    let mut shared = Shared::default();
    let mut module = lift_roots(shader, names, is_plain, findings, &mut shared);
    if let Some(aliases) = shared.aliases.for_second_lift(&module) {
        module = lift_roots(
            shader,
            names,
            is_plain,
            findings,
            &mut Shared { aliases, ..Shared::default() },
        );
    }
    module
}

fn lift_roots(
    shader: Shader<'_>,
    names: &ir::Names,
    is_plain: bool,
    findings: &mut Findings,
    shared: &mut Shared,
) -> ir::Module {
    let mut module = ir::Module::default();
    (module.names, module.is_plain) = (names.clone(), is_plain);
    let mut roots = vec![(shader.entry.name.as_str(), shader.entry.function)];
    if let dxil::StageState::Hull(hull) = &shader.entry.state {
        roots.push(("patch_constants", Some(hull.patch_constant_function)));
    }
    if !is_plain {
        module.element_names = shader.debug.element_names(shader.module, shader.entry);
        module.statement_names = shader.debug.statement_names.clone();
        module.inlined = shader.debug.inlined.clone();
    }
    for (name, source) in roots {
        let mut function = Function::new(module.names.claim(name));
        let b = Builder::new(&mut module, &mut function, BlockId::ENTRY);
        let mut lifter = Lifter::new(shader, b, findings, shared);
        match source {
            Some(source) => lifter.root(source),
            None => lifter.b.terminate(Terminator::Return(Value::ABSENT)),
        }
        module.add_function(function);
    }
    module
}

/// What an LLVM value has become.
#[derive(Clone, Debug)]
enum Lifted {
    Scalar(Value),
    /// The scalars of a vector, an array or a struct, in order.
    Parts(Rc<[Value]>),
    /// The offset counts the variable's cells, or a resource array's elements.
    Pointer(Target, Value),
    Handle(Handle, Value),
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Target {
    Variable(VariableId),
    Resource(dxil::ResourceId),
    /// Undefined, or the result of something that is already refused.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Handle {
    /// One of the resources that it may be; they all have one type.
    Resource(ir::ResourceId),
    /// Not yet annotated with a type. Its value is the index.
    Heap { is_sampler: bool },
    /// Undefined, or the result of something that is already refused.
    Unknown,
}

/// Why an instruction cannot be lifted.
enum Refusal {
    New(Code, String),
    /// It uses something that has its own finding.
    Inherited,
}

type Outcome<T = Lifted> = Result<T, Refusal>;

#[cold]
fn malformed(message: impl Into<String>) -> Refusal {
    Refusal::New(Code::MalformedInstruction, message.into())
}

/// What the functions of one entry point have in common.
#[derive(Default)]
struct Shared {
    /// See [`lift_whole`].
    is_for_direct3d: bool,
    variable_types: FxHashMap<VariableId, bitcode::TypeId>,
    declared: FxHashMap<dxil::ResourceId, ir::ResourceId>,
    heaps: FxHashMap<dxil::ResourceShape, ir::ResourceId>,
    /// Variables whose offsets count bytes, though their cells are words.
    byte_addressed: FxHashSet<VariableId>,
    sizes: FxHashMap<(bitcode::TypeId, u32), u32>,
    leaves: FxHashMap<bitcode::TypeId, Rc<[ir::Scalar]>>,
    aliases: Aliases,
    lifted_instructions: usize,
    inlined_sizes: calls::InlinedSizes,
}

struct Lifter<'a> {
    shader: Shader<'a>,
    source: &'a bitcode::Module,
    b: Builder<'a>,
    findings: &'a mut Findings,
    shared: &'a mut Shared,
    frame: Frame<'a>,
    whole_types: Vec<Option<ir::Scalar>>,
    /// Indexed by constant of the source, where it is a scalar or a pointer that has been lifted.
    constants: Vec<Option<Lifted>>,
    globals: FxHashMap<bitcode::GlobalId, Lifted>,
    /// Indexed by their position among the [`Aliases`].
    merged_variables: FxHashMap<usize, VariableId>,
    /// The registers of a shader that was converted from DXBC.
    registers: FxHashMap<u64, VariableId>,
    mesh_payload: Option<VariableId>,
    precise_kind: Option<bitcode::MetadataKind>,
}

impl<'a> Lifter<'a> {
    fn new(
        shader: Shader<'a>,
        b: Builder<'a>,
        findings: &'a mut Findings,
        shared: &'a mut Shared,
    ) -> Self {
        Self {
            shader,
            source: shader.module,
            b,
            findings,
            shared,
            frame: Frame::empty(),
            whole_types: types::whole_types(shader.module),
            constants: vec![None; shader.module.constants.len()],
            globals: FxHashMap::default(),
            merged_variables: FxHashMap::default(),
            registers: FxHashMap::default(),
            mesh_payload: None,
            precise_kind: shader.module.metadata_kind("dx.precise"),
        }
    }

    fn report(&mut self, refusal: Refusal) {
        let (code, message) = match refusal {
            Refusal::New(code, message) => (code, message),
            Refusal::Inherited if self.findings.has_errors() => return,
            Refusal::Inherited => {
                (Code::MalformedInstruction, "it uses an undefined pointer or handle".to_owned())
            }
        };
        self.findings.report(code, self.b.site(), message);
    }
}
