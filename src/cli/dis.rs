//! `dxlens dis`

use super::arguments::Dis;
use super::{Exit, Failure, input, terminal};

pub fn run(arguments: &Dis, entry: Option<&str>) -> Result<Exit, Failure> {
    let document = input::open(&arguments.file)?;
    Err(Failure::new("the listing is not built yet"))
}
