//! A root signature in the language of HLSL's `RootSignature` attribute.

use super::Registers;
use super::root_signature::{Parameter, ParameterKind, Range, RootSignature, StaticSampler};

#[rustfmt::skip]
mod words {
    pub const ROOT_FLAGS: &[&str] = &[
        "ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT", "DENY_VERTEX_SHADER_ROOT_ACCESS",
        "DENY_HULL_SHADER_ROOT_ACCESS", "DENY_DOMAIN_SHADER_ROOT_ACCESS",
        "DENY_GEOMETRY_SHADER_ROOT_ACCESS", "DENY_PIXEL_SHADER_ROOT_ACCESS", "ALLOW_STREAM_OUTPUT",
        "LOCAL_ROOT_SIGNATURE", "DENY_AMPLIFICATION_SHADER_ROOT_ACCESS",
        "DENY_MESH_SHADER_ROOT_ACCESS", "CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED",
        "SAMPLER_HEAP_DIRECTLY_INDEXED",
    ];
    pub const DESCRIPTOR_FLAGS: &[&str] = &[
        "DESCRIPTORS_VOLATILE", "DATA_VOLATILE", "DATA_STATIC_WHILE_SET_AT_EXECUTE", "DATA_STATIC",
        "", "", "", "", "", "", "", "", "", "", "", "",
        "DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS",
    ];
    pub const SAMPLER_FLAGS: &[&str] = &["UINT_BORDER_COLOR", "NON_NORMALIZED_COORDINATES"];
    pub const VISIBILITIES: &[&str] =
        &["ALL", "VERTEX", "HULL", "DOMAIN", "GEOMETRY", "PIXEL", "AMPLIFICATION", "MESH"];
    pub const ADDRESS_MODES: &[&str] = &["", "WRAP", "MIRROR", "CLAMP", "BORDER", "MIRROR_ONCE"];
    pub const COMPARISONS: &[&str] = &[
        "NONE", "NEVER", "LESS", "EQUAL", "LESS_EQUAL", "GREATER", "NOT_EQUAL", "GREATER_EQUAL",
        "ALWAYS",
    ];
    pub const BORDERS: &[&str] = &[
        "TRANSPARENT_BLACK", "OPAQUE_BLACK", "OPAQUE_WHITE", "OPAQUE_BLACK_UINT",
        "OPAQUE_WHITE_UINT",
    ];
    pub const REDUCTIONS: &[&str] = &["", "COMPARISON_", "MINIMUM_", "MAXIMUM_"];
}

// What a static sampler has unless it says otherwise.
const ANISOTROPIC: u32 = 0x55;
const WRAP: u32 = 1;
const ANISOTROPY: u32 = 16;
const LESS_EQUAL: u32 = 4;
const OPAQUE_WHITE: u32 = 2;

impl RootSignature {
    /// The top-level clauses, to be joined with commas. Defaults are left out. A code that the
    /// language has no word for is printed as a number, which the compiler rejects.
    pub fn to_hlsl(&self) -> Vec<String> {
        let flags = (self.flags != 0)
            .then(|| format!("RootFlags({})", flags(self.flags, words::ROOT_FLAGS)));
        let parameters = self.parameters.iter().map(Parameter::to_hlsl);
        flags.into_iter().chain(parameters).chain(self.samplers.iter().map(sampler)).collect()
    }

    /// What `dxc` needs beside the text, to write this version.
    pub fn dxc_arguments(&self) -> &'static [&'static str] {
        if self.version.minor == 0 { &["-force-rootsig-ver", "rootsig_1_0"] } else { &[] }
    }
}

impl Parameter {
    fn to_hlsl(&self) -> String {
        let clause = match &self.kind {
            ParameterKind::Table(ranges) => {
                Clause { name: "DescriptorTable", arguments: ranges.iter().map(range).collect() }
            }
            ParameterKind::Constants { register, count } => {
                let mut clause = Clause::at("RootConstants", *register);
                clause.arguments.insert(0, format!("num32BitConstants = {count}"));
                clause.space(*register)
            }
            ParameterKind::Descriptor { register, flags } => {
                Clause::at(class(*register), *register).space(*register).descriptor_flags(*flags)
            }
        };
        clause.visibility(self.visibility).text()
    }
}

fn range(range: &Range) -> String {
    let registers @ Registers { first, last, .. } = range.registers;
    let count = match last {
        u32::MAX => "unbounded".to_owned(),
        _ => (last.saturating_sub(first) + 1).to_string(),
    };
    Clause::at(class(registers), registers)
        .with(count != "1", "numDescriptors", count)
        .space(registers)
        .with(range.offset.is_some(), "offset", range.offset.unwrap_or(0))
        .descriptor_flags(range.flags)
        .text()
}

