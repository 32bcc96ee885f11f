//! Which resource a handle stands for, and which member of a buffer a load reads.

use std::ops::Range;

use super::{DxOp, Layout, Member, Register, ResourceClass, ResourceId, Resources, dx_call};
use crate::bitcode::{BinaryOp, Body, ConstKind, InstId, InstKind, Module, Operand};

const ROW_BYTES: u32 = 16;
/// Damaged code may go round in a circle.
const MAX_STEPS: usize = 8;

/// The bytes of a constant buffer, or of an element of a structured buffer, that are read.
pub struct BufferRead {
    pub resource: ResourceId,
    pub bytes: Range<u32>,
    /// Whether something that is not constant is added to them.
    pub is_indexed: bool,
}

/// One function, with what its handles refer to.
#[derive(Clone, Copy)]
pub struct Handles<'a> {
    pub module: &'a Module,
    pub body: &'a Body,
    pub resources: &'a Resources,
}

impl<'a> Handles<'a> {
    pub fn kind(self, value: Operand) -> Option<&'a InstKind> {
        match (value, self.module.constant(value).map(|it| &it.kind)) {
            (Operand::Inst(id), _) => Some(&self.body.insts.get(id.index())?.kind),
            (_, Some(ConstKind::Expr(kind))) => Some(kind),
            _ => None,
        }
    }

    pub fn call(self, value: Operand) -> Option<(DxOp, &'a [Operand])> {
        dx_call(self.module, self.kind(value)?)?.ok()
    }

    fn number(self, value: Operand) -> Option<u32> {
        self.module.const_int(value)?.try_into().ok()
    }

    /// `None` for a handle from a heap, or one that is chosen at run time.
    pub fn resource(self, mut handle: Operand) -> Option<ResourceId> {
        for _ in 0..MAX_STEPS {
            handle = match (handle, self.kind(handle), self.call(handle)) {
                (Operand::Global(id), ..) => return self.resources.by_global(id),
                (.., Some((DxOp::CreateHandle, &[class, range, ..]))) => {
                    let class = ResourceClass::from_code(self.number(class)?)?;
                    return self.resources.by_range(class, self.number(range)?);
                }
                (.., Some((DxOp::CreateHandleFromBinding, &[binding, ..]))) => {
                    let field = |at| u32::try_from(self.module.const_member(binding, at)?).ok();
                    let class = ResourceClass::from_code(field(3)?)?;
                    return self.resources.by_register(Register {
                        class,
                        space: field(2)?,
                        index: field(0)?,
                    });
                }
                (.., Some((DxOp::AnnotateHandle | DxOp::CreateHandleForLib, &[inner, ..]))) => {
                    inner
                }
                (_, Some(&InstKind::Load { pointer, .. }), _) => pointer,
                (_, Some(&InstKind::GetElementPtr { base, .. }), _) => base,
                (_, Some(&InstKind::Cast { value, .. }), _) => value,
                _ => return None,
            };
        }
        None
    }

    /// The constant in a sum, and whether there is more to it.
    fn constant_part(self, mut value: Operand) -> (u32, bool) {
        let mut sum = 0u32;
        for _ in 0..MAX_STEPS {
            match (self.number(value), self.kind(value)) {
                (Some(number), _) => return (sum.wrapping_add(number), false),
                (_, Some(&InstKind::Binary { op: BinaryOp::Add | BinaryOp::Or, lhs, rhs, .. }))
                    if let Some(number) = self.number(rhs) =>
                {
                    (sum, value) = (sum.wrapping_add(number), lhs);
                }
                _ => break,
            }
        }
        (sum, true)
    }

    /// For a load, or for an `extractvalue` of one.
    pub fn read(self, id: InstId) -> Option<BufferRead> {
        let instruction = self.body.insts.get(id.index())?;
        let (load, lane) = match &instruction.kind {
            InstKind::ExtractValue { aggregate, indices } => (*aggregate, Some(*indices.first()?)),
            _ => (Operand::Inst(id), None),
        };
        let size = self.module[instruction.ty].scalar_bits().map_or(1, |bits| bits.div_ceil(8));
        let (handle, offset, scale, length) = match self.call(load)? {
            (DxOp::CBufferLoadLegacy, &[handle, row]) => (handle, row, ROW_BYTES, ROW_BYTES),
            (DxOp::CBufferLoad, &[handle, offset, _]) => (handle, offset, 1, size),
            // The fifth part is the load's status.
            (DxOp::BufferLoad | DxOp::RawBufferLoad, &[handle, _, offset, ..])
                if lane.is_some_and(|lane| lane < 4) && !self.module.is_undef(offset) =>
            {
                (handle, offset, 1, size)
            }
            _ => return None,
        };
        let (resource, (constant, is_indexed)) =
            (self.resource(handle)?, self.constant_part(offset));
        let start =
            constant.checked_mul(scale)?.checked_add(lane.unwrap_or(0).checked_mul(size)?)?;
        let bytes = start..start.checked_add(if lane.is_some() { size } else { length })?;
        Some(BufferRead { resource, bytes, is_indexed })
    }
}

