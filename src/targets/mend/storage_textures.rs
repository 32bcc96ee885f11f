//! Gives each storage texture its own copy of the functions that take it as an argument. naga
//! panics on such a parameter in MSL, and GLSL forbids a format on one.

use std::collections::BTreeMap;

use naga::{
    Arena, Expression, Function, GlobalVariable, Handle, ImageClass, Module, Span, Statement,
    TypeInner,
};

use crate::targets::edit::blocks;
use crate::targets::{Refusal, Target};

/// A function, and for each of its parameters the texture that is fixed in it, if any.
type Instance = (Handle<Function>, Vec<Option<Handle<GlobalVariable>>>);

pub fn specialise(module: &mut Module, target: Target) -> Result<(), Refusal> {
    if !takes_storage_texture(module) {
        return Ok(());
    }
    let globals = module.global_variables.iter();
    let textures: Vec<_> =
        globals.map(|(_, global)| is_storage_texture(module, global.ty)).collect();
    let originals = module.functions.take();

    let mut pending = Vec::new();
    for entry in &mut module.entry_points {
        redirect_calls(&mut entry.function, &textures, |instance| note(instance, &mut pending));
    }
    // Ordered by the original's handle, so a callee still comes before its callers.
    let mut instances = BTreeMap::new();
    while let Some(instance) = pending.pop() {
        instances.entry(instance).or_insert_with_key(|(original, fixed)| {
            let mut function = with_fixed(originals[*original].clone(), fixed);
            redirect_calls(&mut function, &textures, |instance| note(instance, &mut pending));
            function
        });
    }

    let mut handles = BTreeMap::new();
    for (instance, mut function) in instances {
        redirect_calls(&mut function, &textures, |callee| handles.get(&callee).copied());
        let span: Span = originals.get_span(instance.0);
        handles.insert(instance, module.functions.append(function, span));
    }
    for entry in &mut module.entry_points {
        redirect_calls(&mut entry.function, &textures, |callee| handles.get(&callee).copied());
    }
    if takes_storage_texture(module) {
        let title = target.title();
        return Err(Refusal::new(format!(
            "naga's {title} cannot pass an element of an array of storage textures to a function"
        )));
    }
    Ok(())
}

fn note(instance: Instance, pending: &mut Vec<Instance>) -> Option<Handle<Function>> {
    pending.push(instance);
    None
}

fn is_storage_texture(module: &Module, ty: Handle<naga::Type>) -> bool {
    matches!(module.types[ty].inner, TypeInner::Image { class: ImageClass::Storage { .. }, .. })
}

fn takes_storage_texture(module: &Module) -> bool {
    let mut parameters = module.functions.iter().flat_map(|(_, function)| &function.arguments);
    parameters.any(|parameter| is_storage_texture(module, parameter.ty))
}

/// Shows `choose` the instance that each call needs. Where it answers, the call goes there.
fn redirect_calls(
    function: &mut Function,
    textures: &[bool],
    mut choose: impl FnMut(Instance) -> Option<Handle<Function>>,
) {
    let expressions = &mut function.expressions;
    let texture = |expressions: &Arena<Expression>, argument| match expressions[argument] {
        Expression::GlobalVariable(global) if textures[global.index()] => Some(global),
        _ => None,
    };
    blocks::rewrite(&mut function.body, |mut statement, span, block| {
        if let Statement::Call { function: callee, arguments, result } = &mut statement
            && let fixed = arguments.iter().map(|&argument| texture(expressions, argument))
            && let Some(chosen) = choose((*callee, fixed.collect()))
        {
            *callee = chosen;
            arguments.retain(|&argument| texture(expressions, argument).is_none());
            if let Some(result) = *result {
                expressions[result] = Expression::CallResult(chosen);
            }
        }
        block.push(statement, span);
    });
}

fn with_fixed(mut function: Function, fixed: &[Option<Handle<GlobalVariable>>]) -> Function {
    for (handle, expression) in function.expressions.iter_mut() {
        let Expression::FunctionArgument(index) = *expression else { continue };
        *expression = match fixed[index as usize] {
            Some(global) => {
                function.named_expressions.shift_remove(&handle);
                Expression::GlobalVariable(global)
            }
            None => {
                let gone = fixed[..index as usize].iter().flatten().count();
                Expression::FunctionArgument(index - gone as u32)
            }
        };
    }
    let mut fixed = fixed.iter();
    function.arguments.retain(|_| fixed.next().is_some_and(Option::is_none));
    function
}
