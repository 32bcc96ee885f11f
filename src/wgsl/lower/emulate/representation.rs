//! How values of an emulated type are held.
//!
//! | Type | Held as |
//! |---|---|
//! | 16-bit integer | `u32`, with the top half zero |
//! | half | `f32`, with a value that a half can have |
//! | 64-bit integer, double | `vec2u(low, high)`; a vector of them is an array |

use super::operations;
use crate::ir::{Args, Builder, Inst, Math, Module, Op, Scalar, Type, TypeDecl, Value};

pub const PAIR: Type = Type::Vector(Scalar::U32, 2);

/// The types that are emulated.
#[derive(Default)]
pub struct Emulated(Vec<Scalar>);

impl Emulated {
    pub fn add(&mut self, scalar: Scalar) {
        self.0.push(scalar);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, scalar: Scalar) -> bool {
        self.0.contains(&scalar.with_sign(false))
    }

    /// The type that holds `ty`. Arrays nest only as deep as the passes build them.
    pub fn retype(&self, module: &mut Module, ty: Type) -> Type {
        match (ty, ty.scalar().filter(|&scalar| self.has(scalar))) {
            (_, Some(Scalar::F16)) => ty.with_scalar(Scalar::F32),
            (_, Some(Scalar::U16 | Scalar::I16)) => ty.with_scalar(Scalar::U32),
            (Type::Vector(_, lanes), Some(_)) => {
                module.declare(TypeDecl::Array { element: PAIR, count: Some(lanes.into()) })
            }
            (_, Some(_)) => PAIR,
            (Type::Declared(id), None) => match module[id] {
                TypeDecl::Array { element, count } => {
                    let element = self.retype(module, element);
                    module.declare(TypeDecl::Array { element, count })
                }
                _ => ty,
            },
            _ => ty,
        }
    }

    pub fn retype_globals(&self, module: &mut Module) {
        for position in 0..module.globals.len() {
            let mut element = module.globals[position].ty;
            let ty = self.retype(module, element);
            while matches!(element, Type::Declared(_)) {
                element = module.part_type(element, 0);
            }
            let global = &mut module.globals[position];
            if let (Some(bits), Some(scalar)) = (&mut global.initializer, element.scalar())
                && ty != global.ty
            {
                *bits = bits.iter().flat_map(|&bits| held_bits(scalar, bits)).collect();
            }
            global.ty = ty;
        }
    }

    /// Constants and globals belong to no block, so they change where they are used.
    pub fn operand(&self, b: &mut Builder<'_>, value: Value) -> Value {
        match (b[value].op, b.ty(value)) {
            (Op::Const(bits), Type::Scalar(scalar)) if self.has(scalar) => {
                let lanes: Vec<_> = held_bits(scalar, bits).collect();
                b.constant_lanes(
                    if scalar == Scalar::F16 { Scalar::F32 } else { Scalar::U32 },
                    &lanes,
                )
            }
            (Op::Global(id), _) => b.global(id),
            _ => value,
        }
    }

    /// Builds `inst` on held values. `types` are those that its operands had.
    pub fn rebuild(&self, b: &mut Builder<'_>, inst: &Inst, types: &[Type]) -> Value {
        // Each result is rounded with integer arithmetic, which keeps it from being fused.
        b.is_precise = false;
        let args: Args = inst.args.iter().map(|&arg| self.operand(b, arg)).collect();
        let ty = self.retype(b.module, inst.ty);
        let is_array = inst.ty.lanes() > 1 && matches!(ty, Type::Declared(_));
        let lane_of_each = |b: &mut Builder<'_>, lane| -> Args {
            args.iter().zip(types).map(|(&arg, &ty)| lane_of(b, arg, ty, lane)).collect()
        };
        let lanes: Args = match inst.op {
            Op::Math(Math::Dot) => {
                let sum = b.math(Math::Dot, &args);
                return operations::round_to_half(b, sum);
            }
            Op::Math(math) => {
                let [from, to] = [types[0], inst.ty].map(|ty| ty.scalar().unwrap_or(Scalar::U32));
                let lanes = (0..inst.ty.lanes()).map(|lane| {
                    let mut args = lane_of_each(b, lane);
                    for (arg, ty) in args.iter_mut().zip(types) {
                        *arg = self.hold(b, *arg, ty.scalar().unwrap_or(from));
                    }
                    let result = operations::build(b, math, from, to, &args);
                    self.release(b, result, to)
                });
                lanes.collect()
            }
            Op::Swizzle(lanes) if matches!(b.ty(args[0]), Type::Declared(_)) => lanes
                .as_slice()
                .iter()
                .map(|&at| lane_of(b, args[0], types[0], at.into()))
                .collect(),
            Op::Select if is_array => {
                let lanes = (0..inst.ty.lanes()).map(|lane| {
                    let args = lane_of_each(b, lane);
                    b.emit(Op::Select, PAIR, &args)
                });
                lanes.collect()
            }
            Op::Compose if is_array && !args.is_empty() => {
                let parts = args.iter().zip(types);
                let lanes =
                    parts.flat_map(|(&arg, &ty)| (0..ty.lanes()).map(move |at| (arg, ty, at)));
                let lanes = lanes.cycle().take(inst.ty.lanes());
                lanes.map(|(arg, ty, at)| lane_of(b, arg, ty, at)).collect()
            }
            op => return b.emit(op, ty, &args),
        };
        if is_array { b.emit(Op::Compose, ty, &lanes) } else { b.compose(&lanes) }
    }

    /// Where an operation mixes a native type with an emulated one, both are held for its duration.
    fn hold(&self, b: &mut Builder<'_>, value: Value, scalar: Scalar) -> Value {
        match scalar.bits() {
            _ if self.has(scalar) => value,
            16 if scalar.is_float() => b.convert(Math::FResize, Scalar::F32, value),
            16 => b.convert(Math::UResize, Scalar::U32, value),
            64 => {
                let words = b.split_words(value);
                b.compose(&words)
            }
            _ => value,
        }
    }

    fn release(&self, b: &mut Builder<'_>, held: Value, scalar: Scalar) -> Value {
        match scalar.bits() {
            _ if self.has(scalar) => held,
            16 if scalar.is_float() => b.convert(Math::FResize, scalar, held),
            16 => b.convert(Math::UResize, scalar, held),
            64 => {
                let words = [0, 1].map(|lane| b.lane(held, lane));
                b.join_words(scalar, words)
            }
            _ => held,
        }
    }
}

/// One lane of `value`, which holds the type `ty`. A scalar stands for every lane.
fn lane_of(b: &mut Builder<'_>, value: Value, ty: Type, lane: usize) -> Value {
    match b.ty(value) {
        _ if ty.lanes() == 1 => value,
        Type::Declared(_) => {
            let index = b.u32(lane as u32);
            b.index(value, index)
        }
        _ => b.lane(value, lane),
    }
}

fn held_bits(scalar: Scalar, bits: u64) -> impl Iterator<Item = u64> {
    let low = match scalar {
        Scalar::F16 => half::f16::from_bits(bits as u16).to_f32().to_bits().into(),
        _ => bits & Scalar::U32.mask(),
    };
    [low, bits >> 32].into_iter().take(if scalar.bits() == 64 { 2 } else { 1 })
}
