//! Bounds on block parameters, from what each edge passes and what its branch has tested.

use super::{Range, Ranges};
use crate::ir::{BlockId, Function, Math, Op, Terminator, Type, Value};
use crate::opt::dead_code::incoming_edges;

const UNKNOWN: u64 = u32::MAX as u64;
/// No thread turns a loop this often within the time that a device allows it.
const MAX_TURNS: u64 = 1 << 24;

impl Ranges {
    /// Also knows the thread ids and the loop counters, at the cost of a walk over the function.
    pub fn with_loops(function: &Function, thread_group: Option<[u32; 3]>) -> Self {
        let mut ranges = Self { thread_group, ..Self::default() };
        if function.blocks.iter().skip(1).all(|block| block.params.is_empty()) {
            return ranges;
        }
        let incoming = incoming_edges(function);
        for &block in function.dominators().reverse_postorder().iter().skip(1) {
            for (position, &param) in function[block].params.iter().enumerate() {
                if function[param].ty.matches(Type::U32) {
                    let edges = &incoming[block.index()];
                    let bound = ranges.of_param(function, param, position, edges);
                    ranges.params.insert(param, Range::new(0.0, bound as f64));
                    // What was worked out meanwhile took the parameter to be anything.
                    ranges.forget();
                    let reach = ranges.of_counter(function, param, position, edges);
                    ranges.counters.insert(param, reach.min(bound));
                }
            }
        }
        ranges
    }

    /// As [`Self::most`], where a loop's counter only gets as far as it has time to count. This tells
    /// an index that may be too large from one that may wrap around, as a negative one does.
    pub fn reach(&self, function: &Function, value: Value) -> u64 {
        self.counters.get(&value).copied().unwrap_or_else(|| self.most(function, value))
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
                true => step = step.max(self.most(function, next.arg(1))),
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
                _ => most = most.max(self.most(function, passed)),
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
