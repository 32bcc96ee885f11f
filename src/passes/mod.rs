//! From Direct3D's meaning to what a profile's WGSL can say. One file a pass.

mod access;
mod barriers;
mod bindings;
mod bounds;
mod branches;
mod buffers;
mod coherence;
mod compact;
mod constant_buffers;
mod context;
mod dead_code;
mod denormals;
mod derivatives;
mod discard;
mod divergence;
mod emulate;
mod expand;
mod groupshared;
mod guards;
mod handles;
mod idioms;
mod layout;
mod leftovers;
mod linking;
mod locals;
mod names;
mod overrun;
mod ray_queries;
mod requirements;
mod signs;
mod simplify;
mod sink;
mod splats;
mod stage;
mod storage;
mod store_runs;
mod textures;
mod variables;
mod vectorise;
mod waves;
mod words;

use crate::dxil::EntryPoint;
use crate::finding::{Code, Findings};
use crate::interface::Interface;
use crate::ir::{self, Module};
use crate::profile::Options;

use context::Context;
#[cfg(test)]
pub use leftovers::standing_refusal;
pub use linking::NextStage;
pub use requirements::list_workgroup_storage;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Needed,
    /// Skipped by `--plain`.
    Readability,
}

type Pass = fn(&mut Module, &mut Context<'_>);

const PASSES: &[(&str, Purpose, Pass)] = {
    use Purpose::*;
    &[
        ("simplify", Needed, simplify::run),
        ("locals to values", Readability, locals::promote),
        ("dead code", Needed, dead_code::remove),
        ("simplify", Needed, simplify::run),
        ("branches", Readability, branches::simplify),
        ("handles", Needed, handles::resolve),
        ("dead code", Needed, dead_code::remove),
        ("ordered views", Needed, requirements::refuse_ordered_views),
        ("coherence", Needed, coherence::check),
        ("mesh dispatch", Needed, stage::lower_dispatch),
        ("constant buffers", Needed, constant_buffers::lower),
        ("store runs", Readability, store_runs::join),
        ("buffers", Needed, buffers::lower),
        ("groupshared", Needed, groupshared::lower),
        ("textures", Needed, textures::lower),
        ("dead code", Needed, dead_code::remove),
        ("compact", Needed, compact::run),
        ("ray queries", Needed, ray_queries::lower),
        ("stage", Needed, stage::lower),
        ("derivatives", Needed, derivatives::lower),
        ("discard", Needed, discard::lower),
        ("waves", Needed, waves::lower),
        ("built-ins", Needed, stage::forward_built_ins),
        ("locals to values", Needed, locals::promote),
        ("variables", Needed, variables::lower),
        ("barriers", Needed, barriers::lower),
        ("leftovers", Needed, leftovers::refuse),
        ("denormals", Needed, denormals::lower),
        ("dead code", Needed, dead_code::remove),
        ("divergence", Needed, divergence::check),
        ("number types", Needed, emulate::lower),
        ("intrinsics", Readability, idioms::raise),
        ("dead code", Readability, dead_code::remove),
        ("sink", Readability, sink::run),
        ("vectorise", Readability, vectorise::run),
        ("compact", Readability, compact::run),
        ("vector intrinsics", Readability, idioms::raise_on_vectors),
        ("guards", Needed, guards::lower),
        ("splats", Readability, splats::remove),
        ("dead code", Needed, dead_code::remove),
        ("signs", Readability, signs::infer),
        ("names", Readability, names::choose),
        ("linking", Needed, linking::explain),
        ("requirements", Needed, requirements::list),
    ]
};

/// Lowers `module` until it can be printed. `observe` sees it after each pass.
pub fn lower(
    module: &mut Module,
    entry: &EntryPoint,
    options: &Options,
    next_stage: Option<NextStage<'_>>,
    findings: &mut Findings,
    observe: &mut dyn FnMut(&'static str, &mut Module),
) -> Interface {
    let mut context = Context::new(entry, options, findings);
    if let Some(next) = next_stage {
        context.slots.reserve(&next.interface.bindings);
        context.next_stage = next_stage;
    }
    for &(name, purpose, pass) in PASSES {
        if purpose == Purpose::Readability && options.plain {
            continue;
        }
        pass(module, &mut context);
        if cfg!(debug_assertions)
            && let Err((origin, problem)) = ir::verify(module)
        {
            let message = format!("after the {name} pass, {problem}");
            context.findings.report(Code::Internal, module.origins.site(origin), message);
        }
        observe(name, module);
    }
    context.interface
}
