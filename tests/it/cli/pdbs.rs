//! Where PDBs are found.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::support::{Ran, dxlens_with, root};

/// A variable that only the PDB names.
const NAMED: &str = "let light_range";

struct Tree(TempDir);

impl Tree {
    /// With `game/bin/shader.dxil`, which records this path. `ROOT` in it stands for the tree.
    fn recording(path: &str) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        let path = path.replace("ROOT", tree.0.path().to_str().unwrap());
        let mut bytes = fs::read(root().join("fixtures/debug/separate.dxil")).unwrap();
        let word =
            |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        let is_name = |&at: &usize| bytes[word(&bytes, at) as usize..].starts_with(b"ILDN");
        let (slot, end) = ((32..).step_by(4).find(is_name).unwrap(), bytes.len() as u32);
        let size = (4 + path.len() + 1).next_multiple_of(4);
        let head = [(size as u32).to_le_bytes(), ((path.len() as u32) << 16).to_le_bytes()];
        bytes.extend([b"ILDN", head.as_flattened(), path.as_bytes()].concat());
        bytes.resize(end as usize + 8 + size, 0);
        let length = bytes.len() as u32;
        bytes[slot..slot + 4].copy_from_slice(&end.to_le_bytes());
        bytes[24..28].copy_from_slice(&length.to_le_bytes());
        // An unsigned container has no digest.
        bytes[4..20].fill(0);
        tree.write("game/bin/shader.dxil", &bytes);
        tree
    }

    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn put(&self, fixture: &str, name: &str) -> PathBuf {
        self.write(name, &fs::read(root().join("fixtures/debug").join(fixture)).unwrap())
    }

    fn translate(&self, folders: &[&str]) -> Ran {
        let flags = folders.iter().flat_map(|it| ["--pdb-path".into(), self.0.path().join(it)]);
        let all: Vec<_> = flags.chain([self.0.path().join("game/bin/shader.dxil")]).collect();
        dxlens_with("translate", &all.iter().map(PathBuf::as_path).collect::<Vec<&Path>>())
    }
}

#[test]
fn the_recorded_path_is_followed_in_any_spelling() {
    for (recorded, place) in [
        (r"C:\Build\Symbols\Lit.PDB", "game/bin/lit.pdb"),
        (r"C:\Build\Symbols\Lit.PDB", "game/bin/symbols/LIT.pdb"),
        (r"C:\Build\Symbols\Lit.PDB", "game/SYMBOLS/lit.pdb"),
        (r"..\Out\Lit.pdb", "game/out/lit.pdb"),
        ("ROOT/A/b/Lit.pdb", "a/B/lit.pdb"),
        ("other.pdb", "game/bin/SHADER.PDB"),
    ] {
        let tree = Tree::recording(recorded);
        assert!(!tree.translate(&[]).exits(0).stdout.contains(NAMED));
        tree.put("separate.pdb", place);
        assert!(tree.translate(&[]).exits(0).stdout.contains(NAMED), "{recorded} at {place}");
    }
}

#[test]
fn search_paths_are_tried_until_the_hash_matches() {
    let tree = Tree::recording(r"D:\out\post\Lit.pdb");
    tree.put("slim.pdb", "old/lit.pdb");
    tree.put("separate.pdb", "new/Post/lit.pdb");
    let stale = tree.translate(&["old"]).exits(0).says("its hash is that of another shader");
    assert!(!stale.stdout.contains(NAMED));
    let found = tree.translate(&["old", "new"]).exits(0).prints(NAMED);
    assert!(!found.stderr.contains("ignored"), "{}", found.stderr);
    tree.translate(&["nowhere"]).exits(2).says("nowhere is not a folder");
}

#[test]
fn a_project_names_search_paths_from_its_own_folder() {
    let tree = Tree::recording("lit.pdb");
    tree.put("separate.pdb", "store/pdbs/lit.pdb");
    tree.write(
        "game/dxlens.toml",
        br"version = 1
pdb-paths = ['absent', '..\store\pdbs']",
    );
    tree.translate(&[]).exits(0).prints(NAMED);
    tree.write("game/dxlens.toml", b"version = 1\npdb-paths = 3");
    tree.translate(&[]).exits(2).says("dxlens.toml:2: pdb-paths");
}

#[test]
fn a_pdb_may_be_named_after_its_hash() {
    let tree = Tree::recording("lit.pdb");
    let bytes = fs::read(root().join("fixtures/debug/separate.dxil")).unwrap();
    let part = bytes.windows(4).position(|it| it == b"HASH").unwrap();
    let hash: String = bytes[part + 12..][..16].iter().map(|it| format!("{it:02X}")).collect();
    tree.put("separate.pdb", &format!("store/{hash}.pdb"));
    tree.translate(&["store"]).exits(0).prints(NAMED);
}
