//! Searches a batch's shaders by op, resource, finding code or name.

use std::collections::BTreeSet;

use crate::bitcode::{ConstKind, FunctionId, InstKind, Module, Operand};
use crate::document::{Document, Entry};
use crate::dxil::{DxOp, Register, dx_call, explain_llvm};
use crate::files::{Cause, Origin};
use crate::finding::{Code, Finding};
use crate::profile::{Feature, Limit};

/// What a search can ask of one entry point, small enough to keep for each of a game's.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// The path, the entry point and the stage, in lower case and a line each.
    names: String,
    ops: Vec<&'static str>,
    /// Names and types, in lower case and a line each.
    resources: String,
    /// The first of each range, and how many follow it.
    registers: Vec<(Register, u32)>,
    causes: Vec<Cause>,
}

impl Facts {
    pub fn of_file(origin: &Origin) -> Self {
        Self { names: origin.to_string().to_lowercase(), ..Self::default() }
    }

    /// Counts only the functions that the entry point reaches and, in a library, their resources.
    pub fn add_entry(&mut self, document: &Document, entry: &Entry) {
        self.names += &format!("\n{}\n{}", entry.name(), entry.stage()).to_lowercase();
        let (module, declared) = (document.module(), document.entry_point(entry));
        let mut reached = Reached::default();
        declared.reached_functions(module).into_iter().for_each(|it| reached.visit(module, it));
        self.ops = reached.ops.into_iter().collect();

        let program = document.program();
        for (id, resource) in program.resources.iter() {
            let global = resource.global.filter(|_| program.is_library());
            if global.is_some_and(|global| !reached.globals.contains(&global.0)) {
                continue;
            }
            let name = document.reflection()[id].name.as_deref().unwrap_or_default();
            self.resources += &format!("{name}\n{}\n", resource.shape).to_lowercase();
            let further = resource.count.map_or(u32::MAX, |count| count.saturating_sub(1));
            self.registers.extend(resource.register().map(|first| (first, further)));
        }
    }

    pub fn add_findings(&mut self, findings: &[Finding]) {
        for cause in findings.iter().map(Cause::from) {
            if !self.causes.contains(&cause) {
                self.causes.push(cause);
            }
        }
    }

    fn has_register(&self, wanted: Register) -> bool {
        self.registers.iter().any(|&(first, further)| {
            (first.class, first.space) == (wanted.class, wanted.space)
                && wanted.index.checked_sub(first.index).is_some_and(|step| step <= further)
        })
    }
}

#[derive(Default)]
struct Reached {
    globals: BTreeSet<u32>,
    ops: BTreeSet<&'static str>,
}

impl Reached {
    fn visit(&mut self, module: &Module, function: FunctionId) {
        for instruction in module[function].body.iter().flat_map(|body| &body.insts) {
            let kind = &instruction.kind;
            match dx_call(module, kind) {
                Some(call) => self.ops.extend(call.ok().map(|(op, _)| op.name())),
                None => self.ops.extend(mnemonic(kind)),
            }
            kind.for_each_operand(|operand| note_globals(module, operand, &mut self.globals));
        }
    }
}

/// The reader bounds the depth of constants.
fn note_globals(module: &Module, operand: Operand, globals: &mut BTreeSet<u32>) {
    match operand {
        Operand::Global(global) => drop(globals.insert(global.0)),
        Operand::Const(id) => {
            if let ConstKind::Expr(expression) = &module[id].kind {
                expression.for_each_operand(|inner| note_globals(module, inner, globals));
            }
        }
        _ => {}
    }
}

/// Of the plain instructions that are worth a search.
fn mnemonic(kind: &InstKind) -> Option<&'static str> {
    Some(match kind {
        InstKind::Binary { op, .. } => op.keyword(),
        InstKind::Cast { op, .. } => op.keyword(),
        InstKind::Compare { predicate, .. } if predicate.is_float() => "fcmp",
        InstKind::Compare { .. } => "icmp",
        InstKind::Select { .. } => "select",
        InstKind::Phi { .. } => "phi",
        InstKind::Alloca { .. } => "alloca",
        InstKind::Load { .. } => "load",
        InstKind::Store { .. } => "store",
        InstKind::AtomicRmw { .. } => "atomicrmw",
        InstKind::CmpXchg { .. } => "cmpxchg",
        InstKind::Switch { .. } => "switch",
        _ => return None,
    })
}

