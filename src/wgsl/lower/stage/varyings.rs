//! Signature elements as WGSL's variables with a location, whose components are always 32 bits wide.

use rustc_hash::FxHashSet;

use crate::dxil::{self, SignatureElement, SystemValue};
use crate::finding::Code;
use crate::interface::{Interpolation, NumberKind, Sampling, Varying};
use crate::ir::*;
use crate::wgsl::Context;

/// WebGPU's default `maxInterStageShaderVariables`.
const LOCATIONS: u32 = 16;
/// Clip distances can use up the two locations above it.
const LAST_SAFE_LOCATION: u32 = 13;

/// Where one row of an element lies.
#[derive(Clone, Copy)]
pub struct Row {
    /// Among [`Varyings::variables`].
    pub variable: usize,
    /// The variable's component that holds the row's first.
    pub column: usize,
}

/// The variables of one signature.
#[derive(Default)]
pub struct Varyings {
    pub variables: Vec<Varying>,
    /// Indexed by element; none for one that has no location.
    rows: Vec<Vec<Row>>,
}

impl Varyings {
    /// Vertex attributes are numbered in order.
    pub fn vertex_attributes(elements: &[SignatureElement]) -> Self {
        let mut locations = 0..;
        Self::by_row(elements, |element, _| {
            element.system_value.is_none().then(|| locations.next())?
        })
    }

    pub fn targets(elements: &[SignatureElement]) -> Self {
        Self::by_row(elements, |element, row| {
            let index = element.semantic_indices.get(row as usize).copied();
            index.filter(|_| element.system_value == Some(SystemValue::Target))
        })
    }

    /// What passes from the last geometry stage to the pixel stage.
    pub fn between_stages(elements: &[SignatureElement], cx: &mut Context<'_>) -> Self {
        cx.interface.packs_registers = !cx.options.is_linked;
        if cx.options.is_linked { Self::for_linking(elements) } else { Self::by_register(elements) }
    }

    /// A mesh shader's per-primitive outputs take the lowest locations that its vertices leave.
    pub fn per_primitive(elements: &[SignatureElement], per_vertex: &[Varying]) -> Self {
        let taken: FxHashSet<_> = per_vertex.iter().map(|it| it.location).collect();
        let mut free = (0..).filter(|location| !taken.contains(location));
        Self::by_row(elements, |element, _| element.system_value.is_none().then(|| free.next())?)
    }

    /// Direct3D links stages by register and component, and a pixel shader may declare less of a
    /// register than is written. So each register is one variable, whose location and type do not
    /// depend on what is packed into it: `vec4u` if it is flat, and `vec4f` otherwise.
    fn by_register(elements: &[SignatureElement]) -> Self {
        // The position needs no location, which leaves one for a seventeenth register.
        let position = elements.iter().find(|it| it.system_value == Some(SystemValue::Position));
        let spare = position.and_then(|it| it.start_row).filter(|&it| it < LOCATIONS);
        let mut all = Self::default();
        for element in elements {
            let rows = (0..element.rows).filter(|_| is_interpolated(element)).map(|row| {
                let register = element.start_row.unwrap_or(0) + row;
                let location = spare.filter(|_| register == LOCATIONS).unwrap_or(register);
                let variable = all.add_to_register(varying(element, row, location));
                Row { variable, column: element.start_column.unwrap_or(0) as usize }
            });
            let rows = rows.collect();
            all.rows.push(rows);
        }
        all
    }

    /// The register's variable has the semantic of its first row, and the names of all.
    fn add_to_register(&mut self, row: Varying) -> usize {
        if let Some(at) = self.variables.iter().position(|it| it.location == row.location) {
            self.variables[at].name += &format!("_{}", row.name);
            return at;
        }
        let is_flat = row.interpolation == Interpolation::Flat;
        let kind = if is_flat { NumberKind::Uint } else { NumberKind::Float };
        self.variables.push(Varying { kind, components: 4, ..row });
        self.variables.len() - 1
    }

    /// Stages that are translated together are matched by semantic, so each row can keep its own
    /// type. It has its register's location if it starts the register and that is free.
    fn for_linking(elements: &[SignatureElement]) -> Self {
        let mut taken = FxHashSet::default();
        Self::by_row(elements, |element, row| {
            is_interpolated(element).then_some(())?;
            let register = element.start_row.unwrap_or(0) + row;
            let preferred = match element.start_column {
                Some(1..) => LAST_SAFE_LOCATION.checked_sub(register),
                _ => Some(register).filter(|&register| register <= LAST_SAFE_LOCATION),
            };
            let others = (0..=LAST_SAFE_LOCATION).rev().chain(0..);
            preferred.into_iter().chain(others).find(|&location| taken.insert(location))
        })
    }

