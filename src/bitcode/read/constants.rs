//! A block of constants, which may refer to each other in any order.

use super::fault::{Read, at, bail, ensure, need};
use super::fields::{Fields, signed, truncate};
use super::stream::{Scope, Stream};
use super::types::holds_data;
use super::{Reader, Value, lookup, typing};
use crate::bitcode::*;

const MAX_DEPTH: u32 = 64;
/// Constants share their operands, so a short file could spell out a vast one.
const MAX_AGGREGATE_SIZE: u32 = 1 << 24;
const MAX_EXPRESSION_SIZE: u32 = 4096;

mod code {
    pub const SET_TYPE: u32 = 1;
    pub const NULL: u32 = 2;
    pub const UNDEF: u32 = 3;
    pub const INTEGER: u32 = 4;
    pub const WIDE_INTEGER: u32 = 5;
    pub const FLOAT: u32 = 6;
    pub const AGGREGATE: u32 = 7;
    pub const STRING: u32 = 8;
    pub const TERMINATED_STRING: u32 = 9;
    pub const BINARY: u32 = 10;
    pub const CAST: u32 = 11;
    pub const GEP: u32 = 12;
    pub const SELECT: u32 = 13;
    pub const EXTRACT_ELEMENT: u32 = 14;
    pub const INSERT_ELEMENT: u32 = 15;
    pub const SHUFFLE: u32 = 16;
    pub const COMPARE: u32 = 17;
    pub const RESIZING_SHUFFLE: u32 = 19;
    pub const INBOUNDS_GEP: u32 = 20;
    pub const DATA: u32 = 22;
}

/// The depth and the size of a constant written out as a tree; zeros until it is checked.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    depth: u32,
    size: u32,
}

impl Reader {
    pub(super) fn read_constants(&mut self, stream: &mut Stream, scope: Scope) -> Read<()> {
        let mut ty = self.intern(Type::Int(32));
        let mut composites = Vec::new();
        while let Some(code) = stream.next_record(&scope)? {
            let mut fields = Fields(stream.fields());
            if code == code::SET_TYPE {
                ty = self.types.get(fields.next()?)?;
                ensure!(holds_data(&self.module[ty]), "a constant has a type that holds no data");
                continue;
            }
            let id = ConstId(self.module.constants.len() as u32);
            if let (code::INTEGER, &Type::Int(bits @ ..=64)) = (code, &self.module[ty]) {
                let kind = ConstKind::Int(truncate(signed(fields.next()?), bits));
                self.module.constants.push(Constant { ty, kind });
            } else {
                let kind = self.other_constant(code, fields, ty)?;
                if matches!(kind, ConstKind::Aggregate(_) | ConstKind::Expr(_)) {
                    composites.push((id, stream.entry_bit));
                }
                self.module.constants.push(Constant { ty, kind });
            }
            self.values.push(Value { operand: Operand::Const(id), ty });
        }
        for (id, bit) in composites {
            self.constant_extents.resize(self.module.constants.len(), Extent::default());
            at(bit, check(&self.module, &mut self.constant_extents, id, 1))?;
        }
        Ok(())
    }

    /// Any but the plain integers, which most are.
    #[inline]
    fn other_constant(&self, code: u32, mut fields: Fields, ty: TypeId) -> Read<ConstKind> {
        let ty = &self.module[ty];
        Ok(match (code, ty) {
            (code::NULL, Type::Int(_)) => ConstKind::Int(0),
            (code::NULL, _) if ty.is_float() => ConstKind::Float(0),
            (code::NULL, _) => ConstKind::Null,
            (code::UNDEF, _) => ConstKind::Undef,
            (code::WIDE_INTEGER, Type::Int(65..)) => {
                let low = signed(fields.next()?);
                ensure!(fields.0.iter().all(|&high| high == 0), "a constant has over 64 bits");
                ConstKind::Int(low)
            }
            (code::FLOAT, Type::Half) => ConstKind::Float(truncate(fields.next()?, 16)),
            (code::FLOAT, Type::Float) => ConstKind::Float(truncate(fields.next()?, 32)),
            (code::FLOAT, Type::Double) => ConstKind::Float(fields.next()?),
            (code::INTEGER | code::FLOAT, _) => bail!("a number does not suit its type"),
            (code::AGGREGATE, _) => {
                let members = fields.0.iter().map(|&id| self.constant_operand(id));
                ConstKind::Aggregate(members.collect::<Read<_>>()?)
            }
            (code::DATA | code::STRING | code::TERMINATED_STRING, _) => {
                let bits = match *ty {
                    Type::Array { element, .. } | Type::Vector { element, .. } => {
                        self.module[element].scalar_bits()
                    }
                    _ => None,
                };
                let bits = need!(bits, "constant data has a type that is no row of numbers");
                let terminator = (code == code::TERMINATED_STRING).then_some(0);
                let data: Vec<_> =
                    fields.0.iter().map(|&field| truncate(field, bits)).chain(terminator).collect();
                ensure!(
                    ty.member_count() == Some(data.len() as u64),
                    "constant data is not as long as its type"
                );
                ConstKind::Data(data)
            }
            _ => ConstKind::Expr(Box::new(self.expression(code, fields, ty)?)),
        })
    }

