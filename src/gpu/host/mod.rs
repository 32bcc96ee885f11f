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
use super::submission::Module;
use crate::document::Translation;
use crate::interface::Interface;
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
}

impl Shader {
    pub fn new(translation: &Translation) -> Result<Self, Failure> {
        let wgsl =
            translation.wgsl().ok_or_else(|| Failure::failed("the translation is incomplete"))?;
        Ok(Self {
            wgsl: wgsl.into(),
            interface: translation.interface().clone(),
            fillings: Vec::new(),
        })
    }

    fn module(&self) -> Module {
        let entry_point = self.interface.entry.clone();
        Module { code: self.wgsl.clone(), entry_point, is_made_up: false }
    }
}
