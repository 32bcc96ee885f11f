//! `dxlens translate`

use std::path::Path;

use super::arguments::Translate;
use super::diagnostics::{self, Messages};
use super::locate::Locator;
use super::{Exit, Failure, input, registers, terminal};
use crate::document::Status;
use crate::files;
use crate::finding::Severity;
use crate::profile::Options;
use crate::targets::Target;
use crate::workflow::Checked;

pub fn run(arguments: &Translate, options: &Options, entry: Option<&str>) -> Result<Exit, Failure> {
    let output = arguments.output.as_deref().filter(|&path| path != Path::new("-"));
    let document = input::open(&arguments.file, &arguments.reading.choices(entry))?;
    let entry = input::one_entry(&document, entry)?;
    registers::warn_for_file(&document, options);

    let translation = document.translate(entry, options);
    let code = Checked::new(&document, &translation, arguments.target);
    let (findings, status) = (&code.findings, code.status);
    let mut messages = Messages::new();
    Locator::new(&arguments.file, &document).render(findings, translation.text(), &mut messages);
    messages.show();

    if status != Status::Ok {
        let errors = findings.iter().filter(|f| f.severity() == Severity::Error).count();
        let errors = terminal::counted(errors, "error");
        let is_wgsl = arguments.target == Target::Wgsl;
        let help =
            (is_wgsl && !arguments.incomplete).then_some("--incomplete writes what was translated");
        diagnostics::error(&format!("cannot translate `{}`: {errors}", entry.name()), help);
        if !(is_wgsl && arguments.incomplete) {
            return Ok(status.into());
        }
    }
    let written = match output {
        Some(path) => files::write_atomically(path, &code.file_contents(path))
            .map_err(|error| Failure::writing(path.display(), &error)),
        None => terminal::print(code.text()),
    };
    match written {
        Ok(()) | Err(Failure::ClosedPipe) => Ok(status.into()),
        Err(failure) => Err(failure),
    }
}
