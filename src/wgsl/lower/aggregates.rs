//! Vectors and structs in groupshared, local and constant memory, as far as WGSL has room for them.

use super::storage::{guarded, zero_text};
use crate::dxil::Stage;
use crate::ir::*;
use crate::opt::aggregates::{Aggregate, Place, Target, recover_for};
use crate::profile::Limit;
use crate::wgsl::Context;
use crate::wgsl::checks::divergence::has_conditional_barrier;
use crate::wgsl::checks::limits::{MAX_CONSTRUCTOR_ITEMS, MAX_VARIABLE_BYTES};

/// What every device has. Padding must not make a shader ask for more.
const SURE_SHARED_BYTES: u64 = 16384;
/// Each variable counts in units of this.
const SHARED_UNIT: u64 = 16;
/// For the variables that later passes add.
const RESERVE: u64 = 256;

struct Wgsl<'a, 'b> {
    cx: &'a Context<'b>,
    is_shared: bool,
    /// WGSL judges a variable's uniformity as a whole, so one lane could spoil it for the others.
    keeps_locals: bool,
    /// The bytes that padding may still take.
    room: u64,
}

/// Needs: thread ids still as DXIL ops, since they bound most indices.
pub fn lower_shared(module: &mut Module, cx: &mut Context<'_>) {
    let shared = module.variables.iter().filter(|it| it.kind == VariableKind::Shared);
    let used: u64 = shared.map(|it| flat_bytes(it).next_multiple_of(SHARED_UNIT)).sum();
    // Other stages keep their outputs there too.
    let limit = match cx.entry.stage {
        Stage::Compute => {
            SURE_SHARED_BYTES.min(cx.options.limits.get(Limit::WorkgroupStorage).into())
        }
        _ => 0,
    };
    if !module.is_plain {
        let room = limit.saturating_sub(used + RESERVE);
        recover_for(module, &mut Wgsl { cx, is_shared: true, keeps_locals: false, room });
    }
}

pub fn lower_own(module: &mut Module, cx: &mut Context<'_>) {
    if module.is_plain || module.variables.is_empty() {
        return;
    }
    let own = module.variables.iter().filter(|it| it.kind == VariableKind::Local);
    let room = MAX_VARIABLE_BYTES.saturating_sub(own.map(flat_bytes).sum::<u64>() + RESERVE);
    let keeps_locals = module.functions.iter().any(has_conditional_barrier);
    recover_for(module, &mut Wgsl { cx, is_shared: false, keeps_locals, room });
}

fn flat_bytes(variable: &Variable) -> u64 {
    u64::from(variable.cells) * u64::from(variable.cell.bytes())
}

/// The bytes of padding in one element.
fn padding(aggregate: &Aggregate) -> u64 {
    let (mut end, mut widest, mut filled) = (0u64, 1, 0);
    for field in &aggregate.fields {
        let (bytes, lanes) = (u64::from(field.scalar.bytes()), field.ty().lanes() as u64);
        let align = bytes * lanes.next_power_of_two();
        end = end.next_multiple_of(align) + bytes * lanes;
        (widest, filled) = (widest.max(align), filled + bytes * lanes);
    }
    end.next_multiple_of(widest) - filled
}

impl Target for Wgsl<'_, '_> {
    fn wants(&self, variable: &Variable) -> bool {
        let Variable { kind, cell, ref initializer, .. } = *variable;
        // A table with a NaN or an infinity is no constant.
        let is_finite = |&bits: &u64| !cell.is_float() || float_value(cell, bits).is_finite();
        (kind == VariableKind::Shared) == self.is_shared
            && !(kind == VariableKind::Local && self.keeps_locals)
            && (cell.bits() == 32 || cell == Scalar::F16 && self.cx.has_native(cell))
            && initializer.iter().flatten().all(is_finite)
    }

    fn accepts(&mut self, aggregate: &Aggregate) -> bool {
        if aggregate.kind == VariableKind::Table {
            return aggregate.count <= MAX_CONSTRUCTOR_ITEMS;
        }
        let left = self.room.checked_sub(padding(aggregate) * u64::from(aggregate.count));
        left.inspect(|&left| self.room = left).is_some()
    }

    fn thread_group(&self) -> Option<[u32; 3]> {
        self.cx.entry.thread_group.filter(|_| self.is_shared)
    }

    fn load(&self, b: &mut Builder<'_>, place: Place) -> Value {
        if place.is_inside || !self.is_shared {
            let place = place.build(b);
            return b.read(place);
        }
        let (name, ty) = field_of(b.module, place);
        b.call_helper(&format!("load {name}"), Effect::Read, &[place.index], |w| {
            let body = guard(w, place, |field| format!("return {field};"));
            let signature = w.signature(&[("index", Type::U32)], ty);
            format!("{signature} {{\n{body}\n    return {};\n}}", zero_text(w, ty))
        })
    }

    fn store(&self, b: &mut Builder<'_>, place: Place, value: Value) {
        if place.is_inside || !self.is_shared {
            let place = place.build(b);
            b.store(place, value, Value::ABSENT);
            return;
        }
        let (name, ty) = field_of(b.module, place);
        b.call_helper(&format!("store {name}"), Effect::Write, &[place.index, value], |w| {
            let body = guard(w, place, |field| format!("{field} = value;"));
            let signature = w.signature(&[("index", Type::U32), ("value", ty)], Type::Void);
            format!("{signature} {{\n{body}\n}}")
        });
    }
}

/// The member's name after a dot, if there is one, and the type there.
fn member_of(module: &Module, place: Place) -> (String, Type) {
    let element = module.part_type(module[place.global].ty, 0);
    match (element, place.member) {
        (Type::Declared(id), Some(at)) if let TypeDecl::Struct { members, .. } = &module[id] => {
            (format!(".{}", members[at as usize].name), members[at as usize].ty)
        }
        _ => (String::new(), element),
    }
}

fn field_of(module: &Module, place: Place) -> (String, Type) {
    let (member, ty) = member_of(module, place);
    (format!("{}{member}", module[place.global].name), ty)
}

fn guard(w: &mut HelperWriter<'_>, place: Place, access: impl FnOnce(&str) -> String) -> String {
    let field = format!("{}[index]{}", w.global(place.global), member_of(w.module, place).0);
    guarded(&format!("index < {}", place.count), &access(&field))
}
