//! `run --bind`, `--size` and `--save-as`, and descriptions that refer to files.

use std::fs;
use std::path::Path;

use crate::support::{Ran, command, fixture};

const ENGINES: &[&str] = if cfg!(feature = "gpu") { &["cpu", "gpu"] } else { &["cpu"] };

/// A folder with a copy of `fixtures/data`, in which runs start.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for entry in fs::read_dir(fixture("data")).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        Self(folder)
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn run(&self, line: &str) -> Ran {
        let engine = if line.contains("--engine") { "" } else { "--engine cpu" };
        let line = format!("run {line} {engine} --save out");
        command().current_dir(self.path()).args(line.split_whitespace()).output().unwrap().into()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path().join(name), bytes).unwrap();
    }

    fn floats(&self, name: &str) -> Vec<f32> {
        let bytes = self.read(&format!("out/{name}.bin"));
        bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect()
    }

    /// Writes a DDS file of floats that all differ, and gives their bytes.
    fn frame(&self, [width, height]: [u32; 2]) -> Vec<u8> {
        let mut header = self.read("depth.dds")[..148].to_vec();
        for (offset, value) in [(12, height), (16, width), (128, 2)] {
            header[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
        }
        let words = (0..4 * width * height).map(|at| 0x3e00_0001 + 7 * at);
        let texels: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
        self.write("frame.dds", [&header[..], &texels].concat());
        texels
    }
}

#[test]
fn a_frame_reaches_each_engine_bit_for_bit_and_is_saved_by_its_name() {
    let folder = Folder::new();
    let texels = folder.frame([150, 70]);
    fs::create_dir(folder.path().join("saved")).unwrap();
    for engine in ENGINES {
        let bind = "--bind t3,space1=frame.dds --size 150x70 --save-inputs saved/inputs.yaml";
        folder.run(&format!("copy.dxil --engine {engine} {bind}")).exits(0).says("`File`");
        assert!(folder.read("out/copied.bin") == texels, "{engine}");
    }
    let text = String::from_utf8(folder.read("saved/inputs.yaml")).unwrap();
    assert!(text.len() < 2000 && text.contains("File: \"../frame.dds\""), "{text}");
    fs::remove_dir_all(folder.path().join("out")).unwrap();
    folder.run("copy.dxil --inputs saved/inputs.yaml --save-inputs again.yaml").exits(0);
    folder.run("copy.dxil --inputs again.yaml").exits(0);
    assert!(folder.read("out/copied.bin") == texels);

    folder.frame([70, 150]);
    folder.run("copy.dxil --inputs again.yaml").exits(2).says("frame.dds: it holds a 70×150 image");
    folder
        .run("copy.dxil --bind frame=frame.dds --save-inputs frame.dds")
        .exits(2)
        .says("overwrite");
}

#[test]
fn a_large_buffer_of_no_file_is_saved_beside_the_description() {
    let folder = Folder::new();
    let rows: String = (0..1000).map(|at| format!("{at}, 1, 2, 3\n")).collect();
    folder.write("many.csv", rows);
    folder.write("results.bin", vec![1; 1 << 15]);
    let bind = "--bind given=many.csv --bind u0=results.bin";
    folder.run(&format!("records.dxil {bind} --save-inputs inputs.yaml")).exits(0);
    let results = folder.read("out/results.bin");
    fs::remove_file(folder.path().join("many.csv")).unwrap();
    folder.run("records.dxil --inputs inputs.yaml --save-inputs again.yaml").exits(0);
    assert!(folder.read("out/results.bin") == results && folder.read("inputs.yaml").len() < 2000);
    assert_eq!(fs::read_dir(folder.path().join("inputs.data")).unwrap().count(), 1);
}

