//! What a run prints of a stage that has no pixel shader after it.

use crate::cli::terminal::counted;
use crate::run::{Purpose, Schema};
use crate::workflow::{Results, Run};

const MAX_ROWS: usize = 3;
const MAX_FIELDS: usize = 8;
const MAX_NUMBERS: u32 = 4;

/// Each list of outputs, with its first rows.
pub fn lines(run: &Run, results: &Results) -> Vec<String> {
    let (schemas, mut lines) = (run.schemas(), Vec::new());
    let is_listed =
        |it: &&Schema| matches!(it.purpose, Purpose::Drawn(capture) if !capture.is_attachment());
    for schema in schemas.iter().filter(is_listed) {
        let (bytes, shape) = (schema.bytes(&results.buffers), run.shape(&schemas, schema, results));
        let summary =
            shape.map_or_else(|| counted(bytes.len() / schema.stride, "row"), |it| it.summary());
        lines.push(format!("{:<10} {}: {summary}", "output", schema.name));
        let records = bytes.chunks_exact(schema.stride).take(MAX_ROWS).enumerate();
        lines.extend(records.map(|(index, record)| format!("  [{index}] {}", row(schema, record))));
    }
    lines
}

fn row(schema: &Schema, record: &[u8]) -> String {
    let fields = schema.fields.iter().take(MAX_FIELDS).map(|field| {
        let read = |column| field.format.read(record, field.offset_of(0, column) as usize);
        let numbers = (0..field.columns.min(MAX_NUMBERS)).filter_map(read);
        let numbers: Vec<_> = numbers.map(|bits| field.format.text(bits)).collect();
        let more = if field.columns > MAX_NUMBERS { ", …" } else { "" };
        format!("{} {}{more}", field.name, numbers.join(", "))
    });
    let more = (schema.fields.len() > MAX_FIELDS).then(|| "…".to_owned());
    fields.chain(more).collect::<Vec<_>>().join("; ")
}
