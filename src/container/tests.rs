use super::*;

const PARTS: &[u8] = include_bytes!("../../fixtures/reader/parts.dxil");
const ROOT_1_0: &[u8] = include_bytes!("../../fixtures/reader/parts-root-1-0.dxil");
const LIBRARY: &[u8] = include_bytes!("../../fixtures/reader/library.dxil");

fn part<'a>(file: &'a [u8], fourcc: &[u8; 4]) -> Part<'a> {
    *Container::parse(file).expect("a container").part(FourCc(*fourcc)).expect("the part")
}

fn summary(part: Part) -> Vec<String> {
    let rows = part.summary().expect("a sound part");
    rows.iter().map(|row| format!("{}: {}", row.label, row.value)).collect()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn container_of(fourcc: &[u8; 4]) -> Vec<u8> {
    [&b"DXBC"[..], &[0; 16], &words(&[1, 44, 1, 36]), fourcc, &[0; 4]].concat()
}

fn error(file: &[u8]) -> String {
    Container::parse(file)
        .and_then(|container| container.program())
        .expect_err("a refusal")
        .to_string()
}

#[test]
fn the_program_header_locates_the_bitcode() {
    let program = Program::parse(&part(LIBRARY, b"DXIL")).expect("a program");
    assert_eq!(program.kind, ShaderKind::Library);
    assert_eq!(format!("{} {}", program.shader_model, program.dxil_version), "6.3 1.3");
    assert!(program.bitcode.starts_with(b"BC\xC0\xDE"));
    assert!(LIBRARY[program.bitcode_offset..].starts_with(program.bitcode));
}

#[test]
fn parts_say_what_the_source_declares() {
    assert_eq!(
        summary(part(PARTS, b"ISG1")),
        ["SV_Position0: float, register 0.xyzw, system value", "TEXCOORD2: float, register 1.xy"]
    );
    assert_eq!(summary(part(PARTS, b"SFI0")), ["features: wave ops"]);
    assert_eq!(
        summary(part(PARTS, b"PSV0")),
        [
            "entry: main",
            "stage: pixel",
            "signature elements: 2 in, 1 out",
            "b1, space2: constant buffer",
            "s0: sampler",
            "t3 to t4: Texture2D"
        ]
    );
    assert_eq!(
        summary(part(LIBRARY, b"RDAT")),
        [
            "sky: miss shader, payload of 16 bytes",
            "twice: library function, needs doubles",
            "totals: raw buffer, u2, space1"
        ]
    );
}

#[test]
fn the_debug_file_is_named_after_the_hash() {
    let hash = summary(part(PARTS, b"HASH"));
    assert_eq!(hash[1], "covers: the code and its source");
    assert_eq!(summary(part(PARTS, b"ILDN")), [hash[0].replace("hash", "debug file") + ".pdb"]);
}

#[test]
fn root_signatures_1_0_and_1_1_read_alike() {
    let expected = [
        "flags: deny hull",
        "parameter 0 (all stages): 3 constants at b1, space2",
        "parameter 1 (pixel): table of t3 to t4; u1 and up at offset 8",
        "parameter 2 (all stages): descriptor at t9",
        "static sampler s0 (all stages): min linear, mag point, mip point, wrap/border/wrap, white border",
        "static sampler s4 (all stages): anisotropic x4, compare less or equal, wrap/wrap/wrap, up to level 2.5",
    ];
    for (file, version) in [(ROOT_1_0, "version: 1.0"), (PARTS, "version: 1.1")] {
        let rows = summary(part(file, b"RTS0"));
        assert_eq!(rows[0], version);
        assert_eq!(rows[1..], expected);
    }
}

#[test]
fn samplers_of_root_signature_1_2_have_flags() {
    let sampler = |register, flags| {
        words(&[0, 3, 3, 3, 0, 1, 0, 0, 0, f32::MAX.to_bits(), register, 0, 0, flags])
    };
    let bytes = &[words(&[3, 0, 0, 2, 24, 0]), sampler(1, 0), sampler(7, 2)].concat();
    assert_eq!(
        summary(Part { fourcc: FourCc::RTS0, offset: 0, bytes })[3],
        "static sampler s7 (all stages): min point, mag point, mip point, clamp/clamp/clamp, unnormalised coordinates"
    );
}

#[test]
fn the_oldest_pipeline_state_is_read_by_its_stored_sizes() {
    let bytes = &words(&[24, 0, 0, 0, 0, 0, u32::MAX, 2, 16, 2, 0, 5, 5, 7, 1, 0, u32::MAX]);
    assert_eq!(
        summary(Part { fourcc: FourCc(*b"PSV0"), offset: 0, bytes }),
        ["b5: constant buffer", "u0 and up, space1: writable raw buffer"]
    );
}

#[test]
fn other_kinds_of_file_say_what_they_are() {
    assert!(
        error(&container_of(b"SHEX"))
            .starts_with("at byte 36 (0x24): this is a Shader Model 4 or 5")
    );
    assert!(error(&container_of(b"RTS0")).contains("a root signature alone"));
    assert!(error(&container_of(b"WHAT")).contains("no DXIL part"));
    assert!(error(b"float4 main()").contains("does not start with `DXBC`"));
    assert!(error(b"").contains("empty"));
}

#[test]
fn every_truncation_is_reported_within_the_file() {
    for length in 1..LIBRARY.len() {
        let error = Container::parse(&LIBRARY[..length]).expect_err("a refusal");
        assert!(error.cause.contains("cut short") && error.offset <= length, "{length}: {error}");
    }
}

#[test]
fn a_damaged_optional_part_leaves_the_code_readable() {
    let size_field = part(PARTS, b"PSV0").offset - 4;
    let mut file = PARTS.to_vec();
    file[size_field..][..4].fill(0xFF);
    let container = Container::parse(&file).expect("a container");
    assert_eq!(container.damage.iter().map(|error| error.offset).collect::<Vec<_>>(), [size_field]);
    assert_eq!(container.program().expect("the code").kind, ShaderKind::Pixel);
}

/// An empty root signature, with the digest that Direct3D's serialiser gives it.
fn signed() -> Vec<u8> {
    let header = [0x4342_5844, 0xd64a_fc1d, 0x5dc2_7735, 0x9eda_cb4a, 0x6bd8_a7fa, 1, 68, 1, 36];
    [words(&header), b"RTS0".to_vec(), words(&[24, 1, 0, 24, 0, 24, 0])].concat()
}

#[test]
fn digests_are_told_apart() {
    let with = |range: std::ops::Range<usize>, byte| {
        let mut file = signed();
        file[range].fill(byte);
        Digest::of(&file).expect("a container")
    };
    assert_eq!(with(0..0, 0), Digest::Valid);
    assert_eq!(with(67..68, 1), Digest::Wrong);
    assert_eq!(with(4..20, 0), Digest::Unsigned);
    assert_eq!(with(4..20, 1), Digest::Bypass);
    assert_eq!(with(4..20, 2), Digest::PreviewBypass);
    assert_eq!(Digest::of(&[signed(), vec![7]].concat()), Ok(Digest::Valid));
    assert!(Digest::of(&signed()[..30]).is_err());
}

#[test]
fn signing_covers_the_last_byte_at_every_length() {
    let mut file = signed();
    file[4..20].fill(0);
    sign(&mut file).expect("a container");
    assert_eq!(file, signed());
    for size in 69..200 {
        file.push(0);
        file[24] = size;
        sign(&mut file).expect("a container");
        assert_eq!(Digest::of(&file), Ok(Digest::Valid));
        file[usize::from(size) - 1] = 1;
        assert_eq!(Digest::of(&file), Ok(Digest::Wrong));
    }
}
