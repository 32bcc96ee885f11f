//! Which values the source's variables held. Labels follow their values through every rewrite and
//! hinder none; only the last pass turns them into names.

use super::*;
use crate::dxil::debug::VariablePart;

#[derive(Clone, Debug)]
pub struct Label {
    pub holder: Holder,
    pub part: VariablePart,
}

/// A value, or one lane of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holder {
    pub value: Value,
    pub lane: Option<u8>,
}

impl Function {
    pub fn label(&mut self, value: Value, part: &VariablePart) {
        if !self[value].op.is_floating() {
            self.labels.push(Label { holder: Holder { value, lane: None }, part: part.clone() });
        }
    }

    /// Looks through swizzles and vector constructors, to where the lane is computed.
    pub fn computed_at(&self, start: Holder, mut current: impl FnMut(Value) -> Value) -> Holder {
        /// Folding leaves no longer chains.
        const MAX_STEPS: usize = 8;
        let mut holder = Holder { value: current(start.value), ..start };
        for _ in 0..MAX_STEPS {
            let inst = &self[holder.value];
            let is_scalar = matches!(inst.ty, Type::Scalar(_));
            let Some(lane) = holder.lane.or(is_scalar.then_some(0)).map(usize::from) else { break };
            let inner = match (inst.op, inst.ty) {
                (Op::Swizzle(lanes), _) => lanes.as_slice().get(lane).map(|&it| (inst.arg(0), it)),
                (Op::Compose, Type::Vector(..)) => {
                    let lanes_of =
                        |&arg: &Value| (0..self[arg].ty.lanes() as u8).map(move |it| (arg, it));
                    inst.args.iter().flat_map(lanes_of).cycle().nth(lane)
                }
                _ => None,
            };
            let Some((value, lane)) = inner else { break };
            let value = current(value);
            holder = Holder { value, lane: (self[value].ty.lanes() > 1).then_some(lane) };
        }
        holder
    }

    pub(super) fn move_labels(&mut self, replacements: &mut Replacements) {
        if self.labels.is_empty() {
            return;
        }
        let mut labels = std::mem::take(&mut self.labels);
        labels.retain_mut(|label| {
            label.holder = self.computed_at(label.holder, |value| replacements.resolve(value));
            !self[label.holder.value].op.is_floating()
        });
        self.labels = labels;
    }
}
