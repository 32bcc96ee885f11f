//! Upper bounds of unsigned 32-bit values, which show where a guard is not needed.

use rustc_hash::FxHashMap;

use super::dead_code::incoming_edges;
use crate::dxil::{DxOp, EntryPoint};
use crate::ir::{BlockId, Function, Math, Op, Terminator, Type, Value};

const UNKNOWN: u64 = u32::MAX as u64;
/// The instructions that one question may look at.
const BUDGET: u32 = 48;
/// No thread turns a loop this often within the time that a device allows it.
const MAX_TURNS: u64 = 1 << 24;
/// Direct3D's limit on each dimension of a dispatch.
const MAX_GROUPS: u64 = 65535;

pub struct Bounds {
    thread_group: Option<[u32; 3]>,
    params: FxHashMap<Value, u64>,
    /// How far each loop counter gets in `MAX_TURNS`.
    counters: FxHashMap<Value, u64>,
}

impl Bounds {
    pub fn new(function: &Function, entry: &EntryPoint) -> Self {
        let (params, counters) = Default::default();
        let mut bounds = Self { thread_group: entry.thread_group, params, counters };
        if function.blocks.iter().skip(1).all(|block| block.params.is_empty()) {
            return bounds;
        }
        let incoming = incoming_edges(function);
        for &block in function.dominators().reverse_postorder().iter().skip(1) {
            for (position, &param) in function[block].params.iter().enumerate() {
                if function[param].ty.matches(Type::U32) {
                    let bound =
                        bounds.of_param(function, param, position, &incoming[block.index()]);
                    bounds.params.insert(param, bound);
                    let reach =
                        bounds.of_counter(function, param, position, &incoming[block.index()]);
                    bounds.counters.insert(param, reach.min(bound));
                }
            }
        }
        bounds
    }

    /// Whether `value` is always less than `limit`.
    pub fn is_below(&self, function: &Function, value: Value, limit: u32) -> bool {
        self.of(function, value) < limit.into()
    }

    /// The most that `value` can be.
    pub fn of(&self, function: &Function, value: Value) -> u64 {
        self.within(function, value, &mut { BUDGET })
    }

    /// As [`Self::of`], where a loop's counter only gets as far as it has time to count. This tells
    /// an index that may be too large from one that may wrap around, as a negative one does.
    pub fn reach(&self, function: &Function, value: Value) -> u64 {
        self.counters.get(&value).copied().unwrap_or_else(|| self.of(function, value))
    }

    fn within(&self, function: &Function, value: Value, budget: &mut u32) -> u64 {
        let inst = &function[value];
        if inst.ty == Type::BOOL {
            return 1;
        }
        if *budget == 0 || !inst.ty.matches(Type::U32) {
            return UNKNOWN;
        }
        *budget -= 1;
        let constant = |position| function.const_bits(inst.arg(position));
        let mut arg = |position| self.within(function, inst.arg(position), budget);
        let bound = match inst.op {
            Op::Const(bits) => Some(bits),
            Op::Param => self.params.get(&value).copied(),
            Op::Select => Some(arg(1).max(arg(2))),
            Op::Math(Math::And | Math::UMin) => Some(arg(0).min(arg(1))),
            Op::Math(Math::Or | Math::Xor) => {
                Some((arg(0).max(arg(1)) + 1).next_power_of_two() - 1)
            }
            Op::Math(Math::IAdd) => Some(arg(0) + arg(1)),
            Op::Math(Math::IMul) => Some(arg(0) * arg(1)),
            Op::Math(Math::ISub) => constant(0).filter(|&first| arg(1) <= first),
            Op::Math(Math::Shl) => constant(1).map(|count| arg(0) << (count & 31)),
            Op::Math(Math::LShr) => Some(arg(0) >> (constant(1).unwrap_or(0) & 31)),
            Op::Math(Math::AShr) => Some(arg(0))
                .filter(|&most| most <= i32::MAX as u64)
                .map(|most| most >> (constant(1).unwrap_or(0) & 31)),
            Op::Math(Math::UDiv | Math::UDivNonzero) => {
                constant(1).and_then(|divisor| arg(0).checked_div(divisor))
            }
            Op::Math(Math::URem | Math::URemNonzero) => {
                constant(1).and_then(|divisor| divisor.checked_sub(1))
            }
            Op::Math(Math::UResize) => Some(arg(0)),
            Op::Math(Math::SMax) => {
                let both = [arg(0), arg(1)];
                let is_natural = both.iter().any(|&most| most <= i32::MAX as u64);
                is_natural.then(|| both[0].max(both[1]).min(i32::MAX as u64))
            }
            Op::Math(Math::SMin) => {
                let both = [arg(0), arg(1)];
                both.iter().all(|&most| most <= i32::MAX as u64).then(|| both[0].min(both[1]))
            }
            Op::Dx(DxOp::GroupId) => Some(MAX_GROUPS),
            Op::Dx(DxOp::ThreadId) => {
                let longest = self.thread_group.and_then(|sizes| sizes.into_iter().max());
                longest.map(|size| u64::from(size) * MAX_GROUPS)
            }
            Op::Dx(DxOp::ThreadIdInGroup) => {
                let size = self
                    .thread_group
                    .zip(constant(0))
                    .and_then(|(sizes, axis)| sizes.get(axis as usize).copied());
                size.and_then(|size| u64::from(size).checked_sub(1))
            }
            Op::Dx(DxOp::FlattenedThreadIdInGroup) => self.thread_group.and_then(|sizes| {
                sizes
                    .iter()
                    .try_fold(1u64, |count, &size| count.checked_mul(size.into()))?
                    .checked_sub(1)
            }),
            _ => None,
        };
        bound.map_or(UNKNOWN, |bound| bound.min(UNKNOWN))
    }

