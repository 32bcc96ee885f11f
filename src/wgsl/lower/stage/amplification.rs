//! The amplification stage, as wgpu's task stage, and the payload that it shares with the mesh stage.

use super::compute::lower_thread_ids;
use super::flow::{count, when};
use crate::dxil::{DxOp, Stage};
use crate::finding::Site;
use crate::interface::Need;
use crate::interface::PipelineStage;
use crate::ir::*;
use crate::profile::Feature;
use crate::wgsl::Context;

const GROUP_COUNTS: Type = Type::Vector(Scalar::U32, 3);
/// `Barrier`'s flags for waiting for the group and ordering its memory.
const GROUP_SYNC: u32 = 9;
const MAX_UNROLLED_CELLS: u32 = 16;
/// What wgpu asks of every adapter that has mesh shaders.
const DEFAULT_PAYLOAD_BYTES: u32 = 16384;

/// The operands of one `DispatchMesh`.
struct Dispatch {
    position: usize,
    inst: Inst,
    variable: VariableId,
    first_cell: Value,
    words: u32,
}

/// Makes each `DispatchMesh` copy the payload and return, since it ends the group.
///
/// Needs: groupshared variables not yet lowered.
pub fn lower_dispatch(module: &mut Module, cx: &mut Context<'_>) {
    if cx.entry.stage != Stage::Amplification {
        return;
    }
    module.with_function(Module::ENTRY, |module, function| {
        let found: Vec<_> = function
            .block_ids()
            .map(|block| (block, Dispatch::first_in(function, block)))
            .collect();
        let words = found.iter().filter_map(|(_, it)| Some(it.as_ref()?.words)).max();
        let payload = declare_payload(module, cx, words.unwrap_or(0));
        function.entry = Some(EntryAttributes {
            payload: Some(payload),
            ..EntryAttributes::of(PipelineStage::Task)
        });
        function.result = Some(GROUP_COUNTS);
        function.result_port = Some(Port::BuiltIn(BuiltInValue::MeshTaskSize));
        for (block, dispatch) in found {
            let b = &mut Builder::new(module, function, block);
            b.origin = b.function[block].origin;
            let counts = match dispatch {
                Some(dispatch) => dispatch.build(b, cx, payload),
                None if matches!(b.function[block].terminator, Terminator::Return(_)) => {
                    b.zero(GROUP_COUNTS)
                }
                None => continue,
            };
            b.terminate(Terminator::Return(counts));
        }
        // This empties the blocks that came after a dispatch.
        function.settle(module);
    });
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    cx.interface.stage = PipelineStage::Task;
    enable_meshes(module, cx, "an amplification shader");
    let size = lower_thread_ids(module, cx);
    module.functions[Module::ENTRY.index()].entry.get_or_insert_default().workgroup_size =
        Some(size);
}

pub fn enable_meshes(module: &mut Module, cx: &mut Context<'_>, needed_by: &str) {
    cx.require(Feature::MeshShader, Site::Module, needed_by);
    module.enable(Extension::MeshShaders);
}

/// A 64-bit scalar takes two of its words, and any other one.
pub fn declare_payload(module: &mut Module, cx: &mut Context<'_>, words: u32) -> GlobalId {
    let words = words.max(1);
    let (value, default) = (words.saturating_mul(4), DEFAULT_PAYLOAD_BYTES);
    if value > default {
        cx.list(
            Need::Limit { name: "maxTaskPayloadSize".to_owned(), value, default },
            &Site::Module,
            "the payload",
        );
    }
    let ty = module.declare(TypeDecl::Array { element: Type::U32, count: Some(words) });
    // HLSL takes only a struct.
    let ty = module.declare_struct("TaskData", vec![Member::new("words", ty)]);
    let name = module.names.claim("task_data");
    module.add_global(Global::new(name, ty, AddressSpace::TaskPayload, Origin::NONE))
}

pub fn payload_words(b: &mut Builder<'_>, payload: GlobalId) -> Value {
    let whole = b.global(payload);
    b.member(whole, 0)
}

impl Dispatch {
    fn first_in(function: &Function, block: BlockId) -> Option<Self> {
        let mut insts = function[block].insts.iter().map(|&value| &function[value]).enumerate();
        let (position, inst) = insts.find(|(_, inst)| inst.op == Op::Dx(DxOp::DispatchMesh))?;
        let address = &function[inst.arg(3)];
        let Op::VariableAddress(variable) = address.op else { return None };
        let words = function.const_bits(inst.arg(4))? as u32;
        Some(Self { position, inst: inst.clone(), variable, first_cell: address.arg(0), words })
    }

    /// Takes the place of the rest of the block, and gives the group counts.
    fn build(&self, b: &mut Builder<'_>, cx: &Context<'_>, payload: GlobalId) -> Value {
        let block = b.block;
        b.function[block].insts.truncate(self.position);
        b.origin = self.inst.origin;
        let Variable { kind, cell, .. } = b.module[self.variable];
        let cells = if cell.bits() == 64 { self.words / 2 } else { self.words };
        if kind == VariableKind::Shared {
            let flags = b.u32(GROUP_SYNC);
            b.emit(Op::Dx(DxOp::Barrier), Type::Void, &[flags]);
        }
        let thread = b.emit(Op::Dx(DxOp::FlattenedThreadIdInGroup), Type::U32, &[]);
        let copy = |b: &mut Builder<'_>, cell| self.copy_cell(b, payload, cell);
        if kind == VariableKind::Shared && cells > MAX_UNROLLED_CELLS {
            count(b, thread, cells, cx.entry.thread_group.iter().flatten().product(), copy);
        } else {
            // Each thread has its own local variable, and Direct3D takes the first thread's.
            let is_first = b.math_with(Math::IEq, thread, 0);
            when(b, is_first, |b| {
                if cells > MAX_UNROLLED_CELLS {
                    let first = b.u32(0);
                    return count(b, first, cells, 1, copy);
                }
                for cell in 0..cells {
                    let cell = b.u32(cell);
                    copy(b, cell);
                }
            });
        }
        let counts = [0, 1, 2].map(|axis| b.or_zero(self.inst.arg(axis), Type::U32));
        b.compose(&counts)
    }

    fn copy_cell(&self, b: &mut Builder<'_>, payload: GlobalId, cell: Value) {
        let scalar = b.module[self.variable].cell;
        let source = b.math(Math::IAdd, &[self.first_cell, cell]);
        let value = b.emit(Op::VariableLoad(self.variable), Type::Scalar(scalar), &[source]);
        let words = if scalar.bits() == 64 {
            let low = b.math_with(Math::IMul, cell, 2);
            let positions = [low, b.math_with(Math::IAdd, low, 1)];
            positions.into_iter().zip(b.split_words(value)).collect()
        } else {
            let bits = b.bitcast(scalar.as_bits(), value);
            vec![(cell, b.convert(Math::UResize, Scalar::U32, bits))]
        };
        for (position, word) in words {
            let array = payload_words(b, payload);
            let place = b.index(array, position);
            b.store(place, word, Value::ABSENT);
        }
    }
}
