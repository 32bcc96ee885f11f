//! OBJ and glTF files as a list of triangles, with their indices resolved.

use std::collections::BTreeMap;

use base64::Engine;
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};

use super::{MAX_DATA_BYTES, Neighbours, Result, damaged, error};
use crate::run::read::quoted;

const MAX_VERTICES: usize = 1 << 23;

/// Components that a file lacks are as Direct3D fills them.
pub type Vector = [f32; 4];
const BLANK: Vector = [0.0, 0.0, 0.0, 1.0];

#[derive(Debug, Default)]
pub struct Mesh {
    /// Three for each triangle.
    pub vertex_count: usize,
    /// By HLSL semantic, each with a value for every vertex.
    attributes: BTreeMap<String, Vec<Vector>>,
}

/// Case does not count, nor an index of 0.
pub fn is_same_semantic(a: &str, b: &str) -> bool {
    fn split(name: &str) -> (&str, &str) {
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        (stem, name[stem.len()..].trim_start_matches('0'))
    }
    let ((a, a_index), (b, b_index)) = (split(a), split(b));
    a.eq_ignore_ascii_case(b) && a_index == b_index
}

fn vector(numbers: &[f32]) -> Vector {
    std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(BLANK[at]))
}

impl Mesh {
    pub fn attribute(&self, semantic: &str) -> Option<&[Vector]> {
        let upper = semantic.to_ascii_uppercase();
        let (stem, index) = upper.split_at(upper.trim_end_matches(char::is_numeric).len());
        let stem = match stem {
            "SV_POSITION" | "POS" => "POSITION",
            "UV" => "TEXCOORD",
            "COLOUR" => "COLOR",
            "JOINTS" | "BONEINDICES" => "BLENDINDICES",
            "WEIGHTS" | "BLENDWEIGHTS" | "BONEWEIGHTS" => "BLENDWEIGHT",
            other => other,
        };
        let wanted = format!("{stem}{index}");
        self.attributes.iter().find(|it| is_same_semantic(it.0, &wanted)).map(|it| &it.1[..])
    }

    /// Adds triangles. An attribute that only some parts have is blank in the others.
    fn add(&mut self, indices: &[u32], attributes: Vec<(String, Vec<Vector>)>) -> Result<()> {
        let count = self.vertex_count + indices.len();
        if count > MAX_VERTICES {
            return Err(error(format!("the triangles have over {MAX_VERTICES} corners")));
        }
        for (name, values) in attributes.into_iter().filter(|it| !it.1.is_empty()) {
            let all = self.attributes.entry(name).or_default();
            all.resize(self.vertex_count, BLANK);
            for &index in indices {
                all.push(*values.get(index as usize).ok_or_else(|| {
                    error(format!("an index is {index}, and there are {} vertices", values.len()))
                })?);
            }
        }
        self.attributes.values_mut().for_each(|all| all.resize(count, BLANK));
        self.vertex_count = count;
        Ok(())
    }

    fn finished(self) -> Result<Self> {
        if self.vertex_count == 0 { Err(error("the mesh has no triangles")) } else { Ok(self) }
    }

    pub fn from_obj(text: &str) -> Result<Self> {
        let options = tobj::GPU_LOAD_OPTIONS;
        let loaded = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()));
        let mut all = Self::default();
        for tobj::Model { mesh, .. } in loaded.map_err(damaged("OBJ"))?.0 {
            let attributes = [
                ("POSITION", &mesh.positions, 3),
                ("NORMAL", &mesh.normals, 3),
                ("TEXCOORD", &mesh.texcoords, 2),
                ("COLOR", &mesh.vertex_color, 3),
            ];
            let attributes = attributes.map(|(name, numbers, width)| {
                (name.to_owned(), numbers.chunks_exact(width).map(vector).collect())
            });
            all.add(&mesh.indices, attributes.into())?;
        }
        all.finished()
    }

    /// Every mesh as its vertex buffers have it, so without the transforms of its nodes.
    pub fn from_gltf(file: &[u8], neighbours: Neighbours) -> Result<Self> {
        let gltf::Gltf { document, mut blob } = validated(file)?;
        let load = |buffer: gltf::Buffer| match buffer.source() {
            gltf::buffer::Source::Bin => {
                blob.take().ok_or_else(|| error("the glTF file lacks its binary chunk"))
            }
            gltf::buffer::Source::Uri(uri) => at_uri(uri, neighbours),
        };
        let buffers = document.buffers().map(load).collect::<Result<Vec<_>>>()?;
        let mut all = Self::default();
        for primitive in document.meshes().flat_map(|it| it.primitives()) {
            let reader = primitive.reader(|it| buffers.get(it.index()).map(Vec::as_slice));
            let mut attributes = Vec::new();
            for (semantic, accessor) in primitive.attributes() {
                check(&accessor, Some(&semantic))?;
                let (name, values): (_, Option<Vec<_>>) = match semantic {
                    Semantic::Positions => ("POSITION".into(), reader.read_positions().map(all_of)),
                    Semantic::Normals => ("NORMAL".into(), reader.read_normals().map(all_of)),
                    Semantic::Tangents => ("TANGENT".into(), reader.read_tangents().map(all_of)),
                    Semantic::TexCoords(set) => (
                        format!("TEXCOORD{set}"),
                        reader.read_tex_coords(set).map(|it| all_of(it.into_f32())),
                    ),
                    Semantic::Colors(set) => (
                        format!("COLOR{set}"),
                        reader.read_colors(set).map(|it| all_of(it.into_rgba_f32())),
                    ),
                    Semantic::Joints(set) => (
                        format!("BLENDINDICES{set}"),
                        (reader.read_joints(set))
                            .map(|it| all_of(it.into_u16().map(|it| it.map(f32::from)))),
                    ),
                    Semantic::Weights(set) => (
                        format!("BLENDWEIGHT{set}"),
                        reader.read_weights(set).map(|it| all_of(it.into_f32())),
                    ),
                };
                attributes.push((name, values.ok_or_else(|| out_of_bounds(&accessor))?));
            }
            let indices: Vec<_> = match primitive.indices() {
                Some(accessor) => {
                    check(&accessor, None)?;
                    let indices = reader.read_indices().ok_or_else(|| out_of_bounds(&accessor))?;
                    indices.into_u32().collect()
                }
                None => (0..attributes.first().map_or(0, |it| it.1.len() as u32)).collect(),
            };
            all.add(&triangles(primitive.mode(), &indices), attributes)?;
        }
        all.finished()
    }
}

