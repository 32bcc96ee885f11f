//! naga's `RayIntersection`, and which of its members each op reads.

use crate::dxil::DxOp;
use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hit {
    Candidate,
    Committed,
}

/// The members, in their order, and then what is derived from them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Kind,
    T,
    InstanceId,
    InstanceIndex,
    HitGroupOffset,
    GeometryIndex,
    PrimitiveIndex,
    Barycentrics,
    FrontFace,
    ObjectToWorld,
    WorldToObject,
    ObjectOrigin,
    ObjectDirection,
}

/// The values of [`Field::Kind`]. The first three are also Direct3D's committed statuses.
#[derive(Clone, Copy)]
pub enum Kind {
    Nothing = 0,
    Procedural = 2,
    Box = 3,
}

impl Field {
    pub fn of(self, b: &mut Builder<'_>, hit: Value) -> Value {
        b.member(hit, self as u32)
    }
}

pub fn intersection_type(module: &mut Module) -> Type {
    let transform = Type::Matrix { columns: 4, rows: 3 };
    let members = [
        ("kind", Type::U32),
        ("t", Type::F32),
        ("instance_custom_data", Type::U32),
        ("instance_index", Type::U32),
        ("sbt_record_offset", Type::U32),
        ("geometry_index", Type::U32),
        ("primitive_index", Type::U32),
        ("barycentrics", Type::Vector(Scalar::F32, 2)),
        ("front_face", Type::BOOL),
        ("object_to_world", transform),
        ("world_to_object", transform),
    ];
    predeclared(module, "RayIntersection", &members)
}

pub fn ray_type(module: &mut Module) -> Type {
    let vector = Type::Vector(Scalar::F32, 3);
    let members = [
        ("flags", Type::U32),
        ("cull_mask", Type::U32),
        ("tmin", Type::F32),
        ("tmax", Type::F32),
        ("origin", vector),
        ("dir", vector),
    ];
    predeclared(module, "RayDesc", &members)
}

fn predeclared(module: &mut Module, name: &str, members: &[(&str, Type)]) -> Type {
    let members = members.iter().map(|&(name, ty)| Member::new(name, ty)).collect();
    module.declare(TypeDecl::Struct { name: name.into(), members, is_predeclared: true })
}

pub fn field_of(op: DxOp) -> Option<(Hit, Field)> {
    use DxOp::*;
    use Hit::{Candidate, Committed};
    Some(match op {
        RayQuery_CandidateType => (Candidate, Field::Kind),
        RayQuery_CommittedStatus => (Committed, Field::Kind),
        RayQuery_CandidateTriangleRayT => (Candidate, Field::T),
        RayQuery_CommittedRayT => (Committed, Field::T),
        RayQuery_CandidateInstanceID => (Candidate, Field::InstanceId),
        RayQuery_CommittedInstanceID => (Committed, Field::InstanceId),
        RayQuery_CandidateInstanceIndex => (Candidate, Field::InstanceIndex),
        RayQuery_CommittedInstanceIndex => (Committed, Field::InstanceIndex),
        RayQuery_CandidateInstanceContributionToHitGroupIndex => (Candidate, Field::HitGroupOffset),
        RayQuery_CommittedInstanceContributionToHitGroupIndex => (Committed, Field::HitGroupOffset),
        RayQuery_CandidateGeometryIndex => (Candidate, Field::GeometryIndex),
        RayQuery_CommittedGeometryIndex => (Committed, Field::GeometryIndex),
        RayQuery_CandidatePrimitiveIndex => (Candidate, Field::PrimitiveIndex),
        RayQuery_CommittedPrimitiveIndex => (Committed, Field::PrimitiveIndex),
        RayQuery_CandidateTriangleBarycentrics => (Candidate, Field::Barycentrics),
        RayQuery_CommittedTriangleBarycentrics => (Committed, Field::Barycentrics),
        RayQuery_CandidateTriangleFrontFace => (Candidate, Field::FrontFace),
        RayQuery_CommittedTriangleFrontFace => (Committed, Field::FrontFace),
        RayQuery_CandidateObjectToWorld3x4 => (Candidate, Field::ObjectToWorld),
        RayQuery_CommittedObjectToWorld3x4 => (Committed, Field::ObjectToWorld),
        RayQuery_CandidateWorldToObject3x4 => (Candidate, Field::WorldToObject),
        RayQuery_CommittedWorldToObject3x4 => (Committed, Field::WorldToObject),
        RayQuery_CandidateObjectRayOrigin => (Candidate, Field::ObjectOrigin),
        RayQuery_CommittedObjectRayOrigin => (Committed, Field::ObjectOrigin),
        RayQuery_CandidateObjectRayDirection => (Candidate, Field::ObjectDirection),
        RayQuery_CommittedObjectRayDirection => (Committed, Field::ObjectDirection),
        _ => return None,
    })
}
