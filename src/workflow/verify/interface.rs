//! What a host would notice if one container took the place of another.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::facts::{self, Fact};
use crate::document::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChangeKind {
    Stage,
    ShaderModel,
    Signature,
    Binding,
    /// The second no longer uses a resource, so the compiler dropped it.
    UnusedBinding,
    RootSignature,
    Attribute,
    /// An entry point, a function or a subobject of a library.
    Export,
    /// What the device must support. Compilers of different ages disagree on this.
    Features,
}

/// One difference between two interfaces.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct InterfaceChange {
    pub kind: ChangeKind,
    /// Such as `input TEXCOORD1` or `binding t3`.
    pub subject: String,
    /// `None` where a container lacks the subject.
    pub first: Option<String>,
    pub second: Option<String>,
    /// False if a host that binds the first can bind the second all the same.
    pub matters: bool,
}

impl fmt::Display for InterfaceChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = &self.subject;
        match (&self.first, &self.second) {
            (Some(first), Some(second)) => write!(f, "{subject} was {first}; now {second}"),
            (Some(first), None) if self.kind == ChangeKind::UnusedBinding => {
                write!(f, "{subject} is no longer used ({first})")
            }
            (Some(first), None) => write!(f, "{subject} is gone ({first})"),
            (None, second) => write!(f, "{subject} is new ({})", second.as_deref().unwrap_or("")),
        }
    }
}

impl Document {
    /// How the interface of `second` differs from this one's: stage, shader model, signatures,
    /// attributes, exports, bindings and root signature.
    pub fn interface_changes(&self, second: &Self) -> Vec<InterfaceChange> {
        let facts = [self, second].map(facts::of);
        let values = facts.each_ref().map(|it| by_subject(it));
        let mut seen = FxHashSet::default();
        let change = |fact: &Fact| {
            let of = |subject: &str| values.each_ref().map(|it| it.get(subject));
            let [first, second] = of(&fact.subject);
            let is_moot = fact.parent.as_deref().map(of).is_some_and(|[a, b]| a != b)
                || fact.is_optional && (first.is_none() || second.is_none());
            let is_dropped = || {
                let kept = second.map_or(&[][..], Vec::as_slice);
                first.is_some_and(|all| kept.iter().all(|it| all.contains(it)))
            };
            let kind = match fact.kind {
                _ if first == second || is_moot => return None,
                ChangeKind::Binding if is_dropped() => ChangeKind::UnusedBinding,
                kind => kind,
            };
            let [first, second] = [first, second].map(|it| it.map(|all| all.join(" and ")));
            let matters = !matches!(kind, ChangeKind::UnusedBinding | ChangeKind::Features);
            Some(InterfaceChange { kind, subject: fact.subject.clone(), first, second, matters })
        };
        facts.iter().flatten().filter(|it| seen.insert(&it.subject)).filter_map(change).collect()
    }
}

/// A library may have several resources at one register.
fn by_subject(facts: &[Fact]) -> FxHashMap<&str, Vec<&str>> {
    let mut values = FxHashMap::<_, Vec<_>>::default();
    for fact in facts {
        values.entry(fact.subject.as_str()).or_default().push(fact.value.as_str());
    }
    values.values_mut().for_each(|it| it.sort_unstable());
    values
}
