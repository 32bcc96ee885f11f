//! Textures and typed buffers.

use super::{
    Context, Outcome, Use, as_result, as_they_are, gather, immediate, interlocked, method, refuse,
    unknown,
};
use crate::dxil::{DxOp, ResourceClass, ResourceKind};
use crate::hlsl::types::held;
use crate::ir::*;

const CHANNELS: [&str; 4] = ["", "Green", "Blue", "Alpha"];

/// What a kind of texture takes.
#[derive(Clone, Copy)]
struct Geometry {
    /// Of a gradient.
    axes: usize,
    /// The axes, and a layer.
    coordinates: usize,
    offsets: usize,
}

impl Geometry {
    fn of(kind: ResourceKind) -> Self {
        use ResourceKind::*;
        let (axes, is_array) = match kind {
            Texture1DArray => (1, true),
            Texture2D | Texture2DMs | FeedbackTexture2D => (2, false),
            Texture2DArray | Texture2DMsArray | FeedbackTexture2DArray => (2, true),
            Texture3D | TextureCube => (3, false),
            TextureCubeArray => (3, true),
            _ => (1, false),
        };
        let offsets = if matches!(kind, TextureCube | TextureCubeArray) { 0 } else { axes };
        Self { axes, coordinates: axes + usize::from(is_array), offsets }
    }
}

/// The arguments of a method. An optional one is left out if it and all after it have their defaults.
struct Arguments {
    values: Vec<Value>,
    needed: usize,
}

impl Arguments {
    fn new(values: &[Value]) -> Self {
        Self { values: values.to_vec(), needed: values.len() }
    }

    fn optional(&mut self, value: Value, is_needed: bool) {
        self.values.push(value);
        if is_needed {
            self.needed = self.values.len();
        }
    }

    fn offsets(&mut self, b: &mut Builder<'_>, inst: &Inst, start: usize, count: usize) {
        if count > 0 {
            let is_zero =
                |at| inst.arg(at) == Value::ABSENT || b.const_bits(inst.arg(at)) == Some(0);
            let is_needed = !(start..start + count).all(is_zero);
            self.optional(gather(b, inst, start, count, Scalar::U32), is_needed);
        }
    }

    fn clamp(&mut self, b: &mut Builder<'_>, clamp: Value) {
        self.optional(b.or_zero(clamp, Type::F32), clamp != Value::ABSENT);
    }

    /// `offset` is the position of the one argument that is signed.
    fn call(
        mut self,
        b: &mut Builder<'_>,
        (name, effect): (&str, Effect),
        ty: Type,
        offset: usize,
        used: Use,
    ) -> Value {
        used.status.into_iter().for_each(|status| self.optional(status, true));
        let mut operands = as_they_are(&self.values[..self.needed]);
        let is_offset =
            |it: &&mut (Value, Want)| b.ty(it.0).is_integer() && Some(it.0) != used.status;
        operands.get_mut(offset).filter(is_offset).into_iter().for_each(|it| it.1 = Want::Signed);
        let effect = if used.status.is_some() { Effect::Write } else { effect };
        b.intrinsic((name, Intrinsic::Method), effect, ty, &operands)
    }
}

/// The texture that an op works on.
#[derive(Clone, Copy)]
struct Texture {
    handle: Value,
    kind: ResourceKind,
    geometry: Geometry,
    is_writable: bool,
    texel: Type,
}

impl Context<'_> {
    pub(super) fn texture_op(
        &self,
        b: &mut Builder<'_>,
        op: DxOp,
        inst: &Inst,
        used: Use,
    ) -> Outcome {
        use DxOp::*;
        let binding = self.binding(b, inst.arg(0))?;
        let (kind, element) = (binding.shape.kind, binding.element);
        let texel = element.map_or(Type::U32, |it| {
            Type::of(held(it.component), it.count.unwrap_or(4).clamp(1, 4) as usize)
        });
        let is_writable = binding.shape.class == ResourceClass::Uav;
        let texture =
            Texture { handle: inst.arg(0), kind, geometry: Geometry::of(kind), is_writable, texel };
        let result = match op {
            BufferUpdateCounter => {
                let name = if immediate(b, inst.arg(1))? == 1 {
                    "IncrementCounter"
                } else {
                    "DecrementCounter"
                };
                method(b, name, Effect::Write, Type::U32, &[texture.handle])
            }
            GetDimensions => return Ok(texture.dimensions(b, inst, used)),
            Texture2DMSGetSamplePosition => {
                method(b, "GetSamplePosition", Effect::Read, inst.ty, &inst.args)
            }
            TextureLoad | BufferLoad => {
                let texel = texture.load(b, op, inst, used);
                in_words(b, texel, inst.ty)
            }
            TextureStore | TextureStoreSample | BufferStore => {
                return Ok(texture.store(b, op, inst));
            }
            AtomicBinOp => {
                let Some(atomic) = Atomic::from_code(immediate(b, inst.arg(1))?) else {
                    return unknown(op);
                };
                return texture.atomic(b, atomic, (inst, 2), [inst.arg(5), Value::ABSENT], used);
            }
            AtomicCompareExchange => {
                return texture.atomic(
                    b,
                    Atomic::CompareExchange,
                    (inst, 1),
                    [inst.arg(5), inst.arg(4)],
                    used,
                );
            }
            CalculateLOD => {
                let suffix = if immediate(b, inst.arg(5))? == 0 { "Unclamped" } else { "" };
                let at = gather(b, inst, 2, texture.geometry.axes, Scalar::F32);
                let name = format!("CalculateLevelOfDetail{suffix}");
                method(b, &name, op.effect(), Type::F32, &[texture.handle, inst.arg(1), at])
            }
            TextureGather | TextureGatherCmp | TextureGatherRaw => {
                texture.gather(b, op, inst, used)?
            }
            WriteSamplerFeedback
            | WriteSamplerFeedbackBias
            | WriteSamplerFeedbackLevel
            | WriteSamplerFeedbackGrad => texture.feedback(b, op, inst, used),
            _ => texture.sample(b, op, inst, used)?,
        };
        Ok(as_result(b, result, inst.ty))
    }
}

