//! Buffers that share a binding: one pool of read-only words, and one of atomic words.

use super::bindings::{Role, site_of};
use crate::finding::Code;
use crate::interface::{BindingKind, Contents, Lookup, POOL_HEADER_WORDS};
use crate::ir::*;
use crate::wgsl::Context;

/// The read-only pool, and the writable one.
#[derive(Default)]
pub struct Pools([Option<GlobalId>; 2]);

/// A buffer, or an array of them, in a pool.
#[derive(Clone, Copy)]
pub struct Member {
    pub pool: GlobalId,
    /// Gives a buffer's offset and size in words. For an array it takes the index.
    pub place: CalleeId,
}

impl Context<'_> {
    pub fn is_pooled(&self, resource: &Resource, role: Role) -> bool {
        matches!(resource.lookup, Lookup::Every { .. })
            || self.fit.packs(resource, role == Role::Counter)
    }

    pub fn add_to_pool(
        &mut self,
        b: &mut Builder<'_>,
        id: ResourceId,
        role: Role,
        kind: BindingKind,
    ) -> Member {
        let is_writable = matches!(kind, BindingKind::Storage { is_writable: true, .. });
        let pool = self.pool(b, is_writable);
        let mut member = self.describe(b.module, id, role, kind);
        let (name, is_array) = (member.name.clone(), matches!(member.lookup, Lookup::Every { .. }));
        let message = format!("`{name}` lies in the pool `{}`", b.module[pool].name);
        self.findings.report(Code::Packed, site_of(&b.module[id]), message);
        let mut header = 0;
        if let Some(binding) =
            self.interface.bindings.iter_mut().find(|it| Some(it.slot) == b.module[pool].slot)
            && let Lookup::Pool(members) = &mut binding.lookup
        {
            (header, member.slot) = (POOL_HEADER_WORDS * members.len() as u32, binding.slot);
            members.push(member);
        }
        // Nothing writes the header, so it reads alike at any time.
        let place = b.module.helper(&format!("place of {name}"), Effect::Pure, b.origin, |w| {
            let pool = w.global(pool);
            let load = if is_writable { w.built_in(BuiltIn::AtomicLoad) } else { "" };
            let word = |at: &dyn std::fmt::Display| match is_writable {
                true => format!("{load}(&{pool}[{at}])"),
                false => format!("{pool}[{at}]"),
            };
            let [start, length, first] = [0, 1, 2].map(|step| word(&(header + step)));
            let pair = Type::Vector(Scalar::U32, 2);
            if !is_array {
                return w.signature(&[], pair)
                    + &format!(" {{ return vec2u({start}, {length}); }}");
            }
            let entry = format!("vec2u({}, {})", word(&"word"), word(&"word + 1"));
            format!(
                "{} {{\n    let index = slot - {first};\n    let word = {start} + 2 * index;\n    \
                 return select(vec2u(), {entry}, index < {length});\n}}",
                w.signature(&[("slot", Type::U32)], pair)
            )
        });
        Member { pool, place }
    }

    fn pool(&mut self, b: &mut Builder<'_>, is_writable: bool) -> GlobalId {
        if let Some(known) = self.pools.0[usize::from(is_writable)] {
            return known;
        }
        let (name, group, element) = match is_writable {
            true => ("writable_pool", 3, b.module.declare(TypeDecl::Atomic(Scalar::U32))),
            false => ("pool", 1, Type::U32),
        };
        let ty = b.module.declare(TypeDecl::Array { element, count: None });
        let kind = BindingKind::Storage { is_writable, min_size: 4, contents: Contents::FromHost };
        let pool =
            self.bind_host(b, name, self.host_slot(group), (kind, Lookup::Pool(Vec::new())), ty);
        *self.pools.0[usize::from(is_writable)].insert(pool)
    }
}
