//! The work of a lone hull, domain or geometry shader, and of a pipeline of meshes.

use super::geometry::{self, Vertices};
use super::random::Random;
use super::resources::unnamed;
use super::values::{Values, common_format};
use super::{GenerateError, LINE};
use crate::dxil::{InputPrimitive, Stage, StageState, SystemValue, TessellatorDomain};
use crate::interface::Records;
use crate::run::survey::{Number, Role, Survey};
use crate::run::{
    Buffer, BufferId, Capture, DataFormat, Description, DomainGrid, Draw, MeshDraw, Notation,
    Topology, Work,
};

const COUNT: DataFormat = DataFormat::new(Notation::Unsigned, 4);
/// Along each axis of which a mesh or amplification shader asks.
const GROUPS: [u32; 3] = [4, 2, 2];
pub const TESSELLATION_FACTOR: u32 = 4;

/// Where the corners of each primitive lie in a cell of the torus, whose side is 1.
fn cell_primitives(input: InputPrimitive) -> Vec<Vec<[f64; 2]>> {
    let count = input.vertex_count().min(32);
    let whole = |corners: &[[i8; 2]]| corners.iter().map(|it| it.map(f64::from)).collect();
    match (input, count, count.isqrt()) {
        (InputPrimitive::LineWithAdjacency, ..) => vec![whole(&[[-1, 0], [0, 0], [1, 0], [2, 0]])],
        (InputPrimitive::TriangleWithAdjacency, ..) => vec![
            whole(&[[0, 0], [-1, 1], [0, 1], [1, 1], [1, 0], [1, -1]]),
            whole(&[[1, 0], [0, 0], [0, 1], [0, 2], [1, 1], [2, 0]]),
        ],
        (_, 3, _) => vec![whole(&[[0, 0], [0, 1], [1, 0]]), whole(&[[1, 0], [0, 1], [1, 1]])],
        (_, 0..=2, _) => vec![(0..count).map(|it| [it.into(), 0.0]).collect()],
        (_, _, side) if side * side == count => {
            let place =
                |it: u32| [it % side, it / side].map(|it| f64::from(it) / f64::from(side - 1));
            vec![(0..count).map(place).collect()]
        }
        _ => {
            let place = |it: u32| {
                let (sin, cos) =
                    (std::f64::consts::TAU * f64::from(it) / f64::from(count)).sin_cos();
                [0.5 + 0.5 * sin, 0.5 + 0.5 * cos]
            };
            vec![(0..count).map(place).collect()]
        }
    }
}

fn bytes_of(words: impl Iterator<Item = u32>) -> Vec<u8> {
    words.flat_map(u32::to_le_bytes).collect()
}

impl Description {
    /// The primitives are those of a torus.
    pub(super) fn add_primitives(
        &mut self,
        survey: &Survey,
        values: Values,
        random: Random,
    ) -> Result<Work, GenerateError> {
        let input = match survey.state {
            StageState::Hull(state) => InputPrimitive::Patch(state.input_control_points),
            StageState::Domain(state) => InputPrimitive::Patch(state.input_control_points),
            StageState::Geometry(state) => state.input,
            _ => return Err(GenerateError::Stages(survey.stage.name().into())),
        };
        let (cell, values) = (cell_primitives(input), Values { is_constant: true, ..values });
        let count = geometry::CELLS * cell.len() as u32;
        let ids = bytes_of((0..count).flat_map(|id| [id, 0]));
        self.add_records(Records::Primitives, COUNT, 8, ids);
        let elements = survey.signatures.input.iter();
        let elements = elements.filter(|it| it.system_value != Some(SystemValue::PrimitiveId));
        let made =
            geometry::on_torus(elements.collect(), &survey.inputs, &cell.concat(), values, random);
        self.add_vertices(Records::InputVertices, made);
        if let StageState::Domain(state) = survey.state {
            let (elements, middles) =
                (&survey.signatures.patch_constant, vec![[0.5; 2]; cell.len()]);
            let random = random.named("patch");
            let made = geometry::on_torus(elements.iter().collect(), &[], &middles, values, random);
            self.add_vertices(Records::PatchData, made);
            self.add_domain_points(state.domain, count);
        }
        Ok(Work::Records(LINE))
    }

