//! The entry point's parameters that have a location.

use std::collections::BTreeMap;

use super::built_ins::add_parameter;
use super::varyings::{Varyings, variable_type};
use crate::dxil::SignatureElement;
use crate::interface::{Interpolation, Varying};
use crate::ir::*;

pub struct Inputs {
    varyings: Varyings,
    is_interpolated: bool,
    /// Indexed by variable.
    declared: BTreeMap<usize, Value>,
    names: Names,
}

impl Inputs {
    pub fn new(module: &Module, varyings: Varyings, is_interpolated: bool) -> Self {
        let names = module.names.for_function();
        let varyings = varyings.named(&module.element_names.input);
        Self { varyings, is_interpolated, declared: BTreeMap::new(), names }
    }

    pub fn has(&self, element: &SignatureElement) -> bool {
        !self.varyings.rows_of(element).is_empty()
    }

    /// Makes each variable that holds the element an array of its values at the three vertices.
    pub fn make_per_vertex(&mut self, element: &SignatureElement) {
        for row in self.varyings.rows_of(element).to_vec() {
            let variable = &mut self.varyings.variables[row.variable];
            (variable.interpolation, variable.sampling) =
                (Interpolation::PerVertex, Default::default());
        }
    }

    /// A row of an element that it has. `vertex` picks from a variable that is an array; where it is
    /// absent, that is read as a flat one.
    pub fn row(
        &mut self,
        b: &mut Builder<'_>,
        element: &SignatureElement,
        row: u32,
        vertex: Value,
    ) -> Value {
        let row = self.varyings.rows_of(element)[row as usize];
        let variable = &mut self.varyings.variables[row.variable];
        let is_per_vertex = variable.interpolation == Interpolation::PerVertex;
        let mut value = *self.declared.entry(row.variable).or_insert_with(|| {
            variable.name = self.names.claim(&variable.name);
            let mut ty = variable_type(variable);
            if is_per_vertex {
                ty = b.module.declare(TypeDecl::Array { element: ty, count: Some(3) });
            }
            let port = Port::of_varying(variable, self.is_interpolated, false);
            add_parameter(b, port, variable.name.clone(), ty)
        });
        if is_per_vertex {
            let vertex = b.or_zero(vertex, Type::U32);
            value = b.index(value, vertex);
        }
        b.swizzle(value, &[0, 1, 2, 3][row.column..][..element.columns as usize])
    }

    /// Puts the parameters in the signature's order, after the built-ins, and lists them.
    pub fn finish(self, function: &mut Function) -> Vec<Varying> {
        let declared: Vec<_> = self.declared.values().copied().collect();
        let params = &mut function[BlockId::ENTRY].params;
        params.retain(|param| !declared.contains(param));
        params.extend(declared);
        self.declared.keys().map(|&at| self.varyings.variables[at].clone()).collect()
    }
}
