//! What a root signature says of registers and samplers.

use super::Visibility;
use crate::container::root_signature::{ParameterKind, StaticSampler};
use crate::container::{Registers, RootSignature};
use crate::dxil::{Register, ResourceClass, Stage};
use crate::profile::sampler::{
    ADDRESSES, Address, Border, COMPARISONS, Comparison, Filter, Sampler, finite,
};

/// Each range of registers that has `register`, from a parameter or a static sampler.
pub fn ranges_with(
    signature: &RootSignature,
    register: Register,
) -> impl Iterator<Item = (Registers, Visibility)> {
    let of_parameters = signature.parameters.iter().flat_map(|parameter| {
        let registers = match &parameter.kind {
            ParameterKind::Table(ranges) => ranges.iter().map(|it| it.registers).collect(),
            ParameterKind::Constants { register, .. }
            | ParameterKind::Descriptor { register, .. } => vec![*register],
        };
        registers.into_iter().map(|it| (it, parameter.visibility))
    });
    let all = of_parameters.chain(signature.samplers.iter().map(|it| (it.register, it.visibility)));
    all.filter_map(move |(it, visibility)| {
        let has_it = (it.letter, it.space) == (register.class.letter(), register.space)
            && (it.first..=it.last).contains(&register.index);
        has_it.then(|| (it, Visibility::from_code(visibility)))
    })
}

pub fn first_register(registers: &Registers) -> Register {
    let mut classes = (0..).map_while(ResourceClass::from_code);
    let class =
        classes.find(|class| class.letter() == registers.letter).unwrap_or(ResourceClass::Srv);
    Register { class, space: registers.space, index: registers.first }
}

pub fn static_samplers(
    signature: &RootSignature,
) -> impl Iterator<Item = (Register, Visibility, Sampler)> {
    signature.samplers.iter().map(|it| {
        (first_register(&it.register), Visibility::from_code(it.visibility), static_sampler(it))
    })
}

/// The one that `stage` sees at `register`.
pub fn static_sampler_at(
    signature: &RootSignature,
    register: Register,
    stage: Stage,
) -> Option<Sampler> {
    let is_seen = |it: &&StaticSampler| {
        first_register(&it.register) == register
            && Visibility::from_code(it.visibility).includes(stage)
    };
    signature.samplers.iter().find(is_seen).map(static_sampler)
}

fn static_sampler(sampler: &StaticSampler) -> Sampler {
    const ANISOTROPIC: u32 = 0x40;
    fn coded<T: Copy>(table: &[(&str, T)], code: u32) -> Option<T> {
        table.get(code.checked_sub(1)? as usize).map(|&(_, value)| value)
    }
    let filter =
        |bit: u32| if sampler.filter >> bit & 1 == 0 { Filter::Nearest } else { Filter::Linear };
    let reduction = sampler.filter >> 7 & 3;
    Sampler {
        name: format!("static sampler {}", first_register(&sampler.register)),
        min_filter: filter(4),
        mag_filter: filter(2),
        mip_filter: filter(0),
        address: sampler.address.map(|code| coded(&ADDRESSES, code).unwrap_or(Address::Clamp)),
        border: match sampler.border {
            0 => Border::Transparent,
            1 | 3 => Border::Black,
            _ => Border::White,
        },
        lod_range: sampler.lod_range.map(finite),
        lod_bias: finite(sampler.lod_bias),
        anisotropy: if sampler.filter & ANISOTROPIC == 0 { 1 } else { sampler.anisotropy.max(1) },
        comparison: (reduction == 1)
            .then(|| coded(&COMPARISONS, sampler.comparison).unwrap_or(Comparison::Never)),
        is_min_max: reduction > 1,
    }
}
