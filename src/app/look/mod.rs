//! Colours, icons and the small widgets that give the window one look.

mod icon;
mod theme;
mod widgets;

pub use icon::Icon;
pub use theme::{Palette, code_font, install};
pub use widgets::*;
