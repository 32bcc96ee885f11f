//! The code view that every text pane uses, and its editor. They know text and byte ranges, and
//! nothing of shaders.

mod buffer;
mod cell_text;
mod editor;
mod find;
mod highlight;
mod keys;
mod paint;
mod text;
mod view;

pub use buffer::Buffer;
pub use editor::CodeEditor;
pub use highlight::Language;
pub use text::{Changes, CodeText};
pub use view::{CodeResponse, CodeView, Decorations, Mark, ShownRow};
