//! Constant, structured and raw buffers.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Context, Outcome, Use, as_they_are, interlocked, method, refuse};
use crate::dxil::{Layout, ResourceClass, ResourceKind};
use crate::hlsl::memory::{self, Packing, ROW_BYTES, Spot};
use crate::ir::*;
use crate::opt::members::Linear;

const NO_MEMBER: &str = "the address lies outside the buffer's type";

/// From the start of the constant buffer, or of the element.
pub fn offset_of(function: &Function, inst: &Inst, kind: ResourceKind) -> Linear {
    let row = match kind {
        ResourceKind::StructuredBuffer => Linear::default(),
        _ => Linear::default().plus(function, inst.arg(1), ROW_BYTES),
    };
    row.plus(function, inst.arg(2), 1)
}

/// For each load of a scalar from a raw buffer: the lanes that are loaded with it.
pub struct RawLoads(FxHashMap<Value, Range<u32>>);

impl RawLoads {
    pub fn of(module: &Module, function: &Function) -> Self {
        let mut found = FxHashMap::default();
        for block in &function.blocks {
            for stretch in block.insts.split(|&it| module.changes_memory(&function[it])) {
                let loads = stretch
                    .iter()
                    .filter(|&&it| function[it].op == Op::BufferLoad)
                    .filter_map(|&value| {
                        let inst = &function[value];
                        let lane =
                            function.const_bits(inst.arg(2))? as u32 / inst.ty.scalar()?.bytes();
                        Some((value, (inst.arg(0), inst.arg(1), inst.ty, lane / 4), lane))
                    });
                let mut groups: FxHashMap<_, Range<u32>> = FxHashMap::default();
                for (_, key, lane) in loads.clone() {
                    let lanes = groups.entry(key).or_insert(lane..lane + 1);
                    *lanes = lanes.start.min(lane)..lanes.end.max(lane + 1);
                }
                found.extend(
                    loads.filter_map(|(value, key, _)| Some((value, groups.get(&key)?.clone()))),
                );
            }
        }
        Self(found)
    }

    pub fn around(&self, load: Value) -> Option<Range<u32>> {
        self.0.get(&load).cloned()
    }
}

/// Splits a computed address into whole rows and words, which any flat array has.
fn in_words(b: &mut Builder<'_>, offset: &Linear, scalar: Scalar, is_rows: bool) -> Linear {
    let (address, unit) = (offset.build(b), if is_rows { 4 } else { scalar.bytes().min(4) });
    let word = b.math_with(Math::LShr, address, unit.ilog2().into());
    let terms = if is_rows {
        let row = b.math_with(Math::LShr, address, ROW_BYTES.ilog2().into());
        [(row, ROW_BYTES), (b.math_with(Math::And, word, 3), 4)][..].into()
    } else {
        [(word, unit)][..].into()
    };
    Linear { constant: 0, terms }
}

