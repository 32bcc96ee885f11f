//! Keeps WGSL's `override` constants open. naga's back ends take none, so each becomes a plain
//! constant that is made settable again in the output.

use naga::{Constant, Expression, Literal, Module, Span};
use rustc_hash::FxHashSet;

use crate::targets::Refusal;
use crate::targets::edit::blocks;

/// The translation's name for the number of samples in the render target.
const SAMPLE_COUNT: &str = "render_target_samples";
/// Far from any number that naga adds by itself.
const FIRST_STAND_IN: u32 = 0xd1ce_0000;

pub struct Override {
    pub name: String,
    pub default: u32,
    /// Its value in the module, which no other literal has.
    pub stand_in: u32,
}

pub fn to_constants(module: &mut Module) -> Result<Vec<Override>, Refusal> {
    if module.overrides.is_empty() {
        return Ok(Vec::new());
    }
    let mut taken = FxHashSet::default();
    for_each_expression(module, |expression| {
        if let Expression::Literal(Literal::U32(number)) = *expression {
            taken.insert(number);
        }
    });
    let stand_ins = (FIRST_STAND_IN..).filter(|number| !taken.contains(number));
    let (mut overrides, mut constants) = (Vec::new(), Vec::new());
    for ((_, declared, span), stand_in) in module.overrides.take().drain().zip(stand_ins) {
        let name = declared.name.unwrap_or_default();
        let init = declared.init.map(|init| &module.global_expressions[init]);
        let Some(&Expression::Literal(Literal::U32(default))) = init else {
            return Err(Refusal::new(format!("only WGSL has a pipeline constant like `{name}`")));
        };
        let value = Expression::Literal(Literal::U32(stand_in));
        let init = module.global_expressions.append(value, Span::UNDEFINED);
        let constant = Constant { name: Some(name.clone()), ty: declared.ty, init };
        constants.push(module.constants.append(constant, span));
        overrides.push(Override { name, default, stand_in });
    }
    for_each_expression(module, |expression| {
        if let Expression::Override(handle) = *expression {
            *expression = Expression::Constant(constants[handle.index()]);
        }
    });
    Ok(overrides)
}

fn for_each_expression(module: &mut Module, mut visit: impl FnMut(&mut Expression)) {
    module.global_expressions.iter_mut().for_each(|(_, expression)| visit(expression));
    for function in blocks::functions_mut(module) {
        function.expressions.iter_mut().for_each(|(_, expression)| visit(expression));
    }
}

/// Makes each a macro that the compiler's command line can set. `sample_count` is how the language
/// asks the render target.
pub fn define_macros(code: &str, overrides: &[Override], sample_count: &str) -> String {
    let as_macro = |line: &str| {
        let (declared, value) = line.strip_suffix("u;")?.split_once(" = ")?;
        let found = overrides.iter().find(|it| value.parse() == Ok(it.stand_in))?;
        let (name, default) = (declared.rsplit(' ').next()?, format!("{}u", found.default));
        let value = if found.name.starts_with(SAMPLE_COUNT) { sample_count } else { &default };
        Some(format!("#ifndef {name}\n#define {name} {value}\n#endif\n"))
    };
    code.lines().map(|line| as_macro(line).unwrap_or_else(|| format!("{line}\n"))).collect()
}
