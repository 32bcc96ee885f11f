//! What a group of a mesh shader makes, and what a group of an amplification shader launches.

use std::ops::Range;

use super::Machine;
use crate::dxil::{DxOp, MeshState, SignatureElement, StageState};
use crate::finding::Code;
use crate::interp::Invocation;
use crate::interp::code::{Memory, Op, Space};
use crate::interp::report::{Fault, Outcome};
use crate::pipeline::Table;

/// Direct3D's limits for one `DispatchMesh`.
const MAX_GROUPS_ALONG_AN_AXIS: u32 = 65535;
const MAX_GROUPS: u64 = 1 << 22;

/// The vertices or the primitives of one group, with room for as many as the shader declares.
#[derive(Clone)]
pub struct Listed {
    pub outputs: Table,
    /// As `SetMeshOutputCounts` has it.
    pub count: usize,
    /// The thread that last wrote each vertex, or the indices of each primitive.
    pub writers: Vec<Option<u32>>,
}

impl Listed {
    pub fn new(outputs: Table) -> Self {
        Self { writers: vec![None; outputs.count], outputs, count: 0 }
    }
}

#[derive(Clone)]
pub struct Meshlet {
    pub vertices: Listed,
    pub primitives: Listed,
    /// For each primitive. A line has no use for the third.
    pub indices: Vec<[u32; 3]>,
    pub has_counts: bool,
}

pub struct Launch {
    pub groups: [u32; 3],
    pub payload: Payload,
}

pub enum Payload {
    Local(Memory),
    /// Other waves may still write it, so it is read once the whole group has ended.
    Groupshared(Range<usize>),
}

/// Where the group's results go.
pub enum GroupOutput {
    Meshlet(Box<Meshlet>),
    Launch(Option<Launch>),
}

impl Memory {
    pub fn part(&self, range: Range<usize>) -> Self {
        Self { bytes: self.bytes[range.clone()].into(), is_defined: self.is_defined[range].into() }
    }
}

impl Machine<'_, '_> {
    pub(super) fn mesh_op(&mut self, op: &Op, dx: DxOp) -> Outcome {
        let entry = self.code.shader.entry;
        let signatures = &entry.signatures;
        match (dx, entry.state, self.ports.group_output()) {
            (DxOp::DispatchMesh, _, Some(GroupOutput::Launch(_))) => self.launch(op),
            (DxOp::SetMeshOutputCounts, StageState::Mesh(state), _) => self.set_counts(op, state),
            (DxOp::EmitIndices, StageState::Mesh(state), _) => self.emit_indices(op, state),
            (DxOp::StoreVertexOutput, StageState::Mesh(_), _) => {
                self.store_listed(op, Part::Vertex, &signatures.output);
            }
            (DxOp::StorePrimitiveOutput, StageState::Mesh(_), _) => {
                self.store_listed(op, Part::Primitive, &signatures.patch_constant);
            }
            _ => {
                let message = format!("{dx} is not interpreted in a {} shader", entry.stage);
                return Err(Fault::new(Code::NotRun, message));
            }
        }
        Ok(())
    }

    fn meshlet(&mut self) -> Option<&mut Meshlet> {
        match self.ports.group_output()? {
            GroupOutput::Meshlet(meshlet) => Some(meshlet),
            GroupOutput::Launch(_) => None,
        }
    }

    fn listed(&mut self, part: Part) -> Option<&mut Listed> {
        self.meshlet().map(|it| match part {
            Part::Vertex => &mut it.vertices,
            Part::Primitive => &mut it.primitives,
        })
    }

    fn thread(&self, lane: usize) -> Option<u32> {
        match self.wave.invocations[lane]? {
            Invocation::MeshThread { thread, .. } => Some(thread),
            _ => None,
        }
    }

    /// The first thread to get here decides for the group.
    fn set_counts(&mut self, op: &Op, state: MeshState) {
        let is_first =
            self.meshlet().is_some_and(|it| !std::mem::replace(&mut it.has_counts, true));
        let Some(lane) = self.wave.active.first().filter(|_| is_first) else { return };
        self.demand(op, [op.arg(0), op.arg(1)], "counts its outputs by");
        let parts = [(Part::Vertex, state.max_vertices), (Part::Primitive, state.max_primitives)];
        for (arg, (part, most)) in parts.into_iter().enumerate() {
            let count = self.word(op, arg, lane);
            if count > most {
                self.out_of_bounds(op, lane, || {
                    format!(
                        "sets the {} count to {count}, and there is room for {most}",
                        part.name()
                    )
                });
            }
            if let Some(listed) = self.listed(part) {
                listed.count = count.min(most) as usize;
            }
        }
    }

