//! The command line, as a user or a script sees it.

mod check;
mod damaged;
mod diff;
mod forms;
mod limits;
mod mixed;
mod overwriting;
mod patterns;
mod pdbs;
mod show;
mod translate;
mod usage;
mod verify;

use crate::support::{Ran, dxlens_with};

const SCALE: &str = "fixtures/cli/scale.dxil";
const TWO_ENTRIES: &str = "fixtures/cli/two-entries.dxil";
const NO_ENTRIES: &str = "fixtures/cli/no-entries.dxil";
const ODD_NAME: &str = "fixtures/cli/odd-name.dxil";
/// Refused under `--profile browser`, at two instructions.
const WIDE_ATOMICS: &str = "fixtures/cli/wide-atomics.dxil";

fn run(line: &str) -> Ran {
    dxlens_with(line, &[])
}
