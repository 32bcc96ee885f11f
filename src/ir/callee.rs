//! What `Op::Call` calls: WGSL's built-ins, helpers written in WGSL, and functions of the module.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::uniformity::Rules;
use super::wgsl_scan::{FunctionText, called_names};
use super::{CalleeId, Effect, FunctionId, Module, Origin, Type, library};

/// The sign that an integer operand must have in WGSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
pub struct Callee {
    pub name: String,
    pub effect: Effect,
    pub wants: SmallVec<[Want; 8]>,
    pub body: CalleeBody,
    /// Those of a built-in, or of the built-ins that a helper's own text calls.
    pub rules: Rules,
}

#[derive(Clone, Debug)]
pub enum CalleeBody {
    /// The call's type is its result's. Literal arguments are not converted to a parameter's type.
    BuiltIn,
    /// A whole WGSL function, printed when something calls it.
    Text {
        /// Borrowed from the library, whose helpers name nothing of the module.
        source: Cow<'static, str>,
        result: Type,
        calls: Vec<CalleeId>,
        origin: Origin,
    },
    Function(FunctionId),
}

/// Finds the callees that a module has already.
#[derive(Clone, Debug, Default)]
pub(super) struct Known {
    /// A list will do, since WGSL has only so many.
    built_ins: Vec<(&'static str, CalleeId)>,
    /// By the name in the WGSL.
    helpers: FxHashMap<Cow<'static, str>, CalleeId>,
    /// Those written on demand, by the name that was asked for.
    wishes: FxHashMap<String, CalleeId>,
}

impl Module {
    pub(super) fn built_in(
        &mut self,
        name: &'static str,
        effect: Effect,
        wants: &[Want],
    ) -> CalleeId {
        let is_same =
            |&&(known, id): &&(&str, CalleeId)| known == name && *self[id].wants == *wants;
        if let Some(&(_, known)) = self.known_callees.built_ins.iter().find(is_same) {
            return known;
        }
        let (wants, rules) = (SmallVec::from_slice(wants), Rules::of_call(name));
        let body = CalleeBody::BuiltIn;
        let id = self.add_callee(Callee { name: name.to_owned(), effect, wants, body, rules });
        self.known_callees.built_ins.push((name, id));
        id
    }

    /// A function of `assets/helpers`.
    pub fn library_helper(&mut self, name: &str) -> Option<CalleeId> {
        if let Some(&known) = self.known_callees.helpers.get(name) {
            return Some(known);
        }
        let &library::Helper { source, ref text, result, effect, ref called } =
            library::find(name)?;
        let (calls, rules) = self.link_calls(called.iter().copied());
        let body = CalleeBody::Text { source: source.into(), result, calls, origin: Origin::NONE };
        let wants = text.wants.clone();
        let id = self.add_callee(Callee { name: name.to_owned(), effect, wants, body, rules });
        self.known_callees.helpers.insert(text.name.into(), id);
        Some(id)
    }

    /// The helper known as `wish`, written on first use by `write`, which is given the name to use.
    ///
    /// Its signature must stand on one line. It may call the library and earlier helpers. If it
    /// mentions a global, its own variables must take their names from `names::HELPER_LOCALS`.
    pub fn helper(
        &mut self,
        wish: &str,
        effect: Effect,
        origin: Origin,
        write: impl FnOnce(&mut Self, &str) -> String,
    ) -> CalleeId {
        if let Some(&known) = self.known_callees.wishes.get(wish) {
            return known;
        }
        let name = self.names.claim(wish);
        let source = write(self, &name);
        let id = self.add_helper(name, effect, origin, source);
        self.known_callees.wishes.insert(wish.to_owned(), id);
        id
    }

    fn add_helper(
        &mut self,
        name: String,
        effect: Effect,
        origin: Origin,
        source: String,
    ) -> CalleeId {
        let FunctionText { wants, result, body, .. } =
            FunctionText::read(&source).unwrap_or_default();
        let result = result.map_or(Type::Void, |name| self.type_named(name));
        let (calls, rules) = self.link_calls(called_names(body));
        let body = CalleeBody::Text { source: source.into(), result, calls, origin };
        let id = self.add_callee(Callee { name: name.clone(), effect, wants, body, rules });
        self.known_callees.helpers.insert(name.into(), id);
        id
    }

    /// The helpers among `called`, and the rules that the built-ins among them are under.
    fn link_calls<'a>(&mut self, called: impl Iterator<Item = &'a str>) -> (Vec<CalleeId>, Rules) {
        let (mut calls, mut rules) = (Vec::new(), Rules::default());
        for name in called {
            match self.library_helper(name) {
                Some(helper) => calls.push(helper),
                None => rules.include(Rules::of_call(name)),
            }
        }
        (calls, rules)
    }

    /// Makes a function of the module callable.
    pub fn callee_for(&mut self, id: FunctionId, effect: Effect) -> CalleeId {
        let function = &self.functions[id.index()];
        let params = function.blocks.iter().take(1).flat_map(|entry| &entry.params);
        let wants = params.map(|&param| Want::of(function[param].ty)).collect();
        let name = function.name.clone();
        let body = CalleeBody::Function(id);
        self.add_callee(Callee { name, effect, wants, body, rules: Rules::default() })
    }

    fn add_callee(&mut self, callee: Callee) -> CalleeId {
        self.callees.push(callee);
        CalleeId(self.callees.len() as u32 - 1)
    }
}
