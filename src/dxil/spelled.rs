//! The HLSL intrinsics that one op, with the few instructions around it, gives away.

use super::{DxOp, dx_call};
use crate::bitcode::{BinaryOp, Body, CastOp, InstId, InstKind, Module, Operand, Predicate};

/// A row of a matrix has at most four terms.
const MAX_MULTIPLY_ADDS: usize = 3;

type Spelling = (&'static str, Vec<InstId>);

/// Each intrinsic with its instructions. One instruction may be in several.
pub fn intrinsics_in<'a>(module: &'a Module, body: &'a Body) -> impl Iterator<Item = Spelling> {
    let code = Code { module, body };
    // A library marks the resource's address, since it has no handles yet.
    let non_uniform = module.metadata_kind("dx.nonuniform");
    (0..body.insts.len() as u32).map(InstId).filter_map(move |id| {
        let is_marked = non_uniform.is_some_and(|kind| body.attachment(id, kind).is_some());
        let name = if is_marked { Some("NonUniformResourceIndex") } else { code.lone_op(id) };
        name.map(|name| (name, vec![id]))
            .or_else(|| Some(("mul", code.matrix_row(id)?)))
            .or_else(|| Some(("firstbithigh", code.bit_from_the_bottom(id)?)))
            .or_else(|| Some(("AddUint64", code.upper_sum(id)?)))
    })
}

#[derive(Clone, Copy)]
struct Code<'a> {
    module: &'a Module,
    body: &'a Body,
}

fn inst(operand: Operand) -> Option<InstId> {
    match operand {
        Operand::Inst(id) => Some(id),
        _ => None,
    }
}

impl<'a> Code<'a> {
    fn op(self, id: InstId) -> Option<(DxOp, &'a [Operand])> {
        dx_call(self.module, &self.body[id].kind)?.ok()
    }

    fn binary(self, id: InstId, wanted: BinaryOp) -> Option<[Operand; 2]> {
        match self.body[id].kind {
            InstKind::Binary { op, lhs, rhs, .. } if op == wanted => Some([lhs, rhs]),
            _ => None,
        }
    }

    fn lone_op(self, id: InstId) -> Option<&'static str> {
        use DxOp::*;
        let (op, operands) = self.op(id)?;
        Some(match (op, self.module.const_int(*operands.last()?)) {
            (FirstbitHi | FirstbitSHi, _) => "firstbithigh",
            (UAddc, _) => "AddUint64",
            (CreateHandle | CreateHandleFromBinding | CreateHandleFromHeap, Some(1)) => {
                "NonUniformResourceIndex"
            }
            (Barrier, Some(2)) => "DeviceMemoryBarrier",
            (Barrier, Some(3)) => "DeviceMemoryBarrierWithGroupSync",
            (Barrier, Some(8)) => "GroupMemoryBarrier",
            (Barrier, Some(9)) => "GroupMemoryBarrierWithGroupSync",
            (Barrier, Some(10)) => "AllMemoryBarrier",
            (Barrier, Some(11)) => "AllMemoryBarrierWithGroupSync",
            _ => return None,
        })
    }

    /// A product and the `FMad`s that add to it. DXC fuses nothing else but a written `mad`.
    fn matrix_row(self, last: InstId) -> Option<Vec<InstId>> {
        let mut chain = vec![last];
        for _ in 0..MAX_MULTIPLY_ADDS {
            let (DxOp::FMad, &[.., addend]) = self.op(*chain.last()?)? else { return None };
            let addend = inst(addend)?;
            chain.push(addend);
            if self.binary(addend, BinaryOp::FMul).is_some() {
                return Some(chain);
            }
        }
        None
    }

    /// `high == -1 ? -1 : 31 - high`.
    fn bit_from_the_bottom(self, id: InstId) -> Option<Vec<InstId>> {
        let InstKind::Select { condition, if_false, .. } = self.body[id].kind else { return None };
        let (test, difference) = (inst(condition)?, inst(if_false)?);
        let [_, high] = self.binary(difference, BinaryOp::Sub)?;
        let is_tested = matches!(self.body[test].kind,
            InstKind::Compare { predicate: Predicate::Eq, lhs, .. } if lhs == high);
        let (op, _) = self.op(inst(high)?)?;
        (is_tested && matches!(op, DxOp::FirstbitHi | DxOp::FirstbitSHi))
            .then(|| vec![test, difference, id])
    }

    /// The upper words' sum, plus the lower words' carry.
    fn upper_sum(self, id: InstId) -> Option<Vec<InstId>> {
        let [a, b] = self.binary(id, BinaryOp::Add)?;
        [(a, b), (b, a)].into_iter().find_map(|(sum, carry)| {
            let widened = inst(carry)?;
            let InstKind::Cast { op: CastOp::ZExt, value } = self.body[widened].kind else {
                return None;
            };
            let flag = inst(value)?;
            let InstKind::ExtractValue { aggregate, .. } = self.body[flag].kind else {
                return None;
            };
            let sum = inst(sum).filter(|&sum| self.binary(sum, BinaryOp::Add).is_some());
            (self.op(inst(aggregate)?)?.0 == DxOp::UAddc)
                .then(|| [flag, widened, id].into_iter().chain(sum).collect())
        })
    }
}
