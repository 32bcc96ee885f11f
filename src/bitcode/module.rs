//! A module, its functions and their bodies.

use std::ops::{Index, Range};

use rustc_hash::FxHashMap;

use super::*;

/// Index it by `TypeId`, `ConstId`, `GlobalId`, `FunctionId`, `MetadataId`, `AttributesId`,
/// `Text` or `TupleOperands`.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub triple: Text,
    pub data_layout: Text,
    pub types: Vec<Type>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    pub constants: Vec<Constant>,
    pub metadata: Vec<Metadata>,
    pub named_metadata: Vec<NamedMetadata>,
    /// The names of attachments, such as `dx.precise`.
    pub metadata_kinds: Vec<(MetadataKind, Text)>,
    pub attributes: Vec<Attributes>,
    /// Every [`Text`], end to end.
    pub text: String,
    pub tuple_operands: Vec<Option<MetadataId>>,
}

/// What an attachment means; each module numbers its own kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MetadataKind(pub u32);

#[derive(Clone, Debug)]
pub struct Global {
    /// Empty where the file gives none.
    pub name: String,
    /// The pointer's type.
    pub ty: TypeId,
    pub value_type: TypeId,
    pub address_space: u32,
    pub constant: bool,
    pub initializer: Option<Operand>,
    pub linkage: Linkage,
    pub align: u32,
    pub unnamed_addr: bool,
    pub externally_initialized: bool,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// The type of the function as an operand.
    pub pointer_type: TypeId,
    pub result: TypeId,
    pub params: Params,
    pub linkage: Linkage,
    pub convention: u16,
    pub align: u32,
    pub unnamed_addr: bool,
    pub attributes: Option<AttributesId>,
    pub body: Option<Body>,
}

/// The attributes of a function or a call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    pub function: Vec<Attribute>,
    pub result: Vec<Attribute>,
    /// Sorted by the parameter's position, from 0.
    pub params: Vec<(u32, Vec<Attribute>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// Such as `nounwind`, or `align` with its value.
    Keyword { name: &'static str, value: Option<u64> },
    /// Such as `"fp32-denorm-mode"="ftz"`.
    String { key: String, value: String },
}

/// Index it by `InstId` or `BlockId`. It has at least one block.
///
/// An operand is not checked to dominate its use.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub insts: Vec<Instruction>,
    pub blocks: Vec<Block>,
    pub arg_types: Vec<TypeId>,
    /// The names of instructions and arguments that have one.
    pub names: FxHashMap<Operand, String>,
    /// By `InstId`; it may be shorter than `insts`.
    pub locations: Vec<Option<DebugLocation>>,
    /// Sorted by instruction, then by kind.
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub inst: InstId,
    pub kind: MetadataKind,
    pub node: MetadataId,
}

/// A run of instructions of which the last, and no other, is a terminator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub range: Range<u32>,
    pub name: Option<String>,
}

impl Block {
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = InstId> + ExactSizeIterator + use<> {
        self.range.clone().map(InstId)
    }

    pub fn terminator(&self) -> InstId {
        InstId(self.range.end - 1)
    }
}

impl Body {
    pub fn block_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn block_of(&self, inst: InstId) -> BlockId {
        BlockId(self.blocks.partition_point(|block| block.range.end <= inst.0) as u32)
    }

    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        self[self[block].terminator()].kind.successors()
    }

    /// For each block, the source of each edge into it.
    pub fn predecessors(&self) -> Vec<Vec<BlockId>> {
        let mut all = vec![Vec::new(); self.blocks.len()];
        for from in self.block_ids() {
            self.successors(from).for_each(|to| all[to.index()].push(from));
        }
        all
    }

    pub fn name(&self, value: Operand) -> Option<&str> {
        self.names.get(&value).map(String::as_str)
    }

    pub fn location(&self, inst: InstId) -> Option<DebugLocation> {
        self.locations.get(inst.index()).copied().flatten()
    }

    pub fn attachments_of(&self, inst: InstId) -> &[Attachment] {
        let rest = &self.attachments[self.attachments.partition_point(|a| a.inst < inst)..];
        &rest[..rest.partition_point(|a| a.inst == inst)]
    }

    /// The node attached under a kind from [`Module::metadata_kind`].
    pub fn attachment(&self, inst: InstId, kind: MetadataKind) -> Option<MetadataId> {
        self.attachments_of(inst).iter().find(|a| a.kind == kind).map(|a| a.node)
    }
}

impl Module {
    /// The type of the metadata arguments of calls; every module has it.
    pub const METADATA_TYPE: TypeId = TypeId(0);
    pub const VOID_TYPE: TypeId = TypeId(1);

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// The type of an operand found in `body`, or of one that belongs to no function.
    #[inline]
    pub fn type_of(&self, body: &Body, operand: Operand) -> TypeId {
        match operand {
            Operand::Inst(id) => body[id].ty,
            Operand::Arg(index) => body.arg_types[index as usize],
            Operand::Const(id) => self[id].ty,
            Operand::Global(id) => self[id].ty,
            Operand::Function(id) => self[id].pointer_type,
            Operand::Metadata(_) => Self::METADATA_TYPE,
        }
    }

    /// A vector's element type, or else the type itself.
    #[inline]
    pub fn scalar_type(&self, ty: TypeId) -> &Type {
        match &self[ty] {
            Type::Vector { element, .. } => &self[*element],
            other => other,
        }
    }

