//! Filtering, comparison, gathering and mip level queries.

use super::operands::{Lanes, Operands};
use super::texels::{self, Address, OFFSET_BITS};
use super::texture::Texture;
use super::{Outcome, Refusal, Textures, malformed};
use crate::dxil::{DxOp, Stage};
use crate::finding::Code;
use crate::ir::*;
use crate::wgsl::library::Library;

const GATHER_OFFSET_BITS: u64 = 6;

/// What chooses the mip level.
#[derive(Clone, Copy)]
pub enum Mip {
    /// The bias may be absent.
    Automatic {
        bias: Value,
    },
    Gradients([Value; 2]),
    Level(Value),
}

impl Mip {
    pub fn biased(self, b: &mut Builder<'_>, bias: f32) -> Self {
        let mut add = |to: Value| {
            let (to, bias) = (b.or_zero(to, Type::F32), b.f32(bias));
            b.math(Math::FAdd, &[to, bias])
        };
        match self {
            _ if bias == 0.0 => self,
            Self::Automatic { bias } => Self::Automatic { bias: add(bias) },
            Self::Level(level) => Self::Level(add(level)),
            Self::Gradients(both) => Self::Gradients(both.map(|gradient| {
                let scale = b.f32(bias.clamp(-16.0, 16.0).exp2());
                let scale = b.compose(&[scale; 4][..b.ty(gradient).lanes()]);
                b.math(Math::FMul, &[gradient, scale])
            })),
        }
    }

    /// Whether it surely chooses level 0.
    pub fn is_first(self, b: &Builder<'_>) -> bool {
        match self {
            Self::Automatic { .. } => false,
            Self::Gradients(both) => both.iter().all(|&it| b.function.splat_bits(it) == Some(0)),
            Self::Level(level) => is_at_most_zero(b, level),
        }
    }
}