    /// Its highest start, and its largest step for each turn.
    fn of_counter(
        &self,
        function: &Function,
        param: Value,
        position: usize,
        edges: &[(BlockId, usize)],
    ) -> u64 {
        let (mut start, mut step) = (0, 0);
        for &(from, slot) in edges {
            let edge = function[from].terminator.edge(slot);
            let passed = edge.map_or(Value::ABSENT, |edge| edge.args[position]);
            let next = &function[passed];
            match next.op == Op::Math(Math::IAdd) && next.arg(0) == param {
                true => step = step.max(self.of(function, next.arg(1))),
                false => start = start.max(self.reach(function, passed)),
            }
        }
        start + step * MAX_TURNS
    }

    /// A loop's counter is bounded by the test on its back edge.
    fn of_param(
        &self,
        function: &Function,
        param: Value,
        position: usize,
        edges: &[(BlockId, usize)],
    ) -> u64 {
        let (mut most, mut stops_at) = (0, None);
        for &(from, slot) in edges {
            let terminator = &function[from].terminator;
            let passed = terminator.edge(slot).map_or(Value::ABSENT, |edge| edge.args[position]);
            let is_next = function[passed].op == Op::Math(Math::IAdd)
                && function[passed].arg(0) == param
                && function.const_bits(function[passed].arg(1)) == Some(1);
            match tested(function, terminator, slot, passed) {
                Some((Math::ULt, limit)) => most = most.max(limit.saturating_sub(1)),
                Some((Math::INe | Math::SLt, limit)) if is_next && stops_at.is_none() => {
                    stops_at = Some(limit)
                }
                _ => most = most.max(self.of(function, passed)),
            }
        }
        match stops_at {
            Some(limit) if most < limit && limit <= i32::MAX as u64 => limit - 1,
            Some(_) => UNKNOWN,
            None => most,
        }
    }
}

/// How `value` compares with a constant whenever the edge is taken.
fn tested(
    function: &Function,
    terminator: &Terminator,
    slot: usize,
    value: Value,
) -> Option<(Math, u64)> {
    let Terminator::Branch { condition, .. } = terminator else { return None };
    let test = &function[*condition];
    let limit = function.const_bits(test.arg(1)).filter(|_| test.arg(0) == value)?;
    match (test.op, slot) {
        (Op::Math(math @ (Math::ULt | Math::SLt | Math::INe)), 0) => Some((math, limit)),
        (Op::Math(Math::IEq), 1) => Some((Math::INe, limit)),
        _ => None,
    }
}
