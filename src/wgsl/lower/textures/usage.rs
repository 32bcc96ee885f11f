//! How the whole module uses each resource, which decides its WGSL type.

use rustc_hash::FxHashMap;

use super::operands::Operands;
use crate::dxil::{DxOp, Family, ResourceClass, ResourceKind, ResourceShape};
use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Query,
    Read,
    Compare,
    Write,
    Atomic,
    Feedback,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// For a sampler: used without a comparison.
    pub is_read: bool,
    pub is_compared: bool,
    /// For a sampler: used on a texture that WebGPU can filter.
    pub filters: bool,
    pub is_written: bool,
    /// Whether the fourth channel of a load is used.
    pub loads_alpha: bool,
    /// Whether it is accessed as a true 16-bit type, rather than a minimum-precision one.
    pub is_16_bit: bool,
    /// The type of its widest atomic.
    pub atomic: Option<Scalar>,
    /// Whether an atomic takes a signed minimum or maximum.
    pub has_signed_order: bool,
    /// Whether an atomic is beyond wgpu's texture atomics.
    pub needs_buffer_atomics: bool,
}

/// `None` for an operation that is not this pass's.
pub fn action(op: Op) -> Option<Action> {
    use DxOp as D;
    let Op::Dx(op) = op else { return None };
    Some(match (op, op.family()) {
        (D::GetDimensions | D::CalculateLOD | D::Texture2DMSGetSamplePosition, _) => Action::Query,
        (D::TextureLoad | D::BufferLoad, _) => Action::Read,
        (D::TextureStore | D::TextureStoreSample | D::BufferStore, _) => Action::Write,
        (D::AtomicBinOp | D::AtomicCompareExchange, _) => Action::Atomic,
        (_, Family::Sampling) if op.operands().contains(&"compare_value") => Action::Compare,
        (_, Family::Sampling) => Action::Read,
        (_, Family::SamplerFeedback) => Action::Feedback,
        _ => return None,
    })
}

/// Whether DXIL allows the operation on such a resource.
pub fn applies_to(op: DxOp, shape: ResourceShape) -> bool {
    use {DxOp as D, ResourceKind as K};
    let (kind, is_uav) = (shape.kind, shape.class == ResourceClass::Uav);
    let is_cube = matches!(kind, K::TextureCube | K::TextureCubeArray);
    let is_flat = matches!(kind, K::Texture2D | K::Texture2DArray);
    let is_sampled = kind.is_texture() && !kind.is_multisampled() && !is_uav;
    let is_float = shape.element.is_none_or(|element| element.component.is_float());
    let exists = kind.is_typed() && (shape.class == ResourceClass::Srv || is_uav && !is_cube);
    exists
        && match op {
            D::GetDimensions => true,
            D::BufferLoad => kind == K::TypedBuffer,
            D::BufferStore => kind == K::TypedBuffer && is_uav,
            D::TextureLoad => kind.is_texture() && !is_cube,
            D::TextureStore => kind.is_texture() && is_uav,
            D::TextureStoreSample => kind.is_multisampled() && is_uav,
            D::AtomicBinOp | D::AtomicCompareExchange => is_uav,
            D::Texture2DMSGetSamplePosition => kind.is_multisampled(),
            D::TextureGather => is_sampled && (is_flat || is_cube),
            D::TextureGatherRaw => is_sampled && is_flat && !is_float,
            D::TextureGatherCmp => is_sampled && (is_flat || is_cube),
            _ if op.operands().contains(&"compare_value") => is_sampled && kind != K::Texture3D,
            _ => is_sampled,
        }
}

pub fn survey(module: &Module) -> FxHashMap<ResourceId, Usage> {
    let mut usages = FxHashMap::<_, Usage>::default();
    for function in &module.functions {
        let mut use_counts = None;
        for &value in function.blocks.iter().flat_map(|block| &block.insts) {
            let inst = &function[value];
            if let Some(resource) = alpha_loaded_from(function, inst) {
                usages.entry(resource).or_default().loads_alpha = true;
            }
            let Some(action) = action(inst.op) else { continue };
            for &arg in inst.args.iter().take(2) {
                let Op::Handle(resource) = function[arg].op else { continue };
                let usage = usages.entry(resource).or_default();
                let accessed = match inst.op {
                    Op::Dx(op) if action == Action::Write => {
                        function[Operands { op, inst }.get("value0")].ty
                    }
                    _ => inst.ty,
                };
                usage.is_16_bit |= accessed.scalar().is_some_and(|scalar| scalar.bits() == 16);
                match action {
                    Action::Query | Action::Feedback => {}
                    Action::Read => usage.is_read = true,
                    Action::Compare => usage.is_compared = true,
                    Action::Write => usage.is_written = true,
                    Action::Atomic => {
                        let counts = use_counts.get_or_insert_with(|| function.use_counts());
                        usage.has_signed_order |= matches!(
                            binary_atomic(function, inst),
                            Some(Atomic::SMin | Atomic::SMax)
                        );
                        usage.atomic = usage.atomic.max(inst.ty.scalar());
                        usage.needs_buffer_atomics |= counts[value.index()] > 0
                            || !is_texture_atomic(function, inst, module[resource].shape);
                    }
                }
            }
        }
    }
    usages
}

fn alpha_loaded_from(function: &Function, inst: &Inst) -> Option<ResourceId> {
    // A function that switches between textures returns the whole texel.
    let load = match inst.op {
        Op::Swizzle(lanes) if lanes.as_slice().contains(&3) => &function[inst.arg(0)],
        _ if function.result.is_some() => inst,
        _ => return None,
    };
    match (load.op, function[load.arg(0)].op) {
        (Op::Dx(DxOp::TextureLoad), Op::Handle(resource)) => Some(resource),
        _ => None,
    }
}

fn is_texture_atomic(function: &Function, inst: &Inst, shape: ResourceShape) -> bool {
    let is_signed = shape.element.is_some_and(|element| element.component.is_signed_integer());
    inst.ty == Type::U32
        && binary_atomic(function, inst)
            .is_some_and(|atomic| texture_atomic_names(atomic, is_signed).is_some())
}

fn binary_atomic(function: &Function, inst: &Inst) -> Option<Atomic> {
    let code = function.const_bits(inst.arg(1)).filter(|_| inst.op == Op::Dx(DxOp::AtomicBinOp));
    Atomic::from_code(code?)
}

/// wgpu's built-in for an atomic on a texture of the given sign, and its helper's verb.
pub fn texture_atomic_names(atomic: Atomic, is_signed: bool) -> Option<(BuiltIn, &'static str)> {
    Some(match (atomic, is_signed) {
        (Atomic::Add, _) => (BuiltIn::TextureAtomicAdd, "add"),
        (Atomic::And, _) => (BuiltIn::TextureAtomicAnd, "and"),
        (Atomic::Or, _) => (BuiltIn::TextureAtomicOr, "or"),
        (Atomic::Xor, _) => (BuiltIn::TextureAtomicXor, "xor"),
        (Atomic::SMin, true) | (Atomic::UMin, false) => (BuiltIn::TextureAtomicMin, "min"),
        (Atomic::SMax, true) | (Atomic::UMax, false) => (BuiltIn::TextureAtomicMax, "max"),
        _ => return None,
    })
}
