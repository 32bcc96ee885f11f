//! `dxlens dis`

use super::arguments::Dis;
use super::{Exit, Failure, input, terminal};

pub fn run(arguments: &Dis, entry: Option<&str>) -> Result<Exit, Failure> {
    let document = input::open(&arguments.file, &arguments.reading.choices(entry))?;
    input::demand_code(&document)?;
    if entry.is_none() {
        terminal::print(document.disassembly())?;
        return Ok(Exit::Well);
    }
    let listing = document.listing();
    let function = document.entry_point(input::one_entry(&document, entry)?).function;
    let first = function.and_then(|function| listing.function_line(function)).ok_or_else(|| {
        Failure::with_help("this entry point has no function of its own", "leave out --entry")
    })?;
    let mut text = String::new();
    for line in listing.lines().skip(first) {
        text.extend([line.text, "\n"]);
        if line.text == "}" {
            break;
        }
    }
    terminal::print(&text)?;
    Ok(Exit::Well)
}
