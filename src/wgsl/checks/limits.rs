//! Lists the limits that a shader needs raised, and refuses one that passes a browser's.

use crate::dxil::{EntryPoint, SystemValue};
use crate::finding::{Code, Finding, Findings, Site};
use crate::interface::{
    Binding, BindingKind, Interface, Need, NumberKind, PipelineStage, Requirement, Source, Varying,
};
use crate::ir::{AddressSpace, BuiltInValue, Global, Module, Port, Type, TypeDecl};
use crate::profile::{Limit, Options, Profile};

/// What WGSL promises of every implementation.
pub const MAX_CONSTRUCTOR_ITEMS: u32 = 2047;
pub const MAX_STRUCT_MEMBERS: usize = 1023;
pub const MAX_VARIABLE_BYTES: u64 = 8192;

/// Built-ins that count towards a pixel shader's inter-stage variables.
const COUNTED_BUILT_INS: [BuiltInValue; 6] = {
    use BuiltInValue::*;
    [FrontFacing, PrimitiveIndex, SampleIndex, SampleMask, LaneIndex, LaneCount]
};

/// Something of the shader's, and the limit that it takes to include it.
struct Step {
    value: u32,
    site: Site,
    name: String,
}

struct Checker<'a> {
    options: &'a Options,
    findings: &'a mut Findings,
    requirements: Vec<Requirement>,
}

/// After every pass, since making barriers uniform may add a variable.
pub fn check_limits(
    module: &Module,
    entry: &EntryPoint,
    interface: &mut Interface,
    options: &Options,
    findings: &mut Findings,
) {
    let mut checker = Checker { options, findings, requirements: Vec::new() };
    checker.bindings(interface);
    checker.threads(interface);
    checker.varyings(module, entry, interface);
    checker.variables(module);
    interface.requirements.extend(checker.requirements);
}

/// The limit on bindings of this kind. Binding arrays have wgpu's own.
pub fn counted_by(binding: &Binding) -> Option<Limit> {
    Some(match binding.kind {
        _ if binding.count.is_some() => return None,
        BindingKind::Uniform { .. } => Limit::UniformBuffers,
        BindingKind::Storage { .. } => Limit::StorageBuffers,
        BindingKind::Texture { .. } => Limit::SampledTextures,
        BindingKind::StorageTexture { .. } => Limit::StorageTextures,
        BindingKind::Sampler { .. } => Limit::Samplers,
        BindingKind::AccelerationStructure => return None,
    })
}

/// The stage's own form of a limit, if it has one.
pub fn limit_for(limit: Limit, stage: PipelineStage) -> Limit {
    match (limit, stage) {
        (Limit::StorageBuffers, PipelineStage::Vertex) => Limit::VertexStorageBuffers,
        (Limit::StorageBuffers, PipelineStage::Fragment) => Limit::FragmentStorageBuffers,
        (Limit::StorageTextures, PipelineStage::Vertex) => Limit::VertexStorageTextures,
        (Limit::StorageTextures, PipelineStage::Fragment) => Limit::FragmentStorageTextures,
        _ => limit,
    }
}

fn of_binding(value: u32, binding: &Binding) -> Step {
    let place = match binding.source {
        Source::Register(register) => register.to_string(),
        _ => binding.name.clone(),
    };
    Step { value, site: Site::Resource(place), name: format!("`{}`", binding.name) }
}

fn of_varying(value: u32, varying: &Varying) -> Step {
    let name = format!("{}{}", varying.semantic, varying.semantic_index);
    Step { value, site: Site::Signature(name.clone()), name }
}

