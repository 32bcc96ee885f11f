//! ISG1, OSG1 and PSG1: signatures, one element for each register row.

use super::{Part, ReadError, Row, name_of, row};

const ELEMENT_SIZE: u32 = 32;

const COMPONENT_TYPES: &[&str] = &[
    "",
    "uint",
    "int",
    "float",
    "uint16_t",
    "int16_t",
    "float16_t",
    "uint64_t",
    "int64_t",
    "double",
];

#[derive(Clone, Debug)]
pub struct Element {
    stream: u32,
    semantic: String,
    semantic_index: u32,
    is_system_value: bool,
    component_type: u32,
    /// `None` for a value that has no register, such as `SV_Depth`.
    register: Option<u32>,
    mask: u8,
    minimum_precision: bool,
}

pub fn parse(part: &Part) -> Result<Vec<Element>, ReadError> {
    let mut whole = part.reader("the signature");
    let (count, start) = (whole.u32()?, whole.u32()?);
    whole.at(start)?.records(count, ELEMENT_SIZE, |record| {
        Ok(Element {
            stream: record.u32()?,
            semantic: whole.string_at(record.u32()?)?,
            semantic_index: record.u32()?,
            is_system_value: record.u32()? != 0,
            component_type: record.u32()?,
            register: Some(record.u32()?).filter(|&register| register != u32::MAX),
            // The mask of used components and two bytes of padding follow the mask.
            mask: record.array::<4>()?[0],
            minimum_precision: record.u32()? != 0,
        })
    })
}

impl Element {
    pub fn row(&self) -> Row {
        let components: String = "xyzw"
            .chars()
            .enumerate()
            .filter(|(bit, _)| self.mask >> bit & 1 != 0)
            .map(|(_, c)| c)
            .collect();
        let notes = [
            Some(name_of(self.component_type, COMPONENT_TYPES)),
            self.register.map(|register| format!("register {register}.{components}")),
            (self.stream != 0).then(|| format!("stream {}", self.stream)),
            self.is_system_value.then(|| "system value".to_owned()),
            self.minimum_precision.then(|| "minimum precision".to_owned()),
        ];
        let notes: Vec<_> = notes.into_iter().flatten().collect();
        row(format!("{}{}", self.semantic, self.semantic_index), notes.join(", "))
    }
}
