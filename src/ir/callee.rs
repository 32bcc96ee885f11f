//! What `Op::Call` calls: WGSL's built-ins, helpers written in WGSL, and functions of the module.

use smallvec::SmallVec;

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
}

#[derive(Clone, Debug)]
pub enum CalleeBody {
    /// The call's type is its result's. Literal arguments are not converted to a parameter's type.
    BuiltIn,
    /// A whole WGSL function, printed when something calls it.
    Text {
        source: String,
        result: Type,
        calls: Vec<CalleeId>,
        origin: Origin,
    },
    Function(FunctionId),
}

impl Module {
    pub(super) fn built_in(
        &mut self,
        name: &'static str,
        effect: Effect,
        wants: &[Want],
    ) -> CalleeId {
        let key = (name, SmallVec::from_slice(wants));
        if let Some(&known) = self.built_ins.get(&key) {
            return known;
        }
        let (name, wants) = (name.to_owned(), key.1.clone());
        let id = self.add_callee(Callee { name, effect, wants, body: CalleeBody::BuiltIn });
        self.built_ins.insert(key, id);
        id
    }

    /// A function of `assets/helpers`.
    pub fn library_helper(&mut self, name: &str) -> Option<CalleeId> {
        if let Some(&known) = self.helpers.get(name) {
            return Some(known);
        }
        let (source, effect) = library::find(name)?;
        Some(self.helper(name, effect, Origin::NONE, |_, _| source.to_owned()))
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
        if let Some(&known) = self.helpers.get(wish) {
            return known;
        }
        let name =
            if library::find(wish).is_some() { wish.to_owned() } else { self.names.claim(wish) };
        let source = write(self, &name);
        let (wants, result) = self.read_signature(&source);
        let mut calls = Vec::new();
        for called in library::called_names(&source).filter(|&called| called != name) {
            let known = self.helpers_by_name.get(called).copied();
            calls.extend(known.or_else(|| library::find(called).and(self.library_helper(called))));
        }
        let body = CalleeBody::Text { source, result, calls, origin };
        let id = self.add_callee(Callee { name: name.clone(), effect, wants, body });
        self.helpers.insert(wish.to_owned(), id);
        self.helpers_by_name.insert(name, id);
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

    fn add_callee(&mut self, callee: Callee) -> CalleeId {
        self.callees.push(callee);
        CalleeId(self.callees.len() as u32 - 1)
    }

    fn read_signature(&self, source: &str) -> (SmallVec<[Want; 8]>, Type) {
        let line = source.lines().find(|line| line.starts_with("fn ")).unwrap_or_default();
        let header = line.split_once(" {").map_or(line, |(header, _)| header);
        let (params, result) = header.rsplit_once(')').unwrap_or_default();
        let wants = params
            .split(": ")
            .skip(1)
            .map(|rest| rest.split(',').next().and_then(Type::parse).map_or(Want::Any, Want::of));
        let result = result.strip_prefix(" -> ").map_or(Type::Void, |name| self.type_named(name));
        (wants.collect(), result)
    }
}
