//! The loads and stores of each flat variable, and the element and cell that each one names.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::stores;
use crate::ir::*;
use crate::opt::members::Linear;

pub struct Address {
    pub element: Linear,
    /// Within the element.
    pub cell: u32,
}

impl Address {
    /// `None` unless the cell is the same in whichever element `position` lands.
    pub fn of(function: &Function, position: Value, stride: u32) -> Option<Self> {
        let Linear { constant, terms } = Linear::in_steps_of(function, position, stride);
        let mut element = Linear { constant: 0, terms }.divided(stride)?;
        // The constant of `tile[i - 1]` is negative.
        let (constant, stride) = (constant.cast_signed(), stride.cast_signed());
        element.constant = constant.div_euclid(stride).cast_unsigned();
        Some(Self { element, cell: constant.rem_euclid(stride).cast_unsigned() })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access {
    pub function: FunctionId,
    pub block: BlockId,
    pub position: Value,
    pub is_store: bool,
    /// Counts up through the module.
    pub order: u32,
}

/// Only of the variables that have nothing but loads and stores.
pub struct Accesses(pub BTreeMap<VariableId, Vec<Access>>);

impl Accesses {
    pub fn of(module: &Module, is_wanted: impl Fn(&Variable) -> bool) -> Self {
        let (mut all, mut escaping, mut order) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), 0);
        for (id, function) in (0..).map(FunctionId).zip(&module.functions) {
            for block in function.block_ids() {
                for inst in function[block].insts.iter().map(|&value| &function[value]) {
                    match inst.op {
                        Op::VariableLoad(variable) | Op::VariableStore(variable) => {
                            let is_store = matches!(inst.op, Op::VariableStore(_));
                            let position = inst.arg(0);
                            order += 1;
                            let access = Access { function: id, block, position, is_store, order };
                            all.entry(variable).or_default().push(access);
                        }
                        Op::VariableAtomic(variable, _) | Op::VariableAddress(variable) => {
                            escaping.push(variable)
                        }
                        _ => {}
                    }
                }
            }
        }
        escaping.iter().for_each(|variable| _ = all.remove(variable));
        all.retain(|&id, _| {
            !matches!(module[id].kind, VariableKind::Argument(_)) && is_wanted(&module[id])
        });
        Self(all)
    }

    /// The address of each access, if all have one for elements of `stride` cells.
    pub fn addresses(&self, module: &Module, id: VariableId, stride: u32) -> Option<Vec<Address>> {
        let cells = module[id].cells;
        let count = cells.checked_div(stride).filter(|_| cells.is_multiple_of(stride))?;
        let address = |access: &Access| {
            Address::of(&module[access.function], access.position, stride).filter(|address| {
                match address.element.terms.is_empty() {
                    true => address.element.constant < count,
                    false => count > 1,
                }
            })
        };
        self.0.get(&id)?.iter().map(address).collect()
    }

    /// A store to one lane may write the whole vector, so where threads share it all must be whole.
    pub fn can_be_vector(
        &self,
        module: &Module,
        lanes: &[(VariableId, u32)],
        pieces: &[(VariableId, Piece)],
    ) -> bool {
        if module[lanes[0].0].kind != VariableKind::Shared {
            return true;
        }
        let accesses = lanes.iter().filter_map(|(id, _)| self.0.get(id)).flatten();
        let functions: FxHashSet<_> = accesses.map(|access| access.function).collect();
        functions.into_iter().map(|id| &module[id]).all(|function| {
            let locate = |value: Value| {
                let (Op::VariableLoad(id) | Op::VariableStore(id)) = function[value].op else {
                    return None;
                };
                let (_, piece) = pieces.iter().find(|it| it.0 == id)?;
                let at = Address::of(function, function[value].arg(0), piece.leaves.len() as u32)?;
                let lane = lanes.iter().position(|&it| it == (id, at.cell))?;
                Some(((), at.element, lane, lanes.len()))
            };
            let whole = stores::whole_vectors(module, function, locate);
            let mut values = function.blocks.iter().flat_map(|block| &block.insts);
            values.all(|value| {
                !matches!(function[*value].op, Op::VariableStore(_))
                    || whole.contains_key(value)
                    || locate(*value).is_none()
            })
        })
    }
}
