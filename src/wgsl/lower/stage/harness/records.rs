//! A harness's storage buffers. Vectors would bring padding, so an element is an array of scalars.

use crate::dxil::SignatureElement;
use crate::interface::{
    BindingKind, Contents, Field, NumberKind, RecordBuffer, Records, Slot, Unit,
};
use crate::ir::*;
use crate::wgsl::Context;
use crate::wgsl::lower::stage::varyings::{Component, fit, kind_of};

/// Constant buffers have this group to themselves, and so no binding array is in it.
const GROUP: u32 = 0;
const FIRST_BINDING: u32 = 900;

/// Declares buffers, and lists them for the interface.
pub struct Buffers<'b, 'c, 'e> {
    pub b: Builder<'b>,
    pub cx: &'c mut Context<'e>,
    pub listed: Vec<RecordBuffer>,
}

pub struct RecordArray {
    pub global: GlobalId,
    pub record: Type,
    /// Records for each unit of work.
    count: u32,
    /// The signature element in each member.
    pub elements: Vec<u32>,
}

pub fn field(semantic: &str, kind: NumberKind, columns: u32) -> Field {
    Field { semantic: semantic.to_owned(), semantic_index: 0, kind, rows: 1, columns }
}

impl Buffers<'_, '_, '_> {
    /// `None` for a buffer that would hold nothing.
    pub fn signature<'s>(
        &mut self,
        records: Records,
        is_output: bool,
        amount: (u32, Unit),
        elements: impl IntoIterator<Item = &'s SignatureElement>,
    ) -> Option<RecordArray> {
        let described = |element: &SignatureElement| {
            let SignatureElement { id, rows, columns, .. } = *element;
            let (semantic_index, kind) = (element.semantic_index(), kind_of(element));
            (id, Field { semantic_index, rows, ..field(&element.semantic, kind, columns) })
        };
        let (elements, fields): (Vec<_>, Vec<_>) = elements.into_iter().map(described).unzip();
        (amount.0 > 0 && !fields.is_empty())
            .then(|| RecordArray { elements, ..self.bind(records, is_output, amount, fields) })
    }

    pub fn bind(
        &mut self,
        records: Records,
        is_output: bool,
        (count, unit): (u32, Unit),
        fields: Vec<Field>,
    ) -> RecordArray {
        let (module, mut names) = (&mut *self.b.module, crate::wgsl::names::of_struct());
        let members = fields.iter().map(|field| member(module, &mut names, field)).collect();
        let (type_name, position) = match records {
            Records::Primitives => ("Primitive".to_owned(), 0),
            Records::InputVertices => ("InputVertex".to_owned(), 1),
            Records::OutputVertices => ("OutputVertex".to_owned(), 2),
            Records::PatchData => ("PatchData".to_owned(), 3),
            Records::DomainLocations => ("DomainLocation".to_owned(), 4),
            Records::DomainPatches => ("DomainPatch".to_owned(), 5),
            Records::Emitted => ("Emitted".to_owned(), 6),
            Records::Stream(index) => (format!("Stream{index}Vertex"), 7 + index),
            Records::RayInputs => ("RayInput".to_owned(), 11),
            Records::RayOutputs => ("RayOutput".to_owned(), 12),
            Records::RayCalls => ("RayCall".to_owned(), 13),
            Records::RayAnswers => ("RayAnswer".to_owned(), 14),
        };
        let record = module.declare_struct(&type_name, members);
        let ty = module.declare(TypeDecl::Array { element: record, count: None });
        let buffer = RecordBuffer { records, is_output, count, unit, fields };
        let kind = BindingKind::Storage {
            is_writable: is_output,
            min_size: buffer.stride(),
            contents: Contents::Records(records),
        };
        let slot = Slot { group: GROUP, binding: FIRST_BINDING + position };
        let global =
            self.cx.bind_host(&mut self.b, &records.name(), slot, (kind, Default::default()), ty);
        self.listed.push(buffer);
        RecordArray { global, record, count, elements: Vec::new() }
    }
}

fn member(module: &mut Module, names: &mut Names, field: &Field) -> Member {
    let scalar = match field.kind {
        NumberKind::Float => Type::F32,
        NumberKind::Sint => Type::I32,
        NumberKind::Uint => Type::U32,
    };
    let ty = match field.words() {
        1 => scalar,
        words => module.declare(TypeDecl::Array { element: scalar, count: Some(words) }),
    };
    let stem = field.semantic.to_lowercase();
    let stem = match stem.trim_start_matches("sv_") {
        "primitiveid" => "primitive_id",
        "viewid" => "view_id",
        "domainlocation" => "location",
        "tessfactor" => "tess_factor",
        "insidetessfactor" => "inside_tess_factor",
        other => other,
    };
    let name = match field.semantic_index {
        0 => names.claim(stem),
        index => names.claim(&format!("{stem}{index}")),
    };
    Member::new(name, ty)
}

impl RecordArray {
    pub fn length(&self, b: &mut Builder<'_>) -> Value {
        let array = b.global(self.global);
        let pointer = b.address_of(array);
        b.built_in(BuiltIn::ArrayLength, Type::U32, &[pointer])
    }

    /// The place of a member of the record at `index`.
    pub fn field(&self, b: &mut Builder<'_>, index: Value, member: u32) -> Value {
        let array = b.global(self.global);
        let record = b.index(array, index);
        b.member(record, member)
    }

    /// The place of a component in one of a unit's records; an absent `record` is the first.
    pub fn component(
        &self,
        b: &mut Builder<'_>,
        unit: Value,
        record: Value,
        component: Component<'_>,
    ) -> Option<Value> {
        let member = self.elements.binary_search(&component.element.id).ok()?;
        let mut index = unit;
        if self.count > 1 {
            let first = b.math_with(Math::IMul, unit, self.count.into());
            let record = fit(b, record, Scalar::U32);
            index = b.math(Math::IAdd, &[first, record]);
        }
        let place = self.field(b, index, member as u32);
        if b.ty(place).scalar().is_some() {
            return Some(place);
        }
        let cell = component.cell(b);
        Some(b.index(place, cell))
    }
}