impl Checker<'_> {
    /// `step` describes one of `values`, by its position. Gives whether the shader is refused.
    fn demand(
        &mut self,
        limit: Limit,
        values: impl Iterator<Item = u32> + Clone,
        step: impl Fn(usize, u32) -> Option<Step>,
    ) -> bool {
        let (value, default) = (values.clone().max().unwrap_or(0), limit.default_value());
        let first_over = |most: u32| step(values.clone().position(|it| it > most)?, value);
        if let Some(Step { value, site, name }) = first_over(default) {
            let instruction = if let Site::Instruction(id) = site { Some(id) } else { None };
            let need = Need::Limit { name: limit.name().to_owned(), value, default };
            self.requirements.push(Requirement { need, needed_by: name, instruction });
        }
        let allowed = self.options.limits.get(limit);
        let Some(Step { site, name, .. }) =
            first_over(allowed).filter(|_| self.options.profile == Profile::Browser)
        else {
            return false;
        };
        let message =
            format!("{name} passes {} of {allowed}; the shader needs {value}", limit.name());
        self.findings.push(Finding {
            need: Some(limit.name()),
            ..Finding::new(Code::OverLimit, site, message)
        });
        true
    }

    fn bindings(&mut self, interface: &Interface) {
        use Limit::*;
        let all = &interface.bindings;
        for limit in [UniformBuffers, StorageBuffers, SampledTextures, StorageTextures, Samplers] {
            let counted = all.iter().filter(|it| counted_by(it) == Some(limit));
            let step = |at, value| Some(of_binding(value, counted.clone().nth(at)?));
            let (values, own) =
                (1..=counted.clone().count() as u32, limit_for(limit, interface.stage));
            if !self.demand(limit, values.clone(), step)
                && own != limit
                && self.options.profile == Profile::Browser
            {
                self.demand(own, values, step);
            }
        }
        let step = |at: usize, value| Some(of_binding(value, all.get(at)?));
        self.demand(BindGroups, all.iter().map(|it| it.slot.group.saturating_add(1)), step);
        self.demand(BindingsPerGroup, all.iter().map(|it| it.slot.binding.saturating_add(1)), step);
        let size =
            |it: &Binding| if let BindingKind::Uniform { size, .. } = it.kind { size } else { 0 };
        self.demand(UniformSize, all.iter().map(size), step);

        type Takes = fn(&Binding) -> Option<u32>;
        const OF_WGPU: [(&str, Takes); 3] = [
            ("maxBindingArrayElementsPerShaderStage", |it| it.count),
            ("maxBindingArraySamplerElementsPerShaderStage", |it| {
                it.count.filter(|_| matches!(it.kind, BindingKind::Sampler { .. }))
            }),
            ("maxAccelerationStructuresPerShaderStage", |it| {
                (it.kind == BindingKind::AccelerationStructure && it.count.is_none()).then_some(1)
            }),
        ];
        for (name, takes) in OF_WGPU {
            if let Some(first) = all.iter().find(|binding| takes(binding).is_some()) {
                let value = all.iter().filter_map(takes).fold(0, u32::saturating_add);
                let need = Need::Limit { name: name.to_owned(), value, default: 0 };
                self.requirements.push(Requirement {
                    need,
                    needed_by: format!("`{}`", first.name),
                    instruction: None,
                });
            }
        }
    }

    fn threads(&mut self, interface: &Interface) {
        use Limit::*;
        let Some([x, y, z]) = interface.workgroup_size else { return };
        for (limit, value) in [
            (WorkgroupX, x),
            (WorkgroupY, y),
            (WorkgroupZ, z),
            (Invocations, x.saturating_mul(y).saturating_mul(z)),
        ] {
            self.demand(limit, [value].into_iter(), |_, value| {
                Some(Step { value, site: Site::Module, name: "numthreads".to_owned() })
            });
        }
    }

    fn located(
        &mut self,
        limit: Limit,
        varyings: &[Varying],
        reserved: u32,
        built_ins: &[BuiltInValue],
    ) {
        let of_built_ins = (varyings.len() as u32 + 1..).take(built_ins.len());
        let values =
            varyings.iter().map(|it| it.location.saturating_add(1 + reserved)).chain(of_built_ins);
        self.demand(limit, values, |at, value| match varyings.get(at) {
            Some(varying) => Some(of_varying(value, varying)),
            None => {
                let name = format!("the built-in {}", built_ins.get(at - varyings.len())?.name());
                Some(Step { value, site: Site::Module, name })
            }
        });
    }

    fn varyings(&mut self, module: &Module, entry: &EntryPoint, interface: &Interface) {
        let (inputs, outputs) = (&interface.inputs, &interface.outputs);
        match interface.stage {
            PipelineStage::Vertex => {
                let clipping = entry
                    .signatures
                    .output
                    .iter()
                    .filter(|it| it.system_value == Some(SystemValue::ClipDistance));
                let planes: u32 = clipping.map(|element| element.rows * element.columns).sum();
                self.located(Limit::VertexAttributes, inputs, 0, &[]);
                self.located(Limit::Varyings, outputs, planes.div_ceil(4), &[]);
            }
            PipelineStage::Fragment => {
                let ports = &module[Module::ENTRY].ports;
                let is_read =
                    |&value: &BuiltInValue| ports.values().any(|&it| it == Port::BuiltIn(value));
                let built_ins: Vec<_> = COUNTED_BUILT_INS.into_iter().filter(is_read).collect();
                self.located(Limit::Varyings, inputs, 0, &built_ins);
                self.located(Limit::Targets, outputs, 0, &[]);
                let sums = outputs.iter().scan(0, |sum, it| {
                    *sum += least_bytes(it);
                    Some(*sum)
                });
                self.demand(Limit::BytesPerSample, sums, |at, value| {
                    Some(of_varying(value, outputs.get(at)?))
                });
            }
            _ => {
                let of_primitives = interface.mesh.iter().flat_map(|it| &it.per_primitive);
                let all: Vec<_> = outputs.iter().chain(of_primitives).cloned().collect();
                self.located(Limit::Varyings, &all, 0, &[]);
            }
        }
    }

    fn variables(&mut self, module: &Module) {
        let within = |space| module.globals.iter().filter(move |it| it.space == space);
        let sums = |space, align: u64| {
            within(space).scan(0, move |sum, it: &Global| {
                *sum += size_of(module, it.ty).next_multiple_of(align);
                Some(*sum)
            })
        };
        let values = sums(AddressSpace::Workgroup, 16).map(|it| it.try_into().unwrap_or(u32::MAX));
        self.demand(Limit::WorkgroupStorage, values, |at, value| {
            let global = within(AddressSpace::Workgroup).nth(at)?;
            Some(Step {
                value,
                site: module.origins.site(global.origin),
                name: format!("the groupshared `{}`", global.name),
            })
        });
        if self.options.profile != Profile::Browser {
            return;
        }
        let mut refuse = |global: &Global, need, what: String| {
            let message = format!("`{}` passes the {what} that WGSL promises", global.name);
            let finding =
                Finding::new(Code::OverLimit, module.origins.site(global.origin), message);
            self.findings.push(Finding { need: Some(need), ..finding });
        };
        for space in [AddressSpace::Function, AddressSpace::Private] {
            if let Some((global, _)) =
                within(space).zip(sums(space, 1)).find(|it| it.1 > MAX_VARIABLE_BYTES)
            {
                refuse(
                    global,
                    "variable-bytes",
                    format!("{MAX_VARIABLE_BYTES} bytes of a thread's variables"),
                );
            }
        }
        for global in module
            .globals
            .iter()
            .filter(|it| it.initializer.iter().flatten().any(|&bits| bits != 0))
        {
            if let Type::Declared(id) = global.ty
                && let TypeDecl::Array { count: Some(count), .. } = module[id]
                && count > MAX_CONSTRUCTOR_ITEMS
            {
                refuse(
                    global,
                    "constructor-items",
                    format!("{MAX_CONSTRUCTOR_ITEMS} items of an array's constructor"),
                );
            }
        }
    }
}

