//! GLSL for desktop OpenGL.

use naga::back::glsl::{self, WriterFlags};
use naga::proc::BoundsCheckPolicies;
use naga::valid::Capabilities;
use naga::{Expression, Module};

use super::marks::TextMarks;
use super::mend::hazards::{self, Hazard};
use super::mend::overrides::{self, Override};
use super::mend::{draw_start, padding, storage_textures, whole_stores};
use super::slots::{self, Table, Wish};
use super::{Input, Refusal, Target, Written, edit, entry_point, repair, support};
use crate::finding::Code;
use crate::interface::{Binding, BindingKind};

/// naga claims these, but has no spelling for them, or one that no OpenGL has.
const NOT_WRITTEN: Capabilities = Capabilities::SHADER_FLOAT16
    .union(Capabilities::SHADER_INT16)
    .union(Capabilities::SHADER_INT64);

const SHADOW_LOD: &str = "#extension GL_EXT_texture_shadow_lod : require\n";
const FIRST_VERTEX: &str = "// Draw with glProvokingVertex(GL_FIRST_VERTEX_CONVENTION).\n";
const SUBGROUPS: &str = "#extension GL_KHR_shader_subgroup_basic : require\n";

const HAZARDS: &[Hazard] =
    &[Hazard::SignedRemainder, Hazard::FloatToInteger, Hazard::LongShift, Hazard::StrayIndex];

pub fn write(
    mut module: Module,
    overrides: &[Override],
    input: Input<'_>,
) -> Result<Written, Refusal> {
    let capabilities = glsl::supported_capabilities() - NOT_WRITTEN;
    support::check(&module, Target::Glsl, capabilities)?;
    support::mend(
        &mut module,
        Target::Glsl,
        &[
            &whole_stores::split,
            &|module, info| {
                padding::spell_out(module, info, |it| edit::is_uniform(it) || edit::is_storage(it))
            },
            &|module, info| hazards::mend(module, info, HAZARDS),
            // `gl_InstanceID` counts from the draw's start as it is.
            &|module, info| draw_start::subtract(module, info, &[draw_start::VERTICES]),
        ],
    )?;
    storage_textures::specialise(&mut module, Target::Glsl)?;
    spell_out_offsets(&mut module);
    let marks = TextMarks::new(&mut module, input.wgsl);
    let info = support::check(&module, Target::Glsl, capabilities)?;
    let placed = slots::assign(&input.interface.bindings, wish, |_, table| table)?;
    let options = glsl::Options {
        version: glsl::Version::Desktop(460),
        writer_flags: WriterFlags::ADJUST_COORDINATE_SPACE | WriterFlags::DRAW_PARAMETERS,
        binding_map: placed.iter().map(|placed| (placed.key(), placed.number as u8)).collect(),
        zero_initialize_workgroup_memory: false,
    };
    let entry = entry_point(&module)?;
    let pipeline = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    let (mut code, policies) = (String::new(), BoundsCheckPolicies::default());
    glsl::Writer::new(&mut code, &module, &info, &options, &pipeline, policies)
        .and_then(|mut writer| writer.write())
        .map_err(|error| match error {
            glsl::Error::ImageMultipleSamplers => Refusal::new(
                "GLSL joins a texture with one sampler, and this shader samples a texture through several",
            ),
            _ => Refusal::by_back_end(Target::Glsl, error),
        })?;
    // naga also asks for the extension when it gathers, which needs none.
    if code.contains(SHADOW_LOD) && code.contains("textureLod(") {
        return Err(Refusal::new("GLSL 4.60 cannot compare in a cube array at a chosen mip level"));
    }
    let code = repair::glsl(&code.replacen(SHADOW_LOD, "", 1));
    let code = overrides::define_macros(&code, overrides, "uint(gl_NumSamples)");

    let legend =
        slots::legend(&placed, |placed| format!("{} {}", placed.table.name, placed.number));
    let (version, rest) = code.split_once('\n').unwrap_or_default();
    let stage = match entry.stage {
        naga::ShaderStage::Vertex => "vert",
        naga::ShaderStage::Fragment => "frag",
        _ => "comp",
    };
    // naga asks for it for wave operations, but not for the built-ins alone.
    let has_lanes = ["gl_Subgroup", "gl_NumSubgroups"].iter().any(|name| rest.contains(name));
    let extension = if has_lanes && !rest.contains(SUBGROUPS) { SUBGROUPS } else { "" };
    let flat = flat_input(entry);
    let state = if flat.is_some() { FIRST_VERTEX } else { "" };
    let code =
        format!("{version}\n// glslangValidator -S {stage}\n{state}{legend}{extension}{rest}");
    let loss = flat.map(|name| {
        let message = format!("OpenGL takes the flat input `{name}` from a primitive's last vertex, and GLSL cannot ask for the first");
        (Code::ProvokingVertex, message)
    });
    Ok(Written { loss, ..marks.finish(&code, "GLSL 4.60".to_owned(), input) })
}

/// The name of an input that a pixel shader takes from one vertex.
pub fn flat_input(entry: &naga::EntryPoint) -> Option<&str> {
    let is_flat = |argument: &&naga::FunctionArgument| {
        matches!(
            argument.binding,
            Some(naga::Binding::Location { interpolation: Some(naga::Interpolation::Flat), .. })
        )
    };
    let mut arguments =
        entry.function.arguments.iter().filter(|_| entry.stage == naga::ShaderStage::Fragment);
    arguments.find(is_flat).map(|argument| argument.name.as_deref().unwrap_or_default())
}

/// naga panics on a texel offset like `vec2i(1)`, but not on `vec2i(1, 1)`.
fn spell_out_offsets(module: &mut Module) {
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    for function in helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        let offsets = function.expressions.iter().filter_map(|(_, expression)| match *expression {
            Expression::ImageSample { offset, .. } => offset,
            _ => None,
        });
        for offset in offsets.collect::<Vec<_>>() {
            if let Expression::Splat { size, value } = function.expressions[offset] {
                let inner = naga::TypeInner::Vector { size, scalar: naga::Scalar::I32 };
                let ty =
                    module.types.insert(naga::Type { name: None, inner }, naga::Span::UNDEFINED);
                function.expressions[offset] =
                    Expression::Compose { ty, components: vec![value; size as usize] };
            }
        }
    }
}

fn wish(binding: &Binding) -> Option<Wish> {
    let (name, length) = match binding.kind {
        BindingKind::Uniform { .. } => ("uniform block", 84),
        BindingKind::Storage { .. } => ("storage block", 96),
        BindingKind::Texture { .. } => ("texture unit", 80),
        BindingKind::StorageTexture { .. } => ("image unit", 80),
        // A sampler goes on the unit of the texture that it samples.
        _ => return None,
    };
    let table = Table { name, space: 0, length };
    Some(Wish { table, number: slots::own_number(binding), count: 1 })
}
