//! The camera that stands in for a ray-generation shader: the rays that it sends, and its pictures.

use std::array::from_fn;

use super::rays::{Call, Request, SystemValues, Trace};
use super::{Fault, Ray};
use crate::run::{BufferId, Bytes, Camera, SceneId, Setup, ShaderTable};

/// What the camera does for one pixel.
pub enum Shot<'a> {
    /// It ends with the payload, and then the closest hit.
    Trace(Box<Trace<'a>>),
    Call(Call),
    /// Its record is null, so this is the result.
    Nothing(Vec<u32>),
}

pub struct Film<'a> {
    setup: &'a Setup,
    table: &'a ShaderTable,
    camera: &'a Camera,
    size: [u32; 3],
    targets: Vec<(BufferId, Bytes)>,
}

impl<'a> Film<'a> {
    pub fn new(
        setup: &'a Setup,
        table: &'a ShaderTable,
        camera: &'a Camera,
        size: [u32; 3],
    ) -> Self {
        let first = |&id: &BufferId| Some((id, setup.buffers[id.0].data.first()?.clone()));
        Self {
            setup,
            table,
            camera,
            size,
            targets: camera.targets.iter().filter_map(first).collect(),
        }
    }

    fn pixel(&self, [x, y, z]: [u32; 3]) -> usize {
        (z as usize * self.size[1] as usize + y as usize) * self.size[0] as usize + x as usize
    }

    /// The rays take a buffer's records in turn.
    fn record(&self, id: Option<BufferId>, pixel: usize) -> Option<Vec<u32>> {
        let buffer = &self.setup.buffers[id?.0];
        let stride = buffer.stride.map_or(buffer.size(), |it| it as usize).max(1);
        let mut records = buffer.data.first()?.0.chunks_exact(stride);
        let record = records.nth(pixel % records.len().max(1))?;
        Some(record.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    pub fn shoot(&self, index: [u32; 3]) -> Result<Shot<'a>, Fault> {
        let (camera, pixel) = (self.camera, self.pixel(index));
        let values = SystemValues([index, self.size].concat());
        let payload = self.record(camera.payloads, pixel).unwrap_or_default();
        let Some(lens) = self.record(camera.lens, pixel) else {
            let call = Call::callable(self.table, camera.index, &values, payload.clone())?;
            return Ok(call.map_or(Shot::Nothing(payload), Shot::Call));
        };
        let word = |at: usize| lens.get(at).copied().unwrap_or(0);
        let float = |at: usize| f32::from_bits(word(at));
        let [x, y] =
            from_fn(|axis| (2.0 * index[axis] as f32 + 1.0) / self.size[axis] as f32 - 1.0);
        let toward: [f32; 3] = from_fn(|it| float(4 + it) + x * float(8 + it) - y * float(12 + it));
        let length = toward.iter().map(|it| it * it).sum::<f32>().sqrt();
        let request = Request {
            scene: (!self.setup.scenes.tops.is_empty()).then_some(SceneId(0)),
            ray: Ray {
                origin: from_fn(float),
                direction: toward.map(|it| it / length),
                t_min: float(3),
                t_max: float(7),
                flags: word(11),
                mask: word(15),
            },
            hit_group_offset: camera.index,
            geometry_stride: 0,
            miss_index: camera.index,
            payload,
        };
        let trace = Trace::new(self.setup, self.table, &values, request);
        Ok(Shot::Trace(Box::new(trace.of_camera(self.record(camera.attributes, pixel)))))
    }

    /// Deals the words of a pixel's result out to the targets.
    pub fn expose(&mut self, index: [u32; 3], words: &[u32]) {
        let (pixel, mut words) = (self.pixel(index), words.iter().map(|&it| u64::from(it)));
        for (id, bytes) in &mut self.targets {
            let buffer = &self.setup.buffers[id.0];
            let (size, channels) = (usize::from(buffer.format.bytes), buffer.channels as usize);
            for channel in 0..channels {
                let own = words.by_ref().take(size.div_ceil(4)).zip([0, 32]);
                let bits = own.map(|(word, shift)| word << shift).sum();
                buffer.format.write(&mut bytes.0, (pixel * channels + channel) * size, bits);
            }
        }
    }

    pub fn into_targets(self) -> Vec<(BufferId, Bytes)> {
        self.targets
    }
}
