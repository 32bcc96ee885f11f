//! What a variable was in the source. DXC gives each member of a struct an array of its own, and
//! either does the same for each lane of a vector or lays the lanes side by side.

use super::Scalar;

#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Piece {
    /// The source's variable.
    pub name: String,
    /// Tells it from others of that name.
    pub identity: u64,
    pub struct_name: Option<String>,
    /// The cells of one element, in order.
    pub leaves: Vec<Leaf>,
    /// The one leaf may stand for a vector, whose length only the accesses can tell.
    pub may_be_vector: bool,
}

/// One scalar of an element.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct Leaf {
    /// Empty outside a struct. The lanes of one vector have the same.
    pub member: String,
    /// Orders the scalars of all pieces as the source has them.
    pub place: Vec<u32>,
    pub scalar: Scalar,
}

impl Leaf {
    /// The leaves of a vector of these.
    pub fn lanes(&self, count: u32) -> Vec<Self> {
        let lane = |lane| Self { place: [&self.place[..], &[lane]].concat(), ..self.clone() };
        (0..count).map(lane).collect()
    }
}
