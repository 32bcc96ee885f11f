//! What a ray-tracing shader is given, and what it calls.

use super::code::{Code, MAX_DEPTH, reachable_bodies};
use crate::bitcode::{Module, Operand, Type, TypeId};
use crate::dxil::{DxOp, EntryPoint, Family, Reflection};
use crate::run::{DataFormat, Field, Notation};

/// Bounds the search of a type, which may be a vast tree.
const MAX_TYPE_NODES: u32 = 4096;

/// A payload, a callable's parameter or a hit's attributes, with two words for a 64-bit scalar and
/// one for any other.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parcel {
    /// Of its type.
    pub name: String,
    pub fields: Vec<Field>,
    pub bytes: u32,
}

#[derive(Clone, Debug)]
pub struct RayCall {
    pub op: DxOp,
    /// The contribution to the hit group's index, if it is a constant.
    pub hit_group: Option<u32>,
    /// The index of the miss or callable shader, if it is a constant.
    pub shader: Option<u32>,
    pub parcel: Parcel,
}

#[derive(Clone, Debug, Default)]
pub struct RayUse {
    /// Sorts the shaders of a library as its source has them.
    pub rank: usize,
    pub payload: Parcel,
    pub attributes: Parcel,
    pub calls: Vec<RayCall>,
    /// Whether it reads x, y and z of `DispatchRaysIndex`.
    pub uses_axis: [bool; 3],
    pub uses_hit_objects: bool,
}

impl RayUse {
    /// Empty for the other stages.
    pub fn new(module: &Module, reflection: &Reflection, entry: &EntryPoint) -> Self {
        let Some(function) = entry.function.filter(|_| entry.stage.is_ray_tracing()) else {
            return Self::default();
        };
        let parcel = |ty: TypeId| Some(Parcel::new(module, reflection, module[ty].pointee()?));
        let mut arguments = module[function].params.iter().filter_map(|&ty| parcel(ty));
        let mut it = Self {
            rank: function.index(),
            payload: arguments.next().unwrap_or_default(),
            attributes: arguments.next().unwrap_or_default(),
            ..Self::default()
        };
        for body in reachable_bodies(module, entry) {
            let code = Code { module, body };
            for (op, operands) in code.values().filter_map(|value| code.call(value)) {
                it.uses_hit_objects |= op.family() == Family::HitObject;
                let constant = |at: usize| code.constant(*operands.get(at)?);
                let (hit_group, shader) = match op {
                    DxOp::TraceRay => (constant(3).map(|it| it & 0xf), constant(5)),
                    DxOp::CallShader => (None, constant(0)),
                    DxOp::ReportHit => (None, None),
                    DxOp::DispatchRaysIndex => {
                        let axis = constant(0).and_then(|at| it.uses_axis.get_mut(at as usize));
                        axis.into_iter().for_each(|it| *it = true);
                        continue;
                    }
                    _ => continue,
                };
                let passed = operands.last().and_then(|&it: &Operand| parcel(code.type_of(it)));
                it.calls.extend(passed.map(|parcel| RayCall { op, hit_group, shader, parcel }));
            }
        }
        it
    }

    pub fn calls_of(&self, op: DxOp) -> impl Iterator<Item = &RayCall> {
        self.calls.iter().filter(move |it| it.op == op)
    }
}

impl Parcel {
    fn new(module: &Module, reflection: &Reflection, ty: TypeId) -> Self {
        let name = module[ty].struct_name().unwrap_or("Payload");
        let name = name.split_once('.').map_or(name, |it| it.1).to_owned();
        let mut parcel = Self { name, ..Self::default() };
        let mut pending = vec![(ty, String::new(), false, 0)];
        for _ in 0..MAX_TYPE_NODES {
            let Some((ty, name, is_signed, depth)) = pending.pop() else { break };
            let count = module[ty].member_count().unwrap_or(1).min(MAX_TYPE_NODES.into()) as u32;
            if !matches!(module[ty], Type::Struct { .. } | Type::Array { .. }) {
                parcel.add(name, module.scalar_type(ty), is_signed, count);
                continue;
            }
            let members = module[ty].struct_name().map_or(&[][..], |it| reflection.members_of(it));
            for index in (0..count).rev().filter(|_| depth < MAX_DEPTH) {
                let dot = if name.is_empty() { "" } else { "." };
                let (name, is_signed) = match (&module[ty], members.get(index as usize)) {
                    (Type::Array { .. }, _) => (format!("{name}[{index}]"), is_signed),
                    (_, Some(it)) => (format!("{name}{dot}{}", it.name), it.is_signed),
                    // A matrix is a structure around its rows.
                    (_, None) if count == 1 && depth > 0 => (name.clone(), is_signed),
                    (_, None) => (format!("{name}{dot}m{index}"), false),
                };
                let member = module[ty].member(index.into());
                pending.extend(member.map(|ty| (ty, name, is_signed, depth + 1)));
            }
        }
        parcel
    }

    fn add(&mut self, name: String, scalar: &Type, is_signed: bool, count: u32) {
        let notation = match () {
            () if scalar.is_float() => Notation::Float,
            () if is_signed => Notation::Signed,
            () => Notation::Unsigned,
        };
        let bytes = scalar.scalar_bits().filter(|it| matches!(it, 16 | 64)).map_or(4, |it| it / 8);
        let (format, step) = (DataFormat::new(notation, bytes as u8), bytes.max(4));
        self.fields.push(Field::vector(name, format, self.bytes, count).with_column_step(step));
        self.bytes += step * count;
    }

    /// The byte and the format of each scalar.
    pub fn scalars(&self) -> impl Iterator<Item = (u32, DataFormat)> {
        let fields = self.fields.iter();
        fields.flat_map(|it| (0..it.columns).map(|column| (it.offset_of(0, column), it.format)))
    }

    /// Whether the two hold the same kinds of scalars, whatever their names.
    pub fn is_like(&self, other: &Self) -> bool {
        let kind = |(_, it): (u32, DataFormat)| (it.notation == Notation::Float, it.bytes);
        self.scalars().map(kind).eq(other.scalars().map(kind))
    }

    pub fn holds_barycentrics(&self) -> bool {
        self.scalars().map(|it| it.1).eq([DataFormat::FLOAT; 2])
    }
}
