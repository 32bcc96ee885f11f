//! The parts of a ray-tracing state object that a library declares, as its RDAT part lists them.

use super::root_signature::RootSignature;
use super::runtime_data::Sections;
use super::{Part, ReadError};
use crate::container::FourCc;
use crate::container::reader::Reader;

#[derive(Clone, Debug)]
pub struct Subobject {
    pub name: String,
    /// Its type in HLSL, such as `TriangleHitGroup`.
    pub kind: &'static str,
    /// The members of its initialiser, in HLSL.
    pub members: Vec<String>,
}

impl Subobject {
    pub fn all(runtime_data: &Part) -> Result<Vec<Self>, ReadError> {
        let sections = Sections::parse(runtime_data)?;
        sections.table(Sections::SUBOBJECTS, |record| Self::parse(record, &sections))
    }

    /// The declaration.
    pub fn to_hlsl(&self) -> String {
        format!("{} {} = {{ {} }};", self.kind, self.name, self.members.join(", "))
    }

    fn parse(record: &mut Reader, sections: &Sections) -> Result<Self, ReadError> {
        let string = |at| sections.get(Sections::STRINGS).string_at(at);
        let quoted = |text: String| format!("\"{}\"", text.escape_default());
        let (code, name, first) = (record.u32()?, string(record.u32()?)?, record.u32()?);
        let (kind, members) = match code {
            0 => ("StateObjectConfig", vec![first.to_string()]),
            1 | 2 => {
                let mut data = sections.get(Sections::BYTES).at(first)?;
                let (offset, bytes) = (data.offset(), data.bytes(record.u32()? as usize)?);
                let signature =
                    RootSignature::parse(&Part { fourcc: FourCc::RTS0, offset, bytes })?;
                let text = quoted(signature.to_hlsl().join(", "));
                (if code == 1 { "GlobalRootSignature" } else { "LocalRootSignature" }, vec![text])
            }
            8 => {
                let exports = match record.u32()? {
                    u32::MAX => Vec::new(),
                    row => {
                        let mut list = sections.get(Sections::INDICES).at(row.saturating_mul(4))?;
                        let count = list.u32()?;
                        list.records(count, 4, |it| string(it.u32()?))?
                    }
                };
                let members = vec![quoted(string(first)?), quoted(exports.join(";"))];
                ("SubobjectToExportsAssociation", members)
            }
            9 => ("RaytracingShaderConfig", vec![first.to_string(), record.u32()?.to_string()]),
            10 => ("RaytracingPipelineConfig", vec![first.to_string()]),
            11 => {
                let (kind, count) = match first {
                    0 => ("TriangleHitGroup", 2),
                    _ => ("ProceduralPrimitiveHitGroup", 3),
                };
                (kind, record.records(count, 4, |it| string(it.u32()?).map(quoted))?)
            }
            12 => ("RaytracingPipelineConfig1", vec![first.to_string(), record.u32()?.to_string()]),
            _ => return Err(record.error(format!("subobject type {code} is unknown"))),
        };
        Ok(Self { name, kind, members })
    }
}
