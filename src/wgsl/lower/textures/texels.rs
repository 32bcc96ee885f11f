//! Loads, stores, atomics and size queries on textures, with Direct3D's out-of-bounds rules.

use super::operands::{Lanes, Operands, with_default_channels};
use super::texture::Texture;
use super::usage::texture_atomic_names;
use super::{Outcome, malformed};
use crate::dxil::DxOp;
use crate::interface::TextureShape;
use crate::ir::*;
use crate::wgsl::library::Library;

/// The width of the offsets of a load or a sample.
pub const OFFSET_BITS: u64 = 4;

/// Where a texel is. The layer and the level are absent where they do not apply.
#[derive(Clone, Copy)]
pub struct Address {
    pub texel: Value,
    pub layer: Value,
    /// The mip level, or the sample.
    pub level: Value,
}

impl Address {
    pub fn of(
        b: &mut Builder<'_>,
        shape: TextureShape,
        has_mips: bool,
        call: Operands<'_>,
    ) -> Outcome<Self> {
        let count = shape.coordinate_count();
        let first = if call.has("coord0") { "coord0" } else { "offset0" };
        let given = call.run(b, first, count + usize::from(shape.is_arrayed()), Type::U32)?;
        let (mut lanes, layer) = (Args::from_slice(&given[..count]), given.at(count));
        if call.op == DxOp::TextureLoad {
            for (lane, offset) in lanes.iter_mut().zip(call.offsets(b, count, OFFSET_BITS)?) {
                *lane = b.math(Math::IAdd, &[*lane, offset]);
            }
        }
        let level = match call.op {
            _ if !has_mips && !shape.is_multisampled => Value::ABSENT,
            DxOp::TextureLoad => call.integer(b, "mip_level_or_sample_count")?,
            _ => call.integer(b, "sample_idx")?,
        };
        let zero = b.u32(0);
        Ok(Self { texel: shape.vector(b, &lanes, zero), layer, level })
    }

    fn values(self) -> Lanes {
        [self.texel, self.layer, self.level].into_iter().filter(|&it| it != Value::ABSENT).collect()
    }
}

pub fn access(b: &mut Builder<'_>, texture: Texture, call: Operands<'_>) -> Outcome {
    let form = texture.form;
    match call.op {
        DxOp::GetDimensions => return dimensions(b, texture, call),
        DxOp::Texture2DMSGetSamplePosition => {
            let count = texture.count(b, BuiltIn::TextureNumSamples);
            return sample_position(b, count, call);
        }
        _ => {}
    }
    let address = Address::of(b, form.shape, form.has_mips(), call)?;
    match call.op {
        DxOp::TextureLoad => {
            let texel = load(b, texture, address);
            call.result(b, texel)
        }
        DxOp::TextureStore => {
            let mut channels = call.stored(b, form.scalar)?;
            let zero = b.constant(form.scalar, 0);
            channels[texture.channels..].fill(zero);
            let value = b.compose(&channels);
            let args = [texture.place(b), address.texel, address.layer, value];
            b.built_in(BuiltIn::TextureStore, Type::Void, &args);
            Ok(Value::ABSENT)
        }
        _ => atomic(b, texture, address, call),
    }
}

