//! `dxlens completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::arguments::Arguments;
use super::{Exit, Failure, terminal};

#[derive(Debug, Args)]
pub struct Completions {
    /// The shell that reads the script
    shell: Shell,
}

pub fn run(arguments: &Completions) -> Result<Exit, Failure> {
    terminal::print(&script(arguments.shell))?;
    Ok(Exit::Well)
}

/// Made in memory, since the generator panics at a closed pipe.
fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "dxlens", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn every_shell_learns_commands_and_flags() {
        for &shell in Shell::value_variants() {
            let script = script(shell);
            for word in ["decompile", "update-baseline", "zero-draw-start"] {
                assert!(script.contains(word), "{shell} lacks {word}");
            }
        }
    }
}
