//! Each form that a shader comes in gives the WGSL of the plain container.

use std::fs;
use std::path::{Path, PathBuf};

use super::*;
use crate::support::{command, root};

pub const STRIPPED: &str = "fixtures/readable/stripped.dxil";

/// A temporary folder to write forms into.
pub struct Files(tempfile::TempDir);

impl Files {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::write(&path, bytes).unwrap();
        path
    }
}

pub fn bytes_of(fixture: &str) -> Vec<u8> {
    fs::read(root().join(fixture)).unwrap()
}

pub fn wgsl(flags: &str, path: impl AsRef<Path>) -> String {
    let text = dxlens_with(&format!("translate {flags}"), &[path.as_ref()]).exits(0).stdout;
    assert!(text.contains("fn "), "{text}");
    text
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

pub fn part(fixture: &str, name: &[u8; 4]) -> Vec<u8> {
    let bytes = bytes_of(fixture);
    let mut starts = (0..word(&bytes, 28)).map(|index| word(&bytes, 32 + 4 * index));
    let start = starts.find(|&start| bytes[start..].starts_with(name)).unwrap();
    bytes[start + 8..][..word(&bytes, start + 4)].to_vec()
}

pub fn container_of(name: &[u8; 4], part: &[u8]) -> Vec<u8> {
    let size = part.len() as u32;
    let header = [1, 44 + size, 1, 36].map(u32::to_le_bytes).concat();
    [&b"DXBC"[..], &[0; 16], &header, name, &size.to_le_bytes(), part].concat()
}

pub fn array(declaration: &str, bytes: &[u8], width: usize, spell: fn(u64) -> String) -> String {
    let value = |chunk: &[u8]| chunk.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    let numbers: Vec<_> = bytes.chunks(width).map(value).map(spell).collect();
    let rows: Vec<_> = numbers.chunks(12).map(|row| row.join(", ")).collect();
    format!("{declaration} = {{\n  {}\n}};\n", rows.join(",\n  "))
}

pub fn hex(value: u64) -> String {
    format!("{value:#04x}")
}

#[test]
fn a_wrapped_container_is_found_with_its_offset() {
    let (files, shader) = (Files::new(), bytes_of(SCALE));
    let decoy = b"MZ\0\0 not DXBC, only its name, with enough text for a header";
    for (before, after) in [(&decoy[..], &b"\0tail"[..]), (b"\x01", b""), (b"", b"padding")] {
        let path = files.write("material.uasset", [before, &shader, after].concat());
        assert_eq!(wgsl("", &path), wgsl("", SCALE));
        let info = dxlens_with("info --json", &[&path]).exits(0).json();
        assert_eq!(info[0]["offset"].as_u64().unwrap_or(0), before.len() as u64);
    }
}

#[test]
fn each_container_of_a_cache_is_listed_and_can_be_chosen() {
    let (first, old) = (bytes_of(SCALE), container_of(b"SHEX", &[0; 8]));
    let (files, second) = (Files::new(), 7 + first.len() + old.len());
    let path =
        files.write("cache", [&b"CACHE\0\0"[..], &first, &old, &bytes_of(STRIPPED)].concat());

    dxlens_with("translate", &[&path])
        .exits(2)
        .says(&format!("at 0x7, {second:#x}"))
        .says("--container");
    assert_eq!(wgsl("--container 7", &path), wgsl("", SCALE));
    assert_eq!(wgsl("", format!("{}@{second:#x}", path.display())), wgsl("", STRIPPED));
    dxlens_with("dis --container 8", &[&path]).exits(2).says("no container is at 0x8");
    dxlens_with("info", &[&path])
        .exits(0)
        .prints("cache@0x7: cs_6")
        .prints(&format!("at byte {second}"));
    let ran = dxlens_with("check --json", &[&path])
        .exits(0)
        .says("1 file: 2 ok")
        .says("1 Shader Model 4");
    let offsets: Vec<_> = ran.json().iter().map(|line| line["offset"].clone()).collect();
    assert_eq!(offsets, [7, second]);
}

#[test]
fn a_cut_container_in_a_cache_costs_only_itself() {
    let (files, shader) = (Files::new(), bytes_of(SCALE));
    let path = files.write("cache", [&shader[..], &shader, &shader[..200]].concat());
    dxlens_with("check", &[&path]).exits(2).says("2 ok, 1 unreadable").says("cut short");
}

#[test]
fn headers_are_read_in_every_spelling_and_encoding() {
    let (files, shader, expected) = (Files::new(), bytes_of(SCALE), wgsl("", SCALE));
    let listing = run(&format!("dis {SCALE}")).stdout;
    let from_dxc = format!("#if 0\n; it's /* a listing\n{listing}\n#endif\n\n")
        + &array("const unsigned char g_main[]", &shader, 1, hex);
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{mark}// é\n{from_dxc}").encode_utf16().flat_map(bytes).collect()
    };
    let headers = [
        from_dxc.clone().into_bytes(),
        from_dxc.replace('\n', "\r\n").into(),
        from_dxc.replace('\n', "\r").into(),
        format!("\u{feff}{from_dxc}").into(),
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
        utf16("", u16::to_le_bytes),
        array("const BYTE g_main[]", &shader, 1, |byte| byte.to_string()).into(),
        array("char g_main[]", &shader, 1, |byte| (byte as i8).to_string()).into(),
        array("static const DWORD g_main[]", &shader, 4, |word| format!("{word:#x}u")).into(),
        array("uint64_t g_main[]", &shader, 8, |word| format!("{word:#X}ULL")).into(),
        array("char g_main[]", &shader, 1, |byte| format!("(char){byte}")).into(),
        array("std::byte g_main[]", &shader, 1, |byte| format!("std::byte{{{byte}}}")).into(),
        array("char g_main[]", &shader, 1, |byte| format!("\"\\x{byte:x}\""))
            .replace(',', "")
            .into(),
        array("uint8_t g_main[]", &[&b"wrapper"[..], &shader].concat(), 1, hex).into(),
    ];
    for (index, header) in headers.iter().enumerate() {
        let path = files.write("shader.txt", header);
        assert_eq!(wgsl("--container g_main", &path), expected, "header {index}");
    }
}

