//! How one shader fares in every target, under one profile.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Notice, Subject};
use crate::document::Status;
use crate::finding::{Class, Code, Finding, InstructionId, Severity};
use crate::targets::Target;

/// The findings of one code.
pub struct Tally {
    pub count: usize,
    pub instructions: Vec<InstructionId>,
    /// The first of them in full.
    pub example: String,
}

pub struct TargetVerdict {
    pub status: Status,
    /// The version that the text needs, or why there is no text.
    pub detail: String,
    pub findings: BTreeMap<Code, Arc<Tally>>,
}

/// In the order of [`Target::ALL`].
pub fn judge_targets(subject: Subject) -> Vec<TargetVerdict> {
    let output = subject.translate();
    let complaint = (output.translation.status() == Status::Ok).then(|| output.ask_naga());
    let complaint = complaint.flatten();
    let findings = || complaint.iter().chain(output.findings());
    let (shared, error) = (tallies(findings()), findings().find(|it| is_error(it)));
    let judge = |&target: &Target| match error {
        Some(error) => {
            let is_bug = findings().any(|it| it.class() == Class::Bug);
            let status = if is_bug { Status::Bug } else { Status::Refused };
            TargetVerdict { status, detail: error.message.clone(), findings: shared.clone() }
        }
        None => {
            let written = output.shader.document.output(&output.translation, target);
            let mut findings = shared.clone();
            findings.extend(tallies(written.findings().iter()));
            let detail = written.reason().unwrap_or(written.version()).to_owned();
            TargetVerdict { status: written.status(), detail, findings }
        }
    };
    Target::ALL.iter().map(judge).collect()
}

fn is_error(finding: &Finding) -> bool {
    finding.severity() == Severity::Error
}

fn tallies<'a>(findings: impl Iterator<Item = &'a Finding>) -> BTreeMap<Code, Arc<Tally>> {
    let mut tallies = BTreeMap::new();
    for finding in findings {
        let notice = Notice::from(finding);
        let first = || Tally { count: 0, instructions: Vec::new(), example: notice.text() };
        let tally = tallies.entry(finding.code).or_insert_with(first);
        tally.count += 1;
        tally.instructions.extend(notice.instruction());
    }
    tallies.into_iter().map(|(code, tally)| (code, Arc::new(tally))).collect()
}
