//! Direct3D's operations as HLSL spells them, for code that is not lowered to another API.

use super::{Builder, Callee, CalleeBody, Effect, Op, Type, Value, Want};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Intrinsic {
    Function,
    /// A function for which several calls on scalars can be one on a vector.
    LaneWise,
    /// Of its first operand.
    Method,
    /// A function that gives each lane of its result in one more, `out` argument.
    FunctionWithOut,
    MethodWithOut,
    /// (place, value): stores to the lanes of a vector whose bits are set.
    Assign(u8),
}

impl Intrinsic {
    pub fn has_out(self) -> bool {
        matches!(self, Self::FunctionWithOut | Self::MethodWithOut)
    }
}

impl Builder<'_> {
    /// Each operand comes with the type that selects the overload, if it has a say in that.
    pub fn intrinsic(
        &mut self,
        (name, intrinsic): (&str, Intrinsic),
        effect: Effect,
        ty: Type,
        operands: &[(Value, Want)],
    ) -> Value {
        let (args, wants): (Vec<_>, Vec<_>) = operands.iter().copied().unzip();
        let callees = &mut self.module.callees;
        let is_same = |it: &Callee| {
            matches!(it.body, CalleeBody::Intrinsic(known) if known == intrinsic)
                && (it.name.as_str(), it.effect, &it.wants) == (name, effect, &wants)
        };
        let position = callees.iter().position(is_same).unwrap_or_else(|| {
            let body = CalleeBody::Intrinsic(intrinsic);
            callees.push(Callee { name: name.to_owned(), effect, wants, body });
            callees.len() - 1
        });
        self.emit(Op::Call(super::CalleeId(position as u32)), ty, &args)
    }
}
