//! The common cases of loads and addresses, for all lanes at once. Each gives up, having changed
//! nothing that matters, where a lane would be flagged; the general code then runs lane by lane.

use super::registers::MAX_LANES;
use super::{Machine, Place};
use crate::dxil::{DxOp, ResourceClass, ResourceKind, SignatureElement};
use crate::interp::code::{Op, Slot, Space};
use crate::interp::records::{Deed, Log};
use crate::interp::{Kind, Mask};
use crate::pipeline::Cell;

impl Machine<'_, '_> {
    fn is_word(&self, slot: Slot) -> bool {
        slot != Slot::ABSENT && matches!(self.code.kind(slot), Kind::Float | Kind::Int(32))
    }

    /// A load from a constant buffer or a read-only buffer that all lanes share.
    #[inline(never)]
    pub(super) fn load_buffer_rows(&mut self, op: &Op, dx: DxOp) -> Option<()> {
        let count = match dx {
            DxOp::CBufferLoadLegacy => op.result.len,
            DxOp::BufferLoad | DxOp::RawBufferLoad => op.result.len.checked_sub(1)?,
            _ => return None,
        };
        let (active, is_word) = (self.wave.active, self.is_word(op.result.slot(0)));
        let (registers, resources) = (&mut self.wave.registers, &self.world.resources);
        let bound = resources.bound(registers.uniform(op.arg(0), active)?)?;
        let shape = bound.handle.shape?;
        if !is_word || count > 4 || shape.class == ResourceClass::Uav || shape.kind.is_typed() {
            return None;
        }
        let words = resources.mapped_bytes(bound)?.as_chunks::<4>().0;
        let stride = match shape.kind {
            ResourceKind::CBuffer | ResourceKind::TBuffer => super::buffers::ROW_BYTES,
            _ => shape.stride.map_or(1, u64::from),
        };
        let (index, within) = (op.arg(1), shape.stride.map_or(Slot::ABSENT, |_| op.arg(2)));
        let first_word = |index: u32, within: u32| {
            usize::try_from((u64::from(index) * stride + u64::from(within)) / 4).ok()
        };
        // Without a use, a debugger shows every component.
        let wanted = (0..count).filter(|&component| op.used == 0 || op.uses(component));
        if let Some((index, within)) =
            registers.uniform(index, active).zip(registers.uniform(within, active))
        {
            let words = words.get(first_word(index as u32, within as u32)?..)?;
            for component in wanted {
                let bits = u32::from_le_bytes(*words.get(component)?);
                registers.fill(op.result.slot(component), active, bits.into());
            }
        } else {
            let mut row = [0; MAX_LANES];
            for component in wanted {
                let (index, within) = (registers.row(index), registers.row(within));
                for lane in active.lanes() {
                    let at = first_word(index[lane], within[lane])?;
                    row[lane] = u32::from_le_bytes(*words.get(at..)?.get(component)?);
                }
                registers.put_row(op.result.slot(component), active, &row, 0);
            }
        }
        if count < op.result.len && op.uses(count) {
            registers.fill(op.result.slot(count), active, 1);
        }
        Some(())
    }

    /// An input that all lanes name alike.
    pub(super) fn load_input_rows(
        &mut self,
        op: &Op,
        signature: &[SignatureElement],
    ) -> Option<()> {
        let (active, result) = (self.wave.active, op.result.slot(0));
        let operand = |arg| Some(self.wave.registers.uniform(op.arg(arg), active)? as u32);
        let (element, row, column) = (operand(0)? as usize, operand(1)?, operand(2)?);
        signature
            .get(element)
            .filter(|it| row < it.rows && column < it.columns && self.is_word(result))?;
        let cell = Cell { element, row: row as usize, column: column as usize };
        let mut words = [0; MAX_LANES];
        self.ports.inputs(cell, Place::Declared(operand(3)?), active, &mut words)?;
        self.wave.registers.put_row(result, active, &words, 0);
        Some(())
    }

    /// One 32-bit index into one variable.
    #[inline(never)]
    pub(super) fn offset_rows(&mut self, op: &Op, constant: i64, strides: &[i64]) -> Option<()> {
        let (&[stride], Kind::Int(32)) = (strides, self.code.kind(op.arg(1))) else { return None };
        let (stride, constant) = (i32::try_from(stride).ok()?, i32::try_from(constant).ok()?);
        let (active, registers) = (self.wave.active, &mut self.wave.registers);
        let base = registers.uniform(op.arg(0), active)?;
        let (start, indices) = ((base as i32).checked_add(constant)?, registers.row(op.arg(1)));
        // Small numbers cannot overflow.
        let all_bits = indices.iter().fold(stride.cast_unsigned(), |all, &it| all | it);
        if all_bits >= 1 << 15 || start.cast_unsigned() >= 1 << 30 {
            return None;
        }
        let mut row = [0; MAX_LANES];
        for (offset, &index) in row.iter_mut().zip(indices) {
            *offset = start.cast_unsigned() + index * stride.cast_unsigned();
        }
        registers.put_row(op.result.slot(0), active, &row, (base >> 32) as u32);
        Some(())
    }

    /// A word of one variable, which every lane finds written.
    #[inline(never)]
    pub(super) fn load_rows(&mut self, op: &Op, offsets: &[u32]) -> Option<()> {
        let (code, active, result) = (self.code, self.wave.active, op.result.slot(0));
        if offsets != [0] || !self.is_word(result) || !matches!(self.world.log, Log::Nothing) {
            return None;
        }
        let index =
            (self.wave.registers.uniform_high(op.arg(0), active)? as usize).checked_sub(1)?;
        let variable = code.variables.get(index)?;
        let (memory, lane_bytes) = match variable.space {
            Space::Private => (&self.wave.private, code.private.bytes.len()),
            Space::Shared => (&*self.shared, 0),
            Space::Constant => (&code.constant, 0),
            Space::Resource(_) => return None,
        };
        let (last, offsets) =
            (variable.bytes.len().checked_sub(4)?, self.wave.registers.row(op.arg(0)));
        let mut row = [0; MAX_LANES];
        for (first, lanes) in (0..).step_by(32).zip(active.words(offsets.len())) {
            for lane in Mask::bits_of(lanes).map(|it| first + it) {
                let offset = Some(offsets[lane] as usize).filter(|&it| it <= last)?;
                let start = lane * lane_bytes + variable.bytes.start + offset;
                if memory.is_defined.get(start..)?.first_chunk() != Some(&[true; 4]) {
                    return None;
                }
                row[lane] = u32::from_le_bytes(*memory.bytes.get(start..)?.first_chunk()?);
            }
        }
        if variable.space == Space::Shared
            && let Some(first) = self.first_access(op, Deed::Read)
        {
            let (offsets, lanes) = (self.wave.registers.row(op.arg(0)), active - self.wave.helpers);
            let place = (index, variable.bytes.start, code.grain);
            self.world.records.as_mut()?.read_shared_words(place, first, lanes, offsets)?;
        }
        self.wave.registers.put_row(result, active, &row, 0);
        Some(())
    }
}
