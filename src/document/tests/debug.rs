//! Debug info, embedded and from a PDB: files, lines and names.

use super::{FIXTURES, root};
use crate::dxil::listing::LineKind;
use crate::{Document, InstructionId, Options};

pub fn fixture(name: &str) -> &'static Document {
    let path = format!("fixtures/{name}.dxil");
    &FIXTURES.iter().find(|(known, _)| *known == path).unwrap().1
}

/// The instructions whose line in the listing holds `text`.
pub fn instructions_with(document: &Document, text: &str) -> Vec<InstructionId> {
    let lines = document.listing().lines().filter(|line| line.text.contains(text));
    let ids = lines.filter_map(|line| match line.kind {
        LineKind::Instruction(function, inst) => {
            Some(InstructionId { function: function.0, index: inst.0 })
        }
        _ => None,
    });
    ids.collect()
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(root().join("fixtures/debug").join(name)).unwrap()
}

fn with_pdb(shader: &str, pdb: Vec<u8>) -> Document {
    let mut document = Document::from_bytes(read(shader)).unwrap();
    assert!(document.wants_pdb());
    document.offer_pdb("a.pdb", Ok(pdb));
    document
}

fn wgsl(document: &Document) -> String {
    let translation = document.translate(&document.entries()[0], &Options::default());
    translation.wgsl().unwrap_or_else(|| panic!("{:#?}", translation.findings())).to_owned()
}

#[test]
fn an_inlined_instruction_has_its_own_line_and_that_of_the_call() {
    let separate = with_pdb("separate.dxil", read("separate.pdb"));
    for document in [fixture("debug/embedded"), fixture("debug/unoptimised"), &separate] {
        let info = document.debug_info();
        assert!(info.damage.is_empty(), "{:?}", info.damage);
        assert!(info.lines.files.len() == 3 && info.lines.files[0].name.ends_with(".hlsl"));
        let places = info.lines.locations(instructions_with(document, "; Rsqrt(")[0]).map(|at| {
            let text = &info.lines.files[at.file.0 as usize].text;
            text.lines().nth(at.line as usize - 1).unwrap().trim()
        });
        let expected =
            ["made.direction = normalize(toward);", "Light light = makeLight(color.xyz, gloss);"];
        assert_eq!(places.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn line_directives_move_no_line() {
    let document = fixture("debug/renumbered");
    let line =
        |op| document.debug_info().lines.locations(instructions_with(document, op)[0]).next();
    assert_eq!(["; Sin(", "; Sqrt("].map(|op| line(op).map(|at| at.line)), [Some(4), Some(8)]);
}

#[test]
fn values_know_their_variables() {
    let document = fixture("debug/embedded");
    let names: Vec<_> = (instructions_with(document, " = ").into_iter())
        .flat_map(|id| document.debug_info().variables_of(id))
        .map(ToString::to_string)
        .collect();
    for wanted in ["uv.y", "color.w", "light.range", "light.direction.z", "sum", "tap"] {
        assert!(names.iter().any(|name| name == wanted), "no {wanted} in {names:?}");
    }
}

#[test]
fn variables_are_named_after_the_source() {
    let separate = with_pdb("separate.dxil", read("separate.pdb"));
    assert_eq!(wgsl(&separate), wgsl(fixture("debug/embedded")));
    for name in ["debug/embedded", "debug/unoptimised"] {
        let wgsl = wgsl(fixture(name));
        for part in ["let color = ", "let light_range =", "var sum", "var tap"] {
            assert!(wgsl.contains(part), "no `{part}` in:\n{wgsl}");
        }
        assert!(wgsl.contains("var weights") && !wgsl.contains("unused"), "{wgsl}");
    }
    let without_pdb = wgsl(fixture("debug/separate"));
    assert!(!without_pdb.contains("color") && !without_pdb.contains("sum"), "{without_pdb}");
}

#[test]
fn a_value_is_not_named_after_what_it_is_copied_to_or_made_of() {
    let example = |name: &str| wgsl(&FIXTURES.iter().find(|it| it.0.ends_with(name)).unwrap().1);
    // The source has `nearest = i` in this loop, and returns `float4(color, albedo.a)`.
    let marching = example("ray-march-pixel.dxil");
    assert!(marching.contains("for (var i = 0u; i < scene.shapeCount"), "{marching}");
    let lit = example("lit-pixel.dxil");
    assert!(lit.contains("return vec4f(color, albedo.w);"), "{lit}");
}

#[test]
fn a_slim_pdb_has_files_but_no_lines() {
    let document = with_pdb("slim.dxil", read("slim.pdb"));
    let info = document.debug_info();
    assert!(info.damage.is_empty() && info.lines.placed().next().is_none(), "{:?}", info.damage);
    let light = info.lines.files.iter().find(|file| file.name.ends_with("light.hlsli")).unwrap();
    assert_eq!(light.text.as_bytes(), read("light.hlsli"));
}

#[test]
fn the_pdb_of_another_shader_is_ignored_with_a_warning() {
    let document = with_pdb("separate.dxil", read("slim.pdb"));
    assert_eq!(
        document.debug_info().damage,
        ["a.pdb is ignored: its hash is that of another shader"]
    );
    assert!(document.debug_info().lines.files.is_empty());
}

#[test]
fn a_damaged_pdb_costs_only_the_debug_info() {
    let whole = read("separate.pdb");
    let mut warnings = 0;
    for at in (0..whole.len()).step_by(211).chain((32..56).step_by(4)) {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x55;
        for pdb in [flipped, whole[..at].to_vec()] {
            let document = with_pdb("separate.dxil", pdb);
            let damage = &document.debug_info().damage;
            assert!(damage.iter().all(|it| !it.contains("failed")), "{at}: {damage:?}");
            warnings += damage.len();
            assert!(wgsl(&document).contains("textureSample("));
        }
    }
    assert!(warnings > 50, "{warnings}");
}
