//! The options of each shader: its project's, the flags, and the features of the adapter.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{Failure, input};
use crate::document::Document;
use crate::files::{Choices, Layer, Projects};
use crate::profile::{Feature, Features, Options, Profile};
use crate::targets::Target;
use crate::workflow::Gpu;

pub struct Setup {
    pub projects: Projects,
    adapter: OnceLock<Result<Features, Failure>>,
}

impl Setup {
    pub fn new(projects: Projects) -> Result<Self, Failure> {
        let setup = Self { projects, adapter: OnceLock::new() };
        // A mistake in the flags alone shows before any file is read.
        setup.options(&[])?;
        Ok(setup)
    }

    pub fn flags(&self) -> &Layer {
        &self.projects.flags
    }

    /// Finds a mistake in the project files of these files and folders before any work is done.
    pub fn try_paths(&self, paths: &[PathBuf]) -> Result<(), Failure> {
        Ok(paths.iter().try_for_each(|path| self.projects.project_of(path).map(drop))?)
    }

    /// For one shader, or for the stages of one pipeline.
    pub fn options(&self, shaders: &[&Path]) -> Result<Options, Failure> {
        let mut options = self.projects.layer(shaders)?.applied_to(&Options::default());
        let (profile, features) = (Some(options.profile), self.flags().features.clone());
        if let Some(feature) = (Layer { profile, features, ..Layer::default() }).foreign_feature() {
            let names: Vec<_> = Features::webgpu().iter().map(Feature::name).collect();
            return Err(Failure::with_help(
                format!("`{}` is an extension of wgpu that no browser has", feature.name()),
                format!("use --profile native, or one of: {}", names.join(", ")),
            ));
        }
        if options.profile == Profile::Adapter {
            let ask =
                || Gpu::open_apart(None, None).and_then(|it| it.features()).map_err(Failure::new);
            let adapter = self.adapter.get_or_init(ask).clone()?;
            options.features = options.features.iter().chain(adapter.iter()).collect();
        }
        Ok(options)
    }

    pub fn open(&self, path: &Path, choices: &Choices) -> Result<Document, Failure> {
        Ok(input::open_with(path, choices, |document| self.attach(path, document))?.document)
    }

    /// Gives the document the PDB and the root signature that are named for its file.
    pub fn attach(&self, path: &Path, document: &mut Document) -> Result<(), Failure> {
        Ok(self.projects.layer(&[path])?.attach(document)?)
    }
}

pub fn demand_wgsl_for_manifest(target: Target) -> Result<(), Failure> {
    match target {
        Target::Wgsl => Ok(()),
        _ => {
            Err(Failure::with_help("a manifest describes WGSL", "leave out --target or --manifest"))
        }
    }
}
