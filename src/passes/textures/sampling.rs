//! Filtering, comparison, gathering and mip level queries.

use super::operands::{Lanes, Operands};
use super::texels::{self, Address, OFFSET_BITS};
use super::texture::{Class, Texture};
use super::{Outcome, Refusal, Textures, malformed};
use crate::dxil::{DxOp, Stage};
use crate::finding::Code;
use crate::ir::{Builder, Effect, Math, Op, Scalar, Type, Value, Want};

const GATHER_OFFSET_BITS: u64 = 6;

/// What chooses the mip level.
#[derive(Clone, Copy)]
enum Mip {
    /// The bias may be absent.
    Automatic {
        bias: Value,
    },
    Gradients([Value; 2]),
    Level(Value),
}

/// The operands that all sampling built-ins share. The layer and the offset may be absent.
#[derive(Clone, Copy)]
struct Lookup {
    texture: Texture,
    sampler: Value,
    coordinates: Value,
    layer: Value,
    offset: Value,
}

impl Textures<'_, '_> {
    pub(super) fn sample(
        &mut self,
        b: &mut Builder<'_>,
        texture: Texture,
        call: Operands<'_>,
    ) -> Outcome {
        let shape = texture.form.shape;
        let count = shape.coordinate_count();
        let has_layer = shape.is_arrayed() && call.op != DxOp::CalculateLOD;
        let given = call.run(b, "coord0", count + usize::from(has_layer), Type::F32)?;
        let layer = given.get(count).map_or(Value::ABSENT, |&layer| nearest(b, layer));
        let lanes = &given[..count];
        let middle = b.f32(0.5);
        let coordinates = shape.vector(b, lanes, middle);
        let mut lookup =
            Lookup { texture, sampler: Value::ABSENT, coordinates, layer, offset: Value::ABSENT };
        if call.op == DxOp::CalculateLOD {
            return self.calculate_level(b, lookup, call);
        }
        let is_gather = matches!(
            call.op,
            DxOp::TextureGather | DxOp::TextureGatherCmp | DxOp::TextureGatherRaw
        );
        if !shape.is_cube() {
            let lanes =
                call.offsets(b, count, if is_gather { GATHER_OFFSET_BITS } else { OFFSET_BITS })?;
            if lanes.iter().any(|&lane| b.const_bits(lane) != Some(0)) {
                let zero = b.u32(0);
                lookup.offset = shape.vector(b, &lanes, zero);
            }
        }
        if !is_gather && texture.form.scalar != Scalar::F32 {
            let texel = self.nearest_texel(b, lookup, call)?;
            return call.result(b, texel);
        }
        lookup.sampler = self.sampler(b, call.handle(b, 1)?, texture)?;
        let texel = match texture.form.class {
            _ if is_gather => return gather(b, lookup, call),
            Class::Depth => self.compare(b, lookup, call)?,
            _ => self.filter(b, lookup, call)?,
        };
        call.result(b, texel)
    }

    fn filter(&mut self, b: &mut Builder<'_>, mut lookup: Lookup, call: Operands<'_>) -> Outcome {
        let mut mip = mip(b, lookup, call)?;
        let unmoved = lookup;
        let clamp = level_clamp(b, call)?;
        if !lookup.has_native_offset(b) {
            let level = unmoved.level(b, mip);
            let level = clamp.map_or(level, |clamp| b.math(Math::MaxOfNumbers, &[level, clamp]));
            let level = lookup.existing_level(b, level);
            // The offset may differ within a quad, so it must stay out of the derivatives.
            mip = unmoved.explicit(b, mip);
            lookup = lookup.moved(b, level);
            self.report_moved_offset(b);
        } else if self.cx.entry.stage != Stage::Pixel {
            mip = lookup.explicit(b, mip);
        }
        let texel = self.filter_at(b, lookup, mip);
        let Some(clamp) = clamp else { return Ok(texel) };
        self.cx.report(
            b,
            Code::EstimatedMipLevel,
            "the clamp is compared with a mip level worked out from gradients",
        );
        let level = unmoved.level(b, mip);
        let is_clamped = b.math(Math::FLt, &[level, clamp]);
        let clamped = self.filter_at(b, lookup, Mip::Level(clamp));
        Ok(b.select(is_clamped, clamped, texel))
    }

