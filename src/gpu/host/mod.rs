//! All that a host program does for a translated shader: layouts, resources, state, and the fixed
//! stages that WebGPU lacks. It ends in submissions, and touches no graphics API.

mod encoder;
mod layout;
mod made_up;
mod run;
#[cfg(test)]
mod tests;
mod transfer;
mod trial;
mod tripwire;

use super::Failure;
use super::submission::{Among, Module};
use crate::document::Translation;
use crate::finding::Code;
use crate::interface::Interface;
use crate::profile::Feature;
use crate::run::Filling;

pub use layout::Layout;
pub use run::run;
pub use trial::try_pipeline;

#[derive(Clone, Debug, Default)]
pub struct Shader {
    pub wgsl: String,
    pub interface: Interface,
    /// In a run, what goes into each of the interface's bindings.
    pub fillings: Vec<Filling>,
    /// Whether it tells helper lanes by their coverage.
    finds_helpers: bool,
}

impl Shader {
    pub fn new(translation: &Translation) -> Result<Self, Failure> {
        let wgsl =
            translation.wgsl().ok_or_else(|| Failure::failed("the translation is incomplete"))?;
        Ok(Self {
            wgsl: wgsl.into(),
            interface: translation.interface().clone(),
            fillings: Vec::new(),
            finds_helpers: translation
                .findings()
                .iter()
                .any(|it| it.code == Code::AssumedHelperLanes),
        })
    }

    fn module(&self) -> Module {
        let entry_point = self.interface.entry.clone();
        let has_waves = self.interface.features().any(|it| it == Feature::Subgroups);
        let helpers_met =
            self.finds_helpers.then_some(if has_waves { Among::Wave } else { Among::Quad });
        Module { code: self.wgsl.clone(), entry_point, is_made_up: false, helpers_met }
    }
}
