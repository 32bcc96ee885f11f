//! The names that WGSL, its extensions and our helpers keep for themselves.

use std::sync::LazyLock;

use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};
use rustc_hash::FxHashMap;

use super::library::Library;
use crate::ir::{Names, Scope};

/// The variables of helpers that mention a global. No global gets one of these names.
const HELPER_LOCALS: &[&str] = &[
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
    "pooled",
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
    let helpers = Library::ALL.iter().map(|it| it.declaration().name);
    words.extend(built_in.chain(helpers).map(|it| (it, Scope::Function)));
    words.extend(RESERVED.iter().map(|&it| (it, Scope::Struct)));
    words
});

pub fn of_module() -> Names {
    Names::avoiding(|name, scope| {
        RESERVED_WORDS.get(name).is_some_and(|&innermost| scope <= innermost)
            || scope != Scope::Struct && is_type_alias(name)
    })
}

pub fn of_struct() -> Names {
    of_module().for_struct()
}

/// Such as `vec3f` and `mat4x4h`.
fn is_type_alias(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        [b'v', b'e', b'c', b'2'..=b'4', b'f' | b'h' | b'i' | b'u']
            | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4', b'f' | b'h']
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_a_fresh_identifier() {
        let mut names = of_module();
        let name_hints =
            ["$Globals", "Globals", "loop", "min", "9 lives", "__", "a.b", "a_b", "index"];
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
        assert_eq!(name_hints.map(|name_hint| names.claim(name_hint)), expected);
    }

    #[test]
    fn members_may_share_a_built_in_name_but_not_a_keyword() {
        let mut names = of_struct();
        assert_eq!(["min", "loop"].map(|name_hint| names.claim(name_hint)), ["min", "loop_1"]);
    }
}
