//! From Direct3D's meaning to what a profile's WGSL can say. One file a pass.

mod bindings;
mod context;
mod dead_code;
mod denormals;
mod emulate;
mod guards;
mod leftovers;
mod storage;
mod textures;

use crate::dxil::EntryPoint;
use crate::finding::{Code, Findings};
use crate::interface::Interface;
use crate::ir::{self, Module};
use crate::profile::Options;

use context::Context;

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
        ("dead code", Needed, dead_code::remove),
        ("textures", Needed, textures::lower),
        ("leftovers", Needed, leftovers::refuse),
        ("denormals", Needed, denormals::lower),
        ("dead code", Needed, dead_code::remove),
        ("number types", Needed, emulate::lower),
        ("guards", Needed, guards::lower),
        ("dead code", Needed, dead_code::remove),
    ]
};

/// Lowers `module` until it can be printed. `observe` sees it after each pass.
pub fn lower(
    module: &mut Module,
    entry: &EntryPoint,
    options: &Options,
    findings: &mut Findings,
    observe: &mut dyn FnMut(&'static str, &Module),
) -> Interface {
    let mut context = Context::new(entry, options, findings);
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