    /// One variable for each row that has a location.
    fn by_row(
        elements: &[SignatureElement],
        mut locate: impl FnMut(&SignatureElement, u32) -> Option<u32>,
    ) -> Self {
        let mut variables = Vec::new();
        let rows = elements.iter().map(|element| {
            let place = |row| {
                variables.push(varying(element, row, locate(element, row)?));
                Some(Row { variable: variables.len() - 1, column: 0 })
            };
            (0..element.rows).filter_map(place).collect()
        });
        let rows = rows.collect();
        Self { variables, rows }
    }

    /// Names each variable after the members that it holds, where the source has named them all.
    pub fn named(mut self, names: &[Option<String>]) -> Self {
        for (at, variable) in self.variables.iter_mut().enumerate() {
            let held = self.rows.iter().zip(names).flat_map(|(rows, name)| {
                let own = rows.iter().enumerate().filter(|(_, row)| row.variable == at);
                own.map(move |(row, _)| match name.as_ref()? {
                    name if rows.len() > 1 => Some(format!("{name}{row}")),
                    name => Some(name.clone()),
                })
            });
            if let Some(names @ [_, ..]) = held.collect::<Option<Vec<_>>>().as_deref() {
                variable.name = names.join("_");
            }
        }
        self
    }

    pub fn rows_of(&self, element: &SignatureElement) -> &[Row] {
        &self.rows[element.id as usize]
    }
}

fn is_interpolated(element: &SignatureElement) -> bool {
    use SystemValue::{ClipDistance, CullDistance};
    matches!(element.system_value, None | Some(ClipDistance | CullDistance))
}

fn varying(element: &SignatureElement, row: u32, location: u32) -> Varying {
    let semantic_index = element.semantic_indices.get(row as usize).copied().unwrap_or(row);
    let stem = match element.system_value {
        Some(SystemValue::Target) => "color".to_owned(),
        Some(SystemValue::ClipDistance) => "clip_distance".to_owned(),
        Some(SystemValue::CullDistance) => "cull_distance".to_owned(),
        _ => element.semantic.to_lowercase(),
    };
    let is_numbered = semantic_index != 0 || element.rows > 1;
    let (interpolation, sampling) = interpolation(element);
    Varying {
        name: if is_numbered { format!("{stem}{semantic_index}") } else { stem },
        semantic: element.semantic.clone(),
        semantic_index,
        location,
        kind: kind_of(element),
        components: element.columns as u8,
        interpolation,
        sampling,
    }
}

pub fn interpolation(element: &SignatureElement) -> (Interpolation, Sampling) {
    use dxil::Interpolation::*;
    match element.interpolation {
        _ if !element.component.is_float() => (Interpolation::Flat, Sampling::Center),
        Constant => (Interpolation::Flat, Sampling::Center),
        Undefined | Linear => (Interpolation::Perspective, Sampling::Center),
        LinearCentroid => (Interpolation::Perspective, Sampling::Centroid),
        LinearSample => (Interpolation::Perspective, Sampling::Sample),
        NoPerspective => (Interpolation::Linear, Sampling::Center),
        NoPerspectiveCentroid => (Interpolation::Linear, Sampling::Centroid),
        NoPerspectiveSample => (Interpolation::Linear, Sampling::Sample),
    }
}

/// The 32-bit type that carries the element's components.
pub fn scalar_of(element: &SignatureElement) -> Scalar {
    match element.component {
        component if component.is_float() => Scalar::F32,
        component => Scalar::U32.with_sign(component.is_signed_integer()),
    }
}

pub fn kind_of(element: &SignatureElement) -> NumberKind {
    match scalar_of(element) {
        Scalar::F32 => NumberKind::Float,
        Scalar::I32 => NumberKind::Sint,
        _ => NumberKind::Uint,
    }
}

pub fn variable_type(variable: &Varying) -> Type {
    let scalar = match variable.kind {
        NumberKind::Float => Scalar::F32,
        NumberKind::Sint => Scalar::I32,
        NumberKind::Uint => Scalar::U32,
    };
    Type::of(scalar, variable.components.into())
}

