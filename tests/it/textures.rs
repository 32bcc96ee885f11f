//! What a pipeline description cannot say of a view: packed formats and samples. The fixtures in
//! `fixtures/textures` cover the rest.

use crate::support::{Ran, dxlens_with, fixture};

fn on_view_fixture(line: &str, name: &str) -> Ran {
    dxlens_with(line, &[&fixture(&format!("textures/views/{name}.dxil"))])
}

#[test]
fn an_ordinary_sample_needs_no_helper_and_no_directive() {
    let ran = on_view_fixture("translate", "plain").exits(0);
    assert!(!ran.stdout.contains("diagnostic("), "{}", ran.stdout);
    ran.prints("textureSample(albedo, smooth_sampler, ");
}

#[test]
fn a_storage_texture_is_a_buffer_only_where_the_profile_lacks_its_format() {
    on_view_fixture("translate --profile browser --feature texture-formats-tier2", "plain")
        .exits(0)
        .prints("texture_storage_2d<rgba16float, read_write>");
    on_view_fixture("translate --profile browser --format u1=r32float", "plain")
        .exits(0)
        .prints("texture_storage_2d<r32float, read_write>");
    on_view_fixture("check --json --profile browser", "plain").exits(0).prints("texture-in-buffer");
    on_view_fixture("check --json --profile browser --no-emulation", "plain")
        .exits(1)
        .prints("unsupported-texture");
}

#[test]
fn a_format_of_the_wrong_kind_is_refused() {
    on_view_fixture("check --json --format u1=rgba8uint", "plain").exits(1).prints("wrong-format");
    on_view_fixture("check --json --format u1=rgb32float", "plain").exits(1).prints("wrong-format");
}

#[test]
fn sampler_feedback_is_refused() {
    on_view_fixture("check --json", "feedback").exits(1).prints("no-sampler-feedback");
}

#[cfg(feature = "gpu")]
mod on_the_gpu {
    use super::*;

    /// Runs a shader whose u0 and u1 hold these words, and gives their words afterwards.
    fn run(name: &str, flags: &str, texels: &[u32], value: &[u32]) -> [Vec<u32>; 2] {
        let folder = tempfile::tempdir().unwrap();
        let description = format!(
            "Shaders: [{{ Stage: Compute, Entry: main }}]
Buffers:
  - {{ Name: Texels, Format: Hex32, Data: {texels:?} }}
  - {{ Name: Value, Format: Hex32, Stride: 16, Data: {value:?} }}
DescriptorSets:
  - Resources:
    - {{ Name: Texels, Kind: RWBuffer, DirectXBinding: {{ Register: 0, Space: 0 }} }}
    - {{ Name: Value, Kind: RWStructuredBuffer, DirectXBinding: {{ Register: 1, Space: 0 }} }}
"
        );
        let (inputs, shader) =
            (folder.path().join("inputs.yaml"), fixture(&format!("textures/views/{name}.dxil")));
        std::fs::write(&inputs, description).unwrap();
        let paths =
            [shader.as_path(), "--inputs".as_ref(), &inputs, "--save".as_ref(), folder.path()];
        dxlens_with(&format!("run {flags}"), &paths).exits(0);
        ["Texels.bin", "Value.bin"].map(|file| {
            let bytes = std::fs::read(folder.path().join(file)).unwrap();
            bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
        })
    }

