//! What a finished run knows of who depends on whom, so that a later question reruns little.

use std::fmt;

use rustc_hash::FxHashSet;

use super::Place;
use super::shadow::Shadow;
use crate::interp::Invocation;
use crate::run::BufferId;

/// Who has raced with another group, or has used the result of an atomic on a resource.
#[derive(Default)]
pub struct Entangled {
    pub is_any: bool,
    /// Whether the group that is running has.
    pub is_current: bool,
    /// For a dispatch, with the size of its groups.
    pub groups: FxHashSet<[u32; 3]>,
    pub group_size: Option<[u32; 3]>,
}

impl Entangled {
    pub fn mark(&mut self) {
        (self.is_any, self.is_current) = (true, true);
    }

    pub fn end_group(&mut self, group: [u32; 3]) {
        self.groups.extend(std::mem::take(&mut self.is_current).then_some(group));
    }
}

pub struct Authors {
    /// Each with the buffer that it views, and which of its arrays of data.
    pub(super) views: Vec<((BufferId, usize), Shadow)>,
    pub(super) invocations: Vec<Option<Invocation>>,
    pub(super) entangled: Entangled,
}

impl fmt::Debug for Authors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Authors").finish_non_exhaustive()
    }
}

impl Authors {
    /// Whether an invocation's group does the same without the others.
    pub(in crate::interp) fn stands_alone(&self, invocation: Invocation) -> bool {
        match (invocation, self.entangled.group_size) {
            (Invocation::Thread(id), Some(size)) => {
                !self.entangled.groups.contains(&[0, 1, 2].map(|it| id[it] / size[it].max(1)))
            }
            _ => !self.entangled.is_any,
        }
    }

    /// Invocations whose groups make all the writes to a place. `None` if any group may.
    pub(in crate::interp) fn of(&self, place: &Place) -> Option<Vec<Invocation>> {
        let mut writers = Vec::new();
        for (_, shadow) in self.views.iter().filter(|it| Some(it.0) == place.buffer) {
            for cell in shadow.cells_of(&place.bytes) {
                if shadow.is_updated(cell) {
                    return None;
                }
                writers
                    .extend(shadow.write(cell).and_then(|it| self.invocations[it.thread.index()]));
            }
        }
        // A group that wrote over another's value is entangled.
        writers.iter().all(|&it| self.stands_alone(it)).then_some(writers)
    }
}
