//! HLSL for DXC and, where Shader Model 5.1 suffices, FXC.

mod bitcasts;
mod meshes;

use naga::back::hlsl::{self, BindTarget, ShaderModel};
use naga::valid::Capabilities;

use super::marks::TextMarks;
use super::slots::{self, Placed, Table, Wish};
use super::{Input, Refusal, Target, Written, entry_point, fxc, repair, support};
use crate::interface::{Binding, BindingKind};

/// For bindings that cannot keep their registers. naga's spaces end at 255.
const SPARE_SPACE: u8 = 250;
/// For the sampler heaps, and the buffers of indices into them, that sampler arrays go through.
const HEAP_SPACE: u8 = 251;
const COMPARISON_HEAP_SPACE: u8 = 252;

const NARROW_TYPES: Capabilities = Capabilities::SHADER_FLOAT16.union(Capabilities::SHADER_INT16);

pub fn write(mut module: naga::Module, input: Input<'_>) -> Result<Written, Refusal> {
    let info = support::check(&module, Target::Hlsl, hlsl::supported_capabilities())?;
    bitcasts::route_through_stubs(&mut module, &info);
    fxc::localise_struct_arrays(&mut module);
    let marks = TextMarks::new(&mut module, input.wgsl);
    let info = support::check(&module, Target::Hlsl, hlsl::supported_capabilities())?;
    let spill = |table| Table { space: SPARE_SPACE.into(), ..table };
    let placed = slots::assign(&input.interface.bindings, |b| Some(wish(b)), spill)?;
    let model = shader_model(&module);
    let (options, pipeline) = (options(model, &placed), hlsl::PipelineOptions::default());
    let mut code = String::new();
    let written = hlsl::Writer::new(&mut code, &options, &pipeline)
        .write(&module, &info, None)
        .map_err(|error| Refusal::by_back_end(Target::Hlsl, error))?;
    let name = written.entry_point_names.into_iter().next().transpose();
    let name = name.map_err(|error| Refusal::by_back_end(Target::Hlsl, error))?.unwrap_or_default();
    if matches!(entry_point(&module)?.stage, naga::ShaderStage::Mesh | naga::ShaderStage::Task) {
        code = meshes::mend_wrapper(&code, &name).ok_or_else(|| {
            Refusal::by_back_end(Target::Hlsl, "its wrapper of the shader has an unknown form")
        })?;
    }

    let mut text = commands(&module, model, &name)?;
    text += &slots::legend(&placed, register);
    text += "\n";
    text += &bind_samplers_directly(&repair::hlsl(&bitcasts::fill_stubs(&code)), &placed);
    Ok(marks.finish(&text, format!("Shader Model {}", model.to_str().replace('_', ".")), input))
}

fn shader_model(module: &naga::Module) -> ShaderModel {
    use Capabilities as C;
    let first_with = [
        (
            C::SHADER_INT64_ATOMIC_ALL_OPS
                | C::SHADER_INT64_ATOMIC_MIN_MAX
                | C::TEXTURE_INT64_ATOMIC,
            ShaderModel::V6_6,
        ),
        (C::RAY_QUERY | C::MESH_SHADER, ShaderModel::V6_5),
        (NARROW_TYPES, ShaderModel::V6_2),
        (C::MULTIVIEW | C::SHADER_BARYCENTRICS | C::PER_VERTEX, ShaderModel::V6_1),
        (C::SUBGROUP | C::SHADER_INT64, ShaderModel::V6_0),
    ];
    let needed = first_with.into_iter().find(|&(wanted, _)| support::needs(module, wanted));
    needed.map_or(ShaderModel::V5_1, |(_, model)| model)
}

