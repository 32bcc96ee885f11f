//! What the views draw. All of it is made on background threads, and none of it draws.

mod build;
mod compact;
mod dxil_text;
mod file;
mod flow;
mod layout;
mod notice;
mod outline;
mod shader;
mod source;

pub use build::{Build, Output, Step};
pub use compact::{mnemonic, spell};
pub use dxil_text::DxilText;
pub use file::{OpenFile, Overrides};
pub use flow::{Flow, FlowBlock};
pub use layout::{Layout, Route};
pub use notice::Notice;
pub use shader::Shader;
pub use source::{EXAMPLES, Source};