    /// A format, a buffer's words, its first texel, and its words once the second is stored.
    type Case<T> = (&'static str, &'static [u32], [T; 4], &'static [u32]);

    #[test]
    fn packed_floats_convert_as_in_direct3d() {
        let cases: [Case<f32>; 9] = [
            ("rgba8unorm", &[0x6633_ff00, 1], [0.0, 1.0, 0.2, 0.4], &[0x6633_ff00, 0x0080_ff00]),
            ("bgra8unorm", &[0x6633_ff00, 1], [0.2, 1.0, 0.0, 0.4], &[0x6633_ff00, 0x0000_ff80]),
            ("rgba8snorm", &[0x7f81_8000, 1], [0.0, -1.0, -1.0, 1.0], &[0x7f81_8000, 0x0040_7f81]),
            ("r8unorm", &[0xaabb_cc33], [0.2, 0.0, 0.0, 1.0], &[0xaabb_0033]),
            ("rg16unorm", &[0x3333_ffff, 1], [1.0, 0.2, 0.0, 1.0], &[0x3333_ffff, 0xffff_0000]),
            ("r16snorm", &[0x1234_8000], [-1.0, 0.0, 0.0, 1.0], &[0x8001_8000]),
            (
                "rgb10a2unorm",
                &[0x9550_03ff, 1],
                [1.0, 0.0, 1.0 / 3.0, 2.0 / 3.0],
                &[0x9550_03ff, 0x200f_fc00],
            ),
            ("rg11b10ufloat", &[0x7020_03c0, 1], [1.0, 2.0, 0.5, 1.0], &[0x7020_03c0, 0x7020_0000]),
            (
                "rgba16float",
                &[0xc000_3c00, 0x3800, 1, 1],
                [1.0, -2.0, 0.5, 0.0],
                &[0xc000_3c00, 0x3800, 0x4000_bc00, 0x7e00_3800],
            ),
        ];
        let stored = [-1.0, 2.0, 0.5, f32::NAN].map(f32::to_bits);
        for (format, before, first, after) in cases {
            let [texels, loaded] =
                run("convert-float", &format!("--format u0={format}"), before, &stored);
            assert_eq!(texels, after, "{format}");
            let loaded: Vec<_> = loaded.into_iter().map(f32::from_bits).collect();
            assert!(
                loaded.iter().zip(first).all(|(a, b)| (a - b).abs() < 1e-6),
                "{format}: {loaded:?}"
            );
        }
    }

    #[test]
    fn packed_integers_extend_and_clamp() {
        let cases: [Case<i32>; 4] = [
            ("rgba8uint", &[0xff03_0201, 1], [1, 2, 3, 255], &[0xff03_0201, 0x0905_ffff]),
            ("rgb10a2uint", &[0x9550_03ff, 1], [1023, 0, 341, 2], &[0x9550_03ff, 0xc05f_fd2c]),
            ("rg8sint", &[0xaaaa_7f80], [-128, 127, 0, 1], &[0x807f_7f80]),
            ("rgb32sint", &[1, 2, 3, 0, 0, 0], [1, 2, 3, 1], &[1, 2, 3, 300, 0xfffe_ee90, 5]),
        ];
        let stored = [300, -70_000, 5, 9].map(i32::cast_unsigned);
        for (format, before, first, after) in cases {
            let name = if format.ends_with("sint") { "convert-int" } else { "convert-uint" };
            let [texels, loaded] = run(name, &format!("--format u0={format}"), before, &stored);
            assert_eq!(
                (&texels[..], &loaded[..]),
                (after, &first.map(i32::cast_unsigned)[..]),
                "{format}"
            );
        }
    }

    #[test]
    fn a_texture_in_a_buffer_has_the_documented_layout() {
        let before = [1, 1, 2, 4, 10, 11, 12, 13, 20, 21, 22, 23];
        let [texels, values] = run("samples", "", &before, &[0; 16]);
        assert_eq!(texels, [1, 1, 2, 4, 10, 11, 99, 13, 20, 21, 22, 23]);
        let expected = [[1, 1, 2, 4], [21, 0, 0, 0], [-2, -6, 2, 6], [6, -2, 0, 0]];
        assert_eq!(values, expected.map(|row| row.map(i32::cast_unsigned)).concat());
    }

    #[test]
    fn a_multisampled_texture_makes_a_pipeline() {
        on_view_fixture("check --json --pipeline", "multisampled").exits(0).prints("\"created\"");
    }
}
