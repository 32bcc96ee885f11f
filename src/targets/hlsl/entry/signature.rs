//! The original's inputs or outputs as an HLSL struct, which DXC packs into the same registers.

use std::fmt::Write;

use naga::{Binding, BuiltIn};

use crate::dxil::{ComponentType, Interpolation, SignatureElement, SystemValue};
use crate::interface::Varying;

/// Longer semantics come only from a damaged file.
const LONGEST_NAME: usize = 200;

pub struct Signature<'a> {
    /// What the entry point calls a value of this struct, such as `input` or `vertices[i]`.
    variable: &'static str,
    elements: Vec<SignatureElement>,
    varyings: &'a [Varying],
    packs_registers: bool,
}

/// One of the rows in a varying that holds a whole register.
pub struct Packed {
    pub place: Place,
    /// The varying's component that holds its first.
    pub first: u32,
    pub component: ComponentType,
}

/// One row of an element, or one of its components, as an expression.
pub struct Place {
    pub text: String,
    pub columns: u32,
    pub element: u32,
}

impl<'a> Signature<'a> {
    pub fn new(
        variable: &'static str,
        elements: &[SignatureElement],
        varyings: &'a [Varying],
    ) -> Self {
        Self { variable, elements: elements.to_vec(), varyings, packs_registers: false }
    }

