//! Direct3D counts vertices and instances from the draw's start. Vulkan, Metal and OpenGL add that
//! start to the index, and unlike WGSL they let a shader read it.

use naga::valid::ModuleInfo;
use naga::{BinaryOperator, Binding, BuiltIn, Expression, FunctionArgument, Module};

use crate::interface::{Interface, Lookup};
use crate::targets::Input;
use crate::targets::edit::rebuild;

/// Turns the uniform that the WGSL takes off the ids into a zero. Every span stays true.
pub fn without_uniform(input: Input<'_>) -> (String, Interface) {
    let (mut wgsl, mut interface) = (input.wgsl.to_owned(), input.interface.clone());
    interface.bindings.retain(|binding| {
        let head = format!("@group({}) @binding({}) ", binding.slot.group, binding.slot.binding);
        let start = (binding.lookup == Lookup::DrawStart).then(|| wgsl.find(&head)).flatten();
        if let Some((start, length)) = start.and_then(|at| Some((at, wgsl[at..].find(';')?))) {
            let constant = format!("const {} = vec4u()", binding.name);
            wgsl.replace_range(start..start + length, &format!("{constant:length$}"));
        }
        binding.lookup != Lookup::DrawStart
    });
    (wgsl, interface)
}

/// An index, and the built-in that holds its start.
#[derive(Clone, Copy)]
pub struct Counter {
    index: BuiltIn,
    start: BuiltIn,
    name: &'static str,
}

pub const VERTICES: Counter =
    Counter { index: BuiltIn::VertexIndex, start: BuiltIn::BaseVertex, name: "base_vertex" };
pub const INSTANCES: Counter =
    Counter { index: BuiltIn::InstanceIndex, start: BuiltIn::BaseInstance, name: "base_instance" };

pub fn subtract(module: &mut Module, info: &ModuleInfo, counters: &[Counter]) {
    let Some(entry) = module.entry_points.first_mut() else { return };
    let arguments = &mut entry.function.arguments;
    // The position of each index among the arguments, and that of its start.
    let mut pairs = Vec::new();
    for counter in counters {
        let binding = Some(Binding::BuiltIn(counter.index));
        if let Some(index) = arguments.iter().position(|argument| argument.binding == binding) {
            pairs.push((index as u32, arguments.len() as u32));
            arguments.push(FunctionArgument {
                name: Some(counter.name.to_owned()),
                ty: arguments[index].ty,
                binding: Some(Binding::BuiltIn(counter.start)),
            });
        }
    }
    if pairs.is_empty() {
        return;
    }
    rebuild(module, info, |b, old, _, expression| {
        let is_index = |&&(index, _): &&(u32, u32)| {
            expression == Expression::FunctionArgument(index)
                && old.function.arguments[index as usize].binding.is_some()
        };
        let start = pairs.iter().find(is_index);
        let value = b.add(expression);
        start.map_or(value, |&(_, start)| {
            let start = b.add(Expression::FunctionArgument(start));
            b.binary(BinaryOperator::Subtract, value, start)
        })
    });
}
