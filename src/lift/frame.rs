//! What the values and blocks of one call of one function have become.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::{Lifted, Outcome, Refusal, malformed};
use crate::bitcode::{self, Body, FunctionId, InstId, InstKind, Operand};
use crate::ir::{BlockId, Value};
use crate::structure::Dominators;

/// A phi with more values than this gets a table, since each edge looks one up.
const MAX_SEARCHED: usize = 8;

static NO_BODY: LazyLock<Body> = LazyLock::new(Body::default);

/// What an instruction has become, and its block.
#[derive(Clone)]
pub struct Definition {
    pub value: Lifted,
    pub home: bitcode::BlockId,
    /// Its type is one scalar that needs no extending.
    pub is_whole: bool,
}

/// One call of one function.
pub struct Frame<'a> {
    pub body: &'a Body,
    pub constant_depth: u32,
    pub function: FunctionId,
    pub call_depth: u32,
    arguments: Vec<Lifted>,
    /// Indexed by instruction.
    pub values: Vec<Option<Definition>>,
    pub current: bitcode::BlockId,
    pub dominators: Arc<Dominators>,
    /// Indexed by block: where it starts in the IR, once an edge leads there.
    pub starts: Vec<Option<BlockId>>,
    incoming: FxHashMap<(InstId, bitcode::BlockId), Operand>,
    /// Where a call goes on, and its result.
    pub continuation: Option<(BlockId, Lifted)>,
}

impl<'a> Frame<'a> {
    pub fn empty() -> Self {
        Self::new(&NO_BODY, FunctionId(0), Vec::new(), 0)
    }

    pub fn new(
        body: &'a Body,
        function: FunctionId,
        arguments: Vec<Lifted>,
        call_depth: u32,
    ) -> Self {
        let dominators = Dominators::new(body.blocks.len(), |block| {
            body.successors(bitcode::BlockId(block.0)).map(|next| BlockId(next.0))
        });
        let mut incoming = FxHashMap::default();
        for (id, pairs) in body.blocks.iter().flat_map(|block| phis(body, block)) {
            if pairs.len() > MAX_SEARCHED {
                incoming.extend(pairs.iter().map(|&(value, from)| ((id, from), value)));
            }
        }
        let mut values = Vec::new();
        values.resize_with(body.insts.len(), || None);
        Self {
            body,
            constant_depth: 0,
            function,
            call_depth,
            arguments,
            values,
            current: bitcode::BlockId(0),
            dominators: Arc::new(dominators),
            starts: vec![None; body.blocks.len()],
            incoming,
            continuation: None,
        }
    }

    #[inline]
    fn definition(&self, id: InstId) -> Option<&Definition> {
        self.values[id.index()].as_ref().filter(|known| {
            known.home == self.current
                || self.dominators.dominates(BlockId(known.home.0), BlockId(self.current.0))
        })
    }

    /// `None` unless it is defined on every path to the current block.
    pub fn find(&self, id: InstId) -> Option<&Lifted> {
        self.definition(id).map(|known| &known.value)
    }

    pub fn value(&self, id: InstId) -> Outcome {
        let undefined = || malformed("an operand is not defined on every path to its use");
        self.find(id).cloned().ok_or_else(undefined)
    }

    #[inline]
    pub fn whole_scalar(&self, id: InstId) -> Option<Value> {
        match self.definition(id)? {
            &Definition { value: Lifted::Scalar(value), is_whole: true, .. } => Some(value),
            _ => None,
        }
    }

    /// The value that a phi with these `pairs` takes from the current block.
    pub fn incoming(&self, phi: InstId, pairs: &[(Operand, bitcode::BlockId)]) -> Option<Operand> {
        match pairs.len() {
            ..=MAX_SEARCHED => pairs.iter().rfind(|pair| pair.1 == self.current).map(|pair| pair.0),
            _ => self.incoming.get(&(phi, self.current)).copied(),
        }
    }

    pub fn argument(&self, index: u32) -> Outcome {
        self.arguments.get(index as usize).cloned().ok_or(Refusal::Inherited)
    }
}

/// Those at the start of a block, each with its value for each predecessor.
pub fn phis<'a>(
    body: &'a Body,
    block: &bitcode::Block,
) -> impl Iterator<Item = (InstId, &'a [(Operand, bitcode::BlockId)])> {
    block.insts().map_while(|id| match &body[id].kind {
        InstKind::Phi { incoming } => Some((id, &incoming[..])),
        _ => None,
    })
}
