//! Runs the user's DirectX Shader Compiler.

mod arguments;
mod diagnostics;
mod find;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub use arguments::dxc_arguments_in;
pub use arguments::take_option;
pub use diagnostics::DxcDiagnostic;

use super::open::Limit;
use super::windowless_command;
use crate::container::{Digest, sign};

const TIME_LIMIT: Duration = Duration::from_secs(120);
const MAX_LOG_BYTES: u64 = 16 << 10;
const UNNAMED: &str = "shader.hlsl";

/// Why the compiler gave no answer. Errors in the source are an answer: see [`Compilation`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DxcError {
    #[error(
        "no `dxc` is on the PATH, or in the Windows or Vulkan SDK; install one of those, or name \
         the DirectX Shader Compiler with --dxc or the variable DXC"
    )]
    NotFound,
    #[error("cannot run {}: {}", .0.display(), .1)]
    NotStarted(PathBuf, io::Error),
    #[error("cannot run dxc: {0}")]
    Io(#[from] io::Error),
    #[error("dxc took longer than the limit of {} seconds", TIME_LIMIT.as_secs())]
    TooSlow,
    #[error("dxc was stopped")]
    Cancelled,
    #[error("what dxc wrote is unusable: {0}")]
    Output(String),
}

/// A `dxc` program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dxc(PathBuf);

/// What is compiled.
#[derive(Clone, Copy, Debug)]
pub enum DxcInput<'a> {
    File(&'a Path),
    /// `path` is the file that the text stands for: messages name it, and includes are found
    /// beside it. It is neither read nor written.
    Text {
        text: &'a str,
        path: Option<&'a Path>,
    },
}

/// What the compiler made of a source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compilation {
    /// With a valid digest; `None` after errors.
    pub container: Option<Vec<u8>>,
    /// All that the compiler printed.
    pub log: String,
    /// Without a container, at least one is an error.
    pub diagnostics: Vec<DxcDiagnostic>,
}

impl Dxc {
    /// The `chosen` one, or else the first of: the variable `DXC`, the PATH, the newest Windows
    /// SDK, and `VULKAN_SDK`.
    pub fn find(chosen: Option<&Path>) -> Result<Self, DxcError> {
        let found = chosen.map(Path::to_owned).or_else(|| find::find(|it| std::env::var_os(it)));
        let program = |it: PathBuf| if it.is_dir() { find::program_in(&it) } else { it };
        found.map(program).map(Self).ok_or(DxcError::NotFound)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// `arguments` name no input and no output. Setting `cancel` ends the compiler.
    pub fn compile(
        &self,
        input: DxcInput,
        arguments: &[String],
        cancel: Option<&AtomicBool>,
    ) -> Result<Compilation, DxcError> {
        let folder = tempfile::tempdir()?;
        let (output, log) = (folder.path().join("shader.dxil"), folder.path().join("log"));
        let mut command = windowless_command(&self.0);
        let (file, shown) = match input {
            DxcInput::File(path) => (path.to_owned(), path),
            DxcInput::Text { text, path } => {
                let shown = path.unwrap_or(Path::new(UNNAMED));
                // Alone in its folder, so that no include finds another file of ours.
                let own = folder.path().join("source");
                let file = own.join(shown.file_name().unwrap_or(UNNAMED.as_ref()));
                fs::create_dir(&own)?;
                fs::write(&file, text)?;
                if let Some(beside) = path.and_then(Path::parent) {
                    command.arg("-I").arg(Path::new(".").join(beside));
                }
                (file, shown)
            }
        };
        let file = arguments::unlike_an_option(&file);
        command.arg(&file).args(arguments).arg("-Fo").arg(&output);
        let sink = File::create(&log)?;
        let child = command.stdin(Stdio::null()).stdout(sink.try_clone()?).stderr(sink).spawn();
        let status = wait(child.map_err(|it| DxcError::NotStarted(self.0.clone(), it))?, cancel)?;

        let shown = shown.to_string_lossy();
        let mut log = read_log(&log)?.replace(&*file.to_string_lossy(), &shown);
        let container =
            (status.success() && output.is_file()).then(|| read_container(&output)).transpose()?;
        if container.is_none() && log.is_empty() {
            log = format!("it wrote no shader and no message ({status})");
        }
        let diagnostics = diagnostics::parse(&log, &shown, container.is_none());
        Ok(Compilation { container, log, diagnostics })
    }
}

fn wait(mut child: Child, cancel: Option<&AtomicBool>) -> Result<ExitStatus, DxcError> {
    let start = Instant::now();
    let error = loop {
        if cancel.is_some_and(|it| it.load(Ordering::Relaxed)) {
            break DxcError::Cancelled;
        } else if let Some(status) = child.try_wait()? {
            return Ok(status);
        } else if start.elapsed() > TIME_LIMIT {
            break DxcError::TooSlow;
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    child.kill()?;
    child.wait()?;
    Err(error)
}

fn read_log(path: &Path) -> io::Result<String> {
    let mut text = Vec::new();
    File::open(path)?.take(MAX_LOG_BYTES).read_to_end(&mut text)?;
    let text = String::from_utf8_lossy(&text);
    // Builds without a validator say this every time, and the result is signed here.
    let is_about_signing = |line: &str| {
        ["warning: DXIL signing library", "warning: DXIL.dll not found"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    let lines = text.lines().filter(|line| !is_about_signing(line));
    Ok(lines.collect::<Vec<_>>().join("\n").trim().to_owned())
}

fn read_container(path: &Path) -> Result<Vec<u8>, DxcError> {
    let unusable = |error: &dyn std::fmt::Display| DxcError::Output(error.to_string());
    Limit::Shader.check(fs::metadata(path)?.len()).map_err(|it| unusable(&it))?;
    let mut bytes = fs::read(path)?;
    // A shader model in preview runs only with the mark that its compiler gave it.
    if Digest::of(&bytes).map_err(|it| unusable(&it))? != Digest::PreviewBypass {
        sign(&mut bytes).map_err(|it| unusable(&it))?;
    }
    Ok(bytes)
}
