use super::*;

/// In `marked`, each `¹` stands before a name that the `①` defines, and so on. A `°` stands before
/// one without a definition.
#[track_caller]
fn check(language: Language, marked: &str) {
    let (definers, users) = ("①②③④⑤⑥", "¹²³⁴⁵⁶");
    let (mut text, mut marks) = (String::new(), Vec::new());
    for character in marked.chars() {
        match character.is_ascii() {
            true => text.push(character),
            false => marks.push((character, text.len())),
        }
    }
    let code = CodeText::new(text, language);
    for &(mark, at) in &marks {
        let number = [definers, users].iter().find_map(|it| it.chars().position(|it| it == mark));
        let definer = number.and_then(|number| definers.chars().nth(number));
        let wanted = marks.iter().find(|it| Some(it.0) == definer).map(|it| it.1);
        let name = code.symbols().at(at).unwrap();
        let found = name.definition.map(|it| it.start);
        assert_eq!(found, wanted, "{mark} in `{}`", code.line(code.line_of(at)));
        assert!(name.mentions.contains(&name.span));
    }
}

#[test]
fn a_value_of_dxil_belongs_to_its_function() {
    check(
        Language::Llvm,
        "⑤%dx.types.Handle = type { i8* }\n④@g = global float 0.0\n\
         define void @a(float ⑥%x) {\n  ①%1 = load float* ⁴@g\n  br label ²%2\n\n\
         ; <label>:②2      ; preds = %0\n  %3 = fadd float ¹%1, ⁶%x\n}\n\
         define void @b() {\n  ③%1 = call ⁵%dx.types.Handle @h()\n  ret ³%1\n}\n",
    );
    check(
        Language::Llvm,
        "define @m\n%0:  ; entry\n  br ¹%1\n①%1:  ; from %0\n  %2 = °Sqrt(1.0)\n",
    );
    check(
        Language::Llvm,
        "fn m\nb0():\n  ①%4: f32 = Neg(1)\n  jump ²b1(¹%4)\n②b1(③%5: f32):\n  return ³%5\n",
    );
    check(Language::Spirv, "OpName ¹%7 \"a\"\n①%7 = OpFunction\n%8 = OpCall ¹%7\n");
}

#[test]
fn an_inner_name_hides_an_outer_one_to_the_end_of_its_scope() {
    check(
        Language::Hlsl,
        "#define ⑤N 4\nstatic float ①a, ⑥b[⁵N];\nfloat ④f(float ②a) { return ²a > ⁶b[0]; }\n\
         void g() {\n  for (int ③a = 0; ³a < 2; ³a++) ⁴f(³a); // a\n  °sin(¹a);\n}\n",
    );
    check(
        Language::Wgsl,
        "@group(0) var<storage, read> ①a: u32;\nfn f(@location(0) ②a: f32) { ⁴g(²a); }\n\
         fn ④g() { if ¹a > 0 { let ③a = 1; _ = ³a; } switch 1 { case ¹a: {} } }\n",
    );
}

#[test]
fn a_member_is_that_of_the_struct_before_the_dot() {
    check(
        Language::Hlsl,
        "struct A { float3 ①p; };\nstruct B { float ②p; A ④a; };\nStructuredBuffer<B> ⑤list;\n\
         cbuffer C : register(b0) { A ③one; };\n\
         void f() { ⁵list[³one.¹p.°x].²p = ⁵list[0].⁴a.¹p; }\n",
    );
    check(
        Language::Wgsl,
        "struct A { ①p: f32 }\nstruct B { ②p: f32, a: array<A, 2> }\nfn get(i: u32) -> B { }\n\
         fn f() { let b = get(1); let a = b.a[0]; _ = b.²p + a.¹p; }\n",
    );
    check(Language::Msl, "struct A { int ①p; };\nvoid f(device A const& ②a) { ²a.¹p; }\n");
}

#[test]
fn blocks_and_functions_fold() {
    let folds = |language, text: &str| CodeText::new(text.into(), language).symbols().folds.clone();
    let hlsl = "void f()\n{\n#if A\n  if (a) {\n    b();\n  } else { c(); }\n#endif\n}\n";
    assert_eq!(folds(Language::Hlsl, hlsl), [0..7, 3..5]);
    let dxil = "define @a\n%0:\n  br %1\n%1:\n  x\n  ret\n\ndefine @b\n";
    assert_eq!(folds(Language::Llvm, dxil), [0..6, 1..3, 3..6]);
}

#[test]
fn any_part_of_a_text_can_be_read() {
    let text = "}) é/* \"\n*/ #define A(x) \\\n \"x\n>a; %\"é @ ; <label>:\n{ (] a.";
    for language in [Language::Hlsl, Language::Wgsl, Language::Llvm, Language::Spirv] {
        for (at, _) in text.char_indices() {
            for part in [&text[..at], &text[at..]] {
                let code = CodeText::new(part.to_owned(), language);
                let spans: Vec<_> = code.symbols().mentions.iter().map(|it| &it.0).collect();
                assert!(spans.iter().all(|&span| part.get(span.clone()).is_some()));
                assert!(spans.is_sorted_by(|a, b| a.end <= b.start));
            }
        }
    }
}
