//! The helper functions that are written in WGSL, in `assets/helpers`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::wgsl_scan::{FunctionText, called_names};
use super::{Effect, Type};

/// In each file a function, with any comment above it, stands between blank lines and has none inside.
const FILES: &[&str] = &[
    include_str!("../../assets/helpers/arithmetic.wgsl"),
    include_str!("../../assets/helpers/double.wgsl"),
    include_str!("../../assets/helpers/int64.wgsl"),
    include_str!("../../assets/helpers/formats.wgsl"),
    include_str!("../../assets/helpers/waves.wgsl"),
];

pub struct Helper {
    pub source: &'static str,
    pub text: FunctionText<'static>,
    pub result: Type,
    pub effect: Effect,
    /// The helpers and built-ins that it calls, each once.
    pub called: Vec<&'static str>,
}

impl Helper {
    fn read(source: &'static str) -> Option<Self> {
        let text = FunctionText::read(source)?;
        let mut called = Vec::new();
        for name in called_names(text.body) {
            if !called.contains(&name) {
                called.push(name);
            }
        }
        let is_convergent = called.iter().chain([&text.name]).any(|name| {
            ["subgroup", "quad", "dpd", "wave_"].iter().any(|start| name.starts_with(start))
        });
        let effect = if is_convergent { Effect::Convergent } else { Effect::Pure };
        let result = text.result.and_then(Type::parse).unwrap_or(Type::Void);
        Some(Self { source, text, result, effect, called })
    }
}

static HELPERS: LazyLock<FxHashMap<&'static str, Helper>> = LazyLock::new(|| {
    let paragraphs = FILES.iter().flat_map(|file| file.split("\n\n")).map(str::trim);
    paragraphs.filter_map(Helper::read).map(|helper| (helper.text.name, helper)).collect()
});

pub fn find(name: &str) -> Option<&'static Helper> {
    HELPERS.get(name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    HELPERS.keys().copied()
}
