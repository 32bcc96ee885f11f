//! Sums, products, extremes and bitwise combinations over a wave's lanes.

use rustc_hash::FxHashMap;

use super::exchange::{exchange, from_words, words_of};
use super::{MASK, Wave};
use crate::ir::*;
use crate::wgsl::Context;
use crate::wgsl::library::Library;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Sum,
    Product,
    Min { is_signed: bool },
    Max { is_signed: bool },
    And,
    Or,
    Xor,
}

impl Reduction {
    pub fn arithmetic(code: u64, unsigned: u64) -> Option<Self> {
        let is_signed = unsigned == 0;
        let all = [Self::Sum, Self::Product, Self::Min { is_signed }, Self::Max { is_signed }];
        all.get(code as usize).copied()
    }

    pub fn bitwise(code: u64) -> Option<Self> {
        [Self::And, Self::Or, Self::Xor].get(code as usize).copied()
    }

    pub fn multi_prefix(code: u64) -> Option<Self> {
        [Self::Sum, Self::And, Self::Or, Self::Xor, Self::Product].get(code as usize).copied()
    }

    fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }

    fn is_signed(self) -> bool {
        matches!(self, Self::Min { is_signed: true } | Self::Max { is_signed: true })
    }

    fn built_in(self) -> BuiltIn {
        match self {
            Self::Sum => BuiltIn::SubgroupAdd,
            Self::Product => BuiltIn::SubgroupMul,
            Self::Min { .. } => BuiltIn::SubgroupMin,
            Self::Max { .. } => BuiltIn::SubgroupMax,
            Self::And => BuiltIn::SubgroupAnd,
            Self::Or => BuiltIn::SubgroupOr,
            Self::Xor => BuiltIn::SubgroupXor,
        }
    }

    fn math(self, scalar: Scalar) -> Math {
        let (float, signed, unsigned) = match self {
            Self::Sum => (Math::FAdd, Math::IAdd, Math::IAdd),
            Self::Product => (Math::FMul, Math::IMul, Math::IMul),
            Self::Min { .. } => (Math::FMin, Math::SMin, Math::UMin),
            Self::Max { .. } => (Math::FMax, Math::SMax, Math::UMax),
            Self::And => return Math::And,
            Self::Or => return Math::Or,
            Self::Xor => return Math::Xor,
        };
        match (scalar.is_float(), self.is_signed()) {
            (true, _) => float,
            (false, true) => signed,
            (false, false) => unsigned,
        }
    }

    /// The value that changes no result.
    fn neutral(self, b: &mut Builder<'_>, scalar: Scalar) -> Value {
        let (float, bits) = match self {
            Self::Sum | Self::Or | Self::Xor => (0.0, 0),
            Self::Product => (1.0, 1),
            Self::And => (0.0, scalar.mask()),
            Self::Min { is_signed } => (f64::INFINITY, scalar.mask() >> u32::from(is_signed)),
            Self::Max { is_signed } => {
                (f64::NEG_INFINITY, u64::from(is_signed) << (scalar.bits() - 1))
            }
        };
        if scalar.is_float() { b.float(scalar, float) } else { b.constant(scalar, bits) }
    }
}

/// The functions that loop over a wave's lanes.
pub type Folds = FxHashMap<(Reduction, Scalar), CalleeId>;

/// Whether arithmetic on `scalar` is beyond the built-ins, even after widening.
pub fn needs_loop(cx: &Context<'_>, scalar: Scalar) -> bool {
    scalar.bits() == 64 && !cx.has_native(scalar)
}

