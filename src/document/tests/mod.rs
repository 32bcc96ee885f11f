//! What holds for every fixture and example.

mod compacting;
mod cores;
mod cost;
mod coverage;
mod debug;
mod decompiling;
#[cfg(feature = "gui")]
mod explaining;
mod inputs;
mod ir;
mod leftovers;
mod lenience;
mod links;
mod markup;
mod odd_names;
mod readable;
mod renaming;
mod version;

use std::path::Path;
use std::sync::LazyLock;

use super::Document;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each readable container in the repository, by its path there.
static FIXTURES: LazyLock<Vec<(String, Document)>> = LazyLock::new(|| {
    let folders = ["assets/examples", "fixtures"]
        .map(|folder| walkdir::WalkDir::new(root().join(folder)).sort_by_file_name());
    let paths = folders.into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let containers =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "dxil"));
    let read = containers.filter_map(|path| {
        let name = path.strip_prefix(root()).unwrap().to_string_lossy().replace('\\', "/");
        Some((name, Document::from_bytes(std::fs::read(path).unwrap()).ok()?))
    });
    let all: Vec<_> = read.collect();
    assert!(all.len() > 50, "only {} fixtures are readable", all.len());
    all
});

fn unvalidated() -> crate::Options {
    crate::Options { validate: false, allow: crate::Allowed::all(), ..crate::Options::default() }
}
