//! Questions about the instructions of one function.

use rustc_hash::FxHashSet;

use crate::bitcode::{BinaryOp, Body, CastOp, InstId, InstKind, Module, Operand, Type, TypeId};
use crate::dxil::{DxOp, EntryPoint, StageState, dx_call};
use crate::run::{DataFormat, Notation};

/// How far an address or a handle is followed.
pub const MAX_DEPTH: u32 = 8;

/// The entry point's functions, and all that they call.
pub fn reachable_bodies<'a>(module: &'a Module, entry: &EntryPoint) -> Vec<&'a Body> {
    let mut pending: Vec<_> = entry.function.into_iter().collect();
    if let StageState::Hull(hull) = &entry.state {
        pending.push(hull.patch_constant_function);
    }
    let mut seen: FxHashSet<_> = pending.iter().copied().collect();
    let mut bodies = Vec::new();
    while let Some(function) = pending.pop() {
        let Some(body) = &module[function].body else { continue };
        for inst in &body.insts {
            if let InstKind::Call { callee, .. } = inst.kind
                && seen.insert(callee)
            {
                pending.push(callee);
            }
        }
        bodies.push(body);
    }
    bodies
}

/// An integer that is `base` plus an unknown multiple of `step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Affine {
    pub step: u32,
    pub base: u32,
}

impl Affine {
    const UNKNOWN: Self = Self { step: 1, base: 0 };

    pub fn times(self, factor: u32) -> Self {
        Self { step: self.step.wrapping_mul(factor), base: self.base.wrapping_mul(factor) }
    }

    fn plus(self, other: Self) -> Self {
        let (mut step, mut rest) = (self.step, other.step);
        while rest != 0 {
            (step, rest) = (rest, step % rest);
        }
        Self { step, base: self.base.wrapping_add(other.base) }
    }
}

/// The arithmetic that the survey follows, whether it is an instruction or a `dx.op` call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A conversion or a rounding.
    Same(Operand),
    /// A sum, a difference, a minimum, a maximum or a choice.
    Mix(Operand, Operand),
    Product(Operand, Operand),
    ProductPlus(Operand, Operand, Operand),
    Quotient(Operand, Operand),
    /// A shift or a mask.
    Bits(Operand, Operand),
    Other,
}

#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub module: &'a Module,
    pub body: &'a Body,
}

impl<'a> Code<'a> {
    pub fn values(self) -> impl Iterator<Item = Operand> {
        (0..self.body.insts.len() as u32).map(|index| Operand::Inst(InstId(index)))
    }

