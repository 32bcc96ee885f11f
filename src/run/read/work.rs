//! `Shaders`, `DispatchParameters` and `Bindings`.

use super::buffers::{Buffers, FORMATS, check_texture};
use super::yaml::{Fields, Node, Result, quoted};
use crate::dxil::Stage;
use crate::profile::Format;
use crate::run::description::NamedShader;
use crate::run::{Attribute, BufferId, Capture, Draw, MeshDraw, Topology, Work};

/// Direct3D's limits.
const MAX_GROUPS: u32 = Work::MAX_COUNT;
const MAX_VERTEX_BYTES: u32 = 2048;
const MAX_ATTRIBUTES: usize = 32;
const MAX_TARGET: u32 = 7;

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

/// The keys of `Bindings` that name a list of a stage's outputs.
pub const LISTS: [(&str, Capture); 3] = [
    ("VertexOutputs", Capture::Vertices),
    ("PrimitiveOutputs", Capture::Primitives),
    ("Launches", Capture::Launches),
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
    // A lone pixel shader is drawn as if a vertex shader handed on every attribute.
    if matches!(shaders, [only] if only.stage == Pixel) {
        return Ok(Vertex);
    }
    if matches!(shaders, [only] if only.stage == Amplification) {
        return Ok(Mesh);
    }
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
    if shaders.iter().all(|it| it.stage.is_ray_tracing()) && super::table::has_camera(top)? {
        let size = top.required("DispatchParameters")?.fields("DispatchGroupCount")?;
        let size = group_count(size.required("DispatchGroupCount")?)?;
        return Ok(Work::Rays { size, table: super::table::read(top, shaders, buffers, size)? });
    }
    let leader = leading_stage(top.required("Shaders")?, shaders)?;
    let key = if leader == Stage::Vertex { "VertexCount" } else { "DispatchGroupCount" };
    let amount =
        top.optional("DispatchParameters", |it| it.fields(key))?.and_then(|it| it.get(key));
    let groups = || amount.map_or(Ok([1; 3]), group_count);
    let bindings = |more: &str| {
        let keys = "VertexBuffer VertexAttributes RenderTarget Topology PatchControlPoints";
        top.required("Bindings")?.fields(&format!("{keys} {more}"))
    };
    Ok(match leader {
        Stage::Vertex => {
            let is_lone = matches!(shaders, [only] if only.stage == Stage::Vertex);
            let more = if is_lone { "VertexOutputs" } else { "MoreTargets DepthBuffer" };
            Work::Draw(draw(&bindings(more)?, amount.map(Node::count).transpose()?, buffers)?)
        }
        Stage::RayGeneration => {
            let size = groups()?;
            Work::Rays { size, table: super::table::read(top, shaders, buffers, size)? }
        }
        Stage::Mesh => {
            let has = |stage| shaders.iter().any(|it| it.stage == stage);
            let more = match (has(Stage::Amplification), has(Stage::Mesh)) {
                (true, false) => "Launches",
                (true, true) => "MoreTargets DepthBuffer VertexOutputs PrimitiveOutputs Launches",
                (false, _) => "MoreTargets DepthBuffer VertexOutputs PrimitiveOutputs Payload",
            };
            let bindings = bindings(more)?;
            let draw = MeshDraw {
                groups: groups()?,
                payload: bindings.optional("Payload", |it| Ok(buffers.named(it)?.0))?,
                target: bindings.optional("RenderTarget", |it| target(it, buffers))?,
                captures: captures(&bindings, buffers)?,
            };
            check_attachments(&draw.attachments().collect::<Vec<_>>(), &bindings, buffers)?;
            Work::DrawMeshes(draw)
        }
        _ => Work::Dispatch(groups()?),
    })
}

fn group_count(node: Node) -> Result<[u32; 3]> {
    let counts = node.each(|it| it.integer(0, MAX_GROUPS))?;
    counts.try_into().map_err(|_| node.line.error("DispatchGroupCount: expected three numbers"))
}

fn target(node: Node, buffers: &Buffers) -> Result<BufferId> {
    let (id, buffer) = buffers.named(node)?;
    check_texture(buffer, false)?;
    let is_flat = buffer.extent.is_some_and(|it| it.depth == 1 && it.mip_levels == 1);
    let format = buffer.format.view_format(buffer.channels);
    if !is_flat || format.is_none_or(|format| format.bytes() != buffer.element_size()) {
        return Err(
            node.expected("a buffer of one layer and level, with a typed Format and its Channels")
        );
    }
    Ok(id)
}

fn captures(bindings: &Fields, buffers: &Buffers) -> Result<Vec<(Capture, BufferId)>> {
    let mut captures = bindings.each("MoreTargets", |node| {
        let fields = node.fields("Index Name")?;
        let index = fields.required("Index")?.integer(1, MAX_TARGET)?;
        Ok((Capture::Target(index), target(fields.required("Name")?, buffers)?))
    })?;
    if let Some(node) = bindings.get("DepthBuffer") {
        let (_, buffer) = buffers.named(node)?;
        if buffer.format.view_format(buffer.channels) != Some(Format::R32Float) {
            return Err(node.expected("a buffer of Float32 with one channel"));
        }
        captures.push((Capture::Depth, target(node, buffers)?));
    }
    for (key, capture) in LISTS {
        captures.extend(bindings.optional(key, |it| Ok((capture, buffers.named(it)?.0)))?);
    }
    Ok(captures)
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
    let draw = Draw {
        line,
        topology,
        vertex_count: count.or(held).ok_or_else(missing)?,
        vertices: vertices.map(|(id, _)| id),
        stride,
        attributes,
        target: bindings.optional("RenderTarget", |it| target(it, buffers))?,
        captures: captures(bindings, buffers)?,
    };
    check_attachments(&draw.attachments().collect::<Vec<_>>(), bindings, buffers)?;
    Ok(draw)
}

fn check_attachments(
    attachments: &[(Capture, BufferId)],
    bindings: &Fields,
    buffers: &Buffers,
) -> Result<()> {
    let line = bindings.line();
    for (at, &(capture, id)) in attachments.iter().enumerate() {
        let name = quoted(&buffers.list[id.0].name);
        if attachments[..at].iter().any(|it| it.0 == capture || it.1 == id) {
            return Err(line.error(format!("{name} or its target is named twice")));
        } else if buffers.list[id.0].extent != buffers.list[attachments[0].1.0].extent {
            return Err(line.error(format!("{name} has another size than the other targets")));
        }
    }
    Ok(())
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
