//! PSV0: what the runtime checks a pipeline against. Its records grew with each version.

use super::{Part, RESOURCE_KINDS, ReadError, Registers, Row, name_of, row};
use crate::container::ShaderKind;
use crate::container::reader::Reader;

#[rustfmt::skip]
const BINDING_TYPES: &[&str] = &[
    "", "sampler", "constant buffer", "typed view", "raw buffer", "structured buffer",
    "writable typed view", "writable raw buffer", "writable structured buffer",
    "writable structured buffer with counter",
];

/// A field is `None` where the part's version lacks it.
#[derive(Clone, Debug)]
pub struct PipelineState {
    /// The least and the most lanes that the shader accepts.
    wave_size: [u32; 2],
    stage: Option<Stage>,
    threads: Option<[u32; 3]>,
    entry: Option<String>,
    bindings: Vec<Binding>,
}

#[derive(Clone, Debug)]
struct Stage {
    kind: ShaderKind,
    uses_view_id: bool,
    /// Of the input, the output and the patch-constant or primitive signature.
    elements: [u8; 3],
}

#[derive(Clone, Debug)]
struct Binding {
    ty: u32,
    registers: Registers,
    kind: Option<u32>,
}

impl PipelineState {
    pub fn parse(part: &Part) -> Result<Self, ReadError> {
        let mut reader = part.reader("the pipeline state");
        let size = reader.u32()?;
        let mut info = reader.take(size, "the pipeline state's header")?;
        let _by_stage = info.bytes(16)?;
        let wave_size = [info.u32()?, info.u32()?];
        let stage = (size >= 36).then(|| Stage::parse(&mut info)).transpose()?;
        let threads = if size >= 48 { Some([info.u32()?, info.u32()?, info.u32()?]) } else { None };

        let count = reader.u32()?;
        let stride = if count == 0 { 0 } else { reader.u32()? };
        let bindings = reader.records(count, stride, Binding::parse)?;

        let mut entry = None;
        if size >= 52 {
            let strings_size = reader.u32()?;
            entry = Some(reader.take(strings_size, "the string table")?.string_at(info.u32()?)?);
        }
        Ok(PipelineState { wave_size, stage, threads, entry, bindings })
    }

    pub fn rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        rows.extend(self.entry.as_ref().map(|entry| row("entry", entry)));
        if let Some(Stage { kind, uses_view_id, elements: [inputs, outputs, others] }) = self.stage
        {
            rows.push(row("stage", kind.name()));
            rows.push(row("signature elements", format!("{inputs} in, {outputs} out")));
            rows.extend((others != 0).then(|| row("patch or primitive elements", others)));
            rows.extend(uses_view_id.then(|| row("view id", "used")));
        }
        if let Some([x, y, z]) = self.threads.filter(|threads| *threads != [0; 3]) {
            rows.push(row("threads", format!("{x} x {y} x {z}")));
        }
        match self.wave_size {
            [0, _] => {}
            [least, most] if most <= least => rows.push(row("wave size", least)),
            [least, most] => rows.push(row("wave size", format!("{least} to {most}"))),
        }
        rows.extend(self.bindings.iter().map(Binding::row));
        rows
    }
}

impl Stage {
    fn parse(info: &mut Reader) -> Result<Self, ReadError> {
        let (kind, uses_view_id) = (ShaderKind::from_code(info.u8()?.into()), info.u8()? != 0);
        let (_by_stage, elements, _vector_counts) = (info.u16()?, info.array()?, info.bytes(5)?);
        Ok(Stage { kind, uses_view_id, elements })
    }
}

impl Binding {
    fn parse(record: &mut Reader) -> Result<Self, ReadError> {
        let ty = record.u32()?;
        let letter = match ty {
            1 => 's',
            2 => 'b',
            3..=5 => 't',
            6..=9 => 'u',
            _ => '?',
        };
        let registers =
            Registers { letter, space: record.u32()?, first: record.u32()?, last: record.u32()? };
        Ok(Binding { ty, registers, kind: record.u32().ok() })
    }

    fn row(&self) -> Row {
        const TYPED_VIEW: u32 = 3;
        const RAW_BUFFER: u32 = 4;
        const WRITABLE_TYPED_VIEW: u32 = 6;
        let what = match (self.ty, self.kind) {
            (TYPED_VIEW | RAW_BUFFER, Some(kind)) => name_of(kind, RESOURCE_KINDS),
            (WRITABLE_TYPED_VIEW, Some(kind)) => {
                format!("writable {}", name_of(kind, RESOURCE_KINDS))
            }
            _ => name_of(self.ty, BINDING_TYPES),
        };
        row(self.registers, what)
    }
}
