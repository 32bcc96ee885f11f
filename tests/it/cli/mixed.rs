//! Files that hold several things, or not what their names say.

use std::fs;

use super::forms::{Files, STRIPPED, array, bytes_of, hex, part, wgsl};
use super::*;
use crate::support::files_under;

#[test]
fn an_emitted_name_tells_which_of_several_shaders_it_is() {
    let (files, shaders) = (Files::new(), [SCALE, STRIPPED].map(bytes_of));
    let header = |name: &str, bytes| array(&format!("BYTE {name}[]"), bytes, 1, hex);
    let two = files.write("two.h", header("a", &shaders[0]) + &header("b", &shaders[1]));
    files.write("one.h", header("a", &shaders[0]));
    files.write("pack.bin", shaders.concat());
    let out = files.path().join("out");
    dxlens_with("check --emit", &[&out, files.path()]).exits(0);
    dxlens_with("check --container b --emit", &[&out, &two]).exits(0);

    let second = format!("pack.{:#x}", shaders[0].len());
    let expected = [
        ("one", SCALE),
        ("pack.0x0", SCALE),
        (&second, STRIPPED),
        ("two.a", SCALE),
        ("two.b", STRIPPED),
    ];
    assert_eq!(files_under(&out, "wgsl").len(), expected.len());
    for (stem, shader) in expected {
        let emitted = fs::read_to_string(out.join(format!("{stem}.main.wgsl"))).unwrap();
        assert_eq!(emitted, wgsl("", shader), "{stem}");
    }
}

#[test]
fn a_folder_reports_what_is_named_as_a_shader_and_is_none() {
    let files = Files::new();
    let pointer = b"version https://git-lfs.github.com/spec/v1\nsize 4064\n";
    let renamed = [b"DXBX", &bytes_of(SCALE)[4..]].concat();
    for (index, bytes) in [&[][..], &[0; 400], &renamed, pointer, b"404"].iter().enumerate() {
        for extension in ["dxil", "CSO", "dxbc", "png"] {
            files.write(&format!("{index}.{extension}"), bytes);
        }
    }
    files.write("old.cso", b"\0\x03\xff\xff\xff\xff\0\0");
    dxlens_with("check", &[files.path()])
        .exits(2)
        .says("15 unreadable; 6 other files passed over (1 Direct3D 9, 1 Git LFS)")
        .says("git lfs pull")
        .says("this is text");
}

#[test]
fn containers_are_found_however_a_file_starts() {
    let (files, shader) = (Files::new(), bytes_of(SCALE));
    for (start, summary) in [
        (&b"\x03\x02\x23\x07\0\0\x01\0"[..], "1 ok; 1 other file passed over (1 SPIR-V)"),
        (b"BC\xC0\xDE\x35\x14\0\0", "1 ok; 1 other file passed over (1 later LLVM"),
        (b"\x1f\x8b\x08\0\0\0", "1 ok; 1 other file passed over (1 compressed)"),
        (&part(STRIPPED, b"DXIL")[24..], "2 ok\n"),
    ] {
        let bytes = [start, &shader].concat();
        let path = files.write("cache", &bytes);
        dxlens_with("check", &[&path]).exits(0).says(summary);
        assert_eq!(wgsl(&format!("--container {}", start.len()), &path), wgsl("", SCALE));
        let header = files.write("cache.h", array("BYTE a[]", &bytes, 1, hex));
        dxlens_with("check", &[&header]).exits(0).says(&summary[..4]);
    }
}

#[test]
fn a_zip_counts_as_compressed_unless_all_of_it_was_searched() {
    let member = |method: u8, bytes: &[u8]| {
        let size = (bytes.len() as u32).to_le_bytes();
        [&b"PK\x03\x04\x14\0\0\0"[..], &[method], &[0; 9], &size, &size, b"\x01\0\0\0a", bytes]
            .concat()
    };
    let (files, stored) = (Files::new(), member(0, &bytes_of(SCALE)));
    for (method, summary) in [(0, "1 ok\n"), (8, "1 ok; 1 other file passed over (1 compressed)")] {
        let zip = [&stored[..], &member(method, b"\x03\0"), b"PK\x01\x02"].concat();
        dxlens_with("check", &[&files.write("a.zip", zip)]).exits(0).says(summary);
    }
}

#[test]
fn a_misspelled_header_is_reported_with_the_line() {
    let (files, listing) = (Files::new(), run(&format!("dis {SCALE}")).stdout);
    let listing = format!("#if 0\n{listing}#endif\n");
    let line = listing.lines().count() + 10;
    for (width, row, element, cause) in [
        (1, 9, "0x1ff,", format!("line {line} has a number that is too large")),
        (4, 9, "0x1ffffffff,", format!("line {line} has a number that is too large")),
        (1, 9, "1, 0xzz,", format!("line {line} ends the array before its container")),
        (1, 1, "0x44, 0x58, zz,", "no array that starts with `DXBC`".to_owned()),
    ] {
        let spelled = array("const T g_main[]", &bytes_of(SCALE), width, hex);
        let mut rows: Vec<_> = spelled.lines().collect();
        rows[row] = element;
        files.write("shader.h", listing.clone() + &rows.join("\n"));
        dxlens_with("check", &[files.path()]).exits(2).says("1 unreadable").says(&cause);
    }
}

#[test]
fn hlsl_is_hlsl_whatever_its_tables_start_with() {
    let files = Files::new();
    let table = "static const uint t[] = {31, 139, 8, 2};";
    for (name, code) in [("a.hlsl", ""), ("a.txt", "float4 f() : SV_Target {}")] {
        let path = files.write(name, format!("{table} {code}"));
        dxlens_with("translate", &[&path]).exits(2).says("HLSL source with no function `main`");
    }
}
