//! Direct3D's sampler state as wgpu's, or the reason why it has none.

use wgpu::{AddressMode, CompareFunction, FilterMode, MipmapFilterMode, SamplerBorderColor};

use crate::gpu::Failure;
use crate::gpu::device::Device;
use crate::inputs::{Address, Border, Comparison, Filter, Sampler};
use crate::profile::Profile;

const MAX_ANISOTROPY: u32 = 16;

impl Device {
    pub(super) fn sampler(
        &self,
        sampler: &Sampler,
        may_filter: bool,
        profile: Profile,
    ) -> Result<wgpu::Sampler, Failure> {
        let has_borders = profile != Profile::Browser
            && self.device.features().contains(wgpu::Features::ADDRESS_MODE_CLAMP_TO_BORDER);
        let uses_border = sampler.address.contains(&Address::Border);
        let filters =
            [sampler.min_filter, sampler.mag_filter, sampler.mip_filter].contains(&Filter::Linear);
        let lacks = [
            (uses_border && !has_borders, "a border colour, which WebGPU's samplers lack"),
            (
                sampler.address.contains(&Address::MirrorOnce),
                "mirror-once addressing, which WebGPU's samplers lack",
            ),
            (sampler.lod_bias != 0.0, "a mip bias, which WebGPU's samplers lack"),
            (sampler.is_min_max, "a minimum or maximum filter, which WebGPU's samplers lack"),
            (
                filters && !may_filter,
                "a linear filter, but the adapter cannot filter its texture's format",
            ),
        ];
        if let Some((_, what)) = lacks.iter().find(|(is_lacking, _)| *is_lacking) {
            return Err(Failure::unsupported(format!("{} has {what}", sampler.name)));
        }
        let filter = |filter| {
            if filter == Filter::Linear { FilterMode::Linear } else { FilterMode::Nearest }
        };
        let [address_mode_u, address_mode_v, address_mode_w] =
            sampler.address.map(|mode| match mode {
                Address::Repeat => AddressMode::Repeat,
                Address::Mirror | Address::MirrorOnce => AddressMode::MirrorRepeat,
                Address::Clamp => AddressMode::ClampToEdge,
                Address::Border => AddressMode::ClampToBorder,
            });
        let lod_min_clamp = sampler.lod_range[0].max(0.0);
        Ok(self.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some(&sampler.name),
            address_mode_u,
            address_mode_v,
            address_mode_w,
            mag_filter: filter(sampler.mag_filter),
            min_filter: filter(sampler.min_filter),
            mipmap_filter: match sampler.mip_filter {
                Filter::Nearest => MipmapFilterMode::Nearest,
                Filter::Linear => MipmapFilterMode::Linear,
            },
            lod_min_clamp,
            lod_max_clamp: sampler.lod_range[1].max(lod_min_clamp),
            compare: sampler.comparison.map(compare_function),
            anisotropy_clamp: sampler.anisotropy.min(MAX_ANISOTROPY) as u16,
            border_color: uses_border.then_some(match sampler.border {
                Border::Transparent => SamplerBorderColor::TransparentBlack,
                Border::Black => SamplerBorderColor::OpaqueBlack,
                Border::White => SamplerBorderColor::OpaqueWhite,
            }),
        }))
    }
}

fn compare_function(comparison: Comparison) -> CompareFunction {
    match comparison {
        Comparison::Never => CompareFunction::Never,
        Comparison::Less => CompareFunction::Less,
        Comparison::Equal => CompareFunction::Equal,
        Comparison::LessEqual => CompareFunction::LessEqual,
        Comparison::Greater => CompareFunction::Greater,
        Comparison::NotEqual => CompareFunction::NotEqual,
        Comparison::GreaterEqual => CompareFunction::GreaterEqual,
        Comparison::Always => CompareFunction::Always,
    }
}
