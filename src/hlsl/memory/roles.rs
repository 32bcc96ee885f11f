//! Names the members that have no name after what the code does with them.

use smallvec::SmallVec;

use super::Access;
use crate::dxil::{ComponentType, DxOp, Family, Layout, Member};
use crate::hlsl::names::instance_name;
use crate::ir::{Function, Math, Op, Terminator, Value, Want};

/// How many conversions and vectors a value is followed through.
const MAX_HOPS: u32 = 3;
/// So that a value with thousands of users costs no more than another.
const MAX_USERS: usize = 16;

/// The earlier ones say more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Descriptor,
    Index,
    Mode,
    Coordinate,
    Exponent,
    Direction,
    Enabled,
    Flags,
    Count,
    Threshold,
    Limit,
    Packed,
    Divisor,
    Scale,
    Offset,
    Result,
    Value,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Descriptor => "descriptor",
            Self::Index => "index",
            Self::Mode => "mode",
            Self::Coordinate => "coord",
            Self::Exponent => "exponent",
            Self::Direction => "direction",
            Self::Enabled => "enabled",
            Self::Flags => "flags",
            Self::Count => "count",
            Self::Threshold => "threshold",
            Self::Limit => "limit",
            Self::Packed => "packed",
            Self::Divisor => "divisor",
            Self::Scale => "scale",
            Self::Offset => "offset",
            Self::Result => "result",
            Self::Value => "value",
        }
    }

    pub(super) fn suits_a_vector(self) -> bool {
        !matches!(self, Self::Descriptor | Self::Index | Self::Mode | Self::Enabled | Self::Flags)
    }
}

/// The instructions that use each value of a function.
pub struct Users<'a> {
    function: &'a Function,
    lists: Vec<SmallVec<[Value; 2]>>,
    selectors: Vec<Value>,
}

impl<'a> Users<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut lists = vec![SmallVec::new(); function.values.len()];
        let mut selectors = Vec::new();
        for block in &function.blocks {
            for &user in &block.insts {
                for arg in &function[user].args {
                    let list: &mut SmallVec<_> = &mut lists[arg.index()];
                    list.extend((list.len() < MAX_USERS).then_some(user));
                }
            }
            if let Terminator::Switch { selector, .. } = block.terminator {
                selectors.push(selector);
            }
        }
        selectors.sort_unstable();
        Self { function, lists, selectors }
    }

    pub fn role(&self, value: Value) -> Role {
        self.role_within(value, MAX_HOPS)
    }

    fn role_within(&self, value: Value, hops: u32) -> Role {
        if self.selectors.binary_search(&value).is_ok() {
            return Role::Mode;
        }
        let roles = self.lists[value.index()].iter().map(|&user| self.role_in(value, user, hops));
        roles.min().unwrap_or(Role::Value)
    }

    fn role_in(&self, value: Value, user: Value, hops: u32) -> Role {
        use Math::*;
        let inst = &self.function[user];
        let other = inst.arg(usize::from(inst.arg(0) == value));
        let constant = self.function.const_bits(other);
        let onward =
            || hops.checked_sub(1).map_or(Role::Value, |hops| self.role_within(user, hops));
        match inst.op {
            Op::Handle(_) | Op::NonUniform => Role::Descriptor,
            Op::ConstantLoad | Op::BufferLoad | Op::VariableLoad(_) => Role::Index,
            Op::BufferStore | Op::BufferAtomic(_) if inst.arg(1) == value => Role::Index,
            Op::Dx(op) if op.family() == Family::Sampling || op == DxOp::TextureLoad => {
                Role::Coordinate
            }
            Op::Compose => onward(),
            Op::Math(math) => match math {
                Dot => Role::Direction,
                F16ToF32 => Role::Packed,
                FMul if self.function[other].op == Op::Math(Log2) => Role::Exponent,
                IEq | INe | FEq if constant == Some(0) => Role::Enabled,
                IEq | INe if constant.is_some() => Role::Mode,
                And if constant.is_some_and(u64::is_power_of_two) => Role::Flags,
                And | LShr if constant.is_some() => Role::Packed,
                IEq | INe | SLt | SLe | SGt | SGe | ULt | ULe | UGt | UGe => Role::Count,
                FLt | FLe | FGt | FGe => Role::Threshold,
                FMin | FMax | SMin | SMax | UMin | UMax => Role::Limit,
                FDiv | UDiv | SDiv | URem | SRem if inst.arg(1) == value => Role::Divisor,
                FMul | IMul => Role::Scale,
                FAdd | FSub | IAdd | ISub => Role::Offset,
                FNeg | FAbs | Saturate => onward(),
                _ if math.is_conversion() => onward(),
                _ => Role::Value,
            },
            _ => Role::Value,
        }
    }

    pub fn is_signed(&self, value: Value) -> bool {
        let vote = |&user: &Value| match self.function[user].op {
            Op::Math(math) => {
                i32::from(math.want(0) == Want::Signed) - i32::from(math.want(0) == Want::Unsigned)
            }
            _ => 0,
        };
        self.lists[value.index()].iter().map(vote).sum::<i32>() > 0
    }

    /// What it is multiplied by, alone or as a lane of a dot product.
    pub fn factors(&self, value: Value) -> Vec<u64> {
        let function = self.function;
        let other =
            |user: Value, own| function[user].arg(usize::from(function[user].arg(0) == own));
        let mut factors = Vec::new();
        for &user in &self.lists[value.index()] {
            match function[user].op {
                Op::Math(Math::FMul) => factors.push(other(user, value).0.into()),
                Op::Compose => {
                    let lane = function[user].args.iter().position(|&it| it == value).unwrap_or(0);
                    let dots = self.lists[user.index()]
                        .iter()
                        .filter(|&&it| function[it].op == Op::Math(Math::Dot));
                    factors.extend(
                        dots.map(|&dot| u64::from(other(dot, user).0) | (lane as u64 + 1) << 32),
                    );
                }
                _ => {}
            }
        }
        factors
    }
}