fn all_of<const N: usize>(values: impl Iterator<Item = [f32; N]>) -> Vec<Vector> {
    values.map(|it| vector(&it)).collect()
}

/// The crate's validation trusts a binary file's length and the index of the positions.
fn validated(file: &[u8]) -> Result<gltf::Gltf> {
    if let [b'g', b'l', b'T', b'F', _, _, _, _, 0..12, 0, 0, 0, ..] = file {
        return Err(damaged("glTF")("its length is less than its header's"));
    }
    let gltf::Gltf { document, blob } =
        gltf::Gltf::from_slice_without_validation(file).map_err(damaged("glTF"))?;
    let root = document.into_json();
    let primitives = root.meshes.iter().flat_map(|it| &it.primitives);
    let mut named = primitives.flat_map(|it| it.attributes.values()).map(|it| it.value());
    if let Some(index) = named.find(|&it| it >= root.accessors.len()) {
        return Err(damaged("glTF")(format!("it has no accessor {index}")));
    }
    Ok(gltf::Gltf { document: gltf::Document::from_json(root).map_err(damaged("glTF"))?, blob })
}

/// The crate's readers trust an accessor to suit its `semantic`, or without one to hold indices.
fn check(accessor: &gltf::Accessor, semantic: Option<&Semantic>) -> Result<()> {
    use DataType::{F32, U8, U16, U32};
    use Dimensions::{Scalar, Vec2, Vec3, Vec4};
    let (index, shape, number) = (accessor.index(), accessor.dimensions(), accessor.data_type());
    let suits = matches!(
        (semantic, shape, number),
        (None, Scalar, U8 | U16 | U32)
            | (Some(Semantic::Positions | Semantic::Normals), Vec3, F32)
            | (Some(Semantic::Tangents), Vec4, F32)
            | (Some(Semantic::TexCoords(_)), Vec2, U8 | U16 | F32)
            | (Some(Semantic::Colors(_)), Vec3 | Vec4, U8 | U16 | F32)
            | (Some(Semantic::Joints(_)), Vec4, U8 | U16)
            | (Some(Semantic::Weights(_)), Vec4, U8 | U16 | F32)
    );
    if !suits {
        let purpose = semantic.map_or("indices".into(), Semantic::to_string);
        return Err(error(format!(
            "accessor {index} holds {shape:?} of {number:?}, which is not supported for {purpose}"
        )));
    }
    let mut parts = vec![(accessor.view(), accessor.offset(), accessor.count(), accessor.size())];
    if let Some(it) = accessor.sparse() {
        let (indices, values) = (it.indices(), it.values());
        parts.push((
            Some(indices.view()),
            indices.offset(),
            it.count(),
            indices.index_type().size(),
        ));
        parts.push((Some(values.view()), values.offset(), it.count(), accessor.size()));
    }
    for (view, offset, count, size) in parts {
        if !(1..=MAX_VERTICES).contains(&count) {
            return Err(error(format!("accessor {index} has {count} elements")));
        }
        let Some(view) = view else { continue };
        if view.stride().is_some_and(|it| it < size) {
            return Err(damaged("glTF")(format!("the elements of accessor {index} overlap")));
        } else if [offset, view.offset(), view.length()]
            .iter()
            .any(|&it| it as u64 > MAX_DATA_BYTES)
        {
            return Err(out_of_bounds(accessor));
        }
    }
    Ok(())
}

fn out_of_bounds(accessor: &gltf::Accessor) -> super::DataError {
    damaged("glTF")(format!("accessor {} reaches past the end of its buffer", accessor.index()))
}

fn at_uri(uri: &str, neighbours: Neighbours) -> Result<Vec<u8>> {
    match uri.strip_prefix("data:").and_then(|it| it.split_once(";base64,")) {
        Some((_, text)) => base64::prelude::BASE64_STANDARD.decode(text).map_err(damaged("glTF")),
        None if uri.contains(':') => {
            Err(error(format!("the buffer {} is not a file beside it", quoted(uri))))
        }
        None => neighbours(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
    }
}

/// Points and lines have none.
fn triangles(mode: Mode, indices: &[u32]) -> Vec<u32> {
    let threes = indices.windows(3);
    match mode {
        Mode::Triangles => indices.as_chunks::<3>().0.concat(),
        Mode::TriangleStrip => threes
            .enumerate()
            .flat_map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]])
            .collect(),
        Mode::TriangleFan => threes.flat_map(|it| [it[1], it[2], indices[0]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}
