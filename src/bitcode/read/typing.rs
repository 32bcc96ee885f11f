//! Checks that an instruction's operands and result have the types that its kind demands.

use super::fault::{Read, ensure, need};
use super::types::holds_data;
use crate::bitcode::*;

/// Every operand must exist. What `ret` returns is for the caller to check.
pub fn check(module: &Module, body: &Body, kind: &InstKind, result: TypeId) -> Read<()> {
    let of = |operand: &Operand| module.type_of(body, *operand);
    let is_int = |operand: &Operand| matches!(module[of(operand)], Type::Int(_));
    let is_bool = |ty: TypeId| matches!(module.scalar_type(ty), Type::Int(1));
    let pointee = |pointer: &Operand| module[of(pointer)].pointee();
    let element = |ty: TypeId| lanes(module, ty).and(module[ty].member(0));

    let (name, suits) = match kind {
        InstKind::Binary { op, lhs, rhs, .. } => {
            let numeric = module.scalar_type(result).scalar_bits().is_some();
            (op.keyword(), numeric && of(lhs) == result && of(rhs) == result)
        }
        InstKind::Cast { op, value } => (op.keyword(), can_cast(module, *op, of(value), result)),
        InstKind::Compare { predicate, lhs, rhs, .. } => {
            let comparable = match module.scalar_type(of(lhs)) {
                Type::Int(_) | Type::Pointer { .. } => !predicate.is_float(),
                other => other.is_float() && predicate.is_float(),
            };
            let yields = is_bool(result) && lanes(module, result) == lanes(module, of(lhs));
            (
                if predicate.is_float() { "fcmp" } else { "icmp" },
                comparable && yields && of(lhs) == of(rhs),
            )
        }
        InstKind::Select { condition, if_true, if_false } => {
            let shaped = [None, lanes(module, result)].contains(&lanes(module, of(condition)));
            let alike = of(if_true) == result && of(if_false) == result;
            ("select", is_bool(of(condition)) && shaped && alike)
        }
        InstKind::Phi { incoming } => (
            "phi",
            holds_data(&module[result]) && incoming.iter().all(|(value, _)| of(value) == result),
        ),
        InstKind::Call { callee, args, .. } => {
            ("call", args.iter().zip(&module[*callee].params).all(|(arg, &param)| of(arg) == param))
        }
        InstKind::ExtractValue { aggregate, indices } => {
            ("extractvalue", member_at(module, of(aggregate), indices)? == result)
        }
        InstKind::InsertValue { aggregate, value, indices } => (
            "insertvalue",
            of(aggregate) == result && member_at(module, result, indices)? == of(value),
        ),
        InstKind::ExtractElement { vector, index } => {
            ("extractelement", element(of(vector)) == Some(result) && is_int(index))
        }
        InstKind::InsertElement { vector, value, index } => (
            "insertelement",
            of(vector) == result && element(result) == Some(of(value)) && is_int(index),
        ),
        InstKind::ShuffleVector { first, second, mask } => {
            let alike = of(first) == of(second) && element(of(first)) == element(result);
            let masked = matches!(mask, Operand::Const(_))
                && *module.scalar_type(of(mask)) == Type::Int(32)
                && lanes(module, of(mask)) == lanes(module, result);
            ("shufflevector", element(result).is_some() && alike && masked)
        }
        InstKind::Alloca { allocated, count, .. } => {
            ("alloca", holds_data(&module[*allocated]) && is_int(count))
        }
        InstKind::GetElementPtr { source, base, indices, .. } => {
            let yields = module[result] == element_pointer(module, of(base), indices)?;
            (
                "getelementptr",
                pointee(base) == Some(*source) && yields && indices.iter().all(is_int),
            )
        }
        InstKind::Load { pointer, .. } => {
            ("load", pointee(pointer) == Some(result) && holds_data(&module[result]))
        }
        InstKind::Store { pointer, value, .. } => ("store", pointee(pointer) == Some(of(value))),
        InstKind::AtomicRmw { pointer, value, .. } => {
            ("atomicrmw", pointee(pointer) == Some(result) && of(value) == result)
        }
        InstKind::CmpXchg { pointer, expected, replacement, .. } => {
            let old = module[result].member(0);
            ("cmpxchg", [pointee(pointer), Some(of(expected)), Some(of(replacement))] == [old; 3])
        }
        InstKind::CondBranch { condition, .. } => ("br", module[of(condition)] == Type::Int(1)),
        InstKind::Switch { selector, .. } => ("switch", is_int(selector)),
        InstKind::Fence { .. }
        | InstKind::Return { .. }
        | InstKind::Branch { .. }
        | InstKind::Unreachable => return Ok(()),
    };
    ensure!(suits, "the operands of `{name}` have the wrong types");
    Ok(())
}

