//! GLSL for desktop OpenGL.

use naga::back::glsl::{self, WriterFlags};
use naga::proc::BoundsCheckPolicies;

use super::marks::TextMarks;
use super::slots::{self, Table, Wish};
use super::{Input, Refusal, Target, Written, entry_point, support};
use crate::interface::{Binding, BindingKind};

pub fn write(mut module: naga::Module, input: Input<'_>) -> Result<Written, Refusal> {
    let marks = TextMarks::new(&mut module, input.wgsl);
    let info = support::check(&module, Target::Glsl, glsl::supported_capabilities())?;
    let placed = slots::assign(&input.interface.bindings, wish, |table| table)?;
    let options = glsl::Options {
        version: glsl::Version::Desktop(460),
        writer_flags: WriterFlags::ADJUST_COORDINATE_SPACE
            | WriterFlags::TEXTURE_SHADOW_LOD
            | WriterFlags::DRAW_PARAMETERS,
        binding_map: placed.iter().map(|placed| (placed.key(), placed.number as u8)).collect(),
        zero_initialize_workgroup_memory: true,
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
        .map_err(|error| Refusal::by_back_end(Target::Glsl, error))?;

    let legend =
        slots::legend(&placed, |placed| format!("{} {}", placed.table.name, placed.number));
    let (version, rest) = code.split_once('\n').unwrap_or_default();
    let stage = match entry.stage {
        naga::ShaderStage::Vertex => "vert",
        naga::ShaderStage::Fragment => "frag",
        _ => "comp",
    };
    let code = format!("{version}\n// glslangValidator -S {stage}\n{legend}{rest}");
    Ok(marks.finish(&code, "GLSL 4.60".to_owned(), input))
}

/// The lengths are the least that OpenGL 4.6 promises, or what drivers give beyond that.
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
