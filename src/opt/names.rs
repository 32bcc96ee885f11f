//! Names values after the source's variables.
//!
//! A whole variable gets its `let`, as in the source. A lane, or a parameter of an inlined function,
//! only offers its name, in case the value needs one anyway. So does the statement that a value with
//! no variable comes from.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dxil::debug::{StatementNames, VariablePart};
use crate::ir::*;

/// How many of a value's variables are compared.
const MAX_CANDIDATES: usize = 16;

struct Choice {
    name: String,
    /// It stands for all of a variable that the source declares.
    is_declared: bool,
    is_parameter: bool,
}

/// A value that the user has named gets its `let`. Of those that one instruction became, the last
/// is its result.
fn declare_given(module: &mut Module) {
    for index in 0..module.functions.len() {
        let (function, mut seen) = (&module.functions[index], FxHashSet::default());
        let mut given = module.given_names(function);
        given.retain(|&(value, _)| {
            let inst = &function[value];
            seen.insert(module.origins.main(inst.origin))
                && matches!(inst.ty, Type::Scalar(_) | Type::Vector(..))
                && inst.op != Op::KeepInLoop
        });
        let given: Vec<_> =
            given.into_iter().map(|(value, name)| (value, name.to_owned())).collect();
        module.functions[index].names.extend(given);
    }
}

pub fn choose(module: &mut Module) {
    declare_given(module);
    let Module { functions, origins, statement_names, .. } = module;
    for function in functions {
        if function.labels.is_empty() && statement_names.is_empty() {
            continue;
        }
        let labels = std::mem::take(&mut function.labels);
        let mut parts: FxHashMap<Holder, Vec<VariablePart>> = FxHashMap::default();
        for Label { holder, part } in labels {
            let known = parts.entry(function.computed_at(holder, |value| value)).or_default();
            if known.len() < MAX_CANDIDATES {
                known.push(part);
            }
        }
        let mut passed: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for edge in function.blocks.iter().flat_map(|block| block.terminator.edges()) {
            for (&param, &arg) in function[edge.target].params.iter().zip(&edge.args) {
                passed.entry(param).or_default().push(arg);
            }
        }
        let chooser = Chooser {
            function,
            parts,
            uses: function.use_counts(),
            passed,
            origins,
            statement_names,
        };
        let (chosen, built_ins) = (chooser.run(), chooser.built_ins());
        for (param, name) in built_ins {
            if function.names.values().all(|taken| *taken != name) {
                function.names.insert(param, name);
            }
        }
        for (value, Choice { name, is_declared, .. }) in chosen {
            let names = if is_declared { &mut function.names } else { &mut function.spare_names };
            names.entry(value).or_insert(name);
        }
    }
}

struct Chooser<'a> {
    function: &'a Function,
    parts: FxHashMap<Holder, Vec<VariablePart>>,
    uses: Vec<u32>,
    /// What each block parameter is given.
    passed: FxHashMap<Value, Vec<Value>>,
    origins: &'a Origins,
    statement_names: &'a StatementNames,
}

