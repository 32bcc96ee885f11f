//! `dxlens translate`

use std::path::{Path, PathBuf};

use super::arguments::Translate;
use super::diagnostics::{self, Messages};
use super::locate::Locator;
use super::setup::{self, Setup};
use super::{Exit, Failure, input, registers, terminal};
use crate::document::Status;
use crate::files;
use crate::finding::Severity;
use crate::targets::Target;
use crate::workflow::Checked;

pub fn run(arguments: &Translate, setup: &Setup, entry: Option<&str>) -> Result<Exit, Failure> {
    let output = arguments.output.as_deref().filter(|&path| path != Path::new("-"));
    let manifest =
        arguments.manifest.then(|| manifest_path(output, arguments.target)).transpose()?;
    let document = setup.open(&arguments.file, &arguments.reading.choices(entry))?;
    let options = &setup.options(&[&arguments.file])?;
    let entry = input::one_entry(&document, entry)?;
    registers::warn_for_file(&document, setup.flags());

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
    if let Some(path) = manifest.filter(|_| written.is_ok() && status == Status::Ok) {
        files::write_atomically(&path, document.manifest(&translation).as_bytes())
            .map_err(|error| Failure::writing(path.display(), &error))?;
    }
    match written {
        Ok(()) | Err(Failure::ClosedPipe) => Ok(status.into()),
        Err(failure) => Err(failure),
    }
}

fn manifest_path(output: Option<&Path>, target: Target) -> Result<PathBuf, Failure> {
    setup::demand_wgsl_for_manifest(target)?;
    let is_json = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    output.filter(|path| !is_json(path)).map(|path| path.with_extension("json")).ok_or_else(|| {
        Failure::with_help("the manifest needs a name of its own", "write -o NAME.wgsl")
    })
}
