//! WGSL's built-in inputs. Each is its own parameter, so that a uniform one stays provably uniform.

use crate::ir::*;
use crate::profile::Feature;
use crate::wgsl::Context;

const VEC3U: Type = Type::Vector(Scalar::U32, 3);
const VEC3F: Type = Type::Vector(Scalar::F32, 3);
pub const VEC4F: Type = Type::Vector(Scalar::F32, 4);

impl BuiltInValue {
    /// The name and the type of its parameter.
    fn parameter(self) -> (&'static str, Type) {
        match self {
            Self::VertexIndex => ("vertex_id", Type::U32),
            Self::InstanceIndex => ("instance_id", Type::U32),
            Self::ViewIndex => ("view_id", Type::U32),
            Self::Position => ("position", VEC4F),
            Self::FrontFacing => ("is_front_face", Type::BOOL),
            Self::PrimitiveIndex => ("primitive_id", Type::U32),
            Self::SampleMask => ("coverage", Type::U32),
            Self::Barycentric | Self::LinearBarycentric => ("barycentrics", VEC3F),
            Self::GlobalId => ("thread_id", VEC3U),
            Self::LocalId => ("group_thread_id", VEC3U),
            Self::LocalIndex => ("group_index", Type::U32),
            Self::WorkgroupId => ("group_id", VEC3U),
            Self::LaneIndex => ("lane_index", Type::U32),
            Self::LaneCount => ("lane_count", Type::U32),
            Self::WaveIndex => ("wave_index", Type::U32),
            Self::WaveCount => ("wave_count", Type::U32),
            other => (other.name(), Type::U32),
        }
    }

    /// The entry point's parameter, which is added on first use.
    pub fn read(self, b: &mut Builder<'_>, cx: &mut Context<'_>) -> Value {
        match self {
            Self::ViewIndex => _ = cx.require(Feature::Multiview, b.site(), "SV_ViewID"),
            Self::PrimitiveIndex => {
                cx.require(Feature::PrimitiveIndex, b.site(), "SV_PrimitiveID");
                b.module.enable(Extension::PrimitiveIndex);
            }
            Self::Barycentric | Self::LinearBarycentric => {
                cx.require(Feature::Barycentrics, b.site(), "SV_Barycentrics");
            }
            Self::SampleIndex => cx.interface.uses_samples = true,
            _ => {}
        }
        let (name, ty) = self.parameter();
        self.find(b).unwrap_or_else(|| add_parameter(b, Port::BuiltIn(self), name.to_owned(), ty))
    }

    /// The parameter, if something has read it.
    pub fn find(self, b: &Builder<'_>) -> Option<Value> {
        let mut params = b.function[BlockId::ENTRY].params.iter().copied();
        params.find(|param| b.function.ports.get(param) == Some(&Port::BuiltIn(self)))
    }
}

pub fn add_parameter(b: &mut Builder<'_>, port: Port, name: String, ty: Type) -> Value {
    let param = b.function.add_param(BlockId::ENTRY, ty, b.origin);
    b.function.ports.insert(param, port);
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
pub fn forward_built_ins(module: &mut Module) {
    for id in (1..module.functions.len() as u32).map(FunctionId) {
        let function = &mut module.functions[id.index()];
        let mut ports = std::mem::take(&mut function.ports);
        let read = function[BlockId::ENTRY].params.iter().filter_map(|param| {
            Some((ports.remove(param)?, function.names.get(param)?.clone(), function[*param].ty))
        });
        for (port, name, ty) in read.collect::<Vec<_>>() {
            module.with_function(Module::ENTRY, |module, entry| {
                let known = entry.ports.iter().find(|(_, it)| **it == port).map(|(&it, _)| it);
                let param = known.unwrap_or_else(|| add_parameter(&mut Builder::new(module, entry, BlockId::ENTRY), port, name, ty));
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