impl Chooser<'_> {
    fn run(&self) -> FxHashMap<Value, Choice> {
        let function = self.function;
        let values = || function.blocks.iter().flat_map(|it| it.params.iter().chain(&it.insts));
        let mut chosen: FxHashMap<Value, Choice> = values()
            .filter(|&&value| self.is_worth_a_name(value))
            .filter_map(|&value| Some((value, self.best(value)?)))
            .collect();
        for &value in values() {
            if let Some((whole, name)) = self.struct_around(value) {
                chosen.entry(whole).or_insert(Choice {
                    name,
                    is_declared: false,
                    is_parameter: false,
                });
            }
            // One `let` will do for `sum += a; sum += b`, and for a load and the lanes kept of it.
            for arg in function[value].args.iter().filter(|arg| self.uses[arg.index()] == 1) {
                let is_pick = matches!(function[value].op, Op::Swizzle(_));
                if let (Some(inner), Some(outer)) = (chosen.get(arg), chosen.get(&value))
                    && (is_pick || inner.name == outer.name)
                {
                    chosen.entry(*arg).and_modify(|inner| inner.is_declared = false);
                }
            }
        }
        // What is only assigned to a block's parameter shares its variable.
        for edge in function.blocks.iter().flat_map(|block| block.terminator.edges()) {
            for (&param, arg) in function[edge.target].params.iter().zip(&edge.args) {
                let Some(passed) = chosen.get_mut(arg) else { continue };
                let name = passed.name.clone();
                if function[*arg].op != Op::Param {
                    passed.is_declared = false;
                }
                chosen.entry(param).or_insert(Choice {
                    name,
                    is_declared: false,
                    is_parameter: false,
                });
            }
        }
        for &value in
            values().filter(|&&it| function[it].op != Op::Param && function[it].ty != Type::Void)
        {
            let main = self.origins.main(function[value].origin);
            let Some(statement) = main.and_then(|id| self.statement_names.get(&id)) else {
                continue;
            };
            let is_read =
                matches!(function[value].op, Op::Call(_) | Op::Dx(_) | Op::Load | Op::Index);
            let name = match statement.is_variable && !is_read {
                true => format!("{}_part", statement.name),
                false => statement.name.to_string(),
            };
            // What the caller has named says more than the parameter that it is passed as.
            let known = chosen.get(&value);
            if known.is_none_or(|it| it.is_parameter && statement.is_variable && is_read) {
                chosen.insert(value, Choice { name, is_declared: false, is_parameter: false });
            }
        }
        chosen
    }

    /// The entry point's own parameters for thread ids and the like.
    fn built_ins(&self) -> Vec<(Value, String)> {
        let function = self.function;
        let name = |&param: &Value| {
            matches!(function.ports.get(&param), Some(Port::BuiltIn(_))).then_some(())?;
            let parts = self.parts_at(param, (function[param].ty.lanes() > 1).then_some(0));
            let own = parts.iter().find(|it| it.is_parameter && it.call_depth == 0)?;
            Some((param, own.path.rsplit('.').next()?.to_owned()))
        };
        function[BlockId::ENTRY].params.iter().filter_map(name).collect()
    }

    /// Not a mere path to something that has a name already.
    fn is_worth_a_name(&self, value: Value) -> bool {
        let inst = &self.function[value];
        let is_constant = |&arg: &Value| self.function.const_bits(arg).is_some();
        match inst.op {
            Op::Member(_) | Op::KeepInLoop => false,
            Op::Index => !is_constant(&inst.arg(1)),
            Op::Swizzle(_) => {
                let vector = inst.arg(0);
                self.uses[vector.index()] == 1
                    && matches!(self.function[vector].op, Op::Call(_) | Op::Math(_) | Op::Load)
            }
            Op::Compose => inst.args.len() > 1 && !inst.args.iter().all(is_constant),
            _ => matches!(inst.ty, Type::Scalar(_) | Type::Vector(..)),
        }
    }

    fn parts_at(&self, value: Value, lane: Option<u8>) -> &[VariablePart] {
        let holder = self.function.computed_at(Holder { value, lane }, |value| value);
        self.parts.get(&holder).map_or(&[], Vec::as_slice)
    }

    /// Whole variables come first, then those assigned on the way in, then declared ones, then
    /// the outermost function's.
    fn best(&self, value: Value) -> Option<Choice> {
        let count = self.function[value].ty.lanes() as u8;
        let is_loaded = matches!(self.function[value].op, Op::Call(_) | Op::Load);
        let as_one = self
            .parts_at(value, None)
            .iter()
            .map(|part| (part, part.lane.is_none(), part.to_string()));
        let first_lanes = if count > 1 { self.parts_at(value, Some(0)) } else { &[] };
        let by_lanes = first_lanes.iter().filter_map(|first| {
            let mut letters = String::new();
            for lane in 0..count {
                let mut parts = self.parts_at(value, Some(lane)).iter();
                let part =
                    parts.find(|it| it.path == first.path && it.call_depth == first.call_depth);
                match part.and_then(|part| part.lane) {
                    Some(lane) => letters.push(lane.letter()),
                    // A texture gives four lanes, whatever the variable takes.
                    None if lane >= first.lane?.of && is_loaded => {}
                    None => return None,
                }
            }
            let is_whole = "xyzw".get(..first.lane?.of.into()) == Some(letters.as_str());
            let path = &first.path;
            Some((
                first,
                is_whole,
                if is_whole { path.to_string() } else { format!("{path}.{letters}") },
            ))
        });
        let (part, is_whole, name) = as_one.chain(by_lanes).min_by_key(|(part, is_whole, _)| {
            (!is_whole, !self.is_passed_as(value, part), part.is_parameter, part.call_depth)
        })?;
        // The elements of arrays and matrices would fill the page.
        let is_element = name.ends_with(']') || name.contains("._");
        let is_parameter = part.is_parameter;
        Some(Choice { name, is_declared: is_whole && !is_parameter && !is_element, is_parameter })
    }

    /// Tells a loop's counter `i` from the variable that `nearest = i` copies it to.
    fn is_passed_as(&self, param: Value, part: &VariablePart) -> bool {
        let mut args = self.passed.get(&param).into_iter().flatten();
        args.any(|&arg| self.parts_at(arg, None).contains(part))
    }

    /// A struct that was loaded whole, and its name, from a member that is labelled `light.range`.
    fn struct_around(&self, member: Value) -> Option<(Value, String)> {
        let inst = &self.function[member];
        let is_loaded = matches!(self.function[inst.arg(0)].op, Op::Call(_) | Op::Load);
        if !matches!(inst.op, Op::Member(_)) || !is_loaded {
            return None;
        }
        let parts = self.parts_at(member, (inst.ty.lanes() > 1).then_some(0)).iter();
        let owners = parts.filter_map(|part| Some((part, part.path.rsplit_once('.')?.0)));
        let (_, name) = owners.min_by_key(|(part, _)| (part.is_parameter, part.call_depth))?;
        Some((inst.arg(0), name.to_owned()))
    }
}
