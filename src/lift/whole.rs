//! Lifts a whole program for a language that runs on Direct3D again.
//!
//! It keeps what other targets have no use for: non-uniform indices, the status of tiled accesses,
//! minimum-precision floats and the types of variables.

use rustc_hash::FxHashMap;

use super::{Lifter, Shader, Shared};
use crate::bitcode::{Operand, TypeId};
use crate::dxil::{self, StageState};
use crate::finding::Findings;
use crate::ir::{
    self, BlockId, Builder, Function, Math, Op, Scalar, Type, Value, VariableId, VariableKind,
};

/// What a function of the module is.
#[derive(Clone, Debug)]
pub struct Root<'a> {
    pub entry: &'a dxil::EntryPoint,
    pub is_patch_constants: bool,
    /// Its payload and its attributes.
    pub arguments: Vec<VariableId>,
}

#[derive(Default)]
pub struct Whole<'a> {
    pub module: ir::Module,
    /// One for each function.
    pub roots: Vec<Root<'a>>,
    pub variable_types: FxHashMap<VariableId, TypeId>,
    /// The declaration behind each resource that is in no heap.
    pub declared: FxHashMap<dxil::ResourceId, ir::ResourceId>,
}

/// Every entry point of `shader`'s program, in one module.
pub fn lift_whole<'a>(shader: Shader<'a>, names: &ir::Names, findings: &mut Findings) -> Whole<'a> {
    let mut shared = Shared { is_for_direct3d: true, ..Shared::default() };
    let (mut module, mut roots) = lift_entries(shader, names, findings, &mut shared);
    if let Some(aliases) = shared.aliases.for_second_lift(&module) {
        shared = Shared { aliases, is_for_direct3d: true, ..Shared::default() };
        (module, roots) = lift_entries(shader, names, findings, &mut shared);
    }
    Whole { module, roots, variable_types: shared.variable_types, declared: shared.declared }
}

fn lift_entries<'a>(
    shader: Shader<'a>,
    names: &ir::Names,
    findings: &mut Findings,
    shared: &mut Shared,
) -> (ir::Module, Vec<Root<'a>>) {
    let (mut module, mut roots) = (ir::Module::default(), Vec::new());
    module.names = names.clone();
    module.inlined = shader.debug.inlined.clone();
    module.statement_names = shader.debug.statement_names.clone();
    for entry in &shader.program.entry_points {
        let patch_constants = match entry.state {
            StageState::Hull(hull) => Some((true, Some(hull.patch_constant_function))),
            _ => None,
        };
        for (is_patch_constants, source) in
            patch_constants.into_iter().chain([(false, entry.function)])
        {
            let name = match source {
                Some(id) if is_patch_constants => dxil::demangle(&shader.module[id].name),
                _ => entry.name.clone(),
            };
            let first_variable = module.variables.len() as u32;
            let mut function = Function::new(module.names.claim(&name));
            let b = Builder::new(&mut module, &mut function, BlockId::ENTRY);
            let mut lifter = Lifter::new(Shader { entry, ..shader }, b, findings, shared);
            match source {
                Some(source) => lifter.root(source),
                None => lifter.b.terminate(ir::Terminator::Return(Value::ABSENT)),
            }
            module.add_function(function);
            let own = (first_variable..module.variables.len() as u32).map(VariableId);
            let arguments =
                own.filter(|&it| matches!(module[it].kind, VariableKind::Argument(_))).collect();
            roots.push(Root { entry, is_patch_constants, arguments });
        }
    }
    (module, roots)
}

impl Lifter<'_> {
    /// `index`, marked if the `flag` of its handle says that it differs between lanes.
    pub(super) fn flagged(&mut self, index: Value, flag: Operand) -> Value {
        let is_set = self.source.const_int(flag).is_some_and(|it| it != 0);
        self.non_uniform_if(is_set, index)
    }

    /// In a library, the mark is on the pointer into the array.
    pub(super) fn flagged_by_pointer(&mut self, index: Value, pointer: Operand) -> Value {
        let is_set = match (pointer, self.source.metadata_kind("dx.nonuniform")) {
            (Operand::Inst(id), Some(kind)) => self.frame.body.attachment(id, kind).is_some(),
            _ => false,
        };
        self.non_uniform_if(is_set, index)
    }

    fn non_uniform_if(&mut self, is_set: bool, index: Value) -> Value {
        if is_set && self.shared.is_for_direct3d && self.b.const_bits(index).is_none() {
            return self.b.emit(Op::NonUniform, Type::U32, &[index]);
        }
        index
    }

    /// The status word of `access`. Other targets have no tiled resources, so all is mapped there.
    pub(super) fn mapped_status(&mut self, access: Value) -> Value {
        if !self.shared.is_for_direct3d {
            return self.b.u32(1);
        }
        let is_mapped = self.b.emit(Op::Mapped, Type::BOOL, &[access]);
        self.b.convert(Math::UResize, Scalar::U32, is_mapped)
    }

    /// A minimum-precision float takes a whole word of a buffer.
    pub(super) fn as_stored(&self, scalar: Scalar) -> Scalar {
        let is_native = self.shader.program.flags.native_low_precision();
        if scalar == Scalar::F16 && !is_native { Scalar::F32 } else { scalar }
    }

    /// Between a scalar and its type [in a buffer](Self::as_stored).
    pub(super) fn resized(&mut self, value: Value, to: Scalar) -> Value {
        if to.is_float() { self.b.convert(Math::FResize, to, value) } else { value }
    }
}
