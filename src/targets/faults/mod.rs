//! What wgpu would get wrong. It hands our WGSL to naga's text back ends without the mends that the
//! targets have, so a run that would hit one of their faults must not count as a success.
//!
//! Only faults that can give a wrong value are here. The others fail the pipeline by themselves.

#[cfg(test)]
mod tests;

use naga::{
    BinaryOperator, Binding, Block, BuiltIn, Expression as E, Literal, Module, RayFlag,
    RayQueryFunction, ScalarKind, Span, Statement, SwizzleComponent, TypeInner,
};
use rustc_hash::FxHashSet;

use super::edit::{self, Typed, Value, blocks};
use super::hlsl::atomics::wide_atomic_at;
use super::hlsl::loop_exits::WaveUsers;
use super::hlsl::reads_wave_index;
use super::mend::hazards::Hazard;
use super::mend::{padding, whole_stores};
use super::{Refusal, glsl, msl, support};

/// The back ends of wgpu that go through text. Vulkan has no known fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Direct3D12,
    Metal,
    OpenGl,
}

/// What the back end does, and where a function would be hit by that.
type Fault = (&'static str, fn(Typed<'_>) -> Option<Span>);

const OF_DIRECT3D: &[Fault] = &[
    ("cuts 64-bit literals to 32 bits", wide_literal),
    ("converts the value for a `bitcast` of 16 or 64 bits", odd_bitcast),
    ("loads and stores half of a 64-bit atomic", wide_atomic_access),
    ("transposes an array of matrices when it copies one", copied_matrices),
    ("misplaces a constant after a gap that is no whole number of words", half_word_gap),
    ("finds nothing with a ray query's second ray", reused_query),
    ("moves a wave operation before `break` out of its loop", wave_before_exit),
    ("guesses a wave's index from the thread's", |it| {
        reads_wave_index(it.function).then_some(Span::UNDEFINED)
    }),
    ("does not invert the w of a pixel's position", position_w),
    ("reads the lowest `snorm` code as less than -1", |it| hazard(it, &[Hazard::LowestSnorm])),
];

const OF_METAL: &[Fault] = &[
    ("computes with 16-bit integers in 32 bits", |it| hazard(it, msl::HAZARDS)),
    ("overwrites the gaps in a struct that it stores", |it| {
        whole_stores::find(it).next().map(|(pointer, _)| span_of(it, pointer))
    }),
    ("ignores the ray flags that cull faces or kinds of geometry", culling_ray),
    ("gives each instance a hit-group offset of 0", msl::hit_group_offset),
];

const OF_OPENGL: &[Fault] = &[
    ("leaves `%` of negative integers undefined", |it| hazard(it, &[Hazard::SignedRemainder])),
    ("does not saturate a float that becomes an integer", |it| {
        hazard(it, &[Hazard::FloatToInteger])
    }),
    ("closes the gaps between the members of a buffer", unimplied_gap),
    ("takes a flat input from the last vertex, not the first", |it| {
        it.module.entry_points.iter().find_map(glsl::flat_input).map(|_| Span::UNDEFINED)
    }),
];

/// The first known fault of `backend` that a valid module would hit.
pub fn known_fault(module: &Module, backend: Backend) -> Option<Refusal> {
    let info = support::types(module).ok()?;
    let (name, faults) = match backend {
        Backend::Direct3D12 => ("Direct3D 12", OF_DIRECT3D),
        Backend::Metal => ("Metal", OF_METAL),
        Backend::OpenGl => ("OpenGL", OF_OPENGL),
    };
    faults.iter().find_map(|(effect, find)| {
        let span = Typed::all(module, &info).find_map(find)?.to_range();
        Some(Refusal { reason: format!("on {name}, wgpu {effect}"), span })
    })
}

fn span_of(function: Typed<'_>, value: Value) -> Span {
    function.function.expressions.get_span(value)
}

fn first_value(function: Typed<'_>, is_hit: impl Fn(Value, &E) -> bool) -> Option<Span> {
    let (value, _) = function.values().find(|&(value, expression)| is_hit(value, expression))?;
    Some(span_of(function, value))
}

