//! `AccelerationStructures`. Indices, strides and a geometry's transform are applied here.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::buffers::Buffers;
use super::yaml::{Fields, Node, Result, quoted};
use crate::run::scene::{Bottom, Geometry, Instance, Primitive, Scenes, Transform};
use crate::run::{Bytes, DataFormat, Notation};

/// In all the geometries together.
const MAX_POINTS: u32 = 1 << 22;
const MAX_24_BITS: u32 = (1 << 24) - 1;
const IDENTITY: Transform = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];

#[derive(Default)]
pub struct NamedScenes {
    pub scenes: Scenes,
    /// The top-level structures under each name, which may be an array.
    tops: FxHashMap<String, Range<usize>>,
    bottoms: FxHashMap<String, usize>,
    points: u32,
}

impl NamedScenes {
    pub fn read(node: Node, buffers: &Buffers) -> Result<Self> {
        let (fields, mut all) = (node.fields("BLAS TLAS")?, Self::default());
        fields.each("BLAS", |node| all.bottom(node, buffers))?;
        fields.each("TLAS", |node| all.top(node))?;
        Ok(all)
    }

    pub fn named(&self, name: Node) -> Result<Range<usize>> {
        self.tops.get(name.text()?).cloned().ok_or_else(|| name.expected("the name of a TLAS"))
    }

    fn bottom(&mut self, node: Node, buffers: &Buffers) -> Result<()> {
        let fields = node.fields("Name Triangles AABBs")?;
        let triangles = fields.each("Triangles", |node| self.triangles(node, buffers))?;
        let boxes = fields.each("AABBs", |node| self.boxes(node, buffers))?;
        let (primitive, geometries) = match (triangles.is_empty(), boxes.is_empty()) {
            (false, true) => (Primitive::Triangle, triangles),
            (true, false) => (Primitive::Box, boxes),
            _ => return Err(node.line.error("a BLAS has either Triangles or AABBs")),
        };
        let name = fields.required("Name")?;
        if self.bottoms.insert(name.text()?.into(), self.scenes.bottoms.len()).is_some() {
            return Err(name.expected("a name that no other BLAS has"));
        }
        self.scenes.bottoms.push(Bottom { primitive, geometries });
        Ok(())
    }

