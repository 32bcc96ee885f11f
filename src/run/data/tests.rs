//! Each way of storing a texel, against numbers worked out by hand.

use ddsfile::DxgiFormat::{self, *};

use super::*;
use crate::run::DataFormat;

/// What a shader of floats reads at the first texel of a file of one block.
fn first_texel(format: DxgiFormat, block: &[u8]) -> Vec<f32> {
    let mut file = include_bytes!("../../../fixtures/data/depth.dds")[..148].to_vec();
    file[16..20].copy_from_slice(&1u32.to_le_bytes());
    file[128..132].copy_from_slice(&(format as u32).to_le_bytes());
    file.extend(block);
    let bytes = dds::read(&file).unwrap().convert(DataFormat::FLOAT, 4, 1).unwrap();
    bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect()
}

#[test]
fn each_storage_gives_what_a_shader_reads() {
    let shared = (256u32 | 128 << 9 | 17 << 27).to_le_bytes();
    let cases: [(_, &[u8], _); 9] = [
        (B8G8R8X8_UNorm, &[255, 0, 51, 0], [0.2, 0.0, 1.0, 1.0]),
        (B5G6R5_UNorm, &[0x21, 0xf8], [1.0, 1.0 / 63.0, 1.0 / 31.0, 1.0]),
        (A8_UNorm, &[51], [0.0, 0.0, 0.0, 0.2]),
        (R8G8B8A8_UNorm_sRGB, &[0, 128, 255, 51], [0.0, 0.215_860_5, 1.0, 0.2]),
        (R9G9B9E5_SharedExp, &shared, [2.0, 1.0, 0.0, 1.0]),
        (R8G8_SNorm, &[0x80, 0x7f], [-1.0, 1.0, 0.0, 1.0]),
        (D32_Float_S8X24_UInt, &[0, 0, 0, 0x3f, 9, 0, 0, 0], [0.5, 0.0, 0.0, 1.0]),
        (BC4_SNorm, &[0x81, 0x7f, 0, 0, 0, 0, 0, 0], [-1.0, 0.0, 0.0, 1.0]),
        (BC1_UNorm, &[0, 0, 0xff, 0xff, 3, 0, 0, 0], [0.0; 4]),
    ];
    for (format, block, wanted) in cases {
        let read = first_texel(format, block);
        assert!(read.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-7), "{format:?}: {read:?}");
    }
}

#[test]
fn a_cube_and_a_volume_are_written_as_they_were_read() {
    let files: [&[u8]; 2] = [
        include_bytes!("../../../fixtures/data/cube.dds"),
        include_bytes!("../../../fixtures/data/volume.dds"),
    ];
    for file in files {
        assert_eq!(dds::write(&dds::read(file).unwrap()).unwrap()[128..], file[128..]);
    }
}

#[test]
fn a_table_may_lack_headings_or_have_cells_of_several_lines() {
    let fields = [crate::run::Field::vector(String::new(), DataFormat::FLOAT, 0, 2)];
    let records = |text| Table::read(text).unwrap().records(&fields, 8);
    let wanted = [1f32, 10.0].map(f32::to_le_bytes).concat();
    assert_eq!(records("Element, m\r\n0, \"1.00\r\n010\"\r\n").unwrap(), wanted);
    assert_eq!(number(DataFormat::new(crate::run::Notation::Unsigned, 2), "-4"), Some(0xfffc));
    assert_eq!(records("1,1e1").unwrap(), wanted);
    assert_eq!(records("1,2\n3,x").unwrap_err().0, "line 2: `x` is not a number of 32 bits");
}

#[test]
fn a_gltf_file_whose_accessors_do_not_suit_it_is_refused_with_the_cause() {
    let text = include_str!("../../../fixtures/data/quad.gltf");
    for (old, new, cause) in [
        ("VEC3", "VEC2", "accessor 0 holds Vec2 of F32, which is not supported for POSITION"),
        ("5123", "5126", "not supported for indices"),
        (r#""POSITION": 0"#, r#""POSITION": 9"#, "it has no accessor 9"),
        (r#""byteOffset": 0"#, r#""byteStride": 4"#, "the elements of accessor 0 overlap"),
        (r#""byteOffset": 48"#, r#""byteOffset": 18446744073709551615"#, "past the end"),
    ] {
        let read = Mesh::from_gltf(text.replace(old, new).as_bytes(), &|_| Err(error("none")));
        let message = read.unwrap_err().0;
        assert!(message.contains(cause), "{message}");
    }
}