fn first_statement(body: &Block, is_hit: impl Fn(&Statement) -> bool) -> Option<Span> {
    blocks::statements(body).find(|(statement, _)| is_hit(statement)).map(|(_, span)| span)
}

fn hazard(function: Typed<'_>, hazards: &[Hazard]) -> Option<Span> {
    first_value(function, |value, _| hazards.iter().any(|hazard| hazard.is_in(function, value)))
}

/// A small one is harmless unless it decides the type of an operation or of a store. naga's own
/// helpers for division and conversion hold large ones.
fn wide_literal(function: Typed<'_>) -> Option<Span> {
    let expressions = &function.function.expressions;
    let is_wide = |value| {
        function.number(value).is_some_and(|(_, it)| it.width == 8 && it.kind != ScalarKind::Float)
    };
    let is_literal = |value| {
        let lane = if let E::Splat { value, .. } = expressions[value] { value } else { value };
        is_wide(value) && matches!(expressions[lane], E::Literal(_))
    };
    let is_large = |expression: &E| match *expression {
        E::Literal(Literal::U64(number)) => u32::try_from(number).is_err(),
        E::Literal(Literal::I64(number)) => i32::try_from(number).is_err(),
        _ => false,
    };
    let in_expression = first_value(function, |_, expression| match *expression {
        E::Binary { op: BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight, left, .. } => {
            is_literal(left)
        }
        E::Select { accept, reject, .. } => is_literal(accept) && is_literal(reject),
        _ => is_large(expression),
    });
    let in_constant = function.module.global_expressions.iter().any(|(_, it)| is_large(it));
    in_expression.or(in_constant.then_some(Span::UNDEFINED)).or_else(|| {
        first_statement(&function.function.body, |statement| match *statement {
            Statement::Store { pointer, value } => {
                is_literal(value)
                    && function.ty(pointer).pointer_space().is_some_and(edit::is_storage)
            }
            _ => false,
        })
    })
}

fn odd_bitcast(function: Typed<'_>) -> Option<Span> {
    first_value(function, |_, expression| {
        let &E::As { expr, kind, convert: None } = expression else { return false };
        function.ty(expr).scalar().is_some_and(|from| match from.width {
            2 => (from.kind == ScalarKind::Float) != (kind == ScalarKind::Float),
            width => width == 8,
        })
    })
}

fn wide_atomic_access(function: Typed<'_>) -> Option<Span> {
    let is_wide = |pointer| wide_atomic_at(function, pointer).is_some();
    let load =
        first_value(function, |_, it| matches!(*it, E::Load { pointer } if is_wide(pointer)));
    let is_store =
        |it: &Statement| matches!(*it, Statement::Store { pointer, .. } if is_wide(pointer));
    load.or_else(|| first_statement(&function.function.body, is_store))
}

fn copied_matrices(function: Typed<'_>) -> Option<Span> {
    let types = &function.module.types;
    let is_matrices = |ty| matches!(types[ty].inner, TypeInner::Array { base, .. } if matches!(types[base].inner, TypeInner::Matrix { .. }));
    first_value(function, |value, expression| {
        matches!(expression, E::Load { .. } | E::Compose { .. })
            && function.info[value]
                .ty
                .handle()
                .is_some_and(|ty| edit::parts_of(function.module, ty).into_iter().any(is_matrices))
    })
}

fn half_word_gap(function: Typed<'_>) -> Option<Span> {
    let module = function.module;
    let is_hit = |&ty: &_| {
        let mut before_members = padding::gaps(module, ty, true).into_iter().rev().skip(1);
        before_members.any(|gap| !gap.is_empty() && (gap.start % 4 != 0 || gap.end % 4 != 0))
    };
    edit::types_in(module, edit::is_uniform)
        .into_iter()
        .find(is_hit)
        .map(|ty| module.types.get_span(ty))
}

