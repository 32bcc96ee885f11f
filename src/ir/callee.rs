//! What `Op::Call` calls: built-ins, helpers in the target's language, and functions of the module.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{BuiltIn, CalleeId, Effect, Flow, FunctionId, Helper, Intrinsic, Module, Type};

/// The sign that an integer operand must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Want {
    Any,
    Signed,
    Unsigned,
    /// That of the instruction's own type.
    Result,
}

impl Want {
    pub fn of(ty: Type) -> Self {
        match (ty.is_integer(), ty.is_signed()) {
            (false, _) => Self::Any,
            (true, true) => Self::Signed,
            (true, false) => Self::Unsigned,
        }
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct Callee {
    pub name: String,
    pub effect: Effect,
    /// One for each argument.
    pub wants: Vec<Want>,
    pub body: CalleeBody,
}

#[derive(Clone, Debug)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum CalleeBody {
    /// The call's type is its result's. Literal arguments are not converted to a parameter's type.
    BuiltIn(BuiltIn),
    Helper(Box<Helper>),
    Function(FunctionId),
    /// The call's type is its result's.
    Intrinsic(Intrinsic),
}

impl Callee {
    pub fn helper(&self) -> Option<&Helper> {
        match &self.body {
            CalleeBody::Helper(helper) => Some(helper),
            _ => None,
        }
    }

    pub fn is_broadcast(&self) -> bool {
        self.helper().is_some_and(|helper| helper.uses.flow == Flow::Broadcasts)
    }

    /// The built-ins that it is, or that it calls itself.
    pub fn built_ins(&self) -> &[BuiltIn] {
        match &self.body {
            CalleeBody::BuiltIn(built_in) => std::slice::from_ref(built_in),
            CalleeBody::Helper(helper) => &helper.uses.built_ins,
            CalleeBody::Function(_) | CalleeBody::Intrinsic(_) => &[],
        }
    }
}

/// Finds the callees that a module has already.
#[derive(Clone, Debug, Default)]
pub(super) struct Known {
    /// A list will do, since a shader calls few different ones.
    built_ins: Vec<(BuiltIn, CalleeId)>,
    /// Keyed by the name that was asked for.
    helpers: FxHashMap<Cow<'static, str>, CalleeId>,
}

impl Module {
    pub(super) fn built_in(&mut self, built_in: BuiltIn, wants: &[Want]) -> CalleeId {
        let is_same =
            |&&(known, id): &&(BuiltIn, CalleeId)| known == built_in && *self[id].wants == *wants;
        if let Some(&(_, known)) = self.known_callees.built_ins.iter().find(is_same) {
            return known;
        }
        let id = self.add_callee(Callee {
            name: built_in.name().to_owned(),
            effect: built_in.effect(),
            wants: wants.to_vec(),
            body: CalleeBody::BuiltIn(built_in),
        });
        self.known_callees.built_ins.push((built_in, id));
        id
    }

    pub fn find_helper(&self, key: &str) -> Option<CalleeId> {
        self.known_callees.helpers.get(key).copied()
    }

    /// [`Self::find_helper`] finds it by `key` from now on.
    pub fn add_helper(
        &mut self,
        key: Cow<'static, str>,
        name: String,
        effect: Effect,
        helper: Helper,
    ) -> CalleeId {
        let wants = helper.params.iter().map(|&ty| Want::of(ty)).collect();
        let body = CalleeBody::Helper(Box::new(helper));
        let id = self.add_callee(Callee { name, effect, wants, body });
        self.known_callees.helpers.insert(key, id);
        id
    }

    /// Makes a function of the module callable.
    pub fn callee_for(&mut self, id: FunctionId, effect: Effect) -> CalleeId {
        let function = &self.functions[id.index()];
        let params = function.blocks.iter().take(1).flat_map(|entry| &entry.params);
        let wants = params.map(|&param| Want::of(function[param].ty)).collect();
        let name = function.name.clone();
        self.add_callee(Callee { name, effect, wants, body: CalleeBody::Function(id) })
    }

    /// `None` for a built-in, whose result follows from its operands.
    pub fn result_of(&self, callee: CalleeId) -> Option<Type> {
        match &self[callee].body {
            CalleeBody::Helper(helper) => Some(helper.result),
            CalleeBody::Function(id) => Some(self[*id].result.unwrap_or(Type::Void)),
            CalleeBody::BuiltIn(_) | CalleeBody::Intrinsic(_) => None,
        }
    }

    fn add_callee(&mut self, callee: Callee) -> CalleeId {
        self.callees.push(callee);
        CalleeId(self.callees.len() as u32 - 1)
    }
}
