//! Decompiled fixtures go through DXC, and are held to their originals.

use rayon::prelude::*;

use super::*;
use crate::workflow::{Verdict, Verification, VerifyOptions};

fn read(path: &Path) -> Document {
    Document::from_bytes(std::fs::read(path).unwrap()).unwrap()
}

fn verify(document: &Document, hlsl: &str) -> Result<Verification, String> {
    let options = VerifyOptions { seeds: 1, ..VerifyOptions::default() };
    Verification::of_hlsl(document, hlsl, &dxc(), &options).map_err(|it| it.to_string())
}

#[test]
fn decompiled_shaders_keep_their_interface_and_their_results() {
    let folders = [
        "assets/examples",
        "fixtures/readable",
        "fixtures/decompiled",
        "fixtures/stages",
        "fixtures/mesh",
        "fixtures/harness",
        "fixtures/rays",
    ];
    let paths = folders.iter().flat_map(|folder| {
        glob::glob(&format!("{}/{folder}/*.dxil", env!("CARGO_MANIFEST_DIR"))).unwrap()
    });
    let paths: Vec<_> = paths.map(Result::unwrap).collect();
    let verdict = |path: &Path| {
        let document = read(path);
        let hlsl = document.decompile().map_err(|it| it.to_string())?;
        let verification = verify(&document, &hlsl.text)?;
        match verification.verdict {
            Verdict::Differs => Err(format!("{verification:#?}")),
            verdict => Ok(verdict),
        }
    };
    let verdicts: Vec<_> = (paths.par_iter())
        .map(|path| verdict(path).unwrap_or_else(|it| panic!("{}: {it}", path.display())))
        .collect();
    let same = verdicts.iter().filter(|&&it| it == Verdict::Same).count();
    assert!(same >= 20, "only {same} of {} are shown to be the same", verdicts.len());
}

#[test]
fn a_spoiled_output_differs() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/readable");
    let document = read(&folder.join("geometry-intrinsics.dxil"));
    let hlsl = document.decompile().unwrap().text;
    assert_eq!(verify(&document, &hlsl).unwrap().verdict, Verdict::Same);
    let spoiled = edited(&hlsl, &[("normalize(", "saturate(")]);
    assert_eq!(verify(&document, &spoiled).unwrap().verdict, Verdict::Differs);
}
