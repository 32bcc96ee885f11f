//! Whether two stages mean one view by one register. Direct3D gives each stage registers of its own.

use super::{Source, ranges_with};
use crate::container::RootSignature;
use crate::dxil::{EntryPoint, Reflection, Resources, Stage};

/// The stages that see a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    All,
    Only(Stage),
}

impl Visibility {
    /// Those that can have registers of their own, in the order of Direct3D's codes from 1.
    pub const STAGES: [Stage; 7] = {
        use Stage::*;
        [Vertex, Hull, Domain, Geometry, Pixel, Amplification, Mesh]
    };

    /// As a root signature stores it.
    pub fn from_code(code: u32) -> Self {
        let stage = code.checked_sub(1).and_then(|at| Self::STAGES.get(at as usize));
        stage.map_or(Self::All, |&stage| Self::Only(stage))
    }

    /// Outside a draw, visibility counts for nothing.
    pub fn includes(self, stage: Stage) -> bool {
        self == Self::All || self == Self::Only(stage) || !Self::STAGES.contains(&stage)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self == other || self == Self::All || other == Self::All
    }
}

/// What one stage says of its resources.
pub struct Declarations<'a> {
    pub entry: &'a EntryPoint,
    pub resources: &'a Resources,
    pub reflection: &'a Reflection,
    pub root_signature: Option<RootSignature>,
}

impl Declarations<'_> {
    /// A pipeline has one root signature: that of its first stage that has any.
    pub fn root_signature_of(stages: &[Self]) -> Option<&RootSignature> {
        let with_one = stages.iter().filter(|it| it.root_signature.is_some());
        with_one.min_by_key(|it| it.entry.stage)?.root_signature.as_ref()
    }

    pub fn declares(&self, source: Source) -> bool {
        matches!(source, Source::Register(register) if self.resources.by_register(register).is_some())
    }

    /// The root signature decides. Where it is silent, the two declarations must be the same, names
    /// and members included, so stripped shaders share nothing.
    pub fn shares_with(&self, other: &Self, source: Source) -> bool {
        let Source::Register(register) = source else { return source != Source::Host };
        let signatures = [self, other].into_iter().flat_map(|it| &it.root_signature);
        let mut seen =
            signatures.flat_map(|it| ranges_with(it, register).map(|it| it.1)).peekable();
        if seen.peek().is_some() {
            return seen.all(|it| it == Visibility::All);
        }
        let [own, others] = [self, other].map(|stage| {
            let id = stage.resources.by_register(register)?;
            let (it, names) = (&stage.resources[id], &stage.reflection[id]);
            let shape = (it.shape.kind, it.shape.element, it.shape.stride, it.shape.size);
            names.name.is_some().then_some((
                it.lower_bound,
                it.count,
                shape,
                it.shape.comparison,
                names,
            ))
        });
        own.is_some() && own == others
    }
}