#[test]
fn cubes_volumes_blocks_and_depth_bind_over_generated_inputs() {
    let folder = Folder::new();
    let bind = "--bind sky=cube.dds --bind fog=volume.dds --bind t2=bc1.dds --bind t3=depth.dds --bind t4=depth.dds";
    for engine in ENGINES {
        folder.run(&format!("shapes.dxil --engine {engine} {bind}")).exits(0);
        assert_eq!(folder.floats("results")[..5], [31.0, 5.0, 1.0, 1.0, 7.0], "{engine}");
    }
}

#[test]
fn saved_outputs_load_again() {
    let folder = Folder::new();
    let texels = folder.frame([5, 3]);
    folder.run("copy.dxil --size 5x3 --bind frame=frame.dds --save-as png,exr,dds,csv").exits(0);
    let table = String::from_utf8(folder.read("out/copied.csv")).unwrap();
    assert!(table.starts_with("x,y,z,r,g,b,a\n0,0,0,0.12500001,") && table.lines().count() == 16);
    for format in ["exr", "dds", "png"] {
        folder.run(&format!("copy.dxil --size 5x3 --bind frame=out/copied.{format}")).exits(0);
        match format {
            "png" => assert_eq!(folder.floats("copied"), [32.0 / 255.0; 60]),
            _ => assert_eq!(folder.read("out/copied.bin"), texels),
        }
    }
    folder.run("records.dxil --save-as csv,png").exits(0).says("no output can be saved as png");
    let results = folder.read("out/results.bin");
    folder.run("records.dxil --bind u0=out/results.csv").exits(0);
    assert!(folder.read("out/results.bin") == results);
}

#[test]
fn images_keep_their_precision() {
    let folder = Folder::new();
    let deep = image::ImageBuffer::from_pixel(700, 1, image::Rgb([1u16, 2, 65535]));
    deep.save(folder.path().join("a.png")).unwrap();
    let bright = image::Rgb32FImage::from_pixel(700, 1, image::Rgb([512.0, 256.0, 0.0]));
    bright.save(folder.path().join("a.hdr")).unwrap();
    let white = image::RgbImage::from_pixel(700, 1, image::Rgb([255; 3]));
    ["a.tga", "a.jpg"].iter().for_each(|name| white.save(folder.path().join(name)).unwrap());
    for (format, wanted) in [
        ("png", [1.0 / 65535.0, 2.0 / 65535.0, 1.0, 1.0]),
        ("hdr", [512.0, 256.0, 0.0, 1.0]),
        ("tga", [1.0; 4]),
        ("jpg", [1.0; 4]),
    ] {
        folder.run(&format!("copy.dxil --size 700x1 --bind frame=a.{format}")).exits(0);
        assert_eq!(folder.floats("copied")[4 * 699..], wanted, "{format}");
        let whole = folder.read(&format!("a.{format}"));
        folder.write(&format!("cut.{format}"), &whole[..whole.len() * 3 / 4]);
        folder
            .run(&format!("copy.dxil --bind frame=cut.{format}"))
            .exits(2)
            .says("cannot bind cut.");
    }
}

