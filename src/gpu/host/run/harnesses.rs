//! A draw with stages that WGSL lacks: harnesses run in turn, and what the last makes is then drawn.

use std::collections::BTreeMap;

use super::Job;
use super::resources::{Resources, bytes_of};
use crate::dxil::{SignatureElement, Stage, StageState, SystemValue};
use crate::gpu::Failure;
use crate::gpu::host::{Shader, made_up};
use crate::interface::{Interface, NumberKind, PipelineStage, Records, Unit, Varying};
use crate::pipeline::{self, DomainPoints, Emitted, Engine, Mesh, Patches, PrimitiveIds, Table};
use crate::profile::Feature;
use crate::run::{Attribute, Bytes, Capture, DataFormat, Draw, Notation, Outputs, Topology};

type Words = BTreeMap<Records, Vec<u32>>;

/// What only the rasteriser would act on, and the stage that feeds it here does not pass on.
const UNDRAWN_OUTPUTS: [SystemValue; 4] = {
    use SystemValue::*;
    [ClipDistance, CullDistance, RenderTargetArrayIndex, ViewportArrayIndex]
};

struct Harnesses<'a> {
    job: &'a Job<'a>,
    /// What the views hold after the stages that have run.
    outputs: Outputs,
    /// The vertex shader's outputs.
    captured: Vec<u32>,
}

impl Harnesses<'_> {
    /// Runs the harness of `stage` on the `given` input buffers, and gives its output buffers.
    fn dispatch(
        &mut self,
        stage: Stage,
        units: usize,
        given: &[(Records, &[u32])],
    ) -> Result<Words, Failure> {
        let mut shaders = self.job.shaders.iter().zip(&self.job.setup.stages);
        let found = shaders.find_map(|(it, &own)| {
            Some((it, it.interface.harness.as_ref().filter(|_| own == stage)?))
        });
        let (shader, harness) =
            found.ok_or_else(|| Failure::failed(format!("the {stage} shader has no harness")))?;
        if units == 0 {
            return Ok(Words::new());
        }
        let (mut resources, mut written) = (Resources::new(self.job, &self.outputs), Vec::new());
        let driving = harness.buffers.first().map_or(Unit::Primitive, |it| it.unit);
        for layout in &harness.buffers {
            let words = given.iter().find(|it| it.0 == layout.records).map_or(&[][..], |it| it.1);
            let units = if layout.is_output && layout.unit == driving { units } else { 1 };
            let buffer = resources.add_records(layout, words, units * layout.count as usize)?;
            written.extend(layout.is_output.then_some((layout.records, buffer)));
        }
        resources.dispatch(shader, shader.interface.harness_groups(units as u32))?;
        let (outputs, readback) = resources.submit()?;
        self.outputs = outputs;
        Ok(written.into_iter().map(|(records, it)| (records, readback.words(it))).collect())
    }

    /// One of the buffers that `stage` wrote, as a table of `units` records.
    fn table(
        &self,
        stage: Stage,
        written: &Words,
        records: Records,
        units: usize,
    ) -> Result<Table, Failure> {
        let signatures = self.job.stages.get(stage).map(|entry| &entry.signatures);
        let all = signatures
            .map(|it| if records == Records::PatchData { &it.patch_constant } else { &it.output });
        let elements: Vec<SignatureElement> =
            all.into_iter().flatten().filter(|it| it.stream == 0).cloned().collect();
        Ok(Table::new(stage, &elements, units)?
            .holding(written.get(&records).map_or(&[], Vec::as_slice)))
    }
}

impl Engine for Harnesses<'_> {
    type Error = Failure;

    fn vertex(&mut self, inputs: Table) -> Result<Table, Failure> {
        let ids: Vec<_> = (0..inputs.count as u32).flat_map(|id| [id, 0]).collect();
        let given = [(Records::Primitives, &ids[..]), (Records::InputVertices, &inputs.words)];
        let written = self.dispatch(Stage::Vertex, inputs.count, &given)?;
        let outputs = self.table(Stage::Vertex, &written, Records::OutputVertices, inputs.count)?;
        self.captured.clone_from(&outputs.words);
        Ok(outputs)
    }

    fn hull(&mut self, ids: &PrimitiveIds, inputs: Table) -> Result<Patches, Failure> {
        let given =
            [(Records::Primitives, ids.as_flattened()), (Records::InputVertices, &inputs.words)];
        let written = self.dispatch(Stage::Hull, ids.len(), &given)?;
        let points = match self.job.stages.get(Stage::Hull).map(|entry| entry.state) {
            Some(StageState::Hull(hull)) => hull.output_control_points as usize,
            _ => 0,
        };
        self.outputs.notes.push(
            "the tessellator joins Direct3D's points in its own order, with its own diagonals"
                .into(),
        );
        Ok(Patches {
            control_points: self.table(
                Stage::Hull,
                &written,
                Records::OutputVertices,
                ids.len() * points,
            )?,
            constants: self.table(Stage::Hull, &written, Records::PatchData, ids.len())?,
        })
    }

    fn domain(
        &mut self,
        ids: &PrimitiveIds,
        patches: Patches,
        points: DomainPoints,
    ) -> Result<Table, Failure> {
        let given = [
            (Records::Primitives, ids.as_flattened()),
            (Records::InputVertices, &patches.control_points.words),
            (Records::PatchData, &patches.constants.words),
            (Records::DomainLocations, &points.locations),
            (Records::DomainPatches, &points.patches),
        ];
        let written = self.dispatch(Stage::Domain, points.patches.len(), &given)?;
        self.table(Stage::Domain, &written, Records::OutputVertices, points.patches.len())
    }

    fn geometry(&mut self, ids: &PrimitiveIds, inputs: Table) -> Result<Emitted, Failure> {
        let given =
            [(Records::Primitives, ids.as_flattened()), (Records::InputVertices, &inputs.words)];
        let written = self.dispatch(Stage::Geometry, ids.len(), &given)?;
        let slots =
            written.get(&Records::Emitted).map(|it| it.as_chunks().0.to_vec()).unwrap_or_default();
        Ok(Emitted {
            vertices: self.table(Stage::Geometry, &written, Records::Stream(0), slots.len())?,
            slots,
        })
    }
}

