//! The code view that every text pane uses. It knows text and byte ranges, and nothing of shaders.

mod cell_text;
mod find;
mod highlight;
mod paint;
mod text;
mod view;

pub use highlight::Language;
pub use text::{Changes, CodeText};
pub use view::{CodeResponse, CodeView, Decorations, Mark, ShownRow};
