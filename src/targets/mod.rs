//! SPIR-V, MSL, HLSL and GLSL, written by naga from the WGSL that we print.
//!
//! naga recurses and may panic: the caller gives it a large stack and contains it.

mod edit;
#[cfg(feature = "gpu")]
pub mod faults;
mod fxc;
mod glsl;
mod hlsl;
mod lines;
mod marks;
mod mend;
mod msl;
mod repair;
mod slots;
mod spirv;
mod support;
mod target;

use std::ops::Range;

use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};

use crate::dxil::EntryPoint;
use crate::finding::Code;
use crate::interface::Interface;
use crate::print::SourceMap;

pub use lines::LineMap;
pub use target::Target;

/// A complete translation.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// In naga's dialect.
    pub wgsl: &'a str,
    pub map: &'a SourceMap,
    pub interface: &'a Interface,
    /// The entry point that was translated.
    pub entry: &'a EntryPoint,
    /// Or else the 16-bit types in its signatures are of minimum precision.
    pub has_16_bit_types: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Written {
    pub text: String,
    /// Empty, except for SPIR-V.
    pub words: Vec<u32>,
    /// For example `SPIR-V 1.3`.
    pub version: String,
    pub lines: LineMap,
    /// Where it differs from Direct3D unless the user allows that, and the host does its part.
    pub loss: Option<(Code, String)>,
}

/// Why a target cannot have this shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub reason: String,
    /// The bytes of the WGSL at fault.
    pub span: Option<Range<usize>>,
}

impl Refusal {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), span: None }
    }

    fn by_back_end(target: Target, error: impl std::fmt::Display) -> Self {
        Self::new(format!("naga cannot write this shader as {}: {error}", target.title()))
    }
}

/// WGSL promises that a stray index stays inside its variable, and the translation counts on it.
const CLAMPED: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::Restrict,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// `parsed` is the WGSL as naga has already read it, if it has.
pub fn write(
    input: Input<'_>,
    parsed: Option<&naga::Module>,
    target: Target,
) -> Result<Written, Refusal> {
    let back_end = match target {
        Target::Wgsl => return Ok(wgsl(input.wgsl, input.map)),
        Target::Spirv => spirv::write,
        Target::Msl => msl::write,
        Target::Hlsl => hlsl::write,
        Target::Glsl => glsl::write,
    };
    let (wgsl, interface) = mend::draw_start::without_uniform(input);
    let mut module = match parsed.filter(|_| wgsl == input.wgsl) {
        Some(module) => module.clone(),
        None => naga::front::wgsl::parse_str(&wgsl)
            .map_err(|error| Refusal::new(format!("naga rejects the WGSL: {}", error.message())))?,
    };
    let input = Input { wgsl: &wgsl, interface: &interface, ..input };
    mend::names::avoid_reserved(&mut module);
    mend::mesh_counts::start_at_zero(&mut module);
    let overrides = mend::overrides::to_constants(&mut module)?;
    back_end(module, &overrides, input)
}

/// The WGSL itself, so that every target can be shown alike.
pub fn wgsl(text: &str, map: &SourceMap) -> Written {
    let lines = LineMap::of_wgsl(text, map);
    Written {
        text: text.to_owned(),
        words: Vec::new(),
        version: "WGSL".to_owned(),
        lines,
        loss: None,
    }
}

fn entry_point(module: &naga::Module) -> Result<&naga::EntryPoint, Refusal> {
    module.entry_points.first().ok_or_else(|| Refusal::new("the WGSL has no entry point"))
}