impl Wave<'_, '_, '_> {
    pub(super) fn reduce(&mut self, reduction: Reduction, value: Value) -> Option<Value> {
        let (value, scalar) = self.contribution(reduction, value)?;
        if reduction.is_bitwise() {
            let words = words_of(self.b, value)?.into_iter();
            let words: Args = words.map(|word| self.call(reduction.built_in(), word)).collect();
            return from_words(self.b, scalar, &words);
        }
        if needs_loop(self.cx, scalar) {
            let everyone = self.b.splat_constant(MASK, u32::MAX.into());
            return Some(self.call_fold(reduction, scalar, value, everyone));
        }
        Some(self.call_widened(reduction.built_in(), scalar, reduction.is_signed(), value))
    }

    pub(super) fn prefix(&mut self, reduction: Reduction, value: Value) -> Option<Value> {
        let built_in = match reduction {
            Reduction::Sum => BuiltIn::SubgroupExclusiveAdd,
            Reduction::Product => BuiltIn::SubgroupExclusiveMul,
            _ => return None,
        };
        let (value, scalar) = self.contribution(reduction, value)?;
        if needs_loop(self.cx, scalar) {
            let below = self.lanes_below();
            return Some(self.call_fold(reduction, scalar, value, below));
        }
        Some(self.call_widened(built_in, scalar, false, value))
    }

    /// Combines the values of the active lanes among `lanes`, which each lane chooses for itself.
    pub(super) fn fold(
        &mut self,
        reduction: Reduction,
        value: Value,
        lanes: Value,
    ) -> Option<Value> {
        let (value, scalar) = self.contribution(reduction, value)?;
        Some(self.call_fold(reduction, scalar, value, lanes))
    }

    /// What this lane adds to the result, and its type.
    fn contribution(&mut self, reduction: Reduction, value: Value) -> Option<(Value, Scalar)> {
        let Type::Scalar(scalar) = self.b.ty(value).with_sign(false) else { return None };
        if scalar == Scalar::Bool || scalar.is_float() && reduction.is_bitwise() {
            return None;
        }
        let Some(is_helper) = self.is_helper else { return Some((value, scalar)) };
        let neutral = reduction.neutral(self.b, scalar);
        Some((self.b.select(is_helper, neutral, value), scalar))
    }

    fn call_widened(
        &mut self,
        built_in: BuiltIn,
        scalar: Scalar,
        is_signed: bool,
        value: Value,
    ) -> Value {
        let wide = match scalar {
            Scalar::F16 => self.b.convert(Math::FResize, Scalar::F32, value),
            Scalar::U16 if is_signed => self.b.convert(Math::SResize, Scalar::I32, value),
            Scalar::U16 => self.b.convert(Math::UResize, Scalar::U32, value),
            _ => value,
        };
        let ty = self.b.ty(wide).with_sign(is_signed);
        let result = self.b.built_in(built_in, ty, &[wide]);
        self.b.convert(
            if scalar.is_float() { Math::FResize } else { Math::UResize },
            scalar,
            result,
        )
    }

    fn call_fold(
        &mut self,
        reduction: Reduction,
        scalar: Scalar,
        value: Value,
        lanes: Value,
    ) -> Value {
        let (module, origin) = (&mut *self.b.module, self.b.origin);
        let callee = *self.folds.entry((reduction, scalar)).or_insert_with(|| {
            let function = fold_function(module, origin, reduction, scalar);
            let id = module.add_function(function);
            module.callee_for(id, Effect::Convergent)
        });
        self.b.call(callee, &[value, lanes])
    }
}

/// Every active lane takes each turn of its loop, so the lane that is read is always active.
fn fold_function(
    module: &mut Module,
    origin: Origin,
    reduction: Reduction,
    scalar: Scalar,
) -> Function {
    let verb = reduction.built_in().name().trim_start_matches("subgroup").to_lowercase();
    let name_hint = format!("wave_{verb}_{}", scalar.with_sign(reduction.is_signed()).name());
    let ty = Type::Scalar(scalar);
    let mut function = Function::new(module.names.claim(&name_hint));
    function.result = Some(ty);
    let [body, exit] = [(); 2].map(|()| function.add_block());
    let params = [
        (BlockId::ENTRY, ty, "value"),
        (BlockId::ENTRY, MASK, "lanes"),
        (body, ty, "total"),
        (body, MASK, "waiting"),
    ];
    let [value, lanes, total, waiting] = params.map(|(block, ty, name)| {
        let param = function.add_param(block, ty, origin);
        function.names.insert(param, name.to_owned());
        param
    });
    let mut b = Builder::new(module, &mut function, BlockId::ENTRY);
    b.origin = origin;
    let always = [b.bool(true)];
    let active = b.built_in(BuiltIn::SubgroupBallot, MASK, &always);
    let neutral = reduction.neutral(&mut b, scalar);
    b.terminate(Terminator::Jump(Edge {
        target: body,
        args: Args::from_slice(&[neutral, active]),
    }));

    b.block = body;
    let lane = b.call_library(Library::WaveLowest, &[waiting]);
    b.function.names.insert(lane, "lane".to_owned());
    let other = exchange(&mut b, BuiltIn::SubgroupShuffle, value, lane).unwrap_or(neutral);
    let combined = b.math(reduction.math(scalar), &[total, other]);
    let is_wanted = b.call_library(Library::WaveHas, &[lanes, lane]);
    let total = b.select(is_wanted, combined, total);
    let waiting = b.call_library(Library::WaveWithout, &[waiting, lane]);
    let words = b.math_with(Math::INe, waiting, 0);
    let condition = b.math(Math::Any, &[words]);
    let then = Edge { target: body, args: Args::from_slice(&[total, waiting]) };
    let otherwise = Edge { target: exit, args: Args::new() };
    b.terminate(Terminator::Branch { condition, then, otherwise });

    b.block = exit;
    b.terminate(Terminator::Return(total));
    function
}
