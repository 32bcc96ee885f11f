//! Reads `llvm.dbg.value` and `llvm.dbg.declare` as names such as `color.x` or `light.range`.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lines::{CallId, ScopeId};
use crate::bitcode::{
    Body, DebugField, DebugKind, DebugNode, InstId, InstKind, Metadata, MetadataId, Module,
    Operand, Type,
};

/// How many variables are kept for one value.
pub const MAX_ALIASES: usize = 16;
/// Of typedefs, members and array dimensions, and of inlined calls.
const MAX_DEPTH: usize = 32;
const MAX_MEMBERS: usize = 1024;
const MAX_NAME_CHARS: usize = 128;
/// Larger local arrays are named only as a whole.
const MAX_NAMED_CELLS: u64 = 16;

/// Of a static variable that the compiler made local.
const STATIC_PREFIX: &str = "global.";

const DW_TAG_ARRAY: u64 = 0x01;
const DW_TAG_MEMBER: u64 = 0x0d;
const DW_TAG_INHERITANCE: u64 = 0x1c;
const DW_TAG_ARGUMENT: u64 = 0x101;
const DW_OP_BIT_PIECE: u64 = 0x9d;

/// A variable of the source, or a member, element or lane of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariablePart {
    /// Without the lane, such as `light.color` or `weights[2]`.
    pub path: Arc<str>,
    pub lane: Option<VectorLane>,
    pub is_parameter: bool,
    /// How many inlined calls lie between the entry point and the variable.
    pub call_depth: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorLane {
    pub index: u8,
    /// The vector's length.
    pub of: u8,
}

impl VectorLane {
    pub fn letter(self) -> char {
        ['x', 'y', 'z', 'w'][usize::from(self.index & 3)]
    }
}

impl fmt::Display for VariablePart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        self.lane.map_or(Ok(()), |lane| write!(f, ".{}", lane.letter()))
    }
}

/// Where a variable can be seen. A static one has neither a call nor a scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Home {
    pub call: Option<CallId>,
    pub scope: Option<ScopeId>,
}

/// What an `alloca` holds.
#[derive(Clone, Debug)]
pub struct Storage {
    pub whole: VariablePart,
    pub home: Home,
    /// Each scalar in it, if they are few and of one type.
    pub cells: Vec<VariablePart>,
    /// The name of the source's variable, and of the struct that it is or is an array of.
    pub variable: String,
    pub struct_name: Option<String>,
    /// Where it is only a piece of that: the member, empty for a lane of a vector, and its first bit.
    pub piece: Option<(String, u32)>,
}

/// One call of a debug intrinsic about an instruction's result.
pub(super) struct Mention {
    pub subject: InstId,
    pub is_address: bool,
    variable: MetadataId,
    piece: Option<Piece>,
    call_depth: u8,
    pub home: Home,
}

/// In bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Piece {
    offset: u64,
    size: u64,
}

impl Mention {
    pub fn at(module: &Module, body: &Body, id: InstId) -> Option<Self> {
        use Operand::Metadata as Node;
        let InstKind::Call { callee, args, .. } = &body[id].kind else { return None };
        let name = module[*callee].name.strip_prefix("llvm.dbg.")?;
        let &[Node(subject), .., Node(variable), Node(expression)] = &args[..] else { return None };
        let Metadata::Local { value: Operand::Inst(subject), .. } = module[subject] else {
            return None;
        };
        let piece = match module.debug_node(expression)?.fields[..] {
            [] => None,
            [DebugField::Int(DW_OP_BIT_PIECE), DebugField::Int(offset), DebugField::Int(size)] => {
                Some(Piece { offset, size })
            }
            _ => return None,
        };
        let first = body.location(id).and_then(|location| location.inlined_at);
        let calls =
            std::iter::successors(first, |&call| module.debug_node(call)?.reference("inlinedAt"));
        let call_depth = calls.take(MAX_DEPTH).count() as u8;
        let node = module.debug_node(variable)?;
        let home = match module.string(node.reference("name")) {
            Some(name) if name.starts_with(STATIC_PREFIX) => Home::default(),
            _ => Home { call: first.map(CallId), scope: node.reference("scope").map(ScopeId) },
        };
        Some(Self { subject, is_address: name == "declare", variable, piece, call_depth, home })
    }
}

type Path = (Arc<str>, Option<VectorLane>);

