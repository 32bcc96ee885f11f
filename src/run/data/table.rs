//! CSV with a line of headings, as RenderDoc exports buffers and meshes.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{Result, check_size, error};
use crate::run::read::quoted;
use crate::run::{DataFormat, Field, Notation};

/// Each row takes some memory, however short it is.
const MAX_ROWS: usize = 1 << 23;

#[derive(Debug)]
pub struct Table {
    /// Empty if the first line holds numbers.
    pub(super) headings: Vec<String>,
    pub(super) rows: Vec<StringRecord>,
}

/// The numbers of a text such as `0.3, 0.8, 0.5` or `float3(1.0f, 0, 0)`.
pub fn numbers_in(text: &str) -> impl Iterator<Item = &str> {
    let inner = text.split_once('(').filter(|it| !it.0.to_lowercase().contains("nan"));
    let parts = inner
        .map_or(text, |it| it.1)
        .split(|it: char| it.is_whitespace() || ",;()[]{}\"".contains(it));
    parts.filter(|it| !it.is_empty())
}

/// The bits of a number as other programs print it. Bits of no type take the type of the text.
pub fn number(format: DataFormat, text: &str) -> Option<u64> {
    let parse = |notation| {
        let plain = text.strip_suffix(['f', 'F']).filter(|it| it.contains('.'));
        // A zero in front is padding, and does not make a number octal.
        let unpadded = text.parse::<i128>().ok().filter(|&it| it != 0).map(|it| it.to_string());
        DataFormat { notation, ..format }.parse(unpadded.as_deref().or(plain).unwrap_or(text))
    };
    match format.notation {
        _ if text.eq_ignore_ascii_case("true") => Some(format.bits_of(1.0)),
        _ if text.eq_ignore_ascii_case("false") => Some(0),
        Notation::Hex if format.bytes > 1 => {
            [Notation::Hex, Notation::Signed, Notation::Float].into_iter().find_map(parse)
        }
        // The code of a stripped shader seldom shows that an integer is signed.
        Notation::Unsigned => [Notation::Unsigned, Notation::Signed].into_iter().find_map(parse),
        notation => parse(notation),
    }
}

pub(super) fn in_row(row: &StringRecord, message: impl std::fmt::Display) -> super::DataError {
    error(format!("line {}: {message}", row.position().map_or(1, csv::Position::line)))
}

pub(super) fn bits(row: &StringRecord, format: DataFormat, text: &str) -> Result<u64> {
    let kind = match format.notation {
        Notation::Unsigned | Notation::Signed => "an integer",
        Notation::Hex | Notation::Float => "a number",
    };
    number(format, text).ok_or_else(|| {
        in_row(row, format!("{} is not {kind} of {} bits", quoted(text), format.bits()))
    })
}

/// What parts the cells, by Excel's `sep=` line or else by the first line, and the text of the cells.
fn delimited(text: String) -> (char, String) {
    const DELIMITERS: [char; 3] = ['\t', ';', ','];
    if let Some(stated) = text.strip_prefix("sep=")
        && let Some((delimiter, rest)) =
            DELIMITERS.into_iter().find_map(|it| Some((it, stated.strip_prefix(it)?)))
    {
        return (delimiter, rest.to_owned());
    }
    let first = text.lines().map(str::trim).find(|it| !it.is_empty()).unwrap_or_default();
    // A tab after a comma only lines the cells up.
    let parts = |it: &char| first.contains(*it) && !first.contains(&format!(",{it}"));
    (DELIMITERS.into_iter().find(parts).unwrap_or(','), text)
}

/// Spreadsheets leave them at either side.
fn drop_empty_columns(rows: &mut [StringRecord]) {
    let mut is_used = vec![false; rows.iter().map(StringRecord::len).max().unwrap_or(0)];
    for row in &*rows {
        is_used.iter_mut().zip(row).for_each(|(is_used, cell)| *is_used |= !cell.is_empty());
    }
    if is_used.contains(&false) {
        for row in rows {
            let mut kept: StringRecord =
                row.iter().zip(&is_used).filter(|it| *it.1).map(|it| it.0).collect();
            kept.set_position(row.position().cloned());
            *row = kept;
        }
    }
}

/// Where the numbers of one column go. A cell of a matrix has one for each of its rows.
type Places = Vec<(usize, DataFormat)>;

