//! Notices a `--bound` or `--format` that applies to nothing.
//!
//! That is a warning, not an error: the compiler drops unused resources, so one command line may
//! well serve several variants of a shader.

use std::collections::BTreeSet;

use super::diagnostics;
use crate::document::Document;
use crate::dxil::{Register, Resource, ResourceKind};
use crate::profile::Options;

fn named(options: &Options) -> impl Iterator<Item = Register> {
    options.bound.keys().chain(options.formats.keys()).copied()
}

fn is_affected(resource: &Resource) -> bool {
    resource.shape.kind == ResourceKind::CBuffer || resource.shape.kind.is_typed()
}

fn resources(document: &Document) -> impl Iterator<Item = &Resource> {
    document.program().resources.iter().map(|(_, resource)| resource)
}

/// The registers named in `options` that mean something to this document.
pub fn used(document: &Document, options: &Options) -> BTreeSet<Register> {
    let is_used = |&register: &Register| {
        resources(document).any(|resource| resource.covers(register) && is_affected(resource))
    };
    named(options).filter(is_used).collect()
}

/// For a command on one file, where the message can say what is there instead.
pub fn warn_for_file(document: &Document, options: &Options) {
    let used = used(document, options);
    for register in named(options).filter(|register| !used.contains(register)) {
        let reason = match resources(document).find(|resource| resource.covers(register)) {
            Some(resource) => format!("it is a {}, which has no format", resource.shape),
            None => format!("the shader has nothing at {register}"),
        };
        let candidates: Vec<_> = resources(document)
            .filter(|resource| is_affected(resource))
            .filter_map(Resource::register)
            .filter(|&candidate| flag(candidate) == flag(register))
            .map(|candidate| candidate.to_string())
            .collect();
        let help = format!("in this shader {} applies to {}", flag(register), candidates.join(" "));
        warn(register, &reason, (!candidates.is_empty()).then_some(&help));
    }
}

pub fn warn_for_batch(used: &BTreeSet<Register>, options: &Options) {
    for register in named(options).filter(|register| !used.contains(register)) {
        let kind = if flag(register) == BOUND { "constant buffer" } else { "typed resource" };
        warn(register, &format!("no shader has a {kind} at {register}"), None);
    }
}

const BOUND: &str = "--bound";

fn flag(register: Register) -> &'static str {
    if register.class == crate::dxil::ResourceClass::Cbv { BOUND } else { "--format" }
}

fn warn(register: Register, reason: &str, help: Option<&str>) {
    diagnostics::warning(&format!("{} {register} has no effect: {reason}", flag(register)), help);
}
