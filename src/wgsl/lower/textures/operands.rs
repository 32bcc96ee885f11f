//! An operation's operands by their names in the op table, and texels as its result type.

use super::{Outcome, malformed};
use crate::dxil::DxOp;
use crate::ir::{Atomic, Builder, Inst, Math, ResourceId, Scalar, Type, Value};

pub type Lanes = crate::ir::Args;

#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub op: DxOp,
    pub inst: &'a Inst,
}

impl Operands<'_> {
    pub fn has(self, name: &str) -> bool {
        self.op.operands().contains(&name)
    }

    fn position(self, name: &str) -> Option<usize> {
        self.op.operands().iter().position(|&known| known == name)
    }

    /// The operand `skip` places after the named one; absent if the operation has none such.
    fn after(self, name: &str, skip: usize) -> Value {
        self.position(name).map_or(Value::ABSENT, |position| self.inst.arg(position + skip))
    }

    pub fn get(self, name: &str) -> Value {
        self.after(name, 0)
    }

    pub fn handle(self, b: &Builder<'_>, position: usize) -> Outcome<(ResourceId, Value)> {
        let handle = b.handle(self.inst.arg(position));
        handle.ok_or_else(|| malformed(format!("{} is not given a resource", self.op)))
    }

    /// `count` operands from the named one on, with 0 for those that are left out.
    pub fn run(self, b: &mut Builder<'_>, first: &str, count: usize, ty: Type) -> Outcome<Lanes> {
        let (start, mut lanes) = (self.position(first), Lanes::new());
        for skip in 0..count {
            let given = start.map_or(Value::ABSENT, |start| self.inst.arg(start + skip));
            let value = b.or_zero(given, ty);
            if !b.ty(value).matches(ty) {
                return Err(malformed(format!("the {first} operand of {} must be {ty}", self.op)));
            }
            lanes.push(value);
        }
        Ok(lanes)
    }

    pub fn float(self, b: &mut Builder<'_>, name: &str) -> Outcome {
        Ok(self.run(b, name, 1, Type::F32)?[0])
    }

    pub fn integer(self, b: &mut Builder<'_>, name: &str) -> Outcome {
        Ok(self.run(b, name, 1, Type::U32)?[0])
    }

    pub fn immediate(self, b: &Builder<'_>, name: &str) -> Outcome<u64> {
        let bits = b.const_bits(self.get(name));
        bits.ok_or_else(|| malformed(format!("the {name} operand of {} must be constant", self.op)))
    }

    /// The texel offsets, each cut to `bits` signed bits as the hardware does.
    pub fn offsets(self, b: &mut Builder<'_>, count: usize, bits: u64) -> Outcome<Lanes> {
        let given = self.run(b, "offset0", count, Type::U32)?;
        let cut = |offset| {
            if b.const_bits(offset) == Some(0) {
                return offset;
            }
            let raised = b.math_with(Math::Shl, offset, 32 - bits);
            b.math_with(Math::AShr, raised, 32 - bits)
        };
        Ok(given.into_iter().map(cut).collect())
    }

    /// The four values of a store, as channels of type `scalar`.
    pub fn stored(self, b: &mut Builder<'_>, scalar: Scalar) -> Outcome<Lanes> {
        let channel = |skip| {
            let value = b.or_zero(self.after("value0", skip), Type::Scalar(scalar));
            convert(b, value, scalar, scalar.is_signed())
        };
        (0..4).map(channel).collect()
    }

    /// An atomic's kind, its value and its comparand, which may be absent.
    pub fn atomic(self, b: &mut Builder<'_>) -> Outcome<(Atomic, Value, Value)> {
        let ty = self.inst.ty;
        if !matches!(ty, Type::Scalar(Scalar::U32 | Scalar::U64)) {
            return Err(malformed("an atomic needs a 32- or 64-bit integer"));
        }
        let value = self.run(b, "new_value", 1, ty)?[0];
        if self.op == DxOp::AtomicCompareExchange {
            return Ok((Atomic::CompareExchange, value, self.run(b, "compare_value", 1, ty)?[0]));
        }
        let atomic = Atomic::from_code(self.immediate(b, "atomic_op")?);
        Ok((atomic.ok_or_else(|| malformed("there is no such atomic"))?, value, Value::ABSENT))
    }

    /// A scalar or a vector of 32-bit channels, as the operation's result.
    pub fn result(self, b: &mut Builder<'_>, channels: Value) -> Outcome {
        let (wanted, given) = (self.inst.ty, b.ty(channels));
        let Some(scalar) = wanted.scalar().filter(|_| wanted.lanes() == given.lanes()) else {
            return Err(malformed(format!("{} cannot give {wanted}", self.op)));
        };
        if wanted.matches(given) {
            return Ok(channels);
        }
        let converted = |lane| {
            let channel = b.lane(channels, lane);
            convert(b, channel, scalar, false)
        };
        let lanes: Lanes = (0..given.lanes()).map(converted).collect::<Outcome<_>>()?;
        Ok(b.compose(&lanes))
    }
}

/// Between a 32-bit channel and an overload's type. Floats and integers meet by their bits.
fn convert(b: &mut Builder<'_>, value: Value, to: Scalar, is_signed: bool) -> Outcome {
    let from = match b.ty(value) {
        Type::Scalar(from) if [from, to].iter().all(|it| matches!(it.bits(), 16 | 32)) => from,
        _ => return Err(malformed("a texel's channels must be 16- or 32-bit numbers")),
    };
    if from.matches(to) && from.bits() == 32 {
        return Ok(value);
    }
    let word = match from {
        Scalar::F16 | Scalar::F32 => b.convert(Math::FResize, Scalar::F32, value),
        _ if is_signed => b.convert(Math::SResize, Scalar::I32, value),
        _ => b.convert(Math::UResize, Scalar::U32, value),
    };
    let (word_type, resize) =
        if to.is_float() { (Scalar::F32, Math::FResize) } else { (Scalar::U32, Math::UResize) };
    let word = b.bitcast(word_type, word);
    Ok(b.convert(resize, to, word))
}

/// Four channels from those that a format has: the others read as 0, and alpha as 1.
pub fn with_default_channels(b: &mut Builder<'_>, channels: &[Value]) -> Value {
    let ty = channels.first().map_or(Type::U32, |&first| b.ty(first));
    let (zero, one) = (b.zero(ty), if ty.is_float() { b.f32(1.0) } else { b.u32(1) });
    let mut texel = [zero, zero, zero, one];
    texel[..channels.len()].copy_from_slice(channels);
    b.compose(&texel)
}
