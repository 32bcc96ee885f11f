//! Attribute groups, and the lists that join them.

use rustc_hash::FxHashMap;

use super::fault::{Read, bail, ensure, need};
use super::fields::Fields;
use super::stream::{Scope, Stream};
use super::{Reader, lookup};
use crate::bitcode::{Attribute, Attributes, AttributesId};

/// By code, from 0.
#[rustfmt::skip]
const KEYWORDS: [&str; 46] = [
    "none", "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest",
    "noalias", "nobuiltin", "nocapture", "noduplicate", "noimplicitfloat", "noinline",
    "nonlazybind", "noredzone", "noreturn", "nounwind", "optsize", "readnone", "readonly",
    "returned", "returns_twice", "signext", "alignstack", "ssp", "sspreq", "sspstrong", "sret",
    "sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin",
    "cold", "optnone", "inalloca", "nonnull", "jumptable", "dereferenceable",
    "dereferenceable_or_null", "convergent", "safestack", "argmemonly",
];

pub struct Group {
    /// 0 for the result, then the parameters; all ones for the function.
    slot: u32,
    attributes: Vec<Attribute>,
    /// The length of its record, which bounds what a copy takes.
    size: usize,
}

pub type Groups = FxHashMap<u64, Group>;

impl Reader {
    pub(super) fn read_attribute_groups(&mut self, stream: &mut Stream, scope: Scope) -> Read<()> {
        const GROUP: u32 = 3;
        self.attribute_groups.reserve(7);
        while let Some(code) = stream.next_record(&scope)? {
            if code != GROUP {
                continue;
            }
            let mut fields = Fields(stream.fields());
            let id = fields.next()?;
            let mut group =
                Group { slot: fields.next()? as u32, attributes: Vec::new(), size: fields.0.len() };
            while !fields.is_empty() {
                group.attributes.extend(attribute(&mut fields)?);
            }
            self.attribute_groups.insert(id, group);
        }
        Ok(())
    }

    pub(super) fn read_attributes(&mut self, stream: &mut Stream, scope: Scope) -> Read<()> {
        const LIST_OF_GROUPS: u32 = 2;
        self.module.attributes.reserve(self.attribute_groups.len());
        while let Some(code) = stream.next_record(&scope)? {
            let mut list = Attributes::default();
            // A list in the older format holds only hints, but still takes a number.
            let groups = if code == LIST_OF_GROUPS { stream.fields() } else { &[] };
            for id in groups {
                let group =
                    need!(self.attribute_groups.get(id), "attribute group {id} does not exist");
                match group.slot {
                    0 => list.result.extend_from_slice(&group.attributes),
                    u32::MAX => list.function.extend_from_slice(&group.attributes),
                    slot => list.params.push((slot - 1, group.attributes.clone())),
                }
                self.count_copies(group.size)?;
            }
            list.params.sort_by_key(|(position, _)| *position);
            self.module.attributes.push(list);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn attributes_id(&self, field: u64) -> Read<Option<AttributesId>> {
        let Some(id) = field.checked_sub(1) else { return Ok(None) };
        ensure!(id < self.module.attributes.len() as u64, "attribute list {id} does not exist");
        Ok(Some(AttributesId(id as u32)))
    }
}

/// `None` for a keyword that is newer than LLVM 3.7.
fn attribute(fields: &mut Fields) -> Read<Option<Attribute>> {
    Ok(match fields.next()? {
        kind @ (0 | 1) => {
            let name = lookup(&KEYWORDS, fields.next()?);
            let value = if kind == 1 { Some(fields.next()?) } else { None };
            name.map(|name| Attribute::Keyword { name, value })
        }
        kind @ (3 | 4) => {
            let key = fields.terminated_text()?;
            let value = if kind == 4 { fields.terminated_text()? } else { String::new() };
            Some(Attribute::String { key, value })
        }
        kind => bail!("attribute encoding {kind} does not exist"),
    })
}
