//! Finds the stores that write a whole vector between them, so that one can do at the last of them.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Effect, Function, Module, Op, Value};

/// Stores to some lanes of one element's vector.
struct Run<E> {
    element: E,
    stores: SmallVec<[(usize, Value); 4]>,
}

/// Each such store, with the last of its run. For a load or a store of interest, `locate` gives the
/// field, the element, the lane and the vector's length.
pub fn whole_vectors<F: Hash + Eq, E: PartialEq>(
    module: &Module,
    function: &Function,
    locate: impl Fn(Value) -> Option<(F, E, usize, usize)>,
) -> FxHashMap<Value, Value> {
    let mut found = FxHashMap::default();
    for block in &function.blocks {
        let mut runs: FxHashMap<F, Run<E>> = FxHashMap::default();
        for &value in &block.insts {
            let op = function[value].op;
            let is_store = matches!(op, Op::VariableStore(_));
            let Some((field, element, lane, lanes)) = locate(value) else {
                // Any other variable is other memory, but a barrier or an atomic may publish this.
                if !is_store && !matches!(module.effect(op), Effect::Pure | Effect::Read) {
                    runs.clear();
                }
                continue;
            };
            let run = runs.remove(&field).filter(|run| run.stores.iter().all(|it| it.0 != lane));
            if !is_store {
                runs.extend(run.map(|run| (field, run)));
                continue;
            }
            let run = run.filter(|run| run.element == element);
            let mut run = run.unwrap_or(Run { element, stores: SmallVec::new() });
            run.stores.push((lane, value));
            if run.stores.len() == lanes {
                found.extend(run.stores.iter().map(|&(_, store)| (store, value)));
            } else {
                runs.insert(field, run);
            }
        }
    }
    found
}
