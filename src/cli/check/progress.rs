//! The progress bar, which shows only where standard error is a terminal.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::files::Progress;

/// A batch that ends sooner needs no bar.
const DELAY: Duration = Duration::from_millis(200);
const TEMPLATE: &str = "checking [{wide_bar}] {human_pos}/{human_len}, {eta} left";

pub struct Bar {
    bar: ProgressBar,
    /// Until it is due.
    started: Option<Instant>,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template(TEMPLATE);
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        Self { bar: ProgressBar::hidden().with_style(style), started: Some(Instant::now()) }
    }

    pub fn show(&mut self, Progress { done, total }: Progress) {
        if self.started.take_if(|started| started.elapsed() >= DELAY).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
    }

    /// Takes the bar away while `write` runs, if that writes to the terminal.
    pub fn around<T>(&self, is_on_terminal: bool, write: impl FnOnce() -> T) -> T {
        if is_on_terminal { self.bar.suspend(write) } else { write() }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
