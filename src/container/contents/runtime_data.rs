//! RDAT: the resources and the functions of a library.

use super::features::Features;
use super::{Part, RESOURCE_KINDS, ReadError, Registers, Row, class_letter, name_of, row};
use crate::container::ShaderKind;
use crate::container::reader::Reader;

/// The tables of the part, by their kind.
pub(super) struct Sections<'a> {
    offset: usize,
    all: Vec<(u32, Reader<'a>)>,
}

impl<'a> Sections<'a> {
    pub const STRINGS: u32 = 1;
    pub const INDICES: u32 = 2;
    const RESOURCES: u32 = 3;
    const FUNCTIONS: u32 = 4;
    pub const BYTES: u32 = 5;
    pub const SUBOBJECTS: u32 = 6;

    pub fn parse(part: &Part<'a>) -> Result<Self, ReadError> {
        let mut whole = part.reader("the runtime data");
        let (_version, count) = (whole.u32()?, whole.u32()?);
        let mut all = Vec::new();
        for start in whole.records(count, 4, Reader::u32)? {
            let mut section = whole.at(start)?;
            let (kind, size) = (section.u32()?, section.u32()?);
            all.push((kind, section.take(size, "a table of the runtime data")?));
        }
        Ok(Self { offset: part.offset, all })
    }

    fn find(&self, kind: u32) -> Option<Reader<'a>> {
        self.all.iter().find(|it| it.0 == kind).map(|it| it.1)
    }

    /// One that is missing is empty.
    pub fn get(&self, kind: u32) -> Reader<'a> {
        self.find(kind).unwrap_or(Reader::new(&[], self.offset, "a table of the runtime data"))
    }

    pub fn table<T>(
        &self,
        kind: u32,
        decode: impl FnMut(&mut Reader<'a>) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        let Some(mut section) = self.find(kind) else { return Ok(Vec::new()) };
        let (count, stride) = (section.u32()?, section.u32()?);
        section.records(count, stride, decode)
    }
}

#[derive(Clone, Debug)]
pub struct RuntimeData {
    resources: Vec<Resource>,
    functions: Vec<Function>,
}

#[derive(Clone, Debug)]
struct Resource {
    name: String,
    kind: u32,
    registers: Registers,
}

#[derive(Clone, Debug)]
struct Function {
    name: String,
    kind: ShaderKind,
    payload_bytes: u32,
    attribute_bytes: u32,
    features: Features,
}

impl RuntimeData {
    pub fn parse(part: &Part) -> Result<Self, ReadError> {
        let sections = Sections::parse(part)?;
        let strings = sections.get(Sections::STRINGS);
        Ok(RuntimeData {
            resources: sections.table(Sections::RESOURCES, |it| Resource::parse(it, &strings))?,
            functions: sections.table(Sections::FUNCTIONS, |it| Function::parse(it, &strings))?,
        })
    }

    pub fn rows(&self) -> Vec<Row> {
        let resources = self.resources.iter().map(|Resource { name, kind, registers }| {
            row(name, format!("{}, {registers}", name_of(*kind, RESOURCE_KINDS)))
        });
        self.functions.iter().map(Function::row).chain(resources).collect()
    }
}

impl Resource {
    fn parse(record: &mut Reader, strings: &Reader) -> Result<Self, ReadError> {
        let (letter, kind, _id) = (class_letter(record.u32()?), record.u32()?, record.u32()?);
        let registers =
            Registers { letter, space: record.u32()?, first: record.u32()?, last: record.u32()? };
        Ok(Resource { name: strings.string_at(record.u32()?)?, kind, registers })
    }
}

impl Function {
    fn parse(record: &mut Reader, strings: &Reader) -> Result<Self, ReadError> {
        let (_mangled_name, name) = (record.u32()?, strings.string_at(record.u32()?)?);
        let (_resources, _dependencies) = (record.u32()?, record.u32()?);
        Ok(Function {
            name,
            kind: ShaderKind::from_code(record.u32()?),
            payload_bytes: record.u32()?,
            attribute_bytes: record.u32()?,
            features: Features::of_function(record.u64()?),
        })
    }

    fn row(&self) -> Row {
        let role = if self.kind == ShaderKind::Library { "function" } else { "shader" };
        let notes = [
            Some(format!("{} {role}", self.kind.name())),
            (self.payload_bytes != 0).then(|| format!("payload of {} bytes", self.payload_bytes)),
            (self.attribute_bytes != 0)
                .then(|| format!("attributes of {} bytes", self.attribute_bytes)),
            (self.features.0 != 0).then(|| format!("needs {}", self.features)),
        ];
        row(&self.name, notes.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
