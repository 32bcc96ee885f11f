//! `dxlens info`

mod summary;
mod text;

use self::summary::Summary;
use super::arguments::Info;
use super::{Exit, Failure, diagnostics, input, registers, terminal};
use crate::profile::Options;

/// A shader that the profile refuses is still described, so that is no failure here.
pub fn run(arguments: &Info, options: &Options, entry: Option<&str>) -> Result<Exit, Failure> {
    let document = input::open(&arguments.file)?;
    let entries = input::entries(&document, entry)?;
    registers::warn_for_file(&document, options);
    for damage in &document.reflection().damage {
        diagnostics::warning(&format!("{}: {damage}", arguments.file.display()), None);
    }
    let summary = Summary::new(&arguments.file, &document, entries, options);
    let text = if arguments.json { terminal::json_line(&summary)? } else { text::render(&summary) };
    terminal::print(&text)?;
    Ok(Exit::Well)
}