    #[inline]
    pub fn constant(&self, operand: Operand) -> Option<&Constant> {
        match operand {
            Operand::Const(id) => Some(&self[id]),
            _ => None,
        }
    }

    /// An integer constant, zero-extended.
    #[inline]
    pub fn const_int(&self, operand: Operand) -> Option<u64> {
        match self.constant(operand)?.kind {
            ConstKind::Int(value) => Some(value),
            _ => None,
        }
    }

    /// An integer constant, sign-extended.
    pub fn const_signed(&self, operand: Operand) -> Option<i64> {
        let spare = 64 - self[self.constant(operand)?.ty].scalar_bits()?;
        Some((self.const_int(operand)? << spare) as i64 >> spare)
    }

    /// A half, float or double constant.
    pub fn const_float(&self, operand: Operand) -> Option<f64> {
        let constant = self.constant(operand)?;
        let ConstKind::Float(bits) = constant.kind else { return None };
        Some(match self[constant.ty] {
            Type::Half => half::f16::from_bits(bits as u16).to_f64(),
            Type::Float => f64::from(f32::from_bits(bits as u32)),
            _ => f64::from_bits(bits),
        })
    }

    /// The bits of a scalar member of a constant struct, array or vector, however it is stored.
    pub fn const_member(&self, operand: Operand, index: usize) -> Option<u64> {
        let constant = self.constant(operand)?;
        match &constant.kind {
            ConstKind::Null => ((index as u64) < self[constant.ty].member_count()?).then_some(0),
            ConstKind::Data(elements) => elements.get(index).copied(),
            ConstKind::Aggregate(members) => match self.constant(*members.get(index)?)?.kind {
                ConstKind::Int(bits) | ConstKind::Float(bits) => Some(bits),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn is_undef(&self, operand: Operand) -> bool {
        self.constant(operand).is_some_and(|constant| matches!(constant.kind, ConstKind::Undef))
    }

    /// The value of a function's string attribute, such as `fp32-denorm-mode`.
    pub fn function_attribute(&self, function: FunctionId, name: &str) -> Option<&str> {
        self[self[function].attributes?].function.iter().find_map(|attribute| match attribute {
            Attribute::String { key, value } if key == name => Some(value.as_str()),
            _ => None,
        })
    }

    fn spells(&self, text: Text, name: &str) -> bool {
        (text.end - text.start) as usize == name.len() && self[text] == *name
    }

    #[cfg(test)]
    pub fn add_text(&mut self, text: &str) -> Text {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        Text { start, end: self.text.len() as u32 }
    }

    pub fn metadata_kind(&self, name: &str) -> Option<MetadataKind> {
        self.metadata_kinds
            .iter()
            .find(|&&(_, known)| self.spells(known, name))
            .map(|&(kind, _)| kind)
    }

    /// The operands of named metadata such as `dx.entryPoints`; none where it is absent.
    pub fn named(&self, name: &str) -> &[MetadataId] {
        let named = self.named_metadata.iter().find(|named| self.spells(named.name, name));
        named.map_or(&[], |named| &named.operands)
    }

    /// The operands of a tuple. This and the accessors below take an id or a tuple's operand.
    pub fn node(&self, id: impl Into<Option<MetadataId>>) -> Option<&[Option<MetadataId>]> {
        match &self[id.into()?] {
            Metadata::Node { operands, .. } => Some(&self[*operands]),
            _ => None,
        }
    }

    pub fn string(&self, id: impl Into<Option<MetadataId>>) -> Option<&str> {
        match &self[id.into()?] {
            Metadata::String(text) => Some(&self[*text]),
            _ => None,
        }
    }

    /// The constant, global or function that metadata wraps.
    pub fn value(&self, id: impl Into<Option<MetadataId>>) -> Option<Operand> {
        match self[id.into()?] {
            Metadata::Value(value) => Some(value),
            _ => None,
        }
    }

    /// The integer that metadata wraps, zero-extended.
    pub fn int(&self, id: impl Into<Option<MetadataId>>) -> Option<u64> {
        self.const_int(self.value(id)?)
    }

    pub fn debug_node(&self, id: impl Into<Option<MetadataId>>) -> Option<&DebugNode> {
        match &self[id.into()?] {
            Metadata::Debug(node) => Some(node),
            _ => None,
        }
    }
}

macro_rules! arenas {
    ($($owner:ident . $field:ident [$id:ident] -> $item:ident;)*) => {$(
        impl Index<$id> for $owner {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

arenas! {
    Module.types[TypeId] -> Type;
    Module.globals[GlobalId] -> Global;
    Module.functions[FunctionId] -> Function;
    Module.constants[ConstId] -> Constant;
    Module.metadata[MetadataId] -> Metadata;
    Module.attributes[AttributesId] -> Attributes;
    Body.insts[InstId] -> Instruction;
    Body.blocks[BlockId] -> Block;
}

impl Index<Text> for Module {
    type Output = str;

    fn index(&self, Text { start, end }: Text) -> &str {
        &self.text[start as usize..end as usize]
    }
}

impl Index<TupleOperands> for Module {
    type Output = [Option<MetadataId>];

    #[inline]
    fn index(&self, TupleOperands { start, end }: TupleOperands) -> &Self::Output {
        &self.tuple_operands[start as usize..end as usize]
    }
}
