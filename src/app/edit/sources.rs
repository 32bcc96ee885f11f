//! A shader's HLSL, to be compiled again with other arguments.

use std::sync::Arc;

use super::compile::Order;
use super::{Basis, HlslEdit};
use crate::app::model::{Shader, Source};
use crate::files::{Choices, Form};

#[derive(Clone, PartialEq)]
pub struct Sources(Order);

impl Sources {
    /// From the file, or else from the debug info. It may read files.
    pub fn read(source: &Source, shader: &Arc<Shader>, choices: &Choices) -> Result<Self, String> {
        let basis = if shader.form == Form::Hlsl { Basis::File } else { Basis::DebugInfo };
        let edit = HlslEdit::new(basis, source, Some(Arc::clone(shader)), choices, None)?;
        Ok(Self::of_edit(&edit, shader, choices))
    }

    pub fn of_edit(edit: &HlslEdit, shader: &Arc<Shader>, choices: &Choices) -> Self {
        Self(edit.order(Some(shader), choices))
    }

    /// Those that the shader on show was compiled with.
    pub fn arguments(&self) -> Result<Vec<String>, String> {
        self.0.arguments()
    }

    pub fn compile(&self, arguments: Vec<String>) -> Result<Arc<Shader>, String> {
        let (document, outcome) = self.0.run_with(arguments, true, None);
        match document.zip(self.0.original.as_ref()) {
            Some((document, shader)) => shader.0.edited(document).map_err(|it| it.to_string()),
            None => Err(outcome.worst_message().to_owned()),
        }
    }
}
