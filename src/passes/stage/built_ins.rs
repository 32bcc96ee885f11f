//! WGSL's built-in inputs. Each is its own parameter, so that a uniform one stays provably uniform.

use crate::ir::{BlockId, Builder, CalleeBody, FunctionId, Module, Op, Scalar, Type, Value};
use crate::passes::Context;
use crate::profile::Feature;

const VEC3U: Type = Type::Vector(Scalar::U32, 3);
const VEC3F: Type = Type::Vector(Scalar::F32, 3);
pub const VEC4F: Type = Type::Vector(Scalar::F32, 4);

macro_rules! built_ins {
    ($($variant:ident $spelling:literal $name:literal $ty:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BuiltIn { $($variant,)* }

        impl BuiltIn {
            fn describe(self) -> (&'static str, &'static str, Type) {
                match self { $(Self::$variant => (concat!("@builtin(", $spelling, ")"), $name, $ty),)* }
            }
        }
    };
}

// variant, WGSL's name, the parameter's name, type
built_ins! {
    VertexIndex "vertex_index" "vertex_id" Type::U32;
    InstanceIndex "instance_index" "instance_id" Type::U32;
    ViewIndex "view_index" "view_id" Type::U32;
    Position "position" "position" VEC4F;
    FrontFacing "front_facing" "is_front_face" Type::BOOL;
    PrimitiveIndex "primitive_index" "primitive_id" Type::U32;
    SampleIndex "sample_index" "sample_index" Type::U32;
    SampleMask "sample_mask" "coverage" Type::U32;
    Barycentric "barycentric" "barycentrics" VEC3F;
    LinearBarycentric "barycentric_no_perspective" "barycentrics" VEC3F;
    GlobalId "global_invocation_id" "thread_id" VEC3U;
    LocalId "local_invocation_id" "group_thread_id" VEC3U;
    LocalIndex "local_invocation_index" "group_index" Type::U32;
    WorkgroupId "workgroup_id" "group_id" VEC3U;
    LaneIndex "subgroup_invocation_id" "lane_index" Type::U32;
    LaneCount "subgroup_size" "lane_count" Type::U32;
    WaveIndex "subgroup_id" "wave_index" Type::U32;
    WaveCount "num_subgroups" "wave_count" Type::U32;
}

impl BuiltIn {
    /// The entry point's parameter, which is added on first use.
    pub fn read(self, b: &mut Builder<'_>, cx: &mut Context<'_>) -> Value {
        match self {
            Self::ViewIndex => _ = cx.require(Feature::Multiview, b.site(), "SV_ViewID"),
            Self::PrimitiveIndex => {
                cx.require(Feature::PrimitiveIndex, b.site(), "SV_PrimitiveID");
                b.module.add_directive("enable primitive_index;");
            }
            Self::Barycentric | Self::LinearBarycentric => {
                cx.require(Feature::Barycentrics, b.site(), "SV_Barycentrics");
            }
            Self::SampleIndex => cx.interface.uses_samples = true,
            _ => {}
        }
        let (attribute, name, ty) = self.describe();
        self.find(b).unwrap_or_else(|| add_parameter(b, attribute.to_owned(), name.to_owned(), ty))
    }

    /// The parameter, if something has read it.
    pub fn find(self, b: &Builder<'_>) -> Option<Value> {
        let (attribute, ..) = self.describe();
        let attributes = &b.function.param_attributes;
        let mut params = b.function[BlockId::ENTRY].params.iter().copied();
        params.find(|param| attributes.get(param).is_some_and(|known| known == attribute))
    }
}

pub fn add_parameter(b: &mut Builder<'_>, attributes: String, name: String, ty: Type) -> Value {
    let param = b.function.add_param(BlockId::ENTRY, ty, b.origin);
    b.function.param_attributes.insert(param, attributes);
    b.function.names.insert(param, name);
    param
}

/// An unsigned parameter of a function that is no entry point.
pub fn add_plain_parameter(b: &mut Builder<'_>, name: &str) -> Value {
    let param = b.function.add_param(BlockId::ENTRY, Type::U32, b.origin);
    b.function.names.insert(param, name.to_owned());
    param
}

/// Only an entry point has built-ins, so it passes on those that the functions it calls have read.
pub fn forward_built_ins(module: &mut Module, _: &mut Context<'_>) {
    for id in (1..module.functions.len() as u32).map(FunctionId) {
        let function = &mut module.functions[id.index()];
        let mut attributes = std::mem::take(&mut function.param_attributes);
        let read = function[BlockId::ENTRY].params.iter().filter_map(|param| {
            Some((
                attributes.remove(param)?,
                function.names.get(param)?.clone(),
                function[*param].ty,
            ))
        });
        for (attribute, name, ty) in read.collect::<Vec<_>>() {
            module.with_function(Module::ENTRY, |module, entry| {
                let known = entry.param_attributes.iter().find(|(_, it)| **it == attribute).map(|(&it, _)| it);
                let param = known.unwrap_or_else(|| add_parameter(&mut Builder::new(module, entry, BlockId::ENTRY), attribute, name, ty));
                for inst in &mut entry.values {
                    if let Op::Call(callee) = inst.op
                        && matches!(module[callee].body, CalleeBody::Function(called) if called == id)
                    {
                        inst.args.push(param);
                    }
                }
            });
        }
    }
}
