//! `dxlens run` on ray-tracing libraries without a description.

use std::fs;
use std::path::Path;

use dxlens::workflow::{Inputs, Run};
use dxlens::{Document, Options};

use crate::support::{dxlens_with, root};

const SIDE: usize = 33;
const MIDDLE: usize = SIDE * SIDE / 2;
const FRONT_FACE: u32 = 0xfe;
const BACK_FACE: u32 = 0xff;

/// The words that a run leaves in some buffers.
fn outputs<const N: usize>(library: &str, entry: &str, names: [&str; N]) -> [Vec<u32>; N] {
    let document = Document::open(root().join(format!("fixtures/rays/{library}.dxil"))).unwrap();
    let entries = document.stages_around(document.entry(entry).unwrap());
    let stages: Vec<_> = entries.into_iter().map(|it| (&document, it)).collect();
    let (inputs, options) =
        (Inputs::generate(&stages, 1, SIDE as u32).unwrap(), Options::default());
    let results = Run::new(&stages, &inputs, &options).unwrap().interpret().unwrap();
    assert_eq!(results.findings().count(), 0, "{:?}", results.findings().next());
    names.map(|name| {
        let known: Vec<_> = inputs.buffer_names().collect();
        let bytes = results.buffer(name).unwrap_or_else(|| panic!("no {name} in {known:?}"));
        bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect()
    })
}

fn texel<const N: usize>(words: &[u32], at: usize) -> [f32; N] {
    words.as_chunks::<N>().0[at].map(f32::from_bits)
}

#[track_caller]
fn assert_near<const N: usize>(got: [f32; N], wanted: [f32; N]) {
    assert!(got.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-3), "{got:?} for {wanted:?}");
}

#[test]
fn the_scene_is_put_before_the_rays_and_each_payload_finds_its_shaders() {
    for entry in ["Primary", "Surface", "Sky", "Unshadowed"] {
        let [image] = outputs("traced", entry, ["Image"]);
        assert_eq!(texel(&image, 0), [0.25, 0.5, 1.0, 0.0], "{entry}");
        // The ray enters and leaves the ball, and its shadow ray misses.
        let [u, v, light, surfaces] = texel(&image, MIDDLE);
        assert!(u > 0.0 && v > 0.0 && u + v < 1.0, "{entry}");
        assert_eq!([light, surfaces], [0.75, 2.0], "{entry}");
    }
}

#[test]
fn a_shader_that_no_ray_reaches_gets_the_camera() {
    let [density] = outputs("traced", "Haze", ["payload.density"]);
    assert_eq!(density, [7; SIDE * SIDE]);
}

#[test]
fn a_lone_ray_generation_shader_sees_barycentrics_and_distance() {
    let [image] = outputs("lone-generation", "Lone", ["Image"]);
    assert_eq!(texel(&image, 0), [0.0; 4]);
    let [u, v, w, t] = texel(&image, MIDDLE);
    assert_near([u + v + w], [1.0]);
    // The ball's facets lie just inside a sphere that starts 2 away.
    assert!((2.0..2.05).contains(&t), "{t}");
}

#[test]
fn an_intersection_shader_shows_its_hits() {
    let [t, kind, normal] = outputs("parts", "Sphere", ["hit.t", "hit.kind", "attributes.normal"]);
    assert_eq!([kind[0], kind[MIDDLE]], [0, 9]);
    // From (0, 0.125, -2) along (0, -0.0625, 1), to a sphere of radius 0.5 around (0, 0, 0.5).
    assert_near(texel(&t, MIDDLE), [2.0039]);
    assert_near(texel(&normal, MIDDLE), [0.0, 0.0, -1.0]);
}

#[test]
fn an_any_hit_shader_decides_which_face_is_hit() {
    let [visits, kind] = outputs("parts", "Inside", ["payload.visits", "hit.kind"]);
    assert_eq!([visits[0], visits[MIDDLE], kind[MIDDLE]], [0, 2, BACK_FACE]);
    assert!(!kind.contains(&FRONT_FACE));
}

