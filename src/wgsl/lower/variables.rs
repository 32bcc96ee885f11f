//! Local arrays and constant tables, as WGSL variables. Direct3D leaves their bounds undefined.

use rustc_hash::FxHashMap;

use crate::interface::{BindingKind, Contents, Lookup};
use crate::ir::*;
use crate::profile::Dialect;
use crate::wgsl::Context;
use crate::wgsl::checks::limits::MAX_CONSTRUCTOR_ITEMS;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let mut declared: FxHashMap<VariableId, GlobalId> = FxHashMap::default();
    let is_access = |inst: &Inst| matches!(inst.op, Op::VariableLoad(_) | Op::VariableStore(_));
    if module.variables.is_empty() {
        return;
    }
    module.rewrite_if(is_access, |b, inst| {
        let (Op::VariableLoad(id) | Op::VariableStore(id)) = inst.op else { return None };
        if let Some(bits) = table_entry(b, id, inst.arg(0)) {
            return Some(b.constant(b.module[id].cell, bits));
        }
        let global = *declared
            .entry(id)
            .or_insert_with(|| bind_table(b, cx, id).unwrap_or_else(|| declare(b.module, id)));
        let mut place = b.global(global);
        if b.module[id].cells > 1 {
            place = b.index(place, inst.arg(0));
        }
        Some(match inst.op {
            Op::VariableLoad(_) => b.read(place),
            _ => b.store(place, inst.arg(1), Value::ABSENT),
        })
    });
}

fn table_entry(b: &Builder<'_>, id: VariableId, cell: Value) -> Option<u64> {
    let entries =
        b.module[id].initializer.as_ref().filter(|_| b.module[id].kind == VariableKind::Table)?;
    let cell = if entries.len() == 1 { 0 } else { b.const_bits(cell)? };
    Some(entries.get(cell as usize).copied().unwrap_or(0))
}

/// A table that is too long for a browser's constructor comes from the host.
fn bind_table(b: &mut Builder<'_>, cx: &mut Context<'_>, id: VariableId) -> Option<GlobalId> {
    let &Variable { ref name, kind, cell, cells, ref initializer, .. } = &b.module[id];
    let is_too_long = cells > MAX_CONSTRUCTOR_ITEMS
        && cx.options.dialect() == Dialect::Standard
        && cx.options.emulation;
    let entries = initializer
        .as_ref()
        .filter(|_| is_too_long && kind == VariableKind::Table && cell.bits() == 32)?;
    let (name, words) = (name.clone(), entries.iter().map(|&bits| bits as u32).collect());
    let kind = BindingKind::Storage {
        is_writable: false,
        min_size: 4 * cells,
        contents: Contents::FromHost,
    };
    let ty = b.module.declare(TypeDecl::Array { element: Type::Scalar(cell), count: Some(cells) });
    Some(cx.bind_host(b, &name, cx.host_slot(1), (kind, Lookup::Data(words)), ty))
}

fn declare(module: &mut Module, id: VariableId) -> GlobalId {
    let Variable { name, kind, cell, cells, initializer, origin } = module[id].clone();
    let mut ty = Type::Scalar(cell);
    if cells > 1 {
        ty = module.declare(TypeDecl::Array { element: ty, count: Some(cells) });
    }
    let space = match kind {
        VariableKind::Table => AddressSpace::Constant,
        VariableKind::Local => AddressSpace::Function,
        VariableKind::Shared => AddressSpace::Workgroup,
        VariableKind::Argument(_) => AddressSpace::Private,
    };
    let global = Global::new(module.names.claim(&name), ty, space, origin);
    module.add_global(Global { initializer, ..global })
}