#[test]
fn a_header_of_many_arrays_names_each() {
    let files = Files::new();
    let old = array("const DWORD old[]", &container_of(b"SHEX", &[0; 8]), 4, hex);
    let both = old + &array("const BYTE scale[]", &bytes_of(SCALE), 1, hex);
    assert_eq!(wgsl("", files.write("both.h", &both)), wgsl("", SCALE));

    let text = both + &array("const DWORD stripped[]", &bytes_of(STRIPPED), 4, hex);
    let path = files.write("many.h", &text);
    dxlens_with("translate", &[&path]).exits(2).says("at scale, stripped");
    assert_eq!(wgsl("--container stripped", &path), wgsl("", STRIPPED));
    let lines = dxlens_with("check --json", &[&path]).exits(0).json();
    let offset = lines[1]["offset"].as_u64().unwrap() as usize;
    assert!(lines[1]["array"] == "stripped" && text[offset..].starts_with("0x43425844"));
    assert_eq!(wgsl(&format!("--container {offset}"), &path), wgsl("", STRIPPED));
}

#[test]
fn code_without_its_other_parts_is_read() {
    let (files, code) = (Files::new(), part(STRIPPED, b"DXIL"));
    for bytes in [&code[24..], &code, &container_of(b"DXIL", &code)] {
        let path = files.write("shader.bc", bytes);
        assert_eq!(wgsl("", &path), wgsl("", STRIPPED));
        let summary = |path| dxlens_with("info --json", &[path]).exits(0).json().remove(0);
        let kind = |path| {
            let parts = summary(path)["parts"].as_array().unwrap().clone();
            let code = parts.into_iter().find(|part| part["name"] == "DXIL").unwrap();
            code["summary"].as_array().unwrap()[..3].to_vec()
        };
        assert_eq!(kind(&path), kind(Path::new(STRIPPED)));
    }
}

#[test]
fn the_signature_does_not_matter() {
    let (files, mut shader) = (Files::new(), bytes_of(SCALE));
    for digest in [0, 0xA5] {
        shader[4..20].fill(digest);
        assert_eq!(wgsl("", files.write("shader.cso", &shader)), wgsl("", SCALE));
    }
}

#[test]
fn a_pdb_is_the_shader_that_it_holds() {
    assert_eq!(wgsl("", "fixtures/debug/separate.pdb"), wgsl("", "fixtures/debug/separate.dxil"));
    run("translate fixtures/debug/slim.pdb").exits(2).says("-Zi in place of -Zs");
}

#[test]
fn a_root_signature_alone_is_shown() {
    let (files, signature) = (Files::new(), part("fixtures/reader/parts.dxil", b"RTS0"));
    let path = files.write("root.bin", container_of(b"RTS0", &signature));
    dxlens_with("info", &[&path]).exits(0).prints("rootsig_1_1").prints("static sampler");
    dxlens_with("check", &[&path]).exits(0).prints("a root signature alone");
    for name in ["dis", "translate"] {
        dxlens_with(name, &[&path]).exits(2).says("a root signature alone");
    }
}

