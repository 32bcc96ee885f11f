//! Opens HLSL by compiling it.

pub mod guess;
pub mod includes;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::{Choices, OpenError};
use crate::container::text::Text;
use crate::files::dxc::{Dxc, DxcError, DxcInput, dxc_arguments_in, take_option};
use crate::files::protected::protect;

pub use guess::is_source;

/// What the compiler calls a target profile, such as `ps_6_6`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Model {
    /// One of [`Self::STAGES`].
    pub stage: &'static str,
    pub minor: u8,
}

impl Model {
    pub const STAGES: &[&str] = &["vs", "ps", "cs", "hs", "ds", "gs", "ms", "as", "lib"];
    pub const MINORS: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
    /// Every DXC since 2021 knows it.
    const DEFAULT_MINOR: u8 = 6;
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_6_{}", self.stage, self.minor)
    }
}

impl FromStr for Model {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (stage, minor) = match text.split_once("_6_") {
            Some((stage, minor)) => (stage, minor.parse().ok()),
            None => (text, Some(Self::DEFAULT_MINOR)),
        };
        let stage = Self::STAGES.iter().find(|known| known.eq_ignore_ascii_case(stage));
        let parts = stage.zip(minor.filter(|minor| Self::MINORS.contains(minor)));
        parts.map(|(&stage, minor)| Self { stage, minor }).ok_or_else(|| {
            format!("write one of {} and _6_0 to _6_9, as in ps_6_6", Self::STAGES.join(", "))
        })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error("this is HLSL source with no function `{0}`; choose its entry point{among}", among = among(.1))]
    NoEntry(String, Vec<String>),
    #[error("this is HLSL source that does not show the stage of `{0}`; choose a shader model")]
    NoModel(String),
    #[error("this is HLSL source, and {0}")]
    NoCompiler(DxcError),
    #[error("{0}")]
    Dxc(DxcError),
    #[error("dxc cannot compile it as {model}\n{log}")]
    Failed { model: String, log: String },
}

fn among(functions: &[String]) -> String {
    if functions.is_empty() {
        String::new()
    } else {
        format!(", such as `{}`", functions.join("`, `"))
    }
}

pub struct Compiled {
    pub container: Vec<u8>,
    /// The compiler's warnings.
    pub log: String,
}

/// `choices` win over a first line of `// dxc ARGUMENTS`, and that over what the source suggests.
fn arguments(source: &Text, choices: &Choices) -> Result<(String, Vec<String>), CompileError> {
    let mut stated = dxc_arguments_in(&source.first_line()).unwrap_or_default();
    let (model, entry) = (take_option(&mut stated, 'T'), take_option(&mut stated, 'E'));
    // The line's model is for the line's entry point.
    let is_same_entry = choices.entry.as_deref().is_none_or(|chosen| {
        chosen == entry.as_deref().unwrap_or("main")
            || model.as_ref().is_some_and(|it| it.starts_with("lib"))
    });
    let entry = choices.entry.clone().or(entry);
    let model = match choices.model.map(|it| it.to_string()).or(model.filter(|_| is_same_entry)) {
        Some(model) => model,
        None => {
            let stage = guess::stage(source, entry.as_deref())?;
            Model { stage, minor: Model::DEFAULT_MINOR }.to_string()
        }
    };
    let mut arguments = vec!["-T".to_owned(), model.clone()];
    if let Some(entry) = entry.filter(|_| !model.starts_with("lib")) {
        arguments.extend(["-E".to_owned(), entry]);
    }
    arguments.extend(stated.into_iter().chain(choices.dxc_arguments.iter().cloned()));
    Ok((model, arguments))
}

/// What a file of this text would be compiled with.
#[cfg(feature = "gui")]
pub fn dxc_arguments_for(text: &str, choices: &Choices) -> Result<Vec<String>, CompileError> {
    Ok(arguments(&Text::new(text.into()), choices)?.1)
}

pub fn compile(path: &Path, source: &Text, choices: &Choices) -> Result<Compiled, OpenError> {
    let (model, arguments) = arguments(source, choices)?;
    includes::includes(path, &arguments).iter().for_each(|included| protect(included));
    let dxc = Dxc::find(choices.dxc.as_deref()).map_err(CompileError::NoCompiler)?;
    let made = dxc.compile(DxcInput::File(path), &arguments, None).map_err(CompileError::Dxc)?;
    match made.container {
        Some(container) => Ok(Compiled { container, log: made.log }),
        None => Err(CompileError::Failed { model, log: made.log }.into()),
    }
}