impl Job<'_> {
    pub(super) fn draw_through_harnesses(
        &self,
        draw: &Draw,
        pixel: Option<&Shader>,
    ) -> Result<Outputs, Failure> {
        let mut engine = Harnesses { job: self, outputs: Outputs::default(), captured: Vec::new() };
        let mesh = pipeline::assemble(&mut engine, self.stages, self.setup, draw)?;
        let mut outputs = engine.outputs;
        if pixel.is_some() || !self.setup.attachments().is_empty() {
            outputs = self.draw_mesh(draw, &mesh, pixel, &outputs)?;
        }
        let captured =
            draw.capture(Capture::Vertices).map(|id| (id, Bytes(bytes_of(&engine.captured))));
        Ok(outputs.with_drawn(self.setup, captured.into_iter().collect()))
    }

    fn draw_mesh(
        &self,
        draw: &Draw,
        mesh: &Mesh,
        pixel: Option<&Shader>,
        earlier: &Outputs,
    ) -> Result<Outputs, Failure> {
        let table = &mesh.vertices;
        let reads_id =
            pixel.is_some_and(|it| it.interface.features().any(|it| it == Feature::PrimitiveIndex));
        let has_own_id = table.has(SystemValue::PrimitiveId)
            || !mesh.ids.iter().copied().eq(0..mesh.ids.len() as u32);
        let undrawn = UNDRAWN_OUTPUTS.into_iter().find(|&value| table.has(value));
        if let Some(value) =
            undrawn.or((reads_id && has_own_id).then_some(SystemValue::PrimitiveId))
        {
            return Err(Failure::unsupported(format!(
                "a run cannot draw with the {value} of a harnessed stage"
            )));
        }
        let varyings = pixel.map_or(&[][..], |it| &it.interface.inputs);
        let position = table.offsets_of(SystemValue::Position);
        let mut offsets: Vec<_> = (0..4).map(|column| position.get(column).copied()).collect();
        let is_packed = pixel.is_some_and(|it| it.interface.packs_registers);
        let packed = self.stages.get(Stage::Pixel).filter(|_| is_packed);
        for it in varyings {
            offsets.extend((0..it.components.into()).map(|column| match packed {
                Some(entry) => offset_in_register(table, &entry.signatures.input, it, column),
                None => table.offset_of(&it.semantic, it.semantic_index, column),
            }));
        }
        // What has no position is not rasterised.
        let corners = mesh.primitives.iter().flatten().filter(|_| !position.is_empty());
        let words = corners.flat_map(|&vertex| {
            offsets.iter().map(move |it| it.map_or(0, |at| table.record(vertex)[at]))
        });
        let words: Vec<_> = words.collect();

        let (feeder, attributes) = feeder(varyings);
        let topology = match mesh.corners {
            1 => Topology::Points,
            2 => Topology::Lines,
            3 => Topology::Triangles,
            _ => return Err(Failure::unsupported("WebGPU cannot draw patches")),
        };
        let (vertex_count, stride) =
            ((words.len() / offsets.len()) as u32, 4 * offsets.len() as u32);
        let list = Draw { topology, vertex_count, stride, attributes, ..draw.clone() };
        self.draw(&list, &bytes_of(&words), &feeder, pixel, earlier)
    }
}

/// For a varying that is a whole register, which several of the `elements` may share.
fn offset_in_register(
    table: &Table,
    elements: &[SignatureElement],
    varying: &Varying,
    column: usize,
) -> Option<usize> {
    let register = elements.iter().filter(|it| it.semantic == varying.semantic).find_map(|it| {
        let row = it.semantic_indices.iter().position(|&index| index == varying.semantic_index)?;
        Some(it.start_row? as usize + row)
    })?;
    elements.iter().find_map(|it| {
        let index = *it.semantic_indices.get(register.checked_sub(it.start_row? as usize)?)?;
        let own =
            column.checked_sub(it.start_column? as usize).filter(|&at| at < it.columns as usize)?;
        table.offset_of(&it.semantic, index, own)
    })
}

/// A vertex stage that hands on a position and then `varyings`, with the attributes that it reads.
fn feeder(varyings: &[Varying]) -> (Shader, Vec<Attribute>) {
    let shapes = [(NumberKind::Float, 4)]
        .into_iter()
        .chain(varyings.iter().map(|it| (it.kind, it.components)));
    let (mut inputs, mut attributes, mut offset) = (Vec::new(), Vec::new(), 0);
    for (location, (kind, components)) in (0..).zip(shapes) {
        let (name, channels) = (format!("in{location}_"), u32::from(components));
        inputs.push(Varying {
            name: name.clone(),
            semantic: name.clone(),
            semantic_index: 0,
            location,
            kind,
            components,
            interpolation: Default::default(),
            sampling: Default::default(),
        });
        attributes.push(Attribute {
            name,
            format: DataFormat::new(Notation::Hex, 4),
            channels,
            offset,
        });
        offset += 4 * channels;
    }
    let wgsl = made_up::vertex_stage_passing(&inputs, varyings);
    let interface = Interface {
        stage: PipelineStage::Vertex,
        entry: made_up::ENTRY.to_owned(),
        inputs,
        ..Interface::default()
    };
    (Shader { wgsl, interface, fillings: Vec::new() }, attributes)
}
