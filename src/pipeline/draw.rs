//! A draw, from its vertices to the primitives that reach the rasteriser.

use super::tessellator::{self, ONE};
use super::{Fault, FaultKind, Mesh, PrimitiveIds, Table, fetch, vertex_elements};
use crate::bitcode::Module;
use crate::dxil::{
    DxOp, EntryPoint, HullState, SignatureElement, Stage, StageState, StreamTopology, SystemValue,
    TessellatorDomain, dx_call,
};
use crate::interface::Tessellation;
use crate::run::{Draw, Setup};

/// The most domain points that all the patches of a draw may have.
const MAX_POINTS: usize = 1 << 21;

/// Runs the programmable stages before the rasteriser. Each table has the stage's own signature.
pub trait Engine {
    type Error: From<Fault>;

    fn vertex(&mut self, inputs: Table) -> Result<Table, Self::Error>;

    fn hull(&mut self, ids: &PrimitiveIds, inputs: Table) -> Result<Patches, Self::Error>;

    fn domain(
        &mut self,
        ids: &PrimitiveIds,
        patches: Patches,
        points: DomainPoints,
    ) -> Result<Table, Self::Error>;

    fn geometry(&mut self, ids: &PrimitiveIds, inputs: Table) -> Result<Emitted, Self::Error>;
}

pub struct Patches {
    pub control_points: Table,
    /// One record for each patch.
    pub constants: Table,
}

/// What the tessellator asks a domain shader for.
#[derive(Default)]
pub struct DomainPoints {
    /// The patch of each point.
    pub patches: Vec<u32>,
    /// The bits of three floats for each point.
    pub locations: Vec<u32>,
}

/// What a geometry shader wrote. Each invocation has `maxvertexcount` slots.
pub struct Emitted {
    /// One record for each slot, with the elements of stream 0.
    pub vertices: Table,
    /// For each slot, its stream and its strip's length so far, which is 0 if it is unused.
    pub slots: Vec<[u32; 2]>,
}

/// What the fixed-function stages must know of a pipeline's shaders.
#[derive(Clone, Debug, Default)]
pub struct Stages {
    pub entries: Vec<EntryPoint>,
    /// The ids of the input elements that the pixel shader reads.
    pixel_reads: Vec<u64>,
}

impl Stages {
    pub fn new<'a>(shaders: impl Iterator<Item = (&'a Module, &'a EntryPoint)>) -> Self {
        let mut stages = Self::default();
        for (module, entry) in shaders {
            stages.entries.push(entry.clone());
            let body = entry
                .function
                .filter(|_| entry.stage == Stage::Pixel)
                .and_then(|id| module[id].body.as_ref());
            for inst in body.iter().flat_map(|body| &body.insts) {
                use DxOp::*;
                if let Some(Ok((
                    LoadInput | EvalCentroid | EvalSampleIndex | EvalSnapped | AttributeAtVertex,
                    [id, ..],
                ))) = dx_call(module, &inst.kind)
                {
                    stages.pixel_reads.extend(module.const_int(*id));
                }
            }
        }
        stages
    }

    pub fn get(&self, stage: Stage) -> Option<&EntryPoint> {
        self.entries.iter().find(|entry| entry.stage == stage)
    }

    /// Fails if the pixel shader reads what the `vertices` lack.
    pub fn check_pixel_inputs(&self, vertices: &Table) -> Result<(), Fault> {
        match vertices.first_missing(self.pixel_inputs()) {
            None => Ok(()),
            Some(name) if self.entries.len() == 1 => {
                Err(fetch::missing_attribute(Stage::Pixel, &name))
            }
            Some(name) => {
                let message = format!(
                    "the pixel shader takes {name}, which the stage before it does not write"
                );
                Err(Fault::invalid(Stage::Pixel, message))
            }
        }
    }

    /// The pixel shader's inputs that only the stage before it can supply.
    fn pixel_inputs(&self) -> impl Iterator<Item = &SignatureElement> {
        let inputs = self.get(Stage::Pixel).into_iter().flat_map(|it| &it.signatures.input);
        inputs.filter(|it| {
            matches!(
                it.system_value,
                None | Some(SystemValue::ClipDistance | SystemValue::CullDistance)
            ) && self.pixel_reads.contains(&it.id.into())
        })
    }
}

