//! What a batch comes to: what blocks its shaders, and what was passed over.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use super::OtherKind;
use crate::document::Status;
use crate::finding::{Code, Finding, Severity};

/// A finding's code, with the feature or limit that is lacking: `missing-feature: shader-f16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cause {
    pub code: Code,
    pub need: Option<&'static str>,
}

impl Cause {
    fn key(self) -> (&'static str, Option<&'static str>) {
        (self.code.name(), self.need)
    }
}

impl From<Code> for Cause {
    fn from(code: Code) -> Self {
        Self { code, need: None }
    }
}

impl From<&Finding> for Cause {
    fn from(finding: &Finding) -> Self {
        Self { code: finding.code, need: finding.need }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code.name())?;
        self.need.iter().try_for_each(|need| write!(f, ": {need}"))
    }
}

/// How one entry point fares under one profile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub status: Status,
    /// Each cause once.
    pub errors: Vec<Cause>,
}

impl Verdict {
    pub fn new(status: Status, findings: &[Finding]) -> Self {
        let errors = findings.iter().filter(|finding| finding.severity() == Severity::Error);
        let mut errors: Vec<_> = errors.map(Cause::from).collect();
        errors.sort_unstable_by_key(|cause| cause.key());
        errors.dedup();
        errors.shrink_to_fit();
        Self { status, errors }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocker {
    pub cause: Cause,
    pub shaders: usize,
    /// The shaders that nothing else blocks.
    pub alone: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Blockers(BTreeMap<(&'static str, Option<&'static str>), Blocker>);

impl Blockers {
    /// Counts one shader by the [`Verdict::errors`] that it has.
    pub fn add(&mut self, errors: &[Cause]) {
        for &cause in errors {
            let new = Blocker { cause, shaders: 0, alone: 0 };
            let blocker = self.0.entry(cause.key()).or_insert(new);
            blocker.shaders += 1;
            blocker.alone += usize::from(errors.len() == 1);
        }
    }

    /// What blocks the most shaders comes first.
    pub fn ranked(&self) -> Vec<Blocker> {
        let mut ranked: Vec<_> = self.0.values().copied().collect();
        ranked.sort_by_key(|blocker| Reverse((blocker.shaders, blocker.alone)));
        ranked
    }
}

/// It shows as `5 other files passed over (2 SPIR-V, 1 compressed)`.
#[derive(Clone, Debug, Default)]
pub struct PassedOver(BTreeMap<Option<&'static str>, usize>);

impl PassedOver {
    pub fn add(&mut self, kind: OtherKind) {
        *self.0.entry(kind.name()).or_default() += 1;
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }
}

impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.total();
        write!(f, "{total} other file{} passed over", if total == 1 { "" } else { "s" })?;
        let mut kinds: Vec<_> = self.0.iter().filter_map(|(name, n)| Some(((*name)?, n))).collect();
        kinds.sort_by_key(|&(_, count)| Reverse(count));
        let kinds: Vec<_> = kinds.iter().map(|(name, count)| format!("{count} {name}")).collect();
        if kinds.is_empty() { Ok(()) } else { write!(f, " ({})", kinds.join(", ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blockers_are_ranked_by_the_shaders_that_they_block() {
        let (clock, graphs) = (Cause::from(Code::NoClock), Cause::from(Code::NoWorkGraphs));
        let mut blockers = Blockers::default();
        for errors in [&[clock, graphs][..], &[graphs], &[], &[graphs]] {
            blockers.add(errors);
        }
        let blocker = |cause, shaders, alone| Blocker { cause, shaders, alone };
        assert_eq!(blockers.ranked(), [blocker(graphs, 3, 2), blocker(clock, 1, 0)]);
    }
}