fn lanes(module: &Module, ty: TypeId) -> Option<u32> {
    match module[ty] {
        Type::Vector { len, .. } => Some(len),
        _ => None,
    }
}

fn can_cast(module: &Module, op: CastOp, from: TypeId, to: TypeId) -> bool {
    let (source, target) = (module.scalar_type(from), module.scalar_type(to));
    let is_int = |ty: &Type| matches!(ty, Type::Int(_));
    let pointers = source.pointee().is_some() && target.pointee().is_some();
    let widens = source.scalar_bits() < target.scalar_bits();
    let narrows = source.scalar_bits() > target.scalar_bits();
    let total_bits =
        |ty| Some(module.scalar_type(ty).scalar_bits()? * lanes(module, ty).unwrap_or(1));
    let suits = match op {
        CastOp::Bitcast => {
            return pointers || total_bits(from).is_some() && total_bits(from) == total_bits(to);
        }
        CastOp::Trunc => is_int(source) && is_int(target) && narrows,
        CastOp::ZExt | CastOp::SExt => is_int(source) && is_int(target) && widens,
        CastOp::FpToUi | CastOp::FpToSi => source.is_float() && is_int(target),
        CastOp::UiToFp | CastOp::SiToFp => is_int(source) && target.is_float(),
        CastOp::FpTrunc => source.is_float() && target.is_float() && narrows,
        CastOp::FpExt => source.is_float() && target.is_float() && widens,
        CastOp::PtrToInt => source.pointee().is_some() && is_int(target),
        CastOp::IntToPtr => is_int(source) && target.pointee().is_some(),
        CastOp::AddrSpaceCast => pointers,
    };
    suits && lanes(module, from) == lanes(module, to)
}

/// The type that `extractvalue` reaches.
#[inline]
pub fn member_at(module: &Module, aggregate: TypeId, indices: &[u32]) -> Read<TypeId> {
    ensure!(!indices.is_empty(), "an access to an aggregate has no index");
    indices.iter().try_fold(aggregate, |ty, &index| {
        let within =
            lanes(module, ty).is_none() && Some(u64::from(index)) < module[ty].member_count();
        let member = module[ty].member(index.into()).filter(|_| within);
        Ok(need!(member, "an aggregate has no member {index}"))
    })
}

/// The type that `getelementptr` yields.
pub fn element_pointer(module: &Module, base: TypeId, indices: &[Operand]) -> Read<Type> {
    let pointer = match module[base] {
        Type::Pointer { pointee, address_space } => Some((pointee, address_space)),
        _ => None,
    };
    let (mut pointee, address_space) = need!(pointer, "the base of a getelementptr is no pointer");
    for &index in indices.iter().skip(1) {
        let member = match &module[pointee] {
            ty @ Type::Struct { .. } => module.const_int(index).and_then(|index| ty.member(index)),
            ty => ty.member(0),
        };
        pointee = need!(member, "an index of a getelementptr selects no member");
    }
    Ok(Type::Pointer { pointee, address_space })
}
