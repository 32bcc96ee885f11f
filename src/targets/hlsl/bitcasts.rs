//! naga's HLSL drops a 64-bit `bitcast`, and converts the value for a 16-bit one.
//!
//! Between integers a conversion does keep the bits. A cast to or from a float becomes a call of a
//! stub, whose body is then replaced in the text.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Expression, Function, FunctionArgument, FunctionResult, Handle, Module, Scalar, ScalarKind,
    Span, Statement, Type, TypeInner, UniqueArena, VectorSize,
};
use rustc_hash::FxHashMap;

use crate::targets::edit::blocks;

/// No name from a file starts like this; see `names`.
const STUB: &str = "dxlens_bitcast";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cast {
    from: Scalar,
    to: ScalarKind,
    size: Option<VectorSize>,
}

/// `info` is that of the module as it is passed in.
pub fn route_through_stubs(module: &mut Module, info: &ModuleInfo) {
    let mut originals = module.functions.take();
    let mut stubs = FxHashMap::default();
    let helpers = originals.iter_mut().map(|(handle, function)| (function, &info[handle]));
    let entries = (module.entry_points.iter_mut().enumerate())
        .map(|(index, entry)| (&mut entry.function, info.get_entry_point(index)));
    let mut work = Vec::new();
    for (function, info) in helpers.chain(entries) {
        let mut calls = FxHashMap::default();
        for (result, argument, cast) in float_casts(function, info, &module.types) {
            let stub = *stubs.entry(cast).or_insert_with(|| {
                module.functions.append(stub(cast, &mut module.types), Span::UNDEFINED)
            });
            calls.insert(result, (stub, argument));
        }
        work.push(calls);
    }

    // A callee must come before its callers, so the stubs are first and the rest move up.
    let moved =
        originals.drain().map(|(_, function, span)| module.functions.append(function, span));
    let moved: Vec<_> = moved.collect();
    for (function, calls) in blocks::functions_mut(module).skip(stubs.len()).zip(work) {
        blocks::split_emits(function);
        blocks::rewrite(&mut function.body, |mut statement, span, block| {
            if let Statement::Call { function: callee, .. } = &mut statement {
                *callee = moved[callee.index()];
            } else if let Statement::Emit(range) = &statement
                && let Some((result, _)) = range.first_and_last()
                && let Some(&(function, argument)) = calls.get(&result)
            {
                statement =
                    Statement::Call { function, arguments: vec![argument], result: Some(result) };
            }
            if let Statement::Call { function: callee, result: Some(result), .. } = statement {
                function.expressions[result] = Expression::CallResult(callee);
            }
            block.push(statement, span);
        });
    }
}

/// Mends the casts between integers, and lists the others, each with its operand.
fn float_casts(
    function: &mut Function,
    info: &FunctionInfo,
    types: &UniqueArena<Type>,
) -> Vec<(Handle<Expression>, Handle<Expression>, Cast)> {
    let mut casts = Vec::new();
    for (handle, expression) in function.expressions.iter_mut() {
        if let Expression::As { expr, kind, convert: convert @ None } = expression
            && let Some((size, from)) = info[*expr].ty.inner_with(types).vector_size_and_scalar()
            && from.width != 4
        {
            if (from.kind == ScalarKind::Float) == (*kind == ScalarKind::Float) {
                *convert = Some(from.width);
            } else {
                casts.push((handle, *expr, Cast { from, to: *kind, size }));
            }
        }
    }
    casts
}

fn stub(cast: Cast, types: &mut UniqueArena<Type>) -> Function {
    let [from, to] = [cast.from, Scalar { kind: cast.to, ..cast.from }].map(|scalar| {
        let inner =
            cast.size.map_or(TypeInner::Scalar(scalar), |size| TypeInner::Vector { size, scalar });
        types.insert(Type { name: None, inner }, Span::UNDEFINED)
    });
    let mut function = Function {
        name: Some(STUB.to_owned()),
        arguments: vec![FunctionArgument {
            name: Some("dxlens_bits".to_owned()),
            ty: from,
            binding: None,
        }],
        result: Some(FunctionResult { ty: to, binding: None }),
        ..Function::default()
    };
    let expr = function.expressions.append(Expression::FunctionArgument(0), Span::UNDEFINED);
    let value = function
        .expressions
        .append(Expression::As { expr, kind: cast.to, convert: None }, Span::UNDEFINED);
    function.body.push(blocks::emit(value), Span::UNDEFINED);
    function.body.push(Statement::Return { value: Some(value) }, Span::UNDEFINED);
    function
}

/// Gives each stub its body.
pub fn fill_stubs(code: &str) -> String {
    let (mut text, mut body) = (String::with_capacity(code.len()), None);
    for line in code.lines() {
        let replacement = body.take_if(|_| line.starts_with("    return "));
        text += replacement.as_deref().unwrap_or(line);
        text += "\n";
        body = body.or_else(|| body_for(line));
    }
    text
}

/// From a line such as `uint64_t2 dxlens_bitcast(double2 dxlens_bits)`.
fn body_for(signature: &str) -> Option<String> {
    let (to, rest) = signature.split_once(' ').filter(|(_, rest)| rest.starts_with(STUB))?;
    let (_, bits) = rest.strip_suffix(')')?.split_once(' ')?;
    let (scalar, lanes) = to.split_at(to.trim_end_matches(['2', '3', '4']).len());
    Some(match scalar {
        "half" | "float16_t" => format!("    return asfloat16({bits});"),
        "int16_t" => format!("    return asint16({bits});"),
        "uint16_t" => format!("    return asuint16({bits});"),
        "double" => format!("    return asdouble(uint{lanes}({bits}), uint{lanes}({bits} >> 32));"),
        _ => format!(
            "    uint{lanes} low, high;\n    asuint({bits}, low, high);\n    \
             return ({to}(high) << 32) | {to}(low);"
        ),
    })
}
