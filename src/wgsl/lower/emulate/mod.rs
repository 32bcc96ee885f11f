//! Asks for each 16- or 64-bit number type that the shader uses, or computes it exactly in 32 bits.
//!
//! Needs: such types in bindings, varyings and built-in calls only where the profile has them.
//! Leaves: no value of a type that the profile lacks.

mod conversions;
mod operations;
mod representation;
mod round_trips;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::finding::{Code, Site};
use crate::ir::*;
use crate::profile::Feature;
use crate::wgsl::Context;
use representation::Emulated;

struct OptionalType {
    scalar: Scalar,
    features: &'static [Feature],
    extension: Option<Extension>,
    name: &'static str,
    stand_in: &'static str,
}

const OPTIONAL_TYPES: [OptionalType; 4] = [
    OptionalType {
        scalar: Scalar::U16,
        features: &[Feature::ShaderInt16],
        extension: Some(Extension::Int16),
        name: "a 16-bit integer",
        stand_in: "16-bit integers are computed in `u32`",
    },
    OptionalType {
        scalar: Scalar::U64,
        features: &[Feature::ShaderInt64],
        extension: None,
        name: "a 64-bit integer",
        stand_in: "64-bit integers are computed in pairs of `u32`",
    },
    OptionalType {
        scalar: Scalar::F16,
        features: &[Feature::ShaderF16],
        extension: Some(Extension::F16),
        name: "a half",
        stand_in: "halves are computed in `f32`, and rounded after each operation",
    },
    OptionalType {
        scalar: Scalar::F64,
        // naga reaches a double's bits only through a 64-bit integer.
        features: &[Feature::ShaderF64, Feature::ShaderInt64],
        extension: None,
        name: "a double",
        stand_in: "doubles are computed in software, in pairs of `u32`",
    },
];

fn optional_type(scalar: Scalar) -> Option<&'static OptionalType> {
    OPTIONAL_TYPES.iter().find(|optional| optional.scalar == scalar.with_sign(false))
}

impl Context<'_> {
    /// Whether the type may stand in a binding, a varying or a call of a built-in.
    pub fn has_native(&self, scalar: Scalar) -> bool {
        optional_type(scalar)
            .is_none_or(|optional| optional.features.iter().all(|&f| self.options.allows(f)))
            && !(self.options.relaxed && scalar == Scalar::F16)
    }
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let uses = find_uses(module);
    if uses.is_empty() {
        return;
    }
    module.has_wide_halves = cx.options.relaxed;
    let mut emulated = Emulated::default();
    let mut noted = Vec::new();
    for optional in &OPTIONAL_TYPES {
        let Some(sites) = uses.get(&optional.scalar) else { continue };
        let is_native = cx.has_native(optional.scalar);
        if cx.options.relaxed && optional.scalar == Scalar::F16 {
            emulated.add(Scalar::F16);
            continue;
        }
        if !is_native && cx.options.emulation {
            emulated.add(optional.scalar);
            // An instruction keeps one finding of a code, so each type needs its own.
            let site = sites.iter().find(|site| !noted.contains(site)).unwrap_or(&Site::Module);
            cx.findings.report(Code::EmulatedType, site.clone(), optional.stand_in);
            noted.push(site);
            continue;
        }
        optional.extension.into_iter().for_each(|extension| module.enable(extension));
        for site in &sites[..if is_native { 1 } else { sites.len() }] {
            for &feature in optional.features {
                cx.require(feature, site.clone(), optional.name);
            }
        }
    }
    emulated.retype_globals(module);
    let has_work = !emulated.is_empty() || uses.contains_key(&Scalar::F64);
    module.for_each_function(|module, function| match has_work {
        true => rewrite(module, function, &emulated, cx),
        false => function.settle(module),
    });
    round_trips::keep_rounding(module);
    for callee in &mut module.callees {
        if let CalleeBody::Function(id) = callee.body {
            let function = &module.functions[id.index()];
            let params = function.blocks.iter().take(1).flat_map(|entry| &entry.params);
            callee.wants = params.map(|&param| Want::of(function[param].ty)).collect();
        }
    }
}

