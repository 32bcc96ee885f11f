//! Lists of signature values, laid out as a [harness](crate::interface::Harness) has them.

use super::{Fault, FaultKind};
use crate::dxil::{SignatureElement, Stage, SystemValue};

/// One component of a signature, known to exist.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub element: usize,
    pub row: usize,
    pub column: usize,
}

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
    /// A table of zeros, for `stage` to read or to write.
    pub fn new(stage: Stage, elements: &[SignatureElement], count: usize) -> Result<Self, Fault> {
        let (mut starts, mut stride) = (Vec::new(), 0);
        for element in elements {
            starts.push(stride);
            stride += (element.rows * element.columns) as usize;
        }
        if stride.max(1).saturating_mul(count) > MAX_WORDS {
            return Err(Fault::new(stage, FaultKind::TooLarge, "the vertices take over 256 MiB"));
        }
        Ok(Self {
            elements: elements.to_vec(),
            starts,
            stride,
            count,
            words: vec![0; stride * count],
        })
    }

    /// Puts `words` at the start of the table.
    #[must_use]
    pub fn holding(mut self, words: &[u32]) -> Self {
        self.words.iter_mut().zip(words).for_each(|(word, given)| *word = *given);
        self
    }

    pub fn has(&self, value: SystemValue) -> bool {
        self.elements.iter().any(|element| element.system_value == Some(value))
    }

    /// The semantic and index of the first row of `wanted` that this table lacks.
    pub fn first_missing<'a>(
        &self,
        wanted: impl Iterator<Item = &'a SignatureElement>,
    ) -> Option<String> {
        let mut rows = wanted.flat_map(|it| {
            it.semantic_indices.iter().take(it.rows as usize).map(move |index| (it, index))
        });
        let (element, index) =
            rows.find(|(it, index)| self.row_of(&it.semantic, **index).is_none())?;
        Some(format!("{}{index}", element.semantic.escape_debug()))
    }

    /// The first cell of the row with this semantic.
    pub fn row_of(&self, semantic: &str, index: u32) -> Option<Cell> {
        self.elements.iter().enumerate().find_map(|(element, it)| {
            let row =
                it.semantic_indices.iter().take(it.rows as usize).position(|&it| it == index)?;
            it.semantic.eq_ignore_ascii_case(semantic).then_some(Cell { element, row, column: 0 })
        })
    }

    /// The place in a record of one component of the row with this semantic.
    pub fn offset_of(&self, semantic: &str, index: u32, column: usize) -> Option<usize> {
        let row = self
            .row_of(semantic, index)
            .filter(|it| column < self.elements[it.element].columns as usize)?;
        Some(self.offset(Cell { column, ..row }))
    }

    /// A new table of `elements`, with a record for each of this table's at `sources`.
    pub fn linked(
        &self,
        stage: Stage,
        elements: &[SignatureElement],
        sources: &[usize],
    ) -> Result<Self, Fault> {
        if let Some(name) = self.first_missing(elements.iter()) {
            return Err(Fault::invalid(
                stage,
                format!(
                    "the {stage} shader takes {name}, which the stage before it does not write"
                ),
            ));
        }
        let mut table = Self::new(stage, elements, sources.len())?;
        table.fill_from(self, sources.iter().copied());
        Ok(table)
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
            earlier.offset_of(
                &wanted.semantic,
                *wanted.semantic_indices.get(cell.row)?,
                cell.column,
            )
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

/// A geometry shader's signature lists the primitive's id too, which takes no room in a vertex.
pub fn vertex_elements(signature: &[SignatureElement]) -> Vec<SignatureElement> {
    let mut elements = signature.to_vec();
    let ids = elements.iter_mut().filter(|it| it.system_value == Some(SystemValue::PrimitiveId));
    ids.for_each(|element| element.rows = 0);
    elements
}
