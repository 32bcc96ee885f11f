//! The body of each harness's entry point.

use super::geometry::Streams;
use super::records::RecordArray;
use crate::dxil::StageState;
use crate::ir::*;
use crate::wgsl::Context;
use crate::wgsl::lower::stage::flow::when;

pub const WORKGROUP_SIZE: u32 = 64;

/// A workgroup is a patch, and each of its threads a control point.
pub fn hull(
    b: &mut Builder<'_>,
    cx: &mut Context<'_>,
    primitives: &RecordArray,
    threads: u32,
    [control_point, patch_constants]: [CalleeId; 2],
) {
    let has_points =
        matches!(cx.entry.state, StageState::Hull(hull) if hull.output_control_points > 0);
    let (group, point) =
        (BuiltInValue::WorkgroupId.read(b, cx), BuiltInValue::LocalIndex.read(b, cx));
    let primitive = b.lane(group, 0);
    finish(b, cx, threads, (primitive, primitives), |b| {
        if has_points {
            b.call(control_point, &[primitive, point]);
            b.built_in(BuiltIn::StorageBarrier, Type::Void, &[]);
        }
        let is_first = b.math_with(Math::IEq, point, 0);
        when(b, is_first, |b| _ = b.call(patch_constants, &[primitive]));
    });
}

pub fn vertex(b: &mut Builder<'_>, cx: &mut Context<'_>, vertices: &RecordArray, shader: CalleeId) {
    let vertex = thread(b, cx);
    finish(b, cx, WORKGROUP_SIZE, (vertex, vertices), |b| _ = b.call(shader, &[vertex]));
}

pub fn domain(b: &mut Builder<'_>, cx: &mut Context<'_>, patches: &RecordArray, shader: CalleeId) {
    let point = thread(b, cx);
    finish(b, cx, WORKGROUP_SIZE, (point, patches), |b| {
        let primitive = patches.field(b, point, 0);
        b.call(shader, &[primitive, point]);
    });
}

pub fn geometry(
    b: &mut Builder<'_>,
    cx: &mut Context<'_>,
    primitives: &RecordArray,
    streams: &Streams,
    shader: CalleeId,
) {
    let invocation = thread(b, cx);
    let args = match streams.instances {
        1 => vec![invocation],
        count => {
            [Math::UDiv, Math::URem].map(|it| b.math_with(it, invocation, count.into())).into()
        }
    };
    finish(b, cx, WORKGROUP_SIZE, (args[0], primitives), |b| {
        streams.begin(b, invocation);
        b.call(shader, &args);
    });
}

pub fn thread(b: &mut Builder<'_>, cx: &mut Context<'_>) -> Value {
    let id = BuiltInValue::GlobalId.read(b, cx);
    b.lane(id, 0)
}

/// Makes the function an entry point that does `work` where `array` has a record at `index`.
pub fn finish(
    b: &mut Builder<'_>,
    cx: &mut Context<'_>,
    threads: u32,
    (index, array): (Value, &RecordArray),
    work: impl FnOnce(&mut Builder<'_>),
) {
    b.function.entry = Some(EntryAttributes::compute([threads, 1, 1]));
    cx.interface.workgroup_size = Some([threads, 1, 1]);
    let length = array.length(b);
    let has_work = b.math(Math::ULt, &[index, length]);
    when(b, has_work, work);
    b.terminate(Terminator::Return(Value::ABSENT));
}