    /// For the values that pass between stages; see `Interface::packs_registers`.
    pub fn packed(self, packs_registers: bool) -> Self {
        Self { packs_registers, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    pub fn retain(&mut self, ids: &[u32]) {
        self.elements.retain(|element| ids.contains(&element.id));
    }

    pub fn varying(&self, location: u32) -> Option<Place> {
        self.first_row(location).map(|(element, row)| self.row(element, row))
    }

    /// The rows of a varying that holds a whole register, from its first component on.
    pub fn register(&self, binding: &Binding) -> Option<Vec<Packed>> {
        use SystemValue::{ClipDistance, CullDistance};
        let (&Binding::Location { location, .. }, true) = (binding, self.packs_registers) else {
            return None;
        };
        let (element, row) = self.first_row(location)?;
        let register = element.start_row? + row;
        let pack = |element: &SignatureElement| {
            matches!(element.system_value, None | Some(ClipDistance | CullDistance))
                .then_some(())?;
            let row = register.checked_sub(element.start_row?).filter(|&row| row < element.rows)?;
            let (place, first) = (self.row(element, row), element.start_column?);
            Some(Packed { place, first, component: element.component })
        };
        let mut rows: Vec<_> = self.elements.iter().filter_map(pack).collect();
        rows.sort_by_key(|row| row.first);
        Some(rows)
    }

    fn first_row(&self, location: u32) -> Option<(&SignatureElement, u32)> {
        let varying = self.varyings.iter().find(|it| it.location == location)?;
        let alike =
            self.elements.iter().filter(|it| it.semantic.eq_ignore_ascii_case(&varying.semantic));
        let mut rows = alike.flat_map(|element| (0..element.rows).map(move |row| (element, row)));
        rows.find(|&(element, row)| semantic_index(element, row) == varying.semantic_index)
    }

    pub fn built_in(&self, built_in: BuiltIn) -> Option<Place> {
        let (wanted, ..) = describe(built_in)?;
        let fits = |element: &&SignatureElement| match (element.system_value, built_in) {
            (
                Some(SystemValue::DepthLessEqual | SystemValue::DepthGreaterEqual),
                BuiltIn::FragDepth,
            ) => true,
            (Some(SystemValue::Barycentrics), BuiltIn::Barycentric { perspective }) => {
                perspective != element.interpolation.name().contains("noperspective")
            }
            (system_value, _) => system_value == Some(wanted),
        };
        self.elements.iter().find(fits).map(|element| self.row(element, 0))
    }

    /// The place of an input. A built-in that the original takes without a register, or that the
    /// translation added, goes after the rest, where it moves none of them.
    pub fn input(&mut self, binding: &Binding) -> Option<Place> {
        let built_in = match *binding {
            Binding::Location { location, .. } => return self.varying(location),
            Binding::BuiltIn(built_in) => built_in,
        };
        if self.built_in(built_in).is_none() {
            let (system_value, component, columns) = describe(built_in)?;
            let interpolation = match built_in {
                BuiltIn::Barycentric { perspective: false } => Interpolation::NoPerspective,
                _ => Interpolation::Undefined,
            };
            self.elements.push(SignatureElement {
                id: self.elements.len() as u32,
                semantic: system_value.name().to_owned(),
                semantic_indices: vec![0],
                system_value: Some(system_value),
                component,
                interpolation,
                rows: 1,
                columns,
                start_row: None,
                start_column: None,
                stream: 0,
            });
        }
        self.built_in(built_in)
    }

    /// Each component of the clip distances, in the order of WGSL's array.
    pub fn clip_distances(&self) -> Vec<Place> {
        let clipping =
            self.elements.iter().filter(|it| it.system_value == Some(SystemValue::ClipDistance));
        let rows = clipping.flat_map(|element| (0..element.rows).map(|row| self.row(element, row)));
        let components = |row: Place| {
            let letters = "xyzw".chars().take(row.columns as usize);
            letters.map(move |it| Place { text: format!("{}.{it}", row.text), columns: 1, ..row })
        };
        rows.flat_map(components).collect()
    }

    pub fn declare(&self, name: &str, has_16_bit_types: bool, precise: Option<u32>) -> String {
        let mut text = format!("struct {name} {{\n");
        for element in &self.elements {
            let is_implied =
                matches!(element.interpolation, Interpolation::Undefined | Interpolation::Linear)
                    || !element.component.is_float();
            let mut prefix = if precise == Some(element.id) { "precise " } else { "" }.to_owned();
            if !is_implied {
                prefix.extend([element.interpolation.name(), " "]);
            }
            let ty = vector_name(scalar_name(element.component, has_16_bit_types), element.columns);
            let (rows, length) = match is_array(element) {
                true => (1, format!("[{}]", element.rows)),
                false => (element.rows, String::new()),
            };
            for row in 0..rows {
                let (member, semantic) = (member_name(element, row), identifier(&element.semantic));
                let index = Some(semantic_index(element, row)).filter(|&index| index > 0);
                let index = index.map(|index| index.to_string()).unwrap_or_default();
                let _ = writeln!(text, "    {prefix}{ty} {member}{length} : {semantic}{index};");
            }
        }
        text + "};\n\n"
    }

    fn row(&self, element: &SignatureElement, row: u32) -> Place {
        let text = match is_array(element) {
            true => format!("{}.{}[{row}]", self.variable, member_name(element, 0)),
            false => format!("{}.{}", self.variable, member_name(element, row)),
        };
        Place { text, columns: element.columns, element: element.id }
    }
}

pub fn vector_name(scalar: &str, lanes: u32) -> String {
    if lanes == 1 { scalar.to_owned() } else { format!("{scalar}{lanes}") }
}

/// The system value of a built-in, and its usual type.
fn describe(built_in: BuiltIn) -> Option<(SystemValue, ComponentType, u32)> {
    use ComponentType::{Bool, F32, U32};
    Some(match built_in {
        BuiltIn::Position { .. } => (SystemValue::Position, F32, 4),
        BuiltIn::VertexIndex => (SystemValue::VertexId, U32, 1),
        BuiltIn::InstanceIndex => (SystemValue::InstanceId, U32, 1),
        BuiltIn::ViewIndex => (SystemValue::ViewId, U32, 1),
        BuiltIn::FrontFacing => (SystemValue::IsFrontFace, Bool, 1),
        BuiltIn::PrimitiveIndex => (SystemValue::PrimitiveId, U32, 1),
        BuiltIn::SampleIndex => (SystemValue::SampleIndex, U32, 1),
        BuiltIn::SampleMask => (SystemValue::Coverage, U32, 1),
        BuiltIn::FragDepth => (SystemValue::Depth, F32, 1),
        BuiltIn::Barycentric { .. } => (SystemValue::Barycentrics, F32, 3),
        BuiltIn::CullPrimitive => (SystemValue::CullPrimitive, Bool, 1),
        BuiltIn::GlobalInvocationId => (SystemValue::DispatchThreadId, U32, 3),
        BuiltIn::LocalInvocationId => (SystemValue::GroupThreadId, U32, 3),
        BuiltIn::LocalInvocationIndex => (SystemValue::GroupIndex, U32, 1),
        BuiltIn::WorkGroupId => (SystemValue::GroupId, U32, 3),
        _ => return None,
    })
}

fn scalar_name(component: ComponentType, has_16_bit_types: bool) -> &'static str {
    let is_narrow = component.bits() == 16;
    let [wide, narrow, minimum] = match component {
        ComponentType::Bool => return "bool",
        _ if component.is_float() => ["float", "half", "min16float"],
        _ if component.is_signed_integer() => ["int", "int16_t", "min16int"],
        _ => ["uint", "uint16_t", "min16uint"],
    };
    match (is_narrow, has_16_bit_types) {
        (false, _) => wide,
        (true, true) => narrow,
        (true, false) => minimum,
    }
}

/// The members of an array of structs have rows whose indices are apart, and no array spells that.
fn is_array(element: &SignatureElement) -> bool {
    let follows =
        |row| semantic_index(element, 0).checked_add(row) == Some(semantic_index(element, row));
    element.rows > 1 && (0..element.rows).all(follows)
}

fn semantic_index(element: &SignatureElement, row: u32) -> u32 {
    element.semantic_indices.get(row as usize).copied().unwrap_or(row)
}

/// The index keeps it from being a keyword.
fn member_name(element: &SignatureElement, row: u32) -> String {
    format!("{}_{}", identifier(&element.semantic).to_lowercase(), semantic_index(element, row))
}

fn identifier(semantic: &str) -> String {
    let letters = semantic.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let name: String = letters.take(LONGEST_NAME).collect();
    if name.starts_with(|c: char| !c.is_ascii_digit()) { name } else { format!("_{name}") }
}
