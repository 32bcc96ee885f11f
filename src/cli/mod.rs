//! The command line: a thin view of documents and their translations.

mod arguments;
mod check;
mod completions;
#[cfg(feature = "gui")]
mod console;
mod decompile;
mod diagnostics;
mod diff;
mod dis;
mod info;
mod input;
mod locate;
mod patterns;
mod reading;
mod registers;
mod run;
mod setup;
mod shared;
mod terminal;
mod translate;
mod verify;
mod window;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use self::arguments::{Arguments, Command};
use crate::document::{Status, on_large_stack};

/// The exit statuses. Those that a batch can have go from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    #[default]
    Well = 0,
    /// A refusal, a bug, a pipeline that was not created or a result that differs.
    Refused = 1,
    /// Unreadable input, wrong usage, or no adapter or display where one is needed.
    Unusable = 2,
    /// A verification found no difference, but tried too little to say that there is none.
    Inconclusive = 3,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        if status == Status::Ok { Self::Well } else { Self::Refused }
    }
}

/// Why a command stopped early.
#[derive(Clone, Debug)]
enum Failure {
    /// The reader of our output has seen enough.
    ClosedPipe,
    Unusable {
        message: String,
        help: Option<String>,
    },
}

impl From<crate::files::ProjectError> for Failure {
    fn from(error: crate::files::ProjectError) -> Self {
        Self::new(error)
    }
}

impl Failure {
    fn new(message: impl ToString) -> Self {
        Self::Unusable { message: message.to_string(), help: None }
    }

    fn with_help(message: impl ToString, help: impl ToString) -> Self {
        Self::Unusable { message: message.to_string(), help: Some(help.to_string()) }
    }

    fn writing(what: impl std::fmt::Display, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::new(format!("cannot write {what}: {error}")),
        }
    }
}

/// Runs the `dxlens` program on this process's arguments.
pub fn main() -> ExitCode {
    #[cfg(feature = "gpu")]
    if std::env::args_os().skip(1).eq([crate::gpu::WORKER_COMMAND]) {
        return crate::gpu::serve_gpu();
    }
    let mut arguments = Arguments::parse();
    let exit = match patterns::expand(&mut arguments).and_then(|()| run(&arguments)) {
        Ok(exit) => exit,
        Err(Failure::ClosedPipe) => Exit::Well,
        Err(Failure::Unusable { message, help }) => {
            diagnostics::error(&message, help.as_deref());
            #[cfg(feature = "gui")]
            console::show_if_unseen(&message);
            Exit::Unusable
        }
    };
    ExitCode::from(exit as u8)
}

fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    let (setup, entry) = (&arguments.shared.setup()?, arguments.shared.entry.as_deref());
    let Some(command) = &arguments.command else {
        #[cfg(feature = "gui")]
        console::close_own();
        // Some platforms allow a window on the main thread only.
        return window::run(&arguments.window, setup, entry);
    };
    if arguments.window.screenshot.is_some() {
        return Err(Failure::new("--screenshot pictures the window, so it takes no command"));
    }
    let run_command = || match command {
        Command::Dis(arguments) => dis::run(arguments, entry),
        Command::Info(arguments) => info::run(arguments, setup, entry),
        Command::Translate(arguments) => translate::run(arguments, setup, entry),
        Command::Check(arguments) => check::run(arguments, setup, entry),
        Command::Run(arguments) => run::run(arguments, setup, entry),
        Command::Decompile(arguments) => decompile::run(arguments, setup, entry),
        Command::Diff(arguments) => diff::run(arguments, setup, entry),
        Command::Verify(arguments) => verify::run(arguments, setup, entry),
        Command::Completions(arguments) => completions::run(arguments),
    };
    on_large_stack(run_command).unwrap_or_else(|panic| {
        let help = "report this with the shader attached";
        diagnostics::error(&format!("dxlens failed: {panic}"), Some(help));
        Ok(Exit::Refused)
    })
}