/// Widens or narrows one component. A float and an integer exchange their bits.
pub fn fit(b: &mut Builder<'_>, value: Value, to: Scalar) -> Value {
    let value = b.or_zero(value, Type::Scalar(to));
    let from = b.ty(value).scalar().unwrap_or(to);
    let resize = |b: &mut Builder<'_>, value, scalar: Scalar| match scalar {
        _ if scalar.is_float() => b.convert(Math::FResize, scalar, value),
        _ if scalar.is_signed() && from.bits() == 16 => b.convert(Math::SResize, scalar, value),
        _ => b.convert(Math::UResize, scalar, value),
    };
    let word = |scalar: Scalar| if scalar.is_float() { Scalar::F32 } else { Scalar::U32 };
    match to {
        _ if from.with_sign(false) == to.with_sign(false) => value,
        Scalar::Bool => {
            let bits = fit(b, value, Scalar::U32);
            b.math_with(Math::INe, bits, 0)
        }
        _ if from.is_float() == to.is_float() => resize(b, value, to),
        _ => {
            let wide = resize(b, value, word(from));
            let bits = b.bitcast(word(to), wide);
            resize(b, bits, to)
        }
    }
}

/// The component that an op names with its first three operands.
#[derive(Clone, Copy)]
pub struct Component<'a> {
    pub element: &'a SignatureElement,
    /// May be dynamic.
    pub row: Value,
    pub column: usize,
}

impl<'a> Component<'a> {
    /// For operands that name none, reports `inst` and gives its stand-in.
    pub fn of(
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        elements: &'a [SignatureElement],
        inst: &Inst,
    ) -> Result<Self, Value> {
        let [row, column] = [1, 2].map(|at| fit(b, inst.arg(at), Scalar::U32));
        let element = b.const_bits(inst.arg(0)).and_then(|id| elements.get(id as usize));
        match (element, b.const_bits(column)) {
            (Some(element), Some(column)) if column < element.columns.into() => {
                Ok(Self { element, row, column: column as usize })
            }
            _ => {
                let message = "the signature has no such element or component";
                Err(cx.refuse(b, inst, Code::MalformedInstruction, message))
            }
        }
    }

    /// Its place among the element's components, row by row.
    pub fn cell(self, b: &mut Builder<'_>) -> Value {
        let first = b.math_with(Math::IMul, self.row, self.element.columns.into());
        b.math_with(Math::IAdd, first, self.column as u64)
    }

    /// Its row, out of those that `row_at` gives. An index past the end picks the last.
    pub fn pick_row(
        self,
        b: &mut Builder<'_>,
        mut row_at: impl FnMut(&mut Builder<'_>, u32) -> Value,
    ) -> Value {
        let last = self.element.rows - 1;
        if let Some(row) = b.const_bits(self.row).or((last == 0).then_some(0)) {
            return row_at(b, row.min(last.into()) as u32);
        }
        let rows: Vec<_> = (0..=last).map(|row| row_at(b, row)).collect();
        let element = b.ty(rows[0]);
        let ty = b.module.declare(TypeDecl::Array { element, count: Some(last + 1) });
        let array = b.emit(Op::Compose, ty, &rows);
        b.index(array, self.row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is (register, first column); the first is the position.
    fn signature(places: &[(u32, u32)]) -> Vec<SignatureElement> {
        let element = |(id, &(row, column)): (u32, &(u32, u32))| SignatureElement {
            id,
            semantic: "A".into(),
            semantic_indices: vec![id],
            system_value: (id == 0).then_some(SystemValue::Position),
            component: dxil::ComponentType::F32,
            interpolation: dxil::Interpolation::Linear,
            rows: 1,
            columns: 1,
            start_row: Some(row),
            start_column: Some(column),
            stream: 0,
        };
        (0..).zip(places).map(element).collect()
    }

    fn locations(varyings: &Varyings) -> Vec<u32> {
        let mut all: Vec<_> = varyings.variables.iter().map(|it| it.location).collect();
        all.sort_unstable();
        all
    }

    #[test]
    fn sixteen_registers_fit_sixteen_locations_wherever_the_position_is() {
        for position in 0..=16 {
            let others = (0..=16).filter(|&row| row != position);
            let places = others.flat_map(|row| (0..4).map(move |column| (row, column)));
            let places: Vec<_> = [(position, 0)].into_iter().chain(places).collect();
            let varyings = Varyings::by_register(&signature(&places));
            assert_eq!(locations(&varyings), Vec::from_iter(0..16));
        }
    }

    #[test]
    fn sixteen_linked_varyings_fit_sixteen_locations_however_they_are_packed() {
        for per_row in 1..=4 {
            let places = (0..16).map(|at| (1 + at / per_row, at % per_row));
            let places: Vec<_> = [(0, 0)].into_iter().chain(places).collect();
            let varyings = Varyings::for_linking(&signature(&places));
            assert_eq!(locations(&varyings), Vec::from_iter(0..16));
        }
    }
}
