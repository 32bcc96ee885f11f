//! Drives one translation: lift, lower, print, validate.

use std::ops::Range;
use std::sync::Arc;

use super::numbers::ValueNumbers;
use super::validate::validate;
use super::{Document, Entry, Status, Translation, contained, on_large_stack};
use crate::finding::{Code, Finding, Findings, InstructionId, Site};
use crate::interface::Interface;
use crate::ir;
use crate::lift::{self, Shader};
use crate::profile::Options;
use crate::wgsl::{self, Fit, Lowered, Pipeline, Wgsl};

const INCOMPLETE_MARK: &str = "// Incomplete: this translation has errors, and must not be run.\n";

impl Document {
    /// Translates one of this document's [entries](Self::entries) to WGSL.
    ///
    /// It neither fails nor panics: whatever stands in the way is among the findings.
    pub fn translate(&self, entry: &Entry, options: &Options) -> Translation {
        self.translate_stage(entry, options, Pipeline::default())
    }

    /// Its own root signature stands in where the pipeline has none.
    pub(super) fn translate_stage(
        &self,
        entry: &Entry,
        options: &Options,
        pipeline: Pipeline<'_>,
    ) -> Translation {
        let own = self.root_signature().ok().flatten();
        let pipeline =
            Pipeline { root_signature: pipeline.root_signature.or(own.as_ref()), ..pipeline };
        let mut findings = Findings::allowing(&options.allow);
        let printed = if self.entries.get(entry.index) == Some(entry) {
            contained(|| self.print(entry, options, pipeline, &mut findings))
                .map_err(|panic| panic.to_string())
        } else {
            Err("the entry point belongs to another document".to_owned())
        };
        let (wgsl, interface) = printed.unwrap_or_else(|cause| {
            findings.report(
                Code::Internal,
                Site::Module,
                format!("the translator failed: {cause}"),
            );
            Default::default()
        });
        let mut findings = findings.into_sorted();
        for finding in &mut findings {
            finding.bit = self.bit_of_site(&finding.site);
            finding.related_bits =
                finding.related.iter().map(|it| self.bit_of_site(&it.0)).collect();
        }

        let mut translation = Translation {
            wgsl,
            interface,
            findings,
            dialect: options.dialect(),
            entry_index: entry.index,
            allowed: options.allow.clone(),
            parsed: None,
        };
        // Stand-ins for refused instructions need not be valid, so naga has no say on them.
        if options.validate && translation.status() == Status::Ok {
            match self.ask_naga(&translation, options) {
                Ok(module) => translation.parsed = Some(Arc::new(module)),
                Err(finding) => translation.findings.insert(0, *finding),
            }
        }
        if translation.status() != Status::Ok {
            translation.wgsl.text.push_str(INCOMPLETE_MARK);
        }
        translation
    }

    /// A finding about a span of the WGSL, placed on the instruction that the span came from.
    pub(crate) fn finding_in_wgsl(
        &self,
        translation: &Translation,
        code: Code,
        span: Option<Range<usize>>,
        message: String,
    ) -> Finding {
        let instruction = span.as_ref().and_then(|span| translation.instruction_at(span));
        let mut finding =
            Finding::new(code, instruction.map_or(Site::Module, Site::Instruction), message);
        finding.bit = self.bit_of_site(&finding.site);
        finding.wgsl = span;
        finding
    }

