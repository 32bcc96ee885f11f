//! Passes that know no target: clean-up, and raising scalars to members, vectors and intrinsics.
//!
//! Each takes the module alone, and can run before or after a target's lowering.

pub mod aggregates;
mod branches;
mod compact;
pub mod dead_code;
mod idioms;
mod locals;
mod loops;
pub mod members;
mod names;
pub mod outline;
mod parts;
pub mod ranges;
mod signs;
mod simplify;
mod sink;
pub mod splats;
mod store_runs;
#[cfg(test)]
mod tests;
mod vector_stores;
mod vectorise;

use crate::ir::Module;

#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Module),
}

pub const SIMPLIFY: Pass = Pass { name: "simplify", run: simplify::run };
pub const LOCALS: Pass = Pass { name: "locals to values", run: locals::promote };
pub const DEAD_CODE: Pass = Pass { name: "dead code", run: dead_code::remove };
pub const BRANCHES: Pass = Pass { name: "branches", run: branches::simplify };
pub const MEMBERS: Pass = Pass { name: "members", run: members::recover };
pub const AGGREGATES: Pass = Pass { name: "aggregates", run: aggregates::recover };
pub const STORE_RUNS: Pass = Pass { name: "store runs", run: store_runs::join };
pub const VECTOR_STORES: Pass = Pass { name: "vector stores", run: vector_stores::gather };
pub const COMPACT: Pass = Pass { name: "compact", run: compact::run };
pub const INTRINSICS: Pass = Pass { name: "intrinsics", run: idioms::raise };
pub const SINK: Pass = Pass { name: "sink", run: sink::run };
pub const VECTORISE: Pass = Pass { name: "vectorise", run: vectorise::run };
pub const VECTOR_INTRINSICS: Pass =
    Pass { name: "vector intrinsics", run: idioms::raise_on_vectors };
pub const SPLATS: Pass = Pass { name: "splats", run: splats::remove };
pub const SIGNS: Pass = Pass { name: "signs", run: signs::infer };
pub const OUTLINE: Pass = Pass { name: "outline", run: outline::run };
pub const NAMES: Pass = Pass { name: "names", run: names::choose };
pub const PARTS: Pass = Pass { name: "parts", run: parts::run };

/// Takes lifted code as near to its source as it gets, with Direct3D's operations left as they are.
///
/// Members come before intrinsics, which find a matrix product by the columns that it reads.
/// Sinking brings lanes together again for `VECTORISE`. Nothing may fold after `SPLATS`.
pub const TO_SOURCE: &[Pass] = &[
    SIMPLIFY,
    LOCALS,
    DEAD_CODE,
    SIMPLIFY,
    BRANCHES,
    AGGREGATES,
    STORE_RUNS,
    VECTOR_STORES,
    MEMBERS,
    DEAD_CODE,
    COMPACT,
    INTRINSICS,
    DEAD_CODE,
    SINK,
    VECTORISE,
    COMPACT,
    VECTOR_INTRINSICS,
    SPLATS,
    DEAD_CODE,
    SIGNS,
    OUTLINE,
    NAMES,
];
