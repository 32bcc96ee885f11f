//! A file that was read, with all that the views show of it before any translation.

use std::sync::Arc;

use super::{DxilText, Source};
use crate::bitcode::{FunctionId, InstId, InstKind, Instruction, Module, Operand};
use crate::container::{Digest, Row};
use crate::cost::Costs;
use crate::document::Document;
use crate::dxil::{DxOp, Family, Marked, Markup, dx_call};
use crate::files::{Choices, Form, Layer, OpenError, Opened, Origin, ProjectError, Projects};
use crate::finding::InstructionId;

pub struct Shader {
    pub document: Document,
    /// What its names and notes are kept by.
    pub hash: String,
    pub form: Form,
    /// Where it is now, which a rebuild of the file may change.
    pub origin: Origin,
    /// Its options, from `dxlens.toml` and the flags.
    pub layer: Layer,
    /// What dxc printed.
    pub warnings: String,
    pub digest: Option<Digest>,
    pub parts: Vec<PartSummary>,
    /// Why parts could not be read.
    pub damage: Vec<String>,
    pub compact: Arc<DxilText>,
    pub full: Arc<DxilText>,
    pub costs: Costs,
}

pub struct PartSummary {
    pub name: String,
    pub description: &'static str,
    pub size: usize,
    pub rows: Result<Vec<Row>, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LoadError {
    /// A folder, or a file with several containers.
    Many,
    /// Another shader model or entry point may help.
    Hlsl(String),
    Other(String),
}

impl From<OpenError> for LoadError {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Folder | OpenError::Several(_) => Self::Many,
            error if error.is_hlsl() => Self::Hlsl(error.to_string()),
            error => Self::Other(error.to_string()),
        }
    }
}

impl From<ProjectError> for LoadError {
    fn from(error: ProjectError) -> Self {
        Self::Other(error.to_string())
    }
}

impl Shader {
    pub fn load(
        source: &Source,
        choices: &Choices,
        projects: &Projects,
        before: Option<&Self>,
    ) -> Result<Arc<Self>, LoadError> {
        let opened = source.open(choices, before.map(|it| &it.origin))?;
        Ok(Self::new(opened, projects.layer(source.path().as_slice())?)?)
    }

    /// What an edit of it compiled to, which stands in its place.
    pub fn edited(&self, document: Document) -> Result<Arc<Self>, ProjectError> {
        let (origin, form, warnings) = (self.origin.clone(), self.form, String::new());
        Self::new(Opened { document, origin, form, warnings }, self.layer.clone())
    }

    pub fn new(opened: Opened, layer: Layer) -> Result<Arc<Self>, ProjectError> {
        let Opened { mut document, origin, form, warnings } = opened;
        layer.attach(&mut document)?;
        Ok(Self::of(Opened { document, origin, form, warnings }, layer))
    }

    /// The same instructions, under the user's names.
    pub fn marked(&self, markup: Arc<Markup>) -> Arc<Self> {
        let (origin, form, warnings) = (self.origin.clone(), self.form, self.warnings.clone());
        let document = self.document.with_markup(markup);
        Self::of(Opened { document, origin, form, warnings }, self.layer.clone())
    }

    fn of(Opened { document, origin, form, warnings }: Opened, layer: Layer) -> Arc<Self> {
        let container = document.container();
        let summarise = |part: &crate::container::Part| PartSummary {
            name: part.fourcc.to_string(),
            description: part.fourcc.description().unwrap_or("unknown, skipped"),
            size: part.bytes.len(),
            rows: part.summary().map_err(|error| error.to_string()),
        };

        // Read here, so that the window's thread finds it ready.
        let unreflected =
            document.reflection().damage.iter().chain(&document.debug_info().damage).cloned();
        Arc::new(Self {
            hash: document.shader_hash(),
            digest: form.has_digest().then(|| document.digest()),
            parts: container.parts.iter().map(summarise).collect(),
            damage: container.damage.iter().map(ToString::to_string).chain(unreflected).collect(),
            compact: Arc::new(DxilText::compact(&document)),
            full: Arc::new(DxilText::full(&document)),
            costs: Costs::new(document.module()),
            document,
            form,
            origin,
            layer,
            warnings,
        })
    }

    pub fn instruction(&self, id: InstructionId) -> Option<&Instruction> {
        let function = self.document.module().functions.get(id.function as usize)?;
        function.body.as_ref()?.insts.get(id.index as usize)
    }

    /// Whether it makes a handle or loads a row of constants, which unrelated code has in common.
    pub fn is_shared_fetch(&self, id: InstructionId) -> bool {
        let call = self.instruction(id).and_then(|it| dx_call(self.document.module(), &it.kind));
        matches!(call, Some(Ok((op, _))) if op.family() == Family::Handle || op == DxOp::CBufferLoadLegacy)
    }

    /// Whether it only fetches a value, and so is spelled out wherever that is read.
    fn is_fetch(&self, id: InstructionId) -> bool {
        let Some(Instruction { kind, ty, .. }) = self.instruction(id) else { return false };
        match dx_call(self.document.module(), kind) {
            Some(Ok((op, _))) if matches!(op.family(), Family::Signature | Family::SystemValue) => {
                *ty != Module::VOID_TYPE
            }
            _ => matches!(kind, InstKind::ExtractValue { .. }) || self.is_shared_fetch(id),
        }
    }

    /// Those that compute something, which a vector or an intrinsic may have absorbed.
    pub fn computing(&self, ids: &[InstructionId]) -> Vec<InstructionId> {
        ids.iter().copied().filter(|&id| !self.is_fetch(id)).collect()
    }

    /// Of the instructions behind an expression, with the main one first, those that are its value.
    /// The passes also credit it with some of its operands and of its users.
    pub fn value_among(&self, mut ids: Vec<InstructionId>) -> Vec<InstructionId> {
        let traits = |id: InstructionId| {
            let body = self.document.module().functions.get(id.function as usize)?.body.as_ref()?;
            let is_void = self.instruction(id)?.ty == Module::VOID_TYPE;
            // The members of one load may be picked in several blocks.
            let block = (!self.is_fetch(id)).then(|| body.block_of(InstId(id.index)));
            Some((is_void, self.is_shared_fetch(id), block))
        };
        let main = ids.first().and_then(|&id| traits(id));
        ids.retain(|&id| traits(id) == main);
        ids
    }

    /// The user's name and note for an instruction, as one line.
    pub fn remark(&self, id: InstructionId) -> Option<String> {
        Some(self.document.markup().get(&Marked::Instruction(id))?.summary())
    }

    /// Its `%name`, or the op of an instruction without a result.
    pub fn instruction_name(&self, id: InstructionId) -> &str {
        let name = self
            .document
            .listing()
            .value_name(FunctionId(id.function), Operand::Inst(InstId(id.index)));
        name.unwrap_or_else(|| self.compact.text_of(id).split([' ', '(']).next().unwrap_or(""))
    }
}
