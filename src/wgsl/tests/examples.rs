//! What particular shapes print as.

use super::*;
use crate::finding::{Code, InstructionId};
use crate::ir::{BuiltIn, Math, Op, Scalar, TypeDecl};

const ENTRY: BlockId = BlockId::ENTRY;
const VEC2F: Type = Type::Vector(Scalar::F32, 2);

/// Checks the lines inside `main`.
#[track_caller]
fn check(result: Type, expected: &[&str], fill: impl FnOnce(&mut Builder<'_>)) {
    let text = print_valid(module(result, fill)).0.text;
    let lines = text.lines().skip_while(|line| !line.starts_with("fn main")).skip(1);
    let body: Vec<_> = lines.map_while(|line| line.strip_prefix("    ")).collect();
    assert_eq!(body, expected, "\n{text}");
}

fn params<const N: usize>(b: &mut Builder<'_>, names: [&str; N], ty: Type) -> [Value; N] {
    names.map(|name| param(b, ENTRY, name, ty))
}

#[test]
fn parentheses_stand_only_where_the_grammar_needs_them() {
    let expected =
        ["let v = ((a + b * a) & b) | (a >> 3);", "return select(a, v, a - (b - a) < b);"];
    check(Type::U32, &expected, |b| {
        let [x, y] = params(b, ["a", "b"], Type::U32);
        let product = b.math(Math::IMul, &[y, x]);
        let sum = b.math(Math::IAdd, &[x, product]);
        let parts = [b.math(Math::And, &[sum, y]), b.math_with(Math::LShr, x, 3)];
        let joined = b.math(Math::Or, &parts);
        b.function.names.insert(joined, "v".to_owned());
        let inner = b.math(Math::ISub, &[y, x]);
        let outer = b.math(Math::ISub, &[x, inner]);
        let is_less = b.math(Math::ULt, &[outer, y]);
        let result = b.select(is_less, joined, x);
        b.terminate(Terminator::Return(result));
    });
}

#[test]
fn comparisons_in_arguments_are_no_template_list() {
    let pair = Type::Vector(Scalar::Bool, 2);
    check(pair, &["return vec2<bool>((a < b), i32(a) > i32(b));"], |b| {
        let operands = params(b, ["a", "b"], Type::U32);
        let tests = [Math::ULt, Math::SGt].map(|math| b.math(math, &operands));
        let result = b.compose(&tests);
        b.terminate(Terminator::Return(result));
    });
}

#[test]
fn literals_keep_their_bits() {
    let cases: &[(Scalar, u64, &str)] = &[
        (Scalar::I32, 0x8000_0000, "-2147483648"),
        (Scalar::U32, 0xffff_ffff, "0xffffffff"),
        (Scalar::U64, u64::MAX, "0xfffffffffffffffflu"),
        (Scalar::I64, 1 << 63, "i64(-9223372036854775807 - 1)"),
        (Scalar::F32, 0x3dcc_cccd, "0.1"),
        (Scalar::F32, 0x8000_0000, "-0.0"),
        (Scalar::F32, 1, "1e-45"),
        (Scalar::F32, 0x7f7f_ffff, "0x1.fffffep127"),
        (Scalar::F32, 0x15ae_43fd, "7.038530691851209e-26"),
        (Scalar::F32, 0xff80_0000, "f32_from_bits(0xff800000)"),
        (Scalar::F64, 0x7ff0 << 48, "f64(f32_from_bits(0x7f800000))"),
    ];
    for &(scalar, bits, text) in cases {
        check(Type::Scalar(scalar), &[&format!("return {text};")], |b| {
            let value = b.constant(scalar, bits);
            b.terminate(Terminator::Return(value));
        });
    }
}

#[test]
fn literals_get_a_suffix_where_nothing_else_types_them() {
    check(Type::U32, &["return (1u << a) * select(2u, 3u, c) - 1;"], |b| {
        let (count, condition) =
            (param(b, ENTRY, "a", Type::U32), param(b, ENTRY, "c", Type::BOOL));
        let [one, two, three] = [1, 2, 3].map(|number| b.u32(number));
        let factors = [b.math(Math::Shl, &[one, count]), b.select(condition, three, two)];
        let product = b.math(Math::IMul, &factors);
        let result = b.math_with(Math::IAdd, product, u64::MAX);
        b.terminate(Terminator::Return(result));
    });
}

#[test]
fn a_read_stays_before_a_write() {
    check(Type::U32, &["let v = m;", "m += a;", "return v;"], |b| {
        let ([amount], memory) = (params(b, ["a"], Type::U32), private(b, "m", Type::U32));
        let [old, again] = [(); 2].map(|()| b.read(memory));
        let sum = b.math(Math::IAdd, &[again, amount]);
        b.store(memory, sum, Value::ABSENT);
        b.terminate(Terminator::Return(old));
    });
}

#[test]
fn a_derivative_stays_out_of_guarded_code() {
    check(Type::Void, &["let v = dpdxFine(x);", "if !(x < 0.5) { m = v; }"], |b| {
        let ([x], memory) = (params(b, ["x"], Type::F32), private(b, "m", Type::F32));
        let slope = b.built_in(BuiltIn::DpdxFine, Type::F32, &[x]);
        let half = b.f32(0.5);
        let is_small = b.math(Math::FLt, &[x, half]);
        let guard = b.math(Math::Not, &[is_small]);
        b.store(memory, slope, guard);
        b.terminate(Terminator::Return(Value::ABSENT));
    });
}

#[test]
fn a_rotated_loop_and_its_guard_become_one_for() {
    let expected =
        ["var sum = 0u;", "for (var i = 0u; i < n; i++) {", "    sum += i;", "}", "return sum;"];
    check(Type::U32, &expected, |b| {
        let ([n], zero) = (params(b, ["n"], Type::U32), b.u32(0));
        let [body, exit] = [(); 2].map(|()| b.function.add_block());
        let [i, sum] = ["i", "sum"].map(|name| param(b, body, name, Type::U32));
        let total = param(b, exit, "total", Type::U32);
        let is_empty = b.math(Math::IEq, &[n, zero]);
        branch(b, is_empty, edge(exit, &[zero]), edge(body, &[zero, zero]));
        b.block = body;
        let (more, next) = (b.math(Math::IAdd, &[sum, i]), b.math_with(Math::IAdd, i, 1));
        let is_done = b.math(Math::IEq, &[next, n]);
        branch(b, is_done, edge(exit, &[more]), edge(body, &[next, more]));
        b.block = exit;
        b.terminate(Terminator::Return(total));
    });
}

#[test]
fn swapped_parameters_go_through_a_spare() {
    let expected = [
        "var x = a;",
        "var y = b;",
        "while x >= y {",
        "    let next = y;",
        "    y = x;",
        "    x = next;",
        "}",
        "return x;",
    ];
    check(Type::U32, &expected, |b| {
        let start = params(b, ["a", "b"], Type::U32);
        let [body, exit] = [(); 2].map(|()| b.function.add_block());
        let [x, y] = ["x", "y"].map(|name| param(b, body, name, Type::U32));
        b.terminate(Terminator::Jump(edge(body, &start)));
        b.block = body;
        let is_sorted = b.math(Math::ULt, &[x, y]);
        branch(b, is_sorted, edge(exit, &[]), edge(body, &[y, x]));
        b.block = exit;
        b.terminate(Terminator::Return(x));
    });
}

#[test]
fn a_table_gets_its_infinity_at_run_time() {
    check(Type::F32, &["table[1] = f32_from_bits(0x7f800000);", "return table[i];"], |b| {
        let ty = b.module.declare(TypeDecl::Array { element: Type::F32, count: Some(2) });
        let mut table =
            Global::new(b.module.names.claim("table"), ty, AddressSpace::Constant, Origin::NONE);
        table.initializer = Some(vec![0x3f80_0000, 0x7f80_0000]);
        let id = b.module.add_global(table);
        let (table, [index]) = (b.global(id), params(b, ["i"], Type::U32));
        let cell = b.index(table, index);
        b.terminate(Terminator::Return(cell));
    });
}

#[test]
fn a_stand_in_is_valid_and_marked() {
    check(VEC2F, &["let v = refused_vec2f();", "return v;"], |b| {
        let value = b.emit(Op::StandIn, VEC2F, &[]);
        b.terminate(Terminator::Return(value));
    });
}

#[test]
fn an_op_that_was_not_lowered_is_a_finding() {
    let module = module(Type::U32, |b| {
        let operands = params(b, ["a", "b"], Type::U32);
        let quotient = b.math(Math::UDiv, &operands);
        b.terminate(Terminator::Return(quotient));
    });
    let mut findings = Findings::default();
    crate::wgsl::print(module, Default::default(), &|_| None, &mut findings);
    assert_eq!(findings.into_sorted().iter().map(|f| f.code).collect::<Vec<_>>(), [Code::Internal]);
}

#[test]
fn a_long_chain_is_cut_and_wrapped_and_keeps_its_spans() {
    let instruction = |index| InstructionId { function: 0, index };
    let long_name = "a_parameter_with_a_rather_long_name";
    let (wgsl, _) = print_valid(module(Type::F32, |b| {
        let [x] = params(b, [long_name], Type::F32);
        let mut sum = x;
        for index in 0..1000 {
            b.origin = b.module.origins.of(instruction(2 * index));
            let term = b.math(Math::Exp, &[x]);
            b.origin = b.module.origins.of(instruction(2 * index + 1));
            sum = b.math(Math::FAdd, &[sum, term]);
        }
        b.terminate(Terminator::Return(sum));
    }));
    assert!(wgsl.text.lines().all(|line| line.len() <= 100));
    for index in (0..2000).step_by(38).map(instruction) {
        let span = wgsl.map.spans_of(&[index]).remove(0);
        assert_eq!(wgsl.text[span.clone()], format!("exp({long_name})"));
        assert_eq!(wgsl.map.at(span.start), Some((span, vec![index])));
    }
    assert!(wgsl.map.spans().all(|(span, _)| wgsl.text[span.clone()].trim() == &wgsl.text[span]));
}

#[test]
fn a_read_for_the_next_pass_stays_behind_the_exit_test() {
    let expected = [
        "var x = 0u;",
        "var i = 0u;",
        "loop {",
        "    m[i] += x;",
        "    i++;",
        "    if i == 4 { break; }",
        "    x = m[i];",
        "}",
    ];
    check(Type::Void, &expected, |b| {
        let ty = b.module.declare(TypeDecl::Array { element: Type::U32, count: Some(4) });
        let (array, zero) = (private(b, "m", ty), b.u32(0));
        let [body, latch, exit] = [(); 3].map(|()| b.function.add_block());
        let [x, i] = ["x", "i"].map(|name| param(b, body, name, Type::U32));
        b.terminate(Terminator::Jump(edge(body, &[zero, zero])));
        b.block = body;
        let cell = b.index(array, i);
        let old = b.read(cell);
        let sum = b.math(Math::IAdd, &[old, x]);
        b.store(cell, sum, Value::ABSENT);
        let next = b.math_with(Math::IAdd, i, 1);
        let is_done = b.math_with(Math::IEq, next, 4);
        branch(b, is_done, edge(exit, &[]), edge(latch, &[]));
        b.block = latch;
        let cell = b.index(array, next);
        let ahead = b.read(cell);
        b.terminate(Terminator::Jump(edge(body, &[ahead, next])));
        b.block = exit;
        b.terminate(Terminator::Return(Value::ABSENT));
    });
}
