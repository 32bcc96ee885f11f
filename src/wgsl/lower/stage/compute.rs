//! The compute stage, and the thread ids of every stage that runs in groups.

use super::varyings::fit;
use crate::dxil::{DxOp, Family};
use crate::finding::{Code, Site};
use crate::interface::PipelineStage;
use crate::ir::*;
use crate::profile::{Dialect, Feature};
use crate::wgsl::Context;
use crate::wgsl::lower::waves;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    cx.interface.stage = PipelineStage::Compute;
    let size = lower_thread_ids(module, cx);
    let wave_size = asked_wave_size(cx);
    if let Some(lanes) = wave_size {
        cx.require(Feature::Subgroups, Site::Module, "the WaveSize attribute");
        cx.require(Feature::SubgroupSizeControl, Site::Module, "the WaveSize attribute");
        [Extension::Subgroups, Extension::WaveSize].into_iter().for_each(|it| module.enable(it));
        if !size[0].is_multiple_of(lanes) {
            let message = format!(
                "WGSL fixes the wave size only for a whole number of waves, and {} threads are not of {lanes} lanes",
                size[0]
            );
            cx.findings.report(Code::TooLarge, Site::Module, message);
        }
    }
    module.functions[Module::ENTRY.index()].entry =
        Some(EntryAttributes { wave_size, ..EntryAttributes::compute(size) });
}

/// Only a browser can ask for one. Of a range, it takes the preferred size or the commonest.
fn asked_wave_size(cx: &Context<'_>) -> Option<u32> {
    const COMMONEST: u32 = 32;
    let size = cx
        .entry
        .wave_size
        .filter(|it| cx.options.dialect() == Dialect::Standard && (it.min, it.max) != (4, 128))?;
    let threads = cx.entry.thread_group?.into_iter().fold(1, u32::saturating_mul);
    let fitting = COMMONEST.min(1 << threads.max(1).trailing_zeros());
    Some(
        size.preferred
            .filter(|&it| threads.is_multiple_of(it))
            .unwrap_or(fitting.max(size.min).min(size.max))
            .max(1),
    )
}

/// A node reads as a compute shader, but only a work graph can launch it.
pub fn lower_node(module: &mut Module, cx: &mut Context<'_>) {
    lower(module, cx);
    let is_refused =
        |inst: &Inst| matches!(inst.op, Op::Dx(op) if op.family() == Family::WorkGraph);
    if !module.insts().any(|(_, inst)| is_refused(inst)) {
        let message = "a node is launched by Direct3D's work-graph scheduler";
        cx.findings.report(Code::NoWorkGraphs, Site::Module, message);
    }
}

/// How Direct3D's threads lie in WGSL's workgroup.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Same,
    /// In one row, since naga gives lane indices only to such a workgroup.
    Row,
    /// In one row, where each four in turn are a 2x2 square of threads.
    Quads,
}

struct Threads {
    size: [u32; 3],
    layout: Layout,
}

/// Replaces the thread and group ids, and sets and gives the interface's workgroup size.
pub fn lower_thread_ids(module: &mut Module, cx: &mut Context<'_>) -> [u32; 3] {
    let size = cx.entry.thread_group.unwrap_or([1; 3]).map(|extent| extent.max(1));
    let [x, y, z] = size;
    let uses = |wanted: &dyn Fn(&Inst, DxOp) -> bool| {
        let kinds = [Family::Wave, Family::Quad, Family::Derivative].map(Kind::Dx);
        module.holds(&kinds, |inst| matches!(inst.op, Op::Dx(op) if wanted(inst, op)))
    };
    let has_quads = uses(&|_, op| matches!(op.family(), Family::Quad | Family::Derivative));
    let layout = match size {
        [_, 1, 1] => Layout::Same,
        _ if has_quads && x % 2 == 0 && y % 2 == 0 => Layout::Quads,
        _ if asked_wave_size(cx).is_some_and(|lanes| !x.is_multiple_of(lanes)) => Layout::Row,
        _ if has_quads || uses(&|inst, op| waves::needs_lane_index(cx, op, inst.ty)) => Layout::Row,
        _ => Layout::Same,
    };
    if has_quads {
        let message = "each four threads in a row of the workgroup are taken to form a quad";
        cx.findings.report(Code::AssumedQuads, Site::Module, message);
    }
    let threads = Threads { size, layout };
    module.with_function(Module::ENTRY, |module, function| {
        function.rewrite_if(module, Inst::is_dx, |b, inst| threads.replace(b, cx, inst));
    });
    let workgroup =
        if layout == Layout::Same { size } else { [x.saturating_mul(y).saturating_mul(z), 1, 1] };
    cx.interface.workgroup_size = Some(workgroup);
    workgroup
}

