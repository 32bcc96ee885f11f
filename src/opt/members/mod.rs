//! Finds the member, element and matrix column that each load from a buffer names.
//!
//! [`recover`] does so with Direct3D's own layouts. A target whose layouts differ makes its own
//! [`Shape`], and follows a [`Path`] through that.

mod linear;
mod path;
mod shape;

use rustc_hash::FxHashMap;

use crate::dxil::ResourceKind;
use crate::ir::{Builder, Inst, Kind, Module, Op, ResourceId, Type, TypeDecl, Value};

pub use linear::Linear;
pub use path::{Path, Step, follow};
pub use shape::{Field, Shape, held_scalar};

const ROW_BYTES: u32 = 16;

/// Leaves a load as it is where reflection is missing, or its offset names no one member. An index
/// outside its array still means the address that it comes to.
pub fn recover(module: &mut Module) {
    if !module.may_hold(Kind::ConstantLoad) && !module.may_hold(Kind::BufferAccess) {
        return;
    }
    let mut shapes: FxHashMap<ResourceId, Option<(Shape, Type)>> = FxHashMap::default();
    module.rewrite_if(
        |inst| matches!(inst.op, Op::ConstantLoad | Op::BufferLoad),
        |b, inst| {
            let (id, _) = b.handle(inst.arg(0))?;
            let (shape, ty) = shapes.entry(id).or_insert_with(|| declare(b.module, id)).as_ref()?;
            load(b, inst, shape, *ty)
        },
    );
}

/// The shape of a constant buffer or of a structured buffer's element, and the type of the contents.
fn declare(module: &mut Module, id: ResourceId) -> Option<(Shape, Type)> {
    let shape = Shape::of(module[id].layout.as_ref()?, &module.names)?;
    let ty = match module[id].shape.kind {
        ResourceKind::CBuffer => shape.declare_parts(module),
        ResourceKind::StructuredBuffer => {
            let element = shape.declare_parts(module);
            module.declare(TypeDecl::Array { element, count: None })
        }
        _ => return None,
    };
    Some((shape, ty))
}

fn load(b: &mut Builder<'_>, inst: &Inst, shape: &Shape, ty: Type) -> Option<Value> {
    let (mut offset, scalar) = (Linear::default(), inst.ty.scalar()?);
    if inst.op == Op::ConstantLoad {
        // A row so high that its byte offset wraps must not be taken for a low one.
        if b.const_bits(inst.arg(1)).is_some_and(|row| row > (u32::MAX / ROW_BYTES).into()) {
            return None;
        }
        offset = offset.plus(b.function, inst.arg(1), ROW_BYTES);
    }
    let path = Path::find(shape, offset.plus(b.function, inst.arg(2), 1))
        .filter(|it| it.can_hold(scalar))?;
    let mut place = b.emit(Op::Contents, ty, &[inst.arg(0)]);
    if inst.op == Op::BufferLoad {
        place = b.index(place, inst.arg(1));
    }
    let place = follow(b, place, &path.steps);
    let vector = b.read(place);
    Some(path.read(b, vector, &[], scalar))
}