pub(super) struct Reader<'a> {
    module: &'a Module,
    paths: FxHashMap<(MetadataId, Option<Piece>), Option<Path>>,
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, paths: FxHashMap::default() }
    }

    pub fn value(&mut self, mention: &Mention) -> Option<VariablePart> {
        self.part(mention, mention.piece)
    }

    pub fn storage(&mut self, body: &Body, mention: &Mention) -> Option<Storage> {
        let InstKind::Alloca { allocated, .. } = body.insts.get(mention.subject.index())?.kind
        else {
            return None;
        };
        let (cell, count) = match self.module[allocated] {
            Type::Array { element, .. } | Type::Vector { element, .. } => {
                (element, self.module[allocated].member_count()?)
            }
            _ => (allocated, 1),
        };
        // The compiler splits an array of structs by member, and the piece then names the first.
        let is_split = count > 1 && mention.piece.is_some();
        let whole = self.part(mention, mention.piece.filter(|_| !is_split))?;
        let cells = match self.module[cell].scalar_bits().map(u64::from) {
            _ if count == 1 => Some(vec![whole.clone()]),
            Some(size) if !is_split && count <= MAX_NAMED_CELLS => (0..count)
                .map(|index| self.part(mention, Some(Piece { offset: index * size, size })))
                .collect(),
            _ => None,
        };
        let variable = self.part(mention, None)?.path.to_string();
        let piece = mention.piece.and_then(|piece| {
            let path = self.part(mention, Some(piece))?.path;
            let member = path.strip_prefix(&variable)?.replace("[0]", "");
            Some((member.trim_start_matches('.').to_owned(), u32::try_from(piece.offset).ok()?))
        });
        let node = self.module.debug_node(mention.variable)?;
        let struct_name = super::types::struct_name(self.module, node);
        let cells = cells.unwrap_or_default();
        Some(Storage { whole, home: mention.home, cells, variable, struct_name, piece })
    }

    fn part(&mut self, mention: &Mention, piece: Option<Piece>) -> Option<VariablePart> {
        let module = self.module;
        let variable = module.debug_node(mention.variable)?;
        let known = self.paths.entry((mention.variable, piece));
        let (path, lane) = known.or_insert_with(|| path_to(module, variable, piece)).clone()?;
        let is_parameter = variable.int("tag") == Some(DW_TAG_ARGUMENT);
        Some(VariablePart { path, lane, is_parameter, call_depth: mention.call_depth })
    }
}

pub(super) fn name_of(module: &Module, node: &DebugNode) -> Option<String> {
    Some(module.string(node.reference("name"))?.chars().take(MAX_NAME_CHARS).collect())
}

pub(super) fn elements<'a>(
    module: &'a Module,
    ty: &DebugNode,
) -> impl Iterator<Item = &'a DebugNode> + use<'a> {
    let list = module.node(ty.reference("elements")).unwrap_or_default();
    list.iter().take(MAX_MEMBERS).filter_map(|&id| module.debug_node(id))
}

pub(super) fn fields<'a>(
    module: &'a Module,
    ty: &DebugNode,
) -> impl Iterator<Item = &'a DebugNode> + use<'a> {
    elements(module, ty)
        .filter(|it| matches!(it.int("tag"), Some(DW_TAG_MEMBER | DW_TAG_INHERITANCE)))
}

/// Descends into the variable's type for as long as one member or element holds the whole piece.
fn path_to(module: &Module, variable: &DebugNode, piece: Option<Piece>) -> Option<Path> {
    let name = name_of(module, variable)?;
    let mut path = name.strip_prefix(STATIC_PREFIX).unwrap_or(&name).to_owned();
    let Some(Piece { mut offset, size }) = piece else { return Some((path.into(), None)) };
    let mut next = variable.reference("type");
    for _ in 0..MAX_DEPTH {
        let Some(ty) = module.debug_node(next) else { break };
        next = ty.reference("baseType");
        if ty.kind != DebugKind::CompositeType {
            continue;
        }
        let mut whole = ty.int("size")?;
        if ty.int("tag") == Some(DW_TAG_ARRAY) {
            for dimension in elements(module, ty).take(MAX_DEPTH) {
                whole = whole.checked_div(dimension.int("count")?).filter(|&it| it >= size)?;
                path += &format!("[{}]", offset.checked_div(whole)?);
                offset %= whole;
            }
            continue;
        }
        let fields = || fields(module, ty);
        let starts_before = |field: &&DebugNode| field.int("offset").is_some_and(|at| at <= offset);
        let (index, field) = fields().enumerate().filter(|(_, it)| starts_before(it)).last()?;
        let count = fields().count();
        if name_of(module, ty).is_some_and(|name| name.starts_with("vector<")) && count <= 4 {
            let lane = VectorLane { index: index as u8, of: count as u8 };
            return Some((path.into(), (count > 1 && size < whole).then_some(lane)));
        }
        if offset == 0 && size >= whole && count > 1 {
            break;
        }
        if let Some(member) = name_of(module, field) {
            path = format!("{path}.{member}");
        }
        offset -= field.int("offset")?;
        next = field.reference("baseType");
    }
    Some((path.into(), None))
}
