//! The numbers that an amplification shader hands to a mesh shader. DXIL keeps their types alone.

use super::code;
use crate::bitcode::{Module, Type, TypeId};
use crate::dxil::{DxOp, EntryPoint, Program, dx_call};
use crate::run::{DataFormat, Field, Notation};

/// Direct3D's limit.
const MAX_BYTES: u32 = 16384;
const MAX_DEPTH: usize = 32;

/// Its members have their natural alignment, and are named by their position, as in `payload.2`.
#[derive(Clone, Debug, Default)]
pub struct Payload {
    pub fields: Vec<Field>,
    pub bytes: u32,
}

impl Payload {
    /// `None` for a shader without one.
    pub fn of(module: &Module, program: &Program, entry: &EntryPoint) -> Option<Self> {
        let pointer = code::reachable_bodies(module, entry).into_iter().find_map(|body| {
            body.insts.iter().find_map(|inst| match dx_call(module, &inst.kind)?.ok()? {
                (DxOp::GetMeshPayload, _) => Some(inst.ty),
                (DxOp::DispatchMesh, &[.., payload]) => Some(module.type_of(body, payload)),
                _ => None,
            })
        })?;
        let types = Types { module, has_halves: program.flags.native_low_precision() };
        Some(types.lay_out(module[pointer].pointee()?, 0)?.0.within("payload", 0))
    }

    fn within(mut self, name: &str, offset: u32) -> Self {
        for field in &mut self.fields {
            field.name.insert_str(0, name);
            field.offset += offset;
        }
        self
    }
}

struct Types<'m> {
    module: &'m Module,
    has_halves: bool,
}

impl Types<'_> {
    fn format(&self, ty: TypeId) -> Option<DataFormat> {
        Some(match self.module[ty] {
            Type::Int(bits @ (8 | 16 | 32 | 64)) => {
                DataFormat::new(Notation::Unsigned, bits as u8 / 8)
            }
            Type::Half if self.has_halves => DataFormat::new(Notation::Float, 2),
            Type::Half | Type::Float => DataFormat::FLOAT,
            Type::Double => DataFormat::new(Notation::Float, 8),
            _ => return None,
        })
    }

    /// With its alignment.
    fn lay_out(&self, ty: TypeId, depth: usize) -> Option<(Payload, u32)> {
        let whole = &self.module[ty];
        let count = whole.member_count().unwrap_or(1);
        if count > MAX_BYTES.into() || depth > MAX_DEPTH {
            return None;
        }
        let is_struct = matches!(whole, Type::Struct { .. });
        let element = whole.member(0).filter(|_| !is_struct).unwrap_or(ty);
        if let Some(format) = self.format(element) {
            let (size, field) =
                (u32::from(format.bytes), Field::vector(String::new(), format, 0, count as u32));
            return Some((Payload { fields: vec![field], bytes: size * count as u32 }, size));
        }
        let (mut all, mut align) = (Payload::default(), 1);
        for index in 0..count {
            let (member, own) = self.lay_out(whole.member(index)?, depth + 1)?;
            let start = all.bytes.next_multiple_of(own);
            let name = if is_struct { format!(".{index}") } else { format!("[{index}]") };
            (all.bytes, align) = (start + member.bytes, align.max(own));
            if all.bytes > MAX_BYTES || member.bytes == 0 && !is_struct {
                return None;
            }
            all.fields.extend(member.within(&name, start).fields);
        }
        all.bytes = all.bytes.next_multiple_of(align);
        Some((all, align))
    }
}
