//! The buffers of a harness, for a stage that runs alone.

use super::runner::Runner;
use crate::dxil::SignatureElement;
use crate::interface::Records;
use crate::interp::Report;
use crate::interp::code::Code;
use crate::pipeline::Table;
use crate::run::Bytes;

pub fn bytes_of(words: &[u32]) -> Bytes {
    Bytes(words.iter().flat_map(|word| word.to_le_bytes()).collect())
}

impl Runner<'_> {
    /// Empty for a buffer that the harness does not have.
    pub(super) fn words(&self, records: Records) -> Vec<u32> {
        let bytes = self.setup.records(records).map_or(&[][..], |(_, bytes)| bytes);
        bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }

    /// A table that starts with what one of the harness's buffers holds.
    pub(super) fn table(
        &self,
        code: &Code,
        records: Records,
        elements: &[SignatureElement],
        count: usize,
    ) -> Result<Table, Report> {
        Ok(Table::new(code.stage(), elements, count)?.holding(&self.words(records)))
    }

    pub(super) fn give_back(&mut self, records: Records, words: &[u32]) {
        if let Some((id, _)) = self.setup.records(records) {
            self.world.run.writes += words.len() as u64;
            self.world.run.outputs.views.push((id, bytes_of(words)));
        }
    }

    /// `SV_PrimitiveID` and `SV_ViewID` of each.
    pub(super) fn primitives(&self) -> Vec<[u32; 2]> {
        self.words(Records::Primitives).as_chunks().0.to_vec()
    }
}
