//! The files that an HLSL source includes. It needs no compiler, so it also serves a source that
//! does not compile.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Bounds what is read, and what the window then polls.
const MAX_FILES: usize = 2048;
const MAX_BYTES_READ: u64 = 16 << 20;

/// Every `#include` with a literal name or one from a macro, at any depth and whatever the `#if` around it. The places
/// that dxc tries in vain are among them, since a file that appears there changes the result.
pub fn includes(source: &Path, dxc_arguments: &[String]) -> BTreeSet<PathBuf> {
    let searched = include_folders(dxc_arguments);
    let (mut found, mut visited) = (BTreeSet::new(), BTreeSet::new());
    let mut pending = vec![source.to_owned()];
    while let Some(file) = pending.pop() {
        if !file.is_file() || !file.canonicalize().is_ok_and(|real| visited.insert(real)) {
            continue;
        }
        let text = read(&file).unwrap_or_default();
        let of_arguments =
            dxc_arguments.iter().filter(|_| file == source).filter_map(|it| quoted(it));
        for name in text.split(['\n', '\r']).filter_map(included).chain(of_arguments) {
            let beside = [file.parent(), source.parent()].into_iter().flatten();
            for folder in beside.chain(searched.iter().copied()) {
                if found.len() == MAX_FILES {
                    return found;
                }
                let path = folder.join(name.replace('\\', "/"));
                found.insert(path.clone());
                if path.is_file() {
                    pending.push(path);
                    break;
                }
            }
        }
    }
    found
}

fn read(file: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_BYTES_READ).read_to_end(&mut bytes)?;
    // Without its zeros, UTF-16 spells directives as UTF-8 does.
    bytes.retain(|&byte| byte != 0);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn included(line: &str) -> Option<&str> {
    // What is not ASCII before the `#` is a byte-order mark.
    let line = line.trim_start_matches(|it: char| it.is_whitespace() || !it.is_ascii());
    let rest = line.strip_prefix('#')?.trim_start();
    if let Some(definition) = rest.strip_prefix("define") {
        return quoted(definition);
    }
    let rest = rest.strip_prefix("include")?.trim_start();
    Some(rest.strip_prefix(['"', '<'])?.split_once(['"', '>'])?.0)
}

/// A macro that stands for one string may be the name in an `#include`.
fn quoted(definition: &str) -> Option<&str> {
    let name = definition.split('"').nth(1)?;
    (name.contains('.') && !name.contains(['(', '%'])).then_some(name)
}

/// From `-I FOLDER` and `-IFOLDER`.
pub fn include_folders(arguments: &[String]) -> Vec<&Path> {
    let mut arguments = arguments.iter().map(String::as_str);
    let next_folder = || {
        let joined = arguments.find_map(|it| it.strip_prefix(['-', '/'])?.strip_prefix('I'))?;
        Some(Path::new(if joined.is_empty() { arguments.next()? } else { joined }))
    };
    std::iter::from_fn(next_folder).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn a_folder_is_not_read_as_an_option() {
        let arguments = ["-I", "/Includes", "-O3", "/Ilib"].map(str::to_owned);
        assert_eq!(super::include_folders(&arguments), ["/Includes", "lib"].map(super::Path::new));
    }

    #[test]
    fn a_macro_may_name_an_include() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::write(at("main.hlsl"), "#define FILE \"a.h\"\n#include FILE\n#include OTHER").unwrap();
        let found = super::includes(&at("main.hlsl"), &["-DOTHER=\"b.h\"".to_owned()]);
        assert_eq!(found, ["a.h", "b.h"].map(at).into());
    }

    #[test]
    fn includes_are_followed_through_folders_and_cycles() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::create_dir(at("sub")).unwrap();
        fs::create_dir(at("lib")).unwrap();
        let main = "\u{feff}#include \"sub\\a.h\"\r\n // #include \"no.h\"\n # include <c.h>";
        fs::write(at("main.hlsl"), main).unwrap();
        let wide = "\u{feff}#include \"b.h\"".encode_utf16().flat_map(u16::to_le_bytes);
        fs::write(at("sub/a.h"), wide.collect::<Vec<_>>()).unwrap();
        fs::write(at("sub/b.h"), "#include \"../sub/b.h\"").unwrap();
        fs::write(at("lib/c.h"), "").unwrap();

        let expected = ["c.h", "lib/c.h", "sub/a.h", "sub/b.h", "sub/../sub/b.h"].map(at).into();
        let lib = at("lib").display().to_string();
        assert_eq!(super::includes(&at("main.hlsl"), &[format!("-I{lib}")]), expected);
        assert_eq!(super::includes(&at("main.hlsl"), &["-I".to_owned(), lib]), expected);
    }
}
