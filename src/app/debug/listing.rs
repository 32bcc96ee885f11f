//! A list of vertices, primitives or launches, with the invocation that made each row.

use std::sync::{Arc, Weak};

use super::work::Results;
use crate::dxil::{EntryPoint, Stage, StageState};
use crate::interface::Records;
use crate::interp::Invocation;
use crate::pipeline::{Made, Shape};
use crate::run::{Capture, NO_THREAD, Purpose, Schema};

pub struct Listing {
    results: Weak<Results>,
    /// A place in the schemas.
    schema: usize,
    /// For each row.
    pub makers: Vec<Option<Invocation>>,
    pub shape: Option<Shape>,
    /// Of the rows that one invocation made, the user chose this.
    clicked: usize,
}

impl Listing {
    /// `None` for a target or a resource.
    pub fn new(results: &Arc<Results>, index: usize) -> Option<Self> {
        let (bound, buffers) = (&results.bound, &results.buffers);
        let schema = bound.schemas.get(index)?;
        let mut entries =
            bound.question.stages.0.iter().map(|(it, entry)| it.0.document.entry_point(entry));
        let entry = entries.find(|it| makes(it.stage, schema))?;
        let bytes = schema.bytes(buffers);
        Some(Self {
            results: Arc::downgrade(results),
            schema: index,
            makers: (0..schema.record_count(buffers))
                .map(|row| maker(entry, schema, bytes, row))
                .collect(),
            shape: Shape::of(
                Made { setup: &bound.setup, schemas: &bound.schemas, buffers },
                entry,
                schema,
            ),
            clicked: 0,
        })
    }

    pub fn is_of(&self, results: &Arc<Results>, schema: usize) -> bool {
        self.results.as_ptr() == Arc::as_ptr(results) && self.schema == schema
    }

    pub fn maker(&self, row: usize) -> Option<Invocation> {
        *self.makers.get(row)?
    }

    pub fn click(&mut self, row: usize) -> Option<Invocation> {
        self.clicked = row;
        self.maker(row)
    }

    /// The row that stands for an invocation.
    pub fn row_of(&self, invocation: Invocation) -> Option<usize> {
        let is_its = |&row: &usize| match (self.maker(row), invocation) {
            (Some(Invocation::ControlPoint { patch, .. }), Invocation::Patch(own)) => patch == own,
            (maker, _) => maker == Some(invocation),
        };
        [self.clicked].into_iter().chain(0..self.makers.len()).find(is_its)
    }
}

pub fn makes(stage: Stage, schema: &Schema) -> bool {
    match schema.purpose {
        Purpose::Drawn(Capture::Vertices) => matches!(stage, Stage::Vertex | Stage::Mesh),
        Purpose::Drawn(Capture::Primitives) => stage == Stage::Mesh,
        Purpose::Drawn(Capture::Launches) => stage == Stage::Amplification,
        Purpose::Drawn(Capture::Records(_)) => {
            matches!(stage, Stage::Hull | Stage::Domain | Stage::Geometry)
        }
        _ => false,
    }
}

/// A launch belongs to the first thread of its group.
pub fn maker(entry: &EntryPoint, schema: &Schema, bytes: &[u8], row: usize) -> Option<Invocation> {
    let (word, index) = (|name, column| schema.word(bytes, row, name, column), row as u32);
    let is_per_patch = schema.purpose == Purpose::Drawn(Capture::Records(Records::PatchData));
    Some(match entry.state {
        StageState::Hull(_) if is_per_patch => Invocation::Patch(index),
        StageState::Hull(state) => {
            let patch = index.checked_div(state.output_control_points)?;
            match entry.function {
                Some(_) => {
                    Invocation::ControlPoint { patch, point: index % state.output_control_points }
                }
                None => Invocation::Patch(patch),
            }
        }
        StageState::Domain(_) => Invocation::DomainPoint(index),
        StageState::Geometry(state) => {
            let run = index.checked_div(state.max_vertices)?;
            let primitive = run.checked_div(state.instances)?;
            Invocation::Primitive { primitive, instance: run % state.instances }
        }
        StageState::Mesh(_) => Invocation::MeshThread {
            group: word("group", 0)?,
            thread: word("thread", 0).filter(|&it| it != NO_THREAD)?,
        },
        _ if entry.stage == Stage::Amplification => {
            let size = entry.thread_group?;
            let first =
                |axis: usize| Some(word("SV_GroupID", axis as u32)?.wrapping_mul(size[axis]));
            Invocation::Thread([first(0)?, first(1)?, first(2)?])
        }
        _ => Invocation::Vertex(index),
    })
}
