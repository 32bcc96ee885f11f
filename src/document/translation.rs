//! What translating one entry point gives.

use std::borrow::Cow;
use std::sync::Arc;

use super::validate;
use crate::dxil::Register;
use crate::finding::{Allowed, Class, Finding, Severity};
use crate::interface::{Interface, Source};
use crate::print::SourceMap;
use crate::profile::Dialect;
use crate::wgsl::Wgsl;

/// How a translation ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The WGSL is complete. There may be warnings and notes.
    Ok,
    /// The findings name what cannot be translated under these options.
    Refused,
    /// dxlens is at fault, and a finding says how.
    Bug,
}

impl Status {
    /// `ok`, `refused` or `bug`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Refused => "refused",
            Self::Bug => "bug",
        }
    }
}

/// One binding of the WGSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoundResource<'a> {
    /// The variable's name in the WGSL.
    pub name: &'a str,
    /// Its `@group`.
    pub group: u32,
    /// Its `@binding`.
    pub binding: u32,
    /// The register that it stands for; `None` for a descriptor heap, or for a binding that the
    /// translation added. A buffer and its counter share a register.
    pub register: Option<Register>,
}

/// The WGSL for one entry point, with everything that was found on the way.
#[derive(Clone, Debug)]
pub struct Translation {
    pub(super) wgsl: Wgsl,
    pub(super) interface: Interface,
    pub(super) findings: Vec<Finding>,
    pub(super) dialect: Dialect,
    /// Among the entry points of the document.
    pub(super) entry_index: usize,
    /// For the findings that a target adds.
    pub(super) allowed: Allowed,
    /// What naga read for its verdict, which spares each target another reading.
    pub(super) parsed: Option<Arc<naga::Module>>,
}

impl Translation {
    /// Whether the WGSL can be used.
    pub fn status(&self) -> Status {
        let errors = self.findings.iter().filter(|finding| finding.severity() == Severity::Error);
        let statuses = errors.map(|finding| match finding.class() {
            Class::Bug => Status::Bug,
            _ => Status::Refused,
        });
        statuses.max().unwrap_or(Status::Ok)
    }

    /// Errors first, then warnings, then notes, each in the order of the listing.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The WGSL, if the status is [`Status::Ok`].
    pub fn wgsl(&self) -> Option<&str> {
        (self.status() == Status::Ok).then(|| self.text())
    }

    /// The WGSL as far as it got, whatever the status. After an error it is only fit for reading,
    /// and ends in a comment that says so.
    pub fn text(&self) -> &str {
        &self.wgsl.text
    }

    /// The name of the entry point in the WGSL.
    pub fn entry_name(&self) -> &str {
        &self.interface.entry
    }

    /// The resources that the WGSL declares.
    pub fn bindings(&self) -> impl Iterator<Item = BoundResource<'_>> {
        self.interface.bindings.iter().map(|binding| BoundResource {
            name: &binding.name,
            group: binding.slot.group,
            binding: binding.slot.binding,
            register: match binding.source {
                Source::Register(register) => Some(register),
                _ => None,
            },
        })
    }

    pub(crate) fn source_map(&self) -> &SourceMap {
        &self.wgsl.map
    }

    /// All that a pipeline needs: bindings with their kinds and formats, varyings, the workgroup
    /// size, and the features and limits.
    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    /// The text as naga and wgpu must be given it. Byte offsets are those of [`Self::text`].
    pub fn naga_text(&self) -> Cow<'_, str> {
        validate::text_for_naga(self.text(), self.dialect)
    }
}
