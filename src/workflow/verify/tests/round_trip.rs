//! Decompiled fixtures go through DXC, and are held to their originals.

use super::*;
use crate::workflow::{Verdict, Verification, VerifyOptions, dxc_arguments_in};

fn read(path: &Path) -> Document {
    Document::from_bytes(std::fs::read(path).unwrap()).unwrap()
}

fn verify(document: &Document, hlsl: &str) -> Verification {
    let options = VerifyOptions { seeds: 1, ..VerifyOptions::default() };
    Verification::of_hlsl(document, hlsl, &dxc(), &options).unwrap()
}

/// The verdict on each container whose path starts with one of `starts`. None may differ.
fn verdicts(starts: &[&str], judge: fn(&Document, &str) -> Verification) -> Vec<Verdict> {
    let paths = starts.iter().flat_map(|start| {
        glob::glob(&format!("{}/{start}*.dxil", env!("CARGO_MANIFEST_DIR"))).unwrap()
    });
    let verdict = |path: std::path::PathBuf| {
        println!("{}", path.display());
        let document = read(&path);
        let verification = judge(&document, &document.decompile().ok()?.text);
        assert_ne!(verification.verdict, Verdict::Differs, "{verification:#?}");
        Some(verification.verdict)
    };
    paths.filter_map(|path| verdict(path.unwrap())).collect()
}

#[test]
fn decompiled_shaders_keep_their_results() {
    let verdicts = verdicts(&["fixtures/readable/", "fixtures/decompiled/"], verify);
    assert!(verdicts.iter().filter(|&&it| it == Verdict::Same).count() >= 12, "{verdicts:?}");
}

#[test]
fn folded_offsets_keep_their_names_and_a_precise_mad_stays_one() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/decompiled");
    let text = |name| read(&folder.join(name)).decompile().unwrap().text;
    let table = text("folded-offsets.dxil");
    assert!(table.contains("].isOn") && table.contains("% 3].y"), "{table}");
    assert!(text("precise-product.dxil").contains("mad("));
}

#[test]
fn every_stage_keeps_its_interface() {
    let folders = ["assets/examples/", "fixtures/harness/", "fixtures/mesh/", "fixtures/rays/p"];
    let verdicts = verdicts(&folders, |original, hlsl| {
        let arguments = dxc_arguments_in(hlsl).unwrap().join(" ");
        Verification::of_interfaces(original, &compile(&arguments, hlsl))
    });
    assert!(verdicts.len() >= 30, "{verdicts:?}");
}

#[test]
fn a_spoiled_output_differs() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/readable");
    let document = read(&folder.join("geometry-intrinsics.dxil"));
    let hlsl = document.decompile().unwrap().text;
    assert_eq!(verify(&document, &hlsl).verdict, Verdict::Same);
    let spoiled = edited(&hlsl, &[("normalize(", "saturate(")]);
    assert_eq!(verify(&document, &spoiled).verdict, Verdict::Differs);
}
