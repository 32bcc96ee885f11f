//! What the arithmetic alone proves about an integer.

use super::code::{Code, MAX_DEPTH};
use crate::bitcode::{BinaryOp, CastOp, InstKind, Operand, Type};
use crate::dxil::DxOp;

/// The least and the greatest value.
pub type Span = [u32; 2];

impl Code<'_> {
    /// Signed numbers count as not negative, since generated ones are not.
    pub fn span(self, value: Operand, thread_group: [u32; 3]) -> Option<Span> {
        self.span_within(value, thread_group, MAX_DEPTH)
    }

    fn span_within(self, value: Operand, group: [u32; 3], depth: u32) -> Option<Span> {
        use BinaryOp::*;
        if let Some(constant) = self.constant(value) {
            return Some([constant; 2]);
        }
        let depth = depth.checked_sub(1)?;
        let of = |it| self.span_within(it, group, depth);
        let below = |end: u32| Some([0, end.checked_sub(1)?]);
        let each = |a: Span, b: Span, join: fn(u32, u32) -> Option<u32>| {
            Some([join(a[0], b[0])?, join(a[1], b[1])?])
        };
        let either = |a: Span, b: Span| Some([a[0].min(b[0]), a[1].max(b[1])]);
        match (self.kind(value)?, self.call(value)) {
            (_, Some((DxOp::ThreadIdInGroup, &[axis]))) => {
                below(*group.get(self.constant(axis)? as usize)?)
            }
            (_, Some((DxOp::FlattenedThreadIdInGroup, _))) => {
                below(group.into_iter().try_fold(1, u32::checked_mul)?)
            }
            (_, Some((DxOp::UMin | DxOp::IMin, &[a, b]))) => {
                Some([0, [of(a), of(b)].into_iter().flatten().map(|it| it[1]).min()?])
            }
            (&InstKind::Cast { op: CastOp::ZExt, value }, _) => {
                if self.module[self.type_of(value)] == Type::Int(1) { below(2) } else { of(value) }
            }
            (&InstKind::Select { if_true, if_false, .. }, _) => either(of(if_true)?, of(if_false)?),
            (InstKind::Phi { incoming }, _) if incoming.len() == 2 => {
                either(of(incoming[0].0)?, of(incoming[1].0)?)
            }
            (&InstKind::Binary { op, lhs, rhs, .. }, _) => match (op, self.constant(rhs)) {
                (Add, _) => each(of(lhs)?, of(rhs)?, u32::checked_add),
                (Or, _) => {
                    let (a, b) = (of(lhs)?, of(rhs)?);
                    Some([a[0].max(b[0]), a[1].checked_add(b[1])?])
                }
                (Mul, _) => each(of(lhs)?, of(rhs)?, u32::checked_mul),
                (Shl, Some(by @ ..32)) => each(of(lhs)?, [1 << by; 2], u32::checked_mul),
                (LShr | AShr, Some(by @ ..32)) => {
                    Some(of(lhs).unwrap_or([0, u32::MAX]).map(|it| it >> by))
                }
                (UDiv | SDiv, Some(by)) => each(of(lhs)?, [by; 2], u32::checked_div),
                (And, Some(mask)) => Some([0, of(lhs).map_or(mask, |it| it[1].min(mask))]),
                (URem | SRem, Some(end)) => below(end),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether bits are mixed and then cut to a range, so that any value in it may come out.
    pub fn is_hash(self, value: Operand) -> bool {
        let Some(&InstKind::Binary { op: BinaryOp::And | BinaryOp::URem, lhs, .. }) =
            self.kind(value)
        else {
            return false;
        };
        matches!(self.kind(lhs), Some(InstKind::Binary { op: BinaryOp::Xor | BinaryOp::Mul, .. }))
    }

    /// A value as something else plus a constant.
    pub fn split_sum(self, mut value: Operand) -> (Operand, u32) {
        let mut offset = 0u32;
        for _ in 0..MAX_DEPTH {
            let Some(&InstKind::Binary { op: BinaryOp::Add, lhs, rhs, .. }) = self.kind(value)
            else {
                break;
            };
            let Some(constant) = self.constant(rhs) else { break };
            (value, offset) = (lhs, offset.wrapping_add(constant));
        }
        (value, offset)
    }

    /// How much a coordinate grows from one group to the next along `axis`.
    pub fn growth(self, value: Operand, axis: u32, group_size: u32) -> f64 {
        self.growth_within(value, (axis, group_size), MAX_DEPTH)
    }

    fn growth_within(self, value: Operand, along: (u32, u32), depth: u32) -> f64 {
        use BinaryOp::*;
        use DxOp::{GroupId, IMax, IMin, ThreadId, UMax, UMin};
        let (Some(kind), Some(depth)) = (self.kind(value), depth.checked_sub(1)) else {
            return 0.0;
        };
        let of = |it| self.growth_within(it, along, depth);
        match (kind, self.call(value)) {
            (_, Some((op @ (ThreadId | GroupId), &[it]))) if self.constant(it) == Some(along.0) => {
                if op == ThreadId {
                    along.1.into()
                } else {
                    1.0
                }
            }
            (_, Some((IMin | IMax | UMin | UMax, &[a, b])))
            | (&InstKind::Select { if_true: a, if_false: b, .. }, _) => of(a).max(of(b)),
            (InstKind::Phi { incoming }, _) => {
                incoming.iter().take(2).map(|it| of(it.0)).fold(0.0, f64::max)
            }
            (&InstKind::Cast { op, value }, _) if op != CastOp::Bitcast => of(value),
            (&InstKind::Binary { op, lhs, rhs, .. }, _) => match (op, self.constant(rhs)) {
                (Add | Or | FAdd, _) => of(lhs) + of(rhs),
                (Sub, _) => of(lhs),
                (Mul, Some(by)) => of(lhs) * f64::from(by),
                (Shl, Some(by @ ..32)) => of(lhs) * f64::from(1u32 << by),
                (LShr | AShr, Some(by @ ..32)) => of(lhs) / f64::from(1u32 << by),
                (UDiv | SDiv, Some(by @ 1..)) => of(lhs) / f64::from(by),
                _ => 0.0,
            },
            _ => 0.0,
        }
    }
}