    fn filter_at(&mut self, b: &mut Builder<'_>, lookup: Lookup, mip: Mip) -> Value {
        let ty = lookup.texture.form.texel_type();
        match mip {
            Mip::Automatic { bias } => {
                let name =
                    if bias == Value::ABSENT { "textureSample" } else { "textureSampleBias" };
                lookup.call(b, name, Effect::Convergent, ty, Value::ABSENT, &[bias])
            }
            Mip::Gradients(both) => {
                lookup.call(b, "textureSampleGrad", Effect::Pure, ty, Value::ABSENT, &both)
            }
            Mip::Level(level) => {
                lookup.call(b, "textureSampleLevel", Effect::Pure, ty, Value::ABSENT, &[level])
            }
        }
    }

    /// WGSL compares at the automatic level in a fragment shader, and otherwise at level 0.
    fn compare(&mut self, b: &mut Builder<'_>, mut lookup: Lookup, call: Operands<'_>) -> Outcome {
        let reference = call.float(b, "compare_value")?;
        let mip = mip(b, lookup, call)?;
        let is_automatic =
            matches!(mip, Mip::Automatic { .. }) && self.cx.entry.stage == Stage::Pixel;
        let is_exact = level_clamp(b, call)?.is_none()
            && match mip {
                Mip::Automatic { bias } => is_automatic && bias == Value::ABSENT,
                Mip::Level(level) => is_at_most_zero(b, level),
                Mip::Gradients(_) => false,
            };
        if !is_exact {
            let level = if is_automatic {
                "the automatic mip level, with no bias or clamp"
            } else {
                "mip level 0"
            };
            self.cx.report(b, Code::ComparisonMipLevel, format!("{} compares at {level}", call.op));
        }
        if !lookup.has_native_offset(b) {
            lookup = lookup.moved(b, Value::ABSENT);
            if is_automatic {
                self.report_moved_offset(b);
            }
        }
        let (name, effect) = match is_automatic {
            true => ("textureSampleCompare", Effect::Convergent),
            false => ("textureSampleCompareLevel", Effect::Pure),
        };
        let outcome = lookup.call(b, name, effect, Type::F32, Value::ABSENT, &[reference]);
        Ok(b.compose(&[outcome; 4]))
    }

    /// Integer textures are only ever point-sampled, and WGSL can only load from them.
    fn nearest_texel(
        &mut self,
        b: &mut Builder<'_>,
        lookup: Lookup,
        call: Operands<'_>,
    ) -> Outcome {
        let Lookup { texture, mut layer, .. } = lookup;
        if texture.form.shape.is_cube() {
            let reason = "WGSL can neither sample nor load an integer cube texture";
            return Err(Refusal(Code::UnsupportedSampling, reason.to_owned()));
        }
        self.cx.report(
            b,
            Code::IntegerSampling,
            "the nearest texel is loaded, with coordinates clamped to the edge",
        );
        let mip = mip(b, lookup, call)?;
        let level = lookup.level(b, mip);
        let level = level_clamp(b, call)?
            .map_or(level, |clamp| b.math(Math::MaxOfNumbers, &[level, clamp]));
        let level = lookup.existing_level(b, level);
        let coordinates = lookup.moved(b, level).coordinates;
        let size = texture.size(b, level);
        let scale = b.convert(Math::UToF, Scalar::F32, size);
        let position = b.math(Math::FMul, &[coordinates, scale]);
        let texel = b.convert(Math::FToUInRange, Scalar::U32, position);
        let texel = below(b, texel, size);
        if layer != Value::ABSENT {
            let layers = texture.count(b, "textureNumLayers");
            layer = below(b, layer, layers);
        }
        Ok(texels::load(b, texture, Address { texel, layer, level }))
    }

    fn calculate_level(
        &mut self,
        b: &mut Builder<'_>,
        lookup: Lookup,
        call: Operands<'_>,
    ) -> Outcome {
        self.cx.report(b, Code::EstimatedMipLevel, "the mip level is worked out from derivatives");
        let mut level = lookup.level(b, Mip::Automatic { bias: Value::ABSENT });
        if call.immediate(b, "clamped")? != 0 {
            let levels = lookup.texture.count(b, "textureNumLevels");
            let last = b.math_with(Math::ISub, levels, 1);
            let (first, last) = (b.f32(0.0), b.convert(Math::UToF, Scalar::F32, last));
            level = b.math(Math::MaxOfNumbers, &[level, first]);
            level = b.math(Math::MinOfNumbers, &[level, last]);
        }
        call.result(b, level)
    }

