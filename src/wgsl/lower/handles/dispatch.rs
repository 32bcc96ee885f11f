//! A use of a handle that is chosen at run time: a call of a function that switches on its number.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::dxil::{DxOp, Family, ResourceKind};
use crate::ir::*;

/// A resource, with an element if it is an array.
pub type Arm = (ResourceId, Option<u32>);

/// What a handle's number stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Options {
    /// An index into a binding array.
    ElementOf(ResourceId),
    OneOf(Rc<[Arm]>),
}

impl Options {
    /// They all have its shape.
    fn first(&self) -> ResourceId {
        match self {
            Self::ElementOf(array) => *array,
            Self::OneOf(arms) => arms[0].0,
        }
    }
}

#[derive(Clone)]
pub enum Operand {
    Plain(Value),
    Chosen(Options, Value),
}

/// What a switching function is specialised for in one operand.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Pattern {
    /// Offsets and masks must still be constants inside it.
    Floating(Op, Type),
    Passed(Type),
    Chosen(Options),
}

#[derive(Default)]
pub struct Dispatcher {
    functions: FxHashMap<(Op, Type, Vec<Pattern>), CalleeId>,
}

impl Dispatcher {
    pub fn apply(
        &mut self,
        b: &mut Builder<'_>,
        mut op: Op,
        ty: Type,
        mut operands: Vec<Operand>,
    ) -> Value {
        // These are refused, whichever the resource.
        let is_unread = matches!(op, Op::Dx(op) if matches!(op.family(), Family::HitObject | Family::WorkGraph));
        for operand in &mut operands {
            if let Operand::Chosen(Options::OneOf(arms), number) = operand
                && let Some(number) = b.const_bits(*number).or(is_unread.then_some(0))
                && let Some(&arm) = arms.get(number as usize).or(arms.last())
            {
                *operand = Operand::Chosen(Options::OneOf([arm].into()), Value::ABSENT);
            }
        }
        if operands.iter().all(|operand| switched_arms(operand).is_none()) {
            let args: Vec<Value> = operands.iter().map(|operand| resolved(b, operand)).collect();
            return b.emit(op, ty, &args);
        }
        if matches!(op, Op::Dx(DxOp::TraceRay | DxOp::RayQuery_TraceRayInline)) {
            let args = with_arms_appended(b, &operands);
            return b.emit(op, ty, &args);
        }
        take_derivatives_outside(b, &mut op, &mut operands);
        let (mut patterns, mut args) = (Vec::new(), Vec::new());
        for operand in operands {
            let (pattern, passed) = match operand {
                Operand::Plain(value)
                    if b[value].op.is_floating() && !is_data(op, patterns.len()) =>
                {
                    (Pattern::Floating(b[value].op, b.ty(value)), Value::ABSENT)
                }
                Operand::Plain(Value::ABSENT) => {
                    (Pattern::Floating(Op::Absent, Type::Void), Value::ABSENT)
                }
                Operand::Plain(value) => (Pattern::Passed(b.ty(value).with_sign(false)), value),
                Operand::Chosen(Options::OneOf(arms), _) if arms.len() == 1 => {
                    (Pattern::Chosen(Options::OneOf(arms)), Value::ABSENT)
                }
                Operand::Chosen(options, number) => (Pattern::Chosen(options), number),
            };
            patterns.push(pattern);
            args.extend((passed != Value::ABSENT).then_some(passed));
        }
        let key = (op, ty, patterns);
        let callee = match self.functions.get(&key) {
            Some(&known) => known,
            None => {
                let callee = self.write_function(b, op, ty, &key.2);
                *self.functions.entry(key).or_insert(callee)
            }
        };
        b.call(callee, &args)
    }

    fn write_function(
        &mut self,
        caller: &mut Builder<'_>,
        op: Op,
        ty: Type,
        patterns: &[Pattern],
    ) -> CalleeId {
        let mut function = Function::new(String::new());
        function.result = (ty != Type::Void).then_some(ty);
        let mut b = Builder::new(caller.module, &mut function, BlockId::ENTRY);
        b.origin = caller.origin;
        let mut operands = Vec::new();
        for (position, pattern) in patterns.iter().enumerate() {
            let mut param = |ty: Type, name: &str| {
                let param = b.function.add_param(BlockId::ENTRY, ty, b.origin);
                b.function.names.insert(param, name.to_owned());
                param
            };
            operands.push(match pattern {
                Pattern::Passed(ty) => Operand::Plain(param(*ty, operand_name(op, position))),
                Pattern::Chosen(Options::OneOf(arms)) if arms.len() == 1 => {
                    Operand::Chosen(Options::OneOf(arms.clone()), Value::ABSENT)
                }
                Pattern::Chosen(options) => {
                    Operand::Chosen(options.clone(), param(Type::U32, "slot"))
                }
                Pattern::Floating(Op::Const(bits), Type::Scalar(scalar)) => {
                    Operand::Plain(b.constant(*scalar, *bits))
                }
                Pattern::Floating(..) => Operand::Plain(Value::ABSENT),
            });
        }
        let switched = operands
            .iter()
            .enumerate()
            .find_map(|(position, operand)| Some((position, switched_arms(operand)?)));
        if let Some((position, (arms, selector))) = switched {
            let first = b.module[arms[0].0].name.clone();
            b.function.name = b.module.names.claim(&format!(
                "{} {}",
                verb(op),
                first.strip_suffix("_0").unwrap_or(&first)
            ));
            let mut cases = Vec::new();
            for (number, &arm) in (0..).zip(arms.iter()) {
                b.block = b.function.add_block();
                cases.push((number, Edge { target: b.block, args: Args::new() }));
                let mut operands = operands.clone();
                operands[position] = Operand::Chosen(Options::OneOf([arm].into()), Value::ABSENT);
                let result = self.apply(&mut b, op, ty, operands);
                b.terminate(Terminator::Return(if ty == Type::Void {
                    Value::ABSENT
                } else {
                    result
                }));
            }
            // Direct3D leaves an index past the array undefined; here it does nothing, and reads 0.
            b.block = b.function.add_block();
            let (default, zero) = (Edge { target: b.block, args: Args::new() }, b.zero(ty));
            b.terminate(Terminator::Return(zero));
            b.block = BlockId::ENTRY;
            b.terminate(Terminator::Switch { selector, cases, default });
        }
        let (effect, id) = (caller.module.effect(op), caller.module.add_function(function));
        caller.module.callee_for(id, effect)
    }
}

