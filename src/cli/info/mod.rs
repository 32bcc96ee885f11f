//! `dxlens info`

mod summary;
mod text;

use self::summary::Summary;
use super::arguments::Info;
use super::setup::Setup;
use super::{Exit, Failure, diagnostics, input, registers, terminal};
use crate::files::{self, OpenError, Opened};

/// A shader that the profile refuses is still described, so that is no failure here.
pub fn run(arguments: &Info, setup: &Setup, entry: Option<&str>) -> Result<Exit, Failure> {
    let (path, choices) = (&arguments.file, arguments.reading.choices(entry));
    let count = match files::open(path, &choices) {
        Ok(opened) => return describe(arguments, opened, setup, entry).map(|()| Exit::Well),
        Err(OpenError::Several(places)) => places.len(),
        Err(error) => return Err(input::unreadable(path, &error)),
    };
    let (mut exit, mut is_first) = (Exit::Well, true);
    for opened in files::open_each(path, &choices).map_err(|it| input::unreadable(path, &it))? {
        match opened {
            Ok(opened) if entry.is_some_and(|name| opened.document.entry(name).is_none()) => {}
            Ok(opened) => {
                if !std::mem::take(&mut is_first) && !arguments.json {
                    terminal::print("\n")?;
                }
                describe(arguments, opened, setup, entry)?;
            }
            Err(failure) => {
                let (origin, error) = *failure;
                diagnostics::error(&format!("cannot read {origin}: {error}"), None);
                exit = Exit::Unusable;
            }
        }
    }
    match entry.filter(|_| is_first) {
        Some(name) => Err(Failure::new(format!(
            "none of the {count} containers has an entry point named `{name}`"
        ))),
        None => Ok(exit),
    }
}

fn describe(
    arguments: &Info,
    mut opened: Opened,
    setup: &Setup,
    entry: Option<&str>,
) -> Result<(), Failure> {
    setup.attach(&arguments.file, &mut opened.document)?;
    let (opened, options) = (&opened, &setup.options(&[&arguments.file])?);
    let Opened { document, origin, .. } = opened;
    input::show_warnings(opened);
    let entries = input::entries(document, entry)?;
    registers::warn_for_file(document, setup.flags());
    for damage in input::damage(document).iter().chain(&document.reflection().damage) {
        diagnostics::warning(&format!("{origin}: {damage}"), None);
    }
    let summary = Summary::new(opened, entries, options);
    let text = if arguments.json { terminal::json_line(&summary)? } else { text::render(&summary) };
    terminal::print(&text)
}
