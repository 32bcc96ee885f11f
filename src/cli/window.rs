//! `dxlens` without a command.

use std::path::Path;

use super::arguments::Window;
use super::setup::Setup;
use super::{Exit, Failure};

const COMMANDS: &str = "`dxlens --help` lists the commands, such as translate and check";

pub fn run(arguments: &Window, setup: &Setup, entry: Option<&str>) -> Result<Exit, Failure> {
    if let Some(path) = arguments.paths.iter().find(|path| !crate::files::locate(path).0.exists()) {
        return Err(missing(path));
    }
    setup.try_paths(&arguments.paths)?;
    open(arguments, setup, entry)
}

/// A bare word may as well be a misspelt command.
fn missing(path: &Path) -> Failure {
    if path.extension().is_none() && path.components().count() == 1 {
        Failure::with_help(
            format!("`{}` is neither a command nor a file", path.display()),
            COMMANDS,
        )
    } else {
        Failure::new(format!("cannot read {}: there is no such file", path.display()))
    }
}

#[cfg(feature = "gui")]
fn open(arguments: &Window, setup: &Setup, entry: Option<&str>) -> Result<Exit, Failure> {
    use crate::app::{self, WindowError};

    let (paths, screenshot) = (arguments.paths.clone(), arguments.screenshot.clone());
    match app::run(paths, setup.projects.clone(), arguments.reading.choices(entry), screenshot) {
        Ok(()) => Ok(Exit::Well),
        Err(error @ WindowError::Screenshot { .. }) => Err(Failure::new(error.to_string())),
        Err(error) => Err(Failure::with_help(error.to_string(), COMMANDS)),
    }
}

#[cfg(not(feature = "gui"))]
fn open(_: &Window, _: &Setup, _: Option<&str>) -> Result<Exit, Failure> {
    Err(Failure::with_help("this build has no window: it lacks the `gui` feature", COMMANDS))
}
