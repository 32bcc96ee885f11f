//! Finds a shader's instructions again after it was recompiled.

use std::hash::{Hash, Hasher};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHasher};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::Shader;
use crate::finding::InstructionId;

/// After this, fewer instructions are found again.
const TIME_LIMIT: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Carried(FxHashMap<InstructionId, InstructionId>);

impl Carried {
    pub fn new(before: &Shader, after: &Shader) -> Self {
        let [(old_ids, old), (new_ids, new)] = [before, after].map(shapes);
        let deadline = Some(Instant::now() + TIME_LIMIT);
        let ops = capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline);
        let pairs = ops.iter().map(|op| op.as_tag_tuple()).flat_map(|(tag, old, new)| {
            // An edited constant changes an instruction in place.
            let is_kept = tag == DiffTag::Equal || old.len() == new.len();
            old.zip(new).filter(move |_| is_kept)
        });
        Self(pairs.map(|(old, new)| (old_ids[old], new_ids[new])).collect())
    }

    pub fn get(&self, id: InstructionId) -> Option<InstructionId> {
        self.0.get(&id).copied()
    }
}

/// Each instruction, and a hash of its text without the names of values, which an edit renumbers.
fn shapes(shader: &Shader) -> (Vec<InstructionId>, Vec<u64>) {
    let functions = shader.document.module().functions.iter().zip(0..);
    let ids = functions.flat_map(|(it, function)| {
        let count = it.body.as_ref().map_or(0, |body| body.insts.len() as u32);
        (0..count).map(move |index| InstructionId { function, index })
    });
    let shape = |id| {
        let mut hasher = FxHasher::default();
        let words = shader.compact.text_of(id).split([' ', '(', ')', ',', '[', ']']);
        words.filter(|word| !word.starts_with('%')).for_each(|word| word.hash(&mut hasher));
        (id, hasher.finish())
    };
    ids.map(shape).unzip()
}
