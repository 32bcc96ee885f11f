//! Sums of products that are one lane of a matrix product, or a dot product.

use std::cell::LazyCell;

use smallvec::SmallVec;

use super::pattern::{Pattern, SUM};
use super::{Match, lanes_of};
use crate::ir::{Args, Function, Inst, Math, Op, Scalar, Type, Value};

/// Marks each addition whose only user is another one, since a sum is matched as a whole. The list
/// may be cut short.
pub(super) fn inner_sums(function: &Function) -> Vec<bool> {
    let is_sum = |inst: &Inst| matches!(inst.op, Op::Math(Math::FAdd));
    let mut is_inner = Vec::new();
    let uses = LazyCell::new(|| function.use_counts());
    for block in &function.blocks {
        for inst in block.insts.iter().map(|&value| &function[value]).filter(|inst| is_sum(inst)) {
            for arg in [inst.arg(0), inst.arg(1)].into_iter().filter(|&arg| is_sum(&function[arg]))
            {
                is_inner.resize(uses.len(), false);
                is_inner[arg.index()] = uses[arg.index()] == 1;
            }
        }
    }
    is_inner
}

/// A term of the sum: a lane of some vector, times a factor that is absent for 1.
#[derive(Clone, Copy)]
struct Term {
    position: usize,
    vector: Value,
    lane: u8,
    factor: Value,
}

type Run = SmallVec<[Term; 4]>;

pub(super) fn sum(m: &mut Match<'_, '_>, pattern: &Pattern) -> Option<Value> {
    // Two terms can only be the columns of a matrix that has no more.
    if !pattern.has(SUM) && !pattern.may_add_columns(m.b.function) {
        return None;
    }
    let leaves = m.leaves(&pattern.operands, Math::FAdd);
    let mut terms = SmallVec::<[Term; 16]>::new();
    for (position, &leaf) in leaves.iter().enumerate() {
        let mut add = |scalar: Value, factor: Value| {
            if let (Op::Swizzle(lanes), Type::Scalar(_)) = (m.b[scalar].op, m.b.ty(scalar)) {
                let (vector, lane) = (m.b[scalar].arg(0), lanes.as_slice()[0]);
                terms.push(Term { position, vector, lane, factor });
            }
        };
        if m.is(leaf, Math::FMul) {
            add(m.b[leaf].arg(0), m.b[leaf].arg(1));
            add(m.b[leaf].arg(1), m.b[leaf].arg(0));
        } else {
            add(leaf, Value::ABSENT);
        }
    }
    if terms.len() < 2 {
        return None;
    }
    let (used, product) = terms
        .iter()
        .find_map(|first| m.attempt(|m| across_columns(m, &leaves, &terms, first)))
        .or_else(|| {
            terms.iter().find_map(|first| m.attempt(|m| along_vector(m, &leaves, &terms, first)))
        })?;
    let rest = leaves
        .iter()
        .enumerate()
        .filter(|(position, _)| used.iter().all(|term| term.position != *position));
    Some(rest.fold(product, |sum, (_, &leaf)| m.b.math(Math::FAdd, &[sum, leaf])))
}

/// The matrix that `vector` is a column of, which column, and how many there are.
fn column_of(m: &Match<'_, '_>, vector: Value) -> Option<(Value, u8, u8)> {
    let inst = Some(&m.b[vector]).filter(|inst| matches!(inst.op, Op::Index))?;
    let Type::Matrix { columns, .. } = m.b.ty(inst.arg(0)) else { return None };
    Some((inst.arg(0), m.b.const_bits(inst.arg(1))? as u8, columns))
}

/// The first term for each of `0..count` in turn, for as long as there is one.
fn run_of(terms: &[Term], count: u8, is_number: impl Fn(&Term, u8) -> bool) -> Run {
    let mut run = Run::new();
    for number in 0..count {
        let is_free = |term: &&Term| run.iter().all(|taken| taken.position != term.position);
        let Some(&term) = terms.iter().filter(is_free).find(|term| is_number(term, number)) else {
            break;
        };
        run.push(term);
    }
    run
}

