//! `dxlens.toml`: which one applies to a shader, and the options that it gives.

mod layer;
mod read;
#[cfg(feature = "gui")]
mod save;

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use glob::{MatchOptions, Pattern};

use super::{Origin, locate, open_input, paths};
use crate::dxil::Stage;

pub use layer::{FeatureChoice, Layer, MAX_LENGTH, NamedLimits, ResourceKey, RootSignatureFile};

const FILE_NAME: &str = "dxlens.toml";
const VERSION: i64 = 1;
const MAX_FILE_BYTES: u64 = 64 << 20;

/// It starts with the file and, where there is one, the line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ProjectError(String);

/// One `dxlens.toml`.
#[derive(Debug)]
pub struct Project {
    /// Absolute.
    pub path: PathBuf,
    top: Layer,
    rules: Vec<Rule>,
    pub links: Vec<Arc<Link>>,
}

/// One `[[shaders]]`.
#[derive(Debug)]
struct Rule {
    patterns: Vec<Pattern>,
    layer: Layer,
}

/// One `[[link]]`.
#[derive(Debug, PartialEq)]
pub struct Link {
    pub name: String,
    /// The `dxlens.toml` that has it, and the line there.
    pub project: PathBuf,
    pub line: usize,
    /// The vertex shader, then the pixel shader.
    pub stages: [LinkedStage; 2],
}

#[derive(Debug, PartialEq)]
pub struct LinkedStage {
    pub stage: Stage,
    /// It may be `FILE@PLACE`.
    pub path: PathBuf,
    pub entry: Option<String>,
    /// The file, as [`paths::real`] spells it.
    file: PathBuf,
}

impl Project {
    fn layer(&self, shaders: &[&Path]) -> Layer {
        let names: Vec<_> = shaders.iter().flat_map(|shader| self.names_of(shader)).collect();
        let mut layer = self.top.clone();
        for rule in self.rules.iter().filter(|rule| rule.matches(&names)) {
            layer.cover(&rule.layer);
        }
        layer
    }

    /// The way from here to a shader, through the links that it was named by and without them.
    fn names_of(&self, shader: &Path) -> [String; 2] {
        let (file, folder) = (locate(shader).0, self.path.parent().unwrap_or(&self.path));
        [paths::normal, paths::real].map(|spell| paths::relative(&spell(folder), &spell(file)))
    }

    /// The stages of links that this container is named for.
    pub fn links_of(&self, origin: &Origin) -> Vec<(Arc<Link>, &LinkedStage)> {
        let file = paths::real(&origin.path);
        let is_named = |it: &&LinkedStage| {
            it.file == file
                && locate(&it.path).1.is_none_or(|pick| pick.matches(origin.place.as_ref()))
        };
        let stages = self.links.iter().flat_map(|link| {
            link.stages.iter().filter(is_named).map(|stage| (Arc::clone(link), stage))
        });
        stages.collect()
    }
}

impl Rule {
    fn matches(&self, names: &[String]) -> bool {
        let how = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        self.patterns.iter().any(|pattern| names.iter().any(|it| pattern.matches_with(it, how)))
    }
}

#[derive(Clone, Debug, Default)]
pub enum ProjectChoice {
    /// At or above each shader.
    #[default]
    Nearest,
    File(PathBuf),
    None,
}

/// Finds the options of each shader. A project file is read once.
#[derive(Default)]
pub struct Projects {
    pub flags: Layer,
    /// Searched after those of the flags and the project.
    pub pdb_paths: Vec<PathBuf>,
    choice: ProjectChoice,
    read: Mutex<HashMap<PathBuf, Result<Arc<Project>, ProjectError>>>,
}

/// A clone reads the files anew.
impl Clone for Projects {
    fn clone(&self) -> Self {
        Self {
            pdb_paths: self.pdb_paths.clone(),
            ..Self::new(self.flags.clone(), self.choice.clone())
        }
    }
}

impl Projects {
    pub fn new(flags: Layer, choice: ProjectChoice) -> Self {
        Self { flags, pdb_paths: Vec::new(), choice, read: Mutex::default() }
    }

    /// Where a shader's project file may be, from the nearest place up to the one that has it.
    pub fn candidates(&self, shader: &Path) -> Vec<PathBuf> {
        match &self.choice {
            ProjectChoice::None => Vec::new(),
            ProjectChoice::File(path) => vec![path.clone()],
            ProjectChoice::Nearest => {
                let (shader, mut found) = (paths::normal(locate(shader).0), Vec::new());
                for folder in shader.ancestors().skip(usize::from(!shader.is_dir())) {
                    found.push(folder.join(FILE_NAME));
                    if folder.join(FILE_NAME).is_file() {
                        break;
                    }
                }
                found
            }
        }
    }

    pub fn project_of(&self, shader: &Path) -> Result<Option<Arc<Project>>, ProjectError> {
        let is_named = matches!(self.choice, ProjectChoice::File(_));
        let Some(path) = self.candidates(shader).pop().filter(|it| is_named || it.is_file()) else {
            return Ok(None);
        };
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        let load = |path: &PathBuf| {
            let bytes = read_file(path).map_err(ProjectError)?;
            read::parse(path, &encoding_rs::UTF_8.decode(&bytes).0).map(Arc::new)
        };
        read.entry(path).or_insert_with_key(load).clone().map(Some)
    }

    /// For one shader, or for the stages of one pipeline: a table applies if it matches any.
    pub fn layer(&self, shaders: &[&Path]) -> Result<Layer, ProjectError> {
        let mut groups: Vec<(Arc<Project>, Vec<&Path>)> = Vec::new();
        for &shader in shaders {
            let Some(project) = self.project_of(shader)? else { continue };
            match groups.iter_mut().find(|(known, _)| known.path == project.path) {
                Some((_, members)) => members.push(shader),
                None => groups.push((project, vec![shader])),
            }
        }
        let mut layer = Layer::default();
        groups.iter().for_each(|(project, members)| layer.cover(&project.layer(members)));
        layer.cover_with_flags(&self.flags);
        layer.pdb_paths.extend_from_slice(&self.pdb_paths);
        Ok(layer)
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = open_input(path).and_then(|it| it.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    match read {
        Ok(size) if size as u64 <= MAX_FILE_BYTES => Ok(bytes),
        Ok(_) => Err(format!("{} is larger than {} MiB", path.display(), MAX_FILE_BYTES >> 20)),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    }
}
