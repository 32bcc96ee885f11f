//! Source files laid out in a temporary folder as their paths say, so that includes find each other.

use std::path::PathBuf;
use std::{fs, io};

use tempfile::TempDir;

const MAX_CLIMB: usize = 32;

pub struct Tree {
    _folder: TempDir,
    /// Deep enough in it for no path to climb out.
    start: PathBuf,
}

/// The same on every system, since a shader may have been compiled on another.
fn steps(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\']).filter(|step| !matches!(*step, "" | "."))
}

/// How many folders above its start a path gets.
fn climb(path: &str) -> usize {
    let depths = steps(path).scan(0, |depth, step| {
        *depth += if step == ".." { -1isize } else { 1 };
        Some(*depth)
    });
    depths.min().map_or(0, |least| least.min(0).unsigned_abs())
}

/// The place of the path that ends most like `wanted`, if any has its file's name.
pub fn closest<'a>(paths: impl Iterator<Item = &'a str>, wanted: &str) -> Option<usize> {
    let shared = |path| {
        let pairs = steps(path).rev().zip(steps(wanted).rev());
        pairs.take_while(|(own, other)| own == other).count()
    };
    let ranked = paths.map(shared).enumerate().filter(|&(_, shared)| shared > 0);
    ranked.min_by_key(|&(_, shared)| std::cmp::Reverse(shared)).map(|(place, _)| place)
}

impl Tree {
    /// `folders` are those that will be asked for besides the files.
    pub fn new(files: &[(&str, &str)], folders: &[&str]) -> io::Result<Self> {
        let paths = files.iter().map(|file| file.0).chain(folders.iter().copied());
        let depth = paths.map(climb).max().unwrap_or(0);
        if depth > MAX_CLIMB {
            return Err(io::Error::other(format!("a path goes up over {MAX_CLIMB} folders")));
        }
        let folder = tempfile::tempdir()?;
        let start = (0..depth).fold(folder.path().to_owned(), |path, _| path.join("_"));
        let tree = Self { _folder: folder, start };
        fs::create_dir_all(&tree.start)?;
        folders.iter().try_for_each(|folder| fs::create_dir_all(tree.place(folder)))?;
        for (path, text) in files {
            let place = tree.place(path);
            place.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(place, text)?;
        }
        Ok(tree)
    }

    /// A drive is a folder. Windows drops the dots and spaces that end a name, which would make
    /// `.. ` climb.
    pub fn place(&self, path: &str) -> PathBuf {
        steps(path).fold(self.start.clone(), |place, step| match step.trim_matches(['.', ' ']) {
            "" if step != ".." => place.join("_"),
            _ => place.join(step.replace([':', '?'], "_")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_recorded_path_leaves_the_folder() {
        let paths = [r"C:\game\a.hlsl", "/usr/b.h", "x/../../../c.h", r"\\?\D:\d.h", ".. /e.h"];
        let tree = Tree::new(&paths.map(|path| (path, path)), &[]).unwrap();
        let root = tree._folder.path().canonicalize().unwrap();
        for path in paths {
            let place = tree.place(path).canonicalize().unwrap();
            assert!(place.starts_with(&root), "{path}");
            assert_eq!(fs::read_to_string(place).unwrap(), path);
        }
        assert!(Tree::new(&[(&"../".repeat(40), "")], &[]).is_err());
    }

    #[test]
    fn files_of_one_name_are_told_apart_by_their_folders() {
        let find = |wanted| closest([r"a\x.h", "./b/x.h"].into_iter(), wanted);
        assert_eq!(["/t/b/./x.h", "/t/a/x.h", "y.h"].map(find), [Some(1), Some(0), None]);
    }
}
