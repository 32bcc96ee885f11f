//! Names the values that HLSL can only hold in a variable, or that read best in one.

use rustc_hash::FxHashSet;

use super::{Declarations, Reference};
use crate::dxil::ResourceClass;
use crate::hlsl::names::instance_name;
use crate::ir::*;

/// For each function, the values whose variables are `precise`.
pub type Precise = Vec<FxHashSet<Value>>;

pub fn name_what_needs_a_variable(module: &mut Module, declarations: &Declarations) -> Precise {
    let mut all = Vec::new();
    module.for_each_function(|module, function| {
        let values: Vec<_> = function.blocks.iter().flat_map(|it| &it.insts).copied().collect();
        for value in values {
            let inst = &function[value];
            let (name, is_needed) = match (inst.op, inst.ty) {
                (Op::Handle(id), _)
                    if let Some(binding) = declarations.bindings.get(id.index())
                        && matches!(binding.reference, Reference::Heap(_)) =>
                {
                    (binding.role, true)
                }
                (Op::Compose, Type::Declared(_)) if module.type_name(inst.ty) == "RayDesc" => {
                    ("ray", true)
                }
                (Op::Call(id), _) if module[id].name == "GetDimensions" => ("size", false),
                (op, _) if module.intrinsic_of(op).is_some_and(Intrinsic::has_out) => {
                    ("original", false)
                }
                _ => continue,
            };
            let known = function.spare_names.remove(&value).unwrap_or_else(|| name.to_owned());
            let names = if is_needed { &mut function.names } else { &mut function.spare_names };
            names.entry(value).or_insert(known);
        }
        for element in reread_elements(module, function) {
            function.names.insert(element, instance_name(&module.type_name(function[element].ty)));
        }
        let precise = precise_results(function);
        for (position, &value) in precise.iter().enumerate() {
            let name =
                function.spare_names.remove(&value).unwrap_or_else(|| format!("exact{position}"));
            function.names.entry(value).or_insert(name);
        }
        all.push(precise.into_iter().collect());
    });
    all
}

/// The structs of read-only buffers that are read often, and at least once where they are indexed.
/// A copy of one with an array in it would go through local memory.
fn reread_elements(module: &Module, function: &Function) -> Vec<Value> {
    const LEAST_READS: u32 = 3;
    let is_element = |inst: &Inst| {
        let (Op::Index, Type::Declared(ty)) = (inst.op, inst.ty) else { return false };
        let TypeDecl::Struct { members, .. } = &module[ty] else { return false };
        let contents = &function[inst.arg(0)];
        contents.op == Op::Contents
            && matches!(function[contents.arg(0)].op, Op::Handle(id) if module[id].class == ResourceClass::Srv)
            && members.iter().all(|it| it.ty.scalar().is_some())
    };
    let (uses, mut reads) = (function.use_counts(), vec![0; function.values.len()]);
    let members = || {
        function
            .blocks
            .iter()
            .flat_map(|it| &it.insts)
            .filter(|&&it| matches!(function[it].op, Op::Member(_)))
    };
    members().for_each(|&it| reads[function[it].arg(0).index()] += uses[it.index()]);
    let mut found = Vec::new();
    for block in &function.blocks {
        let read_here: FxHashSet<_> = block.insts.iter().map(|&it| function[it].arg(0)).collect();
        found.extend(block.insts.iter().filter(|&&it| {
            reads[it.index()] >= LEAST_READS && read_here.contains(&it) && is_element(&function[it])
        }));
    }
    found
}

/// `precise` spreads from a variable to all that it is computed from, so only the ends need it.
fn precise_results(function: &Function) -> Vec<Value> {
    let (mut is_covered, mut ends) = (vec![false; function.values.len()], Vec::new());
    for &block in function.dominators().reverse_postorder().iter().rev() {
        for &value in function[block].insts.iter().rev() {
            let inst = &function[value];
            let is_computed = matches!(inst.op, Op::Math(_) | Op::Call(_)) && inst.ty.is_float();
            let is_end = inst.is_precise && is_computed && !is_covered[value.index()];
            ends.extend(is_end.then_some(value));

            // It spreads lane by lane, so a swizzle covers only a part of its vector.
            let covers_all = matches!(inst.op, Op::Math(_) | Op::Select | Op::Compose);
            if (is_end || is_covered[value.index()]) && covers_all {
                inst.args.iter().for_each(|arg| is_covered[arg.index()] = true);
            }
        }
    }
    ends.reverse();
    ends
}