    /// `observe` sees the IR after each step of the attempt that fits.
    pub(super) fn lower(
        &self,
        entry: &Entry,
        options: &Options,
        findings: &mut Findings,
        observe: &mut dyn FnMut(&'static str, &mut ir::Module),
    ) -> (ir::Module, Interface) {
        let signature = self.root_signature().ok().flatten();
        let pipeline = Pipeline { next_stage: None, root_signature: signature.as_ref() };
        let (.., fit) = self.lower_to_fit(entry, options, pipeline, &mut findings.clone());
        let (module, lowered) = self.attempt(entry, options, (pipeline, &fit), findings, observe);
        (module, lowered.interface)
    }

    fn lower_to_fit(
        &self,
        entry: &Entry,
        options: &Options,
        pipeline: Pipeline<'_>,
        findings: &mut Findings,
    ) -> (ir::Module, Interface, Fit) {
        let (mut fit, before) = (Fit::default(), findings.clone());
        loop {
            let (module, Lowered { interface, has_expanded }) =
                self.attempt(entry, options, (pipeline, &fit), findings, &mut |_, _| ());
            match fit.next(&interface, has_expanded, options) {
                Some(next) => (fit, *findings) = (next, before.clone()),
                None => return (module, interface, fit),
            }
        }
    }

    fn attempt(
        &self,
        entry: &Entry,
        options: &Options,
        choices: (Pipeline<'_>, &Fit),
        findings: &mut Findings,
        observe: &mut dyn FnMut(&'static str, &mut ir::Module),
    ) -> (ir::Module, Lowered) {
        let mut module = self.lift(entry, &wgsl::names::of_module(), options.plain, findings);
        observe("lift", &mut module);
        let options = &self.renamed_options(options);
        let lowered =
            wgsl::lower(&mut module, self.entry_point(entry), options, choices, findings, observe);
        (module, lowered)
    }

    /// `names` is the empty scope of a module in the language that it will be printed in.
    pub(super) fn lift(
        &self,
        entry: &Entry,
        names: &ir::Names,
        is_plain: bool,
        findings: &mut Findings,
    ) -> ir::Module {
        let shader = Shader {
            module: self.module(),
            program: self.program(),
            reflection: self.shown_reflection(),
            debug: self.debug_info(),
            entry: self.entry_point(entry),
        };
        let mut module = lift::lift(shader, names, is_plain, findings);
        module.markup = self.markup.clone();
        module
    }

    fn print(
        &self,
        entry: &Entry,
        options: &Options,
        pipeline: Pipeline<'_>,
        findings: &mut Findings,
    ) -> (Wgsl, Interface) {
        let (mut module, mut interface, _) = self.lower_to_fit(entry, options, pipeline, findings);
        let plans = wgsl::enforce_uniformity(&mut module, options, findings);
        wgsl::check_limits(&module, self.entry_point(entry), &mut interface, options, findings);
        let numbers = ValueNumbers::new(self.module());
        let mut wgsl = wgsl::print(module, plans, &|id| numbers.of(id), findings);
        self.insert_comments(&mut wgsl.text, &mut wgsl.map, |text, register| {
            let slot = interface.binding_of(register)?.slot;
            text.find(&format!("@group({}) @binding({})", slot.group, slot.binding))
        });
        (wgsl, interface)
    }

    pub(crate) fn ask_naga(
        &self,
        translation: &Translation,
        options: &Options,
    ) -> Result<naga::Module, Box<Finding>> {
        let text = translation.naga_text();
        let capabilities = options.allowed_features().capabilities();
        let (span, message) =
            match on_large_stack(|| validate(&text, translation.entry_name(), capabilities)) {
                Ok(Ok(module)) => return Ok(module),
                Ok(Err(rejection)) => {
                    (rejection.span, format!("naga rejects the WGSL: {}", rejection.message))
                }
                Err(panic) => (None, format!("naga failed on the WGSL: {panic}")),
            };
        Err(Box::new(self.finding_in_wgsl(translation, Code::InvalidOutput, span, message)))
    }

    fn bit_of_site(&self, site: &Site) -> Option<u64> {
        match site {
            Site::Instruction(id) => self.bit_of(*id),
            _ => None,
        }
    }
}

impl Translation {
    /// The instruction behind the smallest mapped span that holds all of `span`. The innermost
    /// span at its start would be the left operand of `a * b`, not the product.
    pub(crate) fn instruction_at(&self, span: &Range<usize>) -> Option<InstructionId> {
        const MAX_PROBES: usize = 256;
        let map = self.source_map();
        let around = span.clone().take(MAX_PROBES).filter_map(|offset| map.at(offset));
        let holding =
            around.filter(|(found, _)| found.start <= span.start && span.end <= found.end);
        let (_, instructions) =
            holding.min_by_key(|(found, _)| found.len()).or_else(|| map.at(span.start))?;
        instructions.first().copied()
    }
}
