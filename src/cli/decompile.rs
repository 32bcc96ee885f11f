//! `dxlens decompile`

use std::path::{Path, PathBuf};

use clap::Args;

use super::diagnostics::{self, Messages};
use super::locate::Locator;
use super::reading::Reading;
use super::setup::Setup;
use super::verify::{self, Trying};
use super::{Exit, Failure, terminal};
use crate::files;
use crate::workflow::{Verification, VerifyError};

#[derive(Debug, Args)]
pub struct Decompile {
    /// A compiled shader or library
    pub file: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Recompile the HLSL, compare the interfaces, and run both in the interpreter
    #[arg(long)]
    pub verify: bool,
    #[command(flatten)]
    pub trying: Trying,
    #[command(flatten)]
    pub reading: Reading,
}

pub fn run(arguments: &Decompile, setup: &Setup, entry: Option<&str>) -> Result<Exit, Failure> {
    let choices = arguments.reading.choices(entry);
    let document = setup.open(&arguments.file, &choices)?;
    let output = arguments.output.as_deref().filter(|&path| path != Path::new("-"));
    let identity = |path| file_id::get_file_id(path).ok();
    if output.and_then(identity).is_some_and(|it| Some(it) == identity(&arguments.file)) {
        return Err(Failure::with_help(
            "the output would replace the shader",
            "name another file with -o",
        ));
    }
    let text = match document.decompile() {
        Ok(decompiled) => decompiled.text,
        Err(error) => {
            let mut messages = Messages::new();
            Locator::new(&arguments.file, &document).render(&error.findings, "", &mut messages);
            messages.show();
            let errors = terminal::counted(error.findings.len(), "error");
            diagnostics::error(
                &format!("cannot decompile {}: {errors}", arguments.file.display()),
                None,
            );
            return Ok(Exit::Refused);
        }
    };
    match output {
        Some(path) => files::write_atomically(path, text.as_bytes())
            .map_err(|error| Failure::writing(path.display(), &error))?,
        None => terminal::print(&text)?,
    }
    if !arguments.verify {
        return Ok(Exit::Well);
    }
    let options = arguments.trying.options(entry)?;
    let dxc = files::Dxc::find(arguments.reading.dxc.as_deref()).map_err(Failure::new)?;
    match Verification::of_hlsl(&document, &text, &dxc, &options) {
        // Standard output may hold the HLSL, which must stay fit to compile.
        Ok(verification) => {
            let report = verify::report(&verification);
            match output {
                Some(_) => terminal::print(&report)?,
                None => report.lines().for_each(terminal::tell),
            }
            Ok(verification.verdict.into())
        }
        Err(VerifyError::Rejected(log)) => {
            let mut messages = Messages::new();
            messages.quote(&log);
            messages.show();
            let help =
                "a newer DXC may be needed; if it fails too, report this with the shader attached";
            diagnostics::error("dxc cannot compile the decompiled HLSL", Some(help));
            Ok(Exit::Refused)
        }
        Err(error) => Err(arguments.trying.failure(error)),
    }
}
