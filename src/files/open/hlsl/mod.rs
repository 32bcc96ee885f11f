//! Compiles HLSL with the `dxc` on the PATH.

pub mod guess;
pub mod includes;

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::str::FromStr;
use std::time::{Duration, Instant};

use super::{Choices, Limit, OpenError};
use crate::container::text::Text;
use crate::files::protected::protect;

pub use guess::is_source;

const TIME_LIMIT: Duration = Duration::from_secs(120);
const MAX_LOG_BYTES: u64 = 16 << 10;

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
    #[error(
        "this is HLSL source, and no `dxc` is on the PATH; install the DirectX Shader Compiler, \
         or open a compiled shader"
    )]
    NoCompiler,
    #[error("cannot run dxc: {0}")]
    Io(#[from] io::Error),
    #[error("dxc took longer than the limit of {} seconds", TIME_LIMIT.as_secs())]
    TooSlow,
    #[error("dxc cannot compile it as {model}\n{log}")]
    Failed { model: Model, log: String },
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

pub fn compile(path: &Path, source: &Text, choices: &Choices) -> Result<Compiled, OpenError> {
    let entry = choices.entry.as_deref();
    let model = match choices.model {
        Some(model) => model,
        None => Model { stage: guess::stage(source, entry)?, minor: Model::DEFAULT_MINOR },
    };
    includes::includes(path, &choices.dxc_arguments).iter().for_each(|included| protect(included));
    let folder = tempfile::tempdir().map_err(CompileError::Io)?;
    let (output, log) = (folder.path().join("shader.dxil"), folder.path().join("log"));
    let mut command = Command::new("dxc");
    command.args(["-T", &model.to_string()]);
    if let Some(entry) = entry.filter(|_| model.stage != "lib") {
        command.args(["-E", entry]);
    }
    // `./` keeps a name that starts with `-` from being an option.
    command.arg(Path::new(".").join(path)).args(&choices.dxc_arguments).arg("-Fo").arg(&output);
    let status = run(command, &log)?;
    let mut text = Vec::new();
    File::open(&log)?.take(MAX_LOG_BYTES).read_to_end(&mut text)?;
    let text = String::from_utf8_lossy(&text);
    // Some builds say this every time, and nothing here needs a signature.
    let lines = text.lines().filter(|line| !line.starts_with("warning: DXIL signing library"));
    let mut log = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
    if !status.success() || !output.is_file() {
        if log.is_empty() {
            log = format!("it wrote no shader and no message ({status})");
        }
        return Err(CompileError::Failed { model, log }.into());
    }
    Limit::Shader.check(fs::metadata(&output)?.len())?;
    Ok(Compiled { container: fs::read(output)?, log })
}

fn run(mut command: Command, log: &Path) -> Result<ExitStatus, CompileError> {
    let log = File::create(log)?;
    match command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn() {
        Ok(child) => wait(child),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(CompileError::NoCompiler),
        Err(error) => Err(error.into()),
    }
}

fn wait(mut child: Child) -> Result<ExitStatus, CompileError> {
    let start = Instant::now();
    while start.elapsed() < TIME_LIMIT {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill()?;
    child.wait()?;
    Err(CompileError::TooSlow)
}
