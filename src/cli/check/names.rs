//! File names for `--emit` and `--save` that are safe on every platform and never collide.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::cli::terminal::is_unprintable;
use crate::files::Pick;

// Together with a number and the extension, these stay within the usual 255 bytes.
const MAX_STEM_BYTES: usize = 140;
const MAX_ENTRY_BYTES: usize = 96;
/// Out of those of the stem.
const MAX_PLACE_BYTES: usize = 100;

#[derive(Default)]
pub struct EmittedNames {
    /// The last number tried after each name, in lower case since file systems may ignore case.
    taken: FxHashMap<String, u64>,
}

impl EmittedNames {
    /// Keeps a name from being given out.
    pub fn reserve(&mut self, name: &str) {
        self.taken.entry(name.to_lowercase()).or_insert(1);
    }

    /// `<link>.<stage>`, numbered as below.
    pub fn claim_for_link(&mut self, link: &str, stage: &str) -> String {
        self.numbered(&format!("{}.{stage}", safe_stem(link)))
    }

    /// `<file stem>.<entry>`, or `<file stem>.<entry>.2` and so on once that is taken.
    /// The place of one shader among several follows the stem.
    pub fn claim(&mut self, file: &Path, place: Option<Pick>, entry: &str) -> String {
        let mut place = place.map(|place| format!(".{place}")).unwrap_or_default();
        place.truncate(place.floor_char_boundary(MAX_PLACE_BYTES));
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let stem = &stem[..stem.floor_char_boundary(MAX_STEM_BYTES - place.len())];
        let stem = safe_stem(&format!("{stem}{place}"));
        let entry = safe(entry, MAX_ENTRY_BYTES, |c| c.is_ascii_alphanumeric() || c == '-');
        self.numbered(&format!("{stem}.{entry}"))
    }

    /// `<name>.bin`, numbered in the same way.
    pub fn claim_for_buffer(&mut self, name: &str) -> String {
        self.numbered(&safe_stem(name)) + ".bin"
    }

    fn numbered(&mut self, base: &str) -> String {
        let mut name = base.to_owned();
        while self.taken.contains_key(&name.to_lowercase()) {
            let number = self.taken.entry(base.to_lowercase()).or_default();
            *number += 1;
            name = format!("{base}.{number}");
        }
        self.taken.insert(name.to_lowercase(), 1);
        name
    }
}

fn safe_stem(text: &str) -> String {
    let stem = safe(text, MAX_STEM_BYTES, |c| !is_unprintable(c) && !r#"<>:"/\|?*"#.contains(c));
    if is_device(&stem) { format!("_{stem}") } else { stem }
}

fn safe(text: &str, max_bytes: usize, is_kept: impl Fn(char) -> bool) -> String {
    let mut safe: String = text.chars().map(|c| if is_kept(c) { c } else { '_' }).collect();
    safe.truncate(safe.floor_char_boundary(max_bytes));
    if safe.is_empty() { "_".to_owned() } else { safe }
}

/// Windows takes `nul.main.wgsl` for a device.
fn is_device(stem: &str) -> bool {
    let first = stem.split('.').next().unwrap_or(stem).trim_end().to_ascii_lowercase();
    matches!(
        first.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe_and_distinct() {
        let mut names = EmittedNames::default();
        for (file, entry, expected) in [
            ("x/a.dxil", "main", "a.main"),
            ("a.main.dxil", "3", "a.main.3"),
            ("y/A.dxil", "main", "A.main.2"),
            ("z/a.cso", "main", "a.main.4"),
            ("a.frag.dxil", "scene::miss", "a.frag.scene__miss"),
            ("a.dxil", "../../\x1bé", "a.________"),
            ("nul.dxil", "", "_nul._"),
        ] {
            assert_eq!(names.claim(Path::new(file), None, entry), expected);
        }
        let long = "é".repeat(300);
        let name = names.claim(Path::new(&long), Some(Pick::Offset(64)), &long);
        assert!(name.len() < 255 && name.contains("é.0x40."), "{name}");
    }
}
