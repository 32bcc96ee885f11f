//! The memory that threads share, as it is after one step of a traced wave.

use super::Kind;
use super::code::{Code, Memory, Space};
use super::resources::Resources;
use crate::run::{BufferId, Bytes};

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// Of the wave's group.
    pub groupshared: Vec<SharedVariable>,
    /// Those that have been written, each with its place among the buffer's arrays of data.
    pub buffers: Vec<((BufferId, usize), Bytes)>,
}

#[derive(Clone, Debug)]
pub struct SharedVariable {
    pub name: String,
    /// The scalars of one element, with their offsets.
    pub cells: Vec<(Kind, u32)>,
    pub stride: u32,
    /// `None` for one that nothing has written.
    pub bytes: Vec<Option<u8>>,
}

impl Snapshot {
    pub(super) fn take(code: &Code, shared: &Memory, resources: &Resources) -> Self {
        let variables = code.variables.iter().filter(|it| it.space == Space::Shared);
        let groupshared = variables.map(|it| SharedVariable {
            name: it.name.trim_matches('`').to_owned(),
            cells: it.element.0.clone(),
            stride: it.element.1,
            bytes: it
                .bytes
                .clone()
                .map(|at| shared.is_defined[at].then(|| shared.bytes[at]))
                .collect(),
        });
        Self { groupshared: groupshared.collect(), buffers: resources.written() }
    }
}
