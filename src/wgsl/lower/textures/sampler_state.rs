//! Applies in code what WebGPU's samplers lack: a border, mirror-once addressing, and filtering
//! of depth and of 32-bit floats.
//!
//! The sampler that is bound clamps. Near an edge, that gives the texels inside in the same proportions
//! as a border would, so the border only has to be blended in by the share of the footprint outside.

use super::declare::slot_of;
use super::operands::{Lanes, Operands};
use super::sampling::{self, Mip, level_clamp, mip};
use super::{Outcome, Textures};
use crate::dxil::{DxOp, Stage};
use crate::finding::Code;
use crate::interface::Lookup;
use crate::ir::*;
use crate::profile::sampler::{Address, Border, Comparison, Filter, Sampler};
use crate::wgsl::lower::bindings::site_of;

/// A lookup, with the state that it is made through.
#[derive(Clone, Copy)]
struct Footprint<'a> {
    lookup: sampling::Lookup,
    state: &'a Sampler,
    is_linear: Value,
}

/// One or two mip levels, and the share of the second. A level may be absent, which is level 0.
struct Levels(Value, Option<(Value, Value)>);

impl Textures<'_, '_> {
    pub(super) fn emulated_state(
        &mut self,
        b: &Builder<'_>,
        sampler: ResourceId,
    ) -> Option<Sampler> {
        let state = self.cx.sampler_state(&b.module[sampler]).filter(|it| self.cx.emulates(it))?;
        let message = "its border, mirror-once addressing or mip bias is applied in code";
        self.cx.findings.report(Code::EmulatedSampler, site_of(&b.module[sampler]), message);
        Some(state)
    }

    pub(super) fn leave_out(&mut self, b: &Builder<'_>, state: &Sampler, what: &str) {
        self.cx.report(
            b,
            Code::SamplerState,
            format!("WebGPU lacks part of {}, and {what}", state.name),
        );
    }

    /// `None` where the sampler can do it all, but for a bias.
    pub(super) fn filter_in_code(
        &mut self,
        b: &mut Builder<'_>,
        lookup: sampling::Lookup,
        call: Operands<'_>,
    ) -> Outcome<Option<Value>> {
        let (texture, (sampler, element)) = (lookup.texture, call.handle(b, 1)?);
        let known = self.cx.sampler_state(&b.module[sampler]);
        if let Some(state) = known.as_ref().filter(|it| it.is_min_max && it.filters()) {
            self.leave_out(b, state, "no code stands in for a minimum or maximum filter");
        }
        let needs_filter = !texture.is_filterable && known.as_ref().is_none_or(Sampler::filters);
        if !needs_filter
            && !known.as_ref().is_some_and(|it| self.cx.emulates(it) && has_edges(it, lookup))
        {
            return Ok(None);
        }
        let (mip, clamp) = (mip(b, lookup, call)?, level_clamp(b, call)?);
        let is_first = mip.is_first(b) && clamp.is_none();
        if texture.form.shape.is_cube()
            || known.is_none() && (!is_first || element != Value::ABSENT)
        {
            self.cx.report(
                b,
                Code::Unfilterable,
                "WebGPU cannot filter a texture that is compared, or one of 32-bit floats",
            );
            return Ok(None);
        }
        let is_linear = match &known {
            Some(state) => b.bool(state.mag_filter == Filter::Linear),
            None => self.filter_flag(b, lookup.sampler),
        };
        let mut state = known.unwrap_or_else(|| Sampler::plain(String::new()));
        if !self.cx.emulates(&state) {
            // wgpu's own border stays with the sampler.
            state = state.for_webgpu();
        }
        let is_magnified = is_first && state.lod_bias <= 0.0 && state.lod_range[0] <= 0.0;
        if !is_magnified
            && (state.min_filter != state.mag_filter
                || state.lod_range.iter().any(|it| it.fract() != 0.0))
        {
            self.leave_out(b, &state, "code needs one filter and whole level limits");
        } else if state.anisotropy > 1 && !matches!(mip, Mip::Level(_)) {
            self.leave_out(b, &state, "code cannot filter anisotropically");
        }
        let footprint = Footprint { lookup, state: &state, is_linear };
        let levels = footprint.levels(b, mip, clamp);
        Ok(Some(levels.blended(b, |b, level| {
            let texel = footprint.sample(b, level, needs_filter);
            let (border, share) = (footprint.border(b), footprint.share_inside(b, level));
            cover(b, border, texel, share)
        })))
    }