    fn add_domain_points(&mut self, domain: TessellatorDomain, patches: u32) {
        let points = DomainGrid::new(domain, TESSELLATION_FACTOR).locations;
        let locations = bytes_of(points.as_flattened().iter().map(|it| it.to_bits()));
        self.add_records(
            Records::DomainLocations,
            DataFormat::FLOAT,
            12,
            locations.repeat(patches as usize),
        );
        let owners = (0..patches).flat_map(|patch| std::iter::repeat_n(patch, points.len()));
        self.add_records(Records::DomainPatches, COUNT, 4, bytes_of(owners));
    }

    fn add_vertices(&mut self, records: Records, made: Vertices) {
        let format = common_format(made.fields.iter().map(|it| it.format));
        self.add_records(records, format, made.stride, made.bytes);
    }

    fn add_records(&mut self, records: Records, format: DataFormat, stride: u32, bytes: Vec<u8>) {
        if !bytes.is_empty() {
            self.add(Buffer {
                name: records.name(),
                stride: Some(stride),
                ..unnamed(format, bytes)
            });
        }
    }

    /// Without a pixel shader, what the stages make is listed.
    pub(super) fn add_mesh_draw(
        &mut self,
        stages: &[&Survey],
        values: Values,
        random: Random,
    ) -> Work {
        let find = |stage| stages.iter().find(|it| it.stage == stage);
        let first = find(Stage::Amplification).or(find(Stage::Mesh)).unwrap_or(&stages[0]);
        let mut draw = MeshDraw {
            groups: [0, 1, 2].map(|axis| if first.uses_axis[axis] { GROUPS[axis] } else { 1 }),
            payload: (first.stage == Stage::Mesh)
                .then(|| self.add_payload(first, values, random))
                .flatten(),
            target: None,
            captures: Vec::new(),
        };
        if let Some(pixel) = find(Stage::Pixel) {
            let mut targets = Draw::of_nothing(LINE, Topology::Triangles);
            self.add_targets(&mut targets, pixel, values);
            (draw.target, draw.captures) = (targets.target, targets.captures);
            return Work::DrawMeshes(draw);
        }
        let lists = [
            (Stage::Mesh, Capture::Vertices, "MeshVertices"),
            (Stage::Mesh, Capture::Primitives, "MeshPrimitives"),
            (Stage::Amplification, Capture::Launches, "Launches"),
        ];
        for (_, capture, name) in lists.into_iter().filter(|it| find(it.0).is_some()) {
            let list = Buffer { name: name.into(), ..unnamed(DataFormat::WORD, Vec::new()) };
            draw.captures.push((capture, self.add(list)));
        }
        Work::DrawMeshes(draw)
    }

    /// An array of integers counts up, since it most often says which meshlet each group makes.
    fn add_payload(&mut self, mesh: &Survey, values: Values, random: Random) -> Option<BufferId> {
        let payload = mesh.payload.as_ref().filter(|it| it.bytes > 0)?;
        let mut bytes = vec![0; payload.bytes.next_multiple_of(4) as usize];
        let values = Values { is_constant: true, ..values };
        for field in &payload.fields {
            let (format, random) = (field.format, random.named(&field.name));
            for column in 0..field.columns {
                let bits = match field.columns > 4 && format.notation != Notation::Float {
                    true => column.into(),
                    false => values.number(Number { format, role: Role::Plain }, random.at(column)),
                };
                format.write(&mut bytes, field.offset_of(0, column) as usize, bits);
            }
        }
        Some(self.add(Buffer { name: "Payload".into(), ..unnamed(DataFormat::WORD, bytes) }))
    }
}