fn switched_arms(operand: &Operand) -> Option<(Rc<[Arm]>, Value)> {
    match operand {
        Operand::Chosen(Options::OneOf(arms), number) if arms.len() > 1 => {
            Some((arms.clone(), *number))
        }
        _ => None,
    }
}

/// A query or a payload cannot be passed to a function. So the handle's number takes its place, and
/// the handles that it chooses among follow the operands.
fn with_arms_appended(b: &mut Builder<'_>, operands: &[Operand]) -> Vec<Value> {
    let (mut args, mut handles) = (Vec::new(), Vec::new());
    for operand in operands {
        let Some((arms, number)) = switched_arms(operand) else {
            args.push(resolved(b, operand));
            continue;
        };
        args.push(number);
        for &arm in arms.iter() {
            handles.push(resolved(b, &Operand::Chosen(Options::OneOf([arm].into()), number)));
        }
    }
    [args, handles].concat()
}

fn resolved(b: &mut Builder<'_>, operand: &Operand) -> Value {
    let (resource, element) = match operand {
        Operand::Plain(value) => return *value,
        Operand::Chosen(Options::ElementOf(array), number) => (*array, *number),
        Operand::Chosen(Options::OneOf(arms), _) => {
            (arms[0].0, arms[0].1.map_or(Value::ABSENT, |element| b.u32(element)))
        }
    };
    b.emit(Op::Handle(resource), Type::Handle, &[element])
}

/// Whether an operand is an index or a stored value, which one function can take for all its calls.
fn is_data(op: Op, position: usize) -> bool {
    let name = operand_name(op, position);
    op != Op::ConstantLoad
        && (name == "index" || name.starts_with("value") || name.starts_with("coord"))
}

fn operand_name(op: Op, position: usize) -> &'static str {
    match (op, position) {
        (Op::Dx(op), _) => op.operands().get(position).copied().unwrap_or("operand"),
        (_, 1) => "index",
        (_, 2) => "offset",
        _ => "value",
    }
}

fn verb(op: Op) -> &'static str {
    match op {
        Op::Dx(op) if op.family() == Family::Sampling => "sample",
        Op::Dx(DxOp::GetDimensions) | Op::BufferSize => "size of",
        Op::Dx(DxOp::BufferUpdateCounter) => "count",
        Op::Dx(DxOp::AtomicBinOp | DxOp::AtomicCompareExchange) | Op::BufferAtomic(_) => "update",
        Op::Dx(DxOp::TextureStore | DxOp::BufferStore) | Op::BufferStore => "write",
        _ => "read",
    }
}

/// The lanes of a quad may take different arms, where they could not see each other's coordinates.
fn take_derivatives_outside(b: &mut Builder<'_>, op: &mut Op, operands: &mut Vec<Operand>) {
    const COORDINATES: usize = 2;
    const AFTER_OFFSETS: usize = 9;
    let (Op::Dx(DxOp::Sample | DxOp::SampleBias), Some(Operand::Chosen(options, _))) =
        (*op, operands.first())
    else {
        return;
    };
    let axes = match b.module[options.first()].shape.kind {
        ResourceKind::Texture1D | ResourceKind::Texture1DArray => 1,
        ResourceKind::Texture2D | ResourceKind::Texture2DArray => 2,
        _ => 3,
    };
    let float = |b: &Builder<'_>, operand: Option<&Operand>| match operand {
        Some(Operand::Plain(value)) if b.ty(*value) == Type::F32 => Some(*value),
        _ => None,
    };
    let bias = (*op == Op::Dx(DxOp::SampleBias)).then(|| operands.remove(AFTER_OFFSETS));
    let scale = float(b, bias.as_ref()).map(|bias| b.math(Math::Exp2, &[bias]));
    let mut gradients = Vec::new();
    for derivative in [DxOp::DerivCoarseX, DxOp::DerivCoarseY] {
        for axis in 0..3 {
            let coordinate = float(b, operands.get(COORDINATES + axis)).filter(|_| axis < axes);
            let gradient =
                coordinate.map(|coordinate| b.emit(Op::Dx(derivative), Type::F32, &[coordinate]));
            let gradient = gradient.map(|gradient| {
                scale.map_or(gradient, |scale| b.math(Math::FMul, &[gradient, scale]))
            });
            gradients.push(Operand::Plain(gradient.unwrap_or(Value::ABSENT)));
        }
    }
    operands.splice(AFTER_OFFSETS..AFTER_OFFSETS, gradients);
    *op = Op::Dx(DxOp::SampleGrad);
}
