//! HLSL for DXC and, where Shader Model 5.1 suffices, FXC.

pub mod atomics;
mod bitcasts;
mod command;
mod entry;
mod images;
mod literals;
pub mod loop_exits;
mod matrices;
mod tables;

use naga::back::hlsl::{self, BindTarget, ShaderModel};
use naga::valid::Capabilities;
use naga::{Module, TypeInner};

use super::marks::TextMarks;
use super::mend::hazards::{self, Hazard};
use super::mend::overrides::{self, Override};
use super::mend::{padding, whole_stores};
use super::slots::{self, Placed, Table, Wish};
use super::{Input, Refusal, Target, Written, edit, fxc, repair, support};
use crate::dxil::WaveSize;
use crate::interface::{Binding, BindingKind, Lookup};
use command::Command;

/// For bindings that cannot keep their registers. naga's spaces end at 255.
const SPARE_SPACE: u8 = 250;
/// For the sampler heaps, and the buffers of indices into them, that sampler arrays go through.
const HEAP_SPACE: u8 = 251;
const COMPARISON_HEAP_SPACE: u8 = 252;
/// naga writes no array without a length, so this one is taken out of its text.
const UNBOUNDED: u32 = u32::MAX;

/// naga lacks these only in an entry point, and `entry` writes that.
const IN_OWN_ENTRY_POINT: Capabilities = Capabilities::CLIP_DISTANCES
    .union(Capabilities::EARLY_DEPTH_TEST)
    .union(Capabilities::SUBGROUP_VERTEX_STAGE);

pub fn write(
    mut module: Module,
    overrides: &[Override],
    input: Input<'_>,
) -> Result<Written, Refusal> {
    let capabilities = hlsl::supported_capabilities() | IN_OWN_ENTRY_POINT;
    let check = |module: &Module| support::check(module, Target::Hlsl, capabilities);
    let info = check(&module)?;
    if module.entry_points.iter().any(|it| reads_wave_index(&it.function)) {
        let reason = "HLSL before Shader Model 6.10 cannot ask for a wave's index in its group";
        return Err(Refusal { reason: reason.into(), span: None });
    }
    let command = Command::new(&module, input)?;
    support::mend(
        &mut module,
        Target::Hlsl,
        &[
            &whole_stores::split,
            &|module, info| padding::spell_out(module, info, edit::is_uniform),
            &|module, info| hazards::mend(module, info, &[Hazard::LowestSnorm]),
            &matrices::rebuild_from_columns,
            &atomics::spell_out_wide_accesses,
            &bitcasts::route_through_stubs,
        ],
    )?;
    images::unify_formats(&mut module);
    let detached = entry::detach(&mut module, &info);
    loop_exits::guard(&mut module);
    fxc::localise_struct_arrays(&mut module);
    let marks = TextMarks::new(&mut module, input.wgsl);
    let info = check(&module)?;

    // An unbounded array takes the rest of its space.
    let is_taken = |space: &u32| {
        input.interface.bindings.iter().filter_map(slots::own_register).any(|it| it.space == *space)
    };
    let mut free_spaces = (1..SPARE_SPACE.into()).rev().filter(|it| !is_taken(it));
    let spill = |binding: &Binding, table| {
        let own_space = is_unbounded(binding).then(|| free_spaces.next()).flatten();
        Table { space: own_space.unwrap_or(SPARE_SPACE.into()), ..table }
    };
    let placed = slots::assign(&input.interface.bindings, |b| Some(wish(b)), spill)?;
    let (options, pipeline) = (options(command.model, &placed), hlsl::PipelineOptions::default());
    let mut code = String::new();
    let written = hlsl::Writer::new(&mut code, &options, &pipeline)
        .write(&module, &info, None)
        .map_err(|error| Refusal::by_back_end(Target::Hlsl, error))?;
    let name = written.entry_point_names.into_iter().next().transpose();
    let name = name.map_err(|error| Refusal::by_back_end(Target::Hlsl, error))?.unwrap_or_default();

    let code = literals::add_suffixes(&repair::hlsl(&bitcasts::fill_stubs(&code)));
    let code = tables::initialise_in_braces(&code);
    let code = code.replace(&format!("[{UNBOUNDED}] : register("), "[] : register(");
    let code = overrides::define_macros(&code, overrides, "GetRenderTargetSampleCount()");
    let code = bind_samplers_directly(&loop_exits::make_opaque(&code), &placed);
    let code = match (detached, input.entry.wave_size) {
        (Some(detached), _) => detached.attach(&code, &name, &module, input).ok_or_else(|| {
            Refusal::by_back_end(Target::Hlsl, "its inputs and outputs do not fit the signature")
        })?,
        (None, Some(size)) => code.replacen("[numthreads(", &(wave_size(size) + "[numthreads("), 1),
        (None, None) => code,
    };
    // DXC transposes an array of matrices when it copies one between the two orders.
    let has_matrices =
        module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::Matrix { .. }));
    let order = if has_matrices { "#pragma pack_matrix(row_major)\n" } else { "" };
    let text =
        format!("{}{}{order}\n{code}", command.comments(&name), slots::legend(&placed, register));
    Ok(marks.finish(&text, command.version(), input))
}

/// naga derives it from the thread's index, though Direct3D may put any thread in any wave.
pub(super) fn reads_wave_index(function: &naga::Function) -> bool {
    let wave_index = Some(naga::Binding::BuiltIn(naga::BuiltIn::SubgroupId));
    function.arguments.iter().any(|argument| argument.binding == wave_index)
}

fn wave_size(WaveSize { min, max, preferred }: WaveSize) -> String {
    match preferred {
        _ if min == max => format!("[WaveSize({min})]\n"),
        Some(preferred) => format!("[WaveSize({min}, {max}, {preferred})]\n"),
        None => format!("[WaveSize({min}, {max})]\n"),
    }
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
        count: match own {
            _ if !is_unbounded(binding) => binding.count.unwrap_or(1),
            own => u32::MAX - own.map_or(0, |register| register.index),
        },
    }
}

fn is_unbounded(binding: &Binding) -> bool {
    matches!(binding.lookup, Lookup::Unsized { .. })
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
        let binding_array_size =
            if is_unbounded(placed.binding) { Some(UNBOUNDED) } else { placed.binding.count };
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
        zero_initialize_workgroup_memory: false,
        // The tracker stays "finished" when a query traces its next ray.
        ray_query_initialization_tracking: false,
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
