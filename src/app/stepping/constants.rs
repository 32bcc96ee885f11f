//! The members of constant buffers, by the names that an expression has for them.

use rustc_hash::FxHashMap;

use crate::dxil::{ResourceKind, Stage};
use crate::interp::{Kind, Scalar};
use crate::run::{Buffer, Field, Notation, Purpose, Schema};

#[derive(Default)]
pub struct Constants(FxHashMap<String, Vec<Option<Scalar>>>);

impl Constants {
    /// Each goes by its own name and by `buffer.name`, and so does each row of a matrix.
    pub fn new(schemas: &[Schema], buffers: &[Buffer], stage: Stage) -> Self {
        let mut all = FxHashMap::default();
        let is_seen = |it: &&Schema| {
            (it.purpose == Purpose::Constants || it.kind == Some(ResourceKind::TBuffer))
                && it.stage.is_none_or(|own| own == stage)
        };
        for schema in schemas.iter().filter(is_seen) {
            let owner = schema.declared_name.as_ref().filter(|_| !schema.name.ends_with(']'));
            for field in &schema.fields {
                let numbers: Vec<_> =
                    field.places().map(|it| scalar(field, it, schema.bytes(buffers))).collect();
                let qualified = format!("{}.{}", owner.unwrap_or(&schema.name), field.name);
                for name in [field.name.clone(), qualified] {
                    let rows = numbers.chunks(field.columns.max(1) as usize).enumerate();
                    for (index, row) in rows.filter(|_| field.rows > 1) {
                        all.entry(format!("{name}[{index}]")).or_insert_with(|| row.to_vec());
                    }
                    all.entry(name).or_insert_with(|| numbers.clone());
                }
            }
        }
        Self(all)
    }

    pub fn get(&self, name: &str) -> Option<&[Option<Scalar>]> {
        self.0.get(name).map(Vec::as_slice)
    }
}

fn scalar(field: &Field, (row, column): (u32, u32), bytes: &[u8]) -> Option<Scalar> {
    let bits = field.format.read(bytes, field.offset_of(row, column) as usize)?;
    let (kind, bits) = match (field.format.notation, field.format.bytes) {
        _ if field.is_bool => (Kind::Bool, (bits != 0).into()),
        (Notation::Float, 2) => (Kind::Half, bits),
        (Notation::Float, 4) => (Kind::Float, bits),
        (Notation::Float, _) => (Kind::Double, bits),
        (Notation::Unsigned, 2) => (Kind::Int(32), bits),
        _ => (Kind::Int(field.format.bits()), bits),
    };
    Some(Scalar { kind, bits, is_undefined: false })
}
