//! Descriptions that are read, and the errors of those that are not.

use super::*;
use crate::dxil::Stage;
use crate::interface::Source;
use crate::profile::Format;

const TEXT: &str = "\
Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - Name: In
    Format: Int16
    Channels: 2
    ArraySize: 2
    Data: [[1, -2], # a comment with a [
[0x10, 4]
    ]
  - { Name: Out, Format: Float32, FillSize: 8, FillValue: 1.5 }
  - { Name: Wanted, Format: Float32, Data: [1.5,, nan] }
Results:
  - { Result: Test, Rule: BufferFloatULP, ULPT: 1, Actual: Out, Expected: Wanted }
DescriptorSets:
  - Resources:
    - { Name: In, Kind: Buffer, DirectXBinding: { Register: 3, Space: 1 } }
    - { Name: Out, Kind: RWStructuredBuffer, HeapIndex: 7 }
DispatchParameters:
  DispatchGroupCount: [2, 3, 4]
";

fn parse(text: &str) -> Result<Description, InputError> {
    Description::parse(text.as_bytes())
}

#[test]
fn a_description_is_read_with_any_line_ending() {
    let description = parse(TEXT).unwrap();
    assert_eq!(
        *description.buffers[0].data,
        [Bytes(vec![1, 0, 254, 255]), Bytes(vec![16, 0, 4, 0])]
    );
    assert_eq!(description.buffers[1].data[0].0, 1.5f32.to_le_bytes().repeat(2));
    assert_eq!(description.work, Work::Dispatch([2, 3, 4]));
    assert_eq!(parse(&format!("\u{feff}{}", TEXT.replace('\n', "\r\n"))), Ok(description));
}

#[test]
fn utf_16_is_read_if_it_has_its_mark() {
    let marked = format!("\u{feff}{TEXT}");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = marked.encode_utf16().flat_map(order).collect();
        assert_eq!(Description::parse(&bytes), parse(TEXT));
        assert!(Description::parse(&bytes[2..]).unwrap_err().message.contains("byte-order mark"));
    }
    assert_eq!(Description::parse(b"Shaders:\n# caf\xe9").unwrap_err().line, 2);
}

#[test]
fn a_mismatch_names_the_buffer_the_element_and_both_values() {
    let description = parse(TEXT).unwrap();
    let found: Vec<_> =
        description.checks[0].mismatches(&description.buffers).map(|it| it.to_string()).collect();
    assert_eq!(found, ["Out[1] is 1.5 (0x3fc00000), expected NaN (0x7fc00000)"]);
}

#[test]
fn an_array_takes_consecutive_registers() {
    let setup = Setup::new(&parse(TEXT).unwrap(), &[]).unwrap();
    let view = |source| match setup.view(source, Stage::Compute) {
        Some((_, View::Buffer(view))) => Some((view.buffer.0, view.array_index, view.format)),
        _ => None,
    };
    let register = |text: &str| Source::Register(text.parse().unwrap());
    assert_eq!(view(register("t4,space1")), Some((0, 1, Some(Format::Rg16Sint))));
    assert_eq!(view(register("t5,space1")), None);
    assert_eq!(view(Source::ResourceHeap(7)), Some((1, 0, None)));
}

#[test]
fn an_error_names_its_line_and_what_is_missing() {
    let deep = "[".repeat(100);
    for (from, to, line, message) in [
        ("    Format: Int16\n", "", 4, "Buffers: `Format` is missing"),
        ("Int16", "Int17", 5, "expected one of Hex8, "),
        ("Channels: 2", "Chanels: 2", 6, "found `Chanels`"),
        ("Channels: 2", "Format: Int16", 6, "duplicated key"),
        ("ArraySize: 2", "ArraySize: 3", 8, "ArraySize is 3, but Data has 2 lists"),
        ("[0x10, 4]", "[0x10, 40000]", 9, "found `40000`"),
        ("[0x10, 4]", "[0x10]", 8, "differ in length"),
        ("[0x10, 4]", &deep, 9, "nests more than"),
        (", FillSize: 8, FillValue: 1.5", "", 11, "`Data` or `FillSize` is missing"),
        ("FillSize: 8", "FillSize: 4000000000", 11, "more than 256 MiB"),
        ("FillSize: 8", "FillSize: 12", 14, "`Out` and `Wanted` have 12 and 8 bytes"),
        ("ULPT: 1, ", "", 14, "`ULPT` is missing"),
        ("Actual: Out", "Actual: Gone", 14, "one of the Buffers, found `Gone`"),
        ("Actual: Out", "Actual: In", 14, "the same float Format"),
        (", Space: 1", "", 17, "DirectXBinding: `Space` is missing"),
        ("Kind: Buffer", "Kind: Texture2D", 4, "`OutputProps` is missing"),
        (", HeapIndex: 7", "", 18, "`DirectXBinding` or `HeapIndex` is missing"),
        (
            "RWStructuredBuffer, HeapIndex: 7",
            "Buffer, DirectXBinding: { Register: 4, Space: 1 }",
            18,
            "t4,space1 is bound twice",
        ),
        ("Kind: Buffer", "Kind: Buffer, Visibility: Pixel", 17, "expected one of All, found"),
        ("HeapIndex: 7", "HeapIndex: 7, Visibility: All", 18, "all stages share the heaps"),
        ("[2, 3, 4]", "[2, 3]", 20, "three numbers"),
        ("[2, 3, 4]", "[2, 3", 20, "not YAML"),
        ("Compute", "Miss", 1, "stage is missing"),
        (TEXT, "", 1, "empty"),
    ] {
        let error =
            parse(&TEXT.replacen(from, to, 1)).and_then(|it| Setup::new(&it, &[])).unwrap_err();
        assert!(error.line == line && error.message.contains(message), "{to}: {error}");
    }
}

#[test]
fn a_description_that_is_cut_short_names_a_line_that_it_has() {
    let complete = TEXT.find("  - Resources").unwrap() - 1;
    for length in 0..complete {
        let error = parse(&TEXT[..length]).unwrap_err();
        assert!(
            (1..=TEXT[..length].lines().count().max(1)).contains(&error.line),
            "{length}: {error}"
        );
    }
}
