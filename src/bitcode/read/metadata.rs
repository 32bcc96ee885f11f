//! Metadata blocks, of the module and of its functions.

use super::fault::{Read, at, ensure, need};
use super::fields::Fields;
use super::stream::{Scope, Stream};
use super::{Pending, Reader, Value, Wanted, lookup};
use crate::bitcode::*;

mod code {
    pub const STRING: u32 = 1;
    pub const VALUE: u32 = 2;
    pub const NODE: u32 = 3;
    pub const NAME: u32 = 4;
    pub const DISTINCT_NODE: u32 = 5;
    pub const KIND: u32 = 6;
    pub const NAMED_NODE: u32 = 10;
}

const USUAL_RECORD_BITS: usize = 44;
const USUAL_BITS_PER_OPERAND: usize = 20;

/// The file numbers each function's metadata from the end of the module's; the arena holds all.
#[derive(Default)]
pub struct Numbering {
    /// How much metadata is the module's own; known from the first function on.
    module_count: Option<u64>,
    /// Where the current function's metadata starts in the arena.
    function_start: Option<u64>,
    /// The highest id referred to and not yet known to exist, and the record that refers to it.
    highest: Option<(MetadataId, u64)>,
    values: Vec<Pending<MetadataId>>,
}

impl Numbering {
    /// The id is checked by [`Reader::resolve_metadata`].
    #[inline]
    pub fn id(&mut self, file_id: u64, bit: u64) -> MetadataId {
        let id = MetadataId(u32::try_from(self.in_arena(file_id)).unwrap_or(u32::MAX));
        if self.highest.is_none_or(|(highest, _)| id > highest) {
            self.highest = Some((id, bit));
        }
        id
    }

    #[inline]
    fn in_arena(&self, file_id: u64) -> u64 {
        match (self.module_count, self.function_start) {
            (Some(count), Some(start)) if file_id >= count => {
                (file_id - count).saturating_add(start)
            }
            _ => file_id,
        }
    }

    /// From a field that holds the id plus one, or zero for none.
    pub fn optional_id(&mut self, field: u64, bit: u64) -> Option<MetadataId> {
        field.checked_sub(1).map(|id| self.id(id, bit))
    }
}

impl Reader {
    pub(super) fn read_metadata(&mut self, stream: &mut Stream, mut scope: Scope) -> Read<()> {
        let mut name = None;
        scope.expect_text(code::STRING);
        scope.expect_text(code::NAME);
        scope.expect_number_and_text(code::KIND);
        let is_after_the_rest = !self.module.named_metadata.is_empty();
        if self.module.metadata.is_empty() {
            let bits = stream.bits_left(&scope) as usize;
            self.module.metadata.reserve(bits / USUAL_RECORD_BITS);
            self.module.tuple_operands.reserve(bits / USUAL_BITS_PER_OPERAND);
            self.module.named_metadata.reserve(12);
            self.module.metadata_kinds.reserve(20);
        }
        while let Some(code) = stream.next_record(&scope)? {
            let (mut fields, bit) = (Fields(stream.fields()), stream.entry_bit);
            match code {
                code::NAME => name = Some(self.keep_text(stream.text())?),
                code::NAMED_NODE => {
                    let name = need!(name.take(), "named metadata has no name");
                    let operands = fields.0.iter().map(|&id| self.metadata.id(id, bit)).collect();
                    self.module.named_metadata.push(NamedMetadata { name, operands });
                }
                // LLVM gives the kinds a block of their own, after the rest.
                code::KIND if self.wanted == Wanted::Declarations && is_after_the_rest => {
                    stream.skip(&scope);
                    break;
                }
                code::KIND => {
                    let kind = (MetadataKind(fields.u32()?), self.keep_text(stream.text())?);
                    self.module.metadata_kinds.push(kind);
                }
                _ => self.define_metadata(code, stream)?,
            }
        }
        Ok(())
    }