    fn filter_flag(&mut self, b: &mut Builder<'_>, sampler: Value) -> Value {
        let Op::Global(global) = b[sampler].op else { return b.bool(true) };
        let (slot, name) = (slot_of(b, global), format!("{}_filters", b.module[global].name));
        let flag = *self
            .filter_flags
            .entry(slot)
            .or_insert_with(|| self.cx.bind_host_rows(b, &name, Lookup::Filter(slot), 1));
        let row = b.global(flag);
        let word = b.lane(row, 0);
        b.math_with(Math::INe, word, 0)
    }

    /// Puts the border into the result of a gather, a comparison, or a sample of integers.
    pub(super) fn with_border(
        &mut self,
        b: &mut Builder<'_>,
        (lookup, call): (sampling::Lookup, Operands<'_>),
        state: Option<&Sampler>,
        texel: Value,
    ) -> Outcome {
        let Some(state) = state else { return Ok(texel) };
        let is_gather = matches!(call.op, DxOp::TextureGather | DxOp::TextureGatherCmp);
        let mip = if is_gather { Mip::Level(b.f32(0.0)) } else { mip(b, lookup, call)? };
        if !is_gather && state.lod_bias != 0.0 && !(mip.is_first(b) && state.lod_bias < 0.0) {
            self.leave_out(b, state, &format!("a {} takes no bias", call.op));
        }
        if !has_edges(state, lookup) {
            return Ok(texel);
        }
        if state.address.contains(&Address::MirrorOnce) {
            self.leave_out(b, state, &format!("code does not mirror a {}", call.op));
        }
        let is_float = lookup.texture.form.scalar.is_float();
        let is_linear = b.bool(is_gather || is_float && state.mag_filter == Filter::Linear);
        let footprint = Footprint { lookup, state, is_linear };
        let mut border = footprint.border(b);
        if call.has("compare_value") {
            let (reference, depth) = (call.float(b, "compare_value")?, b.lane(border, 0));
            let outcome = compare(b, state.comparison, reference, depth);
            border = b.compose(&[outcome; 4]);
        } else if is_gather {
            let channel = call.immediate(b, "channel")? as u8;
            border = b.swizzle(border, &[channel; 4]);
        }
        if is_gather {
            return Ok(footprint.gathered(b, border, texel));
        }
        let is_automatic =
            is_float && matches!(mip, Mip::Automatic { .. }) && self.cx.entry.stage == Stage::Pixel;
        let levels =
            if is_automatic { footprint.levels(b, mip, None) } else { Levels(Value::ABSENT, None) };
        if levels.1.is_some() {
            self.cx.report(
                b,
                Code::ComparisonMipLevel,
                "WGSL cannot blend a border into each of two compared levels",
            );
        }
        let share = levels.blended(b, |b, level| footprint.share_inside(b, level));
        Ok(cover(b, border, texel, share))
    }
}

fn has_edges(state: &Sampler, lookup: sampling::Lookup) -> bool {
    let shape = lookup.texture.form.shape;
    !shape.is_cube()
        && state.address[..shape.coordinate_count()].iter().any(|it| !it.is_in_webgpu())
}

impl Levels {
    fn blended(&self, b: &mut Builder<'_>, at: impl Fn(&mut Builder<'_>, Value) -> Value) -> Value {
        let first = at(b, self.0);
        self.1.map_or(first, |(level, share)| {
            let second = at(b, level);
            blend(b, first, second, share)
        })
    }
}