/// Where each optional type is used, instructions first.
fn find_uses(module: &Module) -> FxHashMap<Scalar, Vec<Site>> {
    let mut uses = FxHashMap::<Scalar, Vec<Site>>::default();
    let optional = |ty: Type| ty.scalar().filter(|scalar| matches!(scalar.bits(), 16 | 64));
    let mut note = |scalar: Scalar, site: Site| {
        let sites = uses.entry(scalar.with_sign(false)).or_default();
        if sites.is_empty() || site != Site::Module && sites.last() != Some(&site) {
            sites.push(site);
        }
    };
    if module.may_hold(Kind::UnusualWidth) {
        for (function, inst) in module.insts() {
            let types = inst.args.iter().map(|&arg| function[arg].ty).chain([inst.ty]);
            types.filter_map(optional).for_each(|it| note(it, module.origins.site(inst.origin)));
        }
    }
    let mut declared = |ty| optional(ty).into_iter().for_each(|it| note(it, Site::Module));
    for function in &module.functions {
        let params = function.blocks.iter().flat_map(|block| &block.params);
        params.for_each(|&param| declared(function[param].ty));
        function.result.iter().for_each(|&ty| declared(ty));
    }
    module.globals.iter().for_each(|global| declared(global.ty));
    for decl in &module.types {
        match decl {
            TypeDecl::Struct { members, .. } => members.iter().for_each(|m| declared(m.ty)),
            TypeDecl::Array { element, .. } => declared(*element),
            TypeDecl::Atomic(scalar) => declared(Type::Scalar(*scalar)),
            _ => {}
        }
    }
    uses
}

fn rewrite(
    module: &mut Module,
    function: &mut Function,
    emulated: &Emulated,
    cx: &mut Context<'_>,
) {
    let old_types: Vec<Type> = function.values.iter().map(|inst| inst.ty).collect();
    for param in function.blocks.iter().flat_map(|block| &block.params) {
        let param = &mut function.values[param.index()];
        param.ty = emulated.retype(module, param.ty);
    }
    if let Some(ty) = &mut function.result {
        *ty = emulated.retype(module, *ty);
    }
    function.rewrite(module, |b, inst| {
        let old_args = b[b.visited].args.iter();
        let types: SmallVec<[Type; 4]> = old_args.map(|arg| old_types[arg.index()]).collect();
        let is_double = types.first().and_then(|ty| ty.scalar()) == Some(Scalar::F64);
        if let Op::Math(math) = inst.op
            && is_double
            && !operations::exists_on_doubles(math)
        {
            let inst = Inst { ty: emulated.retype(b.module, inst.ty), ..inst.clone() };
            let message = "DXIL has no such operation on doubles";
            return Some(cx.refuse(b, &inst, Code::MalformedInstruction, message));
        }
        let is_affected =
            types.iter().chain([&inst.ty]).any(|&ty| emulated.retype(b.module, ty) != ty);
        let is_fused = is_double && inst.op == Op::Math(Math::Fma);
        (is_affected || is_fused && fuses_in_software(b, cx))
            .then(|| emulated.rebuild(b, inst, &types))
    });
    for block in function.block_ids() {
        let mut terminator = std::mem::take(&mut function[block].terminator);
        let mut b = Builder::new(module, function, block);
        b.origin = b.function[block].origin;
        terminator.map_values(|value| emulated.operand(&mut b, value));
        b.terminate(terminator);
    }
}

/// WGSL's `fma` may round twice, which Direct3D's must not.
fn fuses_in_software(b: &Builder<'_>, cx: &mut Context<'_>) -> bool {
    if cx.options.emulation {
        cx.findings.report(
            Code::EmulatedType,
            Site::Module,
            "`fma` of doubles is computed in software",
        );
    } else {
        cx.report(b, Code::UnfusedFma, "this `fma` may round its product before it adds");
    }
    cx.options.emulation
}
