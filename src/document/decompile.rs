//! Drives the decompiler.

use std::fmt;

use super::numbers::ValueNumbers;
use super::{Document, on_large_stack};
use crate::container::{FourCc, ReadError, Subobject};
use crate::finding::{Code, Finding, Findings, InstructionId, Severity, Site};
use crate::hlsl::{self, Hlsl};
use crate::print::SourceMap;

/// HLSL that compiles to a container which can take the original's place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decompiled {
    /// Its first line is `// dxc ARGUMENTS`, without file names.
    pub text: String,
    pub(crate) map: SourceMap,
    /// In the order of the program's resources.
    pub(crate) resources: Vec<hlsl::DeclaredResource>,
}

impl Decompiled {
    /// For each line of the text, the DXIL instructions that it came from.
    pub fn line_origins(&self) -> Vec<Vec<InstructionId>> {
        let starts: Vec<_> = self.text.match_indices('\n').map(|it| it.0 + 1).collect();
        let mut lines = vec![Vec::new(); starts.len()];
        for (span, instructions) in self.map.spans() {
            let line = lines.get_mut(starts.partition_point(|&it| it <= span.start));
            line.into_iter().for_each(|it| it.extend_from_slice(&instructions));
        }
        for line in &mut lines {
            line.sort_unstable();
            line.dedup();
        }
        lines
    }
}

/// Why a container has no HLSL.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DecompileError {
    /// At least one, and all of them errors.
    pub findings: Vec<Finding>,
}

impl fmt::Display for DecompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.findings.first().map_or("", |it| &it.message))
    }
}

impl std::error::Error for DecompileError {}

impl Document {
    /// The whole container as HLSL, with the signatures, bindings and root signature that it has.
    ///
    /// # Errors
    ///
    /// Where the container holds something that the decompiler cannot express.
    pub fn decompile(&self) -> Result<Decompiled, DecompileError> {
        let mut findings = Findings::default();
        let printed = match on_large_stack(|| self.print_hlsl(&mut findings)) {
            Ok(Ok(printed)) => Some(printed),
            Ok(Err(damage)) => {
                findings.report(
                    Code::MalformedInstruction,
                    Site::Module,
                    format!("a part that the game reads is damaged: {damage}"),
                );
                None
            }
            Err(panic) => {
                findings.report(
                    Code::Internal,
                    Site::Module,
                    format!("the decompiler failed: {panic}"),
                );
                None
            }
        };
        let mut findings = findings.into_sorted();
        findings.retain(|it| it.severity() == Severity::Error);
        match printed {
            Some(Hlsl { mut text, mut map, resources }) if findings.is_empty() => {
                self.insert_comments(&mut text, &mut map, |text, register| {
                    let declared = resources.get(self.resource_at(register)?.index())?;
                    text.find(declared.text.lines().next()?)
                });
                Ok(Decompiled { text, map, resources })
            }
            _ => Err(DecompileError { findings }),
        }
    }

    fn print_hlsl(&self, findings: &mut Findings) -> Result<Hlsl, ReadError> {
        let container = self.container();
        let root_signature =
            container.part(FourCc::RTS0).map(crate::container::RootSignature::parse).transpose()?;
        let subobjects =
            container.part(FourCc(*b"RDAT")).map(Subobject::all).transpose()?.unwrap_or_default();
        let input = hlsl::Input {
            module: self.module(),
            program: self.program(),
            reflection: self.shown_reflection(),
            markup: &self.markup,
            debug: self.debug_info(),
            root_signature: root_signature.as_ref(),
            subobjects: &subobjects,
        };
        let numbers = ValueNumbers::new(self.module());
        Ok(hlsl::decompile(input, &|id| numbers.of(id), findings))
    }
}
