//! The contents of a buffer, which its copies share until one of them changes.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::Bytes;

/// One for each element of a resource array.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Elements(Arc<Vec<Bytes>>);

impl From<Vec<Bytes>> for Elements {
    fn from(elements: Vec<Bytes>) -> Self {
        Self(Arc::new(elements))
    }
}

impl Deref for Elements {
    type Target = Vec<Bytes>;

    fn deref(&self) -> &Vec<Bytes> {
        &self.0
    }
}

impl DerefMut for Elements {
    fn deref_mut(&mut self) -> &mut Vec<Bytes> {
        Arc::make_mut(&mut self.0)
    }
}
