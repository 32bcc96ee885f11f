//! Names and layouts of resources: optional, and needed only to make output readable.

mod packing;

use std::ops::Index;

use rustc_hash::FxHashMap;

use self::packing::Packer;
pub use self::packing::source_name;
use super::read::read_resources;
use super::{
    ComponentType, ElementType, Layout, MetadataError, Program, Resource, ResourceId, ResourceKind,
    demangle,
};
use crate::bitcode::{self, Module, Type, TypeId};
use crate::container::{self, Container, FourCc, Part};

/// What is known of a resource beyond its binding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ResourceReflection {
    /// As in the source, so not always an identifier: `$Globals`, `material.albedo`.
    pub name: Option<String>,
    /// The contents of a constant buffer or tbuffer, or one element of a structured buffer.
    /// Members that take no bytes are left out.
    pub layout: Option<Layout>,
    /// The element of a texture or typed buffer as declared, so `double` and not `uint2`.
    pub element: Option<ElementType>,
}

/// A member of a structure.
#[derive(Clone, Debug)]
pub struct MemberName {
    pub name: String,
    pub is_signed: bool,
}

/// Index it by the [`ResourceId`]s of the program that it was read for.
#[derive(Clone, Debug, Default)]
pub struct Reflection {
    resources: Vec<ResourceReflection>,
    /// By the name of their structure; only of shaders that have payloads.
    members: FxHashMap<String, Vec<MemberName>>,
    /// Why each part that should have helped could not be read.
    pub damage: Vec<String>,
}

impl Reflection {
    /// Asks the STAT part, then the ILDB part, then the code's own `module`, each only for what
    /// is still missing. A library's module always has the names.
    pub fn read(container: &Container, module: &Module, program: &Program) -> Self {
        let resources = vec![ResourceReflection::default(); program.resources.len()];
        let mut reflection = Self { resources, ..Self::default() };
        let parts =
            [FourCc::STAT, FourCc::ILDB].into_iter().filter_map(|name| container.part(name));
        for part in parts.filter(|part| holds_a_module(part)) {
            if !reflection.is_complete(program)
                && let Err(cause) = reflection.fill_from_part(part, program)
            {
                reflection.damage.push(format!("the {} part is unreadable: {cause}", part.fourcc));
            }
        }
        if !reflection.is_complete(program)
            && let Err(cause) = reflection.fill(module, program)
        {
            reflection.damage.push(cause.to_string());
        }
        if program
            .entry_points
            .iter()
            .any(|it| it.stage.is_ray_tracing() || it.payload_size > Some(0))
        {
            reflection.read_members(container, module);
        }
        reflection
    }

    /// Payloads and attributes are no resources. A damaged part only leaves their members unnamed.
    fn read_members(&mut self, container: &Container, module: &Module) {
        let parts = [FourCc::ILDB, FourCc::STAT].into_iter().filter_map(|it| container.part(it));
        let modules = parts.filter(|it| holds_a_module(it)).filter_map(|part| {
            bitcode::read_declarations(&container::Program::parse(part).ok()?).ok()
        });
        self.members = Packer::new(module, false).member_names().collect();
        modules.for_each(|it| self.members.extend(Packer::new(&it, false).member_names()));
    }

    /// Empty where the shader has lost their names.
    pub fn members_of(&self, structure: &str) -> &[MemberName] {
        self.members.get(structure).map_or(&[], Vec::as_slice)
    }

    pub fn resources_mut(&mut self) -> &mut [ResourceReflection] {
        &mut self.resources
    }

    pub fn is_complete(&self, program: &Program) -> bool {
        program.resources.iter().all(|(id, resource)| {
            let known = &self[id];
            known.name.is_some() && (known.layout.is_some() || !has_layout(resource.shape.kind))
        })
    }

    fn fill_from_part(
        &mut self,
        part: &Part,
        program: &Program,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let module = bitcode::read_declarations(&container::Program::parse(part)?)?;
        Ok(self.fill(&module, program)?)
    }