    /// Each kind pushes its own, which is then written straight to its place.
    #[inline]
    fn define_metadata(&mut self, code: u32, stream: &Stream) -> Read<()> {
        let Numbering { module_count, function_start, .. } = self.metadata;
        ensure!(
            module_count.is_none() || function_start.is_some(),
            "the module's metadata follows a function's body"
        );
        let (mut fields, bit) = (Fields(stream.fields()), stream.entry_bit);
        match code {
            code::STRING => {
                let text = self.keep_text(stream.text())?;
                self.module.metadata.push(Metadata::String(text));
            }
            code::VALUE => {
                let (_ty, value) = (fields.next()?, fields.next()?);
                match lookup(&self.values, value) {
                    None | Some(Value { operand: Operand::Inst(_) | Operand::Arg(_), .. }) => {
                        let user = MetadataId(self.module.metadata.len() as u32);
                        self.metadata.values.push(Pending { user, value, bit });
                        // Holds the place until the value is known.
                        self.module.metadata.push(Metadata::String(Text::default()));
                    }
                    Some(value) => self.module.metadata.push(Metadata::Value(value.operand)),
                }
            }
            code::NODE | code::DISTINCT_NODE => {
                let (operands, distinct) = (self.tuple(fields, bit)?, code == code::DISTINCT_NODE);
                self.module.metadata.push(Metadata::Node { operands, distinct });
            }
            _ => {
                let kind = DebugKind::from_code(code);
                let kind = need!(kind, "metadata record {code} is not one of DXIL's");
                let node = self.debug_node(kind, fields, bit)?;
                self.module.metadata.push(Metadata::Debug(node));
            }
        }
        Ok(())
    }

    #[inline]
    fn tuple(&mut self, fields: Fields, bit: u64) -> Read<TupleOperands> {
        let (all, numbering, mut highest) = (&mut self.module.tuple_operands, &self.metadata, 0);
        let start = all.len() as u32;
        all.extend(fields.0.iter().map(|&field| {
            highest = highest.max(field);
            field.checked_sub(1).map(|id| MetadataId(numbering.in_arena(id) as u32))
        }));
        // If the highest exists, so do the others.
        self.metadata.optional_id(highest, bit);
        Ok(TupleOperands { start, end: self.pool_end(self.module.tuple_operands.len())? })
    }

    #[inline(never)]
    fn debug_node(&mut self, kind: DebugKind, mut record: Fields, bit: u64) -> Read<DebugNode> {
        let distinct = record.next()? & 1 != 0;
        let mut layout = kind.layout();
        let field = |&value: &u64| match layout.next().and_then(|name| name.chars().next()) {
            Some('!') => DebugField::Ref(self.metadata.optional_id(value, bit)),
            Some('=') => DebugField::Ref(Some(self.metadata.id(value, bit))),
            Some('-') if value & 1 != 0 => DebugField::Int(!(value >> 1)),
            Some('-') => DebugField::Int(value >> 1),
            None if kind == DebugKind::Generic => {
                DebugField::Ref(self.metadata.optional_id(value, bit))
            }
            _ => DebugField::Int(value),
        };
        Ok(DebugNode { kind, distinct, fields: record.0.iter().map(field).collect() })
    }

    pub(super) fn begin_function_metadata(&mut self) -> Read<()> {
        self.resolve_metadata(None)?;
        let count = self.module.metadata.len() as u64;
        self.metadata.module_count.get_or_insert(count);
        self.metadata.function_start = Some(count);
        Ok(())
    }

    /// Settles the forward references of the module, or of a function that has just ended.
    pub(super) fn resolve_metadata(&mut self, function: Option<FunctionId>) -> Read<()> {
        self.metadata.function_start = None;
        if let Some((id, bit)) = self.metadata.highest.take() {
            at(bit, self.check_metadata_exists(id))?;
        }
        for Pending { user, value, bit } in std::mem::take(&mut self.metadata.values) {
            let value = at(bit, self.defined_value(value))?.operand;
            self.module.metadata[user.index()] = match (value, function) {
                (Operand::Inst(_) | Operand::Arg(_), Some(function)) => {
                    Metadata::Local { function, value }
                }
                _ => Metadata::Value(value),
            };
        }
        Ok(())
    }

    fn check_metadata_exists(&self, id: MetadataId) -> Read<()> {
        ensure!(id.index() < self.module.metadata.len(), "metadata {} does not exist", id.0);
        Ok(())
    }
}
