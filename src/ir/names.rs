//! Turns any text into a WGSL identifier that nothing else in its scope has.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::LazyLock;

use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::library;
use super::wgsl_scan::is_in_word;

const MAX_LENGTH: usize = 64;
/// Room for these spares most structs a rehash.
const FEW_NAMES: usize = 7;

/// The variables of helpers that mention a global. No global gets one of these names.
pub const HELPER_LOCALS: &[&str] = &[
    "index",
    "slot",
    "offset",
    "word",
    "value",
    "comparand",
    "old",
    "shift",
    "bits",
    "attempt",
    "texel",
    "layer",
    "level",
    "inside",
    "wrapped",
];

/// Predeclared in a browser or by an extension, but missing from naga's list.
const MORE_BUILT_INS: &[&str] = &[
    "i16",
    "u16",
    "i64",
    "u64",
    "f64",
    "binding_array",
    "acceleration_structure",
    "ray_query",
    "RayDesc",
    "RayIntersection",
    "read",
    "write",
    "read_write",
    "function",
    "private",
    "workgroup",
    "uniform",
    "storage",
    "subgroupElect",
    "subgroupBallot",
    "task_payload",
    "rayQueryConfirmIntersection",
    "rayQueryGenerateIntersection",
    "rayQueryGetCandidateIntersection",
    "rayQueryGetCommittedIntersection",
    "rayQueryInitialize",
    "rayQueryProceed",
    "rayQueryTerminate",
    "textureAtomicAdd",
    "textureAtomicAnd",
    "textureAtomicMax",
    "textureAtomicMin",
    "textureAtomicOr",
    "textureAtomicXor",
];

/// Each name that is not to be had, with the innermost scope in which that is so.
static RESERVED_WORDS: LazyLock<FxHashMap<&str, Scope>> = LazyLock::new(|| {
    let built_in = BUILTIN_IDENTIFIERS.iter().chain(MORE_BUILT_INS).copied();
    let mut words: FxHashMap<_, _> = HELPER_LOCALS.iter().map(|&it| (it, Scope::Module)).collect();
    words.extend(built_in.chain(library::names()).map(|it| (it, Scope::Function)));
    words.extend(RESERVED.iter().map(|&it| (it, Scope::Struct)));
    words
});

/// Whether WGSL predeclares the name. Nothing that a module declares can have such a name.
pub fn is_built_in(name: &str) -> bool {
    RESERVED_WORDS.get(name) == Some(&Scope::Function) && library::find(name).is_none()
}

/// Each allows more names than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    #[default]
    Module,
    Function,
    Struct,
}

/// A name's bytes; few need an allocation.
type Key = SmallVec<[u8; 24]>;

/// The names taken in one scope; by default, the module's.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Each name, and the next suffix to try when it is asked for again.
    taken: FxHashMap<Key, u32>,
    scope: Scope,
}

impl Names {
    /// A function's scope, in which nothing hides a name of the module.
    pub fn for_function(&self) -> Self {
        self.clone().into_function()
    }

    pub fn into_function(self) -> Self {
        Self { scope: Scope::Function, ..self }
    }

    pub fn for_struct() -> Self {
        Self { taken: FxHashMap::default(), scope: Scope::Struct }
    }

    fn is_reserved(&self, name: &str) -> bool {
        RESERVED_WORDS.get(name).is_some_and(|&innermost| self.scope <= innermost)
            || self.scope != Scope::Struct && is_type_alias(name)
    }

    pub fn is_free(&self, name: &str) -> bool {
        !self.is_reserved(name) && !self.taken.contains_key(name.as_bytes())
    }

    /// Whether claiming `wish` would need no suffix.
    pub fn can_give(&self, wish: &str) -> bool {
        self.is_free(&identifier(wish))
    }

    /// Whether some name starts like `v12`.
    pub fn has_numbered(&self, letter: u8) -> bool {
        self.taken
            .keys()
            .any(|name| matches!(name[..], [first, b'0'..=b'9', ..] if first == letter))
    }

    pub fn claim(&mut self, wish: &str) -> String {
        self.claim_in_place(wish).into_owned()
    }

    /// As [`Self::claim`], with no copy of a wish that is granted.
    pub fn claim_in_place<'a>(&mut self, wish: &'a str) -> Cow<'a, str> {
        if self.taken.capacity() == 0 {
            self.taken.reserve(if self.scope == Scope::Struct { FEW_NAMES } else { 4 * FEW_NAMES });
        }
        let stem = identifier(wish);
        if self.take(&stem) {
            return stem;
        }
        let mut name = String::with_capacity(stem.len() + 4);
        let mut suffix = self.taken.get(stem.as_bytes()).copied().unwrap_or(1);
        while name.is_empty() || !self.take(&name) {
            name.clear();
            name.extend([&stem, "_", itoa::Buffer::new().format(suffix)]);
            suffix += 1;
        }
        self.taken.insert(Key::from_slice(stem.as_bytes()), suffix);
        name.into()
    }

    /// Whether the name was free.
    fn take(&mut self, name: &str) -> bool {
        if self.is_reserved(name) {
            return false;
        }
        match self.taken.entry(Key::from_slice(name.as_bytes())) {
            Entry::Vacant(free) => _ = free.insert(1),
            Entry::Occupied(_) => return false,
        }
        true
    }
}

/// Such as `vec3f` and `mat4x4h`.
fn is_type_alias(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        [b'v', b'e', b'c', b'2'..=b'4', b'f' | b'h' | b'i' | b'u']
            | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4', b'f' | b'h']
    )
}

/// ASCII only, with single underscores inside, which every target's compiler accepts.
fn identifier(text: &str) -> Cow<'_, str> {
    let mut is_after_underscore = false;
    let fits = |byte: u8| {
        let was_after = std::mem::replace(&mut is_after_underscore, byte == b'_');
        is_in_word(byte) & !(was_after & is_after_underscore)
    };
    let is_one_already = text.len() < MAX_LENGTH
        && text.as_bytes().first().is_some_and(u8::is_ascii_alphabetic)
        && text.bytes().all(fits)
        && !text.ends_with('_');
    if is_one_already {
        return text.into();
    }
    let mut name = String::with_capacity(text.len().min(MAX_LENGTH));
    for word in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if !name.is_empty() {
            name.push('_');
        } else if word.starts_with(|c: char| c.is_ascii_digit()) {
            name.push('n');
        }
        name.push_str(word);
        if name.len() >= MAX_LENGTH {
            name.truncate(MAX_LENGTH);
            name.truncate(name.trim_end_matches('_').len());
            break;
        }
    }
    if name.is_empty() { "unnamed".into() } else { name.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_a_fresh_identifier() {
        let mut names = Names::default();
        let wishes = ["$Globals", "Globals", "loop", "min", "9 lives", "__", "a.b", "a_b", "index"];
        let expected = [
            "Globals",
            "Globals_1",
            "loop_1",
            "min_1",
            "n9_lives",
            "unnamed",
            "a_b",
            "a_b_1",
            "index_1",
        ];
        assert_eq!(wishes.map(|wish| names.claim(wish)), expected);
    }

    #[test]
    fn members_may_share_a_built_in_name_but_not_a_keyword() {
        let mut names = Names::for_struct();
        assert_eq!(["min", "loop"].map(|wish| names.claim(wish)), ["min", "loop_1"]);
    }
}