#[test]
fn a_miss_shader_runs_for_every_direction() {
    let [toward] = outputs("parts", "Compass", ["payload.toward"]);
    assert_near(texel(&toward, MIDDLE), [0.0, -0.0624, 0.9981]);
    assert_near(texel(&toward, 0), [-0.3705, 0.3159, 0.8734]);
}

#[test]
fn a_callable_shader_gets_ramps() {
    let [value, wide] = outputs("parts", "Square", ["parameter.value", "parameter.wide"]);
    assert_eq!(texel(&value, MIDDLE), [0.25, 0.25]);
    assert_eq!(wide[2 * MIDDLE..][..2], [0, 4u32.wrapping_neg()]);
}

#[test]
fn attributes_that_nothing_reports_are_generated() {
    let [weight, given] = outputs("parts", "Weigh", ["payload.weight", "Strange"]);
    assert_eq!(texel(&weight, MIDDLE), [f32::from_bits(given[1]) + 2.0]);
}

#[test]
fn endless_recursion_is_cut_off_with_a_note() {
    let [depth] = outputs("parts", "Endless", ["payload.depth"]);
    assert_eq!(depth, [4; SIDE * SIDE]);
    let line = "run fixtures/rays/parts.dxil --entry Endless --engine cpu";
    dxlens_with(line, &[])
        .exits(0)
        .says("nest over 4 deep")
        .says("a stand-in camera runs 32 by 32");
}

const CASES: [&str; 9] = [
    "traced.dxil",
    "traced.dxil --entry Surface",
    "lone-generation.dxil",
    "parts.dxil --entry Sphere",
    "parts.dxil --entry Inside",
    "parts.dxil --entry Compass",
    "parts.dxil --entry Square",
    "parts.dxil --entry Weigh",
    "parts.dxil --entry Endless",
];

#[test]
fn saved_inputs_give_the_same_outputs() {
    for case in CASES {
        let folder = tempfile::tempdir().unwrap();
        let [yaml, first, second] = ["a.yaml", "1", "2"].map(|it| folder.path().join(it));
        let line = format!("run fixtures/rays/{case} --engine cpu");
        let (save, load) = (Path::new("--save-inputs"), Path::new("--inputs"));
        dxlens_with(&format!("{line} --size 8 --save"), &[&first, save, &yaml]).exits(0);
        dxlens_with(&format!("{line} --save"), &[&second, load, &yaml]).exits(0);
        for file in fs::read_dir(&first).unwrap().map(Result::unwrap) {
            let again = fs::read(second.join(file.file_name())).unwrap();
            assert!(fs::read(file.path()).unwrap() == again, "{case}: {:?}", file.file_name());
        }
    }
}

#[test]
fn both_engines_agree() {
    for case in CASES {
        dxlens_with(&format!("run fixtures/rays/{case} --size 8 --engine both"), &[]).exits(0);
    }
}

#[test]
fn a_camera_that_does_not_fit_is_an_error_at_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let (yaml, line) = (folder.path().join("a.yaml"), "run fixtures/rays/parts.dxil --engine cpu");
    dxlens_with(&format!("{line} --entry Compass --size 4 --save-inputs"), &[&yaml]).exits(0);
    let text = fs::read_to_string(&yaml).unwrap();
    for (old, new, message) in [
        ("[4, 4, 1]", "[4, 5, 1]", "a texture of the size of DispatchGroupCount"),
        ("Lens: Camera", "Lens: Direction", "64 bytes or more"),
        ("  Camera:", "  RayGen: { ShaderName: Compass }\n  Camera:", "exclude each other"),
    ] {
        fs::write(&yaml, text.replace(old, new)).unwrap();
        dxlens_with(&format!("{line} --inputs"), &[&yaml]).exits(2).says(message);
    }
}

#[test]
fn a_node_says_why_it_does_not_run() {
    let document = Document::open(root().join("fixtures/stages/nodes.dxil")).unwrap();
    let line = format!("run fixtures/stages/nodes.dxil --entry {}", document.entries()[0].name());
    dxlens_with(&line, &[]).exits(2).says("a node of a work graph");
}