    fn fill(&mut self, module: &Module, program: &Program) -> Result<(), MetadataError> {
        let mut packer = Packer::new(module, program.flags.native_low_precision());
        let declarations = read_resources(module)?;
        let mut by_place = None;
        for ((id, resource), known) in program.resources.iter().zip(&mut self.resources) {
            // The two lists are nearly always alike.
            let twin =
                declarations.get(id.index()).filter(|it| place(&it.resource) == place(resource));
            let twin = twin.or_else(|| {
                let all = || declarations.iter().map(|it| (place(&it.resource), it)).collect();
                let by_place: &FxHashMap<_, _> = by_place.get_or_insert_with(all);
                by_place.get(&place(resource)).copied()
            });
            let Some(declared) = twin else { continue };
            let name = demangle(&declared.resource.name);
            if let Some(ty) = declared.ty {
                if known.layout.is_none() {
                    known.layout = layout(&mut packer, ty, &name, resource);
                }
                known.element = known.element.or_else(|| element(module, ty, &declared.resource));
            }
            if known.name.is_none() && !name.is_empty() {
                known.name = Some(name);
            }
        }
        Ok(())
    }
}

/// The LLVM type of each resource, which even a stripped shader has.
pub fn declared_types(module: &Module) -> Vec<Option<TypeId>> {
    read_resources(module).unwrap_or_default().iter().map(|it| it.ty).collect()
}

impl Index<ResourceId> for Reflection {
    type Output = ResourceReflection;

    fn index(&self, id: ResourceId) -> &ResourceReflection {
        &self.resources[id.index()]
    }
}

/// Converted DXBC keeps its old STAT part, which is a table of instruction counts.
fn holds_a_module(part: &Part) -> bool {
    part.fourcc != FourCc::STAT || part.bytes.get(8..12) == Some(b"DXIL")
}

/// What two modules must agree on to be speaking of the same resource.
fn place(resource: &Resource) -> impl Eq + std::hash::Hash + use<> {
    (resource.class(), resource.range_id, resource.register(), resource.shape.kind)
}

fn has_layout(kind: ResourceKind) -> bool {
    matches!(kind, ResourceKind::CBuffer | ResourceKind::TBuffer | ResourceKind::StructuredBuffer)
}

fn layout(packer: &mut Packer, ty: TypeId, name: &str, resource: &Resource) -> Option<Layout> {
    if let Some(stride) = resource.shape.stride {
        // The code uses the stride, so a layout that disagrees with it would mislead.
        return packer.structured_element(ty).filter(|element| element.size() == stride);
    }
    if !has_layout(resource.shape.kind) {
        return None;
    }
    let mut contents = packer.constant_buffer(ty)?;
    // `ConstantBuffer<T> x` is stored as `cbuffer x { T x; }`.
    if let Layout::Struct { members, .. } = &mut contents
        && let [only] = members.as_slice()
        && (only.name.as_str(), only.offset) == (name, 0)
        && matches!(only.layout, Layout::Struct { .. })
    {
        return members.pop().map(|only| only.layout);
    }
    Some(contents)
}

/// Metadata calls booleans and 64-bit types `uint`; the resource's class still tells them apart.
fn element(module: &Module, class: TypeId, resource: &Resource) -> Option<ElementType> {
    let stored = resource.shape.element?;
    let (Some(name), Some(field)) = (module[class].struct_name(), module[class].member(0)) else {
        return Some(stored);
    };
    let component = match module.scalar_type(field) {
        Type::Double => ComponentType::F64,
        Type::Int(64) if name.contains("unsigned") => ComponentType::U64,
        Type::Int(64) => ComponentType::I64,
        Type::Int(_) if name.contains("<bool") => ComponentType::Bool,
        _ => return Some(stored),
    };
    let count = module[field].member_count().map_or(Some(1), |count| u32::try_from(count).ok());
    Some(ElementType { component, count })
}
