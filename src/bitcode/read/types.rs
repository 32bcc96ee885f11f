//! The type table.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::fault::{Read, bail, ensure, need};
use super::fields::{Fields, string};
use super::stream::{Scope, Stream};
use super::{Reader, filled, lookup};
use crate::bitcode::{Module, Type, TypeId};

const USUAL_COUNT: usize = 64;
const MAX_DEPTH: u32 = 64;
/// Nested structs can double in size at each level, so depth alone bounds nothing.
const MAX_EXPANDED: u32 = 1 << 20;
const MAX_SPELLED: u32 = 4096;
const MAX_VECTOR_LENGTH: u32 = 1 << 16;

mod code {
    pub const COUNT: u32 = 1;
    pub const VOID: u32 = 2;
    pub const FLOAT: u32 = 3;
    pub const DOUBLE: u32 = 4;
    pub const LABEL: u32 = 5;
    pub const OPAQUE: u32 = 6;
    pub const INTEGER: u32 = 7;
    pub const POINTER: u32 = 8;
    pub const HALF: u32 = 10;
    pub const ARRAY: u32 = 11;
    pub const VECTOR: u32 = 12;
    pub const METADATA: u32 = 16;
    pub const ANONYMOUS_STRUCT: u32 = 18;
    pub const STRUCT_NAME: u32 = 19;
    pub const NAMED_STRUCT: u32 = 20;
    pub const FUNCTION: u32 = 21;
}

/// How much work a walk over a type takes.
#[derive(Clone, Copy)]
struct Extent {
    depth: u32,
    /// The types met when every struct is opened.
    expanded: u32,
    /// The types met when a named struct stands for itself.
    spelled: u32,
}

#[derive(Default)]
pub struct TypeTable {
    /// By the file's type id.
    defined: Vec<(TypeId, Extent)>,
    /// By `TypeId`: the pointer to it in address space 0. Most other types are those.
    pointers: Vec<Option<TypeId>>,
    /// Every type but those pointers and the named structs.
    interned: HashTable<TypeId>,
    /// Named structs that a pointer refers to before their definition, by the file's type id.
    announced: FxHashMap<u64, TypeId>,
}

impl TypeTable {
    #[inline]
    pub fn get(&self, id: u64) -> Read<TypeId> {
        Ok(need!(lookup(&self.defined, id), "type {id} does not exist").0)
    }
}

impl Reader {
    pub(super) fn begin_types(&mut self) {
        self.module.types = Vec::with_capacity(USUAL_COUNT);
        self.types.defined = Vec::with_capacity(USUAL_COUNT);
        self.types.pointers = Vec::with_capacity(USUAL_COUNT);
        self.types.interned = HashTable::with_capacity(USUAL_COUNT / 2);
        let first = [self.intern(Type::Metadata), self.intern(Type::Void)];
        debug_assert_eq!(first, [Module::METADATA_TYPE, Module::VOID_TYPE]);
    }

