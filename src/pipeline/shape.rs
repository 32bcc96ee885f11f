//! The primitives that a stage's list of vertices forms, for looking at them.

use super::mesh::{Corners, cut_strips};
use crate::dxil::{EntryPoint, StageState, TessellatorDomain};
use crate::interface::Records;
use crate::run::{
    Buffer, Capture, DomainGrid, NO_THREAD, Notation, Purpose, Schema, Setup, Topology, Work,
};

const MAX_TESSELLATION_FACTOR: u32 = 64;

pub struct Shape {
    /// Of each record, in clip space. `None` for a record that holds no vertex.
    pub positions: Vec<Option<[f64; 4]>>,
    /// Each is a point, a line or a triangle.
    pub primitives: Vec<Corners>,
    /// Those that `SV_CullPrimitive` drops.
    pub culled: Vec<Corners>,
}

/// A run that has ended.
#[derive(Clone, Copy)]
pub struct Made<'a> {
    pub setup: &'a Setup,
    pub schemas: &'a [Schema],
    pub buffers: &'a [Buffer],
}

impl Made<'_> {
    fn list(&self, capture: Capture) -> Option<(&Schema, &[u8])> {
        let schema = self.schemas.iter().find(|it| it.purpose == Purpose::Drawn(capture))?;
        Some((schema, schema.bytes(self.buffers)))
    }

    fn given(&self, records: Records) -> Vec<u32> {
        words_of(self.setup.records(records).map_or(&[], |it| it.1))
    }
}

fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn listed(count: usize, corners: usize) -> Vec<Corners> {
    (0..count / corners).map(|it| (it * corners..(it + 1) * corners).collect()).collect()
}

impl Shape {
    /// `None` unless `schema` lists the vertices of `entry`, with their positions.
    pub fn of(made: Made, entry: &EntryPoint, schema: &Schema) -> Option<Self> {
        let Purpose::Drawn(capture) = schema.purpose else { return None };
        let positions = positions(schema, schema.bytes(made.buffers), entry)?;
        let count = positions.len();
        let mut shape = Self { positions, primitives: listed(count, 1), culled: Vec::new() };
        match (capture, entry.state, &made.setup.work) {
            (Capture::Vertices, _, Work::Draw(draw)) => {
                if let Topology::Lines | Topology::Triangles = draw.topology {
                    shape.primitives = listed(count, draw.topology.corners() as usize);
                }
            }
            (Capture::Vertices, StageState::Mesh(state), _) => {
                shape.join_meshlets(made, schema, state.topology.corners());
            }
            (Capture::Records(Records::OutputVertices), StageState::Hull(state), _) => {
                if let corners @ (2 | 3) = state.output_control_points {
                    shape.primitives = listed(count, corners as usize);
                }
            }
            (Capture::Records(Records::OutputVertices), StageState::Domain(state), _) => {
                shape.primitives = grid_primitives(made, state.domain).unwrap_or(shape.primitives);
            }
            (Capture::Records(Records::Stream(stream)), StageState::Geometry(_), _) => {
                let emitted = words_of(made.list(Capture::Records(Records::Emitted))?.1);
                let slots = emitted.as_chunks().0;
                for (position, [own, length]) in shape.positions.iter_mut().zip(slots) {
                    position.take_if(|_| *own != stream || *length == 0);
                }
                let corners = made.setup.harness.as_ref()?.corners.max(1);
                shape.primitives = cut_strips(slots, stream, corners as usize);
            }
            _ => return None,
        }
        Some(shape)
    }

    fn join_meshlets(&mut self, made: Made, vertices: &Schema, corners: u32) {
        let Some((schema, bytes)) = made.list(Capture::Primitives) else { return };
        let (own, mut keys) = (vertices.bytes(made.buffers), Vec::new());
        for (record, position) in self.positions.iter_mut().enumerate() {
            keys.push(["group", "index"].map(|name| vertices.word(own, record, name, 0)));
            position.take_if(|_| vertices.word(own, record, "thread", 0) == Some(NO_THREAD));
        }
        self.primitives.clear();
        for record in 0..bytes.len() / schema.stride {
            let word = |name, column| schema.word(bytes, record, name, column);
            let find =
                |corner| keys.binary_search(&[word("group", 0), word("vertices", corner)]).ok();
            let found: Option<Corners> = (0..corners).map(find).collect();
            let is_culled = word("SV_CullPrimitive", 0).is_some_and(|it| it != 0);
            let list = if is_culled { &mut self.culled } else { &mut self.primitives };
            list.extend(found.filter(|_| word("thread", 0) != Some(NO_THREAD)));
        }
    }

    /// Such as "4 vertices, 2 triangles".
    pub fn summary(&self) -> String {
        let counted = |count: usize, [one, many]: [&str; 2]| {
            format!("{count} {}", if count == 1 { one } else { many })
        };
        let mut parts =
            vec![counted(self.positions.iter().flatten().count(), ["vertex", "vertices"])];
        parts.extend(match self.primitives.first().map(Corners::len) {
            Some(2) => Some(counted(self.primitives.len(), ["line", "lines"])),
            Some(3) => Some(counted(self.primitives.len(), ["triangle", "triangles"])),
            _ => None,
        });
        parts.extend((!self.culled.is_empty()).then(|| format!("{} culled", self.culled.len())));
        parts.join(", ")
    }
}

/// A hull shader's control points are seldom in clip space yet, so there any position will do.
fn positions(schema: &Schema, bytes: &[u8], entry: &EntryPoint) -> Option<Vec<Option<[f64; 4]>>> {
    let floats = || schema.fields.iter().filter(|it| it.format.notation == Notation::Float);
    let is_hull = matches!(entry.state, StageState::Hull(_));
    let field = floats().find(|it| it.name.eq_ignore_ascii_case("SV_Position")).or_else(|| {
        floats().find(|it| is_hull && it.columns > 2 && it.name.to_lowercase().contains("pos"))
    })?;
    let number = |record, column| {
        let bits = field.format.read(record, field.offset_of(0, column) as usize);
        bits.filter(|_| column < field.columns).map_or(1.0, |it| field.format.number(it))
    };
    let position = |record| Some([0, 1, 2, 3].map(|column| number(record, column)));
    Some(bytes.chunks_exact(schema.stride).map(position).collect())
}

/// `None` unless each patch has the points of one even grid.
fn grid_primitives(made: Made, domain: TessellatorDomain) -> Option<Vec<Corners>> {
    let patches = made.given(Records::DomainPatches);
    let each = patches.iter().take_while(|&it| Some(it) == patches.first()).count();
    let mut grids = (1..=MAX_TESSELLATION_FACTOR).map(|factor| DomainGrid::new(domain, factor));
    let grid = grids.find(|it| it.locations.len() >= each)?;
    let wanted: Vec<_> = grid.locations.as_flattened().iter().map(|it| it.to_bits()).collect();
    made.given(Records::DomainLocations).chunks(3 * each.max(1)).all(|it| it == wanted).then(|| {
        let moved = |first: usize| {
            grid.primitives.iter().map(move |it| it.iter().map(|at| first + at).collect())
        };
        (0..patches.len()).step_by(each).flat_map(moved).collect()
    })
}
