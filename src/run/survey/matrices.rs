//! Finds matrices without reflection. DXC turns `mul` into chains of `FMad`, which other source
//! seldom gives, so rows of 16 bytes that feed such chains are rows or columns of a matrix.

use std::collections::{BTreeMap, BTreeSet};

use super::accesses::{Owner, Reads};
use super::code::{Code, Step};
use super::{Cell, Role, Survey};
use crate::bitcode::{BinaryOp, InstKind, Operand};
use crate::dxil::DxOp;

const ROW_BYTES: u32 = 16;

pub fn assign(survey: &mut Survey, code: Code, reads: &Reads) {
    let mut rows: BTreeMap<(Owner, u32), BTreeMap<u32, BTreeSet<u32>>> = BTreeMap::new();
    for entry in code.values().flat_map(|value| entries(code, value)) {
        if let Some(&(owner @ Owner::Resource(_), Cell { period, offset })) =
            reads.places.get(&entry)
        {
            let row = rows.entry((owner, period)).or_default().entry(offset / ROW_BYTES);
            row.or_default().insert(offset % ROW_BYTES);
        }
    }
    for ((owner, period), rows) in rows {
        let full: Vec<_> = rows.iter().filter(|it| it.1.len() >= 2).map(|it| *it.0).collect();
        for run in full.chunk_by(|a, b| a + 1 == *b).filter(|run| run.len() >= 3) {
            let height = if run.len() % 4 != 0 && run.len() % 3 == 0 { 3 } else { 4 };
            for (at, &row) in run.iter().enumerate() {
                for column in 0..4 {
                    let cell = Cell { period, offset: row * ROW_BYTES + column * 4 };
                    // The word after three columns may be another variable.
                    let is_entry = rows[&row].contains(&(column * 4));
                    if let Some(number) = survey.number((owner, cell)).filter(|_| is_entry) {
                        let is_diagonal = at % height == column as usize;
                        number.role = number.role.max(Role::Matrix { is_diagonal });
                    }
                }
            }
        }
    }
}

/// The values that this instruction may take as entries of a matrix.
fn entries(code: Code, value: Operand) -> Vec<Operand> {
    let is_chain = |it| matches!(code.call(it), Some((DxOp::FMad, _)));
    let factors = match (code.call(value), code.kind(value)) {
        (Some((DxOp::FMad, &[a, b, sum])), _) => match code.step(sum) {
            Step::Product(c, d) => vec![a, b, c, d],
            _ => vec![a, b, sum],
        },
        (Some((DxOp::Dot4, operands)), _) => operands.to_vec(),
        // The translation, where the vector's last component is 1.
        (_, Some(&InstKind::Binary { op: BinaryOp::FAdd, lhs, rhs, .. }))
            if is_chain(lhs) || is_chain(rhs) =>
        {
            return vec![lhs, rhs];
        }
        _ => return Vec::new(),
    };
    // A weighted sum of matrices, as in skinning.
    let follow = |it| match (code.kind(it), code.step(it)) {
        (Some(InstKind::Binary { .. }), Step::Mix(a, b) | Step::Product(a, b)) => {
            [Some(a), Some(b), None]
        }
        _ => [None; 3],
    };
    let blended = factors.iter().filter(|&&it| matches!(code.step(it), Step::Mix(..)));
    let blended: Vec<_> = blended.flat_map(|&it| code.slice([it], 16, follow)).collect();
    [factors, blended].concat()
}
