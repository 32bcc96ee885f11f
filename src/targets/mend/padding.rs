//! Gives the gaps in a buffer's structs members of their own. naga's GLSL ignores offsets, its HLSL
//! pads with whole words only, and in its MSL a vector of three covers the gap after it.
//!
//! Needs: no store of a whole struct that has gaps; see `whole_stores`.

use std::num::NonZeroU32;
use std::ops::Range;

use naga::valid::ModuleInfo;
use naga::{
    AddressSpace, ArraySize, Expression, Handle, Module, Scalar, StructMember, Type, TypeInner,
    UniqueArena, VectorSize,
};
use rustc_hash::FxHashMap;

use crate::targets::edit::{self, rebuild, retype, unnamed};

pub const ROW_BYTES: u32 = 16;
const WORD_BYTES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Filler {
    Scalar(Scalar),
    /// The one kind of array whose stride is the same in every buffer.
    Rows(NonZeroU32),
}

/// What stands at one position of a padded struct.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// The member that had this index.
    Member(usize),
    Filler {
        offset: u32,
        filler: Filler,
    },
}

/// The bytes that no member covers: before each member, and then after the last. In a uniform
/// buffer, a struct or an array covers its last row.
pub fn gaps(module: &Module, ty: Handle<Type>, is_uniform: bool) -> Vec<Range<u32>> {
    let TypeInner::Struct { members, span } = &module.types[ty].inner else { return Vec::new() };
    let ends = members.iter().map(|member| {
        let inner = &module.types[member.ty].inner;
        let end = member.offset + inner.size(module.to_ctx());
        match inner {
            _ if inner.is_dynamically_sized(&module.types) => *span,
            TypeInner::Struct { .. } | TypeInner::Array { .. } if is_uniform => {
                end.next_multiple_of(ROW_BYTES)
            }
            _ => end,
        }
    });
    let starts = members.iter().map(|member| member.offset).chain([*span]);
    std::iter::once(0).chain(ends).zip(starts).map(|(end, start)| end..start).collect()
}

pub fn spell_out(module: &mut Module, info: &ModuleInfo, is_chosen: fn(AddressSpace) -> bool) {
    let layouts = plan(module, is_chosen);
    if layouts.is_empty() {
        return;
    }
    let mut zeros = FxHashMap::default();
    for (&ty, parts) in &layouts {
        for (position, part) in parts.iter().enumerate() {
            if let Part::Filler { filler, .. } = part {
                zeros.insert((ty, position), filler.declare(&mut module.types));
            }
        }
    }
    rebuild(module, info, |b, old, value, mut expression| {
        match (&mut expression, &old.function.expressions[value]) {
            (Expression::AccessIndex { index, .. }, &Expression::AccessIndex { base, .. }) => {
                let mut parts =
                    old.referent(base).and_then(|ty| layouts.get(&ty)).into_iter().flatten();
                let moved = parts.position(|&part| part == Part::Member(*index as usize));
                *index = moved.map_or(*index, |position| position as u32);
            }
            (Expression::Compose { ty, components }, _) if let Some(parts) = layouts.get(ty) => {
                let padded = parts.iter().enumerate().map(|(position, part)| match *part {
                    Part::Member(index) => components[index],
                    Part::Filler { .. } => b.add(Expression::ZeroValue(zeros[&(*ty, position)])),
                });
                *components = padded.collect();
            }
            _ => {}
        }
        b.add(expression)
    });
    retype(module, |types, old, inner| {
        if let (Some(parts), TypeInner::Struct { members, .. }) = (layouts.get(&old), inner) {
            let padded = parts.iter().map(|part| match *part {
                Part::Member(index) => members[index].clone(),
                Part::Filler { offset, filler } => StructMember {
                    name: Some(format!("gap_at_{offset}")),
                    ty: filler.declare(types),
                    binding: None,
                    offset,
                },
            });
            *members = padded.collect();
        }
    });
}

/// The parts of each struct that has gaps.
fn plan(
    module: &Module,
    is_chosen: fn(AddressSpace) -> bool,
) -> FxHashMap<Handle<Type>, Vec<Part>> {
    let in_uniforms = edit::types_in(module, edit::is_uniform);
    let in_storage = edit::types_in(module, edit::is_storage);
    // Only a module with a 16-bit type has a gap that is no whole number of words.
    let mut scalars = module.types.iter().filter_map(|(_, ty)| ty.inner.scalar());
    let half_word = scalars.find(|scalar| scalar.width == 2).unwrap_or(Scalar::F16);
    let layout = |ty: Handle<Type>| {
        let gaps = gaps(module, ty, in_uniforms.contains(&ty));
        // Rows raise the struct's alignment, which only a uniform buffer is sure to meet.
        let takes_rows = !in_storage.contains(&ty)
            && module.types[ty].inner.size(module.to_ctx()).is_multiple_of(ROW_BYTES);
        let mut parts = Vec::new();
        for (index, gap) in gaps.iter().enumerate() {
            fill(gap.clone(), half_word, takes_rows, &mut parts);
            parts.push(Part::Member(index));
        }
        parts.pop();
        gaps.iter().any(|gap| !gap.is_empty()).then_some((ty, parts))
    };
    edit::types_in(module, is_chosen).into_iter().filter_map(layout).collect()
}

fn fill(mut gap: Range<u32>, half_word: Scalar, takes_rows: bool, parts: &mut Vec<Part>) {
    while !gap.is_empty() {
        let (offset, room) = (gap.start, gap.end - gap.start);
        let rows = NonZeroU32::new(room / ROW_BYTES);
        let (filler, size) = match rows {
            Some(rows) if takes_rows && offset.is_multiple_of(ROW_BYTES) => {
                (Filler::Rows(rows), rows.get() * ROW_BYTES)
            }
            _ if room >= WORD_BYTES && offset.is_multiple_of(WORD_BYTES) => {
                (Filler::Scalar(Scalar::U32), WORD_BYTES)
            }
            _ => (Filler::Scalar(half_word), half_word.width.into()),
        };
        parts.push(Part::Filler { offset, filler });
        gap.start += size;
    }
}

impl Filler {
    fn declare(self, types: &mut UniqueArena<Type>) -> Handle<Type> {
        let inner = match self {
            Self::Scalar(scalar) => TypeInner::Scalar(scalar),
            Self::Rows(count) => {
                let base = unnamed(
                    types,
                    TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 },
                );
                TypeInner::Array { base, size: ArraySize::Constant(count), stride: ROW_BYTES }
            }
        };
        unnamed(types, inner)
    }
}
