//! `Shaders`, `DispatchParameters` and `Bindings`.

use super::buffers::{Buffers, FORMATS, check_texture};
use super::yaml::{Fields, Node, Result};
use crate::dxil::Stage;
use crate::inputs::description::NamedShader;
use crate::inputs::{Attribute, BufferId, Draw, Topology, Work};

/// Direct3D's limits.
const MAX_GROUPS: u32 = 65535;
const MAX_VERTEX_BYTES: u32 = 2048;
const MAX_ATTRIBUTES: usize = 32;

pub const STAGES: [(&str, Stage); 14] = [
    ("Compute", Stage::Compute),
    ("Vertex", Stage::Vertex),
    ("Hull", Stage::Hull),
    ("Domain", Stage::Domain),
    ("Geometry", Stage::Geometry),
    ("Pixel", Stage::Pixel),
    ("Amplification", Stage::Amplification),
    ("Mesh", Stage::Mesh),
    ("RayGeneration", Stage::RayGeneration),
    ("Miss", Stage::Miss),
    ("ClosestHit", Stage::ClosestHit),
    ("AnyHit", Stage::AnyHit),
    ("Intersection", Stage::Intersection),
    ("Callable", Stage::Callable),
];

pub fn shader(node: Node) -> Result<NamedShader> {
    let fields = node.fields("Stage Entry SpecializationConstants")?;
    let stage = fields.required("Stage")?.choice(&STAGES)?;
    Ok(NamedShader { stage, entry: fields.required("Entry")?.text()?.into(), line: node.line })
}

/// The stage that starts the pipeline, which every other must be able to follow.
fn leading_stage(list: Node, shaders: &[NamedShader]) -> Result<Stage> {
    use Stage::*;
    let leader =
        shaders.iter().find(|it| matches!(it.stage, Compute | Vertex | Mesh | RayGeneration));
    let missing =
        || list.line.error("Shaders: a Compute, Vertex, Mesh or RayGeneration stage is missing");
    let leader = leader.ok_or_else(missing)?.stage;
    let mut seen = Vec::new();
    for &NamedShader { stage, line, .. } in shaders {
        let belongs = match leader {
            Vertex => matches!(stage, Vertex | Hull | Domain | Geometry | Pixel),
            Mesh => matches!(stage, Amplification | Mesh | Pixel),
            RayGeneration => stage.is_ray_tracing(),
            _ => stage == leader,
        };
        let name = stage.name();
        if !belongs {
            return Err(
                line.error(format!("a {name} and a {} shader make no pipeline", leader.name()))
            );
        } else if seen.contains(&stage) {
            return Err(line.error(format!("this is a second {name} shader")));
        } else if !stage.is_ray_tracing() {
            seen.push(stage);
        }
    }
    Ok(leader)
}

pub fn work(top: &Fields, shaders: &[NamedShader], buffers: &Buffers) -> Result<Work> {
    if let [only] = shaders
        && matches!(only.stage, Stage::Hull | Stage::Domain | Stage::Geometry)
    {
        if let Some(node) = top.get("DispatchParameters").or(top.get("Bindings")) {
            let stage = only.stage.name();
            return Err(node
                .line
                .error(format!("a lone {stage} shader takes its work from Buffers alone")));
        }
        return Ok(Work::Records(only.line));
    }
    if let [only] = shaders
        && only.stage.is_ray_tracing()
        && top.get("ShaderBindingTable").or(top.get("DispatchParameters")).is_none()
    {
        return Ok(Work::Records(only.line));
    }
    let leader = leading_stage(top.required("Shaders")?, shaders)?;
    let key = if leader == Stage::Vertex { "VertexCount" } else { "DispatchGroupCount" };
    let amount =
        top.optional("DispatchParameters", |it| it.fields(key))?.and_then(|it| it.get(key));
    let groups = || amount.map_or(Ok([1; 3]), group_count);
    let bindings = || {
        top.required("Bindings")?
            .fields("VertexBuffer VertexAttributes RenderTarget Topology PatchControlPoints")
    };
    Ok(match leader {
        Stage::Vertex => {
            Work::Draw(draw(&bindings()?, amount.map(Node::count).transpose()?, buffers)?)
        }
        Stage::Mesh => {
            Work::DrawMeshes { groups: groups()?, target: target(&bindings()?, buffers)? }
        }
        Stage::RayGeneration => {
            Work::Rays { size: groups()?, table: super::table::read(top, shaders)? }
        }
        _ => Work::Dispatch(groups()?),
    })
}

fn group_count(node: Node) -> Result<[u32; 3]> {
    let counts = node.each(|it| it.integer(0, MAX_GROUPS))?;
    counts.try_into().map_err(|_| node.line.error("DispatchGroupCount: expected three numbers"))
}

fn target(bindings: &Fields, buffers: &Buffers) -> Result<Option<BufferId>> {
    bindings.optional("RenderTarget", |node| {
        let (id, buffer) = buffers.named(node)?;
        check_texture(buffer, false)?;
        let is_flat = buffer.extent.is_some_and(|it| it.depth == 1 && it.mip_levels == 1);
        let format = buffer.format.view_format(buffer.channels);
        if !is_flat || format.is_none_or(|format| format.bytes() != buffer.element_size()) {
            return Err(node.expected(
                "a buffer of one layer and level, with a typed Format and its Channels",
            ));
        }
        Ok(id)
    })
}

fn draw(bindings: &Fields, count: Option<u32>, buffers: &Buffers) -> Result<Draw> {
    let topologies = [
        ("TriangleList", Some(Topology::Triangles)),
        ("LineList", Some(Topology::Lines)),
        ("PointList", Some(Topology::Points)),
        ("PatchList", None),
    ];
    let topology = match bindings.optional("Topology", |it| it.choice(&topologies))? {
        Some(None) => Topology::Patches {
            control_points: bindings.required("PatchControlPoints")?.integer(1, 32)?,
        },
        named => named.flatten().unwrap_or(Topology::Triangles),
    };
    let attributes = bindings.each("VertexAttributes", attribute)?;
    let line = bindings.line();
    if attributes.len() > MAX_ATTRIBUTES {
        return Err(line.error(format!("there are more than {MAX_ATTRIBUTES} VertexAttributes")));
    }
    // The suite takes the stride from the attributes, not from the buffer.
    let stride: u32 = attributes.iter().map(|it| u32::from(it.format.bytes) * it.channels).sum();
    let vertices = match stride {
        0 => None,
        _ => Some(buffers.named(bindings.required("VertexBuffer")?)?),
    };
    let held = vertices.map(|(_, buffer)| buffer.size() as u32 / stride);
    let missing =
        || bindings.missing("`VertexAttributes`, or a `VertexCount` under DispatchParameters,");
    Ok(Draw {
        line,
        topology,
        vertex_count: count.or(held).ok_or_else(missing)?,
        vertices: vertices.map(|(id, _)| id),
        stride,
        attributes,
        target: target(bindings, buffers)?,
    })
}

fn attribute(node: Node) -> Result<Attribute> {
    let fields = node.fields("Name Format Channels Offset")?;
    Ok(Attribute {
        name: fields.required("Name")?.text()?.into(),
        format: fields.required("Format")?.choice(&FORMATS)?,
        channels: fields.required("Channels")?.integer(1, 4)?,
        offset: fields.required("Offset")?.integer(0, MAX_VERTEX_BYTES)?,
    })
}