    pub(super) fn intern(&mut self, ty: Type) -> TypeId {
        if let Type::Pointer { pointee, address_space: 0 } = ty {
            return self.pointer_to(pointee, 0);
        }
        let (hash, types) = (FxBuildHasher.hash_one(&ty), &self.module.types);
        if let Some(&id) = self.types.interned.find(hash, |id| types[id.index()] == ty) {
            return id;
        }
        let id = self.push_type(ty);
        self.types.interned.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(&self.module[id]));
        id
    }

    pub(super) fn pointer_to(&mut self, pointee: TypeId, address_space: u32) -> TypeId {
        if address_space != 0 {
            return self.intern(Type::Pointer { pointee, address_space });
        }
        self.types.pointers[pointee.index()].unwrap_or_else(|| {
            let id = self.push_type(Type::Pointer { pointee, address_space });
            self.types.pointers[pointee.index()] = Some(id);
            id
        })
    }

    /// `i1`, or a vector of it as long as `compared`.
    pub(super) fn comparison_type(&mut self, compared: TypeId) -> TypeId {
        let element = self.intern(Type::Int(1));
        match self.module[compared] {
            Type::Vector { len, .. } => self.intern(Type::Vector { element, len }),
            _ => element,
        }
    }

    #[inline]
    fn push_type(&mut self, ty: Type) -> TypeId {
        self.types.pointers.push(None);
        self.module.types.push(ty);
        TypeId(self.module.types.len() as u32 - 1)
    }

    pub(super) fn read_types(&mut self, stream: &mut Stream, mut scope: Scope) -> Read<()> {
        let mut name = String::new();
        scope.expect_text(code::STRUCT_NAME);
        while let Some(code) = stream.next_record(&scope)? {
            match code {
                code::COUNT => {}
                code::STRUCT_NAME => name = string(stream.text().to_vec()),
                _ => {
                    let (ty, extent) =
                        self.type_record(code, Fields(stream.fields()), &mut name)?;
                    self.define_type(ty, extent)?;
                }
            }
        }
        if let Some(id) = self.types.announced.keys().min() {
            bail!("a pointer refers to type {id}, which does not exist");
        }
        Ok(())
    }

    #[inline]
    fn define_type(&mut self, ty: Type, mut extent: Extent) -> Read<()> {
        let is_named = ty.struct_name().is_some();
        if is_named {
            extent.spelled = 1;
        }
        ensure!(extent.depth <= MAX_DEPTH, "types nest more than {MAX_DEPTH} deep");
        ensure!(
            extent.expanded <= MAX_EXPANDED && extent.spelled <= MAX_SPELLED,
            "a type has too many members"
        );
        let (announced, file_id) = (&mut self.types.announced, self.types.defined.len() as u64);
        let id = match if announced.is_empty() { None } else { announced.remove(&file_id) } {
            Some(id) if is_named => {
                self.module.types[id.index()] = ty;
                id
            }
            Some(_) => bail!("a type that is no named struct is used before its definition"),
            None if is_named => self.push_type(ty),
            None => self.intern(ty),
        };
        self.types.defined.push((id, extent));
        Ok(())
    }

    #[inline]
    fn type_record(
        &mut self,
        code: u32,
        mut fields: Fields,
        name: &mut String,
    ) -> Read<(Type, Extent)> {
        let mut extent = Extent { depth: 1, expanded: 1, spelled: 1 };
        let ty = match code {
            code::VOID => Type::Void,
            code::HALF => Type::Half,
            code::FLOAT => Type::Float,
            code::DOUBLE => Type::Double,
            code::LABEL => Type::Label,
            code::METADATA => Type::Metadata,
            code::OPAQUE => Type::Opaque { name: std::mem::take(name) },
            code::INTEGER => match fields.next()? {
                bits @ 1..=128 => Type::Int(bits as u32),
                bits => bail!("DXIL has no integers of {bits} bits"),
            },
            code::POINTER => {
                let pointee = match fields.next()? {
                    id if id < self.types.defined.len() as u64 => {
                        self.inner_type(id, &mut extent)?
                    }
                    id => self.announce_struct(id),
                };
                Type::Pointer { pointee, address_space: fields.optional().unwrap_or(0) as u32 }
            }
            code::ARRAY => {
                let len = fields.next()?;
                Type::Array { len, element: self.member_type(fields.next()?, &mut extent)? }
            }
            code::VECTOR => {
                let len = fields.u32()?;
                let element = self.member_type(fields.next()?, &mut extent)?;
                ensure!((1..=MAX_VECTOR_LENGTH).contains(&len), "a vector has {len} elements");
                ensure!(
                    self.module[element].scalar_bits().is_some(),
                    "a vector's elements are no numbers"
                );
                Type::Vector { element, len }
            }
            code::ANONYMOUS_STRUCT | code::NAMED_STRUCT => {
                let packed = fields.flag()?;
                let fields = each_type(fields, |id| self.member_type(id, &mut extent))?;
                let name = (code == code::NAMED_STRUCT).then(|| std::mem::take(name));
                Type::Struct { name, fields, packed }
            }
            code::FUNCTION => {
                let variadic = fields.flag()?;
                let result = self.inner_type(fields.next()?, &mut extent)?;
                let params = each_type(fields, |id| self.inner_type(id, &mut extent))?;
                Type::Function { result, params, variadic }
            }
            _ => bail!("type record {code} is not one of DXIL's"),
        };
        Ok((ty, extent))
    }

    fn announce_struct(&mut self, file_id: u64) -> TypeId {
        if let Some(&id) = self.types.announced.get(&file_id) {
            return id;
        }
        let id = self.push_type(Type::Opaque { name: String::new() });
        self.types.announced.insert(file_id, id);
        id
    }

    #[inline]
    fn inner_type(&self, id: u64, outer: &mut Extent) -> Read<TypeId> {
        let &(ty, inner) = need!(lookup(&self.types.defined, id), "type {id} does not exist");
        outer.depth = outer.depth.max(inner.depth + 1);
        outer.expanded = outer.expanded.saturating_add(inner.expanded);
        outer.spelled = outer.spelled.saturating_add(inner.spelled);
        Ok(ty)
    }

    #[inline]
    fn member_type(&self, id: u64, outer: &mut Extent) -> Read<TypeId> {
        let ty = self.inner_type(id, outer)?;
        ensure!(
            holds_data(&self.module[ty]),
            "an aggregate's member has a type that holds no data"
        );
        Ok(ty)
    }
}

#[inline]
fn each_type<const N: usize>(
    fields: Fields,
    mut resolve: impl FnMut(u64) -> Read<TypeId>,
) -> Read<SmallVec<[TypeId; N]>> {
    let mut types = filled(Module::VOID_TYPE, fields.0.len());
    for (ty, &id) in types.iter_mut().zip(fields.0) {
        *ty = resolve(id)?;
    }
    Ok(types)
}

pub fn holds_data(ty: &Type) -> bool {
    !matches!(ty, Type::Void | Type::Label | Type::Metadata | Type::Function { .. })
}
