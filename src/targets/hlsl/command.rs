//! What the text must be compiled with.

use naga::back::hlsl::{self, ShaderModel};
use naga::valid::Capabilities;
use naga::{AddressSpace, ArraySize, Handle, Module, ShaderStage, Type, TypeInner};

use crate::dxil::SystemValue;
use crate::interface::{Binding, Lookup};
use crate::targets::{Input, Refusal, entry_point, fxc, support};

const NARROW_TYPES: Capabilities = Capabilities::SHADER_FLOAT16.union(Capabilities::SHADER_INT16);
const MOST_GROUPSHARED_BYTES: u64 = 32 << 10;
const MOST_GROUPSHARED_BYTES_OF_MESH: u64 = 28 << 10;

pub struct Command {
    pub model: ShaderModel,
    stage: ShaderStage,
    has_16_bit_types: bool,
}

impl Command {
    pub fn new(module: &Module, input: Input<'_>) -> Result<Self, Refusal> {
        use Capabilities as C;
        let stage = entry_point(module)?.stage;
        check_groupshared(module, stage)?;
        let signatures = &input.entry.signatures;
        let lists = [&signatures.input, &signatures.output, &signatures.patch_constant];
        // A harness has its signatures in buffers.
        let elements = lists.into_iter().flatten().filter(|_| stage != ShaderStage::Compute);
        let declares = |wanted| elements.clone().any(|it| it.system_value == Some(wanted));
        let has_16_bit_types = support::needs(module, NARROW_TYPES)
            || input.has_16_bit_types && elements.clone().any(|it| it.component.bits() == 16);

        let wide_atomics = C::SHADER_INT64_ATOMIC_ALL_OPS
            | C::SHADER_INT64_ATOMIC_MIN_MAX
            | C::TEXTURE_INT64_ATOMIC;
        let wave_size = input.entry.wave_size;
        let first_with = [
            (C::empty(), wave_size.is_some_and(|it| it.min != it.max), ShaderModel::V6_8),
            (wide_atomics, wave_size.is_some(), ShaderModel::V6_6),
            (C::RAY_QUERY | C::MESH_SHADER, false, ShaderModel::V6_5),
            (C::empty(), declares(SystemValue::ShadingRate), ShaderModel::V6_4),
            (C::empty(), has_16_bit_types, ShaderModel::V6_2),
            (
                C::MULTIVIEW | C::SHADER_BARYCENTRICS | C::PER_VERTEX,
                declares(SystemValue::Barycentrics),
                ShaderModel::V6_1,
            ),
            (C::SUBGROUP | C::SHADER_INT64, false, ShaderModel::V6_0),
        ];
        let needed = first_with.into_iter().find(|&(capabilities, is_needed, _)| {
            is_needed || !capabilities.is_empty() && support::needs(module, capabilities)
        });
        let model = match needed {
            Some((.., model)) => model,
            None if input.interface.bindings.iter().any(is_beyond_fxc) => ShaderModel::V6_0,
            None if fxc::is_sure_to_compile(module, signatures) => ShaderModel::V5_1,
            None => ShaderModel::V6_0,
        };
        Ok(Self { model, stage, has_16_bit_types })
    }

    pub fn version(&self) -> String {
        format!("Shader Model {}", self.model.to_str().replace('_', "."))
    }

    pub fn comments(&self, entry: &str) -> String {
        let stage = hlsl::shader_stage_to_hlsl_str(self.stage);
        let for_dxc =
            if self.model < ShaderModel::V6_0 { ShaderModel::V6_0 } else { self.model }.to_str();
        let narrow = if self.has_16_bit_types { " -enable-16bit-types" } else { "" };
        let mut text = format!("// dxc -T {stage}_{for_dxc} -E {entry} -HV 2018{narrow}\n");
        if self.model == ShaderModel::V5_1 {
            text += &format!("// fxc /T {stage}_5_1 /E {entry}\n");
        }
        text
    }
}

/// FXC takes an unbounded array only with a switch of its own, and can crash over a pool.
fn is_beyond_fxc(binding: &Binding) -> bool {
    matches!(binding.lookup, Lookup::Unsized { .. } | Lookup::Pool(_))
}

/// The translation keeps more there than the original: a mesh's outputs, and 16-bit values as words.
fn check_groupshared(module: &Module, stage: ShaderStage) -> Result<(), Refusal> {
    let is_mesh = stage == ShaderStage::Mesh;
    let shared = module.global_variables.iter().filter(|(_, global)| {
        global.space == AddressSpace::WorkGroup
            || global.space == AddressSpace::TaskPayload && !is_mesh
    });
    let bytes: u64 = shared.map(|(_, global)| packed_bytes(module, global.ty)).sum();
    let most = if is_mesh { MOST_GROUPSHARED_BYTES_OF_MESH } else { MOST_GROUPSHARED_BYTES };
    if bytes > most {
        let reason = format!(
            "the translation has {bytes} bytes of groupshared memory, and HLSL allows {most}"
        );
        return Err(Refusal::new(reason));
    }
    Ok(())
}

fn packed_bytes(module: &Module, ty: Handle<Type>) -> u64 {
    match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().map(|it| packed_bytes(module, it.ty)).sum()
        }
        &TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            u64::from(count.get()) * packed_bytes(module, base)
        }
        // A `bool` takes a word.
        TypeInner::Scalar(naga::Scalar::BOOL) => 4,
        other => other.size(module.to_ctx()).into(),
    }
}
