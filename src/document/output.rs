//! A translation in one of the target languages.

use std::borrow::Cow;
use std::path::Path;

use super::{Document, Status, Translation, on_large_stack};
use crate::bitcode::InstKind;
use crate::dxil::{DxOp, Marked, dx_call};
use crate::finding::{Class, Code, Finding, InstructionId, Severity, Site};
use crate::targets::{self, Input, Refusal, Target, Written};

/// A [`Translation`] as one [`Target`] has it, with that target's own verdict.
#[derive(Clone, Debug)]
pub struct Output {
    target: Target,
    status: Status,
    findings: Vec<Finding>,
    written: Written,
}

impl Document {
    /// Writes a translation of this document in a target language.
    ///
    /// It neither fails nor panics, and a target that refuses leaves the others as they are.
    pub fn output(&self, translation: &Translation, target: Target) -> Output {
        let (status, map) = (translation.status(), translation.source_map());
        let mut output =
            Output { target, status, findings: Vec::new(), written: Written::default() };
        if target == Target::Wgsl {
            output.written = targets::wgsl(translation.text(), map);
            return output;
        }
        if status != Status::Ok {
            return output;
        }
        let write = || {
            let entry = self.program().entry_points.get(translation.entry_index);
            let input = Input {
                wgsl: &translation.naga_text(),
                map,
                interface: translation.interface(),
                entry: entry
                    .ok_or_else(|| Refusal::new("the translation is of another document"))?,
                has_16_bit_types: self.program().flags.native_low_precision(),
            };
            targets::write(input, translation.parsed.as_deref(), target)
        };
        let finding = |code, span, message| self.finding_in_wgsl(translation, code, span, message);
        match on_large_stack(write) {
            Ok(Ok(mut written)) => {
                output
                    .findings
                    .extend(written.loss.take().map(|(code, it)| finding(code, None, it)));
                output.findings.extend(self.residency_check(target));
                self.append_comments(&mut written, translation, target);
                output.written = written;
            }
            Ok(Err(it)) => output.findings.push(finding(Code::NotInTarget, it.span, it.reason)),
            Err(panic) => {
                let message = format!("naga failed while writing {}: {panic}", target.title());
                output.findings.push(finding(Code::BackEndFailed, None, message));
            }
        }
        output
            .findings
            .iter_mut()
            .for_each(|it| it.is_allowed = translation.allowed.contains(it.code));
        output.findings.sort_by_key(|it| it.is_allowed);
        if let Some(error) = output.findings.first().filter(|it| it.severity() == Severity::Error) {
            output.status = if error.class() == Class::Bug { Status::Bug } else { Status::Refused };
            output.written = Written::default();
        }
        output
    }

    /// naga drops the WGSL's comments. Here they end their lines, which so keep their numbers.
    fn append_comments(&self, written: &mut Written, translation: &Translation, target: Target) {
        let comments = self.comments(&written.text);
        if comments.is_empty() {
            return;
        }
        let mut lines: Vec<_> = written.text.lines().map(str::to_owned).collect();
        for (marked, comment) in comments {
            let line = match marked {
                Marked::Instruction(id) => written.lines.home(*id),
                Marked::Resource(register) | Marked::Member(register, _) => {
                    let name = translation.interface().binding_of(*register).map(|it| &it.name);
                    name.map(|name| {
                        written.text.lines().position(|it| it.contains(name)).unwrap_or(0)
                    })
                }
            };
            if let Some(line) = line.and_then(|line| lines.get_mut(line)) {
                line.extend([if target == Target::Spirv { "  ; " } else { "  // " }, &comment]);
            }
        }
        written.text = lines.join("\n") + "\n";
    }

    /// The WGSL takes every tile to be mapped, which is true of WebGPU but of no other target's API.
    fn residency_check(&self, target: Target) -> Option<Finding> {
        let is_check = |kind: &InstKind| {
            matches!(dx_call(self.module(), kind), Some(Ok((DxOp::CheckAccessFullyMapped, _))))
        };
        let id = (0..).zip(&self.module().functions).find_map(|(function, declared)| {
            let index =
                declared.body.as_ref()?.insts.iter().position(|it| is_check(&it.kind))? as u32;
            Some(InstructionId { function, index })
        })?;
        let message =
            format!("the {} cannot tell an unmapped tile, since WGSL has none", target.title());
        Some(Finding {
            bit: self.bit_of(id),
            ..Finding::new(Code::AssumedMapped, Site::Instruction(id), message)
        })
    }
}

impl Output {
    /// The language that it is in.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Whether it can be used. It is never better than the translation's status.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Why it cannot be used, in one sentence; `None` if it can.
    pub fn reason(&self) -> Option<&str> {
        let own = self.findings.first().map(|finding| finding.message.as_str());
        (self.status != Status::Ok).then(|| own.unwrap_or("the translation has errors"))
    }

    /// What this target adds to [`Translation::findings`].
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The code, or SPIR-V's disassembly. After an error it is empty, except that WGSL has
    /// [`Translation::text`].
    pub fn text(&self) -> &str {
        &self.written.text
    }

    /// The binary, for SPIR-V that can be used.
    pub fn words(&self) -> Option<&[u32]> {
        Some(self.written.words.as_slice()).filter(|words| !words.is_empty())
    }

    /// The version that the text needs, such as `SPIR-V 1.3` or `Shader Model 6.2`. It is empty
    /// when the text is.
    pub fn version(&self) -> &str {
        &self.written.version
    }

    /// What a file of this name should hold: the text or, unless the name ends in `.spvasm` or
    /// `.txt`, SPIR-V's binary.
    pub fn file_contents(&self, name: &Path) -> Cow<'_, [u8]> {
        let ends_in = |wanted| name.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        match self.words().filter(|_| !ends_in("spvasm") && !ends_in("txt")) {
            Some(words) => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            None => self.text().as_bytes().into(),
        }
    }

    /// The instructions that a line of the text came from, the main one first. Lines count from 0.
    pub fn instructions_at(&self, line: usize) -> &[InstructionId] {
        self.written.lines.instructions_at(line)
    }

    /// Those of [`Self::instructions_at`] that the line runs as, without those that it only reads.
    #[cfg(feature = "gui")]
    pub(crate) fn owners_of(&self, line: usize) -> &[InstructionId] {
        self.written.lines.owners_of(line)
    }

    /// The lines that came from any of these instructions, in ascending order.
    pub fn lines_of(&self, instructions: &[InstructionId]) -> Vec<usize> {
        self.written.lines.lines_of(instructions)
    }
}
