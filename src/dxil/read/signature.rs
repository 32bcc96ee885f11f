//! An entry point's signature lists.

use crate::dxil::tuple::{Result, Tuple};
use crate::dxil::{ComponentType, Interpolation, SignatureElement, Signatures, SystemValue};

const ROWS: u32 = 32;
const COLUMNS: u32 = 4;
const STREAMS: u32 = 4;
/// Every component of every stream, and room for the system values that take no register.
const MAX_ELEMENTS: usize = (ROWS * COLUMNS * STREAMS + 32) as usize;
const STREAM_TAG: u32 = 0;

pub(super) fn read(lists: Tuple) -> Result<Signatures> {
    let list = |at, what| -> Result<Vec<SignatureElement>> {
        let records = lists.tuple(at, what)?.tuples("a signature element", MAX_ELEMENTS)?;
        let mut elements = Vec::with_capacity(records.len());
        for (position, record) in (0..).zip(records) {
            elements.push(element(position, record?)?);
        }
        Ok(elements)
    };
    Ok(Signatures {
        input: list(0, "the input signature")?,
        output: list(1, "the output signature")?,
        patch_constant: list(2, "the patch-constant signature")?,
    })
}

fn element(position: u32, record: Tuple) -> Result<SignatureElement> {
    let extent =
        |at, field, limit| record.coded(at, field, |n| (1..=limit).contains(&n).then_some(n));
    let (rows, columns) = (extent(6, "row count", ROWS)?, extent(7, "column count", COLUMNS)?);
    let start = |at, field, last: u32| match record.int_or_none(at, field)? {
        Some(start) if start > last => Err(record.invalid(field)),
        start => Ok(start),
    };
    let indices = record.tuple(4, "a signature element")?;
    let stream = record.tuple(10, "a signature element")?.tagged_int(STREAM_TAG).unwrap_or(0);
    if stream >= STREAMS {
        return Err(record.invalid("stream"));
    }
    Ok(SignatureElement {
        id: record.coded(0, "id", |id| (id == position).then_some(id))?,
        semantic: record.name(1).to_owned(),
        semantic_indices: (0..rows as usize)
            .map(|row| indices.int(row, "semantic index"))
            .collect::<Result<_>>()?,
        system_value: record.coded(3, "system value", |code| match code {
            0 => Some(None),
            _ => SystemValue::from_code(code).map(Some),
        })?,
        component: record.coded(2, "component type", ComponentType::from_code)?,
        interpolation: record.coded(5, "interpolation mode", Interpolation::from_code)?,
        rows,
        columns,
        start_row: start(8, "start row", ROWS - rows)?,
        start_column: start(9, "start column", COLUMNS - columns)?,
        stream,
    })
}
