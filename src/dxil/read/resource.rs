//! The four lists of `dx.resources`.

use smallvec::SmallVec;

use crate::bitcode::{ConstKind, GlobalId, InstKind, Module, Operand, Type, TypeId};
use crate::dxil::tuple::{Result, Tuple};
use crate::dxil::{
    ComponentType, ElementType, Resource, ResourceClass, ResourceKind, ResourceShape,
};

/// In one class.
const MAX_RESOURCES: usize = 1 << 16;
/// How many types are looked at to unwrap an array of resources, or to count an element's scalars.
const MAX_TYPE_STEPS: usize = 64;

// Tags of a view's extra properties.
const COMPONENT_TYPE: u32 = 0;
const STRIDE: u32 = 1;
const FEEDBACK_TYPE: u32 = 2;
const HAS_64_BIT_ATOMICS: u32 = 3;
// The tag of a constant buffer's.
const IS_TBUFFER: u32 = 0;

pub(in crate::dxil) struct DeclaredResource {
    pub resource: Resource,
    /// The type of one resource, such as `%class.StructuredBuffer<Light>`.
    pub ty: Option<TypeId>,
}

pub(in crate::dxil) fn read_resources(module: &Module) -> Result<Vec<DeclaredResource>> {
    let mut lists = Tuple::named(module, "dx.resources")?;
    if lists.is_empty() {
        lists = Tuple::named(module, "dx.entryPoints")?.tuple(3, "dx.resources")?;
    }
    let length = |at| module.node(lists.get(at)).map_or(0, |list| list.len().min(MAX_RESOURCES));
    let mut resources = Vec::with_capacity((0..4).map(length).sum());
    for (at, class) in (0..).map_while(ResourceClass::from_code).enumerate() {
        for record in lists.tuple(at, "a resource list")?.tuples("a resource", MAX_RESOURCES)? {
            resources.push(resource(record?, class)?);
        }
    }
    Ok(resources)
}

fn resource(record: Tuple, class: ResourceClass) -> Result<DeclaredResource> {
    let module = record.module;
    let symbol = record.value(1);
    let ty = symbol.and_then(|symbol| declared_type(module, symbol));
    let mut has_64_bit_atomics = false;
    let shape = match class {
        ResourceClass::Srv | ResourceClass::Uav => {
            let extra =
                record.tuple(if class == ResourceClass::Srv { 8 } else { 10 }, "a resource")?;
            has_64_bit_atomics = extra.tagged_int(HAS_64_BIT_ATOMICS) == Some(1);
            view(record, extra, class, ty)?
        }
        ResourceClass::Cbv => {
            let is_tbuffer = record.tuple(7, "a resource")?.tagged_int(IS_TBUFFER) == Some(1);
            let kind = if is_tbuffer { ResourceKind::TBuffer } else { ResourceKind::CBuffer };
            ResourceShape { size: Some(record.int(6, "size")?), ..ResourceShape::new(class, kind) }
        }
        ResourceClass::Sampler => ResourceShape {
            comparison: record.optional_int(6) == Some(1),
            ..ResourceShape::new(class, ResourceKind::Sampler)
        },
    };
    let lower_bound = record.int_or_none(4, "register")?;
    let space = record.int(3, "register space")?;
    let resource = Resource {
        range_id: record.int(0, "id")?,
        name: record.name(2).to_owned(),
        space: if lower_bound.is_none() && space == u32::MAX { 0 } else { space },
        lower_bound,
        count: record.int_or_none(5, "range size")?.filter(|count| *count != 0),
        shape,
        has_64_bit_atomics,
        global: symbol.and_then(|symbol| global(module, symbol)),
    };
    Ok(DeclaredResource { resource, ty })
}

fn view(
    record: Tuple,
    extra: Tuple,
    class: ResourceClass,
    ty: Option<TypeId>,
) -> Result<ResourceShape> {
    let is_view =
        |kind: &ResourceKind| !matches!(kind, ResourceKind::CBuffer | ResourceKind::Sampler);
    let kind = record.coded(6, "kind", |code| ResourceKind::from_code(code).filter(is_view))?;
    let mut shape = ResourceShape::new(class, kind);
    if class == ResourceClass::Uav {
        shape.globally_coherent = record.flag(7);
        shape.has_counter = record.flag(8);
        shape.rasterizer_ordered = record.flag(9);
        shape.records_regions = extra.tagged_int(FEEDBACK_TYPE) == Some(1);
    } else if kind.is_multisampled() {
        shape.sample_count = record.optional_int(7).filter(|count| *count != 0);
    }
    if kind == ResourceKind::StructuredBuffer {
        shape.stride = Some(extra.tagged_int(STRIDE).ok_or_else(|| record.invalid("stride"))?);
    } else if kind.is_typed() {
        let component = extra.tagged_int(COMPONENT_TYPE).and_then(ComponentType::from_code);
        let component = component.ok_or_else(|| record.invalid("component type"))?;
        let count = ty.and_then(|ty| component_count(record.module, ty, component));
        shape.element = Some(ElementType { component, count });
    }
    Ok(shape)
}

/// From Shader Model 6.6 a library's variable is a handle, cast here to its HLSL type.
fn global(module: &Module, symbol: Operand) -> Option<GlobalId> {
    let uncast = match module.constant(symbol).map(|constant| &constant.kind) {
        Some(ConstKind::Expr(expr)) => match **expr {
            InstKind::Cast { value, .. } => value,
            _ => return None,
        },
        _ => symbol,
    };
    match uncast {
        Operand::Global(id) => Some(id),
        _ => None,
    }
}

fn declared_type(module: &Module, symbol: Operand) -> Option<TypeId> {
    let ty = match symbol {
        Operand::Global(id) => module[id].value_type,
        Operand::Const(id) => module[module[id].ty].pointee().unwrap_or(module[id].ty),
        _ => return None,
    };
    let element = |ty: &TypeId| match module[*ty] {
        Type::Array { element, .. } => Some(element),
        _ => None,
    };
    std::iter::successors(Some(ty), element).take(MAX_TYPE_STEPS).last()
}

/// How many components of type `component` the first field of a resource's class holds.
fn component_count(module: &Module, class: TypeId, component: ComponentType) -> Option<u32> {
    let name = module[class].struct_name()?;
    // Converted DXBC has stand-in types, whose one field says nothing about the element.
    if !name.strip_prefix("hostlayout.").unwrap_or(name).starts_with("class.") {
        return None;
    }
    let (mut pending, mut count) = (SmallVec::<[_; 8]>::from_slice(&[module[class].member(0)?]), 0);
    for _ in 0..MAX_TYPE_STEPS {
        let Some(ty) = pending.pop() else { return (1..=4).contains(&count).then_some(count) };
        match module[ty].scalar_bits() {
            Some(bits) => count += (bits / component.bits()).max(1),
            None => {
                let members = module[ty].member_count().filter(|members| *members <= 4)?;
                pending.extend((0..members).filter_map(|at| module[ty].member(at)));
            }
        }
    }
    None
}
