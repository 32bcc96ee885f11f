//! Typed access to the fields of a metadata tuple, with errors that name the field.

use super::MetadataError;
use crate::bitcode::{MetadataId, Module, Operand};

pub(super) type Result<T> = std::result::Result<T, MetadataError>;

/// Many tuples can share one string or one list, so their sizes are what bounds the work.
const MAX_NAME_BYTES: usize = 4096;
const MAX_TAGS: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Tuple<'m> {
    pub module: &'m Module,
    fields: &'m [Option<MetadataId>],
    /// What the tuple describes, such as "a signature element".
    what: &'static str,
}

impl<'m> Tuple<'m> {
    /// A null reference stands for an empty tuple.
    #[inline]
    pub fn new(module: &'m Module, id: Option<MetadataId>, what: &'static str) -> Result<Self> {
        let fields = id.map_or(Some(&[][..]), |id| module.node(id));
        let fields = fields.ok_or_else(|| no_list(what))?;
        Ok(Self { module, fields, what })
    }

    /// The first tuple of named metadata; empty where there is none.
    pub fn named(module: &'m Module, name: &'static str) -> Result<Self> {
        Self::new(module, module.named(name).first().copied(), name)
    }

    pub fn len(self) -> usize {
        self.fields.len()
    }

    pub fn is_empty(self) -> bool {
        self.fields.is_empty()
    }

    #[cold]
    pub fn invalid(self, field: &str) -> MetadataError {
        MetadataError(format!("{} has no valid {field}", self.what))
    }

    #[inline]
    pub fn get(self, at: usize) -> Option<MetadataId> {
        self.fields.get(at).copied().flatten()
    }

    #[inline]
    pub fn value(self, at: usize) -> Option<Operand> {
        self.module.value(self.get(at))
    }

    #[inline]
    pub fn tuple(self, at: usize, what: &'static str) -> Result<Self> {
        Self::new(self.module, self.get(at), what)
    }

    /// Every field as a tuple, of which there may be `limit`.
    pub fn tuples(
        self,
        what: &'static str,
        limit: usize,
    ) -> Result<impl ExactSizeIterator<Item = Result<Self>>> {
        if self.len() > limit {
            let (list, count) = (self.what, self.len());
            return Err(MetadataError(format!("{list} has {count} items; the limit is {limit}")));
        }
        Ok((0..self.len()).map(move |at| self.tuple(at, what)))
    }

    #[inline]
    pub fn optional_int(self, at: usize) -> Option<u32> {
        u32::try_from(self.module.int(self.get(at))?).ok()
    }

    #[inline]
    pub fn int(self, at: usize, field: &str) -> Result<u32> {
        self.coded(at, field, Some)
    }

    /// A number that `decode` must accept.
    #[inline]
    pub fn coded<T>(self, at: usize, field: &str, decode: impl Fn(u32) -> Option<T>) -> Result<T> {
        let code = self.optional_int(at).ok_or_else(|| self.invalid(field))?;
        decode(code).ok_or_else(|| self.unknown_code(field, code))
    }

    #[cold]
    fn unknown_code(self, field: &str, code: u32) -> MetadataError {
        MetadataError(format!("{}: it is {code}", self.invalid(field)))
    }

    /// A number for which -1, at whatever width, means none.
    pub fn int_or_none(self, at: usize, field: &str) -> Result<Option<u32>> {
        match self.value(at).and_then(|value| self.module.const_signed(value)) {
            Some(-1) => Ok(None),
            _ => self.int(at, field).map(Some),
        }
    }

    pub fn flag(self, at: usize) -> bool {
        self.optional_int(at).is_some_and(|value| value != 0)
    }

    /// A string, cut at a length that no real name has; empty where there is none.
    pub fn name(self, at: usize) -> &'m str {
        shortened(self.module.string(self.get(at)).unwrap_or(""))
    }

    /// In a list of alternating tags and values, each tag with its value as a tuple of one field.
    #[inline]
    pub fn tags(self) -> impl DoubleEndedIterator<Item = (u32, Self)> {
        let pairs = self.fields[..self.len().min(2 * MAX_TAGS)].as_chunks().0;
        pairs.iter().filter_map(move |[tag, value]| {
            let tag = u32::try_from(self.module.int(*tag)?).ok()?;
            Some((tag, Self { fields: std::slice::from_ref(value), ..self }))
        })
    }

    #[inline]
    pub fn tagged(self, tag: u32) -> Option<Self> {
        self.tags().find(|(found, _)| *found == tag).map(|(_, value)| value)
    }

    pub fn tagged_int(self, tag: u32) -> Option<u32> {
        self.tagged(tag)?.optional_int(0)
    }

    /// The tuple under `tag`; empty where there is none.
    pub fn tagged_tuple(self, tag: u32, what: &'static str) -> Result<Self> {
        Self::new(self.module, self.tagged(tag).and_then(|value| value.get(0)), what)
    }
}

#[cold]
fn no_list(what: &str) -> MetadataError {
    MetadataError(format!("{what} is not a metadata list"))
}

/// The start of a name that is longer than any real one.
pub(super) fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_NAME_BYTES)]
}
