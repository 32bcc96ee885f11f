//! A mesh shader that never sets its counts makes nothing. The WGSL leaves that to the clearing of
//! groupshared memory, which the other targets go without.

use naga::{
    Barrier, Binding, Block, BuiltIn, Expression, Literal, Module, Span, Statement, TypeInner,
};

use crate::targets::edit::blocks;

pub fn start_at_zero(module: &mut Module) {
    for entry in &mut module.entry_points {
        let Some(output) = entry.mesh_info.as_ref().map(|it| it.output_variable) else { continue };
        let ty = &module.types[module.global_variables[output].ty];
        let TypeInner::Struct { members, .. } = &ty.inner else { continue };
        let (function, span, mut body) = (&mut entry.function, Span::UNDEFINED, Block::new());
        for (index, member) in (0..).zip(members) {
            let counts = [BuiltIn::VertexCount, BuiltIn::PrimitiveCount].map(Binding::BuiltIn);
            if member.binding.as_ref().is_some_and(|binding| counts.contains(binding)) {
                let mut compute =
                    |it| blocks::compute(&mut function.expressions, it, span, &mut body);
                let base = compute(Expression::GlobalVariable(output));
                let pointer = compute(Expression::AccessIndex { base, index });
                let value = compute(Expression::Literal(Literal::U32(0)));
                body.push(Statement::Store { pointer, value }, span);
            }
        }
        body.push(Statement::ControlBarrier(Barrier::WORK_GROUP), span);
        body.append(&mut function.body);
        function.body = body;
    }
}
