//! Builds a [`Layout`] from an LLVM type and the annotations of `dx.typeAnnotations`.
//!
//! Annotations hold names, signedness, matrix order and constant-buffer offsets. They do not hold
//! strides, nor any offset within a structured buffer: those follow from the packing rules.

use rustc_hash::FxHashMap;

use super::MemberName;
use crate::bitcode::{Module, Operand, Type, TypeId};
use crate::dxil::tuple::{Tuple, shortened};
use crate::dxil::{ComponentType, Layout, Member, ResourceKind, Scalar};

const STRUCT_ANNOTATIONS: u32 = 0;

// Tags of a field's annotation.
const MATRIX: u32 = 2;
const OFFSET: u32 = 3;
const NAME: u32 = 6;
const COMPONENT_TYPE: u32 = 7;
const BIT_FIELDS: u32 = 11;

const USUAL_MEMBERS: usize = 32;
const ROW_MAJOR: u32 = 1;
const ROW_BYTES: u32 = 16;

/// Types are shared and trees are not, so a small module can describe a vast tree.
const MAX_TREE_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rule {
    /// Constant buffers and tbuffers: array elements and matrix vectors each start a 16-byte row.
    Rows,
    /// Structured buffers: as in C, with a vector aligned like its scalar.
    Natural,
}

pub(super) struct Packer<'m> {
    module: &'m Module,
    /// For each struct: its size in a constant buffer, then one annotation for each field.
    annotations: FxHashMap<TypeId, Tuple<'m>>,
    native_low_precision: bool,
    rule: Rule,
    bytes_left: usize,
}

/// What is said of one field of a struct.
#[derive(Default)]
struct Field<'m> {
    name: &'m str,
    offset: Option<u32>,
    component: Option<ComponentType>,
    matrix: Option<Tuple<'m>>,
    has_bit_fields: bool,
}

impl<'m> Field<'m> {
    fn read(annotation: Tuple<'m>, position: usize) -> Option<Self> {
        let mut field = Self::default();
        // Backwards, so that the first of equal tags counts.
        for (tag, value) in annotation.tuple(position + 1, "an annotation").ok()?.tags().rev() {
            match tag {
                NAME => field.name = value.name(0),
                OFFSET => field.offset = value.optional_int(0),
                COMPONENT_TYPE => {
                    field.component = value.optional_int(0).and_then(ComponentType::from_code)
                }
                MATRIX => field.matrix = Some(value),
                BIT_FIELDS => field.has_bit_fields = true,
                _ => {}
            }
        }
        Some(field)
    }
}

/// A layout, with the alignment that it needs under [`Rule::Natural`].
type Aligned = (Layout, u32);

impl<'m> Packer<'m> {
    pub fn new(module: &'m Module, native_low_precision: bool) -> Self {
        let lists = module.named("dx.typeAnnotations").iter();
        let list = lists
            .filter_map(|id| Tuple::new(module, Some(*id), "a list of annotations").ok())
            .find(|list| list.optional_int(0) == Some(STRUCT_ANNOTATIONS));
        let annotations = list.into_iter().flat_map(|list| {
            (1..list.len()).step_by(2).filter_map(move |at| {
                let ty = match list.value(at)? {
                    Operand::Const(id) => module[id].ty,
                    Operand::Global(id) => module[id].value_type,
                    _ => return None,
                };
                Some((ty, list.tuple(at + 1, "an annotation").ok()?))
            })
        });
        let annotations = annotations.collect();
        Self {
            module,
            annotations,
            native_low_precision,
            rule: Rule::Rows,
            bytes_left: MAX_TREE_BYTES,
        }
    }

    /// Of each annotated structure, after its name.
    pub fn member_names(&self) -> impl Iterator<Item = (String, Vec<MemberName>)> {
        self.annotations.iter().filter_map(|(&ty, &all)| {
            let fields = (0..all.len().saturating_sub(1)).map_while(|at| Field::read(all, at));
            let members = fields.map(|it| MemberName {
                name: shortened(it.name).to_string(),
                is_signed: it.component.is_some_and(ComponentType::is_signed_integer),
            });
            Some((self.module[ty].struct_name()?.to_owned(), members.collect()))
        })
    }

    pub fn constant_buffer(&mut self, contents: TypeId) -> Option<Layout> {
        self.rule = Rule::Rows;
        self.annotations.get(&contents)?;
        Some(self.structure(contents, 1)?.0)
    }

    /// `class` is the buffer's own type, whose one field is the element.
    pub fn structured_element(&mut self, class: TypeId) -> Option<Layout> {
        self.rule = Rule::Natural;
        let field = self.annotations.get(&class).and_then(|&all| Field::read(all, 0));
        Some(self.layout(self.module[class].member(0)?, field.as_ref(), 1)?.0)
    }