/// Comments that say how to compile the text.
fn commands(module: &naga::Module, model: ShaderModel, entry: &str) -> Result<String, Refusal> {
    let stage = hlsl::shader_stage_to_hlsl_str(entry_point(module)?.stage);
    let for_dxc = if model < ShaderModel::V6_0 { ShaderModel::V6_0 } else { model }.to_str();
    let narrow = if support::needs(module, NARROW_TYPES) { " -enable-16bit-types" } else { "" };
    let mut text = format!("// dxc -T {stage}_{for_dxc} -E {entry} -HV 2018{narrow}\n");
    if model == ShaderModel::V5_1 {
        text += &format!("// fxc /T {stage}_5_1 /E {entry}\n");
    }
    Ok(text)
}

fn wish(binding: &Binding) -> Wish {
    let name = match binding.kind {
        BindingKind::Uniform { .. } => "b",
        BindingKind::Storage { is_writable: true, .. } | BindingKind::StorageTexture { .. } => "u",
        BindingKind::Sampler { .. } => "s",
        _ => "t",
    };
    let own = slots::own_register(binding).filter(|register| {
        name.starts_with(register.class.letter()) && register.space < SPARE_SPACE.into()
    });
    Wish {
        table: Table { name, space: own.map_or(0, |register| register.space), length: u32::MAX },
        number: own.map(|register| register.index),
        count: binding.count.unwrap_or(1),
    }
}

fn register(placed: &Placed<'_>) -> String {
    match placed.table {
        Table { name, space: 0, .. } => format!("register({name}{})", placed.number),
        Table { name, space, .. } => format!("register({name}{}, space{space})", placed.number),
    }
}

fn is_lone_sampler(placed: &Placed<'_>) -> bool {
    matches!(placed.binding.kind, BindingKind::Sampler { .. }) && placed.binding.count.is_none()
}

fn options(shader_model: ShaderModel, placed: &[Placed<'_>]) -> hlsl::Options {
    let at = |space, register| BindTarget { space, register, ..BindTarget::default() };
    let bindings = placed.iter().enumerate().map(|(index, placed)| {
        // `bind_samplers_directly` knows a sampler by this number.
        let register = if is_lone_sampler(placed) { index as u32 } else { placed.number };
        let binding_array_size = placed.binding.count;
        (placed.key(), BindTarget { binding_array_size, ..at(placed.table.space as u8, register) })
    });
    let groups = placed.iter().map(|placed| placed.key().group);
    let index_buffers =
        groups.map(|group| (hlsl::SamplerIndexBufferKey { group }, at(HEAP_SPACE, group)));
    hlsl::Options {
        shader_model,
        binding_map: bindings.collect(),
        fake_missing_bindings: false,
        sampler_heap_target: hlsl::SamplerHeapBindTargets {
            standard_samplers: at(HEAP_SPACE, 0),
            comparison_samplers: at(COMPARISON_HEAP_SPACE, 0),
        },
        sampler_buffer_binding_map: index_buffers.collect(),
        force_loop_bounding: false,
        ..hlsl::Options::default()
    }
}

/// naga reaches every sampler through a heap and a buffer of indices, as wgpu lays them out. A
/// sampler that is no array gets its register instead, and the heaps go if nothing else uses them.
fn bind_samplers_directly(code: &str, placed: &[Placed<'_>]) -> String {
    let has_arrays =
        placed.iter().any(|placed| placed.table.name == "s" && !is_lone_sampler(placed));
    let heap_spaces = [HEAP_SPACE, COMPARISON_HEAP_SPACE].map(|space| format!(", space{space});"));
    let direct = |line: &str| {
        let (declared, value) = line.strip_prefix("static const Sampler")?.split_once(" = ")?;
        let index: usize = value.strip_suffix("]];")?.rsplit_once('[')?.1.parse().ok()?;
        Some(format!("Sampler{declared} : {};", register(placed.get(index)?)))
    };
    let mut text = String::with_capacity(code.len());
    for line in code.lines() {
        if !has_arrays && heap_spaces.iter().any(|space| line.ends_with(space)) {
            continue;
        }
        text += direct(line).as_deref().unwrap_or(line);
        text += "\n";
    }
    text
}