/// A gap that GLSL's own alignment does not make.
fn unimplied_gap(function: Typed<'_>) -> Option<Span> {
    let (module, mut layouter) = (function.module, naga::proc::Layouter::default());
    layouter.update(module.to_ctx()).ok()?;
    let is_hit = |&(ty, is_uniform): &(_, bool)| {
        let TypeInner::Struct { members, .. } = &module.types[ty].inner else { return false };
        let next_types = members.iter().map(|member| member.ty).chain([ty]);
        padding::gaps(module, ty, is_uniform).into_iter().zip(next_types).any(|(gap, next)| {
            let starts_row = is_uniform
                && matches!(
                    module.types[next].inner,
                    TypeInner::Struct { .. } | TypeInner::Array { .. }
                );
            let aligned = layouter[next].alignment.round_up(gap.start);
            gap.end
                > if starts_row { aligned.next_multiple_of(padding::ROW_BYTES) } else { aligned }
        })
    };
    let uniforms = edit::types_in(module, edit::is_uniform).into_iter().map(|ty| (ty, true));
    let storage = edit::types_in(module, edit::is_storage).into_iter().map(|ty| (ty, false));
    uniforms.chain(storage).find(is_hit).map(|(ty, _)| module.types.get_span(ty))
}

fn started_query(statement: &Statement) -> Option<(Value, Value)> {
    match *statement {
        Statement::RayQuery { query, fun: RayQueryFunction::Initialize { descriptor, .. } } => {
            Some((query, descriptor))
        }
        _ => None,
    }
}

fn reused_query(function: Typed<'_>) -> Option<Span> {
    let (body, mut started) = (&function.function.body, FxHashSet::default());
    let again = blocks::statements(body)
        .find(|(it, _)| started_query(it).is_some_and(|(query, _)| !started.insert(query)));
    let in_loop = || {
        blocks::loop_bodies(body)
            .find_map(|body| first_statement(body, |it| started_query(it).is_some()))
    };
    again.map(|(_, span)| span).or_else(in_loop)
}

fn culling_ray(function: Typed<'_>) -> Option<Span> {
    let culling = RayFlag::CULL_BACK_FACING
        | RayFlag::CULL_FRONT_FACING
        | RayFlag::SKIP_TRIANGLES
        | RayFlag::SKIP_AABBS;
    let expressions = &function.function.expressions;
    let never_culls = |descriptor| {
        let E::Compose { components, .. } = &expressions[descriptor] else { return false };
        let flags = components.first().map(|&flags| &expressions[flags]);
        matches!(flags, Some(E::Literal(Literal::U32(flags))) if flags & culling.bits() == 0)
    };
    first_statement(&function.function.body, |it| {
        started_query(it).is_some_and(|(_, ray)| !never_culls(ray))
    })
}

fn wave_before_exit(function: Typed<'_>) -> Option<Span> {
    let users = WaveUsers::new(function.module);
    let leaves =
        |block: &&Block| matches!(block.last(), Some(Statement::Break | Statement::Return { .. }));
    let mut exits =
        blocks::loop_bodies(&function.function.body).flat_map(blocks::all).filter(leaves);
    exits.find_map(|block| first_statement(block, |statement| users.includes(statement)))
}

/// Any use but one that picks other lanes.
fn position_w(function: Typed<'_>) -> Option<Span> {
    let is_position = |value| match function.function.expressions[value] {
        E::FunctionArgument(index) => {
            let binding = &function.function.arguments[index as usize].binding;
            matches!(binding, Some(Binding::BuiltIn(BuiltIn::Position { .. })))
        }
        _ => false,
    };
    let (position, _) = function.values().find(|&(value, _)| is_position(value))?;
    let harmless = function.values().filter(|(_, expression)| match **expression {
        E::AccessIndex { base, index } => base == position && index != 3,
        E::Swizzle { vector, size, pattern } => {
            vector == position && !pattern[..size as usize].contains(&SwizzleComponent::W)
        }
        _ => false,
    });
    let harmless: usize = harmless.filter(|&(value, _)| function.info[value].ref_count > 0).count();
    (function.info[position].ref_count > harmless).then(|| span_of(function, position))
}
