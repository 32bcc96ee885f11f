//! Names from a file are data: whatever they are, every target's output is valid.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use super::debug::fixture;
use super::root;
use crate::bitcode::{self, Metadata, Module, Type};
use crate::container::{FourCc, Program};
use crate::{Document, Options, Profile, Status, Target, dxil};

/// Every name that `fixtures/debug/names.hlsl` declares.
const DECLARED: &str = "Item first second Settings scale fixed count items tally picture filter \
    table main uv COORDS pick CHOICE color local sum index item weight";

/// Reserved or predeclared in some target.
const WORDS: &str = "loop let fn self enable diagnostic array f32 true main kernel vertex fragment \
    device constant thread threadgroup metal half float4 uint2 namespace template class this and \
    cbuffer register packoffset linear sample in out inout precise matrix row_major technique pass \
    lerp asuint Texture2D SV_Target gl_Position gl_FragCoord GL_ES texture uniform buffer shared \
    layout smooth flat active input output common vec4 sampler2D __LINE__ NULL NAN INFINITY \
    INT_MAX defined assert v1 v12 _e3 _group_0_binding_0_fs type_1 i";

fn strange_texts() -> Vec<String> {
    let short = [
        "",
        " ",
        "_",
        "__",
        "__a",
        "a__b",
        "a_",
        "a_1",
        "a_1_1",
        "a.1",
        "1",
        "9 lives",
        "é",
        "変数",
        "😀",
        "a\u{301}",
        "\u{202e}a",
        "\u{feff}",
        "\0",
        "a\0b",
        "\n",
        "a\r\nb",
        "\x1b[2J",
        "a\u{2028}b",
        "\u{85}b",
        "*/",
        "/*",
        "// a",
        "a\\",
        "\"",
        "#define a",
        "a;}",
        "{}",
        "%s",
    ];
    let long = ["a".repeat(100_000), "a".repeat(64) + "b", "é".repeat(5000), "a_".repeat(40)];
    short.map(str::to_owned).into_iter().chain(long).collect()
}

/// The fixture's debug module has the code, the reflection and the variables, all in one.
fn named_module() -> Module {
    let container = fixture("debug/names").container();
    bitcode::read_program(&Program::parse(container.part(FourCc::ILDB).unwrap()).unwrap()).unwrap()
}

/// `name_for` is given the place of a name in [`DECLARED`].
fn renamed(mut module: Module, name_for: impl Fn(usize) -> String) -> Document {
    let mut replaced = BTreeSet::new();
    let mut rename = |text: &mut String| {
        let prefix = ["hostlayout.", "struct."].iter().fold(0, |length, prefix| {
            length + if text[length..].starts_with(prefix) { prefix.len() } else { 0 }
        });
        if let Some(place) = DECLARED.split(' ').position(|name| *name == text[prefix..]) {
            text.replace_range(prefix.., &name_for(place));
            replaced.insert(place);
        }
    };
    for at in 0..module.metadata.len() {
        if let Metadata::String(text) = module.metadata[at] {
            let mut text = module[text].to_owned();
            rename(&mut text);
            module.metadata[at] = Metadata::String(module.add_text(&text));
        }
    }
    for ty in &mut module.types {
        if let Type::Struct { name: Some(name), .. } = ty {
            rename(name);
        }
    }
    module.globals.iter_mut().for_each(|global| rename(&mut global.name));
    module.functions.iter_mut().for_each(|function| rename(&mut function.name));
    assert_eq!(replaced.len(), DECLARED.split(' ').count());

    let program = dxil::Program::read(&module).unwrap();
    let mut document = Document::from_bytes(fixture("debug/names").bytes()).unwrap();
    // Without parts, the module is all that there is to read names from.
    document.bytes[28..32].fill(0);
    document.entries[0].name.clone_from(&program.entry_points[0].name);
    Document { module, program, ..document }
}