/// Runs every stage before the rasteriser. A lone pixel shader gets the draw's attributes as they are.
pub fn assemble<E: Engine>(
    engine: &mut E,
    stages: &Stages,
    setup: &Setup,
    draw: &Draw,
) -> Result<Mesh, E::Error> {
    let vertices = match (stages.get(Stage::Vertex), &stages.entries[..]) {
        (Some(vertex), _) => engine.vertex(fetch::vertices(setup, vertex, draw)?)?,
        (None, [pixel]) if pixel.stage == Stage::Pixel => fetch::varyings(setup, pixel, draw)?,
        _ => return Err(Fault::invalid(Stage::Vertex, "the draw has no vertex shader").into()),
    };
    let mut mesh = Mesh::listed(vertices, draw.topology.corners());
    match (stages.get(Stage::Hull), stages.get(Stage::Domain)) {
        (Some(hull), Some(domain)) => mesh = tessellate(engine, [hull, domain], &mesh)?,
        (None, None) => {}
        (Some(alone), _) | (_, Some(alone)) => {
            return Err(
                Fault::invalid(alone.stage, "a hull and a domain shader go together").into()
            );
        }
    }
    if let Some(geometry) = stages.get(Stage::Geometry) {
        mesh = expand(engine, geometry, &mesh)?;
    }
    stages.check_pixel_inputs(&mesh.vertices)?;
    Ok(mesh)
}

fn tessellate<E: Engine>(
    engine: &mut E,
    [hull, domain]: [&EntryPoint; 2],
    input: &Mesh,
) -> Result<Mesh, E::Error> {
    let (StageState::Hull(state), StageState::Domain(taken)) = (hull.state, domain.state) else {
        return Err(Fault::invalid(Stage::Hull, "the shader has no patches").into());
    };
    let identities = &input.identities();
    let inputs =
        input.inputs_for(Stage::Hull, &hull.signatures.input, state.input_control_points)?;
    let made = engine.hull(identities, inputs)?;
    let (points, mut mesh) = place_points(state, &made.constants, &input.ids)?;

    let has_inputs = !domain.signatures.input.is_empty();
    if has_inputs && taken.input_control_points != state.output_control_points {
        let message = format!(
            "the domain shader takes {} control points, and the hull shader gives {}",
            taken.input_control_points, state.output_control_points
        );
        return Err(Fault::invalid(Stage::Domain, message).into());
    }
    let linked = |table: &Table, elements| {
        table.linked(Stage::Domain, elements, &Vec::from_iter(0..table.count))
    };
    let patches = Patches {
        control_points: linked(&made.control_points, &domain.signatures.input)?,
        constants: linked(&made.constants, &domain.signatures.patch_constant)?,
    };
    mesh.vertices = engine.domain(identities, patches, points)?;
    Ok(mesh)
}

/// The points of every patch, and the primitives that join them, which have no vertices yet.
fn place_points(
    state: HullState,
    constants: &Table,
    ids: &[u32],
) -> Result<(DomainPoints, Mesh), Fault> {
    let HullState { domain, partitioning, output_primitive: output, .. } = state;
    let factors =
        [SystemValue::TessFactor, SystemValue::InsideTessFactor].map(|it| constants.offsets_of(it));
    if (factors[0].len(), factors[1].len()) != tessellator::factor_counts(domain) {
        return Err(Fault::invalid(
            Stage::Hull,
            "the tessellation factors are not those of the domain",
        ));
    }
    let mut points = DomainPoints::default();
    let mut mesh = Mesh::listed(Table::new(Stage::Domain, &[], 0)?, tessellator::corners(output));
    for (patch, &id) in ids.iter().enumerate() {
        let factor = |&offset: &usize| f32::from_bits(constants.record(patch)[offset]);
        let factors: Vec<_> = factors.iter().flatten().map(factor).collect();
        let made = tessellator::tessellate(Tessellation { domain, partitioning, output }, &factors);
        let first = points.patches.len();
        if first + made.points.len() > MAX_POINTS {
            let message = format!("the patches have over {MAX_POINTS} domain points");
            return Err(Fault::new(Stage::Hull, FaultKind::TooLarge, message));
        }
        let primitives = made.indices.chunks(mesh.corners as usize);
        mesh.primitives.extend(primitives.map(|it| it.iter().map(|index| first + index).collect()));
        mesh.ids.resize(mesh.primitives.len(), id);
        for [u, v] in made.points {
            let w = if domain == TessellatorDomain::Triangle { ONE - u - v } else { 0 };
            points.locations.extend([u, v, w].map(|it| (it as f32 / ONE as f32).to_bits()));
            points.patches.push(patch as u32);
        }
    }
    Ok((points, mesh))
}

fn expand<E: Engine>(engine: &mut E, shader: &EntryPoint, input: &Mesh) -> Result<Mesh, E::Error> {
    let StageState::Geometry(state) = shader.state else {
        return Err(Fault::invalid(Stage::Geometry, "the shader names no primitive").into());
    };
    let elements = vertex_elements(&shader.signatures.input);
    let inputs = input.inputs_for(Stage::Geometry, &elements, state.input.vertex_count())?;
    let corners = match state.topology {
        Some(StreamTopology::TriangleList | StreamTopology::TriangleStrip) => 3,
        Some(StreamTopology::LineList | StreamTopology::LineStrip) => 2,
        Some(StreamTopology::PointList) | None => 1,
    };
    Ok(Mesh::of_strips(engine.geometry(&input.identities(), inputs)?, corners))
}
