//! Asks whether a back end has what a shader needs, before the back end can panic over it.

use std::error::Error;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, WithSpan};

use super::{Refusal, Target};

const IN_WORDS: &[(Capabilities, &str)] = &[
    (Capabilities::FLOAT64, "doubles"),
    (Capabilities::SHADER_FLOAT16, "halves"),
    (Capabilities::SHADER_INT16, "16-bit integers"),
    (Capabilities::SHADER_INT64, "64-bit integers"),
    (Capabilities::SHADER_INT64_ATOMIC_ALL_OPS, "64-bit atomics beyond a plain min and max"),
    (Capabilities::TEXTURE_INT64_ATOMIC, "64-bit texture atomics"),
    (Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY, "arrays of textures or samplers"),
    (Capabilities::STORAGE_TEXTURE_BINDING_ARRAY, "arrays of storage textures"),
    (Capabilities::STORAGE_BUFFER_BINDING_ARRAY, "arrays of storage buffers"),
    (Capabilities::ACCELERATION_STRUCTURE_BINDING_ARRAY, "arrays of acceleration structures"),
    (Capabilities::CLIP_DISTANCES, "clip distances"),
    (Capabilities::EARLY_DEPTH_TEST, "early or conservative depth tests"),
    (Capabilities::SUBGROUP_VERTEX_STAGE, "wave operations in a vertex shader"),
    (Capabilities::SUBGROUP_BARRIER, "wave barriers"),
    (Capabilities::RAY_QUERY, "ray queries"),
    (Capabilities::MESH_SHADER, "mesh or amplification shaders"),
    (Capabilities::MESH_SHADER_POINT_TOPOLOGY, "meshes of points"),
    (Capabilities::PER_VERTEX, "per-vertex inputs"),
];

pub type Invalid = Box<WithSpan<naga::valid::ValidationError>>;

fn validate(module: &Module, capabilities: Capabilities) -> Result<ModuleInfo, Invalid> {
    Validator::new(ValidationFlags::all(), capabilities).validate(module).map_err(Into::into)
}

/// A change to a module, which is given the types of its expressions.
pub type Mend<'a> = &'a dyn Fn(&mut Module, &ModuleInfo);

pub fn mend(module: &mut Module, target: Target, mends: &[Mend<'_>]) -> Result<(), Refusal> {
    for mend in mends {
        let info = types(module).map_err(|error| Refusal::by_back_end(target, error))?;
        mend(module, &info);
    }
    Ok(())
}

/// The types of the expressions, without the checks.
pub fn types(module: &Module) -> Result<ModuleInfo, Invalid> {
    Validator::new(ValidationFlags::empty(), Capabilities::all())
        .validate(module)
        .map_err(Into::into)
}

/// Whether a valid module uses any of `capabilities`.
pub fn needs(module: &Module, capabilities: Capabilities) -> bool {
    validate(module, !capabilities).is_err()
}

/// Validates with no more than the target has, and names all that it lacks.
pub fn check(module: &Module, target: Target, has: Capabilities) -> Result<ModuleInfo, Refusal> {
    validate(module, has).map_err(|error| {
        let lacks = |capability| !has.contains(capability) && needs(module, capability);
        let lacking = IN_WORDS.iter().filter(|&&(capability, _)| lacks(capability));
        let lacking: Vec<_> = lacking.map(|&(_, words)| words).collect();
        let spans = error.spans().filter_map(|(span, _)| span.to_range());
        let span = spans.min_by_key(ExactSizeIterator::len);
        if lacking.is_empty() || validate(module, Capabilities::all()).is_err() {
            let first: &dyn Error = error.as_inner();
            let causes = std::iter::successors(Some(first), |&error| error.source());
            let causes: Vec<_> = causes.map(ToString::to_string).collect();
            return Refusal { span, ..Refusal::by_back_end(target, causes.join(": ")) };
        }
        let reason = format!("naga's {} has no {}", target.title(), lacking.join(", and no "));
        Refusal { reason, span }
    })
}