/// The operands that all sampling built-ins share. The layer and the offset may be absent.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub texture: Texture,
    pub sampler: Value,
    pub coordinates: Value,
    pub layer: Value,
    pub offset: Value,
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
        let state = self.emulated_state(b, call.handle(b, 1)?.0);
        if !is_gather && texture.form.scalar != Scalar::F32 {
            let texel = self.nearest_texel(b, lookup, call)?;
            let texel = self.with_border(b, (lookup, call), state.as_ref(), texel)?;
            return call.result(b, texel);
        }
        lookup.sampler = self.sampler(b, call.handle(b, 1)?, texture)?;
        let texel = match texture.form.class {
            _ if call.op == DxOp::TextureGatherRaw => {
                state.iter().for_each(|it| self.leave_out(b, it, "a raw gather ignores its state"));
                return gather(b, lookup, call);
            }
            _ if is_gather => gather(b, lookup, call)?,
            TextureClass::Depth => self.compare(b, lookup, call)?,
            _ => {
                let texel = match self.filter_in_code(b, lookup, call)? {
                    Some(texel) => texel,
                    None => self.filter(b, lookup, call, state.map_or(0.0, |it| it.lod_bias))?,
                };
                return call.result(b, texel);
            }
        };
        let texel = self.with_border(b, (lookup, call), state.as_ref(), texel)?;
        call.result(b, texel)
    }

    fn filter(
        &mut self,
        b: &mut Builder<'_>,
        mut lookup: Lookup,
        call: Operands<'_>,
        bias: f32,
    ) -> Outcome {
        let mut mip = mip(b, lookup, call)?.biased(b, bias);
        let unmoved = lookup;
        let clamp = level_clamp(b, call)?;
        if !lookup.has_native_offset(b) {
            let level = unmoved.level(b, mip);
            let level = clamp.map_or(level, |clamp| b.math(Math::MaxOfNumbers, &[level, clamp]));
            let level = lookup.existing_level(b, level);
            // The offset may differ within a quad, so it must stay out of the derivatives.
            mip = unmoved.explicit(b, mip);
            lookup = lookup.moved(b, level);
            if !matches!(mip, Mip::Level(level) if is_whole(b, level)) {
                self.report_moved_offset(b);
            }
        } else if self.cx.entry.stage != Stage::Pixel {
            mip = lookup.explicit(b, mip);
        }
        let texel = self.filter_at(b, lookup, mip);
        let Some(clamp) = clamp else { return Ok(texel) };
        self.cx.report(
            b,
            Code::EstimatedMipLevel,
            "WGSL has no level clamp, and the level worked out for it ignores the sampler",
        );
        let level = unmoved.level(b, mip);
        let is_clamped = b.math(Math::FLt, &[level, clamp]);
        let clamped = self.filter_at(b, lookup, Mip::Level(clamp));
        Ok(b.select(is_clamped, clamped, texel))
    }

    fn filter_at(&mut self, b: &mut Builder<'_>, lookup: Lookup, mip: Mip) -> Value {
        let ty = lookup.texture.form.texel_type();
        match mip {
            Mip::Automatic { bias: Value::ABSENT } => {
                lookup.call(b, BuiltIn::TextureSample, ty, &[])
            }
            Mip::Automatic { bias } => lookup.call(b, BuiltIn::TextureSampleBias, ty, &[bias]),
            Mip::Gradients(both) => lookup.call(b, BuiltIn::TextureSampleGrad, ty, &both),
            Mip::Level(level) => lookup.call(b, BuiltIn::TextureSampleLevel, ty, &[level]),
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
                _ => mip.is_first(b),
            };
        if !is_exact {
            let level = if is_automatic {
                "the automatic mip level, with no bias or clamp"
            } else {
                "mip level 0"
            };
            self.cx.report(
                b,
                Code::ComparisonMipLevel,
                format!("WGSL can only do this {} at {level}", call.op),
            );
        }
        if !lookup.has_native_offset(b) {
            lookup = lookup.moved(b, Value::ABSENT);
            if is_automatic {
                self.report_moved_offset(b);
            }
        }
        let built_in = match is_automatic {
            true => BuiltIn::TextureSampleCompare,
            false => BuiltIn::TextureSampleCompareLevel,
        };
        let outcome = lookup.call(b, built_in, Type::F32, &[reference]);
        Ok(b.compose(&[outcome; 4]))
    }

    /// Integer textures are only ever point-sampled. WGSL lets them meet a sampler, and so its address
    /// modes, only in a gather, which reads level 0 of a flat texture.
    fn nearest_texel(
        &mut self,
        b: &mut Builder<'_>,
        mut lookup: Lookup,
        call: Operands<'_>,
    ) -> Outcome {
        let shape = lookup.texture.form.shape;
        if shape.is_cube() {
            let reason = "WGSL can neither sample nor load an integer cube texture";
            return Err(Refusal(Code::UnsupportedSampling, reason.to_owned()));
        }
        let (mip, clamp) = (mip(b, lookup, call)?, level_clamp(b, call)?);
        let mut gathered = None;
        if shape.size_count() == 2 {
            lookup.sampler = self.sampler(b, call.handle(b, 1)?, lookup.texture)?;
            gathered = Some(lookup.gather_nearest(b));
        }
        let message = match gathered {
            Some(texel) if mip.is_first(b) && clamp.is_none() => return Ok(texel),
            Some(_) => {
                "WGSL cannot apply a sampler to an integer texture beyond its first mip level"
            }
            None => "WGSL cannot apply a sampler to a 3D integer texture",
        };
        self.cx.report(b, Code::IntegerSampling, message);
        let level = lookup.level(b, mip);
        let level = clamp.map_or(level, |clamp| b.math(Math::MaxOfNumbers, &[level, clamp]));
        let level = lookup.existing_level(b, level);
        let (loaded, is_first) = (lookup.load_nearest(b, level), b.math_with(Math::IEq, level, 0));
        Ok(gathered.map_or(loaded, |gathered| b.select(is_first, gathered, loaded)))
    }

    fn calculate_level(
        &mut self,
        b: &mut Builder<'_>,
        lookup: Lookup,
        call: Operands<'_>,
    ) -> Outcome {
        self.cx.report(
            b,
            Code::EstimatedMipLevel,
            "WGSL cannot ask for the mip level, and the one worked out ignores the sampler",
        );
        let mut level = lookup.level(b, Mip::Automatic { bias: Value::ABSENT });
        if call.immediate(b, "clamped")? != 0 {
            let levels = lookup.texture.count(b, BuiltIn::TextureNumLevels);
            let last = b.math_with(Math::ISub, levels, 1);
            let (first, last) = (b.f32(0.0), b.convert(Math::UToF, Scalar::F32, last));
            level = b.math(Math::MaxOfNumbers, &[level, first]);
            level = b.math(Math::MinOfNumbers, &[level, last]);
        }
        call.result(b, level)
    }

    fn report_moved_offset(&mut self, b: &Builder<'_>) {
        let message =
            "the offset is not constant, so it can count the texels of only one mip level";
        self.cx.report(b, Code::DynamicOffset, message);
    }
}

fn gather(b: &mut Builder<'_>, mut lookup: Lookup, call: Operands<'_>) -> Outcome {
    if !lookup.has_native_offset(b) {
        lookup = lookup.moved(b, Value::ABSENT);
    }
    let ty = lookup.texture.form.texel_type();
    let channel = if call.has("channel") { call.immediate(b, "channel")? } else { 0 };
    let texels = match (call.op, channel) {
        (_, 4..) => return Err(malformed(format!("a texel has no channel {channel}"))),
        (DxOp::TextureGatherCmp, 0) => {
            let reference = call.float(b, "compare_value")?;
            lookup.call(b, BuiltIn::TextureGatherCompare, ty, &[reference])
        }
        (DxOp::TextureGatherCmp, _) => {
            let reason = "WGSL compares depth textures only, which have no channel but red";
            return Err(Refusal(Code::UnsupportedSampling, reason.to_owned()));
        }
        (DxOp::TextureGatherRaw, _) if call.inst.ty == Type::Vector(Scalar::U64, 4) => {
            let halves = [lookup.gather(b, 0), lookup.gather(b, 1)];
            let texels = [0, 1, 2, 3].map(|lane| {
                let words = halves.map(|half| b.lane(half, lane));
                b.join_words(Scalar::U64, words)
            });
            return Ok(b.compose(&texels));
        }
        _ => lookup.gather(b, channel as u32),
    };
    if call.op == DxOp::TextureGatherRaw { call.result(b, texels) } else { Ok(texels) }
}

