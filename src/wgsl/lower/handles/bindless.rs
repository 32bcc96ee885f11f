//! Leaves an array's elements to the host: a binding for each index that it can work out, a pool for
//! buffers that each thread chooses, and slots for anything else that a thread chooses.

use std::fmt::Write;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::MAX_SEPARATE;
use super::arrays::{Arrays, split_off};
use super::expression::member_read_by;
use crate::dxil::{ResourceClass, ResourceKind};
use crate::finding::Code;
use crate::interface::{Expression, Lookup};
use crate::ir::*;
use crate::wgsl::lower::bindings::site_of;
use crate::wgsl::{Context, stated};

/// One computed index. It has no expression if threads may differ in it.
pub struct Index {
    pub function: FunctionId,
    pub handle: Value,
    pub expression: Option<Expression>,
}

pub fn resolve(
    module: &mut Module,
    cx: &mut Context<'_>,
    arrays: &mut Arrays,
    wanted: Vec<(ResourceId, Range<u32>, Vec<Index>)>,
) {
    let (mut replaced, mut slot_counts) = (FxHashMap::default(), Vec::new());
    for (id, indices, uses) in wanted {
        let kind = module[id].shape.kind;
        let is_buffer = !kind.is_texture()
            && !matches!(kind, ResourceKind::Sampler | ResourceKind::AccelerationStructure);
        let is_per_thread = uses.iter().any(|it| it.expression.is_none());
        // A write must reach the one copy that all other accesses see.
        if is_buffer && is_per_thread && module[id].class == ResourceClass::Uav {
            let resource = &mut module.resources[id.index()];
            resource.lookup = Lookup::Every { indices: 0..resource.count.unwrap_or(u32::MAX) };
            arrays.kept.insert(id);
            continue;
        }
        let (mut computed, mut chosen) = (Vec::<ResourceId>::new(), None);
        for Index { function, handle, expression } in uses {
            let stand_in = match expression.map(Lookup::Computed) {
                Some(lookup) => computed
                    .iter()
                    .copied()
                    .find(|&it| module[it].lookup == lookup)
                    .unwrap_or_else(|| {
                        let index = module[function][handle].arg(0);
                        let named = member_read_by(module, &module[function], index)
                            .map(|member| split_off(module, id, member));
                        let named = named
                            .filter(|new| computed.iter().all(|&it| module[it].name != new.name));
                        let resource = named.unwrap_or_else(|| {
                            split_off(module, id, format_args!("pick{}", computed.len()))
                        });
                        computed.push(module.add_resource(Resource { lookup, ..resource }));
                        computed[computed.len() - 1]
                    }),
                None => *chosen.get_or_insert_with(|| {
                    let indices = indices.clone();
                    if is_buffer {
                        let every = Resource {
                            lookup: Lookup::Every { indices },
                            count: None,
                            ..split_off(module, id, "any")
                        };
                        let every = module.add_resource(every);
                        arrays.kept.insert(every);
                        return every;
                    }
                    let array = slot_counts.len() as u32;
                    let count = stated::of_one(&cx.options.slots, &module[id])
                        .unwrap_or(cx.fit.slots(array))
                        .clamp(1, MAX_SEPARATE);
                    slot_counts.push(count);
                    let lookup = Lookup::Slot { array, position: 0, count, indices };
                    module.add_resource(Resource {
                        lookup,
                        count: Some(count),
                        ..split_off(module, id, "slot")
                    })
                }),
            };
            replaced.insert((function, handle), stand_in);
        }
        let of_host = match computed.len() {
            0 => None,
            1 => Some("a binding whose index the host works out".to_owned()),
            count => Some(format!("{count} bindings whose indices the host works out")),
        };
        let of_threads = chosen.map(|it| match module[it].lookup {
            Lookup::Slot { count, .. } => {
                format!("{count} slots for the elements that threads choose")
            }
            _ => "a pool of the elements that threads choose".to_owned(),
        });
        let parts: Vec<_> = of_host.into_iter().chain(of_threads).collect();
        let message =
            format!("`{}` becomes {}", module[id].name.escape_debug(), parts.join(", and "));
        cx.findings.report(Code::Bindless, site_of(&module[id]), message);
    }
    replace(module, cx, &replaced, &slot_counts);
}

fn replace(
    module: &mut Module,
    cx: &mut Context<'_>,
    replaced: &FxHashMap<(FunctionId, Value), ResourceId>,
    slot_counts: &[u32],
) {
    let rows = |counts: &[u32]| counts.iter().map(|it| it.div_ceil(4)).sum::<u32>();
    let mut table = None;
    for id in (0..module.functions.len() as u32)
        .map(FunctionId)
        .filter(|id| replaced.keys().any(|it| it.0 == *id))
    {
        module.with_function(id, |module, function| {
            function.rewrite_each(module, |b, value, inst| {
                let stand_in = *replaced.get(&(id, value))?;
                let element = match b.module[stand_in].lookup {
                    Lookup::Slot { array, count, .. } => {
                        let lookup = Lookup::SlotTable(slot_counts.to_vec());
                        // Two rows make it an array, whatever it holds.
                        let table = *table.get_or_insert_with(|| {
                            cx.bind_host_rows(b, "slot_table", lookup, rows(slot_counts).max(2))
                        });
                        match count {
                            1 => Value::ABSENT,
                            _ => slot_of(
                                b,
                                table,
                                (array, rows(&slot_counts[..array as usize]), count),
                                inst.arg(0),
                            ),
                        }
                    }
                    Lookup::Every { .. } => inst.arg(0),
                    _ => Value::ABSENT,
                };
                Some(b.emit(Op::Handle(stand_in), Type::Handle, &[element]))
            });
        });
    }
}

/// The slot that holds `index`, or one past them all.
fn slot_of(
    b: &mut Builder<'_>,
    table: GlobalId,
    (array, first_row, count): (u32, u32, u32),
    index: Value,
) -> Value {
    b.call_helper(&format!("find slot {array}"), Effect::Pure, &[index], |w| {
        let (mut text, table) = (w.signature(&[("index", Type::U32)], Type::U32), w.global(table));
        let _ = writeln!(text, " {{\n    var slot = vec4u({count});");
        for (row, first) in (first_row..).zip((0..count).step_by(4)) {
            let slots = [0, 1, 2, 3].map(|lane| (first + lane).to_string()).join(", ");
            let _ = writeln!(
                text,
                "    slot = select(slot, vec4u({slots}), {table}[{row}] == vec4u(index));"
            );
        }
        text + "    return min(min(slot.x, slot.y), min(slot.z, slot.w));\n}"
    })
}
