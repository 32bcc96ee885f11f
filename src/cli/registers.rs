//! Notices a `--bound` or `--format` that applies to nothing.
//!
//! That is a warning, not an error: the compiler drops unused resources, so one command line may
//! well serve several variants of a shader.

use std::collections::BTreeSet;
use std::fmt;

use super::diagnostics;
use crate::document::Document;
use crate::dxil::{Resource, ResourceKind};
use crate::files::{Layer, ResourceKey};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Flag(Kind, ResourceKey);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Bound,
    Format,
}

impl Kind {
    fn affects(self, resource: &Resource) -> bool {
        match self {
            Self::Bound => {
                resource.shape.kind == ResourceKind::CBuffer || resource.count != Some(1)
            }
            Self::Format => resource.shape.kind.is_typed(),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Bound { "--bound" } else { "--format" })
    }
}

/// Without those for a heap's types, which no declaration shows.
fn named(flags: &Layer) -> impl Iterator<Item = Flag> {
    let bounds = flags.bounds.keys().map(|key| Flag(Kind::Bound, key.clone()));
    let all = bounds.chain(flags.formats.keys().map(|key| Flag(Kind::Format, key.clone())));
    all.filter(|Flag(_, key)| !matches!(key, ResourceKey::Name(name) if is_type(name)))
}

fn is_type(name: &str) -> bool {
    const STARTS: [&str; 5] = ["Texture1D", "Texture2D", "Texture3D", "TextureCube", "Sampler"];
    let bare = name.trim_start_matches("RW");
    name.contains('<')
        || bare == "ByteAddressBuffer"
        || STARTS.iter().any(|it| bare.starts_with(it))
}

fn found<'d>(document: &'d Document, key: &ResourceKey) -> impl Iterator<Item = &'d Resource> {
    let resources = document.program().resources.iter();
    let resources = resources.filter(move |&(id, resource)| match key {
        ResourceKey::Register(register) => resource.covers(*register),
        ResourceKey::Name(name) => {
            resource.name == *name || document.reflection()[id].name.as_ref() == Some(name)
        }
    });
    resources.map(|(_, resource)| resource)
}

/// The flags that mean something to this document.
pub fn used(document: &Document, flags: &Layer) -> BTreeSet<Flag> {
    named(flags).filter(|Flag(kind, key)| found(document, key).any(|it| kind.affects(it))).collect()
}

/// For a command on one file, where the message can say what is there instead.
pub fn warn_for_file(document: &Document, flags: &Layer) {
    let used = used(document, flags);
    for flag in named(flags).filter(|flag| !used.contains(flag)) {
        let Flag(kind, key) = &flag;
        let reason = match (found(document, key).next(), kind) {
            (Some(it), Kind::Format) => format!("it is a {}, which has no format", it.shape),
            (Some(it), Kind::Bound) => format!("it is one {}, and no array", it.shape),
            (None, _) => format!("the shader has nothing {}", whereabouts(key)),
        };
        let candidates: Vec<_> = (document.program().resources.iter())
            .filter(|(_, resource)| kind.affects(resource))
            .filter_map(|(_, resource)| Some(resource.register()?.to_string()))
            .collect();
        let help = format!("in this shader {kind} applies to {}", candidates.join(" "));
        warn(&flag, &reason, (!candidates.is_empty()).then_some(&help));
    }
}

pub fn warn_for_batch(used: &BTreeSet<Flag>, flags: &Layer) {
    for flag in named(flags).filter(|flag| !used.contains(flag)) {
        let what =
            if flag.0 == Kind::Bound { "constant buffer or array" } else { "typed resource" };
        warn(&flag, &format!("no shader has a {what} {}", whereabouts(&flag.1)), None);
    }
}

fn whereabouts(key: &ResourceKey) -> String {
    match key {
        ResourceKey::Register(register) => format!("at {register}"),
        ResourceKey::Name(name) => format!("named `{name}`"),
    }
}

fn warn(Flag(kind, key): &Flag, reason: &str, help: Option<&str>) {
    diagnostics::warning(&format!("{kind} {key} has no effect: {reason}"), help);
}