    #[inline(never)]
    fn expression(&self, code: u32, mut fields: Fields, ty: &Type) -> Read<InstKind> {
        let plain = |fields: &mut Fields| self.constant_operand(fields.next()?);
        let typed = |fields: &mut Fields| fields.next().and_then(|_| plain(fields));
        let fields = &mut fields;
        Ok(match code {
            code::BINARY => {
                let (opcode, lhs, rhs) = (fields.next()?, plain(fields)?, plain(fields)?);
                let is_float = ty.member(0).map_or(ty, |element| &self.module[element]).is_float();
                let (op, flags) = fields.binary_op(opcode, is_float)?;
                InstKind::Binary { op, lhs, rhs, flags }
            }
            code::CAST => InstKind::Cast { op: fields.cast_op()?, value: typed(fields)? },
            code::GEP | code::INBOUNDS_GEP => {
                // An odd length means a leading pointee type, which the base's type repeats.
                fields.0 = &fields.0[fields.0.len() % 2..];
                let source = self.module[self.types.get(fields.next()?)?].pointee();
                let source = need!(source, "the base of a getelementptr is no pointer");
                let base = plain(fields)?;
                let indices = fields.0.chunks(2).map(|pair| typed(&mut Fields(pair)));
                let (indices, inbounds) =
                    (indices.collect::<Read<_>>()?, code == code::INBOUNDS_GEP);
                InstKind::GetElementPtr { source, base, indices, inbounds }
            }
            code::SELECT => InstKind::Select {
                condition: plain(fields)?,
                if_true: plain(fields)?,
                if_false: plain(fields)?,
            },
            code::EXTRACT_ELEMENT => {
                let vector = typed(fields)?;
                let index = if fields.0.len() > 1 { typed(fields)? } else { plain(fields)? };
                InstKind::ExtractElement { vector, index }
            }
            code::INSERT_ELEMENT => {
                let (vector, value) = (plain(fields)?, plain(fields)?);
                let index = if fields.0.len() > 1 { typed(fields)? } else { plain(fields)? };
                InstKind::InsertElement { vector, value, index }
            }
            code::SHUFFLE | code::RESIZING_SHUFFLE => {
                let first = if code == code::SHUFFLE { plain(fields)? } else { typed(fields)? };
                InstKind::ShuffleVector { first, second: plain(fields)?, mask: plain(fields)? }
            }
            code::COMPARE => {
                let (lhs, rhs) = (typed(fields)?, plain(fields)?);
                InstKind::Compare {
                    predicate: fields.predicate()?,
                    lhs,
                    rhs,
                    flags: Flags::default(),
                }
            }
            _ => bail!("constant record {code} is not one of DXIL's"),
        })
    }

    /// A value not defined yet can only be a later constant of this block.
    fn constant_operand(&self, id: u64) -> Read<Operand> {
        match lookup(&self.values, id).map(|value| value.operand) {
            Some(Operand::Inst(_) | Operand::Arg(_)) => bail!("a constant is made of a variable"),
            Some(operand) => Ok(operand),
            None => {
                let ahead = id - self.values.len() as u64;
                let later = u32::try_from(ahead.saturating_add(self.module.constants.len() as u64));
                Ok(Operand::Const(ConstId(need!(later.ok(), "value {id} does not exist"))))
            }
        }
    }
}

/// Checks a constant after its operands. A cycle runs into the limit on depth.
fn check(module: &Module, extents: &mut [Extent], id: ConstId, level: u32) -> Read<Extent> {
    let known = *need!(extents.get(id.index()), "a constant refers to one that does not exist");
    if known.depth != 0 {
        return Ok(known);
    }
    ensure!(level <= MAX_DEPTH, "constants form a cycle or nest more than {MAX_DEPTH} deep");
    let mut extent = Extent { depth: 1, size: 1 };
    let constant = &module[id];
    let mut include = |operand| -> Read<()> {
        if let Operand::Const(inner) = operand {
            let inner = check(module, extents, inner, level + 1)?;
            extent.depth = extent.depth.max(inner.depth + 1);
            extent.size = extent.size.saturating_add(inner.size);
        }
        Ok(())
    };
    match &constant.kind {
        ConstKind::Aggregate(members) => {
            members.iter().copied().try_for_each(&mut include)?;
            let (ty, no_body) = (&module[constant.ty], &Body::default());
            let suits =
                |(index, &member)| ty.member(index) == Some(module.type_of(no_body, member));
            let complete = ty.member_count() == Some(members.len() as u64);
            ensure!(
                complete && (0..).zip(members).all(suits),
                "a constant's members do not suit its type"
            );
            ensure!(extent.size <= MAX_AGGREGATE_SIZE, "a constant has too many members");
        }
        ConstKind::Expr(expression) => {
            expression.operands().try_for_each(&mut include)?;
            typing::check(module, &Body::default(), expression, constant.ty)?;
            ensure!(extent.size <= MAX_EXPRESSION_SIZE, "a constant expression is too large");
        }
        ConstKind::Data(elements) => extent.size = elements.len() as u32,
        _ => {}
    }
    ensure!(extent.depth <= MAX_DEPTH, "constants nest more than {MAX_DEPTH} deep");
    extents[id.index()] = extent;
    Ok(extent)
}
