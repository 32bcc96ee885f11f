//! Names one container: a file, and a place in it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// It shows as `cache.bin@0x40` or `shaders.h@g_main`, which [`locate`] reads back.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub path: PathBuf,
    /// `None` where the file is the shader.
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// Of the container's first byte or, in a header, of the number that spells it.
    pub offset: u64,
    /// The array in a header, if its name tells the container from all others.
    pub array: Option<String>,
    /// Only a search of the whole file tells.
    pub rank: Option<Rank>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rank {
    /// How many containers precede it.
    pub index: u32,
    /// Whether the file holds no other shader.
    pub is_alone: bool,
}

/// How a user chooses a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pick {
    Offset(u64),
    Array(String),
}

impl From<PathBuf> for Origin {
    fn from(path: PathBuf) -> Self {
        Self { path, place: None }
    }
}

impl Origin {
    /// The file, and what tells this shader from the others in it.
    pub fn file_and_pick(&self) -> (&Path, Option<Pick>) {
        match &self.place {
            Some(place) => {
                (&self.path, place.rank.is_none_or(|rank| !rank.is_alone).then(|| place.pick()))
            }
            None => locate(&self.path),
        }
    }

    /// As it shows, without the folders.
    #[cfg(feature = "gui")]
    pub fn name(&self) -> String {
        let path = self.path.file_name().map_or(self.path.clone(), PathBuf::from);
        Self { path, place: self.place.clone() }.to_string()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        self.place.iter().try_for_each(|place| write!(f, "@{}", place.pick()))
    }
}

impl Place {
    pub(super) fn new(offset: u64, array: Option<String>) -> Self {
        Self { offset, array, rank: None }
    }

    /// A name outlasts an offset when the file is rebuilt.
    pub fn pick(&self) -> Pick {
        self.array.clone().map_or(Pick::Offset(self.offset), Pick::Array)
    }
}

impl Pick {
    pub(in crate::files) fn matches(&self, place: Option<&Place>) -> bool {
        match self {
            Self::Offset(offset) => *offset == place.map_or(0, |place| place.offset),
            Self::Array(name) => place.is_some_and(|place| place.array.as_ref() == Some(name)),
        }
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Offset(offset) => write!(f, "{offset:#x}"),
            Self::Array(name) => f.write_str(name),
        }
    }
}

impl FromStr for Pick {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_word = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let pick = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => u64::from_str_radix(&text[2..], 16).ok().map(Self::Offset),
            [b'0'..=b'9', ..] => text.parse().ok().map(Self::Offset),
            [_, ..] if is_word => Some(Self::Array(text.to_owned())),
            _ => None,
        };
        pick.ok_or("write an offset, such as 0x40 or 64, or the name of an array")
    }
}

/// Splits `FILE@PLACE`, unless a file has that very name.
pub fn locate(path: &Path) -> (&Path, Option<Pick>) {
    let split = || {
        let (file, place) = path.to_str()?.rsplit_once('@')?;
        let file = Path::new(file);
        (!path.exists() && file.is_file()).then_some((file, Some(place.parse().ok()?)))
    };
    split().unwrap_or((path, None))
}
