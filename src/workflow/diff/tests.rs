//! These compile their shaders with `scripts/dxc`.

use std::path::Path;

use super::Compared;
use crate::diff::{Diff, Side, Sign};
use crate::document::Document;
use crate::profile::Options;
use crate::targets::Target;
use crate::workflow::{Dxc, DxcInput};

const MARCH: &str = include_str!("../../../fixtures/diff/march.hlsli");

fn compile(arguments: &str, text: &str) -> Document {
    let dxc = Dxc::find(Some(&Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/dxc"))).unwrap();
    let arguments: Vec<_> = arguments.split(' ').map(str::to_owned).collect();
    let made = dxc.compile(DxcInput::Text { text, path: None }, &arguments, None).unwrap();
    Document::from_bytes(made.container.expect(&made.log)).unwrap()
}

fn diff(documents: [&Document; 2], target: Option<Target>) -> Diff {
    let [old, new] = documents.map(|document| match target {
        Some(target) => {
            let translation = document.translate(&document.entries()[0], &Options::default());
            Compared::output(&document.output(&translation, target))
        }
        None => Compared::dxil(document, None),
    });
    Compared::diff([&old, &new], Side::Old)
}

fn unified(diff: &Diff) -> Vec<String> {
    diff.unified(&["old".into(), "new".into()]).into_iter().map(|it| it.0).collect()
}

/// The marked words of the added lines, or the whole line where it replaces none.
fn additions(diff: &Diff) -> Vec<&str> {
    let added = diff.lines().filter(|line| line.sign == Sign::Added);
    let parts = added.flat_map(|line| {
        let whole = line.words.is_empty().then(|| line.text.trim());
        line.words.iter().map(|word| &line.text[word.clone()]).chain(whole)
    });
    parts.collect()
}

#[test]
fn one_more_line_in_a_branchy_unrolled_shader_gives_at_most_20_lines() {
    for debug in ["", " -Zi -Qembed_debug"] {
        let old = compile(&format!("-T ps_6_0{debug}"), MARCH);
        assert!(old.instruction_count() > 500);
        let edits = [
            ("LINE_AT_START", "sqrt"),
            ("LINE_IN_ONE_TURN", "sin"),
            ("LINE_AFTER_LOOP", "0.125"),
            ("BRANCH_AT_END", "log"),
        ];
        for (define, word) in edits {
            let new = compile(&format!("-T ps_6_0 -D{define}{debug}"), MARCH);
            for target in [None, Some(Target::Wgsl)] {
                let diff = diff([&old, &new], target);
                let text = unified(&diff).join("\n");
                let changed = diff.count(Sign::Added) + diff.count(Sign::Removed);
                assert!(changed <= 20, "{define}{debug}: {changed}\n{text}");
                assert!(additions(&diff).concat().to_lowercase().contains(word), "{text}");
            }
        }
    }
}

#[test]
fn a_changed_constant_is_all_that_is_marked_in_every_language() {
    let [old, new] =
        ["0.75", "0.625"].map(|it| compile(&format!("-T ps_6_0 -DFALLOFF={it}"), MARCH));
    for target in [None].into_iter().chain(Target::ALL.iter().copied().map(Some)) {
        let diff = diff([&old, &new], target);
        let marked = additions(&diff);
        assert!(
            !marked.is_empty() && marked.iter().all(|it| it.contains("0.625")),
            "{:#?}",
            unified(&diff)
        );
    }
}

#[test]
fn debug_info_and_the_numbering_of_resources_are_no_change() {
    let plain = compile("-T ps_6_0", MARCH);
    for arguments in ["-T ps_6_0 -Zi -Qembed_debug", "-T ps_6_0 -Qstrip_reflect"] {
        assert_eq!(unified(&diff([&plain, &compile(arguments, MARCH)], None)), [""; 0]);
    }
    let first = MARCH.replace("Texture2D<float> Mask : register(t0);", "");
    let first = compile(
        "-T ps_6_0 -DOTHER_TEXTURE",
        &format!("Texture2D<float> Mask : register(t0);{first}"),
    );
    let lines = unified(&diff([&plain, &first], None));
    let handles = lines.iter().filter(|it| !it.starts_with(' ') && it.contains("CreateHandle"));
    assert_eq!(handles.count(), 1, "{lines:#?}");
}

#[test]
fn what_the_compact_listing_leaves_out_still_shows() {
    let source = "Buffer<float> In : register(t0); RWBuffer<float> Out : register(u0, space1);
        static const float table[3] = { 1, 2, 3 };
        [numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) {
            float x = In[i] * In[i + 1];
            [branch] if (x > 2) Out[i] = x - table[i];
            Out[0] = asfloat(0x7fc00001);
        }";
    let old = compile("-T cs_6_0", source);
    for (from, to, shown) in [
        ("float x", "precise float x", "fast"),
        ("{ 1, 2, 3 }", "{ 1, 5, 3 }", "5.0"),
        ("(8, 1, 1)", "(16, 1, 1)", "16 x 1 x 1"),
        ("space1", "space2", "u0,space2"),
        ("[branch] ", "", "dx.controlflow.hints"),
        ("0x7fc00001", "0x7fc00002", "0x7FF8"),
        ("x - table[i]", "table[i] - x", "fsub"),
    ] {
        let lines = unified(&diff([&old, &compile("-T cs_6_0", &source.replace(from, to))], None));
        assert!(
            lines.iter().any(|it| !it.starts_with(' ') && it.contains(shown)),
            "{to}: {lines:#?}"
        );
    }
}

#[test]
fn flags_and_the_attributes_of_nodes_show() {
    let node = |grid| {
        let attributes =
            format!("[Shader(\"node\")] [NodeDispatchGrid({grid}, 1, 1)] [NumThreads(1, 1, 1)]");
        compile("-T lib_6_8", &format!("{attributes} void main() {{}}"))
    };
    assert_eq!(additions(&diff([&node(3), &node(77)], None)), ["77"]);
    let [old, new] =
        ["", " -all-resources-bound"].map(|it| compile(&format!("-T ps_6_0{it}"), MARCH));
    assert!(
        matches!(additions(&diff([&old, &new], None))[..], [flag] if flag.starts_with("; flag"))
    );
}

/// A compute shader with this body, through the assembler.
fn assembled(body: &str) -> Document {
    let text = format!(
        "target triple = \"dxil-ms-dx\"
        @cell = addrspace(3) global i32 undef
        declare i32 @dx.op.threadId.i32(i32, i32)
        define void @main() {{
            %x = call i32 @dx.op.threadId.i32(i32 93, i32 0)
            %y = call i32 @dx.op.threadId.i32(i32 93, i32 1)
            {}
        }}
        !dx.version = !{{!0}}
        !dx.valver = !{{!0}}
        !dx.shaderModel = !{{!1}}
        !dx.entryPoints = !{{!2}}
        !0 = !{{i32 1, i32 0}}
        !1 = !{{!\"cs\", i32 6, i32 0}}
        !2 = !{{void ()* @main, !\"main\", null, null, !3}}
        !3 = !{{i32 4, !4}}
        !4 = !{{i32 1, i32 1, i32 1}}",
        body.replace("CELL", "i32 addrspace(3)* @cell").replace("; ", "\n")
    );
    compile("-assemble", &text)
}

#[test]
fn order_shows_only_where_it_matters() {
    let body = "%a = add i32 %x, %y; %b = sub i32 %x, %y; %c = icmp ult i32 %a, %b; \
        br i1 %c, label %p, label %q; \
        p:; store i32 %a, CELL; %l = load i32, CELL; br label %r; \
        q:; br label %r; \
        r:; %m = phi i32 [%l, %p], [7, %q]; store i32 %m, CELL; ret void";
    let old = assembled(body);
    for (from, to, is_change) in [
        ("add i32 %x, %y", "add i32 %y, %x", false),
        (
            "%a = add i32 %x, %y; %b = sub i32 %x, %y",
            "%b = sub i32 %x, %y; %a = add i32 %x, %y",
            false,
        ),
        ("[%l, %p], [7, %q]", "[7, %q], [%l, %p]", false),
        ("sub i32 %x, %y", "sub i32 %y, %x", true),
        ("label %p, label %q", "label %q, label %p", true),
        ("q:; br label %r", "q:; br label %q", true),
        ("store i32 %a", "store i32 %b", true),
        (
            "store i32 %a, CELL; %l = load i32, CELL",
            "%l = load i32, CELL; store i32 %a, CELL",
            true,
        ),
    ] {
        assert!(body.contains(from), "{from}");
        let diff = diff([&old, &assembled(&body.replace(from, to))], None);
        assert_eq!(!diff.is_empty(), is_change, "{to}: {:#?}", unified(&diff));
    }
}

#[test]
fn only_local_names_may_differ_in_a_translation() {
    let is_same = |old: &str, new: &str, is_wgsl| {
        let [old, new] = [old, new].map(|it| super::code::read(it, is_wgsl));
        Diff::new([&old, &new], Side::Old).is_empty()
    };
    let wgsl = "struct S { a: f32, b: f32 }\nfn f(p: S, q: S) -> f32 {\n  let a = p.a - g;\n  return a * q.b;\n}";
    for (from, to, expected) in [
        ("let a = p.a - g;\n  return a", "let z = p.a\n    - g;\n  return z", true),
        ("p: S, q: S", "q: S, p: S", false),
        ("a: f32, b: f32", "b: f32, a: f32", false),
        ("p.a", "p.b", false),
        ("- g", "- h", false),
    ] {
        assert_eq!(is_same(wgsl, &wgsl.replace(from, to), true), expected, "{to}");
    }
    let hlsl =
        "struct S { float a; float b; };\nfloat f(S p) {\n  float _e1 = p.a;\n  return g;\n}";
    for (from, to, expected) in
        [("_e1", "_e7", true), ("a; float b", "b; float a", false), ("return g", "return h", false)]
    {
        assert_eq!(is_same(hlsl, &hlsl.replace(from, to), false), expected, "{to}");
    }
}

#[test]
fn the_order_of_functions_is_no_change_and_each_has_names_of_its_own() {
    let [f, g, h] =
        ["f", "g", "h"].map(|it| format!("// Of {it}.\nfn {it}(x: f32) {{\n  {it}{it}(x);\n}}\n"));
    let [old, new] = [[&*f, &*g, ""], [&*g, &*f, &*h]].map(|all: [&str; 3]| Compared {
        text: super::code::read(&all.concat(), true),
        is_wgsl: true,
        instructions: Vec::new(),
    });
    let diff = Compared::diff([&old, &new], Side::Old);
    assert_eq!(diff.count(Sign::Removed), 0);
    assert_eq!(additions(&diff), h.lines().map(str::trim).collect::<Vec<_>>());
}

#[test]
fn a_member_moves_into_its_let_only_if_no_other_is_used() {
    let rewritten = |body: &str| {
        let text =
            super::code::read(&format!("fn f() {{\n{}\n}}", body.replace("; ", ";\n")), true);
        Some(super::members::taken_early(&text)?.replace('\n', " "))
    };
    let expected = "fn f() { let a = g(1 + 2).x; let b = (a * m).y; h(b, a); } ";
    assert_eq!(
        rewritten("let a = g(1 + 2); let b = a.x * m; h(b.y, a.x);").as_deref(),
        Some(expected)
    );
    for body in [
        "let a = g(); h(a.x, a.y);",
        "let a = g(); h(a, a.x);",
        "let a = &g; h(a.x);",
        "var a = g(); h(a.x);",
    ] {
        assert_eq!(rewritten(body), None, "{body}");
    }
}
