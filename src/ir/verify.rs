//! Checks the IR's rules: definitions dominate their uses, types agree, and calls fit their callees.

use super::*;

/// The first broken rule, and the node that breaks it.
pub fn verify(module: &Module) -> Result<(), (Origin, String)> {
    module.functions.iter().try_for_each(|function| verify_function(module, function))
}

fn verify_function(module: &Module, function: &Function) -> Result<(), (Origin, String)> {
    let dominators = function.dominators();
    let mut homes = vec![None; function.values.len()];
    for &id in dominators.reverse_postorder() {
        let block = &function[id];
        let is_defined = |homes: &[Option<BlockId>], value: Value| {
            function[value].op.is_floating()
                || homes[value.index()].is_some_and(|home| dominators.dominates(home, id))
        };
        block.params.iter().for_each(|param| homes[param.index()] = Some(id));
        for &value in &block.insts {
            let inst = &function[value];
            if !inst.args.iter().all(|&arg| is_defined(&homes, arg)) {
                return Err((
                    inst.origin,
                    format!("{:?} uses a value before its definition", inst.op),
                ));
            }
            if let Op::Call(callee) = inst.op
                && !call_fits(module, function, callee, inst)
            {
                let types = inst.args.iter().map(|&arg| module.type_name(function[arg].ty));
                let (name, types) = (&module[callee].name, types.collect::<Vec<_>>().join(", "));
                let result = module.type_name(inst.ty);
                return Err((
                    inst.origin,
                    format!("`{name}` cannot take ({types}) and give {result}"),
                ));
            }
            if !types_agree(function, inst) {
                let types: Vec<_> =
                    inst.args.iter().map(|&arg| function[arg].ty.to_string()).collect();
                return Err((
                    inst.origin,
                    format!("{:?} of {types:?} cannot give {}", inst.op, inst.ty),
                ));
            }
            homes[value.index()] = Some(id);
        }
        let edge_fits = |edge: &Edge| {
            let params = &function[edge.target].params;
            params.len() == edge.args.len()
                && params.iter().zip(&edge.args).all(|(&param, &arg)| {
                    let ty = function[param].ty;
                    is_defined(&homes, arg) && (ty.matches(function[arg].ty) || ty == Type::Handle)
                })
        };
        if !is_defined(&homes, block.terminator.operand())
            || !block.terminator.edges().all(edge_fits)
        {
            return Err((
                block.origin,
                "a branch passes an undefined or mistyped value".to_owned(),
            ));
        }
    }
    Ok(())
}

fn call_fits(module: &Module, function: &Function, callee: CalleeId, inst: &Inst) -> bool {
    let takes = |params: &[Type]| {
        params.len() == inst.args.len()
            && params.iter().zip(&inst.args).all(|(ty, &arg)| ty.matches(function[arg].ty))
    };
    module.result_of(callee).is_none_or(|result| result.matches(inst.ty))
        && match &module[callee].body {
            CalleeBody::BuiltIn(built_in) => {
                inst.args.len() == module[callee].wants.len()
                    && built_in.is(Property::NoResult) == (inst.ty == Type::Void)
            }
            CalleeBody::Intrinsic(_) => inst.args.len() == module[callee].wants.len(),
            CalleeBody::Helper(helper) => takes(&helper.params),
            CalleeBody::Function(id) => {
                // A parameter that still has a port gets its argument once built-ins are forwarded.
                let called = &module[*id];
                let params = called[BlockId::ENTRY].params.iter();
                let passed = params.filter(|param| !called.ports.contains_key(param));
                takes(&passed.map(|&param| called[param].ty).collect::<Vec<_>>())
            }
        }
}

fn types_agree(function: &Function, inst: &Inst) -> bool {
    let ty = |position: usize| function[inst.arg(position)].ty;
    match inst.op {
        Op::Math(math) => {
            let is_shift = matches!(math, Math::Shl | Math::LShr | Math::AShr);
            let is_lane_wise =
                inst.args.iter().all(|&arg| !matches!(function[arg].ty, Type::Matrix { .. }));
            let operands_agree = (1..inst.args.len()).all(|position| {
                let wanted = if is_shift { Some(Scalar::U32) } else { ty(0).scalar() };
                ty(position).with_sign(false).scalar()
                    == wanted.map(|scalar| scalar.with_sign(false))
            });
            // An operator may take one scalar beside a vector.
            let widest =
                (0..inst.args.len()).map(ty).max_by_key(|ty| ty.lanes()).unwrap_or(Type::Void);
            let first = ty(0).scalar().map_or(Type::Void, |scalar| widest.with_scalar(scalar));
            let result_agrees =
                math.result_type(first).is_none_or(|result| result.matches(inst.ty));
            inst.args.len() == math.arity()
                && (!is_lane_wise || first != Type::Void && operands_agree && result_agrees)
        }
        Op::Select => {
            let fits = |position| inst.ty.matches(ty(position)) || inst.ty == Type::Handle;
            ty(0).scalar() == Some(Scalar::Bool) && fits(1) && fits(2)
        }
        Op::Swizzle(lanes) => {
            lanes.as_slice().iter().all(|&lane| usize::from(lane) < ty(0).lanes())
                && ty(0)
                    .scalar()
                    .is_some_and(|s| Type::of(s, lanes.as_slice().len()).matches(inst.ty))
        }
        Op::Store => ty(0).matches(ty(1)),
        _ => true,
    }
}