impl Table {
    pub fn read(text: &str) -> Result<Self> {
        // The reader counts lines by LF.
        let (delimiter, text) = delimited(text.replace("\r\n", "\n"));
        // RenderDoc puts a space before a cell's opening quote.
        let text = text.replace(&format!("{delimiter} \""), &format!("{delimiter}\""));
        let mut reader = ReaderBuilder::new();
        reader.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter as u8);
        let rows = reader.from_reader(text.as_bytes()).into_records().take(MAX_ROWS + 1);
        let mut rows = rows.collect::<csv::Result<Vec<_>>>().map_err(super::damaged("CSV"))?;
        if rows.len() > MAX_ROWS {
            return Err(error(format!("the table has over {MAX_ROWS} rows")));
        }
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        drop_empty_columns(&mut rows);
        let is_heading = |cell: &str| {
            cell.is_empty()
                || cell.split_whitespace().any(|it| number(DataFormat::WORD, it).is_none())
        };
        let headings = match &rows[..] {
            [first, second, ..] if first.len() < second.len() && first.iter().all(is_heading) => {
                return Err(in_row(first, "the table must start with its headings or its numbers"));
            }
            [first, ..] if first.iter().all(is_heading) => {
                rows.remove(0).iter().map(str::to_owned).collect()
            }
            _ => Vec::new(),
        };
        match rows.is_empty() {
            true => Err(error("the table has no rows of numbers")),
            false => Ok(Self { headings, rows }),
        }
    }

    /// The column with this heading, in any case.
    pub(super) fn heading(&self, name: &str) -> Option<usize> {
        self.headings.iter().position(|it| it.eq_ignore_ascii_case(name))
    }

    /// The columns before it number the rows. A structure may well start with a member `idx`.
    fn first_column(&self) -> usize {
        let is = |at: usize, name| self.heading(name) == Some(at);
        match () {
            () if is(0, "VTX") => 1 + usize::from(is(1, "IDX")),
            () if is(0, "Element") => 1,
            () => usize::from(self.headings.first().is_some_and(|it| it == "IDX")),
        }
    }

    /// The column of one component, such as `TEXCOORD0.y` for the second of `TEXCOORD`.
    pub fn column(&self, name: &str, component: usize) -> Option<usize> {
        let is_wanted = |heading: &String| {
            let lane = |it: &str| {
                ["xyzw", "rgba"].iter().find_map(|lanes| lanes.find(&it.to_ascii_lowercase()))
            };
            let split = heading.rsplit_once('.').filter(|it| it.1.len() == 1);
            let (stem, at) =
                split.and_then(|(stem, it)| Some((stem, lane(it)?))).unwrap_or((heading, 0));
            at == component && super::mesh::is_same_semantic(stem, name)
        };
        self.headings.iter().position(is_wanted)
    }

    /// One vertex for each row, with `fields` found by their names.
    pub fn write_columns(&self, fields: &[Field], stride: usize, bytes: &mut [u8]) -> Result<()> {
        let mut columns = vec![Places::new(); self.headings.len()];
        for (field, column) in fields.iter().flat_map(|it| (0..it.columns).map(move |at| (it, at)))
        {
            if let Some(at) = self.column(&field.name, column as usize) {
                columns[at].push((field.offset_of(0, column) as usize, field.format));
            }
        }
        for (row, record) in self.rows.iter().zip(bytes.chunks_exact_mut(stride)) {
            self.check_width(row)?;
            for (cell, places) in row.iter().zip(&columns) {
                for &(offset, format) in places {
                    format.write(record, offset, bits(row, format, cell)?);
                }
            }
        }
        Ok(())
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn has_headings(&self) -> bool {
        !self.headings.is_empty()
    }

    fn check_width(&self, row: &StringRecord) -> Result<()> {
        match self.has_headings() && row.len() != self.headings.len() {
            true => Err(in_row(
                row,
                format!("it has {} cells, under {} headings", row.len(), self.headings.len()),
            )),
            false => Ok(()),
        }
    }

    /// Records whose numbers come in the order of `fields`. A row may hold several records.
    pub fn records(&self, fields: &[Field], stride: usize) -> Result<Vec<u8>> {
        let cells = |row| Self::cells(row, self.first_column());
        let width = self.rows.first().map_or(0, |row| cells(row).count());
        let places =
            self.places(fields, stride, width).map_err(|cause| match self.rows.first() {
                Some(row) => in_row(row, cause),
                None => cause,
            })?;
        let per_row = width / places.len();
        let size = check_size(self.rows.len() as u64 * per_row as u64 * stride as u64)?;
        let mut bytes = vec![0; size];
        for (row, records) in self.rows.iter().zip(bytes.chunks_exact_mut(per_row * stride)) {
            self.check_width(row)?;
            let found = cells(row).count();
            if found != width {
                return Err(in_row(
                    row,
                    format!("it has {found} numbers, and the first row {width}"),
                ));
            }
            for (at, text) in cells(row).enumerate() {
                let (offset, format) = places[at % places.len()];
                format.write(
                    records,
                    at / places.len() * stride + offset,
                    bits(row, format, text)?,
                );
            }
        }
        Ok(bytes)
    }

    fn cells(row: &StringRecord, first: usize) -> impl Iterator<Item = &str> {
        row.iter().skip(first).flat_map(str::split_whitespace)
    }

    /// Where the numbers of a row `width` long go. There is at least one place.
    fn places(&self, fields: &[Field], stride: usize, width: usize) -> Result<Places> {
        // RenderDoc gives a matrix a cell for each column.
        let by_columns = self.rows.iter().take(1).flatten().any(|cell| cell.contains('\n'));
        let mut places = Places::new();
        for field in fields {
            let mut own: Vec<_> = field.places().collect();
            if by_columns {
                own.sort_by_key(|&(row, column)| (column, row));
            }
            places
                .extend(own.iter().map(|it| (field.offset_of(it.0, it.1) as usize, field.format)));
        }
        match places.len() {
            count if count > 0 && width == count => Ok(places),
            // Without reflection, the fields are only those that the code touches.
            _ if width > 0 && 4 * width == stride => {
                let format = |offset| places.iter().find(|it| it.0 == offset && it.1.bytes == 4);
                let word = |at| format(4 * at).copied().unwrap_or((4 * at, DataFormat::WORD));
                Ok((0..width).map(word).collect())
            }
            1 if width > 0 => Ok(places),
            count => Err(error(format!("a row has {width} numbers, and an element has {count}"))),
        }
    }
}