/// What the cheapest format with all of a target's channels costs. `rgba8unorm` counts as 8 bytes.
fn least_bytes(target: &Varying) -> u32 {
    match (target.kind, target.components) {
        (NumberKind::Float, 3..) => 8,
        (_, components) => components.into(),
    }
}

fn align_of(module: &Module, ty: Type) -> u64 {
    let Type::Declared(id) = ty else { return size_of(module, ty).max(1) };
    match &module[id] {
        TypeDecl::Array { element, .. } => align_of(module, *element),
        TypeDecl::Struct { members, .. } => {
            members.iter().map(|member| align_of(module, member.ty)).max().unwrap_or(1)
        }
        _ => size_of(module, ty).max(1),
    }
}

fn size_of(module: &Module, ty: Type) -> u64 {
    match ty {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => {
            u64::from(scalar.bytes()) * ty.lanes().next_power_of_two() as u64
        }
        Type::Declared(id) => match &module[id] {
            TypeDecl::Array { element, count } => {
                size_of(module, *element) * u64::from(count.unwrap_or(0))
            }
            TypeDecl::Struct { members, .. } => {
                let end = members.iter().fold(0u64, |end, member| {
                    let size = match member.ty {
                        Type::Vector(scalar, lanes) => u64::from(scalar.bytes() * u32::from(lanes)),
                        other => size_of(module, other),
                    };
                    end.next_multiple_of(align_of(module, member.ty)) + size
                });
                end.next_multiple_of(align_of(module, ty))
            }
            TypeDecl::Atomic(scalar) => scalar.bytes().into(),
            _ => 0,
        },
        _ => 0,
    }
}
