//! A build script that turns a folder of DXIL into WGSL for a browser.
//!
//! As a package's `build.rs` it reads `shaders` and writes to `OUT_DIR`. To try it here:
//! `cargo run --example build-script -- assets/examples /tmp/wgsl`

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use dxlens::{Document, Features, Options, Profile, Severity};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args_os().skip(1);
    let from = arguments.next().map_or("shaders".into(), PathBuf::from);
    let to = arguments.next().or(env::var_os("OUT_DIR")).ok_or("name a folder to write to")?;
    println!("cargo::rerun-if-changed={}", from.display());
    translate_folder(&from, Path::new(&to))
}

/// Writes `FILE.ENTRY.wgsl` for each entry point, and fails at the first that is refused.
pub fn translate_folder(from: &Path, to: &Path) -> Result<(), Box<dyn Error>> {
    let mut options = Options::default();
    (options.profile, options.features) = (Profile::Browser, Features::webgpu());
    fs::create_dir_all(to)?;
    for file in fs::read_dir(from)? {
        let path = file?.path();
        let Some(stem) = path.file_stem().filter(|_| path.extension() == Some("dxil".as_ref()))
        else {
            continue;
        };
        let document = Document::open(&path)?;
        for entry in document.entries() {
            let translation = document.translate(entry, &options);
            for finding in
                translation.findings().iter().filter(|it| it.severity() != Severity::Note)
            {
                let place = match document.source_location(&finding.site) {
                    Some(source) => format!("{}:{}", source.file, source.line),
                    None => path.display().to_string(),
                };
                println!("cargo::warning={place}: {}", finding.message);
            }
            let wgsl =
                translation.wgsl().ok_or_else(|| format!("{} is refused", path.display()))?;
            fs::write(
                to.join(format!("{}.{}.wgsl", stem.display(), translation.entry_name())),
                wgsl,
            )?;
        }
    }
    Ok(())
}
