//! The fixed stages around a harness: fetching vertices, linking by semantic, and cutting strips.

use std::collections::BTreeMap;

use crate::gpu::Failure;
use crate::inputs::{Draw, Setup};
use crate::interface::{Harness, NumberKind, RecordBuffer, Records};

/// The records that a harness wrote to one buffer.
pub struct Table<'a> {
    layout: Option<&'a RecordBuffer>,
    words: &'a [u32],
}

impl<'a> Table<'a> {
    pub fn of(
        harness: &'a Harness,
        written: &'a BTreeMap<Records, Vec<u32>>,
        records: Records,
    ) -> Self {
        Self {
            layout: harness.buffer(records),
            words: written.get(&records).map_or(&[], Vec::as_slice),
        }
    }

    fn rows(&self) -> impl Iterator<Item = (&str, u32, u32)> {
        self.layout.into_iter().flat_map(RecordBuffer::rows)
    }

    pub fn has(&self, semantic: &str) -> bool {
        self.rows().any(|row| row.0.eq_ignore_ascii_case(semantic))
    }

    /// New records of `rows` (semantic, index, components), one from each record at `indices`.
    pub fn pick<'r>(
        &self,
        rows: impl Iterator<Item = (&'r str, u32, u32)>,
        indices: impl ExactSizeIterator<Item = usize>,
    ) -> Result<Vec<u32>, Failure> {
        let mut offsets = Vec::new();
        for (semantic, index, components) in rows.filter(|_| indices.len() > 0) {
            let mut start = 0;
            let source = self.rows().find(|row| {
                start += row.2 as usize;
                row.0.eq_ignore_ascii_case(semantic) && row.1 == index
            });
            let (.., held) = source.ok_or_else(|| {
                Failure::failed(format!(
                    "a stage reads {semantic}{index}, which the one before it lacks"
                ))
            })?;
            offsets.extend(
                (0..components).map(|at| (at < held).then(|| start - (held - at) as usize)),
            );
        }
        let stride = self.layout.map_or(0, |it| it.stride() as usize / 4);
        let word = |record: usize, offset: Option<usize>| {
            self.words.get(record * stride + offset?).copied()
        };
        Ok(indices
            .flat_map(|record| offsets.iter().map(move |&it| word(record, it).unwrap_or(0)))
            .collect())
    }
}

/// A vertex shader's input records. As in Direct3D, missing channels are 0, 0, 0 and 1, and what
/// lies past the buffer's end is 0.
pub fn fetch_vertices(
    setup: &Setup,
    draw: &Draw,
    layout: &RecordBuffer,
    count: u32,
) -> Result<Vec<u32>, Failure> {
    let bytes = setup.vertex_bytes(draw);
    let stride = layout.stride() as usize / 4;
    let mut words = vec![0; count as usize * stride];
    let kinds = layout.fields.iter().flat_map(|field| (0..field.rows).map(|_| field.kind));
    let mut start = 0;
    for ((semantic, index, components), kind) in layout.rows().zip(kinds) {
        let row = start..start + components as usize;
        start = row.end;
        let records = words.chunks_mut(stride).map(|record| &mut record[row.clone()]).enumerate();
        if semantic.eq_ignore_ascii_case("SV_VertexID") {
            records.for_each(|(vertex, row)| row.fill(vertex as u32));
        } else if !semantic.eq_ignore_ascii_case("SV_InstanceID") {
            let attribute = draw.attribute(semantic, index).ok_or_else(|| {
                Failure::failed(format!(
                    "VertexAttributes: {semantic}{index} is missing, which the shader reads"
                ))
            })?;
            if attribute.format.bytes != 4 {
                let message = format!(
                    "outside a render pipeline, a run reads only 32-bit attributes, and {semantic}{index} is none"
                );
                return Err(Failure::unsupported(message));
            }
            let one = if kind == NumberKind::Float { 1f32.to_bits() } else { 1 };
            for (vertex, row) in records {
                let given = bytes
                    .get(vertex * draw.stride as usize + attribute.offset as usize..)
                    .unwrap_or_default();
                for (channel, word) in (0..).zip(row) {
                    *word = match given.as_chunks().0.get(channel as usize) {
                        _ if channel == 3 && attribute.channels < 4 => one,
                        Some(&it) if channel < attribute.channels => u32::from_le_bytes(it),
                        _ => 0,
                    };
                }
            }
        }
    }
    Ok(words)
}

/// The slots of stream 0's whole primitives. Every other triangle of a strip is turned to face as
/// the first does, and each keeps its leading vertex.
pub fn strips_to_list(emitted: &[u32], corners: u32) -> Vec<usize> {
    let mut slots = Vec::new();
    for (slot, &[stream, length]) in emitted.as_chunks().0.iter().enumerate() {
        match corners {
            _ if stream != 0 || length < corners || slot + 1 < corners as usize => {}
            1 => slots.push(slot),
            2 => slots.extend([slot - 1, slot]),
            3 if length % 2 == 1 => slots.extend([slot - 2, slot - 1, slot]),
            3 => slots.extend([slot - 2, slot, slot - 1]),
            _ => {}
        }
    }
    slots
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_and_unused_slots_make_no_primitives() {
        let emitted = [1, 2, 3, 4, 1, 2, 0, 1].map(|length| [0, length]).concat();
        assert_eq!(strips_to_list(&emitted, 3), [0, 1, 2, 1, 3, 2]);
        assert_eq!(strips_to_list(&emitted, 2), [0, 1, 1, 2, 2, 3, 4, 5]);
        assert_eq!(strips_to_list(&[0, 1, 2, 1, 0, 2, 0, 0], 1), [0, 2]);
    }
}
