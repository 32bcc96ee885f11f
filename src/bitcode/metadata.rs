//! Metadata: strings, wrapped values, tuples and debug-info nodes.

use std::sync::LazyLock;

use smallvec::SmallVec;

use super::{FunctionId, MetadataId, Operand, Text, TupleOperands};

/// Nodes may refer to each other in cycles.
#[derive(Clone, Debug, PartialEq)]
pub enum Metadata {
    /// Bytes that are no UTF-8 are replaced.
    String(Text),
    /// A constant, a global or a function.
    Value(Operand),
    /// An instruction or an argument of `function`.
    Local {
        function: FunctionId,
        value: Operand,
    },
    Node {
        operands: TupleOperands,
        distinct: bool,
    },
    Debug(DebugNode),
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedMetadata {
    pub name: Text,
    pub operands: SmallVec<[MetadataId; 4]>,
}

/// A debug-info node such as `DISubprogram`.
#[derive(Clone, Debug, PartialEq)]
pub struct DebugNode {
    pub kind: DebugKind,
    pub distinct: bool,
    /// In the order of [`DebugKind::field_names`]. A `DIExpression` holds its elements.
    pub fields: Vec<DebugField>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugField {
    Int(u64),
    Ref(Option<MetadataId>),
}

impl DebugNode {
    fn field(&self, name: &str) -> Option<DebugField> {
        let position = self.kind.field_names().position(|field| field == name)?;
        self.fields.get(position).copied()
    }

    /// A number by its name in LLVM's text, such as `line`.
    pub fn int(&self, name: &str) -> Option<u64> {
        match self.field(name)? {
            DebugField::Int(value) => Some(value),
            DebugField::Ref(_) => None,
        }
    }

    /// A string or a node by its name in LLVM's text, such as `name` or `scope`.
    pub fn reference(&self, name: &str) -> Option<MetadataId> {
        match self.field(name)? {
            DebugField::Ref(id) => id,
            DebugField::Int(_) => None,
        }
    }
}

macro_rules! debug_kinds {
    ($($code:literal $kind:ident $fields:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum DebugKind { $($kind,)* }

        impl DebugKind {
            pub(super) fn from_code(code: u32) -> Option<Self> {
                match code { $($code => Some(Self::$kind),)* _ => None }
            }

            /// The name in LLVM's text, without `DI`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => stringify!($kind),)* }
            }

            pub(super) fn layout(self) -> impl Iterator<Item = &'static str> {
                static LAYOUTS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
                    vec![$($fields.split_ascii_whitespace().collect(),)*]
                });
                LAYOUTS[self as usize].iter().copied()
            }
        }
    };
}

// A record's fields after its `distinct` flag. `!` marks a reference stored as id + 1, `=` one
// stored as the id, and `-` a signed number.
debug_kinds! {
    7 Location "line column =scope !inlinedAt"
    12 Generic "tag version"
    13 Subrange "count -lowerBound"
    14 Enumerator "-value !name"
    15 BasicType "tag !name size align encoding"
    16 File "!filename !directory"
    17 DerivedType "tag !name !file line !scope !baseType size align offset flags !extraData"
    18 CompositeType "tag !name !file line !scope !baseType size align offset flags !elements \
        runtimeLang !vtableHolder !templateParams !identifier"
    19 SubroutineType "flags !types"
    20 CompileUnit "language !file !producer isOptimized !flags runtimeVersion \
        !splitDebugFilename emissionKind !enums !retainedTypes !subprograms !globals !imports dwoId"
    21 Subprogram "!scope !name !linkageName !file line !type isLocal isDefinition scopeLine \
        !containingType virtuality virtualIndex flags isOptimized !function !templateParams \
        !declaration !variables"
    22 LexicalBlock "!scope !file line column"
    23 LexicalBlockFile "!scope !file discriminator"
    24 Namespace "!scope !file !name line"
    25 TemplateTypeParameter "!name !type"
    26 TemplateValueParameter "tag !name !type !value"
    27 GlobalVariable "!scope !name !linkageName !file line !type isLocal isDefinition !variable \
        !declaration"
    28 LocalVariable "tag !scope !name !file line !type arg flags"
    29 Expression ""
    30 ObjCProperty "!name !file line !setter !getter attributes !type"
    31 ImportedEntity "tag !scope !entity line !name"
    32 Module "!scope !name !configMacros !includePath !isysroot"
}

impl DebugKind {
    pub fn field_names(self) -> impl Iterator<Item = &'static str> {
        self.layout().map(|field| field.trim_start_matches(['!', '=', '-']))
    }
}
