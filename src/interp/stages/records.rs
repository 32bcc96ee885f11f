//! Lists of signature values, laid out as a [harness](crate::interface::Harness) has them.

use super::runner::{Runner, not_run};
use crate::dxil::{SignatureElement, SystemValue};
use crate::inputs::Bytes;
use crate::interface::Records;
use crate::interp::Report;
use crate::interp::code::Code;
use crate::interp::machine::Cell;

const MAX_WORDS: usize = 1 << 26;

/// Each record holds its elements in order, row by row, with a word for each component.
#[derive(Clone)]
pub struct Table {
    pub elements: Vec<SignatureElement>,
    starts: Vec<usize>,
    /// The words in a record.
    pub stride: usize,
    pub count: usize,
    pub words: Vec<u32>,
}

impl Table {
    /// Of zeros.
    pub fn new(code: &Code, elements: &[SignatureElement], count: usize) -> Result<Self, Report> {
        let (mut starts, mut stride) = (Vec::new(), 0);
        for element in elements {
            starts.push(stride);
            stride += (element.rows * element.columns) as usize;
        }
        if stride.max(1).saturating_mul(count) > MAX_WORDS {
            return Err(not_run(code, "the vertices take over 256 MiB"));
        }
        Ok(Self {
            elements: elements.to_vec(),
            starts,
            stride,
            count,
            words: vec![0; stride * count],
        })
    }

    /// A cell's place in a record.
    pub fn offset(&self, cell: Cell) -> usize {
        self.starts[cell.element]
            + cell.row * self.elements[cell.element].columns as usize
            + cell.column
    }

    pub fn record(&self, index: usize) -> &[u32] {
        &self.words[index * self.stride..][..self.stride]
    }

    pub fn get(&self, index: usize, cell: Cell) -> Option<u32> {
        (index < self.count).then(|| self.record(index)[self.offset(cell)])
    }

    pub fn set(&mut self, index: usize, cell: Cell, word: u32) {
        let at = index * self.stride + self.offset(cell);
        self.words[at] = word;
    }

    /// Every cell of a record, in order.
    pub fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.stride);
        for (element, it) in self.elements.iter().enumerate() {
            for row in 0..it.rows as usize {
                cells.extend((0..it.columns as usize).map(|column| Cell { element, row, column }));
            }
        }
        cells
    }

    /// For each word of a record, the word of `earlier` that has the same semantic.
    pub fn links_to(&self, earlier: &Self) -> Vec<Option<usize>> {
        let link = |cell: Cell| {
            let wanted = &self.elements[cell.element];
            let index = wanted.semantic_indices.get(cell.row)?;
            earlier.elements.iter().enumerate().find_map(|(element, it)| {
                let row = it.semantic_indices.iter().position(|it| it == index)?;
                let fits = it.semantic.eq_ignore_ascii_case(&wanted.semantic)
                    && row < it.rows as usize
                    && cell.column < it.columns as usize;
                fits.then(|| earlier.offset(Cell { element, row, ..cell }))
            })
        };
        self.cells().into_iter().map(link).collect()
    }

    /// Takes its records from these of an earlier stage.
    pub fn fill_from(&mut self, earlier: &Self, sources: impl Iterator<Item = usize>) {
        let links = self.links_to(earlier);
        for (index, source) in (0..self.count).zip(sources) {
            for (offset, link) in links.iter().enumerate() {
                self.words[index * self.stride + offset] =
                    link.map_or(0, |it| earlier.record(source)[it]);
            }
        }
    }

    /// The places in a record of all the components of a system value.
    pub fn offsets_of(&self, value: SystemValue) -> Vec<usize> {
        let is_wanted = |cell: &Cell| self.elements[cell.element].system_value == Some(value);
        self.cells().into_iter().filter(is_wanted).map(|cell| self.offset(cell)).collect()
    }
}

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
        let mut table = Table::new(code, elements, count)?;
        table.words.iter_mut().zip(self.words(records)).for_each(|(word, given)| *word = given);
        Ok(table)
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
