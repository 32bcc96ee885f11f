//! What the fuzz targets and the mutation test run. Any panic here is a fault, even one that the
//! program would contain.

mod mutate;
#[cfg(test)]
mod tests;

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::container::bare_bitcode;
use crate::document::{self, Document, Prepared, uncontained};
use crate::files::{self, Facts};
use crate::profile::{Options, Profile};
use crate::run::{Data, DataError, Description, FileKind, Recipe, Schema, Sender, Size};

pub use mutate::mutate_in_place;

/// A library's further entry points would only slow the search.
const MAX_ENTRIES: usize = 3;
const MAX_CONTAINERS: usize = 8;
const MAX_COPIED_BYTES: usize = 256 << 20;

/// Any file: the search for containers, PDBs, and every part.
pub fn container(file: &[u8]) {
    uncontained(|| {
        for bytes in files::containers_in(file).into_iter().take(MAX_CONTAINERS) {
            let Ok(document) = Document::from_bytes(bytes) else { continue };
            let container = document.container();
            black_box(container.parts.iter().map(|part| part.summary()).collect::<Vec<_>>());
            black_box((container.debug_name(), container.source_files().is_ok()));
            black_box((document.reflection(), document.debug_info()));
        }
    });
}

/// Raw bitcode: the reader, the metadata and the listing.
pub fn bitcode(code: &[u8]) {
    uncontained(|| {
        if let Some(Ok(document)) = bare_bitcode(code).map(Document::from_bytes) {
            black_box((document.disassembly(), document.reflection(), document.debug_info()));
            for entry in document.entries().iter().take(MAX_ENTRIES) {
                Facts::default().add_entry(&document, entry);
            }
        }
    });
}

/// Text: C headers, and what is guessed of HLSL.
pub fn header(text: &[u8]) {
    uncontained(|| drop(black_box(files::containers_in(text))));
}

/// A pipeline description, and its fit to a shader.
pub fn pipeline(yaml: &[u8]) {
    static SHADER: LazyLock<Option<Document>> = LazyLock::new(|| {
        Document::from_bytes(include_bytes!("../../assets/examples/particles-compute.dxil")).ok()
    });
    uncontained(|| {
        let parsed = Description::parse_with(yaml, &referred_to);
        let (Ok(description), Some(shader)) = (parsed, &*SHADER) else { return };
        // Joining it with the shader copies its textures.
        if description.buffers.iter().map(|it| it.size() * it.data.len()).sum::<usize>()
            > MAX_COPIED_BYTES
        {
            return;
        }
        let options = Options { validate: false, plain: true, ..Options::default() };
        let stages: Vec<_> = shader.entries().iter().map(|entry| (shader, entry)).collect();
        // Translating takes far longer than all the rest.
        if Prepared::untranslated(&description, &stages, &options).is_ok()
            && yaml.len().is_multiple_of(4)
        {
            black_box(Prepared::new(&description, &stages, &options).is_ok());
        }
    });
}

/// Stands for the folder of a description. Any other name is a file that holds that name.
fn referred_to(name: &str) -> Result<(PathBuf, Data), DataError> {
    let bytes: &[u8] = match name {
        "bc1.dds" => include_bytes!("../../fixtures/data/bc1.dds"),
        "cube.dds" => include_bytes!("../../fixtures/data/cube.dds"),
        "depth.dds" => include_bytes!("../../fixtures/data/depth.dds"),
        "volume.dds" => include_bytes!("../../fixtures/data/volume.dds"),
        _ => name.as_bytes(),
    };
    Ok((name.into(), Data::decode(FileKind::of("", bytes), bytes.to_vec(), &alone)?))
}

fn alone(_: &str) -> Result<Vec<u8>, DataError> {
    Err(DataError("there are no other files".into()))
}

/// A DDS or glTF file, or else CSV and OBJ text, bound to each resource of a draw and of a dispatch.
/// A texture is also converted as a description's `File` would be.
pub fn data(file: &[u8]) {
    static INPUTS: LazyLock<Vec<(Description, Vec<Schema>)>> = LazyLock::new(|| {
        let shaders: [&[u8]; 6] = [
            include_bytes!("../../fixtures/data/records.dxil"),
            include_bytes!("../../fixtures/data/shapes.dxil"),
            include_bytes!("../../fixtures/generated/roles.dxil"),
            include_bytes!("../../assets/examples/particles-compute.dxil"),
            include_bytes!("../../assets/examples/lit-pixel.dxil"),
            include_bytes!("../../assets/examples/skinned-vertex.dxil"),
        ];
        let generated = |shader: &[u8]| {
            let document = Document::from_bytes(shader).ok()?;
            let stages = [(&document, document.entries().first()?)];
            let (surveys, shaders) = (document::survey(&stages), document::declarations(&stages));
            let recipe = Recipe { size: Size::square(4), ..Recipe::default() };
            let description =
                Description::generate(&surveys, &shaders, recipe, &[], Sender::Library).ok()?;
            let setup = Prepared::untranslated(&description, &stages, &Options::default()).ok()?;
            Some((description, Schema::all(&setup, &surveys)))
        };
        shaders.into_iter().map(|it| generated(it).expect("an example has inputs")).collect()
    });
    let kinds: &[_] = match file {
        [b'D', b'D', b'S', b' ', ..] => &[FileKind::Dds],
        [b'{', ..] | [b'g', b'l', b'T', b'F', ..] => &[FileKind::Gltf],
        _ => &[FileKind::Csv, FileKind::Obj],
    };
    uncontained(|| {
        if kinds == [FileKind::Dds] {
            let decoded =
                |_: &str| Ok((PathBuf::new(), Data::decode(FileKind::Dds, file.to_vec(), &alone)?));
            let format = ["Float32", "Float16", "UInt32", "Hex8"][file.len() % 4];
            let text = format!(
                "{{ Shaders: [{{ Stage: Compute, Entry: main }}], DescriptorSets: [], \
                 Buffers: [{{ Name: a, Format: {format}, Channels: 4, File: a }}] }}"
            );
            black_box(Description::parse_with(text.as_bytes(), &decoded).is_ok());
        }
        for data in kinds.iter().filter_map(|&it| Data::decode(it, file.to_vec(), &alone).ok()) {
            for (generated, schemas) in INPUTS.iter() {
                let mut description = generated.clone();
                for schema in schemas {
                    black_box(description.bind(schema, &data, "fuzzed".as_ref()).is_ok());
                }
            }
        }
    });
}

/// A container or raw bitcode, to WGSL and to HLSL. The bytes also choose the options.
pub fn translator(shader: &[u8]) {
    let choice = shader.iter().fold(0u8, |sum, byte| sum.wrapping_add(*byte));
    let options = Options {
        profile: if choice & 1 == 0 { Profile::Native } else { Profile::Browser },
        plain: choice & 6 == 0,
        validate: choice & 24 == 0,
        ..Options::default()
    };
    uncontained(|| {
        let Ok(document) = Document::from_bytes(shader) else { return };
        if choice & 32 != 0 {
            black_box(document.decompile().is_ok());
        }
        for entry in document.entries().iter().take(MAX_ENTRIES) {
            black_box(document.translate(entry, &options));
            if choice >> 5 == 0 {
                let stages = [(&document, entry)];
                let recipe = Recipe { size: Size::square(4), ..Recipe::default() };
                let (surveys, shaders) =
                    (document::survey(&stages), document::declarations(&stages));
                black_box(
                    Description::generate(&surveys, &shaders, recipe, &[], Sender::Library).is_ok(),
                );
            }
        }
    });
}
