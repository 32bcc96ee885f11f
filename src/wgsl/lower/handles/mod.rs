//! Resolves each handle to one resource, which WGSL must know statically.
//!
//! An array that is indexed at run time stays an array where the profile has binding arrays. Any
//! other falls apart into one resource for each element in use. A handle that may still be one of
//! several, by index or by branch, becomes a number, and each use of it a switch.
//!
//! Leaves: handles only as `Op::Handle`, with an element exactly where the resource is an array.

mod choice;
mod dispatch;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::site_of;
use super::ray_queries::is_query_op;
use crate::dxil::{Register, ResourceClass, ResourceKind};
use crate::finding::Code;
use crate::interface::Source;
use crate::ir::*;
use crate::opt::ranges::Ranges;
use crate::profile::Feature;
use crate::wgsl::Context;

/// WebGPU has this many bindings in a group.
const MAX_SEPARATE: u32 = 1000;
/// A constant index beyond this does not stretch an unbounded array, but gets its own binding.
const MAX_STRETCH: u64 = 64;

pub fn resolve(module: &mut Module, cx: &mut Context<'_>) {
    let mut arrays = Arrays::plan(module, cx);
    arrays.clamp_indices(module);
    let mut dispatcher = dispatch::Dispatcher::default();
    for id in (0..module.functions.len() as u32).map(FunctionId) {
        module.with_function(id, |module, function| {
            let is_plain = |inst: &Inst| match inst.op {
                Op::Handle(resource) => {
                    module[resource].count == Some(1) && inst.arg(0) == Value::ABSENT
                }
                _ => inst.ty != Type::Handle || matches!(inst.op, Op::VariableAddress(_)),
            };
            let params = function
                .blocks
                .iter()
                .flat_map(|block| &block.params)
                .map(|&param| &function[param]);
            if !function.insts().chain(params).all(is_plain) {
                choice::resolve(module, function, cx, &mut arrays, &mut dispatcher);
            }
        });
    }
}

#[derive(Default)]
struct Arrays {
    /// The arrays that stay arrays.
    kept: FxHashSet<ResourceId>,
    /// Those of them that an index may overrun, with their last element.
    overrun: FxHashMap<ResourceId, u32>,
    elements: FxHashMap<(ResourceId, u32), ResourceId>,
}

impl Arrays {
    /// Gives a length to each array that is indexed at run time, and decides whether it stays whole.
    fn plan(module: &mut Module, cx: &mut Context<'_>) -> Self {
        if module.resources.iter().all(|resource| resource.count == Some(1)) {
            return Self::default();
        }
        let mut reach: FxHashMap<ResourceId, (u64, u64)> = FxHashMap::default();
        let mut dynamic = Vec::new();
        for function in &module.functions {
            let mut ranges = None;
            for inst in function.insts() {
                let Op::Handle(resource) = inst.op else { continue };
                if inst.arg(0) == Value::ABSENT {
                    continue;
                }
                let (by_constant, by_value) = reach.entry(resource).or_default();
                match function.const_bits(inst.arg(0)) {
                    Some(element) if element < MAX_STRETCH => {
                        *by_constant = (*by_constant).max(element + 1)
                    }
                    Some(_) => {}
                    None => {
                        let ranges = ranges.get_or_insert_with(|| {
                            Ranges::with_loops(function, cx.entry.thread_group)
                        });
                        if *by_value == 0 {
                            dynamic.push((resource, module.origins.site(inst.origin)));
                        }
                        *by_value = (*by_value).max(ranges.most(function, inst.arg(0)) + 1);
                    }
                }
            }
        }
        let mut arrays = Self::default();
        let has_queries = !dynamic.is_empty() && module.insts().any(|(_, inst)| is_query_op(inst));
        for (id, site) in dynamic {
            let (resource, (by_constant, by_value)) =
                (&mut module.resources[id.index()], reach[&id]);
            // A harness only tells its host the scene's register.
            if resource.shape.kind == ResourceKind::AccelerationStructure && !has_queries {
                if *resource.count.get_or_insert(u32::MAX) > 1 {
                    arrays.kept.insert(id);
                }
                continue;
            }
            let is_unbounded = resource.count.is_none();
            let count = *resource.count.get_or_insert_with(|| {
                let wanted = if by_value <= MAX_STRETCH {
                    by_value
                } else {
                    cx.options.array_length.unwrap_or(16).into()
                };
                wanted.max(by_constant).max(2) as u32
            });
            if by_value > count.into() && is_unbounded {
                let message =
                    format!("`{}` is taken to have {count} elements", resource.name.escape_debug());
                cx.findings.report(Code::AssumedLength, site_of(resource), message);
            }
            let feature = array_feature(resource).filter(|&it| count > 1 && cx.options.allows(it));
            if let Some(feature) = feature {
                cx.require(feature, site, "an array of resources that is indexed at run time");
                arrays.overrun.extend((by_value > count.into()).then_some((id, count - 1)));
                arrays.kept.insert(id);
            }
        }
        arrays
    }

    /// wgpu does not check an index into a binding array, and a driver may crash on it.
    fn clamp_indices(&self, module: &mut Module) {
        if self.overrun.is_empty() {
            return;
        }
        let last_of = |inst: &Inst| match inst.op {
            Op::Handle(id) if inst.arg(0) != Value::ABSENT => self.overrun.get(&id).copied(),
            _ => None,
        };
        module.rewrite_if(
            |inst| last_of(inst).is_some(),
            |b, inst| {
                let last = last_of(inst).filter(|_| b.const_bits(inst.arg(0)).is_none())?;
                let element = b.math_with(Math::UMin, inst.arg(0), last.into());
                Some(b.emit(inst.op, inst.ty, &[element]))
            },
        );
    }

    /// The resource that stands for a constant element, and the element of that, if it is an array.
    fn element(
        &mut self,
        module: &mut Module,
        id: ResourceId,
        index: u32,
    ) -> (ResourceId, Option<u32>) {
        let array = &module[id];
        if self.kept.contains(&id) && array.count.is_some_and(|count| index < count) {
            return (id, Some(index));
        }
        if array.count == Some(1) {
            return (id, None);
        }
        let element = *self.elements.entry((id, index)).or_insert_with(|| {
            let array = &module[id];
            let source = match array.source {
                Source::Register(first) => {
                    Source::Register(Register { index: first.index.wrapping_add(index), ..first })
                }
                Source::ResourceHeap(_) => Source::ResourceHeap(index),
                Source::SamplerHeap(_) => Source::SamplerHeap(index),
                Source::Host => Source::Host,
            };
            let element = Resource {
                name: format!("{}_{index}", array.name),
                source,
                count: Some(1),
                ..array.clone()
            };
            module.add_resource(element)
        });
        (element, None)
    }
}

fn array_feature(resource: &Resource) -> Option<Feature> {
    Some(match resource.shape.kind {
        // naga's validator panics on an index into an array of them.
        ResourceKind::AccelerationStructure => return None,
        ResourceKind::Sampler => Feature::TextureArrays,
        kind if kind.is_texture() && resource.class == ResourceClass::Uav => {
            Feature::StorageTextureArrays
        }
        kind if kind.is_texture() => Feature::TextureArrays,
        _ => Feature::StorageBufferArrays,
    })
}
