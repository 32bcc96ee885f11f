//! Lays out a pool as [`Lookup::Pool`] says, and takes the views out of it again.

use std::ops::Range;

use super::samples;
use crate::gpu::Failure;
use crate::interface::{
    Binding, BindingKind, Contents, Lookup, POOL_HEADER_WORDS, TEXTURE_HEADER_BYTES,
};
use crate::run::{Bytes, Elements, Outputs, Setup, ViewId};

pub struct Pool {
    pub bytes: Vec<u8>,
    parts: Vec<Part>,
}

struct Part {
    view: ViewId,
    contents: Option<Contents>,
    range: Range<usize>,
}

impl Pool {
    pub fn new(
        members: &[Binding],
        elements: &[Elements],
        bytes_of: impl Fn(&Binding, ViewId) -> Result<Vec<u8>, Failure>,
    ) -> Result<Self, Failure> {
        let header_bytes = 4 * POOL_HEADER_WORDS as usize;
        let mut pool = Self { bytes: vec![0; header_bytes * members.len()], parts: Vec::new() };
        for (header, (member, elements)) in
            (0..).step_by(header_bytes).zip(members.iter().zip(elements))
        {
            let (Some(&(first, _)), Some(&(last, _))) = (elements.first(), elements.last()) else {
                continue;
            };
            let mut directory = header;
            if let Lookup::Every { .. } = member.lookup {
                directory = pool.bytes.len();
                let length = (last - first + 1) as usize;
                pool.bytes.resize(directory + 8 * length, 0);
                pool.write(header, &[directory / 4, length, first as usize]);
            }
            for &(index, view) in elements {
                let range = pool.place(member, view, bytes_of(member, view)?);
                pool.write(
                    directory + 8 * (index - first) as usize,
                    &[range.start / 4, range.len().div_ceil(4)],
                );
            }
        }
        Ok(pool)
    }

    /// Members that see one view share one copy, or a write through one would not reach the other.
    fn place(&mut self, member: &Binding, view: ViewId, bytes: Vec<u8>) -> Range<usize> {
        let contents = match member.kind {
            BindingKind::Storage {
                contents: it @ (Contents::Counter | Contents::Texture { .. }),
                ..
            } => Some(it),
            _ => None,
        };
        let is_same = |it: &&Part| {
            (it.view, it.contents) == (view, contents) && self.bytes[it.range.clone()] == bytes
        };
        if let Some(known) = self.parts.iter().find(is_same) {
            return known.range.clone();
        }
        let range = self.bytes.len()..self.bytes.len() + bytes.len();
        self.bytes.extend(bytes);
        self.bytes.resize(range.end.next_multiple_of(4), 0);
        self.parts.push(Part { view, contents, range: range.clone() });
        range
    }

    fn write(&mut self, at: usize, words: &[usize]) {
        let bytes = words.iter().flat_map(|&word| (word as u32).to_le_bytes());
        self.bytes[at..].iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
    }

    /// Adds each view that the shader changed. `outputs` has those that were bound on their own.
    pub fn read_back(
        &self,
        after: &[u8],
        setup: &Setup,
        outputs: &mut Outputs,
    ) -> Result<(), Failure> {
        for Part { view, contents, range } in &self.parts {
            let (Some(now), Some(described)) = (after.get(range.clone()), setup.buffer_view(*view))
            else {
                continue;
            };
            let (before, is_changed) =
                (&self.bytes[range.clone()], *now != self.bytes[range.clone()]);
            if *contents == Some(Contents::Counter) {
                if is_changed {
                    outputs.counters.retain(|it| it.0 != *view);
                    outputs
                        .counters
                        .extend(now.first_chunk().map(|&it| (*view, u32::from_le_bytes(it))));
                }
                continue;
            }
            let start = if contents.is_some() && described.is_texture() {
                TEXTURE_HEADER_BYTES as usize
            } else {
                0
            };
            let texels = |bytes: &[u8]| match start {
                0 => bytes.to_vec(),
                _ => samples::apart(&setup.buffers[described.buffer.0], &bytes[start..]),
            };
            let now = Bytes(texels(now));
            match outputs.views.iter_mut().find(|it| it.0 == *view) {
                None => outputs.views.push((*view, now)),
                Some(_) if !is_changed => {}
                Some((_, own)) if own.0 == texels(before) => *own = now,
                Some(_) => {
                    let name = &setup.buffers[described.buffer.0].name;
                    return Err(Failure::unsupported(format!(
                        "{name} is written both through a binding of its own and through a pool"
                    )));
                }
            }
        }
        Ok(())
    }
}
