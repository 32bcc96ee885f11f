//! `dxlens translate`

use std::fs;
use std::path::Path;

use super::arguments::{Target, Translate};
use super::diagnostics::{self, Messages};
use super::locate::Locator;
use super::{Exit, Failure, input, registers, terminal};
use crate::document::Status;
use crate::files;
use crate::finding::Severity;
use crate::profile::Options;

pub fn run(arguments: &Translate, options: &Options, entry: Option<&str>) -> Result<Exit, Failure> {
    let output = arguments.output.as_deref().filter(|&path| path != Path::new("-"));
    if output.is_some_and(|output| is_same_file(output, &arguments.file)) {
        return Err(Failure::new("the output would overwrite the shader"));
    }
    let document = input::open(&arguments.file)?;
    let entry = input::one_entry(&document, entry)?;
    registers::warn_for_file(&document, options);

    let translation = document.translate(entry, options);
    let (findings, status) = (translation.findings(), translation.status());
    let mut messages = Messages::new();
    Locator::new(&arguments.file, &document).render(findings, translation.text(), &mut messages);
    messages.show();

    if status != Status::Ok {
        let errors = findings.iter().filter(|f| f.severity() == Severity::Error).count();
        let errors = terminal::counted(errors, "error");
        let help = (!arguments.incomplete).then_some("--incomplete writes what was translated");
        diagnostics::error(&format!("cannot translate `{}`: {errors}", entry.name()), help);
        if !arguments.incomplete {
            return Ok(status.into());
        }
    }
    let text = match arguments.target {
        Target::Wgsl => translation.text(),
    };
    let written = match output {
        Some(path) => files::write_atomically(path, text.as_bytes())
            .map_err(|error| Failure::writing(path.display(), &error)),
        None => terminal::print(text),
    };
    match written {
        Ok(()) | Err(Failure::ClosedPipe) => Ok(status.into()),
        Err(failure) => Err(failure),
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}
