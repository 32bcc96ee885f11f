//! A file that was read, with all that the views show of it before any translation.

use std::sync::Arc;

use super::{DxilText, Source};
use crate::bitcode::{FunctionId, InstId, Instruction, Operand};
use crate::container::{Digest, Row};
use crate::cost::Costs;
use crate::document::Document;
use crate::files::{Choices, Form, Layer, OpenError, Opened, Origin, ProjectError, Projects};
use crate::finding::InstructionId;

pub struct Shader {
    pub document: Document,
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
        Ok(Arc::new(Self {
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
        }))
    }

    pub fn instruction(&self, id: InstructionId) -> Option<&Instruction> {
        let function = self.document.module().functions.get(id.function as usize)?;
        function.body.as_ref()?.insts.get(id.index as usize)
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
