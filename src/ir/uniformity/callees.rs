//! What a call means for uniformity, read from a built-in's name or a helper's text.

use rustc_hash::FxHashMap;

use crate::ir::names::is_built_in;
use crate::ir::{CalleeBody, CalleeId, GlobalId, Module, Op, words};

/// A kind of call that WGSL allows only in uniform control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Barrier,
    Derivative,
    Subgroup,
}

impl Rule {
    pub const ALL: [Self; 3] = [Self::Barrier, Self::Derivative, Self::Subgroup];

    fn of_built_in(name: &str) -> Option<Self> {
        match name {
            // A helper's text also calls other helpers and constructors, which have users' names.
            _ if !is_built_in(name) => None,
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

#[derive(Clone, Copy, Debug, Default)]
pub struct Rules([bool; Rule::ALL.len()]);

impl Rules {
    /// Those that a call of the built-in `name` is under.
    pub fn of_call(name: &str) -> Self {
        let rule = Rule::of_built_in(name);
        Self(Rule::ALL.map(|it| Some(it) == rule))
    }

    pub fn include(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }

    pub fn has(self, rule: Rule) -> bool {
        self.0[rule as usize]
    }
}

/// Those of a helper include its callees'. A function of the module has only `rules`.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    rules: Rules,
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
        self.rules.has(rule)
    }

    pub fn is_under_any(&self) -> bool {
        self.rules.0.contains(&true)
    }

    fn add_built_in(&mut self, name: &str) {
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        self.rules.include(Rules::of_call(name));
        self.has_lane_offset |= starts(&["subgroupShuffle"]) && name != "subgroupShuffle";
        self.tells_threads_apart |= starts(&["subgroupEx", "subgroupIn", "subgroupElect"])
            || starts(&["atomic"]) && name != "atomicLoad";
    }

    fn add_helper(&mut self, other: &Self) {
        self.rules.include(other.rules);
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
        for (word, rest) in words(source) {
            has_branch |= matches!(word, "if" | "switch" | "for" | "while");
            if !rest.starts_with('(') {
                traits.globals.extend(globals.get(word));
            } else if is_built_in(word) {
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
    if !module.callees.iter().any(|callee| rules.iter().any(|&rule| callee.rules.has(rule))) {
        return None;
    }
    let all = traits_of_all_callees(module);
    all.iter().any(|traits| rules.iter().any(|&rule| traits.is_under(rule))).then_some(all)
}

/// By callee.
pub fn traits_of_all_callees(module: &Module) -> Vec<Traits> {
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
    hand_rules_to_callers(module, &mut all);
    all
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
                if !std::mem::replace(&mut all[caller.index()].rules.0[rule as usize], true) {
                    pending.push(caller.index());
                }
            }
        }
    }
}