/// Also gives each of those members the sign that the code takes it for.
pub fn name_members(layout: &mut Layout, accesses: &[Access]) {
    let inside: Vec<_> = accesses.iter().map(|it| (it.offset.constant, it)).collect();
    name_within(layout, &inside, true);
}

/// Each access comes after its offset from the start of `layout`.
fn name_within(layout: &mut Layout, accesses: &[(u32, &Access)], is_named: bool) {
    match layout {
        Layout::Scalar(scalar) | Layout::Vector(scalar, _)
            if !is_named && accesses.iter().any(|it| it.1.scalar.is_signed()) =>
        {
            scalar.component = match scalar.component {
                ComponentType::U16 => ComponentType::I16,
                ComponentType::U32 => ComponentType::I32,
                ComponentType::U64 => ComponentType::I64,
                other => other,
            };
        }
        Layout::Array { element, stride, .. } => {
            let folded: Vec<_> =
                accesses.iter().map(|it| (it.0 % (*stride).max(1), it.1)).collect();
            name_within(element, &folded, is_named);
        }
        Layout::Struct { members, .. } => {
            let mut sorted = accesses.to_vec();
            sorted.sort_by_key(|it| it.0);
            for Member { name, offset, layout } in members {
                let [first, end] = [*offset, offset.saturating_add(layout.size())]
                    .map(|at| sorted.partition_point(|it| it.0 < at));
                let inside: Vec<_> =
                    sorted[first..end].iter().map(|it| (it.0 - *offset, it.1)).collect();
                name_within(layout, &inside, !name.is_empty());
                if name.is_empty() {
                    *name = name_for(layout, usual_role(&inside));
                }
            }
        }
        _ => {}
    }
}

/// The commonest, so that a test of one lane does not name a whole vector.
fn usual_role(accesses: &[(u32, &Access)]) -> Option<Role> {
    let mut roles: Vec<_> = accesses.iter().map(|it| it.1.role).collect();
    roles.sort_unstable();
    let runs = roles.chunk_by(|a, b| a == b);
    runs.min_by_key(|run| (run[0] >= Role::Result, std::cmp::Reverse(run.len()))).map(|run| run[0])
}

fn name_for(layout: &Layout, role: Option<Role>) -> String {
    match (layout, role) {
        (_, None) => "unused".to_owned(),
        (Layout::Matrix { .. }, _) => "transform".to_owned(),
        (Layout::Struct { name, .. }, _) => instance_name(name),
        (Layout::Array { element, .. }, _) => {
            name_for(element, role).trim_end_matches('s').replace("index", "indice") + "s"
        }
        (Layout::Vector(_, 2..), Some(Role::Count)) => "size".to_owned(),
        (_, Some(role)) => role.name().to_owned(),
    }
}
