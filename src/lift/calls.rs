//! How large a function is once its calls are inlined, known before any of it is lifted.

use rustc_hash::FxHashMap;

use crate::bitcode::{FunctionId, InstKind, Module};

pub const MAX_CALL_DEPTH: u32 = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Inlined {
    pub instructions: usize,
    /// It reaches recursion, or calls that nest too deep.
    pub is_bottomless: bool,
}

#[derive(Default)]
pub struct InlinedSizes(FxHashMap<FunctionId, Inlined>);

impl InlinedSizes {
    /// `depth` counts the calls that lead to the function.
    pub fn of(&mut self, module: &Module, id: FunctionId, depth: u32) -> Inlined {
        const BOTTOMLESS: Inlined = Inlined { instructions: 0, is_bottomless: true };
        let Some(body) = &module[id].body else { return Inlined::default() };
        if depth > MAX_CALL_DEPTH {
            return BOTTOMLESS;
        }
        if let Some(&known) = self.0.get(&id) {
            return known;
        }
        // This is what a recursive call finds.
        self.0.insert(id, BOTTOMLESS);
        let mut size = Inlined { instructions: body.insts.len(), is_bottomless: false };
        for instruction in &body.insts {
            if let InstKind::Call { callee, .. } = instruction.kind {
                let callee = self.of(module, callee, depth + 1);
                size.instructions = size.instructions.saturating_add(callee.instructions);
                size.is_bottomless |= callee.is_bottomless;
            }
        }
        self.0.insert(id, size);
        size
    }
}
