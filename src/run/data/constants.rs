//! RenderDoc's CSV of a constant buffer: a line for each variable, with its name, value and type.

use csv::StringRecord;

use super::table::{Table, bits, in_row, numbers_in};
use super::{Result, error};
use crate::run::read::quoted;
use crate::run::{DataFormat, Field, Notation};

const ROW_BYTES: usize = 16;

#[derive(Debug)]
pub struct Constants(pub(super) Table);

/// Which numbers of a field a line holds.
#[derive(Clone, Copy)]
enum Part {
    Whole,
    Row(u32),
    Column(u32),
}

impl Constants {
    pub(super) fn are_in(table: &Table) -> bool {
        table.heading("Name").is_some() && table.heading("Value").is_some()
    }

    fn cell<'a>(&self, row: &'a StringRecord, heading: &str) -> Option<&'a str> {
        row.get(self.0.heading(heading)?)
    }

    /// Sets the variables that the file has, and gives the names of the fields that it lacks.
    pub fn write<'a>(&self, fields: &'a [Field], bytes: &mut [u8]) -> Result<Vec<&'a str>> {
        let (mut is_set, mut next, mut is_empty) = (vec![false; bytes.len()], 0, true);
        let has_names = fields.iter().any(|it| register_row(&it.name).is_none());
        // A structure, an array or a matrix has a line without a value, and then its parts.
        let mut parent = None;
        for row in &self.0.rows {
            let [name, value] = ["Name", "Value"].map(|it| self.cell(row, it).unwrap_or_default());
            let texts: Vec<_> = numbers_in(value).collect();
            if texts.is_empty() {
                parent = Some(row);
                continue;
            }
            let (name, part) = split_part(name);
            let places = match find(fields, next, name).filter(|_| has_names) {
                Some(at) => {
                    next = at + usize::from(is_last(&fields[at], part));
                    of_field(&fields[at], part)
                }
                None if has_names && register_row(name).is_none() => {
                    return Err(in_row(
                        row,
                        format!("the shader has no constant {}", quoted(name)),
                    ));
                }
                None => self.by_offset(row, parent, (name, part), texts.len(), fields)?,
            };
            if places.len() != texts.len() {
                let (name, given, wanted) = (quoted(name), texts.len(), places.len());
                return Err(in_row(row, format!("{name} has {wanted} numbers, not {given}")));
            }
            for ((offset, format), text) in places.into_iter().zip(texts) {
                if has_names && offset >= bytes.len() {
                    return Err(in_row(
                        row,
                        format!(
                            "{} lies past the {} bytes of the constants",
                            quoted(name),
                            bytes.len()
                        ),
                    ));
                }
                format.write(bytes, offset, bits(row, format, text)?);
                is_set.get_mut(offset).into_iter().for_each(|it| *it = true);
                is_empty = false;
            }
        }
        if is_empty {
            return Err(error("no constant in it has a value"));
        }
        let unset = fields.iter().filter(|it| is_set.get(it.offset as usize) == Some(&false));
        Ok(unset.map(|it| it.name.as_str()).collect())
    }

    /// For a shader without reflection.
    fn by_offset(
        &self,
        row: &StringRecord,
        parent: Option<&StringRecord>,
        (name, part): (&str, Part),
        count: usize,
        fields: &[Field],
    ) -> Result<Vec<(usize, DataFormat)>> {
        let owner = if let Part::Whole = part { Some(row) } else { parent };
        let stated = owner.and_then(|it| self.cell(it, "Byte Offset")?.parse::<u16>().ok());
        let start = stated.map(usize::from).or(register_row(name).map(|it| it * ROW_BYTES));
        let start = start.ok_or_else(|| {
            in_row(row, format!("the shader has no names, and {} no Byte Offset", quoted(name)))
        })?;
        let is_row_major =
            owner.and_then(|it| self.cell(it, "Type")).is_some_and(|it| it.contains("row_major"));
        let (first, step) = match (part, is_row_major) {
            (Part::Whole, _) => (0, 4),
            (Part::Row(at), true) | (Part::Column(at), false) => (at as usize * ROW_BYTES, 4),
            (Part::Row(at) | Part::Column(at), _) => (at as usize * 4, ROW_BYTES),
        };
        let is_float = self.cell(row, "Type").is_some_and(|it| it.starts_with("float"));
        let place = |at| {
            let offset = start + first + at * step;
            let covers =
                |it: &&Field| it.places().any(|(r, c)| it.offset_of(r, c) as usize == offset);
            let used = fields.iter().find(covers).map(|it| it.format.notation);
            let is_float = is_float || used == Some(Notation::Float);
            (offset, if is_float { DataFormat::FLOAT } else { DataFormat::WORD })
        };
        Ok((0..count).map(place).collect())
    }
}

fn split_part(name: &str) -> (&str, Part) {
    let split = name.rsplit_once('.').and_then(|(stem, last)| {
        let index = |prefix| last.strip_prefix(prefix)?.parse().ok().filter(|&it| it < 4);
        Some((stem, index("row").map(Part::Row).or(index("col").map(Part::Column))?))
    });
    split.unwrap_or((name, Part::Whole))
}

/// The row of a name that stands for none, such as our `c4.xy` or RenderDoc's `cb0_v4`.
fn register_row(name: &str) -> Option<usize> {
    let stem = name.split('.').next()?;
    let digits = match stem.split_once("_v") {
        Some((buffer, row)) if buffer.starts_with("cb") => row,
        _ => stem.strip_prefix(['c', '+'])?,
    };
    digits.parse::<u16>().ok().map(usize::from)
}

/// A line names a member without its structure, so the search goes on from the last one found.
fn find(fields: &[Field], next: usize, name: &str) -> Option<usize> {
    let is_named = |field: &Field| {
        field.name.strip_suffix(name).is_some_and(|path| path.is_empty() || path.ends_with('.'))
    };
    (next..fields.len()).chain(0..next).find(|&at| fields.get(at).is_some_and(is_named))
}

fn is_last(field: &Field, part: Part) -> bool {
    match part {
        Part::Whole => true,
        Part::Row(at) => at + 1 >= field.rows,
        Part::Column(at) => at + 1 >= field.columns,
    }
}

fn of_field(field: &Field, part: Part) -> Vec<(usize, DataFormat)> {
    let own = field.places().filter(|&(row, column)| match part {
        Part::Whole => true,
        Part::Row(at) => row == at,
        Part::Column(at) => column == at,
    });
    own.map(|(row, column)| (field.offset_of(row, column) as usize, field.format)).collect()
}
