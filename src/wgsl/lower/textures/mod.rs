//! Replaces every operation on a texture, a sampler or a typed buffer, and declares their bindings.
//!
//! Needs: resolved handles, and no dead operation. Leaves: scalar derivative operations, where a
//! mip level has to be worked out in code.

mod codec;
mod declare;
mod formats;
mod operands;
mod sampler_state;
mod sampling;
mod texel_buffer;
mod texels;
mod texture;
mod usage;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dxil::{DxOp, Family, ResourceKind};
use crate::finding::Code;
use crate::interface::Slot;
use crate::ir::{Builder, GlobalId, Inst, Kind, Module, Op, ResourceId, Value};
use crate::wgsl::Context;

use declare::{SamplerUse, View};
use operands::Operands;
use usage::Usage;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let families = [Family::Resource, Family::Sampling, Family::SamplerFeedback];
    if !families.into_iter().any(|family| module.may_hold(Kind::Dx(family))) {
        return;
    }
    let mut pass = Textures {
        cx,
        usage: usage::survey(module),
        views: FxHashMap::default(),
        samplers: FxHashMap::default(),
        filter_flags: FxHashMap::default(),
        pairs: FxHashSet::default(),
    };
    pass.find_filtering_samplers(module);
    module.rewrite_if(|inst| usage::action(inst.op).is_some(), |b, inst| pass.replace(b, inst));
}

struct Textures<'a, 'cx> {
    cx: &'a mut Context<'cx>,
    usage: FxHashMap<ResourceId, Usage>,
    /// Indexed by resource, and whether the binding is the one for comparisons.
    views: FxHashMap<(ResourceId, bool), View>,
    samplers: FxHashMap<(ResourceId, SamplerUse), GlobalId>,
    /// For a sampler, the word in which the host says whether it filters.
    filter_flags: FxHashMap<Slot, GlobalId>,
    /// What `Interface::sampled` lists so far.
    pairs: FxHashSet<(Slot, Slot)>,
}

/// Why an operation has no translation.
struct Refusal(Code, String);

type Outcome<T = Value> = Result<T, Refusal>;

fn malformed(reason: impl Into<String>) -> Refusal {
    Refusal(Code::MalformedInstruction, reason.into())
}

impl Textures<'_, '_> {
    fn replace(&mut self, b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
        let Op::Dx(op) = inst.op else { return None };
        let outcome = self.translate(b, Operands { op, inst });
        Some(outcome.unwrap_or_else(|Refusal(code, reason)| self.cx.refuse(b, inst, code, reason)))
    }

    fn translate(&mut self, b: &mut Builder<'_>, call: Operands<'_>) -> Outcome {
        let (resource, element) = call.handle(b, 0)?;
        let shape = b.module[resource].shape;
        if call.op.family() == Family::SamplerFeedback
            || matches!(
                shape.kind,
                ResourceKind::FeedbackTexture2D | ResourceKind::FeedbackTexture2DArray
            )
        {
            let reason = "WebGPU has no sampler feedback maps";
            return Err(Refusal(Code::NoSamplerFeedback, reason.to_owned()));
        }
        if !usage::applies_to(call.op, shape) {
            return Err(malformed(format!("{} cannot be applied to this {shape}", call.op)));
        }
        let is_comparison = call.has("compare_value") && call.op != DxOp::AtomicCompareExchange;
        match self.view(b, resource, is_comparison)? {
            View::Texture(texture) if call.op.family() == Family::Sampling => {
                self.sample(b, texture.at(element), call)
            }
            View::Buffer(buffer) => buffer.access(self.cx, b, element, call),
            View::Texture(texture) => texels::access(b, texture.at(element), call),
        }
    }
}