#[test]
fn other_kinds_say_what_they_are_and_a_folder_counts_them() {
    let files = Files::new();
    let spirv = b"\x03\x02\x23\x07\0\0\x01\0\0\0\0\0\x09\0\0\0".to_vec();
    let kinds = [
        (container_of(b"SHEX", &[0; 8]), "Shader Model 4 or 5"),
        (array("DWORD a[]", &container_of(b"SHDR", &[0; 8]), 4, hex).into(), "Shader Model 4 or 5"),
        (array("uint32_t a[]", &spirv, 4, hex).into(), "SPIR-V"),
        (spirv, "SPIR-V"),
        (run(&format!("dis {SCALE}")).stdout.into(), "LLVM text"),
        (b"BC\xC0\xDE\x35\x14\0\0".to_vec(), "later LLVM"),
        (b"\x1f\x8b\x08\0\0\0".to_vec(), "compressed (gzip)"),
        (b"\x78\x9c\x03\0\0\0".to_vec(), "compressed (zlib)"),
        ([&b"\x28\xb5\x2f\xfd"[..], &bytes_of(SCALE)[..99]].concat(), "compressed (Zstandard)"),
        ([&b"PAK\0"[..], &bytes_of(SCALE)[..99]].concat(), "compressed or cut short"),
    ];
    for (index, (bytes, kind)) in kinds.iter().enumerate() {
        let path = files.write(&format!("{index}.dxil"), bytes);
        let ran = dxlens_with("translate", &[&path]).exits(2).says(kind);
        assert!(
            !ran.stderr.contains("corrupt") && !ran.stderr.contains("at byte"),
            "{}",
            ran.stderr
        );
    }
    files.write("shader", bytes_of(SCALE));
    files.write("source.hlsl", bytes_of("fixtures/cli/scale.hlsl"));
    dxlens_with("check", &[files.path()])
        .exits(0)
        .says("1 ok; 11 other files passed over (4 compressed, 2 SPIR-V, 2 Shader Model 4 or 5")
        .says("1 HLSL source");
}

#[cfg(unix)]
#[test]
fn hlsl_goes_through_the_dxc_on_the_path() {
    use std::os::unix::fs::PermissionsExt;

    let files = Files::new();
    let source = files.write("blur.txt", bytes_of("fixtures/cli/scale.hlsl"));
    let with_dxc = |flags: &str| {
        let mut command = command();
        command.env_remove("DXC").env_remove("VULKAN_SDK");
        command.env("PATH", files.path()).args(flags.split_whitespace()).arg(&source);
        Ran::from(command.output().unwrap())
    };
    with_dxc("translate").exits(2).says("no `dxc` is on the PATH");

    // It stands in for the compiler: it notes its arguments, and gives what the real one gave.
    let script = format!(
        "#!/bin/sh\necho \"$@\" > \"$0.arguments\"\nfor last; do :; done\n\
         case \"$*\" in *BROKEN*) printf 'blur:3: error: \\033[2Jno\\n  ^\\n' >&2; exit 5;; esac\n\
         echo 'blur:1: warning: odd' >&2; echo 'warning: DXIL signing library not found' >&2\n\
         /bin/cp {SCALE} \"$last\"\n"
    );
    fs::set_permissions(files.write("dxc", script), fs::Permissions::from_mode(0o755)).unwrap();
    let arguments = || fs::read_to_string(files.path().join("dxc.arguments")).unwrap();
    assert_eq!(with_dxc("translate").exits(0).stdout, wgsl("", SCALE));
    assert!(arguments().contains("blur.txt -T cs_6_0 -Fo "), "{}", arguments());
    with_dxc("check --shader-model cs_6_2 --entry main --dxc-arg -DA=1").exits(0);
    assert!(arguments().contains("blur.txt -T cs_6_2 -E main -DA=1 -Fo "), "{}", arguments());
    for name in ["translate", "info", "check"] {
        let ran = with_dxc(name).exits(0).says("blur:1: warning: odd\n");
        assert!(!ran.stderr.contains("signing"), "{}", ran.stderr);
    }
    with_dxc("info --entry absent")
        .exits(2)
        .says("no function `absent`")
        .says("such as `main`")
        .says("--entry");
    with_dxc("dis --dxc-arg -DBROKEN").exits(2).says("blur:3: error: \\u{1b}[2Jno\n  ^\n");
}
