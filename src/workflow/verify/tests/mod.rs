//! These compile their shaders with `scripts/dxc`.

mod behaviour;
mod compiling;
mod interface;
mod round_trip;

use std::path::Path;

use crate::Document;
use crate::workflow::{Compilation, Dxc, DxcInput};

fn dxc() -> Dxc {
    Dxc::find(Some(&Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/dxc"))).unwrap()
}

fn try_compile(arguments: &str, text: &str) -> Compilation {
    let arguments: Vec<_> = arguments.split(' ').map(str::to_owned).collect();
    dxc().compile(DxcInput::Text { text, path: None }, &arguments, None).unwrap()
}

#[track_caller]
fn compile(arguments: &str, text: &str) -> Document {
    let Compilation { container, log, .. } = try_compile(arguments, text);
    Document::from_bytes(container.expect(&log)).unwrap()
}

/// With each first text, which must be there, replaced by the second.
#[track_caller]
fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}