    fn triangles(&mut self, node: Node, buffers: &Buffers) -> Result<Geometry> {
        let fields = node.fields(
            "VertexBuffer VertexFormat VertexStride VertexCount IndexBuffer IndexFormat IndexCount
             Opaque Transform",
        )?;
        let formats = [("RGB32Float", 3), ("RG32Float", 2)];
        let floats = fields.optional("VertexFormat", |it| it.choice(&formats))?.unwrap_or(3);
        let vertices = Elements::read(&fields, buffers, "Vertex", 4 * floats, 12)?;
        let indices: Vec<u64> = match fields.get("IndexBuffer") {
            None => (0..self.reserve(node, vertices.count)?.into()).collect(),
            Some(name) => {
                let formats = [("Uint16", 2), ("Uint32", 4)];
                let bytes = fields.optional("IndexFormat", |it| it.choice(&formats))?.unwrap_or(4);
                let data = &buffers.named(name)?.1.data[0].0;
                let held = (data.len() / usize::from(bytes)) as u32;
                let count = self.reserve(node, fields.required("IndexCount")?.integer(1, held)?)?;
                DataFormat::new(Notation::Hex, bytes).values(data).take(count as usize).collect()
            }
        };
        if !indices.len().is_multiple_of(3) {
            return Err(node.line.error(format!("{} corners make no triangles", indices.len())));
        }
        let (transform, mut points) = (fields.optional("Transform", transform)?, Vec::new());
        for index in indices {
            let bytes = vertices.get(index).ok_or_else(|| {
                node.line.error(format!("index {index} is past the {} vertices", vertices.count))
            })?;
            let mut point = [0.0; 3];
            let given = bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word));
            point.iter_mut().zip(given).for_each(|(slot, value)| *slot = value);
            if let Some(matrix) = transform {
                let [x, y, z] = point;
                point = [0, 4, 8].map(|at| {
                    matrix[at] * x + matrix[at + 1] * y + matrix[at + 2] * z + matrix[at + 3]
                });
            }
            points.extend(point.map(f32::to_le_bytes).as_flattened());
        }
        geometry(&fields, points)
    }

    fn boxes(&mut self, node: Node, buffers: &Buffers) -> Result<Geometry> {
        const BYTES: u32 = 2 * Geometry::POINT_BYTES;
        let fields = node.fields("AABBBuffer AABBCount AABBStride Opaque")?;
        let boxes = Elements::read(&fields, buffers, "AABB", BYTES, BYTES)?;
        self.reserve(node, boxes.count.saturating_mul(2))?;
        geometry(&fields, (0..).map_while(|index| boxes.get(index)).flatten().copied().collect())
    }

    fn reserve(&mut self, node: Node, points: u32) -> Result<u32> {
        self.points = self.points.saturating_add(points);
        if self.points > MAX_POINTS {
            return Err(node.line.error(format!("the geometries have over {MAX_POINTS} corners")));
        }
        Ok(points)
    }

    fn top(&mut self, node: Node) -> Result<()> {
        let fields = node.fields("Name ArraySize Instances")?;
        let (list, instance) = (fields.required("Instances")?, |node: Node| self.instance(node));
        let size = fields.optional("ArraySize", |it| it.integer(1, u32::MAX))?.unwrap_or(1);
        let tops = match size {
            1 => vec![list.each(instance)?],
            _ => list.each(|node| node.each(instance))?,
        };
        if tops.len() != size as usize {
            return Err(list.line.error(format!("Instances: expected {size} lists")));
        }
        let (name, first) = (fields.required("Name")?, self.scenes.tops.len());
        if self.tops.insert(name.text()?.into(), first..first + tops.len()).is_some() {
            return Err(name.expected("a name that no other TLAS has"));
        }
        self.scenes.tops.extend(tops);
        Ok(())
    }

    fn instance(&self, node: Node) -> Result<Instance> {
        const FLAGS: [(&str, usize); 4] = [
            ("TriangleCullDisable", 0),
            ("TriangleFrontCounterclockwise", 1),
            ("ForceOpaque", 2),
            ("ForceNonOpaque", 3),
        ];
        let fields = node.fields(
            "BLAS Transform InstanceID InstanceMask InstanceContributionToHitGroupIndex
             InstanceFlags",
        )?;
        let flags = fields.each("InstanceFlags", |it| it.choice(&FLAGS))?;
        let [disables_culling, is_front_counterclockwise, is_opaque, is_not_opaque] =
            FLAGS.map(|(_, flag)| flags.contains(&flag));
        if is_opaque && is_not_opaque {
            return Err(node.line.error("ForceOpaque and ForceNonOpaque exclude each other"));
        }
        let name = fields.required("BLAS")?;
        let bottom = self.bottoms.get(name.text()?);
        let number = |key, max| fields.optional(key, |it| it.integer(0, max));
        Ok(Instance {
            bottom: *bottom.ok_or_else(|| name.expected("the name of a BLAS"))?,
            transform: fields.optional("Transform", transform)?.unwrap_or(IDENTITY),
            id: number("InstanceID", MAX_24_BITS)?.unwrap_or(0),
            mask: number("InstanceMask", u8::MAX.into())?.map_or(u8::MAX, |mask| mask as u8),
            hit_group_offset: number("InstanceContributionToHitGroupIndex", MAX_24_BITS)?
                .unwrap_or(0),
            is_opaque: (is_opaque || is_not_opaque).then_some(is_opaque),
            disables_culling,
            is_front_counterclockwise,
        })
    }
}

/// The vertices or boxes in a buffer, all of which it holds.
struct Elements<'a> {
    data: &'a [u8],
    count: u32,
    size: u32,
    stride: u32,
}

impl<'a> Elements<'a> {
    /// From the keys that start with `stem`.
    fn read(
        fields: &Fields,
        buffers: &'a Buffers,
        stem: &str,
        size: u32,
        usual_stride: u32,
    ) -> Result<Self> {
        let (_, buffer) = buffers.named(fields.required(&format!("{stem}Buffer"))?)?;
        let count = fields.required(&format!("{stem}Count"))?.integer(1, u32::MAX)?;
        let stride = fields.optional(&format!("{stem}Stride"), |it| it.integer(size, u32::MAX))?;
        let (data, stride) = (&buffer.data[0].0[..], stride.unwrap_or(usual_stride));
        let needed = u64::from(count - 1) * u64::from(stride) + u64::from(size);
        if needed > data.len() as u64 {
            let name = quoted(&buffer.name);
            let message = format!("{name} has {} bytes, but this needs {needed}", data.len());
            return Err(fields.line().error(message));
        }
        Ok(Self { data, count, size, stride })
    }

    fn get(&self, index: u64) -> Option<&'a [u8]> {
        let start = (index < self.count.into()).then(|| index * u64::from(self.stride))?;
        self.data.get(start as usize..)?.get(..self.size as usize)
    }
}

fn geometry(fields: &Fields, points: Vec<u8>) -> Result<Geometry> {
    let is_opaque = fields.optional("Opaque", Node::flag)?.unwrap_or(true);
    Ok(Geometry { points: Bytes(points), is_opaque })
}

fn transform(node: Node) -> Result<Transform> {
    let numbers = node.each(|it| Ok(it.float()? as f32))?;
    let matrix = Transform::try_from(numbers).ok().filter(|it| it.iter().all(|it| it.is_finite()));
    matrix.ok_or_else(|| node.line.error("Transform: expected 12 finite numbers, row by row"))
}
