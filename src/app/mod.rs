//! The inspector window.
//!
//! `model` holds what is shown, and is made on background threads (`job`). `panes` and `chrome`
//! draw it anew each frame, and meet only in the shared `selection`.

mod chrome;
mod code;
mod command;
mod debug;
mod dialog;
mod edit;
mod folder;
mod headless;
mod heat;
mod history;
mod inspector;
mod job;
mod look;
mod markup;
mod memory;
mod model;
mod pane;
mod panes;
mod project;
mod selection;
mod settings;
mod stepping;
#[cfg(test)]
mod tests;
mod watch;
mod window;

pub use headless::Headless;
pub use window::{WindowError, run};
