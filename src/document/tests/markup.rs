//! Whatever the user calls things, the output stays valid and has the names and the notes.

use std::sync::Arc;

use rayon::prelude::*;

use super::{FIXTURES, root, unvalidated};
use crate::bitcode::Module;
use crate::dxil::{Layout, Marked, Markup, Remark};
use crate::finding::InstructionId;
use crate::{Document, Options, Status, Target};

/// Keywords, built-ins, names that the printers use themselves, and plain ones. Each comes often.
const NAMES: &str = "loop float4 main min v12 sample in speed vec3f WaveActiveSum i mul uint index \
    register texture thread_id half filter dot Texture2D kernel InterlockedAdd";
const NOTE: &str = "enable subgroups\n*/ /* } é \\";

fn members(layout: &Layout, outer: &[u32]) -> Vec<Vec<u32>> {
    let each = layout.members().iter().flat_map(|member| {
        let offsets = [outer, &[member.offset]].concat();
        members(&member.layout, &offsets).into_iter().chain([offsets])
    });
    each.collect()
}

/// Every resource and member, and about half of the values.
fn marked_all_over(document: &Document, seed: usize) -> Document {
    let (resources, guessed) = (&document.program().resources, document.guessed_resources());
    let mut all = Vec::new();
    for (id, _) in resources.iter() {
        let register = resources.linked_register(id);
        let layout = document.reflection()[id].layout.as_ref();
        let layout = layout.or_else(|| guessed.get(id.index())?.layout.as_ref());
        all.push(Marked::Resource(register));
        all.extend(
            layout.iter().flat_map(|it| members(it, &[])).map(|it| Marked::Member(register, it)),
        );
    }
    for (function, declared) in (0..).zip(&document.module().functions) {
        let insts = (0..).zip(declared.body.iter().flat_map(|body| &body.insts));
        let values = insts
            .filter(|(index, it)| it.ty != Module::VOID_TYPE && (*index as usize + seed) % 5 < 3);
        all.extend(values.map(|(index, _)| Marked::Instruction(InstructionId { function, index })));
    }
    let names =
        NAMES.split_whitespace().cycle().skip(seed).zip([true, false, false].into_iter().cycle());
    let remarks = names.map(|(name, has_note)| Remark {
        name: Some(name.into()),
        note: has_note.then(|| NOTE.into()),
    });
    document.with_markup(Arc::new(all.into_iter().zip(remarks).collect()))
}

fn small_fixtures() -> impl ParallelIterator<Item = (usize, &'static (String, Document))> {
    FIXTURES.par_iter().enumerate().filter(|(_, (_, it))| it.instruction_count() < 600)
}

#[test]
fn awkward_names_and_notes_leave_the_wgsl_valid() {
    let options = Options { validate: true, ..unvalidated() };
    let fault = |(seed, (name, document)): (usize, &(String, Document))| {
        let (entry, marked) = (document.entries().first()?, marked_all_over(document, seed));
        let translation = marked.translate(entry, &options);
        let is_new = translation.status() != Status::Ok
            && document.translate(entry, &options).status() == Status::Ok;
        is_new.then(|| format!("{name}: {}", translation.findings()[0].message))
    };
    let faults: Vec<_> = small_fixtures().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn awkward_names_and_notes_leave_the_hlsl_valid() {
    let compile = |document: &Document| {
        let text = &document.decompile().map_err(|error| error.to_string())?.text;
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("shader.hlsl"), text).unwrap();
        let mut dxc = std::process::Command::new(root().join("scripts/dxc"));
        dxc.args(text.lines().next().unwrap().split(' ').skip(2)).current_dir(&folder);
        let ran = dxc.args(["shader.hlsl", "-Fo", "shader.dxil"]).output().unwrap();
        if ran.status.success() { Ok(()) } else { Err(String::from_utf8(ran.stderr).unwrap()) }
    };
    let fault = |(seed, (name, document)): (usize, &(String, Document))| {
        let log = compile(&marked_all_over(document, seed)).err()?;
        compile(document).is_ok().then(|| format!("{name}: {log:.400}"))
    };
    let is_sampled = |(seed, (name, _)): &(usize, &(String, Document))| {
        seed % 5 == 0 || name.starts_with("assets") || name.contains("strip")
    };
    assert_eq!(compile(&FIXTURES[0].1), Ok(()));
    let faults: Vec<_> = small_fixtures().filter(is_sampled).filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_stripped_shader_gets_the_names_in_every_language() {
    let (_, document) =
        FIXTURES.iter().find(|it| it.0 == "fixtures/readable/stripped.dxil").unwrap();
    let listing = document.listing();
    let product = listing.lines().find(|line| line.text.contains("%16 = fmul")).unwrap();
    let crate::dxil::listing::LineKind::Instruction(function, inst) = product.kind else {
        panic!()
    };
    let remark = |name: &str, note: Option<&str>| Remark {
        name: Some(name.into()),
        note: note.map(Into::into),
    };
    let markup = Markup::from([
        (
            Marked::Instruction(InstructionId { function: function.0, index: inst.0 }),
            remark("scaled", Some("no bias yet")),
        ),
        (Marked::Resource("t3".parse().unwrap()), remark("albedo", Some("in sRGB"))),
        (Marked::Member("b1".parse().unwrap(), vec![16]), remark("black_level", None)),
    ]);
    let marked = document.with_markup(Arc::new(markup));
    assert!(
        marked.disassembly().contains("%scaled = fmul")
            && marked.disassembly().contains("%17 = fmul")
    );

    let translation = marked.translate(&marked.entries()[0], &Options::default());
    let wgsl = translation.wgsl().unwrap();
    assert!(wgsl.contains("    // no bias yet\n    let scaled = "), "{wgsl}");
    assert!(
        wgsl.contains("// in sRGB\n@group(1) @binding(3) var albedo")
            && wgsl.contains("scaled + b1.black_level"),
        "{wgsl}"
    );
    let (span, _) = translation.source_map().at(wgsl.find("return").unwrap()).unwrap();
    assert!(wgsl[span].starts_with("return scaled"));

    let others =
        [Target::Msl, Target::Spirv].map(|it| marked.output(&translation, it).text().to_owned());
    for text in others.into_iter().chain([marked.decompile().unwrap().text]) {
        for part in ["albedo", "black_level", "scaled", "no bias yet", "in sRGB"] {
            assert!(text.contains(part), "no {part} in\n{text}");
        }
    }
}