    fn report_moved_offset(&mut self, b: &Builder<'_>) {
        let message =
            "the offset is not constant, so it moves the coordinates by texels of one mip level";
        self.cx.report(b, Code::DynamicOffset, message);
    }
}

fn gather(b: &mut Builder<'_>, mut lookup: Lookup, call: Operands<'_>) -> Outcome {
    if !lookup.has_native_offset(b) {
        lookup = lookup.moved(b, Value::ABSENT);
    }
    let ty = lookup.texture.form.texel_type();
    let channel = if call.has("channel") { call.immediate(b, "channel")? } else { 0 };
    let gather_channel = |b: &mut Builder<'_>, channel| {
        let channel = b.u32(channel);
        lookup.call(b, "textureGather", Effect::Pure, ty, channel, &[])
    };
    let texels = match (call.op, channel) {
        (_, 4..) => return Err(malformed(format!("a texel has no channel {channel}"))),
        (DxOp::TextureGatherCmp, 0) => {
            let reference = call.float(b, "compare_value")?;
            lookup.call(b, "textureGatherCompare", Effect::Pure, ty, Value::ABSENT, &[reference])
        }
        (DxOp::TextureGatherCmp, _) => {
            let reason = "WGSL compares depth textures only, which have no channel but red";
            return Err(Refusal(Code::UnsupportedSampling, reason.to_owned()));
        }
        (DxOp::TextureGatherRaw, _) if call.inst.ty == Type::Vector(Scalar::U64, 4) => {
            let halves = [gather_channel(b, 0), gather_channel(b, 1)];
            let texels = [0, 1, 2, 3].map(|lane| {
                let words = halves.map(|half| b.lane(half, lane));
                b.join_words(Scalar::U64, words)
            });
            return Ok(b.compose(&texels));
        }
        _ => gather_channel(b, channel as u32),
    };
    call.result(b, texels)
}

impl Lookup {
    /// `first` goes before the texture, and `rest` between the layer and the offset.
    fn call(
        self,
        b: &mut Builder<'_>,
        name: &'static str,
        effect: Effect,
        ty: Type,
        first: Value,
        rest: &[Value],
    ) -> Value {
        let shared = [first, self.texture.place(b), self.sampler, self.coordinates, self.layer];
        let args = shared.iter().chain(rest).map(|&arg| (arg, Want::Any));
        let args: Vec<_> = args.chain([(self.offset, Want::Signed)]).collect();
        b.built_in(name, effect, ty, &args)
    }

    /// WGSL takes only constant offsets from -8 to 7.
    fn has_native_offset(self, b: &mut Builder<'_>) -> bool {
        self.offset == Value::ABSENT
            || (0..b.ty(self.offset).lanes()).all(|lane| {
                let lane = b.lane(self.offset, lane);
                b.const_bits(lane)
                    .is_some_and(|bits| (-8..8).contains(&Scalar::I32.sign_extend(bits)))
            })
    }

    /// With the offset added to the coordinates, in texels of `level`, which may be absent.
    fn moved(self, b: &mut Builder<'_>, level: Value) -> Self {
        if self.offset == Value::ABSENT {
            return self;
        }
        let size = self.texture.size(b, level);
        let size = b.convert(Math::UToF, Scalar::F32, size);
        let offset = b.convert(Math::SToF, Scalar::F32, self.offset);
        let step = b.math(Math::FDiv, &[offset, size]);
        Self {
            coordinates: b.math(Math::FAdd, &[self.coordinates, step]),
            offset: Value::ABSENT,
            ..self
        }
    }

    fn derivatives(self, b: &mut Builder<'_>) -> [Value; 2] {
        let shape = self.texture.form.shape;
        [DxOp::DerivCoarseX, DxOp::DerivCoarseY].map(|op| {
            let derivative = |lane| {
                let coordinate = b.lane(self.coordinates, lane);
                match b.const_bits(coordinate) {
                    Some(_) => b.f32(0.0),
                    None => b.emit(Op::Dx(op), Type::F32, &[coordinate]),
                }
            };
            let lanes: Lanes = (0..shape.coordinate_count()).map(derivative).collect();
            let zero = b.f32(0.0);
            shape.vector(b, &lanes, zero)
        })
    }