impl Lookup {
    /// `rest` goes between the layer and the offset.
    pub fn call(self, b: &mut Builder<'_>, built_in: BuiltIn, ty: Type, rest: &[Value]) -> Value {
        let shared = [self.texture.place(b), self.sampler, self.coordinates, self.layer];
        b.built_in(built_in, ty, &[&shared, rest, &[self.offset]].concat())
    }

    fn gather(self, b: &mut Builder<'_>, channel: u32) -> Value {
        let Self { texture, sampler, coordinates, layer, offset } = self;
        let args = [b.u32(channel), texture.place(b), sampler, coordinates, layer, offset];
        b.built_in(BuiltIn::TextureGather, texture.form.texel_type(), &args)
    }

    /// The nearest texel of level 0. A gather at its far corner has it as the fourth.
    fn gather_nearest(self, b: &mut Builder<'_>) -> Value {
        let size = self.texture.size(b, Value::ABSENT);
        let size = b.convert(Math::UToF, Scalar::F32, size);
        let position = b.math(Math::FMul, &[self.coordinates, size]);
        let (texel, offset) = (
            b.math(Math::Floor, &[position]),
            b.or_zero(self.offset, Type::Vector(Scalar::U32, 2)),
        );
        let step = b.math_with(Math::IAdd, offset, 1);
        let step = b.convert(Math::SToF, Scalar::F32, step);
        let corner = b.math(Math::FAdd, &[texel, step]);
        let coordinates = b.math(Math::FDiv, &[corner, size]);
        let lookup = Self { coordinates, offset: Value::ABSENT, ..self };
        let channels = [0, 1, 2, 3].map(|channel| {
            let texels = lookup.gather(b, channel);
            b.lane(texels, 3)
        });
        b.compose(&channels)
    }

    /// The nearest texel of a level that exists, with the coordinates clamped to its edge.
    fn load_nearest(self, b: &mut Builder<'_>, level: Value) -> Value {
        let Self { texture, mut layer, .. } = self;
        let coordinates = self.moved(b, level).coordinates;
        let size = texture.size(b, level);
        let scale = b.convert(Math::UToF, Scalar::F32, size);
        let position = b.math(Math::FMul, &[coordinates, scale]);
        let texel = b.convert(Math::FToUInRange, Scalar::U32, position);
        let texel = below(b, texel, size);
        if layer != Value::ABSENT {
            let layers = texture.count(b, BuiltIn::TextureNumLayers);
            layer = below(b, layer, layers);
        }
        texels::load(b, texture, Address { texel, layer, level })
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
    pub fn level(self, b: &mut Builder<'_>, mip: Mip) -> Value {
        let ([x, y], bias) = match mip {
            Mip::Level(level) => return level,
            Mip::Gradients(gradients) => (gradients, Value::ABSENT),
            Mip::Automatic { bias } => (self.derivatives(b), bias),
        };
        let (shape, size) = (self.texture.form.shape, self.texture.size(b, Value::ABSENT));
        let level = match shape.size_count() {
            _ if shape.is_cube() => {
                b.call_library(Library::MipLevelCube, &[size, self.coordinates, x, y])
            }
            2 => b.call_library(Library::MipLevel2d, &[size, x, y]),
            _ => b.call_library(Library::MipLevel3d, &[size, x, y]),
        };
        if bias == Value::ABSENT { level } else { b.math(Math::FAdd, &[level, bias]) }
    }

    fn existing_level(self, b: &mut Builder<'_>, level: Value) -> Value {
        if is_at_most_zero(b, level) {
            return b.u32(0);
        }
        let (level, levels) = (nearest(b, level), self.texture.count(b, BuiltIn::TextureNumLevels));
        below(b, level, levels)
    }
}

pub fn mip(b: &mut Builder<'_>, lookup: Lookup, call: Operands<'_>) -> Outcome<Mip> {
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
pub fn level_clamp(b: &mut Builder<'_>, call: Operands<'_>) -> Outcome<Option<Value>> {
    let clamp = call.float(b, "clamp")?;
    Ok((!is_at_most_zero(b, clamp)).then_some(clamp))
}

fn is_at_most_zero(b: &Builder<'_>, value: Value) -> bool {
    b.const_bits(value).is_some_and(|bits| f32::from_bits(bits as u32) <= 0.0)
}

/// Whether a level never blends two.
fn is_whole(b: &Builder<'_>, level: Value) -> bool {
    use Math::*;
    match b[level].op {
        Op::Const(bits) => f32::from_bits(bits as u32).max(0.0).fract() == 0.0,
        op => matches!(op, Op::Math(UToF | SToF | Floor | Ceil | Trunc | Round)),
    }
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
