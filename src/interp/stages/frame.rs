//! The targets and the depths of a draw, and the bands of rows in which they are drawn.

use std::ops::Range;

use crate::dxil::SystemValue;
use crate::interp::resources::encode;
use crate::pipeline::{Cell, Table};
use crate::profile::Format;
use crate::run::{BufferId, Bytes, Capture, Setup};

struct Target {
    id: BufferId,
    format: Format,
    bytes: Vec<u8>,
    /// The places in an output record of its channels.
    offsets: Vec<usize>,
}

pub struct Frame {
    pub size: [u32; 2],
    depths: Vec<f32>,
    targets: Vec<Target>,
}

pub struct Band<'f> {
    pub rows: Range<u32>,
    width: usize,
    depths: &'f mut [f32],
    /// With the format and the offsets of its target.
    colours: Vec<(Format, &'f [usize], &'f mut [u8])>,
}

impl Frame {
    /// Each byte of a target starts as `clear`.
    pub fn new(setup: &Setup, outputs: Option<&Table>, clear: u8) -> Self {
        let size = setup.target_extent().map_or([1, 1], |it| [it.width, it.height]);
        let count = size[0] as usize * size[1] as usize;
        let targets = setup.attachments().into_iter().filter_map(|(capture, id)| {
            let (Capture::Target(index), buffer) = (capture, &setup.buffers[id.0]) else {
                return None;
            };
            let format = buffer.format.view_format(buffer.channels)?;
            let offsets = outputs.map_or(Vec::new(), |table| {
                let is_wanted = |cell: &Cell| {
                    let element = &table.elements[cell.element];
                    element.system_value == Some(SystemValue::Target)
                        && element.semantic_indices.get(cell.row) == Some(&index)
                };
                table.cells().into_iter().filter(is_wanted).map(|cell| table.offset(cell)).collect()
            });
            Some(Target {
                id,
                format,
                bytes: vec![clear; count * format.bytes() as usize],
                offsets,
            })
        });
        Self { size, depths: vec![1.0; count], targets: targets.collect() }
    }

    pub fn bands(&mut self, rows: u32) -> Vec<Band<'_>> {
        let (width, height) = (self.size[0] as usize, self.size[1]);
        let pixels = (width * rows as usize).max(1);
        let band = |(depths, first): (_, u32)| Band {
            rows: first..height.min(first.saturating_add(rows)),
            width,
            depths,
            colours: Vec::new(),
        };
        let firsts = (0..height).step_by(rows.max(1) as usize);
        let mut bands: Vec<_> = self.depths.chunks_mut(pixels).zip(firsts).map(band).collect();
        for Target { format, bytes, offsets, .. } in
            self.targets.iter_mut().filter(|it| !it.offsets.is_empty())
        {
            for (band, bytes) in
                bands.iter_mut().zip(bytes.chunks_mut(pixels * format.bytes() as usize))
            {
                band.colours.push((*format, &offsets[..], bytes));
            }
        }
        bands
    }

    pub fn into_buffers(self, setup: &Setup) -> Vec<(BufferId, Bytes)> {
        let depth = setup.attachments().into_iter().find(|it| it.0 == Capture::Depth);
        let depth =
            depth.map(|(_, id)| (id, self.depths.iter().flat_map(|it| it.to_le_bytes()).collect()));
        let buffers = self.targets.into_iter().map(|it| (it.id, it.bytes)).chain(depth);
        let sized = |(id, mut bytes): (BufferId, Vec<u8>)| {
            bytes.resize(setup.buffers[id.0].size(), 0);
            (id, Bytes(bytes))
        };
        buffers.map(sized).collect()
    }
}

impl Band<'_> {
    fn index(&self, [x, y]: [u32; 2]) -> usize {
        (y - self.rows.start) as usize * self.width + x as usize
    }

    pub fn is_nearer(&self, pixel: [u32; 2], depth: f32) -> bool {
        depth.clamp(0.0, 1.0) < self.depths[self.index(pixel)]
    }

    pub fn set_depth(&mut self, pixel: [u32; 2], depth: f32) {
        self.depths[self.index(pixel)] = depth.clamp(0.0, 1.0);
    }

    pub fn set_colours(&mut self, pixel: [u32; 2], outputs: &[u32]) {
        let index = self.index(pixel);
        for (format, offsets, bytes) in &mut self.colours {
            let size = format.bytes() as usize;
            let texel = [0, 1, 2, 3].map(|it| offsets.get(it).map_or(0, |&at| outputs[at]));
            encode(*format, texel, &mut bytes[index * size..][..size]);
        }
    }
}
