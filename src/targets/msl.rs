//! The Metal Shading Language.

use naga::back::msl;
use naga::valid::Capabilities;

use super::edit::Typed;
use super::marks::TextMarks;
use super::mend::hazards::{self, Hazard};
use super::mend::overrides::{self, Override};
use super::mend::{draw_start, padding, storage_textures, whole_stores};
use super::slots::{self, Table, Wish};
use super::{CLAMPED, Input, Refusal, Target, Written, edit, entry_point, repair, support};
use crate::interface::{Binding, BindingKind};

/// Metal's fast math would drop the tests for NaN, and reorder `precise` arithmetic.
const COMMAND: &str = "// metal -fno-fast-math -fpreserve-invariance\n";

/// Metal has 31. The last is for the lengths of the storage buffers.
const BUFFERS: Table = Table { name: "buffer", space: 0, length: 30 };
const TEXTURES: Table = Table { name: "texture", space: 0, length: 128 };
const SAMPLERS: Table = Table { name: "sampler", space: 0, length: 16 };

pub const HAZARDS: &[Hazard] = &[Hazard::NarrowShift, Hazard::NarrowArithmetic];

pub fn write(
    mut module: naga::Module,
    overrides: &[Override],
    input: Input<'_>,
) -> Result<Written, Refusal> {
    let info = support::check(&module, Target::Msl, msl::supported_capabilities())?;
    if let Some(span) = Typed::all(&module, &info).find_map(hit_group_offset) {
        let reason = "Metal's ray queries do not show an instance's hit-group offset".to_owned();
        return Err(Refusal { reason, span: span.to_range() });
    }
    support::mend(
        &mut module,
        Target::Msl,
        &[
            &whole_stores::split,
            &|module, info| padding::spell_out(module, info, edit::is_storage),
            &|module, info| hazards::mend(module, info, HAZARDS),
            &|module, info| {
                draw_start::subtract(module, info, &[draw_start::VERTICES, draw_start::INSTANCES])
            },
        ],
    )?;
    storage_textures::specialise(&mut module, Target::Msl)?;
    let marks = TextMarks::new(&mut module, input.wgsl);
    let info = support::check(&module, Target::Msl, msl::supported_capabilities())?;
    let placed = slots::assign(&input.interface.bindings, |b| Some(wish(b)), |_, table| table)?;
    let resources = msl::EntryPointResources {
        resources: placed.iter().map(|placed| (placed.key(), bind_target(placed))).collect(),
        immediates_buffer: None,
        sizes_buffer: Some(BUFFERS.length as msl::Slot),
    };
    let (major, minor) = version(&module, input);
    let options = msl::Options {
        lang_version: (major, minor),
        per_entry_point_map: [(entry_point(&module)?.name.clone(), resources)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: CLAMPED,
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: false,
        ..msl::Options::default()
    };
    let lengths = placed.iter().filter_map(|placed| Some((placed.key(), placed.binding.count?)));
    let pipeline =
        msl::PipelineOptions { binding_array_length_map: lengths.collect(), ..Default::default() };
    let (code, written) = msl::write_string(&module, &info, &options, &pipeline)
        .map_err(|error| Refusal::by_back_end(Target::Msl, error))?;
    if let Some(error) = written.entry_point_names.into_iter().find_map(Result::err) {
        return Err(Refusal::by_back_end(Target::Msl, error));
    }
    let legend =
        slots::legend(&placed, |placed| format!("{}({})", placed.table.name, placed.number));
    let code = overrides::define_macros(&repair::msl(&code), overrides, "metal::get_num_samples()");
    Ok(marks.finish(&format!("{COMMAND}{legend}{code}"), format!("MSL {major}.{minor}"), input))
}

/// Where a function reads the field of a hit that naga's MSL leaves at zero.
pub fn hit_group_offset(function: Typed<'_>) -> Option<naga::Span> {
    let hit = function.module.special_types.ray_intersection?;
    let naga::TypeInner::Struct { members, .. } = &function.module.types[hit].inner else {
        return None;
    };
    let field = members.iter().position(|it| it.name.as_deref() == Some("sbt_record_offset"))?;
    let (read, _) = function.values().find(|&(_, expression)| {
        matches!(*expression, naga::Expression::AccessIndex { base, index }
            if index as usize == field && function.referent(base) == Some(hit))
    })?;
    Some(function.function.expressions.get_span(read))
}

fn version(module: &naga::Module, input: Input<'_>) -> (u8, u8) {
    const FIRST_WITH: [(Capabilities, (u8, u8)); 4] = [
        (Capabilities::PER_VERTEX, (4, 0)),
        (Capabilities::MEMORY_DECORATION_COHERENT, (3, 2)),
        (Capabilities::TEXTURE_ATOMIC.union(Capabilities::TEXTURE_INT64_ATOMIC), (3, 1)),
        (Capabilities::MESH_SHADER, (3, 0)),
    ];
    let has_arrays = input.interface.bindings.iter().any(|binding| binding.count.is_some());
    let needed = FIRST_WITH.into_iter().find(|&(wanted, _)| support::needs(module, wanted));
    needed.map_or(if has_arrays { (3, 0) } else { (2, 4) }, |(_, version)| version)
}

fn wish(binding: &Binding) -> Wish {
    let table = match binding.kind {
        // An array of any kind is one argument buffer.
        _ if binding.count.is_some() => BUFFERS,
        BindingKind::Texture { .. } | BindingKind::StorageTexture { .. } => TEXTURES,
        BindingKind::Sampler { .. } => SAMPLERS,
        _ => BUFFERS,
    };
    Wish { table, number: slots::own_number(binding), count: 1 }
}

fn bind_target(placed: &slots::Placed<'_>) -> msl::BindTarget {
    let slot_in = |table| (placed.table == table).then_some(placed.number as msl::Slot);
    msl::BindTarget {
        buffer: slot_in(BUFFERS),
        texture: slot_in(TEXTURES),
        sampler: slot_in(SAMPLERS).map(msl::BindSamplerTarget::Resource),
        external_texture: None,
        mutable: matches!(
            placed.binding.kind,
            BindingKind::Storage { is_writable: true, .. } | BindingKind::StorageTexture { .. }
        ),
    }
}