fn outputs(document: &Document) -> impl Iterator<Item = crate::Output> {
    let options =
        Options { profile: Profile::Browser, allow: crate::Allowed::all(), ..Options::default() };
    let translation = document.translate(&document.entries()[0], &options);
    assert_eq!(translation.status(), Status::Ok, "{:#?}", translation.findings());
    Target::ALL.iter().map(move |&target| document.output(&translation, target))
}

/// Every word of the ordinary output: helpers, built-ins and what naga makes up.
fn words_in_use(module: &Module) -> BTreeSet<String> {
    let document = renamed(module.clone(), |place| format!("name{place}"));
    let mut words = BTreeSet::new();
    for output in outputs(&document).filter(|output| output.target() != Target::Spirv) {
        let code = output.text().lines().filter(|line| !line.starts_with("//"));
        let all = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.extend(all.filter(|word| word.starts_with(char::is_alphabetic)).map(str::to_owned));
    }
    for (place, declared) in DECLARED.split(' ').enumerate() {
        let is_shown = words.iter().any(|word| word.starts_with(&format!("name{place}")));
        assert!(is_shown || ["uv", "pick", "item"].contains(&declared), "{declared} is not used");
    }
    words.retain(|word| !word.starts_with("name"));
    words
}

#[track_caller]
fn accepts(command: &mut Command) {
    let ran = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let said = [ran.stdout, ran.stderr].concat();
    assert!(ran.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&said));
}

/// The tests have no compiler for these two languages.
fn assert_no_member_hides_a_type(text: &str) {
    let structs = text.split("\nstruct ").skip(1).filter_map(|rest| rest.split_once(" {\n"));
    for (_, rest) in structs {
        let members = rest.lines().take_while(|line| *line != "};");
        for name in members
            .filter_map(|line| line.strip_suffix(';')?.split(" : ").next()?.rsplit(' ').next())
        {
            assert!(!text.contains(&format!("struct {name} {{")), "{name} in:\n{text}");
        }
    }
}

fn judge(document: &Document, stem: &Path) {
    for output in outputs(document) {
        assert_eq!(output.status(), Status::Ok, "{:?}", output.reason());
        let (text, path) = (output.text(), stem.with_extension(output.target().extension()));
        assert!(text.len() < 100_000, "{text}");
        assert!(text.bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~')), "{text}");
        std::fs::write(&path, output.file_contents(&path)).unwrap();
        match output.target() {
            Target::Spirv => accepts(Command::new("spirv-val").arg(path)),
            Target::Glsl => {
                let flags = text.lines().find_map(|line| line.strip_prefix("// glslangValidator "));
                accepts(Command::new("glslangValidator").args(flags.unwrap().split(' ')).arg(path));
            }
            Target::Hlsl | Target::Msl => assert_no_member_hides_a_type(text),
            _ => {}
        }
    }
}

/// With `DXLENS_ODD_NAMES=FOLDER`, each name is tried in every role, and the outputs stay there.
#[test]
fn any_name_gives_valid_output_in_every_target() {
    let module = named_module();
    let mut names = strange_texts();
    names.extend(WORDS.split(' ').map(str::to_owned).chain(words_in_use(&module)));

    let (kept, scratch) = (std::env::var_os("DXLENS_ODD_NAMES"), tempfile::tempdir().unwrap());
    let folder = kept.as_ref().map_or(scratch.path(), Path::new);
    let step = if kept.is_some() { 1 } else { DECLARED.split(' ').count() / 2 };
    for first in (0..names.len()).step_by(step) {
        let document =
            renamed(module.clone(), |place| names[(first + place) % names.len()].clone());
        judge(&document, &folder.join(format!("from-{first}")));
    }
    for (index, same) in ["", "a", "loop", "\n", "main"].into_iter().enumerate() {
        judge(&renamed(module.clone(), |_| same.to_owned()), &folder.join(format!("same-{index}")));
    }
    accepts(Command::new("node").arg(root().join("scripts/tint-check")).arg(folder));
}