/// A helper's spelling of an address: its parameters, the built-in's arguments and the bounds test.
struct Spelled {
    params: Vec<(&'static str, Type)>,
    args: String,
    is_inside: String,
}

fn spell(texture: Texture, address: Address, t: &str) -> Spelled {
    let shape = texture.form.shape;
    let mut params = vec![("texel", Type::of(Scalar::U32, shape.size_count()))];
    let mut args = format!("{t}, texel");
    let is_mip = texture.form.has_mips() && address.level != Value::ABSENT;
    let mut is_inside =
        format!("all(texel < textureDimensions({t}{}))", if is_mip { ", level" } else { "" });
    let (level, limit) = if is_mip {
        ("level", BuiltIn::TextureNumLevels)
    } else {
        ("index", BuiltIn::TextureNumSamples)
    };
    for (value, name, limit) in
        [(address.layer, "layer", BuiltIn::TextureNumLayers), (address.level, level, limit)]
    {
        if value != Value::ABSENT {
            params.push((name, Type::U32));
            args += &format!(", {name}");
            is_inside += &format!(" && {name} < {}({t})", limit.name());
        }
    }
    if texture.form.has_mips() && !is_mip {
        args += ", 0";
    }
    Spelled { params, args, is_inside }
}

/// Four channels, which are 0 out of bounds.
pub fn load(b: &mut Builder<'_>, texture: Texture, mut address: Address) -> Value {
    let form = texture.form;
    if form.has_mips() && b.const_bits(address.level) == Some(0) {
        address.level = Value::ABSENT;
    }
    let verb = if form.has_mips() && address.level != Value::ABSENT { "load_mip" } else { "load" };
    let effect =
        if matches!(form.class, TextureClass::Storage(..)) { Effect::Read } else { Effect::Pure };
    let ty = form.texel_type();
    let texel = texture.call_helper(b, verb, effect, ty, &address.values(), |_, t| {
        let Spelled { params, args, is_inside } = spell(texture, address, t);
        let body = match address.values().len() {
            1 => format!("return select({ty}(), textureLoad({args}), {is_inside});"),
            _ => format!(
                "let inside = {is_inside};\n    return select({ty}(), textureLoad({args}), inside);"
            ),
        };
        (params, body)
    });
    if texture.channels == 4 {
        return texel;
    }
    let channels: Lanes = (0..texture.channels).map(|lane| b.lane(texel, lane)).collect();
    with_default_channels(b, &channels)
}

/// Only for an atomic whose result nothing uses.
fn atomic(b: &mut Builder<'_>, texture: Texture, address: Address, call: Operands<'_>) -> Outcome {
    let (atomic, value, _) = call.atomic(b)?;
    let scalar = texture.form.scalar;
    let (built_in, verb) = texture_atomic_names(atomic, scalar.is_signed())
        .ok_or_else(|| malformed("the atomic's sign is not that of the texture's format"))?;
    let mut values = address.values();
    values.push(value);
    texture.call_helper(b, verb, Effect::Write, Type::Void, &values, |w, t| {
        let Spelled { mut params, args, is_inside } = spell(texture, address, t);
        params.push(("value", Type::Scalar(scalar)));
        (params, format!("if {is_inside} {{ {}({args}, value); }}", w.built_in(built_in)))
    });
    Ok(b.u32(0))
}

fn dimensions(b: &mut Builder<'_>, texture: Texture, call: Operands<'_>) -> Outcome {
    let (shape, has_mips) = (texture.form.shape, texture.form.has_mips());
    let level = call.integer(b, "mip_level")?;
    let level = if has_mips && b.const_bits(level) != Some(0) { level } else { Value::ABSENT };
    let last = match shape.is_multisampled {
        true => texture.count(b, BuiltIn::TextureNumSamples),
        false if has_mips => texture.count(b, BuiltIn::TextureNumLevels),
        false => b.u32(1),
    };
    let mut size = texture.size(b, level);
    let mut layers =
        if shape.is_arrayed() { texture.count(b, BuiltIn::TextureNumLayers) } else { b.u32(0) };
    if level != Value::ABSENT {
        let exists = b.math(Math::ULt, &[level, last]);
        [size, layers] = [size, layers].map(|value| {
            let zero = b.zero(b.ty(value));
            b.select(exists, value, zero)
        });
    }
    let depth = if shape.size_count() == 3 { b.lane(size, 2) } else { layers };
    let size = [b.lane(size, 0), b.lane(size, 1), depth, last];
    size_result(b, shape, size, call)
}

/// `GetDimensions` from the width, the height, the depth or layers, and the levels or samples.
pub fn size_result(
    b: &mut Builder<'_>,
    shape: TextureShape,
    mut size: [Value; 4],
    call: Operands<'_>,
) -> Outcome {
    if shape.is_promoted {
        size[1] = size[2];
    }
    let size = b.compose(&size);
    call.result(b, size)
}

/// WebGPU's sample positions are Direct3D's standard patterns.
pub fn sample_position(b: &mut Builder<'_>, count: Value, call: Operands<'_>) -> Outcome {
    let index = call.integer(b, "index")?;
    let position = b.call_library(Library::SamplePosition, &[count, index]);
    call.result(b, position)
}
