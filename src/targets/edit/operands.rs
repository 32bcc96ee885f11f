//! The expressions that an expression or a statement names.
//!
//! Cooperative matrices and ray-tracing pipelines are left out: no translation has them.

use naga::{
    AtomicFunction, Expression as E, GatherMode as G, ImageQuery, RayQueryFunction, SampleLevel,
    Statement as S,
};

use super::Value;

/// Calls `$visit` on each value of each list. An `Option` is a list.
macro_rules! each {
    ($visit:ident: $($values:expr),+) => {{ $($values.into_iter().for_each(&mut $visit);)+ }};
}

pub fn for_each_operand(expression: &mut E, mut visit: impl FnMut(&mut Value)) {
    match expression {
        E::Compose { components, .. } => each!(visit: components),
        E::AccessIndex { base: operand, .. }
        | E::Splat { value: operand, .. }
        | E::Swizzle { vector: operand, .. }
        | E::Load { pointer: operand }
        | E::Unary { expr: operand, .. }
        | E::Derivative { expr: operand, .. }
        | E::Relational { argument: operand, .. }
        | E::As { expr: operand, .. }
        | E::ArrayLength(operand)
        | E::RayQueryVertexPositions { query: operand, .. }
        | E::RayQueryGetIntersection { query: operand, .. } => visit(operand),
        E::Access { base: left, index: right } | E::Binary { left, right, .. } => {
            each!(visit: [left, right]);
        }
        E::Select { condition, accept, reject } => each!(visit: [condition, accept, reject]),
        E::Math { arg, arg1, arg2, arg3, .. } => each!(visit: [arg], arg1, arg2, arg3),
        E::ImageSample {
            image,
            sampler,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            ..
        } => {
            each!(visit: [image, sampler, coordinate], array_index, offset, depth_ref);
            match level {
                SampleLevel::Auto | SampleLevel::Zero => {}
                SampleLevel::Exact(level) | SampleLevel::Bias(level) => visit(level),
                SampleLevel::Gradient { x, y } => each!(visit: [x, y]),
            }
        }
        E::ImageLoad { image, coordinate, array_index, sample, level } => {
            each!(visit: [image, coordinate], array_index, sample, level);
        }
        E::ImageQuery { image, query: ImageQuery::Size { level } } => each!(visit: [image], level),
        E::ImageQuery { image, .. } => visit(image),
        _ => {}
    }
}

/// Its results too, but nothing in the blocks that it holds, nor the range of an `Emit`.
pub fn for_each_statement_operand(statement: &mut S, mut visit: impl FnMut(&mut Value)) {
    match statement {
        S::If { condition: operand, .. } | S::Switch { selector: operand, .. } => visit(operand),
        S::Loop { break_if: operand, .. } | S::Return { value: operand } => each!(visit: operand),
        S::Store { pointer: first, value: second }
        | S::WorkGroupUniformLoad { pointer: first, result: second }
        | S::SubgroupCollectiveOperation { argument: first, result: second, .. } => {
            each!(visit: [first, second]);
        }
        S::ImageStore { image, coordinate, array_index, value }
        | S::ImageAtomic { image, coordinate, array_index, value, .. } => {
            each!(visit: [image, coordinate, value], array_index);
        }
        S::Atomic { pointer, fun, value, result } => {
            each!(visit: [pointer, value], result);
            if let AtomicFunction::Exchange { compare } = fun {
                each!(visit: compare);
            }
        }
        S::Call { arguments, result, .. } => each!(visit: arguments, result),
        S::RayQuery { query, fun } => {
            visit(query);
            match fun {
                RayQueryFunction::Initialize { acceleration_structure, descriptor } => {
                    each!(visit: [acceleration_structure, descriptor]);
                }
                RayQueryFunction::Proceed { result: operand }
                | RayQueryFunction::GenerateIntersection { hit_t: operand } => visit(operand),
                RayQueryFunction::ConfirmIntersection | RayQueryFunction::Terminate => {}
            }
        }
        S::SubgroupBallot { result, predicate } => each!(visit: [result], predicate),
        S::SubgroupGather { mode, argument, result } => {
            each!(visit: [argument, result]);
            match mode {
                G::BroadcastFirst | G::QuadSwap(_) => {}
                G::Broadcast(lane)
                | G::Shuffle(lane)
                | G::ShuffleDown(lane)
                | G::ShuffleUp(lane)
                | G::ShuffleXor(lane)
                | G::QuadBroadcast(lane) => visit(lane),
            }
        }
        _ => {}
    }
}
