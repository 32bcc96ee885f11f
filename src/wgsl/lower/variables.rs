//! Local arrays and constant tables, as WGSL variables. Direct3D leaves their bounds undefined.

use rustc_hash::FxHashMap;

use crate::ir::*;

pub fn lower(module: &mut Module) {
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
        let global = *declared.entry(id).or_insert_with(|| declare(b.module, id));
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