fn sampler(it: &StaticSampler) -> String {
    let mut clause = Clause::at("StaticSampler", it.register).with(
        it.filter != ANISOTROPIC,
        "filter",
        filter(it.filter),
    );
    for (name, mode) in ["addressU", "addressV", "addressW"].into_iter().zip(it.address) {
        clause =
            clause.with(mode != WRAP, name, word("TEXTURE_ADDRESS_", mode, words::ADDRESS_MODES));
    }
    let [least, most] = it.lod_range;
    let comparison = word("COMPARISON_", it.comparison, words::COMPARISONS);
    let border = word("STATIC_BORDER_COLOR_", it.border, words::BORDERS);
    clause
        .with(it.lod_bias.to_bits() != 0, "mipLODBias", float(it.lod_bias))
        .with(it.anisotropy != ANISOTROPY, "maxAnisotropy", it.anisotropy)
        .with(it.comparison != LESS_EQUAL, "comparisonFunc", comparison)
        .with(it.border != OPAQUE_WHITE, "borderColor", border)
        .with(least.to_bits() != 0, "minLOD", float(least))
        .with(most != f32::MAX, "maxLOD", float(most))
        .space(it.register)
        .visibility(it.visibility)
        .with(it.flags != 0, "flags", flags(it.flags, words::SAMPLER_FLAGS))
        .text()
}

struct Clause {
    name: &'static str,
    arguments: Vec<String>,
}

impl Clause {
    fn at(name: &'static str, Registers { letter, first, .. }: Registers) -> Self {
        Self { name, arguments: vec![format!("{letter}{first}")] }
    }

    fn with(mut self, is_needed: bool, name: &str, value: impl std::fmt::Display) -> Self {
        self.arguments.extend(is_needed.then(|| format!("{name} = {value}")));
        self
    }

    fn space(self, registers: Registers) -> Self {
        self.with(registers.space != 0, "space", registers.space)
    }

    fn visibility(self, code: u32) -> Self {
        self.with(code != 0, "visibility", word("SHADER_VISIBILITY_", code, words::VISIBILITIES))
    }

    fn descriptor_flags(self, bits: u32) -> Self {
        self.with(bits != 0, "flags", flags(bits, words::DESCRIPTOR_FLAGS))
    }

    fn text(self) -> String {
        format!("{}({})", self.name, self.arguments.join(", "))
    }
}

fn class(registers: Registers) -> &'static str {
    match registers.letter {
        'b' => "CBV",
        't' => "SRV",
        'u' => "UAV",
        _ => "Sampler",
    }
}

fn known<'a>(code: u32, words: &[&'a str]) -> Option<&'a str> {
    words.get(code as usize).copied().filter(|it| !it.is_empty())
}

fn word(prefix: &str, code: u32, words: &[&str]) -> String {
    known(code, words).map_or_else(|| code.to_string(), |word| format!("{prefix}{word}"))
}

fn flags(bits: u32, words: &[&str]) -> String {
    let name = |bit| known(bit, words).map_or_else(|| (1u32 << bit).to_string(), str::to_owned);
    (0..32).filter(|bit| bits >> bit & 1 != 0).map(name).collect::<Vec<_>>().join(" | ")
}

fn filter(code: u32) -> String {
    let stages = match code & 0x7f {
        0x00 => "MIN_MAG_MIP_POINT",
        0x01 => "MIN_MAG_POINT_MIP_LINEAR",
        0x04 => "MIN_POINT_MAG_LINEAR_MIP_POINT",
        0x05 => "MIN_POINT_MAG_MIP_LINEAR",
        0x10 => "MIN_LINEAR_MAG_MIP_POINT",
        0x11 => "MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        0x14 => "MIN_MAG_LINEAR_MIP_POINT",
        0x15 => "MIN_MAG_MIP_LINEAR",
        0x54 => "MIN_MAG_ANISOTROPIC_MIP_POINT",
        ANISOTROPIC => "ANISOTROPIC",
        _ => return code.to_string(),
    };
    let reduction = words::REDUCTIONS.get(code as usize >> 7);
    reduction.map_or_else(|| code.to_string(), |it| format!("FILTER_{it}{stages}"))
}

/// The compiler reads a double, and the shortest digits of the largest float are too large a one.
fn float(value: f32) -> String {
    match value.abs() == f32::MAX {
        true => format!("{}3.402823466e+38", if value < 0.0 { "-" } else { "" }),
        false => format!("{value:?}"),
    }
}