    pub fn kind(self, value: Operand) -> Option<&'a InstKind> {
        let Operand::Inst(id) = value else { return None };
        Some(&self.body.insts.get(id.index())?.kind)
    }

    pub fn call(self, value: Operand) -> Option<(DxOp, &'a [Operand])> {
        dx_call(self.module, self.kind(value)?)?.ok()
    }

    pub fn constant(self, value: Operand) -> Option<u32> {
        self.module.const_int(value).map(|it| it as u32)
    }

    pub fn type_of(self, value: Operand) -> TypeId {
        self.module.type_of(self.body, value)
    }

    /// That of a scalar, or of a vector's components.
    pub fn format(self, ty: TypeId) -> Option<DataFormat> {
        let scalar = self.module.scalar_type(ty);
        let notation = if scalar.is_float() { Notation::Float } else { Notation::Unsigned };
        match *scalar {
            Type::Int(..16) => None,
            _ => Some(DataFormat::new(notation, (scalar.scalar_bits()? / 8) as u8)),
        }
    }

    pub fn step(self, value: Operand) -> Step {
        use BinaryOp::*;
        use DxOp::*;
        match (self.kind(value), self.call(value)) {
            (Some(&InstKind::Cast { op, value }), _) if op != CastOp::Bitcast => Step::Same(value),
            (Some(&InstKind::Select { if_true, if_false, .. }), _) => Step::Mix(if_true, if_false),
            (Some(&InstKind::Binary { op, lhs, rhs, .. }), _) => match op {
                Add | Sub | FAdd | FSub | Or | Xor => Step::Mix(lhs, rhs),
                Mul | FMul => Step::Product(lhs, rhs),
                BinaryOp::UDiv | SDiv | URem | SRem | FDiv | FRem => Step::Quotient(lhs, rhs),
                Shl | LShr | AShr | And => Step::Bits(lhs, rhs),
            },
            (_, Some((Round_ne | Round_ni | Round_pi | Round_z | Saturate | FAbs, &[a]))) => {
                Step::Same(a)
            }
            (_, Some((FMin | FMax | IMin | IMax | UMin | UMax, &[a, b]))) => Step::Mix(a, b),
            (_, Some((FMad | Fma | IMad | UMad, &[a, b, c]))) => Step::ProductPlus(a, b, c),
            _ => Step::Other,
        }
    }

    pub fn affine(self, value: Operand) -> Affine {
        self.affine_within(value, MAX_DEPTH)
    }

    fn affine_within(self, value: Operand, depth: u32) -> Affine {
        if let Some(base) = self.constant(value).or(self.module.is_undef(value).then_some(0)) {
            return Affine { step: 0, base };
        }
        let (Some(&InstKind::Binary { op, lhs, rhs, .. }), 1..) = (self.kind(value), depth) else {
            return Affine::UNKNOWN;
        };
        let left = self.affine_within(lhs, depth - 1);
        match (op, self.constant(rhs)) {
            (BinaryOp::Add, _) => left.plus(self.affine_within(rhs, depth - 1)),
            (BinaryOp::Or, Some(base)) if base < left.step => left.plus(Affine { step: 0, base }),
            (BinaryOp::Mul, Some(factor)) => left.times(factor),
            (BinaryOp::Shl, Some(shift)) => left.times(1 << (shift & 31)),
            (BinaryOp::And, Some(mask @ 1..)) => {
                Affine { step: 1 << mask.trailing_zeros(), base: 0 }
            }
            _ => Affine::UNKNOWN,
        }
    }

    /// `roots` and all that they are computed from, as far as `follow` leads and `limit` allows.
    pub fn slice(
        self,
        roots: impl IntoIterator<Item = Operand>,
        limit: usize,
        follow: impl Fn(Operand) -> [Option<Operand>; 3],
    ) -> FxHashSet<Operand> {
        let (mut pending, mut seen): (Vec<_>, FxHashSet<_>) =
            (roots.into_iter().collect(), FxHashSet::default());
        while let Some(value) = pending.pop().filter(|_| seen.len() < limit) {
            if matches!(value, Operand::Inst(_)) && seen.insert(value) {
                pending.extend(follow(value).into_iter().flatten());
            }
        }
        seen
    }

    /// The operands that a value grows with in proportion: terms, and factors of constants.
    pub fn terms(self, value: Operand) -> [Option<Operand>; 3] {
        let scaled = |a, b| match (a, b) {
            (Operand::Const(_), other) | (other, Operand::Const(_)) => Some(other),
            _ => None,
        };
        match self.step(value) {
            Step::Same(a) => [Some(a), None, None],
            Step::Mix(a, b) => [Some(a), Some(b), None],
            Step::Product(a, b) => [scaled(a, b), None, None],
            Step::ProductPlus(a, b, c) => [scaled(a, b), Some(c), None],
            Step::Quotient(a, Operand::Const(_)) | Step::Bits(a, Operand::Const(_)) => {
                [Some(a), None, None]
            }
            _ => [None; 3],
        }
    }

    pub fn is_loop_variable(self, value: Operand) -> bool {
        let terms = self.slice([value], 4, |it| self.terms(it));
        terms.into_iter().any(|term| match (self.kind(term), term) {
            (Some(InstKind::Phi { incoming }), Operand::Inst(phi)) => {
                incoming.iter().any(|&(_, from)| from >= self.body.block_of(phi))
            }
            _ => false,
        })
    }

    /// The operands of any arithmetic, and the start of a loop's variable.
    pub fn ingredients(self, value: Operand) -> [Option<Operand>; 3] {
        match (self.step(value), self.kind(value)) {
            (Step::Same(a), _) => [Some(a), None, None],
            (
                Step::Mix(a, b) | Step::Product(a, b) | Step::Quotient(a, b) | Step::Bits(a, b),
                _,
            ) => [Some(a), Some(b), None],
            (Step::ProductPlus(a, b, c), _) => [a, b, c].map(Some),
            (_, Some(InstKind::Phi { incoming })) => [0, 1, 2].map(|at| Some(incoming.get(at)?.0)),
            _ => [None; 3],
        }
    }
}
