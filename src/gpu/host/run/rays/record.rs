//! A record of a ray-tracing harness, by field name. Stages differ in which fields they have.

use smallvec::SmallVec;

use crate::interface::{RAY_VALUES, RayOutcome, RecordBuffer};
use crate::pipeline::rays::Call;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record<'a>(Vec<(&'a str, SmallVec<[u32; 4]>)>);

impl<'a> Record<'a> {
    pub fn unpack(layout: &'a RecordBuffer, words: &[u32]) -> Self {
        let fields = layout.placed_fields().map(|(offset, field)| {
            let own = words.iter().skip(offset as usize / 4).take(field.words() as usize);
            (field.semantic.as_str(), own.copied().collect())
        });
        Self(fields.collect())
    }

    /// The input record of a shader's harness.
    pub fn of_call(call: &Call) -> Self {
        let mut words = call.values.0.iter().copied();
        let values =
            RAY_VALUES.iter().map(|it| (it.1, words.by_ref().take(it.3 as usize).collect()));
        Self(values.collect()).with("payload", &call.payload).with("attributes", &call.attributes)
    }

    pub fn answer(outcome: RayOutcome) -> Self {
        Self::default().with("outcome", &[outcome as u32])
    }

    /// Each field is cut to the layout's length, or filled with zeros.
    pub fn pack(&self, layout: &RecordBuffer, words: &mut Vec<u32>) {
        for field in &layout.fields {
            let given = self.get(&field.semantic).iter().copied();
            words.extend(given.chain(std::iter::repeat(0)).take(field.words() as usize));
        }
    }

    /// Empty for a field that it lacks.
    pub fn get(&self, name: &str) -> &[u32] {
        self.0.iter().find(|(other, _)| *other == name).map_or(&[], |(_, words)| words)
    }

    pub fn word(&self, name: &str) -> u32 {
        self.get(name).first().copied().unwrap_or(0)
    }

    pub fn floats<const N: usize>(&self, name: &str) -> [f32; N] {
        let words = self.get(name);
        std::array::from_fn(|at| f32::from_bits(words.get(at).copied().unwrap_or(0)))
    }

    pub fn outcome(&self) -> RayOutcome {
        use RayOutcome::*;
        let is_it = |&it: &RayOutcome| it as u32 == self.word("outcome");
        [Ignored, EndedSearch, Waiting].into_iter().find(is_it).unwrap_or(Returned)
    }

    pub fn with(mut self, name: &'a str, words: &[u32]) -> Self {
        self.0.retain(|(other, _)| *other != name);
        self.0.push((name, words.into()));
        self
    }
}