impl Footprint<'_> {
    fn levels(self, b: &mut Builder<'_>, mip: Mip, clamp: Option<Value>) -> Levels {
        let (mip, [least, most]) = (mip.biased(b, self.state.lod_bias), self.state.lod_range);
        if clamp.is_none() && least <= 0.0 && (mip.is_first(b) || most <= 0.0) {
            return Levels(Value::ABSENT, None);
        }
        let count = self.lookup.texture.count(b, BuiltIn::TextureNumLevels);
        let last = b.math_with(Math::ISub, count, 1);
        let (level, last) = (self.lookup.level(b, mip), b.convert(Math::UToF, Scalar::F32, last));
        let level = with(b, Math::FMax, level, least.max(0.0));
        let level = with(b, Math::MinOfNumbers, level, most.clamp(0.0, 32.0));
        let level = clamp.map_or(level, |clamp| b.math(Math::MaxOfNumbers, &[level, clamp]));
        let level = b.math(Math::MinOfNumbers, &[level, last]);
        let whole = |b: &mut Builder<'_>, math, level| {
            let whole = b.math(math, &[level]);
            (b.convert(Math::FToUInRange, Scalar::U32, whole), whole)
        };
        if self.state.mip_filter == Filter::Nearest {
            let raised = with(b, Math::FAdd, level, 0.5);
            return Levels(whole(b, Math::Floor, raised).0, None);
        }
        let ((first, floor), (second, _)) =
            (whole(b, Math::Floor, level), whole(b, Math::Ceil, level));
        Levels(first, Some((second, b.math(Math::FSub, &[level, floor]))))
    }

    /// For each axis, the position and the size in texels. Without a filter, a texel's centre.
    fn axes(self, b: &mut Builder<'_>, level: Value) -> Vec<(Value, Value)> {
        let sampling::Lookup { texture, coordinates, offset, .. } = self.lookup;
        let sizes = texture.size(b, level);
        let axis = |axis: usize| {
            let (coordinate, size) = (b.lane(coordinates, axis), b.lane(sizes, axis));
            let size = b.convert(Math::UToF, Scalar::F32, size);
            let mut position = b.math(Math::FMul, &[coordinate, size]);
            if offset != Value::ABSENT {
                let step = b.lane(offset, axis);
                let step = b.convert(Math::SToF, Scalar::F32, step);
                position = b.math(Math::FAdd, &[position, step]);
            }
            let texel = b.math(Math::Floor, &[position]);
            let centre = with(b, Math::FAdd, texel, 0.5);
            position = b.select(self.is_linear, position, centre);
            if self.state.address[axis] == Address::MirrorOnce {
                position = b.math(Math::FAbs, &[position]);
            }
            (position, size)
        };
        (0..texture.form.shape.coordinate_count()).map(axis).collect()
    }

    fn sample(self, b: &mut Builder<'_>, level: Value, filters_in_code: bool) -> Value {
        let axes = self.axes(b, level);
        let level = b.or_zero(level, Type::U32);
        let level = b.convert(Math::UToF, Scalar::F32, level);
        self.taps(b, axes.clone(), if filters_in_code { axes.len() } else { 0 }, level)
    }

    /// Blends the nearest texels along the first `filtered` axes.
    fn taps(
        self,
        b: &mut Builder<'_>,
        axes: Vec<(Value, Value)>,
        filtered: usize,
        level: Value,
    ) -> Value {
        let Some(axis) = filtered.checked_sub(1) else {
            let lanes: Lanes = axes
                .iter()
                .map(|&(position, size)| b.math(Math::FDiv, &[position, size]))
                .collect();
            let (form, middle) = (self.lookup.texture.form, b.f32(0.5));
            let coordinates = form.shape.vector(b, &lanes, middle);
            let lookup = sampling::Lookup { coordinates, offset: Value::ABSENT, ..self.lookup };
            return lookup.call(b, BuiltIn::TextureSampleLevel, form.texel_type(), &[level]);
        };
        let corner = with(b, Math::FSub, axes[axis].0, 0.5);
        let first = b.math(Math::Floor, &[corner]);
        let [near, far] = [0.5, 1.5].map(|step| {
            let mut axes = axes.clone();
            axes[axis].0 = with(b, Math::FAdd, first, step);
            self.taps(b, axes, axis, level)
        });
        let share = b.math(Math::FSub, &[corner, first]);
        blend(b, near, far, share)
    }

    fn bordered_axes(
        self,
        b: &mut Builder<'_>,
        level: Value,
    ) -> impl Iterator<Item = (usize, (Value, Value))> + use<> {
        let address = self.state.address;
        self.axes(b, level)
            .into_iter()
            .enumerate()
            .filter(move |it| address[it.0] == Address::Border)
    }

    fn share_inside(self, b: &mut Builder<'_>, level: Value) -> Value {
        let one = b.f32(1.0);
        self.bordered_axes(b, level).fold(one, |all, (_, (position, size))| {
            let to_far_edge = b.math(Math::FSub, &[size, position]);
            let to_edge = b.math(Math::MinOfNumbers, &[position, to_far_edge]);
            let share = with(b, Math::FAdd, to_edge, 0.5);
            let share = b.math(Math::SaturateNumber, &[share]);
            if all == one { share } else { b.math(Math::FMul, &[all, share]) }
        })
    }

    fn gathered(self, b: &mut Builder<'_>, border: Value, texels: Value) -> Value {
        const STEPS: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
        let axes: Vec<_> = self.bordered_axes(b, Value::ABSENT).collect();
        let lanes = [0, 1, 2, 3].map(|lane| {
            let (texel, border) = (b.lane(texels, lane), b.lane(border, lane));
            axes.iter().fold(texel, |texel, &(axis, (position, size))| {
                let at = with(b, Math::FAdd, position, STEPS[lane][axis] - 0.5);
                let sides = [with(b, Math::FGe, at, 0.0), b.math(Math::FLt, &[at, size])];
                let is_inside = b.math(Math::And, &sides);
                b.select(is_inside, texel, border)
            })
        });
        b.compose(&lanes)
    }

    /// Channels that the format is known to lack have their defaults.
    fn border(self, b: &mut Builder<'_>) -> Value {
        let texture = self.lookup.texture;
        let lanes = [0, 1, 2, 3].map(|lane| {
            let is_one = match self.state.border {
                _ if lane >= texture.channels => lane == 3,
                Border::Transparent => false,
                Border::Black => lane == 3,
                Border::White => true,
            };
            if texture.form.scalar.is_float() { b.f32(is_one.into()) } else { b.u32(is_one.into()) }
        });
        b.compose(&lanes)
    }
}