#[test]
fn renderdocs_constants_and_buffers_bind_in_any_encoding() {
    let folder = Folder::new();
    for name in ["constants.csv", "lights.csv"] {
        let text = format!("\u{feff}{}", String::from_utf8(folder.read(name)).unwrap());
        let wide = text
            .replace('\n', "\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>();
        folder.write(&format!("wide-{name}"), wide);
    }
    for prefix in ["", "wide-"] {
        let bind = format!("--bind b0={prefix}constants.csv --bind given={prefix}lights.csv");
        folder.run(&format!("records.dxil {bind}")).exits(0);
        let wanted = [1.0, 2.0, 3.0, 4.0, 6.0, 7.0, 8.0, -5.0, 2.0, 4.0, 1.5, -4.0];
        assert_eq!(folder.floats("results")[..12], wanted);
    }
}

#[test]
fn a_mesh_is_drawn_in_the_order_of_its_indices() {
    let folder = Folder::new();
    let corners = [[-1.0, -1.0, 0.0, 0.0], [1.0, -1.0, 1.0, 0.0], [1.0; 4], [-1.0, 1.0, 0.0, 1.0]];
    let wanted = [0, 1, 2, 0, 2, 3].map(|at| corners[at]).concat();
    folder.run("corners.dxil --save-inputs torus.yaml").exits(0);
    for format in ["obj", "gltf", "csv"] {
        folder.run(&format!("corners.dxil --bind Vertices=quad.{format}")).exits(0);
        assert_eq!(folder.floats("VertexOutputs"), wanted, "{format}");
    }
    let bind = "--bind Vertices=quad.obj --save-inputs quad.yaml";
    folder.run(&format!("corners.dxil --inputs torus.yaml {bind}")).exits(0);
    folder.run("corners.dxil --inputs quad.yaml").exits(0);
    assert_eq!(folder.floats("VertexOutputs"), wanted);
}

#[test]
fn a_file_that_is_damaged_mismatched_or_outsized_is_refused_with_its_cause() {
    let folder = Folder::new();
    let mut cube = folder.read("cube.dds");
    folder.write("cut.dds", &cube[..200]);
    cube[12..20].copy_from_slice(&[16384u32; 2].map(u32::to_le_bytes).concat());
    folder.write("huge.dds", cube);
    folder.write("odd.bin", [0; 17]);
    folder.write("text.png", "not a picture");
    folder.write("far.obj", "v 0 0 0\nf 1 2 3\n");
    for (line, cause) in [
        ("copy.dxil --bind frame=cut.dds", "calls for 240 bytes of texels, and it has 52"),
        ("copy.dxil --bind frame=huge.dds", "the limit is 1024 MiB"),
        ("copy.dxil --bind frame=text.png", "the PNG file is damaged"),
        ("copy.dxil --bind frame=cube.dds", "a 2×2 cube map, and the shader declares a Texture2D"),
        ("copy.dxil --bind frame=quad.obj", "it holds a mesh"),
        ("copy.dxil --bind t3=bc1.dds", "frame (t3,space1)"),
        ("copy.dxil --bind frame=bc1.dds --bind t3,space1=bc1.dds", "another file"),
        ("copy.dxil --bind b0=constants.csv", "line 3: the shader has no constant `turn`"),
        ("copy.dxil --size 4097x1", "from 1 to 4096"),
        ("shapes.dxil --bind fog=cube.dds", "declares a Texture3D"),
        ("records.dxil --bind t0=odd.bin", "17 bytes, which is no multiple of the 16"),
        ("records.dxil --bind b0=odd.bin", "the constants take 76"),
        ("records.dxil --bind t0=quad.csv", "a row has 5 numbers, and an element has 4"),
        ("corners.dxil --bind Vertices=far.obj", "the OBJ file is damaged"),
        ("corners.dxil --bind Vertices=lights.csv", "none of the attributes POSITION, TEXCOORD"),
    ] {
        folder.run(line).exits(2).says(cause);
    }
}

#[test]
fn each_sample_has_its_own_value_on_each_engine() {
    let folder = Folder::new();
    let texels = folder.frame([2, 8]);
    let red = |at: usize| f32::from_le_bytes(texels[16 * at..][..4].try_into().unwrap());
    let mut array = folder.read("frame.dds");
    for (offset, value) in [(12, 2u32), (140, 4)] {
        array[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
    }
    folder.write("array.dds", array);
    let mut generated = Vec::new();
    for engine in ENGINES {
        let reds = |options: &str| {
            folder.run(&format!("resolve.dxil --engine {engine} {options}")).exits(0);
            folder.floats("reds")[..4].to_vec()
        };
        generated.push(reds("--save-inputs inputs.yaml"));
        assert_eq!(reds("--inputs inputs.yaml"), generated[0], "{engine}");
        assert_eq!(reds("--bind frame=array.dds"), [0, 4, 8, 12].map(red), "{engine}");
        assert_eq!(reds("--bind frame=frame.dds"), [red(0); 4], "{engine}");
    }
    assert!(generated[0].windows(2).all(|it| it[0] != it[1]), "{generated:?}");

    folder.frame([64, 32]);
    folder.run("resolve.dxil --bind frame=frame.dds --save-inputs large.yaml").exits(0);
    assert!(String::from_utf8(folder.read("large.yaml")).unwrap().contains("frame.dds"));
    folder.run("resolve.dxil --inputs large.yaml").exits(0);
    assert_eq!(folder.floats("reds")[..4], [red(0); 4]);
}

#[test]
fn a_full_hd_frame_reaches_each_engine_bit_for_bit_from_a_short_description() {
    let folder = Folder::new();
    let texels = folder.frame([1920, 1080]);
    let mut inputs = "--bind frame=frame.dds --size 1920x1080 --save-inputs inputs.yaml";
    // The first run saves what the others load.
    for engine in ENGINES.last().into_iter().chain(ENGINES) {
        folder.run(&format!("copy.dxil --engine {engine} --time-limit 600 {inputs}")).exits(0);
        assert!(folder.read("out/copied.bin") == texels, "{engine} {inputs}");
        fs::remove_dir_all(folder.path().join("out")).unwrap();
        inputs = "--inputs inputs.yaml";
    }
    assert!(folder.read("inputs.yaml").len() < 2000);
}

#[test]
fn a_description_that_refers_to_files_has_a_version_and_a_later_one_is_refused() {
    let folder = Folder::new();
    folder.run("shapes.dxil --inputs shapes.yaml").exits(0);
    folder.run("copy.dxil --size 2 --save-inputs first.yaml").exits(0);
    let text = |name| String::from_utf8(folder.read(name)).unwrap();
    assert!(!text("first.yaml").contains("Version"));
    for (from, to, size) in [("first", "second", [64, 64]), ("second", "third", [32, 128])] {
        folder.frame(size);
        fs::rename(folder.path().join("frame.dds"), folder.path().join(format!("{to}.dds")))
            .unwrap();
        let bind = format!("--bind frame={to}.dds");
        folder
            .run(&format!("copy.dxil --inputs {from}.yaml {bind} --save-inputs {to}.yaml"))
            .exits(0);
    }
    assert!(text("third.yaml").starts_with("Version: 2\nShaders:"), "{}", text("third.yaml"));
    folder.write(
        "later.yaml",
        format!("Unknown: 1\n{}", text("third.yaml").replace("Version: 2", "Version: 3")),
    );
    folder
        .run("copy.dxil --inputs later.yaml")
        .exits(2)
        .says("later.yaml:2: the description has version 3");
}

#[test]
fn a_table_binds_as_a_spreadsheet_saves_it() {
    let folder = Folder::new();
    let text = String::from_utf8(folder.read("lights.csv")).unwrap();
    folder.run("records.dxil --bind given=lights.csv").exits(0);
    let wanted = folder.floats("results");
    for variant in [
        text.replace(", ", ";"),
        text.replace(", ", "\t").to_uppercase(),
        format!("sep=;\r\n{}", text.replace(',', ";")),
        text.lines().map(|line| format!(",{line},\n")).collect(),
    ] {
        folder.write("variant.csv", &variant);
        folder.run("records.dxil --bind given=variant.csv").exits(0);
        assert_eq!(folder.floats("results"), wanted, "{variant}");
    }
    for (variant, cause) in [
        (text.replace(", ", ";").replace(".00", ",50"), "line 2: `0,50` is not a number"),
        (format!("My lights\n{text}"), "line 1: the table must start with its headings"),
    ] {
        folder.write("variant.csv", variant);
        folder.run("records.dxil --bind given=variant.csv").exits(2).says(cause);
    }
}
