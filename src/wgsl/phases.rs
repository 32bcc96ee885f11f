//! The order of the passes, and the reasons for it.

use super::checks::{coherence, divergence, leftovers, linking, requirements};
use super::lower::*;
use super::{Context, Fit, NextStage};
use crate::container::RootSignature;
use crate::dxil::EntryPoint;
use crate::finding::{Code, Findings};
use crate::interface::Interface;
use crate::ir::{self, Module};
use crate::opt;
use crate::profile::Options;

#[derive(Clone, Copy)]
enum Step {
    /// A pass that knows no target.
    Neutral(opt::Pass),
    /// One that only serves readability, so `--plain` skips it.
    Readability(opt::Pass),
    Wgsl(&'static str, fn(&mut Module, &mut Context<'_>)),
}

use Step::{Neutral, Readability, Wgsl};

/// Whatever is dead must go first, or it would be bound, demand features and be refused.
const CLEAN_UP: &[Step] = &[
    Neutral(opt::SIMPLIFY),
    Readability(opt::LOCALS),
    Neutral(opt::DEAD_CODE),
    Neutral(opt::SIMPLIFY),
    Readability(opt::BRANCHES),
];

/// Handles come first, since each later pass asks which resource it has. The two checks need
/// accesses that are not yet lowered, and a mesh dispatch copies from groupshared memory that is not.
/// Thread ids are still DXIL ops here, which lets them bound indices.
const RESOURCES: &[Step] = &[
    Wgsl("root signature", requirements::check_root_signature),
    Wgsl("handles", handles::resolve),
    Neutral(opt::DEAD_CODE),
    Wgsl("ordered views", requirements::refuse_ordered_views),
    Wgsl("coherence", coherence::check),
    Wgsl("mesh dispatch", stage::lower_dispatch),
    Wgsl("constant buffers", constant_buffers::lower),
    Readability(opt::STORE_RUNS),
    Wgsl("buffers", buffers::lower),
    Wgsl("shared aggregates", aggregates::lower_shared),
    Wgsl("groupshared", groupshared::lower),
    Wgsl("textures", textures::lower),
    Neutral(opt::DEAD_CODE),
    Neutral(opt::COMPACT),
    Wgsl("ray queries", ray_queries::lower),
];

/// The stage lays threads out by the wave ops and derivatives that it still sees. Derivatives may
/// become quad ops, and waves read the flag that a discard sets, so waves come after both. Outputs
/// wait in local variables until all of that is done, and barriers order only the memory that is left.
const STAGE: &[Step] = &[
    Wgsl("stage", stage::lower),
    Wgsl("derivatives", derivatives::lower),
    Wgsl("discard", discard::lower),
    Wgsl("waves", waves::lower),
    Wgsl("built-ins", |module, _| stage::forward_built_ins(module)),
    Neutral(opt::LOCALS),
    Wgsl("aggregates", aggregates::lower_own),
    Wgsl("variables", variables::lower),
    Wgsl("barriers", barriers::lower),
    Wgsl("leftovers", leftovers::refuse),
];

/// Denormals are flushed while halves are still halves, and divergence is judged on scalars.
const NUMBERS: &[Step] = &[
    Wgsl("denormals", denormals::lower),
    Neutral(opt::DEAD_CODE),
    Wgsl("divergence", divergence::check),
    Wgsl("number types", emulate::lower),
];

/// After emulation, so that only types that the profile has are gathered into vectors.
const RAISING: &[Step] = &[
    Readability(opt::INTRINSICS),
    Readability(opt::DEAD_CODE),
    Readability(opt::SINK),
    Readability(opt::VECTORISE),
    Readability(opt::COMPACT),
    Readability(opt::VECTOR_INTRINSICS),
];

/// Guards would hide the idioms, and one guard serves a whole vector. Nothing may fold after
/// `SPLATS`, and signs and names fit only the final values. A long function is cut up last, so
/// that no other pass meets the cuts.
const FINISHING: &[Step] = &[
    Wgsl("guards", guards::lower),
    Readability(opt::SPLATS),
    Neutral(opt::DEAD_CODE),
    Readability(opt::SIGNS),
    Readability(opt::OUTLINE),
    Readability(opt::NAMES),
    Neutral(opt::PARTS),
    Wgsl("linking", linking::explain),
    Wgsl("requirements", requirements::list),
];

const PHASES: [&[Step]; 6] = [CLEAN_UP, RESOURCES, STAGE, NUMBERS, RAISING, FINISHING];

/// What a stage knows of the pipeline around it.
#[derive(Clone, Copy, Default)]
pub struct Pipeline<'a> {
    pub next_stage: Option<NextStage<'a>>,
    pub root_signature: Option<&'a RootSignature>,
}

pub struct Lowered {
    pub interface: Interface,
    /// Whether an array got a binding for each element.
    pub has_expanded: bool,
}

/// Lowers `module` until it can be printed. `observe` sees it after each pass.
pub fn lower(
    module: &mut Module,
    entry: &EntryPoint,
    options: &Options,
    (pipeline, fit): (Pipeline<'_>, &Fit),
    findings: &mut Findings,
    observe: &mut dyn FnMut(&'static str, &mut Module),
) -> Lowered {
    let mut context = Context::new(entry, options, pipeline, fit, findings);
    if let Some(next) = pipeline.next_stage {
        context.slots.reserve(&next.interface.bindings);
    }
    for &step in PHASES.into_iter().flatten() {
        let name = match step {
            Readability(_) if options.plain => continue,
            Neutral(pass) | Readability(pass) => {
                (pass.run)(module);
                pass.name
            }
            Wgsl(name, run) => {
                run(module, &mut context);
                name
            }
        };
        if cfg!(debug_assertions)
            && let Err((origin, problem)) = ir::verify(module)
        {
            let message = format!("after the {name} pass, {problem}");
            context.findings.report(Code::Internal, module.origins.site(origin), message);
        }
        observe(name, module);
    }
    Lowered { interface: context.interface, has_expanded: context.has_expanded }
}