/// DXIL reads a 64-bit texel as pairs of words.
fn in_words(b: &mut Builder<'_>, texel: Value, wanted: Type) -> Value {
    let bits = |ty: Type| ty.scalar().map(Scalar::bits);
    if (bits(b.ty(texel)), bits(wanted)) != (Some(64), Some(32)) {
        return texel;
    }
    let lanes = 0..b.ty(texel).lanes().min(2);
    let words = |lane| {
        let lane = b.lane(texel, lane);
        b.split_words(lane)
    };
    let words: Args = lanes.flat_map(words).collect();
    b.compose(&words)
}

impl Texture {
    fn place(self, b: &mut Builder<'_>, inst: &Inst, start: usize, sample: Value) -> Value {
        let at = gather(b, inst, start, self.geometry.coordinates.min(3), Scalar::U32);
        let all = b.module.declare(TypeDecl::Array { element: self.texel, count: None });
        let texels = if self.kind.is_multisampled()
            && b.const_bits(sample) != Some(0)
            && sample != Value::ABSENT
        {
            let samples = b.module.declare(TypeDecl::Array { element: all, count: None });
            let members = vec![Member::new("sample", samples)];
            let whole = b.module.declare(TypeDecl::Struct {
                name: String::new(),
                members,
                is_predeclared: true,
            });
            let whole = b.emit(Op::Contents, whole, &[self.handle]);
            let samples = b.member(whole, 0);
            b.index(samples, sample)
        } else {
            b.emit(Op::Contents, all, &[self.handle])
        };
        b.index(texels, at)
    }

    fn load(self, b: &mut Builder<'_>, op: DxOp, inst: &Inst, used: Use) -> Value {
        let (start, level) =
            if op == DxOp::BufferLoad { (1, Value::ABSENT) } else { (2, inst.arg(1)) };
        let has_levels =
            self.kind.is_texture() && !self.is_writable && !self.kind.is_multisampled();
        let at = gather(b, inst, start, self.geometry.coordinates.min(3), Scalar::U32);
        let level = b.or_zero(level, Type::U32);
        let mut arguments = match () {
            () if has_levels => Arguments::new(&[self.handle, b.compose(&[at, level])]),
            () if self.kind.is_multisampled() => Arguments::new(&[self.handle, at, level]),
            () => Arguments::new(&[self.handle, at]),
        };
        let offset = arguments.needed;
        if self.kind.is_texture() && !self.is_writable {
            arguments.offsets(b, inst, 5, self.geometry.offsets);
        }
        let is_plain = used.status.is_none() && arguments.needed == offset;
        if is_plain && (self.is_writable || b.const_bits(level) == Some(0)) {
            let place = self.place(b, inst, start, level);
            return if self.is_writable { b.emit(Op::Load, self.texel, &[place]) } else { place };
        }
        arguments.call(b, ("Load", Effect::Read), self.texel, offset, used)
    }

    fn store(self, b: &mut Builder<'_>, op: DxOp, inst: &Inst) -> Value {
        let start = if op == DxOp::BufferStore { 3 } else { 4 };
        let place = self.place(
            b,
            inst,
            1,
            if op == DxOp::TextureStoreSample { inst.arg(9) } else { Value::ABSENT },
        );
        let scalar = self.texel.scalar().unwrap_or(Scalar::U32);
        let value = if scalar.bits() == 64 && b.ty(inst.arg(start)).matches(Type::U32) {
            let lane = |lane: usize| {
                let words = [0, 1].map(|it| b.or_zero(inst.arg(start + 2 * lane + it), Type::U32));
                b.join_words(scalar, words)
            };
            let lanes: Args = (0..self.texel.lanes().min(2)).map(lane).collect();
            b.compose(&lanes)
        } else {
            gather(b, inst, start, self.texel.lanes(), scalar)
        };
        b.store(place, value, Value::ABSENT)
    }

    fn atomic(
        self,
        b: &mut Builder<'_>,
        atomic: Atomic,
        (inst, start): (&Inst, usize),
        values: [Value; 2],
        used: Use,
    ) -> Outcome {
        let Type::Scalar(held) = self.texel else {
            return refuse("an atomic works on a texel of several channels");
        };
        let place = self.place(b, inst, start, Value::ABSENT);
        interlocked(b, atomic, (&[place], held), values, used)
    }

