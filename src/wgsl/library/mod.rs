//! The helper functions that are written in WGSL, in `assets/helpers`.

mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::ir::{Builder, CalleeId, Helper, Module, Origin, Uses, Value};

pub use table::Library;

/// In each file a function, with any comment above it, stands between blank lines and has none inside.
const FILES: &[&str] = &[
    include_str!("../../../assets/helpers/arithmetic.wgsl"),
    include_str!("../../../assets/helpers/double.wgsl"),
    include_str!("../../../assets/helpers/int64.wgsl"),
    include_str!("../../../assets/helpers/formats.wgsl"),
    include_str!("../../../assets/helpers/waves.wgsl"),
];

/// The text of each function, by its name.
static SOURCES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let paragraphs = FILES.iter().flat_map(|file| file.split("\n\n")).map(str::trim);
    let name_of = |text: &'static str| {
        text.lines().find_map(|line| Some(line.strip_prefix("fn ")?.split_once('(')?.0))
    };
    paragraphs.filter_map(|text| Some((name_of(text)?, text))).collect()
});

impl Library {
    /// Adds it to the module on first use, after all that it calls.
    pub fn declare(self, module: &mut Module) -> CalleeId {
        let row = self.declaration();
        if let Some(known) = module.find_helper(row.name) {
            return known;
        }
        let uses = Uses {
            helpers: row.calls.iter().map(|called| called.declare(module)).collect(),
            built_ins: row.built_ins.into(),
            flow: row.flow,
            ..Uses::default()
        };
        let helper = Helper {
            source: SOURCES[row.name].into(),
            params: row.params.into(),
            result: row.result,
            uses,
            origin: Origin::NONE,
        };
        module.add_helper(row.name.into(), row.name.to_owned(), row.effect, helper)
    }

    /// Whether `value` is a call of it.
    pub fn gives(self, b: &Builder<'_>, value: Value) -> bool {
        let callee = b.module.find_helper(self.declaration().name);
        callee.is_some_and(|id| b[value].op == crate::ir::Op::Call(id))
    }
}

impl Builder<'_> {
    pub fn call_library(&mut self, function: Library, args: &[Value]) -> Value {
        let callee = function.declare(self.module);
        self.call(callee, args)
    }
}