fn with(b: &mut Builder<'_>, math: Math, value: Value, constant: f32) -> Value {
    let constant = b.f32(constant);
    b.math(math, &[value, constant])
}

fn blend(b: &mut Builder<'_>, from: Value, to: Value, share: Value) -> Value {
    let one = b.f32(1.0);
    let rest = b.math(Math::FSub, &[one, share]);
    let terms = [(from, rest), (to, share)].map(|(value, share)| {
        let share = b.compose(&[share; 4][..b.ty(value).lanes()]);
        b.math(Math::FMul, &[value, share])
    });
    b.math(Math::FAdd, &terms)
}

/// Wholly outside, an infinite texel at the edge must not show through.
fn cover(b: &mut Builder<'_>, border: Value, texel: Value, share_inside: Value) -> Value {
    if b.const_bits(share_inside) == Some(1f32.to_bits().into()) {
        return texel;
    }
    let blended =
        if b.ty(texel).is_float() { blend(b, border, texel, share_inside) } else { texel };
    let is_inside = with(b, Math::FGt, share_inside, 0.0);
    b.select(is_inside, blended, border)
}

fn compare(
    b: &mut Builder<'_>,
    comparison: Option<Comparison>,
    reference: Value,
    depth: Value,
) -> Value {
    let (math, results) = match comparison.unwrap_or(Comparison::Never) {
        Comparison::Never => return b.f32(0.0),
        Comparison::Always => return b.f32(1.0),
        Comparison::Less => (Math::FLt, [1.0, 0.0]),
        Comparison::LessEqual => (Math::FLe, [1.0, 0.0]),
        Comparison::Greater => (Math::FGt, [1.0, 0.0]),
        Comparison::GreaterEqual => (Math::FGe, [1.0, 0.0]),
        Comparison::Equal => (Math::FEq, [1.0, 0.0]),
        Comparison::NotEqual => (Math::FEq, [0.0, 1.0]),
    };
    let (holds, [if_so, if_not]) = (b.math(math, &[reference, depth]), results.map(|it| b.f32(it)));
    b.select(holds, if_so, if_not)
}
