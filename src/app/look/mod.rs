//! Colours, icons and the small widgets that give the window one look.

mod glyphs;
mod icon;
mod theme;
mod widgets;

pub use glyphs::{AsciiSamples, cell_width, prepare_glyphs};
pub use icon::Icon;
pub use theme::{Palette, code_font, install};
pub use widgets::*;
