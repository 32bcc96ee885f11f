//! Vectors, structs and arrays that are put together and taken apart again.

use smallvec::SmallVec;

use crate::ir::{AddressSpace, Args, Builder, Inst, Op, Type, TypeDecl, Value};

/// A scalar, or one lane of a vector that is not itself made of other values.
type Lane = (Value, u8);
type LaneList = SmallVec<[Lane; 4]>;

/// Appends where each lane of `value` comes from. Its parts were simplified in turn, so two levels
/// suffice.
fn add_lanes_of(b: &mut Builder<'_>, value: Value, list: &mut LaneList) {
    let (Op::Compose, Type::Vector(scalar, lanes)) = (b[value].op, b.ty(value)) else {
        return add_picked_lanes(b, value, list);
    };
    let (start, end) = (list.len(), list.len() + usize::from(lanes));
    b[value].args.iter().for_each(|&part| add_picked_lanes(b, part, list));
    if list.len() == start {
        list.push((b.constant(scalar, 0), 0));
    }
    list.resize(end, list[start]);
}

fn add_picked_lanes(b: &Builder<'_>, value: Value, list: &mut LaneList) {
    let inst = &b[value];
    match inst.op {
        Op::Swizzle(lanes) => {
            lanes.as_slice().iter().for_each(|&lane| list.push((inst.arg(0), lane)))
        }
        _ => (0..inst.ty.lanes() as u8).for_each(|lane| list.push((value, lane))),
    }
}

fn is_same_run(b: &Builder<'_>, left: &Lane, right: &Lane) -> bool {
    left.0 == right.0 && b.ty(left.0).lanes() > 1
}

/// The fewest parts that spell these lanes: one scalar for a splat, else one for each run.
fn parts_for(b: &mut Builder<'_>, lanes: &[Lane]) -> Args {
    if let [(first, _), ..] = *lanes
        && b.ty(first).lanes() == 1
        && lanes.iter().all(|lane| lane.0 == first)
    {
        return Args::from_slice(&[first]);
    }
    let mut parts = Args::new();
    let mut rest = lanes;
    while let Some(&(source, _)) = rest.first() {
        let most = if b.ty(source).lanes() > 1 { 4 } else { 1 };
        let (mut picked, mut count) = ([0; 4], 0);
        for lane in rest.iter().take(most).take_while(|lane| lane.0 == source) {
            picked[count] = lane.1;
            count += 1;
        }
        parts.push(b.swizzle(source, &picked[..count]));
        rest = &rest[count..];
    }
    parts
}

fn build(b: &mut Builder<'_>, ty: Type, lanes: &[Lane]) -> Value {
    let parts = parts_for(b, lanes);
    let built = match parts[..] {
        [only] if b.ty(only).lanes() == lanes.len() => only,
        _ => b.emit(Op::Compose, ty, &parts),
    };
    b.credit(built, b.origin);
    built
}

/// The commonest vector, which has no simpler spelling: one scalar repeated, or one for each lane,
/// where no two neighbours come from the same vector.
fn is_of_unrelated_scalars(b: &Builder<'_>, inst: &Inst) -> bool {
    let (mut previous, mut is_splat) = (None, true);
    for &part in &inst.args {
        let Inst { op, ty: Type::Scalar(_), .. } = b[part] else { return false };
        let source = if let Op::Swizzle(_) = op { b[part].arg(0) } else { part };
        if op == Op::Compose || source != part && previous == Some(source) {
            return false;
        }
        is_splat &= previous.is_none_or(|previous| previous == source);
        previous = Some(source);
    }
    !is_splat || inst.args.len() == 1
}

pub fn compose(b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
    let Type::Vector(..) = inst.ty else { return None };
    if is_of_unrelated_scalars(b, inst) {
        return None;
    }
    let mut lanes = LaneList::new();
    inst.args.iter().for_each(|&part| add_lanes_of(b, part, &mut lanes));
    if lanes.len() != inst.ty.lanes() {
        return None;
    }
    let is_splat = lanes.iter().all(|lane| lane.0 == lanes[0].0);
    let runs = lanes.chunk_by(|x, y| is_same_run(b, x, y)).count();
    let is_nested = inst.args.iter().any(|&part| b[part].op == Op::Compose);
    if !is_splat && !is_nested && runs == inst.args.len() {
        return None;
    }
    for &part in &inst.args {
        if matches!(b[part].op, Op::Compose | Op::Swizzle(_)) {
            b.absorb(part);
        }
    }
    Some(build(b, inst.ty, &lanes))
}

pub fn swizzle(b: &mut Builder<'_>, vector: Value, picked: &[u8]) -> Option<Value> {
    let ty = b.ty(vector);
    if picked.len() == ty.lanes() && (0..).zip(picked).all(|(position, &lane)| position == lane) {
        return Some(vector);
    }
    if !matches!(b[vector].op, Op::Compose | Op::Swizzle(_)) {
        return None;
    }
    if let ([lane], Op::Swizzle(inner)) = (picked, b[vector].op) {
        let lane = *inner.as_slice().get(usize::from(*lane))?;
        return Some(b.lane(b[vector].arg(0), lane.into()));
    }
    let (mut all, mut lanes) = (LaneList::new(), LaneList::new());
    add_lanes_of(b, vector, &mut all);
    for &lane in picked {
        lanes.push(*all.get(usize::from(lane))?);
    }
    Some(build(b, Type::of(ty.scalar()?, lanes.len()), &lanes))
}

/// A member or an element of something that was composed.
pub fn member(b: &mut Builder<'_>, inst: &Inst, position: u64) -> Option<Value> {
    let whole = &b[inst.arg(0)];
    match (whole.op, whole.ty) {
        (Op::Compose, Type::Vector(..)) => swizzle(b, inst.arg(0), &[u8::try_from(position).ok()?]),
        (Op::Compose, _) if whole.args.is_empty() => Some(b.zero(inst.ty)),
        (Op::Compose, _) => whole.args.get(usize::try_from(position).ok()?).copied(),
        _ => None,
    }
}

pub fn index(b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
    let (base, position) = (inst.arg(0), b.const_bits(inst.arg(1))?);
    let count = match b.ty(base) {
        Type::Vector(_, count) | Type::Matrix { columns: count, .. } => count.into(),
        Type::Declared(id) => match b.module[id] {
            TypeDecl::Array { count, .. } | TypeDecl::BindingArray { count, .. } => count?,
            _ => return None,
        },
        _ => return None,
    };
    if position >= count.into() {
        // WGSL rejects this index. Where Direct3D defines the access, a guard already hides it.
        let last = b.u32(count.checked_sub(1)?);
        return Some(b.emit(Op::Index, inst.ty, &[base, last]));
    }
    match b[base].op {
        Op::Global(id) if b.module[id].space == AddressSpace::Constant => {
            let (scalar, lanes) = (inst.ty.scalar()?, inst.ty.lanes());
            let start = position as usize * lanes;
            let bits = b.module[id].initializer.as_ref()?.get(start..start + lanes)?.to_vec();
            Some(b.constant_lanes(scalar, &bits))
        }
        Op::Call(_) if matches!(b.ty(base), Type::Vector(..)) => {
            Some(b.lane(base, position as usize))
        }
        _ => member(b, inst, position),
    }
}