impl Threads {
    fn replace(&self, b: &mut Builder<'_>, cx: &mut Context<'_>, inst: &Inst) -> Option<Value> {
        let Op::Dx(op) = inst.op else { return None };
        let value = match op {
            DxOp::ViewID if cx.interface.stage != PipelineStage::Compute => {
                BuiltInValue::ViewIndex.read(b, cx)
            }
            DxOp::FlattenedThreadIdInGroup => self.index_in_group(b, cx),
            DxOp::ThreadId | DxOp::GroupId | DxOp::ThreadIdInGroup => {
                let Some(axis @ ..3) = b.const_bits(inst.arg(0)) else {
                    let message = "the component must be the constant 0, 1 or 2";
                    return Some(cx.refuse(b, inst, Code::MalformedInstruction, message));
                };
                match op {
                    DxOp::ThreadId => self.in_dispatch(b, cx, axis as usize),
                    DxOp::GroupId => coordinate(b, cx, BuiltInValue::WorkgroupId, axis as usize),
                    _ => self.in_group(b, cx, axis as usize),
                }
            }
            _ => return None,
        };
        Some(fit(b, value, inst.ty.scalar()?))
    }

    fn in_dispatch(&self, b: &mut Builder<'_>, cx: &mut Context<'_>, axis: usize) -> Value {
        if self.layout == Layout::Same {
            return coordinate(b, cx, BuiltInValue::GlobalId, axis);
        }
        let group = coordinate(b, cx, BuiltInValue::WorkgroupId, axis);
        let within = self.in_group(b, cx, axis);
        multiply_add(b, group, self.size[axis], within)
    }

    fn in_group(&self, b: &mut Builder<'_>, cx: &mut Context<'_>, axis: usize) -> Value {
        if self.layout == Layout::Same {
            return coordinate(b, cx, BuiltInValue::LocalId, axis);
        }
        let index = BuiltInValue::LocalIndex.read(b, cx);
        let [x, y, z] = self.size.map(u64::from);
        let mut digit = |unit: u64, count: u64| {
            if count == 1 {
                return b.u32(0);
            }
            let units = b.math_with(Math::UDiv, index, unit);
            let is_top = unit.saturating_mul(count) == (x * y).saturating_mul(z);
            if is_top { units } else { b.math_with(Math::URem, units, count) }
        };
        let (square, corner) = match (self.layout, axis) {
            (Layout::Quads, 0) => (digit(4, x / 2), digit(1, 2)),
            (Layout::Quads, 1) => (digit(2 * x, y / 2), digit(2, 2)),
            (_, 0) => return digit(1, x),
            (_, 1) => return digit(x, y),
            _ => return digit(x * y, z),
        };
        multiply_add(b, square, 2, corner)
    }

    fn index_in_group(&self, b: &mut Builder<'_>, cx: &mut Context<'_>) -> Value {
        // With two columns, the squares already lie in Direct3D's order.
        if self.layout != Layout::Quads || self.size[0] == 2 {
            return BuiltInValue::LocalIndex.read(b, cx);
        }
        let [x, y, z] = [0, 1, 2].map(|axis| self.in_group(b, cx, axis));
        let row = multiply_add(b, z, self.size[1], y);
        multiply_add(b, row, self.size[0], x)
    }
}

fn coordinate(b: &mut Builder<'_>, cx: &mut Context<'_>, of: BuiltInValue, axis: usize) -> Value {
    let vector = of.read(b, cx);
    b.lane(vector, axis)
}

fn multiply_add(b: &mut Builder<'_>, value: Value, factor: u32, addend: Value) -> Value {
    let factor = b.constant(Scalar::U32, factor.into());
    let product = b.math(Math::IMul, &[value, factor]);
    b.math(Math::IAdd, &[product, addend])
}
