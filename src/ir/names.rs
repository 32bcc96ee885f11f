//! Turns any text into a WGSL identifier that nothing else in its scope has.

use std::sync::{Arc, LazyLock};

use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};
use rustc_hash::{FxHashMap, FxHashSet};

use super::library;

const MAX_LENGTH: usize = 64;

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

static KEYWORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| RESERVED.iter().copied().collect());

static PREDECLARED: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| BUILTIN_IDENTIFIERS.iter().chain(MORE_BUILT_INS).copied().collect());

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Scope {
    #[default]
    Module,
    Function,
    Struct,
}

/// The names taken in one scope; by default, the module's.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Each name, and the next suffix to try when it is asked for again.
    taken: FxHashMap<Arc<str>, u32>,
    scope: Scope,
}

impl Names {
    /// A function's scope, in which nothing hides a name of the module.
    pub fn for_function(&self) -> Self {
        Self { taken: self.taken.clone(), scope: Scope::Function }
    }

    pub fn for_struct() -> Self {
        Self { taken: FxHashMap::default(), scope: Scope::Struct }
    }

    pub fn is_free(&self, name: &str) -> bool {
        let is_reserved = KEYWORDS.contains(name)
            || self.scope != Scope::Struct
                && (PREDECLARED.contains(name)
                    || is_type_alias(name)
                    || library::find(name).is_some())
            || self.scope == Scope::Module && HELPER_LOCALS.contains(&name);
        !is_reserved && !self.taken.contains_key(name)
    }

    /// Whether claiming `wish` would need no suffix.
    pub fn can_give(&self, wish: &str) -> bool {
        self.is_free(&identifier(wish))
    }

    pub fn has_any(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.taken.keys().any(|name| is_wanted(name))
    }

    pub fn claim(&mut self, wish: &str) -> String {
        let mut name = identifier(wish);
        if !self.is_free(&name) {
            let mut suffix = self.taken.get(&*name).copied().unwrap_or(1);
            let stem = name.clone();
            while !self.is_free(&name) {
                name = format!("{stem}_{suffix}");
                suffix += 1;
            }
            self.taken.insert(stem.into(), suffix);
        }
        self.taken.insert(name.as_str().into(), 1);
        name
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
fn identifier(text: &str) -> String {
    let bytes = text.as_bytes();
    let is_one_already = bytes.len() < MAX_LENGTH
        && bytes.first().is_some_and(u8::is_ascii_alphabetic)
        && bytes.last() != Some(&b'_')
        && bytes
            .windows(2)
            .all(|it| it[1].is_ascii_alphanumeric() || it[1] == b'_' && it[0] != b'_');
    if is_one_already {
        return text.to_owned();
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
    if name.is_empty() { "unnamed".to_owned() } else { name }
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
