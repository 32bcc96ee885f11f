//! The buffers of a harnessed stage, which a description gives by name.

use super::description::Line;
use super::read::quoted;
use super::{Buffer, BufferId, Bytes, DataFormat, InputError, Notation, Setup, View, Work};
use crate::dxil::{ResourceClass, ResourceKind};
use crate::interface::{Harness, Interface, RecordBuffer, Records, Unit};

/// The most that is made up for a buffer that the description leaves out.
const MAX_MADE_UP_BYTES: usize = 256 << 20;

fn bytes_per_unit(buffer: &RecordBuffer) -> usize {
    (buffer.stride() as usize * buffer.count as usize).max(1)
}

impl Setup {
    /// Binds the buffers of a lone harnessed stage, whose lengths decide the dispatch.
    pub fn add_harness(&mut self, interface: &Interface) -> Result<(), InputError> {
        let (&Work::Records(line), Some(harness)) = (&self.work, &interface.harness) else {
            return Ok(());
        };
        for buffer in &harness.buffers {
            let units = self.unit_count(harness, buffer.unit);
            let id = match self.named(buffer.records) {
                Some(id) => id,
                None => self.make_up(buffer, units, line)?,
            };
            let given = &self.buffers[id.0];
            if given.size() != units * bytes_per_unit(buffer) || given.data.len() != 1 {
                let (name, size, unit) = (quoted(&given.name), given.size(), buffer.unit.name());
                let message = format!(
                    "{name} has {size} bytes, but needs {} for each {unit}, of which there are {units}",
                    bytes_per_unit(buffer)
                );
                return Err(given.line.error(message));
            }
            if buffer.records == Records::DomainPatches {
                let patches = self.unit_count(harness, Unit::Primitive) as u64;
                let mut indices = DataFormat::new(Notation::Hex, 4).values(&given.data[0].0);
                if let Some(index) = indices.find(|&index| index >= patches) {
                    let message = format!(
                        "{} names patch {index}, but the last is {}",
                        quoted(&given.name),
                        patches - 1
                    );
                    return Err(given.line.error(message));
                }
            }
            let class = if buffer.is_output { ResourceClass::Uav } else { ResourceClass::Srv };
            let view = self.plain_view(given.line, id, class, ResourceKind::StructuredBuffer);
            let view = self.add(View::Buffer(view));
            self.records.push((buffer.records, view));
        }
        let units = harness.buffers.first().map_or(0, |it| self.unit_count(harness, it.unit));
        self.harness = Some(harness.clone());
        self.work = Work::Dispatch(interface.harness_groups(units as u32));
        Ok(())
    }

    fn named(&self, records: Records) -> Option<BufferId> {
        let name = records.name();
        self.buffers.iter().position(|buffer| buffer.name == name).map(BufferId)
    }

    /// As the first of the buffers that are counted in `unit` has it, and at least 1.
    fn unit_count(&self, harness: &Harness, unit: Unit) -> usize {
        let mut counted = harness.buffers.iter().filter(|buffer| buffer.unit == unit);
        let count = counted.find_map(|buffer| {
            Some(self.buffers[self.named(buffer.records)?.0].size() / bytes_per_unit(buffer))
        });
        let usual = if unit == Unit::Call { self.unit_count(harness, Unit::Invocation) } else { 1 };
        count.unwrap_or(usual).max(1)
    }

    fn make_up(
        &mut self,
        buffer: &RecordBuffer,
        units: usize,
        line: Line,
    ) -> Result<BufferId, InputError> {
        let (name, size) = (buffer.records.name(), units.saturating_mul(bytes_per_unit(buffer)));
        let bytes = match buffer.records {
            _ if size > MAX_MADE_UP_BYTES => {
                return Err(line.error(format!(
                    "{} would hold over {} MiB",
                    quoted(&name),
                    MAX_MADE_UP_BYTES >> 20
                )));
            }
            Records::Primitives => {
                (0..units as u32).flat_map(|id| [id, 0]).flat_map(u32::to_le_bytes).collect()
            }
            records
                if buffer.is_output
                    || matches!(records, Records::DomainPatches | Records::RayAnswers) =>
            {
                vec![0; size]
            }
            _ => {
                return Err(line.error(format!(
                    "Buffers: {} is missing, which must hold {buffer}",
                    quoted(&name)
                )));
            }
        };
        let (format, stride) = (DataFormat::new(Notation::Hex, 4), Some(buffer.stride()));
        self.buffers.push(Buffer {
            name,
            line,
            format,
            channels: 1,
            stride,
            data: vec![Bytes(bytes)].into(),
            extent: None,
        });
        Ok(BufferId(self.buffers.len() - 1))
    }
}
