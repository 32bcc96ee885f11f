//! What a call means for uniformity, read from a built-in's name or a helper's text.

use rustc_hash::FxHashMap;

use crate::ir::{Callee, CalleeBody, CalleeId, GlobalId, Module, Op, library};

/// A kind of call that WGSL allows only in uniform control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Barrier,
    Derivative,
    Subgroup,
}

impl Rule {
    pub const ALL: [Self; 3] = [Self::Barrier, Self::Derivative, Self::Subgroup];

    /// Each built-in under this rule has one of these in its name.
    fn stems(self) -> &'static [&'static str] {
        match self {
            Self::Barrier => &["Barrier", "workgroupUniformLoad"],
            Self::Derivative => &["textureSample", "dpd", "fwidth"],
            Self::Subgroup => &["subgroup", "quad"],
        }
    }

    fn of_built_in(name: &str) -> Option<Self> {
        match name {
            "workgroupUniformLoad" => Some(Self::Barrier),
            "textureSample" | "textureSampleBias" | "textureSampleCompare" => {
                Some(Self::Derivative)
            }
            _ if name.ends_with("Barrier") => Some(Self::Barrier),
            _ if name.starts_with("dpd") || name.starts_with("fwidth") => Some(Self::Derivative),
            _ if name.starts_with("subgroup") || name.starts_with("quad") => Some(Self::Subgroup),
            _ => None,
        }
    }
}

/// Those of a helper include its callees'. A function of the module has only `rules`.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    rules: [bool; Rule::ALL.len()],
    /// A call under a rule may stand under a condition, which callers cannot see.
    pub has_inner_branch: bool,
    /// It takes a lane offset, which WGSL wants uniform.
    pub has_lane_offset: bool,
    /// Its result differs between threads, even where they pass the same arguments.
    pub tells_threads_apart: bool,
    /// It may read through its pointers and textures, and does not just ask for their size.
    pub reads_contents: bool,
    /// The globals that its text names.
    pub globals: Vec<GlobalId>,
}

impl Traits {
    pub fn is_under(&self, rule: Rule) -> bool {
        self.rules[rule as usize]
    }

    pub fn is_under_any(&self) -> bool {
        self.rules.contains(&true)
    }

    fn add_built_in(&mut self, name: &str) {
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        if let Some(rule) = Rule::of_built_in(name) {
            self.rules[rule as usize] = true;
        }
        self.has_lane_offset |= starts(&["subgroupShuffle"]) && name != "subgroupShuffle";
        self.tells_threads_apart |= starts(&["subgroupEx", "subgroupIn", "subgroupElect"])
            || starts(&["atomic"]) && name != "atomicLoad";
    }

    fn add_helper(&mut self, other: &Self) {
        self.rules.iter_mut().zip(other.rules).for_each(|(own, other)| *own |= other);
        self.has_inner_branch |= other.has_inner_branch;
        self.has_lane_offset |= other.has_lane_offset;
        self.tells_threads_apart |= other.tells_threads_apart;
        self.globals.extend(&other.globals);
    }

    fn of_built_in(name: &str) -> Self {
        let asks_size =
            matches!(name, "arrayLength" | "textureDimensions") || name.starts_with("textureNum");
        let mut traits = Self { reads_contents: !asks_size, ..Self::default() };
        traits.add_built_in(name);
        traits
    }

    fn of_helper<'a>(
        source: &str,
        callees: impl Iterator<Item = &'a Self>,
        globals: &FxHashMap<&str, GlobalId>,
    ) -> Self {
        let mut traits = Self { reads_contents: true, ..Self::default() };
        callees.for_each(|callee| traits.add_helper(callee));
        let mut has_branch = false;
        for (word, rest) in library::words(source) {
            has_branch |= matches!(word, "if" | "switch" | "for" | "while");
            if !rest.starts_with('(') {
                traits.globals.extend(globals.get(word));
            } else if !word.contains('_') {
                // A helper's own name may start like a built-in's, but has no capital.
                traits.add_built_in(word);
            }
        }
        traits.has_inner_branch |=
            traits.is_under_any() && (has_branch || source.contains("&&") || source.contains("||"));
        traits.globals.sort_unstable();
        traits.globals.dedup();
        traits
    }
}

/// By callee; none if the module calls nothing under one of `rules`.
pub fn traits_of_callees(module: &Module, rules: &[Rule]) -> Option<Vec<Traits>> {
    let may_be_under = |callee: &Callee, rule: Rule| match &callee.body {
        CalleeBody::BuiltIn => Rule::of_built_in(&callee.name) == Some(rule),
        CalleeBody::Text { source, .. } => rule.stems().iter().any(|stem| source.contains(stem)),
        CalleeBody::Function(_) => false,
    };
    if !module.callees.iter().any(|callee| rules.iter().any(|&rule| may_be_under(callee, rule))) {
        return None;
    }
    let names = module.globals.iter().map(|global| global.name.as_str());
    let globals = names.zip((0..).map(GlobalId)).collect();
    let mut all: Vec<Traits> = Vec::with_capacity(module.callees.len());
    for callee in &module.callees {
        all.push(match &callee.body {
            CalleeBody::BuiltIn => Traits::of_built_in(&callee.name),
            CalleeBody::Text { source, calls, .. } => {
                let callees = calls.iter().filter_map(|id| all.get(id.index()));
                Traits::of_helper(source, callees, &globals)
            }
            CalleeBody::Function(_) => Traits::default(),
        });
    }
    if !all.iter().any(|traits| rules.iter().any(|&rule| traits.is_under(rule))) {
        return None;
    }
    hand_rules_to_callers(module, &mut all);
    Some(all)
}

fn hand_rules_to_callers(module: &Module, all: &mut [Traits]) {
    let mut callers = vec![Vec::new(); all.len()];
    for (caller, callee) in (0..).map(CalleeId).zip(&module.callees) {
        let CalleeBody::Function(id) = callee.body else { continue };
        for inst in module[id].insts() {
            if let Op::Call(called) = inst.op {
                callers[called.index()].push(caller);
            }
        }
    }
    for rule in Rule::ALL {
        let mut pending: Vec<_> = (0..all.len()).filter(|&at| all[at].is_under(rule)).collect();
        while let Some(called) = pending.pop() {
            for caller in &callers[called] {
                if !std::mem::replace(&mut all[caller.index()].rules[rule as usize], true) {
                    pending.push(caller.index());
                }
            }
        }
    }
}
