//! What the views draw. All of it is made on background threads, and none of it draws.

mod build;
mod carry;
mod compact;
mod comparison;
mod dxil_text;
mod file;
mod flow;
mod hlsl_text;
mod layout;
mod linked_text;
mod notice;
mod open_files;
mod outline;
mod passes;
mod preset;
mod shader;
mod source;
mod subject;
mod verdicts;

pub use build::{Build, Step};
pub use compact::{mnemonic, spell};
pub use comparison::Comparison;
pub use dxil_text::DxilText;
pub use file::{OpenFile, Overrides};
pub use flow::{Flow, FlowBlock};
pub use hlsl_text::{HlslFile, HlslText};
pub use layout::{Layout, Route};
pub use linked_text::{LinkedText, TargetText};
pub use notice::Notice;
pub use open_files::{Item, OpenFiles, other_stage};
pub use passes::{PassText, Passes, Side};
pub use preset::Preset;
pub use shader::{LoadError, Shader};
pub use source::{EXAMPLES, Source};
pub use subject::{Output, Peer, Subject};
pub use verdicts::{TargetVerdict, judge_targets};