/// Accepts the terms, and composes their factors.
fn factors(
    m: &mut Match<'_, '_>,
    leaves: &[Value],
    run: &[Term],
    intrinsic: &'static str,
) -> Option<Value> {
    m.parts.extend(run.iter().map(|term| leaves[term.position]));
    m.accept(intrinsic)?;
    let one = m.b.f32(1.0);
    let factors: Args = run
        .iter()
        .map(|term| if term.factor == Value::ABSENT { one } else { term.factor })
        .collect();
    Some(m.b.compose(&factors))
}

/// The first `columns` columns of a matrix, each cut to `rows` lanes.
fn corner(m: &mut Match<'_, '_>, matrix: Value, columns: u8, rows: u8) -> Value {
    let ty = Type::Matrix { columns, rows };
    if m.b.ty(matrix) == ty {
        return matrix;
    }
    let parts = (0..columns).map(|column| {
        let column = m.b.u32(column.into());
        let column = m.b.index(matrix, column);
        m.b.swizzle(column, &[0, 1, 2, 3][..rows.into()])
    });
    let parts: Args = parts.collect();
    m.b.emit(Op::Compose, ty, &parts)
}

/// One lane of `matrix * vector`.
fn across_columns(
    m: &mut Match<'_, '_>,
    leaves: &[Value],
    terms: &[Term],
    first: &Term,
) -> Option<(Run, Value)> {
    let (matrix, 0, columns) = column_of(m, first.vector)? else { return None };
    let run = run_of(terms, columns, |term, column| {
        term.lane == first.lane && column_of(m, term.vector) == Some((matrix, column, columns))
    });
    (run.len() >= 3.min(columns.into())).then_some(())?;
    let (vector, ty) = (factors(m, leaves, &run, "mul")?, m.b.ty(first.vector));
    let matrix = corner(m, matrix, run.len() as u8, ty.lanes() as u8);
    let product = m.b.emit(Op::Math(Math::FMul), ty, &[matrix, vector]);
    Some((run, m.b.lane(product, first.lane.into())))
}

/// One lane of `vector * matrix`, or a dot product.
fn along_vector(
    m: &mut Match<'_, '_>,
    leaves: &[Value],
    terms: &[Term],
    first: &Term,
) -> Option<(Run, Value)> {
    let lanes = Some(m.b.ty(first.vector).lanes() as u8).filter(|_| first.lane == 0)?;
    let is_column = column_of(m, first.vector).is_some();
    let run = run_of(terms, lanes, |term, lane| (term.vector, term.lane) == (first.vector, lane));
    let products = run.iter().filter(|term| term.factor != Value::ABSENT).count();
    let has_better = !is_column && terms.iter().any(|term| column_of(m, term.vector).is_some());
    (products >= 3 && !has_better).then_some(())?;
    let vector = factors(m, leaves, &run, if is_column { "mul" } else { "dot" })?;
    let own = m.b.swizzle(first.vector, &[0, 1, 2, 3][..run.len()]);
    let product =
        row_product(m, vector, own).unwrap_or_else(|| m.b.math(Math::Dot, &[own, vector]));
    Some((run, product))
}

pub(super) fn dot_with_column(
    m: &mut Match<'_, '_>,
    vector: Value,
    column: Value,
) -> Option<Value> {
    column_of(m, column)?;
    m.accept("mul")?;
    row_product(m, vector, column)
}

/// `dot(vector, column)` as a lane of `vector * matrix`, if `column` is the top of a matrix's column.
fn row_product(m: &mut Match<'_, '_>, vector: Value, column: Value) -> Option<Value> {
    let lanes = lanes_of(m.b, column);
    let (matrix, number, columns) = column_of(m, lanes.first()?.0)?;
    let matrix = corner(m, matrix, columns, lanes.len() as u8);
    let product =
        m.b.emit(Op::Math(Math::FMul), Type::Vector(Scalar::F32, columns), &[vector, matrix]);
    Some(m.b.lane(product, number.into()))
}