/// The way from a buffer to one of its scalars.
#[derive(Default)]
pub struct MemberPath<'a> {
    /// The outermost first.
    pub members: Vec<&'a Member>,
    /// As HLSL has it, such as `lights[2].color`. An index that is not constant is left empty.
    pub spelled: String,
    /// Such as `.x` or `._m01`; empty for a scalar.
    pub component: String,
}

impl Layout {
    /// `None` for padding, and for an index where there is nothing to index.
    pub fn path_to(&self, mut offset: u32, is_indexed: bool) -> Option<MemberPath<'_>> {
        let (mut path, mut layout, mut has_index) = (MemberPath::default(), self, false);
        while offset < layout.size() {
            match layout {
                Self::Struct { members, .. } => {
                    let holds = |it: &&Member| offset.wrapping_sub(it.offset) < it.layout.size();
                    let member = members.iter().find(holds)?;
                    let dot =
                        if path.spelled.is_empty() || member.name.is_empty() { "" } else { "." };
                    path.spelled.extend([dot, &member.name]);
                    path.members.push(member);
                    (layout, offset) = (&member.layout, offset - member.offset);
                    continue;
                }
                Self::Array { element, stride, .. } => {
                    let index = offset.checked_div(*stride)?;
                    path.spelled +=
                        &if is_indexed { "[]".to_owned() } else { format!("[{index}]") };
                    (layout, offset, has_index) = (element, offset % stride, true);
                    continue;
                }
                Self::Scalar(_) => {}
                Self::Vector(scalar, _) => {
                    let lane = "xyzw".chars().nth(offset.checked_div(scalar.size)? as usize)?;
                    path.component = format!(".{lane}");
                }
                Self::Matrix { .. } if is_indexed && !has_index => {
                    path.spelled += "[]";
                    has_index = true;
                }
                &Self::Matrix { scalar, rows, columns, row_major, stride } => {
                    let vector = offset.checked_div(stride)?;
                    let lane = (offset % stride).checked_div(scalar.size)?;
                    let (row, column) = if row_major { (vector, lane) } else { (lane, vector) };
                    path.component =
                        (row < rows && column < columns).then(|| format!("._m{row}{column}"))?;
                }
            }
            return (has_index || !is_indexed).then_some(path);
        }
        None
    }

    /// Those of the struct that it is, or is an array of.
    pub fn members(&self) -> &[Member] {
        match self {
            Self::Struct { members, .. } => members,
            Self::Array { element, .. } => element.members(),
            _ => &[],
        }
    }

    /// By its offset in each struct on the way, with the struct that has it.
    pub fn member(&self, offsets: &[u32]) -> Option<(&Self, &Member)> {
        let (first, rest) = offsets.split_first()?;
        match self {
            Self::Array { element, .. } => element.member(offsets),
            _ => {
                let member = self.members().iter().find(|it| it.offset == *first)?;
                if rest.is_empty() { Some((self, member)) } else { member.layout.member(rest) }
            }
        }
    }
}

impl BufferRead {
    /// The members that it reads. Without a layout, a constant buffer's place as `packoffset` has it.
    pub fn describe(&self, layout: Option<&Layout>, class: ResourceClass) -> Option<String> {
        let (start, is_row) = (self.bytes.start, self.bytes.len() == ROW_BYTES as usize);
        let Some(layout) = layout else {
            let lane = "xyzw".chars().nth((start % ROW_BYTES / 4) as usize).filter(|_| !is_row);
            let lane = lane.map(|lane| format!(".{lane}")).unwrap_or_default();
            let is_known = class == ResourceClass::Cbv && !self.is_indexed;
            return is_known.then(|| format!("c{}{lane}", start / ROW_BYTES));
        };
        if !is_row {
            let path =
                layout.path_to(start, self.is_indexed).filter(|it| !it.members.is_empty())?;
            return Some(path.spelled + &path.component);
        }
        let paths =
            self.bytes.clone().step_by(2).filter_map(|at| layout.path_to(at, self.is_indexed));
        let mut names: Vec<_> = paths.map(|path| path.spelled).collect();
        names.dedup();
        Some(names.join(", ")).filter(|names| !names.is_empty())
    }
}
