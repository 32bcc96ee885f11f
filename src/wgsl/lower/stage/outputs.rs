//! The entry point's result. Outputs may be stored anywhere, so each waits in a local variable.

use super::varyings::{Component, Varyings, fit, scalar_of, variable_type};
use crate::dxil::SignatureElement;
use crate::interface::Varying;
use crate::ir::*;

/// One value of the result.
pub struct Field {
    member: Member,
    /// Its scalars; those that it lacks are zero.
    cells: Vec<Option<(VariableId, u32)>>,
}

pub struct Outputs {
    /// Indexed by element.
    variables: Vec<VariableId>,
    fields: Vec<Field>,
    names: Names,
}

impl Outputs {
    pub fn new(module: &mut Module, elements: &[SignatureElement]) -> Self {
        let variable = |element: &SignatureElement| {
            module.add_variable(Variable {
                name: format!("out_{}", element.semantic.to_lowercase().trim_start_matches("sv_")),
                kind: VariableKind::Local,
                cell: scalar_of(element).with_sign(false),
                cells: element.rows * element.columns,
                initializer: None,
                origin: Origin::NONE,
            })
        };
        let variables = elements.iter().map(variable).collect();
        Self { variables, fields: Vec::new(), names: crate::wgsl::names::of_struct() }
    }

    pub fn store(&self, b: &mut Builder<'_>, component: Component<'_>, value: Value) -> Value {
        let value = fit(b, value, scalar_of(component.element));
        let (variable, cell) = (self.variables[component.element.id as usize], component.cell(b));
        b.emit(Op::VariableStore(variable), Type::Void, &[cell, value])
    }

    /// What an element holds now, as a scalar or an array of type `ty`.
    pub fn read_element(&self, b: &mut Builder<'_>, element: u32, ty: Type) -> Value {
        let variable = self.variables[element as usize];
        let Variable { cell, cells, .. } = b.module[variable];
        let load = |at| {
            let at = b.u32(at);
            b.emit(Op::VariableLoad(variable), Type::Scalar(cell), &[at])
        };
        match (0..cells).map(load).collect::<Vec<_>>()[..] {
            [only] => only,
            ref scalars => b.emit(Op::Compose, ty, scalars),
        }
    }

    /// Adds a built-in that is made of the components of `elements`, in order.
    pub fn add_built_in(
        &mut self,
        name: &str,
        port: Port,
        ty: Type,
        elements: &[&SignatureElement],
    ) {
        let cells = elements.iter().flat_map(|element| {
            let variable = self.variables[element.id as usize];
            (0..element.rows * element.columns).map(move |cell| Some((variable, cell)))
        });
        let member = Member::with_port(self.names.claim(name), ty, port);
        self.fields.push(Field { member, cells: cells.collect() });
    }

    /// Adds each of `varyings` that `declare` keeps, cut or padded with zeros to the components that
    /// it gives. Lists them with their final names.
    pub fn add_varyings(
        &mut self,
        elements: &[SignatureElement],
        varyings: &Varyings,
        is_interpolated: bool,
        mut declare: impl FnMut(&Varying) -> Option<Varying>,
    ) -> Vec<Varying> {
        let mut cells = vec![vec![None; 4]; varyings.variables.len()];
        for (element, &variable) in elements.iter().zip(&self.variables) {
            for (at, row) in (0..).zip(varyings.rows_of(element)) {
                let components = cells[row.variable].iter_mut().skip(row.column);
                for (column, cell) in (0..element.columns).zip(components) {
                    *cell = Some((variable, at * element.columns + column));
                }
            }
        }
        let add = |(varying, cells)| {
            let mut varying = declare(varying)?;
            varying.name = self.names.claim(&varying.name);
            let port = Port::of_varying(&varying, is_interpolated, false);
            let member = Member::with_port(varying.name.clone(), variable_type(&varying), port);
            self.fields.push(Field { member, cells });
            Some(varying)
        };
        varyings.variables.iter().zip(cells).filter_map(add).collect()
    }

    pub fn make_blend_sources(&mut self) {
        for port in self.fields.iter_mut().flat_map(|field| &mut field.member.port) {
            if let Port::Location { index, .. } = *port {
                *port = Port::BlendSource(index);
            }
        }
    }

    /// Gives `function` its result: a lone value as it is, and several as a struct.
    pub fn finish(self, module: &mut Module, function: &mut Function, struct_name: &str) {
        let members: Vec<_> = self.fields.iter().map(|field| field.member.clone()).collect();
        let (ty, port) = match &members[..] {
            [] => return,
            [only] => (only.ty, only.port),
            _ => {
                let name = module.names.claim(struct_name);
                let decl = TypeDecl::Struct { name, members, is_predeclared: false };
                (module.declare(decl), None)
            }
        };
        (function.result, function.result_port) = (Some(ty), port);
        for block in function.block_ids() {
            if matches!(function[block].terminator, Terminator::Return(_)) {
                let mut b = Builder::new(module, function, block);
                b.origin = b.function[block].origin;
                let values: Vec<_> = self.fields.iter().map(|field| field.read(&mut b)).collect();
                let result = match values[..] {
                    [only] => only,
                    _ => b.emit(Op::Compose, ty, &values),
                };
                b.terminate(Terminator::Return(result));
            }
        }
    }
}

impl Field {
    fn read(&self, b: &mut Builder<'_>) -> Value {
        let ty = self.member.ty;
        let scalar = ty.scalar().unwrap_or(Scalar::F32);
        let count = if ty.scalar().is_some() { ty.lanes() } else { self.cells.len() };
        let scalar_at = |at: usize| {
            let Some(&Some((variable, cell))) = self.cells.get(at) else {
                return b.constant(scalar, 0);
            };
            let (cell, cell_type) = (b.u32(cell), Type::Scalar(b.module[variable].cell));
            let value = b.emit(Op::VariableLoad(variable), cell_type, &[cell]);
            fit(b, value, scalar)
        };
        let scalars: Vec<_> = (0..count).map(scalar_at).collect();
        if ty.scalar().is_some() { b.compose(&scalars) } else { b.emit(Op::Compose, ty, &scalars) }
    }
}
