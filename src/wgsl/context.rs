//! What every pass shares: the options, the findings, and the interface being built.

use super::lower::bindings::Slots;
use super::lower::pools::Pools;
use super::{Fit, Pipeline};
use crate::container::RootSignature;
use crate::dxil::EntryPoint;
use crate::finding::{Code, Finding, Findings, Site};
use crate::interface::{Interface, Need, Requirement};
use crate::ir::{Builder, Inst, Op, Scalar, Value, VariableId};
use crate::profile::{Feature, Options};

pub struct Context<'a> {
    pub entry: &'a EntryPoint,
    pub options: &'a Options,
    pub findings: &'a mut Findings,
    pub interface: Interface,
    /// The 16- and 64-bit types that the code computes with; a buffer declares no others.
    pub scalars_in_use: Vec<Scalar>,
    pub next_stage: Option<super::NextStage<'a>>,
    pub root_signature: Option<&'a RootSignature>,
    pub fit: &'a Fit,
    pub(super) slots: Slots,
    pub(super) pools: Pools,
    pub(super) has_expanded: bool,
    /// Set in a pixel that has been discarded but still runs.
    pub(super) discard_flag: Option<VariableId>,
}

impl<'a> Context<'a> {
    pub fn new(
        entry: &'a EntryPoint,
        options: &'a Options,
        pipeline: Pipeline<'a>,
        fit: &'a Fit,
        findings: &'a mut Findings,
    ) -> Self {
        Self {
            entry,
            options,
            findings,
            interface: Interface::default(),
            scalars_in_use: Vec::new(),
            next_stage: pipeline.next_stage,
            root_signature: pipeline.root_signature,
            fit,
            pools: Pools::default(),
            has_expanded: false,
            slots: Slots::default(),
            discard_flag: None,
        }
    }

    /// Reports on the builder's current instruction.
    pub fn report(&mut self, b: &Builder<'_>, code: Code, message: impl Into<String>) {
        self.findings.report(code, b.site(), message);
    }

    /// Reports on `inst`, and builds the stand-in that takes its place.
    pub fn refuse(
        &mut self,
        b: &mut Builder<'_>,
        inst: &Inst,
        code: Code,
        message: impl Into<String>,
    ) -> Value {
        self.report(b, code, message);
        let is_number = |&arg: &Value| b.ty(arg).scalar().is_some() && !b[arg].op.is_floating();
        let kept: Vec<_> = inst.args.iter().copied().filter(is_number).collect();
        b.emit(Op::StandIn, inst.ty, &kept)
    }

    /// Lists `feature` among the requirements, and refuses `site` if the profile lacks it.
    ///
    /// `needed_by` is a noun phrase, such as "a wave operation".
    pub fn require(&mut self, feature: Feature, site: Site, needed_by: &str) -> bool {
        self.list(Need::Feature(feature), &site, needed_by);
        let is_allowed = self.options.allows(feature);
        if !is_allowed {
            let (code, whose) = match feature.is_in_webgpu() {
                true => (Code::MissingFeature, "the optional feature"),
                false => (Code::NativeOnly, "wgpu's extension"),
            };
            let message = format!("{needed_by} needs {whose} `{}`", feature.name());
            self.findings
                .push(Finding { need: Some(feature.name()), ..Finding::new(code, site, message) });
        }
        is_allowed
    }

    pub fn list(&mut self, need: Need, site: &Site, needed_by: &str) {
        if self.interface.requirements.iter().all(|known| known.need != need) {
            let instruction = if let Site::Instruction(id) = *site { Some(id) } else { None };
            let needed_by = needed_by.to_owned();
            self.interface.requirements.push(Requirement { need, needed_by, instruction });
        }
    }
}
