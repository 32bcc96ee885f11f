//! What every pass shares: the options, the findings, and the interface being built.

use super::lower::bindings::Slots;
use crate::dxil::EntryPoint;
use crate::finding::{Code, Findings, Site};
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
    pub(super) slots: Slots,
    /// Set in a pixel that has been discarded but still runs.
    pub(super) discard_flag: Option<VariableId>,
}

impl<'a> Context<'a> {
    pub fn new(entry: &'a EntryPoint, options: &'a Options, findings: &'a mut Findings) -> Self {
        Self {
            entry,
            options,
            findings,
            interface: Interface::default(),
            scalars_in_use: Vec::new(),
            next_stage: None,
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
            let finding = crate::finding::Finding::new(code, site, message);
            self.findings.push(crate::finding::Finding { need: Some(feature.name()), ..finding });
        }
        is_allowed
    }

    /// Lists a limit if `value` is above WebGPU's default for it.
    pub fn require_limit(&mut self, name: &str, value: u32, default: u32, needed_by: &str) {
        let is_covered = self.interface.requirements.iter().any(|known| {
            matches!(&known.need, Need::Limit { name: n, value: v, .. } if n == name && *v >= value)
        });
        if value > default && !is_covered {
            self.list(
                Need::Limit { name: name.to_owned(), value, default },
                &Site::Module,
                needed_by,
            );
        }
    }

    pub fn list(&mut self, need: Need, site: &Site, needed_by: &str) {
        if self.interface.requirements.iter().all(|known| known.need != need) {
            let instruction = if let Site::Instruction(id) = *site { Some(id) } else { None };
            let needed_by = needed_by.to_owned();
            self.interface.requirements.push(Requirement { need, needed_by, instruction });
        }
    }
}