    /// The same choice of level, made without the sampler's own derivatives.
    fn explicit(self, b: &mut Builder<'_>, mip: Mip) -> Mip {
        let Mip::Automatic { bias } = mip else { return mip };
        let gradients = self.derivatives(b);
        if bias == Value::ABSENT {
            return Mip::Gradients(gradients);
        }
        let scale = b.math(Math::Exp2, &[bias]);
        Mip::Gradients(gradients.map(|gradient| {
            let scale = b.compose(&[scale; 4][..b.ty(gradient).lanes()]);
            b.math(Math::FMul, &[gradient, scale])
        }))
    }

    /// The unclamped mip level of isotropic filtering.
    fn level(self, b: &mut Builder<'_>, mip: Mip) -> Value {
        let ([x, y], bias) = match mip {
            Mip::Level(level) => return level,
            Mip::Gradients(gradients) => (gradients, Value::ABSENT),
            Mip::Automatic { bias } => (self.derivatives(b), bias),
        };
        let (shape, size) = (self.texture.form.shape, self.texture.size(b, Value::ABSENT));
        let level = match shape.size_count() {
            _ if shape.is_cube() => {
                b.call_library("mip_level_cube", &[size, self.coordinates, x, y])
            }
            2 => b.call_library("mip_level_2d", &[size, x, y]),
            _ => b.call_library("mip_level_3d", &[size, x, y]),
        };
        if bias == Value::ABSENT { level } else { b.math(Math::FAdd, &[level, bias]) }
    }

    fn existing_level(self, b: &mut Builder<'_>, level: Value) -> Value {
        if is_at_most_zero(b, level) {
            return b.u32(0);
        }
        let (level, levels) = (nearest(b, level), self.texture.count(b, "textureNumLevels"));
        below(b, level, levels)
    }
}

fn mip(b: &mut Builder<'_>, lookup: Lookup, call: Operands<'_>) -> Outcome<Mip> {
    let shape = lookup.texture.form.shape;
    if call.has("ddx0") {
        let zero = b.f32(0.0);
        let x = call.run(b, "ddx0", shape.coordinate_count(), Type::F32)?;
        let y = call.run(b, "ddy0", shape.coordinate_count(), Type::F32)?;
        Ok(Mip::Gradients([x, y].map(|lanes| shape.vector(b, &lanes, zero))))
    } else if call.has("clamp") {
        let bias = call.float(b, "bias")?;
        Ok(Mip::Automatic {
            bias: if b.const_bits(bias) == Some(0) { Value::ABSENT } else { bias },
        })
    } else {
        call.float(b, "lod").map(Mip::Level)
    }
}

/// The least mip level that the operation allows, where that restricts anything.
fn level_clamp(b: &mut Builder<'_>, call: Operands<'_>) -> Outcome<Option<Value>> {
    let clamp = call.float(b, "clamp")?;
    Ok((!is_at_most_zero(b, clamp)).then_some(clamp))
}

fn is_at_most_zero(b: &Builder<'_>, value: Value) -> bool {
    b.const_bits(value).is_some_and(|bits| f32::from_bits(bits as u32) <= 0.0)
}

/// A float layer or level as an index: ties go to even, and negative ones to 0.
fn nearest(b: &mut Builder<'_>, value: Value) -> Value {
    let source = b[value].arg(0);
    if b[value].op == Op::Math(Math::UToF) && b.ty(source).matches(Type::U32) {
        b.absorb(value);
        return source;
    }
    if let Some(bits) = b.const_bits(value) {
        return b.u32(f32::from_bits(bits as u32).round_ties_even() as u32);
    }
    let rounded = b.math(Math::Round, &[value]);
    b.convert(Math::FToUInRange, Scalar::U32, rounded)
}

fn below(b: &mut Builder<'_>, index: Value, count: Value) -> Value {
    let last = b.math_with(Math::ISub, count, 1);
    b.math(Math::UMin, &[index, last])
}
