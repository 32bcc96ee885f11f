//! One row of the findings list: a finding of the translator, or a complaint of wgpu.

use std::ops::Range;

use super::Shader;
use crate::finding::{Code, Finding, InstructionId, Severity, Site};
use crate::gpu::{Problem, Verdict};

/// Where the window has each flag that a remedy names.
const CONTROLS: [(&str, &str); 13] = [
    ("--profile", "the toolbar's Profile"),
    ("--allow", "the Allow menu"),
    ("--feature", "a tick in the Features menu"),
    ("--limits", "Features > Browser limits"),
    ("--no-emulation", "Features > Emulate missing number types"),
    ("--relaxed", "Features > Relaxed"),
    ("--zero-draw-start", "Features > Draws start at vertex 0"),
    ("--array-length", "Features > Length of unbounded arrays"),
    ("--bound", "a resource's bound size or length, in the side bar"),
    ("--format", "a resource's format, in the side bar"),
    ("--engine", "GPU or CPU, in the debugger"),
    ("--max-steps", "the debugger's Limit"),
    ("--time-limit", "not needed: the interpreter runs until you cancel it"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub severity: Severity,
    pub code: &'static str,
    /// What the manual says of the code.
    pub meaning: &'static str,
    pub site: Site,
    /// Other instructions that explain it.
    pub related: Vec<InstructionId>,
    pub message: String,
    pub remedy: Option<&'static str>,
    pub wgsl: Option<Range<usize>>,
}

impl From<&Finding> for Notice {
    fn from(finding: &Finding) -> Self {
        let related = finding.related.iter().map(|(_, note)| format!("; {note}"));
        Self {
            severity: finding.severity(),
            code: finding.code.name(),
            meaning: finding.code.meaning(),
            site: finding.site.clone(),
            related: finding.related.iter().filter_map(|(site, _)| instruction_at(site)).collect(),
            message: [finding.message.clone()].into_iter().chain(related).collect(),
            remedy: finding.remedy(),
            wgsl: finding.wgsl.clone(),
        }
    }
}

fn instruction_at(site: &Site) -> Option<InstructionId> {
    match site {
        Site::Instruction(id) => Some(*id),
        _ => None,
    }
}

impl Notice {
    pub fn from_pipeline(verdict: Verdict, problem: &Problem) -> Self {
        let code = match verdict {
            Verdict::Unsupported => Code::AdapterLacks,
            Verdict::Created | Verdict::Failed => Code::PipelineFailed,
        };
        let site = problem.instruction.map_or(Site::Module, Site::Instruction);
        Self {
            wgsl: problem.wgsl.clone(),
            ..Self::from(&Finding::new(code, site, &problem.message))
        }
    }

    pub fn instruction(&self) -> Option<InstructionId> {
        instruction_at(&self.site)
    }

    /// The name of its site.
    pub fn place<'a>(&'a self, shader: &'a Shader) -> &'a str {
        match &self.site {
            Site::Module => "",
            Site::Resource(name) | Site::Signature(name) => name,
            Site::Instruction(id) => shader.instruction_name(*id),
        }
    }

    /// A line for each flag that it names, which says where that is in the window.
    pub fn controls(&self) -> String {
        let text = self.text();
        let named = CONTROLS.iter().filter(|(flag, _)| text.contains(flag));
        named.map(|(flag, control)| format!("\nHere, {flag} is {control}.")).collect()
    }

    /// All of it, for a tooltip or the clipboard.
    pub fn text(&self) -> String {
        let remedy = self.remedy.map(|remedy| format!("\nhelp: {remedy}")).unwrap_or_default();
        format!("{}[{}]: {}{remedy}", self.severity.name(), self.code, self.message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_of_a_remedy_has_its_place_in_the_window() {
        let remedies =
            Code::ALL.iter().filter_map(|&it| Finding::new(it, Site::Module, "").remedy());
        let words = remedies.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '-'));
        let flags: Vec<_> = words.filter(|word| word.starts_with("--")).collect();
        assert!(flags.contains(&"--max-steps"));
        for flag in flags {
            assert!(CONTROLS.iter().any(|it| it.0 == flag), "{flag}");
        }
    }
}
