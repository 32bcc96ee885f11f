//! Recognises `dx.op.*` calls.

use super::{DxOp, Family};
use crate::bitcode::{InstKind, Module, Operand};

/// A call to a `dx.op.*` function that selects no operation we can trust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DxCallError {
    #[error("the call's opcode is not a constant")]
    NoOpcode,
    /// Reserved opcodes are among these: previews gave them meanings that were then withdrawn.
    #[error("opcode {0} is not an operation of Shader Model 6.0 to 6.10")]
    UnknownOpcode(u64),
    #[error("{op} takes {} operands, but the call has {found}", op.operands().len())]
    WrongArity { op: DxOp, found: usize },
    #[error("{0} has no result, but the call expects one")]
    UnwantedResult(DxOp),
}

/// The operation and its operands, one for each of [`DxOp::operands`]; `None` for an instruction
/// that is no `dx.op.*` call. The operands' types are not checked.
pub fn dx_call<'a>(
    module: &Module,
    instruction: &'a InstKind,
) -> Option<Result<(DxOp, &'a [Operand]), DxCallError>> {
    let InstKind::Call { callee, args, .. } = instruction else { return None };
    let callee = &module[*callee];
    callee.name.starts_with("dx.op.").then(|| match decode(module, args)? {
        (op, _) if has_no_result(op) && callee.result != Module::VOID_TYPE => {
            Err(DxCallError::UnwantedResult(op))
        }
        call => Ok(call),
    })
}

/// Says nothing of the families that are refused whole.
fn has_no_result(op: DxOp) -> bool {
    use DxOp::*;
    op.effect().changes_memory()
        && !matches!(op.family(), Family::WorkGraph | Family::HitObject)
        && !matches!(
            op,
            BufferUpdateCounter
                | AtomicBinOp
                | AtomicCompareExchange
                | CycleCounterLegacy
                | ReportHit
                | AllocateRayQuery
                | AllocateRayQuery2
                | RayQuery_Proceed
        )
}

fn decode<'a>(module: &Module, args: &'a [Operand]) -> Result<(DxOp, &'a [Operand]), DxCallError> {
    let (opcode, operands) = args.split_first().ok_or(DxCallError::NoOpcode)?;
    let code = module.const_int(*opcode).ok_or(DxCallError::NoOpcode)?;
    let op = u32::try_from(code).ok().and_then(DxOp::from_code);
    let op = op.filter(|op| op.family() != Family::Reserved);
    let op = op.ok_or(DxCallError::UnknownOpcode(code))?;
    if operands.len() != op.operands().len() {
        return Err(DxCallError::WrongArity { op, found: operands.len() });
    }
    Ok((op, operands))
}
