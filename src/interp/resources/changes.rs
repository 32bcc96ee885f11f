//! The writes of a part of a run, which are listed instead of made.

use std::borrow::Cow;

use super::{Handle, OpenView, Resources};
use crate::run::{View, ViewId};

#[derive(Default)]
pub struct Changes {
    /// Each with its view, and where in that it starts.
    writes: Vec<(usize, usize, Piece)>,
    handles: Vec<Handle>,
    views: Vec<ViewId>,
    /// Whether a writable view is read through a handle whose accesses are not recorded.
    pub(super) is_void: bool,
}

/// A scalar or a texel.
struct Piece {
    bytes: [u8; 16],
    len: u8,
}

impl Changes {
    /// A place for the bytes that replace `old`.
    pub(super) fn add(&mut self, view: usize, start: usize, old: &[u8]) -> Option<&mut [u8]> {
        let mut piece = Piece { bytes: [0; 16], len: u8::try_from(old.len()).ok()? };
        piece.bytes.get_mut(..old.len())?.copy_from_slice(old);
        self.writes.push((view, start, piece));
        self.writes.last_mut().map(|(.., piece)| &mut piece.bytes[..old.len()])
    }
}

impl Resources<'_> {
    pub fn fork(&self) -> Resources<'_> {
        let borrow = |it| {
            let it: &OpenView = it;
            OpenView { bytes: Cow::Borrowed(&it.bytes[..]), ..*it }
        };
        Resources {
            setup: self.setup,
            views: self.views.iter().map(borrow).collect(),
            view_places: self.view_places.clone(),
            images: Vec::new(),
            handles: Vec::new(),
            handle_values: Default::default(),
            changes: Some(Changes::default()),
        }
    }

    pub fn into_changes(self) -> Changes {
        Changes {
            handles: self.handles.iter().map(|bound| bound.handle).collect(),
            views: self.views.iter().map(|view| view.id).collect(),
            ..self.changes.unwrap_or_default()
        }
    }

    /// Opens what a part has opened, and gives the place here of each of its views.
    pub fn open_as(&mut self, changes: &Changes) -> Option<Vec<usize>> {
        for &handle in &changes.handles {
            self.intern(handle);
        }
        let places = changes.views.iter().map(|id| self.view_places.get(id).copied());
        places.collect::<Option<_>>().filter(|_| !changes.is_void)
    }

    pub fn apply(&mut self, changes: &Changes, views: &[usize]) {
        for (view, start, Piece { bytes, len }) in &changes.writes {
            let len = usize::from(*len);
            self.views[views[*view]].bytes.to_mut()[*start..][..len].copy_from_slice(&bytes[..len]);
        }
    }

    /// For each open view, the buffer that it shows, and which of its arrays of data.
    pub fn buffers(&self) -> impl Iterator<Item = Option<(crate::run::BufferId, usize)>> {
        self.views.iter().map(|open| match open.view {
            View::Buffer(view) => Some((view.buffer, view.array_index)),
            _ => None,
        })
    }
}
