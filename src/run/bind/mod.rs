//! Puts what a file holds into one resource of a description.

mod slot;
mod texture;
mod vertices;

use std::path::Path;

pub use slot::Slot;

use super::data::{Data, Result, error};
use super::{Buffer, Bytes, Description, Purpose, Reference, Schema};
use crate::dxil::ResourceKind;

const ROW_BYTES: usize = 16;
const MAX_CONSTANT_BYTES: usize = 65536;
/// A description holds the numbers of a smaller file itself.
const MIN_REFERRED_BYTES: usize = 16 << 10;

impl Description {
    /// Gives notes on what the file left open. After an error, nothing has changed.
    pub fn bind(&mut self, schema: &Schema, data: &Data, path: &Path) -> Result<Vec<String>> {
        let old = self.buffers.get(schema.buffer.0).ok_or_else(|| error("it is no input"))?;
        let mut notes = Vec::new();
        let new = match (schema.purpose, data) {
            (Purpose::Drawn(_), _) => return Err(error("the draw makes it, so it takes no file")),
            (Purpose::Attributes, _) => {
                let bytes = vertices::bytes(schema, data, &mut notes)?;
                return self.set_vertices(bytes).map(|()| notes);
            }
            _ if schema.extent.is_some() => texture::buffer(old, schema, data)?,
            (Purpose::Constants, _) => old.holding(self.constant_bytes(schema, data, &mut notes)?),
            (_, Data::Constants(_)) if schema.kind == Some(ResourceKind::TBuffer) => {
                old.holding(self.constant_bytes(schema, data, &mut notes)?)
            }
            (_, Data::Table(table)) => old.holding(table.records(&schema.fields, schema.stride)?),
            (_, Data::Raw(bytes)) => old.holding(whole_records(bytes, schema.stride, "element")?),
            (_, other) => return Err(wrong_kind(other, "a buffer takes a CSV table or raw bytes")),
        };
        self.replace(schema, new)?;
        let is_decoded_alone = matches!(data, Data::Texels(_) | Data::Raw(_));
        let (buffer, array_index) = (schema.buffer, schema.array_index);
        self.files.retain(|it| (it.buffer, it.array_index) != (buffer, array_index));
        if is_decoded_alone && schema.bytes(&self.buffers).len() >= MIN_REFERRED_BYTES {
            self.files.push(Reference { buffer, array_index, path: path.to_owned() });
        }
        Ok(notes)
    }

    /// `new` has the data of one element of the resource array.
    fn replace(&mut self, schema: &Schema, mut new: Buffer) -> Result<()> {
        let is_checked =
            self.checks.iter().any(|it| [it.actual, it.expected].contains(&schema.buffer));
        let old = &mut self.buffers[schema.buffer.0];
        if !new.size().is_multiple_of(new.format.bytes.into()) {
            return Err(error(format!("its Format has numbers of {} bytes", new.format.bytes)));
        }
        let shape = |it: &Buffer| (it.size(), it.extent, it.format, it.channels);
        if shape(&new) == shape(old) {
            let place = old.data.get_mut(schema.array_index).zip(new.data.pop());
            place.into_iter().for_each(|(place, bytes)| *place = bytes);
        } else if old.data.len() > 1 {
            return Err(error("its size differs from that of the other elements of the array"));
        } else if is_checked {
            return Err(error("its size differs from the one that the Results compare"));
        } else {
            *old = new;
        }
        Ok(())
    }

    fn constant_bytes(
        &self,
        schema: &Schema,
        data: &Data,
        notes: &mut Vec<String>,
    ) -> Result<Vec<u8>> {
        let mut bytes = schema.bytes(&self.buffers).to_vec();
        let ends = schema.numbers().map(|(at, field, _)| at + usize::from(field.format.bytes));
        let needed = ends.max().unwrap_or(0);
        let given =
            match data {
                Data::Constants(constants) => {
                    let unset = constants.write(&schema.fields, &mut bytes)?;
                    notes.extend((!unset.is_empty()).then(|| {
                        format!("it lacks {}, so those keep their values", listed(&unset))
                    }));
                    return Ok(bytes);
                }
                Data::Table(table) if table.row_count() == 1 => {
                    &table.records(&schema.fields, schema.stride)?
                }
                Data::Raw(bytes) => bytes,
                other => {
                    let takes = "a constant buffer takes a CSV of `Name,Value` or raw bytes";
                    return Err(wrong_kind(other, takes));
                }
            };
        match given.len() {
            size if size < needed => {
                Err(error(format!("it has {size} bytes, and the constants take {needed}")))
            }
            size if size > MAX_CONSTANT_BYTES => Err(error(format!(
                "it has {size} bytes, and a constant buffer has at most {MAX_CONSTANT_BYTES}"
            ))),
            size => {
                let mut padded = given.clone();
                let least = if size > bytes.len() { size.next_multiple_of(ROW_BYTES) } else { 0 };
                padded.resize(least.max(bytes.len()), 0);
                Ok(padded)
            }
        }
    }
}

impl Buffer {
    /// The same kind of buffer with other bytes, and no other elements.
    fn holding(&self, bytes: Vec<u8>) -> Self {
        Self { name: self.name.clone(), data: vec![Bytes(bytes)].into(), ..*self }
    }
}

fn wrong_kind(data: &Data, takes: &str) -> super::DataError {
    error(format!("it holds {}, and {takes}", data.noun()))
}

fn whole_records(bytes: &[u8], stride: usize, noun: &str) -> Result<Vec<u8>> {
    match bytes.len().is_multiple_of(stride) {
        true => Ok(bytes.to_vec()),
        false => Err(error(format!(
            "it has {} bytes, which is no multiple of the {stride} of one {noun}",
            bytes.len()
        ))),
    }
}

/// The first few.
fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = names.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
