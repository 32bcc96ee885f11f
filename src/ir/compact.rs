//! Lays a function's values out in the order that its blocks hold them.

use rustc_hash::FxHashMap;

use super::{Function, Inst, Replacements, Value};

const DROPPED: Value = Value(u32::MAX);

/// Indexed by old value: its new one.
pub(super) struct Renumbering(Vec<Value>);

impl Renumbering {
    fn kept(&self, old: Value) -> Option<Value> {
        Some(self.0[old.index()]).filter(|&new| new != DROPPED)
    }

    /// For a value that is in use.
    #[inline]
    pub fn of(&self, old: Value) -> Value {
        let new = self.0[old.index()];
        assert!(new != DROPPED, "a value in use lies in no block");
        new
    }

    fn change_keys<T>(&self, map: &mut FxHashMap<Value, T>) {
        *map = map.drain().filter_map(|(old, held)| Some((self.kept(old)?, held))).collect();
    }
}

impl Function {
    /// Drops the dead values and renumbers the rest, so no value may be held across this.
    pub fn compact(&mut self) {
        self.move_labels(&mut Replacements::default());
        let new = self.move_live_values();
        self.values.iter_mut().for_each(|inst| inst.args.map_padded(|arg| new.of(arg)));
        for block in &mut self.blocks {
            block.params.iter_mut().chain(&mut block.insts).for_each(|it| *it = new.of(*it));
            block.terminator.map_values(|value| new.of(value));
        }
        new.change_keys(&mut self.ports);
        new.change_keys(&mut self.names);
        new.change_keys(&mut self.spare_names);
        self.labels.retain_mut(|label| {
            new.kept(label.holder.value).inspect(|&value| label.holder.value = value).is_some()
        });
        self.renumber_floating(&new);
    }

    /// Those that belong to no block go first, which keeps the absent one in its place.
    fn move_live_values(&mut self) -> Renumbering {
        let placed: usize = self.blocks.iter().map(|it| it.params.len() + it.insts.len()).sum();
        let mut old = std::mem::replace(&mut self.values, Vec::with_capacity(2 * placed));
        let mut new = vec![DROPPED; old.len()];
        let mut keep = |value: Value, inst: &mut Inst| {
            new[value.index()] = Value(self.values.len() as u32);
            self.values.push(Inst { args: std::mem::take(&mut inst.args), ..*inst });
        };
        for (value, inst) in (0..).map(Value).zip(&mut old) {
            if inst.op.is_floating() {
                keep(value, inst);
            }
        }
        for block in &self.blocks {
            block.params.iter().chain(&block.insts).for_each(|&it| keep(it, &mut old[it.index()]));
        }
        Renumbering(new)
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::*;

    #[test]
    fn compacting_drops_the_dead_and_keeps_what_refers_to_the_living() {
        let (mut function, word) = (Function::new(String::new()), Type::Scalar(Scalar::U32));
        let add = |function: &mut Function, args: &[Value]| {
            function.add_value(Inst::new(Op::Math(Math::IAdd), word, args, Origin::NONE))
        };
        let param = function.add_param(BlockId::ENTRY, word, Origin::NONE);
        let dead = add(&mut function, &[param, param]);
        let [small, large] = [1, 1000].map(|bits| function.constant(Scalar::U32, bits));
        let first = add(&mut function, &[param, small]);
        let second = add(&mut function, &[first, large]);
        function[BlockId::ENTRY].insts = vec![first, second];
        function[BlockId::ENTRY].terminator = Terminator::Return(second);
        function.names.extend([(dead, "dead".to_owned()), (second, "sum".to_owned())]);
        function.spare_names.insert(first, "spare".to_owned());
        function.ports.insert(param, Port::InvariantPosition);

        function.compact();

        let [small, large, param, first, second] = [1, 2, 3, 4, 5].map(Value);
        assert_eq!([1, 1000].map(|bits| function.constant(Scalar::U32, bits)), [small, large]);
        assert_eq!(function.values.len(), 6);
        let block = &function[BlockId::ENTRY];
        assert_eq!((&block.params[..], &block.insts[..]), (&[param][..], &[first, second][..]));
        assert_eq!(function[first].args[..], [param, small]);
        assert_eq!(function[second].args[..], [first, large]);
        assert_eq!(block.terminator.operand(), second);
        assert_eq!(Vec::from_iter(function.names), [(second, "sum".to_owned())]);
        assert_eq!(function.spare_names[&first], "spare");
        assert_eq!(function.ports[&param], Port::InvariantPosition);
    }
}