    /// DXIL has the extents first, and the number of levels or samples in the last lane.
    fn dimensions(self, b: &mut Builder<'_>, inst: &Inst, used: Use) -> Value {
        let is_cube = self.geometry.offsets == 0;
        let extents = self.geometry.coordinates - usize::from(is_cube);
        let has_levels =
            self.kind.is_texture() && !self.is_writable && !self.kind.is_multisampled();
        let level = b.or_zero(inst.arg(1), Type::U32);
        let names_level = has_levels && (used.lanes & 8 != 0 || b.const_bits(level) != Some(0));
        let count = extents + usize::from(names_level || self.kind.is_multisampled());
        let operands = [(self.handle, Want::Any), (level, Want::Unsigned)];
        let (ty, operands) =
            (Type::of(Scalar::U32, count), &operands[..1 + usize::from(names_level)]);
        let size =
            b.intrinsic(("GetDimensions", Intrinsic::MethodWithOut), Effect::Write, ty, operands);
        let lanes = [0, 1, 2, 3].map(|lane| match lane {
            _ if lane < extents => b.lane(size, lane),
            3 if count > extents => b.lane(size, extents),
            _ => b.u32(0),
        });
        b.compose(&lanes)
    }

    fn gradients(self, b: &mut Builder<'_>, inst: &Inst, start: usize) -> [Value; 2] {
        [start, start + 3].map(|start| gather(b, inst, start, self.geometry.axes, Scalar::F32))
    }

    fn sample(self, b: &mut Builder<'_>, op: DxOp, inst: &Inst, used: Use) -> Outcome {
        use DxOp::*;
        // The operands after the offsets: scalars, then gradients, then a clamp.
        let (scalars, has_gradients, has_clamp) = match op {
            Sample => (0, false, true),
            SampleBias | SampleCmp => (1, false, true),
            SampleLevel | SampleCmpLevelZero => (1, false, false),
            SampleGrad => (0, true, true),
            SampleCmpLevel => (2, false, false),
            SampleCmpGrad => (1, true, true),
            SampleCmpBias => (2, false, true),
            _ => return unknown(op),
        };
        let mut values = vec![
            self.handle,
            inst.arg(1),
            gather(b, inst, 2, self.geometry.coordinates, Scalar::F32),
        ];
        values.extend((9..9 + scalars).map(|at| b.or_zero(inst.arg(at), Type::F32)));
        if has_gradients {
            values.extend(self.gradients(b, inst, 9 + scalars));
        }
        let mut arguments = Arguments::new(&values);
        arguments.offsets(b, inst, 6, self.geometry.offsets);
        if has_clamp {
            arguments.clamp(b, inst.arg(inst.args.len() - 1));
        }
        let compares = matches!(
            op,
            SampleCmp | SampleCmpLevelZero | SampleCmpLevel | SampleCmpGrad | SampleCmpBias
        );
        let ty = if compares { Type::F32 } else { self.texel };
        Ok(arguments.call(b, (op.name(), op.effect()), ty, values.len(), used))
    }

    fn gather(self, b: &mut Builder<'_>, op: DxOp, inst: &Inst, used: Use) -> Outcome {
        let mut values = vec![
            self.handle,
            inst.arg(1),
            gather(b, inst, 2, self.geometry.coordinates, Scalar::F32),
        ];
        values.extend((op == DxOp::TextureGatherCmp).then(|| b.or_zero(inst.arg(9), Type::F32)));
        let mut arguments = Arguments::new(&values);
        arguments.offsets(b, inst, 6, self.geometry.offsets.min(2));
        let (name, ty) = if op == DxOp::TextureGatherRaw {
            ("GatherRaw".to_owned(), inst.ty)
        } else {
            let channel = CHANNELS[immediate(b, inst.arg(8))? as usize % 4];
            let stem = if op == DxOp::TextureGather { "Gather" } else { "GatherCmp" };
            (
                format!("{stem}{channel}"),
                Type::Vector(self.texel.scalar().unwrap_or(Scalar::F32), 4),
            )
        };
        Ok(arguments.call(b, (&name, Effect::Read), ty, values.len(), used))
    }

    fn feedback(self, b: &mut Builder<'_>, op: DxOp, inst: &Inst, used: Use) -> Value {
        let mut values = inst.args[..3].to_vec();
        values.push(gather(b, inst, 3, self.geometry.coordinates, Scalar::F32));
        match op {
            DxOp::WriteSamplerFeedbackGrad => values.extend(self.gradients(b, inst, 7)),
            DxOp::WriteSamplerFeedback => {}
            _ => values.push(b.or_zero(inst.arg(7), Type::F32)),
        }
        let mut arguments = Arguments::new(&values);
        if op != DxOp::WriteSamplerFeedbackLevel {
            arguments.clamp(b, inst.arg(inst.args.len() - 1));
        }
        arguments.call(b, (op.name(), Effect::Write), Type::Void, usize::MAX, used)
    }
}