/// Terms between spaces, all of which must hold: `op:Sample resource:t0 finding:too-large blur`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query(Vec<Term>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Term {
    field: Field,
    text: String,
    register: Option<Register>,
    /// The text is an op's whole name, so `Sample` does not find `SampleLevel`.
    is_whole_op: bool,
    /// Whether any finding could match it.
    may_be_a_code: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Field {
    Any,
    Op,
    Resource,
    Finding,
}

impl Query {
    pub fn parse(text: &str) -> Self {
        Self(text.to_lowercase().split_whitespace().map(Term::parse).collect())
    }

    pub fn matches(&self, facts: &Facts) -> bool {
        self.0.iter().all(|term| term.matches(facts))
    }

    /// Whether a shader whose findings are not known yet is worth translating.
    pub fn may_match(&self, facts: &Facts) -> bool {
        self.0.iter().all(|term| term.matches(facts) || term.may_be_a_code)
    }

    /// Names an op or a finding code that no shader can have.
    pub fn mistake(&self) -> Option<String> {
        self.0.iter().find_map(|term| match term.field {
            Field::Op if !term.is_whole_op && !DxOp::ALL.iter().any(|op| term.is_op(op.name())) => {
                Some(format!("no op is named like `{}`", term.text))
            }
            Field::Any
                if let Some((field @ ("ops" | "resources" | "findings"), _)) =
                    term.text.split_once(':') =>
            {
                Some(format!("`{field}:` is no field; the fields are op:, resource: and finding:"))
            }
            Field::Finding if !term.may_be_a_code => {
                Some(format!("no finding code, feature or limit is named like `{}`", term.text))
            }
            _ => None,
        })
    }
}

impl Term {
    fn parse(word: &str) -> Self {
        let (field, text) = match word.split_once(':') {
            Some(("op", text)) => (Field::Op, text.trim_start_matches("dx.op.")),
            Some(("resource", text)) => (Field::Resource, text),
            Some(("finding", text)) => (Field::Finding, text),
            _ => (Field::Any, word),
        };
        let is_dxil = DxOp::ALL.iter().any(|op| op.name().eq_ignore_ascii_case(text));
        let term = Self {
            may_be_a_code: false,
            field,
            register: text.parse().ok(),
            is_whole_op: is_dxil || explain_llvm(text).is_some(),
            text: text.trim_end_matches('*').to_owned(),
        };
        Self { may_be_a_code: term.fits_any_cause(), ..term }
    }

    fn fits_any_cause(&self) -> bool {
        let features = Feature::ALL.iter().map(|it| it.name());
        let needs = features.chain(Limit::ALL.iter().map(|it| it.name()));
        let mut needs = [None].into_iter().chain(needs.map(Some));
        matches!(self.field, Field::Any | Field::Finding)
            && needs.any(|need| Code::ALL.iter().any(|&code| self.is_cause(Cause { code, need })))
    }

    /// The text is part of a code, a feature or a limit, or it is `CODE:NEED`. A bare word must be
    /// the whole of a need, or `vertex` would find `maxVertexAttributes`.
    fn is_cause(&self, Cause { code, need }: Cause) -> bool {
        let is_need = |text: &str| need.is_some_and(|need| need.eq_ignore_ascii_case(text));
        match self.text.split_once(':') {
            Some((name, text)) => code.name() == name && (text.is_empty() || is_need(text)),
            None if self.field == Field::Any => {
                code.name().contains(&self.text) || is_need(&self.text)
            }
            None => {
                code.name().contains(&self.text)
                    || need.is_some_and(|need| need.to_ascii_lowercase().contains(&self.text))
            }
        }
    }

    fn is_op(&self, name: &str) -> bool {
        if self.is_whole_op {
            return name.eq_ignore_ascii_case(&self.text);
        }
        let text = self.text.as_bytes();
        text.is_empty()
            || name.as_bytes().windows(text.len()).any(|it| it.eq_ignore_ascii_case(text))
    }

    fn matches(&self, facts: &Facts) -> bool {
        let op = || facts.ops.iter().any(|name| self.is_op(name));
        let finding = || facts.causes.iter().any(|&cause| self.is_cause(cause));
        let resource = || match self.register {
            Some(register) => facts.has_register(register),
            None => facts.resources.contains(&self.text),
        };
        match self.field {
            Field::Any => facts.names.contains(&self.text) || op() || resource() || finding(),
            Field::Op => op(),
            Field::Resource => resource(),
            Field::Finding => finding(),
        }
    }
}
