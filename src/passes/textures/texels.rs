//! Loads, stores, atomics and size queries on textures, with Direct3D's out-of-bounds rules.

use super::operands::{Lanes, Operands, with_default_channels};
use super::texture::{Class, Texture};
use super::usage::texture_atomic_names;
use super::{Outcome, malformed};
use crate::dxil::DxOp;
use crate::interface::TextureShape;
use crate::ir::{Args, Builder, Effect, Math, Type, Value, Want};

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
            let count = texture.count(b, "textureNumSamples");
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
            let value = (b.compose(&channels), Want::of(form.texel_type()));
            let [place, texel, layer] =
                [texture.place(b), address.texel, address.layer].map(|it| (it, Want::Any));
            b.built_in("textureStore", Effect::Write, Type::Void, &[place, texel, layer, value]);
            Ok(Value::ABSENT)
        }
        _ => atomic(b, texture, address, call),
    }
}

/// A helper's spelling of an address: its parameters, the built-in's arguments and the bounds test.
struct Spelled {
    params: String,
    args: String,
    is_inside: String,
}

fn spell(texture: Texture, address: Address, t: &str) -> Spelled {
    let shape = texture.form.shape;
    let mut params = format!("texel: vec{}u", shape.size_count());
    let mut args = format!("{t}, texel");
    let is_mip = texture.form.has_mips() && address.level != Value::ABSENT;
    let mut is_inside =
        format!("all(texel < textureDimensions({t}{}))", if is_mip { ", level" } else { "" });
    let (level, limit) =
        if is_mip { ("level", "textureNumLevels") } else { ("index", "textureNumSamples") };
    for (value, name, limit) in
        [(address.layer, "layer", "textureNumLayers"), (address.level, level, limit)]
    {
        if value != Value::ABSENT {
            params += &format!(", {name}: u32");
            args += &format!(", {name}");
            is_inside += &format!(" && {name} < {limit}({t})");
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
    let effect = if matches!(form.class, Class::Storage(..)) { Effect::Read } else { Effect::Pure };
    let texel = texture.call_helper(b, verb, effect, &address.values(), |t| {
        let (Spelled { params, args, is_inside }, ty) = (spell(texture, address, t), form.texel_type());
        match address.values().len() {
            1 => format!("{params}) -> {ty} {{\n    return select({ty}(), textureLoad({args}), {is_inside});\n}}"),
            _ => format!("{params}) -> {ty} {{\n    let inside = {is_inside};\n    return select({ty}(), textureLoad({args}), inside);\n}}"),
        }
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
    texture.call_helper(b, verb, Effect::Write, &values, |t| {
        let Spelled { params, args, is_inside } = spell(texture, address, t);
        format!(
            "{params}, value: {}) {{\n    if {is_inside} {{ {built_in}({args}, value); }}\n}}",
            scalar.name()
        )
    });
    Ok(b.u32(0))
}

fn dimensions(b: &mut Builder<'_>, texture: Texture, call: Operands<'_>) -> Outcome {
    let (shape, has_mips) = (texture.form.shape, texture.form.has_mips());
    let level = call.integer(b, "mip_level")?;
    let level = if has_mips && b.const_bits(level) != Some(0) { level } else { Value::ABSENT };
    let last = match shape.is_multisampled {
        true => texture.count(b, "textureNumSamples"),
        false if has_mips => texture.count(b, "textureNumLevels"),
        false => b.u32(1),
    };
    let mut size = texture.size(b, level);
    let mut layers =
        if shape.is_arrayed() { texture.count(b, "textureNumLayers") } else { b.u32(0) };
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
    let position = b.call_library("sample_position", &[count, index]);
    call.result(b, position)
}
