//! Gathers what the groups of a mesh shader made: as lists, and as primitives for the rasteriser.

use super::runner::not_run;
use crate::dxil::{Stage, StageState, SystemValue};
use crate::finding::Code as FindingCode;
use crate::interp::Report;
use crate::interp::code::Code;
use crate::interp::machine::{Listed, Meshlet};
use crate::pipeline::{Mesh, Table};
use crate::run::NO_THREAD;

const MAX_WORDS: usize = 1 << 26;
/// Direct3D's limit, for vertices and for primitives.
const MAX_OUTPUTS: u32 = 256;

pub struct Gathered {
    /// What each group starts with.
    pub blank: Meshlet,
    /// The records of [`Capture::Vertices`](crate::run::Capture::Vertices).
    pub vertices: Vec<u32>,
    /// The records of [`Capture::Primitives`](crate::run::Capture::Primitives).
    pub primitives: Vec<u32>,
    /// Each corner is a vertex of its own, with its primitive's outputs behind the vertex's.
    pub mesh: Mesh,
    cull_offset: Option<usize>,
    id_offset: Option<usize>,
    /// How many primitives lack their indices or a vertex, and the group and index of the first.
    unwritten: Option<(usize, u32, usize)>,
}

impl Gathered {
    pub fn new(code: &Code) -> Result<Self, Report> {
        let (entry, stage) = (code.shader.entry, code.stage());
        let state = match entry.state {
            StageState::Mesh(it) if it.max_vertices.max(it.max_primitives) <= MAX_OUTPUTS => it,
            _ => {
                return Err(not_run(code, "a group makes at most 256 vertices and 256 primitives"));
            }
        };
        let (per_vertex, per_primitive) =
            (&entry.signatures.output[..], &entry.signatures.patch_constant[..]);
        let primitives = Table::new(stage, per_primitive, state.max_primitives as usize)?;
        let offset_of = |value| primitives.offsets_of(value).first().copied();
        let corners = Table::new(stage, &[per_vertex, per_primitive].concat(), 0)?;
        Ok(Self {
            cull_offset: offset_of(SystemValue::CullPrimitive),
            id_offset: offset_of(SystemValue::PrimitiveId),
            blank: Meshlet {
                vertices: Listed::new(Table::new(stage, per_vertex, state.max_vertices as usize)?),
                indices: vec![[0; 3]; primitives.count],
                primitives: Listed::new(primitives),
                has_counts: false,
            },
            vertices: Vec::new(),
            primitives: Vec::new(),
            mesh: Mesh::listed(corners, state.topology.corners()),
            unwritten: None,
        })
    }

    pub fn add(&mut self, group: u32, meshlet: &Meshlet) -> Result<(), Report> {
        let Meshlet { vertices, primitives, .. } = meshlet;
        let head = |listed: &Listed, index: usize| {
            [group, index as u32, listed.writers[index].unwrap_or(NO_THREAD)]
        };
        for index in 0..vertices.count {
            self.vertices.extend(head(vertices, index));
            self.vertices.extend(vertices.outputs.record(index));
        }
        for index in 0..primitives.count {
            let corners = &meshlet.indices[index][..self.mesh.corners as usize];
            let own = primitives.outputs.record(index);
            self.primitives.extend(head(primitives, index).iter().chain(corners).chain(own));
            if self.cull_offset.is_some_and(|it| own[it] != 0)
                || corners.iter().any(|&it| it as usize >= vertices.count)
            {
                continue;
            }
            let is_blank = |&it: &u32| vertices.writers[it as usize].is_none();
            if primitives.writers[index].is_none() || corners.iter().any(is_blank) {
                self.unwritten.get_or_insert((0, group, index)).0 += 1;
                continue;
            }
            let table = &mut self.mesh.vertices;
            self.mesh.primitives.push((table.count..table.count + corners.len()).collect());
            self.mesh.ids.push(self.id_offset.map_or(index as u32, |it| own[it]));
            for &corner in corners {
                table.words.extend(vertices.outputs.record(corner as usize).iter().chain(own));
                table.count += 1;
            }
        }
        if self.vertices.len() + self.primitives.len() + self.mesh.vertices.words.len() > MAX_WORDS
        {
            let message = "the meshes take over 256 MiB";
            return Err(Report::general(Stage::Mesh, FindingCode::TooLarge, message));
        }
        Ok(())
    }

    pub fn notes(&self) -> Option<String> {
        let (count, group, index) = self.unwritten?;
        let more = if count > 1 { format!("; so are {} more", count - 1) } else { String::new() };
        Some(format!(
            "primitive {index} of group {group} is left out, since its indices or one of its vertices were never written{more}"
        ))
    }
}
