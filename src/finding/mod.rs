//! Refusals, warnings and notes, as data.

mod allow;
mod codes;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub use allow::{Allowed, NotAllowable};
pub use codes::Code;

/// How much a finding matters. Only errors refuse a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// What kind of thing a finding says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Class {
    /// The input breaks DXIL's rules.
    Malformed,
    /// The target cannot express this.
    TargetLimit,
    /// The target could express this, but dxlens does not translate it.
    NotImplemented,
    /// Results may differ from Direct3D's.
    Approximated,
    /// Results are exact, at some cost in speed.
    Emulated,
    /// The shader does not say, so a default was chosen.
    Assumed,
    /// A fault in dxlens.
    Bug,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::TargetLimit => "target-limit",
            Self::NotImplemented => "not-implemented",
            Self::Approximated => "approximated",
            Self::Emulated => "emulated",
            Self::Assumed => "assumed",
            Self::Bug => "bug",
        }
    }
}

/// One DXIL instruction: its function's place in the module, and its own in that function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct InstructionId {
    pub(crate) function: u32,
    pub(crate) index: u32,
}

/// What a finding is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Site {
    Module,
    /// A resource, by its register or, in a descriptor heap, its name.
    Resource(String),
    /// A signature element, by its semantic.
    Signature(String),
    Instruction(InstructionId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    pub code: Code,
    pub site: Site,
    /// One short lower-case sentence.
    pub message: String,
    /// The instruction's offset in bits from the start of the bitcode.
    pub bit: Option<u64>,
    /// The bytes of the WGSL text that a validator complained of.
    pub wgsl: Option<Range<usize>>,
    /// The feature or limit whose lack is the cause.
    pub need: Option<&'static str>,
    /// Other places that explain this one.
    pub related: Vec<(Site, String)>,
    /// As `bit`, for each of them.
    pub(crate) related_bits: Vec<Option<u64>>,
    /// An error that the user has accepted.
    pub(crate) is_allowed: bool,
}

impl Finding {
    pub(crate) fn new(code: Code, site: Site, message: impl Into<String>) -> Self {
        Self {
            code,
            site,
            message: message.into(),
            bit: None,
            wgsl: None,
            need: None,
            related: Vec::new(),
            related_bits: Vec::new(),
            is_allowed: false,
        }
    }

    /// That of its code, or a warning if the code is [`Allowed`].
    pub fn severity(&self) -> Severity {
        if self.is_allowed { Severity::Warning } else { self.code.severity() }
    }

    pub fn class(&self) -> Class {
        self.code.class()
    }

    pub fn remedy(&self) -> Option<&'static str> {
        self.code.remedy()
    }
}

/// The first of the findings that say the same thing, with the sites of the others.
pub fn merge_repeats(findings: &[Finding]) -> Vec<(&Finding, Vec<&Site>)> {
    let mut merged: Vec<(&Finding, Vec<&Site>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for finding in findings {
        // A resource or a semantic is named by the site alone, so those stay apart.
        let subject = Some(&finding.site).filter(|site| !matches!(site, Site::Instruction(_)));
        let key = (finding.code, &finding.message, subject);
        let position = *positions.entry(key).or_insert(merged.len());
        match merged.get_mut(position) {
            Some((_, repeats)) => repeats.push(&finding.site),
            None => merged.push((finding, Vec::new())),
        }
    }
    merged
}

/// Collects findings. An instruction keeps one of each code, however many lanes it has.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    list: Vec<Finding>,
    seen: FxHashSet<(Code, Site, String)>,
    allowed: Allowed,
}

impl Findings {
    pub fn allowing(allowed: &Allowed) -> Self {
        Self { allowed: allowed.clone(), ..Self::default() }
    }

    pub fn report(&mut self, code: Code, site: Site, message: impl Into<String>) {
        self.push(Finding::new(code, site, message));
    }

    pub fn push(&mut self, mut finding: Finding) {
        finding.is_allowed = self.allowed.contains(finding.code);
        let detail = match finding.site {
            Site::Instruction(_) => String::new(),
            _ => finding.message.clone(),
        };
        if self.seen.insert((finding.code, finding.site.clone(), detail)) {
            self.list.push(finding);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.list.iter().any(|finding| finding.severity() == Severity::Error)
    }

    /// Errors first, each severity in the order of the listing.
    pub fn into_sorted(mut self) -> Vec<Finding> {
        self.list.sort_by(|a, b| b.severity().cmp(&a.severity()).then_with(|| a.site.cmp(&b.site)));
        self.list
    }
}
