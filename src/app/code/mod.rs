//! The code view that every text pane uses, and its editor. They know text and byte ranges, and
//! nothing of shaders.

mod bars;
mod buffer;
mod cell_text;
mod editor;
mod find;
mod folding;
mod highlight;
mod keys;
mod navigator;
mod paint;
mod rows;
mod symbols;
mod text;
mod view;

pub use buffer::Buffer;
pub use editor::CodeEditor;
pub use folding::{set_wraps_lines, wraps_lines};
pub use highlight::Language;
pub use navigator::{Navigator, Word};
pub use symbols::SymbolKind;
pub use text::{Changes, CodeText, Position};
pub use view::{CodeResponse, CodeView, Decorations, Mark, Move, ShownRow};
