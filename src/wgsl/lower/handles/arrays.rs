//! Decides what becomes of each array or heap that is indexed at run time. No length is assumed.
//!
//! It stays an array where the profile has binding arrays. Otherwise a short one gets a binding for
//! each element, and `bindless` leaves any other to the host.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bindless::{self, Index};
use super::expression::expression_of;
use crate::dxil::{ResourceClass, ResourceKind};
use crate::finding::{Code, Site};
use crate::interface::Lookup;
use crate::ir::*;
use crate::opt::ranges::Ranges;
use crate::profile::{Feature, Limit};
use crate::wgsl::lower::bindings::site_of;
use crate::wgsl::lower::ray_queries::is_query_op;
use crate::wgsl::{Context, stated};

/// A constant index beyond this does not stretch a binding array, but gets its own binding.
const MAX_STRETCH: u32 = 64;
/// A layout must fill a binding array, so one that could be longer leaves its length to the layout.
const MAX_SIZED: u32 = 1024;

#[derive(Default)]
pub struct Arrays {
    /// The arrays whose elements stay behind one binding.
    pub(super) kept: FxHashSet<ResourceId>,
    /// Those of them that an index may overrun, with their last element.
    overrun: FxHashMap<ResourceId, u32>,
    /// For the others, the elements that a computed index can reach.
    spans: FxHashMap<ResourceId, Range<u32>>,
    elements: FxHashMap<(ResourceId, u32), ResourceId>,
}

/// How one array is indexed.
struct Reach {
    id: ResourceId,
    site: Site,
    by_value: Range<u64>,
    indices: Vec<Index>,
}

impl Arrays {
    pub fn plan(module: &mut Module, cx: &mut Context<'_>) -> Self {
        let mut arrays = Self::default();
        if module.resources.iter().all(|resource| resource.count == Some(1)) {
            return arrays;
        }
        let (reaches, constants) = survey(module, cx);
        let has_queries = !reaches.is_empty() && module.insts().any(|(_, inst)| is_query_op(inst));
        let mut left_to_host = Vec::new();
        for reach in reaches {
            let (id, resource) = (reach.id, &mut module.resources[reach.id.index()]);
            // A harness only tells its host the scene's register.
            if resource.shape.kind == ResourceKind::AccelerationStructure && !has_queries {
                if *resource.count.get_or_insert(u32::MAX) > 1 {
                    arrays.kept.insert(id);
                }
                continue;
            }
            let given = stated::of_one(&cx.options.bounds_by_name, resource)
                .or(cx.options.array_length.filter(|_| resource.count.is_none()));
            let length = [given, resource.count.or_else(|| cx.table_length(resource))]
                .into_iter()
                .flatten()
                .min();
            let end = reach.by_value.end.min(length.unwrap_or(u32::MAX).into()).max(1) as u32;
            let span = reach.by_value.start.min((end - 1).into()) as u32..end;
            if let Some(feature) = array_feature(resource).filter(|&it| cx.options.allows(it)) {
                cx.require(
                    feature,
                    reach.site,
                    "an array of resources that is indexed at run time",
                );
                let constants =
                    constants.get(&id).into_iter().flatten().map(|it| it.saturating_add(1));
                let wanted = given.or(resource.count).unwrap_or(end);
                if wanted <= MAX_SIZED || given.is_some() {
                    let count = constants
                        .filter(|&it| it <= MAX_STRETCH && resource.count.is_none())
                        .fold(wanted.max(2), u32::max);
                    arrays
                        .overrun
                        .extend((reach.by_value.end > count.into()).then_some((id, count - 1)));
                    resource.count = Some(count);
                } else {
                    (resource.count, resource.lookup) =
                        (None, Lookup::Unsized { least: constants.fold(1, u32::max) });
                    let message = format!(
                        "the layout gives the length of `{}`",
                        resource.name.escape_debug()
                    );
                    cx.findings.report(Code::Bindless, site_of(resource), message);
                }
                arrays.kept.insert(id);
                continue;
            }
            let is_per_thread = reach.indices.iter().any(|it| it.expression.is_none());
            let is_short = span.len() <= cx.options.limits.get(limit_of(resource)) as usize;
            if is_short && (is_per_thread || length == Some(end)) && !cx.fit.expands_no_array {
                cx.has_expanded = true;
                arrays.spans.insert(id, span);
            } else {
                left_to_host.push((id, span, reach.indices));
            }
        }
        bindless::resolve(module, cx, &mut arrays, left_to_host);
        arrays
    }