    /// `None`, with a report, past the count.
    fn index(&mut self, op: &Op, arg: usize, lane: usize, part: Part, verb: &str) -> Option<usize> {
        let (index, count) = (self.word(op, arg, lane) as usize, self.listed(part)?.count);
        if index >= count {
            self.out_of_bounds(op, lane, || {
                format!("{verb} {} {index}, and SetMeshOutputCounts gave {count}", part.name())
            });
        }
        (index < count).then_some(index)
    }

    fn emit_indices(&mut self, op: &Op, state: MeshState) {
        let corners = state.topology.corners() as usize;
        self.demand(op, (0..=corners).map(|arg| op.arg(arg)), "makes a primitive of");
        for lane in self.writers() {
            let Some(primitive) = self.index(op, 0, lane, Part::Primitive, "writes") else {
                continue;
            };
            for arg in 1..=corners {
                self.index(op, arg, lane, Part::Vertex, "makes a primitive of");
            }
            let (indices, thread) =
                ([1, 2, 3].map(|it| self.word(op, it, lane)), self.thread(lane));
            if let Some(meshlet) = self.meshlet() {
                meshlet.indices[primitive] = indices;
                meshlet.primitives.writers[primitive] = thread;
            }
        }
    }

    fn store_listed(&mut self, op: &Op, part: Part, signature: &[SignatureElement]) {
        self.demand(op, [op.arg(1), op.arg(3), op.arg(4)], "outputs");
        for lane in self.writers() {
            let cell = self.cell(op, lane, signature);
            let Some((cell, index)) = cell.zip(self.index(op, 4, lane, part, "writes")) else {
                continue;
            };
            let is_signed = signature[cell.element].component.is_signed_integer();
            let word = self.code.kind(op.arg(3)).widen(self.bits(op.arg(3), lane), is_signed);
            let thread = self.thread(lane);
            if let Some(listed) = self.listed(part) {
                listed.outputs.set(index, cell, word);
                if part == Part::Vertex {
                    listed.writers[index] = thread;
                }
            }
        }
    }

    /// It ends the wave. The first thread to get here decides for the group.
    fn launch(&mut self, op: &Op) {
        let is_first = matches!(self.ports.group_output(), Some(GroupOutput::Launch(None)));
        if let Some(lane) = self.wave.active.first().filter(|_| is_first) {
            self.demand(op, (0..3).map(|arg| op.arg(arg)), "launches groups by");
            let mut groups = [0, 1, 2].map(|arg| self.word(op, arg, lane));
            if groups.iter().any(|&it| it > MAX_GROUPS_ALONG_AN_AXIS)
                || groups.iter().map(|&it| u64::from(it)).product::<u64>() > MAX_GROUPS
            {
                let [x, y, z] = std::mem::take(&mut groups);
                self.out_of_bounds(op, lane, || {
                    format!("launches {x} × {y} × {z} groups, which is more than Direct3D allows")
                });
            }
            let payload = self.payload(self.bits(op.arg(3), lane), lane);
            if let Some(output) = self.ports.group_output() {
                *output = GroupOutput::Launch(Some(Launch { groups, payload }));
            }
        }
        self.wave.calls.clear();
    }

    /// All from the pointer to the end of its variable.
    fn payload(&self, pointer: u64, lane: usize) -> Payload {
        let Some(variable) = self.code.variables.get(((pointer >> 32) as usize).wrapping_sub(1))
        else {
            return Payload::Local(Memory::default());
        };
        let Range { start, end } = variable.bytes;
        let start = start.saturating_add(pointer as u32 as usize).min(end);
        match variable.space {
            Space::Shared => Payload::Groupshared(start..end),
            Space::Private => {
                let base = lane * self.code.private.bytes.len();
                Payload::Local(self.wave.private.part(base + start..base + end))
            }
            _ => Payload::Local(self.code.constant.part(start..end)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Vertex,
    Primitive,
}

impl Part {
    fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Primitive => "primitive",
        }
    }
}
