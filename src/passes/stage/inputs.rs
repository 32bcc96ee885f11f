//! The entry point's parameters that have a location.

use std::collections::BTreeMap;

use super::built_ins::add_parameter;
use super::varyings::{Component, Varyings, row_type};
use crate::dxil::SignatureElement;
use crate::interface::{Interpolation, Varying};
use crate::ir::{BlockId, Builder, Function, Module, Names, TypeDecl, Value};

pub struct Inputs {
    varyings: Varyings,
    is_interpolated: bool,
    /// By element and row.
    declared: BTreeMap<(u32, u32), Value>,
    names: Names,
}

impl Inputs {
    pub fn new(module: &Module, varyings: Varyings, is_interpolated: bool) -> Self {
        let names = module.names.for_function();
        Self { varyings, is_interpolated, declared: BTreeMap::new(), names }
    }

    pub fn has(&self, element: &SignatureElement) -> bool {
        !self.varyings[element.id as usize].is_empty()
    }

    pub fn is_per_vertex(&self, element: &SignatureElement) -> bool {
        let first = self.varyings[element.id as usize].first();
        first.is_some_and(|row| row.interpolation == Interpolation::PerVertex)
    }

    /// Makes each row of an element an array with the values at the triangle's three vertices.
    pub fn make_per_vertex(&mut self, id: u64) {
        for row in self.varyings.get_mut(id as usize).into_iter().flatten() {
            (row.interpolation, row.sampling) = (Interpolation::PerVertex, Default::default());
        }
    }

    /// The parameter, which is added on first use, for a row of an element that it has.
    pub fn row(&mut self, b: &mut Builder<'_>, element: &SignatureElement, row: u32) -> Value {
        *self.declared.entry((element.id, row)).or_insert_with(|| {
            let varying = &mut self.varyings[element.id as usize][row as usize];
            varying.name = self.names.claim(&varying.name);
            let mut ty = row_type(element);
            if varying.interpolation == Interpolation::PerVertex {
                ty = b.module.declare(TypeDecl::Array { element: ty, count: Some(3) });
            }
            add_parameter(
                b,
                varying.wgsl_attributes(self.is_interpolated),
                varying.name.clone(),
                ty,
            )
        })
    }

    /// The whole row that holds `component`.
    pub fn row_of(&mut self, b: &mut Builder<'_>, component: Component<'_>) -> Value {
        component.pick_row(b, |b, row| self.row(b, component.element, row))
    }

    /// Puts the parameters in the signature's order, after the built-ins, and lists them.
    pub fn finish(self, function: &mut Function) -> Vec<Varying> {
        let declared: Vec<_> = self.declared.values().copied().collect();
        let params = &mut function[BlockId::ENTRY].params;
        params.retain(|param| !declared.contains(param));
        params.extend(declared);
        let varying = |&(id, row): &(u32, u32)| self.varyings[id as usize][row as usize].clone();
        self.declared.keys().map(varying).collect()
    }
}
