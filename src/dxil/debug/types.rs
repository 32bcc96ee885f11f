//! Reads the types of variables.

use rustc_hash::FxHashMap;

use super::variables::{elements, fields, name_of};
use crate::bitcode::{DebugKind, DebugNode, Metadata, MetadataId, Module};
use crate::dxil::SourceType;

/// Of typedefs and arrays around a type.
const MAX_WRAPPERS: usize = 32;
/// Types refer to each other, so a few nodes can spell a huge tree.
const MAX_MEMBERS: usize = 256;
const MAX_GLOBALS: usize = 4096;

const DW_TAG_ARRAY: u64 = 0x01;

/// The node under any typedefs, qualifiers and arrays.
pub(super) fn innermost(module: &Module, ty: Option<MetadataId>) -> Option<&DebugNode> {
    let inner = |node: &&DebugNode| module.debug_node(node.reference("baseType"));
    std::iter::successors(module.debug_node(ty), inner)
        .take(MAX_WRAPPERS)
        .find(|node| node.kind != DebugKind::DerivedType && node.int("tag") != Some(DW_TAG_ARRAY))
}

fn read(module: &Module, ty: Option<MetadataId>, room: &mut usize) -> SourceType {
    let Some(node) = innermost(module, ty) else { return SourceType::Unknown };
    if node.kind != DebugKind::CompositeType || elements(module, node).next().is_none() {
        return SourceType::Scalar;
    }
    let name = name_of(module, node).unwrap_or_default();
    let number = || name.split([',', '>']).nth(1)?.trim().parse().ok();
    if name.starts_with("vector<") {
        return number().map_or(SourceType::Unknown, SourceType::Vector);
    }
    if name.starts_with("matrix<") {
        return number().map_or(SourceType::Unknown, SourceType::Matrix);
    }
    let mut members = Vec::new();
    for field in fields(module, node) {
        let Some(left) = room.checked_sub(1) else { break };
        *room = left;
        let name = name_of(module, field).unwrap_or_else(|| "base".to_owned());
        members.push((name, read(module, field.reference("baseType"), room)));
    }
    SourceType::Struct { name, members }
}

/// The name of the struct that a variable is, or is an array of.
pub(super) fn struct_name(module: &Module, variable: &DebugNode) -> Option<String> {
    match read(module, variable.reference("type"), &mut 0) {
        SourceType::Struct { name, .. } => Some(name),
        _ => None,
    }
}

/// By the name of each static or groupshared variable.
pub(super) fn of_globals(module: &Module) -> FxHashMap<String, SourceType> {
    let variables = module.metadata.iter().filter_map(|it| match it {
        Metadata::Debug(node) if node.kind == DebugKind::GlobalVariable => Some(node),
        _ => None,
    });
    let mut types = FxHashMap::default();
    for node in variables.take(MAX_GLOBALS) {
        // The compiler's own pieces have dots in their names, and come after the whole.
        if let Some(name) = name_of(module, node).filter(|name| !name.contains('.')) {
            let mut room = MAX_MEMBERS;
            types.entry(name).or_insert_with(|| read(module, node.reference("type"), &mut room));
        }
    }
    types
}
