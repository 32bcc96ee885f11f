//! Signature elements as WGSL's varyings: one for each row, always 32 bits wide.

use crate::dxil::{self, SignatureElement, SystemValue};
use crate::finding::Code;
use crate::interface::{Interpolation, NumberKind, Sampling, Varying};
use crate::ir::{Builder, Inst, Math, Op, Scalar, Type, TypeDecl, Value};
use crate::passes::Context;

/// Of WebGPU's default 16 locations, clip distances can use up the two above it.
const LAST_SAFE_LOCATION: u32 = 13;

/// For each element, the varying of each row; none for an element that has no location.
pub type Varyings = Vec<Vec<Varying>>;

/// Vertex attributes are numbered in order.
pub fn vertex_attributes(elements: &[SignatureElement]) -> Varyings {
    let mut locations = 0..;
    place(elements, |element, _| element.system_value.is_none().then(|| locations.next())?)
}

pub fn targets(elements: &[SignatureElement]) -> Varyings {
    place(elements, |element, row| {
        let index = element.semantic_indices.get(row as usize).copied();
        index.filter(|_| element.system_value == Some(SystemValue::Target))
    })
}

/// What passes from the last geometry stage to the pixel stage.
///
/// Direct3D links stages by register, so a location follows from the register wherever it can, and
/// otherwise from the elements before it, never from those after it.
pub fn between_stages(elements: &[SignatureElement]) -> Varyings {
    let mut taken = rustc_hash::FxHashSet::default();
    place(elements, |element, row| {
        use SystemValue::{ClipDistance, CullDistance};
        if !matches!(element.system_value, None | Some(ClipDistance | CullDistance)) {
            return None;
        }
        let register = element.start_row.unwrap_or(0) + row;
        let wish = match element.start_column {
            Some(1..) => LAST_SAFE_LOCATION.checked_sub(register),
            _ => Some(register).filter(|&register| register <= LAST_SAFE_LOCATION),
        };
        let mut choices = wish.into_iter().chain((0..=LAST_SAFE_LOCATION).rev()).chain(0..);
        choices.find(|&location| taken.insert(location))
    })
}

/// A mesh shader's per-primitive outputs take the lowest locations that its vertices leave.
pub fn per_primitive(elements: &[SignatureElement], per_vertex: &[Varying]) -> Varyings {
    let taken: rustc_hash::FxHashSet<_> = per_vertex.iter().map(|it| it.location).collect();
    let mut free = (0..).filter(|location| !taken.contains(location));
    place(elements, |element, _| element.system_value.is_none().then(|| free.next())?)
}

fn place(
    elements: &[SignatureElement],
    mut locate: impl FnMut(&SignatureElement, u32) -> Option<u32>,
) -> Varyings {
    let rows = |element: &SignatureElement| {
        let row = |row| Some(varying(element, row, locate(element, row)?));
        (0..element.rows).filter_map(row).collect()
    };
    elements.iter().map(rows).collect()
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

pub fn row_type(element: &SignatureElement) -> Type {
    Type::of(scalar_of(element), element.columns as usize)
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

    /// Each element is (register, first column).
    fn locations(places: &[(u32, u32)]) -> Vec<u32> {
        let element = |&(row, column): &(u32, u32)| SignatureElement {
            id: 0,
            semantic: "A".into(),
            semantic_indices: vec![0],
            system_value: None,
            component: dxil::ComponentType::F32,
            interpolation: dxil::Interpolation::Linear,
            rows: 1,
            columns: 1,
            start_row: Some(row),
            start_column: Some(column),
            stream: 0,
        };
        let elements: Vec<_> = places.iter().map(element).collect();
        between_stages(&elements).iter().flatten().map(|varying| varying.location).collect()
    }

    #[test]
    fn a_stage_that_leaves_elements_out_reaches_the_same_locations() {
        assert_eq!(locations(&[(1, 0), (1, 2), (2, 0), (2, 3), (3, 0)]), [1, 12, 2, 11, 3]);
        assert_eq!(locations(&[(1, 0), (2, 0), (2, 3)]), [1, 2, 11]);
    }

    #[test]
    fn sixteen_varyings_fit_sixteen_locations_however_they_are_packed() {
        for per_row in 1..=4 {
            let places: Vec<_> = (0..16).map(|at| (1 + at / per_row, at % per_row)).collect();
            let mut all = locations(&places);
            assert_eq!(locations(&places[..9]), all[..9]);
            all.sort_unstable();
            assert_eq!(all, (0..16).collect::<Vec<_>>());
        }
    }
}
