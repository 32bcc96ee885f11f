//! Generated inputs, and their way through the pipeline YAML.

use crate::document::{Document, Prepared, declarations, survey};
use crate::profile::Options;
use crate::run::{DataFormat, Description, Notation, Recipe, Schema, Sender, Size};

const UINT: DataFormat = DataFormat::new(Notation::Unsigned, 4);

pub fn open(path: &str) -> Document {
    let path = format!("{}/{path}.dxil", env!("CARGO_MANIFEST_DIR"));
    Document::from_bytes(std::fs::read(path).unwrap()).unwrap()
}

fn generated(paths: &[&str], recipe: Recipe) -> (Description, Vec<Schema>) {
    let documents: Vec<_> = paths.iter().map(|path| open(path)).collect();
    let stages: Vec<_> = documents.iter().map(|it| (it, &it.entries()[0])).collect();
    let surveys = survey(&stages);
    let description =
        Description::generate(&surveys, &declarations(&stages), recipe, &[], Sender::Library)
            .unwrap();
    let setup = Prepared::new(&description, &stages, &Options::default()).unwrap().setup;
    (description, Schema::all(&setup, &surveys))
}

fn named<'a>(description: &'a Description, name: &str) -> &'a [u8] {
    &description.buffers.iter().find(|it| it.name == name).unwrap().data[0].0
}

#[test]
fn the_code_of_a_stripped_shader_tells_what_its_constants_are_for() {
    for (seed, size) in [(1, 32), (2, 20), (3, 64)] {
        let (description, schemas) =
            generated(&["fixtures/generated/roles"], Recipe { seed, size: Size::square(size) });
        let constants = named(&description, "b0");
        let float = |at| DataFormat::FLOAT.float(DataFormat::FLOAT.read(constants, at).unwrap());
        let integer = |at| UINT.read(constants, at).unwrap();
        for entry in 0..16 {
            let identity = f64::from(entry % 5 == 0);
            assert!((float(4 * entry) - identity).abs() < 0.05, "entry {entry}");
        }
        assert_eq!([float(64), float(68)], [f64::from(1.0 / size as f32); 2]);
        assert_eq!([integer(72), integer(76)], [u64::from(size); 2]);
        assert!((3..=4).contains(&integer(80)) && integer(84) < 4);
        assert_eq!([integer(88), integer(92)], [0, 0]);
        assert!((96..160).step_by(4).all(|at| (0.25..1.0).contains(&float(at))));
        let weights = DataFormat::FLOAT.values(named(&description, "t1"));
        assert!(weights.map(|it| DataFormat::FLOAT.float(it)).all(|it| (0.04..1.0).contains(&it)));
        let names: Vec<_> = schemas[0].fields.iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names[3..7], ["c3", "c4.xy", "c4.zw", "c5"]);
    }
}

#[test]
fn a_seed_decides_every_number() {
    let made =
        |seed| generated(&["assets/examples/lit-pixel"], Recipe { seed, size: Size::square(8) }).0;
    assert_eq!(made(1), made(1));
    for name in ["View", "albedoMap", "lights"] {
        assert_ne!(named(&made(1), name), named(&made(2), name), "{name}");
    }
}

#[test]
fn generated_inputs_come_back_from_their_yaml() {
    for paths in [
        &["assets/examples/lit-pixel"][..],
        &["assets/examples/skinned-vertex"],
        &["assets/examples/lit-pixel", "assets/examples/skinned-vertex"],
        &["assets/examples/particles-compute"],
        &["fixtures/generated/targets"],
        &["fixtures/generated/heaps"],
    ] {
        let (description, schemas) = generated(paths, Recipe { seed: 5, size: Size::square(4) });
        let text = description.to_yaml(None, &schemas).unwrap();
        let read = Description::parse(text.as_bytes()).unwrap();
        // Only the lines may differ.
        let without_lines = |it: &Description| {
            let parts = format!("{it:?}");
            let parts = parts.split("Line(").map(|it| it.trim_start_matches(char::is_numeric));
            parts.collect::<String>()
        };
        assert_eq!(without_lines(&read), without_lines(&description), "{paths:?}");
        assert!(read.buffers.iter().zip(&description.buffers).all(|(a, b)| a.data == b.data));
    }
}

#[test]
fn an_edited_description_keeps_all_but_its_data() {
    let text = "\
# A comment.
Shaders: [{ Stage: Compute, Entry: main }]
Buffers:
  - { Name: 'a b', Format: Float32, Data: [1, -nan, 1e-40] }
  - { Name: Pair, Format: Float16, ArraySize: 2, Data: [[0x3c00], [0x8001]] }

# Another.
PushConstants: [{ Stage: Compute, Values: [{ Format: UInt32, Offset: 4, Data: [7] }] }]
DescriptorSets:
  - Resources: [{ Name: Pair, Kind: Buffer, HeapIndex: 0, VulkanBinding: { Binding: 3 } }]
";
    let mut description = Description::parse(text.as_bytes()).unwrap();
    assert_eq!(description.to_yaml(Some(text), &[]).unwrap(), text);
    DataFormat::FLOAT.write(&mut description.buffers[0].data[0].0, 0, 0xff80_0000);
    UINT.write(&mut description.buffers[2].data[0].0, 0, 9);
    let written = description.to_yaml(Some(text), &[]).unwrap();
    for kept in ["# A comment.", "# Another.", "VulkanBinding: { Binding: 3 }", "-inf, -nan, 1e-40"]
    {
        assert!(written.contains(kept), "{kept}: {written}");
    }
    let read = Description::parse(written.as_bytes()).unwrap();
    assert!(read.buffers.iter().zip(&description.buffers).all(|(a, b)| a.data == b.data));

    // No text gives this NaN's bits back.
    DataFormat::FLOAT.write(&mut description.buffers[0].data[0].0, 0, 0x7fc0_0001);
    assert!(description.to_yaml(Some(text), &[]).is_err());
}
