//! Undoes DXC's lowering of HLSL's intrinsics.
//!
//! Each match is recorded for the DXIL pane. It is rewritten only where none of its instructions is
//! precise, since Direct3D lets the others be reassociated, and the intrinsic has the same domain.

mod geometry;
mod lane_wise;
mod matrices;
mod pattern;

use smallvec::SmallVec;

use crate::ir::*;
use pattern::{Pattern, may_end_one};

/// How many levels of a sum or a product are taken apart.
const MAX_LEVELS: u32 = 4;

type Leaves = SmallVec<[Value; 8]>;

/// Runs on scalars. A rewritten lane picks from a vector that its siblings then share.
pub fn raise(module: &mut Module) {
    let mut parts = Vec::new();
    module.for_each_function(|module, function| {
        if !may_hold_one(function) {
            return;
        }
        let inner_sums = matrices::inner_sums(function);
        function.rewrite_if(module, may_end_one, |b, inst| {
            let pattern = Pattern::of(b.function, inst)?;
            let is_inner_sum = inner_sums.get(b.visited.index()) == Some(&true);
            parts.clear();
            let m = &mut Match { b, parts: &mut parts };
            m.attempt(|m| lane_wise::raise(m, &pattern))
                .or_else(|| m.attempt(|m| geometry::raise(m, &pattern)))
                .or_else(|| match (pattern.math, inst.ty) {
                    (Math::Dot, Type::F32) => m.either(pattern.operands, matrices::dot_with_column),
                    (Math::FAdd, Type::F32) if !is_inner_sum => matrices::sum(m, &pattern),
                    _ => None,
                })
        });
    });
}

fn may_hold_one(function: &Function) -> bool {
    let (mut has_end, mut may_fold) = (false, false);
    for block in &function.blocks {
        for inst in block.insts.iter().map(|&value| &function[value]) {
            if may_end_one(inst) {
                if Pattern::of(function, inst).is_some() {
                    return true;
                }
                has_end = true;
            }
            may_fold |= matches!(inst.progress, Progress::New | Progress::Folded);
        }
    }
    // What folds or is shared on the way may lay one bare.
    has_end && may_fold
}

/// The idioms that show only once lanes are packed.
pub fn raise_on_vectors(module: &mut Module) {
    let is_difference =
        |inst: &Inst| matches!((inst.op, inst.ty), (Op::Math(Math::FSub), Type::Vector(_, 3)));
    module.for_each_function(|module, function| {
        let is_product = |&arg: &Value| matches!(function[arg].op, Op::Math(Math::FMul));
        if function.insts().any(|inst| is_difference(inst) && inst.args.iter().all(is_product)) {
            function.rewrite_if(module, is_difference, |b, inst| {
                geometry::cross(&mut Match { b, parts: &mut Vec::new() }, inst)
            });
        }
    });
}

/// One attempt to match, with the instructions that it has looked into.
struct Match<'a, 'b> {
    b: &'a mut Builder<'b>,
    parts: &'a mut Vec<Value>,
}

impl Match<'_, '_> {
    /// The operands of `value`, if it is a `math`.
    #[inline]
    fn of(&mut self, value: Value, math: Math) -> Option<[Value; 2]> {
        let inst = &self.b[value];
        matches!(inst.op, Op::Math(found) if found == math).then(|| {
            self.parts.push(value);
            [inst.arg(0), inst.arg(1)]
        })
    }

    /// Tries `rule`, and forgets what it looked into if it fails.
    #[inline]
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let known = self.parts.len();
        let found = rule(self);
        if found.is_none() {
            self.parts.truncate(known);
        }
        found
    }

    /// Tries `rule` on two operands in both orders.
    #[inline]
    fn either<T>(
        &mut self,
        [x, y]: [Value; 2],
        mut rule: impl FnMut(&mut Self, Value, Value) -> Option<T>,
    ) -> Option<T> {
        self.attempt(|m| rule(m, x, y)).or_else(|| self.attempt(|m| rule(m, y, x)))
    }

    /// Whether `value` is a `math`, without counting it as a part.
    #[inline]
    fn is(&self, value: Value, math: Math) -> bool {
        matches!(self.b[value].op, Op::Math(found) if found == math)
    }

    fn number(&self, value: Value) -> Option<f64> {
        let scalar = self.b.ty(value).scalar().filter(|scalar| scalar.is_float())?;
        Some(float_value(scalar, self.b.const_bits(value)?))
    }

    /// Whether `value` is the constant `wanted`, as nearly as its type can say.
    fn is_near(&self, value: Value, wanted: f64) -> bool {
        let tolerance = if self.b.ty(value).scalar() == Some(Scalar::F16) { 1e-3 } else { 2e-7 };
        self.number(value).is_some_and(|found| ((found - wanted) / wanted).abs() < tolerance)
    }

    /// The leaves of a tree of `math` with these operands.
    fn leaves(&mut self, operands: &[Value], math: Math) -> Leaves {
        let mut leaves = Leaves::new();
        operands
            .iter()
            .for_each(|&operand| self.add_leaves(operand, math, MAX_LEVELS, &mut leaves));
        leaves
    }

    fn add_leaves(&mut self, value: Value, math: Math, levels: u32, leaves: &mut Leaves) {
        match (levels > 0).then(|| self.of(value, math)).flatten() {
            Some(pair) => {
                pair.into_iter().for_each(|it| self.add_leaves(it, math, levels - 1, leaves))
            }
            None => leaves.push(value),
        }
    }

    /// The scalar that lane `lane` of a vector is, where that needs no new instruction.
    fn is_lane(&self, scalar: Value, vector: Value, lane: usize) -> bool {
        lanes_of(self.b, vector).get(lane) == lanes_of(self.b, scalar).first()
    }

    /// Records that the matched instructions spell `intrinsic`.
    fn annotate(&mut self, intrinsic: &'static str) -> Origin {
        let origins = &mut self.b.module.origins;
        let origin = self
            .parts
            .iter()
            .fold(self.b.origin, |all, &part| origins.join(all, self.b.function[part].origin));
        self.b.module.intrinsics.push((intrinsic, origin));
        origin
    }

    /// Annotates, and says whether the match may be rewritten; if so, what is built stands for all of it.
    fn accept(&mut self, intrinsic: &'static str) -> Option<()> {
        let origin = self.annotate(intrinsic);
        let is_precise =
            self.b.is_precise || self.parts.iter().any(|&part| self.b[part].is_precise);
        (!is_precise).then(|| self.b.origin = origin)
    }
}

/// For each lane, the value that holds it and the lane there.
fn lanes_of(b: &Builder<'_>, value: Value) -> SmallVec<[(Value, u8); 4]> {
    let mut list = SmallVec::new();
    let mut add = |part: Value| match b[part].op {
        Op::Swizzle(lanes) => {
            lanes.as_slice().iter().for_each(|&it| list.push((b[part].arg(0), it)))
        }
        _ => (0..b.ty(part).lanes() as u8).for_each(|lane| list.push((part, lane))),
    };
    match b[value].op {
        Op::Compose if !b[value].args.is_empty() => {
            b[value].args.iter().for_each(|&part| add(part));
            list.resize(b.ty(value).lanes(), list[0]);
        }
        _ => add(value),
    }
    list
}
