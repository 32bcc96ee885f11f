//! Functions that are given as text in the target's language. Each declares its signature and all
//! that it uses, so nothing has to read the text.

use std::borrow::Cow;

use super::{BuiltIn, CalleeId, Effect, GlobalId, Module, Origin, Type, TypeId};

#[derive(Clone, Debug)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct Helper {
    /// The whole function, which is printed when something calls it.
    pub source: Cow<'static, str>,
    pub params: Vec<Type>,
    pub result: Type,
    pub uses: Uses,
    #[cfg_attr(test, serde(skip))]
    pub origin: Origin,
}

/// What a helper's text refers to.
#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct Uses {
    /// Pure ones need not be listed.
    pub built_ins: Vec<BuiltIn>,
    pub helpers: Vec<CalleeId>,
    pub globals: Vec<GlobalId>,
    pub types: Vec<TypeId>,
    pub flow: Flow,
}

/// What a helper's control flow means for the uniformity rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Flow {
    /// It makes no call under a rule, or has no branch.
    #[default]
    Straight,
    /// A call under a rule may stand behind a branch, which its callers cannot see.
    Branches,
    /// It hands its argument to the whole group, which makes the result provably uniform.
    Broadcasts,
}

/// Spells the names in a helper's text, and records each as a use.
pub struct HelperWriter<'a> {
    pub module: &'a mut Module,
    name: String,
    helper: Helper,
}

impl HelperWriter<'_> {
    /// Declares the signature, and spells it from `fn` up to the body's brace.
    pub fn signature(&mut self, params: &[(&str, Type)], result: Type) -> String {
        let mut text = String::with_capacity(256);
        text.extend(["fn ", &self.name, "("]);
        for (position, &(name, ty)) in params.iter().enumerate() {
            text.extend([if position == 0 { "" } else { ", " }, name, ": "]);
            self.write_type(ty, &mut text);
        }
        text.push(')');
        if result != Type::Void {
            text.push_str(" -> ");
            self.write_type(result, &mut text);
        }
        self.helper.params = params.iter().map(|param| param.1).collect();
        self.helper.result = result;
        text
    }

    pub fn ty(&mut self, ty: Type) -> String {
        let mut name = String::new();
        self.write_type(ty, &mut name);
        name
    }

    fn write_type(&mut self, ty: Type, out: &mut String) {
        if let Type::Declared(id) = ty {
            add(&mut self.helper.uses.types, id);
        }
        self.module.write_type_name(ty, out);
    }

    pub fn global(&mut self, id: GlobalId) -> String {
        add(&mut self.helper.uses.globals, id);
        self.module[id].name.clone()
    }

    pub fn helper(&mut self, id: CalleeId) -> String {
        add(&mut self.helper.uses.helpers, id);
        self.module[id].name.clone()
    }

    pub fn built_in(&mut self, built_in: BuiltIn) -> &'static str {
        add(&mut self.helper.uses.built_ins, built_in);
        built_in.name()
    }

    pub fn set_flow(&mut self, flow: Flow) {
        self.helper.uses.flow = flow;
    }
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl Module {
    /// The helper that is asked for as `name_hint`. On first use, `write` gives its text.
    ///
    /// If it mentions a global, its own variables must have names that no global can get.
    pub fn helper(
        &mut self,
        name_hint: &str,
        effect: Effect,
        origin: Origin,
        write: impl FnOnce(&mut HelperWriter<'_>) -> String,
    ) -> CalleeId {
        if let Some(known) = self.find_helper(name_hint) {
            return known;
        }
        let (source, params, uses) = Default::default();
        let helper = Helper { source, params, result: Type::Void, uses, origin };
        let mut writer = HelperWriter { name: self.names.claim(name_hint), module: self, helper };
        let source = write(&mut writer).into();
        let HelperWriter { name, helper, .. } = writer;
        self.add_helper(name_hint.to_owned().into(), name, effect, Helper { source, ..helper })
    }
}
