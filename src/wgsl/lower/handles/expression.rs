//! An index as an expression that the host can work out before it draws.

use crate::dxil::{ResourceClass, ResourceKind};
use crate::interface::{Expression, Load, Operator};
use crate::ir::*;
use crate::opt::members::{Linear, Path, Shape, Step};

/// An expression is a tree, in which a value that is used twice counts twice.
const MAX_NODES: u32 = 96;
const ROW_BYTES: u32 = 16;

/// `None` unless `value` follows from constants and read-only buffers alone.
pub fn expression_of(module: &Module, function: &Function, value: Value) -> Option<Expression> {
    Reader { module, function, budget: MAX_NODES }.word(value)
}

struct Reader<'a> {
    module: &'a Module,
    function: &'a Function,
    budget: u32,
}

fn apply<const N: usize>(operator: Operator, args: [Expression; N]) -> Option<Expression> {
    Some(Expression::Apply(operator, args.into()))
}

impl Reader<'_> {
    /// A value of 32 bits, or a boolean as 0 or 1.
    fn word(&mut self, value: Value) -> Option<Expression> {
        self.budget = self.budget.checked_sub(1)?;
        let inst = &self.function[value];
        match (inst.op, inst.ty) {
            (Op::Absent, _) => Some(Expression::Constant(0)),
            (_, Type::Scalar(scalar)) if scalar.bits() != 32 && scalar != Scalar::Bool => None,
            (Op::Const(bits), _) => Some(Expression::Constant(bits as u32)),
            (Op::Select, Type::Scalar(_)) => apply(
                Operator::Select,
                [self.word(inst.arg(0))?, self.word(inst.arg(1))?, self.word(inst.arg(2))?],
            ),
            (Op::Math(math), Type::Scalar(_)) => self.math(math, inst),
            _ => self.load(inst),
        }
    }

    fn math(&mut self, math: Math, inst: &Inst) -> Option<Expression> {
        use {Expression::Constant, Math as M, Operator as O};
        let first = &self.function[inst.arg(0)];
        if first.ty.matches(Type::Scalar(Scalar::U16)) {
            let half = self.load(first)?;
            return match math {
                M::UResize => Some(half),
                M::SResize => apply(O::AShr, [apply(O::Shl, [half, Constant(16)])?, Constant(16)]),
                _ => None,
            };
        }
        let x = self.word(inst.arg(0))?;
        let operator = match math {
            M::Bitcast | M::UResize => return Some(x),
            M::FToU | M::FToUInRange => return apply(O::FToU, [x]),
            M::FToS | M::FToSInRange => return apply(O::FToS, [x]),
            M::Not => return apply(O::Xor, [x, Constant(inst.ty.scalar()?.mask() as u32)]),
            M::INeg => return apply(O::Sub, [Constant(0), x]),
            M::IAdd => O::Add,
            M::ISub => O::Sub,
            M::IMul => O::Mul,
            M::UDiv | M::UDivNonzero => O::UDiv,
            M::URem | M::URemNonzero => O::URem,
            M::And => O::And,
            M::Or => O::Or,
            M::Xor => O::Xor,
            M::Shl => O::Shl,
            M::LShr => O::LShr,
            M::AShr => O::AShr,
            M::UMin => O::UMin,
            M::UMax => O::UMax,
            M::SMin => O::SMin,
            M::SMax => O::SMax,
            M::IEq | M::INe => O::Eq,
            M::ULt | M::ULe | M::UGt | M::UGe => O::ULt,
            M::SLt | M::SLe | M::SGt | M::SGe => O::SLt,
            _ => return None,
        };
        let y = self.word(inst.arg(1))?;
        let is_swapped = matches!(math, M::UGt | M::SGt | M::ULe | M::SLe);
        let result = apply(operator, if is_swapped { [y, x] } else { [x, y] })?;
        match math {
            M::INe | M::ULe | M::SLe | M::UGe | M::SGe => apply(O::Xor, [result, Constant(1)]),
            _ => Some(result),
        }
    }

    fn load(&mut self, inst: &Inst) -> Option<Expression> {
        let handle = &self.function[inst.arg(0)];
        let (Op::ConstantLoad | Op::BufferLoad, Op::Handle(id)) = (inst.op, handle.op) else {
            return None;
        };
        let resource = Some(&self.module[id]).filter(|it| it.class != ResourceClass::Uav)?;
        let stride = match resource.shape.kind {
            ResourceKind::CBuffer => ROW_BYTES,
            ResourceKind::RawBuffer => 1,
            _ => resource.shape.stride?,
        };
        Some(Expression::Load(Box::new(Load {
            source: resource.source,
            index: self.word(handle.arg(0))?,
            element: self.word(inst.arg(1))?,
            stride,
            offset: self.word(inst.arg(2))?,
            bytes: inst.ty.scalar()?.bytes(),
        })))
    }
}

/// The name of the member that an index mainly comes from, where reflection has one.
pub fn member_read_by(module: &Module, function: &Function, mut value: Value) -> Option<String> {
    while let Op::Math(_) = function[value].op {
        value = function[value].arg(0);
    }
    let load = &function[value];
    let Op::Handle(id) = function[load.arg(0)].op else { return None };
    let whole = Shape::of(module[id].layout.as_ref()?, &module.names)?;
    let mut offset = Linear::default().plus(function, load.arg(2), 1);
    if load.op == Op::ConstantLoad {
        offset = offset.plus(function, load.arg(1), ROW_BYTES);
    }
    let (mut shape, mut name) = (&whole, None);
    for step in Path::find(shape, offset)?.steps {
        match (step, shape) {
            (Step::Member(at), Shape::Struct { fields, .. }) => {
                let field = fields.get(at as usize)?;
                (shape, name) = (&field.shape, Some(field.name.clone()));
            }
            (_, Shape::Array { element, .. }) => shape = element,
            _ => break,
        }
    }
    name
}