impl Context<'_> {
    /// The place of the constant buffer or of the element, its layout, and the offset in it.
    fn contents(
        &self,
        b: &mut Builder<'_>,
        inst: &Inst,
        scalar: Scalar,
    ) -> Outcome<((Value, &Layout), Linear)> {
        let binding = self.binding(b, inst.arg(0))?;
        let Some((layout, ty)) = &binding.contents else {
            return refuse("the buffer has no layout");
        };
        let is_rows = binding.shape.kind != ResourceKind::StructuredBuffer;
        let root = if is_rows {
            b.emit(Op::Contents, *ty, &[inst.arg(0)])
        } else {
            let all = b.module.declare(TypeDecl::Array { element: *ty, count: None });
            let all = b.emit(Op::Contents, all, &[inst.arg(0)]);
            b.index(all, inst.arg(1))
        };
        let mut offset = offset_of(b.function, inst, binding.shape.kind);
        if !offset.terms.is_empty() && !Spot::exists(layout, &offset, scalar) {
            if is_rows && scalar.bits() < 32 {
                return refuse("a 16-bit constant is read at a computed byte");
            }
            offset = in_words(b, &offset, scalar, is_rows);
        }
        let packing = if is_rows { Packing::Rows } else { Packing::Natural };
        if Spot::find(layout, &offset).is_some_and(|it| !it.is_addressable(packing)) {
            return refuse("a computed address leads into a matrix");
        }
        Ok(((root, layout), offset))
    }

    fn is_raw(&self, b: &Builder<'_>, inst: &Inst) -> Outcome<bool> {
        Ok(self.binding(b, inst.arg(0))?.shape.kind == ResourceKind::RawBuffer)
    }

    /// `Load3` for words, and `Load<float3>` for any other type.
    fn raw_method(&self, stem: &str, ty: Type) -> String {
        match (ty.scalar().unwrap_or(Scalar::U32).with_sign(false), ty.lanes()) {
            (Scalar::U32, 1) => stem.to_owned(),
            (Scalar::U32, lanes) => format!("{stem}{lanes}"),
            (scalar, lanes) => format!("{stem}<{}>", self.out.types.vector(scalar, lanes)),
        }
    }

    pub(super) fn buffer_load(
        &self,
        b: &mut Builder<'_>,
        inst: &Inst,
        used: Use,
        lanes: Option<Range<u32>>,
    ) -> Outcome {
        let scalar = inst.ty.scalar().unwrap_or(Scalar::U32);
        if let Some(status) = used.status {
            method(b, "Load", Effect::Write, Type::Void, &[inst.arg(0), inst.arg(1), status]);
        }
        if self.is_raw(b, inst)? {
            let Some((lanes, offset)) = lanes.zip(b.const_bits(inst.arg(2))) else {
                return refuse(NO_MEMBER);
            };
            let address =
                b.math_with(Math::IAdd, inst.arg(1), (lanes.start * scalar.bytes()).into());
            let ty = Type::of(scalar, lanes.len());
            let loaded =
                method(b, &self.raw_method("Load", ty), Effect::Read, ty, &[inst.arg(0), address]);
            return Ok(b.lane(loaded, (offset as u32 / scalar.bytes() - lanes.start) as usize));
        }
        let is_mutable = self.binding(b, inst.arg(0))?.shape.class == ResourceClass::Uav;
        let (whole, offset) = self.contents(b, inst, scalar)?;
        match memory::load(b, whole, is_mutable, &offset, scalar) {
            Some(value) => Ok(value),
            // Direct3D leaves what lies past the declared size undefined.
            None if offset.terms.is_empty() && offset.constant >= whole.1.size() => {
                Ok(b.zero(inst.ty))
            }
            None => refuse(NO_MEMBER),
        }
    }

    pub(super) fn buffer_store(&self, b: &mut Builder<'_>, inst: &Inst) -> Outcome {
        let values = inst.args.get(3..).unwrap_or_default();
        let scalar = b.ty(inst.arg(3)).scalar().unwrap_or(Scalar::U32);
        if !self.is_raw(b, inst)? {
            let (whole, offset) = self.contents(b, inst, scalar)?;
            return memory::store(b, whole, &offset, values)
                .map_or_else(|| refuse(NO_MEMBER), |()| Ok(Value::ABSENT));
        }
        let mut address = b.math(Math::IAdd, &[inst.arg(1), inst.arg(2)]);
        for lanes in values.chunks(4) {
            let value = b.compose(lanes);
            let mut operands = as_they_are(&[inst.arg(0), address]);
            // The overload goes by the type of the value, whatever the name says.
            let want = if scalar.is_float() { Want::Result } else { Want::Unsigned };
            operands.push((value, want));
            let name = self.raw_method("Store", b.ty(value));
            b.intrinsic((&name, Intrinsic::Method), Effect::Write, Type::Void, &operands);
            address = b.math_with(Math::IAdd, address, (4 * scalar.bytes()).into());
        }
        Ok(Value::ABSENT)
    }

    pub(super) fn buffer_atomic(
        &self,
        b: &mut Builder<'_>,
        atomic: Atomic,
        inst: &Inst,
        used: Use,
    ) -> Outcome {
        let (scalar, values) =
            (inst.ty.scalar().unwrap_or(Scalar::U32), [inst.arg(3), inst.arg(4)]);
        if self.is_raw(b, inst)? {
            return interlocked(b, atomic, (&[inst.arg(0), inst.arg(1)], scalar), values, used);
        }
        let ((root, layout), offset) = self.contents(b, inst, scalar)?;
        let Some(spot) = Spot::find(layout, &offset) else { return refuse(NO_MEMBER) };
        let place = spot.place(b, root);
        interlocked(b, atomic, (&[place], spot.scalar()), values, used)
    }

    pub(super) fn buffer_size(&self, b: &mut Builder<'_>, inst: &Inst) -> Outcome {
        // A structured buffer also tells its stride.
        let ty = Type::of(Scalar::U32, if self.is_raw(b, inst)? { 1 } else { 2 });
        let size = b.intrinsic(
            ("GetDimensions", Intrinsic::MethodWithOut),
            Effect::Write,
            ty,
            &as_they_are(&[inst.arg(0)]),
        );
        Ok(b.lane(size, 0))
    }
}
