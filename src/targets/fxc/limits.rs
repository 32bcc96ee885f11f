//! FXC rejects much that Shader Model 5.1 could express, by analyses that nobody has written down.
//! These rules keep well clear of them, so they also leave out shaders that FXC does take.

use naga::valid::Capabilities;
use naga::{
    AddressSpace, ArraySize, Block, Expression, Handle, Module, SampleLevel, ShaderStage,
    Statement, Type, TypeInner,
};

use super::races;
use crate::dxil::{Signatures, SystemValue};
use crate::targets::edit::blocks::{self, Callees};
use crate::targets::support;

/// Of constant arrays, and of the variables of one thread.
const MOST_REGISTERS: u64 = 4096;
/// FXC can abort while it tries to unroll a deeper nest.
const MOST_LOOP_DEPTH: usize = 2;

/// For a module that needs nothing of Shader Model 6.
pub fn is_sure_to_compile(module: &Module, signatures: &Signatures) -> bool {
    let Some(entry) = module.entry_points.first() else { return false };
    // naga loads a double with a template, which FXC lacks.
    !support::needs(module, Capabilities::FLOAT64)
        && !has_barrier_in_flow(module)
        && !has_derivative_in_loop(module)
        && blocks::functions(module).all(|it| loop_depth(&it.body) <= MOST_LOOP_DEPTH)
        && registers(module) <= MOST_REGISTERS
        && (entry.stage == ShaderStage::Compute || takes_signatures(signatures))
        && !races::may_race(module, entry)
}

/// FXC must prove that all threads reach a barrier, and gives up on most branches and loops.
fn has_barrier_in_flow(module: &Module) -> bool {
    let barriers = Callees::new(module, |_, statement| {
        matches!(statement, Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. })
    });
    blocks::functions(module).any(|function| {
        let mut may_have_returned = false;
        function.body.iter().any(|statement| {
            let inner = || blocks::children(statement).into_iter().flat_map(blocks::statements);
            let is_hit = may_have_returned && barriers.includes(function, statement)
                || inner().any(|(it, _)| barriers.includes(function, it));
            may_have_returned |= inner().any(|(it, _)| matches!(it, Statement::Return { .. }));
            is_hit
        })
    })
}

/// FXC unrolls such a loop, or fails.
fn has_derivative_in_loop(module: &Module) -> bool {
    let derivatives = Callees::new(module, |function, statement| {
        let Statement::Emit(range) = statement else { return false };
        range.clone().any(|value| match function.expressions[value] {
            Expression::ImageSample { level, .. } => {
                matches!(level, SampleLevel::Auto | SampleLevel::Bias(_))
            }
            ref other => matches!(other, Expression::Derivative { .. }),
        })
    });
    blocks::functions(module).any(|function| {
        let has_derivative = |body: &Block| {
            blocks::statements(body).any(|(it, _)| derivatives.includes(function, it))
        };
        blocks::loop_bodies(&function.body).any(has_derivative)
    })
}

fn loop_depth(block: &Block) -> usize {
    let depth = |statement| {
        let inner = blocks::children(statement).into_iter().map(loop_depth).max();
        inner.unwrap_or(0) + usize::from(matches!(statement, Statement::Loop { .. }))
    };
    block.iter().map(depth).max().unwrap_or(0)
}

fn registers(module: &Module) -> u64 {
    let constants = module.constants.iter().map(|(_, constant)| constant.ty);
    let globals = module.global_variables.iter().map(|(_, global)| global);
    let private = globals.filter(|it| it.space == AddressSpace::Private).map(|it| it.ty);
    let locals = blocks::functions(module)
        .flat_map(|it| it.local_variables.iter().map(|(_, local)| local.ty));
    constants.chain(private).chain(locals).map(|ty| registers_of(module, ty)).sum()
}

fn registers_of(module: &Module, ty: Handle<Type>) -> u64 {
    match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().map(|it| registers_of(module, it.ty)).sum()
        }
        &TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            u64::from(count.get()) * registers_of(module, base)
        }
        &TypeInner::Matrix { columns, .. } => columns as u64,
        _ => 1,
    }
}

/// A value that the rasteriser makes must be the last input, and distances have two indices.
fn takes_signatures(Signatures { input, output, .. }: &Signatures) -> bool {
    use SystemValue::{
        ClipDistance, CullDistance, IsFrontFace, Position, PrimitiveId, SampleIndex,
    };
    let made = input
        .iter()
        .position(|it| matches!(it.system_value, Some(IsFrontFace | PrimitiveId | SampleIndex)));
    // The entry point adds a position after the rest, if the translation reads one.
    let has_position = input.iter().any(|it| it.system_value == Some(Position));
    let mut distances = input
        .iter()
        .chain(output)
        .filter(|it| matches!(it.system_value, Some(ClipDistance | CullDistance)));
    made.is_none_or(|at| at + 1 == input.len() && has_position)
        && distances.all(|it| it.semantic_indices.iter().all(|&index| index < 2))
}
