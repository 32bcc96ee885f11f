//! The operations just below an instruction, which rule most idioms out at once.

use crate::ir::{Function, Inst, Math, Op, Scalar, Type, Value};

// One bit for each operation that an idiom looks for there.
pub const SUM: u8 = 1;
pub const DIFFERENCE: u8 = 1 << 1;
pub const PRODUCT: u8 = 1 << 2;
pub const RSQRT: u8 = 1 << 3;
pub const LOG2: u8 = 1 << 4;
pub const SATURATE: u8 = 1 << 5;
pub const SELECT: u8 = 1 << 6;
const LANE: u8 = 1 << 7;

pub struct Pattern {
    pub math: Math,
    pub operands: [Value; 2],
    of_operands: u8,
    /// Of the operands of those operands that are products.
    of_factors: u8,
}

/// Whether an idiom may end in `inst`, judging by its own operation.
#[inline]
pub fn may_end_one(inst: &Inst) -> bool {
    use Math::*;
    let (Op::Math(math), Type::Scalar(_)) = (inst.op, inst.ty) else { return false };
    matches!(math, FAdd | FSub | FMul | FMin | SMin | UMin | Exp2 | Sqrt | Dot | FToS)
}

impl Pattern {
    /// For an instruction that [`may_end_one`]; `None` if its operands say that it does not.
    #[inline]
    pub fn of(function: &Function, inst: &Inst) -> Option<Self> {
        // WGSL has few functions of doubles.
        let (Op::Math(math), false) = (inst.op, inst.ty == Type::Scalar(Scalar::F64)) else {
            return None;
        };
        let operands = [inst.arg(0), inst.arg(1)];
        let (mut of_operands, mut of_factors) = (0, 0);
        for operand in [&function[operands[0]], &function[operands[1]]] {
            of_operands |= bit(operand);
            if let Op::Math(Math::FMul) = operand.op {
                of_factors |= bit(&function[operand.arg(0)]) | bit(&function[operand.arg(1)]);
            }
        }
        let pattern = Self { math, operands, of_operands, of_factors };
        let is_promising = match math {
            Math::FMul => pattern.has(PRODUCT | RSQRT | LOG2 | SELECT),
            Math::FAdd => {
                pattern.has(SUM)
                    || pattern.has_factor(SUM | DIFFERENCE | PRODUCT)
                    || (of_operands | of_factors) & LANE != 0 && pattern.may_add_columns(function)
            }
            Math::FSub => pattern.has_factor(PRODUCT),
            Math::Exp2 | Math::FToS => pattern.has(PRODUCT),
            Math::Dot => operands.iter().any(|&it| matches!(function[it].op, Op::Index)),
            _ => true,
        };
        is_promising.then_some(pattern)
    }

    /// Whether an operand is one of `operations`.
    pub fn has(&self, operations: u8) -> bool {
        self.of_operands & operations != 0
    }

    /// Whether an operand is a product with one of `operations` as a factor.
    pub fn has_factor(&self, operations: u8) -> bool {
        self.of_factors & operations != 0
    }

    /// Whether each operand, or a factor of it, is a lane of something indexed.
    pub fn may_add_columns(&self, function: &Function) -> bool {
        let is_lane = |value: Value| {
            let inst = &function[value];
            matches!(inst.op, Op::Swizzle(_)) && matches!(function[inst.arg(0)].op, Op::Index)
        };
        self.operands.iter().all(|&term| match function[term].op {
            Op::Math(Math::FMul) => {
                is_lane(function[term].arg(0)) || is_lane(function[term].arg(1))
            }
            _ => is_lane(term),
        })
    }
}

#[inline(always)]
fn bit(inst: &Inst) -> u8 {
    const OF_MATH: [u8; 256] = {
        let mut bits = [0; 256];
        bits[Math::FAdd as usize] = SUM;
        bits[Math::FSub as usize] = DIFFERENCE;
        bits[Math::FMul as usize] = PRODUCT;
        bits[Math::Rsqrt as usize] = RSQRT;
        bits[Math::Log2 as usize] = LOG2;
        bits[Math::Saturate as usize] = SATURATE;
        bits
    };
    match inst.op {
        Op::Math(math) => OF_MATH[math as usize],
        Op::Select => SELECT,
        Op::Swizzle(_) => LANE,
        _ => 0,
    }
}
