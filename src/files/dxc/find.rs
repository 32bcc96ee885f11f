//! Where `dxc` is installed.

use std::env::consts::{ARCH, EXE_SUFFIX};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// `variable` reads the environment.
pub fn find(variable: impl Fn(&str) -> Option<OsString>) -> Option<PathBuf> {
    let variable = |name| variable(name).filter(|it| !it.is_empty());
    if let Some(named) = variable("DXC") {
        // cmd.exe keeps the quotes of `set DXC="..."`.
        return Some(named.to_str().map_or(named.clone(), |it| it.trim_matches('"').into()).into());
    }
    let path = variable("PATH").unwrap_or_default();
    let on_path = std::env::split_paths(&path).filter(|it| !it.as_os_str().is_empty());
    let windows =
        variable("ProgramFiles(x86)").into_iter().flat_map(|it| windows_sdks(it.as_ref()));
    let vulkan = variable("VULKAN_SDK").map(|it| Path::new(&it).join("bin"));
    let folders = on_path.chain(windows).chain(vulkan);
    folders.map(|it| program_in(&it)).find(|it| it.is_file())
}

pub fn program_in(folder: &Path) -> PathBuf {
    folder.join(format!("dxc{EXE_SUFFIX}"))
}

/// The folders of their tools, newest first.
fn windows_sdks(programs: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(programs.join("Windows Kits/10/bin")).into_iter().flatten();
    let mut sdks: Vec<(Vec<u32>, PathBuf)> = (entries.flatten())
        .filter_map(|entry| {
            let name = entry.file_name();
            let version: Option<_> = name.to_str()?.split('.').map(|it| it.parse().ok()).collect();
            Some((version?, entry.path()))
        })
        .collect();
    sdks.sort();
    let machine = if ARCH == "aarch64" { "arm64" } else { "x64" };
    sdks.into_iter().rev().map(|(_, folder)| folder.join(machine)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variable_may_have_quotes() {
        assert_eq!(find(|_| Some("\"a b/dxc\"".into())), Some("a b/dxc".into()));
    }

    #[test]
    fn places_are_tried_in_order() {
        let root = tempfile::tempdir().unwrap();
        let install = |folder: &str| {
            let folder = root.path().join(folder);
            std::fs::create_dir_all(&folder).unwrap();
            let program = folder.join(format!("dxc{EXE_SUFFIX}"));
            std::fs::write(&program, "").unwrap();
            program
        };
        let machine = if ARCH == "aarch64" { "arm64" } else { "x64" };
        let sdk = |version| install(&format!("programs/Windows Kits/10/bin/{version}/{machine}"));
        sdk("10.0.9999.0");
        let places = [
            ("DXC", "named", root.path().join("named")),
            ("PATH", "tools", install("tools")),
            ("ProgramFiles(x86)", "programs", sdk("10.0.22621.0")),
            ("VULKAN_SDK", "vulkan", install("vulkan/bin")),
        ];
        for first in 0..=places.len() {
            let set = &places[first..];
            let variable = |name: &str| {
                set.iter().find(|it| it.0 == name).map(|it| root.path().join(it.1).into())
            };
            assert_eq!(find(variable).as_ref(), set.first().map(|it| &it.2));
        }
    }
}