    fn spend(&mut self, name: &str) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(size_of::<Member>() + name.len())?;
        Some(())
    }

    /// `field` annotates the member that has this type, or an array of it.
    fn layout(&mut self, ty: TypeId, field: Option<&Field>, depth: u32) -> Option<Aligned> {
        if depth > Layout::MAX_DEPTH {
            return None;
        }
        self.spend("")?;
        let module = self.module;
        if let Some(shape) = field.and_then(|field| field.matrix)
            && let Some(scalar) = self.matrix_scalar(ty)
        {
            return self.matrix(self.scalar(scalar, field?)?, shape.tuple(0, "a matrix").ok()?);
        }
        match module[ty] {
            Type::Array { element, len } => {
                let (element, align) = self.layout(element, field, depth + 1)?;
                let (count, stride) = (u32::try_from(len).ok()?, self.stride(element.size())?);
                stride.checked_mul(count)?;
                Some((Layout::Array { element: Box::new(element), count, stride }, align))
            }
            Type::Vector { element, len } => {
                let scalar = self.scalar(element, field?)?;
                scalar.size.checked_mul(len)?;
                Some((Layout::Vector(scalar, len), scalar.size))
            }
            Type::Struct { .. } => self.structure(ty, depth),
            _ => self.scalar(ty, field?).map(|scalar| (Layout::Scalar(scalar), scalar.size)),
        }
    }

    fn structure(&mut self, ty: TypeId, depth: u32) -> Option<Aligned> {
        let module = self.module;
        let Type::Struct { name, fields, packed } = &module[ty] else { return None };
        let name = source_name(shortened(name.as_deref().unwrap_or("")));
        self.spend(name)?;
        let fields = if is_resource(name) { &[] } else { fields.as_slice() };

        let (mut members, mut end, mut struct_align) = (Vec::new(), 0u32, 1);
        let annotation = self.annotations.get(&ty).copied();
        members.reserve_exact(fields.len().min(USUAL_MEMBERS));
        for (at, field_type) in fields.iter().enumerate() {
            let field = annotation.and_then(|all| Field::read(all, at));
            let (layout, align) = self.layout(*field_type, field.as_ref(), depth + 1)?;
            if layout.size() == 0 {
                continue;
            }
            let (field, align) = (field?, if *packed { 1 } else { align });
            let offset = match self.rule {
                Rule::Rows => field.offset?,
                Rule::Natural => end.checked_next_multiple_of(align)?,
            };
            end = end.max(offset.checked_add(layout.size())?);
            struct_align = struct_align.max(align);
            let name = if field.has_bit_fields { "" } else { field.name };
            self.spend(name)?;
            members.push(Member { name: name.to_owned(), offset, layout });
        }
        let size = match self.rule {
            Rule::Rows if members.is_empty() => 0,
            // An empty struct at the end still starts a row, which only the recorded size shows.
            Rule::Rows => end.max(annotation?.optional_int(0)?),
            Rule::Natural => end.checked_next_multiple_of(struct_align)?,
        };
        Some((Layout::Struct { name: name.to_owned(), members, size }, struct_align))
    }

    /// The scalar of a matrix: `[n x <m x T>]`, which a `class.matrix` struct may wrap.
    fn matrix_scalar(&self, ty: TypeId) -> Option<TypeId> {
        let module = self.module;
        let vectors = match &module[ty] {
            Type::Struct { fields, .. } => *fields.first()?,
            _ => ty,
        };
        let Type::Array { element: vector, .. } = module[vectors] else { return None };
        let Type::Vector { element: scalar, .. } = module[vector] else { return None };
        Some(scalar)
    }

    fn matrix(&self, scalar: Scalar, shape: Tuple) -> Option<Aligned> {
        let extent = |at| shape.optional_int(at).filter(|extent| (1..=4).contains(extent));
        let (rows, columns) = (extent(0)?, extent(1)?);
        let row_major = shape.optional_int(2)? == ROW_MAJOR;
        let stride = self.stride(scalar.size * if row_major { columns } else { rows })?;
        Some((Layout::Matrix { scalar, rows, columns, row_major, stride }, scalar.size))
    }

    fn scalar(&self, ty: TypeId, field: &Field) -> Option<Scalar> {
        let annotated = field.component;
        let component = match self.module[ty] {
            Type::Int(1) => ComponentType::Bool,
            // Bit fields and enumerations may have no type of their own.
            Type::Int(16) => annotated.unwrap_or(ComponentType::U16),
            Type::Int(32) => annotated.unwrap_or(ComponentType::U32),
            Type::Int(64) => annotated.unwrap_or(ComponentType::U64),
            Type::Half | Type::Float | Type::Double => annotated?,
            _ => return None,
        };
        let narrowest = if self.native_low_precision { 2 } else { 4 };
        Some(Scalar { component, size: (component.bits() / 8).max(narrowest) })
    }

    fn stride(&self, element_size: u32) -> Option<u32> {
        match self.rule {
            Rule::Rows => element_size.checked_next_multiple_of(ROW_BYTES),
            Rule::Natural => Some(element_size),
        }
    }
}

/// `hostlayout.struct.Light.0` gives `Light`.
pub fn source_name(mut name: &str) -> &str {
    for prefix in ["dx.alignment.legacy.", "hostlayout.", "struct.", "class."] {
        while let Some(rest) = name.strip_prefix(prefix) {
            name = rest;
        }
    }
    match name.rsplit_once('.') {
        Some((stem, number)) if number.bytes().all(|byte| byte.is_ascii_digit()) => stem,
        _ => name,
    }
}

/// A struct in a constant buffer may hold resources, which take none of its bytes.
fn is_resource(name: &str) -> bool {
    let name = name.split('<').next().unwrap_or(name);
    let prefixes = ["RW", "RasterizerOrdered", "Append", "Consume"];
    let bare = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    (1..).map_while(ResourceKind::from_code).any(|kind| kind.name() == bare)
        || ["SamplerComparisonState", "ConstantBuffer", "TextureBuffer", "dx.types.Handle"]
            .contains(&name)
}
