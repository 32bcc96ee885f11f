//! Works out which part of the source's variable each flattened one is: from its LLVM type, from
//! the suffixes of its symbol, and from debug info. A wrong guess costs only readability.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Lifter;
use crate::bitcode::{self, TypeId};
use crate::dxil::debug::Storage;
use crate::dxil::{SourceType, demangle};
use crate::ir::{Leaf, Piece, VariableId};

/// A larger element stays flat.
const MAX_LEAVES: usize = 256;
const MAX_DEPTH: usize = 8;

impl Lifter<'_> {
    /// For a symbol such as `lights.0.v.1dim`: member 0, as vectors side by side, in one dimension.
    pub(super) fn describe_global(&mut self, id: VariableId, symbol: &str, ty: TypeId) {
        let (stem, suffixes) = symbol.split_once('.').unwrap_or((symbol, ""));
        let suffixes: Vec<_> = suffixes.split('.').filter(|it| !it.is_empty()).collect();
        let is_known = |it: &&str| matches!(*it, "v" | "1dim") || it.parse::<u32>().is_ok();
        if stem.is_empty() || !suffixes.iter().all(is_known) {
            return;
        }
        let name = demangle(stem);
        let whole = self.type_of_global(stem, name.rsplit("::").next().unwrap_or_default());
        let place: Vec<u32> = suffixes.iter().map_while(|it| it.parse().ok()).collect();
        let has_vectors = suffixes.contains(&"v");
        let (member, inner) = member_at(&whole, &place, has_vectors);
        let leaf = Leaf { member, place, scalar: self.b.module[id].cell };
        let (leaves, may_be_vector) = match (self.leaves_of(ty, &leaf, inner), inner) {
            (Some(leaves), _) => (leaves, false),
            (_, &SourceType::Vector(lanes @ 2..=4) | &SourceType::Matrix(lanes @ 2..=4))
                if has_vectors =>
            {
                (leaf.lanes(lanes), false)
            }
            _ => (vec![leaf], has_vectors),
        };
        let struct_name = match whole {
            SourceType::Struct { name, .. } => Some(name),
            _ => None,
        };
        // Each entry point of a library has its own copy.
        let identity = FxBuildHasher.hash_one((stem, &self.b.function.name));
        self.add_piece(id, Piece { name, identity, struct_name, leaves, may_be_vector });
    }

    /// Without debug info, only a type that is still whole tells anything.
    pub(super) fn describe_local(&mut self, id: VariableId, ty: TypeId, storage: Option<&Storage>) {
        let part = storage.and_then(|it| it.piece.as_ref());
        let leaf = Leaf {
            member: part.map(|(member, _)| member.clone()).unwrap_or_default(),
            place: part.iter().map(|&&(_, offset)| offset).collect(),
            scalar: self.b.module[id].cell,
        };
        let leaves = self.leaves_of(ty, &leaf, &SourceType::Unknown);
        let identity = match storage {
            Some(storage) if part.is_some() => FxBuildHasher.hash_one(storage.home),
            None if leaves.is_none() => return,
            _ => id.0.into(),
        };
        let piece = Piece {
            name: storage.map_or("local", |it| &it.variable).to_owned(),
            identity,
            struct_name: storage.and_then(|it| it.struct_name.clone()),
            may_be_vector: leaves.is_none() && part.is_none(),
            leaves: leaves.unwrap_or_else(|| vec![leaf]),
        };
        self.add_piece(id, piece);
    }

    /// A member that stays an array of its own still gets its name.
    fn add_piece(&mut self, id: VariableId, piece: Piece) {
        if let ([first, ..], Some(_)) = (&piece.leaves[..], &piece.struct_name)
            && piece.leaves.iter().all(|leaf| leaf.member == first.member)
            && !first.member.is_empty()
        {
            self.b.module.variables[id.index()].name = format!("{}.{}", piece.name, first.member);
        }
        self.b.module.pieces.insert(id, piece);
    }

    /// Reflection knows the members of a struct that a buffer holds too.
    fn type_of_global(&self, symbol: &str, name: &str) -> SourceType {
        if let Some(ty) = self.shader.debug.type_of_global(name) {
            return ty.clone();
        }
        let ty = SourceType::of_symbol(symbol);
        let SourceType::Struct { name, .. } = &ty else { return ty };
        let resources = self.shader.program.resources.iter();
        let mut layouts =
            resources.filter_map(|(id, _)| self.shader.reflection[id].layout.as_ref());
        layouts.find_map(|it| it.find_struct(name)).map(SourceType::of_layout).unwrap_or(ty)
    }

    /// Those of an element that is still a vector or a struct, and whose scalars each take one cell.
    fn leaves_of(&self, mut ty: TypeId, outer: &Leaf, source: &SourceType) -> Option<Vec<Leaf>> {
        while let bitcode::Type::Array { element, .. } = self.source[ty] {
            ty = element;
        }
        let mut leaves = Vec::new();
        self.is_aggregate(ty)
            .then(|| self.add_leaves(ty, outer.clone(), source, &mut leaves))??;
        let fits = |leaf: &Leaf| leaf.scalar.bits() == outer.scalar.bits();
        (leaves.len() > 1 && leaves.iter().all(fits)).then_some(leaves)
    }

    fn add_leaves(
        &self,
        ty: TypeId,
        leaf: Leaf,
        source: &SourceType,
        leaves: &mut Vec<Leaf>,
    ) -> Option<()> {
        (leaves.len() < MAX_LEAVES && leaf.place.len() < MAX_DEPTH).then_some(())?;
        match &self.source[ty] {
            bitcode::Type::Struct { fields, .. } if !fields.is_empty() => {
                for (position, &field) in (0..).zip(fields) {
                    let (name, inner) = member_at(source, &[position], true);
                    let member = format!("{} {name}", leaf.member).trim().to_owned();
                    let place = [&leaf.place[..], &[position]].concat();
                    self.add_leaves(field, Leaf { member, place, ..leaf }, inner, leaves)?;
                }
            }
            &bitcode::Type::Vector { len: lanes @ 1..=4, .. } => {
                leaves.extend(Leaf { scalar: self.scalar(ty).ok()?, ..leaf }.lanes(lanes))
            }
            _ if self.is_aggregate(ty) => return None,
            _ => leaves.push(Leaf { scalar: self.scalar(ty).ok()?, ..leaf }),
        }
        Some(())
    }
}

/// The name and type of the member that `place` leads to. Where the type does not tell, the last
/// step is taken for a lane, unless vectors are still to come.
fn member_at<'t>(
    mut ty: &'t SourceType,
    place: &[u32],
    has_vectors: bool,
) -> (String, &'t SourceType) {
    let mut names = Vec::new();
    for (depth, &step) in place.iter().enumerate() {
        let is_lane = depth + 1 == place.len() && !has_vectors;
        let (name, inner) = match ty {
            SourceType::Struct { members, .. } if let Some(it) = members.get(step as usize) => {
                (Some(it.0.clone()), &it.1)
            }
            SourceType::Vector(_) => (None, &SourceType::Scalar),
            &SourceType::Matrix(length) => {
                (Some(format!("v{}", step / length.max(1))), &SourceType::Scalar)
            }
            SourceType::Unknown if is_lane => (None, &SourceType::Unknown),
            _ => (Some(format!("m{step}")), &SourceType::Unknown),
        };
        names.extend(name);
        ty = inner;
    }
    (names.join(" "), ty)
}
