//! What the topics share: paths in the repository, and running the binary.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_dxlens");

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// `fixture("cli/scale.dxil")`
pub fn fixture(name: &str) -> PathBuf {
    root().join("fixtures").join(name)
}

/// Every file with this extension in and below `folder`, sorted.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// `NAME.dxil`, or each `NAME.TARGET.dxil`, for `NAME.yaml`.
pub fn stages_of(description: &Path, all_shaders: &[PathBuf]) -> Vec<PathBuf> {
    let is_stage = |shader: &&PathBuf| {
        let stem = shader.with_extension("");
        shader.with_extension("yaml") == description
            || stem.extension().is_some_and(|it| it.to_string_lossy().contains("_6_"))
                && stem.with_extension("yaml") == description
    };
    all_shaders.iter().filter(is_stage).cloned().collect()
}

/// The binary, started in the repository's root so that relative paths find fixtures.
pub fn command() -> Command {
    let mut command = Command::new(BINARY);
    command.current_dir(root());
    command
}

/// Runs the binary to its end.
pub fn dxlens<A: AsRef<OsStr>>(arguments: impl IntoIterator<Item = A>) -> Ran {
    command().args(arguments).output().unwrap().into()
}

/// Runs a command line whose arguments have no spaces, with `paths` after them.
pub fn dxlens_with(line: &str, paths: &[&Path]) -> Ran {
    dxlens(line.split_whitespace().map(OsStr::new).chain(paths.iter().map(|path| path.as_os_str())))
}

#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.stdout, self.stderr);
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        self
    }

    /// Asserts that standard output holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}", self.stdout);
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    /// Each line of standard output.
    #[track_caller]
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
