//! Direct3D's sampler state as WebGPU's, or the reason why it has none.

use super::Job;
use crate::gpu::Failure;
use crate::gpu::submission::{self, AddressMode};
use crate::interface::{Binding, BindingKind};
use crate::profile::Profile;
use crate::run::{Address, Sampler};

const MAX_ANISOTROPY: u32 = 16;

pub fn resolve(
    job: &Job,
    binding: &Binding,
    described: &Sampler,
    may_filter: bool,
) -> Result<submission::Sampler, Failure> {
    let mut sampler = binding.sampler.as_ref().unwrap_or(described).clone();
    if let BindingKind::Sampler { is_nearest: true, .. } = binding.kind {
        sampler = sampler.unfiltered();
    }
    let has_borders = job.profile != Profile::Browser && job.queue.adapter.has_border_colours;
    let uses_border = sampler.address.contains(&Address::Border);
    let lacks = [
        (uses_border && !has_borders, "a border colour, which WebGPU's samplers lack"),
        (
            sampler.address.contains(&Address::MirrorOnce),
            "mirror-once addressing, which WebGPU's samplers lack",
        ),
        (sampler.lod_bias != 0.0, "a mip bias, which WebGPU's samplers lack"),
        (sampler.is_min_max, "a minimum or maximum filter, which WebGPU's samplers lack"),
        (
            sampler.filters() && !may_filter,
            "a linear filter, but the adapter cannot filter its texture's format",
        ),
    ];
    if let Some((_, what)) = lacks.iter().find(|(is_lacking, _)| *is_lacking) {
        return Err(Failure::unsupported(format!("{} has {what}", sampler.name)));
    }
    let lod_min_clamp = sampler.lod_range[0].max(0.0);
    Ok(submission::Sampler {
        address_modes: sampler.address.map(|mode| match mode {
            Address::Repeat => AddressMode::Repeat,
            Address::Mirror | Address::MirrorOnce => AddressMode::MirrorRepeat,
            Address::Clamp => AddressMode::ClampToEdge,
            Address::Border => AddressMode::ClampToBorder,
        }),
        border: uses_border.then_some(sampler.border),
        mag_filter: sampler.mag_filter,
        min_filter: sampler.min_filter,
        mipmap_filter: sampler.mip_filter,
        lod_min_clamp,
        lod_max_clamp: sampler.lod_range[1].max(lod_min_clamp),
        compare: sampler.comparison,
        max_anisotropy: sampler.anisotropy.min(MAX_ANISOTROPY) as u16,
    })
}