    /// wgpu does not check an index into a binding array, and a driver may crash on it.
    pub fn clamp_indices(&self, module: &mut Module) {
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

    pub fn span(&self, module: &Module, id: ResourceId) -> Range<u32> {
        self.spans.get(&id).cloned().unwrap_or(0..module[id].count.unwrap_or(u32::MAX))
    }

    /// Whether the array's own binding has this element. `None` stands for a computed one.
    pub fn holds(&self, module: &Module, id: ResourceId, element: Option<u32>) -> bool {
        self.kept.contains(&id) && module[id].count.is_none_or(|count| element < Some(count))
    }

    /// The resource that stands for a constant element, and the element of that, if it is an array.
    pub fn element(
        &mut self,
        module: &mut Module,
        id: ResourceId,
        index: u32,
    ) -> (ResourceId, Option<u32>) {
        if self.holds(module, id, Some(index)) {
            return (id, Some(index));
        }
        if module[id].count == Some(1) {
            return (id, None);
        }
        let element = *self.elements.entry((id, index)).or_insert_with(|| {
            let mut element = split_off(module, id, index);
            match &mut element.lookup {
                Lookup::Slot { position, .. } => {
                    (*position, element.array) = (index, module[id].array)
                }
                lookup => {
                    (*lookup, element.source) =
                        (Lookup::Fixed, element.source.offset(index).unwrap_or(element.source))
                }
            }
            module.add_resource(element)
        });
        (element, None)
    }
}

/// A single resource of the same type, with `suffix` on its name.
pub fn split_off(module: &Module, id: ResourceId, suffix: impl std::fmt::Display) -> Resource {
    let array = &module[id];
    Resource {
        name: format!("{}_{suffix}", array.name),
        count: Some(1),
        array: Some(id),
        ..array.clone()
    }
}

/// The arrays with a computed index, in the order of the code, and the constant indices of all.
fn survey(module: &Module, cx: &Context<'_>) -> (Vec<Reach>, FxHashMap<ResourceId, Vec<u32>>) {
    let (mut reaches, mut constants) = (Vec::<Reach>::new(), FxHashMap::<_, Vec<u32>>::default());
    for (at, function) in (0..).map(FunctionId).zip(&module.functions) {
        let mut ranges = None;
        for &handle in function.blocks.iter().flat_map(|block| &block.insts) {
            let (inst, index) = (&function[handle], function[handle].arg(0));
            let (Op::Handle(id), false) = (inst.op, index == Value::ABSENT) else { continue };
            if let Some(element) = function.const_bits(index) {
                constants.entry(id).or_default().push(element as u32);
                continue;
            }
            let ranges =
                ranges.get_or_insert_with(|| Ranges::with_loops(function, cx.entry.thread_group));
            let own = ranges.of(function, index).map_or(0, |it| it.low as u64)
                ..ranges.most(function, index) + 1;
            let position = reaches.iter().position(|it| it.id == id).unwrap_or_else(|| {
                reaches.push(Reach {
                    id,
                    site: module.origins.site(inst.origin),
                    by_value: own.clone(),
                    indices: Vec::new(),
                });
                reaches.len() - 1
            });
            let reach = &mut reaches[position];
            reach.by_value = reach.by_value.start.min(own.start)..reach.by_value.end.max(own.end);
            let is_native = array_feature(&module[id]).is_some_and(|it| cx.options.allows(it));
            let expression = (!is_native).then(|| expression_of(module, function, index)).flatten();
            reach.indices.push(Index { function: at, handle, expression });
        }
    }
    (reaches, constants)
}

fn limit_of(resource: &Resource) -> Limit {
    match (resource.class, resource.shape.kind.is_texture()) {
        (ResourceClass::Sampler, _) => Limit::Samplers,
        (ResourceClass::Cbv, _) => Limit::UniformBuffers,
        (ResourceClass::Srv, true) => Limit::SampledTextures,
        (ResourceClass::Uav, true) => Limit::StorageTextures,
        (_, false) => Limit::StorageBuffers,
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
