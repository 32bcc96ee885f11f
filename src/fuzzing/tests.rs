//! Seeded damage to the fixtures must cause no panic.

use std::fs;
use std::path::Path;

use super::*;
use crate::container::Container;
use crate::document::{contained, on_large_stack};

type Sample = (String, Vec<u8>);

fn files_in(folder: &str, extensions: &[&str]) -> Vec<Sample> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let wanted =
        paths.filter(|path| extensions.iter().any(|it| path.extension() == Some(it.as_ref())));
    let files: Vec<_> =
        wanted.map(|path| (path.display().to_string(), fs::read(path).unwrap())).collect();
    assert!(!files.is_empty());
    files
}

/// The code of each fixture that is small enough for many rounds.
fn bitcodes() -> Vec<Sample> {
    let code = |(name, file): Sample| {
        Some((name, Container::parse(&file).ok()?.program().ok()?.bitcode.to_vec()))
    };
    files_in("fixtures", &["dxil"])
        .into_iter()
        .filter_map(code)
        .filter(|it| it.1.len() < 6000)
        .collect()
}

fn assert_no_panic(target: fn(&[u8]), inputs: impl Iterator<Item = Sample> + Send) {
    let panic =
        |(name, bytes): Sample| Some(format!("{name}: {}", contained(|| target(&bytes)).err()?));
    let panics: Vec<_> = on_large_stack(|| inputs.filter_map(panic).collect()).unwrap();
    assert!(panics.is_empty(), "{}", panics.join("\n"));
}

fn damaged(samples: &[Sample], rounds: u32) -> impl Iterator<Item = Sample> {
    samples.iter().flat_map(move |(name, bytes)| {
        // From the content, so that a new fixture changes no other's damage.
        let first = bytes.iter().fold(0u32, |sum, &byte| sum.wrapping_mul(31) ^ u32::from(byte));
        (0..rounds).map(move |round| {
            let mut bytes = bytes.clone();
            mutate_in_place(&mut bytes, first.wrapping_add(round));
            if round % 16 == 15 {
                bytes.truncate(first.wrapping_mul(round) as usize % bytes.len());
            }
            (format!("{name}, round {round}"), bytes)
        })
    })
}

#[test]
#[should_panic(expected = "sample: inside")]
fn a_panic_that_the_program_contains_fails_these_tests() {
    let target = |_: &[u8]| uncontained(|| drop(contained(|| panic!("inside"))));
    assert_no_panic(target, [("sample".to_owned(), Vec::new())].into_iter());
}

#[test]
fn damaged_containers_cause_no_panic() {
    let mut samples = files_in("fixtures/reader", &["dxil"]);
    samples.extend(files_in("fixtures/debug", &["dxil", "pdb"]));
    let cache = [&b"cache"[..], &samples[0].1, &samples[1].1].concat();
    samples.push(("a cache".to_owned(), cache));
    assert_no_panic(container, damaged(&samples, 48));
}

#[test]
fn damaged_bitcode_causes_no_panic() {
    assert_no_panic(bitcode, damaged(&bitcodes(), 6));
}

#[test]
fn damaged_shaders_translate_without_a_panic() {
    let samples = bitcodes();
    let is_read = |(_, bytes): &Sample| Document::from_bytes(&bytes[..]).is_ok();
    let readable: Vec<_> = damaged(&samples, 12).filter(is_read).collect();
    assert!(readable.len() > samples.len(), "most damage never reaches the translator");
    assert_no_panic(translator, readable.into_iter());
}

#[test]
fn damaged_text_causes_no_panic() {
    let mut samples = files_in("fixtures/cli", &["hlsl"]);
    let start = &files_in("fixtures/cli", &["dxil"])[0].1[..64];
    let text = format!("#if 0\n'\n#endif\n/* a */ char a[] = {{{start:?}, '\\n', -1}}; // \"b\"");
    samples.push(("UTF-16".to_owned(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()));
    samples.push(("a header".to_owned(), text.into()));
    assert_no_panic(header, damaged(&samples, 256));
}

#[test]
fn damaged_descriptions_cause_no_panic() {
    assert_no_panic(pipeline, damaged(&files_in("fixtures", &["yaml"]), 4));
}

#[test]
fn damaged_textures_tables_and_meshes_cause_no_panic() {
    assert_no_panic(data, damaged(&files_in("fixtures/data", &["dds", "csv", "obj", "gltf"]), 400));
}

#[test]
fn damaged_references_to_files_cause_no_panic() {
    let samples = files_in("fixtures/data", &["yaml"]);
    let refers = |it: &Sample| {
        Description::parse_with(&it.1, &referred_to).is_ok_and(|it| !it.files.is_empty())
    };
    assert!(samples.iter().any(refers));
    assert_no_panic(pipeline, damaged(&samples, 400));
}
