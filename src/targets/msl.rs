//! The Metal Shading Language.

use naga::back::msl;
use naga::valid::Capabilities;

use super::marks::TextMarks;
use super::slots::{self, Table, Wish};
use super::{CLAMPED, Input, Refusal, Target, Written, entry_point, specialise, support};
use crate::interface::{Binding, BindingKind};

/// Metal has 31. The last is for the lengths of the storage buffers.
const BUFFERS: Table = Table { name: "buffer", space: 0, length: 30 };
const TEXTURES: Table = Table { name: "texture", space: 0, length: 128 };
const SAMPLERS: Table = Table { name: "sampler", space: 0, length: 16 };

pub fn write(mut module: naga::Module, input: Input<'_>) -> Result<Written, Refusal> {
    specialise::fix_storage_textures(&mut module, Target::Msl)?;
    let marks = TextMarks::new(&mut module, input.wgsl);
    let info = support::check(&module, Target::Msl, msl::supported_capabilities())?;
    let placed = slots::assign(&input.interface.bindings, |b| Some(wish(b)), |table| table)?;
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
    Ok(marks.finish(&(legend + &code), format!("MSL {major}.{minor}"), input))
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
